//! Keys to look through many times, as the set functions and `remove-duplicates` do.

use super::kind::Elements;
use super::matching::{Wanted, differ_at_a_glance};
use runtime::value::{Equality, Heap, NIL, Result, Value};

/// A row of keys while the work is small, and a hash table when it is large.
pub(crate) struct KeySet {
    test: Equality,
    row: Elements,
    table: Option<Value>,
}

impl KeySet {
    /// An empty set. `size` is the lesser of how many keys it will have and will be asked about.
    #[inline]
    pub fn empty(heap: &mut Heap, test: Equality, size: usize) -> KeySet {
        // Hashing a key costs about as much as this many comparisons.
        let break_even = if test <= Equality::Eql { 128 } else { 32 };
        let table = (size > break_even).then(|| heap.new_table(test));
        KeySet { test, row: Elements::new(), table }
    }

    /// The set of `keys`, which will be asked about `questions` others.
    #[inline]
    pub fn of(heap: &mut Heap, test: Equality, keys: Elements, questions: usize) -> Result<KeySet> {
        let mut set = KeySet::empty(heap, test, keys.len().min(questions));
        if set.table.is_none() {
            return Ok(KeySet { row: keys, ..set });
        }
        keys.into_iter().try_for_each(|key| set.add(heap, key))?;
        Ok(set)
    }

    #[inline]
    pub fn add(&mut self, heap: &mut Heap, key: Value) -> Result<()> {
        let Some(table) = self.table else {
            self.row.push(key);
            return Ok(());
        };
        heap.poll()?;
        heap.table_put(table, key, NIL)
    }

    #[inline]
    pub fn contains(&self, heap: &mut Heap, key: Value) -> Result<bool> {
        if let Some(table) = self.table {
            return Ok(heap.look_up(table, key)?.is_some());
        }
        if let Some(word) = Wanted::new(key, self.test).only_match() {
            return Ok(self.row.contains(&word));
        }
        heap.poll()?;
        for &other in &self.row {
            if !differ_at_a_glance(heap, key, other) && heap.same(self.test, key, other)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
