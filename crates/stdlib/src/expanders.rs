//! Calling a macro's expander so that its errors are the compiler's to report.
//!
//! The program's handlers must not see an error of expansion when the form is compiled: it is
//! signalled if the form is reached. So the expander runs with no handlers, and the error that halts
//! it is turned back into a fault.

use crate::{princ, streams};
use runtime::value::{Cause, Error, ErrorKind, Fault, Halt, NIL, Result, Span, Value, sym};
use runtime::vm::{Event, Vm};

/// What can be said of the error that halted an expander.
pub struct Explanation {
    /// The name of the condition's class.
    pub class: String,
    pub message: String,
    pub help: Option<String>,
    pub span: Option<Span>,
}

/// Is given the condition that was not handled, unless there was no room to make one.
pub type Explain = fn(&mut Vm, Option<Value>) -> Option<Explanation>;

/// Where the user's code was at the last condition that was not handled.
#[derive(Default)]
struct HaltPlace(Option<Span>);

/// The tools replace both hooks, by ones that show the source and give advice.
pub(crate) fn install(vm: &mut Vm) {
    vm.hooks.call_macro = |vm, expander, arguments| call(vm, expander, arguments, own_report);
    vm.hooks.notify = show_warning;
}

/// Keeps what is needed of an unhandled `condition`, while its frames still exist.
pub(crate) fn note_unhandled(vm: &mut Vm, condition: Value) {
    vm.signals.set_unhandled(condition);
    vm.state::<HaltPlace>().0 = vm.users_place();
}

fn own_report(vm: &mut Vm, condition: Option<Value>) -> Option<Explanation> {
    let (class, _) = vm.heap.instance(condition?)?;
    let class = vm.heap.name(vm.heap.class(class)?.name).into();
    let span = vm.state::<HaltPlace>().0;
    Some(Explanation { class, message: princ(vm, condition?).ok()?, help: None, span })
}

fn show_warning(vm: &mut Vm, event: Event) -> Result<bool> {
    let Event::Warning(fault) = event else { return Ok(false) };
    let roots = vm.heap.root_count();
    let condition = vm.condition_for(fault)?;
    vm.heap.root(condition);
    let message = princ(vm, condition)?;
    vm.heap.release_roots(roots);
    let errors = vm.heap.system_symbol("*ERROR-OUTPUT*");
    streams::write_str(vm, vm.heap.special(errors), &format!("warning: {message}\n"))?;
    Ok(true)
}

/// The program's handlers see only the warnings of `expander`, and only if it is the user's.
pub fn call(vm: &mut Vm, expander: Value, arguments: &[Value], explain: Explain) -> Result {
    let is_users = vm.heap.is_users_function(expander);
    let result = vm.with_bindings(&[(sym::DEBUGGER_HOOK, NIL)], |vm| {
        vm.push_handler(NIL, vm.innermost_handler().filter(|_| is_users).into());
        vm.isolated(|vm| vm.call(expander, arguments))
    });
    match result {
        Err(halt) if matches!(halt.kind(), ErrorKind::Halt(Halt::Unhandled)) => {
            Err(fault_of_expander(vm, is_users, explain).unwrap_or(halt))
        }
        result => result,
    }
}

fn fault_of_expander(vm: &mut Vm, is_users: bool, explain: Explain) -> Option<Error> {
    let condition = vm.signals.take_unhandled().map(|condition| vm.heap.root(condition));
    let Explanation { class, message, help, span } = explain(vm, condition)?;
    let class = if class == "STORAGE-CONDITION" { "STORAGE-CONDITION" } else { "PROGRAM-ERROR" };
    // A place outside the call is not the fault's: the caller knows a better one.
    let span = span.filter(|&span| Some(span) != vm.users_place());
    let mut error = Error::plain(class, message).at(span);
    if let Some(&Fault { cause: cause @ Cause::Token(_), .. }) = vm.signals.last_fault() {
        error = error.caused_by(cause);
    }
    // Whatever goes wrong in a macro of ours means only that its call is malformed.
    if let Some(condition) = condition.filter(|_| is_users || span.is_some()) {
        error = error.with_slot(Fault::CONDITION, condition);
    }
    if let Some(help) = help {
        error = error.with_help(help);
    }
    Some(error)
}
