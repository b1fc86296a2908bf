//! Memory that grows in place, for the heap, its mark bits and the VM's stack.
//!
//! The one invariant, which the `unsafe` here rests on: `start` points to at least `length`
//! initialised words, which `memory` owns.

use std::ops::{Deref, DerefMut};

use super::Value;
use crate::system::pages::Pages;

/// Words that start as zeros. Except in a browser, `start` never changes.
pub struct Region {
    start: *mut Value,
    length: usize,
    /// The address after its last word, for machine code to read.
    pub end: usize,
    capacity: usize,
    memory: Option<Pages>,
}

impl Default for Region {
    fn default() -> Region {
        Region { start: std::ptr::dangling_mut(), length: 0, end: 0, capacity: 0, memory: None }
    }
}

impl Region {
    /// Sets aside addresses for `capacity` words, if the system allows. None is used yet.
    pub fn reserve(capacity: usize) -> Option<Region> {
        let memory = Some(Pages::reserve(capacity.checked_mul(size_of::<Value>())?)?);
        let mut region = Region { capacity, memory, ..Region::default() };
        region.set_length(0);
        Some(region)
    }

    /// The largest region, of at most `capacity` words, that the system allows.
    pub(crate) fn reserve_up_to(capacity: usize) -> Region {
        let mut sizes =
            std::iter::successors(Some(capacity), |&size| (size > 0).then(|| size / 8 * 7));
        sizes.find_map(Region::reserve).expect("the system has no memory at all")
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Asks the system for the memory of `length` words. If it agrees, `set_length` cannot fail.
    pub(crate) fn commit(&self, length: usize) -> bool {
        let memory = self.memory.as_ref().filter(|_| length <= self.capacity);
        memory.is_some_and(|memory| memory.commit(length * size_of::<Value>()))
    }

    pub(crate) fn set_length(&mut self, length: usize) {
        let memory = self.memory.as_mut().filter(|_| length <= self.capacity);
        let start = memory.and_then(|memory| memory.first(length * size_of::<Value>()));
        self.start = start.expect("the system has no more memory").cast();
        (self.length, self.end) = (length, self.start.wrapping_add(length).addr());
    }

    #[inline(always)]
    pub fn start(&self) -> *mut Value {
        self.start
    }
}

impl Deref for Region {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        // SAFETY: see the module's comment.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

impl DerefMut for Region {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Value] {
        // SAFETY: see the module's comment.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.length) }
    }
}
