//! `rlisp test`: loading files, and running the tests that they define.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use super::grade::watchdog::this_machine;
use super::run::Input;
use super::session::{Session, WRONG_USAGE};
use crate::builtins::streams;
use crate::bundled;
use crate::course::grade::suite::{self, TestSpec};
use crate::course::grade::{Alarm, Points};
use crate::value::Halt;
use crate::vm::Vm;

/// As in `rlisp grade`.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(mut_arg("timeout", |arg| arg.help("The time limit of each test that has none of its own [default: 10]")))]
pub(super) struct Args {
    /// The program and its tests, in the order they are loaded
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    interpreter: InterpreterOptions,
}

/// The bundled file of tests that `path` means, such as `dog-maze`, if there is no such file here.
pub(super) fn bundled_tests(path: &Path) -> Option<String> {
    let name = path.to_str().filter(|_| !path.is_file())?;
    let name =
        format!("assignments/{}-tests.lisp", name.strip_suffix("-tests.lisp").unwrap_or(name));
    bundled::text(&name).map(|_| name)
}

pub(super) fn run(mut arguments: Args) -> ExitCode {
    let find = |path: &PathBuf| {
        bundled_tests(path).map_or_else(|| Input::find(path), |name| Ok(Input::Bundled(name)))
    };
    let inputs = match arguments.files.iter().map(find).collect::<Result<Vec<_>, _>>() {
        Ok(inputs) => inputs,
        Err(error) => {
            diagnostics::fail(&error.to_string());
            return ExitCode::from(WRONG_USAGE);
        }
    };
    let limit = arguments.interpreter.timeout.take().unwrap_or(DEFAULT_TIME_LIMIT);
    let mut session = Session::start(&arguments.interpreter, Vec::new());
    let loaded = session.attempt(|vm| {
        inputs.iter().try_for_each(|input| match input {
            // An assignment has loaded its files already.
            Input::Disk(path) if suite::has_loaded(vm, &path.to_string_lossy()) => Ok(()),
            _ => input.load(vm),
        })
    });
    let (_, tests) = suite::contents(&mut session.vm);
    if let Err(Halt::Exit(_)) = loaded {
        diagnostics::fail("the program quit while it was loading, so no test was run");
        return session.finish(Err(Halt::Unhandled));
    } else if loaded.is_ok() && tests.is_empty() {
        diagnostics::fail(
            "these files define no test; write one with (rlisp:deftest NAME () (rlisp:is ...))",
        );
        return session.finish(Err(Halt::Exit(WRONG_USAGE.into())));
    }
    let outcome = loaded.and_then(|()| run_all(&mut session.vm, &tests, limit));
    session.finish(outcome)
}

/// Prints a line of results, after whatever the program has printed.
fn say(vm: &mut Vm, text: &str) {
    _ = vm.toplevel(|vm| streams::end_console_line(vm).and_then(|()| streams::flush(vm)));
    // The status tells the outcome to someone who has stopped reading.
    _ = writeln!(std::io::stdout(), "{text}");
}

fn run_all(vm: &mut Vm, tests: &[TestSpec], limit: Duration) -> Result<(), Halt> {
    let alarm = this_machine().alarm;
    let mut passed = Vec::new();
    for test in tests {
        if run_one(vm, test, test.timeout.unwrap_or(limit), &*alarm)? {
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
    let (mut report, checks) = (vm.report.take(), suite::take_checks(vm));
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
        |report: &crate::vm::Report| report.help.is_some() || report.calls.len() > 1;
    if let Some(report) = report.filter(|report| outcome.is_err() && is_in_program(report)) {
        diagnostics::show(vm, &report);
    }
    if outcome == Err(Halt::Interrupt) { Err(Halt::Interrupt) } else { Ok(failures.is_empty()) }
}
