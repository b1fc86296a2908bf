//! What joins the VM to the native tier, which lies above it and which it can do without.

use super::Vm;
use crate::value::{Result, Value};

impl Vm {
    /// Runs the frame that has just been opened, in machine code for as long as there is any.
    #[inline(always)]
    pub(super) fn start_frame(&mut self) -> Result {
        let base = self.position.base;
        if self.hooks.observer.is_none()
            && self.heap.routines[self.stack[base + 2].slot()].machine_code
                != self.heap.modes.interpreter_entry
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
        self.hooks.observer.map_or(Ok(()), |observer| observer(self))
    }

    /// Interprets up to the first instruction that ends with a request waiting.
    pub fn run_until_interrupt(&mut self) -> Result<()> {
        self.dispatch::<true>(true).map(drop)
    }

    /// Runs `body` for machine code, through which neither an error nor a panic can pass.
    #[inline(always)]
    pub(super) fn under_machine_code(&mut self, body: impl FnOnce(&mut Vm) -> Result) -> Value {
        #[cfg(feature = "native")]
        return crate::native::catching(self, body);
        #[cfg(not(feature = "native"))]
        body(self).unwrap_or(crate::value::UNBOUND)
    }

    /// Has all running machine code deoptimise, each as its call returns.
    pub fn leave_machine_code(&mut self) {
        self.heap.assumptions.end_epoch();
    }

    /// The SSA form of a closure as text, after the pass with this name or else after them all.
    #[cfg(feature = "native")]
    pub fn optimised_form(&self, function: Value, last_pass: Option<&str>) -> Result<String> {
        crate::native::optimised_form(self, function, last_pass)
    }

    #[cfg(not(feature = "native"))]
    pub fn optimised_form(&self, _: Value, _: Option<&str>) -> Result<String> {
        Err(crate::value::Error::simple("This build of rlisp has no optimiser.", &[]))
    }

    /// Interprets one instruction.
    pub(crate) fn step(&mut self) -> Result<()> {
        self.dispatch::<true>(false).map(drop)
    }
}
