//! Arithmetic on the digits of integers where they lie in the heap. These operations take so
//! little time that copying their operands for the library would cost as much again.

use smallvec::{SmallVec, smallvec};

use super::exact::check_size;
use runtime::value::{Bignum, Heap, Result, Value};

/// A product is left to the library, which knows faster methods, if both factors are longer.
const LONG_FACTOR: usize = 32;

/// An integer that is not in the heap yet. Its highest digits may be zeros.
pub(super) struct Digits {
    is_negative: bool,
    digits: SmallVec<[u64; 16]>,
}

impl Digits {
    pub fn is_odd(&self) -> bool {
        self.digits[0] & 1 == 1
    }

    pub fn value(&self, heap: &mut Heap) -> Result {
        let length = self.digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1);
        let n = Bignum { is_negative: self.is_negative, digits: &self.digits[..length] };
        check_size(n.bits())?;
        heap.poll()?;
        Ok(match n.to_i128() {
            Some(small) => heap.small_integer(small),
            None => heap.new_bignum(n.is_negative, n.digits.iter().copied()),
        })
    }
}

/// Gives `operation` the digits of two integers. `None` if either is not one.
#[inline(always)]
pub(super) fn on_integers<V>(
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

pub(super) fn sum(a: Bignum, b: Bignum) -> Digits {
    let is_less = Bignum { is_negative: false, ..a }.compare(Bignum { is_negative: false, ..b });
    let (long, short) = if is_less.is_lt() { (b, a) } else { (a, b) };
    let mut digits = SmallVec::with_capacity(long.digits.len() + 1);
    digits.extend_from_slice(long.digits);
    digits.push(0);
    if a.is_negative == b.is_negative {
        combine(&mut digits, short.digits, u64::carrying_add);
    } else {
        combine(&mut digits, short.digits, u64::borrowing_sub);
    }
    Digits { is_negative: long.is_negative, digits }
}

/// Adds `short` to `long`, or takes it away, by a `step` that passes on a carry or a borrow.
#[inline(always)]
fn combine(long: &mut [u64], short: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) {
    let ((low, high), mut carry) = (long.split_at_mut(short.len()), false);
    for (place, &digit) in low.iter_mut().zip(short) {
        (*place, carry) = step(*place, digit, carry);
    }
    for place in high {
        if !carry {
            break;
        }
        (*place, carry) = step(*place, 0, true);
    }
}

pub(super) fn product(a: Bignum, b: Bignum) -> Option<Digits> {
    let (long, short) = if a.digits.len() < b.digits.len() { (b, a) } else { (a, b) };
    if short.digits.len() > LONG_FACTOR {
        return None;
    }
    let mut digits: SmallVec<_> = smallvec![0; long.digits.len() + short.digits.len()];
    for (offset, &factor) in short.digits.iter().enumerate() {
        let (row, mut carry) = (&mut digits[offset..=offset + long.digits.len()], 0);
        for (place, &digit) in row.iter_mut().zip(long.digits) {
            (*place, carry) = digit.carrying_mul_add(factor, *place, carry);
        }
        row[long.digits.len()] = carry;
    }
    Some(Digits { is_negative: a.is_negative != b.is_negative, digits })
}

/// The quotient, rounded towards zero, and the remainder, if the divisor is one digit but zero.
pub(super) fn short_quotient(number: Bignum, divisor: Bignum) -> Option<(Digits, i128)> {
    let &[by @ (1..)] = divisor.digits else { return None };
    let (mut digits, mut remainder) = (SmallVec::<[u64; 16]>::from_slice(number.digits), 0_u64);
    for place in digits.iter_mut().rev() {
        let quotient = ((u128::from(remainder) << 64 | u128::from(*place)) / u128::from(by)) as u64;
        (remainder, *place) = (place.wrapping_sub(quotient.wrapping_mul(by)), quotient);
    }
    let remainder = if number.is_negative { -i128::from(remainder) } else { remainder.into() };
    Some((Digits { is_negative: number.is_negative != divisor.is_negative, digits }, remainder))
}
