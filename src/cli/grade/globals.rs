//! The assignment's rule against global variables.

use foldhash::HashMap;

use super::bridge::is_user_package;
use crate::value::{Heap, UNBOUND, Value, VariableKind};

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

impl Globals {
    pub fn of(heap: &Heap) -> Globals {
        Globals(values(heap).collect())
    }

    /// A sentence for each variable that has been made or changed since.
    pub fn litter(&self, heap: &Heap) -> Vec<String> {
        let changed = values(heap).filter(|(symbol, value)| self.0.get(symbol) != Some(value));
        let mut names: Vec<_> =
            changed.map(|(symbol, _)| heap.name(symbol).to_lowercase()).collect();
        names.sort();
        names.dedup();
        let sentence =
            |name| format!("A search left a value behind in the global variable {name}.");
        names.into_iter().map(sentence).collect()
    }
}
