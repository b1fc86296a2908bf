//! The REPL on a terminal: line editing, history, completion, hints and highlighting.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{
    Cmd, ColorMode, CompletionType, ConditionalEventHandler, Config, Context, Event, EventContext,
    EventHandler, Helper, KeyCode, KeyEvent, Modifiers, RepeatCount,
};

use super::Console;
use crate::cli::{diagnostics, ending};
use runtime::syntax::Readtable;
use runtime::value::Halt;
use tools::repl::{Command, command_names};
use tools::{Outline, layout, names};

const HISTORY_SIZE: usize = 1000;
const ENTER: KeyEvent = KeyEvent(KeyCode::Enter, Modifiers::NONE);
const MATCH_STYLE: &str = "\x1b[1;7m";
const HINT_STYLE: &str = "\x1b[2m";
const PLAIN_STYLE: &str = "\x1b[0m";

type Editor<'a> = rustyline::Editor<Assistant<'a>, FileHistory>;

/// The editor calls it while the user types, and it asks the interpreter.
struct Assistant<'a> {
    console: RefCell<Console<'a>>,
    /// The offset of the parenthesis that matches the one at the cursor.
    partner: Cell<Option<usize>>,
}

pub(super) fn run(mut console: Console) -> Result<(), Halt> {
    console.say(concat!(
        "rlisp ",
        env!("CARGO_PKG_VERSION"),
        ". Type :help for help, Ctrl-D to leave.\n"
    ))?;
    console.repl.recover(console.session, Ok(()))?;
    ending::terminal::remember();
    converse(console).unwrap_or_else(|error| {
        diagnostics::fail(&format!("cannot use the terminal: {error}"));
        Err(Halt::Unhandled)
    })
}

fn converse(console: Console) -> rustyline::Result<Result<(), Halt>> {
    let has_colour = diagnostics::has_colour(&std::io::stdout());
    let config = Config::builder()
        .max_history_size(HISTORY_SIZE)?
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .color_mode(if has_colour { ColorMode::Enabled } else { ColorMode::Disabled });
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Assistant { console: RefCell::new(console), partner: Cell::new(None) }));
    // The REPL works without a history, so a file that cannot be read or written is no error.
    let history = history_file();
    _ = history.as_ref().map(|file| editor.load_history(file));
    loop {
        let console = console_of(&mut editor);
        let (prompt, has_own_syntax) =
            (console.prompt(), Readtable::current(&console.session.vm.heap).is_some());
        if has_own_syntax {
            editor.unbind_sequence(ENTER);
        } else {
            let indenter = Indenter { prompt: " ".repeat(prompt.chars().count()) };
            editor.bind_sequence(ENTER, EventHandler::Conditional(Box::new(indenter)));
        }
        let input = match editor.readline(&prompt) {
            Ok(input) if input.trim().is_empty() => continue,
            Ok(input) => input,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(Ok(())),
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                diagnostics::fail("the input is not UTF-8");
                continue;
            }
            Err(error) => return Err(error),
        };
        editor.add_history_entry(input.trim_end())?;
        _ = history.as_ref().map(|file| editor.append_history(file));
        let columns = editor.dimensions().map(|(columns, _)| usize::from(columns));
        let console = console_of(&mut editor);
        console.repl.width = columns.unwrap_or(console.repl.width);
        if let Err(halt) = console.respond(&without_margin(&input, prompt.chars().count())) {
            return Ok(Err(halt));
        }
    }
}

fn console_of<'e, 'a>(editor: &'e mut Editor<'a>) -> &'e mut Console<'a> {
    editor.helper_mut().expect("the editor is given its helper first").console.get_mut()
}

/// Later lines are indented to allow for the prompt before the first. A message shows no prompt,
/// so they move back by as much.
fn without_margin(input: &str, prompt_width: usize) -> String {
    let outline = Outline::new(input);
    let (mut text, mut copied) = (String::new(), 0);
    for start in outline.parts().filter(|part| part.begins_line()).map(|part| part.range().start) {
        let before = &input[copied..start];
        let Some(kept) = before.strip_suffix(&" ".repeat(prompt_width)).filter(|_| copied < start)
        else {
            continue;
        };
        text += kept;
        copied = start;
    }
    text + &input[copied..]
}

