//! Stores that an array's element type does not allow.
//!
//! One that CLISP refuses too is an error. Any other widens the array to the type that CLISP would
//! have given it, so that a program written for CLISP runs. The array keeps its identity:
//! - if the new elements are as large as the old, they are converted where they lie;
//! - otherwise they go to a new vector. A simple vector then becomes the header of an array that
//!   has that vector as its storage, for which [`Header::body`] has left it room.

use super::{Array, ElementType, Error, Heap, Result, Value};

impl Heap {
    /// The type that an array which was asked for as `element` must have to hold the `values`.
    #[inline(always)]
    pub fn element_type_for(&self, element: ElementType, values: &[Value]) -> Result<ElementType> {
        if element == ElementType::Any {
            Ok(element)
        } else {
            self.special_type_for(element, values)
        }
    }

    fn special_type_for(&self, element: ElementType, values: &[Value]) -> Result<ElementType> {
        if values.iter().all(|&it| element.admits(self, it)) {
            return Ok(element);
        }
        let widest = self.widest(element);
        match values.iter().find(|&&value| !widest.admits(self, value)) {
            Some(&refused) => Err(refused_store(element, refused)),
            None => Ok(widest),
        }
    }

    /// How far an array of this type may widen.
    pub fn widest(&self, element: ElementType) -> ElementType {
        if self.modes.follows_sbcl { element } else { element.widest() }
    }

    /// Makes `array` able to hold the `values`, or refuses them.
    #[inline]
    pub fn prepare_to_store(&mut self, array: Value, values: &[Value]) -> Result<()> {
        let element = self.element_type(array).ok_or_else(|| Error::wrong_type(array, "array"))?;
        if self.element_type_for(element, values)? == element { Ok(()) } else { self.widen(array) }
    }

    /// Gives `array`, and every array that shares its elements, its widest type.
    #[cold]
    pub fn widen(&mut self, mut array: Value) -> Result<()> {
        while let Some(Array { displacement: Some(_), storage, .. }) = self.array(array) {
            array = storage;
        }
        let vector = self.array(array).map_or(array, |header| header.storage);
        let Some(items) = self.simple_items(vector) else { return Ok(()) };
        let (old, length) = (items.element(), items.len());
        let new = old.widest();
        self.reserve_vector(new, length)?;
        let values = self.array_values(vector).unwrap_or_default();

        let storage = if old.encoding().bits() == new.encoding().bits() {
            self.space.words[vector.slot()] = new.header(length).0;
            self.set_items(vector, 0, &values);
            vector
        } else {
            self.new_vector(new, values)
        };
        let dimensions = self.dimensions(array).unwrap_or_default();
        let plain = Array::simple(&dimensions, storage);
        match self.array(array) {
            Some(Array { fill_pointer, adjustable, .. }) => {
                self.set_array(array, Array { fill_pointer, adjustable, ..plain });
            }
            None if storage != vector => self.set_array(array, plain),
            None => {}
        }
        Ok(())
    }
}

#[cold]
fn refused_store(element: ElementType, value: Value) -> Error {
    let error = Error::wrong_type(value, element.specifier());
    match element.integer_range() {
        Some(range) if element != ElementType::Bit => error.with_help(format!(
            "this array's :element-type allows only the integers from {} to {}",
            range.start(),
            range.end()
        )),
        _ => error,
    }
}
