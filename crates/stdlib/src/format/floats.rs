//! `~F`, `~E`, `~G` and `~$`.

use super::decimal::Decimal;
use super::directive::Use;
use super::run::Formatter;
use crate::numbers::{Precision, Real};
use runtime::value::{Result, Value, sym};

/// The field that a number is written in.
#[derive(Clone, Copy)]
struct Field {
    sign: &'static str,
    width: Option<i64>,
    /// What fills the field if the number does not fit.
    overflow: Option<char>,
    pad: char,
}

impl Field {
    /// How many places fit after the point, beside `others` more characters.
    fn room(self, others: i64) -> Option<i64> {
        self.width.map(|width| width - self.sign.len() as i64 - 1 - others)
    }

    /// The places to write where none were asked for. A whole number gets a zero if that fits.
    fn free_places(self, number: &Decimal, suffix_length: i64) -> i64 {
        let room = self.room(number.point.max(0) + suffix_length);
        number.places().max((number.is_zero() || room.is_none_or(|room| room > 0)).into())
    }
}

/// How an exponent is written.
#[derive(Clone, Copy)]
struct Exponent {
    marker: char,
    digits: Option<i64>,
    /// How many digits come before the point.
    scale: i64,
}

impl Formatter<'_> {
    pub fn float(&mut self, used: &Use, argument: Value) -> Result<()> {
        let Some((x, precision)) = Real::of(&self.vm.heap, argument).and_then(finite_float) else {
            let width = used.count(if used.letter == '$' { 2 } else { 0 })?.unwrap_or(0);
            return self.unexpected(
                argument,
                10,
                width,
                if used.letter == '$' { 0 } else { width },
            );
        };
        let number = Decimal::shortest(x, precision);
        let plus = if used.at_sign { "+" } else { "" };
        let sign = if x.is_sign_negative() { "-" } else { plus };
        if used.letter == '$' {
            return self.monetary(used, number, sign);
        }
        let last = if used.letter == 'F' { 2 } else { 3 };
        let (width, places) = (self.size(used, 0)?, self.size(used, 1)?);
        let field =
            Field { sign, width, overflow: used.character(last + 1)?, pad: used.pad(last + 2)? };
        let scale = used.integer(last)?;
        self.vm.heap.reserve(scale.unwrap_or(0).unsigned_abs() as usize)?;
        let marker = used.character(6)?.unwrap_or_else(|| self.exponent_marker(precision));
        if used.letter != 'F' {
            let exponent =
                Exponent { marker, digits: self.size(used, 2)?, scale: scale.unwrap_or(1) };
            let write = if used.letter == 'E' { Self::exponential } else { Self::general };
            return write(self, number, field, places, exponent);
        }
        self.fixed(number.scaled(scale.unwrap_or(0)), field, places)
    }

    /// A parameter that says how many characters to write, if the heap could hold as many.
    fn size(&self, used: &Use, index: usize) -> Result<Option<i64>> {
        used.count(index)?
            .map(|count| self.vm.heap.reserve(count).map(|()| count as i64))
            .transpose()
    }

    fn exponent_marker(&self, precision: Precision) -> char {
        let default = self.vm.heap.special(sym::READ_DEFAULT_FLOAT_FORMAT);
        match (precision, matches!(default, sym::DOUBLE_FLOAT | sym::LONG_FLOAT)) {
            (Precision::Single, true) => 'f',
            (Precision::Double, false) => 'd',
            _ => 'e',
        }
    }

    /// Writes a number in its field. A zero before the point is left out if there is no room.
    fn fill(
        &mut self,
        field: Field,
        (whole, fraction): (String, String),
        suffix: &str,
    ) -> Result<()> {
        let length = whole.len() + fraction.len() + suffix.chars().count();
        let spare = field.room(length as i64).unwrap_or(i64::MAX);
        let has_zero = whole.is_empty() && (spare > 0 || fraction.is_empty());
        let width = field.width.unwrap_or(0) as usize;
        if let Some(overflow) = field.overflow.filter(|_| spare < has_zero.into()) {
            return self.repeat(overflow, width);
        }
        let text = [field.sign, if has_zero { "0" } else { &whole }, ".", &fraction, suffix];
        self.output.push_right(&self.vm.heap, &text.concat(), width, field.pad)
    }

    fn fixed(&mut self, number: Decimal, field: Field, places: Option<i64>) -> Result<()> {
        // As in SBCL, a field too narrow for any digit puts no limit on them.
        let room = field.room(number.point.max(0)).filter(|_| field.room(1) >= Some(0));
        let number = match places.or(room) {
            Some(limit) => number.rounded(limit.max(0)),
            None => number,
        };
        let places = places.unwrap_or(field.free_places(&number, 0));
        self.fill(field, number.split(places), "")
    }

    fn exponential(
        &mut self,
        number: Decimal,
        field: Field,
        places: Option<i64>,
        Exponent { marker, digits, scale }: Exponent,
    ) -> Result<()> {
        let suffix = |power: i64| {
            let magnitude = power.unsigned_abs().to_string();
            let zeros = "0".repeat((digits.unwrap_or(0) as usize).saturating_sub(magnitude.len()));
            format!("{marker}{}{zeros}{magnitude}", if power < 0 { '-' } else { '+' })
        };
        let mut power = if number.is_zero() { 0 } else { number.point - scale };
        // At least one digit is significant, whatever was asked for.
        let fewest = (1 - scale).max(0);
        let places = places.map(|d| if scale > 0 { d - scale + 1 } else { d }.max(fewest));
        let room = field.room(scale.max(0) + suffix(power).chars().count() as i64);
        let mut mantissa = number.scaled(-power);
        if let Some(limit) = places.or(room) {
            mantissa = mantissa.rounded(limit.max(fewest));
        }
        if !mantissa.is_zero() && mantissa.point > scale {
            (mantissa, power) = (mantissa.scaled(-1), power + 1);
        }
        let is_too_long = digits.is_some_and(|e| power.unsigned_abs().to_string().len() as i64 > e);
        if let (true, Some(overflow), Some(width)) = (is_too_long, field.overflow, field.width) {
            return self.repeat(overflow, width as usize);
        }
        let suffix = suffix(power);
        let places = places.unwrap_or(field.free_places(&mantissa, suffix.chars().count() as i64));
        self.fill(field, mantissa.split(places), &suffix)
    }

    fn general(
        &mut self,
        number: Decimal,
        field: Field,
        places: Option<i64>,
        exponent: Exponent,
    ) -> Result<()> {
        let magnitude = if number.is_zero() { 1 } else { number.point };
        let needed = number.places() + number.point.max(0);
        let significant = places.unwrap_or(needed.max(magnitude.min(7)));
        if !(0..=significant).contains(&magnitude) {
            return self.exponential(number, field, Some(significant), exponent);
        }
        let blanks = exponent.digits.unwrap_or(2) + 2;
        let field = Field { width: field.width.map(|width| (width - blanks).max(0)), ..field };
        self.fixed(number, field, Some(significant - magnitude))?;
        self.repeat(' ', blanks as usize)
    }

    fn monetary(&mut self, used: &Use, number: Decimal, sign: &str) -> Result<()> {
        let places = self.size(used, 0)?.unwrap_or(2);
        let (whole, fraction) = number.rounded(places).split(places);
        let zeros = (self.size(used, 1)?.unwrap_or(1) as usize).saturating_sub(whole.len());
        let (before_padding, after_padding) = if used.colon { (sign, "") } else { ("", sign) };
        let text = [after_padding, &"0".repeat(zeros), &whole, ".", &fraction].concat();
        let width = used.count(2)?.unwrap_or(0).saturating_sub(before_padding.len());
        self.output.push(before_padding);
        self.output.push_right(&self.vm.heap, &text, width, used.pad(3)?)
    }
}

/// The float that is printed for a real. A rational is a single, unless it is out of their range.
fn finite_float(real: Real) -> Option<(f64, Precision)> {
    let fits_single = || real.is_zero() || (real.to_float(Precision::Single) as f32).is_normal();
    let format = || if fits_single() { Precision::Single } else { Precision::Double };
    let precision = real.precision().unwrap_or_else(format);
    Some((real.to_float(precision), precision)).filter(|(x, _)| x.is_finite())
}
