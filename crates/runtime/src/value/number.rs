//! The numbers that do not fit in a value.

use std::cmp::Ordering;

use dashu_int::{IBig, Sign, Word};

use super::{Header, Heap, Object, Shape, Tag, Value};

/// A rational outside the heap. Its arithmetic does not reduce a result to lowest terms. The
/// library's type that does would work out a gcd for each ratio that is read from the heap.
pub type Rational = dashu_ratio::Relaxed;

/// An integer outside the range of fixnums, where it lies in the heap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bignum<'a> {
    pub is_negative: bool,
    /// From the lowest. The last is not zero.
    pub digits: &'a [u64],
}

impl Bignum<'_> {
    pub fn bits(self) -> u64 {
        self.digits.len() as u64 * 64 - self.digits.last().map_or(0, |d| d.leading_zeros().into())
    }

    pub fn to_big(self) -> IBig {
        let sign = if self.is_negative { Sign::Negative } else { Sign::Positive };
        IBig::from_sign_words(sign, bytemuck::cast_slice(self.digits))
    }

    #[inline]
    pub fn to_i128(self) -> Option<i128> {
        let magnitude = match *self.digits {
            [] => 0,
            [low] => low.into(),
            [low, high] => i128::from(i64::try_from(high).ok()?) << 64 | i128::from(low),
            _ => return None,
        };
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    pub fn compare(self, other: Bignum) -> Ordering {
        let (a, b) = (self.digits, other.digits);
        let size = a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()));
        other.is_negative.cmp(&self.is_negative).then(if self.is_negative {
            size.reverse()
        } else {
            size
        })
    }
}

#[derive(Clone, Copy)]
pub struct Ratio<'a> {
    pub heap: &'a Heap,
    /// The numerator and the denominator.
    pub parts: [Value; 2],
}

impl Ratio<'_> {
    pub fn to_big(self) -> Rational {
        let [top, bottom] = self.parts.map(|part| self.heap.big_integer(part).unwrap_or_default());
        Rational::from_parts_signed(top, bottom)
    }
}

