//! A view of a real number by its representation, and the conversions between representations.

use std::cmp::Ordering;

use dashu_int::{IBig, UBig};

use runtime::value::{Bignum, Error, Heap, Object, Ratio, Rational, Result, Value};

/// A float format. Short floats are singles, and long floats are doubles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    /// The nearest float of this format.
    #[inline]
    pub fn round(self, x: f64) -> f64 {
        match self {
            Precision::Single => f64::from(x as f32),
            Precision::Double => x,
        }
    }

    #[inline]
    pub fn value(self, heap: &mut Heap, x: f64) -> Value {
        match self {
            Precision::Single => Value::from(x as f32),
            Precision::Double => heap.double(x),
        }
    }

    /// The bits in a significand.
    pub(crate) fn digits(self) -> u32 {
        match self {
            Precision::Single => f32::MANTISSA_DIGITS,
            Precision::Double => f64::MANTISSA_DIGITS,
        }
    }

    pub(crate) fn type_name(self) -> &'static str {
        match self {
            Precision::Single => "single-float",
            Precision::Double => "double-float",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Real<'heap> {
    Fixnum(i64),
    Bignum(Bignum<'heap>),
    Ratio(Ratio<'heap>),
    /// A single is widened, which is exact.
    Float(f64, Precision),
}

impl<'heap> Real<'heap> {
    #[inline(always)]
    pub fn of(heap: &'heap Heap, value: Value) -> Option<Real<'heap>> {
        if let Some(n) = value.as_fixnum() {
            return Some(Real::Fixnum(n));
        }
        if let Some(x) = value.as_single() {
            return Some(Real::Float(x.into(), Precision::Single));
        }
        match heap.object(value)? {
            Object::Double(x) => Some(Real::Float(x, Precision::Double)),
            Object::Bignum(n) => Some(Real::Bignum(n)),
            Object::Ratio(ratio) => Some(Real::Ratio(ratio)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn expect(heap: &'heap Heap, value: Value) -> Result<Real<'heap>> {
        Real::of(heap, value).ok_or_else(|| Error::wrong_type(value, "real"))
    }

    /// `None` for a rational.
    #[inline]
    pub(crate) fn precision(self) -> Option<Precision> {
        if let Real::Float(_, precision) = self { Some(precision) } else { None }
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Real::Fixnum(_) | Real::Bignum(_))
    }

    /// How it compares with zero. A NaN does not.
    #[inline(always)]
    pub(crate) fn sign(self) -> Option<Ordering> {
        let of = |is_negative| if is_negative { Ordering::Less } else { Ordering::Greater };
        match self {
            Real::Fixnum(n) => Some(n.cmp(&0)),
            Real::Bignum(n) => Some(of(n.is_negative)),
            Real::Ratio(ratio) => match Real::of(ratio.heap, ratio.parts[0])? {
                Real::Bignum(n) => Some(of(n.is_negative)),
                _ => Some(ratio.parts[0].as_fixnum()?.cmp(&0)),
            },
            Real::Float(x, _) => x.partial_cmp(&0.0),
        }
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.sign() == Some(Ordering::Equal)
    }

    #[inline]
    pub(crate) fn is_negative(self) -> bool {
        self.sign() == Some(Ordering::Less)
    }

    pub fn is_finite(self) -> bool {
        !matches!(self, Real::Float(x, _) if !x.is_finite())
    }

    /// The nearest float, which is an infinity if the number is too big for the format.
    #[inline]
    pub fn to_float(self, precision: Precision) -> f64 {
        match (self, precision) {
            (Real::Float(x, _), _) => precision.round(x),
            (Real::Fixnum(n), Precision::Single) => f64::from(n as f32),
            (Real::Fixnum(n), Precision::Double) => n as f64,
            (Real::Bignum(n), Precision::Double) if let Some(n) = n.to_i128() => n as f64,
            (Real::Bignum(n), Precision::Single) => n.to_big().to_f32().value().into(),
            (Real::Bignum(n), Precision::Double) => n.to_big().to_f64().value(),
            // One division rounds correctly, if both parts are exact as singles.
            (Real::Ratio(_), _)
                if let Some((top @ -0xff_ffff..=0xff_ffff, bottom @ ..=0xff_ffff)) =
                    self.small_fraction() =>
            {
                precision.round(top as f64 / bottom as f64)
            }
            (Real::Ratio(ratio), Precision::Single) => ratio.to_big().to_f32().value().into(),
            (Real::Ratio(ratio), Precision::Double) => ratio.to_big().to_f64().value(),
        }
    }

    /// Its exact value. An infinity or NaN has none.
    pub(crate) fn to_rational(self) -> Option<Rational> {
        match self {
            Real::Fixnum(n) => Some(n.into()),
            Real::Bignum(n) => Some(n.to_big().into()),
            Real::Ratio(ratio) => Some(ratio.to_big()),
            Real::Float(x, _) => x.try_into().ok(),
        }
    }

    pub(crate) fn to_integer(self) -> Option<IBig> {
        match self {
            Real::Fixnum(n) => Some(n.into()),
            Real::Bignum(n) => Some(n.to_big()),
            _ => None,
        }
    }

    /// The numerator and denominator of a rational, if each is a fixnum.
    #[inline]
    pub(crate) fn small_fraction(self) -> Option<(i128, i128)> {
        match self {
            Real::Fixnum(n) => Some((n.into(), 1)),
            Real::Ratio(r) => {
                Some((r.parts[0].as_fixnum()?.into(), r.parts[1].as_fixnum()?.into()))
            }
            _ => None,
        }
    }
}

/// The format that an operation on two reals gives; `None` if both are rational.
#[inline]
pub(super) fn contagion(a: Real, b: Real) -> Option<Precision> {
    a.precision().max(b.precision())
}

pub(crate) fn expect_integer(heap: &Heap, value: Value) -> Result<IBig> {
    let integer = Real::of(heap, value).and_then(Real::to_integer);
    integer.ok_or_else(|| Error::wrong_type(value, "integer"))
}

pub(crate) fn expect_natural(heap: &Heap, value: Value) -> Result<UBig> {
    let natural = Real::of(heap, value).and_then(Real::to_integer).and_then(|n| n.try_into().ok());
    natural.ok_or_else(|| Error::wrong_type(value, "unsigned-byte"))
}

pub(super) fn expect_float(heap: &Heap, value: Value) -> Result<(f64, Precision)> {
    match Real::of(heap, value) {
        Some(Real::Float(x, precision)) => Ok((x, precision)),
        _ => Err(Error::wrong_type(value, "float")),
    }
}

#[inline]
pub(super) fn expect_number(heap: &Heap, value: Value) -> Result {
    if heap.is_number(value) { Ok(value) } else { Err(Error::wrong_type(value, "number")) }
}

/// The exact value of a real number that must have one.
pub(super) fn expect_exact(heap: &Heap, value: Value) -> Result<Rational> {
    Real::expect(heap, value)?.to_rational().ok_or_else(|| {
        Error::simple("~S is not a finite number, so it has no exact value.", &[value])
    })
}
