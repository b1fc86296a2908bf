//! Vectors that grow and shrink at their end.

use super::access::{read_at, write_at};
use super::element_type::default_element;
use super::indices::{natural_number, not_an_index};
use super::properties::{all_items, element_type};
use runtime::builtins;
use runtime::value::{Array, Error, Heap, NIL, Result, Value};

/// The size and the fill pointer of a vector that has one.
#[inline]
fn extent(heap: &Heap, vector: Value) -> Result<(usize, usize)> {
    if let Some(Array { dimensions: &[size], fill_pointer: Some(position), .. }) =
        heap.array(vector)
    {
        return Ok((size, position));
    }
    Err(Error::wrong_type(vector, "(and vector (satisfies array-has-fill-pointer-p))")
        .saying("~S is not a vector with a fill pointer.", &[vector])
        .with_help("make one with (make-array 0 :adjustable t :fill-pointer 0)"))
}

pub(super) fn fill_pointer_within(heap: &Heap, given: Value, size: usize) -> Result<usize> {
    match given.as_index() {
        Some(position) if position <= size => Ok(position),
        Some(_) => Err(Error::wrong_type(given, format!("(integer 0 {size})")).saying(
            "The fill pointer ~D is past the end of a vector with room for ~D element~:P.",
            &[given, size.into()],
        )),
        None => Err(not_an_index(heap, given)),
    }
}

/// Adds an element if there is room, and returns its index.
#[inline]
fn push(heap: &mut Heap, vector: Value, item: Value) -> Result<Option<usize>> {
    let (size, position) = extent(heap, vector)?;
    if position >= size {
        return Ok(None);
    }
    let own = heap.array(vector).filter(|array| array.displacement.is_none());
    if heap.set_item(own.map_or(vector, |array| array.storage), position, item).is_none() {
        write_at(heap, vector, position, item)?;
    }
    heap.set_fill_pointer(vector, position + 1);
    Ok(Some(position))
}

/// Lengthens an adjustable vector. Its storage at least doubles, however small the extension.
#[cold]
pub(crate) fn grow_to(heap: &mut Heap, vector: Value, size: usize, filler: Value) -> Result<()> {
    let (old_size, element) = (all_items(heap, vector)?.len(), element_type(heap, vector)?);
    let Some(old) = heap.array(vector) else { return Ok(()) };
    let mut new = Array {
        fill_pointer: old.fill_pointer,
        adjustable: true,
        ..Array::simple(std::slice::from_ref(&size), old.storage)
    };
    let room = heap.simple_items(old.storage).filter(|_| old.displacement.is_none());
    if room.is_none_or(|room| room.len() < size) {
        let capacity = size.max(2 * old_size).max(4);
        heap.reserve_vector(element, capacity)?;
        new.storage = heap.filled_vector(element, capacity, filler);
        heap.copy_items(vector, 0..old_size, new.storage, 0);
    }
    heap.set_array(vector, new);
    Ok(())
}

builtins! {
    /// How many elements of `vector` are in use.
    "fill-pointer" (vector) |heap| { Ok(extent(heap, vector)?.1.into()) }

    /// Makes `position` the number of elements of `vector` that are in use.
    "(setf fill-pointer)" (position vector) |heap| {
        let checked = fill_pointer_within(heap, position, extent(heap, vector)?.0)?;
        heap.set_fill_pointer(vector, checked);
        Ok(position)
    }

    /// Adds `item` at the fill pointer of `vector`. Returns its index, or NIL if there is no room.
    "vector-push" (item vector) |heap| { push(heap, vector, item).map(Value::from) }

    /// Adds `item` at the fill pointer of `vector`, which grows if it is full. Returns its index.
    "vector-push-extend" (item vector &optional extension) |heap| {
        let extension = extension.filter(|&it| it != NIL).map(|it| natural_number(heap, it));
        let extension = extension.transpose()?;
        if let Some(index) = push(heap, vector, item)? {
            return Ok(index.into());
        }
        let (size, _) = extent(heap, vector)?;
        let element = element_type(heap, vector)?;
        let filler = default_element(heap, element);
        grow_to(heap, vector, size.saturating_add(extension.unwrap_or(size).max(1)), filler)?;
        push(heap, vector, item).map(Value::from)
    }

    /// Removes the element before the fill pointer of `vector`, and returns it.
    "vector-pop" (vector) |heap| {
        let Some(last) = extent(heap, vector)?.1.checked_sub(1) else {
            return Err(Error::simple("The vector is empty, so there is nothing to pop.", &[]));
        };
        heap.set_fill_pointer(vector, last);
        read_at(heap, vector, last)
    }
}
