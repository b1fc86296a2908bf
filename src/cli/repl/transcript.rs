//! The REPL on piped input. It echoes what it reads, so its output looks like a session.

use super::Console;
use runtime::value::Halt;
use stdlib::streams;

pub(super) fn run(mut console: Console) -> Result<(), Halt> {
    let (mut input, mut is_prompted) = (String::new(), false);
    let is_awaited = !input_is_a_file();
    loop {
        let prompt = console.prompt();
        // Whatever is at the other end of a pipe may wait for the prompt before it writes.
        if is_awaited && input.is_empty() && !std::mem::replace(&mut is_prompted, true) {
            console.say(&prompt)?;
            console.session.attempt(streams::flush)?;
        }
        // The program's own stream is used, so that its `read-line` gets the lines that follow.
        let Some(line) = console.session.attempt(streams::read_console_line)? else {
            // What is left is unfinished, and the reader says how.
            return console.respond(&input);
        };
        if input.is_empty() && line.trim().is_empty() {
            continue;
        }
        let margin = match (std::mem::take(&mut is_prompted), input.is_empty()) {
            (true, _) => String::new(),
            (false, true) => prompt,
            (false, false) => " ".repeat(prompt.chars().count()),
        };
        console.say(&format!("{margin}{line}\n"))?;
        input = input + &line + "\n";
        if console.is_complete(&input) {
            console.session.attempt(streams::flush)?;
            console.respond(&std::mem::take(&mut input))?;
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
