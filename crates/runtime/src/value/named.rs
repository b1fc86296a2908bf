//! The Lisp functions that Rust calls by name. A test in `builtins` finds the definition of each.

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
    /// A builtin, or a function of the prelude.
    Named {
        AnswerAlarm = "%ANSWER-ALARM",
        AskGrayStream = "%ASK-GRAY-STREAM",
        BackquoteTemplate = "%BACKQUOTE-TEMPLATE",
        CallReaderMacro = "%CALL-READER-MACRO",
        CallWithOwnHashTest = "%CALL-WITH-OWN-HASH-TEST",
        CallWithStream = "%CALL-WITH-STREAM",
        CheckKeywords = "%CHECK-KEYWORDS",
        CheckShape = "%CHECK-SHAPE",
        Close = "CLOSE",
        Complex = "COMPLEX",
        DefineForeign = "%DEFINE-FOREIGN",
        EqualpByParts = "%EQUALP-BY-PARTS",
        DefineForCompiler = "%DEFINE-FOR-COMPILER",
        Error = "ERROR",
        ErrorWithUseValue = "%ERROR-WITH-USE-VALUE",
        Eval = "EVAL",
        EvaluateAtPrompt = "%EVALUATE-AT-PROMPT",
        Documentation = "DOCUMENTATION",
        EvaluateInFrame = "%EVALUATE-IN-FRAME",
        FileElementBytes = "%FILE-ELEMENT-BYTES",
        FindProperty = "%FIND-PROPERTY",
        FindSource = "%FIND-SOURCE",
        FormatLogicalBlock = "%FORMAT-LOGICAL-BLOCK",
        FormatPrettily = "%FORMAT-PRETTILY",
        FormatWrite = "%FORMAT-WRITE",
        FreshLine = "FRESH-LINE",
        FunctionLambdaList = "%FUNCTION-LAMBDA-LIST",
        GetOutputStreamString = "GET-OUTPUT-STREAM-STRING",
        HashTest = "%HASH-TEST",
        LibraryFile = "LIBRARY-FILE",
        Load = "LOAD",
        LoadForms = "%LOAD-FORMS",
        LoadPrinting = "%LOAD-PRINTING",
        LoadStream = "%LOAD-STREAM",
        MacroOperands = "%MACRO-OPERANDS",
        MacroStandIn = "%MACRO-STAND-IN",
        MakeBroadcastStream = "MAKE-BROADCAST-STREAM",
        MakeConcatenatedStream = "MAKE-CONCATENATED-STREAM",
        MakeFault = "%MAKE-FAULT",
        MakeRedefinedStructure = "MAKE-REDEFINED-STRUCTURE",
        MakeStringOutputStream = "MAKE-STRING-OUTPUT-STREAM",
        MakeTwoWayStream = "MAKE-TWO-WAY-STREAM",
        Namestring = "NAMESTRING",
        PackageOnDemand = "%PACKAGE-ON-DEMAND",
        ParseNamestring = "PARSE-NAMESTRING",
        PprintIndent = "PPRINT-INDENT",
        PprintNewline = "PPRINT-NEWLINE",
        PprintTab = "PPRINT-TAB",
        PrettyText = "%PRETTY-TEXT",
        PrintInstance = "%PRINT-INSTANCE",
        ProclaimSpecial = "%PROCLAIM-SPECIAL",
        ReadArray = "%READ-ARRAY",
        ReadChar = "READ-CHAR",
        ReadLine = "READ-LINE",
        ReadSlotSlowly = "READ-SLOT-SLOWLY",
        ReadStructure = "%READ-STRUCTURE",
        ReplacePlaceholder = "%REPLACE-PLACEHOLDER",
        RequireSystem = "%REQUIRE-SYSTEM",
        RestartLines = "%RESTART-LINES",
        StandardReader = "%STANDARD-READER",
        StartTracing = "START-TRACING",
        TakeRestart = "%TAKE-RESTART",
        Truename = "TRUENAME",
        UnreadChar = "UNREAD-CHAR",
        Warn = "WARN",
        WritePrettily = "%WRITE-PRETTILY",
        WriteSlotSlowly = "WRITE-SLOT-SLOWLY",
        WriteString = "WRITE-STRING",
    }
}
