//! Running the tests that a program has defined beside itself, and printing how each went.

use std::time::Duration;

use super::suite::{self, TestSpec};
use super::{Alarm, Points};
use crate::give_no_solutions;
use runtime::value::{Halt, T};
use runtime::vm::Vm;
use stdlib::streams;
use tools::{show_warning, take_report};

/// As in `rlisp grade`.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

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
pub fn run_all(
    vm: &mut Vm,
    tests: &[TestSpec],
    limit: Duration,
    alarm: &(dyn Alarm + 'static),
) -> Result<(), Halt> {
    give_no_solutions(vm);
    let mut results = Vec::new();
    for test in tests {
        results.push((test.points, run_one(vm, test, test.timeout.unwrap_or(limit), alarm)?));
    }
    say(vm, &format!("\n{}", summary(&results)));
    if results.iter().all(|&(_, has_passed)| has_passed) { Ok(()) } else { Err(Halt::Unhandled) }
}

/// The last line, from what each test is worth and whether it passed.
pub fn summary(results: &[(Points, bool)]) -> String {
    let passed = results.iter().filter(|(_, has_passed)| *has_passed).map(|&(points, _)| points);
    let count = format!("{} of {} tests passed", passed.clone().count(), results.len());
    if results.iter().all(|(points, _)| points.as_f64() == 1.0) {
        return count + ".";
    }
    let all: Points = results.iter().map(|&(points, _)| points).sum();
    format!("{count}, for {} of {all} points.", passed.sum::<Points>())
}

/// How the test `name` went.
pub fn result(name: &str, failures: &[String]) -> String {
    let lines = failures.iter().flat_map(|failure| failure.lines());
    let reasons: String = lines.map(|line| format!("\n        {line}")).collect();
    format!("{}  {name}{reasons}", if failures.is_empty() { "passed" } else { "failed" })
}

/// Says whether `test` passed.
fn run_one(
    vm: &mut Vm,
    test: &TestSpec,
    limit: Duration,
    alarm: &(dyn Alarm + 'static),
) -> Result<bool, Halt> {
    let outcome = alarm.guard(vm, limit, |vm| suite::run(vm, test));
    let (mut report, checks) = (take_report(vm), suite::take_checks(vm));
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
    say(vm, &result(&test.name, &failures));
    // The line above says all there is to say about an error in the test's own text.
    let is_in_program = |report: &tools::Report| report.help.is_some() || report.calls.len() > 1;
    if let Some(report) = report.filter(|report| outcome.is_err() && is_in_program(report)) {
        show_warning(vm, &report);
    }
    if outcome == Err(Halt::Interrupt) { Err(Halt::Interrupt) } else { Ok(failures.is_empty()) }
}
