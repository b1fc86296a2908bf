//! Roots, powers and logarithms.

use std::f64::consts::{LN_2, PI};

use num_bigint::BigInt;
use num_complex::Complex64;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Pow, Signed, ToPrimitive};

use super::arithmetic::{ONE, ZERO, divide, multiply, negate};
use super::irrational::complex_sqrt;
use super::real::{Precision, Real, expect_exact, expect_integer};
use super::traps::Call;
use super::{complex, exact};
use crate::value::{Heap, Result, Value};
use crate::vm::{Vm, builtins};

/// The format of an irrational function's result.
pub(super) fn result_precision(heap: &Heap, operands: &[Value]) -> Result<Precision> {
    operands.iter().try_fold(Precision::Single, |widest, &operand| {
        Ok(widest.max(complex::precision(heap, operand)?.unwrap_or(widest)))
    })
}

/// The rational that CLISP gives as a root of a rational, where there is one.
fn clisp_root(vm: &mut Vm, number: Value, degree: u32) -> Result<Option<Value>> {
    let real = Real::of(&vm.heap, number).filter(|_| vm.settings.follows_clisp());
    let Some(real) = real.filter(|real| real.precision().is_none()) else { return Ok(None) };
    let is_negative = real.is_negative();
    match exact::root(&expect_exact(&vm.heap, number)?.abs(), degree)
        .map(|root| vm.heap.rational(root))
    {
        Some(root) if is_negative && degree == 2 => {
            complex::new(&mut vm.heap, ZERO, root).map(Some)
        }
        root => Ok(root.filter(|_| !is_negative)),
    }
}

/// The magnitude of a real as `x * 2^scale`, with an even scale. That is 0 unless the real is a
/// rational beyond the range of doubles.
fn scaled_magnitude(real: Real) -> (f64, i32) {
    let x = real.to_float(Precision::Double).abs();
    let is_in_range = x.is_normal() || real.is_zero() || real.precision().is_some();
    let Some(ratio) = (!is_in_range).then(|| real.to_rational()).flatten() else { return (x, 0) };
    let scale = (ratio.numer().bits() as i32 - ratio.denom().bits() as i32) & !1;
    let scaled =
        BigRational::new_raw(ratio.numer() << (-scale).max(0), ratio.denom() << scale.max(0));
    (scaled.to_f64().unwrap_or(f64::NAN).abs(), scale)
}

pub(super) fn sqrt(vm: &mut Vm, number: Value) -> Result {
    if let Some(x) = number.as_single().filter(|&x| x >= 0.0) {
        return Ok(x.sqrt().into());
    }
    if let Some(n) = number.as_index().filter(|_| !vm.settings.follows_clisp()) {
        return Ok(((n as f64).sqrt() as f32).into());
    }
    if let Some(root) = clisp_root(vm, number, 2)? {
        return Ok(root);
    }
    let operands = [number];
    let (call, precision) = (Call::new("SQRT", &operands), result_precision(&vm.heap, &operands)?);
    let root = match Real::of(&vm.heap, number) {
        Some(Real::Float(x, _)) if x >= 0.0 => {
            return call.float(&mut vm.heap, x.sqrt(), precision);
        }
        Some(real) => {
            let (x, scale) = scaled_magnitude(real);
            let root = if scale == 0 { x.sqrt() } else { libm::ldexp(x.sqrt(), scale / 2) };
            if !real.is_negative() {
                return call.float(&mut vm.heap, root, precision);
            }
            Complex64::new(0.0, root)
        }
        None => complex_sqrt(complex::to_floats(&mut vm.heap, call, number)?),
    };
    complex::from_floats(&mut vm.heap, call, root, precision)
}

