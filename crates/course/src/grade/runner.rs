//! Running the tests that a program has defined beside itself, and printing how each went.

use std::time::Duration;

use super::suite::{self, TestSpec};
use super::{Alarm, Mark, Points, Rubric, Verdict, tame};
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
    let mut verdicts: Vec<Verdict> = Vec::new();
    for test in tests {
        let has_passed = |name: &&String| {
            let mut earlier = tests.iter().zip(&verdicts);
            earlier.any(|(it, verdict)| {
                it.name.eq_ignore_ascii_case(name) && verdict.fraction() == 1.0
            })
        };
        verdicts.push(match test.requires.iter().find(|name| !has_passed(name)) {
            Some(name) => {
                let verdict = Verdict::unmet(name);
                say(vm, &result(&test.name, &verdict));
                verdict
            }
            None => run_one(vm, test, test.timeout.unwrap_or(limit), alarm)?,
        });
    }
    let rubric = Rubric { tests: tests.iter().map(|it| (it.name.clone(), it.points)).collect() };
    let mark = Mark::new(&rubric, verdicts, &[]);
    say(vm, &format!("\n{}", summary(&mark)));
    if mark.is_clean() { Ok(()) } else { Err(Halt::Unhandled) }
}

/// The last lines: any breach of the rule on operators, and the score.
pub fn summary(mark: &Mark) -> String {
    let all = mark.tests.len();
    let count = format!("{} of {all} tests passed", all - mark.failures().count());
    let is_counted = |points: Points| points.is_zero() || points.as_f64() == 1.0;
    let is_plain =
        mark.tests.iter().all(|it| it.max_score.as_f64() == 1.0 && is_counted(it.score()));
    let score = format!("{count}, for {} of {} points.", mark.score(), mark.max_score());
    match &mark.breach {
        Some(breach) => {
            format!("forbidden operators (-{}){}\n\n{score}", breach.points, indented(&breach.text))
        }
        None if is_plain => count + ".",
        None => score,
    }
}

/// Each line of `text`, on a new line under the name of a test.
fn indented(text: &str) -> String {
    tame(text).lines().map(|line| format!("\n        {line}")).collect()
}

/// How the test `name` went.
pub fn result(name: &str, verdict: &Verdict) -> String {
    // Another test has already shown a fault in a function that was replaced.
    let faults = verdict.findings.iter().filter(|finding| finding.own_test.is_none());
    let mut lines: Vec<_> = faults.map(|finding| finding.text.clone()).collect();
    let status = match verdict.shortfall() {
        _ if !lines.is_empty() => "failed",
        Some(shortfall) => {
            lines.push(shortfall.text);
            if verdict.fraction() > 0.0 { "partly" } else { "failed" }
        }
        None => "passed",
    };
    lines.extend(verdict.measures.iter().map(|it| format!("{}: {}", it.name, it.value)));
    format!("{status}  {name}{}", indented(&lines.join("\n")))
}

fn run_one(
    vm: &mut Vm,
    test: &TestSpec,
    limit: Duration,
    alarm: &(dyn Alarm + 'static),
) -> Result<Verdict, Halt> {
    let outcome = alarm.guard(vm, limit, |vm| suite::run(vm, test));
    let (mut report, mut checks) = (take_report(vm), suite::take_checks(vm));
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
        let doer = checks.unfinished.take().unwrap_or_else(|| format!("{}: the test", test.place));
        checks.failures.push(format!("{doer} {what}"));
    }
    let verdict = checks.verdict();
    say(vm, &result(&test.name, &verdict));
    // The line above says all there is to say about an error in the test's own text.
    let is_in_program = |report: &tools::Report| report.help.is_some() || report.calls.len() > 1;
    if let Some(report) = report.filter(|report| outcome.is_err() && is_in_program(report)) {
        show_warning(vm, &report);
    }
    if outcome == Err(Halt::Interrupt) { Err(Halt::Interrupt) } else { Ok(verdict) }
}
