//! Arithmetic on big integers and ratios, and the limit on their size.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use runtime::value::{Error, Heap, Result, Value};

/// The bits in the biggest integer. The library's arithmetic cannot be interrupted, and at this
/// size its slowest operation takes under a second.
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

pub(super) fn integer(heap: &mut Heap, n: BigInt) -> Result {
    check_size(n.bits())?;
    heap.poll()?;
    Ok(heap.integer(n))
}

/// A ratio that is in lowest terms already.
pub(super) fn rational(heap: &mut Heap, ratio: BigRational) -> Result {
    check_size(ratio.numer().bits().max(ratio.denom().bits()))?;
    heap.poll()?;
    Ok(heap.rational(ratio))
}

/// The denominator is not zero.
pub(super) fn small_fraction(heap: &mut Heap, numerator: i128, denominator: i128) -> Value {
    let (top, bottom) = match (i64::try_from(numerator), i64::try_from(denominator)) {
        (Ok(top), Ok(bottom)) if top != i64::MIN && bottom != i64::MIN => {
            let common = top.gcd(&bottom) * bottom.signum();
            ((top / common).into(), (bottom / common).into())
        }
        _ => {
            let common = numerator.gcd(&denominator) * denominator.signum();
            (numerator / common, denominator / common)
        }
    };
    let (top, bottom) = (heap.small_integer(top), heap.small_integer(bottom));
    heap.ratio(top, bottom)
}

/// Lehmer's algorithm. The library's own takes a step for each bit, which is minutes at our limit.
pub(super) fn gcd(heap: &Heap, a: &BigInt, b: &BigInt) -> Result<BigInt> {
    let (mut a, mut b) = (a.abs(), b.abs());
    if a < b {
        (a, b) = (b, a);
    }
    while !b.is_zero() {
        if let (Some(a), Some(b)) = (a.to_u64(), b.to_u64()) {
            return Ok(a.gcd(&b).into());
        }
        heap.poll()?;
        (a, b) = match leading_steps(a.magnitude(), b.magnitude()) {
            [_, 0, _, _] => {
                let remainder = &a % &b;
                (b, remainder)
            }
            [p, q, r, s] => (&a * p + &b * q, a * r + b * s),
        };
    }
    Ok(a)
}

/// The matrix of as many of Euclid's steps as the leading bits of the two numbers settle.
fn leading_steps(a: &BigUint, b: &BigUint) -> [i128; 4] {
    let shift = a.bits().saturating_sub(126);
    let leading = |n: &BigUint| (n >> shift).to_i128().unwrap_or(0);
    let (mut x, mut y) = (leading(a), leading(b));
    let [mut p, mut q, mut r, mut s] = [1, 0, 0, 1];
    while y + r != 0 && y + s != 0 {
        let quotient = (x + p) / (y + r);
        // The other bound must give the same quotient. Multiplying is quicker than dividing again.
        let rest = quotient.checked_mul(y + s).and_then(|most| (x + q).checked_sub(most));
        if !rest.is_some_and(|rest| (0..y + s).contains(&rest)) {
            break;
        }
        [p, q, r, s] = [r, s, p - quotient * r, q - quotient * s];
        (x, y) = (y, x - quotient * y);
    }
    [p, q, r, s]
}

/// The sum, reduced by way of the denominators' common factor, which is usually small.
pub(super) fn sum(heap: &Heap, a: &BigRational, b: &BigRational) -> Result<BigRational> {
    let common = gcd(heap, a.denom(), b.denom())?;
    let (a_scale, b_scale) = (b.denom() / &common, a.denom() / &common);
    let top = a.numer() * a_scale + b.numer() * &b_scale;
    if top.is_zero() {
        return Ok(BigRational::new_raw(top, BigInt::one()));
    }
    let excess = gcd(heap, &top, &common)?;
    Ok(BigRational::new_raw(top / &excess, b_scale * (b.denom() / excess)))
}

pub(super) fn product(heap: &Heap, a: &BigRational, b: &BigRational) -> Result<BigRational> {
    let (first, second) = (gcd(heap, a.numer(), b.denom())?, gcd(heap, b.numer(), a.denom())?);
    let top = (a.numer() / &first) * (b.numer() / &second);
    Ok(BigRational::new_raw(top, (a.denom() / second) * (b.denom() / first)))
}

/// The `degree`th root of a rational that is not negative, if that is rational.
pub(super) fn root(ratio: &BigRational, degree: u32) -> Option<BigRational> {
    let whole_root = |n: &BigInt| {
        let is_possible = n.bits() <= 1 || n.bits() > degree.into();
        is_possible.then(|| n.nth_root(degree)).filter(|root| root.pow(degree) == *n)
    };
    Some(BigRational::new_raw(whole_root(ratio.numer())?, whole_root(ratio.denom())?))
}
