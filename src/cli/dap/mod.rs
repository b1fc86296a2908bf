//! `rlisp dap`: the debugger, by the Debug Adapter Protocol on standard input and output.
//!
//! There are two threads. One reads the editor's requests, and answers those that need no
//! interpreter (`control`), so the editor is served whatever the program is doing. The main thread
//! runs the program (`program`), and at a stop it answers the requests about frames (`stopped`).
//! They share a [`Link`]. To reach a running program, the first thread asks it to pause.

mod console;
mod control;
mod program;
mod protocol;
mod stopped;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use self::protocol::{Client, Launch, Request};
use super::ending::Stopper;
use runtime::system::locked;
use runtime::value::Interrupts;
use tools::debugger::Breakpoint;

/// The protocol speaks of threads, and a Lisp program has one.
const THREAD_ID: i64 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Configuring,
    Running,
    Stopped,
    Ended,
}

#[derive(Default)]
struct Shared {
    stage: Stage,
    client: Client,
    launch: Option<Launch>,
    is_configured: bool,
    /// The editor has turned stopping at errors off.
    passes_errors: bool,
    /// The breakpoints of each file that have yet to reach the interpreter.
    breakpoints: Vec<(PathBuf, Vec<Breakpoint>)>,
    /// The user asked for the pause that is on its way.
    wants_pause: bool,
    wants_end: bool,
    /// Requests for the stopped program.
    requests: VecDeque<Request>,
    is_evaluating: bool,
    /// Lines for the program's standard input.
    input: String,
    awaits_input: bool,
    interrupts: Interrupts,
    stopper: Option<Stopper>,
}

#[derive(Default)]
struct Link {
    shared: Mutex<Shared>,
    changed: Condvar,
}

impl Link {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        locked(&self.shared)
    }

    fn wait_until(&self, is_ready: impl Fn(&Shared) -> bool) -> MutexGuard<'_, Shared> {
        let waited = self.changed.wait_while(self.lock(), |shared| !is_ready(shared));
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn run() -> ExitCode {
    let link = Arc::new(Link::default());
    let control = std::thread::spawn({
        let link = link.clone();
        move || control::serve(&link)
    });
    program::run(&link);
    // That thread ends the process, when the editor disconnects.
    _ = control.join();
    ExitCode::FAILURE
}
