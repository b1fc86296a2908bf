//! The four operations, over the whole tower.

use std::cmp::Ordering;

use super::complex;
use super::exact;
use super::real::{Precision, Real, contagion, expect_exact, expect_integer, expect_number};
use super::traps::Call;
use crate::value::{Heap, Result, Value};
use crate::vm::{Vm, builtins};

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
    pub fn apply(self, vm: &mut Vm, a: Value, b: Value) -> Result {
        match (Real::of(&vm.heap, a), Real::of(&vm.heap, b)) {
            (Some(Real::Fixnum(m)), Some(Real::Fixnum(n))) => {
                if let Some(result) = self.on_fixnums(m, n) {
                    return Ok(result);
                }
            }
            (Some(x), Some(y)) if a != ZERO && b != ZERO => {
                if let Some(precision) = contagion(x, y) {
                    let (x, y) = (x.to_float(precision), y.to_float(precision));
                    let result = precision.round(self.on_floats(x, y));
                    if result.is_finite() && y.is_finite() {
                        return Ok(precision.value(&mut vm.heap, result));
                    }
                }
            }
            _ => {}
        }
        self.apply_in_general(vm, a, b)
    }

    #[inline(never)]
    fn apply_in_general(self, vm: &mut Vm, a: Value, b: Value) -> Result {
        let operands = [expect_number(&vm.heap, a)?, expect_number(&vm.heap, b)?];
        let call = Call::new(self.name(), &operands);
        if self == Operator::Divide && complex::is_zero(&vm.heap, b)? {
            let is_undefined = complex::is_zero(&vm.heap, a)? && (a != ZERO || b != ZERO);
            return Err(if is_undefined {
                call.invalid(&mut vm.heap)
            } else {
                call.division_by_zero(&mut vm.heap)
            });
        }
        let is_exactly_zero = match self {
            Operator::Multiply => a == ZERO || b == ZERO,
            _ => self == Operator::Divide && a == ZERO,
        };
        if is_exactly_zero && vm.settings.follows_clisp() {
            return Ok(ZERO);
        }
        let (Some(x), Some(y)) = (Real::of(&vm.heap, a), Real::of(&vm.heap, b)) else {
            return complex::apply(vm, self, a, b);
        };
        match contagion(x, y) {
            Some(precision) => self.on_inexact(&mut vm.heap, call, precision),
            None => self.on_rationals(&mut vm.heap, a, b),
        }
    }

    fn on_inexact(self, heap: &mut Heap, call: Call, precision: Precision) -> Result {
        let x = call.coerce(heap, call.operands[0], precision)?;
        let y = call.coerce(heap, call.operands[1], precision)?;
        call.float(heap, self.on_floats(x, y), precision)
    }

    /// A divisor is not zero.
    pub fn on_rationals(self, heap: &mut Heap, a: Value, b: Value) -> Result {
        let small = heap.as_i128(a).zip(heap.as_i128(b)).and_then(|(m, n)| match self {
            Operator::Add => m.checked_add(n),
            Operator::Subtract => m.checked_sub(n),
            Operator::Multiply => m.checked_mul(n),
            Operator::Divide => None,
        });
        if let Some(result) = small {
            return Ok(heap.small_integer(result));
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
        if x.is_integer() && y.is_integer() && self != Operator::Divide {
            let (m, n) = (expect_integer(heap, a)?, expect_integer(heap, b)?);
            let result = match self {
                Operator::Add => &*m + &*n,
                Operator::Subtract => &*m - &*n,
                _ => &*m * &*n,
            };
            return exact::integer(heap, result);
        }
        let (x, y) = (expect_exact(heap, a)?, expect_exact(heap, b)?);
        let result = match self {
            Operator::Add => exact::sum(heap, &x, &y),
            Operator::Subtract => exact::sum(heap, &x, &-&*y),
            Operator::Multiply => exact::product(heap, &x, &y),
            Operator::Divide => exact::product(heap, &x, &y.recip()),
        }?;
        exact::rational(heap, result)
    }

    #[inline(always)]
    fn fold(self, vm: &mut Vm, first: Value, rest: &[Value]) -> Result {
        if rest.is_empty() {
            return expect_number(&vm.heap, first);
        }
        rest.iter().try_fold(first, |result, &next| self.apply(vm, result, next))
    }
}

