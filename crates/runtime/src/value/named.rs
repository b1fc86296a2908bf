//! The Lisp functions that Rust calls by name. A test in `stdlib` finds the definition of each.

/// Declares an enum of Lisp functions, each with its name in upper case.
#[macro_export]
macro_rules! function_table {
    ($(#[$doc:meta])* $table:ident { $($(#[$note:meta])* $function:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $table { $($(#[$note])* $function),* }

        impl $table {
            pub const ALL: &[$table] = &[$($table::$function),*];

            pub const fn name(self) -> &'static str {
                match self { $($table::$function => $name),* }
            }
        }
    };
}

function_table! {
    /// A function of the prelude, or a builtin that the compiler puts a call of into Lisp code.
    Named {
        AnswerAlarm = "%ANSWER-ALARM",
        AskGrayStream = "%ASK-GRAY-STREAM",
        CallReaderMacro = "%CALL-READER-MACRO",
        CallWithStream = "%CALL-WITH-STREAM",
        CheckKeywords = "%CHECK-KEYWORDS",
        CheckShape = "%CHECK-SHAPE",
        DefineForeign = "%DEFINE-FOREIGN",
        EqualpByParts = "%EQUALP-BY-PARTS",
        DefineForCompiler = "%DEFINE-FOR-COMPILER",
        Error = "ERROR",
        ErrorWithUseValue = "%ERROR-WITH-USE-VALUE",
        EvaluateAtPrompt = "%EVALUATE-AT-PROMPT",
        Documentation = "DOCUMENTATION",
        EvaluateInFrame = "%EVALUATE-IN-FRAME",
        FileElementBytes = "%FILE-ELEMENT-BYTES",
        FindProperty = "%FIND-PROPERTY",
        FormatLogicalBlock = "%FORMAT-LOGICAL-BLOCK",
        FormatPrettily = "%FORMAT-PRETTILY",
        FormatWrite = "%FORMAT-WRITE",
        HashTest = "%HASH-TEST",
        LoadForms = "%LOAD-FORMS",
        LoadPrinting = "%LOAD-PRINTING",
        LoadStream = "%LOAD-STREAM",
        MacroOperands = "%MACRO-OPERANDS",
        MacroStandIn = "%MACRO-STAND-IN",
        MakeFault = "%MAKE-FAULT",
        MakeRedefinedStructure = "MAKE-REDEFINED-STRUCTURE",
        PackageOnDemand = "%PACKAGE-ON-DEMAND",
        ParseNamestring = "PARSE-NAMESTRING",
        PprintIndent = "PPRINT-INDENT",
        PprintNewline = "PPRINT-NEWLINE",
        PprintTab = "PPRINT-TAB",
        PrettyText = "%PRETTY-TEXT",
        PrintInstance = "%PRINT-INSTANCE",
        ReadArray = "%READ-ARRAY",
        ReadSlotSlowly = "READ-SLOT-SLOWLY",
        ReadStructure = "%READ-STRUCTURE",
        RequireSystem = "%REQUIRE-SYSTEM",
        RestartLines = "%RESTART-LINES",
        StandardReader = "%STANDARD-READER",
        StartTracing = "START-TRACING",
        TakeRestart = "%TAKE-RESTART",
        Warn = "WARN",
        WritePrettily = "%WRITE-PRETTILY",
        WriteSlotSlowly = "WRITE-SLOT-SLOWLY",
    }
}
