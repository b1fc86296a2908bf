//! Hash tables, which iterate in the order their keys were added.

mod hashing;
pub(crate) mod index;

use std::any::Any;

#[cfg(feature = "native")]
pub(crate) use self::hashing::WORD_MULTIPLIER;
use self::index::{Index, TableEntry};
use super::{Cause, Equality, Error, Heap, NIL, NativeObject, Owned, Result, Value, Weakness};

#[derive(Clone)]
pub struct Table {
    pub test: Equality,
    /// NIL, or the program's own test: its name, its predicate and its hash function, as a list.
    /// The heap cannot call those, so only the builtins can find a key in such a table.
    pub own_test: Value,
    pub weakness: Option<Weakness>,
    pub(crate) index: Index,
}

impl Table {
    pub fn count(&self) -> usize {
        self.index.count()
    }

    pub fn capacity(&self) -> usize {
        self.index.capacity()
    }

    pub fn clear(&mut self) {
        self.index.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = (Value, Value)> {
        self.index.live_entries().map(|entry| (entry.key, entry.value))
    }

    fn hashed_values(&self) -> impl Iterator<Item = (u64, Value)> {
        self.index.live_entries().map(|entry| (entry.hash.into(), entry.value))
    }

    /// The first entry at or after `position`, with its own position.
    /// Removing an entry does not move the others, so this is safe while iterating.
    #[inline]
    pub fn entry_from(&self, position: usize) -> Option<(usize, Value, Value)> {
        let (found, &TableEntry { key, value, .. }) = self.index.entry_from(position)?;
        Some((found, key, value))
    }

    /// Gives `accepts` the keys that were stored with `hash`; the position of the first it accepts.
    #[inline(always)]
    pub fn find(&self, hash: u64, accepts: impl FnMut(Value) -> bool) -> Option<usize> {
        self.index.find(hash, accepts)
    }

    pub fn remove_at(&mut self, position: usize) {
        self.index.remove(position);
    }

    pub(super) fn remove_if(&mut self, is_dead: impl Fn(Value, Value) -> bool) {
        let mut next = 0;
        while let Some((position, key, value)) = self.entry_from(next) {
            if is_dead(key, value) {
                self.remove_at(position);
            }
            next = position + 1;
        }
    }
}

impl NativeObject for Table {
    fn type_name(&self) -> &'static str {
        "HASH-TABLE"
    }

    fn trace(&self, held: &mut Vec<Value>) {
        let parts = self.iter().flat_map(|(key, value)| [key, value]);
        held.push(self.own_test);
        parts.filter(|part| part.may_be_freed()).for_each(|part| held.push(part));
    }

    fn owned_bytes(&self) -> usize {
        self.index.bytes()
    }

