//! Reading and writing the elements of an array.

use super::indices::{index_out_of_range, not_an_index};
use super::properties::{
    dimension_list, displaced_too_far, simple_vector_type, total_size, with_dimensions,
};
use crate::numbers::Real;
use runtime::builtins;
use runtime::value::{ElementType, Error, Heap, Result, Value};

/// The row-major index of the subscripts, if they are valid.
#[inline]
fn offset(dimensions: &[usize], subscripts: &[Value]) -> Option<usize> {
    if dimensions.len() != subscripts.len() {
        return None;
    }
    dimensions.iter().zip(subscripts).try_fold(0, |offset, (&size, subscript)| {
        subscript.as_index().filter(|&index| index < size).map(|index| offset * size + index)
    })
}

#[inline]
fn locate(heap: &mut Heap, array: Value, subscripts: &[Value]) -> Result<usize> {
    let found = with_dimensions(heap, array, |dimensions| offset(dimensions, subscripts))?;
    found.ok_or_else(|| bad_subscripts(heap, array, subscripts))
}

#[cold]
fn bad_subscripts(heap: &mut Heap, array: Value, subscripts: &[Value]) -> Error {
    let dimensions = heap.dimensions(array).unwrap_or_default();
    let (shape, given) = (dimension_list(heap, &dimensions), heap.list(subscripts));
    let mut axes = subscripts.iter().zip(&dimensions).enumerate();
    let fault = axes.find(|&(_, (&index, &size))| offset(&[size], &[index]).is_none());
    match fault.filter(|_| subscripts.len() == dimensions.len()) {
        None => Error::simple(
            "An array with the dimensions ~:S takes ~D subscript~:P, but it was given ~D.",
            &[shape, dimensions.len().into(), subscripts.len().into()],
        ),
        Some((_, (&index, _))) if !index.is_fixnum() => not_an_index(heap, index),
        Some((_, (&index, &size))) if dimensions.len() == 1 => {
            let noun = if heap.is_string(array) { "string" } else { "vector" };
            let control = format!("The index ~D is out of range for a {noun} of length {size}.");
            index_out_of_range(index, size).saying(control, &[index])
        }
        Some((axis, (&index, &size))) => index_out_of_range(index, size).saying(
            "The index ~D is out of range for axis ~D: the subscripts are ~S, and the array's \
             dimensions are ~S.",
            &[index, axis.into(), given, shape],
        ),
    }
}

#[inline]
fn locate_row_major(heap: &Heap, array: Value, index: Value) -> Result<usize> {
    let size = total_size(heap, array)?;
    match offset(&[size], &[index]) {
        Some(offset) => Ok(offset),
        None if index.is_fixnum() => Err(index_out_of_range(index, size).saying(
            "The index ~D is out of range for an array of ~D element~:P.",
            &[index, size.into()],
        )),
        None => Err(not_an_index(heap, index)),
    }
}

#[inline]
pub(super) fn read_at(heap: &mut Heap, array: Value, offset: usize) -> Result {
    heap.item(array, offset).ok_or_else(displaced_too_far)
}

#[inline]
pub(super) fn write_at(heap: &mut Heap, array: Value, offset: usize, value: Value) -> Result {
    heap.prepare_to_store(array, &[value])?;
    heap.set_item(array, offset, value).map(|()| value).ok_or_else(displaced_too_far)
}

#[inline]
fn read(heap: &mut Heap, array: Value, subscripts: &[Value]) -> Result {
    let offset = locate(heap, array, subscripts)?;
    read_at(heap, array, offset)
}

#[inline]
fn write(heap: &mut Heap, array: Value, subscripts: &[Value], value: Value) -> Result {
    let offset = locate(heap, array, subscripts)?;
    write_at(heap, array, offset, value)
}

/// `svref` also takes a vector of numbers, if it would be a simple vector on CLISP.
fn simple_vector(heap: &Heap, object: Value) -> Result {
    if simple_vector_type(heap, object).is_some_and(|it| heap.widest(it) == ElementType::Any) {
        return Ok(object);
    }
    let error = Error::wrong_type(object, "simple-vector");
    let is_array = heap.element_type(object).is_some();
    Err(if is_array { error.with_help("`aref` works on every kind of array") } else { error })
}

