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
    /// A string, and the part of it that comes after `source`. Only the reader takes from it.
    pub uncopied: Option<(Value, Range<usize>)>,
}

impl TextInput {
    /// A stream over data, whose positions no error will need.
    pub fn new(text: String) -> TextInput {
        let source = Source { name: String::new(), text: text.into(), is_library: false };
        TextInput { source: Rc::new(source), number: None, position: 0, uncopied: None }
    }

    /// Copies `count` more characters, and at least as many as it has. `None` if none is left.
    #[cold]
    pub fn copy_more(&mut self, heap: &Heap, count: usize) -> Option<()> {
        let (string, left) = self.uncopied.take()?;
        let end = left.end.min(left.start.saturating_add(count.max(self.source.text.len())));
        let mut text = self.source.text.to_string();
        text.extend(heap.string_items(string)?.get(left.start..end)?.iter().map(|it| it.to_char()));
        let uncopied = (end < left.end).then_some((string, end..left.end));
        *self = TextInput { position: self.position, uncopied, ..TextInput::new(text) };
        Some(())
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
