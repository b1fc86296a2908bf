//! How objects lie in the heap's region. A cons is its car and cdr; all else begins with a header.

use super::{ElementType, Encoding, POISON, Value};

/// The words of an array's header object that come before its dimensions.
pub(crate) const ARRAY_FIELDS: usize = 3;

/// What follows a header, and what its `count` and `extra` mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
#[repr(u8)]
pub enum Shape {
    /// `extra` values.
    Vector = 2,
    /// `extra` characters, of four bytes each.
    String = 4,
    /// `extra` bits, from the lowest of each word.
    BitVector = 6,
    /// `extra` numbers, packed. `count` is the number of their [`ElementType`].
    Numbers = 8,
    /// `count` slots. `extra` is the payload of its class.
    Instance = 10,
    /// An instance that has outgrown its `count` slots. The first holds the one that it is now.
    Moved = 12,
    /// `count` captured values. `extra` is the number of its code.
    Closure = 14,
    /// Its storage, fill pointer and offset, then `count` dimensions. `extra` has its flags.
    Array = 16,
    /// The bits of a double that does not fit in a value.
    Double = 18,
    /// `extra` digits of 64 bits, from the lowest. `count` is 1 if it is negative.
    Bignum = 20,
    /// A numerator and a denominator.
    Ratio = 22,
    /// A real part and an imaginary one.
    Complex = 24,
}

/// An object's first word. It is even, so it passes for a fixnum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header(pub Value);

impl Header {
    pub const MOST_SLOTS: usize = (1 << 24) - 1;

    #[inline(always)]
    pub const fn new(shape: Shape, count: usize, extra: usize) -> Header {
        Header(Value::from_fixnum_bits(shape as i64 | (count as i64) << 8 | (extra as i64) << 32))
    }

    #[inline(always)]
    pub fn is(self, shape: Shape) -> bool {
        debug_assert!(self.0 != POISON, "a freed object was used");
        self.0.bits() as u8 == shape as u8
    }

    #[inline(always)]
    pub fn shape(self) -> Shape {
        bytemuck::checked::try_cast(self.0.bits() as u8).expect("a freed object was used")
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.bits() as u32 as usize >> 8
    }

    #[inline(always)]
    pub(crate) fn extra(self) -> usize {
        self.0.slot()
    }

    /// How many words follow the header, and how many of the first of those hold values.
    #[inline(always)]
    pub fn body(self) -> (usize, usize) {
        match self.shape() {
            Shape::Vector => (self.extra(), self.extra()),
            Shape::String => (self.extra().div_ceil(2), 0),
            Shape::BitVector => (self.extra().div_ceil(64), 0),
            Shape::Numbers => self.body_of_numbers(),
            Shape::Instance | Shape::Closure => (self.count(), self.count()),
            Shape::Moved => (self.count(), 1),
            Shape::Array => (ARRAY_FIELDS + self.count(), 1),
            Shape::Double => (1, 0),
            Shape::Bignum => (self.extra(), 0),
            Shape::Ratio | Shape::Complex => (2, 2),
        }
    }

    fn body_of_numbers(self) -> (usize, usize) {
        let element = ElementType::numbered(self.count());
        let bits = element.encoding().bits();
        let words = (self.extra() as u64 * bits as u64).div_ceil(64) as usize;
        if element.encoding() == Encoding::Value {
            (words, words)
        } else if element.widest().encoding().bits() > bits {
            // Widening will make it an array of one dimension.
            (words.max(ARRAY_FIELDS + 1), 0)
        } else {
            (words, 0)
        }
    }

    /// The element type, if this is the header of a simple vector.
    #[inline(always)]
    pub(crate) fn vector_element(self) -> Option<ElementType> {
        // These tests predict better than a jump through a table.
        if self.is(Shape::Vector) {
            return Some(ElementType::Any);
        }
        if self.is(Shape::Numbers) {
            return Some(ElementType::numbered(self.count()));
        }
        if self.is(Shape::String) {
            return Some(ElementType::Character);
        }
        self.is(Shape::BitVector).then_some(ElementType::Bit)
    }

    /// The words that the object takes, which fill whole granules.
    #[inline(always)]
    pub fn size(self) -> usize {
        Header::size_with_body(self.body().0)
    }

    #[inline(always)]
    pub(super) fn size_with_body(words: usize) -> usize {
        (words + 2) & !1
    }
}

/// What the native tier asks of a header.
#[cfg(feature = "native")]
impl Header {
    /// The header that all simple vectors of its type share, if it is that of one.
    pub(crate) fn without_length(self) -> Header {
        self.vector_element().map_or(self, |element| element.header(0))
    }

    /// The element type of an array with this header, if machine code can reach its elements.
    pub(crate) fn plain_elements(self) -> Option<ElementType> {
        use super::array::{DISPLACED, ELEMENT_TYPE};
        let element = match self.shape() {
            Shape::Array if self.extra() & DISPLACED == 0 => {
                ElementType::numbered(self.extra() & ELEMENT_TYPE)
            }
            _ => self.vector_element()?,
        };
        (!matches!(element, ElementType::ComplexSingle | ElementType::ComplexDouble))
            .then_some(element)
    }

    /// Whether it is that of an array which will always have it: one that can neither be
    /// adjusted nor widen.
    pub(crate) fn is_fixed_array(self) -> bool {
        let is_adjustable = self.is(Shape::Array) && self.extra() & super::array::ADJUSTABLE != 0;
        !is_adjustable && self.plain_elements().is_some_and(|element| element.widest() == element)
    }
}
