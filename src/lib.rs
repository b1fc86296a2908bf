//! A small, fast Common Lisp interpreter that hosts an AI course's search project.
//!
//! Most people want the `rlisp` command. As a library, it evaluates Lisp text and lets that text
//! call Rust functions:
//!
//! ```
//! use rlisp::{Interpreter, Value};
//!
//! let mut lisp = Interpreter::new();
//! lisp.register("double", |arguments| match arguments {
//!     [Value::Integer(n)] => Ok(Value::Integer(n * 2)),
//!     _ => Err("DOUBLE takes one integer.".into()),
//! })?;
//! assert_eq!(lisp.eval("(reduce #'+ (mapcar #'double '(1 2 3)))")?, Value::Integer(12));
//! # Ok::<(), rlisp::Error>(())
//! ```
//!
//! Without the default feature `cli` it needs no terminal crate, and builds for WebAssembly.

#![warn(missing_docs)]
// Some of the library serves only the command line, or the native tier.
#![cfg_attr(not(all(feature = "cli", feature = "native")), allow(dead_code, unused_imports))]

mod builtins;
mod bundled;
#[cfg(feature = "cli")]
mod cli;
mod compile;
mod course;
mod embedding;
#[cfg(feature = "native")]
mod native;
#[cfg(all(feature = "playground", target_family = "wasm"))]
mod playground;
#[cfg(test)]
mod seeded;
mod syntax;
mod system;
#[cfg(test)]
mod tests;
mod tools;
mod value;
mod vm;

#[cfg(feature = "cli")]
pub use cli::run as run_command_line;
pub use embedding::{Error, Interpreter, Value};
