//! Sorting algorithms for a predicate that may fail, or contradict itself.
//!
//! The standard library's sorts may panic on an order that is not total, so they cannot be given
//! a Lisp function. These end with some permutation of their input whatever it answers.

use runtime::value::Result;

/// A merge turns to binary search once one run is this many times as long as the other.
const LOPSIDED: usize = 4;

/// A stable merge sort, which takes linear time on input that is mostly in order.
///
/// `precedes` always gets the later of two items first. So `<=` reverses ties, as in SBCL.
pub(super) fn merge_sort<I: Copy>(
    items: &mut [I],
    precedes: &mut impl FnMut(I, I) -> Result<bool>,
) -> Result<()> {
    let (mut run_starts, mut scratch, mut end) = (Vec::<usize>::new(), Vec::new(), 0);
    while end < items.len() {
        let mut start = end;
        end += take_run(&mut items[start..], precedes)?;
        // Merging only runs of like size keeps the total cost at n log n.
        while let Some(before) = run_starts
            .pop_if(|&mut before| end == items.len() || start - before < 2 * (end - start))
        {
            merge_runs(&mut items[before..end], start - before, &mut scratch, precedes)?;
            start = before;
        }
        run_starts.push(start);
    }
    Ok(())
}

/// Puts the rising or falling run at the front of `items` in order, and returns its length.
fn take_run<I: Copy>(
    items: &mut [I],
    precedes: &mut impl FnMut(I, I) -> Result<bool>,
) -> Result<usize> {
    let &mut [first, second, ..] = items else { return Ok(items.len()) };
    let (is_falling, mut length) = (precedes(second, first)?, 2);
    while length < items.len() && precedes(items[length], items[length - 1])? == is_falling {
        length += 1;
    }
    if is_falling {
        items[..length].reverse();
    }
    Ok(length)
}

/// Merges the sorted runs before and after `middle`.
fn merge_runs<I: Copy>(
    items: &mut [I],
    middle: usize,
    scratch: &mut Vec<I>,
    precedes: &mut impl FnMut(I, I) -> Result<bool>,
) -> Result<()> {
    let (mut left, mut right) = items.split_at(middle);
    scratch.clear();
    while let (Some(&earlier), Some(&later)) = (left.first(), right.first()) {
        // Any number of items from one run come next, and then one from the other.
        let (many, one, count) = if right.len() > LOPSIDED * left.len() {
            let count = partition_point(right, |later| precedes(later, earlier))?;
            (&mut right, &mut left, count)
        } else if left.len() > LOPSIDED * right.len() {
            let count = partition_point(left, |earlier| Ok(!precedes(later, earlier)?))?;
            (&mut left, &mut right, count)
        } else if precedes(later, earlier)? {
            (&mut left, &mut right, 0)
        } else {
            (&mut right, &mut left, 0)
        };
        scratch.extend_from_slice(&many[..count]);
        scratch.push(one[0]);
        (*many, *one) = (&many[count..], &one[1..]);
    }
    scratch.extend_from_slice(left);
    // What is left of the second run is already in its place.
    items[..scratch.len()].copy_from_slice(scratch);
    Ok(())
}

/// How many items at the front pass `test`.
fn partition_point<I: Copy>(items: &[I], mut test: impl FnMut(I) -> Result<bool>) -> Result<usize> {
    let (mut low, mut high) = (0, items.len());
    while low < high {
        let middle = low.midpoint(high);
        if test(items[middle])? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

/// Heapsort, which leaves the ties of a vector in the same order as SBCL's `sort` does.
pub(super) fn heap_sort<I: Copy>(
    items: &mut [I],
    precedes: &mut impl FnMut(I, I) -> Result<bool>,
) -> Result<()> {
    for root in (0..items.len() / 2).rev() {
        sift_down(items, root, precedes)?;
    }
    for end in (1..items.len()).rev() {
        items.swap(0, end);
        sift_down(&mut items[..end], 0, precedes)?;
    }
    Ok(())
}

fn sift_down<I: Copy>(
    heap: &mut [I],
    mut parent: usize,
    precedes: &mut impl FnMut(I, I) -> Result<bool>,
) -> Result<()> {
    while 2 * parent + 1 < heap.len() {
        let mut child = 2 * parent + 1;
        if child + 1 < heap.len() && precedes(heap[child], heap[child + 1])? {
            child += 1;
        }
        if !precedes(heap[parent], heap[child])? {
            break;
        }
        heap.swap(parent, child);
        parent = child;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn numbered(keys: Vec<u8>) -> Vec<(u8, usize)> {
        keys.into_iter().zip(0..).collect()
    }

    proptest! {
        #![proptest_config(seeded::config())]

        #[test]
        fn merge_sort_agrees_with_a_stable_sort(
            keys in prop::collection::vec(0..12_u8, 0..200),
            sorted_front in 0..200_usize,
        ) {
            let mut items = numbered(keys);
            let front = sorted_front.min(items.len());
            items[..front].sort_by_key(|item| item.0);
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            merge_sort(&mut items, &mut |a, b| Ok(a.0 < b.0)).unwrap();
            prop_assert_eq!(items, expected);
        }

        #[test]
        fn random_answers_lose_no_item(
            length in 0..100_usize,
            answers in prop::collection::vec(any::<bool>(), 1..50),
        ) {
            let mut answers = answers.into_iter().cycle();
            let mut precedes = |_, _| Ok(answers.next().unwrap());
            let mut items: Vec<_> = (0..length).collect();
            merge_sort(&mut items, &mut precedes).unwrap();
            heap_sort(&mut items, &mut precedes).unwrap();
            items.sort_unstable();
            prop_assert!(items.into_iter().eq(0..length));
        }
    }

    #[test]
    fn a_few_new_items_cost_about_one_pass() {
        let mut items: Vec<_> = [700, 3, 9000].into_iter().chain(0..10_000).collect();
        let mut comparisons = 0;
        merge_sort(&mut items, &mut |a, b| {
            comparisons += 1;
            Ok(a < b)
        })
        .unwrap();
        assert!(items.is_sorted());
        assert!(comparisons < 10_100, "{comparisons}");
    }
}
