//! Arrays. The elements of each are those of a simple vector, or a part of them.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::{CodePoint, ElementType, Header, Heap, Items, Shape, Tag, Value};

/// An array that is not a simple vector.
#[derive(Clone, Copy)]
pub(crate) struct Array<'a> {
    pub element: ElementType,
    pub dimensions: &'a [usize],
    pub fill_pointer: Option<usize>,
    pub adjustable: bool,
    /// A simple vector of its own, perhaps with room to spare; or the array it is displaced to.
    pub storage: Value,
    /// The offset into `storage`, if the array is displaced.
    pub displacement: Option<usize>,
}

pub(crate) const ADJUSTABLE: usize = 4;
pub(crate) const DISPLACED: usize = 8;

impl Array<'_> {
    #[inline(always)]
    pub fn total_size(&self) -> usize {
        self.dimensions.iter().fold(1, |total, &size| total.saturating_mul(size))
    }
}

impl Heap {
    /// A new simple vector, each of whose elements is `filler`.
    pub fn filled_vector(&mut self, element: ElementType, length: usize, filler: Value) -> Value {
        let (place, words) = self.allocate(Header::new(element.shape(), 0, length));
        match element {
            ElementType::Any => words.fill(filler),
            ElementType::Character => cast_slice_mut(words).fill(filler.payload()),
            ElementType::Bit => cast_slice_mut(words).fill(-(filler.bits() >> 1)),
        }
        Value::tagged(Tag::Object, place)
    }

    /// The items must all be of the type `element`.
    #[inline]
    pub fn new_vector(&mut self, element: ElementType, items: impl AsRef<[Value]>) -> Value {
        let items = items.as_ref();
        if element == ElementType::Any {
            return self.new_object(Header::new(Shape::Vector, 0, items.len()), items);
        }
        let vector = self.filled_vector(element, items.len(), Value::fixnum(0));
        self.set_items(vector, 0, items);
        vector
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
        let (fields, dimensions) = self.body(value, 3 + header.count()).split_at(3);
        Some(Array {
            element: [ElementType::Any, ElementType::Character, ElementType::Bit]
                [header.extra() & 3],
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
        } else {
            None
        }
    }

    /// The element type of any array.
    #[inline]
    pub fn element_type(&self, value: Value) -> Option<ElementType> {
        self.simple_items(value).map(Items::element).or_else(|| Some(self.array(value)?.element))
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

    /// The place of the first word of the storage of `array`, its type, and where `range` is in it.
    #[inline]
    pub fn locate_items(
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
        let (first, element, index) = match self.simple_items(array) {
            Some(items) => {
                (array.slot() + 1, items.element(), (index < items.len()).then_some(index)?)
            }
            None => self
                .locate_items(array, index..index.checked_add(1)?)
                .map(|(a, b, at)| (a, b, at.start))?,
        };
        element.admits(value).then(|| self.store_item(first, element, index, value))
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

    pub fn is_string(&self, value: Value) -> bool {
        self.string_items(value).is_some()
    }

    /// A copy of a Lisp string.
    pub fn text(&self, string: Value) -> Option<String> {
        Some(self.string_items(string)?.iter().map(|item| item.to_char()).collect())
    }
}
