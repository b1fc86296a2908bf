//! The common case of a generic call: the method is in the cache, and takes over the frame.

use super::Vm;
use super::frame::Cursor;
use crate::value::Value;
use crate::value::bytecode::FRAME_HEADER;

impl Vm {
    /// Where to go on from `at`, in a generic function: just `at`, if its `cache` has no answer.
    #[inline(never)]
    pub(super) fn enter_method(&mut self, at: Cursor, cache: Value) -> Cursor {
        self.enter_cached(at, cache).unwrap_or(at)
    }

    #[inline(always)]
    fn enter_cached(&mut self, mut at: Cursor, cache: Value) -> Option<Cursor> {
        let own = self.heap.routines[at.routine()].entry;
        let count = (own.fixed_count < own.frame_size).then_some(own.fixed_count as usize)?;
        let (_, mut subtree) = self.heap.uncons(cache)?;
        for argument in FRAME_HEADER..FRAME_HEADER + count {
            subtree = self.heap.cache_branch(subtree, at.get(argument))?;
        }
        let (slot_index, method) = self.heap.uncons(subtree)?;
        if let Some(index) = slot_index.as_index() {
            // A reader takes the instance; a writer, the new value and then the instance.
            let instance = at.get(FRAME_HEADER + count - 1);
            if count == 2 {
                self.heap.set_slot(instance, index, at.get(FRAME_HEADER))?;
            }
            at.leave(self.heap.instance(instance)?.1.get(index)?.bound()?);
            self.values.count = 1;
            return Some(at);
        }
        let entry = self.heap.entry(method);
        (entry.fixed_count == own.fixed_count && at.has_room(&self.stack, 0, entry)).then(|| {
            at.replace(0, method, entry);
            at
        })
    }
}
