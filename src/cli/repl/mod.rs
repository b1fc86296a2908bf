//! The read-eval-print loop.

mod commands;
mod editor;
mod transcript;

use std::io::IsTerminal;

use super::run::Input;
use super::session::Session;
use commands::Command;
use runtime::value::{Halt, Package, Request};
use stdlib::streams;
use tools::Call;
use tools::debugger;
use tools::repl::{USUAL_WIDTH, evaluate, is_complete};
use tools::take_report;

struct Repl<'a> {
    session: &'a mut Session,
    /// What `:reload` loads.
    files: Vec<Input>,
    /// The backtrace of the last error.
    calls: Vec<Call>,
    width: usize,
    ends_at_error: bool,
}

/// `loading` is how the command line's files and expressions ended.
pub(super) fn run(
    session: &mut Session,
    loading: Result<(), Halt>,
    files: Vec<Input>,
    ends_at_error: bool,
) -> Result<(), Halt> {
    let mut repl = Repl { session, files, calls: Vec::new(), width: USUAL_WIDTH, ends_at_error };
    repl.recover(loading)?;
    if std::io::stdin().is_terminal() { editor::run(repl) } else { transcript::run(repl) }
}

impl Repl<'_> {
    /// Runs a command, or the forms of one input. It fails only when the REPL must end.
    fn respond(&mut self, input: &str) -> Result<(), Halt> {
        // A Ctrl-C that came too late for the last input is not meant for this one.
        self.session.vm.heap.interrupts().take(Request::Interrupt);
        self.session.vm.heap.interrupts().take(Request::Pause);
        let width = self.width;
        let outcome = match Command::parse(input) {
            Some((command, argument)) => self.obey(command, argument),
            None => {
                debugger::make_room(&mut self.session.vm);
                self.session.attempt(|vm| evaluate(vm, input, width))
            }
        };
        self.recover(outcome)
    }

    /// Gets ready for the next prompt.
    fn recover(&mut self, outcome: Result<(), Halt>) -> Result<(), Halt> {
        debugger::end_stepping(&mut self.session.vm);
        match (outcome, take_report(&mut self.session.vm)) {
            (Err(Halt::Exit(_) | Halt::Timeout), _) => return outcome,
            (Err(Halt::Unhandled), _) if self.ends_at_error => return outcome,
            (Err(_), Some(report)) => self.calls = report.calls,
            _ => {}
        }
        self.session.attempt(|vm| streams::end_console_line(vm).and_then(|()| streams::flush(vm)))
    }

    /// It names the package, unless that is the usual one.
    fn prompt(&self) -> String {
        let (vm, package) = (&self.session.vm, self.session.vm.heap.current_package());
        let names = vm.heap.package(package).names.iter().filter(|_| package != Package::USER);
        format!("{}> ", names.min_by_key(|name| name.len()).map_or("", String::as_str))
    }

    fn is_complete(&mut self, input: &str) -> bool {
        match Command::parse(input) {
            Some((Command::Profile, form)) => is_complete(&mut self.session.vm, form),
            command => command.is_some() || is_complete(&mut self.session.vm, input),
        }
    }
}
