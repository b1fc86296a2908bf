//! A tracing collector that moves nothing, with an explicit work list.
//!
//! Most collections are partial: they keep whatever the last one kept without visiting it, apart
//! from the places where the write barrier has seen a change.

use super::heap::MINIMUM_BUDGET;
use super::space::{GRANULE, HolePolicy};
use super::{Header, Heap, NIL, Owned, POISON, Request, Shape, Tag, Value, sym};

/// How many objects are fetched together.
const BATCH: usize = 32;
/// A cons that is this few words from the one in hand is likely to be in the cache.
const NEAR: usize = 16;
/// If less than one part in this many survives, filling short holes would save little memory.
const RARE_SURVIVAL: usize = 64;
/// How far the region may grow, beyond twice the live data, so that short holes need not be used.
const SLACK: usize = 8 * MINIMUM_BUDGET;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Partial,
    Full,
}

/// What a collection starts from.
#[derive(Default)]
pub struct Roots {
    pub values: Vec<Value>,
    /// The numbers of the code that is running.
    pub(crate) routines: Vec<u32>,
    /// Whether weak tables are to be passed by, and those that have been.
    pub(crate) clears_weak_tables: bool,
    pub(crate) weak_tables: Vec<Value>,
    /// What was live before.
    pub(crate) old_bytes: usize,
    /// The size of the stack, all of which a full collection has to go through.
    pub(crate) stack_bytes: usize,
    /// Every instance of the first class is to become one of the second. Usually both are NIL.
    pub(crate) reclassing: (Value, Value),
}

impl Heap {
    /// The kind of collection that should come next.
    pub(crate) fn collection_due(&self) -> Collection {
        if self.usage.live_bytes >= self.usage.full_threshold {
            Collection::Full
        } else {
            Collection::Partial
        }
    }

    pub fn request_full_collection(&mut self) {
        self.usage.full_threshold = 0;
        self.interrupts.request(Request::Collect);
    }

    /// Begins a collection. Until [`Heap::collect`] ends it, `work` may be marked as it grows.
    pub(crate) fn begin_collection(&mut self, kind: Collection, work: &mut Roots) {
        self.usage.lifetime_bytes = self.lifetime_bytes();
        work.old_bytes = self.usage.live_bytes;
        if kind == Collection::Full {
            self.forget_ages();
            work.clears_weak_tables = true;
            let known = (0..sym::KNOWN.len()).map(|slot| Value::tagged(Tag::Symbol, slot as u32));
            work.values.extend(known);
        } else {
            self.revisit_changes(work);
        }
    }

    /// Frees what neither the heap's own roots nor `work` can reach.
    pub fn collect(&mut self, kind: Collection, mut work: Roots) {
        if std::mem::take(&mut self.are_packages_changed) {
            work.values.extend(self.packages.iter().flat_map(|p| p.symbols()).map(|(s, _)| s));
        }
        work.values.extend(self.roots.unscanned(kind));
        work.values.extend(&self.builtin_symbols);
        work.values.push(Value::tagged(Tag::Cons, NIL.payload()));
        self.mark(&mut work);
        self.settle_weak_tables(&mut work);

        if kind == Collection::Full {
            self.sweep_assumptions();
        }
        self.origins.sweep(kind, |cons| self.space.old.get(cons / 2));
        self.space.sweep(kind, self.hole_policy(work.old_bytes));
        self.symbols.sweep(!self.space.is_stressed);
        self.routines.sweep(!self.space.is_stressed);
        self.owned.sweep(!self.space.is_stressed);

        // Where much survives, a larger nursery gives objects more time to die young.
        // That the library survives the first collection says nothing of the program.
        let survivors = self.usage.live_bytes.saturating_sub(work.old_bytes.max(MINIMUM_BUDGET));
        let wanted = (8 * survivors).max(self.usage.budget / 8 * 7);
        let nursery = wanted
            .clamp(self.usage.live_bytes / 16, MINIMUM_BUDGET * 2 + self.usage.live_bytes / 4);
        let headroom =
            self.usage.limit.saturating_sub(self.usage.live_bytes).max(self.usage.limit / 8);
        self.usage.allocated_bytes = 0;
        self.usage.budget = nursery.max(MINIMUM_BUDGET).min(headroom);
        if kind == Collection::Full {
            let cost = self.usage.live_bytes + 2 * work.stack_bytes;
            self.usage.full_threshold =
                self.usage.live_bytes + cost.max(4 * MINIMUM_BUDGET).min(headroom);
        }
    }

    /// Which holes to allocate from until the next collection, given what was live before this one.
    fn hole_policy(&self, old_bytes: usize) -> HolePolicy {
        let extent = self.space.words.len() * size_of::<Value>();
        let survivors = self.usage.live_bytes.saturating_sub(old_bytes);
        let is_mostly_garbage = survivors * RARE_SURVIVAL < self.usage.allocated_bytes;
        if extent > self.usage.limit / 8 {
            HolePolicy::Any
        } else if is_mostly_garbage && extent < 2 * self.usage.live_bytes + SLACK {
            HolePolicy::LongOnly
        } else {
            HolePolicy::Usual
        }
    }

    fn forget_ages(&mut self) {
        self.space.old.words_mut().fill(0);
        self.space.changed.clear();
        self.remembered.clear();
        self.symbols.make_all_young();
        self.routines.make_all_young();
        self.owned.make_all_young();
        (self.usage.live_bytes, self.are_packages_changed) = (self.lasting_bytes(), true);
    }

