//! What helps with writing Lisp: text and reports in, data out, and no input or output of its own.

pub(crate) mod advice;
mod backtrace;
pub(crate) mod check;
pub(crate) mod debugger;
mod disassemble;
pub(crate) mod editor;
mod indentation;
pub(crate) mod layout;
pub(crate) mod names;
mod outline;
mod places;
pub(crate) mod profiler;
#[cfg(any(feature = "cli", feature = "playground"))]
pub(crate) mod rendering;
pub(crate) mod repl;
mod report;
mod scopes;
pub(crate) mod wrap;

pub(crate) use indentation::{Disagreement, disagreement, disagreement_at, missing_closer};
pub(crate) use outline::{Outline, Part, Shape};
pub(crate) use places::Places;
pub(crate) use report::{Call, Fix, Occasion, Report, Reporter, Severity};

use crate::vm::Vm;

/// Gives an interpreter its reports of errors, `step` and `disassemble`.
pub(crate) fn install(vm: &mut Vm) {
    report::install(vm);
    vm.define_builtins(debugger::BUILTINS);
    vm.define_builtins(disassemble::BUILTINS);
}
