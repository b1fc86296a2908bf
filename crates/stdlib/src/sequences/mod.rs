//! The sequences chapter.

mod basics;
mod bounds;
mod callbacks;
mod combining;
mod comparing;
mod filtering;
mod finding;
mod held;
mod kind;
mod matcher;
mod ordering;
mod pool;
mod recognition;
mod result_type;
mod shortcut;
mod sorting;
mod walk;

pub(super) use bounds::bounds;
pub(super) use callbacks::{Key, Test};
pub(super) use held::{Held, holding};
pub(super) use kind::items;
pub(super) use matcher::Matcher;
pub(super) use pool::{Pool, Side};

use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(basics::BUILTINS);
    vm.define_builtins(combining::BUILTINS);
    vm.define_builtins(comparing::BUILTINS);
    vm.define_builtins(filtering::BUILTINS);
    vm.define_builtins(finding::BUILTINS);
    vm.define_builtins(sorting::BUILTINS);
}
