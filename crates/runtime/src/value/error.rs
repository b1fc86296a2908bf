//! Everything that can make evaluation leave early.

use std::borrow::Cow;

use super::{Span, Value};

pub type Result<V = Value> = std::result::Result<V, Error>;

/// Boxed, so that a `Result<Value>` travels in two registers.
#[derive(Debug)]
pub struct Error(Box<ErrorKind>);

#[derive(Debug)]
pub enum ErrorKind {
    /// An error that Rust code found. The VM makes it a condition and signals it.
    Fault(Fault),
    /// A request to stop that the VM has yet to take a backtrace for.
    Stopping(Halt),
    /// A `throw`, `return-from` or `go` on its way to an entry of the dynamic stack.
    Transfer { target: usize, values: Vec<Value> },
    /// The program is ending. Only cleanup forms still run.
    Halt(Halt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Unhandled,
    Interrupt,
    Timeout,
    Exit(i32),
}

/// What a fault is about. Tools go by this, never by the message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    UnboundVariable(Value),
    /// For the function `(setf x)`, it has `x`.
    UndefinedFunction(Value),
    /// What was called is neither a function nor a symbol.
    NotCallable,
    /// The work takes a call of a hash table's own test, so the VM is to do it in another way.
    OwnHashTest,
    /// A form that begins with neither a name nor a lambda expression.
    NoOperator(Value),
    /// The form that gave an operator a value of the wrong type.
    Operand {
        form: Value,
        value: Value,
    },
    /// A part of a form that is wrongly written, such as an unknown keyword.
    Token(Value),
    /// A name that is close to one that exists.
    Misspelling,
    #[default]
    Other,
}

impl Cause {
    pub fn values(self) -> Vec<Value> {
        match self {
            Cause::UnboundVariable(it) | Cause::UndefinedFunction(it) => vec![it],
            Cause::NoOperator(it) | Cause::Token(it) => vec![it],
            Cause::Operand { form, value } => vec![form, value],
            _ => Vec::new(),
        }
    }
}

