//! Division with a whole quotient: `floor` and its family.

use dashu_int::IBig;
use num_integer::Integer;
use num_traits::Signed;
use smallvec::SmallVec;

use super::arithmetic::{ONE, Operator, ZERO};
use super::real::{Precision, Real, contagion, expect_exact, expect_integer};
use super::traps::Call;
use super::{digits, exact};
use runtime::builtins;
use runtime::value::{Heap, Result, Value};
use runtime::vm::Vm;

#[derive(Clone, Copy)]
enum Rounding {
    Floor,
    Ceiling,
    Truncate,
    Round,
}

impl Rounding {
    fn name(self) -> &'static str {
        match self {
            Rounding::Floor => "FLOOR",
            Rounding::Ceiling => "CEILING",
            Rounding::Truncate => "TRUNCATE",
            Rounding::Round => "ROUND",
        }
    }

    /// The quotient and remainder. The divisor is not zero.
    #[inline(always)]
    fn on_integers<N: Integer + Signed + Clone>(self, number: &N, divisor: &N) -> (N, N) {
        let (quotient, remainder) = number.div_rem(divisor);
        self.adjust(quotient, remainder, divisor)
    }

    /// Corrects a quotient that was rounded towards zero, and its remainder.
    #[inline(always)]
    fn adjust<N: Integer + Signed + Clone>(self, quotient: N, remainder: N, divisor: &N) -> (N, N) {
        let is_negative = remainder.is_negative() != divisor.is_negative();
        let goes_outward = !remainder.is_zero()
            && match self {
                Rounding::Floor => is_negative,
                Rounding::Ceiling => !is_negative,
                Rounding::Truncate => false,
                Rounding::Round => {
                    let (gone, left) = (remainder.abs(), divisor.abs() - remainder.abs());
                    gone > left || gone == left && quotient.is_odd()
                }
            };
        match (goes_outward, is_negative) {
            (false, _) => (quotient, remainder),
            (true, true) => (quotient - N::one(), remainder + divisor.clone()),
            (true, false) => (quotient + N::one(), remainder - divisor.clone()),
        }
    }

    /// As in SBCL, the quotient is rounded to the format first, and then made whole.
    fn on_floats(self, number: f64, divisor: f64, precision: Precision) -> (f64, f64) {
        let rounded = |x| precision.round(x);
        if matches!(self, Rounding::Round) && divisor == 1.0 {
            let quotient = number.round_ties_even() + 0.0;
            return (quotient, number - quotient);
        }
        let quotient = rounded(number / divisor).trunc() + 0.0;
        let remainder = rounded(number - rounded(quotient * divisor));
        let is_negative = (number < 0.0) != (divisor < 0.0);
        let step = match self {
            _ if remainder == 0.0 => 0.0,
            Rounding::Floor if is_negative => -1.0,
            Rounding::Ceiling if !is_negative => 1.0,
            Rounding::Round => {
                let (gone, half) = (remainder.abs(), divisor.abs() / 2.0);
                let goes_on = gone > half || gone == half && quotient % 2.0 != 0.0;
                if goes_on { (remainder / divisor).signum() } else { 0.0 }
            }
            _ => 0.0,
        };
        (quotient + step, rounded(remainder - step * divisor))
    }

    #[inline(always)]
    fn divide(self, heap: &mut Heap, number: Value, divisor: Value) -> Result<[Value; 2]> {
        match (number.as_fixnum(), divisor.as_fixnum()) {
            (Some(m), Some(n)) if n != 0 => {
                let (quotient, remainder) = self.on_integers(&m, &n);
                Ok([heap.small_integer(quotient.into()), Value::fixnum(remainder)])
            }
            _ => self.divide_in_general(heap, number, divisor),
        }
    }

    /// The remainder alone, for `Floor` or `Truncate`. It does not build a long quotient.
    #[inline(always)]
    fn remainder(self, heap: &mut Heap, number: Value, divisor: Value) -> Result {
        if let (Some(number), Some(by)) = (heap.bignum(number), divisor.as_fixnum())
            && by != 0
        {
            let remainder = digits::divide_by_digit(number, by.unsigned_abs(), |_, _| {}) as i64;
            return Ok(Value::fixnum(self.adjust(0, remainder, &by).1));
        }
        Ok(self.divide(heap, number, divisor)?[1])
    }

    fn divide_in_general(self, heap: &mut Heap, a: Value, b: Value) -> Result<[Value; 2]> {
        let operands = [a, b];
        let call = Call::new(self.name(), &operands);
        let (x, y) = (Real::expect(heap, a)?, Real::expect(heap, b)?);
        if y.is_zero() {
            return Err(call.division_by_zero(heap));
        }
        if let Some(precision) = contagion(x, y) {
            let (x, y) = (call.coerce(heap, a, precision)?, call.coerce(heap, b, precision)?);
            let (quotient, remainder) = self.on_floats(x, y, precision);
            let quotient = match Value::try_fixnum(quotient as i64) {
                Some(fixnum) if quotient.is_finite() => fixnum,
                _ => match IBig::try_from(quotient).ok() {
                    Some(whole) => heap.integer(whole),
                    None if x.is_finite() => return Err(call.overflow(heap, precision)),
                    None => return Err(call.invalid(heap)),
                },
            };
            return Ok([quotient, call.float(heap, remainder, precision)?]);
        }
        if let (Some(m), Some(n)) = (heap.as_i128(a), heap.as_i128(b)) {
            let (quotient, remainder) = self.on_integers(&m, &n);
            return Ok([heap.small_integer(quotient), heap.small_integer(remainder)]);
        }
        if let Real::Bignum(number) = x
            && let Some(divisor) = heap.as_i128(b)
            && let Ok(digit) = u64::try_from(divisor.unsigned_abs())
        {
            let mut quotient = SmallVec::<[u64; 16]>::from_elem(0, number.digits.len());
            let remainder = digits::divide_by_digit(number, digit, |at, it| quotient[at] = it);
            // Of the quotient, rounding needs to know only whether it is odd.
            let parity = (quotient[0] & 1).into();
            let (moved, remainder) = self.adjust(parity, remainder, &divisor);
            let is_negative = number.is_negative != (divisor < 0);
            let mut quotient = digits::integer(heap, is_negative, &quotient)?;
            if moved != parity {
                let step = heap.small_integer(moved - parity);
                quotient = Operator::Add.on_rationals(heap, quotient, step)?;
            }
            return Ok([quotient, heap.small_integer(remainder)]);
        }
        if let (Some((p, q)), Some((r, s))) = (x.small_fraction(), y.small_fraction()) {
            let (quotient, remainder) = self.on_integers(&(p * s), &(q * r));
            let remainder = exact::small_fraction(heap, remainder, q * s);
            return Ok([heap.small_integer(quotient), remainder]);
        }
        if x.is_integer() && y.is_integer() {
            let (m, n) = (expect_integer(heap, a)?, expect_integer(heap, b)?);
            let (quotient, remainder) = self.on_integers(&m, &n);
            return Ok([exact::integer(heap, quotient)?, heap.integer(remainder)]);
        }
        let (x, y) = (expect_exact(heap, a)?, expect_exact(heap, b)?);
        let (quotient, _) = self
            .on_integers(&(x.numerator() * y.denominator()), &(x.denominator() * y.numerator()));
        let quotient = exact::integer(heap, quotient)?;
        let whole = Operator::Multiply.on_rationals(heap, quotient, b)?;
        Ok([quotient, Operator::Subtract.on_rationals(heap, a, whole)?])
    }

    #[inline(always)]
    fn to_integer(self, vm: &mut Vm, number: Value, divisor: Option<Value>) -> Result {
        let results = self.divide(&mut vm.heap, number, divisor.unwrap_or(ONE))?;
        vm.values(&results)
    }

    fn to_float(self, vm: &mut Vm, number: Value, divisor: Option<Value>) -> Result {
        let operands = [number, divisor.unwrap_or(ONE)];
        let [quotient, remainder] = self.divide(&mut vm.heap, number, operands[1])?;
        let precision = Real::expect(&vm.heap, remainder)?.precision().unwrap_or(Precision::Single);
        let mut whole =
            Call::new(self.name(), &operands).coerce(&mut vm.heap, quotient, precision)?;
        if quotient == ZERO && !matches!(self, Rounding::Round) {
            let sign =
                |operand| Real::expect(&vm.heap, operand).map(|x| x.to_float(precision).signum());
            let is_exact = Real::expect(&vm.heap, remainder)?.precision().is_none();
            whole = if is_exact { 0.0 } else { 0.0 * sign(number)? * sign(operands[1])? };
        }
        let quotient = precision.value(&mut vm.heap, whole);
        vm.values(&[quotient, remainder])
    }
}

