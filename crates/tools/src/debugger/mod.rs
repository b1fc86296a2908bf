//! Stopping a program to look at it.
//!
//! The terminal, the playground and the debug adapter are faces of this module. Each attaches a
//! [`Front`], which is called on top of the program's frames with a [`Stop`] to ask questions of,
//! and which returns how the program is to go on. Stepping and breakpoints need no special code:
//! while either is wanted, an observer runs the program one instruction at a time.

pub(crate) mod breakpoint_commands;
mod breakpoints;
mod commands;
mod frames;
mod lines;
mod observer;
mod stepping;
mod variables;

pub use breakpoints::{Breakpoint, clear_breakpoints, set_breakpoints};
pub use commands::{Motion, Reply, is_complete};
pub use frames::Activation;
pub use lines::stopping_line;
pub(crate) use stepping::BUILTINS;
pub use stepping::{begin_stepping, end_stepping};
pub use variables::Variable;

use serde::Serialize;

use self::breakpoints::Breakpoints;
use self::frames::Frames;
use self::observer::Observer;
use self::stepping::Stepper;
use self::variables::Handles;
use crate::{Occasion, Report, Severity};
use runtime::value::{Debugging, Halt, NIL, Request, Result, Span, Value, sym};
use runtime::vm::Vm;

/// Talks with the user until the program is to go on.
pub type Front = fn(&mut Vm, &mut Stop) -> Result<Resumption>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stops {
    /// At `break`, `step`, a breakpoint, and a request to pause.
    WhenAsked,
    /// The same, and code is compiled so that every variable can be set.
    WhenAskedWithSetting,
    /// At an unhandled error too.
    Always,
}

#[derive(Clone, Copy)]
pub enum Resumption {
    Continue,
    /// To stop at the next operation of a frame whose base is at most this.
    Within(usize),
    /// As if it had not stopped: a step that was under way goes on.
    AsBefore,
    Abort,
}

/// Why a face is shown a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Breakpoint,
    /// The program called `break`.
    Break,
    Step,
    Pause,
    Error,
    /// The program has failed, and these were its frames.
    Over,
}

/// A program that has stopped, or what is left of one that has failed.
pub struct Stop {
    pub report: Report,
    /// What calls have returned since the last stop, a line for each.
    pub results: Vec<String>,
    /// `None` if the program is over.
    pub occasion: Option<Occasion>,
    frames: Frames,
    selected: usize,
    handles: Handles,
}

#[derive(Default)]
struct Debugger {
    front: Option<Front>,
    stops_at_errors: bool,
    is_stopped: bool,
    is_testing_condition: bool,
    /// A pause came while a macro's expander or a breakpoint's condition was running.
    has_deferred_pause: bool,
    last_failure: Option<Stop>,
    stepper: Stepper,
    breakpoints: Breakpoints,
    observer: Observer,
}

/// Call this before any of the user's code is compiled.
pub fn attach(vm: &mut Vm, stops: Stops, front: Front) {
    let debugging = if stops == Stops::WhenAsked { Debugging::Reading } else { Debugging::Setting };
    vm.heap.set_debugging(debugging);
    let debugger = vm.state::<Debugger>();
    debugger.front = Some(front);
    debugger.stops_at_errors = stops == Stops::Always;
}

/// Levels never pile up: what is evaluated at a stop cannot stop again.
fn can_stop(vm: &mut Vm) -> bool {
    let debugger = vm.state::<Debugger>();
    debugger.front.is_some() && !debugger.is_stopped && !vm.signals.is_isolated()
}

/// Lets the user look at the program. True if it is to go on as if nothing had happened.
pub(super) fn offer(vm: &mut Vm, occasion: Occasion, report: &Report) -> Result<bool> {
    if !can_stop(vm) {
        return Ok(occasion == Occasion::Interrupt && defer_pause(vm));
    }
    let (mut report, frames) = (report.clone(), Frames::of(vm));
    if let Occasion::Error(_) = occasion {
        let failure = Stop::new(report.clone(), None, frames.preserved(vm));
        vm.state::<Debugger>().last_failure = Some(failure);
        if !vm.state::<Debugger>().stops_at_errors || frames.is_empty() {
            return Ok(false);
        }
    } else {
        report.severity = Severity::Stop;
    }
    show(vm, &mut Stop::new(report, Some(occasion), frames))?;
    Ok(true)
}

/// False if the pause is to interrupt instead: what the user evaluates at a stop, or an expander
/// or a condition that is still running at a second pause.
fn defer_pause(vm: &mut Vm) -> bool {
    let debugger = vm.state::<Debugger>();
    if debugger.front.is_none() || (debugger.is_stopped && !debugger.is_testing_condition) {
        return false;
    }
    debugger.has_deferred_pause = !debugger.has_deferred_pause;
    debugger.has_deferred_pause
}

/// Call this when an expander or a condition has ended.
pub(super) fn renew_deferred_pause(vm: &mut Vm) {
    if !vm.signals.is_isolated() && std::mem::take(&mut vm.state::<Debugger>().has_deferred_pause) {
        vm.heap.interrupts().request(Request::Pause);
    }
}

