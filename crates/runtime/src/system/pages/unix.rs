//! Addresses on Unix, where a page costs nothing until it is used.

pub(crate) struct Pages(memmap2::MmapMut);

impl Pages {
    pub fn reserve(bytes: usize) -> Option<Pages> {
        let memory = memmap2::MmapOptions::new().len(bytes).no_reserve_swap().map_anon().ok()?;
        // Large pages save a big program its page faults, but would swell a small one.
        #[cfg(target_os = "linux")]
        if let Some(rest @ 1..) = bytes.checked_sub(16 << 20) {
            _ = memory.advise_range(memmap2::Advice::HugePage, bytes - rest, rest);
        }
        Some(Pages(memory))
    }

    pub fn commit(&self, bytes: usize) -> bool {
        bytes <= self.0.len()
    }

    pub fn first(&mut self, bytes: usize) -> Option<*mut u8> {
        (bytes <= self.0.len()).then(|| self.0.as_mut_ptr())
    }
}
