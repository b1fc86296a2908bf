//! What a debugger may do to frames. It can read and set variables, but never a frame's links.

use super::{Frame, Vm};
use crate::value::bytecode::FRAME_HEADER;
use crate::value::{Result, Value};

impl Vm {
    /// The word at a place on the stack, which is a frame's base plus a register.
    pub fn stack_word(&self, place: usize) -> Option<Value> {
        self.stack.get(place).copied()
    }

    /// Sets the word at `place`, if that is a register that a frame may keep a variable in.
    pub fn set_variable_at(&mut self, place: usize, value: Value) {
        let owner = self.frames().find(|frame| frame.base <= place);
        let is_variable = owner.is_some_and(|frame| {
            (FRAME_HEADER..frame.code.frame_size).contains(&(place - frame.base))
        });
        if is_variable {
            self.stack[place] = value;
            // A partial collection takes an outer frame to be as it was.
            self.heap.request_full_collection();
        }
    }

    /// For an observer: the running frame, at the instruction that it has just run.
    pub fn frame_after_step(&self) -> Option<Frame<'_>> {
        self.frame_at(self.position)
    }

    /// For an observer: the running frame, at the instruction that it is about to run.
    pub fn frame_before_step(&self) -> Option<Frame<'_>> {
        self.frame_at(self.position.jumped(1))
    }

    /// For an observer: runs `body`, which may call Lisp, before the next instruction.
    pub fn pause<V>(&mut self, body: impl FnOnce(&mut Vm) -> Result<V>) -> Result<V> {
        let before = self.position;
        // Frames are looked at, and collected, as if their instruction had been fetched.
        self.position = before.jumped(1);
        self.protect_frame();
        let outcome = body(self)?;
        self.position = before;
        Ok(outcome)
    }

    /// For an observer: runs one instruction. True if it returned or went on to the next one, and
    /// false if it jumped or entered a function.
    pub fn step_and_finish(&mut self) -> Result<bool> {
        let before = self.position;
        self.step()?;
        Ok(self.position.base < before.base || self.position == before.jumped(1))
    }
}