    fn same(
        &self,
        heap: &Heap,
        test: Equality,
        other: &dyn NativeObject,
        depth: usize,
    ) -> Result<bool> {
        let other = (other as &dyn Any).downcast_ref::<Table>();
        let is_comparable =
            |other: &&Table| test >= Equality::Content && other.count() == self.count();
        let Some(other) = other.filter(is_comparable) else { return Ok(false) };
        if self.own_test.is_true() || other.own_test.is_true() {
            return Err(Error::own_hash_test());
        }
        if self.test != other.test {
            return Ok(false);
        }
        for (key, value) in self.iter() {
            match heap.table_get_within(other, key, depth)? {
                Some(found) if heap.same_inner(test, value, found, depth)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

impl Error {
    #[cold]
    pub fn own_hash_test() -> Error {
        Error::simple("A hash table with its own test cannot be part of a key.", &[])
            .caused_by(Cause::OwnHashTest)
    }
}

impl Heap {
    pub fn new_table(&mut self, test: Equality) -> Value {
        let table = Table { test, own_test: NIL, weakness: None, index: Index::default() };
        self.new_owned(Owned::Table(Box::new(table)))
    }

    /// Notes that from now on `equalp` may have to call the program's functions.
    pub fn note_own_hash_test(&mut self) {
        self.modes.has_own_hash_tests = true;
    }

    pub fn has_own_hash_tests(&self) -> bool {
        self.modes.has_own_hash_tests
    }

    #[inline]
    pub fn as_table(&self, value: Value) -> Option<&Table> {
        if let Owned::Table(table) = self.owned(value)? { Some(table) } else { None }
    }

    #[inline]
    pub fn table(&self, value: Value) -> Result<&Table> {
        self.as_table(value).ok_or_else(|| Error::wrong_type(value, "hash-table"))
    }

    #[inline]
    pub fn table_mut(&mut self, value: Value) -> Result<&mut Table> {
        match self.owned_mut(value) {
            Some(Owned::Table(table)) => Ok(table),
            _ => Err(Error::wrong_type(value, "hash-table")),
        }
    }

    /// The value of `key` in a hash table, if it has one.
    pub fn look_up(&self, table: Value, key: Value) -> Result<Option<Value>> {
        let table = self.table(table)?;
        Ok(self.locate(table, key)?.1.map(|position| table.index.value(position)))
    }

    /// The hash of `key`, and the position of its entry if it has one.
    #[inline(always)]
    pub(crate) fn locate(&self, table: &Table, key: Value) -> Result<(u64, Option<usize>)> {
        if table.own_test.is_true() {
            return Err(Error::own_hash_test());
        }
        if self.is_compared_by_identity(table.test, key) {
            let hash = hashing::hash_word(key);
            return Ok((hash, table.find(hash, |other| other == key)));
        }
        self.locate_by(table, key, |other| self.same(table.test, key, other))
    }

    #[inline(always)]
    fn locate_by(
        &self,
        table: &Table,
        key: Value,
        is_key: impl Fn(Value) -> Result<bool>,
    ) -> Result<(u64, Option<usize>)> {
        let hash = self.hash(table.test, key);
        let mut failure = None;
        let position = table.find(hash, |other| {
            is_key(other).unwrap_or_else(|error| {
                failure = Some(error);
                true
            })
        });
        failure.map_or(Ok((hash, position)), Err)
    }

    /// A look-up that is part of a comparison, `depth` levels in: a key may itself be a table.
    fn table_get_within(&self, table: &Table, key: Value, depth: usize) -> Result<Option<Value>> {
        let is_key = |other| match table.test {
            Equality::Eq | Equality::Eql => self.same(table.test, key, other),
            test => self.same_inner(test, key, other, depth),
        };
        Ok(self.locate_by(table, key, is_key)?.1.map(|position| table.index.value(position)))
    }

    pub fn table_put(&mut self, table: Value, key: Value, value: Value) -> Result<()> {
        self.table_store(table, self.locate(self.table(table)?, key)?, key, value)
    }

    /// Stores `value` under a `key` that has just been located.
    #[inline(always)]
    pub fn table_store(
        &mut self,
        table: Value,
        (hash, position): (u64, Option<usize>),
        key: Value,
        value: Value,
    ) -> Result<()> {
        self.remember(table, value);
        if let Some(position) = position {
            self.table_mut(table)?.index.set_value(position, value);
            return Ok(());
        }
        self.remember(table, key);
        let index = &mut self.table_mut(table)?.index;
        let before = index.bytes();
        if index.push(hash, key, value).is_err() {
            return Err(self.exhausted());
        }
        let growth = index.bytes().saturating_sub(before);
        self.charge(growth);
        Ok(())
    }

    /// Removes an entry, and says whether there was one.
    pub fn table_remove(&mut self, table: Value, key: Value) -> Result<bool> {
        let (_, position) = self.locate(self.table(table)?, key)?;
        if let Some(position) = position {
            self.table_mut(table)?.remove_at(position);
        }
        Ok(position.is_some())
    }
}
