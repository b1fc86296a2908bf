//! Reading and changing the parts of a list.

use crate::arrays::natural_number;
use runtime::value::{Error, Heap, ListCursor, NIL, Result, Value};
use runtime::vm::Builtin;
use runtime::{builtin, builtins};

/// Declares readers and their `setf` functions. A path is the letters between the C and the R.
macro_rules! accessors {
    ($($path:literal)*; $($name:literal $named_path:literal $part:literal,)*) => {
        accessors!(@declare
            $((concat!("c", $path, "r"), $path, concat!(
                "The part of `list` that the letters `", $path, "` lead to, read from the right:\n",
                "`a` takes a car and `d` a cdr."
            )))*
            $(($name, $named_path, concat!(
                "The ", $part, " of `list`, or NIL if it is too short."
            )))*
        );
    };
    (@declare $(($name:expr, $path:literal, $documentation:expr))*) => {
        pub(super) const ACCESSORS: &[Builtin] = &[$(
            builtin! {
                $name, $documentation, (list) () () ()
                |heap| { follow(heap, list, $path.as_bytes()) }
            },
            builtin! {
                concat!("(setf ", $name, ")"),
                concat!("Makes `value` the `", $name, "` of `list`."),
                (value list) () () ()
                |heap| { store(heap, value, list, $path.as_bytes()) }
            },
        )*];
    };
}

accessors! {
    "a" "d" "aa" "ad" "da" "dd" "aaa" "aad" "ada" "add" "daa" "dad" "dda" "ddd"
    "aaaa" "aaad" "aada" "aadd" "adaa" "adad" "adda" "addd"
    "daaa" "daad" "dada" "dadd" "ddaa" "ddad" "ddda" "dddd";
    "rest" "d" "tail after the first element",
    "first" "a" "first element",
    "second" "ad" "second element",
    "third" "add" "third element",
    "fourth" "addd" "fourth element",
    "fifth" "adddd" "fifth element",
    "sixth" "addddd" "sixth element",
    "seventh" "adddddd" "seventh element",
    "eighth" "addddddd" "eighth element",
    "ninth" "adddddddd" "ninth element",
    "tenth" "addddddddd" "tenth element",
}

#[inline(always)]
fn follow(heap: &Heap, list: Value, path: &[u8]) -> Result {
    let step = |part, &letter| if letter == b'a' { heap.car(part) } else { heap.cdr(part) };
    path.iter().try_rfold(list, step)
}

fn store(heap: &mut Heap, value: Value, list: Value, path: &[u8]) -> Result {
    let cons = follow(heap, list, &path[1..])?;
    if cons.is_nil() {
        return Err(no_such_place(list));
    }
    if path[0] == b'a' { heap.set_car(cons, value) } else { heap.set_cdr(cons, value) }?;
    Ok(value)
}

#[cold]
fn no_such_place(list: Value) -> Error {
    Error::wrong_type(NIL, "cons")
        .saying("The list ~S is too short to have the part that is being set.", &[list])
        .with_help("`setf` cannot lengthen a list; `push` and `append` can")
}

/// What is left of `list` after `count` conses.
#[inline]
pub(crate) fn tail_after(heap: &Heap, mut list: Value, count: usize) -> Result {
    for _ in 0..count {
        let Some((_, rest)) = heap.uncons(list) else { return list.expect_list() };
        list = rest;
        heap.poll()?;
    }
    Ok(list)
}

/// How many conses a list has that may be dotted.
pub(super) fn count_conses(heap: &Heap, list: Value) -> Result<usize> {
    let (mut cursor, mut count) = (ListCursor::new(list.expect_list()?), 0);
    while cursor.next_of_dotted(heap)?.is_some() {
        count += 1;
    }
    Ok(count)
}

/// The last cons of a list that may be dotted, or NIL if it has none.
#[inline]
pub(super) fn last_cons(heap: &Heap, list: Value) -> Result {
    let (mut cursor, mut last) = (ListCursor::new(list.expect_list()?), list);
    while cursor.next_of_dotted(heap)?.is_some() && cursor.rest.is_cons() {
        last = cursor.rest;
    }
    Ok(last)
}

builtins! {
    /// True if `object` is a cons.
    "consp" (object) |_| { Ok(object.is_cons().into()) }

    /// True if `object` is not a cons.
    "atom" (object) |_| { Ok((!object.is_cons()).into()) }

    /// True if `object` is a cons or NIL.
    "listp" (object) |_| { Ok(object.is_list().into()) }

    /// True if `list` is empty. Unlike `null`, it accepts only a list.
    "endp" (list) |_| { Ok(list.expect_list()?.is_nil().into()) }

    /// Makes `object` the car of `cons`, and returns the cons.
    "rplaca" (cons object) |heap| { heap.set_car(cons, object).map(|()| cons) }

    /// Makes `object` the cdr of `cons`, and returns the cons.
    "rplacd" (cons object) |heap| { heap.set_cdr(cons, object).map(|()| cons) }

    /// Element `n` of `list`, counting from 0, or NIL if the list is too short.
    "nth" (n list) |heap| { heap.car(tail_after(heap, list, natural_number(heap, n)?)?) }

    /// Makes `value` element `n` of `list`.
    "(setf nth)" (value n list) |heap| {
        let cons = tail_after(heap, list, natural_number(heap, n)?)?;
        if cons.is_nil() {
            let control = "The index ~D is past the end of the list ~S.";
            return Err(no_such_place(list).saying(control, &[n, list]));
        }
        heap.set_car(cons, value).map(|()| value)
    }

    /// What is left of `list` after its first `n` conses.
    "nthcdr" (n list) |heap| { tail_after(heap, list.expect_list()?, natural_number(heap, n)?) }

    /// The last `n` conses of `list`; by default a list of its last element.
    "last" (list &optional n) |heap| {
        let Some(n) = n else { return last_cons(heap, list) };
        tail_after(heap, list, count_conses(heap, list)?.saturating_sub(natural_number(heap, n)?))
    }

    /// The length of `list`, or NIL if it is circular.
    "list-length" (list) |heap| {
        match count_conses(heap, list.expect_list()?) {
            Ok(_) => heap.list_length(list).map(Value::from),
            Err(_circular) => Ok(NIL),
        }
    }

    /// True if `object` is `list` or one of its tails.
    "tailp" (object list) |heap| {
        let mut cursor = ListCursor::new(list.expect_list()?);
        while cursor.rest != object && cursor.next_of_dotted(heap)?.is_some() {}
        Ok(heap.eql(cursor.rest, object).into())
    }
}
