//! `rlisp test`: loading files, and running the tests that they define.

use std::path::PathBuf;
use std::process::ExitCode;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use super::grade::watchdog::this_machine;
use super::grade::{DEFAULT_HEAP_MIB, trial};
use super::run::Input;
use super::session::{Session, WRONG_USAGE};
use course::give_no_solutions;
use course::grade::runner::{DEFAULT_TIME_LIMIT, run_all};
use course::grade::{Home, Limits, suite};
use runtime::system;
use runtime::value::Halt;

#[derive(clap::Args)]
#[command(mut_arg("timeout", |arg| arg.help("The time limit of each test that has none of its own [default: 10]")))]
#[command(mut_arg("max_heap", |arg| arg.default_value(DEFAULT_HEAP_MIB)))]
pub(super) struct Args {
    /// The program and its tests, in the order they are loaded, or an assignment's folder
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    interpreter: InterpreterOptions,
}

pub(super) fn run(mut arguments: Args) -> ExitCode {
    let limit = arguments.interpreter.timeout.take().unwrap_or(DEFAULT_TIME_LIMIT);
    let settings = arguments.interpreter.settings(Vec::new());
    let limits = Limits { time: limit, heap_mib: settings.max_heap_mib, slowdown: 1 };
    if let Some(status) = trial::run(&arguments.files, limits, settings.dialect) {
        return status;
    }
    // Other commands run a bundled file in place of a missing one, but here it would pass the tests.
    let bundled_tests = |path: &PathBuf| Home::find(&*system::usual(), path).ok()?.bundled_tests();
    let is_missing = |path: &&PathBuf| !path.exists() && bundled_tests(path).is_none();
    if let Some(path) = arguments.files.iter().find(is_missing) {
        diagnostics::fail(&format!("cannot read {}: no such file or directory", path.display()));
        return ExitCode::from(WRONG_USAGE);
    }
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
    let mut session = Session::start(&arguments.interpreter, Vec::new());
    give_no_solutions(&mut session.vm);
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
    let outcome =
        loaded.and_then(|()| run_all(&mut session.vm, &tests, limit, &*this_machine().alarm));
    session.finish(outcome)
}
