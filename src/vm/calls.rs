//! Calls: from Rust into Lisp, from Lisp into Rust, and those between frames that need care.

use super::arguments::wrong_count;
use super::dispatch::SHALLOW;
use super::frame::{Position, SAVED_POSITION};
use super::{Arguments, Vm};
use crate::value::bytecode::{FRAME_HEADER, Register};
use crate::value::{Error, ErrorKind, Named, Result, Tag, Value, nested};

impl Vm {
    /// Calls a function designator, and returns its first value.
    #[inline]
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Result {
        let result = self.call_for_values(function, arguments);
        self.value_count = 1;
        result
    }

    /// Calls the prelude's or the builtins' function `name`.
    pub fn call_named(&mut self, name: Named, arguments: &[Value]) -> Result {
        let symbol = self.heap.system_symbol(name.name());
        self.call_original(symbol, arguments)
    }

    /// Calls our own definition of `symbol`, whatever the user has defined.
    pub(super) fn call_original(&mut self, symbol: Value, arguments: &[Value]) -> Result {
        let holder =
            if self.heap.symbol(symbol).is_redefined { self.heap.original(symbol) } else { symbol };
        self.call(holder, arguments)
    }

    /// Like `call`, but a builtin that returns the result returns all the callee's values.
    pub fn call_for_values(&mut self, function: Value, arguments: &[Value]) -> Result {
        let (top, position, entry) = (self.top, self.position, self.entry(function));
        let (window, count) = (top + SAVED_POSITION, arguments.len());
        let end = window + FRAME_HEADER + count;
        self.make_room(end.max(window + entry.frame_size as usize))?;
        let ([saved, link], words) = (position.exit_link(), &mut self.stack[top..end]);
        let (header, rest) = words.split_at_mut(SAVED_POSITION + FRAME_HEADER);
        header.copy_from_slice(&[saved[0], saved[1], function, link[0], link[1]]);
        copy_few(rest, arguments);
        self.top = end;
        let result = nested(self, |vm| {
            if entry.fixed_count as usize != count {
                return vm.call_irregular(window, count);
            }
            vm.position = Position::start(window, entry);
            vm.run()
        });
        (self.top, self.position) = (top, position);
        result
    }

    /// Calls what is at `window`, if that is not a closure of just `count` parameters.
    #[inline(never)]
    fn call_irregular(&mut self, window: usize, count: usize) -> Result {
        let function = self.function(self.stack[window])?;
        if function.has_tag(Tag::Builtin) {
            return self.call_builtin(function, window + FRAME_HEADER, count);
        }
        self.position = self.open_frame(function, window, count)?;
        self.run()
    }

    /// Runs the frame that has just been opened until it returns.
    #[inline(always)]
    fn run(&mut self) -> Result {
        let floor = self.dynamic.len();
        self.safe_point().and_then(|()| self.dispatch()).or_else(|error| self.recover(error, floor))
    }

    /// Goes on after each transfer to a catcher at or above `floor`, and passes on anything else.
    #[cold]
    fn recover(&mut self, mut error: Error, floor: usize) -> Result {
        loop {
            self.protect_frame();
            error = self.raise(error);
            match *error.kind() {
                ErrorKind::Transfer { target, ref values } if target >= floor => {
                    self.land(target, values)
                }
                _ => {
                    self.unwind_to(floor);
                    return Err(error);
                }
            }
            match self.safe_point().and_then(|()| self.dispatch()) {
                Ok(value) => return Ok(value),
                Err(next) => error = next,
            }
        }
    }

    /// Makes the frame of a closure whose arguments are in place, all but its return link.
    #[inline]
    fn open_frame(&mut self, closure: Value, window: usize, count: usize) -> Result<Position> {
        let found =
            self.heap.closure(closure).ok_or_else(|| Error::wrong_type(closure, "function"))?;
        let (start, end) = (Position::start(window, found.entry()), window + found.code.frame_size);
        let irregular = (found.entry().fixed_count as usize != count).then(|| found.code.clone());
        self.make_room(end)?;
        self.stack[window] = closure;
        if let Some(code) = irregular {
            self.arrange_arguments(&code, window + FRAME_HEADER, count)?;
        }
        Ok(start)
    }

    /// Calls the function designator at `window` of the running frame.
    pub(super) fn call_from_frame(
        &mut self,
        window: Register,
        count: usize,
        is_tail: bool,
    ) -> Result<()> {
        let base = self.position.base;
        let window = base + usize::from(window);
        let function = self.function(self.stack[window])?;
        if function.has_tag(Tag::Builtin) {
            self.stack[window] = self.call_builtin(function, window + FRAME_HEADER, count)?;
            return Ok(());
        }
        let mut start = self.open_frame(function, window, count)?;
        if is_tail && (function == self.stack[base] || base > SHALLOW) {
            let registers =
                self.heap.closure(function).map_or(0, |c| c.code.signature.register_count());
            let first = window + FRAME_HEADER;
            self.stack.copy_within(first..first + registers, base + FRAME_HEADER);
            (self.stack[base], start.base) = (function, base);
        } else {
            let link = self.position.return_link(window);
            self.stack[window + 1..window + FRAME_HEADER].copy_from_slice(&link);
        }
        self.position = start;
        self.safe_point()
    }

    #[inline(always)]
    pub(super) fn call_builtin(&mut self, function: Value, first: usize, count: usize) -> Result {
        let builtin = &self.builtins[function.slot()];
        if count.wrapping_sub(builtin.minimum) > builtin.spread {
            return Err(self.wrong_count_for_builtin(function, count));
        }
        let (run, roots) = (builtin.run, self.heap.root_count());
        (self.top, self.value_count, self.running_builtin) = (first + count, 1, function.slot());
        let result = run(self, Arguments { next: first, end: first + count });
        self.heap.release_roots(roots);
        if let Err(error) = &result {
            self.note_failed_call(error, function, first..first + count);
        }
        result
    }

    #[cold]
    fn wrong_count_for_builtin(&self, function: Value, given: usize) -> Error {
        let declaration = self.builtins[function.slot()].declaration;
        wrong_count(
            self.heap.builtin_name(function),
            declaration.required.len(),
            declaration.maximum(),
            given,
        )
        .with_help(format!("its parameters are ({})", declaration.lambda_list().join(" ")))
    }

    /// Puts `top` above the running frame, so that a call from here leaves its registers alone.
    pub(super) fn protect_frame(&mut self) {
        if let Some(code) = self.running_code() {
            self.top = self.position.base + code.frame_size;
        }
    }
}

/// Copies between slices of one length. For the usual few values, `memcpy` costs too much to call.
#[inline(always)]
fn copy_few(to: &mut [Value], from: &[Value]) {
    match (to, from) {
        ([], []) => {}
        ([a], &[x]) => *a = x,
        ([a, b], &[x, y]) => (*a, *b) = (x, y),
        ([a, b, c], &[x, y, z]) => (*a, *b, *c) = (x, y, z),
        (to, from) => to.copy_from_slice(from),
    }
}