fn string(heap: &Heap, object: Value) -> Result {
    if heap.is_string(object) { Ok(object) } else { Err(Error::wrong_type(object, "string")) }
}

pub(super) fn bit_array(heap: &Heap, object: Value) -> Result {
    let holds_bits = heap.element_type(object) == Some(ElementType::Bit);
    if holds_bits { Ok(object) } else { Err(Error::wrong_type(object, "(array bit)")) }
}

builtins! {
    /// The element of `array` at the subscripts, which count from 0.
    "aref" (array &rest subscripts) |heap| { read(heap, array, subscripts) }

    /// Makes `value` the element of `array` at the subscripts.
    "(setf aref)" (value array &rest subscripts) |heap| { write(heap, array, subscripts, value) }

    /// The element of a simple vector at `index`.
    "svref" (vector index) |heap| { simple_vector(heap, vector).and_then(|it| read(heap, it, &[index])) }

    /// Makes `value` the element of a simple vector at `index`.
    "(setf svref)" (value vector index) |heap| {
        simple_vector(heap, vector).and_then(|it| write(heap, it, &[index], value))
    }

    /// The character of `text` at `index`, counting from 0.
    "char" (text index) |heap| { string(heap, text).and_then(|it| read(heap, it, &[index])) }

    /// Makes `character` the character of `text` at `index`.
    "(setf char)" (character text index) |heap| {
        string(heap, text).and_then(|it| write(heap, it, &[index], character))
    }

    /// Like `char`, for a simple string.
    "schar" (text index) |heap| { string(heap, text).and_then(|it| read(heap, it, &[index])) }

    /// Makes `character` the character of a simple string at `index`.
    "(setf schar)" (character text index) |heap| {
        string(heap, text).and_then(|it| write(heap, it, &[index], character))
    }

    /// The bit of a bit array at the subscripts.
    "bit" (array &rest subscripts) |heap| {
        bit_array(heap, array).and_then(|it| read(heap, it, subscripts))
    }

    /// Makes `bit` the element of a bit array at the subscripts.
    "(setf bit)" (bit array &rest subscripts) |heap| {
        bit_array(heap, array).and_then(|it| write(heap, it, subscripts, bit))
    }

    /// Like `bit`, for a simple bit array.
    "sbit" (array &rest subscripts) |heap| {
        bit_array(heap, array).and_then(|it| read(heap, it, subscripts))
    }

    /// Makes `bit` the element of a simple bit array at the subscripts.
    "(setf sbit)" (bit array &rest subscripts) |heap| {
        bit_array(heap, array).and_then(|it| write(heap, it, subscripts, bit))
    }

    /// The element of `array` at `index`, with its rows laid end to end.
    "row-major-aref" (array index) |heap| {
        let offset = locate_row_major(heap, array, index)?;
        read_at(heap, array, offset)
    }

    /// Makes `value` the element of `array` at `index`, with its rows laid end to end.
    "(setf row-major-aref)" (value array index) |heap| {
        let offset = locate_row_major(heap, array, index)?;
        write_at(heap, array, offset, value)
    }

    /// The index for `row-major-aref` of the element at the subscripts.
    "array-row-major-index" (array &rest subscripts) |heap| {
        locate(heap, array, subscripts).map(Value::from)
    }

    /// True if `array` has an element at the subscripts.
    "array-in-bounds-p" (array &rest subscripts) |heap| {
        let (rank, found) = with_dimensions(heap, array, |it| (it.len(), offset(it, subscripts)))?;
        if found.is_some() {
            return Ok(true.into());
        }
        if rank != subscripts.len() {
            return Err(bad_subscripts(heap, array, subscripts));
        }
        let is_integer = |value| Real::of(heap, value).is_some_and(Real::is_integer);
        match subscripts.iter().find(|&&subscript| !is_integer(subscript)) {
            Some(&subscript) => Err(not_an_index(heap, subscript)),
            None => Ok(false.into()),
        }
    }
}
