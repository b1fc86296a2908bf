//! `find`, `position` and `count`, and the scan that they share with `remove` and `substitute`.

use std::ops::ControlFlow;

use super::bounds::Region;
use super::matcher::Matcher;
use super::walk::Walk;
use runtime::builtins;
use runtime::value::{ListCursor, NIL, Result, Value};
use runtime::vm::Vm;

/// Gives `visit` the index and element of each match, until it breaks.
#[inline(always)]
pub(super) fn scan(
    vm: &mut Vm,
    sequence: Value,
    matcher: &Matcher,
    region: Region,
    mut visit: impl FnMut(usize, Value) -> ControlFlow<()>,
) -> Result<()> {
    if sequence.is_list() && region.is_plain() {
        let (mut cursor, mut index) = (ListCursor::new(sequence), 0);
        loop {
            index += matcher.skip_misses(&vm.heap, &mut cursor, |_, element| Some(element));
            let Some(element) = cursor.next(&vm.heap)? else { return Ok(()) };
            if matcher.matches(vm, element, [cursor.rest, NIL])? && visit(index, element).is_break()
            {
                return Ok(());
            }
            index += 1;
        }
    }
    let mut walk = Walk::new(&mut vm.heap, sequence, region)?;
    loop {
        if let Some(wanted) = matcher.only_match(&vm.heap) {
            walk.skip_to(&vm.heap, wanted);
        }
        let Some((index, element)) = walk.next(&mut vm.heap)? else { return Ok(()) };
        if matcher.matches(vm, element, [walk.held(), NIL])? && visit(index, element).is_break() {
            return Ok(());
        }
    }
}

/// The index and element of the first match.
fn first_match(
    vm: &mut Vm,
    sequence: Value,
    matcher: &Matcher,
    region: Region,
) -> Result<Option<(usize, Value)>> {
    let mut found = None;
    scan(vm, sequence, matcher, region, |index, element| {
        found = Some((index, element));
        ControlFlow::Break(())
    })?;
    Ok(found)
}

/// The answer of a search with no keywords through a short list, which costs less than a matcher.
#[inline(always)]
fn plain_position(
    vm: &Vm,
    item: Value,
    list: Value,
    keywords: [Option<Value>; 6],
) -> Option<Option<usize>> {
    if keywords.iter().any(Option::is_some) || vm.heap.is_boxed_number(item) {
        return None;
    }
    let mut cursor = ListCursor::new(list);
    let index = cursor.skip_while(&vm.heap, |element| element != item);
    match vm.heap.uncons(cursor.rest) {
        Some((element, _)) => (element == item).then_some(Some(index)),
        None => cursor.rest.is_nil().then_some(None),
    }
}

fn find(vm: &mut Vm, sequence: Value, matcher: &Matcher, region: Region) -> Result {
    Ok(first_match(vm, sequence, matcher, region)?.map(|(_, element)| element).into())
}

fn position(vm: &mut Vm, sequence: Value, matcher: &Matcher, region: Region) -> Result {
    Ok(first_match(vm, sequence, matcher, region)?.map(|(index, _)| index).into())
}

fn count(vm: &mut Vm, sequence: Value, matcher: &Matcher, region: Region) -> Result {
    if let Some(wanted) = matcher.only_match(&vm.heap)
        && let Some(items) = vm.heap.vector_items(sequence)
        && let Some(part) = items.part(region.range(&vm.heap, sequence)?)
    {
        return Ok(part.count(wanted).into());
    }
    let mut count = 0_usize;
    scan(vm, sequence, matcher, region, |_, _| {
        count += 1;
        ControlFlow::Continue(())
    })?;
    Ok(count.into())
}

builtins! {
    /// The first element of `sequence` that is `item`, or NIL.
    "find" (item sequence &key from_end start end key test test_not) |vm| {
        if let Some(index) = plain_position(vm, item, sequence, [from_end, start, end, key, test, test_not]) {
            return Ok(index.map(|_| item).into());
        }
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        find(vm, sequence, &matcher, Region::new(start, end, from_end))
    }

    /// The first element of `sequence` that satisfies `predicate`, or NIL.
    "find-if" (predicate sequence &key from_end start end key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        find(vm, sequence, &matcher, Region::new(start, end, from_end))
    }

    /// The first element of `sequence` that fails `predicate`, or NIL.
    "find-if-not" (predicate sequence &key from_end start end key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        find(vm, sequence, &matcher, Region::new(start, end, from_end))
    }

    /// The index of the first element of `sequence` that is `item`, or NIL.
    "position" (item sequence &key from_end start end key test test_not) |vm| {
        if let Some(index) = plain_position(vm, item, sequence, [from_end, start, end, key, test, test_not]) {
            return Ok(index.into());
        }
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        position(vm, sequence, &matcher, Region::new(start, end, from_end))
    }

    /// The index of the first element of `sequence` that satisfies `predicate`, or NIL.
    "position-if" (predicate sequence &key from_end start end key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        position(vm, sequence, &matcher, Region::new(start, end, from_end))
    }

    /// The index of the first element of `sequence` that fails `predicate`, or NIL.
    "position-if-not" (predicate sequence &key from_end start end key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        position(vm, sequence, &matcher, Region::new(start, end, from_end))
    }

    /// How many elements of `sequence` are `item`.
    "count" (item sequence &key from_end start end key test test_not) |vm| {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        count(vm, sequence, &matcher, Region::new(start, end, from_end))
    }

    /// How many elements of `sequence` satisfy `predicate`.
    "count-if" (predicate sequence &key from_end start end key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        count(vm, sequence, &matcher, Region::new(start, end, from_end))
    }

    /// How many elements of `sequence` fail `predicate`.
    "count-if-not" (predicate sequence &key from_end start end key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        count(vm, sequence, &matcher, Region::new(start, end, from_end))
    }
}
