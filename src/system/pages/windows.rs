//! Addresses on Windows, which charges for memory when it is committed and not when it is used.

use std::ptr;

use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_NOACCESS, PAGE_READWRITE, VirtualAlloc, VirtualFree,
};

const STEP: usize = 1 << 20;

/// The first `committed` of its `reserved` bytes can be used, and begin as zeros.
pub(crate) struct Pages {
    start: *mut u8,
    reserved: usize,
    committed: usize,
}

impl Pages {
    pub fn reserve(bytes: usize) -> Option<Pages> {
        let reserved = bytes.max(1);
        // SAFETY: the system chooses the addresses, so nothing that is in use changes.
        let start = unsafe { VirtualAlloc(ptr::null(), reserved, MEM_RESERVE, PAGE_NOACCESS) };
        (!start.is_null()).then(|| Pages { start: start.cast(), reserved, committed: 0 })
    }

    pub fn commit(&mut self, bytes: usize) -> Option<*mut u8> {
        if bytes > self.committed && bytes <= self.reserved {
            let end = bytes.next_multiple_of(STEP).min(self.reserved);
            let (from, size) = (self.start.wrapping_add(self.committed), end - self.committed);
            // SAFETY: the range is inside the reservation, and has not been committed.
            if !unsafe { VirtualAlloc(from.cast(), size, MEM_COMMIT, PAGE_READWRITE) }.is_null() {
                self.committed = end;
            }
        }
        (bytes <= self.committed).then_some(self.start)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the start of a reservation that nothing else owns.
        unsafe { VirtualFree(self.start.cast(), 0, MEM_RELEASE) };
    }
}
