//! Measuring, indexing, copying, reversing and filling a sequence.

use super::bounds::bounds;
use super::kind::{
    Elements, copy, copy_part, element, items, items_in, length, overwrite, vector_items,
};
use crate::arrays::{index_out_of_range, not_an_index};
use crate::conses::{relink_onto, reverse_onto, tail_after};
use runtime::builtins;
use runtime::value::{ElementType, Error, Heap, Items, NIL, Result, Value};

/// The cons of a list that holds the element at `index`.
fn cell_at(heap: &Heap, list: Value, index: Value) -> Result {
    let cell = index.as_index().map_or(Ok(NIL), |index| tail_after(heap, list, index))?;
    if cell.is_cons() { Ok(cell) } else { Err(bad_index(heap, list, index)) }
}

/// An index that is below the fill pointer of a vector.
fn active_index(heap: &Heap, vector: Value, index: Value) -> Result<usize> {
    let length = vector_items(heap, vector)?.len();
    index.as_index().filter(|&index| index < length).ok_or_else(|| bad_index(heap, vector, index))
}

#[cold]
fn bad_index(heap: &Heap, sequence: Value, index: Value) -> Error {
    match length(heap, sequence) {
        Ok(length) if index.is_fixnum() => index_out_of_range(index, length).saying(
            "The index ~D is out of range for ~S, whose length is ~D.",
            &[index, sequence, length.into()],
        ),
        Ok(_) => not_an_index(heap, index),
        Err(error) => error,
    }
}

/// Copies as much of `source` into `target` as both ranges allow. The two may overlap.
fn replace(heap: &mut Heap, target: Part, source: Part) -> Result<()> {
    let to = bounds(heap, target.sequence, target.start, target.end)?;
    let from = bounds(heap, source.sequence, source.start, source.end)?;
    let count = to.len().min(from.len());
    if heap
        .copy_items(source.sequence, from.start..from.start + count, target.sequence, to.start)
        .is_some()
    {
        return Ok(());
    }
    let items = items_in(heap, source.sequence, from.start..from.start + count)?;
    overwrite(heap, target.sequence, to.start, &items)
}

/// Turns the elements of `sequence` round. Characters and numbers stay packed.
fn reverse_in_place(heap: &mut Heap, sequence: Value) -> Result {
    let element = heap.simple_items(sequence).map(Items::element);
    if let Some(ElementType::Character) = element {
        heap.text_mut(sequence).unwrap_or_default().reverse();
    } else if let Some(element) = element
        && let Some(bytes) = heap.bytes_mut(sequence)
    {
        match element.bytes() {
            1 => bytes.reverse(),
            2 => bytes.as_chunks_mut::<2>().0.reverse(),
            4 => bytes.as_chunks_mut::<4>().0.reverse(),
            _ => bytes.as_chunks_mut::<8>().0.reverse(),
        }
    } else {
        let mut items = items(heap, sequence)?;
        items.reverse();
        overwrite(heap, sequence, 0, &items)?;
    }
    Ok(sequence)
}

struct Part {
    sequence: Value,
    start: Option<Value>,
    end: Option<Value>,
}

builtins! {
    /// The number of elements in `sequence`, up to its fill pointer if it has one.
    "length" (sequence) |heap| { length(heap, sequence).map(Value::from) }

    /// The element of `sequence` at `index`, counting from 0.
    "elt" (sequence index) |heap| {
        if sequence.is_list() {
            return heap.car(cell_at(heap, sequence, index)?);
        }
        let index = active_index(heap, sequence, index)?;
        element(heap, sequence, index)
    }

    /// Makes `value` the element of `sequence` at `index`.
    "(setf elt)" (value sequence index) |heap| {
        if sequence.is_list() {
            let cell = cell_at(heap, sequence, index)?;
            return heap.set_car(cell, value).map(|()| value);
        }
        let index = active_index(heap, sequence, index)?;
        overwrite(heap, sequence, index, &[value]).map(|()| value)
    }

    /// A new sequence with the same elements as `sequence`.
    "copy-seq" (sequence) |heap| { copy(heap, sequence) }

    /// A copy of the elements of `sequence` from `start` up to, but not including, `end`.
    "subseq" (sequence start &optional end) |heap| {
        let range = bounds(heap, sequence, Some(start), end)?;
        copy_part(heap, sequence, range)
    }

    /// Copies `elements` into `sequence` from `start`, as far as `end` at most.
    "(setf subseq)" (elements sequence start &optional end) |heap| {
        let source = Part { sequence: elements, start: None, end: None };
        replace(heap, Part { sequence, start: Some(start), end }, source).map(|()| elements)
    }

    /// Copies elements of `source` into `target`, as many as both have room for.
    "replace" (target source &key start1 end1 start2 end2) |heap| {
        let source = Part { sequence: source, start: start2, end: end2 };
        replace(heap, Part { sequence: target, start: start1, end: end1 }, source).map(|()| target)
    }

    /// Makes `item` every element of `sequence`.
    "fill" (sequence item &key start end) |heap| {
        let range = bounds(heap, sequence, start, end)?;
        if sequence.is_list() {
            return overwrite(heap, sequence, range.start, &vec![item; range.len()]).map(|()| sequence);
        }
        if !range.is_empty() {
            heap.prepare_to_store(sequence, &[item])?;
            heap.fill_items(sequence, range, item);
        }
        Ok(sequence)
    }

    /// A new sequence with the elements of `sequence` in the opposite order.
    "reverse" (sequence) |heap| {
        if sequence.is_list() {
            return reverse_onto(heap, sequence, NIL);
        }
        if let Some(Items::Any(values)) = heap.vector_items(sequence) {
            let mut items = Elements::from_slice(values);
            items.reverse();
            return Ok(heap.new_vector(ElementType::Any, items));
        }
        let copy = copy(heap, sequence)?;
        reverse_in_place(heap, copy)
    }

    /// Like `reverse`, but it takes `sequence` apart to do so. Use the result.
    "nreverse" (sequence) |heap| {
        if sequence.is_list() && !heap.follows_clisp() {
            return relink_onto(heap, sequence, NIL);
        }
        reverse_in_place(heap, sequence)
    }
}
