//! Tests of the core that no Lisp program could make.

mod bytecode;
mod heap;
