//! The sandboxed interpreter that a submission runs in, with its limits.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{give_no_solutions, new_vm};
use runtime::system::System;
use runtime::value::{Halt, Interrupts, NIL, Package, Request, Result, T, Value, sym};
use runtime::vm::{Dialect, Settings, Vm};
use stdlib::streams;
use tools::{Call, Report, Reporter};
use tools::{show_warning, take_report};

/// What the interpreters of one marking share.
#[derive(Clone)]
pub struct Machine {
    pub system: Arc<dyn System>,
    pub alarm: Rc<dyn Alarm>,
}

/// A clock that can stop an interpreter.
pub trait Alarm {
    /// The time since some fixed moment.
    fn now(&self) -> Duration;

    /// Requests a timeout of `interrupts` once `allowed` has passed, and again until it is cleared.
    fn set(&self, allowed: Duration, interrupts: Interrupts);

    fn clear(&self);
}

impl dyn Alarm {
    /// Runs `body` as [`Vm::toplevel`] does, for at most `allowed`.
    pub fn guard<V>(
        &self,
        vm: &mut Vm,
        allowed: Duration,
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> std::result::Result<V, Halt> {
        self.set(allowed, vm.heap.interrupts().clone());
        let outcome = vm.toplevel(body);
        self.clear();
        vm.heap.interrupts().take(Request::Timeout);
        outcome
    }
}

/// Shows a report to someone who is watching the tests run.
pub type Watcher = fn(&mut Vm, &Report);

/// What one test may use.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    pub heap_mib: usize,
    /// What every other time limit is multiplied by, as `time` has been.
    pub slowdown: u32,
}

impl Limits {
    pub(crate) fn stretched(self, time: Duration) -> Duration {
        time.saturating_mul(self.slowdown)
    }

    /// The time for a case of a few states, so that an endless loop is not waited for in full.
    pub(crate) fn small_time(self) -> Duration {
        (self.time / 10).max(self.stretched(Duration::from_secs(1))).min(self.time)
    }
}

/// Why a call or a top-level form did not return.
#[derive(Clone)]
pub(super) struct Trouble {
    /// A phrase such as "signalled an error".
    pub what: String,
    pub report: Option<Report>,
    pub place: Option<String>,
    /// It ran out of time or room, so trying again would be slow and useless.
    pub is_exhausted: bool,
}

impl Trouble {
    pub fn too_much_returned(limits: Limits) -> Box<Trouble> {
        let what = format!("returned more than fits in its {} MiB of memory", limits.heap_mib);
        Box::new(Trouble { what, report: None, place: None, is_exhausted: true })
    }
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
    started: Duration,
    machine: Machine,
}

impl Subject {
    pub fn new(dialect: Option<Dialect>, limits: Limits, machine: Machine) -> Subject {
        let (max_heap_mib, system) = (limits.heap_mib, machine.system.clone());
        let mut vm = new_vm(Settings {
            dialect,
            system,
            sandbox: true,
            is_silent: true,
            max_heap_mib,
            ..Settings::default()
        });
        give_no_solutions(&mut vm);
        Subject { vm, limits, started: machine.alarm.now(), machine }
    }

    /// A new interpreter with the same dialect and limits.
    pub fn empty_twin(&self) -> Subject {
        Subject::new(self.vm.settings.dialect, self.limits, self.machine.clone())
    }

    pub fn restart_clock(&mut self) {
        self.started = self.machine.alarm.now();
    }

    /// Undoes what a submission may have done to the way that the next file is read, to how much of a
    /// value is printed, and to what an error does.
    pub fn restore_settings(&mut self) {
        let standard = [
            (sym::PACKAGE_VAR, Package::USER),
            (sym::READ_BASE, Value::fixnum(10)),
            (sym::READ_SUPPRESS, NIL),
            (sym::READ_EVAL, T),
            (sym::READ_DEFAULT_FLOAT_FORMAT, sym::SINGLE_FLOAT),
            (sym::READTABLE, self.copy_of_readtable(NIL)),
            (sym::PRINT_LENGTH, NIL),
            (sym::PRINT_LEVEL, NIL),
            (sym::DEBUGGER_HOOK, NIL),
        ];
        standard.into_iter().for_each(|(name, value)| self.vm.heap.symbol_mut(name).value = value);
    }

