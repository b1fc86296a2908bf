//! The sequences chapter.

mod basics;
mod bounds;
mod kind;
mod matching;

pub(super) use bounds::bounds;
pub(super) use matching::{Key, Matcher, Test};

use crate::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(basics::BUILTINS);
}
