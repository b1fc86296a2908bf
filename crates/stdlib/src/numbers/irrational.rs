//! The exponential, trigonometric and hyperbolic functions. All are computed in doubles.
//!
//! The inverse functions of a complex number use Kahan's formulas, in which the sign of a zero
//! chooses the side of a branch cut.

use num_complex::Complex64;

use super::arithmetic::{ONE, ZERO};
use super::complex;
use super::powers::result_precision;
use super::real::{Precision, Real};
use super::traps::{Call, Trap};
use runtime::builtins;
use runtime::value::{Heap, Result, Value};

pub(super) fn complex_sqrt(z: Complex64) -> Complex64 {
    if z == Complex64::ZERO {
        return Complex64::new(0.0, z.im);
    }
    let bigger = (z.re.abs() / 2.0 + (z / 2.0).norm()).sqrt();
    let smaller = z.im.abs() / (2.0 * bigger);
    let (real, imaginary) = if z.re < 0.0 { (smaller, bigger) } else { (bigger, smaller) };
    Complex64::new(real, imaginary.copysign(z.im))
}

/// The square roots of `1 - z` and `1 + z`.
fn roots_around_one(z: Complex64) -> (Complex64, Complex64) {
    (complex_sqrt(-z + 1.0), complex_sqrt(z + 1.0))
}

fn complex_asin(z: Complex64) -> Complex64 {
    let (minus, plus) = roots_around_one(z);
    Complex64::new(z.re.atan2((minus * plus).re), libm::asinh((minus.conj() * plus).im))
}

fn complex_acos(z: Complex64) -> Complex64 {
    let (minus, plus) = roots_around_one(z);
    Complex64::new(2.0 * minus.re.atan2(plus.re), libm::asinh((plus.conj() * minus).im))
}

fn complex_acosh(z: Complex64) -> Complex64 {
    let (minus, plus) = (complex_sqrt(z - 1.0), complex_sqrt(z + 1.0));
    Complex64::new(libm::asinh((minus.conj() * plus).re), 2.0 * minus.im.atan2(plus.re))
}

fn complex_atanh(z: Complex64) -> Complex64 {
    ((z + 1.0).ln() - (-z + 1.0).ln()) / 2.0
}

fn complex_tanh(z: Complex64) -> Complex64 {
    // Beyond this the result is 1 to the last bit, and soon the formula would overflow.
    const SATURATED: f64 = 300.0;
    if z.re.abs() > SATURATED { Complex64::new(z.re.signum(), 0.0) } else { z.tanh() }
}

/// `function(i z) / i`, which turns a circular function into a hyperbolic one and back.
fn rotated(z: Complex64, function: fn(Complex64) -> Complex64) -> Complex64 {
    let result = function(Complex64::new(-z.im, z.re));
    Complex64::new(result.im, -result.re)
}

/// Applies a function whose `real` version gives NaN where the result is complex.
#[inline]
fn apply(
    heap: &mut Heap,
    name: &'static str,
    number: Value,
    real: fn(f64) -> f64,
    complex: impl Fn(Complex64) -> Complex64,
) -> Result {
    let operands = [number];
    let (call, precision) = (Call::new(name, &operands), result_precision(heap, &operands)?);
    let z = complex::to_floats(heap, call, number)?;
    if Real::of(heap, number).is_some() {
        let result = real(z.re);
        if (number == ZERO || number == ONE) && result.fract() == 0.0 && heap.follows_clisp() {
            return Ok(Value::fixnum(result as i64));
        }
        if result.is_infinite() && z.re.abs() == 1.0 {
            if Trap::DivideByZero.is_masked(heap) {
                return Ok(precision.value(heap, result));
            }
            return Err(call.division_by_zero(heap));
        }
        if !result.is_nan() || !z.re.is_finite() {
            return call.float(heap, result, precision);
        }
    }
    complex::from_floats(heap, call, complex(z), precision)
}

