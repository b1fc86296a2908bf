//! Lisp as text: the reader and the printer.

mod input;

pub(crate) use input::TextInput;

use crate::value::{Heap, Host, Result, Value};

/// The next form of an input stream; `None` at its end.
pub(crate) fn read(_host: &mut dyn Host, _stream: Value) -> Result<Option<Value>> {
    Ok(None)
}
/// The text of `value` under the printer variables.
pub(crate) fn write(_host: &mut dyn Host, _value: Value) -> Result<String> {
    Ok(String::new())
}
pub(crate) fn prin1(_host: &mut dyn Host, _value: Value) -> Result<String> {
    Ok(String::new())
}
pub(crate) fn princ(_host: &mut dyn Host, _value: Value) -> Result<String> {
    Ok(String::new())
}
/// A short text for a message. It runs no Lisp code, and cuts big or circular values short.
pub(crate) fn brief(_heap: &Heap, _value: Value) -> String {
    String::new()
}
/// The name of a character that has one, such as `Newline`.
pub(crate) fn character_name(_character: char) -> Option<String> {
    None
}
pub(crate) fn named_character(_name: &str) -> Option<char> {
    None
}
