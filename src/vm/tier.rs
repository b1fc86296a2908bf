//! What joins the VM to the native tier, which lies above it and which it can do without.

use std::any::Any;

use super::{Position, Vm};
use crate::value::{Error, Result, Value};

#[derive(Default)]
pub(crate) struct Tier {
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
    /// A panic that was caught under machine code, to go on when that has left.
    pub panic: Option<Box<dyn Any + Send>>,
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
            (self.hooks.on_heat)(self)?;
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