builtins! {
    /// NUMBER divided by DIVISOR and rounded down, and the remainder.
    "floor" (number &optional divisor) |vm| { Rounding::Floor.to_integer(vm, number, divisor) }

    /// NUMBER divided by DIVISOR and rounded up, and the remainder.
    "ceiling" (number &optional divisor) |vm| { Rounding::Ceiling.to_integer(vm, number, divisor) }

    /// NUMBER divided by DIVISOR and rounded towards zero, and the remainder.
    "truncate" (number &optional divisor) |vm| {
        Rounding::Truncate.to_integer(vm, number, divisor)
    }

    /// The integer nearest to NUMBER divided by DIVISOR, and the remainder. A tie goes to the even.
    "round" (number &optional divisor) |vm| { Rounding::Round.to_integer(vm, number, divisor) }

    /// Like FLOOR, but the quotient is a float.
    "ffloor" (number &optional divisor) |vm| { Rounding::Floor.to_float(vm, number, divisor) }

    /// Like CEILING, but the quotient is a float.
    "fceiling" (number &optional divisor) |vm| { Rounding::Ceiling.to_float(vm, number, divisor) }

    /// Like TRUNCATE, but the quotient is a float.
    "ftruncate" (number &optional divisor) |vm| { Rounding::Truncate.to_float(vm, number, divisor) }

    /// Like ROUND, but the quotient is a float.
    "fround" (number &optional divisor) |vm| { Rounding::Round.to_float(vm, number, divisor) }

    /// The remainder of FLOOR, which has the sign of DIVISOR.
    "mod" (number divisor) |heap| { Rounding::Floor.remainder(heap, number, divisor) }

    /// The remainder of TRUNCATE, which has the sign of NUMBER.
    "rem" (number divisor) |heap| { Rounding::Truncate.remainder(heap, number, divisor) }
}
