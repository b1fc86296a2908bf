//! Stepping: stopping at the user's next operation, and noting what calls return on the way.

use super::lines::operation;
use super::{Debugger, Stop, can_stop, observer, show};
use crate::Occasion;
use runtime::builtins;
use runtime::syntax::{brief, cut_short};
use runtime::value::bytecode::Op;
use runtime::value::{Heap, NIL, Result, Span, Tag, Value};
use runtime::vm::Vm;

const MOST_RESULTS: usize = 5;
const LONGEST_FORM: usize = 60;
/// No frame has a base beyond this.
pub(super) const ANY_FRAME: usize = usize::MAX;

/// Where the program last stopped.
#[derive(Clone, Copy)]
struct LastStop {
    base: usize,
    pc: usize,
    form: Span,
    /// The instruction has yet to run.
    is_current: bool,
}

#[derive(Default)]
pub(super) struct Stepper {
    /// Only a frame whose base is at most this stops. `None` if nothing is being stepped.
    within: Option<usize>,
    /// A traced function that is about to be called, and is to stop before it does anything.
    entering: Option<Span>,
    last: Option<LastStop>,
    /// What calls have returned since the step began.
    pub results: Vec<String>,
}

impl Stepper {
    pub fn is_stepping(&self) -> bool {
        self.within.is_some()
    }

    pub fn begin(&mut self, within: usize) {
        self.within = Some(within);
    }

    /// Ends the step that is under way, and returns it.
    pub fn suspend(&mut self) -> Stepper {
        std::mem::replace(self, Stepper { last: self.last, ..Stepper::default() })
    }

    pub fn note_stop(&mut self, base: usize, pc: usize, form: Span) {
        self.last = Some(LastStop { base, pc, form, is_current: true });
    }

    /// One form may take several instructions, but each turn of a loop is a new step.
    fn has_stopped_at(&self, base: usize, pc: usize, form: Span) -> bool {
        self.last.is_some_and(|last| {
            last.base == base && last.form == form && (last.pc != pc || last.is_current)
        })
    }
}

/// Has the program stop at its next operation.
pub fn begin_stepping(vm: &mut Vm) {
    vm.state::<Debugger>().stepper.begin(ANY_FRAME);
    observer::update(vm);
}

/// Call this when the program has ended, so that the next does not begin by stepping.
pub fn end_stepping(vm: &mut Vm) {
    vm.state::<Debugger>().stepper = Stepper::default();
    observer::update(vm);
}

/// Runs the next instruction, and stops before it if that is due.
pub(super) fn step(vm: &mut Vm) -> Result<()> {
    if vm.state::<Debugger>().stepper.is_stepping()
        && let Some(span) = due_stop(vm)
    {
        vm.pause(|vm| show(vm, &mut Stop::before(vm, span, Occasion::Step)))?;
    }
    if let Some(last) = &mut vm.state::<Debugger>().stepper.last {
        last.is_current = false;
    }
    if vm.step_and_finish()?
        && let Some(line) = result_line(vm)
    {
        let results = &mut vm.state::<Debugger>().stepper.results;
        results.drain(..results.len().saturating_sub(MOST_RESULTS - 1));
        results.push(line);
    }
    Ok(())
}

/// The form to stop at, if the next instruction is a place to.
fn due_stop(vm: &mut Vm) -> Option<Span> {
    let frame = vm.frame_before_step()?;
    let whole = frame.code.span.filter(|&span| !vm.heap.is_library_span(span))?;
    let (base, pc, form) = (frame.base, frame.pc, operation(frame.code, frame.pc));
    // A parameter that a closure shares is in scope only once its cell has been made.
    let has_parameters = !matches!(frame.code.op(pc), Op::Heat { .. } | Op::Cons { b: 0, .. });
    if !can_stop(vm) {
        return None;
    }
    let stepper = &mut vm.state::<Debugger>().stepper;
    if let Some(entering) = stepper.entering {
        return (entering == whole && has_parameters).then_some(whole);
    }
    let form = form?;
    if base > stepper.within? || stepper.has_stopped_at(base, pc, form) {
        return None;
    }
    stepper.note_stop(base, pc, form);
    Some(form)
}

/// The call that has just returned and its value, if the user wrote it as a call.
fn result_line(vm: &mut Vm) -> Option<String> {
    let within = vm.state::<Debugger>().stepper.within?;
    let frame = vm.frame_after_step().filter(|it| it.base <= within && !vm.is_at_exit())?;
    let (Op::CallGlobal { window, symbol, .. } | Op::TailCallGlobal { window, symbol, .. }) =
        frame.code.op(frame.pc)
    else {
        return None;
    };
    let span = operation(frame.code, frame.pc)?;
    let operator = vm.heap.atoms(span).first()?.value;
    if operator != Value::tagged(Tag::Symbol, symbol) {
        return None;
    }
    let value = brief(&vm.heap, vm.stack_word(frame.base + usize::from(window))?);
    Some(format!("{} => {value}", one_line(&vm.heap, span)))
}

fn one_line(heap: &Heap, span: Span) -> String {
    let words: Vec<_> = heap.source(span.source).text[span.range()].split_whitespace().collect();
    cut_short(&words.join(" "), LONGEST_FORM)
}

builtins! {
    /// Begins or ends stepping, if there is a debugger. True if it was stepping before.
    "%set-stepping" (steps) |vm| {
        let was_stepping = vm.state::<Debugger>().stepper.is_stepping();
        end_stepping(vm);
        if steps.is_true() && can_stop(vm) {
            begin_stepping(vm);
        }
        Ok(was_stepping.into())
    }

    /// Has the debugger stop as `function` begins. NIL if it cannot.
    "%stop-on-entry" (function) |vm| {
        let span = vm.heap.closure(function).and_then(|closure| closure.code.span);
        let Some(span) = span.filter(|&span| !vm.heap.is_library_span(span) && can_stop(vm)) else {
            return Ok(NIL);
        };
        let stepper = &mut vm.state::<Debugger>().stepper;
        stepper.entering = Some(span);
        stepper.begin(0);
        observer::update(vm);
        Ok(true.into())
    }
}
