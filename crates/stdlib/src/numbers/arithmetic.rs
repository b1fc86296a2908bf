//! The four operations, over the whole tower.

use std::cmp::Ordering;

use super::complex;
use super::real::{Precision, Real, contagion, expect_exact, expect_integer, expect_number};
use super::traps::{Call, Trap};
use super::{digits, exact};
use runtime::builtins;
use runtime::value::{Heap, Result, Value};
use runtime::vm::fast;

pub(super) const ZERO: Value = Value::fixnum(0);
pub(super) const ONE: Value = Value::fixnum(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    fn name(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
        }
    }

    /// A double has enough bits that rounding this result to a single rounds correctly.
    #[inline(always)]
    fn on_floats(self, x: f64, y: f64) -> f64 {
        match self {
            Operator::Add => x + y,
            Operator::Subtract => x - y,
            Operator::Multiply => x * y,
            Operator::Divide => x / y,
        }
    }

    #[inline(always)]
    fn on_fixnums(self, m: i64, n: i64) -> Option<Value> {
        Value::try_fixnum(match self {
            Operator::Add => m + n,
            Operator::Subtract => m - n,
            Operator::Multiply => m.checked_mul(n)?,
            Operator::Divide => (m.checked_rem(n)? == 0).then(|| m / n)?,
        })
    }

    #[inline(always)]
    pub fn apply(self, heap: &mut Heap, a: Value, b: Value) -> Result {
        if let (Some(m), Some(n)) = (a.as_fixnum(), b.as_fixnum())
            && let Some(result) = self.on_fixnums(m, n)
        {
            return Ok(result);
        }
        if let Some(result) = digits::apply(heap, self, [a, b]) {
            return result;
        }
        self.apply_to_others(heap, a, b)
    }

    /// For operands that are not both integers, and for the quotient of two that are.
    #[inline(never)]
    fn apply_to_others(self, heap: &mut Heap, a: Value, b: Value) -> Result {
        if let Some(result) = fast::on_floats(heap, a, b, |x, y| self.on_floats(x, y)) {
            return Ok(result);
        }
        if let (Some(x), Some(y)) = (Real::of(heap, a), Real::of(heap, b))
            && (!heap.follows_clisp() || a != ZERO && b != ZERO)
        {
            if let Some(precision) = contagion(x, y) {
                let (x, y) = (x.to_float(precision), y.to_float(precision));
                let result = precision.round(self.on_floats(x, y));
                if result.is_finite() && y.is_finite() {
                    return Ok(precision.value(heap, result));
                }
            } else if self != Operator::Divide {
                return self.on_rationals(heap, a, b);
            }
        }
        self.apply_in_general(heap, a, b)
    }

    #[inline(never)]
    fn apply_in_general(self, heap: &mut Heap, a: Value, b: Value) -> Result {
        let operands = [expect_number(heap, a)?, expect_number(heap, b)?];
        let call = Call::new(self.name(), &operands);
        if self == Operator::Divide && complex::is_zero(heap, b)? {
            let is_undefined = complex::is_zero(heap, a)? && (a != ZERO || b != ZERO);
            let trap = if is_undefined { Trap::Invalid } else { Trap::DivideByZero };
            let has_float = operands.iter().any(|&operand| heap.as_float(operand).is_some());
            let are_real = operands.iter().all(|&operand| Real::of(heap, operand).is_some());
            match trap {
                _ if has_float && are_real && trap.is_masked(heap) => {}
                Trap::Invalid => return Err(call.invalid(heap)),
                _ => return Err(call.division_by_zero(heap)),
            }
        }
        let is_exactly_zero = match self {
            Operator::Multiply => a == ZERO || b == ZERO,
            _ => self == Operator::Divide && a == ZERO,
        };
        if is_exactly_zero && heap.follows_clisp() {
            return Ok(ZERO);
        }
        let (Some(x), Some(y)) = (Real::of(heap, a), Real::of(heap, b)) else {
            return complex::apply(heap, self, a, b);
        };
        match contagion(x, y) {
            Some(precision) => self.on_inexact(heap, call, precision),
            None => self.on_rationals(heap, a, b),
        }
    }

    fn on_inexact(self, heap: &mut Heap, call: Call, precision: Precision) -> Result {
        let x = call.coerce(heap, call.operands[0], precision)?;
        let y = call.coerce(heap, call.operands[1], precision)?;
        call.float(heap, self.on_floats(x, y), precision)
    }

    /// A divisor is not zero.
    pub fn on_rationals(self, heap: &mut Heap, a: Value, b: Value) -> Result {
        if let Some(result) = digits::apply(heap, self, [a, b]) {
            return result;
        }
        let (x, y) = (Real::expect(heap, a)?, Real::expect(heap, b)?);
        if let (Some((p, q)), Some((r, s))) = (x.small_fraction(), y.small_fraction()) {
            let (top, bottom) = match self {
                Operator::Add => (p * s + r * q, q * s),
                Operator::Subtract => (p * s - r * q, q * s),
                Operator::Multiply => (p * r, q * s),
                Operator::Divide => (p * s, q * r),
            };
            return Ok(exact::small_fraction(heap, top, bottom));
        }
        if x.is_integer() && y.is_integer() && self == Operator::Multiply {
            let result = expect_integer(heap, a)? * expect_integer(heap, b)?;
            return exact::integer(heap, result);
        }
        // These results are in lowest terms as they come.
        match (self, x, y) {
            (Operator::Add | Operator::Subtract, Real::Ratio(ratio), _) if y.is_integer() => {
                let [top, bottom] = ratio.parts;
                let whole = Operator::Multiply.on_rationals(heap, b, bottom)?;
                return self.on_rationals(heap, top, whole).map(|top| heap.ratio(top, bottom));
            }
            (Operator::Add, _, Real::Ratio(_)) if x.is_integer() => {
                return self.on_rationals(heap, b, a);
            }
            (Operator::Divide, Real::Fixnum(1), Real::Ratio(ratio)) if !y.is_negative() => {
                let [top, bottom] = ratio.parts;
                return Ok(heap.ratio(bottom, top));
            }
            _ => {}
        }
        let (x, y) = (expect_exact(heap, a)?, expect_exact(heap, b)?);
        let result = match self {
            Operator::Add => exact::sum(x, y),
            Operator::Subtract => exact::sum(x, -y),
            Operator::Multiply => exact::product(x, y),
            Operator::Divide => exact::quotient(x, y),
        };
        exact::rational(heap, result)
    }

    #[inline(always)]
    fn fold(self, heap: &mut Heap, first: Value, rest: &[Value]) -> Result {
        if rest.is_empty() {
            return expect_number(heap, first);
        }
        let mut result = first;
        for &next in rest {
            result = self.apply(heap, result, next)?;
        }
        Ok(result)
    }
}

