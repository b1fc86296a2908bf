//! Weak tables, whose entries a full collection removes once nothing else reaches them.
//!
//! Marking passes such a table by. Afterwards, each entry that has turned out to be reachable is
//! marked, which may make others so, until nothing changes. A young collection treats every entry
//! as reachable, so that its cost does not grow with the tables.

use super::{Heap, Owned, Roots, Value};

/// What must be reachable from elsewhere for an entry to stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weakness {
    Key,
    Value,
    KeyAndValue,
    KeyOrValue,
}

impl Heap {
    fn keeps_entry(&self, weakness: Weakness, entry: [Value; 2]) -> bool {
        let [has_key, has_value] = entry.map(|part| !self.is_unmarked(part));
        match weakness {
            Weakness::Key => has_key,
            Weakness::Value => has_value,
            Weakness::KeyAndValue => has_key && has_value,
            Weakness::KeyOrValue => has_key || has_value,
        }
    }

    /// Ends the marking of a full collection.
    pub(super) fn settle_weak_tables(&mut self, work: &mut Roots) {
        let (mut tables, mut undecided) = (Vec::new(), Vec::new());
        loop {
            for table in work.weak_tables.drain(..) {
                if let Owned::Table(weak) = &self.owned[table.slot()]
                    && let Some(weakness) = weak.weakness
                {
                    work.values.push(weak.own_test);
                    undecided.extend(weak.iter().map(|(key, value)| (weakness, [key, value])));
                    tables.push(table);
                }
            }
            self.mark(work);
            let count = undecided.len();
            undecided.retain(|&(weakness, entry)| {
                let is_kept = self.keeps_entry(weakness, entry);
                if is_kept {
                    work.values.extend(entry);
                    self.mark(work);
                }
                !is_kept
            });
            if undecided.len() == count && work.weak_tables.is_empty() {
                break;
            }
            // A chain of entries then takes few rounds, whichever way it runs.
            undecided.reverse();
        }

        // Both parts of an entry that stays have now been marked.
        for table in tables {
            let mut owned = std::mem::take(&mut self.owned.slots[table.slot()].item);
            if let Owned::Table(weak) = &mut owned {
                weak.remove_if(|key, value| self.is_unmarked(key) || self.is_unmarked(value));
            }
            self.owned.slots[table.slot()].item = owned;
        }
    }
}
