//! Arrays. The elements of each are those of a simple vector, or a part of them.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::layout::ARRAY_FIELDS;
use super::{
    CodePoint, ElementType, Encoding, Error, Header, Heap, Item, Items, Result, Shape, Tag, Value,
};

/// An array that is not a simple vector.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    pub dimensions: &'a [usize],
    pub fill_pointer: Option<usize>,
    pub adjustable: bool,
    /// A simple vector of its own, perhaps with room to spare; or the array it is displaced to.
    pub storage: Value,
    /// The offset into `storage`, if the array is displaced.
    pub displacement: Option<usize>,
}

/// The flags in an array's header. The lowest bits are the element type of its own storage.
#[cfg(feature = "native")]
pub(crate) const ELEMENT_TYPE: usize = 31;
pub(crate) const ADJUSTABLE: usize = 32;
pub const DISPLACED: usize = 64;

impl Array<'_> {
    /// A simple array whose elements are those of the simple vector `storage`.
    pub fn simple(dimensions: &[usize], storage: Value) -> Array<'_> {
        Array { dimensions, fill_pointer: None, adjustable: false, storage, displacement: None }
    }

    #[inline(always)]
    pub fn total_size(&self) -> usize {
        self.dimensions.iter().fold(1, |total, &size| total.saturating_mul(size))
    }
}

impl Heap {
    /// Refuses a vector of `length` elements, if the heap could not hold it.
    pub fn reserve_vector(&self, element: ElementType, length: usize) -> Result<()> {
        u32::try_from(length).map_err(|_| self.exhausted())?;
        self.reserve(element.header(length).size())
    }

    /// A new simple vector, each of whose elements is `filler`, which the type must admit.
    #[inline]
    pub fn filled_vector(&mut self, element: ElementType, length: usize, filler: Value) -> Value {
        if element == ElementType::Any {
            let (place, words) = self.allocate(Header::new(Shape::Vector, 0, length));
            words.fill(filler);
            return Value::tagged(Tag::Object, place);
        }
        // Multiplying by this repeats an element's bits all over a word.
        let repeater = u64::MAX / (u64::MAX >> (64 - element.encoding().bits()));
        let bits = element.pack(self, filler) & u64::MAX >> (64 - element.encoding().bits());
        let (place, words) = self.allocate(element.header(length));
        cast_slice_mut(words).fill(bits * repeater);
        Value::tagged(Tag::Object, place)
    }

    /// The type `element` must admit all the items.
    #[inline]
    pub fn new_vector(&mut self, element: ElementType, items: impl AsRef<[Value]>) -> Value {
        let items = items.as_ref();
        if element == ElementType::Any {
            return self.new_object(element.header(items.len()), items);
        }
        let vector = self.filled_vector(element, items.len(), Value::fixnum(0));
        self.set_items(vector, 0, items);
        vector
    }

    /// The array that `array` describes. It is just its storage, if that will do.
    pub fn new_array(&mut self, array: Array) -> Value {
        let stored = self.simple_items(array.storage).map(Items::len);
        if !array.adjustable && matches!(*array.dimensions, [length] if stored == Some(length)) {
            return array.storage;
        }
        let header = Header::new(Shape::Array, array.dimensions.len(), 0);
        let value = Value::tagged(Tag::Object, self.allocate(header).0);
        self.set_array(value, array);
        value
    }

    /// Makes `value` the array that `array` describes. It must have room for that rank.
    pub fn set_array(&mut self, value: Value, array: Array) {
        let mut flags = if array.adjustable { ADJUSTABLE } else { 0 };
        flags |= match (array.displacement, self.simple_items(array.storage)) {
            (None, Some(items)) => items.element() as usize,
            _ => DISPLACED,
        };
        let rank = array.dimensions.len();
        let words = &mut self.space.words[value.slot()..][..1 + ARRAY_FIELDS + rank];
        let (fields, dimensions) = words.split_at_mut(1 + ARRAY_FIELDS);
        fields.copy_from_slice(&[
            Header::new(Shape::Array, rank, flags).0,
            array.storage,
            array.fill_pointer.into(),
            array.displacement.unwrap_or(0).into(),
        ]);
        cast_slice_mut(dimensions)[..rank].copy_from_slice(array.dimensions);
        self.space.store(value.slot() + 1, array.storage);
    }

    /// Moves the fill pointer of a vector that has one.
    #[inline]
    pub fn set_fill_pointer(&mut self, vector: Value, position: usize) {
        if self.array(vector).is_some_and(|array| array.fill_pointer.is_some()) {
            self.space.words[vector.slot() + 2] = position.into();
        }
    }

