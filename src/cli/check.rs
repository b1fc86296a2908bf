//! `rlisp check`: finding mistakes without running the program.

use std::io::{BufWriter, ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use serde::Serialize;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use super::run::Input;
use super::session::{Session, WRONG_USAGE};
use course::BUNDLE;
use runtime::value::{Halt, Heap, Source};
use runtime::vm::Vm;
use stdlib::files;
use tools::check::{Code, Finding, Options, check};
use tools::take_report;
use tools::{Fix, Places, Severity};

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
    /// Print each finding as a line of JSON, on standard output
    #[arg(long)]
    json: bool,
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
    let sources = inputs.iter().map(|input| source(vm, input)).collect();
    let findings = check(vm, sources, Options { no_globals: arguments.no_globals });
    let outcome = match findings {
        Ok(findings) => {
            if !arguments.json {
                show(&vm.heap, &findings);
            } else if let Err(error) = print_json(&vm.heap, &findings)
                && error.kind() != ErrorKind::BrokenPipe
            {
                diagnostics::fail(&format!("The findings cannot be written: {error}"));
                return ExitCode::FAILURE;
            }
            if errors(&findings) == 0 { Ok(()) } else { Err(Halt::Unhandled) }
        }
        Err(halt) => {
            take_report(vm).into_iter().for_each(|report| diagnostics::show(vm, &report));
            Err(halt)
        }
    };
    session.finish(outcome)
}

fn source(vm: &mut Vm, input: &Input) -> Source {
    let (name, text) = match input {
        Input::Disk(path) => {
            files::permit_siblings(vm, path);
            let bytes = std::fs::read(path).unwrap_or_default();
            (path.display().to_string(), files::decode(&bytes).into())
        }
        Input::Bundled(name) => (name.clone(), BUNDLE.text(name).unwrap_or_default()),
    };
    Source { name, text, is_library: false }
}

fn errors(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.report.severity == Severity::Error).count()
}

fn show(heap: &Heap, findings: &[Finding]) {
    let places = &mut Places::new(heap);
    for finding in findings {
        diagnostics::write(&(diagnostics::rendered(heap, places, &finding.report) + "\n"));
    }
    if !findings.is_empty() || std::io::stderr().is_terminal() {
        let counted = |n, noun| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
        let errors = errors(findings);
        let warnings = counted(findings.len() - errors, "warning");
        diagnostics::write(&format!("{} and {warnings}.\n", counted(errors, "error")));
    }
}

/// A line of `--json`.
#[derive(Serialize)]
struct Record<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    severity: &'static str,
    code: Code,
    message: &'a str,
    help: Option<&'a str>,
    fix: Option<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    title: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    replacement: &'a str,
}

fn print_json(heap: &Heap, findings: &[Finding]) -> std::io::Result<()> {
    let (mut out, mut places) = (BufWriter::new(std::io::stdout().lock()), Places::new(heap));
    for Finding { code, report } in findings {
        let place = report.span.map(|span| places.line_and_column(span.source, span.start));
        let fix = report.fix.as_ref().map(|Fix { title, span, replacement }| {
            let (line, column) = places.line_and_column(span.source, span.start);
            let (end_line, end_column) = places.line_and_column(span.source, span.end);
            Edit { title, line, column, end_line, end_column, replacement }
        });
        let record = Record {
            file: report.span.map(|span| heap.source(span.source).name.as_str()),
            line: place.map(|(line, _)| line),
            column: place.map(|(_, column)| column),
            severity: if report.severity == Severity::Error { "error" } else { "warning" },
            code: *code,
            message: &report.message,
            help: report.help.as_deref(),
            fix,
        };
        serde_json::to_writer(&mut out, &record)?;
        writeln!(out)?;
    }
    out.flush()
}
