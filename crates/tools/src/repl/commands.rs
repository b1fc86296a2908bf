//! What a REPL remembers between inputs, and its own commands, which begin with a colon.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::{USUAL_WIDTH, evaluate, is_complete};
use crate::debugger::breakpoint_commands;
use crate::{Call, debugger, rendering, take_report};
use runtime::system::{EntryKind, Folder};
use runtime::value::{Halt, Request, T};
use runtime::vm::Vm;
use stdlib::streams;

type LispResult<V> = runtime::value::Result<V>;

/// Where a REPL is shown: a terminal, or the playground.
pub trait Face {
    /// A file that can be loaded, which displays as its name.
    type File: PartialEq + Display;

    fn vm(&mut self) -> &mut Vm;
    /// Runs `body` at top level. If it halts, this shows the report, and leaves it in place.
    fn attempt<V>(&mut self, body: impl FnOnce(&mut Vm) -> LispResult<V>) -> Result<V, Halt>;
    /// `None`, after telling the user, if the file cannot be read.
    fn find(&mut self, path: &Path) -> Option<Self::File>;
    fn load(vm: &mut Vm, file: &Self::File) -> LispResult<()>;
    /// Runs `body` under the profiler, and shows the table.
    fn profile(&mut self, body: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Result<(), Halt>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Help,
    Load,
    Reload,
    Backtrace,
    Debug,
    Break,
    Unbreak,
    Profile,
    Quit,
}

const COMMANDS: [(&str, Command); 9] = [
    (":help", Command::Help),
    (":load", Command::Load),
    (":reload", Command::Reload),
    (":backtrace", Command::Backtrace),
    (":debug", Command::Debug),
    (":break", Command::Break),
    (":unbreak", Command::Unbreak),
    (":profile", Command::Profile),
    (":quit", Command::Quit),
];

const HELP: &str = "\
Type a form and press Enter. An unfinished form continues on the next line.

  :load FILE       load a file
  :reload          load the program's files again, and those of :load
  :backtrace       show the calls that led to the last error
  :debug           look at the variables of those calls
  :break FILE:LINE stop at a line; if a form follows, only when it is true
  :unbreak         remove the breakpoints, or the one at FILE:LINE
  :profile FORM    evaluate a form, and show where its time went
  :help            show this
  :quit            leave

  * ** ***         the last three results
  (describe 'f)    what a name means, with its documentation
  (apropos \"map\")  the names that contain some text
  (trace f)        show each call of a function
  (step (f 1))     run a form one operation at a time
  (break)          in your code, stops there in the debugger
";

pub fn command_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|&(name, _)| name)
}

impl Command {
    /// The command that `input` is, and its argument. Any other keyword is just a keyword.
    pub fn parse(input: &str) -> Option<(Command, &str)> {
        let input = input.trim();
        let (word, argument) = input.split_once(char::is_whitespace).unwrap_or((input, ""));
        let &(_, command) = COMMANDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?;
        Some((command, argument.trim()))
    }
}

/// Whether `input` is a whole command or whole forms, and does not go on to another line.
pub fn is_whole_input(vm: &mut Vm, input: &str) -> bool {
    match Command::parse(input) {
        Some((Command::Profile, form)) => is_complete(vm, form),
        Some(_) => true,
        None => is_complete(vm, input),
    }
}

pub struct Repl<File> {
    /// What `:reload` loads.
    pub files: Vec<File>,
    /// The columns that results are wrapped to.
    pub width: usize,
    /// An unhandled error ends the REPL.
    pub ends_at_error: bool,
    /// The lines of `:help` about the face's keys.
    keys: &'static str,
    /// The backtrace of the last error.
    calls: Vec<Call>,
}

impl<File: PartialEq + Display> Repl<File> {
    pub fn new(files: Vec<File>, keys: &'static str) -> Repl<File> {
        Repl { files, width: USUAL_WIDTH, ends_at_error: false, keys, calls: Vec::new() }
    }

