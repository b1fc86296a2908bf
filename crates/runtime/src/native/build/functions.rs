//! Calls of Rust functions: builtins, and the helpers that cannot collect.

use super::calls::CallSite;
use super::{Builder, INTRINSICS, Operand};
use crate::native::helpers::{self, Helper};
use crate::native::ssa::{Condition, Node, Opcode, Reason, Sorts, Type, Values};
use crate::value::bytecode::FRAME_HEADER;
use crate::value::{UNBOUND, Value, sym};
use crate::vm::{Builtin, DirectArguments, Reach, lisp_name};

/// A call of the direct entry of a builtin.
pub(super) struct DirectCall {
    function: Value,
    entry: usize,
    arguments: [Node; DirectArguments::MOST],
}

impl Builder<'_> {
    pub(super) fn call_helper<const N: usize>(
        &mut self,
        helper: Helper<N>,
        arguments: [Node; N],
        result: impl Into<Type>,
    ) -> Node {
        self.emit(Opcode::Call(helper.0), &arguments, result)
    }

    /// Calls a helper that may find the case too hard, which then counts as a failed check.
    pub(super) fn try_helper<const N: usize>(
        &mut self,
        helper: Helper<N>,
        arguments: [Node; N],
        result: impl Into<Type>,
    ) -> Node {
        let result = self.call_helper(helper, arguments, result);
        self.require_outcome(Condition::Deoptimised, &[result], false)
    }

    /// Calls a helper that may fail, having done nothing. The interpreter then meets the same
    /// fault, and words it in its own way.
    pub(super) fn call_fallible<const N: usize>(
        &mut self,
        helper: Helper<N>,
        arguments: [Node; N],
        result: impl Into<Type>,
    ) -> Node {
        let state = self.checkpoint();
        self.emit_resumable(Opcode::Call(helper.0), &arguments, result, state, Reason::Finished)
    }

    /// Ends a call instruction whose callee is a builtin, and whose arguments are in its window.
    pub(super) fn call_builtin(&mut self, function: Value, arguments: &[Operand]) {
        let name = self.heap.name(self.heap.builtin_symbols[function.slot()]);
        let common = |this: &mut Self| {
            if INTRINSICS.contains(&name) {
                this.standard_call(name, arguments)
            } else {
                this.decline()
            }
        };
        self.with_slow_path(common, |this| this.run_builtin(function, arguments));
    }

    fn run_builtin(&mut self, function: Value, arguments: &[Operand]) {
        let CallSite { window, count, .. } = self.call_site();
        if let Some(DirectCall { entry, arguments, .. }) = self.direct_call(function, arguments) {
            let writes = self.vm.builtin(function).is_some_and(|it| it.reach != Reach::Nothing);
            let state = self.state_at(self.active().pc);
            let reason = Reason::FailedBuiltin { function, first: window + FRAME_HEADER, count };
            let opcode = Opcode::CallBuiltin { function, entry, writes };
            let result = self.emit_resumable(opcode, &arguments, Sorts::ANY, state, reason);
            return self.finish(result);
        }
        let builtin = self.constant(function);
        let [register, count] = [window - self.active().base, count].map(|n| self.raw(n as i64));
        let result = self.run(helpers::CALL_BUILTIN, window, &[], [builtin, register, count]);
        self.finish_with(result, Values::InVm);
    }

    /// The direct call of our own definition of a standard function, if it has one.
    pub(super) fn standard_builtin(
        &mut self,
        name: Value,
        arguments: &[Operand],
    ) -> Option<DirectCall> {
        let original = self.heap.info(name, sym::ORIGINAL).non_nil().unwrap_or(name);
        self.direct_call(self.heap.symbol(original).function(), arguments)
    }

    /// Ends an instruction with the builtin that it stands for, which changes nothing.
    pub(super) fn call_for_instruction(&mut self, call: DirectCall) {
        let DirectCall { function, entry, arguments } = call;
        let (opcode, state) =
            (Opcode::CallBuiltin { function, entry, writes: false }, self.checkpoint());
        let result = self.emit_resumable(opcode, &arguments, Sorts::ANY, state, Reason::Finished);
        self.finish(result);
    }

    fn direct_call(&mut self, function: Value, given: &[Operand]) -> Option<DirectCall> {
        let declaration = self.vm.builtin(function)?;
        let entry = declaration.direct? as usize;
        let mut arguments = [self.constant(UNBOUND); DirectArguments::MOST];
        // The first of two with one keyword is the one that counts.
        for (place, node) in self.places(declaration, given)?.into_iter().rev() {
            *arguments.get_mut(place)? = node;
        }
        Some(DirectCall { function, entry, arguments })
    }

    /// Where each argument goes among a builtin's parameters, if it can be seen now that it takes them.
    fn places(&self, builtin: &Builtin, given: &[Operand]) -> Option<Vec<(usize, Node)>> {
        let is_too_many = builtin.maximum().is_some_and(|most| given.len() > most);
        if given.len() < builtin.required.len() || is_too_many {
            return None;
        }
        let mut places: Vec<_> = given.iter().map(|argument| argument.node).enumerate().collect();
        let positional = builtin.required.len() + builtin.optional.len();
        if builtin.keywords.is_empty() || given.len() <= positional {
            return Some(places);
        }
        places.truncate(positional);
        let (pairs, []) = given[positional..].as_chunks::<2>() else { return None };
        for [key, value] in pairs {
            let name = self.heap.keyword_name(self.graph.value(key.node)?)?;
            let index =
                builtin.keywords.iter().position(|it| lisp_name(it).to_uppercase() == name)?;
            places.push((positional + index, value.node));
        }
        builtin.rest.is_empty().then_some(places)
    }
}