fn history_file() -> Option<PathBuf> {
    if let Some(chosen) = std::env::var_os("RLISP_HISTORY") {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("rlisp");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}

/// Makes Enter indent the new line, when the form is plainly unfinished.
struct Indenter {
    /// As many spaces as the prompt is wide.
    prompt: String,
}

impl ConditionalEventHandler for Indenter {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        let line = context.line();
        layout::indentation(line).filter(|&column| column > 0 && Command::parse(line).is_none())?;
        let column = layout::indentation(&format!("{}{}", self.prompt, &line[..context.pos()]))?;
        Some(Cmd::Insert(1, format!("\n{:column$}", "")))
    }
}

impl Helper for Assistant<'_> {}

impl Validator for Assistant<'_> {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_complete = self.console.borrow_mut().is_complete(context.input());
        Ok(if is_complete { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl Completer for Assistant<'_> {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let typed = &line[..position];
        let is_loading =
            typed.contains(' ') && matches!(Command::parse(typed), Some((Command::Load, _)));
        let Some(start) = names::token_start(typed).filter(|_| !is_loading) else {
            // Given the whole line, it would take a Lisp quote for a shell's.
            let start = typed.rfind('"').unwrap_or(0);
            let (offset, files) =
                FilenameCompleter::new().complete_path(&typed[start..], position - start)?;
            return Ok((start + offset, files));
        };
        if start == position {
            return Ok((start, Vec::new()));
        }
        let names = if start == 0 && typed.rfind(':') == Some(0) {
            commands_beginning_with(typed)
        } else {
            names::beginning_with(&self.console.borrow().session.vm, &typed[start..])
        };
        Ok((
            start,
            names
                .into_iter()
                .map(|name| Pair { display: name.clone(), replacement: name })
                .collect(),
        ))
    }
}

fn commands_beginning_with(typed: &str) -> Vec<String> {
    let all = command_names().map(|name| names::cased_like(typed, name.to_string()));
    let mut found: Vec<_> =
        all.filter(|name| name.to_lowercase().starts_with(&typed.to_lowercase())).collect();
    found.sort();
    found
}

/// Unlike a plain string, it is never inserted into the line.
struct Usage(String);

impl Hint for Usage {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant<'_> {
    type Hint = Usage;

    fn hint(&self, line: &str, position: usize, _: &Context) -> Option<Usage> {
        let vm = &mut self.console.borrow_mut().session.vm;
        let usage = vm.toplevel(|vm| names::usage(vm, line, position)).ok()??;
        Some(Usage(format!("  ; {usage}")))
    }
}

impl Highlighter for Assistant<'_> {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let parts = self
            .partner
            .get()
            .and_then(|at| Some((line.get(..at)?, line.get(at..=at)?, line.get(at + 1..)?)));
        parts.map_or(line.into(), |(before, partner, after)| {
            format!("{before}{MATCH_STYLE}{partner}{PLAIN_STYLE}{after}").into()
        })
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{HINT_STYLE}{hint}{PLAIN_STYLE}").into()
    }

    fn highlight_char(&self, line: &str, position: usize, kind: CmdKind) -> bool {
        let partner = partner(line, position).filter(|_| kind != CmdKind::ForcedRefresh);
        self.partner.replace(partner).or(partner).is_some()
    }
}

/// The partner of the `)` before the cursor, or else of the `(` under it.
fn partner(line: &str, position: usize) -> Option<usize> {
    let outline = Outline::new(line);
    let lists = || outline.parts().filter(|part| part.is_list() && part.is_closed());
    let opener = lists().find(|list| list.range().end == position).map(|list| list.body());
    opener.or_else(|| lists().find(|list| list.body() == position).map(|list| list.range().end - 1))
}
