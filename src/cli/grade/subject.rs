//! The sandboxed interpreter that a submission runs in, with its limits.

use std::fmt;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::watchdog::Watchdog;
use crate::cli::diagnostics::place;
use crate::course::new_vm;
use crate::value::{Halt, Result};
use crate::vm::{Dialect, Report, Settings, Vm};

/// What one test may use.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Limits {
    pub time: Duration,
    pub heap_mib: usize,
}

impl Limits {
    /// The time for a case of a few states, so that an endless loop is not waited for in full.
    pub fn small_time(self) -> Duration {
        (self.time / 10).max(Duration::from_secs(1)).min(self.time)
    }
}

/// Why a call or a top-level form did not return.
#[derive(Clone)]
pub(super) struct Trouble {
    /// A phrase such as "signalled an error".
    what: String,
    pub report: Option<Report>,
    pub place: Option<String>,
    /// It ran out of time or room, so trying again would be slow and useless.
    pub is_exhausted: bool,
}

impl fmt::Display for Trouble {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.what)?;
        if let Some(place) = &self.place {
            write!(formatter, " at {place}")?;
        }
        match self.report.as_ref().filter(|_| !self.is_exhausted) {
            Some(report) => write!(formatter, ": {}", report.message),
            None => formatter.write_str("."),
        }
    }
}

pub(super) struct Subject {
    pub vm: Vm,
    pub limits: Limits,
    /// When the present test began.
    started: Instant,
    watchdog: Watchdog,
}

impl Subject {
    pub fn new(dialect: Option<Dialect>, limits: Limits, watchdog: Watchdog) -> Subject {
        let max_heap_mib = limits.heap_mib;
        let vm = new_vm(Settings { dialect, sandbox: true, max_heap_mib, ..Settings::default() });
        Subject { vm, limits, started: Instant::now(), watchdog }
    }

    /// A new interpreter with the same dialect and limits.
    pub fn empty_twin(&self) -> Subject {
        Subject::new(self.vm.settings.dialect, self.limits, self.watchdog.clone())
    }

    pub fn restart_clock(&mut self) {
        self.started = Instant::now();
    }

    /// Runs `body` for at most `longest`, and within what is left of the test's time.
    pub fn attempt<V>(
        &mut self,
        longest: Duration,
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> std::result::Result<V, Box<Trouble>> {
        let allowed = longest.min(self.limits.time.saturating_sub(self.started.elapsed()));
        let attention = self.vm.heap.attention.clone();
        let outcome = match allowed {
            Duration::ZERO => Err(Halt::Timeout),
            _ => self.watchdog.guard(attention, allowed, || self.vm.toplevel(body)),
        };
        let limit = if allowed < longest { self.limits.time } else { longest };
        outcome.map_err(|halt| Box::new(self.trouble(halt, limit)))
    }

    fn trouble(&mut self, halt: Halt, limit: Duration) -> Trouble {
        // Where the clock happened to stop a loop would differ from run to run.
        let report = self.vm.report.take().filter(|_| halt == Halt::Unhandled);
        let storage = report.as_ref().filter(|report| report.class == "STORAGE-CONDITION");
        let what = match (halt, storage) {
            (Halt::Exit(_), _) => "tried to quit Lisp".into(),
            (Halt::Timeout, _) => format!("did not finish in {limit:?}, and was stopped"),
            (_, Some(report)) if report.message.contains("stack") => "recursed too deeply".into(),
            (_, Some(_)) => format!("ran out of its {} MiB of memory", self.limits.heap_mib),
            (_, None) => "ran into an error".into(),
        };
        let span = report.as_ref().and_then(|report| report.span);
        let is_exhausted = halt == Halt::Timeout || storage.is_some();
        Trouble { what, place: span.map(|span| place(&self.vm.heap, span)), is_exhausted, report }
    }
}
