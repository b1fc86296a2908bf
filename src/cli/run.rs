//! `rlisp FILE... -e EXPR -i`: loading files, evaluating expressions and running piped input.

use std::fmt;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::arguments::Program;
use super::foreign::{OnError, Plan};
use super::profile::Profiling;
use super::session::{Session, WRONG_USAGE};
use super::{debugger, diagnostics, repl};
use course::BUNDLE;
use course::new_vm;
use runtime::value::{Result, sym};
use runtime::vm::Vm;
use stdlib::{files, streams};
use tools::debugger::{Stops, attach};
use tools::repl::open_text;

/// A file that was named on the command line.
#[derive(PartialEq, Eq)]
pub(super) enum Input {
    Disk(PathBuf),
    Bundled(String),
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub(super) struct Unreadable {
    path: PathBuf,
    cause: String,
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Input::Disk(path) => path.display().fmt(formatter),
            Input::Bundled(name) => name.fmt(formatter),
        }
    }
}

impl Input {
    pub fn find(path: &Path) -> std::result::Result<Input, Unreadable> {
        let unreadable = |cause| Unreadable { path: path.into(), cause };
        let name = path.to_string_lossy();
        match std::fs::metadata(path) {
            Ok(found) if found.is_dir() => Err(unreadable("it is a folder".into())),
            // Opening a pipe just to try it would use it up.
            Ok(found) if !found.is_file() => Ok(Input::Disk(path.into())),
            Ok(_) => std::fs::File::open(path)
                .map(|_| Input::Disk(path.into()))
                .map_err(|error| unreadable(files::cause(&error))),
            Err(_) if name.ends_with(".lisp") && BUNDLE.text(&name).is_some() => {
                diagnostics::note(&format!(
                    "there is no {name} here, so this runs the bundled one"
                ));
                Ok(Input::Bundled(name.into()))
            }
            Err(error) => Err(unreadable(files::cause(&error))),
        }
    }

    pub fn load(&self, vm: &mut Vm) -> Result<()> {
        match self {
            Input::Disk(path) => files::load_file(vm, path),
            Input::Bundled(name) => files::load_bundled(vm, name),
        }
    }
}

pub(super) fn run(program: Program, plan: Option<Plan>) -> ExitCode {
    let paths = program.files.iter().chain(&program.script);
    let mut inputs =
        match paths.map(|path| Input::find(path)).collect::<std::result::Result<Vec<_>, _>>() {
            Ok(inputs) => inputs,
            Err(error) => {
                diagnostics::fail(&error.to_string());
                return ExitCode::from(WRONG_USAGE);
            }
        };
    let is_only_files = program.expressions.is_empty() && !program.interactive;
    let is_bare = is_only_files && inputs.is_empty() && plan.is_none();
    let is_piped = is_bare && !std::io::stdin().is_terminal();
    let has_repl =
        program.interactive || (is_bare && !is_piped) || plan.as_ref().is_some_and(Plan::has_repl);
    let on_error = plan.as_ref().and_then(|plan| plan.on_error);
    let is_debugged = program.debug || on_error == Some(OnError::Debug);
    let ends_at_error = on_error == Some(OnError::Exit);

    let mut vm = new_vm(program.interpreter.settings(program.arguments));
    if (has_repl && !ends_at_error) || is_debugged {
        let stops = if is_debugged { Stops::Always } else { Stops::WhenAsked };
        attach(&mut vm, stops, debugger::converse);
    }
    let mut session = Session::of(vm, &program.interpreter);
    let profiling = program.profile.then(|| Profiling::start(&mut session.vm));
    let mut loaded = Vec::new();
    let mut outcome = plan.map_or(Ok(()), |plan| plan.carry_out(&mut session, &mut loaded));
    outcome = outcome.and_then(|()| {
        session.attempt(|vm| {
            for (index, input) in inputs.iter().enumerate() {
                files::set_main_file(vm, is_only_files && index + 1 == inputs.len());
                input.load(vm)?;
            }
            program.expressions.iter().try_for_each(|text| evaluate_and_print(vm, text))?;
            if is_piped { run_standard_input(vm) } else { Ok(()) }
        })
    });
    if let Some(profiling) = profiling {
        let table = profiling.finish(&mut session.vm);
        diagnostics::after_output(&mut session.vm, &table);
    }
    if has_repl {
        inputs.append(&mut loaded);
        outcome = repl::run(&mut session, outcome, inputs, ends_at_error);
    }
    session.finish(outcome)
}

pub(super) fn evaluate_and_print(vm: &mut Vm, text: &str) -> Result<()> {
    let input = open_text(vm, "-e", text);
    while let Some(values) = vm.eval_next(input)? {
        vm.heap.root_all(&values);
        for value in values {
            let text = stdlib::prin1(vm, value)?;
            let output = vm.heap.special(sym::STANDARD_OUTPUT);
            let line_break = if streams::column(vm, output)? == 0 { "" } else { "\n" };
            streams::write_str(vm, output, &format!("{line_break}{text}\n"))?;
        }
    }
    Ok(())
}

pub(super) fn run_standard_input(vm: &mut Vm) -> Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).map_err(|error| {
        runtime::value::Error::plain(
            "STREAM-ERROR",
            format!("Cannot read the input: {}.", files::cause(&error)),
        )
    })?;
    let input = open_text(vm, "<stdin>", files::decode(&bytes));
    // The answers to the program's prompts follow the form that asks for them.
    streams::with_console_input(vm, input, |vm| {
        while vm.eval_next(input)?.is_some() {}
        Ok(())
    })
}
