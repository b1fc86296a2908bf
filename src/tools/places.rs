//! Places in a source, as people count them.

use std::sync::Arc;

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

/// Where each line of a text starts. Lines are counted from 0.
#[derive(Clone)]
pub(crate) struct Lines(Arc<[usize]>);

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
pub(crate) struct Places<'a> {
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
