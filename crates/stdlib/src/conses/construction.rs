//! Making lists, and joining, copying and shortening them.

use super::access::{count_conses, last_cons, tail_after};
use crate::arrays::{natural_number, size_argument};
use runtime::builtins;
use runtime::value::{Error, Heap, ListBuilder, ListCursor, NIL, Result, Value};

/// A copy of the first `count` conses of `list`.
pub(crate) fn copy_front(heap: &mut Heap, list: Value, count: usize) -> Result {
    let mut copy = ListBuilder::default();
    copy.push_from(heap, &mut ListCursor::new(list), count)?;
    Ok(copy.finish())
}

/// A copy of a list that may be dotted, as far as its tail `end`.
fn copy_until(heap: &mut Heap, list: Value, end: Value) -> Result {
    let (mut cursor, mut copy) = (ListCursor::new(list.expect_list()?), ListBuilder::default());
    while cursor.rest != end {
        let Some(item) = cursor.next_of_dotted(heap)? else { break };
        copy.push(heap, item);
    }
    let tail = if heap.eql(cursor.rest, end) { NIL } else { cursor.rest };
    Ok(copy.finish_with(heap, tail))
}

/// New conses for the elements of `list` in reverse, followed by `tail`.
pub(crate) fn reverse_onto(heap: &mut Heap, list: Value, mut tail: Value) -> Result {
    let mut cursor = ListCursor::new(list);
    while let Some(item) = cursor.next(heap)? {
        tail = heap.cons(item, tail);
    }
    Ok(tail)
}

/// Like [`reverse_onto`], but it reuses the conses.
pub(crate) fn relink_onto(heap: &mut Heap, list: Value, mut tail: Value) -> Result {
    let mut cell = list;
    // Even a circular list ends, since the walk comes back over the links that it has turned.
    while let Some((_, rest)) = heap.uncons(cell) {
        heap.set_cdr(cell, tail)?;
        (tail, cell) = (cell, rest);
    }
    cell.expect_list().map(|_| tail)
}

/// How many conses are left of `list` without its last `dropped`.
fn count_kept(heap: &Heap, list: Value, dropped: Option<Value>) -> Result<usize> {
    let dropped = dropped.map_or(Ok(1), |n| natural_number(heap, n))?;
    Ok(count_conses(heap, list)?.saturating_sub(dropped))
}

#[cold]
fn cannot_be_joined(argument: Value) -> Error {
    Error::wrong_type(argument, "list")
        .saying("~S is not a list, so nothing can be joined to its end.", &[argument])
        .with_help("wrap a single element in `(list ...)`; join strings with `concatenate`")
}

builtins! {
    /// A new cons of `car` and `cdr`.
    "cons" (car cdr) |heap| { Ok(heap.cons(car, cdr)) }

    /// A new list of the objects.
    "list" (&rest objects) |heap| { Ok(heap.list(objects)) }

    /// Like `list`, but the last argument is the tail of the result.
    "list*" (object &rest more) |heap| {
        let Some((&tail, middle)) = more.split_last() else { return Ok(object) };
        let rest = heap.list_with_tail(middle, tail);
        Ok(heap.cons(object, rest))
    }

    /// A new list of `size` elements, each `initial-element`.
    "make-list" (size &key initial_element) |heap| {
        let size = size_argument(heap, size)?;
        heap.reserve(size.saturating_mul(2))?;
        let element = initial_element.into();
        Ok((0..size).fold(NIL, |list, _| heap.cons(element, list)))
    }

    /// The elements of all the lists, in one list. The last is shared and the others are copied.
    "append" (&rest lists) |heap| {
        let Some((&tail, copied)) = lists.split_last() else { return Ok(NIL) };
        let mut joined = ListBuilder::default();
        for &list in copied {
            if !list.is_list() {
                return Err(cannot_be_joined(list));
            }
            let mut cursor = ListCursor::new(list);
            joined.push_from(heap, &mut cursor, usize::MAX)?;
            // This refuses a dotted end.
            cursor.next(heap)?;
            heap.poll()?;
        }
        Ok(joined.finish_with(heap, tail))
    }

    /// Joins the lists by changing the last cdr of each.
    "nconc" (&rest lists) |heap| {
        let Some((&tail, changed)) = lists.split_last() else { return Ok(NIL) };
        changed.iter().try_rfold(tail, |joined, &list| match list {
            NIL => Ok(joined),
            _ if list.is_cons() => {
                let last = last_cons(heap, list)?;
                heap.set_cdr(last, joined).map(|()| list)
            }
            _ => Err(cannot_be_joined(list)),
        })
    }

    /// The elements of `list` in reverse, followed by `tail`.
    "revappend" (list tail) |heap| { reverse_onto(heap, list, tail) }

    /// Like `revappend`, but it reuses the conses of `list`.
    "nreconc" (list tail) |heap| { relink_onto(heap, list, tail) }

    /// A new list with the same elements as `list`.
    "copy-list" (list) |heap| {
        let (mut cursor, mut copy) = (ListCursor::new(list.expect_list()?), ListBuilder::default());
        copy.push_from(heap, &mut cursor, usize::MAX)?;
        Ok(copy.finish_with(heap, cursor.rest))
    }

    /// A copy of the part of `list` that comes before its tail `object`.
    "ldiff" (list object) |heap| { copy_until(heap, list, object) }

    /// A copy of `list` without its last `n` elements; by default one.
    "butlast" (list &optional n) |heap| {
        let kept = count_kept(heap, list, n)?;
        copy_front(heap, list, kept)
    }

    /// Like `butlast`, but it cuts `list` itself.
    "nbutlast" (list &optional n) |heap| {
        let Some(before_last) = count_kept(heap, list, n)?.checked_sub(1) else { return Ok(NIL) };
        let last = tail_after(heap, list, before_last)?;
        heap.set_cdr(last, NIL).map(|()| list)
    }

    /// `alist` with the pair of `key` and `datum` in front.
    "acons" (key datum alist) |heap| {
        let pair = heap.cons(key, datum);
        Ok(heap.cons(pair, alist))
    }

    /// `alist` with a pair in front for each of `keys` and `data`, the last pair first.
    "pairlis" (keys data &optional alist) |heap| {
        let (key_items, data_items) = (heap.to_vec(keys)?, heap.to_vec(data)?);
        if key_items.len() != data_items.len() {
            let control = "The keys ~S and the data ~S are not of the same length.";
            return Err(Error::simple(control, &[keys, data]));
        }
        Ok(key_items.into_iter().zip(data_items).fold(alist.into(), |alist, (key, datum)| {
            let pair = heap.cons(key, datum);
            heap.cons(pair, alist)
        }))
    }

    /// A copy of `alist` and of each of its pairs.
    "copy-alist" (alist) |heap| {
        let mut copy = ListBuilder::default();
        for item in heap.to_vec(alist)? {
            let item = heap.uncons(item).map_or(item, |(key, datum)| heap.cons(key, datum));
            copy.push(heap, item);
        }
        Ok(copy.finish())
    }
}
