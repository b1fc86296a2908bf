//! The storage of a hash table: its entries in the order they were added, and buckets that find them.
//!
//! The buckets are open-addressed with linear probing, and are at most half full. A key's search
//! starts at the bucket that the top bits of its hash name. A bucket is 0, or else has the position
//! of an entry, plus one, in its low bits. Its other bits are more of the hash, so that most wrong
//! entries are passed by unread.
//!
//! Removing an entry leaves a gap among the entries, so that the others keep their positions, and
//! shifts the later buckets of its run back, so that no tombstone lengthens a search.
//!
//! This is not a library's map because machine code probes it in place.

use std::collections::TryReserveError;

use crate::value::{NIL, UNBOUND, Value};

const FEWEST_BUCKETS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct TableEntry {
    /// `UNBOUND` in a gap.
    pub key: Value,
    pub value: Value,
    /// The top half of the key's hash.
    pub(super) hash: u32,
}

pub(crate) struct Index {
    entries: Vec<TableEntry>,
    gaps: usize,
    /// The entries before this are all gaps. So taking the first key over and over is not quadratic.
    start: usize,
    buckets: Vec<u32>,
    /// One less than the number of buckets, and how far a hash is shifted to name one.
    pub mask: usize,
    pub shift: usize,
    /// The addresses of the two vectors, for machine code to read.
    #[cfg(feature = "native")]
    pub first_entry: usize,
    #[cfg(feature = "native")]
    pub first_bucket: usize,
}

impl Default for Index {
    fn default() -> Index {
        Index::new(Vec::new(), 0, vec![0; FEWEST_BUCKETS])
    }
}

impl Clone for Index {
    fn clone(&self) -> Index {
        Index::new(self.entries.clone(), self.gaps, self.buckets.clone())
    }
}

