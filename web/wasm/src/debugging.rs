//! The debugger's face: each stop goes to the page, whose commands come back as mail.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::disk::HOME;
use super::messages::{end_output, place, show};
use super::{mail, page};
use course::solve::unfinished;
use runtime::value::{Halt, Request, Result, T};
use runtime::vm::Vm;
use stdlib::streams;
use tools::debugger::{self, Breakpoint, Motion, Reason, Reply, Resumption, Stop, Stops};
use tools::repl::USUAL_WIDTH;
use tools::{Report, last_report, wrap};

/// Mail ends the wait at once, so this only has to be long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The lines of each file, counted from 1.
pub(super) type Breakpoints = BTreeMap<String, Vec<usize>>;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum Command {
    Go {
        motion: Motion,
    },
    Select {
        frame: usize,
    },
    Open {
        handle: usize,
    },
    /// What was typed at the REPL.
    Respond {
        text: String,
    },
}

#[derive(Default)]
struct State {
    /// Those in the margin.
    breakpoints: Breakpoints,
    /// An error that is to be shown with its frames, with no stop.
    unshown: Option<Report>,
    /// Whether only a search may stop, and not the checks and the drawing that follow it.
    is_solving: bool,
}

pub(super) fn attach(vm: &mut Vm) {
    debugger::attach(vm, Stops::WhenAskedWithSetting, on_stop);
}

/// A file whose margin has not changed keeps any that the REPL's commands have set.
pub(super) fn set_breakpoints(vm: &mut Vm, breakpoints: &Breakpoints) {
    if !page::can_wait() {
        return;
    }
    let old = std::mem::replace(&mut vm.state::<State>().breakpoints, breakpoints.clone());
    let files = old.keys().chain(breakpoints.keys());
    for file in files.filter(|&file| old.get(file) != breakpoints.get(file)) {
        let lines = breakpoints.get(file).into_iter().flatten();
        let lines = lines.map(|&line| Breakpoint { line, condition: None });
        debugger::set_breakpoints(vm, &Path::new(HOME).join(file), lines.collect());
    }
}

pub(super) fn stop_only_in_searches(vm: &mut Vm, is_wanted: bool) {
    vm.state::<State>().is_solving = is_wanted;
}

/// Shows why the program has halted, with its frames if it has any. The report stays.
pub(super) fn show_failure(vm: &mut Vm) {
    let Some(report) = last_report(vm).cloned() else { return };
    vm.state::<State>().unshown = Some(report.clone());
    _ = vm.toplevel(debugger::revisit);
    if vm.state::<State>().unshown.take().is_some() {
        show(vm, &report, None);
    }
    vm.signals.set_report(report);
}

fn on_stop(vm: &mut Vm, stop: &mut Stop) -> Result<Resumption> {
    if let Some(report) = vm.state::<State>().unshown.take() {
        // These may be the frames of an earlier error.
        let is_same = (&report.message, report.span) == (&stop.report.message, stop.report.span);
        show(vm, &report, is_same.then_some(stop));
        return Ok(Resumption::Abort);
    }
    if !mail::is_open() {
        return Ok(stop_without_waiting(vm, stop));
    }
    let must_stop = run_errands(vm, stop);
    let is_past_search = vm.state::<State>().is_solving && unfinished::entered(vm).is_none();
    if !must_stop && (stop.reason() == Reason::Pause || is_past_search) {
        return Ok(Resumption::AsBefore);
    }
    introduce(vm, stop)?;
    let resumption = unfinished::unwatched(vm, |vm| converse(vm, stop));
    page::send(&json!({ "kind": "resumed" }));
    match resumption? {
        // Unlike an error, this ends a run of tests too.
        Resumption::Abort if stop.reason() != Reason::Over => Err(give_up(vm)),
        resumption => Ok(resumption),
    }
}

fn give_up(vm: &mut Vm) -> runtime::value::Error {
    tools::take_report(vm);
    Halt::Interrupt.into()
}

/// In a browser that cannot suspend a program, it ends where it stops.
fn stop_without_waiting(vm: &mut Vm, stop: &Stop) -> Resumption {
    if stop.reason() == Reason::Step {
        return Resumption::Continue;
    }
    show(vm, &stop.report, Some(stop));
    Resumption::Abort
}

/// True if the user has asked for a stop.
fn run_errands(vm: &mut Vm, stop: &Stop) -> bool {
    let errands = mail::take_errands();
    if let Some(breakpoints) = errands.breakpoints {
        set_breakpoints(vm, &breakpoints);
    }
    if errands.must_locate {
        let place = stop.report.span.map(|span| place(vm, span));
        let entered = unfinished::entered(vm);
        page::send(&json!({ "kind": "location", "place": place, "entered": entered }));
    }
    errands.must_stop
}

fn introduce(vm: &mut Vm, stop: &mut Stop) -> Result<()> {
    end_output(vm);
    for result in &stop.results {
        say(vm, &format!("{result}\n"))?;
    }
    let variables = stop.frames().iter().flat_map(|frame| frame.local_values(vm));
    let values: Vec<_> = variables.map(|(_, value)| value).collect();
    let picture = unfinished::picture(vm, &values);
    let place = |span| place(vm, span);
    let frames = stop.frames().iter();
    let frames = frames.map(|frame| json!({ "text": frame.text, "place": frame.span.map(place) }));
    page::send(&json!({ "kind": "stop", "stop": {
        "reason": stop.reason(),
        "message": stop.report.message,
        "place": stop.report.span.map(place),
        "frames": frames.collect::<Vec<_>>(),
        "picture": picture,
    }}));
    show_frame(vm, stop);
    Ok(())
}

fn show_frame(vm: &mut Vm, stop: &mut Stop) {
    let number = stop.selected();
    let (locals, globals) = (stop.locals(vm, number), stop.globals(vm, number));
    page::send(&json!({ "kind": "frame", "number": number, "locals": locals, "globals": globals }));
}

fn converse(vm: &mut Vm, stop: &mut Stop) -> Result<Resumption> {
    loop {
        run_errands(vm, stop);
        if vm.heap.interrupts().take(Request::Interrupt) {
            return Ok(Resumption::Abort);
        }
        let Some(command) = mail::take_command() else {
            page::off_the_clock(|| mail::collect(PATIENCE));
            continue;
        };
        if let Some(resumption) = obey(vm, stop, command)? {
            return Ok(resumption);
        }
    }
}

/// Gives how the program is to go on, if it is.
fn obey(vm: &mut Vm, stop: &mut Stop, command: Command) -> Result<Option<Resumption>> {
    let reply = match command {
        Command::Go { motion } => stop.go(vm, motion)?,
        Command::Respond { text } => stop.respond(vm, &text)?,
        Command::Select { frame } => {
            stop.select(frame);
            show_frame(vm, stop);
            return Ok(None);
        }
        Command::Open { handle } => {
            let parts = stop.parts(vm, handle);
            page::send(&json!({ "kind": "parts", "handle": handle, "parts": parts }));
            return Ok(None);
        }
    };
    match reply {
        Reply::Resume(resumption) => return Ok(Some(resumption)),
        Reply::Text(text) => say(vm, &text)?,
        Reply::Report(report) => show(vm, &report, None),
        Reply::Values(values) => {
            for value in values {
                say(vm, &(wrap::wrapped(&value.value, USUAL_WIDTH) + "\n"))?;
            }
        }
    }
    end_output(vm);
    show_frame(vm, stop);
    Ok(None)
}

fn say(vm: &mut Vm, text: &str) -> Result<()> {
    streams::end_console_line(vm)?;
    streams::write_str(vm, T, text)?;
    streams::flush(vm)
}
