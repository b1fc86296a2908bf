//! A thread that stops a submission whose time is up.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::value::{Attention, Request};

/// The exit status of a worker whose submission would not stop when asked.
pub(super) const GAVE_UP: i32 = 124;

const TICK: Duration = Duration::from_millis(20);
const GRACE: Duration = Duration::from_secs(3);

/// When to stop which interpreter.
type Alarm = Mutex<Option<(Instant, Attention)>>;

#[derive(Clone)]
pub(super) struct Watchdog(Arc<Alarm>);

impl Watchdog {
    /// The thread looks at the clock now and then, so that setting the alarm costs next to nothing.
    pub fn start() -> Watchdog {
        let watchdog = Watchdog(Arc::default());
        let weak = Arc::downgrade(&watchdog.0);
        thread::spawn(move || {
            while let Some(alarm) = weak.upgrade() {
                Watchdog(alarm).ring_if_due();
                thread::sleep(TICK);
            }
        });
        watchdog
    }

    fn ring_if_due(&self) {
        let alarm = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((deadline, attention)) = &*alarm else { return };
        if deadline.elapsed() > GRACE {
            std::process::exit(GAVE_UP);
        } else if Instant::now() > *deadline {
            attention.request(Request::Timeout);
        }
    }

    fn set(&self, alarm: Option<(Instant, Attention)>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = alarm;
    }

    /// Runs `work`, and stops the interpreter that heeds `attention` after `allowed`.
    pub fn guard<T>(&self, attention: Attention, allowed: Duration, work: impl FnOnce() -> T) -> T {
        self.set(Instant::now().checked_add(allowed).map(|end| (end, attention.clone())));
        let result = work();
        self.set(None);
        attention.take(Request::Timeout);
        result
    }
}