impl Heap {
    #[inline]
    pub fn bignum(&self, value: Value) -> Option<Bignum<'_>> {
        let header = self.header(value).filter(|header| header.is(Shape::Bignum))?;
        let digits = bytemuck::cast_slice(self.body(value, header.extra()));
        Some(Bignum { is_negative: header.count() == 1, digits })
    }

    pub(crate) fn big_integer(&self, value: Value) -> Option<IBig> {
        value.as_fixnum().map(IBig::from).or_else(|| self.bignum(value).map(Bignum::to_big))
    }

    /// The value of an integer that is not very big.
    #[inline]
    pub fn as_i128(&self, value: Value) -> Option<i128> {
        value.as_fixnum().map(i128::from).or_else(|| self.bignum(value)?.to_i128())
    }

    /// An integer of any size, as a fixnum if it fits.
    pub fn integer(&mut self, n: impl Into<IBig>) -> Value {
        let n = n.into();
        if let Some(fixnum) = i64::try_from(&n).ok().and_then(Value::try_fixnum) {
            return fixnum;
        }
        // The library's word is half a digit on a 32-bit processor.
        let (sign, words) = n.as_sign_words();
        let digits = words.chunks(size_of::<u64>() / size_of::<Word>()).map(|parts| {
            parts.iter().rfold(0, |high, &word| high << Word::BITS | u128::from(word)) as u64
        });
        self.new_bignum(sign == Sign::Negative, digits)
    }

    #[inline]
    pub fn small_integer(&mut self, n: i128) -> Value {
        i64::try_from(n).ok().and_then(Value::try_fixnum).unwrap_or_else(|| {
            let digits = [n.unsigned_abs() as u64, (n.unsigned_abs() >> 64) as u64];
            self.new_bignum(n < 0, digits.into_iter().take(1 + usize::from(digits[1] > 0)))
        })
    }

    #[inline]
    pub fn new_bignum(
        &mut self,
        is_negative: bool,
        digits: impl ExactSizeIterator<Item = u64>,
    ) -> Value {
        let (place, words) =
            self.allocate(Header::new(Shape::Bignum, is_negative.into(), digits.len()));
        words.iter_mut().zip(digits).for_each(|(word, digit)| *word = bytemuck::cast(digit));
        Value::tagged(Tag::Object, place)
    }

    /// How many digits an integer has. A fixnum has one.
    #[inline(always)]
    pub fn digit_count(&self, integer: Value) -> Option<usize> {
        if integer.is_fixnum() { Some(1) } else { Some(self.bignum(integer)?.digits.len()) }
    }

    /// A new integer of at most `size` digits, worked out where it is to lie. `compute` is given
    /// the two integer `operands`, writes every digit, and says whether the result is negative.
    #[inline(always)]
    pub fn integer_from(
        &mut self,
        operands: [Value; 2],
        size: usize,
        compute: impl FnOnce(Bignum, Bignum, &mut [u64]) -> bool,
    ) -> Value {
        let place = self.allocate(Header::new(Shape::Bignum, 0, size)).0 as usize;
        // The heap is split around the result, so that the operands can be read as it is written.
        let words = bytemuck::cast_slice_mut::<_, u64>(&mut self.space.words);
        let (before, rest) = words.split_at_mut(place + 1);
        let (result, after) = rest.split_at_mut(size);
        let magnitudes = operands.map(|it| [(it.bits() >> 1).unsigned_abs()]);
        let view = |index: usize| {
            let operand = operands[index];
            if operand.is_fixnum() {
                return Bignum { is_negative: operand.bits() < 0, digits: &magnitudes[index] };
            }
            let object = match operand.slot().checked_sub(place + 1 + size) {
                Some(distance) => &after[distance..],
                None => &before[operand.slot()..],
            };
            let header = Header(Value::from_bits(object[0] as i64));
            Bignum { is_negative: header.count() == 1, digits: &object[1..=header.extra()] }
        };
        let is_negative = compute(view(0), view(1), result);
        let length = result.iter().rposition(|&digit| digit != 0).map_or(1, |last| last + 1);
        if length == 1
            && let Ok(magnitude) = i64::try_from(result[0])
            && let Some(fixnum) =
                Value::try_fixnum(if is_negative { -magnitude } else { magnitude })
        {
            return fixnum;
        }
        // What a shorter header leaves out is not marked, and so becomes free.
        self.space.words[place] = Header::new(Shape::Bignum, is_negative.into(), length).0;
        Value::tagged(Tag::Object, place as u32)
    }

    /// A rational in lowest terms, as an integer if it is one.
    pub fn rational(&mut self, n: Rational) -> Value {
        let (top, bottom) = n.into_parts();
        let (top, bottom) = (self.integer(top), self.integer(bottom));
        self.ratio(top, bottom)
    }

    /// The quotient of two integers that have no common factor. The second is positive.
    pub fn ratio(&mut self, top: Value, bottom: Value) -> Value {
        let header = Header::new(Shape::Ratio, 0, 0);
        if bottom == Value::fixnum(1) { top } else { self.new_object(header, &[top, bottom]) }
    }

    pub fn complex(&mut self, real: Value, imaginary: Value) -> Value {
        self.new_object(Header::new(Shape::Complex, 0, 0), &[real, imaginary])
    }

    #[inline]
    pub fn double(&mut self, n: f64) -> Value {
        (Value::small_double(n)).unwrap_or_else(|| {
            self.new_object(Header::new(Shape::Double, 0, 0), &[bytemuck::cast(n)])
        })
    }

    #[inline(always)]
    pub fn as_double(&self, value: Value) -> Option<f64> {
        let is_boxed = || self.header(value).is_some_and(|header| header.is(Shape::Double));
        value
            .as_small_double()
            .or_else(|| is_boxed().then(|| bytemuck::cast(self.body(value, 1)[0])))
    }

    /// The value of a float of either format. A single is widened, which is exact.
    #[inline]
    pub fn as_float(&self, value: Value) -> Option<f64> {
        value.as_single().map(f64::from).or_else(|| self.as_double(value))
    }

    /// The exact value of a real number. An infinity or NaN has none.
    pub fn exact(&self, value: Value) -> Option<Rational> {
        match (self.big_integer(value), self.object(value)) {
            (Some(n), _) => Some(n.into()),
            (_, Some(Object::Ratio(ratio))) => Some(ratio.to_big()),
            _ => self.as_float(value)?.try_into().ok(),
        }
    }

    #[inline]
    pub fn is_number(&self, value: Value) -> bool {
        matches!(value.tag(), None | Some(Tag::Single)) || self.is_boxed_number(value)
    }

    /// Whether it is a number that `eq` cannot compare.
    #[inline(always)]
    pub fn is_boxed_number(&self, value: Value) -> bool {
        self.header(value).is_some_and(|header| header.0.bits() as u8 >= Shape::Double as u8)
    }
}
