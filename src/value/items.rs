//! The elements of an array, as they are packed in the heap.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::marks::masks;
use super::{Shape, Tag, Value};

/// An upgraded array element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ElementType {
    Any,
    Character,
    Bit,
}

impl ElementType {
    #[inline(always)]
    pub fn admits(self, value: Value) -> bool {
        match self {
            ElementType::Any => true,
            ElementType::Character => value.is_char(),
            ElementType::Bit => value == Value::fixnum(0) || value == Value::fixnum(1),
        }
    }

    /// That of a simple vector of this type.
    pub fn shape(self) -> Shape {
        [Shape::Vector, Shape::String, Shape::BitVector][self as usize]
    }
}

/// A character as a string stores it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct CodePoint(pub u32);

impl CodePoint {
    #[inline(always)]
    pub fn to_char(self) -> char {
        char::from_u32(self.0).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    Any(&'a [Value]),
    Text(&'a [CodePoint]),
    Bits { words: &'a [u64], start: u32, length: u32 },
}

impl<'a> Items<'a> {
    #[inline(always)]
    pub fn element(self) -> ElementType {
        match self {
            Items::Any(_) => ElementType::Any,
            Items::Text(_) => ElementType::Character,
            Items::Bits { .. } => ElementType::Bit,
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Items::Any(values) => values.len(),
            Items::Text(text) => text.len(),
            Items::Bits { length, .. } => length as usize,
        }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        match self {
            Items::Any(values) => values.get(index).copied(),
            Items::Text(text) => text.get(index).map(|c| Value::tagged(Tag::Character, c.0)),
            Items::Bits { words, start, length } => (index < length as usize).then(|| {
                let index = start as usize + index;
                Value::fixnum((words[index / 64] >> (index % 64) & 1) as i64)
            }),
        }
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
        }
    }

    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| self.get(index).into())
    }

    pub fn to_vec(self) -> Vec<Value> {
        if let Items::Any(values) = self { values.to_vec() } else { self.iter().collect() }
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

/// The same words in the same order, in arrays of one type.
impl PartialEq for Items<'_> {
    fn eq(&self, other: &Items) -> bool {
        match (*self, *other) {
            (Items::Any(a), Items::Any(b)) => a == b,
            (Items::Text(a), Items::Text(b)) => a == b,
            (a, b) => {
                a.element() == b.element() && a.len() == b.len() && a.bit_words().eq(b.bit_words())
            }
        }
    }
}
