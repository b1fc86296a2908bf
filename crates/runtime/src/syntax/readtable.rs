//! Readtables: what each character means to the reader.

use foldhash::HashMap;

use crate::value::{Heap, NativeObject, Value, sym};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Case {
    #[default]
    Upcase,
    Downcase,
    Preserve,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Constituent,
    Whitespace,
    SingleEscape,
    MultipleEscape,
    Macro { action: Macro, terminates: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Macro {
    /// What this character does in the standard syntax.
    Standard(char),
    Function(Value),
    /// A dispatching character that has only the user's functions.
    Dispatch,
}

/// Only what differs from the standard syntax is stored.
#[derive(Clone, Debug, Default)]
pub struct Readtable {
    pub case: Case,
    pub changed: HashMap<char, Syntax>,
    /// By dispatching character and upper-case sub-character: a function, or a letter of `#`.
    pub dispatch: HashMap<(char, char), Value>,
}

impl Readtable {
    pub const ENTRY_BYTES: usize = size_of::<(char, Syntax)>();

    /// The value of `*readtable*`, unless that is the standard syntax.
    pub fn current(heap: &Heap) -> Option<&Readtable> {
        heap.native::<Readtable>(heap.special(sym::READTABLE)).filter(|table| {
            table.case != Case::Upcase || !table.changed.is_empty() || !table.dispatch.is_empty()
        })
    }

    pub fn syntax(&self, character: char) -> Syntax {
        self.changed.get(&character).copied().unwrap_or_else(|| Syntax::standard(character))
    }
}

impl Syntax {
    #[inline]
    pub(super) fn standard(character: char) -> Syntax {
        let action = Macro::Standard(character);
        match character {
            '(' | ')' | '\'' | '"' | ';' | '`' | ',' => Syntax::Macro { action, terminates: true },
            '#' => Syntax::Macro { action, terminates: false },
            '\\' => Syntax::SingleEscape,
            '|' => Syntax::MultipleEscape,
            // A no-break space, a byte-order mark and DOS's end of file arrive with pasted code.
            ' ' | '\t' | '\n' | '\r' | '\x0c' | '\u{a0}' | '\u{feff}' | '\x1a' => {
                Syntax::Whitespace
            }
            _ => Syntax::Constituent,
        }
    }
}

impl NativeObject for Readtable {
    fn type_name(&self) -> &'static str {
        "READTABLE"
    }

    fn owned_bytes(&self) -> usize {
        (self.changed.capacity() + self.dispatch.capacity()) * Readtable::ENTRY_BYTES
    }

    fn trace(&self, held: &mut Vec<Value>) {
        held.extend(self.dispatch.values());
        held.extend(self.changed.values().filter_map(|syntax| match syntax {
            Syntax::Macro { action: Macro::Function(function), .. } => Some(function),
            _ => None,
        }));
    }
}
