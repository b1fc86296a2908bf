//! Lisp as text: the reader and the printer.

mod backquote;
mod characters;
mod input;
mod number;
mod print_atom;
mod print_style;
mod printer;
mod reader;
mod readtable;
mod sharing;
mod sharpsign;
mod spelling;
mod token;

pub(crate) use characters::{character_name, named_character};
pub(crate) use input::TextInput;
pub(crate) use printer::{brief, cut_short, write};
pub(crate) use reader::{Reader, read};
pub(crate) use readtable::{Case, Macro, Readtable, Syntax};
pub(crate) use sharing::{has_identity, push_parts};
pub(crate) use spelling::nearest_name;
pub(crate) use token::mentioned_package;
