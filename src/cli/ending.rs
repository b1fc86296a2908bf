//! Ending the process from outside the program, for a signal or the time limit.

use std::sync::Arc;
use std::time::Duration;

use super::deadline::{Asking, Deadline};
use super::diagnostics;
use runtime::system::System;
use runtime::system::native::unfinished;
use runtime::value::{Debugging, Interrupts, Request};
use runtime::vm::Vm;
use stdlib::environment::system;
use stdlib::streams::{self, PendingOutput};

pub(super) const TIMED_OUT: u8 = 124;
pub(super) const INTERRUPTED: u8 = 130;

/// How long a program may take to notice the time limit. Arithmetic on huge numbers cannot look.
const GRACE: Duration = Duration::from_millis(700);

/// What another thread needs in order to stop a program.
#[derive(Clone)]
pub(super) struct Stopper {
    interrupts: Interrupts,
    output: PendingOutput,
    system: Arc<dyn System>,
    /// Ctrl-C is for the debugger.
    pauses: bool,
}

impl Stopper {
    pub fn of(vm: &mut Vm) -> Stopper {
        let interrupts = vm.heap.interrupts().clone();
        let pauses = vm.heap.debugging() == Debugging::Setting;
        Stopper { interrupts, output: streams::pending_output(vm), system: system(vm), pauses }
    }

    pub fn enforce_time_limit(self, limit: Duration) {
        let interrupts = self.interrupts.clone();
        let deadline = Deadline::new(Asking::Once, GRACE, move || {
            self.tidy_up();
            diagnostics::note("The time limit ran out (--timeout).");
            std::process::exit(TIMED_OUT.into());
        });
        deadline.set(limit, interrupts);
        // It holds for as long as the process runs.
        std::mem::forget(deadline);
    }

    #[cfg(unix)]
    pub fn catch_signals(self) {
        use runtime::system::native::signals::ending_signals;

        let Ok(mut signals) = signal_hook::iterator::Signals::new(ending_signals()) else {
            return;
        };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                if signal == signal_hook::consts::SIGINT {
                    self.interrupt();
                } else {
                    self.tidy_up();
                    // Whoever sent the signal sees that it ended the process.
                    _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            }
        });
    }

    #[cfg(not(unix))]
    pub fn catch_signals(self) {
        _ = ctrlc::set_handler(move || self.interrupt());
    }

    /// A second Ctrl-C, while the first has not been noticed, ends the process.
    fn interrupt(&self) {
        if self.interrupts.has(Request::Interrupt) {
            self.tidy_up();
            std::process::exit(INTERRUPTED.into());
        }
        // A wait or a long builtin cannot pause, so a second Ctrl-C interrupts it.
        let pauses = self.pauses && !self.interrupts.take(Request::Pause);
        self.interrupts.request(if pauses { Request::Pause } else { Request::Interrupt });
    }

    /// Keeps what the program has written, and leaves the terminal and the folders as they were.
    pub fn tidy_up(&self) {
        let Stopper { output, system, .. } = self.clone();
        unless_stuck(move || {
            system.show_progress(None);
            terminal::restore();
            _ = output.flush(&*system);
        });
        unless_stuck(unfinished::flush_files);
        unfinished::remove_temporary_files();
    }
}

/// Writing waits for good if nobody is reading.
fn unless_stuck(write: impl FnOnce() + Send + 'static) {
    let (done, wait) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        write();
        done.send(())
    });
    _ = wait.recv_timeout(GRACE);
}

/// The line editor changes the terminal's modes while it waits at the prompt.
pub(super) mod terminal {
    #[cfg(unix)]
    use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};

    #[cfg(unix)]
    static MODES: std::sync::Mutex<Option<Termios>> = std::sync::Mutex::new(None);

    /// Notes the modes that the terminal must be left in.
    pub fn remember() {
        #[cfg(unix)]
        {
            *runtime::system::locked(&MODES) = tcgetattr(std::io::stdin()).ok();
        }
    }

    #[cfg(unix)]
    pub(super) fn restore() {
        use crossterm::{event::DisableBracketedPaste, style::Print};

        let keyboard = std::io::stdin();
        if let Some(modes) = &*runtime::system::locked(&MODES)
            && tcgetattr(&keyboard).is_ok_and(|now| now != *modes)
        {
            _ = tcsetattr(&keyboard, SetArg::TCSANOW, modes);
            _ = crossterm::execute!(std::io::stdout(), DisableBracketedPaste, Print("\n"));
        }
    }

    /// On Windows this sets the usual modes, whoever changed them.
    #[cfg(not(unix))]
    pub(super) fn restore() {
        _ = crossterm::terminal::disable_raw_mode();
    }
}
