//! An interpreter as the process runs it: with Ctrl-C, a time limit, messages and an exit status.

use std::io::IsTerminal;
use std::process::ExitCode;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use super::ending::{INTERRUPTED, Stopper, TIMED_OUT};
use course::new_vm;
use runtime::value::{Halt, Result};
use runtime::vm::Vm;
use stdlib::streams;
use tools::Reporter;
use tools::last_report;

pub(super) const WRONG_USAGE: u8 = 2;

pub(super) struct Session {
    pub vm: Vm,
}

impl Session {
    pub fn start(options: &InterpreterOptions, arguments: Vec<String>) -> Session {
        Session::of(new_vm(options.settings(arguments)), options)
    }

    pub fn of(mut vm: Vm, options: &InterpreterOptions) -> Session {
        vm.state::<Reporter>().show_warning = diagnostics::show_warning;
        Stopper::of(&mut vm).catch_signals();
        if let Some(limit) = options.timeout {
            Stopper::of(&mut vm).enforce_time_limit(limit);
        }
        Session { vm }
    }

    /// Runs `body`. If it halts, this tells the user why.
    pub fn attempt<V>(
        &mut self,
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> std::result::Result<V, Halt> {
        let outcome = self.vm.toplevel(body);
        if let (Err(Halt::Unhandled | Halt::Interrupt | Halt::Timeout), Some(report)) =
            (&outcome, last_report(&self.vm))
        {
            let report = report.clone();
            // The terminal has echoed ^C.
            if matches!(outcome, Err(Halt::Interrupt)) && std::io::stderr().is_terminal() {
                diagnostics::write("\n");
            }
            diagnostics::show(&mut self.vm, &report);
        }
        outcome
    }

    /// Writes out what is still buffered, and gives the status for how the program ended.
    pub fn finish(mut self, outcome: std::result::Result<(), Halt>) -> ExitCode {
        let finished = self.attempt(streams::finish);
        // The process is about to end, and freeing a large heap piece by piece takes time.
        std::mem::forget(self);
        ExitCode::from(exit_status(outcome, finished))
    }
}

/// `finished` is how writing out the last of the output went, which counts if all else went well.
pub(super) fn exit_status(
    outcome: std::result::Result<(), Halt>,
    finished: std::result::Result<(), Halt>,
) -> u8 {
    match outcome.err().filter(|&halt| halt != Halt::Exit(0)).or(finished.err()) {
        None => 0,
        Some(Halt::Unhandled) => 1,
        Some(Halt::Timeout) => TIMED_OUT,
        Some(Halt::Interrupt) => INTERRUPTED,
        Some(Halt::Exit(status)) => status as u8,
    }
}
