//! Standing in for `sbcl` and `clisp`: their flags, in their order and with their meanings.

mod flags;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

pub(super) use flags::{are_foreign, read};

use super::diagnostics;
use super::run::{Input, evaluate_and_print, run_standard_input};
use super::session::{Session, WRONG_USAGE};
use runtime::value::{Halt, Named, Package, Result, sym};
use runtime::vm::Vm;
use stdlib::{files, streams};
use tools::repl::open_text;

/// Continuable errors become warnings.
const APPEASE: &str = "
(setf *debugger-hook*
      (lambda (condition hook)
        (declare (ignore hook))
        (when (find-restart 'continue condition)
          (warn \"~a\" condition)
          (continue condition))))";

/// What a command line of SBCL's or CLISP's asks for.
pub(super) struct Plan {
    steps: Vec<Step>,
    then: Then,
    pub on_error: Option<OnError>,
}

enum Step {
    Load(PathBuf),
    Script(PathBuf),
    RunInput,
    /// SBCL's `--eval`, which prints nothing.
    Evaluate(String),
    /// rlisp's own `-e`.
    Print(String),
    /// CLISP's `-x`, which prints values in its own way.
    Execute(String),
    Compile(PathBuf, Option<PathBuf>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Then {
    Repl,
    /// One that shows neither prompts nor values, if the input is piped.
    SilentRepl,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnError {
    Debug,
    /// Even from the REPL.
    Exit,
    /// Go on with the next expression or file.
    Abort,
    Appease,
}

impl Plan {
    pub fn has_repl(&self) -> bool {
        self.then == Then::Repl || self.then == Then::SilentRepl && std::io::stdin().is_terminal()
    }

    /// Takes the steps, and adds the files that it loads to `loaded`.
    pub fn carry_out(
        &self,
        session: &mut Session,
        loaded: &mut Vec<Input>,
    ) -> std::result::Result<(), Halt> {
        if self.on_error == Some(OnError::Appease) {
            session.attempt(|vm| evaluate(vm, APPEASE))?;
        }
        let forgive = |outcome| match outcome {
            Err(Halt::Unhandled) if self.on_error == Some(OnError::Abort) => Ok(()),
            other => other,
        };
        for step in &self.steps {
            forgive(match step {
                Step::Load(path) => session.attempt(|vm| load(vm, path, false, loaded)),
                Step::Script(path) => {
                    session.attempt(|vm| load(vm, path, !self.has_repl(), loaded))
                }
                Step::RunInput => session.attempt(run_standard_input),
                Step::Evaluate(text) => session.attempt(|vm| evaluate(vm, text)),
                Step::Print(text) => session.attempt(|vm| evaluate_and_print(vm, text)),
                Step::Compile(source, output) => {
                    session.attempt(|vm| compile(vm, source, output.as_deref()))
                }
                Step::Execute(text) => execute(session, text, forgive),
            })?;
        }
        if self.then == Then::SilentRepl && !self.has_repl() {
            session.attempt(run_standard_input)?;
        }
        Ok(())
    }
}

fn load(vm: &mut Vm, path: &Path, is_main: bool, loaded: &mut Vec<Input>) -> Result<()> {
    files::set_main_file(vm, is_main);
    // `load` knows the source that is meant by a name with no type, or by a compiled file's.
    let is_indirect =
        path.is_file() && path.extension().is_none_or(|it| it == "fas" || it == "fasl");
    if let Some(input) = Input::find(path).ok().filter(|_| !is_indirect) {
        let outcome = input.load(vm);
        loaded.push(input);
        return outcome;
    }
    files::permit_siblings(vm, path);
    let name = vm.heap.new_string(&path.to_string_lossy());
    files::load_filespec(vm, name).map(drop)
}

fn evaluate(vm: &mut Vm, text: &str) -> Result<()> {
    let input = open_text(vm, "--eval", text);
    while vm.eval_next(input)?.is_some() {}
    Ok(())
}

/// Evaluates the forms of `text`. After an error that `forgive` clears, it goes on with the next.
fn execute(
    session: &mut Session,
    text: &str,
    forgive: impl Fn(std::result::Result<(), Halt>) -> std::result::Result<(), Halt>,
) -> std::result::Result<(), Halt> {
    let input = open_text(&mut session.vm, "-x", text);
    session.vm.heap.root(input);
    let mut is_done = false;
    while !is_done {
        forgive(session.attempt(|vm| {
            let Some(values) = vm.eval_next(input)? else {
                is_done = true;
                return Ok(());
            };
            vm.heap.root_all(&values);
            let texts = values.into_iter().map(|value| stdlib::prin1(vm, value));
            let text = texts.collect::<Result<Vec<_>>>()?.join(" ;\n") + "\n";
            streams::fresh_line(vm, None)?;
            let output = vm.heap.special(sym::STANDARD_OUTPUT);
            streams::write_str(vm, output, &text)
        }))?;
    }
    Ok(())
}

/// The output is always named, since a Makefile expects a file to appear.
fn compile(vm: &mut Vm, source: &Path, output: Option<&Path>) -> Result<()> {
    let output = flags::compiled_path(source, output);
    if output.canonicalize().is_ok_and(|output| source.canonicalize().is_ok_and(|it| it == output))
    {
        diagnostics::fail(&format!(
            "{} is the source, so it will not be overwritten",
            output.display()
        ));
        return Err(Halt::Exit(WRONG_USAGE.into()).into());
    }
    // `compile-file` would take a relative name from the source's folder.
    let output = std::path::absolute(&output).unwrap_or(output);
    let [from, to] = [source, &output].map(|it| vm.heap.new_string(&it.to_string_lossy()));
    let function = vm.heap.system_symbol("COMPILE-FILE");
    let key = vm.heap.intern(Package::KEYWORD, "OUTPUT-FILE");
    let form = vm.heap.list(&[function, from, key, to]);
    let values = vm.call_named(Named::EvaluateAtPrompt, &[form])?;
    if vm.heap.to_vec(values)?.get(2).is_some_and(|failed| failed.is_true()) {
        // `make` would take a file that was left for one that is up to date.
        _ = std::fs::remove_file(output);
        return Err(Halt::Exit(1).into());
    }
    Ok(())
}
