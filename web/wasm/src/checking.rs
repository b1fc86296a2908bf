//! The margin's findings, and completion.

use std::time::Duration;

use serde_json::Value as Json;

use super::hints;
use super::messages::message;
use super::page::{Console, Timer};
use super::program::Program;
use super::project::Project;
use course::grade::Alarm;
use runtime::value::Source;
use runtime::vm::Vm;
use tools::check::{self, Options};
use tools::names::{self, Completion};
use tools::{Report, take_report};

const CHECKING_TIME: Duration = Duration::from_secs(6);

/// The interpreter that has checked what Run would load, and what it found.
fn checked(project: &Project, showing: &str) -> (Vm, Vec<Report>) {
    let entry = project.entry(showing);
    let options = Options { no_globals: project.bans_globals(&entry) };
    let reached = project.reached_from(&project.with_what_it_needs(entry));
    hints::set_unloaded(project, &reached);
    let mut program = Program::without_debugger(Console::Absent);
    program.receive(project);
    let (mut vm, timer) = (program.vm, Timer::default());
    vm.settings.sandbox = true;
    let sources = reached.into_iter().filter_map(|name| {
        let text = project.files.get(&name)?.clone().into();
        Some(Source { name, text, is_library: false })
    });
    timer.set(CHECKING_TIME, vm.heap.interrupts().clone());
    let reports = match check::check(&mut vm, sources.collect(), options) {
        Ok(findings) => findings.into_iter().map(|finding| finding.report).collect(),
        Err(_) => take_report(&mut vm).into_iter().collect(),
    };
    (vm, reports)
}

pub(super) fn check(project: &Project, showing: &str) -> Vec<Json> {
    let (vm, reports) = checked(project, showing);
    reports.iter().map(|report| message(&vm, report, None)).collect()
}

pub(super) fn complete(project: &Project, showing: &str, prefix: &str) -> Vec<Completion> {
    names::completions(&mut checked(project, showing).0, prefix)
}
