//! Building a list from front to back.

use runtime::value::{Heap, NIL, Value};

pub(crate) struct ListBuilder {
    head: Value,
    last: Value,
}

impl ListBuilder {
    pub fn new() -> ListBuilder {
        ListBuilder { head: NIL, last: NIL }
    }

    /// Adds an element. The list is rooted, so Lisp may be called between two pushes.
    #[inline(always)]
    pub fn push(&mut self, heap: &mut Heap, item: Value) {
        let cons = heap.cons(item, NIL);
        if self.last.is_nil() {
            self.head = heap.root(cons);
        } else {
            heap.try_set_cdr(self.last, cons);
        }
        self.last = cons;
    }

    pub fn finish(self) -> Value {
        self.head
    }

    /// Ends the list with `tail` in place of NIL.
    pub fn finish_with(self, heap: &mut Heap, tail: Value) -> Value {
        if self.last.is_nil() {
            return tail;
        }
        heap.try_set_cdr(self.last, tail);
        self.head
    }
}
