//! An interpreter as the process runs it: with Ctrl-C, a time limit, messages and an exit status.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use crate::builtins::streams::{self, PendingOutput};
use crate::course::new_vm;
use crate::value::{Attention, Halt, Request, Result};
use crate::vm::Vm;

pub(super) const WRONG_USAGE: u8 = 2;
const TIMED_OUT: u8 = 124;
const INTERRUPTED: u8 = 130;

/// How long a program may take to notice the time limit. Arithmetic on huge numbers cannot look.
const WATCHDOG_DELAY: Duration = Duration::from_millis(700);

pub(super) struct Session {
    pub vm: Vm,
}

impl Session {
    pub fn start(options: &InterpreterOptions, arguments: Vec<String>) -> Session {
        let mut vm = new_vm(options.settings(arguments));
        vm.show_warning = diagnostics::show;
        let output = streams::pending_output(&mut vm);
        catch_interrupts(vm.heap.attention.clone(), output.clone());
        if let Some(limit) = options.timeout {
            enforce_time_limit(vm.heap.attention.clone(), output, limit);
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
            (&outcome, &self.vm.report)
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
        ExitCode::from(
            match outcome
                .and(finished)
                .err()
                .filter(|&halt| halt != Halt::Exit(0))
                .or(finished.err())
            {
                None => 0,
                Some(Halt::Unhandled) => 1,
                Some(Halt::Timeout) => TIMED_OUT,
                Some(Halt::Interrupt) => INTERRUPTED,
                Some(Halt::Exit(status)) => status as u8,
            },
        )
    }
}

/// Writes out what a program that is about to be ended has printed, unless nobody is reading.
fn rescue(output: PendingOutput) {
    let (done, wait) = std::sync::mpsc::channel();
    std::thread::spawn(move || done.send(output.flush()));
    _ = wait.recv_timeout(WATCHDOG_DELAY);
}

/// A second Ctrl-C, while the first has not been noticed, ends the process.
fn catch_interrupts(attention: Attention, output: PendingOutput) {
    _ = ctrlc::set_handler(move || {
        if attention.has(Request::Interrupt) {
            rescue(output.clone());
            std::process::exit(INTERRUPTED.into());
        }
        attention.request(Request::Interrupt);
    });
}

fn enforce_time_limit(attention: Attention, output: PendingOutput, limit: Duration) {
    std::thread::spawn(move || {
        std::thread::sleep(limit);
        attention.request(Request::Timeout);
        std::thread::sleep(WATCHDOG_DELAY);
        rescue(output);
        diagnostics::note("The time limit ran out (--timeout).");
        std::process::exit(TIMED_OUT.into());
    });
}
