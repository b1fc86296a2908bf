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

pub use characters::{character_name, named_character};
pub use input::TextInput;
pub use printer::{brief, cut_short, princ_atom, write};
pub use reader::{Reader, read};
pub use readtable::{Case, Macro, Readtable, Syntax};
pub use sharing::{has_identity, push_parts};
pub use spelling::nearest_name;
pub use token::mentioned_package;
