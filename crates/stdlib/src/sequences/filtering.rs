//! Removing and replacing the elements that match.
//!
//! Every callback runs first, and gives the indices to act on. No Lisp code runs after that, so
//! a callback that changes the sequence cannot leave it half rebuilt.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::bounds::Region;
use super::callbacks::{Key, Test};
use super::finding::scan;
use super::held::Held;
use super::kind::{Kind, changed_length, copy, items, overwrite};
use super::matcher::Matcher;
use super::pool::{Pool, Side};
use crate::conses::{ListBuilder, tail_after};
use runtime::builtins;
use runtime::value::{Error, Heap, ListCursor, NIL, Object, Result, Value};
use runtime::vm::Vm;

/// Indices into a sequence, in rising order.
type Indices = SmallVec<[usize; 16]>;

/// The most elements that a `:count` allows to be affected.
fn limit(heap: &Heap, count: Option<Value>) -> Result<usize> {
    let Some(count) = count.and_then(Value::non_nil) else { return Ok(usize::MAX) };
    match heap.object(count) {
        _ if count.is_fixnum() => Ok(count.as_index().unwrap_or(0)),
        Some(Object::Bignum(n)) => Ok(if !n.is_negative { usize::MAX } else { 0 }),
        _ => Err(Error::wrong_type(count, "(or integer null)")),
    }
}

