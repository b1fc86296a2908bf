//! Plain Rust that knows no Lisp: the priority queue, the dog maze and the sliding puzzle.

pub(crate) mod dog_maze;
pub(crate) mod puzzle;
pub(crate) mod queue;
