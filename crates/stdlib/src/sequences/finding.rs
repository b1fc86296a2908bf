//! `find`, `position` and `count` by a standard test, and the scan that they share with `remove`.

use std::ops::ControlFlow;

use super::bounds::Region;
use super::matching::Wanted;
use super::walk::Walk;
use runtime::builtins;
use runtime::value::{Heap, ListCursor, Result, T, Value};

/// Gives `visit` the index and element of each match, until it breaks.
#[inline(always)]
pub(super) fn scan(
    heap: &mut Heap,
    sequence: Value,
    wanted: Wanted,
    region: Region,
    mut visit: impl FnMut(usize, Value) -> ControlFlow<()>,
) -> Result<()> {
    if sequence.is_list() && region.is_whole() {
        let (mut cursor, mut index) = (ListCursor::new(sequence), 0);
        loop {
            index += wanted.skip_misses(heap, &mut cursor, |_, element| Some(element));
            let Some(element) = cursor.next(heap)? else { return Ok(()) };
            if wanted.matches(heap, element)? && visit(index, element).is_break() {
                return Ok(());
            }
            index += 1;
        }
    }
    let mut walk = Walk::new(heap, sequence, region)?;
    loop {
        if let Some(word) = wanted.only_match() {
            walk.skip_to(heap, word);
        }
        let Some((index, element)) = walk.next(heap)? else { return Ok(()) };
        if wanted.matches(heap, element)? && visit(index, element).is_break() {
            return Ok(());
        }
    }
}

/// The index and element of the first match.
#[inline(always)]
fn first_match(
    heap: &mut Heap,
    [item, sequence, test]: [Value; 3],
    region: Region,
) -> Result<Option<(usize, Value)>> {
    let wanted = Wanted::by_test(heap, item, test)?;
    if let Some(word) = wanted.only_match()
        && let Some(items) = heap.simple_items(sequence)
        && region.is_whole()
    {
        return Ok(items.position(word, false).map(|index| (index, word)));
    }
    scan_for_first(heap, sequence, wanted, region)
}

#[inline(never)]
fn scan_for_first(
    heap: &mut Heap,
    sequence: Value,
    wanted: Wanted,
    region: Region,
) -> Result<Option<(usize, Value)>> {
    if let Some(word) = wanted.only_match()
        && !sequence.is_list()
        && let range = region.range(heap, sequence)?
        && let Some(part) = heap.vector_items(sequence).and_then(|all| all.part(range.clone()))
    {
        return Ok(part.position(word, region.is_backward).map(|at| (range.start + at, word)));
    }
    let mut found = None;
    scan(heap, sequence, wanted, region, |index, element| {
        found = Some((index, element));
        ControlFlow::Break(())
    })?;
    Ok(found)
}

builtins! {
    /// `find`, by a standard test.
    "%find" (item sequence test start end) |heap| {
        let found = first_match(heap, [item, sequence, test], Region::forward(start, end))?;
        Ok(found.map(|(_, element)| element).into())
    }

    /// `position`, by a standard test.
    "%position" (item sequence test start end) |heap| {
        let found = first_match(heap, [item, sequence, test], Region::forward(start, end))?;
        Ok(found.map(|(index, _)| index).into())
    }

    /// `position` with `:from-end`, by a standard test.
    "%last-position" (item sequence test start end) |heap| {
        let found = first_match(heap, [item, sequence, test], Region::new(start, end, T))?;
        Ok(found.map(|(index, _)| index).into())
    }

    /// `count`, by a standard test.
    "%count" (item sequence test start end) |heap| {
        let (wanted, region) = (Wanted::by_test(heap, item, test)?, Region::forward(start, end));
        if let Some(word) = wanted.only_match()
            && let Some(items) = heap.vector_items(sequence)
            && let Some(part) = items.part(region.range(heap, sequence)?)
        {
            return Ok(part.count(word).into());
        }
        let mut count = 0_usize;
        scan(heap, sequence, wanted, region, |_, _| {
            count += 1;
            ControlFlow::Continue(())
        })?;
        Ok(count.into())
    }
}
