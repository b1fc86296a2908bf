//! Homes for what owns Rust memory. Each knows which of its items are young.

use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Age {
    /// The last collection kept it, and it has not changed since.
    Old,
    Changed,
    Young,
    Free,
}

pub struct Slot<Item> {
    pub item: Item,
    pub age: Age,
    /// Its size when a collection last looked.
    bytes: usize,
}

/// Numbered items. A freed one leaves its type's default behind.
#[derive(Default)]
pub struct Arena<Item> {
    pub slots: Vec<Slot<Item>>,
    /// The address of the first, and how many there are, for machine code to read.
    pub start: usize,
    pub count: usize,
    free: Vec<u32>,
    pub(super) young: Vec<u32>,
    pub(super) changed: Vec<u32>,
}

impl<Item: Default> Arena<Item> {
    /// The number that the next item will get.
    pub(crate) fn next_number(&self) -> u32 {
        self.free.last().copied().unwrap_or(self.slots.len() as u32)
    }

    pub fn insert(&mut self, item: Item) -> u32 {
        let (number, slot) = (self.next_number(), Slot { item, age: Age::Young, bytes: 0 });
        match self.free.pop() {
            Some(_) => self.slots[number as usize] = slot,
            None => self.slots.push(slot),
        }
        self.start = self.slots.as_mut_ptr().expose_provenance();
        self.count = self.slots.len();
        self.young.push(number);
        number
    }

    /// The write barrier: the next collection will look at the item again.
    #[inline(always)]
    pub fn change(&mut self, number: usize) -> &mut Item {
        let slot = &mut self.slots[number];
        debug_assert!(slot.age != Age::Free, "a freed object was used");
        if slot.age == Age::Old {
            std::hint::cold_path();
            slot.age = Age::Changed;
            self.changed.push(number as u32);
        }
        &mut slot.item
    }

    #[inline(always)]
    pub(crate) fn needs_no_barrier(&self, number: usize) -> bool {
        self.slots.get(number).is_some_and(|slot| slot.age != Age::Old)
    }

    pub fn is_in_use(&self, number: usize) -> bool {
        self.slots[number].age != Age::Free
    }

    pub fn items(&self) -> impl Iterator<Item = (usize, &Item)> {
        (0..).zip(&self.slots).filter(|(_, slot)| slot.age != Age::Free).map(|(n, s)| (n, &s.item))
    }

    #[inline(always)]
    pub(super) fn is_young(&self, number: usize) -> bool {
        matches!(self.slots[number].age, Age::Young | Age::Free)
    }

    /// Keeps an item, whose size is `bytes`, and returns how much that has grown.
    pub(super) fn settle(&mut self, number: usize, bytes: usize) -> usize {
        let slot = &mut self.slots[number];
        assert!(slot.age != Age::Free, "a freed object was still in use");
        slot.age = Age::Old;
        bytes.saturating_sub(std::mem::replace(&mut slot.bytes, bytes))
    }

    /// Begins a full collection.
    pub(super) fn make_all_young(&mut self) {
        self.changed.clear();
        for (number, slot) in (0..).zip(&mut self.slots) {
            if matches!(slot.age, Age::Old | Age::Changed) {
                (slot.age, slot.bytes) = (Age::Young, 0);
                self.young.push(number);
            }
        }
    }

    /// Frees the items that are still young.
    pub(super) fn sweep(&mut self, reuses_slots: bool) {
        for number in self.young.drain(..).rev() {
            let slot = &mut self.slots[number as usize];
            if slot.age == Age::Young {
                (slot.item, slot.age) = (Item::default(), Age::Free);
                self.free.extend(reuses_slots.then_some(number));
            }
        }
    }
}

impl<Item> Index<usize> for Arena<Item> {
    type Output = Item;

    #[inline(always)]
    fn index(&self, number: usize) -> &Item {
        debug_assert!(self.slots[number].age != Age::Free, "a freed object was used");
        &self.slots[number].item
    }
}
