//! Making floats, taking them apart, and the constants that describe them.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use num_traits::Signed;

use super::real::{Precision, Real, expect_exact, expect_float, expect_integer};
use super::traps::Call;
use runtime::builtins;
use runtime::value::{Heap, Result, Value};
use runtime::vm::Vm;

/// The exponent of the lowest bit that a float of this format can have.
fn least_exponent(precision: Precision) -> i32 {
    let normal = if precision == Precision::Single { f32::MIN_EXP } else { f64::MIN_EXP };
    normal - precision.digits() as i32
}

pub(super) fn define_constants(vm: &mut Vm) {
    let pi = vm.heap.double(std::f64::consts::PI);
    vm.define_constant("pi", pi);
    for (precision, most, names) in [
        (Precision::Single, f32::MAX.into(), ["short-float", "single-float"]),
        (Precision::Double, f64::MAX, ["double-float", "long-float"]),
    ] {
        let digits = precision.digits() as i32;
        let least = libm::ldexp(1.0, least_exponent(precision));
        let normalized = libm::ldexp(least, digits - 1);
        let epsilon = libm::ldexp(1.0 + libm::ldexp(1.0, 1 - digits), -digits);
        for (prefix, suffix, x) in [
            ("most-positive-", "", most),
            ("most-negative-", "", -most),
            ("least-positive-", "", least),
            ("least-negative-", "", -least),
            ("least-positive-normalized-", "", normalized),
            ("least-negative-normalized-", "", -normalized),
            ("", "-epsilon", epsilon),
            ("", "-negative-epsilon", epsilon / 2.0),
            ("ext:", "-positive-infinity", f64::INFINITY),
            ("ext:", "-negative-infinity", f64::NEG_INFINITY),
        ] {
            let value = precision.value(&mut vm.heap, x);
            for name in names {
                vm.define_constant(&[prefix, name, suffix].concat(), value);
            }
        }
    }
}

/// A finite float, as `sign * significand * 2^exponent`.
struct Decoded {
    sign: f64,
    significand: i64,
    exponent: i32,
    precision: Precision,
}

impl Decoded {
    fn of(heap: &Heap, float: Value) -> Result<Decoded> {
        let (x, precision) = expect_float(heap, float)?;
        if !x.is_finite() {
            expect_exact(heap, float)?;
        }
        let lowest_bit = libm::frexp(x).1 - precision.digits() as i32;
        let exponent = if x == 0.0 { 0 } else { lowest_bit.max(least_exponent(precision)) };
        let significand = libm::ldexp(x.abs(), -exponent) as i64;
        Ok(Decoded { sign: x.signum(), significand, exponent, precision })
    }

    /// The simplest rational that is nearer to this float than to its neighbours.
    fn simplest_rational(&self) -> RBig {
        let significand = IBig::from(self.sign as i64 * self.significand);
        if let Ok(exponent) = usize::try_from(self.exponent) {
            return (significand << exponent).into();
        }
        let scale = UBig::ONE << (1 - self.exponent) as usize;
        let bound = |offset: i8| RBig::from_parts(&significand * 2_u8 + offset, scale.clone());
        RBig::simplest_in(bound(-1), bound(1))
    }
}

builtins! {
    /// NUMBER as a float of the same format as PROTOTYPE. Without one, a float stays as it is and
    /// a rational becomes a single float.
    "float" (number &optional prototype) |heap| {
        let precision = match prototype {
            Some(prototype) => expect_float(heap, prototype)?.1,
            None => Real::expect(heap, number)?.precision().unwrap_or(Precision::Single),
        };
        let x = Call::new("FLOAT", &[number]).coerce(heap, number, precision)?;
        Ok(precision.value(heap, x))
    }

    /// The rational that is exactly equal to NUMBER.
    "rational" (number) |heap| {
        let exact = expect_exact(heap, number)?;
        Ok(heap.rational(exact))
    }

    /// The simplest rational that NUMBER stands for, given the precision of its format.
    "rationalize" (number) |heap| {
        if Real::expect(heap, number)?.precision().is_none() {
            return Ok(number);
        }
        let simplest = Decoded::of(heap, number)?.simplest_rational();
        Ok(heap.rational(simplest.relax()))
    }

    /// The significand of FLOAT (from 1/2 up to 1), its exponent of two, and its sign.
    "decode-float" (float) |vm| {
        let Decoded { sign, precision, .. } = Decoded::of(&vm.heap, float)?;
        let (fraction, exponent) = libm::frexp(expect_float(&vm.heap, float)?.0.abs());
        let (fraction, sign) = (precision.value(&mut vm.heap, fraction), precision.value(&mut vm.heap, sign));
        vm.values(&[fraction, Value::fixnum(exponent.into()), sign])
    }

    /// The significand of FLOAT, its exponent of two, and its sign, all as integers.
    "integer-decode-float" (float) |vm| {
        let Decoded { sign, significand, exponent, .. } = Decoded::of(&vm.heap, float)?;
        vm.values(&[significand, exponent.into(), sign as i64].map(Value::fixnum))
    }

    /// FLOAT times two to the power INTEGER.
    "scale-float" (float integer) |heap| {
        let (x, precision) = expect_float(heap, float)?;
        let power = expect_integer(heap, integer)?;
        let beyond_range = if power.is_negative() { i32::MIN } else { i32::MAX };
        let power = i32::try_from(&power).unwrap_or(beyond_range);
        Call::new("SCALE-FLOAT", &[float, integer]).float(heap, libm::ldexp(x, power), precision)
    }

    /// The base of the representation of FLOAT, which is 2.
    "float-radix" (float) |heap| { expect_float(heap, float).map(|_| Value::fixnum(2)) }

    /// MAGNITUDE, which defaults to one, with the sign of FLOAT.
    "float-sign" (float &optional magnitude) |heap| {
        let (x, precision) = expect_float(heap, float)?;
        let (size, format) = magnitude.map_or(Ok((1.0, precision)), |y| expect_float(heap, y))?;
        Ok(precision.max(format).value(heap, size.copysign(x)))
    }

    /// How many bits the significand has in the format of FLOAT.
    "float-digits" (float) |heap| { Ok(Value::fixnum(expect_float(heap, float)?.1.digits().into())) }

    /// How many significant bits FLOAT has: 0 for a zero, and fewer than usual for a tiny one.
    "float-precision" (float) |heap| {
        let significand = Decoded::of(heap, float)?.significand;
        Ok(Value::fixnum((i64::BITS - significand.leading_zeros()).into()))
    }
}
