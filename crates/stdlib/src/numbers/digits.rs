//! Arithmetic on the digits of integers where they lie in the heap. These operations take so
//! little time that copying their operands for the library would cost as much again.

use super::arithmetic::Operator;
use super::exact::check_size;
use runtime::value::{Bignum, Heap, Result, Value};

/// A product is left to the library, which knows faster methods, if both factors are longer.
const LONG_FACTOR: usize = 32;
/// A result of up to this many digits is worked out on the stack.
const SHORT_RESULT: usize = 16;

/// The integer with these digits, the highest of which may be zeros.
#[inline(always)]
pub(super) fn integer(heap: &mut Heap, is_negative: bool, mut digits: &[u64]) -> Result {
    while let [lower @ .., 0] = digits {
        digits = lower;
    }
    if digits.len() > SHORT_RESULT {
        check_size(Bignum { is_negative, digits }.bits())?;
        heap.poll()?;
    }
    Ok(match *digits {
        [] => Value::fixnum(0),
        [only] => heap.small_integer(if is_negative { -i128::from(only) } else { only.into() }),
        _ => heap.new_bignum(is_negative, digits.iter().copied()),
    })
}

/// The sum, difference or product of two integers. `None` if either is not one, and for what is
/// left to the library.
#[inline(always)]
pub(super) fn apply(heap: &mut Heap, operator: Operator, operands: [Value; 2]) -> Option<Result> {
    let (mut short, mut long) = ([0; SHORT_RESULT], Vec::new());
    let (is_negative, size) = on_integers(heap, operands, |a, b| {
        let (m, n) = (a.digits.len(), b.digits.len());
        let size = match operator {
            Operator::Add | Operator::Subtract => m.max(n) + 1,
            Operator::Multiply if m.min(n) <= LONG_FACTOR => m + n,
            _ => return None,
        };
        let result = short.get_mut(..size).unwrap_or_else(|| {
            long = vec![0; size];
            &mut long
        });
        let is_negative = match operator {
            Operator::Add => sum(a, b, result),
            Operator::Subtract => sum(a, Bignum { is_negative: !b.is_negative, ..b }, result),
            _ => product(a, b, result),
        };
        Some((is_negative, size))
    })?;
    Some(integer(heap, is_negative, short.get(..size).unwrap_or(&long)))
}

/// Gives `operation` the digits of two integers. `None` if either is not one.
#[inline(always)]
fn on_integers<V>(
    heap: &Heap,
    operands: [Value; 2],
    operation: impl FnOnce(Bignum, Bignum) -> Option<V>,
) -> Option<V> {
    let words = operands.map(|it| [it.as_fixnum().unwrap_or(0).unsigned_abs()]);
    let view = |index: usize| match operands[index].as_fixnum() {
        Some(n) => Some(Bignum { is_negative: n < 0, digits: &words[index] }),
        None => heap.bignum(operands[index]),
    };
    operation(view(0)?, view(1)?)
}

/// Writes the digits of the sum in `result`, and says whether it is negative.
#[inline(always)]
fn sum(a: Bignum, b: Bignum, result: &mut [u64]) -> bool {
    if a.is_negative == b.is_negative {
        let (long, short) = if a.digits.len() < b.digits.len() { (b, a) } else { (a, b) };
        combine(long.digits, short.digits, result, u64::carrying_add);
        return a.is_negative;
    }
    let order = Bignum { is_negative: false, ..a }.compare(Bignum { is_negative: false, ..b });
    let (long, short) = if order.is_lt() { (b, a) } else { (a, b) };
    combine(long.digits, short.digits, result, u64::borrowing_sub);
    long.is_negative
}

/// Adds `short` to `long`, or takes it away, by a `step` that passes on a carry or a borrow.
#[inline(always)]
fn combine(
    long: &[u64],
    short: &[u64],
    result: &mut [u64],
    step: impl Fn(u64, u64, bool) -> (u64, bool),
) {
    let ((low, high), mut carry) = (result.split_at_mut(short.len()), false);
    for ((place, &a), &b) in low.iter_mut().zip(long).zip(short) {
        (*place, carry) = step(a, b, carry);
    }
    for (place, &a) in high.iter_mut().zip(&long[short.len()..]) {
        (*place, carry) = step(a, 0, carry);
    }
    result[long.len()] = carry.into();
}

/// Adds the product to the zeros in `result`, and says whether it is negative.
#[inline(always)]
fn product(a: Bignum, b: Bignum, result: &mut [u64]) -> bool {
    let (long, short) = if a.digits.len() < b.digits.len() { (b, a) } else { (a, b) };
    for (offset, &factor) in short.digits.iter().enumerate() {
        let (row, mut carry) = (&mut result[offset..=offset + long.digits.len()], 0);
        for (place, &digit) in row.iter_mut().zip(long.digits) {
            (*place, carry) = digit.carrying_mul_add(factor, *place, carry);
        }
        row[long.digits.len()] = carry;
    }
    a.is_negative != b.is_negative
}

/// Divides `number` by one digit, which is not zero. It gives `take` each digit of the quotient
/// with its index, and returns the remainder, which has the sign of `number`.
#[inline(always)]
pub(super) fn divide_by_digit(number: Bignum, by: u64, mut take: impl FnMut(usize, u64)) -> i128 {
    let mut remainder = 0_u64;
    for (index, &digit) in number.digits.iter().enumerate().rev() {
        let quotient = ((u128::from(remainder) << 64 | u128::from(digit)) / u128::from(by)) as u64;
        remainder = digit.wrapping_sub(quotient.wrapping_mul(by));
        take(index, quotient);
    }
    if number.is_negative { -i128::from(remainder) } else { remainder.into() }
}
