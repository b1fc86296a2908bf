//! Vectors that grow and shrink at their end.

use super::access::{read_at, write_at};
use super::element_type::Upgrade;
use super::indices::{natural_number, not_an_index};
use super::properties::all_items;
use crate::value::{Array, Error, Heap, NIL, Object, Result, Value};
use crate::vm::{Vm, builtins};

/// The header of a vector that has a fill pointer, and that fill pointer.
#[inline]
fn header(heap: &mut Heap, vector: Value) -> Result<(&mut Array, usize)> {
    if let Some(Object::Array(header)) = heap.object_mut(vector)
        && let Some(position) = header.fill_pointer
    {
        return Ok((header, position));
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
    let (array, position) = header(heap, vector)?;
    if let Some(place) = array.items.get_mut(position) {
        *place = array.element.check(item)?;
        array.fill_pointer = Some(position + 1);
    } else if position < array.total_size() {
        write_at(heap, vector, position, item)?;
        header(heap, vector)?.0.fill_pointer = Some(position + 1);
    } else {
        return Ok(None);
    }
    Ok(Some(position))
}

/// Makes room in a full vector. Its storage at least doubles, however small the extension.
#[cold]
fn grow(vm: &mut Vm, vector: Value, extension: Option<usize>) -> Result<()> {
    let (array, size) = header(&mut vm.heap, vector)?;
    let (element, is_displaced) = (array.element, array.displaced_to.is_some());
    let new_size = size.saturating_add(extension.unwrap_or(size).max(1));
    vm.heap.reserve(new_size)?;
    let filler = Upgrade::Stored(element).filler(vm);
    let own_items = if is_displaced { Some(all_items(&vm.heap, vector)?.to_vec()) } else { None };
    let (array, _) = header(&mut vm.heap, vector)?;
    let old_capacity = array.items.capacity();
    if let Some(items) = own_items {
        (array.items, array.displaced_to) = (items, None);
    }
    array.items.resize(new_size, filler);
    array.dimensions[0] = new_size;
    let growth = array.items.capacity().saturating_sub(old_capacity);
    vm.heap.charge(growth * size_of::<Value>());
    Ok(())
}

builtins! {
    /// How many elements of `vector` are in use.
    "fill-pointer" (vector) |heap| { Ok(header(heap, vector)?.1.into()) }

    /// Makes `position` the number of elements of `vector` that are in use.
    "(setf fill-pointer)" (position vector) |heap| {
        let size = header(heap, vector)?.0.total_size();
        let checked = fill_pointer_within(heap, position, size)?;
        header(heap, vector)?.0.fill_pointer = Some(checked);
        Ok(position)
    }

    /// Adds `item` at the fill pointer of `vector`. Returns its index, or NIL if there is no room.
    "vector-push" (item vector) |heap| { push(heap, vector, item).map(Value::from) }

    /// Adds `item` at the fill pointer of `vector`, which grows if it is full. Returns its index.
    "vector-push-extend" (item vector &optional extension) |vm| {
        let extension = extension.filter(|&it| it != NIL).map(|it| natural_number(&vm.heap, it));
        let extension = extension.transpose()?;
        if let Some(index) = push(&mut vm.heap, vector, item)? {
            return Ok(index.into());
        }
        grow(vm, vector, extension)?;
        push(&mut vm.heap, vector, item).map(Value::from)
    }

    /// Removes the element before the fill pointer of `vector`, and returns it.
    "vector-pop" (vector) |heap| {
        let (array, position) = header(heap, vector)?;
        let Some(last) = position.checked_sub(1) else {
            return Err(Error::simple("The vector is empty, so there is nothing to pop.", &[]));
        };
        array.fill_pointer = Some(last);
        read_at(heap, vector, last)
    }
}
