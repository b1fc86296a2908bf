//! The conses chapter.

mod access;
mod construction;
mod lookup;
mod properties;
mod sets;
mod trees;

pub(super) use access::tail_after;
pub(super) use construction::{copy_front, relink_onto, reverse_onto};

use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(access::ACCESSORS);
    vm.define_builtins(access::BUILTINS);
    vm.define_builtins(construction::BUILTINS);
    vm.define_builtins(lookup::BUILTINS);
    vm.define_builtins(properties::BUILTINS);
    vm.define_builtins(sets::BUILTINS);
    vm.define_builtins(trees::BUILTINS);
}
