//! Roots, powers and logarithms.

use std::f64::consts::{LN_2, PI};

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use num_complex::Complex64;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use super::arithmetic::{ONE, ZERO, divide, multiply, negate};
use super::irrational::complex_sqrt;
use super::real::{Precision, Real, expect_exact, expect_integer};
use super::traps::{Call, Trap};
use super::{complex, exact};
use runtime::builtins;
use runtime::value::{Heap, Rational, Result, Value};

/// The format of an irrational function's result.
pub(super) fn result_precision(heap: &Heap, operands: &[Value]) -> Result<Precision> {
    operands.iter().try_fold(Precision::Single, |widest, &operand| {
        Ok(widest.max(complex::precision(heap, operand)?.unwrap_or(widest)))
    })
}

/// The rational that CLISP gives as a root of a rational, where there is one.
fn clisp_root(heap: &mut Heap, number: Value, degree: u32) -> Result<Option<Value>> {
    let real = Real::of(heap, number).filter(|_| heap.follows_clisp());
    let Some(real) = real.filter(|real| real.precision().is_none()) else { return Ok(None) };
    let is_negative = real.is_negative();
    match exact::root(expect_exact(heap, number)?, degree as usize).map(|root| heap.rational(root))
    {
        Some(root) if is_negative && degree == 2 => complex::new(heap, ZERO, root).map(Some),
        root => Ok(root.filter(|_| !is_negative)),
    }
}

/// The magnitude of a real as `x * 2^scale`, with an even scale. That is 0 unless the real is a
/// rational beyond the range of doubles.
fn scaled_magnitude(real: Real) -> (f64, i32) {
    let x = real.to_float(Precision::Double).abs();
    let is_in_range = x.is_normal() || real.is_zero() || real.precision().is_some();
    let Some(ratio) = (!is_in_range).then(|| real.to_rational()).flatten() else { return (x, 0) };
    let (top, bottom) = ratio.into_parts();
    let scale = (top.bit_len() as i32 - bottom.bit_len() as i32) & !1;
    let scaled =
        Rational::from_parts(top << (-scale).max(0) as usize, bottom << scale.max(0) as usize);
    (scaled.to_f64().value().abs(), scale)
}

pub(super) fn sqrt(heap: &mut Heap, number: Value) -> Result {
    if let Some(x) = number.as_single().filter(|&x| x >= 0.0) {
        return Ok(x.sqrt().into());
    }
    if let Some(x) = heap.as_double(number).filter(|&x| x >= 0.0) {
        return Ok(heap.double(x.sqrt()));
    }
    if let Some(n) = number.as_index().filter(|_| !heap.follows_clisp()) {
        return Ok(((n as f64).sqrt() as f32).into());
    }
    if let Some(root) = clisp_root(heap, number, 2)? {
        return Ok(root);
    }
    let operands = [number];
    let (call, precision) = (Call::new("SQRT", &operands), result_precision(heap, &operands)?);
    let root = match Real::of(heap, number) {
        Some(Real::Float(x, _)) if x >= 0.0 => {
            return call.float(heap, x.sqrt(), precision);
        }
        Some(real) => {
            let (x, scale) = scaled_magnitude(real);
            let root = if scale == 0 { x.sqrt() } else { libm::ldexp(x.sqrt(), scale / 2) };
            if !real.is_negative() {
                return call.float(heap, root, precision);
            }
            Complex64::new(0.0, root)
        }
        None => complex_sqrt(complex::to_floats(heap, call, number)?),
    };
    complex::from_floats(heap, call, root, precision)
}

/// The natural logarithm, and whether it is real.
fn logarithm(heap: &mut Heap, call: Call, number: Value) -> Result<(Complex64, bool)> {
    if complex::is_zero(heap, number)? {
        if Trap::DivideByZero.is_masked(heap) {
            return Ok((f64::NEG_INFINITY.into(), true));
        }
        return Err(call.division_by_zero(heap));
    }
    let Some(real) = Real::of(heap, number) else {
        return Ok((complex::to_floats(heap, call, number)?.ln(), false));
    };
    let (x, scale) = scaled_magnitude(real);
    let angle = if real.is_negative() { PI } else { 0.0 };
    Ok((Complex64::new(x.ln() + f64::from(scale) * LN_2, angle), !real.is_negative()))
}

/// The rational that CLISP gives as a logarithm near `estimate`, where there is one.
fn clisp_logarithm(
    heap: &mut Heap,
    number: Value,
    base: Value,
    estimate: f64,
) -> Result<Option<Value>> {
    const GREATEST_DENOMINATOR: u32 = 64;
    if !heap.follows_clisp() {
        return Ok(None);
    }
    let is_whole = |x: f64| (x - x.round()).abs() < 1e-9;
    let bottom = (1..=GREATEST_DENOMINATOR).find(|&n| is_whole(estimate * f64::from(n)));
    let Some(bottom) = bottom else { return Ok(None) };
    let Some(root) = clisp_root(heap, base, bottom)? else { return Ok(None) };
    let top = (estimate * f64::from(bottom)).round() as i64;
    let power = integer_power(heap, root, &top.into());
    let is_exact = power.is_ok_and(|power| heap.eql(power, number));
    Ok(is_exact.then(|| exact::small_fraction(heap, top.into(), bottom.into())))
}

