//! Arithmetic on big integers and ratios, and the limit on their size.

use dashu_int::ops::{BitTest, Gcd, NthRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};

use runtime::value::{Error, Heap, Rational, Result, Value};

/// The bits in the biggest integer. The library's arithmetic cannot be interrupted, and at this
/// size a gcd takes about a second, and anything else less.
pub(super) const MAXIMUM_BITS: u64 = 1 << 21;

#[cold]
pub(super) fn too_big() -> Error {
    Error::storage(format!(
        "The result would be too big: an integer has at most {MAXIMUM_BITS} bits, which is about \
         630,000 digits."
    ))
}

/// Refuses an integer of this many bits, before it is computed.
pub(super) fn check_size(bits: u64) -> Result<()> {
    if bits > MAXIMUM_BITS { Err(too_big()) } else { Ok(()) }
}

pub(super) fn integer(heap: &mut Heap, n: IBig) -> Result {
    check_size(n.bit_len() as u64)?;
    heap.poll()?;
    Ok(heap.integer(n))
}

/// The bits in the longer of the numerator and the denominator.
pub(super) fn longer_part(ratio: &Rational) -> u64 {
    ratio.numerator().bit_len().max(ratio.denominator().bit_len()) as u64
}

/// A ratio that is in lowest terms already.
pub(super) fn rational(heap: &mut Heap, ratio: Rational) -> Result {
    check_size(longer_part(&ratio))?;
    heap.poll()?;
    Ok(heap.rational(ratio))
}

/// The denominator is not zero.
pub(super) fn small_fraction(heap: &mut Heap, numerator: i128, denominator: i128) -> Value {
    let (top, bottom) = match (i64::try_from(numerator), i64::try_from(denominator)) {
        (Ok(top), Ok(bottom)) if top != i64::MIN && bottom != i64::MIN => {
            let common = num_integer::gcd(top, bottom) * bottom.signum();
            ((top / common).into(), (bottom / common).into())
        }
        _ => {
            let common = num_integer::gcd(numerator, denominator) * denominator.signum();
            (numerator / common, denominator / common)
        }
    };
    let (top, bottom) = (heap.small_integer(top), heap.small_integer(bottom));
    heap.ratio(top, bottom)
}

/// The sum, reduced by way of the denominators' common factor, which is usually small.
pub(super) fn sum(a: Rational, b: Rational) -> Rational {
    let ((p, q), (r, s)) = (a.into_parts(), b.into_parts());
    let common = (&q).gcd(&s);
    let q_rest = q / &common;
    let top = p * (&s / &common) + r * &q_rest;
    let excess = (&top).gcd(common);
    Rational::from_parts(top / &excess, q_rest * (s / excess))
}

/// The product, reduced by cancelling each numerator against the other's denominator first.
pub(super) fn product(a: Rational, b: Rational) -> Rational {
    let ((p, q), (r, s)) = (a.into_parts(), b.into_parts());
    let (first, second) = ((&p).gcd(&s), (&r).gcd(&q));
    Rational::from_parts((p / &first) * (r / &second), (q / second) * (s / first))
}

/// The divisor is not zero.
pub(super) fn quotient(a: Rational, b: Rational) -> Rational {
    let (top, bottom) = b.into_parts();
    product(a, Rational::from_parts_signed(bottom.into(), top))
}

/// The `degree`th root of the magnitude of a rational, if that is rational.
pub(super) fn root(ratio: Rational, degree: usize) -> Option<Rational> {
    let whole_root = |n: UBig| {
        let is_possible = n.bit_len() <= 1 || n.bit_len() > degree;
        is_possible.then(|| NthRoot::nth_root(&n, degree)).filter(|root| root.pow(degree) == n)
    };
    let (top, bottom) = ratio.into_parts();
    Some(Rational::from_parts(whole_root(top.unsigned_abs())?.into(), whole_root(bottom)?))
}
