//! A thread that stops a program whose time is up.

use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::cli::ending::TIMED_OUT;
use course::grade::{Alarm, Machine};
use runtime::system::{self, locked};
use runtime::value::{Interrupts, Request};

const TICK: Duration = Duration::from_millis(20);
/// How long a program may take to stop, before the whole process is ended with `TIMED_OUT`.
const GRACE: Duration = Duration::from_secs(3);

struct Watchdog {
    started: Instant,
    /// When to stop which interpreter.
    deadline: Arc<Mutex<Option<(Instant, Interrupts)>>>,
}

/// The machine that this process runs on.
pub(crate) fn this_machine() -> Machine {
    let watchdog = Watchdog { started: Instant::now(), deadline: Arc::default() };
    let weak = Arc::downgrade(&watchdog.deadline);
    // The thread looks at the clock now and then, so that setting the alarm costs next to nothing.
    thread::spawn(move || {
        while let Some(deadline) = weak.upgrade() {
            match &*locked(&deadline) {
                Some((end, _)) if end.elapsed() > GRACE => {
                    crate::cli::diagnostics::fail("the program would not stop at its time limit");
                    std::process::exit(TIMED_OUT.into())
                }
                Some((end, interrupts)) if Instant::now() > *end => {
                    interrupts.request(Request::Timeout)
                }
                _ => {}
            }
            thread::sleep(TICK);
        }
    });
    Machine { system: system::usual(), alarm: Rc::new(watchdog) }
}

impl Alarm for Watchdog {
    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn set(&self, allowed: Duration, interrupts: Interrupts) {
        *locked(&self.deadline) = Instant::now().checked_add(allowed).map(|end| (end, interrupts));
    }

    fn clear(&self) {
        *locked(&self.deadline) = None;
    }
}
