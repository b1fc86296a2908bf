//! Reading, evaluating and printing one input of a REPL.

mod commands;

pub use commands::{Command, Face, Repl, command_names, is_whole_input};

use crate::{take_report, wrap};
use runtime::compile::{self, Context};
use runtime::syntax::{self, Reader, TextInput};
use runtime::value::{NIL, Named, Result, Source, T, Value, sym};
use runtime::vm::Vm;
use stdlib::{prin1, streams};

pub const USUAL_WIDTH: usize = 80;

/// A rooted stream on what the user has typed or piped in, which messages call `name`.
pub fn open_text(vm: &mut Vm, name: &str, text: impl Into<String>) -> Value {
    vm.open_source(Source { name: name.into(), text: text.into().into(), is_library: false })
}

/// Whether the reader gets to the end of `input` without wanting more. It makes no symbol and
/// evaluates no `#.`, and any other error is left for the evaluation to report.
pub fn is_complete(vm: &mut Vm, input: &str) -> bool {
    let (roots, stream) = (vm.heap.root_count(), vm.heap.new_native(TextInput::new(input.into())));
    vm.heap.root(stream);
    let outcome = vm.with_bindings(&[(sym::READ_SUPPRESS, T), (sym::DEBUGGER_HOOK, NIL)], |vm| {
        vm.isolated(|vm| {
            while syntax::read(vm, stream)?.is_some() {}
            Ok(())
        })
    });
    vm.heap.release_roots(roots);
    // An error inside a reader macro has been signalled already.
    let signalled = take_report(vm).map(|report| report.class);
    let class = outcome.err().and_then(|error| Some(error.as_fault()?.class.into()));
    class.or(signalled).is_none_or(|class: String| class != "END-OF-FILE")
}

/// Evaluates the forms of `text`, and prints their values in lines of `width` columns.
pub fn evaluate(vm: &mut Vm, text: &str, width: usize) -> Result<()> {
    streams::add_to_transcript(vm, &format!("> {}", text.trim_end()))?;
    let input = open_text(vm, "<repl>", text);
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
            let text = wrap::wrapped(&prin1(vm, value)?, width);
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
