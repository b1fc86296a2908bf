//! Which calls are built in place.

use super::Builder;
use super::calls::Callee;
use super::control::is_call;
use crate::native::Record;
use crate::native::ssa::{Node, Sorts};
use crate::value::Tag;
use crate::value::bytecode::Op;
use crate::vm::NativeMode;

/// A function of up to this many instructions is inlined into any unit.
const TINY: usize = 12;
/// One of up to this many is inlined while the unit is small.
const SMALL: usize = 48;
const SMALL_UNIT: usize = 240;
/// One that calls nothing may be larger, if a loop calls it. That loop then makes no call at all, so
/// its values stay in registers and its floats unboxed.
const LEAF_IN_LOOP: usize = 128;
/// A small function is unrolled into itself once, which halves the calls of a recursion.
const UNROLLED: usize = 24;
/// One that is given a known function gains more, since its calls of that become known too.
const HIGHER_ORDER: usize = 160;
const HIGHER_ORDER_UNIT: usize = 480;
const MOST_NESTED_COPIES: usize = 3;
const DEEPEST: usize = 10;

impl Builder<'_> {
    pub(super) fn is_worth_inlining(&self, callee: Callee, parameters: &[Node]) -> bool {
        let is_eager = self.vm.settings.native == NativeMode::Always;
        let is_warm = !self.is_cold() && (is_eager || self.was_run(self.active().pc));
        let needs_own_frame = |op: &std::cell::Cell<Op>| {
            matches!(op.get(), Op::Catch { .. } | Op::Protect { .. } | Op::Dispatch { .. })
        };
        // Such a call has to replace the running frame, or the stack would grow.
        let is_own_tail_call = self.call_site().is_tail && callee.routine == self.active().routine;
        is_warm
            && !is_own_tail_call
            && self.activations.len() < DEEPEST
            && self.size_of(callee) <= self.allowance(callee, parameters)
            && !callee.code.ops.iter().any(needs_own_frame)
    }

    /// How many of a function's instructions would be built.
    fn size_of(&self, callee: Callee) -> usize {
        let profiles = Record::of(self.heap, callee.routine).map(|record| &record.profiles);
        match profiles.filter(|profiles| self.prunes && profiles[1].was_run) {
            Some(profiles) => profiles.iter().filter(|profile| profile.was_run).count(),
            None => callee.code.ops.len(),
        }
    }

    fn allowance(&self, callee: Callee, parameters: &[Node]) -> usize {
        let copies = self.activations.iter().filter(|it| it.routine == callee.routine).count();
        let is_known_function = |&node: &Node| {
            self.graph[node].r#type.is(Sorts::FUNCTION)
                && (self.graph.value(node).is_some() || self.routine_of(node).is_some())
        };
        // A function that calls itself passes its own arguments on, and gains nothing new.
        let is_recursive = callee.routine == self.active().routine;
        let is_higher_order = !is_recursive && parameters.iter().any(is_known_function);
        // Each function that a call has met would be built, and again when it meets another.
        let is_polymorphic = self.graph.value(callee.closure).is_none()
            && self.allocated_header(callee.closure).is_none()
            && self.profile().operands[0].identities[1].is_some();
        let is_in_loop = self.activations.iter().any(|it| it.flow.innermost_loop(it.pc).is_some());
        match copies {
            0 if is_polymorphic => TINY,
            ..MOST_NESTED_COPIES if is_higher_order && self.steps < HIGHER_ORDER_UNIT => {
                HIGHER_ORDER
            }
            0 if self.steps >= SMALL_UNIT => TINY,
            0 if is_in_loop && self.is_leaf(callee) => LEAF_IN_LOOP,
            0 => SMALL,
            1 if self.steps < SMALL => UNROLLED,
            _ => 0,
        }
    }

    /// Whether a function has no loop, and has been seen to call nothing but builtins.
    fn is_leaf(&self, callee: Callee) -> bool {
        let Some(record) = Record::of(self.heap, callee.routine) else { return false };
        let mut body = callee.code.ops.iter().zip(&record.profiles).skip(1);
        body.all(|(op, profile)| match op.get() {
            Op::Heat { .. } => false,
            _ if !profile.was_run => true,
            Op::CallGlobal { symbol, .. } | Op::TailCallGlobal { symbol, .. } => {
                self.heap.symbols[symbol as usize].function().has_tag(Tag::Builtin)
            }
            other => !is_call(other),
        })
    }
}
