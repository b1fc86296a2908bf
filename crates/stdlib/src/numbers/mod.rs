//! The numbers chapter.

mod arithmetic;
mod bits;
mod comparison;
mod complex;
mod digits;
mod exact;
mod floats;
mod integers;
mod irrational;
mod powers;
mod random;
mod real;
mod rounding;
#[cfg(test)]
mod tests;
mod traps;

pub use arithmetic::add;
pub use comparison::compare;
pub(crate) use complex::new as new_complex;
pub use real::{Precision, Real};
pub(crate) use real::{expect_integer, expect_natural};

use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    for builtins in [
        arithmetic::BUILTINS,
        bits::BUILTINS,
        comparison::BUILTINS,
        complex::BUILTINS,
        floats::BUILTINS,
        integers::BUILTINS,
        irrational::BUILTINS,
        powers::BUILTINS,
        random::BUILTINS,
        rounding::BUILTINS,
    ] {
        vm.define_builtins(builtins);
    }
    bits::define_constants(vm);
    floats::define_constants(vm);
    integers::define_constants(vm);
    random::define_state(vm);
    vm.define_variable("*masked-float-traps*", runtime::value::NIL);
}
