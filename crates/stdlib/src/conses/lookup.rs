//! Looking for an element of a list, or a pair of an association list, by a standard test.

use crate::sequences::Wanted;
use runtime::builtins;
use runtime::value::{Error, Heap, ListCursor, NIL, Result, Value};

/// The first tail of `list` whose element has a `part` that matches, or NIL.
/// Only NIL may lack the part.
#[inline(always)]
fn find_tail(
    heap: &Heap,
    list: Value,
    wanted: Wanted,
    part: impl Fn(&Heap, Value) -> Option<Value>,
) -> Result {
    let mut cursor = ListCursor::new(list);
    loop {
        wanted.skip_misses(heap, &mut cursor, &part);
        let tail = cursor.rest;
        let Some(element) = cursor.next(heap)? else { return Ok(NIL) };
        match part(heap, element) {
            Some(part) if wanted.matches(heap, part)? => return Ok(tail),
            None if element.is_true() => return Err(not_a_pair(element, list)),
            _ => {}
        }
    }
}

#[inline]
pub(super) fn assoc(heap: &Heap, alist: Value, wanted: Wanted) -> Result {
    heap.car(find_tail(heap, alist, wanted, |heap, pair| Some(heap.uncons(pair)?.0))?)
}

#[cold]
fn not_a_pair(element: Value, alist: Value) -> Error {
    Error::wrong_type(element, "list")
        .saying("~S is not a pair, so ~S is not an association list.", &[element, alist])
}

builtins! {
    /// `member`, by a standard test.
    "%member" (item list test) |heap| {
        find_tail(heap, list, Wanted::by_test(heap, item, test)?, |_, element| Some(element))
    }

    /// `assoc`, by a standard test.
    "%assoc" (item alist test) |heap| { assoc(heap, alist, Wanted::by_test(heap, item, test)?) }

    /// `rassoc`, by a standard test.
    "%rassoc" (item alist test) |heap| {
        let wanted = Wanted::by_test(heap, item, test)?;
        heap.car(find_tail(heap, alist, wanted, |heap, pair| Some(heap.uncons(pair)?.1))?)
    }

    /// Signals that `element` of `alist` is not a pair.
    "%not-a-pair" (element alist) |_heap| { Err(not_a_pair(element, alist)) }
}