pub fn add(heap: &mut Heap, a: Value, b: Value) -> Result {
    Operator::Add.apply(heap, a, b)
}

pub(crate) fn subtract(heap: &mut Heap, a: Value, b: Value) -> Result {
    Operator::Subtract.apply(heap, a, b)
}

pub(crate) fn multiply(heap: &mut Heap, a: Value, b: Value) -> Result {
    Operator::Multiply.apply(heap, a, b)
}

pub(super) fn divide(heap: &mut Heap, a: Value, b: Value) -> Result {
    Operator::Divide.apply(heap, a, b)
}

/// Unlike subtraction from zero, this changes the sign of a float zero.
pub(super) fn negate(heap: &mut Heap, number: Value) -> Result {
    if let Some((real, imaginary)) = complex::as_complex(heap, number) {
        let (real, imaginary) = (negate(heap, real)?, negate(heap, imaginary)?);
        return complex::new(heap, real, imaginary);
    }
    match Real::of(heap, number) {
        Some(Real::Float(x, precision)) => Ok(precision.value(heap, -x)),
        _ => subtract(heap, ZERO, number),
    }
}

pub(super) fn abs(heap: &mut Heap, number: Value) -> Result {
    match Real::of(heap, number) {
        Some(Real::Float(x, precision)) => Ok(precision.value(heap, x.abs())),
        Some(real) if real.is_negative() => negate(heap, number),
        Some(_) => Ok(number),
        None => complex::magnitude(heap, number),
    }
}

builtins! {
    /// The sum of the numbers; 0 if there are none.
    "+" (&rest numbers) |heap| {
        numbers.split_first().map_or(Ok(ZERO), |(&first, rest)| Operator::Add.fold(heap, first, rest))
    }

    /// The product of the numbers; 1 if there are none.
    "*" (&rest numbers) |heap| {
        let Some((&first, rest)) = numbers.split_first() else { return Ok(ONE) };
        Operator::Multiply.fold(heap, first, rest)
    }

    /// NUMBER minus each of the others; its negation if there are no others.
    "-" (number &rest more) |heap| {
        if more.is_empty() { negate(heap, number) } else { Operator::Subtract.fold(heap, number, more) }
    }

    /// NUMBER divided by each of the others; its reciprocal if there are no others.
    /// Integers that do not divide evenly give a ratio: see FLOOR for a whole quotient.
    "/" (number &rest more) |heap| {
        if more.is_empty() {
            return divide(heap, ONE, number);
        }
        Operator::Divide.fold(heap, number, more)
    }

    /// NUMBER plus one.
    "1+" (number) |heap| { add(heap, number, ONE) }

    /// NUMBER minus one.
    "1-" (number) |heap| { subtract(heap, number, ONE) }

    /// The distance of NUMBER from zero.
    "abs" (number) |heap| { abs(heap, number) }

    /// -1, 0 or 1 by the sign of NUMBER, in its own type; for a complex, its direction.
    "signum" (number) |heap| {
        match Real::of(heap, number) {
            _ if complex::is_zero(heap, number)? => Ok(number),
            Some(Real::Float(x, precision)) => Ok(precision.value(heap, x.signum())),
            Some(real) => Ok(Value::fixnum(real.sign().unwrap_or(Ordering::Equal) as i64)),
            None => {
                let magnitude = abs(heap, number)?;
                divide(heap, number, magnitude)
            }
        }
    }
}
