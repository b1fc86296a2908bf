//! A thread that stops a program whose time is up: for `--timeout`, for tests and for the editor.
//!
//! It first asks the interpreter to stop. Some work cannot look for that request, such as
//! arithmetic on huge numbers, so after a grace period it calls a last resort.

use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use runtime::system::locked;
use runtime::value::{Interrupts, Request};

/// The thread looks at the clock this often, so that setting a deadline costs next to nothing.
const TICK: Duration = Duration::from_millis(20);

/// How often a program is asked to stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asking {
    /// Its cleanup forms get the whole grace period.
    Once,
    /// A cleanup form that does not end is stopped too.
    Repeatedly,
}

struct Due {
    end: Instant,
    interrupts: Interrupts,
    has_asked: bool,
}

/// Its thread ends when this is dropped.
pub(super) struct Deadline(Arc<Mutex<Option<Due>>>);

impl Deadline {
    pub fn new(
        asking: Asking,
        grace: Duration,
        last_resort: impl FnOnce() + Send + 'static,
    ) -> Deadline {
        let deadline = Deadline(Arc::default());
        let due = Arc::downgrade(&deadline.0);
        thread::spawn(move || {
            if is_overrun(&due, asking, grace) {
                last_resort();
            }
        });
        deadline
    }

    /// Gives an interpreter this long from now, in place of any earlier deadline.
    pub fn set(&self, allowed: Duration, interrupts: Interrupts) {
        let mut due = locked(&self.0);
        if let Some(earlier) = due.take().filter(|earlier| earlier.has_asked) {
            earlier.interrupts.take(Request::Timeout);
        }
        let end = Instant::now().checked_add(allowed);
        *due = end.map(|end| Due { end, interrupts, has_asked: false });
    }

    pub fn clear(&self) {
        *locked(&self.0) = None;
    }
}

/// Keeps the time until a program has outlasted its grace, or the deadline has been dropped.
fn is_overrun(due: &Weak<Mutex<Option<Due>>>, asking: Asking, grace: Duration) -> bool {
    loop {
        thread::sleep(TICK);
        let Some(due) = due.upgrade() else { return false };
        let mut due = locked(&due);
        let Some(due) = due.as_mut().filter(|due| Instant::now() >= due.end) else { continue };
        if due.has_asked && due.end.elapsed() > grace {
            return true;
        }
        if !due.has_asked || asking == Asking::Repeatedly {
            due.interrupts.request(Request::Timeout);
            due.has_asked = true;
        }
    }
}
