//! A small, fast Common Lisp interpreter that hosts an AI course's search project.

#![allow(dead_code, unused_imports)]

mod builtins;
mod bundled;
mod cli;
mod compile;
mod domain;
mod syntax;
mod value;
mod vm;

#[doc(hidden)]
pub use cli::run as run_command_line;
