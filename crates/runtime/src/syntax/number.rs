//! The syntax of numbers.

use dashu_int::IBig;
use dashu_ratio::RBig;
use nom::branch::alt;
use nom::bytes::complete::take_while1;
use nom::character::complete::{char, digit0, digit1, one_of};
use nom::combinator::{all_consuming, opt, recognize};
use nom::sequence::{separated_pair, terminated};
use nom::{IResult, Parser};

use crate::value::{Heap, Value, sym};

/// A token that spells a number.
pub(super) enum Numeral<'a> {
    Integer { digits: &'a str, radix: u32 },
    Ratio { numerator: &'a str, denominator: &'a str, radix: u32 },
    Float { mantissa: &'a str, exponent: Option<(char, &'a str)> },
}

#[derive(Debug, thiserror::Error)]
pub(super) enum NumeralError {
    #[error("has a denominator of zero")]
    ZeroDenominator,
    #[error("is too large for its kind of float")]
    Overflow,
    #[error("is too small for its kind of float")]
    Underflow,
    #[error("has too many digits")]
    TooLong,
}

type Parsed<'a, Output> = IResult<&'a str, Output, ()>;

/// Converting more digits than this would take too long to go uninterrupted.
const MOST_DIGITS: usize = 1_000_000;

fn sign(text: &str) -> Parsed<'_, Option<char>> {
    opt(one_of("+-")).parse(text)
}

fn float(text: &str) -> Parsed<'_, Numeral<'_>> {
    let exponent = || (one_of("esfdlESFDL"), recognize((sign, digit1)));
    let with_fraction = (recognize((sign, digit0, char('.'), digit1)), opt(exponent()));
    let whole = (recognize((sign, digit1, opt(char('.')))), exponent().map(Some));
    alt((with_fraction, whole))
        .map(|(mantissa, exponent)| Numeral::Float { mantissa, exponent })
        .parse(text)
}

impl Numeral<'_> {
    pub fn parse(token: &str, radix: u32) -> Option<Numeral<'_>> {
        if !token.starts_with(|first: char| first.is_digit(radix.max(10)) || "+-.".contains(first))
        {
            return None;
        }
        let digits = || take_while1(move |digit: char| digit.is_digit(radix));
        let signed = || recognize((sign, digits()));
        let decimal = terminated(recognize((sign, digit1)), char('.'));
        let ratio = separated_pair(signed(), char('/'), digits());
        let mut numeral = alt((
            all_consuming(signed()).map(|digits| Numeral::Integer { digits, radix }),
            all_consuming(decimal).map(|digits| Numeral::Integer { digits, radix: 10 }),
            all_consuming(ratio).map(|(numerator, denominator)| Numeral::Ratio {
                numerator,
                denominator,
                radix,
            }),
            all_consuming(float),
        ));
        numeral.parse(token).ok().map(|(_, numeral)| numeral)
    }

    pub fn value(&self, heap: &mut Heap) -> Result<Value, NumeralError> {
        match *self {
            Numeral::Integer { digits, radix } => {
                let small = i64::from_str_radix(digits, radix).ok().and_then(Value::try_fixnum);
                small.map_or_else(|| Ok(heap.integer(integer(digits, radix)?)), Ok)
            }
            Numeral::Ratio { numerator, denominator, radix } => {
                let denominator = integer(denominator, radix)?;
                if denominator.is_zero() {
                    return Err(NumeralError::ZeroDenominator);
                }
                let reduced = RBig::from_parts_signed(integer(numerator, radix)?, denominator);
                Ok(heap.rational(reduced.relax()))
            }
            Numeral::Float { mantissa, exponent } => {
                let (marker, power) = exponent.unwrap_or(('e', "0"));
                let is_double = match marker.to_ascii_lowercase() {
                    'e' => doubles_are_default(heap),
                    marker => marker == 'd' || marker == 'l',
                };
                let text = format!("{mantissa}e{power}");
                let single = text.parse::<f32>().unwrap_or_default();
                let float =
                    if is_double { text.parse().unwrap_or_default() } else { single.into() };
                if f64::is_infinite(float) {
                    Err(NumeralError::Overflow)
                } else if float == 0.0 && mantissa.contains(|digit| ('1'..='9').contains(&digit)) {
                    Err(NumeralError::Underflow)
                } else {
                    Ok(if is_double { heap.double(float) } else { single.into() })
                }
            }
        }
    }
}

fn integer(digits: &str, radix: u32) -> Result<IBig, NumeralError> {
    let parsed = (digits.len() <= MOST_DIGITS).then(|| IBig::from_str_radix(digits, radix).ok());
    parsed.flatten().ok_or(NumeralError::TooLong)
}

pub(super) fn doubles_are_default(heap: &Heap) -> bool {
    matches!(heap.special(sym::READ_DEFAULT_FLOAT_FORMAT), sym::DOUBLE_FLOAT | sym::LONG_FLOAT)
}

/// The value of `*read-base*` or `*print-base*`, or ten if it is not a radix.
pub(super) fn radix_in(heap: &Heap, variable: Value) -> u32 {
    heap.special(variable).as_index().filter(|radix| (2..=36).contains(radix)).unwrap_or(10) as u32
}
