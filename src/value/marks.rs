//! The collector's mark bits, and the arena that reuses the slots they leave clear.

use std::ops::{Index, IndexMut, Range};

use super::{Tag, Value};

#[derive(Default)]
pub(super) struct Marks(Vec<u64>);

impl Marks {
    /// Clears every mark, and makes room for `count` of them.
    pub fn reset(&mut self, count: usize) {
        self.0.clear();
        self.grow(count);
    }

    pub fn grow(&mut self, count: usize) {
        self.0.resize(count.div_ceil(64), 0);
    }

    pub fn copy_from(&mut self, other: &Marks) {
        self.0.clone_from(&other.0);
    }

    pub fn clear(&mut self, index: usize) {
        self.0[index / 64] &= !(1 << (index % 64));
    }

    /// Sets a mark, and says whether it was clear.
    #[inline(always)]
    pub fn set(&mut self, index: usize) -> bool {
        let (word, bit) = (&mut self.0[index / 64], 1 << (index % 64));
        let was_clear = *word & bit == 0;
        *word |= bit;
        was_clear
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> bool {
        self.0.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The next run of clear marks at or after `from`, cut to about `longest`.
    pub fn next_clear_run(&self, from: usize, longest: usize) -> Option<Range<usize>> {
        let mut word = from / 64;
        let mut clear = !*self.0.get(word)? & (u64::MAX << (from % 64));
        while clear == 0 {
            word += 1;
            clear = !*self.0.get(word)?;
        }
        let offset = clear.trailing_zeros() as usize;
        let start = word * 64 + offset;
        let mut end = start + (clear >> offset).trailing_ones() as usize;
        while end.is_multiple_of(64) && end - start < longest && self.0.get(end / 64) == Some(&0) {
            end += 64;
        }
        Some(start..end)
    }
}

/// Slots for one kind of object, with a list of the free ones.
pub(super) struct Arena<Item> {
    items: Vec<Item>,
    free: Vec<u32>,
    pub marks: Marks,
}

impl<Item> Arena<Item> {
    pub fn with_capacity(capacity: usize) -> Self {
        Arena { items: Vec::with_capacity(capacity), free: Vec::new(), marks: Marks::default() }
    }

    #[inline]
    pub fn insert(&mut self, item: Item) -> u32 {
        if let Some(slot) = self.free.pop() {
            self.items[slot as usize] = item;
            return slot;
        }
        self.items.push(item);
        self.items.len() as u32 - 1
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.items.iter_mut()
    }

    /// The items that the last collection kept, as values with `tag`.
    pub fn survivors(&self, tag: Tag) -> impl Iterator<Item = Value> {
        let slots =
            (0..self.items.len().min(self.marks.0.len() * 64)).filter(|&slot| self.marks.get(slot));
        slots.map(move |slot| Value::tagged(tag, slot as u32))
    }

    pub fn keep_marks(&mut self) {
        self.marks.grow(self.items.len());
    }

    pub fn clear_marks(&mut self) {
        self.marks.reset(self.items.len());
    }

    /// Frees the slot of every unmarked item, and leaves `vacant()` in it.
    ///
    /// An item that `may_linger` is dropped only when its slot is reused, or by the next sweep.
    /// Freeing and allocating then take turns, which suits the system's allocator far better than
    /// thousands of frees in a row.
    pub fn sweep(&mut self, vacant: impl Fn() -> Item, may_linger: impl Fn(&Item) -> bool) {
        // Free slots are handed out from the lowest up.
        let lately_used = self.free.last().map_or(self.items.len(), |&slot| slot as usize);
        self.free.drain(..).for_each(|slot| self.items[slot as usize] = vacant());
        let in_use = (0..self.items.len()).rfind(|&slot| self.marks.get(slot));
        self.items.truncate(in_use.map_or(0, |last| last + 1).max(lately_used));
        for (slot, item) in self.items.iter_mut().enumerate().rev() {
            if !self.marks.get(slot) {
                if !may_linger(item) {
                    *item = vacant();
                }
                self.free.push(slot as u32);
            }
        }
    }
}

impl<Item> Index<usize> for Arena<Item> {
    type Output = Item;

    #[inline(always)]
    fn index(&self, slot: usize) -> &Item {
        &self.items[slot]
    }
}

impl<Item> IndexMut<usize> for Arena<Item> {
    #[inline(always)]
    fn index_mut(&mut self, slot: usize) -> &mut Item {
        &mut self.items[slot]
    }
}
