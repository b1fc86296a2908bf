//! The heap, and allocation from it. Allocation never collects: it only asks for a collection.

use std::rc::Rc;

use super::arena::Arena;
use super::assumptions::Assumptions;
use super::bytecode::Routine;
use super::root_stack::RootStack;
use super::source::Origins;
use super::space::{LARGEST_SMALL, Run, Space};
use super::{
    Debugging, Error, ErrorKind, Halt, Header, Interrupts, NIL, Owned, POISON, Package, Request,
    Result, Source, Symbol, Tag, Value,
};

pub(super) const MIB: usize = 1 << 20;
/// The least allocation between two collections. It fits in a processor's cache.
pub(super) const MINIMUM_BUDGET: usize = MIB;
/// A browser's own stack is small, and cannot grow.
const MOST_LEVELS: usize = if cfg!(target_family = "wasm") { 300 } else { 250_000 };
const FEWEST_LEVELS: usize = if cfg!(target_family = "wasm") { MOST_LEVELS } else { 2_000 };

#[derive(Default)]
pub struct Heap {
    pub(crate) space: Space,
    pub(crate) symbols: Arena<Symbol>,
    pub(crate) routines: Arena<Routine>,
    pub(crate) owned: Arena<Owned>,
    pub(super) packages: Vec<Package>,
    pub(super) are_packages_changed: bool,
    /// The symbol that each builtin was declared under.
    pub(crate) builtin_symbols: Vec<Value>,
    pub(super) sources: Vec<Rc<Source>>,
    pub(super) origins: Origins,
    /// Values that Rust code holds while Lisp code runs.
    pub(super) roots: RootStack<Value>,
    /// What has been put in old tables and queues, which are too large to look through each time.
    pub(super) remembered: Vec<Value>,
    pub(crate) usage: Usage,
    pub(crate) nesting: Nesting,
    pub(crate) modes: Modes,
    pub(crate) interrupts: Interrupts,
    pub(crate) assumptions: Assumptions,
}

/// The counts of bytes that decide when to collect, and when to refuse.
#[derive(Default)]
pub(crate) struct Usage {
    /// The most live data allowed.
    pub limit: usize,
    pub(super) live_bytes: usize,
    /// The value of `live_bytes` at which a full collection is due.
    pub(super) full_threshold: usize,
    pub(super) allocated_bytes: usize,
    /// The value of `allocated_bytes` at which the next collection is due.
    pub(super) budget: usize,
    /// The sum of every `ScratchMemory`.
    pub(super) scratch_bytes: Rc<std::cell::Cell<usize>>,
    pub(super) lifetime_bytes: usize,
    /// The region has been filled, though perhaps with gaps.
    pub is_crowded: bool,
}

/// How deep Rust code has recursed, through calls back into Lisp or over nested data.
#[derive(Default)]
pub(crate) struct Nesting {
    pub(super) depth: usize,
    pub limit: usize,
}

/// The settings that matter to code which is given only the heap.
#[derive(Default)]
pub(crate) struct Modes {
    pub follows_clisp: bool,
    /// `--dialect sbcl` was given, so a store that SBCL refuses is refused.
    pub follows_sbcl: bool,
    pub debugging: Debugging,
    /// What each `Heat` starts with; `None` if there is no native tier, and so no `Heat`.
    pub countdown: Option<u16>,
    /// The machine code of every routine that has none of its own.
    pub interpreter_entry: usize,
    pub(super) has_own_hash_tests: bool,
}

impl Heap {
    /// Under stress, whatever is freed is poisoned, so that any use of it fails.
    pub fn new(wanted: usize, is_stressed: bool) -> Heap {
        let (mut space, limit) = Space::new(wanted);
        // Where addresses are short, the machine's stack must fit even if each level is large.
        let level_bytes = if limit < wanted { 16 << 10 } else { 2 << 10 };
        space.is_stressed = is_stressed;
        // A level takes under 1 KiB of Rust stack, which counts towards the process's size.
        let most_levels = (limit / level_bytes).clamp(FEWEST_LEVELS, MOST_LEVELS);
        let usage = Usage { limit, budget: MINIMUM_BUDGET.min(limit / 4), ..Usage::default() };
        let nesting = Nesting { depth: 0, limit: most_levels };
        let mut heap = Heap { space, usage, nesting, ..Heap::default() };
        // Untouched capacity costs nothing, and saves copying as start-up goes on.
        heap.symbols.slots.reserve(1 << 13);
        heap.add_source(Source { name: "prelude".into(), text: "".into(), is_library: true });
        // NIL's payload leads to this, so machine code takes its car and cdr like any list's.
        heap.cons(NIL, NIL);
        heap.create_standard_packages();
        heap
    }

