//! Scratch space on the collector's stack of roots. It needs no allocation, and what it holds is
//! safe whatever a callback does to the sequence that it came from.

use std::ops::Range;

use super::kind::{changed_length, vector_items};
use crate::conses::tail_after;
use runtime::value::{Heap, ListCursor, Result, Value};
use runtime::vm::Vm;

/// Runs `body` with `values` safe from the collector.
#[inline(always)]
pub(crate) fn holding<V, const N: usize>(
    vm: &mut Vm,
    values: [Value; N],
    body: impl FnOnce(&mut Vm) -> V,
) -> V {
    let mark = vm.heap.root_count();
    vm.heap.root_all(&values);
    let result = body(vm);
    vm.heap.release_roots(mark);
    result
}

/// A row of values that lasts until the running builtin returns.
#[derive(Clone, Copy)]
pub(crate) struct Held {
    start: usize,
    pub length: usize,
}

impl Held {
    /// An empty row. It can grow until anything else is rooted.
    #[inline(always)]
    pub fn new(heap: &Heap) -> Held {
        Held { start: heap.root_count(), length: 0 }
    }

    /// All the elements of a sequence.
    #[inline]
    pub fn elements(heap: &mut Heap, sequence: Value) -> Result<Held> {
        if !sequence.is_list() {
            return Held::part(heap, sequence, 0..vector_items(heap, sequence)?.len());
        }
        let (mut held, mut cursor) = (Held::new(heap), ListCursor::new(sequence));
        while let Some(element) = cursor.next(heap)? {
            held.push(heap, element);
        }
        Ok(held)
    }

    /// The elements in a range that the sequence should have.
    pub fn part(heap: &mut Heap, sequence: Value, range: Range<usize>) -> Result<Held> {
        let mut held = Held::new(heap);
        if sequence.is_list() {
            let mut cursor = ListCursor::new(tail_after(heap, sequence, range.start)?);
            for _ in range {
                let element = cursor.next(heap)?.ok_or_else(changed_length)?;
                held.push(heap, element);
            }
        } else {
            vector_items(heap, sequence)?.part(range.clone()).ok_or_else(changed_length)?;
            let elements = heap.values_in(sequence, range).unwrap_or_default();
            heap.root_all(&elements);
            held.length = elements.len();
        }
        Ok(held)
    }

    #[inline(always)]
    pub fn push(&mut self, heap: &mut Heap, value: Value) {
        debug_assert_eq!(heap.root_count(), self.start + self.length);
        heap.root(value);
        self.length += 1;
    }

    #[inline(always)]
    pub fn get(self, heap: &Heap, index: usize) -> Value {
        heap.roots()[self.start + index]
    }

    #[inline(always)]
    pub fn values(self, heap: &Heap) -> &[Value] {
        &heap.roots()[self.start..][..self.length]
    }

    /// A new list of the values, followed by `tail`.
    #[inline]
    pub fn to_list(self, heap: &mut Heap, tail: Value) -> Value {
        (0..self.length).rfold(tail, |list, index| heap.cons(self.get(heap, index), list))
    }
}
