//! Lists as sets, by a standard test. The prelude computes the keys, and puts a result in order.

use crate::sequences::{KeySet, expect_standard_test, items};
use runtime::builtins;
use runtime::value::{Heap, ListBuilder, ListCursor, NIL, Result, T, Value};

/// The set of the list `keys`, which will be asked about each element of the list `questions`.
#[inline(always)]
fn key_set(heap: &mut Heap, keys: Value, test: Value, questions: Value) -> Result<KeySet> {
    let (test, questions) = (expect_standard_test(heap, test)?, heap.list_length(questions)?);
    let keys = items(heap, keys.expect_list()?)?;
    KeySet::of(heap, test, keys, questions)
}

builtins! {
    /// A new list of the elements of `list`, which have the `keys`, whose key is among
    /// `other-keys`; or, unless they `are-shared`, is not.
    "%select" (list keys other_keys test are_shared) |heap| {
        let others = key_set(heap, other_keys, test, keys)?;
        let (mut list, mut keys) = (ListCursor::new(list), ListCursor::new(keys));
        let mut selected = ListBuilder::default();
        while let (Some(element), Some(key)) = (list.next(heap)?, keys.next(heap)?) {
            if others.contains(heap, key)? == are_shared.is_true() {
                selected.push(heap, element);
            }
        }
        Ok(selected.finish())
    }

    /// True if each of `keys` is among `other-keys`.
    "%subsetp" (keys other_keys test) |heap| {
        let (others, mut keys) = (key_set(heap, other_keys, test, keys)?, ListCursor::new(keys));
        while let Some(key) = keys.next(heap)? {
            if !others.contains(heap, key)? {
                return Ok(NIL);
            }
        }
        Ok(T)
    }

    /// True if the dialect is CLISP's.
    "%follows-clisp" () |heap| { Ok(heap.follows_clisp().into()) }
}
