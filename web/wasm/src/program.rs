//! Running and checking the page's files.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Files;
use super::messages::message;
use super::page::{self, Page, Timer};
use course::grade::runner::{DEFAULT_TIME_LIMIT, run_all};
use course::grade::{Alarm, suite};
use course::new_vm;
use runtime::system::Change;
use runtime::value::{Halt, Result, Source};
use runtime::vm::{Settings, Vm};
use stdlib::{files, streams};
use tools::check;
use tools::debugger::{self, Resumption, Stop, Stops};
use tools::names::{self, Completion};
use tools::repl;
use tools::take_report;
use tools::{Occasion, Report, Reporter};

/// A browser may refuse a tab much more than a gigabyte, and a heap that grows is copied.
pub(super) const HEAP_MIB: usize = 256;
const CHECKING_TIME: Duration = Duration::from_secs(2);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    Done,
    Failed,
    Quit,
}

pub(super) struct Program {
    pub vm: Vm,
    pub page: Arc<Page>,
    /// The files that came from the page, unlike any that the program has written.
    given: Vec<String>,
}

/// Set while an error's frames are yet to be shown.
#[derive(Default)]
struct Unshown(Option<Report>);

fn show(vm: &mut Vm, report: &Report, stop: Option<&Stop>) {
    _ = streams::end_console_line(vm).and_then(|()| streams::flush(vm));
    page::send(&json!({ "kind": "message", "message": message(vm, report, stop) }));
}

/// A worker cannot wait for the user, so a program ends where it stops.
fn on_stop(vm: &mut Vm, stop: &mut Stop) -> Result<Resumption> {
    match stop.occasion {
        Some(Occasion::Step) => return Ok(Resumption::Continue),
        Some(_) => show(vm, &stop.report, Some(stop)),
        // These may be the frames of an earlier error.
        None => {
            let is_same = |it: &mut Report| {
                (&it.message, it.span) == (&stop.report.message, stop.report.span)
            };
            if let Some(report) = vm.state::<Unshown>().0.take_if(is_same) {
                show(vm, &report, Some(stop));
            }
        }
    }
    Ok(Resumption::Abort)
}

impl Program {
    pub fn new() -> Program {
        let mut program = Program::without_debugger();
        debugger::attach(&mut program.vm, Stops::WhenAsked, on_stop);
        program
    }

    fn without_debugger() -> Program {
        let page = Arc::new(Page::default());
        let settings =
            Settings { system: page.clone(), max_heap_mib: HEAP_MIB, ..Settings::default() };
        let mut vm = new_vm(settings);
        vm.state::<Reporter>().show_warning = |vm, report| show(vm, report, None);
        Program { vm, page, given: Vec::new() }
    }

    pub fn receive(&mut self, files: &Files) {
        for name in std::mem::replace(&mut self.given, files.keys().cloned().collect()) {
            _ = self.page.disk.change(Path::new(&name), Change::Delete);
        }
        files
            .iter()
            .for_each(|(name, text)| self.page.disk.put(Path::new(name), text.clone().into()));
    }

    /// Runs `body`. If it fails, the page is told why.
    pub fn attempt<V>(
        &mut self,
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> std::result::Result<V, Ending> {
        let vm = &mut self.vm;
        page::UNWRITTEN.set(streams::pending_output(vm));
        debugger::make_room(vm);
        let outcome = vm.toplevel(body);
        debugger::end_stepping(vm);
        if let Some(report) = take_report(vm).filter(|_| outcome.is_err()) {
            vm.state::<Unshown>().0 = Some(report);
            _ = vm.toplevel(debugger::revisit);
            vm.state::<Unshown>().0.take().iter().for_each(|report| show(vm, report, None));
        }
        _ = vm.toplevel(|vm| streams::end_console_line(vm).and_then(|()| streams::flush(vm)));
        page::UNWRITTEN.take();
        outcome.map_err(|halt| if let Halt::Exit(_) = halt { Ending::Quit } else { Ending::Failed })
    }

    pub fn run(&mut self, given: &Files, load: &[String]) -> Ending {
        self.receive(given);
        let outcome = self.attempt(|vm| {
            load.iter().enumerate().try_for_each(|(index, name)| {
                files::set_main_file(vm, index + 1 == load.len());
                load_named(vm, given, name)
            })
        });
        files::set_main_file(&mut self.vm, false);
        let (_, tests) = suite::contents(&mut self.vm);
        let outcome = outcome.and_then(|()| match tests.is_empty() {
            true => Ok(()),
            false => {
                self.attempt(|vm| Ok(run_all(vm, &tests, DEFAULT_TIME_LIMIT, &Timer::default())?))
            }
        });
        outcome.err().unwrap_or(Ending::Done)
    }

    pub fn evaluate(&mut self, files: &Files, text: &str) -> Ending {
        self.receive(files);
        self.attempt(|vm| repl::evaluate(vm, text, repl::USUAL_WIDTH)).err().unwrap_or(Ending::Done)
    }
}

/// The interpreter that has checked `files`, and what it found.
fn checked(files: &Files) -> (Vm, Vec<Report>) {
    let mut program = Program::without_debugger();
    program.receive(files);
    let (mut vm, timer) = (program.vm, Timer::default());
    vm.settings.sandbox = true;
    let lisp = files.iter().filter(|(name, _)| check::is_lisp_file(name));
    let sources = lisp.map(|(name, text)| Source {
        name: name.clone(),
        text: text.clone().into(),
        is_library: false,
    });
    timer.set(CHECKING_TIME, vm.heap.interrupts().clone());
    let reports = match check::check(&mut vm, sources.collect(), Default::default()) {
        Ok(findings) => findings.into_iter().map(|finding| finding.report).collect(),
        Err(_) => take_report(&mut vm).into_iter().collect(),
    };
    (vm, reports)
}

pub(super) fn check(files: &Files) -> Vec<Json> {
    let (vm, reports) = checked(files);
    reports.iter().map(|report| message(&vm, report, None)).collect()
}

pub(super) fn complete(files: &Files, prefix: &str) -> Vec<Completion> {
    names::completions(&mut checked(files).0, prefix)
}

/// As on the command line, a bundled file stands in for one that is missing.
pub(super) fn load_named(vm: &mut Vm, given: &Files, name: &str) -> Result<()> {
    match !given.contains_key(name) && course::BUNDLE.text(name).is_some() {
        true => files::load_bundled(vm, name),
        false => files::load_file(vm, Path::new(name)),
    }
}
