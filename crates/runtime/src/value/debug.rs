//! What the reader and the compiler note for tools.

use std::ops::Range;

use super::bytecode::{Code, Location};
use super::{Heap, Span, Value};

/// How much the user's code does for a debugger. It is settled before any is compiled.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd)]
pub enum Debugging {
    #[default]
    Off,
    /// A variable can be read for as long as it is in scope.
    Reading,
    /// It can be set, too. A form that calls `break` is compiled so under `Reading` as well.
    Setting,
}

/// An atom of a source text, as the reader took it.
#[derive(Clone, Copy)]
pub struct Atom {
    /// Only for comparing: this does not keep it alive.
    pub value: Value,
    pub span: Span,
    /// How many forms are around it, and how many of those quote it.
    pub depth: u16,
    pub quotes: u16,
}

/// A name that the compiler resolved. A macro moves atoms about, so only the list is known.
#[derive(Clone, Copy)]
pub struct Mention {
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
pub enum Role {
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
pub struct Local {
    pub variable: usize,
    pub name: Value,
    pub is_function: bool,
    pub location: Location,
    pub pcs: Range<usize>,
}

impl Code {
    /// The registers that a backtrace or a debugger may show at `pc`, whether they are live or not.
    pub(crate) fn shown_registers(&self, heap: &Heap, pc: usize) -> impl Iterator<Item = usize> {
        let locals = if heap.modes.debugging == Debugging::Off { &[] } else { &self.locals[..] };
        let in_scope = locals.iter().filter(move |local| local.pcs.contains(&pc));
        self.parameters().chain(in_scope.filter_map(|local| match local.location {
            Location::Register(register) | Location::Cell(register) => Some(register.into()),
            _ => None,
        }))
    }
}
