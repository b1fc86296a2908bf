//! The expansions of users' macros, which `compile-file` records and `load` replays.
//!
//! So a call in a compiled file is expanded once, under the settings of the compilation. Our own
//! macros are expanded as the file loads, because their expansions change between releases.

use super::Scope;
use crate::value::{Heap, NIL, Result, Value};

/// Where the expansions of users' macros come from and go to. Each `Value` is a rooted cons whose
/// cdr is a list of `(call expansion)`. While recording, each also has the scope of the call.
#[derive(Clone, Copy)]
pub enum Expansions {
    Fresh,
    /// The form is being compiled for a file, and will not be run. The latest entry comes first.
    Recorded(Value),
    /// The earliest entry comes first, and each is used once.
    Replayed(Value),
}

impl Expansions {
    pub(crate) fn is_recording(self) -> bool {
        matches!(self, Expansions::Recorded(_))
    }

    pub(super) fn record(
        self,
        heap: &mut Heap,
        call: Value,
        expansion: Value,
        scope: Scope,
    ) -> Result<()> {
        let Expansions::Recorded(head) = self else { return Ok(()) };
        let entry = heap.list(&[call, expansion, scope.0]);
        let entries = heap.cons(entry, heap.cdr(head)?);
        heap.set_cdr(head, entries)
    }

    /// Takes the expansion that was recorded for `call`, and roots it.
    pub(super) fn replay(self, heap: &mut Heap, call: Value) -> Result<Option<Value>> {
        let Expansions::Replayed(mut previous) = self else { return Ok(None) };
        loop {
            let entries = heap.cdr(previous)?;
            if entries == NIL {
                return Ok(None);
            }
            let entry = heap.car(entries)?;
            if heap.car(entry)? == call {
                heap.set_cdr(previous, heap.cdr(entries)?)?;
                let expansion = heap.car(heap.cdr(entry)?)?;
                return Ok(Some(heap.root(expansion)));
            }
            previous = entries;
        }
    }
}
