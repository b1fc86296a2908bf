//! The Lisp bindings of the priority queue, the dog maze and the sliding puzzle.

mod queue;

use crate::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(queue::BUILTINS);
}
