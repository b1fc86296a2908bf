//! What the reader and the compiler note for tools. Running code reads none of it.

use std::ops::Range;

use super::bytecode::Location;
use super::{Span, Value};

/// An atom of a source text, as the reader took it.
#[derive(Clone, Copy)]
pub(crate) struct Atom {
    /// Only for comparing: this does not keep it alive.
    pub value: Value,
    pub span: Span,
    /// How many forms are around it, and how many of those quote it.
    pub depth: u16,
    pub quotes: u16,
}

/// A name that the compiler resolved. A macro moves atoms about, so only the list is known.
#[derive(Clone, Copy)]
pub(crate) struct Mention {
    /// Only for comparing, as in an [`Atom`].
    pub symbol: Value,
    pub role: Role,
    /// The nearest list around it that the user wrote.
    pub list: Span,
    /// The innermost variable that is in scope there.
    pub scope: Option<usize>,
}

/// The variables and local functions of a top-level form are numbered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Binds {
        variable: usize,
        form: Span,
    },
    /// A read or an assignment, of a lexical variable or else a global one.
    Variable(Option<usize>),
    /// A call or a `#'`, of a local function or else a global one.
    Function(Option<usize>),
}

/// Where a variable is while it is in scope. A register holds it only while that is live.
pub(crate) struct Local {
    pub variable: usize,
    pub name: Value,
    pub location: Location,
    pub pcs: Range<usize>,
}
