//! The sequences chapter.
//!
//! Nothing here calls a function of the user's. Whatever takes a `:key`, a `:test` or a predicate
//! is in the prelude, which hands over to these loops when a call needs no callback.

mod basics;
mod bounds;
mod combining;
mod comparing;
mod filtering;
mod finding;
mod key_set;
mod kind;
mod matching;
mod result_type;
mod sorting;
mod walk;

pub(super) use bounds::bounds;
pub(super) use key_set::KeySet;
pub(super) use kind::{Elements, append_items, items, length};
pub(super) use matching::{Wanted, expect_standard_test};

use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(basics::BUILTINS);
    vm.define_builtins(combining::BUILTINS);
    vm.define_builtins(comparing::BUILTINS);
    vm.define_builtins(filtering::BUILTINS);
    vm.define_builtins(finding::BUILTINS);
    vm.define_builtins(matching::BUILTINS);
    vm.define_builtins(sorting::BUILTINS);
    vm.define_builtins(walk::BUILTINS);
}