    /// The most live data allowed, in bytes.
    pub fn limit(&self) -> usize {
        self.usage.limit
    }

    /// Whether CLISP is followed where it and SBCL conflict.
    #[inline]
    pub fn follows_clisp(&self) -> bool {
        self.modes.follows_clisp
    }

    pub fn debugging(&self) -> Debugging {
        self.modes.debugging
    }

    pub fn set_debugging(&mut self, debugging: Debugging) {
        self.modes.debugging = debugging;
    }

    #[inline]
    pub fn interrupts(&self) -> &Interrupts {
        &self.interrupts
    }

    #[inline(always)]
    pub fn cons(&mut self, car: Value, cdr: Value) -> Value {
        if self.space.conses.next == self.space.conses.end {
            self.space.conses = self.claim(2);
        }
        let place = self.space.conses.next;
        self.space.conses.next += 2;
        self.space.words[place..place + 2].copy_from_slice(&[car, cdr]);
        Value::tagged(Tag::Cons, place as u32)
    }

    /// The place of a new object, and its words after the header, which the caller must fill.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, header: Header) -> (u32, &mut [Value]) {
        let (body, mut place) = (header.body().0, self.space.objects.next);
        let size = Header::size_with_body(body);
        if place + size <= self.space.objects.end {
            self.space.objects.next += size;
        } else {
            let run = self.claim(size);
            place = run.next;
            if size <= LARGEST_SMALL {
                self.space.objects = Run { next: place + size, ..run };
            }
        }
        let words = &mut self.space.words[place..place + size];
        (words[size - 1], words[0]) = (Value::fixnum(0), header.0);
        (place as u32, &mut words[1..=body])
    }

    /// A new object whose words after the header are `body`.
    #[inline(always)]
    pub(crate) fn new_object(&mut self, header: Header, body: &[Value]) -> Value {
        let (place, words) = self.allocate(header);
        words.copy_from_slice(body);
        Value::tagged(Tag::Object, place)
    }

    /// A fresh run of at least `size` words.
    #[cold]
    #[inline(never)]
    pub(crate) fn claim(&mut self, size: usize) -> Run {
        let run = self.space.claim(size);
        self.charge((run.end - run.next) * size_of::<Value>());
        if !self.space.may_reach(run.end) {
            self.usage.is_crowded = true;
            self.request_full_collection();
        }
        run
    }

    /// The header of a value that has one, other than a closure.
    #[inline(always)]
    pub fn header(&self, value: Value) -> Option<Header> {
        value.has_tag(Tag::Object).then(|| self.space.words.get(value.slot()))?.copied().map(Header)
    }

    /// The `count` words after an object's header.
    #[inline(always)]
    pub(super) fn body(&self, object: Value, count: usize) -> &[Value] {
        &self.space.words[object.slot() + 1..object.slot() + 1 + count]
    }

    /// The car and cdr of a cons; `None` for anything else, NIL too.
    #[inline(always)]
    pub fn uncons(&self, value: Value) -> Option<(Value, Value)> {
        if !value.is_cons() {
            return None;
        }
        let &[car, cdr] = self.space.words.get(value.slot()..value.slot() + 2)? else {
            return None;
        };
        debug_assert!(car != POISON, "a freed cons was used");
        Some((car, cdr))
    }

    /// A list with more conses than this is circular.
    #[inline(always)]
    pub(super) fn most_conses(&self) -> usize {
        self.space.words.len() / 2
    }

    /// Sets the car of a cons, or says that it is not one.
    #[inline(always)]
    pub(crate) fn try_set_car(&mut self, cons: Value, car: Value) -> bool {
        self.uncons(cons).map(|_| self.space.store(cons.slot(), car)).is_some()
    }

    #[inline(always)]
    pub fn try_set_cdr(&mut self, cons: Value, cdr: Value) -> bool {
        self.uncons(cons).map(|_| self.space.store(cons.slot() + 1, cdr)).is_some()
    }

    #[inline(always)]
    pub fn set_car(&mut self, cons: Value, car: Value) -> Result<()> {
        if self.try_set_car(cons, car) { Ok(()) } else { Err(Error::wrong_type(cons, "cons")) }
    }

    #[inline(always)]
    pub fn set_cdr(&mut self, cons: Value, cdr: Value) -> Result<()> {
        if self.try_set_cdr(cons, cdr) { Ok(()) } else { Err(Error::wrong_type(cons, "cons")) }
    }

    /// Counts memory that an object has just taken, towards the next collection.
    #[inline]
    pub fn charge(&mut self, bytes: usize) {
        self.usage.allocated_bytes += bytes;
        if self.usage.allocated_bytes > self.usage.budget {
            self.interrupts.request(Request::Collect);
        }
    }

    /// Refuses, before any is taken, room for `count` values that the heap could not hold.
    #[inline]
    pub fn reserve(&self, count: usize) -> Result<()> {
        let bytes = count.saturating_mul(size_of::<Value>());
        let in_use =
            self.usage.live_bytes + self.usage.allocated_bytes + self.usage.scratch_bytes.get();
        // Some of what is in use may be garbage, so only a clear excess is refused here.
        let is_excess =
            bytes > self.usage.limit || in_use + bytes > self.usage.limit + self.usage.limit / 2;
        if is_excess
            || self.usage.is_crowded
            || (count > LARGEST_SMALL && !self.space.has_room(count))
        {
            return Err(self.exhausted());
        }
        Ok(())
    }

    #[cold]
    pub fn exhausted(&self) -> Error {
        let limit = self.usage.limit / MIB;
        Error::storage(format!("The heap is exhausted: its limit is {limit} MiB (--max-heap)."))
            .with_help("if the program is meant to hold this much, raise the limit with --max-heap")
    }

    /// Lets Ctrl-C, the time limit and the heap limit reach into a long builtin. Never collects.
    #[inline(always)]
    pub fn poll(&self) -> Result<()> {
        if self.interrupts.are_pending() { self.answer_requests() } else { Ok(()) }
    }

    #[cold]
    fn answer_requests(&self) -> Result<()> {
        self.check_for_stop()?;
        self.reserve(0)
    }

    pub fn check_for_stop(&self) -> Result<()> {
        if self.interrupts.take(Request::Timeout) {
            Err(ErrorKind::Stopping(Halt::Timeout).into())
        } else if self.interrupts.take(Request::Interrupt) {
            Err(ErrorKind::Stopping(Halt::Interrupt).into())
        } else {
            Ok(())
        }
    }

    /// Keeps `value` alive until the running builtin returns.
    #[inline]
    pub fn root(&mut self, value: Value) -> Value {
        self.roots.push(value);
        value
    }

    #[inline]
    pub fn root_all(&mut self, values: &[Value]) {
        self.roots.push_all(values);
    }

    #[inline(always)]
    pub fn roots(&self) -> &[Value] {
        &self.roots
    }

    /// A mark to give to [`Heap::release_roots`].
    #[inline(always)]
    pub fn root_count(&self) -> usize {
        self.roots.len()
    }

    /// Forgets the roots made since [`Heap::root_count`] returned `mark`.
    #[inline(always)]
    pub fn release_roots(&mut self, mark: usize) {
        self.roots.truncate(mark);
    }

    /// The bytes that the last collection kept.
    pub fn live_bytes(&self) -> usize {
        self.usage.live_bytes
    }

    /// The bytes allocated since the heap was made.
    pub fn lifetime_bytes(&self) -> usize {
        let unused = [self.space.conses, self.space.objects].map(|run| run.end - run.next);
        self.usage.lifetime_bytes + self.usage.allocated_bytes
            - (unused[0] + unused[1]) * size_of::<Value>()
    }
}
