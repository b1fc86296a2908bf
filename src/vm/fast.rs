//! The common cases of the open-coded functions. `None` leaves a case to the builtin.

use std::cmp::Ordering;

use crate::value::bytecode::{Accessor, Kind};
use crate::value::{ElementType, Heap, NIL, Object, Value};

#[inline(always)]
pub(super) fn fixnums(a: Value, b: Value) -> Option<(i64, i64)> {
    a.are_fixnums(b).then_some((a.bits() >> 1, b.bits() >> 1))
}

/// For an operation that is the same on fixnums and on their doubled form.
#[inline(always)]
pub(super) fn on_bits(
    a: Value,
    b: Value,
    operation: impl FnOnce(i64, i64) -> Option<i64>,
) -> Option<Value> {
    if a.are_fixnums(b) { operation(a.bits(), b.bits()).map(Value::from_fixnum_bits) } else { None }
}

/// The quotient and remainder, rounded down, for a positive divisor.
#[inline(always)]
pub(super) fn floor(dividend: Value, divisor: Value) -> Option<(Value, Value)> {
    let (n, d) = fixnums(dividend, divisor).filter(|&(_, d)| d > 0)?;
    // Narrow division is several times faster, and is nearly always enough.
    let (quotient, remainder) = match (u32::try_from(n), u32::try_from(d)) {
        (Ok(n), Ok(d)) => ((n / d).into(), (n % d).into()),
        _ => (n.div_euclid(d), n.rem_euclid(d)),
    };
    Some((Value::fixnum(quotient), Value::fixnum(remainder)))
}

#[inline(always)]
pub(super) fn shift(integer: Value, count: Value) -> Option<Value> {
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
    match (number.as_fixnum(), heap.object(number)) {
        (Some(n), _) => {
            (n != 0 && n.unsigned_abs() < 1 << 24).then_some((n as f64, Precision::Exact))
        }
        (_, Some(&Object::Double(double))) => Some((double, Precision::Double)),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn on_singles(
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
pub(super) fn on_floats(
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
pub(super) fn compare_floats(heap: &Heap, a: Value, b: Value) -> Option<Ordering> {
    let float =
        |n| if n == Value::fixnum(0) { Some(0.0) } else { as_float(heap, n).map(|(x, _)| x) };
    float(a)?.partial_cmp(&float(b)?)
}

#[inline(always)]
pub(super) fn is(heap: &Heap, value: Value, kind: Kind) -> bool {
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
pub(super) fn car(heap: &Heap, list: Value) -> Option<Value> {
    heap.uncons(list).map(|(car, _)| car).or(list.is_nil().then_some(NIL))
}

#[inline(always)]
pub(super) fn cdr(heap: &Heap, list: Value) -> Option<Value> {
    heap.uncons(list).map(|(_, cdr)| cdr).or(list.is_nil().then_some(NIL))
}

/// Longer walks go to the builtin, which can be interrupted.
const LONGEST_WALK: usize = 1 << 16;

#[inline(always)]
pub(super) fn nth(heap: &Heap, index: Value, list: Value) -> Option<Value> {
    let index = index.as_index().filter(|&index| index < LONGEST_WALK)?;
    car(heap, (0..index).try_fold(list, |rest, _| cdr(heap, rest))?)
}

#[inline(always)]
pub(super) fn length(heap: &Heap, sequence: Value) -> Option<Value> {
    let (mut rest, mut count) = (sequence, 0);
    while let Some((_, more)) = heap.uncons(rest).filter(|_| count < LONGEST_WALK) {
        (rest, count) = (more, count + 1);
    }
    if rest.is_nil() { Some(count.into()) } else { Some(heap.vector_items(sequence)?.len().into()) }
}

/// The first tail of `list` whose element passes `test`, which gives `None` for a wrong element.
#[inline(always)]
fn find_tail(heap: &Heap, mut list: Value, test: impl Fn(Value) -> Option<bool>) -> Option<Value> {
    for _ in 0..LONGEST_WALK {
        let Some((element, rest)) = heap.uncons(list) else { return list.is_nil().then_some(NIL) };
        if test(element)? {
            return Some(list);
        }
        list = rest;
    }
    None
}

/// For an item that is `eql` only to itself.
#[inline(always)]
pub(super) fn member(heap: &Heap, item: Value, list: Value) -> Option<Value> {
    if heap.is_boxed_number(item) {
        None
    } else {
        find_tail(heap, list, |other| Some(other == item))
    }
}

#[inline(always)]
pub(super) fn assoc(heap: &Heap, key: Value, alist: Value) -> Option<Value> {
    let has_key = |entry| heap.uncons(entry).map(|(other, _)| other == key);
    if heap.is_boxed_number(key) { None } else { car(heap, find_tail(heap, alist, has_key)?) }
}

#[inline(always)]
pub(super) fn get(heap: &Heap, symbol: Value, indicator: Value) -> Option<Value> {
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

#[inline(always)]
fn serves(accessor: Accessor, element: ElementType) -> bool {
    match accessor {
        Accessor::Aref | Accessor::RowMajor | Accessor::Elt => true,
        Accessor::Svref => element == ElementType::Any,
        Accessor::Char => element == ElementType::Character,
    }
}

/// The place of a vector's element, and what it may hold.
#[inline(always)]
pub(super) fn element(
    heap: &mut Heap,
    vector: Value,
    index: Value,
    accessor: Accessor,
) -> Option<(&mut Value, ElementType)> {
    let index = index.as_fixnum()? as usize;
    match heap.object_mut(vector)? {
        Object::Vector(element, items) if serves(accessor, *element) => {
            Some((items.get_mut(index)?, *element))
        }
        Object::Array(array)
            if accessor == Accessor::RowMajor
                || (accessor == Accessor::Aref && array.dimensions.len() == 1) =>
        {
            Some((array.items.get_mut(index)?, array.element))
        }
        _ => None,
    }
}

#[inline(always)]
pub(super) fn cell(
    heap: &mut Heap,
    array: Value,
    row: Value,
    column: Value,
) -> Option<(&mut Value, ElementType)> {
    let (row, column) =
        fixnums(row, column).map(|(row, column)| (row as usize, column as usize))?;
    let Object::Array(array) = heap.object_mut(array)? else { return None };
    match array.dimensions[..] {
        [rows, columns] if row < rows && column < columns => {
            Some((array.items.get_mut(row * columns + column)?, array.element))
        }
        _ => None,
    }
}

#[inline(always)]
pub(super) fn dimension(heap: &Heap, array: Value, axis: Value) -> Option<Value> {
    heap.array(array)?.dimensions.get(axis.as_index()?).map(|&size| size.into())
}

#[inline(always)]
pub(super) fn slot(
    heap: &mut Heap,
    structure: Value,
    class: Value,
    index: u16,
) -> Option<&mut Value> {
    let (own, _) = heap.instance(structure)?;
    if own != class {
        std::hint::cold_path();
        heap.is_subclass(own, class).then_some(())?;
    }
    let Object::Instance { slots, .. } = heap.object_mut(structure)? else { return None };
    slots.get_mut(usize::from(index))
}
