//! Work on a whole range of an array's elements at once, in their packed form.

use std::cell::Cell;
use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::{
    CodePoint, ElementType, Encoding, Header, Heap, Item, Items, Shape, Tag, Value, masks,
};

impl Heap {
    pub fn new_text(&mut self, text: &[CodePoint]) -> Value {
        let (place, words) = self.allocate(Header::new(Shape::String, 0, text.len()));
        cast_slice_mut(words)[..text.len()].copy_from_slice(text);
        Value::tagged(Tag::Object, place)
    }

    /// A new simple vector with a part of the elements of `array`, which it must have.
    #[inline(always)]
    pub fn copy_vector(&mut self, array: Value, range: Range<usize>) -> Option<Value> {
        let (first, element, at) = self.locate_items(array, range.clone())?;
        if element == ElementType::Any {
            let (place, _) = self.allocate(Header::new(Shape::Vector, 0, at.len()));
            self.move_items(ElementType::Any, (first, at), (place as usize + 1, 0));
            return Some(Value::tagged(Tag::Object, place));
        }
        let (place, _) = self.allocate(element.header(range.len()));
        let copy = Value::tagged(Tag::Object, place);
        if element == ElementType::Bit {
            return self.copy_items(array, range, copy, 0).map(|()| copy);
        }
        self.move_items(element, (first, at), (copy.slot() + 1, 0));
        Some(copy)
    }

    /// Copies elements that are not bits, with no write barrier. Each side is the place of a
    /// vector's first element, and where the elements lie in that vector.
    #[inline(always)]
    fn move_items(
        &mut self,
        element: ElementType,
        (source, old): (usize, Range<usize>),
        (target, start): (usize, usize),
    ) {
        let size = element.bytes();
        let byte = |first: usize, index: usize| first * size_of::<Value>() + index * size;
        cast_slice_mut::<_, u8>(&mut self.space.words)
            .copy_within(byte(source, old.start)..byte(source, old.end), byte(target, start));
    }

    /// Writes `value`, which must be of the array's type, all over `range`.
    pub fn fill_items(&mut self, array: Value, range: Range<usize>, value: Value) -> Option<()> {
        let (first, element, at) = self.locate_items(array, range.clone())?;
        let bits = element.pack(self, value);
        let words = &mut self.space.words[first..];
        match element.encoding().bits() {
            1 => self.set_bits(array, range, std::iter::repeat(bits.wrapping_neg()))?,
            8 => cast_slice_mut(words)[at].fill(bits as u8),
            16 => cast_slice_mut(words)[at].fill(bits as u16),
            32 => cast_slice_mut(words)[at].fill(bits as u32),
            _ => {
                cast_slice_mut(words)[at.clone()].fill(bits);
                if element.encoding() == Encoding::Value && !value.is_fixnum() {
                    self.space.note_changes(first + at.start..first + at.end);
                }
            }
        }
        Some(())
    }

    /// Writes a range of a bit array from words like those of [`Items::bit_words`].
    pub fn set_bits(
        &mut self,
        array: Value,
        range: Range<usize>,
        mut bits: impl Iterator<Item = u64>,
    ) -> Option<()> {
        let (first, _, at) =
            self.locate_items(array, range).filter(|it| it.1 == ElementType::Bit)?;
        let (words, mut window) =
            (cast_slice_mut::<_, u64>(&mut self.space.words[first..]), 0_u128);
        for (index, mask) in masks(at.clone()) {
            window = window >> 64 | u128::from(bits.next().unwrap_or(0)) << (at.start % 64);
            words[index] = words[index] & !mask | window as u64 & mask;
        }
        Some(())
    }

    /// Makes each word of a bit array from those of two others of its size, if none is displaced.
    #[inline(always)]
    pub fn combine_bits(
        &mut self,
        arrays @ [_, _, target]: [Value; 3],
        operation: impl Fn(u64, u64) -> u64,
    ) -> Option<()> {
        let count = self.array_items(target)?.len().div_ceil(64);
        let is_whole = |array| self.array(array).is_none_or(|it| it.displacement.is_none());
        let first = |array| Some(self.storage(array).filter(|_| is_whole(array))?.0.slot() + 1);
        let [a, b, target] = arrays.map(first);
        let words = Cell::from_mut(cast_slice_mut::<_, u64>(&mut self.space.words));
        let [a, b, target] = [a?, b?, target?].map(|at| &words.as_slice_of_cells()[at..at + count]);
        (0..count).for_each(|index| target[index].set(operation(a[index].get(), b[index].get())));
        Some(())
    }

