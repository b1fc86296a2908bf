//! The assignment's rule against global variables.

use foldhash::HashMap;

use super::bridge::is_user_package;
use super::subject::Subject;
use runtime::value::{Heap, Result, Source, UNBOUND, Value, VariableKind};
use runtime::vm::Vm;
use tools::check::{Finding, Survey};

/// The global values that a submission had once it was loaded.
#[derive(Default)]
pub(super) struct Globals(HashMap<Value, Value>);

/// Each symbol that has a global value that a program gave it.
fn values(heap: &Heap) -> impl Iterator<Item = (Value, Value)> {
    let symbols = heap.all_packages().flat_map(|package| heap.package(package).symbols());
    symbols.filter_map(|(symbol, _)| {
        let cells = heap.symbol(symbol);
        let is_programs = cells.kind == VariableKind::Undeclared || is_user_package(cells.package);
        (is_programs && cells.value != UNBOUND).then_some((symbol, cells.value))
    })
}

/// Each breach of the rule of `rlisp check --no-globals`, as "file:line:column: sentence".
fn global_uses(vm: &mut Vm, files: Vec<Source>) -> Result<Vec<String>> {
    let reports = Survey::of(vm, files)?.global_uses(vm);
    let line = |Finding { report, .. }| {
        Some(format!("{}: {}", vm.heap.place(report.span?), report.message))
    };
    Ok(reports.into_iter().filter_map(line).collect())
}

impl Globals {
    pub fn of(heap: &Heap) -> Globals {
        Globals(values(heap).collect())
    }

    /// A sentence for each use of a global variable in the text of the files that `subject` has
    /// loaded or, failing that, for each one that it has made or changed since.
    pub fn breaches(&self, subject: &Subject) -> Vec<String> {
        let sources = subject.vm.heap.sources().filter(|source| !source.is_library);
        let mut files: Vec<_> = sources.map(|source| (&source.name, &source.text)).collect();
        files.retain(|(name, _)| !name.is_empty());
        files.dedup();
        let copy = |&(name, text): &(&String, &std::borrow::Cow<'static, str>)| Source {
            name: name.clone(),
            text: text.clone(),
            is_library: false,
        };
        let files = files.iter().map(copy).collect();
        // The check defines the program again, which must not disturb the subject.
        let mut reader = subject.empty_twin();
        match reader.attempt(subject.limits.time, |vm| global_uses(vm, files)) {
            Ok(uses) if uses.is_empty() => self.litter(&subject.vm.heap),
            Ok(uses) => uses,
            Err(trouble) => vec![format!("Expanding the submission's macros {trouble}")],
        }
    }

    fn litter(&self, heap: &Heap) -> Vec<String> {
        let changed = values(heap).filter(|(symbol, value)| self.0.get(symbol) != Some(value));
        let mut names: Vec<_> = changed.map(|(symbol, _)| heap.name(symbol)).collect();
        names.sort();
        names.dedup();
        let sentence =
            |name| format!("A search left a value behind in the global variable {name}.");
        names.into_iter().map(sentence).collect()
    }
}
