//! The conses chapter.

use crate::vm::{Vm, builtins};

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
}

builtins! {
    /// A new cons of `car` and `cdr`.
    "cons" (car cdr) |vm| { Ok(vm.cons(car, cdr)) }

    /// A new list of the objects.
    "list" (&rest objects) |vm| { Ok(vm.list(objects)) }

    /// A new list of `size` elements, each `initial-element`.
    "make-list" (size &key initial_element) |vm| {
        let size = size.expect_index()?;
        vm.reserve(size.saturating_mul(2))?;
        let element = initial_element.into();
        Ok((0..size).fold(crate::value::NIL, |list, _| vm.cons(element, list)))
    }
}