fn log(heap: &mut Heap, operands: &[Value]) -> Result {
    let (call, precision) = (Call::new("LOG", operands), result_precision(heap, operands)?);
    let (mut result, mut is_real) = logarithm(heap, call, operands[0])?;
    if let &[number, base] = operands {
        if complex::is_zero(heap, base)? {
            return call.float(heap, 0.0, precision);
        }
        let (divisor, is_real_base) = logarithm(heap, call, base)?;
        if divisor == Complex64::ZERO {
            return Err(call.division_by_zero(heap));
        }
        is_real &= is_real_base;
        if is_real && let Some(exact) = clisp_logarithm(heap, number, base, result.re / divisor.re)?
        {
            return Ok(exact);
        }
        // As in SBCL, each logarithm is rounded first, so (log 1000 10) falls just short of 3.
        result.re = precision.round(result.re);
        result = if is_real_base { result / precision.round(divisor.re) } else { result / divisor };
    }
    if operands[0] == ONE && heap.follows_clisp() {
        Ok(ZERO)
    } else if is_real {
        call.float(heap, result.re, precision)
    } else {
        complex::from_floats(heap, call, result, precision)
    }
}

/// A rational to a power that is not negative. The size is checked before anything is computed.
fn rational_power(heap: &mut Heap, base: Value, power: &IBig) -> Result {
    let small = base.as_fixnum().zip(power.to_u32());
    if let Some(result) = small.and_then(|(base, power)| base.checked_pow(power)) {
        return Ok(heap.small_integer(result.into()));
    }
    if let Some(unit @ -1..=1) = base.as_fixnum() {
        return Ok(Value::fixnum(if power.is_even() { unit.abs() } else { unit }));
    }
    let ratio = expect_exact(heap, base)?;
    let power = power.to_u32().ok_or_else(exact::too_big)?;
    exact::check_size((exact::longer_part(&ratio) - 1) * u64::from(power))?;
    exact::rational(heap, ratio.pow(power as isize))
}

/// Any number to a power that is not zero, by repeated squaring.
fn integer_power(heap: &mut Heap, base: Value, power: &IBig) -> Result {
    let count = power.abs();
    let result = if Real::of(heap, base).is_some_and(|real| real.precision().is_none()) {
        rational_power(heap, base, &count)?
    } else {
        let (mut result, mut square) = (ONE, base);
        for bit in 0..count.bit_len() {
            heap.poll()?;
            if bit > 0 {
                square = multiply(heap, square, square)?;
            }
            if count.bit(bit) {
                result = multiply(heap, result, square)?;
            }
        }
        result
    };
    if power.is_negative() { divide(heap, ONE, result) } else { Ok(result) }
}

fn expt(heap: &mut Heap, base: Value, power: Value) -> Result {
    let operands = [base, power];
    let (call, precision) = (Call::new("EXPT", &operands), result_precision(heap, &operands)?);
    if complex::is_zero(heap, power)? {
        if power == ZERO && heap.follows_clisp() {
            return Ok(ONE);
        }
        if power != ZERO && complex::is_zero(heap, base)? {
            return Err(call.invalid(heap));
        }
        let zero = multiply(heap, base, power)?;
        return super::add(heap, ONE, zero);
    }
    if complex::is_zero(heap, base)? {
        let real_power = Real::expect(heap, complex::parts(heap, power)?.0)?;
        if real_power.is_negative() || real_power.is_zero() {
            if heap.as_float(base).is_some() && Trap::DivideByZero.is_masked(heap) {
                return call.float(heap, f64::INFINITY, precision);
            }
            return Err(call.division_by_zero(heap));
        }
        if Real::of(heap, power).and(Real::of(heap, base)).is_none() {
            return multiply(heap, base, power);
        }
    }
    match (Real::of(heap, base), Real::of(heap, power)) {
        (Some(Real::Float(x, _)), Some(whole)) if whole.is_integer() => {
            let magnitude = x.abs().powf(whole.to_float(Precision::Double));
            let is_odd = expect_integer(heap, power)?.is_odd();
            let result = call.float(heap, magnitude, precision)?;
            return if is_odd && x.is_sign_negative() { negate(heap, result) } else { Ok(result) };
        }
        (_, Some(whole)) if whole.is_integer() => {
            let power = expect_integer(heap, power)?;
            return integer_power(heap, base, &power);
        }
        (_, Some(Real::Ratio(ratio))) if heap.follows_clisp() => {
            let (top, bottom) = ratio.to_big().into_parts();
            let degree = bottom.to_u32();
            if let Some(root) = degree.map_or(Ok(None), |degree| clisp_root(heap, base, degree))? {
                return integer_power(heap, root, &top);
            }
        }
        _ => {}
    }
    let exponent = complex::to_floats(heap, call, power)?;
    if let (Some(real), Some(_)) = (Real::of(heap, base), Real::of(heap, power))
        && (!real.is_negative() || exponent.re.fract() == 0.0)
    {
        let (x, scale) = scaled_magnitude(real);
        let x = if real.is_negative() { -x } else { x };
        let result = x.powf(exponent.re)
            * if scale == 0 { 1.0 } else { (f64::from(scale) * exponent.re).exp2() };
        return call.float(heap, result, precision);
    }
    let result = (logarithm(heap, call, base)?.0 * exponent).exp();
    complex::from_floats(heap, call, result, precision)
}

builtins! {
    /// The square root of NUMBER, as a float: see ISQRT for an integer.
    "sqrt" (number) |heap| { sqrt(heap, number) }

    /// BASE raised to POWER. It is exact if BASE is rational and POWER is an integer.
    "expt" (base power) |heap| {
        if power == Value::fixnum(2) {
            return multiply(heap, base, base);
        }
        let small = base.as_fixnum().zip(power.as_index().and_then(|n| u32::try_from(n).ok()));
        let fixnum = small.and_then(|(base, power)| Value::try_fixnum(base.checked_pow(power)?));
        fixnum.map_or_else(|| expt(heap, base, power), Ok)
    }

    /// The logarithm of NUMBER to BASE, which defaults to e.
    "log" (number &optional base) |heap| {
        match base {
            Some(base) => log(heap, &[number, base]),
            None => log(heap, &[number]),
        }
    }
}