impl Index {
    fn new(entries: Vec<TableEntry>, gaps: usize, buckets: Vec<u32>) -> Index {
        Index {
            mask: buckets.len() - 1,
            shift: 64 - buckets.len().ilog2() as usize,
            #[cfg(feature = "native")]
            first_entry: entries.as_ptr().expose_provenance(),
            #[cfg(feature = "native")]
            first_bucket: buckets.as_ptr().expose_provenance(),
            entries,
            gaps,
            start: 0,
            buckets,
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len() - self.gaps
    }

    pub fn capacity(&self) -> usize {
        self.buckets.len() / 2
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<TableEntry>() + size_of_val(&self.buckets[..])
    }

    #[inline]
    pub fn entry_from(&self, position: usize) -> Option<(usize, &TableEntry)> {
        let mut position = position.max(self.start);
        while self.entries.get(position)?.key == UNBOUND {
            position += 1;
        }
        Some((position, &self.entries[position]))
    }

    pub fn live_entries(&self) -> impl Iterator<Item = &TableEntry> {
        self.entries.iter().skip(self.start).filter(|entry| entry.key != UNBOUND)
    }

    #[inline(always)]
    pub fn value(&self, position: usize) -> Value {
        self.entries[position].value
    }

    #[inline(always)]
    pub fn set_value(&mut self, position: usize, value: Value) {
        self.entries[position].value = value;
    }

    /// Where the search for a hash starts, and the bits of it that its bucket has.
    #[inline(always)]
    fn home(&self, hash: u32) -> (usize, u32) {
        let wide = u64::from(hash) << (64 - self.shift);
        ((wide >> 32) as usize, wide as u32)
    }

    #[inline(always)]
    fn position_in(&self, bucket: u32) -> usize {
        (bucket as usize & self.mask) - 1
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut accepts: impl FnMut(Value) -> bool) -> Option<usize> {
        let hash = (hash >> 32) as u32;
        let (mut at, bits) = self.home(hash);
        loop {
            let bucket = self.buckets[at];
            if bucket == 0 {
                return None;
            }
            if (bucket ^ bits) as usize <= self.mask {
                let position = self.position_in(bucket);
                let entry = &self.entries[position];
                if entry.hash == hash && accepts(entry.key) {
                    return Some(position);
                }
            }
            at = (at + 1) & self.mask;
        }
    }

    /// Adds a key that is not there. If the system refuses the memory, nothing changes.
    #[inline]
    pub fn push(&mut self, hash: u64, key: Value, value: Value) -> Result<(), TryReserveError> {
        let room = self.capacity().min(self.entries.capacity());
        if self.entries.len() >= room || self.gaps > self.count() + FEWEST_BUCKETS {
            self.make_room()?;
        }
        self.entries.push(TableEntry { key, value, hash: (hash >> 32) as u32 });
        self.link(self.entries.len() - 1);
        Ok(())
    }

    #[inline(always)]
    fn link(&mut self, position: usize) {
        let (mut at, bits) = self.home(self.entries[position].hash);
        while self.buckets[at] != 0 {
            at = (at + 1) & self.mask;
        }
        self.buckets[at] = bits | (position as u32 + 1);
    }

    /// Closes the gaps if they are most of the entries, and makes room for at least one more.
    #[cold]
    fn make_room(&mut self) -> Result<(), TryReserveError> {
        let closes_gaps = self.gaps > self.count();
        let needed = if closes_gaps { 2 * self.count() } else { self.entries.len() } + 1;
        let bucket_count = (2 * needed).next_power_of_two().max(FEWEST_BUCKETS);
        let mut buckets = Vec::new();
        buckets.try_reserve_exact(bucket_count)?;
        buckets.resize(bucket_count, 0);
        self.entries.try_reserve_exact((bucket_count / 2).saturating_sub(self.entries.len()))?;

        let mut entries = std::mem::take(&mut self.entries);
        if closes_gaps {
            entries.retain(|entry| entry.key != UNBOUND);
        }
        *self = Index::new(entries, if closes_gaps { 0 } else { self.gaps }, buckets);
        for position in 0..self.entries.len() {
            if self.entries[position].key != UNBOUND {
                self.link(position);
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, position: usize) {
        let (mut hole, _) = self.home(self.entries[position].hash);
        while self.position_in(self.buckets[hole]) != position {
            hole = (hole + 1) & self.mask;
        }
        let mut at = (hole + 1) & self.mask;
        while let bucket @ 1.. = self.buckets[at] {
            // An entry may move back as far as its home.
            let (home, _) = self.home(self.entries[self.position_in(bucket)].hash);
            if at.wrapping_sub(home) & self.mask >= at.wrapping_sub(hole) & self.mask {
                self.buckets[hole] = bucket;
                hole = at;
            }
            at = (at + 1) & self.mask;
        }
        self.buckets[hole] = 0;
        self.entries[position] = TableEntry { key: UNBOUND, value: NIL, hash: 0 };
        self.gaps += 1;
        while self.entries.get(self.start).is_some_and(|entry| entry.key == UNBOUND) {
            self.start += 1;
        }
    }

    /// It keeps room for as many entries as there were, and no more.
    pub fn clear(&mut self) {
        let mut entries = std::mem::take(&mut self.entries);
        let bucket_count = (2 * entries.len()).next_power_of_two().max(FEWEST_BUCKETS);
        entries.clear();
        *self = Index::new(entries, 0, vec![0; bucket_count]);
    }
}

#[cfg(test)]
mod tests {
    use super::super::hashing::hash_word;
    use super::*;

    /// Few hashes make long runs that wrap round the end.
    #[test]
    fn it_agrees_with_a_list_of_pairs() {
        for hashes in [3, 40, u64::MAX] {
            let (mut index, mut model) = (Index::default(), Vec::<(Value, Value)>::new());
            for step in 0..20_000_usize {
                let random = hash_word((step * step).into()) >> 32;
                let number = random % (10 + step as u64 % 5000 / 20);
                let key = Value::fixnum(number as i64);
                let hash = !(number % hashes).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let found = index.find(hash, |other| other == key);
                let expected = model.iter().position(|pair| pair.0 == key);
                assert_eq!(found.map(|it| index.value(it)), expected.map(|it| model[it].1));
                if let Some((position, place)) = found.zip(expected) {
                    index.remove(position);
                    model.remove(place);
                } else {
                    index.push(hash, key, step.into()).unwrap();
                    model.push((key, step.into()));
                }
                if step % 7001 == 0 {
                    index.clear();
                    model.clear();
                }
            }
            let pairs = index.live_entries().map(|entry| (entry.key, entry.value));
            assert_eq!(pairs.collect::<Vec<_>>(), model);
        }
    }
}
