//! A small, fast Common Lisp interpreter that hosts an AI course's search project.

mod domain;
mod value;
