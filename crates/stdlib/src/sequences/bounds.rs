//! The `:start`, `:end` and `:from-end` arguments.

use std::ops::Range;

use super::kind::length;
use crate::arrays::not_an_index;
use runtime::value::{Error, Heap, NIL, Result, Value};

/// The part of `sequence` that `:start` and `:end` select.
#[inline(always)]
pub(crate) fn bounds(
    heap: &Heap,
    sequence: Value,
    start: Option<Value>,
    end: Option<Value>,
) -> Result<Range<usize>> {
    let in_simple_vector = heap.simple_length(sequence).and_then(|it| within(it, start, end));
    in_simple_vector.map_or_else(|| general_bounds(heap, sequence, start, end), Ok)
}

/// The range that `:start` and `:end` select among `length` elements, if they are valid.
#[inline(always)]
fn within(length: usize, start: Option<Value>, end: Option<Value>) -> Option<Range<usize>> {
    let start = start.map_or(Some(0), Value::as_index)?;
    let end = end.and_then(Value::non_nil).map_or(Some(length), Value::as_index)?;
    (start <= end && end <= length).then_some(start..end)
}

#[inline(never)]
fn general_bounds(
    heap: &Heap,
    sequence: Value,
    start: Option<Value>,
    end: Option<Value>,
) -> Result<Range<usize>> {
    let index = |given: Value| given.as_index().ok_or_else(|| not_an_index(heap, given));
    let start = start.map_or(Ok(0), index)?;
    let end = end.and_then(Value::non_nil).map(index).transpose()?;
    // A short part of a long list should not cost a walk to its end.
    let length = match end {
        Some(end)
            if sequence.is_list()
                && start <= end
                && heap.elements(sequence).take(end).count() == end =>
        {
            end
        }
        _ => length(heap, sequence)?,
    };
    let end = end.unwrap_or(length);
    if start <= end && end <= length {
        Ok(start..end)
    } else {
        Err(bad_bounds(sequence, start..end, length))
    }
}

#[cold]
fn bad_bounds(sequence: Value, Range { start, end }: Range<usize>, length: usize) -> Error {
    let (datum, limit) = if end > length { (end, length) } else { (start, end) };
    let error = Error::wrong_type(datum.into(), format!("(integer 0 {limit})"));
    if datum <= length {
        return error.saying("The start ~D comes after the end ~D.", &[start.into(), end.into()]);
    }
    let bound = if end > length { "end" } else { "start" };
    let control = format!("The {bound} {datum} is past the end of ~S, whose length is {length}.");
    error.saying(control, &[sequence])
}

/// The part of a sequence to go through, and the direction.
#[derive(Clone, Copy)]
pub(super) struct Region {
    start: Value,
    end: Value,
    pub is_backward: bool,
}

impl Region {
    pub const ALL: Region = Region::forward(Value::fixnum(0), NIL);

    #[inline(always)]
    pub const fn forward(start: Value, end: Value) -> Region {
        Region { start, end, is_backward: false }
    }

    #[inline(always)]
    pub fn new(start: Value, end: Value, from_end: Value) -> Region {
        Region { start, end, is_backward: from_end.is_true() }
    }

    /// True if it is all of the sequence from the front, so that no length is needed.
    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        self.start == Value::fixnum(0) && self.end.is_nil() && !self.is_backward
    }

    #[inline(always)]
    pub fn range(&self, heap: &Heap, sequence: Value) -> Result<Range<usize>> {
        bounds(heap, sequence, Some(self.start), Some(self.end))
    }

    /// Like [`Region::range`], but it does not look for the end of a list: that is `usize::MAX`.
    #[inline]
    pub fn open_range(&self, heap: &Heap, list: Value) -> Result<Range<usize>> {
        match (self.start.as_index(), self.end) {
            (Some(start), NIL) if heap.elements(list).take(start).count() == start => {
                Ok(start..usize::MAX)
            }
            _ => self.range(heap, list),
        }
    }
}
