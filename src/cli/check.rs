//! `rlisp check`: finding mistakes without running the program.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use super::run::Input;
use super::session::{Session, WRONG_USAGE};
use crate::builtins::files;
use crate::bundled;
use crate::tools::check::Survey;
use crate::value::{Halt, Source};
use crate::vm::{Report, Severity, Vm};

/// A macro may never return, so there is a limit even without `--timeout`.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The files of one program, in the order they are loaded
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also report each function that reads or sets a global variable
    #[arg(long)]
    no_globals: bool,
    #[command(flatten)]
    interpreter: InterpreterOptions,
}

pub(super) fn run(mut arguments: Args) -> ExitCode {
    let inputs = arguments.files.iter().map(|path| Input::find(path));
    let inputs = match inputs.collect::<Result<Vec<_>, _>>() {
        Ok(inputs) => inputs,
        Err(error) => {
            diagnostics::fail(&error.to_string());
            return ExitCode::from(WRONG_USAGE);
        }
    };
    arguments.interpreter.timeout.get_or_insert(DEFAULT_TIME_LIMIT);
    let mut session = Session::start(&arguments.interpreter, Vec::new());
    let vm = &mut session.vm;
    vm.settings.sandbox = true;
    let findings = survey(vm, &inputs).and_then(|survey| {
        let mut findings = survey.mistakes(vm)?;
        if arguments.no_globals {
            findings.extend(survey.global_uses(vm));
        }
        Ok(findings)
    });
    let outcome = match findings {
        Ok(findings) => show(vm, findings),
        Err(halt) => {
            vm.report.take().into_iter().for_each(|report| diagnostics::show(vm, &report));
            Err(halt)
        }
    };
    session.finish(outcome)
}

fn survey(vm: &mut Vm, inputs: &[Input]) -> Result<Survey, Halt> {
    let source = |input: &Input| {
        let (name, text) = match input {
            Input::Disk(path) => {
                files::permit_siblings(vm, path);
                let bytes = std::fs::read(path).unwrap_or_default();
                (path.display().to_string(), files::decode(&bytes).into())
            }
            Input::Bundled(name) => (name.clone(), bundled::text(name).unwrap_or_default()),
        };
        Source { name, text, is_library: false }
    };
    let sources = inputs.iter().map(source).collect();
    Survey::of(vm, sources)
}

fn show(vm: &mut Vm, mut findings: Vec<Report>) -> Result<(), Halt> {
    let key = |report: &Report| (report.span.map(|s| (s.source, s.start)), report.message.clone());
    findings.sort_by_cached_key(key);
    findings.dedup_by_key(|report| key(report));
    for report in &findings {
        diagnostics::show(vm, report);
        diagnostics::write("\n");
    }
    let errors = findings.iter().filter(|report| report.severity == Severity::Error).count();
    if !findings.is_empty() || std::io::stderr().is_terminal() {
        let counted = |n, noun| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
        let warnings = counted(findings.len() - errors, "warning");
        diagnostics::write(&format!("{} and {warnings}.\n", counted(errors, "error")));
    }
    if errors == 0 { Ok(()) } else { Err(Halt::Unhandled) }
}
