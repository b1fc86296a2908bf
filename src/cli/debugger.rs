//! The debugger's prompt, on a terminal or on piped input.

use std::io::IsTerminal;

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::{diagnostics, ending};
use runtime::value::{Request, Result, T};
use runtime::vm::Vm;
use stdlib::streams;
use tools::Occasion;
use tools::debugger::{Reply, Resumption, Stop, is_complete};
use tools::repl::USUAL_WIDTH;
use tools::wrap;

const PROMPT: &str = "debug> ";
const MARGIN: &str = "       ";
const HINT: &str = "Type :locals, a form, or :help. :abort leaves the debugger.\n";

/// What lasts from one stop to the next.
#[derive(Default)]
struct Prompt {
    editor: Option<DefaultEditor>,
    has_hinted: bool,
    last_step: String,
}

pub(super) fn converse(vm: &mut Vm, stop: &mut Stop) -> Result<Resumption> {
    introduce(vm, stop)?;
    while let Some(mut input) = read_input(vm)? {
        if input.trim().is_empty() && stop.occasion == Some(Occasion::Step) {
            input.clone_from(&vm.state::<Prompt>().last_step);
        }
        // A Ctrl-C that came too late for the last input is not meant for this one.
        vm.heap.interrupts().take(Request::Pause);
        match stop.respond(vm, &input)? {
            Reply::Text(text) => say(vm, &text)?,
            Reply::Values(values) => {
                for result in values {
                    say(vm, &(wrap::wrapped(&result.value, USUAL_WIDTH) + "\n"))?;
                }
            }
            Reply::Report(report) => diagnostics::show(vm, &report),
            Reply::Resume(resumption) => {
                if let Resumption::Within(_) = resumption {
                    vm.state::<Prompt>().last_step = input;
                }
                return Ok(resumption);
            }
        }
    }
    Ok(Resumption::Abort)
}

fn introduce(vm: &mut Vm, stop: &Stop) -> Result<()> {
    if stop.occasion == Some(Occasion::Interrupt) && std::io::stderr().is_terminal() {
        // The terminal has echoed ^C.
        diagnostics::write("\n");
    }
    stop.results.iter().try_for_each(|result| say(vm, &format!("{result}\n")))?;
    diagnostics::show(vm, &stop.report);
    if let Some(Occasion::Error(_) | Occasion::Break(_)) = stop.occasion
        && let Ok(restarts) = stop.restarts(vm)
    {
        say(vm, &restarts)?;
    }
    let has_hinted = std::mem::replace(&mut vm.state::<Prompt>().has_hinted, true);
    say(vm, if has_hinted { "" } else { HINT })
}

fn say(vm: &mut Vm, text: &str) -> Result<()> {
    streams::end_console_line(vm)?;
    streams::write_str(vm, T, text)?;
    streams::flush(vm)
}

/// A command or some whole forms. `None` at the end of the input.
fn read_input(vm: &mut Vm) -> Result<Option<String>> {
    let mut input = String::new();
    loop {
        let prompt = if input.is_empty() { PROMPT } else { MARGIN };
        say(vm, "")?;
        match read_line(vm, prompt)? {
            Ok(line) => input = input + &line + "\n",
            Err(ReadlineError::Interrupted) => input.clear(),
            Err(_) => return Ok(Some(input).filter(|unfinished| !unfinished.is_empty())),
        }
        if !input.is_empty() && is_complete(vm, &input) {
            return Ok(Some(input));
        }
    }
}

fn read_line(vm: &mut Vm, prompt: &str) -> Result<rustyline::Result<String>> {
    if !std::io::stdin().is_terminal() {
        // The program's own stream is used, so that it gets the lines that follow.
        let line = streams::read_console_line(vm)?;
        line.iter().try_for_each(|line| say(vm, &format!("{prompt}{line}\n")))?;
        return Ok(line.ok_or(ReadlineError::Eof));
    }
    let editor = &mut vm.state::<Prompt>().editor;
    if editor.is_none() {
        ending::terminal::remember();
        let config = rustyline::Config::builder().auto_add_history(true).build();
        *editor = DefaultEditor::with_config(config).ok();
    }
    Ok(editor.as_mut().map_or(Err(ReadlineError::Eof), |editor| editor.readline(prompt)))
}
