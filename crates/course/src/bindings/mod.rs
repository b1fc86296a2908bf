//! The Lisp bindings of the priority queue, the dog maze, the sliding puzzle and a replay's JSON.

mod dog_maze;
mod json;
mod puzzle;
mod queue;

use std::fmt::Display;

use runtime::value::{Error, Heap, Package, Result, Value};
use runtime::vm::Vm;
use stdlib::objects::class_named;
use stdlib::prelude;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(dog_maze::BUILTINS);
    vm.define_builtins(json::BUILTINS);
    vm.define_builtins(puzzle::BUILTINS);
    vm.define_builtins(queue::BUILTINS);
    for type_name in ["DOG-MAZE", "PRIORITY-QUEUE"] {
        let name = vm.heap.intern_external(Package::RLISP, type_name);
        class_named(&mut vm.heap, name);
    }
    prelude::add_file(vm, "course/prelude.lisp".into());
}

/// An error whose report is `cause`, made into a sentence.
fn refusal(cause: impl Display) -> Error {
    let mut sentence = format!("{cause}.");
    if let Some(initial) = sentence.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    Error::plain("SIMPLE-ERROR", sentence)
}

/// The elements of a list or vector, or `None` for anything else.
fn elements(heap: &mut Heap, sequence: Value) -> Result<Option<Vec<Value>>> {
    if sequence.is_list() {
        return heap.to_vec(sequence).map(Some);
    }
    Ok(heap.vector_values(sequence))
}

/// The rows of a two-dimensional array.
fn array_rows(heap: &mut Heap, array: Value) -> Option<Vec<Vec<Value>>> {
    let [_, columns] = heap.dimensions(array)?[..] else { return None };
    Some(heap.array_values(array)?.chunks(columns.max(1)).map(|items| items.to_vec()).collect())
}
