//! A small, fast Common Lisp interpreter that hosts an AI course's search project.

#![allow(dead_code, unused_imports)]

mod builtins;
mod bundled;
mod domain;
mod syntax;
mod value;
mod vm;
