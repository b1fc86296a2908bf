//! Classes and their instances: what structures, conditions and CLOS need to be fast.
//! The macros and protocols are in the prelude.

mod classes;
mod dispatch;
mod instances;
mod predefined;
mod structures;

pub(crate) use classes::{class_of, common_subclass, find_class};
pub use predefined::class_named;

use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(classes::BUILTINS);
    vm.define_builtins(dispatch::BUILTINS);
    vm.define_builtins(instances::BUILTINS);
    vm.define_builtins(structures::BUILTINS);
}
