//! What helps with writing Lisp: text and reports in, data out, and no input or output of its own.

#![forbid(unsafe_code)]

mod advice;
mod backtrace;
pub mod check;
pub mod debugger;
mod disassemble;
pub mod editor;
mod indentation;
pub mod layout;
pub mod names;
mod outline;
mod places;
pub mod profiler;
mod redefinition;
pub mod rendering;
pub mod repl;
mod report;
mod scopes;
mod tokens;
pub mod wrap;

use indentation::{Disagreement, disagreement, disagreement_at, missing_closer};
pub use outline::{Outline, Part, PartKind};
pub use places::Places;
use report::report_warning;
pub use report::{
    Call, Fix, Occasion, Report, Reporter, Severity, last_report, show_warning, take_report,
};
pub use tokens::top_comments;

use runtime::vm::Vm;

/// Gives an interpreter its reports of errors, `step` and `disassemble`.
pub fn install(vm: &mut Vm) {
    report::install(vm);
    redefinition::install(vm);
    vm.define_builtins(debugger::BUILTINS);
    vm.define_builtins(disassemble::BUILTINS);
}
