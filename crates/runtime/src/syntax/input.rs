//! A text that is being read.

use std::ops::Range;
use std::rc::Rc;

use crate::value::{Heap, NativeObject, Source, Value};

/// An input stream over a whole text. The reader takes characters straight from it; from any
/// other stream it takes them with `read-char`.
#[derive(Clone)]
pub struct TextInput {
    pub source: Rc<Source>,
    /// The heap's number for the source, if the reader should record where each list stood.
    pub number: Option<u32>,
    /// A byte offset.
    pub position: usize,
    /// A string, and the part of it that comes after `source`. It is copied as it is reached, so
    /// that reading a little of a long string costs little.
    pub uncopied: Option<(Value, Range<usize>)>,
    /// An offset in bytes and the same in characters, from which to count nearby ones.
    pub counted: (usize, usize),
}

impl TextInput {
    /// A stream over data, whose positions no error will need.
    pub fn new(text: String) -> TextInput {
        let source = Source { name: String::new(), text: text.into(), is_library: false };
        TextInput::at(Rc::new(source), None, 0)
    }

    /// A stream over `source`, which the heap may know by a `number`, from a byte offset.
    pub fn at(source: Rc<Source>, number: Option<u32>, position: usize) -> TextInput {
        TextInput { source, number, position, uncopied: None, counted: (0, 0) }
    }

    /// A stream over a range, which was checked, of a Lisp string.
    pub fn over(heap: &Heap, string: Value, range: Range<usize>) -> TextInput {
        const FIRST_COPY: usize = 64;
        let (text, uncopied) = copy_front(heap, String::new(), (string, range), FIRST_COPY);
        TextInput { uncopied, ..TextInput::new(text) }
    }

    /// Copies `count` more characters, and at least as many as it has. `None` if none is left.
    #[cold]
    pub fn copy_more(&mut self, heap: &Heap, count: usize) -> Option<()> {
        let (left, text) = (self.uncopied.take()?, &self.source.text);
        let (text, uncopied) = copy_front(heap, text.to_string(), left, count.max(text.len()));
        (self.source, self.uncopied) = (TextInput::new(text).source, uncopied);
        Some(())
    }

    /// How many characters have been read.
    pub fn character_position(&mut self) -> usize {
        let ((bytes, characters), text) = (self.counted, &self.source.text);
        let characters = match self.position >= bytes {
            true => characters + text[bytes..self.position].chars().count(),
            false => characters - text[self.position..bytes].chars().count(),
        };
        self.counted = (self.position, characters);
        characters
    }

    /// Moves to just after the first `count` characters, and says whether it has copied so many.
    pub fn move_to_character(&mut self, count: usize) -> bool {
        let (here, text) = (self.character_position(), &self.source.text);
        let offset = if count >= here {
            let later = self.rest().char_indices().map(|(offset, _)| self.position + offset);
            later.chain([text.len()]).nth(count - here)
        } else {
            text[..self.position]
                .char_indices()
                .nth_back(here - count - 1)
                .map(|(offset, _)| offset)
        };
        self.position = offset.unwrap_or(self.position);
        offset.is_some()
    }

    pub fn rest(&self) -> &str {
        self.source.text.get(self.position..).unwrap_or_default()
    }

    pub fn read_char(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|character| self.position += character.len_utf8())
    }

    pub fn unread_char(&mut self) {
        self.position = self.source.text.floor_char_boundary(self.position.saturating_sub(1));
    }
}

/// Adds to `text` the first `count` characters of a part of a string, and gives what is left.
fn copy_front(
    heap: &Heap,
    mut text: String,
    (string, range): (Value, Range<usize>),
    count: usize,
) -> (String, Option<(Value, Range<usize>)>) {
    let all = heap.string_items(string).unwrap_or_default();
    // The string may have shrunk since the stream was made.
    let left = all.get(range.start..range.end.min(all.len())).unwrap_or_default();
    text.extend(left.iter().take(count).map(|item| item.to_char()));
    (text, (count < left.len()).then(|| (string, range.start + count..range.end)))
}

impl NativeObject for TextInput {
    fn type_name(&self) -> &'static str {
        "STRING-STREAM"
    }

    fn trace(&self, held: &mut Vec<Value>) {
        held.extend(self.uncopied.as_ref().map(|&(string, _)| string));
    }

    fn owned_bytes(&self) -> usize {
        if self.number.is_some() { 0 } else { self.source.text.len() }
    }
}
