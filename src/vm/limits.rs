//! Safe points, and the limits on the stack and the heap.

use super::Vm;
use crate::value::{Collection, Error, Heap, Request, Result, Value};

/// No frame has more registers than this.
const LARGEST_FRAME: usize = 1 << 16;
/// What handlers, cleanup forms and the prelude may use beyond the limits.
const SPARE_WORDS: usize = 1 << 17;
const SPARE_NESTING: usize = 400;

pub(super) struct Limits {
    stack_words: usize,
    is_using_spare_room: bool,
    is_odd_collection: bool,
    /// The next collection follows a refusal, so it lets some excess pass.
    is_forgiving: bool,
}

impl Limits {
    pub fn new(heap: &Heap) -> Limits {
        let stack_words = (heap.limit / 4 / size_of::<Value>()).max(2 * LARGEST_FRAME);
        Limits {
            stack_words,
            is_using_spare_room: false,
            is_odd_collection: false,
            is_forgiving: false,
        }
    }
}

impl Vm {
    /// Makes the stack at least `height` words long.
    #[inline(always)]
    pub(super) fn make_room(&mut self, height: usize) -> Result<()> {
        if height > self.stack.len() { self.grow_stack(height) } else { Ok(()) }
    }

    #[cold]
    fn grow_stack(&mut self, height: usize) -> Result<()> {
        if height > self.limits.stack_words {
            let error = Error::storage("The stack is exhausted: calls are nested too deeply.");
            return Err(error.with_help("look for a recursion that never reaches its base case"));
        }
        let length = (height + height / 4 + 1024).min(self.limits.stack_words);
        self.stack.resize(length, Value::fixnum(0));
        Ok(())
    }

    /// Runs `body` with higher limits, so that it can work at the point where they ran out.
    pub(super) fn with_spare_room<V>(&mut self, body: impl FnOnce(&mut Vm) -> V) -> V {
        if self.limits.is_using_spare_room {
            return body(self);
        }
        let usual = (self.limits.stack_words, self.heap.nesting_limit);
        (self.limits.stack_words, self.heap.nesting_limit) =
            (usual.0 + SPARE_WORDS, usual.1 + SPARE_NESTING);
        self.limits.is_using_spare_room = true;
        let result = body(self);
        self.limits.is_using_spare_room = false;
        (self.limits.stack_words, self.heap.nesting_limit) = usual;
        // Every frame that remains was made under the usual limit.
        self.stack.truncate(usual.0);
        result
    }

    /// Answers whatever wants the program's attention. Every live value is on the stack or rooted.
    #[inline]
    pub(super) fn safe_point(&mut self) -> Result<()> {
        if self.heap.attention.is_wanted() { self.attend() } else { Ok(()) }
    }

    #[cold]
    fn attend(&mut self) -> Result<()> {
        self.heap.check_for_stop()?;
        self.protect_frame();
        // Under stress the two kinds take turns, since each hides faults that the other shows.
        self.limits.is_odd_collection ^= true;
        let is_forced = self.settings.stress_collector && self.limits.is_odd_collection;
        let kind = if is_forced { Collection::Full } else { self.heap.collection_due() };
        self.collect(kind);
        if kind == Collection::Partial && self.heap.live_bytes() > self.heap.limit {
            self.collect_garbage();
        }
        let is_forgiving = std::mem::take(&mut self.limits.is_forgiving);
        let allowed = self.heap.limit + if is_forgiving { self.heap.limit / 2 } else { 0 };
        if self.heap.live_bytes() > allowed { Err(self.heap.exhausted()) } else { Ok(()) }
    }

    /// What a refused program has dropped must not count against its next request, and it must
    /// get the chance to drop the rest.
    pub(super) fn collect_after_refusal(&mut self) {
        self.limits.is_forgiving = true;
        self.heap.request_full_collection();
    }

    /// Collects now. A builtin that calls this must have rooted what it holds.
    pub fn collect_garbage(&mut self) {
        self.collect(Collection::Full);
    }

    fn collect(&mut self, kind: Collection) {
        self.heap.attention.take(Request::Collect);
        if self.stack.len() > 2 * (self.top + LARGEST_FRAME) {
            self.stack.truncate(self.top + LARGEST_FRAME);
            self.stack.shrink_to_fit();
        }
        // What is above the top is about to be freed, and must not be seen by a later frame.
        let (in_use, unused) = self.stack.split_at_mut(self.top);
        unused.fill(Value::fixnum(0));
        let mut roots: Vec<_> = in_use.iter().copied().filter(|value| !value.is_fixnum()).collect();
        roots.extend(self.dynamic.iter().flat_map(|entry| entry.held()));
        roots.extend(&self.values);
        roots.extend(self.signals.held());
        roots.extend(&self.heap.builtin_symbols);
        self.heap.collect(kind, roots);
        self.keep_stress();
    }

    pub(super) fn keep_stress(&self) {
        if self.settings.stress_collector {
            self.heap.attention.request(Request::Collect);
        }
    }
}
