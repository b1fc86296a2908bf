//! Places in a source, as people count them.

use foldhash::HashMap;

use crate::value::{Heap, Source, Span};

impl Span {
    pub fn holds(self, other: Span) -> bool {
        self.source == other.source && self.start <= other.start && other.end <= self.end
    }
}

impl Source {
    /// Whether it is part of the language, unlike a user's file or a bundled library.
    pub fn is_prelude(&self) -> bool {
        self.is_library && self.name.starts_with("prelude")
    }

    /// The line and column, both counted from 1, of a byte offset.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

impl Heap {
    /// `file:line:column`
    pub fn place(&self, span: Span) -> String {
        let source = self.source(span.source);
        let (line, column) = source.line_and_column(span.start as usize);
        format!("{}:{line}:{column}", source.name)
    }
}

/// Finds many places, counting the lines of each source only once.
pub(crate) struct Places<'a> {
    heap: &'a Heap,
    line_starts: HashMap<u32, Vec<usize>>,
}

impl<'a> Places<'a> {
    pub fn new(heap: &'a Heap) -> Places<'a> {
        Places { heap, line_starts: HashMap::default() }
    }

    /// The line, counted from 1, that holds a byte offset, and the offset of its start.
    pub fn line(&mut self, source: u32, offset: u32) -> (usize, usize) {
        let starts = self.line_starts.entry(source).or_insert_with(|| {
            let breaks = self.heap.source(source).text.match_indices('\n');
            [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset as usize);
        (line, starts[line - 1])
    }

    pub fn line_and_column(&mut self, source: u32, offset: u32) -> (usize, usize) {
        let ((line, start), text) = (self.line(source, offset), &self.heap.source(source).text);
        (line, text[start..text.floor_char_boundary(offset as usize)].chars().count() + 1)
    }
}
