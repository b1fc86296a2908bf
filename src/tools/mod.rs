//! What helps with writing Lisp: text and reports in, data out, and no input or output of its own.

pub(crate) mod advice;
mod backtrace;
pub(crate) mod check;
mod indentation;
mod outline;

pub(crate) use backtrace::backtrace;
pub(crate) use indentation::{Disagreement, disagreement, missing_closer};
pub(crate) use outline::{Outline, Part, Shape};
