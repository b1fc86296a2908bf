//! Comparing two sequences, element by element.

use std::ops::Range;

use super::bounds::Region;
use super::callbacks::{Key, Test};
use super::kind::{element, indexable};
use super::matcher::Matcher;
use crate::value::{Heap, NIL, Result, Value};
use crate::vm::{Vm, builtins};

struct Pairing {
    vectors: [Value; 2],
    key: Key,
    test: Test,
}

impl Pairing {
    /// The pairing, and the ranges of the two sequences that it covers.
    fn new(
        vm: &mut Vm,
        [(first, first_region), (second, second_region)]: [(Value, Region); 2],
        [key, test, test_not]: [Option<Value>; 3],
    ) -> Result<(Pairing, [Range<usize>; 2])> {
        let (key, test) = (Key::new(vm, key)?, Test::new(vm, test, test_not)?);
        let ranges = [first_region.range(&vm.heap, first)?, second_region.range(&vm.heap, second)?];
        let vectors = [indexable(&mut vm.heap, first)?, indexable(&mut vm.heap, second)?];
        Ok((Pairing { vectors, key, test }, ranges))
    }

    /// The word that a match has to start with, if the test of that index comes down to one.
    fn first_word(&self, heap: &Heap, index: usize) -> Option<Value> {
        let first = element(heap, self.vectors[0], index).ok()?;
        Matcher::new(heap, Some(first), self.key, self.test).only_match(heap)
    }

    /// How many pairs of indices match before one does not.
    fn agreement(&self, vm: &mut Vm, pairs: impl Iterator<Item = (usize, usize)>) -> Result<usize> {
        let mut count = 0;
        for (i, j) in pairs {
            let (a, b) =
                (element(&vm.heap, self.vectors[0], i)?, element(&vm.heap, self.vectors[1], j)?);
            let a = self.key.of(vm, a, [b])?;
            let b = self.key.of(vm, b, [a])?;
            if !self.test.holds(vm, a, b)? {
                break;
            }
            count += 1;
        }
        Ok(count)
    }
}

builtins! {
    /// The index in `sequence` at which `pattern` first occurs, or NIL.
    "search" (pattern sequence &key from_end start1 end1 start2 end2 key test test_not) |vm| {
        let region = Region::new(start2, end2, from_end);
        let parts = [(pattern, Region::new(start1, end1, None)), (sequence, region)];
        let (pairing, [wanted, within]) = Pairing::new(vm, parts, [key, test, test_not])?;
        let mut starts = within.start..(within.end + 1).saturating_sub(wanted.len());
        let first_word = wanted.clone().next().and_then(|index| pairing.first_word(&vm.heap, index));
        while let Some(start) = region.next(&mut starts) {
            if first_word.is_some() && first_word != element(&vm.heap, pairing.vectors[1], start).ok() {
                continue;
            }
            if pairing.agreement(vm, wanted.clone().zip(start..))? == wanted.len() {
                return Ok(start.into());
            }
            vm.heap.poll()?;
        }
        Ok(NIL)
    }

    /// The index in `first` at which it stops matching `second`, or NIL if they are alike.
    "mismatch" (first second &key from_end start1 end1 start2 end2 key test test_not) |vm| {
        let region = Region::new(start1, end1, from_end);
        let parts = [(first, region), (second, Region::new(start2, end2, None))];
        let (pairing, [a, b]) = Pairing::new(vm, parts, [key, test, test_not])?;
        let (mut left, mut right) = (a.clone(), b.clone());
        let pairs = std::iter::from_fn(|| region.next(&mut left).zip(region.next(&mut right)));
        let matched = pairing.agreement(vm, pairs)?;
        let index = if region.is_backward { a.end - matched } else { a.start + matched };
        Ok((matched < a.len().max(b.len())).then_some(index).into())
    }
}
