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
//! A host can also call Lisp functions, hold objects such as closures, set limits, and keep what is
//! printed. [`Interpreter::interrupter`] lets another thread stop a program.
//!
//! ```
//! use std::time::Duration;
//!
//! use rlisp::{Error, Interpreter, Options, Value};
//!
//! let options = Options::default().max_heap_mib(64).time_limit(Duration::from_secs(2));
//! let mut lisp = Interpreter::with_options(options.sandbox().capture_output());
//! let counter = Value::Held(lisp.eval_and_hold("(let ((n 0)) (lambda (by) (princ (incf n by))))")?);
//! lisp.call(&counter, &[Value::Integer(2)])?;
//! assert_eq!(lisp.call(&counter, &[Value::Integer(3)])?, Value::Integer(5));
//! assert_eq!(lisp.take_output().standard, "25");
//! assert_eq!(lisp.eval("(loop)"), Err(Error::Timeout));
//! # Ok::<(), rlisp::Error>(())
//! ```
//!
//! Without the default feature `cli` it needs no terminal crate, and builds for WebAssembly.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "cli")]
mod cli;
mod embedding;

#[cfg(feature = "cli")]
pub use cli::run as run_command_line;
pub use embedding::{Error, Handle, Interpreter, Interrupter, Options, Output, Value};
