//! Gray streams: instances of a program's own classes, whose methods do the reading and writing.
//! `lisp/systems/gray-streams.lisp` has the generic functions.

use runtime::value::{Heap, Named, Package, Result, Value, sym};
use runtime::vm::Vm;

/// Whether `value` is an instance of a class that inherits from `stream`.
#[inline]
pub(super) fn is_gray(heap: &Heap, value: Value) -> bool {
    heap.instance(value).is_some_and(|(class, _)| inherits_stream(heap, class))
}

#[cold]
fn inherits_stream(heap: &Heap, class: Value) -> bool {
    let precedence = |class| heap.class(class).map_or(&[][..], |class| &class.precedence);
    // The layout that a redefinition left behind begins with the class that it was of.
    let current = precedence(class).first().copied().unwrap_or(class);
    let stream = heap.find_symbol(Package::COMMON_LISP, "STREAM");
    stream.is_some_and(|(name, _)| precedence(current).contains(&heap.info(name, sym::CLASS)))
}

/// Has the methods of `stream` do what the standard function named `operation` does.
#[cold]
pub(super) fn ask(vm: &mut Vm, operation: &str, stream: Value, arguments: &[Value]) -> Result {
    let operation = vm.heap.keyword(operation);
    vm.call_named(Named::AskGrayStream, &[&[operation, stream], arguments].concat())
}

/// Like `ask`, for an operation that gives NIL when it has nothing.
pub(super) fn ask_for(vm: &mut Vm, operation: &str, stream: Value) -> Result<Option<Value>> {
    ask(vm, operation, stream, &[]).map(Value::non_nil)
}
