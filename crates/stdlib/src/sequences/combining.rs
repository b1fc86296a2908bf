//! Making a sequence out of other sequences.

use super::kind::{Elements, Kind, append_items, items, length, overwrite};
use super::result_type::ResultType;
use crate::arrays::size_argument;
use runtime::builtins;
use runtime::value::{ElementType, Heap, ListCursor, Result, Value};

/// The length of the shortest of some sequences, or `limit` if that is less. A circular list is
/// an error only if there is nothing else.
fn shortest_length(heap: &Heap, sequences: &[Value], mut limit: usize) -> Result<usize> {
    let mut lists = Vec::new();
    for &sequence in sequences {
        match sequence.is_list() {
            true => lists.push(ListCursor::new(sequence)),
            false => limit = limit.min(length(heap, sequence)?),
        }
    }
    if lists.is_empty() {
        return Ok(limit);
    }
    for count in 0..limit {
        for list in &mut lists {
            if list.next(heap)?.is_none() {
                return Ok(count);
            }
        }
    }
    Ok(limit)
}

/// A vector of the `length` elements of some sequences, if all are vectors of the type `element`.
fn join(heap: &mut Heap, element: ElementType, vectors: &[Value], length: usize) -> Option<Value> {
    if vectors.iter().any(|&vector| heap.element_type(vector) != Some(element)) {
        return None;
    }
    let joined = heap.filled_vector(element, length, Value::fixnum(0));
    vectors.iter().try_fold(0, |start, &vector| {
        let count = heap.vector_items(vector)?.len();
        heap.copy_items(vector, 0..count, joined, start).map(|()| start + count)
    })?;
    Some(joined)
}

builtins! {
    /// `object`, which must be a sequence.
    "%sequence" (object) |heap| { Kind::of(heap, object).map(|_| object) }

    /// `type`, which must be a type of sequence that can be made.
    "%sequence-type" (r#type) |vm| { ResultType::new(vm, r#type).map(|_| r#type) }

    /// How many elements each of the list of `sequences` has at least, up to `limit` unless NIL.
    "%shortest-length" (sequences limit) |heap| {
        let sequences = items(heap, sequences)?;
        shortest_length(heap, &sequences, limit.as_index().unwrap_or(usize::MAX)).map(Value::from)
    }

    /// How many elements `sequence` has room for, whatever its fill pointer.
    "%capacity" (sequence) |heap| {
        let active = length(heap, sequence)?;
        Ok(heap.array_items(sequence).map_or(active, |all| all.len()).into())
    }

    /// Makes `elements` the first of `target`, and moves its fill pointer to their end.
    "%refill" (target elements) |heap| {
        let elements = items(heap, elements)?;
        overwrite(heap, target, 0, &elements)?;
        heap.set_fill_pointer(target, elements.len());
        Ok(target)
    }

    /// A new sequence of `type` with `size` elements, each `initial-element`.
    "make-sequence" (r#type size &key initial_element) |vm| {
        let (result_type, size) = (ResultType::new(vm, r#type)?, size_argument(&vm.heap, size)?);
        result_type.filled(vm, size, initial_element)
    }

    /// A new sequence of `type`, such as 'string or 'list, with the elements of all the sequences.
    "concatenate" (r#type &rest sequences) |vm| {
        let result_type = ResultType::new(vm, r#type)?;
        let total: usize = sequences.iter().map(|&it| length(&vm.heap, it)).sum::<Result<_>>()?;
        vm.heap.reserve(total.saturating_mul(2))?;
        if let Some(joined) = result_type.any_vector().and_then(|it| join(&mut vm.heap, it, sequences, total)) {
            return Ok(joined);
        }
        let mut joined = Elements::with_capacity(total);
        for &sequence in sequences {
            append_items(&mut vm.heap, sequence, &mut joined)?;
        }
        result_type.build(vm, &joined)
    }
}