fn matches(
    vm: &mut Vm,
    sequence: Value,
    matcher: &Matcher,
    region: Region,
    count: Option<Value>,
) -> Result<Indices> {
    let (limit, mut indices) = (limit(&vm.heap, count)?, Indices::new());
    if limit == 0 {
        return region.range(&vm.heap, sequence).map(|_| indices);
    }
    scan(vm, sequence, matcher, region, |index, _| {
        indices.push(index);
        if indices.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    if region.is_backward {
        indices.reverse();
    }
    Ok(indices)
}

/// The elements that repeat a later one or, going from the end, an earlier one.
fn duplicates(
    vm: &mut Vm,
    sequence: Value,
    key: Key,
    test: Test,
    region: Region,
) -> Result<Indices> {
    let range = region.range(&vm.heap, sequence)?;
    let keys =
        Held::part(&mut vm.heap, sequence, range.clone()).and_then(|it| key.of_each(vm, it))?;
    let (none_yet, mut indices) = (Held::new(&vm.heap), Indices::new());
    let mut seen = Pool::new(&mut vm.heap, &test, Side::Second, none_yet, [keys.length; 2])?;
    // A test of the user's need not be transitive, so a removed element may still remove others.
    let keeps_all = test.equality(&vm.heap).is_none() && !region.is_backward;
    for step in 0..keys.length {
        let offset = if region.is_backward { step } else { keys.length - 1 - step };
        let key = keys.get(&vm.heap, offset);
        let is_repeat = seen.contains(vm, key)?;
        if is_repeat {
            indices.push(range.start + offset);
        }
        if keeps_all || !is_repeat {
            seen.add(&mut vm.heap, key)?;
        }
    }
    if !region.is_backward {
        indices.reverse();
    }
    Ok(indices)
}

fn kept_items(heap: &mut Heap, vector: Value, dropped: &[usize]) -> Result<Vec<Value>> {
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
        return Kind::of(heap, sequence)?.build(heap, kept);
    }
    let (mut cursor, mut copy, mut next) = (ListCursor::new(sequence), ListBuilder::new(), 0);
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
        return Kind::of(heap, sequence)?.build(heap, kept);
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

fn remove(
    vm: &mut Vm,
    sequence: Value,
    matcher: &Matcher,
    region: Region,
    count: Option<Value>,
) -> Result {
    let dropped = matches(vm, sequence, matcher, region, count)?;
    // Programs sort what `remove` returns, so it shares no more than SBCL's does.
    let shares = !region.is_backward && dropped.len() == limit(&vm.heap, count)?;
    copy_without(&mut vm.heap, sequence, &dropped, shares)
}

fn delete(
    vm: &mut Vm,
    sequence: Value,
    matcher: &Matcher,
    region: Region,
    count: Option<Value>,
) -> Result {
    let dropped = matches(vm, sequence, matcher, region, count)?;
    cut_out(&mut vm.heap, sequence, &dropped)
}

fn substitute(
    vm: &mut Vm,
    sequence: Value,
    matcher: &Matcher,
    region: Region,
    count: Option<Value>,
    new: Value,
) -> Result {
    let indices = matches(vm, sequence, matcher, region, count)?;
    let copy = copy(&mut vm.heap, sequence)?;
    store_at(&mut vm.heap, copy, &indices, new)
}

fn nsubstitute(
    vm: &mut Vm,
    sequence: Value,
    matcher: &Matcher,
    region: Region,
    count: Option<Value>,
    new: Value,
) -> Result {
    let indices = matches(vm, sequence, matcher, region, count)?;
    store_at(&mut vm.heap, sequence, &indices, new)
}

builtins! {
    /// A copy of `sequence` without the elements that are `item`.
    "remove" (item sequence &key from_end start end count key test test_not) |vm| {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        remove(vm, sequence, &matcher, Region::new(start, end, from_end), count)
    }

    /// A copy of `sequence` without the elements that satisfy `predicate`.
    "remove-if" (predicate sequence &key from_end start end count key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        remove(vm, sequence, &matcher, Region::new(start, end, from_end), count)
    }

    /// A copy of `sequence` without the elements that fail `predicate`.
    "remove-if-not" (predicate sequence &key from_end start end count key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        remove(vm, sequence, &matcher, Region::new(start, end, from_end), count)
    }

    /// Like `remove`, but it takes `sequence` apart to do so. Use the result.
    "delete" (item sequence &key from_end start end count key test test_not) |vm| {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        delete(vm, sequence, &matcher, Region::new(start, end, from_end), count)
    }

    /// Like `remove-if`, but it takes `sequence` apart to do so. Use the result.
    "delete-if" (predicate sequence &key from_end start end count key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        delete(vm, sequence, &matcher, Region::new(start, end, from_end), count)
    }

    /// Like `remove-if-not`, but it takes `sequence` apart to do so. Use the result.
    "delete-if-not" (predicate sequence &key from_end start end count key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        delete(vm, sequence, &matcher, Region::new(start, end, from_end), count)
    }

    /// A copy of `sequence` with `new` in place of the elements that are `item`.
    "substitute" (new item sequence &key from_end start end count key test test_not) |vm| {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        substitute(vm, sequence, &matcher, Region::new(start, end, from_end), count, new)
    }

    /// A copy of `sequence` with `new` in place of the elements that satisfy `predicate`.
    "substitute-if" (new predicate sequence &key from_end start end count key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        substitute(vm, sequence, &matcher, Region::new(start, end, from_end), count, new)
    }

    /// A copy of `sequence` with `new` in place of the elements that fail `predicate`.
    "substitute-if-not" (new predicate sequence &key from_end start end count key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        substitute(vm, sequence, &matcher, Region::new(start, end, from_end), count, new)
    }

    /// Like `substitute`, but it changes `sequence` itself.
    "nsubstitute" (new item sequence &key from_end start end count key test test_not) |vm| {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        nsubstitute(vm, sequence, &matcher, Region::new(start, end, from_end), count, new)
    }

    /// Like `substitute-if`, but it changes `sequence` itself.
    "nsubstitute-if" (new predicate sequence &key from_end start end count key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        nsubstitute(vm, sequence, &matcher, Region::new(start, end, from_end), count, new)
    }

    /// Like `substitute-if-not`, but it changes `sequence` itself.
    "nsubstitute-if-not" (new predicate sequence &key from_end start end count key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        nsubstitute(vm, sequence, &matcher, Region::new(start, end, from_end), count, new)
    }

    /// A copy of `sequence` with only the last of each group of equal elements, or with
    /// `:from-end t` the first.
    "remove-duplicates" (sequence &key from_end start end key test test_not) |vm| {
        let (key, test) = (Key::new(vm, key)?, Test::new(vm, test, test_not)?);
        let dropped = duplicates(vm, sequence, key, test, Region::new(start, end, from_end))?;
        copy_without(&mut vm.heap, sequence, &dropped, false)
    }

    /// Like `remove-duplicates`, but it takes `sequence` apart to do so. Use the result.
    "delete-duplicates" (sequence &key from_end start end key test test_not) |vm| {
        let (key, test) = (Key::new(vm, key)?, Test::new(vm, test, test_not)?);
        let dropped = duplicates(vm, sequence, key, test, Region::new(start, end, from_end))?;
        cut_out(&mut vm.heap, sequence, &dropped)
    }
}
