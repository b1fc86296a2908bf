//! The control strings that were parsed most recently.
//!
//! A string's address chooses its slot, and its characters are then compared. So a string that has
//! been changed, or freed and replaced, is parsed again, and nothing here needs a root.

use std::rc::Rc;

use super::control::Control;
use super::directive::Piece;
use super::parse::parse;
use super::run::Formatter;
use runtime::value::{CodePoint, Result, Value};

/// A prime, since addresses are even.
const SLOTS: usize = 61;
/// A longer control string is not kept, which bounds the memory that the slots hold.
const LONGEST: usize = 400;

struct Parsed {
    text: Box<[CodePoint]>,
    pieces: Rc<[Piece]>,
    bytes: usize,
}

struct Recent([Option<Parsed>; SLOTS]);

impl Default for Recent {
    fn default() -> Recent {
        Recent([const { None }; SLOTS])
    }
}

impl Formatter<'_> {
    /// The pieces of `control`, which is a string. They count against the heap's limit.
    pub fn pieces_of(&mut self, control: Value) -> Result<Rc<[Piece]>> {
        let slot = control.slot() % SLOTS;
        let earlier = self.vm.state::<Recent>().0[slot].take();
        let text = self.vm.heap.string_items(control).unwrap_or_default();
        let parsed = match earlier.filter(|earlier| *earlier.text == *text) {
            Some(earlier) => self.hold(earlier.bytes).map(|()| earlier)?,
            None => self.parse_anew(text.into())?,
        };
        let pieces = parsed.pieces.clone();
        if parsed.text.len() <= LONGEST {
            self.vm.state::<Recent>().0[slot] = Some(parsed);
        }
        Ok(pieces)
    }

    fn parse_anew(&mut self, text: Box<[CodePoint]>) -> Result<Parsed> {
        let control: String = text.iter().map(|item| item.to_char()).collect();
        let bytes = control.len() + control.matches('~').count() * size_of::<Piece>();
        self.hold(bytes)?;
        Ok(Parsed { text, pieces: parse(&Control::new(control))?.into(), bytes })
    }
}
