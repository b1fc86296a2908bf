//! The REPL on piped input. It echoes what it reads, so its output looks like a session.

use super::Repl;
use runtime::value::{Halt, NIL, Named, T};
use stdlib::streams;

pub(super) fn run(mut repl: Repl) -> Result<(), Halt> {
    let (mut input, mut is_prompted) = (String::new(), false);
    let is_awaited = !input_is_a_file();
    loop {
        let prompt = repl.prompt();
        // Whatever is at the other end of a pipe may wait for the prompt before it writes.
        if is_awaited && input.is_empty() && !std::mem::replace(&mut is_prompted, true) {
            repl.say(&prompt)?;
            repl.session.attempt(streams::flush)?;
        }
        // The program's own stream is used, so that its `read-line` gets the lines that follow.
        let Some(line) = repl.session.attempt(|vm| {
            vm.call_named(Named::ReadLine, &[T, NIL]).map(|line| vm.heap.text(line))
        })?
        else {
            // What is left is unfinished, and the reader says how.
            return repl.respond(&input);
        };
        if input.is_empty() && line.trim().is_empty() {
            continue;
        }
        let margin = match (std::mem::take(&mut is_prompted), input.is_empty()) {
            (true, _) => String::new(),
            (false, true) => prompt,
            (false, false) => " ".repeat(prompt.chars().count()),
        };
        repl.say(&format!("{margin}{line}\n"))?;
        input = input + &line + "\n";
        if repl.is_complete(&input) {
            repl.session.attempt(streams::flush)?;
            repl.respond(&std::mem::take(&mut input))?;
        }
    }
}

/// A file waits for nothing, so its transcript need not end in a prompt that nobody answers.
#[cfg(unix)]
fn input_is_a_file() -> bool {
    use std::io::Seek;
    use std::os::fd::AsFd;

    let input = std::io::stdin().as_fd().try_clone_to_owned();
    input.and_then(|input| std::fs::File::from(input).stream_position()).is_ok()
}

#[cfg(not(unix))]
fn input_is_a_file() -> bool {
    false
}
