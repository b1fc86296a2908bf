//! Stacks whose items are roots of a collection.

use std::ops::Deref;

use super::Collection;

/// A stack with a watermark: what lies under that has not changed since the last collection.
///
/// Machine code pushes and pops in place, so the length is a field of its own and `items` is all
/// the room that there is.
pub(crate) struct RootStack<Item> {
    items: Vec<Item>,
    pub length: usize,
    pub watermark: usize,
    /// The address and the length of `items`, for machine code to read.
    pub start: usize,
    pub room: usize,
}

impl<Item> Default for RootStack<Item> {
    fn default() -> Self {
        RootStack { items: Vec::new(), length: 0, watermark: 0, start: 0, room: 0 }
    }
}

impl<Item: Copy> RootStack<Item> {
    const LEAST_ROOM: usize = 32;

    #[inline(always)]
    pub fn push(&mut self, item: Item) {
        match self.items.get_mut(self.length) {
            Some(place) => *place = item,
            None => self.grow(item),
        }
        self.length += 1;
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, filler: Item) {
        self.room += self.room / 4 + Self::LEAST_ROOM;
        self.items.resize(self.room, filler);
        self.start = self.items.as_mut_ptr().expose_provenance();
    }

    #[inline(always)]
    pub fn push_all(&mut self, items: &[Item]) {
        items.iter().for_each(|&item| self.push(item));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Item> {
        let top = self.length.checked_sub(1)?;
        self.truncate(top);
        self.items.get(top).copied()
    }

    #[inline(always)]
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
        self.watermark = self.watermark.min(length);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    /// The items that a collection has to look at.
    pub fn unscanned(&mut self, kind: Collection) -> &[Item] {
        let watermark = std::mem::replace(&mut self.watermark, self.length);
        &self[if kind == Collection::Full { 0 } else { watermark }..]
    }
}

impl<Item> Deref for RootStack<Item> {
    type Target = [Item];

    #[inline(always)]
    fn deref(&self) -> &[Item] {
        &self.items[..self.length]
    }
}
