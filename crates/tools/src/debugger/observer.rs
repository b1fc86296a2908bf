//! Running a program one instruction at a time, while it is being stepped or has breakpoints.
//!
//! Before each instruction the observer asks the breakpoints, and then the stepper, whether to
//! stop. Most code has no breakpoint, so unless a step is under way it asks only when another
//! function begins to run.

use std::cell::Cell;
use std::rc::Rc;

use super::{Debugger, breakpoints, stepping};
use runtime::value::Result;
use runtime::value::bytecode::Code;
use runtime::vm::Vm;

#[derive(Default)]
pub(super) struct Observer {
    is_installed: bool,
    /// Counts the changes to the step and the breakpoints. Any instruction may pause and make one.
    revision: Rc<Cell<u64>>,
}

/// Installs or removes the observer, after a change to the step or the breakpoints.
pub(super) fn update(vm: &mut Vm) {
    let debugger = vm.state::<Debugger>();
    debugger.observer.revision.update(|revision| revision + 1);
    if debugger.is_stopped {
        return;
    }
    let is_needed = debugger.stepper.is_stepping() || !debugger.breakpoints.is_empty();
    let was_installed = std::mem::replace(&mut debugger.observer.is_installed, is_needed);
    if is_needed {
        vm.hooks.observer = Some(observe);
        // Machine code cannot step, so it has to leave.
        vm.leave_machine_code();
    } else if was_installed {
        vm.hooks.observer = None;
    }
}

fn observe(vm: &mut Vm) -> Result<()> {
    let revision = vm.state::<Debugger>().observer.revision.clone();
    while !vm.is_at_exit() && vm.state::<Debugger>().observer.is_installed {
        let Some(code) = vm.frame_before_step().map(|frame| frame.code.clone()) else { break };
        let seen = revision.get();
        let places = breakpoints::places_in(vm, &code);
        let is_stepping = vm.state::<Debugger>().stepper.is_stepping();
        while revision.get() == seen && is_running(vm, &code) {
            if !is_stepping && places.is_none() {
                vm.step_and_finish()?;
                continue;
            }
            if let Some(places) = &places {
                breakpoints::stop_if_due(vm, places)?;
            }
            stepping::step(vm)?;
        }
    }
    Ok(())
}

fn is_running(vm: &Vm, code: &Rc<Code>) -> bool {
    !vm.is_at_exit() && vm.frame_before_step().is_some_and(|frame| Rc::ptr_eq(frame.code, code))
}