    /// Bindings inside which a change to the way that a file is read does not last.
    pub fn reader_bindings(&mut self) -> Vec<(Value, Value)> {
        let readtable = self.copy_of_readtable(self.vm.heap.special(sym::READTABLE));
        let others =
            [sym::PACKAGE_VAR, sym::READ_BASE, sym::READ_SUPPRESS, sym::READ_DEFAULT_FLOAT_FORMAT];
        let others = others.into_iter().map(|name| (name, self.vm.heap.special(name)));
        others.chain([(sym::READTABLE, readtable)]).collect()
    }

    fn copy_of_readtable(&mut self, readtable: Value) -> Value {
        let copy = self.vm.heap.system_symbol("COPY-READTABLE");
        let copy = self.vm.heap.original(copy);
        self.vm.toplevel(|vm| vm.call(copy, &[readtable])).unwrap_or(NIL)
    }

    /// Runs `body`. If there is a `watcher`, the program's output and its errors are shown meanwhile.
    pub fn watched_by<V>(
        &mut self,
        watcher: Option<Watcher>,
        body: impl FnOnce(&mut Subject) -> V,
    ) -> V {
        let Some(watcher) = watcher else { return body(self) };
        self.end_output();
        self.vm.settings.is_silent = false;
        self.vm.state::<Reporter>().show_warning = watcher;
        let outcome = body(self);
        self.end_output();
        self.vm.settings.is_silent = true;
        self.vm.state::<Reporter>().show_warning = |_, _| {};
        outcome
    }

    fn end_output(&mut self) {
        _ = self.vm.toplevel(|vm| streams::end_console_line(vm).and_then(|()| streams::flush(vm)));
    }

    /// Shows anyone who is watching more about `trouble` than its one line, if there is more.
    pub fn explain(&mut self, trouble: &Trouble) {
        if let Some(report) = trouble.report.as_ref().filter(|report| report.span.is_some()) {
            show_warning(&mut self.vm, report);
        }
    }

    /// Runs `body` for at most `longest`, and within what is left of the test's time.
    pub fn attempt<V>(
        &mut self,
        longest: Duration,
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> std::result::Result<V, Box<Trouble>> {
        let spent = self.machine.alarm.now().saturating_sub(self.started);
        let allowed = longest.min(self.limits.time.saturating_sub(spent));
        let outcome = match allowed {
            Duration::ZERO => Err(Halt::Timeout),
            _ => self.machine.alarm.guard(&mut self.vm, allowed, body),
        };
        let limit = if allowed < longest { self.limits.time } else { longest };
        outcome.map_err(|halt| Box::new(self.trouble(halt, limit)))
    }

    fn trouble(&mut self, halt: Halt, limit: Duration) -> Trouble {
        let report = take_report(&mut self.vm).filter(|_| !matches!(halt, Halt::Exit(_)));
        let storage = report.as_ref().filter(|report| report.class == "STORAGE-CONDITION");
        let what = match (halt, storage) {
            (Halt::Exit(_), _) => "tried to quit Lisp".into(),
            (Halt::Timeout, _) => format!("did not finish in {limit:?}, and was stopped"),
            (_, Some(report)) if report.message.contains("stack") => "recursed too deeply".into(),
            (_, Some(_)) => format!("ran out of its {} MiB of memory", self.limits.heap_mib),
            (_, None) => "ran into an error".into(),
        };
        let is_exhausted = halt == Halt::Timeout || storage.is_some();
        let place = report.as_ref().and_then(|report| {
            let place = self.vm.heap.place(report.span?);
            Some(match report.calls.first() {
                Some(Call::Function { text, .. }) if is_exhausted => {
                    let name = text.split([' ', '(', ')']).nth(1).unwrap_or_default();
                    format!("{place}, in {}", name.to_lowercase())
                }
                _ => place,
            })
        });
        Trouble { what, place, is_exhausted, report }
    }
}
