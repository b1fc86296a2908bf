//! Arithmetic on the digits of integers where they lie in the heap. These operations take so
//! little time that copying their operands for the library would cost as much again.

use super::arithmetic::Operator;
use super::exact::check_size;
use runtime::value::{Bignum, Heap, Result, Value};

/// A product is left to the library, which knows faster methods, if both factors are longer.
const LONG_FACTOR: usize = 32;
/// A result of up to this many digits is too quick to need a look at the limits.
const SHORT_RESULT: usize = 16;

/// The integer with these digits, the highest of which may be zeros.
#[inline(always)]
pub(super) fn integer(heap: &mut Heap, is_negative: bool, mut digits: &[u64]) -> Result {
    while let [lower @ .., 0] = digits {
        digits = lower;
    }
    let integer = match *digits {
        [] => Value::fixnum(0),
        [only] => heap.small_integer(if is_negative { -i128::from(only) } else { only.into() }),
        _ => heap.new_bignum(is_negative, digits.iter().copied()),
    };
    within_limits(heap, integer)
}

/// The sum, difference or product of two integers. `None` if either is not one, and for what is
/// left to the library.
#[inline(always)]
pub(super) fn apply(heap: &mut Heap, operator: Operator, operands: [Value; 2]) -> Option<Result> {
    let (m, n) = (heap.digit_count(operands[0])?, heap.digit_count(operands[1])?);
    let size = match operator {
        Operator::Add | Operator::Subtract => m.max(n) + 1,
        Operator::Multiply if m.min(n) <= LONG_FACTOR => m + n,
        _ => return None,
    };
    let result = heap.integer_from(operands, size, |a, b, result| match operator {
        Operator::Multiply => product(a, b, result),
        _ => {
            let is_negative = b.is_negative != (operator == Operator::Subtract);
            sum(a, Bignum { is_negative, ..b }, result)
        }
    });
    Some(if size > SHORT_RESULT { within_limits(heap, result) } else { Ok(result) })
}

fn within_limits(heap: &Heap, integer: Value) -> Result {
    check_size(heap.bignum(integer).map_or(0, Bignum::bits))?;
    heap.poll().map(|()| integer)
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

/// Writes the digits of the product in `result`, and says whether it is negative.
#[inline(always)]
fn product(a: Bignum, b: Bignum, result: &mut [u64]) -> bool {
    let (long, short) = if a.digits.len() < b.digits.len() { (b, a) } else { (a, b) };
    let mut carry = 0;
    for (place, &digit) in result.iter_mut().zip(long.digits) {
        (*place, carry) = digit.carrying_mul(short.digits[0], carry);
    }
    result[long.digits.len()] = carry;
    for (offset, &factor) in short.digits.iter().enumerate().skip(1) {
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
