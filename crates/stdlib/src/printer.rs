//! Printing to strings, and the printer's variables.

use super::streams::{ESCAPED, PLAIN, printed};
use runtime::builtins;
use runtime::syntax::write;
use runtime::value::{NIL, Result, T, Value, sym};
use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
    let variables = [
        ("*print-array*", T),
        ("*print-base*", Value::fixnum(10)),
        ("*print-case*", vm.heap.keyword("UPCASE")),
        ("*print-circle*", NIL),
        ("*print-escape*", T),
        ("*print-gensym*", T),
        ("*print-length*", NIL),
        ("*print-level*", NIL),
        ("*print-pretty*", NIL),
        ("*print-radix*", NIL),
        ("*print-readably*", NIL),
    ];
    for (name, value) in variables {
        vm.define_variable(name, value);
    }
}

builtins! {
    /// The text that `prin1` would print for `object`.
    "prin1-to-string" (object) |vm| {
        printed(vm, ESCAPED, object, 0).map(|text| vm.heap.new_string(&text))
    }

    /// The text that `princ` would print for `object`.
    "princ-to-string" (object) |vm| {
        printed(vm, PLAIN, object, 0).map(|text| vm.heap.new_string(&text))
    }
}

pub fn prin1(vm: &mut Vm, value: Value) -> Result<String> {
    vm.with_bindings(&[(sym::PRINT_ESCAPE, T)], |vm| write(vm, value))
}

pub fn princ(vm: &mut Vm, value: Value) -> Result<String> {
    vm.with_bindings(&[(sym::PRINT_ESCAPE, NIL), (sym::PRINT_READABLY, NIL)], |vm| write(vm, value))
}
