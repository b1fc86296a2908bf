//! A control string, and errors that point into it.

use std::rc::Rc;

use runtime::value::Error;

/// How many characters of the control string a message shows on each side of the fault.
const CONTEXT: usize = 36;

#[derive(Clone)]
pub(super) struct Control {
    pub text: Rc<str>,
}

impl Control {
    pub fn new(text: String) -> Control {
        Control { text: text.into() }
    }

    /// The message, then the line of the control string with a mark under the bytes `from..to`.
    pub fn describe(&self, from: usize, to: usize, message: &str) -> String {
        let in_line = |c: &char| *c != '\n';
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        let mut before: Vec<_> =
            self.text[..from].chars().rev().take_while(in_line).take(CONTEXT).collect();
        before.reverse();
        let marked = self.text[from..to].chars().take_while(in_line).take(CONTEXT).count();
        let after = self.text[from..].chars().take_while(in_line).take(marked + CONTEXT);
        let (indent, marks) = (" ".repeat(before.len()), "^".repeat(marked.max(1)));
        let line: String = before.into_iter().chain(after).map(visible).collect();
        format!("{message}\n  {line}\n  {indent}{marks}")
    }

    #[cold]
    pub fn error(&self, from: usize, to: usize, message: &str) -> Error {
        Error::plain("SIMPLE-ERROR", self.describe(from, to, &format!("FORMAT: {message}")))
    }
}