    /// Copies between arrays of one type that have the room. The two parts may overlap.
    #[inline]
    pub fn copy_items(
        &mut self,
        from: Value,
        range: Range<usize>,
        to: Value,
        start: usize,
    ) -> Option<()> {
        let (source, element, old) = self.locate_items(from, range.clone())?;
        let (target, _, new) =
            self.locate_items(to, start..start + range.len()).filter(|it| it.1 == element)?;
        if element == ElementType::Bit {
            let bits: Vec<_> = self.array_items(from)?.part(range)?.bit_words().collect();
            return self.set_bits(to, start..start + old.len(), bits.into_iter());
        }
        self.move_items(element, (source, old), (target, new.start));
        if element.encoding() == Encoding::Value {
            self.space.note_changes(target + new.start..target + new.end);
        }
        Some(())
    }

    /// The memory of all the elements of an array of packed numbers, whatever its fill pointer.
    pub fn bytes_mut(&mut self, array: Value) -> Option<&mut [u8]> {
        let (vector, range) = self.storage(array)?;
        let Items::Numbers { element, .. } = self.simple_items(vector)? else { return None };
        if element.encoding() == Encoding::Value {
            return None;
        }
        let bytes = cast_slice_mut(&mut self.space.words[vector.slot() + 1..]);
        bytes.get_mut(range.start * element.bytes()..range.end * element.bytes())
    }

    /// All the characters of an array of them, whatever its fill pointer.
    pub fn text_mut(&mut self, string: Value) -> Option<&mut [CodePoint]> {
        let (vector, range) = self.storage(string)?;
        self.header(vector).filter(|header| header.is(Shape::String))?;
        cast_slice_mut(&mut self.space.words[vector.slot() + 1..]).get_mut(range)
    }
}

impl Items<'_> {
    /// The index of the first element that is the word `wanted`, or else of the last.
    pub fn position(self, wanted: Value, is_last: bool) -> Option<usize> {
        fn among<I: PartialEq>(items: &[I], wanted: I, is_last: bool) -> Option<usize> {
            let mut matches = items.iter().map(|item| *item == wanted);
            if is_last { matches.rposition(|it| it) } else { matches.position(|it| it) }
        }
        match self {
            Items::Any(values) => among(values, wanted, is_last),
            Items::Text(_) if !wanted.is_char() => None,
            Items::Text(text) => among(text, CodePoint(wanted.payload()), is_last),
            Items::Numbers { .. } => {
                let is_wanted = |&index: &usize| self.get(index) == Some(Item::Value(wanted));
                if is_last {
                    (0..self.len()).rfind(is_wanted)
                } else {
                    (0..self.len()).find(is_wanted)
                }
            }
            Items::Bits { .. } if !matches!(wanted.as_fixnum(), Some(0 | 1)) => None,
            Items::Bits { words, start, length } => {
                let flip = if wanted == Value::fixnum(0) { u64::MAX } else { 0 };
                let mut found = masks(start as usize..start as usize + length as usize)
                    .map(|(index, mask)| (index * 64, (words[index] ^ flip) & mask))
                    .filter(|&(_, bits)| bits != 0);
                let index = match is_last {
                    true => found.next_back().map(|(at, bits)| at + bits.ilog2() as usize),
                    false => found.next().map(|(at, bits)| at + bits.trailing_zeros() as usize),
                };
                Some(index? - start as usize)
            }
        }
    }

    /// How many elements are the word `wanted`.
    pub fn count(self, wanted: Value) -> usize {
        match self {
            Items::Any(values) => values.iter().filter(|&&value| value == wanted).count(),
            Items::Text(_) if !wanted.is_char() => 0,
            Items::Text(text) => text.iter().filter(|item| item.0 == wanted.payload()).count(),
            Items::Numbers { .. } => self.iter().filter(|&it| it == Item::Value(wanted)).count(),
            Items::Bits { .. } if !matches!(wanted.as_fixnum(), Some(0 | 1)) => 0,
            Items::Bits { words, start, length } => {
                let ones: usize = masks(start as usize..start as usize + length as usize)
                    .map(|(index, mask)| (words[index] & mask).count_ones() as usize)
                    .sum();
                if wanted == Value::fixnum(0) { self.len() - ones } else { ones }
            }
        }
    }
}
