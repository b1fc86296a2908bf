//! The decimal digits of a float, and their rounding.

use std::cmp::Ordering;

use crate::numbers::Precision;

/// Enough digits to write any double exactly.
const EXACT_DIGITS: usize = 770;

/// The number `0.DIGITS * 10^point`, which is not negative.
#[derive(Clone)]
pub(super) struct Decimal {
    /// No zero leads or trails, so the number zero has none.
    digits: String,
    pub point: i64,
    /// The magnitude of the float that the digits stand for, which settles a seeming tie.
    float: f64,
}

impl Decimal {
    /// The fewest digits that read back as the magnitude of the finite float `x`.
    pub fn shortest(x: f64, precision: Precision) -> Decimal {
        let float = x.abs();
        match precision {
            Precision::Single => Decimal::parse(&format!("{:e}", float as f32), float),
            Precision::Double => Decimal::parse(&format!("{float:e}"), float),
        }
    }

    fn parse(scientific: &str, float: f64) -> Decimal {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
        let digits = mantissa.replace('.', "").trim_end_matches('0').to_string();
        let point = if digits.is_empty() { 0 } else { exponent.parse().unwrap_or(0) + 1 };
        Decimal { digits, point, float }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    pub fn digit_count(&self) -> i64 {
        self.digits.len() as i64
    }

    /// How many digits it has after the point.
    pub fn places(&self) -> i64 {
        (self.digit_count() - self.point).max(0)
    }

    /// The number times `10^scale`.
    pub fn scaled(mut self, scale: i64) -> Decimal {
        if !self.is_zero() {
            self.point += scale;
        }
        self
    }

    /// Rounds to so many places after the point. As in SBCL, a true tie goes up unless the last
    /// digit that is kept is a zero.
    pub fn rounded(mut self, places: i64) -> Decimal {
        let kept = self.point + places;
        if kept >= self.digit_count() {
            return self;
        }
        let dropped = usize::try_from(kept).map_or("", |kept| &self.digits[kept..]);
        let goes_up = match (dropped == "5").then(|| self.exact_digits().cmp(&self.digits)) {
            None => dropped > "5",
            Some(Ordering::Equal) => !self.digits.ends_with("05"),
            Some(order) => order.is_gt(),
        };
        self.digits.truncate(kept.max(0) as usize);
        self.digits.truncate(self.digits.trim_end_matches(if goes_up { '9' } else { '0' }).len());
        if goes_up {
            let last = self.digits.pop();
            self.point += i64::from(last.is_none());
            self.digits.push(last.map_or('1', |digit| char::from(digit as u8 + 1)));
        } else if self.is_zero() {
            self.point = 0;
        }
        self
    }

    fn exact_digits(&self) -> String {
        Decimal::parse(&format!("{:.EXACT_DIGITS$e}", self.float), self.float).digits
    }

    /// The digits before the point, of which there may be none, and `places` digits after it.
    pub fn split(&self, places: i64) -> (String, String) {
        let digit = |index: i64| {
            let digit = usize::try_from(index).ok().and_then(|at| self.digits.as_bytes().get(at));
            digit.map_or('0', |&digit| char::from(digit))
        };
        (
            (0..self.point).map(digit).collect(),
            (self.point..self.point + places).map(digit).collect(),
        )
    }
}
