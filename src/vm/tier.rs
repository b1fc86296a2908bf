//! What joins the VM to the native tier, which lies above it and which it can do without.

use std::any::Any;

use super::{Position, Vm};
use crate::value::bytecode::Op;
use crate::value::{Error, Result, Value};

pub(crate) struct Tier {
    /// Called when the countdown of a `Heat` has ended. It may run any number of instructions.
    pub on_heat: fn(&mut Vm) -> Result<()>,
    pub state: Option<Box<dyn Any>>,
    /// The address of the way into machine code, and how often it has been taken and not left.
    pub entrance: usize,
    pub depth: usize,
    /// How far machine code may use the machine's stack.
    pub stack_limit: usize,
    /// Why machine code is leaving: an error, a throw that has landed, or something unexpected
    /// in the unit that begins at this routine and instruction.
    pub failure: Option<Error>,
    pub has_landed: bool,
    pub surprised: Option<(usize, usize)>,
}

impl Default for Tier {
    fn default() -> Tier {
        let (state, failure, surprised) = (None, None, None);
        Tier {
            on_heat: |_| Ok(()),
            state,
            entrance: 0,
            depth: 0,
            stack_limit: 0,
            failure,
            has_landed: false,
            surprised,
        }
    }
}

/// Where machine code finds the fields of the VM that it uses.
#[cfg(feature = "native")]
pub(crate) mod offsets {
    use std::mem::offset_of;

    use super::Vm;

    pub const CONSES: [usize; 2] =
        [offset_of!(Vm, heap.space.conses.next), offset_of!(Vm, heap.space.conses.end)];
    pub const OBJECTS: [usize; 2] =
        [offset_of!(Vm, heap.space.objects.next), offset_of!(Vm, heap.space.objects.end)];
    pub const SYMBOLS: usize = offset_of!(Vm, heap.symbols.start);
    pub const ROUTINES: usize = offset_of!(Vm, heap.routines.start);
    pub const STACK_END: usize = offset_of!(Vm, stack.end);
    pub const BASE: usize = offset_of!(Vm, position.base);
    pub const NEXT: usize = offset_of!(Vm, position.next);
    pub const VALUE_COUNT: usize = offset_of!(Vm, value_count);
    pub const STACK_LIMIT: usize = offset_of!(Vm, tier.stack_limit);
    pub const HAS_LANDED: usize = offset_of!(Vm, tier.has_landed);
}

impl Vm {
    /// Runs the frame that has just been opened, in machine code for as long as there is any.
    #[inline(always)]
    pub(super) fn start_frame(&mut self) -> Result {
        let base = self.position.base;
        if self.observer.is_none()
            && self.heap.routines[self.stack[base + 2].slot()].machine_code
                != self.heap.interpreter_entry
        {
            self.position = self.position.jumped(1);
            (self.tier.on_heat)(self)?;
            if self.is_at_exit() {
                return Ok(self.stack[base]);
            }
        }
        self.observe()?;
        self.dispatch::<false>(false)
    }

    /// Gives the running frames to the observer, if there is one.
    #[inline(always)]
    pub(super) fn observe(&mut self) -> Result<()> {
        self.observer.map_or(Ok(()), |observer| observer(self))
    }

    /// Interprets up to the first instruction that ends with a request waiting.
    pub fn run_until_wanted(&mut self) -> Result<()> {
        self.dispatch::<true>(true).map(drop)
    }

    /// Interprets one instruction.
    pub fn step(&mut self) -> Result<()> {
        self.dispatch::<true>(false).map(drop)
    }

    /// The routine of a frame, and the index of the instruction before its next.
    #[inline]
    pub fn place(&self, position: Position) -> (usize, usize) {
        let routine = self.stack[position.base + 2].slot();
        let start = self.heap.routines[routine].code().ops.as_ptr().addr();
        (routine, (position.next.addr() - start) / size_of::<Op>() - 1)
    }

    /// Returns from the frame at `base`.
    #[inline]
    pub fn return_from(&mut self, base: usize, result: Value) {
        let mut at = self.cursor_at(Position { base, ..self.position });
        at.leave(result);
        self.save(at);
    }

    /// Runs a `Dispatch` that has just been fetched.
    pub fn dispatch_generic(&mut self, cache: Value) {
        let at = self.cursor();
        let at = self.enter_method(at, cache);
        self.save(at);
    }
}
