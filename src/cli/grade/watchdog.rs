//! The clock that stops a test whose time is up.

use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::cli::deadline::{Asking, Deadline};
use crate::cli::diagnostics;
use crate::cli::ending::TIMED_OUT;
use course::grade::{Alarm, Machine};
use runtime::system;
use runtime::value::Interrupts;

/// How long a program may take to stop, before the whole process is ended with `TIMED_OUT`.
const GRACE: Duration = Duration::from_secs(3);

struct Watchdog {
    started: Instant,
    deadline: Deadline,
}

/// The machine that this process runs on.
pub(crate) fn this_machine() -> Machine {
    let deadline = Deadline::new(Asking::Repeatedly, GRACE, || {
        diagnostics::fail("the program would not stop at its time limit");
        std::process::exit(TIMED_OUT.into())
    });
    let watchdog = Watchdog { started: Instant::now(), deadline };
    Machine { system: system::usual(), alarm: Rc::new(watchdog) }
}

impl Alarm for Watchdog {
    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn set(&self, allowed: Duration, interrupts: Interrupts) {
        self.deadline.set(allowed, interrupts);
    }

    fn clear(&self) {
        self.deadline.clear();
    }
}
