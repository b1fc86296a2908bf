//! Functions of integers and ratios.

use dashu_int::IBig;
use dashu_int::ops::SquareRoot;
use num_integer::Integer;

use super::arithmetic::{ONE, ZERO, abs, divide, multiply};
use super::exact;
use super::real::{Real, expect_integer, expect_natural};
use crate::characters::expect_radix;
use crate::sequences::bounds;
use runtime::builtins;
use runtime::value::{Error, Heap, NIL, Result, Value};
use runtime::vm::Vm;

pub(super) fn define_constants(vm: &mut Vm) {
    vm.define_constant("most-positive-fixnum", Value::fixnum(Value::MOST_POSITIVE_FIXNUM));
    vm.define_constant("most-negative-fixnum", Value::fixnum(Value::MOST_NEGATIVE_FIXNUM));
}

#[inline]
fn is_even(heap: &Heap, integer: Value) -> Result<bool> {
    let lowest = (integer.as_fixnum().map(i64::cast_unsigned))
        .or_else(|| heap.bignum(integer).map(|n| n.digits[0]));
    lowest.map(|n| n.is_multiple_of(2)).ok_or_else(|| Error::wrong_type(integer, "integer"))
}

fn gcd(heap: &mut Heap, a: Value, b: Value) -> Result {
    if let (Some(m), Some(n)) = (a.as_fixnum(), b.as_fixnum()) {
        return Ok(heap.small_integer(m.gcd(&n).into()));
    }
    let common = expect_integer(heap, a)?.gcd(&expect_integer(heap, b)?);
    exact::integer(heap, common)
}

fn lcm(heap: &mut Heap, a: Value, b: Value) -> Result {
    let common = gcd(heap, a, b)?;
    if common == ZERO {
        return Ok(ZERO);
    }
    let factor = divide(heap, a, common)?;
    let multiple = multiply(heap, factor, b)?;
    abs(heap, multiple)
}

/// The numerator and denominator; `None` for an integer.
fn ratio_parts(heap: &Heap, rational: Value) -> Result<Option<[Value; 2]>> {
    match Real::of(heap, rational) {
        Some(Real::Ratio(ratio)) => Ok(Some(ratio.parts)),
        Some(Real::Fixnum(_) | Real::Bignum(_)) => Ok(None),
        _ => Err(Error::wrong_type(rational, "rational")),
    }
}

fn from_digits(heap: &mut Heap, digits: &str, radix: u32, sign: i64) -> Result {
    if let Ok(n) = i64::from_str_radix(digits, radix) {
        return Ok(heap.small_integer((n * sign).into()));
    }
    let significant = digits.trim_start_matches('0');
    exact::check_size(((significant.len() - 1) as f64 * f64::from(radix).log2()) as u64)?;
    exact::integer(heap, IBig::from_str_radix(significant, radix).unwrap_or_default() * sign)
}

builtins! {
    /// Whether INTEGER is divisible by two.
    "evenp" (integer) |heap| { Ok(is_even(heap, integer)?.into()) }

    /// Whether INTEGER is not divisible by two.
    "oddp" (integer) |heap| { Ok((!is_even(heap, integer)?).into()) }

    /// The greatest common divisor of the integers; 0 if there are none.
    "gcd" (&rest integers) |heap| { integers.iter().try_fold(ZERO, |a, &b| gcd(heap, a, b)) }

    /// The least common multiple of the integers; 1 if there are none.
    "lcm" (&rest integers) |heap| { integers.iter().try_fold(ONE, |a, &b| lcm(heap, a, b)) }

    /// The greatest integer whose square is at most NATURAL.
    "isqrt" (natural) |heap| {
        if let Some(n) = natural.as_index() {
            return Ok(n.isqrt().into());
        }
        let root = expect_natural(heap, natural)?.sqrt();
        Ok(heap.integer(root))
    }

    /// The numerator of RATIONAL in lowest terms.
    "numerator" (rational) |heap| {
        Ok(ratio_parts(heap, rational)?.map_or(rational, |[top, _]| top))
    }

    /// The denominator of RATIONAL in lowest terms, which is positive.
    "denominator" (rational) |heap| {
        Ok(ratio_parts(heap, rational)?.map_or(ONE, |[_, bottom]| bottom))
    }

    /// The integer written in STRING, and the index where reading stopped.
    /// With JUNK-ALLOWED, other text ends the number, and no digits at all give NIL.
    "parse-integer" (string &key start end radix junk_allowed) |vm| {
        let items = vm.heap.string_items(string).ok_or_else(|| Error::wrong_type(string, "string"))?;
        let (range, radix) = (bounds(&vm.heap, string, start, end)?, expect_radix(radix)?);
        let at = |index: usize| items[..range.end].get(index).map(|item| item.to_char());
        let after_blanks = |from: usize| {
            let is_blank = |index: &usize| at(*index).is_some_and(|c| c.is_ascii_whitespace());
            from + (from..).take_while(is_blank).count()
        };
        let mut index = after_blanks(range.start);
        let sign = if at(index) == Some('-') { -1 } else { 1 };
        index += usize::from(matches!(at(index), Some('-' | '+')));
        let digits: String = (index..).map_while(|i| at(i).filter(|c| c.is_digit(radix))).collect();
        index += digits.len();
        if junk_allowed.is_none_or(Value::is_nil) {
            index = after_blanks(index);
            if let Some(junk) = at(index) {
                let control = "~S is not an integer: it has ~S at index ~D.";
                return Err(Error::new("PARSE-ERROR", control, &[string, junk.into(), index.into()])
                    .with_help("with :junk-allowed t, parse-integer stops at the first non-digit"));
            }
            if digits.is_empty() {
                let control = "~S is not an integer: it has no digits.";
                return Err(Error::new("PARSE-ERROR", control, &[string]));
            }
        }
        let integer = if digits.is_empty() { NIL } else { from_digits(&mut vm.heap, &digits, radix, sign)? };
        vm.values(&[integer, index.into()])
    }
}
