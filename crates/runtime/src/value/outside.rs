//! Memory that no object owns, but that a program can grow, and so counts against the limit.

use std::cell::Cell;
use std::rc::Rc;

use super::{Heap, Package, Request, Result, Source, Value};

impl Heap {
    /// Counts memory that a package or a source has just taken. A full collection counts again.
    pub fn charge_lasting(&mut self, bytes: usize) {
        self.usage.live_bytes += bytes;
        if self.usage.live_bytes > self.usage.full_threshold.max(self.usage.budget) {
            self.interrupts.request(Request::Collect);
        }
    }

    pub(super) fn lasting_bytes(&self) -> usize {
        let sources = self.sources().map(Source::bytes).chain([self.origins.atom_bytes()]);
        self.packages.iter().map(Package::bytes).chain(sources).sum()
    }
}

impl Package {
    /// What each symbol that is present takes, in a table that is half full.
    pub const ENTRY_BYTES: usize = 8 * size_of::<Value>();

    pub fn bytes(&self) -> usize {
        let texts = self.names.iter().chain(&self.documentation);
        let texts = texts.chain(self.local_nicknames.iter().map(|(name, _)| name));
        size_of::<Package>()
            + texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
            + self.present.capacity() * Package::ENTRY_BYTES / 2
            + (self.uses.capacity() + self.shadowing.capacity()) * size_of::<Value>()
    }
}

impl Source {
    pub(super) fn bytes(&self) -> usize {
        let copied = if let std::borrow::Cow::Owned(text) = &self.text { text.len() } else { 0 };
        size_of::<Source>() + self.name.len() + copied
    }
}

/// The working memory of one call of the reader, the printer or `format`, counted until this is
/// dropped. Such calls nest, so a bound on each would bound nothing.
#[derive(Default)]
pub struct ScratchMemory {
    bytes: usize,
    /// How much of that is in `total`, which is the heap's.
    counted: usize,
    total: Option<Rc<Cell<usize>>>,
}

impl ScratchMemory {
    /// The limit on nesting allows for this much at each level.
    const UNCOUNTED: usize = 512;

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn resize(&mut self, heap: &Heap, bytes: usize) -> Result<()> {
        self.bytes = bytes;
        if bytes.abs_diff(self.counted) > ScratchMemory::UNCOUNTED {
            self.count(heap)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn count(&mut self, heap: &Heap) -> Result<()> {
        let total = self.total.get_or_insert_with(|| heap.usage.scratch_bytes.clone());
        let wanted = (total.get() - self.counted).saturating_add(self.bytes);
        if let Some(more) = self.bytes.checked_sub(self.counted) {
            // A handler runs while the outer calls still hold theirs, and it needs room.
            if wanted > heap.usage.limit / 2 {
                return Err(heap.exhausted());
            }
            heap.reserve(more / size_of::<Value>())?;
        }
        total.set(wanted);
        self.counted = self.bytes;
        Ok(())
    }
}

impl Drop for ScratchMemory {
    fn drop(&mut self) {
        self.total.iter().for_each(|total| total.set(total.get() - self.counted));
    }
}
