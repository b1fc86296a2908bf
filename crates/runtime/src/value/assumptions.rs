//! What compiled code has assumed, and what becomes of that code when a definition changes.
//!
//! The subject of an assumption is a name, a class, or the number of a routine. Each function's
//! recipe and each unit of machine code lists its subjects. The registry here says only whether any
//! code relies on a subject, so that most definitions need look at no code at all.
//!
//! Bytecode whose assumption breaks is compiled again at its next call. Machine code is retired, and
//! a new epoch begins, which makes all running machine code deoptimise.

use foldhash::HashMap;

use super::bytecode::Entry;
use super::{Heap, Value};

/// How far code relies on what a name means as an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) enum Reliance {
    #[default]
    None,
    /// It calls whatever function has the name, so only a macro makes it wrong.
    Called,
    /// It has the definition built in: open-coded, or expanded by a macro of ours or a compiler's.
    Inlined,
}

#[derive(Clone, Copy, Default)]
struct Subject {
    /// No bytecode relies on it more than this.
    bytecode: Reliance,
    has_machine_code: bool,
    /// How often a change to it has retired machine code.
    changes: u8,
}

#[derive(Default)]
pub(crate) struct Assumptions {
    subjects: HashMap<Value, Subject>,
    /// The subjects that have changed, whose machine code has yet to be retired.
    pub broken: Vec<Value>,
    pub epoch: u64,
}

impl Assumptions {
    pub fn note_bytecode(&mut self, name: Value, reliance: Reliance) {
        let subject = self.subjects.entry(name).or_default();
        subject.bytecode = subject.bytecode.max(reliance);
    }

    #[cfg(feature = "native")]
    pub fn note_machine_code(&mut self, subject: Value) {
        self.subjects.entry(subject).or_default().has_machine_code = true;
    }

    /// Whether `subject` has changed too often for machine code to assume it again.
    #[cfg(feature = "native")]
    pub fn is_volatile(&self, subject: Value) -> bool {
        const MOST_CHANGES: u8 = 1;
        self.subjects.get(&subject).is_some_and(|it| it.changes > MOST_CHANGES)
    }

    pub fn end_epoch(&mut self) {
        self.epoch += 1;
    }
}

impl Heap {
    /// Tells compiled code that a class, or what a name means as a class, has changed.
    /// Only a builtin that is given the VM may call this.
    pub fn invalidate_class(&mut self, subject: Value) {
        self.invalidate(subject, Reliance::Inlined);
    }

    /// Tells compiled code that `subject` has changed. Bytecode is unharmed if it relies on it no
    /// more than `unharmed`.
    pub(crate) fn invalidate(&mut self, subject: Value, unharmed: Reliance) {
        let Some(entry) = self.assumptions.subjects.get_mut(&subject) else { return };
        let before = *entry;
        entry.bytecode = before.bytecode.min(unharmed);
        if before.has_machine_code {
            entry.has_machine_code = false;
            entry.changes = before.changes.saturating_add(1);
            self.assumptions.broken.push(subject);
            self.assumptions.end_epoch();
        }
        if before.bytecode > unharmed {
            self.mark_stale(subject, unharmed);
        }
    }

    fn mark_stale(&mut self, name: Value, unharmed: Reliance) {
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
            self.invalidate(number.into(), Reliance::Inlined);
        }
        let symbols = self.symbols.items().filter_map(|(n, it)| successor(n, it.entry));
        for (number, entry) in symbols.collect::<Vec<_>>() {
            self.symbols.change(number).entry = entry;
        }
    }

    /// Forgets the subjects that a full collection has not marked.
    pub(super) fn sweep_assumptions(&mut self) {
        let mut subjects = std::mem::take(&mut self.assumptions.subjects);
        subjects.retain(|&subject, _| match subject.as_index() {
            Some(routine) => !self.routines.is_young(routine),
            None => !self.is_unmarked(subject),
        });
        self.assumptions.subjects = subjects;
    }
}
