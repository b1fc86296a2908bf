//! Calls: from Rust into Lisp, from Lisp into Rust, and those between frames that need care.

use std::ops::Range;

use super::arguments::wrong_count;
use super::dispatch::SHALLOW;
use super::dynamic::Destination;
use super::frame::{Position, Suspension, exit_link, link, relinked};
use super::{StackArguments, Vm};
use crate::value::bytecode::{Entry, FRAME_HEADER, Register};
use crate::value::{Error, ErrorKind, Halt, Named, Result, RootStack, Tag, Value, nested};

/// The calls between Rust and Lisp that have not returned.
#[derive(Default)]
pub(super) struct RustCalls {
    /// The running builtin's arguments go from `first` to `top`, and nothing above is in use.
    pub first: usize,
    pub top: usize,
    pub suspensions: RootStack<Suspension>,
}

impl Vm {
    /// Calls a function designator, and returns its first value.
    #[inline]
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Result {
        let result = self.call_for_values(function, arguments);
        self.values.count = 1;
        result
    }

    /// Calls the prelude's function `name`.
    pub fn call_named(&mut self, name: Named, arguments: &[Value]) -> Result {
        let symbol = self.heap.system_symbol(name.name());
        self.call_original(symbol, arguments)
    }

    /// Calls our own definition of `symbol`, whatever the user has defined.
    pub(super) fn call_original(&mut self, symbol: Value, arguments: &[Value]) -> Result {
        let holder = self.original(symbol);
        self.call(holder, arguments)
    }

    /// The symbol that holds our own definition of `symbol`.
    pub(super) fn original(&mut self, symbol: Value) -> Value {
        if self.heap.symbol(symbol).is_redefined { self.heap.original(symbol) } else { symbol }
    }

    /// Like `call`, but a builtin that returns the result returns all the callee's values.
    pub fn call_for_values(&mut self, function: Value, arguments: &[Value]) -> Result {
        let entry = self.heap.entry(function);
        let RustCalls { first, top, .. } = self.calls;
        let suspension = Suspension { position: self.position, first, top };
        let (window, count) = (self.calls.top, arguments.len());
        let end = window + FRAME_HEADER + count;
        self.make_room(end.max(window + entry.frame_size as usize))?;
        let ([next, link], words) = (exit_link(entry), &mut self.stack[window..end]);
        let (header, rest) = words.split_at_mut(FRAME_HEADER);
        header.copy_from_slice(&[function, next, link]);
        copy_few(rest, arguments);
        self.calls.suspensions.push(suspension);
        (self.calls.first, self.calls.top) = (window + FRAME_HEADER, end);
        let result = nested(self, |vm| {
            if entry.fixed_count as usize != count {
                return vm.call_irregular(window, count);
            }
            vm.position = Position::start(window, entry);
            vm.run()
        });
        self.calls.suspensions.pop();
        Suspension { position: self.position, first: self.calls.first, top: self.calls.top } =
            suspension;
        result
    }

    /// Calls what is at `window`, if that is not a closure of just `count` parameters.
    #[inline(never)]
    fn call_irregular(&mut self, window: usize, count: usize) -> Result {
        let function = self.function(self.stack[window])?;
        if function.has_tag(Tag::Builtin) {
            return self.call_builtin(function, window + FRAME_HEADER, count);
        }
        let entry = self.open_frame(function, window, count)?;
        self.stack[window + 2] = exit_link(entry)[1];
        self.position = Position::start(window, entry);
        self.run()
    }

    /// Runs the frame that has just been opened until it returns.
    #[inline(always)]
    fn run(&mut self) -> Result {
        let outer = std::mem::replace(&mut self.dynamic.floor, self.dynamic.entries.len());
        let result = self.safe_point().and_then(|()| self.start_frame());
        let result = result.or_else(|error| self.recover(error));
        self.dynamic.floor = outer;
        result
    }

    /// Goes on after each transfer that ends in this dispatch loop, and passes on anything else.
    #[cold]
    fn recover(&mut self, mut error: Error) -> Result {
        loop {
            self.protect_frame();
            let (destination, values) = match self.raise(error).into_kind() {
                ErrorKind::Transfer { target, values } => {
                    (Destination::Catcher(target as u32), values)
                }
                ErrorKind::Halt(halt) => (Destination::Halt(halt), Vec::new()),
                _ => (Destination::Halt(Halt::Unhandled), Vec::new()),
            };
            let first = self.values(&values)?;
            self.transfer(destination, first)?;
            match self.observe().and_then(|()| self.dispatch::<false>(false)) {
                Ok(value) => return Ok(value),
                Err(next) => error = next,
            }
        }
    }

