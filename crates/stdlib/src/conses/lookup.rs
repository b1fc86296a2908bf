//! Looking for an element of a list, or a pair of an association list.

use crate::sequences::{Key, Matcher, Test};
use runtime::builtins;
use runtime::value::{Error, Heap, ListCursor, NIL, Result, Value};
use runtime::vm::Vm;

/// The first tail of `list` whose element has a `part` that matches, or NIL.
/// Only NIL may lack the part.
#[inline(always)]
fn find_tail(
    vm: &mut Vm,
    list: Value,
    matcher: &Matcher,
    part: impl Fn(&Heap, Value) -> Option<Value>,
) -> Result {
    let mut cursor = ListCursor::new(list);
    loop {
        matcher.skip_misses(&vm.heap, &mut cursor, &part);
        let tail = cursor.rest;
        let Some(element) = cursor.next(&vm.heap)? else { return Ok(NIL) };
        match part(&vm.heap, element) {
            Some(part) if matcher.matches(vm, part, [tail, cursor.rest])? => return Ok(tail),
            None if element.is_true() => return Err(not_a_pair(element, list)),
            _ => {}
        }
    }
}

fn member(vm: &mut Vm, list: Value, matcher: &Matcher) -> Result {
    find_tail(vm, list, matcher, |_, element| Some(element))
}

pub(super) fn assoc(vm: &mut Vm, alist: Value, matcher: &Matcher) -> Result {
    let tail = find_tail(vm, alist, matcher, |heap, pair| Some(heap.uncons(pair)?.0))?;
    vm.heap.car(tail)
}

fn rassoc(vm: &mut Vm, alist: Value, matcher: &Matcher) -> Result {
    let tail = find_tail(vm, alist, matcher, |heap, pair| Some(heap.uncons(pair)?.1))?;
    vm.heap.car(tail)
}

#[cold]
fn not_a_pair(element: Value, alist: Value) -> Error {
    Error::wrong_type(element, "list")
        .saying("~S is not a pair, so ~S is not an association list.", &[element, alist])
}

builtins! {
    /// The tail of `list` that starts with `item`, or NIL. Lists and strings need `:test #'equal`.
    "member" (item list &key key test test_not) |vm| {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        member(vm, list, &matcher)
    }

    /// The tail of `list` that starts with the first element to satisfy `predicate`, or NIL.
    "member-if" (predicate list &key key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        member(vm, list, &matcher)
    }

    /// The tail of `list` that starts with the first element to fail `predicate`, or NIL.
    "member-if-not" (predicate list &key key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        member(vm, list, &matcher)
    }

    /// `list` with `item` in front, unless it is a member already.
    "adjoin" (item list &key key test test_not) |vm| {
        let (key, test) = (Key::new(vm, key)?, Test::new(vm, test, test_not)?);
        let wanted = key.of(vm, item, [])?;
        vm.heap.root(wanted);
        let matcher = Matcher::new(&vm.heap, Some(wanted), key, test);
        Ok(if member(vm, list, &matcher)?.is_nil() { vm.heap.cons(item, list) } else { list })
    }

    /// The first pair of `alist` whose car is `item`, or NIL.
    "assoc" (item alist &key key test test_not) |vm| {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        assoc(vm, alist, &matcher)
    }

    /// The first pair of `alist` whose car satisfies `predicate`, or NIL.
    "assoc-if" (predicate alist &key key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        assoc(vm, alist, &matcher)
    }

    /// The first pair of `alist` whose car fails `predicate`, or NIL.
    "assoc-if-not" (predicate alist &key key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        assoc(vm, alist, &matcher)
    }

    /// The first pair of `alist` whose cdr is `item`, or NIL.
    "rassoc" (item alist &key key test test_not) |vm| {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        rassoc(vm, alist, &matcher)
    }

    /// The first pair of `alist` whose cdr satisfies `predicate`, or NIL.
    "rassoc-if" (predicate alist &key key) |vm| {
        let matcher = Matcher::when(vm, predicate, key)?;
        rassoc(vm, alist, &matcher)
    }

    /// The first pair of `alist` whose cdr fails `predicate`, or NIL.
    "rassoc-if-not" (predicate alist &key key) |vm| {
        let matcher = Matcher::unless(vm, predicate, key)?;
        rassoc(vm, alist, &matcher)
    }
}
