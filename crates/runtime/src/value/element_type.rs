//! The element types that arrays are specialised for, and how each is stored.
//!
//! They are SBCL's, less `nil` and `base-char`. CLISP has fewer, so it takes stores that SBCL
//! refuses; [`ElementType::widest`] says how far an array may widen to take one.

use std::ops::RangeInclusive;

use super::{Header, Heap, Object, Shape, Tag, Value};

/// An upgraded array element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
#[repr(u8)]
pub enum ElementType {
    Any,
    Character,
    Bit,
    Unsigned2,
    Unsigned4,
    Unsigned7,
    Unsigned8,
    Unsigned15,
    Unsigned16,
    Unsigned31,
    Unsigned32,
    Unsigned62,
    Unsigned63,
    Unsigned64,
    Signed8,
    Signed16,
    Signed32,
    Fixnum,
    Signed64,
    Single,
    Double,
    ComplexSingle,
    ComplexDouble,
}

/// How one element lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// A tagged word, which the collector traces.
    Value,
    Character,
    Bit,
    Unsigned {
        bytes: u8,
    },
    Signed {
        bytes: u8,
    },
    Single,
    Double,
}

impl Encoding {
    #[inline(always)]
    pub const fn bits(self) -> usize {
        match self {
            Encoding::Bit => 1,
            Encoding::Character | Encoding::Single => 32,
            Encoding::Value | Encoding::Double => 64,
            Encoding::Unsigned { bytes } | Encoding::Signed { bytes } => 8 * bytes as usize,
        }
    }
}

impl ElementType {
    /// The integer types, in the order in which upgrading tries them.
    pub const INTEGERS: [ElementType; 17] = {
        use ElementType::*;
        [
            Bit, Unsigned2, Unsigned4, Unsigned7, Unsigned8, Unsigned15, Unsigned16, Unsigned31,
            Unsigned32, Unsigned62, Unsigned63, Unsigned64, Signed8, Signed16, Signed32, Fixnum,
            Signed64,
        ]
    };

    pub const OTHERS: [ElementType; 6] = {
        use ElementType::*;
        [Character, Single, Double, ComplexSingle, ComplexDouble, Any]
    };

    /// The type with this number, as a header holds it.
    #[inline(always)]
    pub fn numbered(number: usize) -> ElementType {
        bytemuck::checked::try_cast(number as u8).expect("a freed array was used")
    }

    /// For an integer type: whether it is signed, and its width in bits.
    #[inline(always)]
    pub const fn integer_width(self) -> Option<(bool, u32)> {
        use ElementType::*;
        Some(match self {
            Bit => (false, 1),
            Unsigned2 => (false, 2),
            Unsigned4 => (false, 4),
            Unsigned7 => (false, 7),
            Unsigned8 => (false, 8),
            Unsigned15 => (false, 15),
            Unsigned16 => (false, 16),
            Unsigned31 => (false, 31),
            Unsigned32 => (false, 32),
            Unsigned62 => (false, 62),
            Unsigned63 => (false, 63),
            Unsigned64 => (false, 64),
            Signed8 => (true, 8),
            Signed16 => (true, 16),
            Signed32 => (true, 32),
            Fixnum => (true, 63),
            Signed64 => (true, 64),
            Any | Character | Single | Double | ComplexSingle | ComplexDouble => return None,
        })
    }

    #[inline(always)]
    pub fn integer_range(self) -> Option<RangeInclusive<i128>> {
        Some(match self.integer_width()? {
            (true, bits) => -1 << (bits - 1)..=(1 << (bits - 1)) - 1,
            (false, bits) => 0..=(1 << bits) - 1,
        })
    }

