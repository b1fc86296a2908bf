//! Removing and replacing the elements that match.
//!
//! The elements are chosen first, here or in the prelude, as a list of their indices. No callback
//! runs after that, so one that changes the sequence cannot leave it half rebuilt.

use std::ops::ControlFlow;

use super::bounds::Region;
use super::finding::scan;
use super::key_set::KeySet;
use super::kind::{Elements, Kind, changed_length, items, overwrite};
use super::matching::{Wanted, expect_standard_test};
use crate::conses::tail_after;
use runtime::builtins;
use runtime::value::{Equality, Error, Heap, ListBuilder, ListCursor, NIL, Object, Result, Value};

/// Indices into a sequence, in rising order.
type Indices = smallvec::SmallVec<[usize; 16]>;

fn read_indices(heap: &Heap, list: Value) -> Result<Indices> {
    let indices: Indices = heap.elements(list).map(Value::expect_index).collect::<Result<_>>()?;
    if !indices.is_sorted_by(|a, b| a < b) {
        return Err(Error::simple("The indices ~S are not in rising order.", &[list]));
    }
    Ok(indices)
}

/// The most elements that a `:count` allows to be affected.
#[inline]
fn limit(heap: &Heap, count: Value) -> Result<usize> {
    match heap.object(count) {
        _ if count.is_nil() => Ok(usize::MAX),
        _ if count.is_fixnum() => Ok(count.as_index().unwrap_or(0)),
        Some(Object::Bignum(n)) => Ok(if !n.is_negative { usize::MAX } else { 0 }),
        _ => Err(Error::wrong_type(count, "(or integer null)")),
    }
}

