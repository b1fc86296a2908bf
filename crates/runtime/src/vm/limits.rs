//! Safe points, and the limits on the stack and the heap.

use super::{Event, Vm};
use crate::value::{
    Collection, Error, ErrorKind, Halt, Heap, Region, Request, Result, Roots, Value,
};

/// No frame has more registers than this.
const LARGEST_FRAME: usize = 1 << 16;
/// What handlers, cleanup forms and the prelude may use beyond the limits.
const SPARE_WORDS: usize = 1 << 17;
const SPARE_NESTING: usize = if cfg!(target_family = "wasm") { 50 } else { 400 };

#[derive(Default)]
pub(super) struct Limits {
    stack_words: usize,
    is_using_spare_room: bool,
    /// A cleanup form is running, perhaps just where the stack ran out.
    pub is_cleaning_up: bool,
    is_odd_collection: bool,
    /// The next collection follows a refusal, so it lets some excess pass.
    is_forgiving: bool,
}

impl Limits {
    /// The limits that go with the heap's, and a stack to suit.
    pub fn new(heap: &Heap) -> (Limits, Region) {
        let wanted = (heap.usage.limit / 4 / size_of::<Value>()).max(2 * LARGEST_FRAME);
        let stack = Region::reserve_up_to(wanted + 2 * SPARE_WORDS);
        let stack_words = stack.capacity().saturating_sub(2 * SPARE_WORDS);
        (Limits { stack_words, ..Limits::default() }, stack)
    }
}

impl Vm {
    /// Makes the stack at least `height` words long.
    #[inline(always)]
    pub(crate) fn make_room(&mut self, height: usize) -> Result<()> {
        if height > self.stack.len() { self.grow_stack(height) } else { Ok(()) }
    }

    #[cold]
    fn grow_stack(&mut self, height: usize) -> Result<()> {
        let most =
            self.limits.stack_words + if self.limits.is_cleaning_up { SPARE_WORDS } else { 0 };
        let length = (height + height / 4 + 1024).min(self.limits.stack_words).max(height);
        // The spare words are asked for in advance, so that a handler has them after a refusal.
        let spare = if self.limits.is_using_spare_room { 0 } else { SPARE_WORDS };
        if height > most || !self.stack.commit(length + spare) {
            let error = Error::storage("The stack is exhausted: calls are nested too deeply.");
            return Err(error.with_help("look for a recursion that never reaches its base case"));
        }
        self.stack.set_length(length);
        Ok(())
    }

    /// Takes back the room that cleanup forms had, when no frame is left.
    pub(crate) fn reset_stack(&mut self) {
        if self.position.next.is_null() && self.calls.suspensions.is_empty() {
            self.limits.is_cleaning_up = false;
            self.stack.set_length(0);
        }
    }

    /// Runs `body` with higher limits, so that it can work at the point where they ran out.
    pub fn with_spare_room<V>(&mut self, body: impl FnOnce(&mut Vm) -> V) -> V {
        if self.limits.is_using_spare_room {
            return body(self);
        }
        let length = self.stack.len();
        let usual = (self.limits.stack_words, self.heap.nesting.limit);
        (self.limits.stack_words, self.heap.nesting.limit) =
            (usual.0 + SPARE_WORDS, usual.1 + SPARE_NESTING);
        self.limits.is_using_spare_room = true;
        let result = body(self);
        self.limits.is_using_spare_room = false;
        (self.limits.stack_words, self.heap.nesting.limit) = usual;
        // Every frame that remains fitted before.
        self.stack.set_length(self.stack.len().min(usual.0).max(length));
        result
    }

    /// Handles the pending interrupts. Every live value is on the stack or rooted.
    #[inline]
    pub(crate) fn safe_point(&mut self) -> Result<()> {
        if self.heap.interrupts.are_pending() { self.handle_interrupts() } else { Ok(()) }
    }

    #[cold]
    fn handle_interrupts(&mut self) -> Result<()> {
        self.heap.check_for_stop()?;
        self.protect_frame();
        let is_paused = !self.is_autoloading() && self.heap.interrupts.take(Request::Pause);
        if is_paused && !self.notify(Event::Pause)? {
            return Err(ErrorKind::Stopping(Halt::Interrupt).into());
        }
        self.answer_alarm()?;
        if self.heap.interrupts.has(Request::Collect) { self.collect_on_request() } else { Ok(()) }
    }

    /// Makes the collection that is due, and enforces the heap's limit. It runs no Lisp code.
    pub(crate) fn collect_on_request(&mut self) -> Result<()> {
        self.protect_frame();
        // Under stress the two kinds take turns, since each hides faults that the other shows.
        self.limits.is_odd_collection ^= true;
        let is_forced = self.settings.stress_collector && self.limits.is_odd_collection;
        let kind = if is_forced { Collection::Full } else { self.heap.collection_due() };
        self.collect(kind, Roots::default());
        if kind == Collection::Partial && self.heap.live_bytes() > self.heap.usage.limit {
            self.collect_garbage();
        }
        let is_forgiving = std::mem::take(&mut self.limits.is_forgiving);
        let allowed =
            self.heap.usage.limit + if is_forgiving { self.heap.usage.limit / 2 } else { 0 };
        let is_crowded = std::mem::take(&mut self.heap.usage.is_crowded) && !is_forgiving;
        if is_crowded || self.heap.live_bytes() > allowed {
            Err(self.heap.exhausted())
        } else {
            Ok(())
        }
    }

    /// What a refused program has dropped must not count against its next request, and it must
    /// get the chance to drop the rest.
    pub(super) fn collect_after_refusal(&mut self) {
        (self.limits.is_forgiving, self.heap.usage.is_crowded) = (true, false);
        self.heap.request_full_collection();
    }
}
