//! What only machine code asks of the VM.

use super::{Position, Vm};
use crate::value::Value;
use crate::value::bytecode::FRAME_HEADER;

impl Vm {
    #[inline]
    pub(crate) fn routine_of_frame(&self, base: usize) -> usize {
        self.stack[base + FRAME_HEADER - 1].slot()
    }

    /// Returns from the frame at `base`.
    #[inline]
    pub(crate) fn return_from(&mut self, base: usize, result: Value) {
        let mut at = self.cursor_at(Position { base, ..self.position });
        at.leave(result);
        self.save(at);
    }

    /// Runs a `Dispatch` that has just been fetched.
    pub(crate) fn dispatch_generic(&mut self, cache: Value) {
        let at = self.cursor();
        let at = self.enter_method(at, cache);
        self.save(at);
    }
}
