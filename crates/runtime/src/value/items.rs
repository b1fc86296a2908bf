//! The elements of an array, as they are packed in the heap.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};

use super::marks::masks;
use super::{ElementType, Encoding, Heap, Tag, Value};

/// An element that has been read. The widest numbers need a box before they can be values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Value(Value),
    /// One that does not fit in a value.
    Double(f64),
    /// One that is not a fixnum.
    Integer(i128),
}

impl Item {
    /// The element as a value, if it needs no box.
    #[inline(always)]
    pub fn immediate(self) -> Option<Value> {
        if let Item::Value(value) = self { Some(value) } else { None }
    }

    #[inline(always)]
    pub fn boxed(self, heap: &mut Heap) -> Value {
        match self {
            Item::Value(value) => value,
            Item::Double(double) => heap.double(double),
            Item::Integer(integer) => heap.small_integer(integer),
        }
    }

    #[inline]
    fn integer(integer: i128) -> Item {
        let fixnum = i64::try_from(integer).ok().and_then(Value::try_fixnum);
        fixnum.map_or(Item::Integer(integer), Item::Value)
    }

    /// The number at `index` among packed ones.
    #[inline]
    fn unpack(encoding: Encoding, bytes: &[u8], index: usize) -> Option<Item> {
        fn at<N: Pod>(bytes: &[u8], index: usize) -> Option<N> {
            cast_slice(bytes).get(index).copied()
        }
        let small = |integer: i64| Item::Value(Value::fixnum(integer));
        Some(match encoding {
            Encoding::Unsigned { bytes: 1 } => small(at::<u8>(bytes, index)?.into()),
            Encoding::Unsigned { bytes: 2 } => small(at::<u16>(bytes, index)?.into()),
            Encoding::Unsigned { bytes: 4 } => small(at::<u32>(bytes, index)?.into()),
            Encoding::Unsigned { .. } => Item::integer(at::<u64>(bytes, index)?.into()),
            Encoding::Signed { bytes: 1 } => small(at::<i8>(bytes, index)?.into()),
            Encoding::Signed { bytes: 2 } => small(at::<i16>(bytes, index)?.into()),
            Encoding::Signed { bytes: 4 } => small(at::<i32>(bytes, index)?.into()),
            Encoding::Signed { .. } => Item::integer(at::<i64>(bytes, index)?.into()),
            Encoding::Single => Item::Value(at::<f32>(bytes, index)?.into()),
            Encoding::Double => {
                let double = at(bytes, index)?;
                Value::small_double(double).map_or(Item::Double(double), Item::Value)
            }
            Encoding::Value | Encoding::Character | Encoding::Bit => Item::Value(at(bytes, index)?),
        })
    }
}

impl ElementType {
    /// The bytes that one element takes, for any type but bits.
    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.encoding().bits() / 8
    }

    /// The bits that stand for `value`, which the type admits, in the low end of a word.
    #[inline]
    pub(crate) fn pack(self, heap: &Heap, value: Value) -> u64 {
        match self.encoding() {
            Encoding::Value => value.bits() as u64,
            Encoding::Character | Encoding::Single => value.payload().into(),
            Encoding::Double => heap.as_double(value).unwrap_or_default().to_bits(),
            _ => heap.as_i128(value).unwrap_or_default() as u64,
        }
    }
}

/// A character as a string stores it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct CodePoint(pub u32);

impl CodePoint {
    #[inline(always)]
    pub fn to_char(self) -> char {
        char::from_u32(self.0).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub enum Items<'a> {
    Any(&'a [Value]),
    Text(&'a [CodePoint]),
    Bits { words: &'a [u64], start: u32, length: u32 },
    Numbers { element: ElementType, bytes: &'a [u8] },
}

impl<'a> Items<'a> {
    #[inline(always)]
    pub fn element(self) -> ElementType {
        match self {
            Items::Any(_) => ElementType::Any,
            Items::Text(_) => ElementType::Character,
            Items::Bits { .. } => ElementType::Bit,
            Items::Numbers { element, .. } => element,
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Items::Any(values) => values.len(),
            Items::Text(text) => text.len(),
            Items::Bits { length, .. } => length as usize,
            Items::Numbers { element, bytes } => bytes.len() >> element.bytes().trailing_zeros(),
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Item> {
        let value = match self {
            Items::Any(values) => *values.get(index)?,
            Items::Text(text) => Value::tagged(Tag::Character, text.get(index)?.0),
            Items::Bits { length, .. } if index >= length as usize => return None,
            Items::Bits { words, start, .. } => {
                let index = start as usize + index;
                Value::fixnum((words[index / 64] >> (index % 64) & 1) as i64)
            }
            Items::Numbers { element, bytes } => {
                return Item::unpack(element.encoding(), bytes, index);
            }
        };
        Some(Item::Value(value))
    }

    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Option<Items<'a>> {
        match self {
            Items::Any(values) => values.get(range).map(Items::Any),
            Items::Text(text) => text.get(range).map(Items::Text),
            _ if range.start > range.end || range.end > self.len() => None,
            Items::Bits { words, start, .. } => {
                let (start, length) = (start + range.start as u32, range.len() as u32);
                Some(Items::Bits { words, start, length })
            }
            Items::Numbers { element, bytes } => {
                let bytes = &bytes[range.start * element.bytes()..range.end * element.bytes()];
                Some(Items::Numbers { element, bytes })
            }
        }
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Item> {
        (0..).map_while(move |index| self.get(index))
    }

    /// The elements of a bit array, 64 to a word and then zeros. Any other array has none.
    pub fn bit_words(self) -> impl Iterator<Item = u64> {
        let (words, start, length) = match self {
            Items::Bits { words, start, length } => (words, start as usize, length as usize),
            _ => (&[][..], 0, 0),
        };
        masks(0..length).map(move |(index, mask)| {
            let word =
                |offset| words.get(start / 64 + index + offset).map_or(0, |&w| u128::from(w));
            ((word(1) << 64 | word(0)) >> (start % 64)) as u64 & mask
        })
    }
}

/// The same bits in the same order, in arrays of one type.
impl PartialEq for Items<'_> {
    fn eq(&self, other: &Items) -> bool {
        match (*self, *other) {
            (Items::Any(a), Items::Any(b)) => a == b,
            (Items::Text(a), Items::Text(b)) => a == b,
            (
                Items::Numbers { element, bytes },
                Items::Numbers { element: other, bytes: others },
            ) => element == other && bytes == others,
            (a, b) => {
                a.element() == b.element() && a.len() == b.len() && a.bit_words().eq(b.bit_words())
            }
        }
    }
}