/// The makings of a condition.
#[derive(Clone, Debug, Default)]
pub struct Fault {
    /// The name of the condition class, in upper case.
    pub class: &'static str,
    pub cause: Cause,
    /// A `format` control for the report. If it is empty, the class reports for itself.
    pub control: Cow<'static, str>,
    pub arguments: Vec<Value>,
    /// Initargs, named in upper case without the colon.
    pub slots: Vec<(&'static str, Value)>,
    /// The source text of a `type-error`'s expected type.
    pub(crate) expected_type: Option<Cow<'static, str>>,
    /// What to write instead.
    pub help: Option<String>,
    /// The form that gave a builtin the faulty datum.
    pub operand: Option<Value>,
    /// The faulty text, where that is not the expression being evaluated.
    pub span: Option<Span>,
    /// Another place that explains the fault, and a few words on it.
    pub label: Option<(Span, &'static str)>,
}

impl Error {
    /// An error of the condition class `class`, reported by `format` with `control`.
    ///
    /// Text from outside goes in `arguments`, or through [`Error::plain`]: it may hold a tilde.
    #[cold]
    pub fn new(
        class: &'static str,
        control: impl Into<Cow<'static, str>>,
        arguments: &[Value],
    ) -> Error {
        let (control, arguments) = (control.into(), arguments.to_vec());
        ErrorKind::Fault(Fault { class, control, arguments, ..Fault::default() }).into()
    }

    /// An error whose report is exactly `message`.
    #[cold]
    pub fn plain(class: &'static str, message: impl ToString) -> Error {
        Error::new(class, message.to_string().replace('~', "~~"), &[])
    }

    pub fn simple(control: impl Into<Cow<'static, str>>, arguments: &[Value]) -> Error {
        Error::new("SIMPLE-ERROR", control, arguments)
    }

    pub fn program(control: impl Into<Cow<'static, str>>, arguments: &[Value]) -> Error {
        Error::new("PROGRAM-ERROR", control, arguments)
    }

    pub fn storage(message: impl ToString) -> Error {
        Error::plain("STORAGE-CONDITION", message)
    }

    /// A `type-error`; `expected` is a type specifier as text, such as `"(integer 0 *)"`.
    #[cold]
    pub fn wrong_type(datum: Value, expected: impl Into<Cow<'static, str>>) -> Error {
        let expected = expected.into();
        Error::new("TYPE-ERROR", "", &[])
            .with_slot("DATUM", datum)
            .edit(|fault| fault.expected_type = Some(expected))
    }

    /// Replaces the report.
    pub fn saying(self, control: impl Into<Cow<'static, str>>, arguments: &[Value]) -> Error {
        self.edit(|fault| (fault.control, fault.arguments) = (control.into(), arguments.to_vec()))
    }

    pub fn caused_by(self, cause: Cause) -> Error {
        self.edit(|fault| fault.cause = cause)
    }

    pub fn with_slot(self, initarg: &'static str, value: Value) -> Error {
        self.edit(|fault| fault.slots.push((initarg, value)))
    }

    pub fn with_help(self, help: impl Into<String>) -> Error {
        self.edit(|fault| fault.help = Some(help.into()))
    }

    pub(crate) fn with_label(self, span: Option<Span>, words: &'static str) -> Error {
        self.edit(|fault| fault.label = span.map(|span| (span, words)))
    }

    /// Finds which of `forms` gave `function` the one of its `arguments` that is the datum.
    pub(crate) fn given_by(self, function: Value, forms: &[Value], arguments: &[Value]) -> Error {
        self.edit(|fault| {
            let datum = fault.slot("DATUM");
            let mut found = forms.iter().zip(arguments).filter(|&(_, &it)| Some(it) == datum);
            // The first argument of a setter is the new value, which is seldom the wrong one.
            let found = if function.is_cons() { found.next_back() } else { found.next() };
            fault.operand = found.map(|(&form, _)| form);
        })
    }

    /// Points the error at `span`, unless it already points somewhere.
    pub fn at(self, span: Option<Span>) -> Error {
        self.edit(|fault| fault.span = fault.span.or(span))
    }

    fn edit(mut self, change: impl FnOnce(&mut Fault)) -> Error {
        if let ErrorKind::Fault(fault) = &mut *self.0 {
            change(fault);
        }
        self
    }

    pub fn kind(&self) -> &ErrorKind {
        &self.0
    }

    pub(crate) fn into_kind(self) -> ErrorKind {
        *self.0
    }

    pub(crate) fn needs_own_hash_test(&self) -> bool {
        self.as_fault().is_some_and(|fault| matches!(fault.cause, Cause::OwnHashTest))
    }

    pub fn as_fault(&self) -> Option<&Fault> {
        if let ErrorKind::Fault(fault) = self.kind() { Some(fault) } else { None }
    }
}

impl Fault {
    /// The slot of a fault that stands for a condition, which was first signalled in a macro.
    pub const CONDITION: &str = "MADE-ALREADY";

    pub fn slot(&self, initarg: &str) -> Option<Value> {
        self.slots.iter().find(|(name, _)| *name == initarg).map(|&(_, value)| value)
    }

    /// The Lisp values that the fault refers to.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let slots = self.slots.iter().map(|&(_, value)| value);
        self.arguments.iter().copied().chain(slots).chain(self.cause.values()).chain(self.operand)
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Error {
        Error(Box::new(kind))
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Error {
        ErrorKind::Halt(halt).into()
    }
}

impl Value {
    #[inline]
    pub fn expect_index(self) -> Result<usize> {
        self.as_index().ok_or_else(|| Error::wrong_type(self, "(and fixnum unsigned-byte)"))
    }

    #[inline]
    pub fn expect_char(self) -> Result<char> {
        self.as_char().ok_or_else(|| Error::wrong_type(self, "character"))
    }
}
