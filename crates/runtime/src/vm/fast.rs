//! The common cases of the open-coded functions. `None` leaves a case to the builtin.

use std::cmp::Ordering;

use crate::value::bytecode::{Accessor, Kind, Payload};
use crate::value::{ElementType, Heap, NIL, Object, Shape, Tag, Value};

#[inline(always)]
pub(crate) fn fixnums(a: Value, b: Value) -> Option<(i64, i64)> {
    a.are_fixnums(b).then_some((a.bits() >> 1, b.bits() >> 1))
}

/// For an operation that is the same on fixnums and on their doubled form.
#[inline(always)]
pub(crate) fn on_bits(
    a: Value,
    b: Value,
    operation: impl FnOnce(i64, i64) -> Option<i64>,
) -> Option<Value> {
    if a.are_fixnums(b) { operation(a.bits(), b.bits()).map(Value::from_fixnum_bits) } else { None }
}

/// The quotient and remainder, rounded down, for a positive divisor.
#[inline(always)]
pub fn floor(dividend: Value, divisor: Value) -> Option<(Value, Value)> {
    let (n, d) = fixnums(dividend, divisor).filter(|&(_, d)| d > 0)?;
    // Narrow division is several times faster, and is nearly always enough.
    let (quotient, remainder) = match (u32::try_from(n), u32::try_from(d)) {
        (Ok(n), Ok(d)) => ((n / d).into(), (n % d).into()),
        _ => (n.div_euclid(d), n.rem_euclid(d)),
    };
    Some((Value::fixnum(quotient), Value::fixnum(remainder)))
}

