//! Running the tests that a program has defined, and printing how each went.

use std::time::Duration;

use super::suite::{self, TestSpec};
use super::{Alarm, Points};
use crate::builtins::streams;
use crate::value::{Halt, T};
use crate::vm::Vm;

/// As in `rlisp grade`.
pub(crate) const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

/// Prints a line of results, after whatever the program has printed.
fn say(vm: &mut Vm, text: &str) {
    // The status tells the outcome to someone who has stopped reading.
    _ = vm.toplevel(|vm| {
        streams::end_console_line(vm)?;
        streams::write_str(vm, T, &format!("{text}\n"))?;
        streams::flush(vm)
    });
}

/// `limit` is for each test that has none of its own.
pub(crate) fn run_all(
    vm: &mut Vm,
    tests: &[TestSpec],
    limit: Duration,
    alarm: &(dyn Alarm + 'static),
) -> Result<(), Halt> {
    let mut passed = Vec::new();
    for test in tests {
        if run_one(vm, test, test.timeout.unwrap_or(limit), alarm)? {
            passed.push(test.points);
        }
    }
    let mut summary = format!("{} of {} tests passed", passed.len(), tests.len());
    if tests.iter().any(|test| test.points.as_f64() != 1.0) {
        let all: Points = tests.iter().map(|test| test.points).sum();
        summary += &format!(", for {} of {all} points", passed.iter().copied().sum::<Points>());
    }
    say(vm, &format!("\n{summary}."));
    if passed.len() == tests.len() { Ok(()) } else { Err(Halt::Unhandled) }
}

/// Says whether `test` passed.
fn run_one(
    vm: &mut Vm,
    test: &TestSpec,
    limit: Duration,
    alarm: &(dyn Alarm + 'static),
) -> Result<bool, Halt> {
    let outcome = alarm.guard(vm, limit, |vm| suite::run(vm, test));
    let (mut report, checks) = (vm.take_report(), suite::take_checks(vm));
    let mut failures = checks.failures;
    if let Err(halt) = outcome {
        let what = match (halt, &mut report) {
            (Halt::Interrupt, _) => "was interrupted.".into(),
            (Halt::Exit(_), _) => "tried to quit Lisp.".into(),
            (Halt::Timeout, report) => {
                report
                    .iter_mut()
                    .for_each(|report| report.message = "The test's time ran out here.".into());
                format!("did not finish in {limit:?}.")
            }
            (_, report) => {
                format!("ran into an error: {}", report.as_ref().map_or("", |r| &r.message))
            }
        };
        let doer = checks.unfinished.unwrap_or_else(|| format!("{}: the test", test.place));
        failures.push(format!("{doer} {what}"));
    }
    let lines = failures.iter().flat_map(|failure| failure.lines());
    let reasons: String = lines.map(|line| format!("\n        {line}")).collect();
    say(
        vm,
        &format!(
            "{}  {}{reasons}",
            if failures.is_empty() { "passed" } else { "failed" },
            test.name
        ),
    );
    // The line above says all there is to say about an error in the test's own text.
    let is_in_program =
        |report: &crate::tools::Report| report.help.is_some() || report.calls.len() > 1;
    if let Some(report) = report.filter(|report| outcome.is_err() && is_in_program(report)) {
        vm.show_warning(&report);
    }
    if outcome == Err(Halt::Interrupt) { Err(Halt::Interrupt) } else { Ok(failures.is_empty()) }
}