    #[inline(always)]
    pub const fn encoding(self) -> Encoding {
        use ElementType::*;
        match self {
            Any | ComplexSingle | ComplexDouble => Encoding::Value,
            Character => Encoding::Character,
            Bit => Encoding::Bit,
            Unsigned2 | Unsigned4 | Unsigned7 | Unsigned8 => Encoding::Unsigned { bytes: 1 },
            Unsigned15 | Unsigned16 => Encoding::Unsigned { bytes: 2 },
            Unsigned31 | Unsigned32 => Encoding::Unsigned { bytes: 4 },
            Unsigned62 | Unsigned63 | Unsigned64 => Encoding::Unsigned { bytes: 8 },
            Signed8 => Encoding::Signed { bytes: 1 },
            Signed16 => Encoding::Signed { bytes: 2 },
            Signed32 => Encoding::Signed { bytes: 4 },
            Fixnum | Signed64 => Encoding::Signed { bytes: 8 },
            Single => Encoding::Single,
            Double => Encoding::Double,
        }
    }

    /// The type that CLISP gives such an array.
    #[inline(always)]
    pub const fn widest(self) -> ElementType {
        use ElementType::*;
        match self {
            Character | Bit | Unsigned2 | Unsigned4 => self,
            Unsigned7 | Unsigned8 => Unsigned8,
            Unsigned15 | Unsigned16 => Unsigned16,
            Unsigned31 | Unsigned32 => Unsigned32,
            _ => Any,
        }
    }

    /// Whether `equal` compares two vectors of this type by their elements.
    pub(crate) fn is_compared_by_equal(self) -> bool {
        matches!(self, ElementType::Character | ElementType::Bit)
    }

    /// The header of a simple vector of this type.
    #[inline(always)]
    pub const fn header(self, length: usize) -> Header {
        match self {
            ElementType::Any => Header::new(Shape::Vector, 0, length),
            ElementType::Character => Header::new(Shape::String, 0, length),
            ElementType::Bit => Header::new(Shape::BitVector, 0, length),
            _ => Header::new(Shape::Numbers, self as usize, length),
        }
    }

    /// Whether an array of this type can hold `value` as it is.
    #[inline(always)]
    pub fn admits(self, heap: &Heap, value: Value) -> bool {
        match self {
            ElementType::Any => true,
            ElementType::Character => value.is_char(),
            ElementType::Bit => value == Value::fixnum(0) || value == Value::fixnum(1),
            _ => self.admits_number(heap, value),
        }
    }

    fn admits_number(self, heap: &Heap, value: Value) -> bool {
        if let Some(range) = self.integer_range() {
            return heap.as_i128(value).is_some_and(|n| range.contains(&n));
        }
        let float = match (self, heap.object(value)) {
            (ElementType::Single | ElementType::Double, _) => value,
            (_, Some(Object::Complex(real, _))) => real,
            _ => return false,
        };
        match self {
            ElementType::Single | ElementType::ComplexSingle => float.has_tag(Tag::Single),
            _ => heap.as_double(float).is_some(),
        }
    }

    /// Its type specifier, as text.
    pub fn specifier(self) -> String {
        match (self, self.integer_width()) {
            (ElementType::Bit, _) => "bit".into(),
            (ElementType::Fixnum, _) => "fixnum".into(),
            (_, Some((true, bits))) => format!("(signed-byte {bits})"),
            (_, Some((false, bits))) => format!("(unsigned-byte {bits})"),
            (ElementType::Character, _) => "character".into(),
            (ElementType::Single, _) => "single-float".into(),
            (ElementType::Double, _) => "double-float".into(),
            (ElementType::ComplexSingle, _) => "(complex single-float)".into(),
            (ElementType::ComplexDouble, _) => "(complex double-float)".into(),
            _ => "t".into(),
        }
    }
}

impl Heap {
    /// The type specifier of `element`.
    pub fn element_specifier(&mut self, element: ElementType) -> Value {
        let text = element.specifier().to_uppercase();
        let words = text.trim_matches(['(', ')']).split(' ');
        let parts = words.map(|word| match word.parse() {
            Ok(bits) => Value::fixnum(bits),
            Err(_) => self.system_symbol(word),
        });
        match parts.collect::<Vec<_>>()[..] {
            [name] => name,
            ref parts => self.list(parts),
        }
    }
}
