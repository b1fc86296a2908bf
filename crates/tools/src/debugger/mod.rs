//! Stopping a program to look at it. A front end shows each [`Stop`], and passes on commands.

mod commands;
mod frames;
mod stepping;

pub use commands::{Reply, takes_forms};
pub(crate) use stepping::BUILTINS;
pub use stepping::end_stepping;

use self::frames::{Activation, Frames};
use self::stepping::Stepper;
use crate::{Occasion, Report, Severity};
use runtime::value::{Debugging, Halt, NIL, Result, Value, sym};
use runtime::vm::Vm;

/// Talks with the user until the program is to go on.
pub type Front = fn(&mut Vm, &mut Stop) -> Result<Resumption>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stops {
    /// At `break` and `step`.
    WhenAsked,
    /// At an unhandled error and at Ctrl-C too.
    Always,
}

#[derive(Clone, Copy)]
pub enum Resumption {
    Continue,
    /// To stop at the next operation of a frame whose base is at most this.
    Within(usize),
    Abort,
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
}

#[derive(Default)]
struct Debugger {
    front: Option<Front>,
    is_stopped: bool,
    last_failure: Option<Stop>,
    stepper: Stepper,
}

/// Call this before any of the user's code is compiled.
pub fn attach(vm: &mut Vm, stops: Stops, front: Front) {
    let debugging = if stops == Stops::Always { Debugging::Setting } else { Debugging::Reading };
    vm.heap.set_debugging(debugging);
    vm.state::<Debugger>().front = Some(front);
}

/// Levels never pile up: what is evaluated at a stop cannot stop again.
fn can_stop(vm: &mut Vm) -> bool {
    let debugger = vm.state::<Debugger>();
    debugger.front.is_some() && !debugger.is_stopped && !vm.signals.is_isolated()
}

/// Lets the user look at the program. True if it is to go on as if nothing had happened.
pub(super) fn offer(vm: &mut Vm, occasion: Occasion, report: &Report) -> Result<bool> {
    if !can_stop(vm) {
        return Ok(false);
    }
    let (mut report, frames) = (report.clone(), Frames::of(vm));
    if let Occasion::Error(_) = occasion {
        let failure = Stop::new(report.clone(), None, frames.preserved(vm));
        vm.state::<Debugger>().last_failure = Some(failure);
        if vm.heap.debugging() != Debugging::Setting || frames.is_empty() {
            return Ok(false);
        }
    } else {
        report.severity = Severity::Stop;
    }
    stop(vm, &mut Stop::new(report, Some(occasion), frames)).map(|()| true)
}

/// Opens the frames of the last error. False if there is none.
pub fn revisit(vm: &mut Vm) -> Result<bool> {
    let Some(mut failure) = vm.state::<Debugger>().last_failure.take() else { return Ok(false) };
    failure.selected = 0;
    let outcome = (!failure.frames.is_empty()).then(|| stop(vm, &mut failure));
    vm.state::<Debugger>().last_failure = Some(failure);
    outcome.transpose().map(|shown| shown.is_some())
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
        Stop { report, results: Vec::new(), occasion, frames, selected: 0 }
    }

    /// The innermost comes first.
    pub fn frames(&self) -> &[Activation] {
        &self.frames.all
    }

    fn condition(&self) -> Value {
        match self.occasion {
            Some(Occasion::Error(condition) | Occasion::Break(condition)) => condition,
            _ => NIL,
        }
    }
}

/// Has the front end show `stop`, where the program's handlers and streams are out of the way.
fn stop(vm: &mut Vm, stop: &mut Stop) -> Result<()> {
    let Some(front) = vm.state::<Debugger>().front else { return Ok(()) };
    // Machine code then leaves as each call returns, and finds what has been set in its frame.
    vm.leave_machine_code();
    let (roots, values) = (vm.heap.root_count(), vm.take_values(NIL));
    vm.heap.root_all(&values);
    vm.heap.root(stop.condition());
    stop.frames.root(vm);
    let observer = vm.hooks.observer.take();
    let debugger = vm.state::<Debugger>();
    let (was_stepping, results) = debugger.stepper.pause();
    (debugger.is_stopped, stop.results) = (true, results);

    let terminal = vm.heap.system_symbol("*TERMINAL-IO*");
    let terminal = vm.symbol_value(terminal).unwrap_or(true.into());
    let bindings = [
        (sym::DEBUGGER_HOOK, NIL),
        (sym::STANDARD_INPUT, terminal),
        (sym::STANDARD_OUTPUT, terminal),
    ];
    let resumption = vm.with_bindings(&bindings, |vm| {
        vm.push_handler(NIL, NIL);
        front(vm, stop)
    });

    vm.state::<Debugger>().is_stopped = false;
    vm.hooks.observer = observer.filter(|_| !was_stepping);
    vm.heap.release_roots(roots);
    vm.values(&values)?;
    match (resumption?, stop.occasion) {
        (Resumption::Continue, _) | (_, None) => {}
        (Resumption::Within(base), _) => stepping::begin(vm, base),
        (Resumption::Abort, occasion) => {
            // The user has seen the report already.
            vm.signals.take_report::<Report>();
            let was_interrupted = occasion == Some(Occasion::Interrupt);
            return Err(if was_interrupted { Halt::Interrupt } else { Halt::Unhandled }.into());
        }
    }
    Ok(())
}
