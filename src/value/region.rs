//! Memory that grows in place, for the heap, its mark bits and the VM's stack.
//!
//! The one invariant, which the `unsafe` here rests on: `start` points to at least `length`
//! initialised words, which `memory` owns.

use std::ops::{Deref, DerefMut};

use super::Value;

/// Words that start as zeros. Except in a browser, `start` never changes.
pub(crate) struct Region {
    start: *mut Value,
    length: usize,
    /// The address after its last word, for machine code to read.
    pub end: usize,
    capacity: usize,
    #[cfg(unix)]
    memory: memmap2::MmapMut,
    #[cfg(windows)]
    memory: crate::system::native::pages::Pages,
    #[cfg(not(any(unix, windows)))]
    memory: Vec<Value>,
}

impl Region {
    /// Sets aside addresses for `capacity` words, if the system allows. None is used yet.
    #[cfg(unix)]
    pub fn reserve(capacity: usize) -> Option<Region> {
        let bytes = capacity.checked_mul(size_of::<Value>())?;
        let mut memory =
            memmap2::MmapOptions::new().len(bytes).no_reserve_swap().map_anon().ok()?;
        // Large pages save a big program its page faults, but would swell a small one.
        #[cfg(target_os = "linux")]
        if let Some(rest @ 1..) = bytes.checked_sub(16 << 20) {
            _ = memory.advise_range(memmap2::Advice::HugePage, bytes - rest, rest);
        }
        Some(Region { start: memory.as_mut_ptr().cast(), length: 0, end: 0, capacity, memory })
    }

    #[cfg(windows)]
    pub fn reserve(capacity: usize) -> Option<Region> {
        let bytes = capacity.checked_mul(size_of::<Value>())?;
        let memory = crate::system::native::pages::Pages::reserve(bytes)?;
        Some(Region { start: memory.start().cast(), length: 0, end: 0, capacity, memory })
    }

    #[cfg(not(any(unix, windows)))]
    pub fn reserve(capacity: usize) -> Option<Region> {
        let mut memory = Vec::new();
        Some(Region { start: memory.as_mut_ptr(), length: 0, end: 0, capacity, memory })
    }

    /// The largest region, of at most `capacity` words, that the system allows.
    pub fn reserve_up_to(capacity: usize) -> Region {
        let mut sizes =
            std::iter::successors(Some(capacity), |&size| (size > 0).then(|| size / 8 * 7));
        sizes.find_map(Region::reserve).expect("the system has no memory at all")
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn set_length(&mut self, length: usize) {
        assert!(length <= self.capacity, "the system has no more memory");
        #[cfg(windows)]
        assert!(self.memory.commit(length * size_of::<Value>()), "the system has no more memory");
        #[cfg(not(any(unix, windows)))]
        {
            self.memory.resize(length, Value::fixnum(0));
            self.start = self.memory.as_mut_ptr();
        }
        #[cfg(not(windows))]
        debug_assert!(length * size_of::<Value>() <= size_of_val(&self.memory[..]));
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
