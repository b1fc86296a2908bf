//! What lists and vectors have in common: a length, elements to read and write, and copies.

use std::ops::Range;

use smallvec::SmallVec;

use crate::conses::{copy_front, tail_after};
use runtime::value::{ElementType, Error, Heap, Items, ListCursor, Result, Value};

/// A copy of some elements. A few need no allocation.
pub(crate) type Elements = SmallVec<[Value; 16]>;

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
    pub fn build(self, heap: &mut Heap, items: &[Value]) -> Result {
        Ok(match self {
            Kind::List => heap.list(items),
            Kind::Vector(element) => heap.new_vector(heap.element_type_for(element, items)?, items),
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
    } else if let Some(length) = heap.simple_length(sequence) {
        Ok(length)
    } else {
        Ok(vector_items(heap, sequence)?.len())
    }
}

/// A copy of all the elements of a sequence. They are not rooted.
#[inline]
pub(crate) fn items(heap: &mut Heap, sequence: Value) -> Result<Elements> {
    let mut items = Elements::new();
    append_items(heap, sequence, &mut items).map(|()| items)
}

/// Adds all the elements of a sequence to `items`.
pub(crate) fn append_items(heap: &mut Heap, sequence: Value, items: &mut Elements) -> Result<()> {
    if !sequence.is_list() {
        return append_part(heap, sequence, 0..vector_items(heap, sequence)?.len(), items);
    }
    let mut cursor = ListCursor::new(sequence);
    while let Some(item) = cursor.next(heap)? {
        items.push(item);
    }
    Ok(())
}

/// A copy of the elements in a range that was checked.
#[inline]
pub(super) fn items_in(heap: &mut Heap, sequence: Value, range: Range<usize>) -> Result<Elements> {
    if sequence.is_list() {
        let from_start = heap.elements(tail_after(heap, sequence, range.start)?);
        return Ok(from_start.take(range.len()).collect());
    }
    let mut items = Elements::new();
    append_part(heap, sequence, range, &mut items).map(|()| items)
}

fn append_part(
    heap: &mut Heap,
    vector: Value,
    range: Range<usize>,
    items: &mut Elements,
) -> Result<()> {
    match vector_items(heap, vector)?.part(range.clone()) {
        Some(Items::Any(values)) => items.extend_from_slice(values),
        Some(Items::Text(text)) => items.extend(text.iter().map(|it| Value::from(it.to_char()))),
        _ => {
            items.reserve(range.len());
            for index in range {
                items.push(element(heap, vector, index)?);
            }
        }
    }
    Ok(())
}

/// A new sequence of the same kind, with the elements in a range that was checked.
#[inline]
pub(super) fn copy_part(heap: &mut Heap, sequence: Value, range: Range<usize>) -> Result {
    if sequence.is_list() {
        return copy_front(heap, tail_after(heap, sequence, range.start)?, range.len());
    }
    heap.copy_vector(sequence, range).ok_or_else(changed_length)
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

/// The element of a vector at an index that was checked.
#[inline(always)]
pub(super) fn element(heap: &mut Heap, vector: Value, index: usize) -> Result {
    let item = vector_items(heap, vector)?.get(index).ok_or_else(changed_length)?;
    Ok(item.boxed(heap))
}
