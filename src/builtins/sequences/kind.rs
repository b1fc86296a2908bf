//! What lists and vectors have in common: a length, elements to read and write, and copies.

use std::ops::Range;

use smallvec::SmallVec;

use crate::builtins::conses::tail_after;
use crate::value::{ElementType, Error, Heap, ListCursor, Result, Value};

/// Elements copied out of a sequence. They are not rooted.
pub(in crate::builtins) type Items = SmallVec<[Value; 32]>;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::builtins) enum Kind {
    List,
    Vector(ElementType),
}

impl Kind {
    #[inline]
    pub fn of(heap: &Heap, sequence: Value) -> Result<Kind> {
        if sequence.is_list() {
            return Ok(Kind::List);
        }
        let element = heap.vector_items(sequence).and_then(|_| heap.element_type(sequence));
        element.map(Kind::Vector).ok_or_else(|| not_a_sequence(heap, sequence))
    }

    /// Fails unless a sequence of this kind may hold all the items.
    pub fn check(self, items: &[Value]) -> Result<()> {
        match self {
            Kind::List | Kind::Vector(ElementType::Any) => Ok(()),
            Kind::Vector(element) => items.iter().try_for_each(|&it| element.check(it).map(drop)),
        }
    }

    /// A new sequence of this kind.
    pub fn build(self, heap: &mut Heap, items: &[Value]) -> Result {
        self.check(items)?;
        Ok(match self {
            Kind::List => heap.list(items),
            Kind::Vector(element) => heap.new_vector(element, items),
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
pub(super) fn vector_items(heap: &Heap, vector: Value) -> Result<&[Value]> {
    heap.vector_items(vector).ok_or_else(|| not_a_sequence(heap, vector))
}

#[inline]
pub(in crate::builtins) fn length(heap: &Heap, sequence: Value) -> Result<usize> {
    if sequence.is_list() {
        heap.list_length(sequence)
    } else {
        Ok(vector_items(heap, sequence)?.len())
    }
}

/// All the elements of a sequence.
#[inline]
pub(in crate::builtins) fn items(heap: &Heap, sequence: Value) -> Result<Items> {
    if !sequence.is_list() {
        return Ok(Items::from_slice(vector_items(heap, sequence)?));
    }
    let (mut cursor, mut items) = (ListCursor::new(sequence), Items::new());
    while let Some(item) = cursor.next(heap)? {
        items.push(item);
    }
    Ok(items)
}

/// The elements in a range that the sequence should have.
pub(super) fn items_in(heap: &Heap, sequence: Value, range: Range<usize>) -> Result<Items> {
    if sequence.is_list() {
        let mut cursor = ListCursor::new(tail_after(heap, sequence, range.start)?);
        let mut items = Items::with_capacity(range.len());
        for _ in range {
            items.push(cursor.next(heap)?.ok_or_else(changed_length)?);
        }
        return Ok(items);
    }
    vector_items(heap, sequence)?.get(range).map(Items::from_slice).ok_or_else(changed_length)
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
    Kind::of(heap, sequence)?.check(items)?;
    let places = heap.array_items_mut(sequence).and_then(|all| all.get_mut(start..));
    let places = places.and_then(|rest| rest.get_mut(..items.len())).ok_or_else(changed_length)?;
    places.copy_from_slice(items);
    Ok(())
}

/// The elements of a sequence, rooted so that a callback may change it.
pub(in crate::builtins) fn rooted_items(heap: &mut Heap, sequence: Value) -> Result<Items> {
    let items = items(heap, sequence)?;
    heap.root_all(&items);
    Ok(items)
}

/// A sequence as a vector: itself, or a rooted copy of a list.
pub(super) fn indexable(heap: &mut Heap, sequence: Value) -> Result {
    if !sequence.is_list() {
        return Ok(sequence);
    }
    let items = heap.to_vec(sequence)?;
    let vector = heap.new_vector(ElementType::Any, items);
    Ok(heap.root(vector))
}

/// An element of a vector that a callback may have shortened since the index was checked.
#[inline]
pub(super) fn element(heap: &Heap, vector: Value, index: usize) -> Result {
    vector_items(heap, vector)?.get(index).copied().ok_or_else(changed_length)
}