    /// Finds what old objects have come to hold.
    fn revisit_changes(&mut self, work: &mut Roots) {
        for granule in self.space.changed.drain(..) {
            self.space.old.set(granule as usize);
            work.values.extend(&self.space.words[granule as usize * 2..][..2]);
        }
        work.values.append(&mut self.remembered);
        let young = self.symbols.young.iter().map(|&slot| Value::tagged(Tag::Symbol, slot));
        work.values.extend(young.filter(|&symbol| self.symbol(symbol).package.is_true()));
        for number in std::mem::take(&mut self.symbols.changed) {
            self.keep_symbol(number as usize, work);
        }
        for number in std::mem::take(&mut self.routines.changed) {
            self.keep_routine(number as usize, work);
        }
        for number in std::mem::take(&mut self.owned.changed) {
            let owned = &self.owned[number as usize];
            if !owned.remembers_stores() {
                owned.trace(&mut work.values);
            }
            self.usage.live_bytes += self.owned.settle(number as usize, owned.bytes());
        }
    }

    /// Whether `value` is an object that no collection has kept yet.
    #[inline(always)]
    pub(crate) fn is_unmarked(&self, value: Value) -> bool {
        match value.bits() as u32 {
            _ if value.is_in_region() => !self.space.old.get(value.slot() / 2),
            tag if tag == Tag::Symbol as u32 => self.symbols.is_young(value.slot()),
            tag => tag == Tag::Owned as u32 && self.owned.is_young(value.slot()),
        }
    }

    /// In a large heap nearly every object misses the cache, so a batch is fetched before any of
    /// it is looked at. That lets the processor wait for all at once.
    pub fn mark(&mut self, work: &mut Roots) {
        let mut batch = [(POISON, POISON); BATCH];
        while !(work.values.is_empty() && work.routines.is_empty()) {
            while let Some(number) = work.routines.pop() {
                if self.routines.is_young(number as usize) {
                    self.keep_routine(number as usize, work);
                }
            }
            let mut count = 0;
            while let Some(value) = work.values.pop_if(|_| count < BATCH) {
                if value.is_in_region() {
                    if self.space.old.set(value.slot() / 2) {
                        batch[count] = (value, self.space.words[value.slot()]);
                        count += 1;
                    }
                } else if self.is_unmarked(value) {
                    self.keep_outside(value, work);
                }
            }
            for &(value, first) in &batch[..count] {
                assert!(first != POISON, "a freed object was still in use");
                match value.is_cons() {
                    true => self.keep_conses(value.slot(), &mut work.values),
                    false => self.keep_object(value.slot(), Header(first), work),
                }
            }
        }
    }

    #[inline(always)]
    fn keep_conses(&mut self, mut place: usize, pending: &mut Vec<Value>) {
        loop {
            self.usage.live_bytes += GRANULE;
            let (car, cdr) = (self.space.words[place], self.space.words[place + 1]);
            if car.may_be_freed() {
                pending.push(car);
            }
            if !cdr.is_cons() || cdr.slot().abs_diff(place) > NEAR || self.space.is_stressed {
                return pending.extend(cdr.may_be_freed().then_some(cdr));
            }
            place = cdr.slot();
            if !self.space.old.set(place / 2) {
                return;
            }
        }
    }

    #[inline(always)]
    fn keep_object(&mut self, place: usize, header: Header, work: &mut Roots) {
        self.space.old.set_all(place / 2..(place + header.size()) / 2);
        self.usage.live_bytes += header.size() * size_of::<Value>();
        let held = &self.space.words[place + 1..][..header.body().1];
        work.values.extend(held.iter().filter(|&&value| self.is_unmarked(value)));
        if header.is(Shape::Closure) {
            work.routines.push(header.extra() as u32);
        } else if header.is(Shape::Instance) {
            let mut class = Value::tagged(Tag::Owned, header.extra() as u32);
            if class == work.reclassing.0 {
                class = work.reclassing.1;
                self.space.words[place] =
                    Header::new(Shape::Instance, header.count(), class.slot()).0;
            }
            work.values.extend(self.is_unmarked(class).then_some(class));
        }
    }

    fn keep_outside(&mut self, value: Value, work: &mut Roots) {
        if value.is_symbol() {
            return self.keep_symbol(value.slot(), work);
        }
        self.usage.live_bytes += self.owned.settle(value.slot(), self.owned[value.slot()].bytes());
        match &self.owned[value.slot()] {
            Owned::Table(table) if work.clears_weak_tables && table.weakness.is_some() => {
                work.weak_tables.push(value);
            }
            owned => owned.trace(&mut work.values),
        }
    }

    fn keep_symbol(&mut self, number: usize, work: &mut Roots) {
        let symbol = &self.symbols[number];
        work.values.extend(symbol.held().into_iter().filter(|value| value.may_be_freed()));
        work.routines.extend(symbol.entry().routine());
        self.usage.live_bytes += self.symbols.settle(number, symbol.bytes());
    }

    fn keep_routine(&mut self, number: usize, work: &mut Roots) {
        let routine = &self.routines[number];
        routine.trace(work);
        self.usage.live_bytes += self.routines.settle(number, routine.bytes());
    }
}