/// The natural logarithm, and whether it is real.
fn logarithm(heap: &mut Heap, call: Call, number: Value) -> Result<(Complex64, bool)> {
    if complex::is_zero(heap, number)? {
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
    vm: &mut Vm,
    number: Value,
    base: Value,
    estimate: f64,
) -> Result<Option<Value>> {
    const GREATEST_DENOMINATOR: u32 = 64;
    let is_whole = |x: f64| (x - x.round()).abs() < 1e-9;
    let bottom = (1..=GREATEST_DENOMINATOR).find(|&n| is_whole(estimate * f64::from(n)));
    let Some(bottom) = bottom.filter(|_| vm.settings.follows_clisp()) else { return Ok(None) };
    let Some(root) = clisp_root(vm, base, bottom)? else { return Ok(None) };
    let top = (estimate * f64::from(bottom)).round() as i64;
    let power = integer_power(vm, root, &top.into());
    let is_exact = power.is_ok_and(|power| vm.heap.eql(power, number));
    Ok(is_exact.then(|| exact::small_fraction(&mut vm.heap, top.into(), bottom.into())))
}

fn log(vm: &mut Vm, operands: &[Value]) -> Result {
    let (call, precision) = (Call::new("LOG", operands), result_precision(&vm.heap, operands)?);
    let (mut result, mut is_real) = logarithm(&mut vm.heap, call, operands[0])?;
    if let &[number, base] = operands {
        if complex::is_zero(&vm.heap, base)? {
            return call.float(&mut vm.heap, 0.0, precision);
        }
        let (divisor, is_real_base) = logarithm(&mut vm.heap, call, base)?;
        if divisor == Complex64::ZERO {
            return Err(call.division_by_zero(&mut vm.heap));
        }
        is_real &= is_real_base;
        if is_real && let Some(exact) = clisp_logarithm(vm, number, base, result.re / divisor.re)? {
            return Ok(exact);
        }
        // As in SBCL, each logarithm is rounded first, so (log 1000 10) falls just short of 3.
        result.re = precision.round(result.re);
        result = if is_real_base { result / precision.round(divisor.re) } else { result / divisor };
    }
    if operands[0] == ONE && vm.settings.follows_clisp() {
        Ok(ZERO)
    } else if is_real {
        call.float(&mut vm.heap, result.re, precision)
    } else {
        complex::from_floats(&mut vm.heap, call, result, precision)
    }
}

/// A rational to a power that is not negative. The size is checked before anything is computed.
fn rational_power(heap: &mut Heap, base: Value, power: &BigInt) -> Result {
    let small = base.as_fixnum().zip(power.to_u32());
    if let Some(result) = small.and_then(|(base, power)| base.checked_pow(power)) {
        return Ok(heap.small_integer(result.into()));
    }
    if let Some(unit @ -1..=1) = base.as_fixnum() {
        return Ok(Value::fixnum(if power.is_even() { unit.abs() } else { unit }));
    }
    let ratio = expect_exact(heap, base)?;
    let power = power.to_u32().ok_or_else(exact::too_big)?;
    exact::check_size((ratio.numer().bits().max(ratio.denom().bits()) - 1) * u64::from(power))?;
    let result = Pow::pow(&*ratio, power);
    exact::rational(heap, result)
}

/// Any number to a power that is not zero, by repeated squaring.
fn integer_power(vm: &mut Vm, base: Value, power: &BigInt) -> Result {
    let count = power.abs();
    let result = if Real::of(&vm.heap, base).is_some_and(|real| real.precision().is_none()) {
        rational_power(&mut vm.heap, base, &count)?
    } else {
        let (mut result, mut square) = (ONE, base);
        for bit in 0..count.bits() {
            vm.heap.poll()?;
            if bit > 0 {
                square = multiply(vm, square, square)?;
            }
            if count.bit(bit) {
                result = multiply(vm, result, square)?;
            }
        }
        result
    };
    if power.is_negative() { divide(vm, ONE, result) } else { Ok(result) }
}

fn expt(vm: &mut Vm, base: Value, power: Value) -> Result {
    let operands = [base, power];
    let (call, precision) = (Call::new("EXPT", &operands), result_precision(&vm.heap, &operands)?);
    if complex::is_zero(&vm.heap, power)? {
        if power == ZERO && vm.settings.follows_clisp() {
            return Ok(ONE);
        }
        if power != ZERO && complex::is_zero(&vm.heap, base)? {
            return Err(call.invalid(&mut vm.heap));
        }
        let zero = multiply(vm, base, power)?;
        return super::add(vm, ONE, zero);
    }
    if complex::is_zero(&vm.heap, base)? {
        let real_power = Real::expect(&vm.heap, complex::parts(&vm.heap, power)?.0)?;
        if real_power.is_negative() || real_power.is_zero() {
            return Err(call.division_by_zero(&mut vm.heap));
        }
        if Real::of(&vm.heap, power).and(Real::of(&vm.heap, base)).is_none() {
            return multiply(vm, base, power);
        }
    }
    match (Real::of(&vm.heap, base), Real::of(&vm.heap, power)) {
        (Some(Real::Float(x, _)), Some(whole)) if whole.is_integer() => {
            let magnitude = x.abs().powf(whole.to_float(Precision::Double));
            let is_odd = expect_integer(&vm.heap, power)?.is_odd();
            let result = call.float(&mut vm.heap, magnitude, precision)?;
            return if is_odd && x.is_sign_negative() { negate(vm, result) } else { Ok(result) };
        }
        (_, Some(whole)) if whole.is_integer() => {
            let power = expect_integer(&vm.heap, power)?.into_owned();
            return integer_power(vm, base, &power);
        }
        (_, Some(Real::Ratio(ratio))) if vm.settings.follows_clisp() => {
            let (top, bottom) = ratio.to_big().into_raw();
            let degree = bottom.to_u32();
            if let Some(root) = degree.map_or(Ok(None), |degree| clisp_root(vm, base, degree))? {
                return integer_power(vm, root, &top);
            }
        }
        _ => {}
    }
    let exponent = complex::to_floats(&mut vm.heap, call, power)?;
    if let (Some(real), Some(_)) = (Real::of(&vm.heap, base), Real::of(&vm.heap, power))
        && (!real.is_negative() || exponent.re.fract() == 0.0)
    {
        let (x, scale) = scaled_magnitude(real);
        let x = if real.is_negative() { -x } else { x };
        let result = x.powf(exponent.re)
            * if scale == 0 { 1.0 } else { (f64::from(scale) * exponent.re).exp2() };
        return call.float(&mut vm.heap, result, precision);
    }
    let result = (logarithm(&mut vm.heap, call, base)?.0 * exponent).exp();
    complex::from_floats(&mut vm.heap, call, result, precision)
}

builtins! {
    /// The square root of NUMBER, as a float: see ISQRT for an integer.
    "sqrt" (number) |vm| { sqrt(vm, number) }

    /// BASE raised to POWER. It is exact if BASE is rational and POWER is an integer.
    "expt" (base power) |vm| {
        if power == Value::fixnum(2) {
            return multiply(vm, base, base);
        }
        let small = base.as_fixnum().zip(power.as_index().and_then(|n| u32::try_from(n).ok()));
        let fixnum = small.and_then(|(base, power)| Value::try_fixnum(base.checked_pow(power)?));
        fixnum.map_or_else(|| expt(vm, base, power), Ok)
    }

    /// The logarithm of NUMBER to BASE, which defaults to e.
    "log" (number &optional base) |vm| {
        match base {
            Some(base) => log(vm, &[number, base]),
            None => log(vm, &[number]),
        }
    }
}