    /// Makes the frame of a closure whose arguments are in place, all but its links.
    #[inline(always)]
    fn open_frame(&mut self, closure: Value, window: usize, count: usize) -> Result<Entry> {
        let mut entry = self.heap.entry(closure);
        loop {
            let routine = entry.routine().ok_or_else(|| Error::wrong_type(closure, "function"))?;
            self.make_room(window + entry.frame_size as usize)?;
            self.stack[window] = closure;
            if entry.fixed_count as usize == count {
                return Ok(entry);
            }
            let first = window + FRAME_HEADER;
            if !self.heap.routines[routine as usize].is_stale {
                return self.arrange_arguments(routine as usize, first, count).map(|()| entry);
            }
            self.refresh(closure, routine, first..first + count)?;
            entry = self.heap.entry(closure);
        }
    }

    /// The function that a designator stands for, or that a restart gives in its place.
    #[inline]
    pub(super) fn callee(&mut self, designator: Value) -> Result {
        self.function(designator)
            .or_else(|error| self.ask_for_value(error).and_then(|given| self.function(given)))
    }

    /// Calls the function designator at `window` of the running frame.
    pub(crate) fn call_from_frame(
        &mut self,
        window: Register,
        count: usize,
        is_tail: bool,
    ) -> Result<()> {
        let slot = self.position.base + usize::from(window);
        let function = self.callee(self.stack[slot])?;
        if function.has_tag(Tag::Builtin) {
            self.stack[slot] = self.call_builtin(function, slot + FRAME_HEADER, count)?;
            return Ok(());
        }
        self.enter_closure(function, window, count, is_tail)
    }

    /// Begins a call of any closure, whose arguments are in `window` of the running frame.
    #[inline(never)]
    pub(super) fn enter_closure(
        &mut self,
        function: Value,
        window: Register,
        count: usize,
        is_tail: bool,
    ) -> Result<()> {
        let base = self.position.base;
        let window = base + usize::from(window);
        let entry = self.open_frame(function, window, count)?;
        if is_tail && (function == self.stack[base] || base > SHALLOW) {
            let parameters = self.heap.closure(function).map_or(0..0, |it| it.code.parameters());
            let arguments = window + parameters.start..window + parameters.end;
            self.stack.copy_within(arguments, base + FRAME_HEADER);
            (self.stack[base], self.stack[base + 2]) =
                (function, relinked(self.stack[base + 2], entry));
            self.position = Position::start(base, entry);
        } else {
            let links = link(self.position.next, (window - base) as Register, entry);
            self.stack[window + 1..window + FRAME_HEADER].copy_from_slice(&links);
            self.position = Position::start(window, entry);
        }
        self.safe_point()
    }

    #[inline(always)]
    pub(crate) fn call_builtin(&mut self, function: Value, first: usize, count: usize) -> Result {
        let result = self.run_builtin(function, first, count);
        result.or_else(|error| self.after_failure(error, function, first..first + count))
    }

    #[cold]
    fn after_failure(&mut self, error: Error, function: Value, arguments: Range<usize>) -> Result {
        if error.needs_own_hash_test() {
            let (arguments, roots) = (self.stack[arguments].to_vec(), self.heap.root_count());
            self.heap.root_all(&arguments);
            let result = (self.hooks.call_with_own_hash_test)(self, function, &arguments);
            self.heap.release_roots(roots);
            return result;
        }
        Err(self.blame_operand(error, function, arguments))
    }

    #[inline(always)]
    pub(crate) fn run_builtin(&mut self, function: Value, first: usize, count: usize) -> Result {
        (self.calls.first, self.calls.top) = (first, first + count);
        let builtin = &self.builtins.installed[function.slot()];
        if count.wrapping_sub(builtin.minimum) > builtin.spread {
            return Err(self.wrong_count_for_builtin(function, count));
        }
        let (run, roots) = (builtin.run, self.heap.root_count());
        (self.values.count, self.builtins.running) = (1, function.slot());
        let result = run(self, StackArguments { next: first, end: first + count });
        self.heap.release_roots(roots);
        result
    }

    #[cold]
    fn wrong_count_for_builtin(&self, function: Value, given: usize) -> Error {
        let declaration = self.builtins.installed[function.slot()].declaration;
        let name = self.heap.builtin_name(function);
        wrong_count(name, declaration.required.len(), declaration.maximum(), given)
            .with_help(format!("its parameters are ({})", declaration.lambda_list().join(" ")))
    }

    /// Puts `top` above the running frame, so that a call from here leaves its registers alone.
    #[inline]
    pub(crate) fn protect_frame(&mut self) {
        if let Some(code) = self.running_code() {
            self.calls.top = self.position.base + code.frame_size;
            self.calls.first = self.calls.top;
        }
    }
}

/// Copies between slices of one length. For the usual few values, `memcpy` costs too much to call.
#[inline(always)]
pub(super) fn copy_few(to: &mut [Value], from: &[Value]) {
    match (to, from) {
        ([], []) => {}
        ([a], &[x]) => *a = x,
        ([a, b], &[x, y]) => (*a, *b) = (x, y),
        ([a, b, c], &[x, y, z]) => (*a, *b, *c) = (x, y, z),
        (to, from) => to.copy_from_slice(from),
    }
}
