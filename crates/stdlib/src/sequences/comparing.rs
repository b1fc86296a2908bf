//! Comparing two sequences, element by element.

use super::bounds::Region;
use super::callbacks::{Key, Test};
use super::held::holding;
use super::matcher::Matcher;
use super::walk::Walk;
use runtime::builtins;
use runtime::value::{NIL, Result, Value};
use runtime::vm::Vm;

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
fn agreement(
    vm: &mut Vm,
    mut walks: [Walk; 2],
    key: &Key,
    test: &Test,
) -> Result<(usize, Parting)> {
    let mut count = 0;
    loop {
        let (a, b) = match (walks[0].next(&mut vm.heap)?, walks[1].next(&mut vm.heap)?) {
            (Some((_, a)), Some((_, b))) => (a, b),
            (None, Some(_)) => return Ok((count, Parting::FirstEnded)),
            (Some(_), None) => return Ok((count, Parting::SecondEnded)),
            (None, None) => return Ok((count, Parting::BothEnded)),
        };
        let (left, right) = (walks[0].held(), walks[1].held());
        let a = key.of(vm, a, [b, left, right])?;
        let b = key.of(vm, b, [a, left, right])?;
        if !test
            .decide(&vm.heap, a, b)?
            .map_or_else(|| test.call(vm, &[a, b], [left, right]), Ok)?
        {
            return Ok((count, Parting::Difference));
        }
        count += 1;
    }
}

/// Where the first match is that `within` comes to. The two walks go in the same direction.
fn search(
    vm: &mut Vm,
    [pattern, mut within]: [Walk; 2],
    is_backward: bool,
    key: Key,
    test: Test,
) -> Result {
    vm.heap.root(pattern.held());
    // Where one word alone can match the first element, no Lisp code runs that could change it.
    let first = pattern.clone().next(&mut vm.heap)?.filter(|_| test.equality(&vm.heap).is_some());
    let wanted =
        first.and_then(|(_, it)| Matcher::new(&vm.heap, Some(it), key, test).only_match(&vm.heap));
    loop {
        if let Some(wanted) = wanted {
            within.skip_to(&vm.heap, wanted);
        }
        let walks = [pattern.clone(), within.clone()];
        match holding(vm, [within.held()], |vm| agreement(vm, walks, &key, &test))? {
            (_, Parting::Difference) => _ = within.next(&mut vm.heap)?,
            (_, Parting::SecondEnded) => return Ok(NIL),
            (length, _) if is_backward => return Ok((within.boundary() - length).into()),
            _ => return Ok(within.boundary().into()),
        }
        vm.heap.poll()?;
    }
}

fn walks(vm: &mut Vm, [(a, first), (b, second)]: [(Value, Region); 2]) -> Result<[Walk; 2]> {
    Ok([Walk::new(&mut vm.heap, a, first)?, Walk::new(&mut vm.heap, b, second)?])
}

builtins! {
    /// The index in `sequence` at which `pattern` first occurs, or NIL.
    "search" (pattern sequence &key from_end start1 end1 start2 end2 key test test_not) |vm| {
        let (key, test) = (Key::new(vm, key)?, Test::new(vm, test, test_not)?);
        let region = Region::new(start2, end2, from_end);
        let walks = walks(vm, [(pattern, Region::new(start1, end1, from_end)), (sequence, region)])?;
        search(vm, walks, region.is_backward, key, test)
    }

    /// The index in `first` at which it stops matching `second`, or NIL if they are alike.
    "mismatch" (first second &key from_end start1 end1 start2 end2 key test test_not) |vm| {
        let (key, test) = (Key::new(vm, key)?, Test::new(vm, test, test_not)?);
        let region = Region::new(start1, end1, from_end);
        let walks = walks(vm, [(first, region), (second, Region::new(start2, end2, from_end))])?;
        let from = walks[0].boundary();
        let (matched, parting) = agreement(vm, walks, &key, &test)?;
        let index = if region.is_backward { from - matched } else { from + matched };
        Ok((parting != Parting::BothEnded).then_some(index).into())
    }
}
