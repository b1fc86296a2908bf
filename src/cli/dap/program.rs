//! Running the program that the editor has launched.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use annotate_snippets::Renderer;
use serde_json::json;

use super::console::DebugConsole;
use super::protocol::{Launch, event, output};
use super::{Link, Stage, stopped};
use crate::cli::ending::Stopper;
use crate::cli::run::evaluate_and_print;
use crate::cli::session::exit_status;
use runtime::value::{Halt, Request, Result};
use runtime::vm::{Settings, Vm};
use stdlib::{files, streams};
use tools::debugger::{self, Stops};
use tools::{Places, Report, Reporter, rendering, take_report};

/// How long the program's output may wait in its buffer.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

/// Waits for a program to be launched, runs it, and tells the editor how it ended.
pub(super) fn run(link: &Arc<Link>) {
    let shared = link.wait_until(|it| it.wants_end || (it.launch.is_some() && it.is_configured));
    let launch = shared.launch.clone().filter(|_| !shared.wants_end);
    drop(shared);
    if let Some(launch) = launch {
        let mut vm = interpreter(link, &launch);
        let outcome = attempt(&mut vm, |vm| load(vm, &launch));
        link.lock().stage = Stage::Ended;
        let status = exit_status(outcome, attempt(&mut vm, streams::finish));
        event("exited", json!({"exitCode": status}));
        // The process is about to end, and freeing a large heap piece by piece takes time.
        std::mem::forget(vm);
    }
    event("terminated", json!({}));
}

fn interpreter(link: &Arc<Link>, launch: &Launch) -> Vm {
    let system = Arc::new(DebugConsole::new(link.clone()));
    let arguments = launch.args.clone();
    let mut vm =
        course::new_vm(Settings { system: system.clone(), arguments, ..Settings::default() });
    vm.state::<Reporter>().show_warning = show_warning;
    let unwritten = streams::pending_output(&mut vm);
    std::thread::spawn(move || {
        while unwritten.flush(&*system).is_ok() {
            std::thread::sleep(FLUSH_INTERVAL);
        }
    });
    let mut shared = link.lock();
    if !launch.no_debug {
        debugger::attach(&mut vm, Stops::Always, stopped::converse);
        stopped::connect(&mut vm, link.clone(), launch);
        shared.deliver_breakpoints(&mut vm);
        if launch.stop_on_entry || shared.wants_pause {
            debugger::begin_stepping(&mut vm);
        }
    }
    shared.interrupts = vm.heap.interrupts().clone();
    if shared.wants_end {
        shared.interrupts.request(Request::Interrupt);
    }
    shared.stopper = Some(Stopper::of(&mut vm));
    shared.stage = Stage::Running;
    drop(shared);
    vm
}

fn load(vm: &mut Vm, launch: &Launch) -> Result<()> {
    // Messages name the file as the command line would.
    let folder = launch.cwd.as_deref().unwrap_or(Path::new(""));
    let file = launch.program.strip_prefix(folder).unwrap_or(&launch.program);
    files::set_main_file(vm, launch.eval.is_empty());
    files::load_file(vm, file)?;
    launch.eval.iter().try_for_each(|forms| evaluate_and_print(vm, forms))
}

fn attempt(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result<()>) -> std::result::Result<(), Halt> {
    let outcome = vm.toplevel(body);
    debugger::end_stepping(vm);
    if let (Err(Halt::Unhandled), Some(report)) = (outcome, take_report(vm)) {
        show(vm, &report);
    }
    outcome
}

pub(super) fn rendered(vm: &Vm, report: &Report) -> String {
    rendering::rendered(&vm.heap, &mut Places::new(&vm.heap), report, Renderer::plain())
}

/// In the debug console, after what the program has printed.
pub(super) fn show(vm: &mut Vm, report: &Report) {
    _ = streams::end_console_line(vm).and_then(|()| streams::flush(vm));
    output("stderr", &rendered(vm, report));
}

fn show_warning(vm: &mut Vm, report: &Report) {
    let Some(stream) = streams::redirected_errors(&mut vm.heap) else { return show(vm, report) };
    if streams::write_str(vm, stream, &rendered(vm, report)).is_err() {
        show(vm, report);
    }
}