/// The first `limit` elements that match.
fn matches(heap: &mut Heap, sequence: Value, wanted: Wanted, limit: usize) -> Result<Indices> {
    let mut indices = Indices::new();
    if limit == 0 {
        return Region::ALL.range(heap, sequence).map(|_| indices);
    }
    scan(heap, sequence, wanted, Region::ALL, |index, _| {
        indices.push(index);
        if indices.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(indices)
}

/// The keys that repeat a later one, or else an earlier one.
fn duplicates(
    heap: &mut Heap,
    keys: &[Value],
    test: Equality,
    keeps_first: bool,
) -> Result<Indices> {
    let (mut seen, mut indices) = (KeySet::empty(heap, test, keys.len()), Indices::new());
    for step in 0..keys.len() {
        let index = if keeps_first { step } else { keys.len() - 1 - step };
        if seen.contains(heap, keys[index])? {
            indices.push(index);
        } else {
            seen.add(heap, keys[index])?;
        }
    }
    if !keeps_first {
        indices.reverse();
    }
    Ok(indices)
}

fn kept_items(heap: &mut Heap, vector: Value, dropped: &[usize]) -> Result<Elements> {
    let (mut kept, mut dropped, mut index) = (items(heap, vector)?, dropped.iter().peekable(), 0);
    kept.retain(|_| {
        index += 1;
        dropped.next_if_eq(&&(index - 1)).is_none()
    });
    Ok(kept)
}

/// A copy without some elements. A list may share the tail after the last of them.
fn copy_without(heap: &mut Heap, sequence: Value, dropped: &[usize], shares: bool) -> Result {
    if !sequence.is_list() {
        let kept = kept_items(heap, sequence, dropped)?;
        return Kind::of(heap, sequence)?.build(heap, &kept);
    }
    let (mut cursor, mut copy, mut next) = (ListCursor::new(sequence), ListBuilder::default(), 0);
    for &index in dropped {
        for _ in next..index {
            let item = cursor.next(heap)?.ok_or_else(changed_length)?;
            copy.push(heap, item);
        }
        cursor.next(heap)?;
        next = index + 1;
    }
    while !shares && let Some(item) = cursor.next(heap)? {
        copy.push(heap, item);
    }
    Ok(copy.finish_with(heap, cursor.rest))
}

/// Cuts some elements out of a sequence.
fn cut_out(heap: &mut Heap, sequence: Value, dropped: &[usize]) -> Result {
    if dropped.is_empty() {
        return Ok(sequence);
    }
    if sequence.is_list() {
        let header = heap.cons(NIL, sequence);
        let (mut before, mut next) = (header, 0);
        for &index in dropped {
            before = tail_after(heap, before, index - next)?;
            let after = tail_after(heap, before, 2)?;
            heap.set_cdr(before, after).map_err(|_| changed_length())?;
            next = index + 1;
        }
        return heap.cdr(header);
    }
    let kept = kept_items(heap, sequence, dropped)?;
    if heap.array(sequence).is_none_or(|array| array.fill_pointer.is_none()) {
        return Kind::of(heap, sequence)?.build(heap, &kept);
    }
    heap.set_fill_pointer(sequence, kept.len());
    overwrite(heap, sequence, 0, &kept).map(|()| sequence)
}

/// Stores `new` at each of the indices.
fn store_at(heap: &mut Heap, sequence: Value, indices: &[usize], new: Value) -> Result {
    let (mut rest, mut passed) = (sequence, 0);
    for &index in indices {
        if sequence.is_list() {
            (rest, passed) = (tail_after(heap, rest, index - passed)?, index);
        }
        overwrite(heap, rest, index - passed, &[new])?;
    }
    Ok(sequence)
}

/// A copy of a list without the first `limit` elements that match, in one pass. Programs sort what
/// `remove` returns, so it shares no more than SBCL's does: the tail after the limit is reached.
fn remove_from_list(heap: &mut Heap, list: Value, wanted: Wanted, mut limit: usize) -> Result {
    let (mut cursor, mut copy) = (ListCursor::new(list), ListBuilder::default());
    while limit > 0
        && let Some(element) = cursor.next(heap)?
    {
        if wanted.matches(heap, element)? {
            limit -= 1;
        } else {
            copy.push(heap, element);
        }
    }
    Ok(copy.finish_with(heap, cursor.rest))
}

fn index_list(heap: &mut Heap, indices: &[usize], offset: usize) -> Value {
    indices.iter().rfold(NIL, |list, &index| heap.cons((offset + index).into(), list))
}

builtins! {
    /// The most elements that a `:count` allows to be affected, as a fixnum.
    "%count-limit" (count) |heap| { Ok(limit(heap, count)?.min(u32::MAX as usize).into()) }

    /// `remove`, by a standard test and from the whole of `sequence`.
    "%remove" (item sequence test count) |heap| {
        let (wanted, limit) = (Wanted::by_test(heap, item, test)?, limit(heap, count)?);
        if sequence.is_list() {
            return remove_from_list(heap, sequence, wanted, limit);
        }
        let dropped = matches(heap, sequence, wanted, limit)?;
        copy_without(heap, sequence, &dropped, false)
    }

    /// The indices of the first `count` elements of `sequence` that are `item` by a standard test.
    "%indices-of" (item sequence test count) |heap| {
        let (wanted, limit) = (Wanted::by_test(heap, item, test)?, limit(heap, count)?);
        matches(heap, sequence, wanted, limit).map(|indices| index_list(heap, &indices, 0))
    }

    /// The indices, counted from `start`, of the `keys` that `remove-duplicates` would drop by a
    /// standard test.
    "%duplicate-indices" (keys test from_end start) |heap| {
        let (keys, test) = (items(heap, keys)?, expect_standard_test(heap, test)?);
        let indices = duplicates(heap, &keys, test, from_end.is_true())?;
        Ok(index_list(heap, &indices, start.expect_index()?))
    }

    /// A copy of `sequence` without the elements at `indices`. If it `shares`, the rest of a list
    /// after the last of them is not copied.
    "%remove-at" (sequence indices shares) |heap| {
        let dropped = read_indices(heap, indices)?;
        copy_without(heap, sequence, &dropped, shares.is_true())
    }

    /// Cuts the elements at `indices` out of `sequence`.
    "%delete-at" (sequence indices) |heap| {
        let dropped = read_indices(heap, indices)?;
        cut_out(heap, sequence, &dropped)
    }

    /// Stores `new` in `sequence` at each of `indices`, and returns the sequence.
    "%store-at" (indices sequence new) |heap| {
        let indices = read_indices(heap, indices)?;
        store_at(heap, sequence, &indices, new)
    }
}
