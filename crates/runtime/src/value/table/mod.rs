//! Hash tables, which iterate in the order their keys were added.

mod hashing;

use std::any::Any;

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use indexmap::map::raw_entry_v1::{RawEntryApiV1, RawEntryMut};

use super::{
    Cause, Equality, Error, Heap, NIL, NativeObject, Owned, Result, UNBOUND, Value, Weakness,
};

/// Hashing and comparing keys needs the heap, so the map is used only through its raw entries.
#[derive(Clone)]
pub struct Table {
    pub test: Equality,
    /// NIL, or the program's own test: its name, its predicate and its hash function, as a list.
    /// The heap cannot call those, so only the builtins can find a key in such a table.
    pub own_test: Value,
    pub weakness: Option<Weakness>,
    entries: IndexMap<Key, Value, FixedState>,
    /// How many entries are gaps, whose key is `UNBOUND`.
    gaps: usize,
}

#[derive(Clone, Copy)]
struct Key {
    value: Value,
    hash: u64,
}

impl Table {
    pub fn count(&self) -> usize {
        self.entries.len() - self.gaps
    }

    pub fn capacity(&self) -> usize {
        self.entries.capacity()
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.gaps = 0;
    }

    pub fn iter(&self) -> impl Iterator<Item = (Value, Value)> {
        self.live_entries().map(|(key, &value)| (key.value, value))
    }

    fn hashed_values(&self) -> impl Iterator<Item = (u64, Value)> {
        self.live_entries().map(|(key, &value)| (key.hash, value))
    }

    fn live_entries(&self) -> impl Iterator<Item = (&Key, &Value)> {
        self.entries.iter().filter(|(key, _)| key.value != UNBOUND)
    }

    /// The first entry at or after `position`, with its own position.
    /// Removing an entry does not move the others, so this is safe while iterating.
    pub fn entry_from(&self, position: usize) -> Option<(usize, Value, Value)> {
        let mut later = self.entries.get_range(position..)?.iter().zip(position..);
        let ((key, &value), found) = later.find(|((key, _), _)| key.value != UNBOUND)?;
        Some((found, key.value, value))
    }

    /// Gives `accepts` the keys that were stored with `hash`; the position of the first it accepts.
    pub fn find(&self, hash: u64, mut accepts: impl FnMut(Value) -> bool) -> Option<usize> {
        let accepts = |key: &Key| key.hash == hash && key.value != UNBOUND && accepts(key.value);
        self.entries.raw_entry_v1().index_from_hash(hash, accepts)
    }

    fn bytes(&self) -> usize {
        self.capacity() * 42
    }

    fn append(&mut self, key: Key, value: Value) {
        if let RawEntryMut::Vacant(slot) =
            self.entries.raw_entry_mut_v1().from_hash(key.hash, |_| false)
        {
            slot.insert_hashed_nocheck(key.hash, key, value);
        }
    }

    /// Swaps a gap into the entry's place, which takes constant time and keeps the order.
    pub fn remove_at(&mut self, position: usize) {
        let hash = (self.entries.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.append(
            Key { value: UNBOUND, hash: hash ^ (self.gaps as u64).wrapping_mul(hash | 1) },
            NIL,
        );
        self.entries.swap_remove_index(position);
        self.gaps += 1;
    }

    /// It leaves gaps, since the program may be going through the table.
    pub(super) fn remove_if(&mut self, is_dead: impl Fn(Value, Value) -> bool) {
        let mut next = 0;
        while let Some((position, key, value)) = self.entry_from(next) {
            if is_dead(key, value) {
                self.remove_at(position);
            }
            next = position + 1;
        }
    }

    #[inline]
    fn close_gaps_if_many(&mut self) {
        if self.gaps > self.count() {
            self.entries.retain(|key, _| key.value != UNBOUND);
            self.gaps = 0;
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
        self.bytes()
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
        let table =
            Table { test, own_test: NIL, weakness: None, entries: IndexMap::default(), gaps: 0 };
        self.new_owned(Owned::Table(Box::new(table)))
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
        Ok(self.locate(table, key)?.1.map(|position| table.entries[position]))
    }

    /// The hash of `key`, and the position of its entry if it has one.
    #[inline(always)]
    fn locate(&self, table: &Table, key: Value) -> Result<(u64, Option<usize>)> {
        if table.own_test.is_true() {
            return Err(Error::own_hash_test());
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
        let position = table.entries.raw_entry_v1().index_from_hash(hash, |other| {
            other.hash == hash
                && is_key(other.value).unwrap_or_else(|error| {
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
        Ok(self.locate_by(table, key, is_key)?.1.map(|position| table.entries[position]))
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
            self.table_mut(table)?.entries[position] = value;
            return Ok(());
        }
        self.remember(table, key);
        let table = self.table_mut(table)?;
        table.close_gaps_if_many();
        let before = table.bytes();
        if table.entries.try_reserve(1).is_err() {
            return Err(self.exhausted());
        }
        table.append(Key { value: key, hash }, value);
        let growth = table.bytes().saturating_sub(before);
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
