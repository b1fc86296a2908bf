//! What joins the VM to the native tier, which lies above it and which it can do without.

use super::Vm;
use crate::value::Result;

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
    pub fn run_until_interrupt(&mut self) -> Result<()> {
        self.dispatch::<true>(true).map(drop)
    }

    /// Interprets one instruction.
    pub fn step(&mut self) -> Result<()> {
        self.dispatch::<true>(false).map(drop)
    }
}