/// Like `apply`, for a function that the standard makes continuous from below beyond 1.
fn apply_circular_inverse(
    heap: &mut Heap,
    name: &'static str,
    number: Value,
    real: fn(f64) -> f64,
    complex: fn(Complex64) -> Complex64,
) -> Result {
    let is_real = Real::of(heap, number).is_some();
    apply(heap, name, number, real, |z| complex(if is_real && z.re > 1.0 { z.conj() } else { z }))
}

/// The angle of the point (x, y).
fn angle(heap: &mut Heap, y: Value, x: Value) -> Result {
    let operands = [y, x];
    let call = Call::new("ATAN", &operands);
    let rise = call.coerce(heap, y, Precision::Double)?;
    let result = rise.atan2(call.coerce(heap, x, Precision::Double)?);
    if y == ZERO && result == 0.0 && heap.follows_clisp() {
        return Ok(ZERO);
    }
    let precision = result_precision(heap, &operands)?;
    call.float(heap, result, precision)
}

builtins! {
    /// e raised to the power NUMBER.
    "exp" (number) |heap| { apply(heap, "EXP", number, f64::exp, Complex64::exp) }

    /// The sine of RADIANS.
    "sin" (radians) |heap| { apply(heap, "SIN", radians, f64::sin, Complex64::sin) }

    /// The cosine of RADIANS.
    "cos" (radians) |heap| { apply(heap, "COS", radians, f64::cos, Complex64::cos) }

    /// The tangent of RADIANS.
    "tan" (radians) |heap| { apply(heap, "TAN", radians, f64::tan, |z| rotated(z, complex_tanh)) }

    /// The arc sine of NUMBER, in radians.
    "asin" (number) |heap| { apply_circular_inverse(heap, "ASIN", number, f64::asin, complex_asin) }

    /// The arc cosine of NUMBER, in radians.
    "acos" (number) |heap| { apply_circular_inverse(heap, "ACOS", number, f64::acos, complex_acos) }

    /// The arc tangent of Y, in radians. Given X, the angle of the point (X, Y), from -pi to pi.
    "atan" (y &optional x) |heap| {
        match x {
            Some(x) => angle(heap, y, x),
            None => apply(heap, "ATAN", y, f64::atan, |z| rotated(z, complex_atanh)),
        }
    }

    /// The hyperbolic sine of NUMBER.
    "sinh" (number) |heap| { apply(heap, "SINH", number, f64::sinh, Complex64::sinh) }

    /// The hyperbolic cosine of NUMBER.
    "cosh" (number) |heap| { apply(heap, "COSH", number, f64::cosh, Complex64::cosh) }

    /// The hyperbolic tangent of NUMBER.
    "tanh" (number) |heap| { apply(heap, "TANH", number, f64::tanh, complex_tanh) }

    /// The inverse hyperbolic sine of NUMBER.
    "asinh" (number) |heap| { apply(heap, "ASINH", number, libm::asinh, |z| rotated(z, complex_asin)) }

    /// The inverse hyperbolic cosine of NUMBER.
    "acosh" (number) |heap| {
        let real = |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) };
        apply(heap, "ACOSH", number, real, complex_acosh)
    }

    /// The inverse hyperbolic tangent of NUMBER.
    "atanh" (number) |heap| { apply(heap, "ATANH", number, libm::atanh, complex_atanh) }

    /// The angle of NUMBER in the complex plane, from -pi to pi.
    "phase" (number) |heap| {
        let (x, y) = complex::parts(heap, number)?;
        angle(heap, y, x)
    }

    /// The complex number at the angle RADIANS on the unit circle.
    "cis" (radians) |heap| {
        let operands = [radians];
        let call = Call::new("CIS", &operands);
        let point = Complex64::cis(call.coerce(heap, radians, Precision::Double)?);
        if radians == ZERO && heap.follows_clisp() {
            return Ok(ONE);
        }
        let precision = result_precision(heap, &operands)?;
        complex::from_floats(heap, call, point, precision)
    }
}
