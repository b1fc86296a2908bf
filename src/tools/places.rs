//! Places in a source, as people count them.

use crate::value::{Heap, Source, Span};

impl Span {
    pub fn holds(self, other: Span) -> bool {
        self.source == other.source && self.start <= other.start && other.end <= self.end
    }
}

impl Source {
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
