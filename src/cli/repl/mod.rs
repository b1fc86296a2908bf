//! The read-eval-print loop.

mod commands;
mod editor;
mod transcript;
pub(super) mod wrap;

use std::io::IsTerminal;

use super::run::Input;
use super::session::Session;
use crate::builtins::streams;
use crate::compile::{self, Context};
use crate::syntax::{self, Reader, TextInput};
use crate::tools::debugger;
use crate::value::{Halt, NIL, Named, Package, Request, Result, Source, T, Value, sym};
use crate::vm::{Call, Vm};
use commands::Command;

pub(super) const USUAL_WIDTH: usize = 80;

struct Repl<'a> {
    session: &'a mut Session,
    /// What `:reload` loads.
    files: Vec<Input>,
    /// The backtrace of the last error.
    calls: Vec<Call>,
    width: usize,
}

/// `loading` is how the command line's files and expressions ended.
pub(super) fn run(
    session: &mut Session,
    loading: std::result::Result<(), Halt>,
    files: Vec<Input>,
) -> std::result::Result<(), Halt> {
    let mut repl = Repl { session, files, calls: Vec::new(), width: USUAL_WIDTH };
    repl.recover(loading)?;
    if std::io::stdin().is_terminal() { editor::run(repl) } else { transcript::run(repl) }
}

impl Repl<'_> {
    /// Runs a command, or the forms of one input. It fails only when the REPL must end.
    fn respond(&mut self, input: &str) -> std::result::Result<(), Halt> {
        // A Ctrl-C that came too late for the last input is not meant for this one.
        self.session.vm.heap.attention.take(Request::Interrupt);
        self.session.vm.heap.attention.take(Request::Pause);
        let width = self.width;
        let outcome = match Command::parse(input) {
            Some((command, argument)) => self.obey(command, argument),
            None => {
                debugger::make_room(&mut self.session.vm);
                self.session.attempt(|vm| evaluate(vm, input, width))
            }
        };
        self.recover(outcome)
    }

    /// Gets ready for the next prompt.
    fn recover(&mut self, outcome: std::result::Result<(), Halt>) -> std::result::Result<(), Halt> {
        debugger::end_stepping(&mut self.session.vm);
        match (outcome, self.session.vm.report.take()) {
            (Err(Halt::Exit(_) | Halt::Timeout), _) => return outcome,
            (Err(_), Some(report)) => self.calls = report.calls,
            _ => {}
        }
        self.session.attempt(|vm| streams::end_console_line(vm).and_then(|()| streams::flush(vm)))
    }

    /// It names the package, unless that is the usual one.
    fn prompt(&self) -> String {
        let (vm, package) = (&self.session.vm, self.session.vm.heap.current_package());
        let names = vm.heap.package(package).names.iter().filter(|_| package != Package::USER);
        format!("{}> ", names.min_by_key(|name| name.len()).map_or("", String::as_str))
    }

    fn is_complete(&mut self, input: &str) -> bool {
        match Command::parse(input) {
            Some((Command::Profile, form)) => is_complete(&mut self.session.vm, form),
            command => command.is_some() || is_complete(&mut self.session.vm, input),
        }
    }
}

/// Whether the reader gets to the end of `input` without wanting more. It makes no symbol and
/// evaluates no `#.`, and any other error is left for the evaluation to report.
pub(super) fn is_complete(vm: &mut Vm, input: &str) -> bool {
    let (roots, stream) = (vm.heap.root_count(), vm.heap.new_native(TextInput::new(input.into())));
    vm.heap.root(stream);
    vm.isolations += 1;
    let outcome = vm.with_bindings(&[(sym::READ_SUPPRESS, T), (sym::DEBUGGER_HOOK, NIL)], |vm| {
        while syntax::read(vm, stream)?.is_some() {}
        Ok(())
    });
    vm.isolations -= 1;
    vm.heap.release_roots(roots);
    // An error inside a reader macro has been signalled already.
    let signalled = vm.report.take().map(|report| report.class);
    let class = outcome.err().and_then(|error| Some(error.as_fault()?.class.into()));
    class.or(signalled).is_none_or(|class: String| class != "END-OF-FILE")
}

fn evaluate(vm: &mut Vm, text: &str, width: usize) -> Result<()> {
    streams::add_to_transcript(vm, &format!("> {}", text.trim_end()))?;
    let text = text.to_string().into();
    let input = vm.open_source(Source { name: "<repl>".into(), text, is_library: false });
    while let Some((form, span)) = Reader::new(vm, input).read_with_span()? {
        remember(vm, &["-"], form)?;
        // `eval` could not tell where an atom stood.
        let all = if form.is_cons() {
            vm.call_named(Named::EvaluateAtPrompt, &[form])?
        } else {
            let context = Context::global(&vm.heap, span);
            compile::eval(vm, form, context).map(|value| vm.heap.list(&[value]))?
        };
        let values = vm.heap.to_vec(all)?;
        vm.heap.root_all(&[form, all]);
        remember(vm, &["+", "++", "+++"], form)?;
        remember(vm, &["/", "//", "///"], all)?;
        remember(vm, &["*", "**", "***"], values.first().copied().into())?;
        for value in values {
            let text = wrap::wrapped(&syntax::prin1(vm, value)?, width);
            streams::add_to_transcript(vm, &text)?;
            streams::end_console_line(vm)?;
            streams::write_str(vm, T, &(text + "\n"))?;
        }
    }
    Ok(())
}

/// Puts `value` in the first of `variables`, and moves what they held along.
fn remember(vm: &mut Vm, variables: &[&str], mut value: Value) -> Result<()> {
    for name in variables {
        let variable = vm.heap.root(value);
        let symbol = vm.heap.system_symbol(name);
        value = vm.symbol_value(symbol).unwrap_or(NIL);
        vm.heap.symbol_mut(symbol).value = variable;
    }
    Ok(())
}
