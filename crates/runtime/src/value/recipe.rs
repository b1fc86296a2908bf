//! What compiled code assumed of global names, and how it is replaced when one of them changes.

use foldhash::HashMap;

use super::bytecode::{Entry, Location};
use super::{Heap, Span, Value};

/// How far code relies on what a name means as an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reliance {
    None,
    /// It calls whatever function has the name, so only a macro makes it wrong.
    Called,
    /// It has the definition built in: open-coded, or expanded by a macro of ours or a compiler's.
    Inlined,
}

/// All it takes to compile one function again, for the closures of it that already exist.
#[derive(Clone, Default)]
pub(crate) struct Recipe {
    /// Those of the functions inside it too.
    pub assumptions: Vec<(Value, Reliance)>,
    pub name: Value,
    pub lambda_list: Value,
    pub body: Vec<Value>,
    pub scope: Value,
    pub span: Option<Span>,
    pub is_library: bool,
    pub defining: Option<Value>,
    /// Each call of a user's macro and each `load-time-value`, with what it gave. None runs twice.
    pub results: Vec<(Value, Value)>,
    /// Where it finds those variables of `scope` that it can reach, by their numbers.
    pub outer_variables: Vec<(usize, Location)>,
    pub variable_count: usize,
    /// The blocks and tagbodies of `scope` that it can leave, each with the variable of its tag.
    pub catch_tags: Vec<(usize, usize)>,
    pub exit_count: usize,
}

impl Recipe {
    pub(super) fn bytes(&self) -> usize {
        size_of::<Recipe>() + self.values().count() * 2 * size_of::<Value>()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        let constants = self.outer_variables.iter().filter_map(|(_, place)| place.constant());
        (self.assumptions.iter().map(|&(name, _)| name))
            .chain([self.name, self.lambda_list, self.scope, self.defining.into()])
            .chain(self.body.iter().copied().chain(constants))
            .chain(self.results.iter().flat_map(|&(form, result)| [form, result]))
    }
}

impl Heap {
    /// Has the code that relies on `name` more than `unharmed` compiled again at its next call.
    pub(crate) fn invalidate(&mut self, name: Value, unharmed: Reliance) {
        if self.symbol(name).reliance <= unharmed {
            return;
        }
        self.symbol_mut(name).reliance = unharmed;
        let is_broken = |&(assumed, how): &(Value, Reliance)| assumed == name && how > unharmed;
        let broken = self.routines.items().filter(|(number, routine)| {
            let recipe = routine.code().recipe.as_ref();
            routine.entry.routine() == Some(*number as u32)
                && recipe.is_some_and(|recipe| recipe.assumptions.iter().any(is_broken))
        });
        let closed = |entry| Entry { fixed_count: Entry::CLOSED.fixed_count, ..entry };
        let successors: HashMap<_, _> =
            broken.map(|(n, it)| (n as u32, closed(it.entry))).collect();
        successors.keys().for_each(|&number| self.routines.change(number as usize).is_stale = true);
        self.supersede(&successors);
    }

    /// Sends each later call of these routines to its new entry. Running frames are not affected.
    pub(crate) fn supersede(&mut self, successors: &HashMap<u32, Entry>) {
        let successor = |number, entry: Entry| Some((number, *successors.get(&entry.routine()?)?));
        let routines = self.routines.items().filter_map(|(n, it)| successor(n, it.entry));
        for (number, entry) in routines.collect::<Vec<_>>() {
            self.routines.change(number).entry = entry;
            self.assumptions.redefine(number.into());
        }
        let symbols = self.symbols.items().filter_map(|(n, it)| successor(n, it.entry));
        for (number, entry) in symbols.collect::<Vec<_>>() {
            self.symbols.change(number).entry = entry;
        }
    }
}
