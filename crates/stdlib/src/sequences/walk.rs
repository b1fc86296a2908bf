//! Going through a part of a sequence one element at a time, so that stopping early saves work.

use std::ops::Range;

use super::bounds::Region;
use super::held::Held;
use super::kind::{changed_length, element};
use crate::conses::tail_after;
use runtime::value::{ElementType, Heap, ListCursor, Result, Value};

/// A place in a sequence. Root [`Walk::held`] while any Lisp code runs.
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
            let mark = heap.root_count();
            let items = Held::part(heap, sequence, indices.clone())?.values(heap).to_vec();
            heap.release_roots(mark);
            let copy = heap.new_vector(ElementType::Any, items);
            Source::Vector(heap.root(copy), indices.start)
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

    #[inline(always)]
    pub fn held(&self) -> Value {
        match self.source {
            Source::List(cursor) => cursor.rest,
            Source::Vector(vector, _) => vector,
        }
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