#[inline(always)]
pub fn shift(integer: Value, count: Value) -> Option<Value> {
    match fixnums(integer, count)? {
        (n, count @ ..=0) => Some(Value::fixnum(n >> count.unsigned_abs().min(63))),
        (n, count @ ..62) => Value::try_fixnum(n.checked_mul(1 << count)?),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Exact,
    Single,
    Double,
}

/// A float, or an integer that every float holds exactly. Zero is left out: dialects differ on it.
#[inline(always)]
fn as_float(heap: &Heap, number: Value) -> Option<(f64, Precision)> {
    if let Some(single) = number.as_single() {
        return Some((single.into(), Precision::Single));
    }
    match number.as_fixnum() {
        Some(n) => (n != 0 && n.unsigned_abs() < 1 << 24).then_some((n as f64, Precision::Exact)),
        None => Some((heap.as_double(number)?, Precision::Double)),
    }
}

#[inline(always)]
pub(crate) fn on_singles(
    a: Value,
    b: Value,
    operation: impl FnOnce(f32, f32) -> f32,
) -> Option<Value> {
    Some(operation(a.as_single()?, b.as_single()?))
        .filter(|result| result.is_finite())
        .map(Value::from)
}

/// `+`, `-`, `*` or `/` with a float. In double precision they round to the right single, too.
#[inline(never)]
pub fn on_floats(
    heap: &mut Heap,
    a: Value,
    b: Value,
    operation: impl FnOnce(f64, f64) -> f64,
) -> Option<Value> {
    let ((x, p), (y, q)) = (as_float(heap, a)?, as_float(heap, b)?);
    let result = operation(x, y);
    match p.max(q) {
        Precision::Exact => None,
        Precision::Single => (result as f32).is_finite().then(|| (result as f32).into()),
        Precision::Double => result.is_finite().then(|| heap.double(result)),
    }
}

#[inline(never)]
pub(crate) fn compare_floats(heap: &Heap, a: Value, b: Value) -> Option<Ordering> {
    let float =
        |n| if n == Value::fixnum(0) { Some(0.0) } else { as_float(heap, n).map(|(x, _)| x) };
    float(a)?.partial_cmp(&float(b)?)
}

#[inline(always)]
pub fn is(heap: &Heap, value: Value, kind: Kind) -> bool {
    if kind == Kind::List {
        return value.is_list();
    }
    if value.is_fixnum() { kind != Kind::Function } else { is_other(heap, value, kind) }
}

#[inline(never)]
fn is_other(heap: &Heap, value: Value, kind: Kind) -> bool {
    match (kind, heap.object(value)) {
        (Kind::Integer, Some(Object::Bignum(_))) => true,
        (Kind::Real, Some(Object::Complex(..))) => false,
        (Kind::Real | Kind::Number, _) => heap.is_number(value),
        _ => kind == Kind::Function && value.is_function(),
    }
}

#[inline(always)]
pub fn parts(heap: &Heap, list: Value) -> Option<(Value, Value)> {
    heap.uncons(list).or(list.is_nil().then_some((NIL, NIL)))
}

#[inline(always)]
pub fn car(heap: &Heap, list: Value) -> Option<Value> {
    parts(heap, list).map(|(car, _)| car)
}

#[inline(always)]
pub fn cdr(heap: &Heap, list: Value) -> Option<Value> {
    parts(heap, list).map(|(_, cdr)| cdr)
}

/// Longer walks go to the builtin, which can be interrupted.
const LONGEST_WALK: usize = 1 << 16;

#[inline(always)]
pub fn nthcdr(heap: &Heap, index: Value, list: Value) -> Option<Value> {
    let index = index.as_index().filter(|&index| index < LONGEST_WALK && list.is_list())?;
    let (rest, passed) = heap.skip_while(list, index, |_| true);
    (passed == index || rest.is_nil()).then_some(rest)
}

#[inline(always)]
pub fn nth(heap: &Heap, index: Value, list: Value) -> Option<Value> {
    car(heap, nthcdr(heap, index, list)?)
}

#[inline(always)]
pub fn length(heap: &Heap, sequence: Value) -> Option<Value> {
    let (rest, count) = heap.skip_while(sequence, LONGEST_WALK, |_| true);
    if rest.is_nil() { Some(count.into()) } else { Some(heap.vector_items(sequence)?.len().into()) }
}

/// The first tail of `list` whose element is not a miss, if that is near and the list is proper.
#[inline(always)]
fn find_tail(heap: &Heap, list: Value, is_miss: impl Fn(Value) -> bool) -> Option<Value> {
    let (rest, passed) = heap.skip_while(list, LONGEST_WALK, is_miss);
    (passed < LONGEST_WALK && rest.is_list()).then_some(rest)
}

/// For an item that is `eql` only to itself.
#[inline(always)]
pub fn member(heap: &Heap, item: Value, list: Value) -> Option<Value> {
    if heap.is_boxed_number(item) { None } else { find_tail(heap, list, |other| other != item) }
}

#[inline(always)]
pub fn assoc(heap: &Heap, key: Value, alist: Value) -> Option<Value> {
    if heap.is_boxed_number(key) {
        return None;
    }
    let is_miss = |entry| heap.uncons(entry).is_some_and(|(other, _)| other != key);
    let tail = find_tail(heap, alist, is_miss)?;
    car(heap, tail).filter(|entry| entry.is_cons() || tail.is_nil())
}

#[inline(always)]
pub fn get(heap: &Heap, symbol: Value, indicator: Value) -> Option<Value> {
    let mut plist = symbol.is_symbol().then(|| heap.symbol(symbol).plist)?;
    for _ in 0..LONGEST_WALK {
        let Some((key, rest)) = heap.uncons(plist) else { return plist.is_nil().then_some(NIL) };
        let (value, more) = heap.uncons(rest)?;
        if key == indicator {
            return Some(value);
        }
        plist = more;
    }
    None
}

/// The index, if `accessor` takes it and `array` with no need to look at a fill pointer.
#[inline(always)]
pub fn index(heap: &Heap, array: Value, index: Value, accessor: Accessor) -> Option<usize> {
    let header = heap.header(array)?;
    let is_served = match accessor {
        Accessor::Svref => {
            header.is(Shape::Vector)
                || header.vector_element().is_some_and(|it| heap.widest(it) == ElementType::Any)
        }
        Accessor::Char => header.is(Shape::String),
        Accessor::Elt => !header.is(Shape::Array),
        Accessor::Aref => !header.is(Shape::Array) || header.count() == 1,
        Accessor::RowMajor => true,
    };
    index.as_index().filter(|_| is_served)
}

/// The storage of a two-dimensional array, and an element's index in it.
#[inline(always)]
pub fn cell(heap: &Heap, array: Value, [row, column]: [Value; 2]) -> Option<(Value, usize)> {
    let (row, column, array) = (row.as_index()?, column.as_index()?, heap.array(array)?);
    let (&[rows, columns], None) = (array.dimensions, array.displacement) else { return None };
    (row < rows && column < columns).then(|| (array.storage, row * columns + column))
}

#[inline(always)]
pub fn dimension(heap: &Heap, array: Value, axis: Value) -> Option<Value> {
    heap.array(array)?.dimensions.get(axis.as_index()?).map(|&size| size.into())
}

#[inline(always)]
pub fn slots(heap: &Heap, structure: Value, class: Payload) -> Option<&[Value]> {
    let (own, slots) = heap.instance(structure)?;
    if own.payload() != class {
        std::hint::cold_path();
        heap.is_subclass(own, Value::tagged(Tag::Owned, class)).then_some(())?;
    }
    Some(slots)
}
