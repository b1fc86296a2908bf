//! Going through a part of a sequence one element at a time, so that stopping early saves work.
//! The builtins here are for the prelude's loops that do the same.

use std::ops::Range;

use super::bounds::Region;
use super::kind::{changed_length, element, items, items_in};
use crate::conses::tail_after;
use runtime::builtins;
use runtime::value::{ElementType, Heap, ListCursor, NIL, Result, Value};

/// A place in a sequence.
#[derive(Clone)]
pub(super) struct Walk {
    source: Source,
    /// Those that are left. For a list that is followed to its end, there is no limit.
    indices: Range<usize>,
    is_backward: bool,
}

#[derive(Clone, Copy)]
enum Source {
    List(ListCursor),
    /// A vector, and the index that its first element counts as.
    Vector(Value, usize),
}

impl Walk {
    #[inline]
    pub fn new(heap: &mut Heap, sequence: Value, region: Region) -> Result<Walk> {
        let is_backward = region.is_backward;
        if sequence.is_list() && !is_backward {
            let indices = region.open_range(heap, sequence)?;
            let cursor = ListCursor::new(tail_after(heap, sequence, indices.start)?);
            return Ok(Walk { source: Source::List(cursor), indices, is_backward });
        }
        let indices = region.range(heap, sequence)?;
        let source = if sequence.is_list() {
            let items = items_in(heap, sequence, indices.clone())?;
            Source::Vector(heap.new_vector(ElementType::Any, items), indices.start)
        } else {
            Source::Vector(sequence, 0)
        };
        Ok(Walk { source, indices, is_backward })
    }

    /// The index between the elements that have been passed and those that are left.
    #[inline]
    pub fn boundary(&self) -> usize {
        if self.is_backward { self.indices.end } else { self.indices.start }
    }

    /// The next index and element.
    #[inline(always)]
    pub fn next(&mut self, heap: &mut Heap) -> Result<Option<(usize, Value)>> {
        if self.indices.is_empty() {
            return Ok(None);
        }
        let index = self.boundary() - usize::from(self.is_backward);
        let item = match &mut self.source {
            Source::Vector(vector, first) => element(heap, *vector, index - *first)?,
            Source::List(cursor) => match cursor.next(heap)? {
                Some(item) => item,
                None if self.indices.end == usize::MAX => return Ok(None),
                None => return Err(changed_length()),
            },
        };
        self.pass(1);
        Ok(Some((index, item)))
    }

    #[inline(always)]
    fn pass(&mut self, count: usize) {
        if self.is_backward { self.indices.end -= count } else { self.indices.start += count }
    }

    /// Passes, without a look at each, elements of a vector that are not the word `wanted`.
    #[inline]
    pub fn skip_to(&mut self, heap: &Heap, wanted: Value) {
        if let Source::Vector(vector, first) = self.source
            && let left = (self.indices.start - first..self.indices.end - first)
            && let Some(items) = heap.vector_items(vector).and_then(|all| all.part(left))
        {
            self.pass(match items.position(wanted, self.is_backward) {
                Some(found) if self.is_backward => items.len() - 1 - found,
                found => found.unwrap_or(items.len()),
            });
        }
    }
}

builtins! {
    /// The index at which the part of `sequence` from `start` to `end` ends. It checks all three.
    "%range-end" (sequence start end) |heap| {
        Ok(Region::forward(start, end).range(heap, sequence)?.end.into())
    }

    /// The tail of `list` from the index `start`, which it checks.
    "%list-from" (list start) |heap| {
        tail_after(heap, list, Region::forward(start, NIL).open_range(heap, list)?.start)
    }

    /// A new simple vector, of any objects, with the elements of `sequence`.
    "%simple-vector" (sequence) |heap| {
        let items = items(heap, sequence)?;
        heap.reserve(items.len())?;
        Ok(heap.new_vector(ElementType::Any, items))
    }

    /// The length of `list`, which must be a proper list.
    "%proper-length" (list) |heap| { heap.list_length(list).map(Value::from) }

    /// Signals that `list` is circular, if a walk that has taken `steps` to reach `tail` has been
    /// there before. Otherwise it gives the number of steps at which to ask again.
    "%next-checkpoint" (list tail steps) |heap| {
        let steps = steps.expect_index()?;
        let passed = std::iter::successors(Some(list), |&cell| Some(heap.uncons(cell)?.1));
        if passed.take(steps).any(|cell| cell == tail) {
            heap.list_length(tail)?;
        }
        Ok(steps.saturating_mul(4).into())
    }
}