    /// Runs a command, or the forms of one input. It fails only when the REPL must end.
    pub fn respond(&mut self, face: &mut impl Face<File = File>, input: &str) -> Result<(), Halt> {
        // A Ctrl-C that came too late for the last input is not meant for this one.
        face.vm().heap.interrupts().take(Request::Interrupt);
        face.vm().heap.interrupts().take(Request::Pause);
        let outcome = match Command::parse(input) {
            Some((command, argument)) => self.obey(face, command, argument),
            None => {
                debugger::make_room(face.vm());
                face.attempt(|vm| evaluate(vm, input, self.width))
            }
        };
        self.recover(face, outcome)
    }

    /// Gets ready for the next prompt, after something has been run with this outcome.
    pub fn recover(&mut self, face: &mut impl Face, outcome: Result<(), Halt>) -> Result<(), Halt> {
        debugger::end_stepping(face.vm());
        match (outcome, take_report(face.vm())) {
            (Err(Halt::Exit(_) | Halt::Timeout), _) => return outcome,
            (Err(Halt::Unhandled), _) if self.ends_at_error => return outcome,
            (Err(_), Some(report)) => self.calls = report.calls,
            _ => {}
        }
        face.attempt(|vm| streams::end_console_line(vm).and_then(|()| streams::flush(vm)))
    }

    fn obey(
        &mut self,
        face: &mut impl Face<File = File>,
        command: Command,
        argument: &str,
    ) -> Result<(), Halt> {
        match command {
            Command::Help => say(face, &format!("{HELP}\n{}", self.keys)),
            Command::Quit => Err(Halt::Exit(0)),
            Command::Backtrace if self.calls.is_empty() => {
                say(face, "There is no backtrace to show.\n")
            }
            Command::Backtrace => {
                let text = rendering::backtrace(&face.vm().heap, &self.calls);
                say(face, &text)
            }
            Command::Debug => match face.attempt(debugger::revisit)? {
                true => Ok(()),
                false => say(face, "There is no error to look at.\n"),
            },
            Command::Break => {
                let text = breakpoint_commands::add(face.vm(), argument);
                say(face, &text)
            }
            Command::Unbreak => {
                let text = breakpoint_commands::remove(face.vm(), argument);
                say(face, &text)
            }
            Command::Profile if argument.is_empty() => {
                say(face, "Give a form, as in :profile (bfs problem)\n")
            }
            Command::Profile => {
                face.profile(|face| face.attempt(|vm| evaluate(vm, argument, self.width)))
            }
            Command::Load if argument.is_empty() => {
                say(face, "Name a file, as in :load maze.lisp\n")
            }
            Command::Load => {
                let path = path_meant(face.vm(), argument.trim_matches('"'));
                let Some(file) = face.find(&path) else { return Ok(()) };
                // It is remembered even if it fails, since the next step is to mend and reload it.
                self.files.retain(|known| *known != file);
                let outcome = load(face, &file);
                self.files.push(file);
                outcome
            }
            Command::Reload if self.files.is_empty() => {
                say(face, "There is nothing to reload: use :load FILE first.\n")
            }
            Command::Reload => self.files.iter().try_for_each(|file| load(face, file)),
        }
    }
}

fn say(face: &mut impl Face, text: &str) -> Result<(), Halt> {
    face.attempt(|vm| streams::write_str(vm, T, text))
}

/// A name may begin with `~/`, and leave out `.lisp`.
fn path_meant(vm: &Vm, name: &str) -> PathBuf {
    let system = &vm.settings.system;
    let mut path = match (name.strip_prefix("~/"), system.folder(Folder::Home)) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(name),
    };
    let is_file = system.inspect(&path).is_ok_and(|entry| entry.kind == EntryKind::File);
    if !is_file && path.extension().is_none() {
        path.set_extension("lisp");
    }
    path
}

fn load<F: Face>(face: &mut F, file: &F::File) -> Result<(), Halt> {
    face.attempt(|vm| {
        F::load(vm, file)?;
        streams::end_console_line(vm)?;
        streams::write_str(vm, T, &format!("; loaded {file}\n"))
    })
}
