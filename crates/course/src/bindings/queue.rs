//! The priority queue as a Lisp object.

use crate::queue::{Priority, PriorityQueue};
use runtime::builtins;
use runtime::value::{Error, Heap, NIL, NativeObject, Result, Value};
use runtime::vm::Vm;

/// Each item is kept with its priority as it was given, to hand both back.
#[derive(Default)]
struct Queue(PriorityQueue<[Value; 2]>);

/// An item, its priority, and three words of key.
const ENTRY_BYTES: usize = 5 * size_of::<Value>();

impl NativeObject for Queue {
    fn type_name(&self) -> &'static str {
        "PRIORITY-QUEUE"
    }

    fn trace(&self, held: &mut Vec<Value>) {
        held.extend(self.0.items().flatten().filter(|value| !value.is_fixnum()));
    }

    fn remembers_stores(&self) -> bool {
        true
    }

    fn owned_bytes(&self) -> usize {
        self.0.owned_bytes()
    }
}

#[inline]
fn queue(heap: &mut Heap, pq: Value) -> Result<&mut PriorityQueue<[Value; 2]>> {
    heap.native_mut::<Queue>(pq).map(|queue| &mut queue.0).ok_or_else(|| {
        Error::wrong_type(pq, "rlisp:priority-queue")
            .saying("~S is not a priority queue.", &[pq])
            .with_help("make one with `(rlisp:make-pq)`, and give it as the first argument")
    })
}

#[inline]
fn key(heap: &Heap, number: Value) -> Result<Priority> {
    number.as_fixnum().map_or_else(|| other_key(heap, number), |n| Ok(Priority::integer(n)))
}

fn other_key(heap: &Heap, number: Value) -> Result<Priority> {
    let key = match heap.as_float(number) {
        Some(float) => Priority::float(float),
        None => heap.exact(number).map(Priority::rational),
    };
    key.ok_or_else(|| {
        Error::wrong_type(number, "real")
            .saying("A queue is ordered by real numbers, and ~S is not one.", &[number])
    })
}

#[inline]
fn item_and_priority(vm: &mut Vm, entry: Option<[Value; 2]>) -> Result {
    vm.values(&entry.unwrap_or([NIL; 2]))
}

builtins! {
    /// A new, empty priority queue.
    "rlisp:make-pq" () |heap| { Ok(heap.new_native(Queue::default())) }

    /// Adds ITEM to PQ and returns ITEM. Items leave by lowest PRIORITY, then lowest TIE (0 by
    /// default), then first in.
    "rlisp:pq-push" (pq item priority &optional tie) |heap| {
        let first_key = key(heap, priority)?;
        let second_key = tie.map_or(Ok(Priority::ZERO), |tie| key(heap, tie))?;
        heap.charge(ENTRY_BYTES + first_key.owned_bytes() + second_key.owned_bytes());
        queue(heap, pq)?.push([item, priority], first_key, second_key);
        heap.remember(pq, item);
        heap.remember(pq, priority);
        Ok(item)
    }

    /// Removes the first item of PQ, and returns it and its priority. Both are NIL if PQ is empty.
    "rlisp:pq-pop" (pq) |vm| {
        let entry = queue(&mut vm.heap, pq)?.pop();
        item_and_priority(vm, entry)
    }

    /// The item and priority that PQ-POP would return. They stay in PQ.
    "rlisp:pq-peek" (pq) |vm| {
        let entry = queue(&mut vm.heap, pq)?.peek().copied();
        item_and_priority(vm, entry)
    }

    /// The number of items in PQ.
    "rlisp:pq-size" (pq) |heap| { Ok(queue(heap, pq)?.len().into()) }

    /// True if PQ has no items.
    "rlisp:pq-empty-p" (pq) |heap| { Ok((queue(heap, pq)?.len() == 0).into()) }
}
