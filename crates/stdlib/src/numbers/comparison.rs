//! Comparing numbers, and the predicates on one number.

use std::cmp::Ordering;

use super::complex;
use super::real::{Real, expect_number};
use runtime::builtins;
use runtime::value::{Heap, Result, Value};

/// Every integer up to this size is a double.
const EXACT_IN_DOUBLE: u64 = 1 << f64::MANTISSA_DIGITS;

/// The exact order of two reals; `None` if one is a NaN.
#[inline(always)]
pub fn compare(heap: &Heap, a: Value, b: Value) -> Result<Option<Ordering>> {
    Ok(order(Real::expect(heap, a)?, Real::expect(heap, b)?))
}

#[inline(always)]
fn order(a: Real, b: Real) -> Option<Ordering> {
    match (a, b) {
        (Real::Fixnum(m), Real::Fixnum(n)) => Some(m.cmp(&n)),
        (Real::Float(x, _), Real::Float(y, _)) => x.partial_cmp(&y),
        (Real::Fixnum(m), Real::Float(y, _)) if m.unsigned_abs() <= EXACT_IN_DOUBLE => {
            (m as f64).partial_cmp(&y)
        }
        (Real::Float(x, _), Real::Fixnum(n)) if n.unsigned_abs() <= EXACT_IN_DOUBLE => {
            x.partial_cmp(&(n as f64))
        }
        (Real::Bignum(m), Real::Fixnum(_)) => Real::Bignum(m).sign(),
        (Real::Fixnum(_), Real::Bignum(n)) => Real::Bignum(n).sign().map(Ordering::reverse),
        (a, b) => compare_exactly(a, b),
    }
}

fn compare_exactly(a: Real, b: Real) -> Option<Ordering> {
    if let (Some((p, q)), Some((r, s))) = (a.small_fraction(), b.small_fraction()) {
        return Some((p * s).cmp(&(r * q)));
    }
    match (a, b) {
        (Real::Bignum(m), Real::Bignum(n)) => Some(m.compare(n)),
        _ => match (a.to_rational(), b.to_rational()) {
            (Some(x), Some(y)) => Some(x.cmp(&y)),
            (None, _) => a.sign(),
            (_, None) => b.sign().map(Ordering::reverse),
        },
    }
}

#[inline]
fn are_equal(heap: &Heap, a: Value, b: Value) -> Result<bool> {
    if a.are_fixnums(b) {
        return Ok(a == b);
    }
    if let (Some(x), Some(y)) = (Real::of(heap, a), Real::of(heap, b)) {
        return Ok(order(x, y) == Some(Ordering::Equal));
    }
    let ((a, b), (c, d)) = (complex::parts(heap, a)?, complex::parts(heap, b)?);
    let same = Some(Ordering::Equal);
    Ok(compare(heap, a, c)? == same && compare(heap, b, d)? == same)
}

/// Whether each number stands in the order to the next. All are checked to be real.
#[inline(always)]
fn is_chain(heap: &Heap, first: Value, rest: &[Value], holds: fn(Ordering) -> bool) -> Result {
    Real::expect(heap, first)?;
    let (mut previous, mut all_hold) = (first, true);
    for &next in rest {
        all_hold &= compare(heap, previous, next)?.is_some_and(holds);
        previous = next;
    }
    Ok(all_hold.into())
}

#[inline(always)]
fn extreme(heap: &Heap, first: Value, rest: &[Value], better: Ordering) -> Result {
    Real::expect(heap, first)?;
    rest.iter().try_fold(first, |best, &next| {
        Ok(if compare(heap, next, best)? == Some(better) { next } else { best })
    })
}

builtins! {
    /// Whether all the numbers have the same value, whatever their types.
    "=" (number &rest more) |heap| {
        expect_number(heap, number)?;
        let mut all_equal = true;
        for &other in more {
            all_equal &= are_equal(heap, number, other)?;
        }
        Ok(all_equal.into())
    }

    /// Whether no two of the numbers have the same value.
    "/=" (number &rest more) |heap| {
        expect_number(heap, number)?;
        let mut all_differ = true;
        for (index, &later) in more.iter().enumerate() {
            all_differ &= !are_equal(heap, number, later)?;
            for &earlier in &more[..index] {
                all_differ &= !are_equal(heap, earlier, later)?;
            }
            heap.poll()?;
        }
        Ok(all_differ.into())
    }

    /// Whether each number is less than the next.
    "<" (number &rest more) |heap| { is_chain(heap, number, more, Ordering::is_lt) }

    /// Whether each number is greater than the next.
    ">" (number &rest more) |heap| { is_chain(heap, number, more, Ordering::is_gt) }

    /// Whether no number is greater than the next.
    "<=" (number &rest more) |heap| { is_chain(heap, number, more, Ordering::is_le) }

    /// Whether no number is less than the next.
    ">=" (number &rest more) |heap| { is_chain(heap, number, more, Ordering::is_ge) }

    /// The greatest of the numbers.
    "max" (number &rest more) |heap| { extreme(heap, number, more, Ordering::Greater) }

    /// The least of the numbers.
    "min" (number &rest more) |heap| { extreme(heap, number, more, Ordering::Less) }

    /// Whether NUMBER is zero.
    "zerop" (number) |heap| { Ok(complex::is_zero(heap, number)?.into()) }

    /// Whether NUMBER is greater than zero.
    "plusp" (number) |heap| {
        Ok((Real::expect(heap, number)?.sign() == Some(Ordering::Greater)).into())
    }

    /// Whether NUMBER is less than zero.
    "minusp" (number) |heap| { Ok(Real::expect(heap, number)?.is_negative().into()) }

    /// Whether OBJECT is a number.
    "numberp" (object) |heap| { Ok(heap.is_number(object).into()) }

    /// Whether OBJECT is a number that is not complex.
    "realp" (object) |heap| { Ok(Real::of(heap, object).is_some().into()) }

    /// Whether OBJECT is an integer or a ratio.
    "rationalp" (object) |heap| {
        Ok(Real::of(heap, object).is_some_and(|real| real.precision().is_none()).into())
    }

    /// Whether OBJECT is an integer.
    "integerp" (object) |heap| { Ok(Real::of(heap, object).is_some_and(Real::is_integer).into()) }

    /// Whether OBJECT is a single float.
    "%single-float-p" (object) |_| { Ok(object.as_single().is_some().into()) }

    /// Whether OBJECT is a double float.
    "%double-float-p" (object) |heap| { Ok(heap.as_double(object).is_some().into()) }

    /// Whether OBJECT is a float.
    "floatp" (object) |heap| { Ok(Real::of(heap, object).and_then(Real::precision).is_some().into()) }
}
