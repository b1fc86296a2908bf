//! Running a program one instruction at a time, up to the user's next operation.

use super::frames::Frames;
use super::{Debugger, Stop, can_stop, stop};
use crate::{Occasion, Report, Severity};
use runtime::builtins;
use runtime::syntax::{brief, cut_short};
use runtime::value::bytecode::Op;
use runtime::value::{Heap, NIL, Result, Span, Tag, Value};
use runtime::vm::{Frame, Vm};

const MOST_RESULTS: usize = 5;
const LONGEST_FORM: usize = 60;

#[derive(Default)]
pub(super) struct Stepper {
    /// Only a frame whose base is at most this stops. `None` if nothing is being stepped.
    within: Option<usize>,
    /// A traced function that is about to be called, and is to stop before it does anything.
    entering: Option<Span>,
    /// The base, the instruction and the form of the last stop.
    last: Option<(usize, usize, Span)>,
    results: Vec<String>,
}

impl Stepper {
    /// Says whether it was stepping, and what has been returned since it began.
    pub fn pause(&mut self) -> (bool, Vec<String>) {
        self.entering = None;
        (self.within.take().is_some(), std::mem::take(&mut self.results))
    }
}

pub(super) fn begin(vm: &mut Vm, within: usize) {
    vm.state::<Debugger>().stepper.within = Some(within);
    vm.hooks.observer = Some(walk);
    // Machine code cannot step, so it has to leave.
    vm.leave_machine_code();
}

pub fn end_stepping(vm: &mut Vm) {
    if std::mem::take(&mut vm.state::<Debugger>().stepper).within.is_some() {
        vm.hooks.observer = None;
    }
}

fn is_stepping(vm: &mut Vm) -> bool {
    vm.state::<Debugger>().stepper.within.is_some()
}

fn walk(vm: &mut Vm) -> Result<()> {
    while is_stepping(vm) && !vm.is_at_exit() {
        if let Some(span) = due_stop(vm) {
            vm.pause(|vm| {
                let frames = Frames::of(vm);
                let message = format!("in {}", frames.all[0].text);
                let report = Report {
                    severity: Severity::Stop,
                    message,
                    span: Some(span),
                    ..Report::default()
                };
                stop(vm, &mut Stop::new(report, Some(Occasion::Step), frames))
            })?;
        }
        if vm.step_and_finish()? {
            note_result(vm);
        }
    }
    Ok(())
}

/// The form to stop at, if the next instruction is a place to.
fn due_stop(vm: &mut Vm) -> Option<Span> {
    let frame = vm.frame_before_step()?;
    let whole = frame.code.span.filter(|&span| !vm.heap.is_library_span(span))?;
    let (base, pc, own) = (frame.base, frame.pc, operation(&frame));
    // A parameter that a closure shares is in scope only once its cell has been made.
    let has_parameters = !matches!(frame.code.op(pc), Op::Heat { .. } | Op::Cons { b: 0, .. });
    can_stop(vm).then_some(())?;
    let stepper = &mut vm.state::<Debugger>().stepper;
    if let Some(entering) = stepper.entering {
        return (entering == whole && has_parameters).then_some(whole);
    }
    let span = own.filter(|_| stepper.within >= Some(base))?;
    // One form may take several instructions, but each turn of a loop is a new step.
    let is_same_form =
        stepper.last.is_some_and(|last| (last.0, last.2) == (base, span) && last.1 != pc);
    (!is_same_form).then(|| stepper.last.insert((base, pc, span)).2)
}

/// The form that a frame's instruction carries out, if it is more than looking up a name.
fn operation(frame: &Frame) -> Option<Span> {
    let is_lookup =
        matches!(frame.code.op(frame.pc), Op::GetGlobal { .. } | Op::GetFunction { .. });
    frame.code.site(frame.pc).filter(|site| site.pc as usize == frame.pc && !is_lookup)?.span
}

/// Notes the value of the call that has just returned, if the user wrote it as one.
fn note_result(vm: &mut Vm) -> Option<()> {
    let within = vm.state::<Debugger>().stepper.within?;
    let frame = vm.frame_after_step().filter(|it| it.base <= within && !vm.is_at_exit())?;
    let (Op::CallGlobal { window, symbol, .. } | Op::TailCallGlobal { window, symbol, .. }) =
        frame.code.op(frame.pc)
    else {
        return None;
    };
    let span = operation(&frame)?;
    let operator = vm.heap.atoms(span).first()?.value;
    (operator == Value::tagged(Tag::Symbol, symbol)).then_some(())?;
    let value = brief(&vm.heap, vm.stack_word(frame.base + usize::from(window))?);
    let line = format!("{} => {value}", one_line(&vm.heap, span));
    let results = &mut vm.state::<Debugger>().stepper.results;
    results.drain(..results.len().saturating_sub(MOST_RESULTS - 1));
    results.push(line);
    Some(())
}

fn one_line(heap: &Heap, span: Span) -> String {
    let words: Vec<_> = heap.source(span.source).text[span.range()].split_whitespace().collect();
    cut_short(&words.join(" "), LONGEST_FORM)
}

builtins! {
    /// Begins or ends stepping, if there is a debugger. True if it was stepping before.
    "%set-stepping" (steps) |vm| {
        let was_stepping = is_stepping(vm);
        end_stepping(vm);
        if steps.is_true() && can_stop(vm) {
            begin(vm, usize::MAX);
        }
        Ok(was_stepping.into())
    }

    /// Has the debugger stop as `function` begins. NIL if it cannot.
    "%stop-on-entry" (function) |vm| {
        let span = vm.heap.closure(function).and_then(|closure| closure.code.span);
        let Some(span) = span.filter(|&span| !vm.heap.is_library_span(span) && can_stop(vm)) else {
            return Ok(NIL);
        };
        vm.state::<Debugger>().stepper.entering = Some(span);
        begin(vm, 0);
        Ok(true.into())
    }
}
