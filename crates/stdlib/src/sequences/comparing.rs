//! Comparing two sequences, element by element.

use super::bounds::Region;
use super::matching::{Wanted, expect_standard_test};
use super::walk::Walk;
use runtime::builtins;
use runtime::value::{Equality, Heap, NIL, Result};

/// How two walks came to part.
#[derive(PartialEq)]
enum Parting {
    Difference,
    FirstEnded,
    SecondEnded,
    BothEnded,
}

/// How many elements of two walks match, and what then.
#[inline]
fn agreement(heap: &mut Heap, mut walks: [Walk; 2], test: Equality) -> Result<(usize, Parting)> {
    let mut count = 0;
    loop {
        match (walks[0].next(heap)?, walks[1].next(heap)?) {
            (Some((_, a)), Some((_, b))) if heap.same(test, a, b)? => count += 1,
            (Some(_), Some(_)) => return Ok((count, Parting::Difference)),
            (None, Some(_)) => return Ok((count, Parting::FirstEnded)),
            (Some(_), None) => return Ok((count, Parting::SecondEnded)),
            (None, None) => return Ok((count, Parting::BothEnded)),
        }
    }
}

/// Where the first match is that `within` comes to. The two walks go in the same direction.
fn search(
    heap: &mut Heap,
    [pattern, mut within]: [Walk; 2],
    is_backward: bool,
    test: Equality,
) -> Result {
    let first = pattern.clone().next(heap)?;
    let first_word = first.and_then(|(_, element)| Wanted::new(element, test).only_match());
    loop {
        if let Some(word) = first_word {
            within.skip_to(heap, word);
        }
        match agreement(heap, [pattern.clone(), within.clone()], test)? {
            (_, Parting::Difference) => _ = within.next(heap)?,
            (_, Parting::SecondEnded) => return Ok(NIL),
            (length, _) if is_backward => return Ok((within.boundary() - length).into()),
            _ => return Ok(within.boundary().into()),
        }
        heap.poll()?;
    }
}

builtins! {
    /// `search`, by a standard test.
    "%search" (pattern sequence test from_end start1 end1 start2 end2) |heap| {
        let test = expect_standard_test(heap, test)?;
        let pattern = Walk::new(heap, pattern, Region::new(start1, end1, from_end))?;
        let within = Walk::new(heap, sequence, Region::new(start2, end2, from_end))?;
        search(heap, [pattern, within], from_end.is_true(), test)
    }

    /// `mismatch`, by a standard test.
    "%mismatch" (first second test from_end start1 end1 start2 end2) |heap| {
        let test = expect_standard_test(heap, test)?;
        let first = Walk::new(heap, first, Region::new(start1, end1, from_end))?;
        let second = Walk::new(heap, second, Region::new(start2, end2, from_end))?;
        let from = first.boundary();
        let (matched, parting) = agreement(heap, [first, second], test)?;
        let index = if from_end.is_true() { from - matched } else { from + matched };
        Ok((parting != Parting::BothEnded).then_some(index).into())
    }
}
