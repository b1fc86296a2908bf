//! The read-eval-print loop.

use super::run::Input;
use super::session::Session;
use crate::builtins::streams;
use crate::syntax;
use crate::value::{Halt, Source, T};

/// `loading` is how the command line's files and expressions ended.
pub(super) fn run(
    session: &mut Session,
    loading: Result<(), Halt>,
    _files: Vec<Input>,
) -> Result<(), Halt> {
    if let Err(Halt::Exit(_) | Halt::Timeout) = loading {
        return loading;
    }
    let Ok(mut editor) = rustyline::DefaultEditor::new() else { return loading };
    while let Ok(line) = editor.readline("> ") {
        let outcome = session.attempt(|vm| {
            let input = vm.open_source(Source {
                name: "<repl>".into(),
                text: line.into(),
                is_library: false,
            });
            while let Some(values) = vm.eval_next(input)? {
                vm.root_all(&values);
                for value in values {
                    let text = syntax::prin1(vm, value)? + "\n";
                    streams::write_str(vm, T, &text)?;
                }
            }
            streams::flush(vm)
        });
        if let Err(Halt::Exit(_) | Halt::Timeout) = outcome {
            return outcome;
        }
    }
    Ok(())
}
