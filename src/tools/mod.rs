//! What helps with writing Lisp: text and reports in, data out, and no input or output of its own.

pub(crate) mod advice;
pub(crate) mod check;
