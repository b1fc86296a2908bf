//! Places in a source, as people count them.

use std::sync::Arc;

use foldhash::HashMap;

use runtime::value::Heap;

/// Where each line of a text starts. Lines are counted from 0.
#[derive(Clone)]
pub struct Lines(Arc<[usize]>);

impl Lines {
    pub fn of(text: &str) -> Lines {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Lines([0].into_iter().chain(breaks).collect())
    }

    pub fn start(&self, line: usize) -> Option<usize> {
        self.0.get(line).copied()
    }

    /// The line that holds a byte offset, and the offset of its start.
    pub fn holding(&self, offset: usize) -> (usize, usize) {
        let line = self.0.partition_point(|&start| start <= offset) - 1;
        (line, self.0[line])
    }
}

/// Finds many places, counting the lines of each source only once.
pub struct Places<'a> {
    heap: &'a Heap,
    lines: HashMap<u32, Lines>,
}

impl<'a> Places<'a> {
    pub fn new(heap: &'a Heap) -> Places<'a> {
        Places { heap, lines: HashMap::default() }
    }

    /// The line, counted from 1, that holds a byte offset, and the offset of its start.
    pub fn line(&mut self, source: u32, offset: u32) -> (usize, usize) {
        let text = &self.heap.source(source).text;
        let lines = self.lines.entry(source).or_insert_with(|| Lines::of(text));
        let (line, start) = lines.holding(offset as usize);
        (line + 1, start)
    }

    pub fn line_and_column(&mut self, source: u32, offset: u32) -> (usize, usize) {
        let ((line, start), text) = (self.line(source, offset), &self.heap.source(source).text);
        (line, text[start..text.floor_char_boundary(offset as usize)].chars().count() + 1)
    }
}
