//! Plain Rust that knows no Lisp: the priority queue, the dog maze and the sliding puzzle.
