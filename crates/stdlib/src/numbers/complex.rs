//! Complex numbers: making them, their parts, and the four operations on them.

use num_complex::Complex64;

use super::arithmetic::{Operator, ZERO, abs, add, divide, multiply, negate, subtract};
use super::real::{Precision, Real, contagion, expect_number};
use super::traps::Call;
use super::{compare, powers};
use runtime::builtins;
use runtime::value::{Heap, Object, Result, Value};

pub(super) fn as_complex(heap: &Heap, value: Value) -> Option<(Value, Value)> {
    let Object::Complex(real, imaginary) = heap.object(value)? else { return None };
    Some((real, imaginary))
}

/// The parts of any number. Those of a real are itself and an exact zero.
pub(super) fn parts(heap: &Heap, number: Value) -> Result<(Value, Value)> {
    Ok(as_complex(heap, number).unwrap_or((expect_number(heap, number)?, ZERO)))
}

pub(super) fn is_zero(heap: &Heap, number: Value) -> Result<bool> {
    let (real, imaginary) = parts(heap, number)?;
    Ok(Real::expect(heap, real)?.is_zero() && Real::expect(heap, imaginary)?.is_zero())
}

/// The float format of any number; `None` if it is exact.
pub(super) fn precision(heap: &Heap, number: Value) -> Result<Option<Precision>> {
    Ok(Real::expect(heap, parts(heap, number)?.0)?.precision())
}

/// The number with these parts, which are made the same type.
pub(crate) fn new(heap: &mut Heap, real: Value, imaginary: Value) -> Result {
    match contagion(Real::expect(heap, real)?, Real::expect(heap, imaginary)?) {
        None if imaginary == ZERO => Ok(real),
        None => Ok(heap.complex(real, imaginary)),
        Some(precision) => {
            let operands = [real, imaginary];
            let call = Call::new("COMPLEX", &operands);
            let real = call.coerce(heap, real, precision)?;
            let imaginary = call.coerce(heap, imaginary, precision)?;
            from_floats(heap, call, Complex64::new(real, imaginary), precision)
        }
    }
}

pub(super) fn to_floats(heap: &mut Heap, call: Call, number: Value) -> Result<Complex64> {
    let (real, imaginary) = parts(heap, number)?;
    let real = call.coerce(heap, real, Precision::Double)?;
    Ok(Complex64::new(real, call.coerce(heap, imaginary, Precision::Double)?))
}

pub(super) fn from_floats(heap: &mut Heap, call: Call, z: Complex64, format: Precision) -> Result {
    let (real, imaginary) = (call.float(heap, z.re, format)?, call.float(heap, z.im, format)?);
    Ok(heap.complex(real, imaginary))
}

/// One of the four operations, where an operand is complex. A divisor is not zero.
pub(super) fn apply(heap: &mut Heap, operator: Operator, x: Value, y: Value) -> Result {
    let ((a, b), (c, d)) = (parts(heap, x)?, parts(heap, y)?);
    if let Some((z, precision)) = on_floats(heap, operator, [a, b, c, d]) {
        let (real, imaginary) = (precision.value(heap, z.re), precision.value(heap, z.im));
        return Ok(heap.complex(real, imaginary));
    }
    let (real, imaginary) = match operator {
        Operator::Add | Operator::Subtract if d == ZERO => (operator.apply(heap, a, c)?, b),
        Operator::Add if b == ZERO => (add(heap, a, c)?, d),
        Operator::Add | Operator::Subtract => {
            (operator.apply(heap, a, c)?, operator.apply(heap, b, d)?)
        }
        _ if d == ZERO => (operator.apply(heap, a, c)?, operator.apply(heap, b, c)?),
        Operator::Multiply if b == ZERO => (multiply(heap, a, c)?, multiply(heap, a, d)?),
        Operator::Multiply => {
            let (ac, bd) = (multiply(heap, a, c)?, multiply(heap, b, d)?);
            let (ad, bc) = (multiply(heap, a, d)?, multiply(heap, b, c)?);
            (subtract(heap, ac, bd)?, add(heap, ad, bc)?)
        }
        Operator::Divide => quotient(heap, (a, b), (c, d))?,
    };
    new(heap, real, imaginary)
}

