//! The conditions that arithmetic signals.

use super::real::{Precision, Real};
use runtime::value::{Error, Heap, Result, Value, sym};

/// An error that `with-float-traps-masked` can turn into an infinity or a NaN.
#[derive(Clone, Copy)]
pub(super) enum Trap {
    Overflow,
    Invalid,
    DivideByZero,
}

impl Trap {
    pub fn is_masked(self, heap: &Heap) -> bool {
        let name = match self {
            Trap::Overflow => "OVERFLOW",
            Trap::Invalid => "INVALID",
            Trap::DivideByZero => "DIVIDE-BY-ZERO",
        };
        let mut masked = heap.elements(heap.special(sym::MASKED_FLOAT_TRAPS));
        masked.any(|trap| heap.keyword_name(trap) == Some(name))
    }
}

/// The call that is being computed, for a condition to report.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// The function's name, in upper case.
    pub name: &'static str,
    pub operands: &'a [Value],
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new(name: &'static str, operands: &'a [Value]) -> Call<'a> {
        Call { name, operands }
    }

    #[cold]
    fn error(self, heap: &mut Heap, class: &'static str, control: String) -> Error {
        let (operation, operands) = (heap.system_symbol(self.name), heap.list(self.operands));
        let form = heap.cons(operation, operands);
        Error::new(class, control, &[form])
            .with_slot("OPERATION", operation)
            .with_slot("OPERANDS", operands)
    }

    pub fn division_by_zero(self, heap: &mut Heap) -> Error {
        self.error(heap, "DIVISION-BY-ZERO", "Division by zero in ~S.".into())
    }

    pub fn invalid(self, heap: &mut Heap) -> Error {
        self.error(heap, "FLOATING-POINT-INVALID-OPERATION", "~S has no defined value.".into())
    }

    pub fn overflow(self, heap: &mut Heap, precision: Precision) -> Error {
        let control = format!("~S is too big for a {}.", precision.type_name());
        let error = self.error(heap, "FLOATING-POINT-OVERFLOW", control);
        match precision {
            Precision::Single => error.with_help("a double-float, such as 1d0, reaches 1d308"),
            Precision::Double => error,
        }
    }

    /// The float that the call gives. An infinity or NaN is an error, unless an operand was one
    /// or its trap is masked.
    #[inline]
    pub fn float(self, heap: &mut Heap, x: f64, precision: Precision) -> Result {
        let x = precision.round(x);
        if !x.is_finite() {
            self.check_special(heap, x, precision)?;
        }
        Ok(precision.value(heap, x))
    }

    #[cold]
    fn check_special(self, heap: &mut Heap, x: f64, precision: Precision) -> Result<()> {
        let any_operand = |test: fn(Real) -> bool| {
            self.operands.iter().filter_map(|&operand| Real::of(heap, operand)).any(test)
        };
        if x.is_nan() && !any_operand(|real| real.sign().is_none()) {
            if Trap::Invalid.is_masked(heap) { Ok(()) } else { Err(self.invalid(heap)) }
        } else if any_operand(|real| !real.is_finite())
            || Trap::Overflow.is_masked(heap)
            || (Trap::DivideByZero.is_masked(heap) && any_operand(|real| real.is_zero()))
        {
            Ok(())
        } else {
            Err(self.overflow(heap, precision))
        }
    }

    /// A real operand as a float.
    #[inline]
    pub fn coerce(self, heap: &mut Heap, operand: Value, precision: Precision) -> Result<f64> {
        let real = Real::expect(heap, operand)?;
        let x = real.to_float(precision);
        if x.is_finite() || !real.is_finite() { Ok(x) } else { Err(self.overflow(heap, precision)) }
    }
}
