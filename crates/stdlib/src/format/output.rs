//! The text that a call of `format` has made so far.

use crate::streams::column_after;
use crate::strings::Conversion;
use runtime::syntax;
use runtime::value::{Heap, Result, ScratchMemory, Value};

/// Room for a line, so that most output is allocated once.
const USUAL_BYTES: usize = 120;

pub(super) struct Output {
    text: String,
    /// The column after the first `counted` bytes. `None` until the stream has been asked.
    pub column: Option<usize>,
    counted: usize,
    scratch: ScratchMemory,
}

impl Output {
    pub fn starting_at(column: Option<usize>) -> Output {
        let text = String::with_capacity(USUAL_BYTES);
        Output { text, column, counted: 0, scratch: ScratchMemory::default() }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Forgets the text, and the column with it.
    pub fn clear(&mut self) {
        self.text.clear();
        (self.column, self.counted, self.scratch) = (None, 0, ScratchMemory::default());
    }

    /// Counts the text against the heap's limit, and refuses one that could not become a string.
    #[inline]
    pub fn check_size(&mut self, heap: &Heap) -> Result<()> {
        self.scratch.resize(heap, self.text.len())?;
        heap.reserve(self.text.len())
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds what `princ` prints for `value`, if that has no parts. Says whether it has.
    pub fn princ_atom(&mut self, heap: &Heap, value: Value) -> bool {
        syntax::princ_atom(&mut self.text, heap, value)
    }

    /// Refuses a count that the heap could not hold as a string.
    pub fn repeat(&mut self, heap: &Heap, character: char, count: usize) -> Result<()> {
        heap.reserve(self.text.len().saturating_add(count))?;
        self.text.extend(std::iter::repeat_n(character, count));
        Ok(())
    }

    /// Adds `text` at the right of a field `width` wide.
    pub fn push_right(&mut self, heap: &Heap, text: &str, width: usize, pad: char) -> Result<()> {
        if width > 0 {
            self.repeat(heap, pad, width.saturating_sub(text.chars().count()))?;
        }
        self.push(text);
        Ok(())
    }

    pub fn column(&mut self) -> usize {
        let column = column_after(self.column.unwrap_or(0), &self.text[self.counted..]);
        (self.column, self.counted) = (Some(column), self.text.len());
        column
    }
}

/// `text` in the case that `~(` gives it with these modifiers.
pub(super) fn convert_case(text: &str, colon: bool, at_sign: bool) -> String {
    let convert =
        |text: &str, how: Conversion| text.chars().map(how.converter()).collect::<String>();
    match (colon, at_sign) {
        (false, false) => convert(text, Conversion::Downcase),
        (true, false) => convert(text, Conversion::Capitalize),
        (true, true) => convert(text, Conversion::Upcase),
        (false, true) => {
            let mut characters = text.char_indices().skip_while(|(_, c)| !c.is_alphanumeric());
            let (first, rest) = text.split_at(characters.nth(1).map_or(text.len(), |(at, _)| at));
            convert(first, Conversion::Upcase) + &convert(rest, Conversion::Downcase)
        }
    }
}
