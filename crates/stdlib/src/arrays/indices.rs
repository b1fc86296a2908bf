//! Arguments that are indices or sizes, and what to say when they are wrong.

use runtime::value::{Error, Heap, Object, Result, Value};

/// A count of any size. One too large for a word is more than any list has.
#[inline]
pub(crate) fn natural_number(heap: &Heap, value: Value) -> Result<usize> {
    match (value.as_index(), heap.object(value)) {
        (Some(n), _) => Ok(n),
        (_, Some(Object::Bignum(n))) if !n.is_negative => Ok(usize::MAX),
        _ => Err(not_an_index(heap, value)),
    }
}

/// The length of a new sequence, or a dimension of a new array.
pub(crate) fn size_argument(heap: &Heap, value: Value) -> Result<usize> {
    natural_number(heap, value).map_err(|error| {
        error.saying("~S cannot be a size: it is not an integer from 0 up.", &[value])
    })
}

#[cold]
pub(crate) fn not_an_index(heap: &Heap, value: Value) -> Error {
    if let Some(Object::Bignum(n)) = heap.object(value)
        && !n.is_negative
    {
        return Error::wrong_type(value, "fixnum").saying("The index ~D is too large.", &[value]);
    }
    let error = Error::wrong_type(value, "(integer 0 *)")
        .saying("~S cannot be an index: it is not an integer from 0 up.", &[value]);
    let is_float = heap.as_float(value).is_some();
    match heap.exact(value) {
        Some(number) if is_float && number.denominator().is_one() => error.with_help(
            "if it came from `sqrt`, use `isqrt`, or run with `--dialect clisp`, where (sqrt 9) \
             is 3; `round` makes an integer of any other float",
        ),
        Some(number) if !number.denominator().is_one() => {
            error.with_help("`floor` divides to a whole number: (floor 7 2) is 3, (/ 7 2) is 7/2")
        }
        _ if value.is_cons() => error.with_help(
            "`nth` takes the index first, `elt` and `aref` last; for a list of subscripts, \
             write (apply #'aref array subscripts)",
        ),
        _ => error,
    }
}

/// The makings of an error for an integer that is not below `limit`.
#[cold]
pub(crate) fn index_out_of_range(index: Value, limit: usize) -> Error {
    let error = Error::wrong_type(index, format!("(integer 0 ({limit}))"));
    match limit.checked_sub(1) {
        Some(last) => error.with_help(format!("the valid indices run from 0 to {last}")),
        None => error.with_help("it is empty, so no index is valid"),
    }
}