/// Opens the frames of the last error. False if there is none.
pub fn revisit(vm: &mut Vm) -> Result<bool> {
    let last_failure = &mut vm.state::<Debugger>().last_failure;
    let Some(mut failure) = last_failure.take_if(|failure| !failure.frames.is_empty()) else {
        return Ok(false);
    };
    (failure.selected, failure.handles) = Default::default();
    let outcome = show(vm, &mut failure);
    vm.state::<Debugger>().last_failure = Some(failure);
    outcome.map(|()| true)
}

/// Forgets the last error if its variables may hold memory that the next form needs.
pub fn make_room(vm: &mut Vm) {
    if vm.heap.live_bytes() > vm.heap.limit() / 4
        && vm.state::<Debugger>().last_failure.take().is_some()
    {
        frames::release(&mut vm.heap);
        vm.heap.request_full_collection();
    }
}

impl Stop {
    fn new(report: Report, occasion: Option<Occasion>, frames: Frames) -> Stop {
        let (results, selected, handles) = Default::default();
        Stop { report, results, occasion, frames, selected, handles }
    }

    /// A stop before the form at `span`, which the innermost frame is about to evaluate.
    fn before(vm: &Vm, span: Span, occasion: Occasion) -> Stop {
        let mut frames = Frames::of(vm);
        frames.all[0].span = Some(span);
        let message = format!("in {}", frames.all[0].text);
        let report =
            Report { severity: Severity::Stop, message, span: Some(span), ..Report::default() };
        Stop::new(report, Some(occasion), frames)
    }

    pub fn reason(&self) -> Reason {
        match self.occasion {
            Some(Occasion::Breakpoint) => Reason::Breakpoint,
            Some(Occasion::Break(_)) => Reason::Break,
            Some(Occasion::Step) => Reason::Step,
            Some(Occasion::Interrupt) => Reason::Pause,
            Some(Occasion::Error(_)) => Reason::Error,
            None => Reason::Over,
        }
    }

    /// The innermost comes first.
    pub fn frames(&self) -> &[Activation] {
        &self.frames.all
    }

    /// The number of the frame that commands apply to.
    pub fn selected(&self) -> usize {
        self.selected
    }

    /// False if there is no such frame.
    pub fn select(&mut self, frame: usize) -> bool {
        let exists = frame < self.frames.all.len();
        if exists {
            self.selected = frame;
        }
        exists
    }

    fn condition(&self) -> Value {
        match self.occasion {
            Some(Occasion::Error(condition) | Occasion::Break(condition)) => condition,
            _ => NIL,
        }
    }
}

/// Has the front end show `stop`, and sets the program going as that says.
fn show(vm: &mut Vm, stop: &mut Stop) -> Result<()> {
    let Some(front) = vm.state::<Debugger>().front else { return Ok(()) };
    // Machine code then leaves as each call returns, and finds what has been set in its frame.
    vm.leave_machine_code();
    let interrupted_step = vm.state::<Debugger>().stepper.suspend();
    stop.results.clone_from(&interrupted_step.results);
    let resumption = aside(vm, |vm| {
        vm.heap.root(stop.condition());
        stop.frames.root(vm);
        front(vm, stop)
    });
    let stepper = &mut vm.state::<Debugger>().stepper;
    match (&resumption, stop.occasion) {
        (Ok(Resumption::AsBefore), _) => *stepper = interrupted_step,
        (&Ok(Resumption::Within(base)), Some(_)) => stepper.begin(base),
        _ => {}
    }
    observer::update(vm);
    if let (Resumption::Abort, Some(occasion)) = (resumption?, stop.occasion) {
        // The user has seen the report already.
        vm.signals.take_report::<Report>();
        let halt = if occasion == Occasion::Interrupt { Halt::Interrupt } else { Halt::Unhandled };
        return Err(halt.into());
    }
    Ok(())
}

/// Runs `body` without the program noticing: its multiple values are kept, its handlers and
/// streams are out of the way, and nothing observes or stops. What `body` roots is released.
fn aside<V>(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result<V>) -> Result<V> {
    let roots = vm.heap.root_count();
    let values = vm.take_values(NIL);
    vm.heap.root_all(&values);
    let observer = vm.hooks.observer.take();
    vm.state::<Debugger>().is_stopped = true;

    let terminal = vm.heap.system_symbol("*TERMINAL-IO*");
    let terminal = vm.symbol_value(terminal).unwrap_or(true.into());
    let bindings = [
        (sym::DEBUGGER_HOOK, NIL),
        (sym::STANDARD_INPUT, terminal),
        (sym::STANDARD_OUTPUT, terminal),
    ];
    let outcome = vm.with_bindings(&bindings, |vm| {
        vm.push_handler(NIL, NIL);
        body(vm)
    });

    vm.state::<Debugger>().is_stopped = false;
    vm.hooks.observer = observer;
    vm.heap.release_roots(roots);
    vm.values(&values)?;
    outcome
}
