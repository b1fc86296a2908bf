//! What lists and vectors have in common: a length, elements to read and write, and copies.

use std::ops::Range;

use crate::conses::{copy_front, tail_after};
use runtime::value::{ElementType, Error, Heap, Items, Result, Value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    List,
    Vector(ElementType),
}

impl Kind {
    #[inline]
    pub fn of(heap: &Heap, sequence: Value) -> Result<Kind> {
        if sequence.is_list() {
            return Ok(Kind::List);
        }
        let element = heap.vector_items(sequence).map(Items::element);
        element.map(Kind::Vector).ok_or_else(|| not_a_sequence(heap, sequence))
    }

    /// A new sequence of this kind, or of a wider one if the items need that.
    pub fn build(self, heap: &mut Heap, items: Vec<Value>) -> Result {
        Ok(match self {
            Kind::List => heap.list(&items),
            Kind::Vector(element) => {
                heap.new_vector(heap.element_type_for(element, &items)?, items)
            }
        })
    }
}

#[cold]
fn not_a_sequence(heap: &Heap, object: Value) -> Error {
    let error = Error::wrong_type(object, "sequence");
    if heap.array(object).is_some() {
        error.with_help("only a one-dimensional array is a sequence; see `array-dimension`")
    } else if heap.table(object).is_ok() {
        error.with_help("a hash table is not a sequence; see `hash-table-count` and `maphash`")
    } else {
        error
    }
}

#[cold]
pub(super) fn changed_length() -> Error {
    Error::simple("The sequence became shorter while a function was working through it.", &[])
        .with_help("a :test, :key or predicate must not change the sequence that it is given")
}

/// The active elements of a sequence that is not a list.
#[inline]
pub(super) fn vector_items(heap: &Heap, vector: Value) -> Result<Items<'_>> {
    heap.vector_items(vector).ok_or_else(|| not_a_sequence(heap, vector))
}

#[inline]
pub(crate) fn length(heap: &Heap, sequence: Value) -> Result<usize> {
    if sequence.is_list() {
        heap.list_length(sequence)
    } else {
        Ok(vector_items(heap, sequence)?.len())
    }
}

/// A copy of all the elements of a sequence. They are not rooted.
#[inline]
pub(crate) fn items(heap: &mut Heap, sequence: Value) -> Result<Vec<Value>> {
    if sequence.is_list() {
        heap.to_vec(sequence)
    } else {
        heap.vector_values(sequence).ok_or_else(|| not_a_sequence(heap, sequence))
    }
}

/// A new sequence of the same kind, with the elements in a range that was checked.
pub(super) fn copy_part(heap: &mut Heap, sequence: Value, range: Range<usize>) -> Result {
    match Kind::of(heap, sequence)? {
        Kind::List => Ok(copy_front(heap, tail_after(heap, sequence, range.start)?, range.len())),
        Kind::Vector(_) => heap.copy_vector(sequence, range).ok_or_else(changed_length),
    }
}

/// A new sequence of the same kind, with the same elements.
pub(super) fn copy(heap: &mut Heap, sequence: Value) -> Result {
    copy_part(heap, sequence, 0..length(heap, sequence)?)
}

/// Stores `items` in a sequence from the index `start`.
pub(super) fn overwrite(
    heap: &mut Heap,
    sequence: Value,
    start: usize,
    items: &[Value],
) -> Result<()> {
    if sequence.is_list() {
        let mut cell = tail_after(heap, sequence, start)?;
        for &item in items {
            heap.set_car(cell, item).map_err(|_| changed_length())?;
            cell = heap.cdr(cell)?;
        }
        return Ok(());
    }
    vector_items(heap, sequence)?;
    heap.prepare_to_store(sequence, items)?;
    heap.set_items(sequence, start, items).ok_or_else(changed_length)
}

/// An element of a vector that a callback may have shortened since the index was checked.
#[inline(always)]
pub(super) fn element(heap: &mut Heap, vector: Value, index: usize) -> Result {
    let item = vector_items(heap, vector)?.get(index).ok_or_else(changed_length)?;
    Ok(item.boxed(heap))
}
