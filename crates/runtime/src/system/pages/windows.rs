//! Addresses on Windows, which charges for memory when it is committed and not when it is used.

use std::cell::Cell;
use std::ptr;

use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_NOACCESS, PAGE_READWRITE, VirtualAlloc, VirtualFree,
};

const STEP: usize = 1 << 20;

/// The first `committed` of its `reserved` bytes can be used, and begin as zeros.
pub(crate) struct Pages {
    start: *mut u8,
    reserved: usize,
    committed: Cell<usize>,
}

impl Pages {
    pub fn reserve(bytes: usize) -> Option<Pages> {
        let reserved = bytes.max(1);
        // SAFETY: the system chooses the addresses, so nothing that is in use changes.
        let start = unsafe { VirtualAlloc(ptr::null(), reserved, MEM_RESERVE, PAGE_NOACCESS) };
        (!start.is_null()).then(|| Pages { start: start.cast(), reserved, committed: Cell::new(0) })
    }

    pub fn commit(&self, bytes: usize) -> bool {
        let committed = self.committed.get();
        if bytes > committed && bytes <= self.reserved {
            let end = bytes.next_multiple_of(STEP).min(self.reserved);
            let (from, size) = (self.start.wrapping_add(committed), end - committed);
            // SAFETY: the range is inside the reservation, and has not been committed.
            if !unsafe { VirtualAlloc(from.cast(), size, MEM_COMMIT, PAGE_READWRITE) }.is_null() {
                self.committed.set(end);
            }
        }
        bytes <= self.committed.get()
    }

    pub fn first(&mut self, bytes: usize) -> Option<*mut u8> {
        self.commit(bytes).then_some(self.start)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the start of a reservation that nothing else owns.
        unsafe { VirtualFree(self.start.cast(), 0, MEM_RELEASE) };
    }
}