    pub fn new_string(&mut self, text: &str) -> Value {
        let is_ascii = text.is_ascii();
        let length = if is_ascii { text.len() } else { text.chars().count() };
        let (place, words) = self.allocate(Header::new(Shape::String, 0, length));
        let places = cast_slice_mut::<_, u32>(words).iter_mut();
        match is_ascii {
            true => places.zip(text.bytes()).for_each(|(place, byte)| *place = byte.into()),
            false => places.zip(text.chars()).for_each(|(place, c)| *place = c.into()),
        }
        Value::tagged(Tag::Object, place)
    }

    /// An array that is not a simple vector.
    #[inline(always)]
    pub fn array(&self, value: Value) -> Option<Array<'_>> {
        let header = self.header(value).filter(|header| header.is(Shape::Array))?;
        let (fields, dimensions) =
            self.body(value, ARRAY_FIELDS + header.count()).split_at(ARRAY_FIELDS);
        Some(Array {
            dimensions: &cast_slice(dimensions)[..header.count()],
            fill_pointer: fields[1].as_index(),
            adjustable: header.extra() & ADJUSTABLE != 0,
            storage: fields[0],
            displacement: fields[2].as_index().filter(|_| header.extra() & DISPLACED != 0),
        })
    }

    /// The elements of a simple vector.
    #[inline(always)]
    pub fn simple_items(&self, vector: Value) -> Option<Items<'_>> {
        let header = self.header(vector)?;
        let length = header.extra();
        if header.is(Shape::Vector) {
            Some(Items::Any(self.body(vector, length)))
        } else if header.is(Shape::String) {
            Some(Items::Text(&cast_slice(self.body(vector, length.div_ceil(2)))[..length]))
        } else if header.is(Shape::BitVector) {
            let words = cast_slice(self.body(vector, length.div_ceil(64)));
            Some(Items::Bits { words, start: 0, length: length as u32 })
        } else if header.is(Shape::Numbers) {
            let element = ElementType::numbered(header.count());
            let size = length * element.bytes();
            let bytes = &cast_slice(self.body(vector, size.div_ceil(size_of::<Value>())))[..size];
            Some(Items::Numbers { element, bytes })
        } else {
            None
        }
    }

    /// The length of a simple vector.
    #[inline(always)]
    pub fn simple_length(&self, vector: Value) -> Option<usize> {
        let header = self.header(vector)?;
        header.vector_element().map(|_| header.extra())
    }

    /// The element type of any array.
    #[inline]
    pub fn element_type(&self, value: Value) -> Option<ElementType> {
        self.array_items(value).map(Items::element)
    }

    /// The dimensions of any array.
    pub fn dimensions(&self, value: Value) -> Option<SmallVec<[usize; 2]>> {
        match self.simple_items(value) {
            Some(items) => Some(SmallVec::from_slice(&[items.len()])),
            None => Some(self.array(value)?.dimensions.into()),
        }
    }

    /// The simple vector that has the elements of `array`, and their range in it. If that vector
    /// has since shrunk, the range is cut to fit.
    #[inline(always)]
    pub fn storage(&self, mut array: Value) -> Option<(Value, Range<usize>)> {
        let (mut start, mut end) = (0, usize::MAX);
        while let Some(header) = self.array(array) {
            let offset = header.displacement.unwrap_or(0);
            (start, end) = (start + offset, end.min(header.total_size()).saturating_add(offset));
            array = header.storage;
        }
        let end = end.min(self.simple_items(array)?.len());
        Some((array, start.min(end)..end))
    }

    /// Every element of any array in row-major order, whatever its fill pointer.
    #[inline(always)]
    pub fn array_items(&self, array: Value) -> Option<Items<'_>> {
        self.simple_items(array).or_else(|| self.indirect_items(array))
    }

    fn indirect_items(&self, array: Value) -> Option<Items<'_>> {
        self.storage(array).and_then(|(vector, range)| self.simple_items(vector)?.part(range))
    }

    /// The elements of any one-dimensional array, up to its fill pointer.
    #[inline(always)]
    pub fn vector_items(&self, vector: Value) -> Option<Items<'_>> {
        if let Some(items) = self.simple_items(vector) {
            return Some(items);
        }
        let array = self.array(vector).filter(|array| array.dimensions.len() == 1)?;
        let items = self.indirect_items(vector)?;
        items.part(0..array.fill_pointer.unwrap_or(usize::MAX).min(items.len()))
    }

    /// An element of any array, by its row-major index.
    #[inline(always)]
    pub fn item(&mut self, array: Value, index: usize) -> Option<Value> {
        Some(self.array_items(array)?.get(index)?.boxed(self))
    }

    /// A copy of a range of the elements of any array. They are not rooted.
    pub fn values_in(&mut self, array: Value, range: Range<usize>) -> Option<Vec<Value>> {
        let items = self.array_items(array)?.part(range.clone())?;
        if let Items::Any(values) = items {
            return Some(values.to_vec());
        }
        let immediates: Option<_> = items.iter().map(Item::immediate).collect();
        immediates.or_else(|| range.map(|index| self.item(array, index)).collect())
    }

    /// A copy of every element of any array, whatever its fill pointer.
    pub fn array_values(&mut self, array: Value) -> Option<Vec<Value>> {
        self.values_in(array, 0..self.array_items(array)?.len())
    }

    /// A copy of the elements of a one-dimensional array, up to its fill pointer.
    pub fn vector_values(&mut self, vector: Value) -> Option<Vec<Value>> {
        self.values_in(vector, 0..self.vector_items(vector)?.len())
    }

    /// The place of the first word of the storage of `array`, its type, and where `range` is in it.
    #[inline(always)]
    pub(crate) fn locate_items(
        &self,
        array: Value,
        range: Range<usize>,
    ) -> Option<(usize, ElementType, Range<usize>)> {
        let header = self.header(array)?;
        let Some(element) = header.vector_element() else {
            return self.locate_indirect_items(array, range);
        };
        (range.end <= header.extra()).then(|| (array.slot() + 1, element, range))
    }

    fn locate_indirect_items(
        &self,
        array: Value,
        range: Range<usize>,
    ) -> Option<(usize, ElementType, Range<usize>)> {
        let (vector, all) = self.storage(array).filter(|(_, all)| range.end <= all.len())?;
        let element = self.simple_items(vector)?.element();
        Some((vector.slot() + 1, element, all.start + range.start..all.start + range.end))
    }

    /// Writes an element by its row-major index, if the array has one there that may be `value`.
    #[inline(always)]
    pub fn set_item(&mut self, array: Value, index: usize, value: Value) -> Option<()> {
        let (first, element, at) = self.locate_items(array, index..index.checked_add(1)?)?;
        element.admits(self, value).then(|| self.store_item(first, element, at.start, value))
    }

    #[inline(always)]
    fn store_item(&mut self, first: usize, element: ElementType, index: usize, value: Value) {
        let words = &mut self.space.words[first..];
        match element {
            ElementType::Any => self.space.store(first + index, value),
            ElementType::Character => cast_slice_mut(words)[index] = value.payload(),
            ElementType::Bit => {
                let word = &mut cast_slice_mut::<_, i64>(words)[index / 64];
                *word = *word & !(1 << (index % 64)) | (value.bits() >> 1 & 1) << (index % 64);
            }
            _ => self.store_number(first, element, index, value),
        }
    }

    fn store_number(&mut self, first: usize, element: ElementType, index: usize, value: Value) {
        if element.encoding() == Encoding::Value {
            return self.space.store(first + index, value);
        }
        let bits = element.pack(self, value);
        let words = &mut self.space.words[first..];
        match element.bytes() {
            1 => cast_slice_mut(words)[index] = bits as u8,
            2 => cast_slice_mut(words)[index] = bits as u16,
            4 => cast_slice_mut(words)[index] = bits as u32,
            _ => cast_slice_mut(words)[index] = bits,
        }
    }

    /// Writes `items`, which must be of the array's type, if there is room for them from `start`.
    pub fn set_items(&mut self, array: Value, start: usize, items: &[Value]) -> Option<()> {
        let (first, element, at) = self.locate_items(array, start..start + items.len())?;
        at.zip(items).for_each(|(index, &item)| self.store_item(first, element, index, item));
        Some(())
    }

    /// The characters of a string, up to its fill pointer.
    #[inline]
    pub fn string_items(&self, string: Value) -> Option<&[CodePoint]> {
        if let Items::Text(text) = self.vector_items(string)? { Some(text) } else { None }
    }

    #[inline]
    pub fn is_string(&self, value: Value) -> bool {
        self.string_items(value).is_some()
    }

    /// A copy of a Lisp string.
    pub fn text(&self, string: Value) -> Option<String> {
        Some(self.string_items(string)?.iter().map(|item| item.to_char()).collect())
    }

    pub fn expect_text(&self, string: Value) -> Result<String> {
        self.text(string).ok_or_else(|| Error::wrong_type(string, "string"))
    }

    /// The text of a string designator: a string, a symbol or a character.
    pub fn designated_text(&self, designator: Value) -> Result<String> {
        if designator.is_symbol() {
            return Ok(self.name(designator).to_string());
        }
        (designator.as_char().map(String::from))
            .or_else(|| self.text(designator))
            .ok_or_else(|| Error::wrong_type(designator, "(or string symbol character)"))
    }
}