pub(crate) fn add(vm: &mut Vm, a: Value, b: Value) -> Result {
    Operator::Add.apply(vm, a, b)
}

pub(crate) fn subtract(vm: &mut Vm, a: Value, b: Value) -> Result {
    Operator::Subtract.apply(vm, a, b)
}

pub(crate) fn multiply(vm: &mut Vm, a: Value, b: Value) -> Result {
    Operator::Multiply.apply(vm, a, b)
}

pub(super) fn divide(vm: &mut Vm, a: Value, b: Value) -> Result {
    Operator::Divide.apply(vm, a, b)
}

/// Unlike subtraction from zero, this changes the sign of a float zero.
pub(super) fn negate(vm: &mut Vm, number: Value) -> Result {
    if let Some((real, imaginary)) = complex::as_complex(&vm.heap, number) {
        let (real, imaginary) = (negate(vm, real)?, negate(vm, imaginary)?);
        return complex::new(&mut vm.heap, real, imaginary);
    }
    match Real::of(&vm.heap, number) {
        Some(Real::Float(x, precision)) => Ok(precision.value(&mut vm.heap, -x)),
        _ => subtract(vm, ZERO, number),
    }
}

pub(super) fn abs(vm: &mut Vm, number: Value) -> Result {
    match Real::of(&vm.heap, number) {
        Some(Real::Float(x, precision)) => Ok(precision.value(&mut vm.heap, x.abs())),
        Some(real) if real.is_negative() => negate(vm, number),
        Some(_) => Ok(number),
        None => complex::magnitude(vm, number),
    }
}

builtins! {
    /// The sum of the numbers; 0 if there are none.
    "+" (&rest numbers) |vm| {
        numbers.split_first().map_or(Ok(ZERO), |(&first, rest)| Operator::Add.fold(vm, first, rest))
    }

    /// The product of the numbers; 1 if there are none.
    "*" (&rest numbers) |vm| {
        let Some((&first, rest)) = numbers.split_first() else { return Ok(ONE) };
        Operator::Multiply.fold(vm, first, rest)
    }

    /// NUMBER minus each of the others; its negation if there are no others.
    "-" (number &rest more) |vm| {
        if more.is_empty() { negate(vm, number) } else { Operator::Subtract.fold(vm, number, more) }
    }

    /// NUMBER divided by each of the others; its reciprocal if there are no others.
    /// Integers that do not divide evenly give a ratio: see FLOOR for a whole quotient.
    "/" (number &rest more) |vm| {
        if more.is_empty() {
            return divide(vm, ONE, number);
        }
        Operator::Divide.fold(vm, number, more)
    }

    /// NUMBER plus one.
    "1+" (number) |vm| { add(vm, number, ONE) }

    /// NUMBER minus one.
    "1-" (number) |vm| { subtract(vm, number, ONE) }

    /// The distance of NUMBER from zero.
    "abs" (number) |vm| { abs(vm, number) }

    /// -1, 0 or 1 by the sign of NUMBER, in its own type; for a complex, its direction.
    "signum" (number) |vm| {
        match Real::of(&vm.heap, number) {
            _ if complex::is_zero(&vm.heap, number)? => Ok(number),
            Some(Real::Float(x, precision)) => Ok(precision.value(&mut vm.heap, x.signum())),
            Some(real) => Ok(Value::fixnum(real.sign().unwrap_or(Ordering::Equal) as i64)),
            None => {
                let magnitude = abs(vm, number)?;
                divide(vm, number, magnitude)
            }
        }
    }
}
