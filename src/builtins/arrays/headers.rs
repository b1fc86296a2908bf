//! Writing the header of an array that is not a simple vector.

use bytemuck::cast_slice_mut;

use crate::value::array::{ADJUSTABLE, DISPLACED};
use crate::value::{Array, Header, Heap, Shape, Tag, Value};

impl Array<'_> {
    fn header(&self) -> Header {
        let (adjustable, displaced) =
            (self.adjustable as usize, self.displacement.is_some() as usize);
        let flags = self.element as usize + adjustable * ADJUSTABLE + displaced * DISPLACED;
        Header::new(Shape::Array, self.dimensions.len(), flags)
    }
}

impl Heap {
    /// The array that `array` describes. It is just its storage, if that will do.
    pub fn new_array(&mut self, array: Array) -> Value {
        if array.dimensions.len() == 1
            && !array.adjustable
            && self
                .simple_items(array.storage)
                .is_some_and(|items| items.len() == array.dimensions[0])
        {
            return array.storage;
        }
        let value = Value::tagged(Tag::Object, self.allocate(array.header()).0);
        self.set_array(value, array);
        value
    }

    /// Makes `value`, which is not a simple vector, another array of the same rank.
    pub fn set_array(&mut self, value: Value, array: Array) {
        let words = &mut self.space.words[value.slot()..][..4 + array.dimensions.len()];
        words[0] = array.header().0;
        (words[2], words[3]) = (array.fill_pointer.into(), array.displacement.unwrap_or(0).into());
        cast_slice_mut(&mut words[4..])[..array.dimensions.len()].copy_from_slice(array.dimensions);
        self.space.store(value.slot() + 1, array.storage);
    }

    /// Moves the fill pointer of a vector that has one.
    #[inline]
    pub fn set_fill_pointer(&mut self, vector: Value, position: usize) {
        if self.array(vector).is_some_and(|array| array.fill_pointer.is_some()) {
            self.space.words[vector.slot() + 2] = position.into();
        }
    }
}
