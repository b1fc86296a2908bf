//! The REPL on piped input. It echoes what it reads, so its output looks like a session.

use super::Repl;
use crate::builtins::streams;
use crate::value::{Halt, NIL, Named, T};

pub(super) fn run(mut repl: Repl) -> Result<(), Halt> {
    let mut input = String::new();
    // The program's own stream is used, so that its `read-line` gets the lines that follow.
    while let Some(line) = repl
        .session
        .attempt(|vm| vm.call_named(Named::ReadLine, &[T, NIL]).map(|line| vm.heap.text(line)))?
    {
        if input.is_empty() && line.trim().is_empty() {
            continue;
        }
        let prompt = repl.prompt();
        let margin = if input.is_empty() { prompt } else { " ".repeat(prompt.chars().count()) };
        repl.say(&format!("{margin}{line}\n"))?;
        input = input + &line + "\n";
        if repl.is_complete(&input) {
            repl.session.attempt(streams::flush)?;
            repl.respond(&std::mem::take(&mut input))?;
        }
    }
    // What is left is unfinished, and the reader says how.
    repl.respond(&input)
}
