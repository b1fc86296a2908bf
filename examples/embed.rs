//! Runs a search whose heuristic is written in Rust: `cargo run --example embed`.

use std::io::Write;

use rlisp::{Interpreter, Value};

/// The number of steps between two `(x y)` states, if nothing is in the way.
fn distance(states: &[Value]) -> Result<Value, String> {
    if let [Value::List(from), Value::List(to)] = states
        && let [Value::Integer(x), Value::Integer(y)] = from[..]
        && let [Value::Integer(to_x), Value::Integer(to_y)] = to[..]
    {
        return Ok(Value::Integer((x - to_x).abs() + (y - to_y).abs()));
    }
    Err(format!("DISTANCE takes two states, not {states:?}."))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut lisp = Interpreter::new();
    lisp.register("distance", distance)?;
    let cost = lisp.eval(
        r#"(require "maze")
           (require "search")
           (defun h (node goal) (distance (first node) goal))
           (second (a* (load-maze-problem (rlisp:library-file "mazes/medium.lay"))))"#,
    )?;
    writeln!(std::io::stdout(), "The shortest path costs {cost:?}.")?;
    Ok(())
}
