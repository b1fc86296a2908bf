//! Texts, and the protocol's positions in them.

use std::ops::Range;
use std::sync::Arc;

use lsp_types::{Position, TextEdit};

use tools::editor::Lines;

/// What the characters of a line are counted in.
#[derive(Clone, Copy, Default)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub fn width(self, text: &str) -> usize {
        match self {
            Encoding::Utf8 => text.len(),
            Encoding::Utf16 => text.encode_utf16().count(),
        }
    }
}

/// A text whose lines all end in `\n`. No position depends on how the editor ends them.
#[derive(Clone)]
pub(super) struct Text {
    pub content: Arc<str>,
    lines: Lines,
    encoding: Encoding,
    line_end: &'static str,
}

impl Text {
    pub fn new(written: &str, encoding: Encoding) -> Text {
        let content = plain(written);
        let lines = Lines::of(&content);
        let line_end = if written.contains("\r\n") { "\r\n" } else { "\n" };
        Text { content: content.into(), lines, encoding, line_end }
    }

    pub fn replace(&mut self, range: lsp_types::Range, written: &str) {
        let (range, old) = (self.offsets(range), &self.content);
        let content = [&old[..range.start], &plain(written), &old[range.end..]].concat();
        let line_end = if written.contains("\r\n") { "\r\n" } else { self.line_end };
        *self = Text { line_end, ..Text::new(&content, self.encoding) };
    }

    /// The text to read as Lisp. Blanks stand for a byte order mark, so that offsets agree.
    pub fn code(&self) -> Arc<str> {
        let unmarked = self.content.strip_prefix('\u{feff}');
        unmarked.map_or(self.content.clone(), |rest| format!("   {rest}").into())
    }

    /// A position past the end of a line, or of the text, means that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(start) = self.lines.start(line as usize) else { return self.content.len() };
        let line = self.content[start..].split('\n').next().unwrap_or_default();
        let mut column = 0;
        let reached = line.char_indices().find(|&(at, c)| {
            column += self.encoding.width(&line[at..at + c.len_utf8()]);
            column > character as usize
        });
        start + reached.map_or(line.len(), |(at, _)| at)
    }

    pub fn offsets(&self, range: lsp_types::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.content.floor_char_boundary(offset);
        let (line, start) = self.lines.holding(offset);
        let column = self.encoding.width(&self.content[start..offset]);
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, offsets: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    pub fn edit(&self, offsets: Range<usize>, replacement: &str) -> TextEdit {
        TextEdit::new(self.range(offsets), replacement.replace('\n', self.line_end))
    }
}

fn plain(written: &str) -> String {
    written.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded::config())]

        #[test]
        fn a_position_counts_the_units_before_it(before in "(a|é|😀|\r\n|\n){0,12}") {
            let line = before.matches('\n').count() as u32;
            let last = before.rsplit('\n').next().unwrap();
            let utf16 = last.chars().map(|c| if c == '😀' { 2 } else { 1 }).sum();
            for (encoding, column) in [(Encoding::Utf8, last.len() as u32), (Encoding::Utf16, utf16)] {
                let text = Text::new(&format!("{before}@é\r\n"), encoding);
                let offset = text.content.find('@').unwrap();
                prop_assert_eq!(text.position(offset), Position::new(line, column));
                prop_assert_eq!(text.offset(Position::new(line, column)), offset);
            }
        }
    }
}