/// The usual case: all four parts are floats of one format, and nothing overflows.
#[inline]
fn on_floats(heap: &Heap, operator: Operator, parts: [Value; 4]) -> Option<(Complex64, Precision)> {
    let precision = Real::of(heap, parts[0])?.precision()?;
    let float = |index: usize| match Real::of(heap, parts[index])? {
        Real::Float(x, format) if format == precision => Some(x),
        _ => None,
    };
    let ([a, b, c, d], round) =
        ([float(0)?, float(1)?, float(2)?, float(3)?], |x| precision.round(x));
    let (real, imaginary) = match operator {
        Operator::Add => (a + c, b + d),
        Operator::Subtract => (a - c, b - d),
        Operator::Multiply => (round(a * c) - round(b * d), round(a * d) + round(b * c)),
        Operator::Divide => return None,
    };
    Some((Complex64::new(round(real), round(imaginary)), precision)).filter(|(z, _)| z.is_finite())
}

/// Smith's method, which scales by the divisor's bigger part so that no square overflows.
fn quotient(
    heap: &mut Heap,
    (a, b): (Value, Value),
    (c, d): (Value, Value),
) -> Result<(Value, Value)> {
    let sizes = (abs(heap, c)?, abs(heap, d)?);
    let is_real_bigger = compare(heap, sizes.0, sizes.1)?.is_some_and(|order| order.is_gt());
    // Multiplying both numbers by -i swaps their parts.
    let (a, b, c, d) =
        if is_real_bigger { (a, b, c, d) } else { (b, negate(heap, a)?, d, negate(heap, c)?) };
    let ratio = divide(heap, d, c)?;
    let (ar, br, dr) =
        (multiply(heap, a, ratio)?, multiply(heap, b, ratio)?, multiply(heap, d, ratio)?);
    let (real, imaginary, scale) = (add(heap, a, br)?, subtract(heap, b, ar)?, add(heap, c, dr)?);
    Ok((divide(heap, real, scale)?, divide(heap, imaginary, scale)?))
}

pub(super) fn magnitude(heap: &mut Heap, number: Value) -> Result {
    let precision = precision(heap, number)?;
    if precision.is_none() && heap.follows_clisp() {
        let conjugate = conjugate(heap, number)?;
        let square = multiply(heap, number, conjugate)?;
        return powers::sqrt(heap, square);
    }
    let operands = [number];
    let call = Call::new("ABS", &operands);
    let norm = to_floats(heap, call, number)?.norm();
    call.float(heap, norm, precision.unwrap_or(Precision::Single))
}

fn conjugate(heap: &mut Heap, number: Value) -> Result {
    let Some((real, imaginary)) = as_complex(heap, number) else {
        return expect_number(heap, number);
    };
    let imaginary = negate(heap, imaginary)?;
    new(heap, real, imaginary)
}

builtins! {
    /// The number with these parts. With an exact zero as IMAGPART, a rational stays real.
    "complex" (realpart &optional imagpart) |heap| { new(heap, realpart, imagpart.unwrap_or(ZERO)) }

    /// Whether OBJECT is a complex number.
    "complexp" (object) |heap| { Ok(as_complex(heap, object).is_some().into()) }

    /// The real part of NUMBER.
    "realpart" (number) |heap| { Ok(parts(heap, number)?.0) }

    /// The imaginary part of NUMBER; for a real, a zero of its type.
    "imagpart" (number) |heap| {
        match as_complex(heap, number) {
            Some((_, imaginary)) => Ok(imaginary),
            None => multiply(heap, ZERO, number),
        }
    }

    /// NUMBER with its imaginary part negated.
    "conjugate" (number) |heap| { conjugate(heap, number) }
}
