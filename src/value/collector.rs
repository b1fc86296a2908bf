//! A tracing, non-moving collector with an explicit work list.
//!
//! Most collections are partial: they keep whatever the last one kept. Its closures, which never
//! change, are not visited again, nor are its conses unless they were changed. Its symbols and
//! other objects are, since nothing notes a change to those.

use std::rc::Rc;

use smallvec::SmallVec;

use super::bytecode::Code;
use super::heap::{Cons, MINIMUM_BUDGET};
use super::marks::Marks;
use super::{Closure, Heap, Object, Request, Symbol, Tag, Value, sym};

/// How many conses are fetched together.
const BATCH: usize = 32;
/// A cons that is this few slots from the one in hand is likely to be in the cache.
const NEAR: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collection {
    Partial,
    Full,
}

impl Heap {
    /// The kind of collection that should come next.
    pub fn collection_due(&self) -> Collection {
        if self.live_bytes >= self.full_threshold { Collection::Full } else { Collection::Partial }
    }

    pub fn request_full_collection(&mut self) {
        self.full_threshold = 0;
        self.attention.request(Request::Collect);
    }

    /// Frees what neither the heap's own roots nor `pending` can reach.
    pub fn collect(&mut self, kind: Collection, mut pending: Vec<Value>) {
        if kind == Collection::Full {
            self.cons_marks.reset(self.conses.len());
            self.closures.clear_marks();
            self.symbols.clear_marks();
            self.settled_bytes = 0;
        } else {
            self.cons_marks.grow(self.conses.len());
            self.closures.keep_marks();
            self.symbols.keep_marks();
            let changed = self.changed_conses.iter().map(|&slot| self.conses[slot as usize]);
            pending.extend(changed.flat_map(|cons| [cons.car, cons.cdr]));
            pending.extend(self.objects.survivors(Tag::Object));
            for symbol in self.symbols.survivors(Tag::Symbol) {
                pending
                    .extend(self.symbol(symbol).held().into_iter().filter(|&v| self.may_be_new(v)));
            }
        }
        self.changed_conses.clear();
        self.objects.clear_marks();

        pending.extend(&self.roots);
        let known = (0..sym::KNOWN.len()).map(|slot| Value::tagged(Tag::Symbol, slot as u32));
        let interned = self.packages.iter().flat_map(|package| package.symbols()).map(|(s, _)| s);
        pending
            .extend(known.chain(interned).filter(|symbol| !self.symbols.marks.get(symbol.slot())));
        let other_bytes = self.mark(pending) + self.settled_bytes;
        self.sweep();

        let cons_bytes = self.cons_marks.count() * size_of::<Cons>();
        self.live_bytes = other_bytes + cons_bytes;
        self.lifetime_bytes += std::mem::take(&mut self.allocated_bytes);
        // Each kind waits for allocation in proportion to what it has to visit.
        let headroom = self.limit.saturating_sub(self.live_bytes).max(self.limit / 8);
        self.budget = (other_bytes + cons_bytes / 16).max(MINIMUM_BUDGET).min(headroom);
        if kind == Collection::Full {
            self.full_threshold =
                self.live_bytes + self.live_bytes.max(4 * MINIMUM_BUDGET).min(headroom);
        }
    }

    #[inline(always)]
    fn may_be_new(&self, value: Value) -> bool {
        let is_marked = |tag, marks: &Marks| value.has_tag(tag) && marks.get(value.slot());
        may_be_freed(&value)
            && !is_marked(Tag::Cons, &self.cons_marks)
            && !is_marked(Tag::Symbol, &self.symbols.marks)
            && !is_marked(Tag::Closure, &self.closures.marks)
    }

    /// Marks all that `pending` reaches, and returns the size of the objects among it.
    fn mark(&mut self, mut pending: Vec<Value>) -> usize {
        let mut bytes = 0;
        let mut traced_code = foldhash::HashSet::default();
        let mut unread = Vec::new();
        while !(pending.is_empty() && unread.is_empty()) {
            let Some(value) = pending.pop_if(|_| unread.len() < BATCH) else {
                self.read_conses(&mut unread, &mut pending);
                continue;
            };
            let slot = value.slot();
            match value.tag() {
                Some(Tag::Cons) if self.cons_marks.set(slot) => unread.push(slot),
                Some(Tag::Object) if self.objects.marks.set(slot) => {
                    bytes += self.objects[slot].bytes();
                    self.objects[slot].trace(&mut pending);
                }
                Some(Tag::Symbol) if self.symbols.marks.set(slot) => {
                    self.settled_bytes += Symbol::bytes(&self.symbols[slot].name);
                    pending.extend(self.symbols[slot].held().into_iter().filter(may_be_freed));
                }
                Some(Tag::Closure) if self.closures.marks.set(slot) => {
                    let Closure { code, captured, .. } = &self.closures[slot];
                    self.settled_bytes +=
                        size_of::<Closure>() + captured.len() * size_of::<Value>();
                    pending.extend(captured);
                    if traced_code.insert(Rc::as_ptr(code)) {
                        self.settled_bytes += code.bytes();
                        pending.extend(code.held());
                    }
                }
                _ => {}
            }
        }
        bytes
    }

    /// Marks what some of the `unread` conses hold. In a large heap nearly every cons misses the
    /// cache, and fetching a batch before looking at any lets the processor wait for all at once.
    #[inline(always)]
    fn read_conses(&mut self, unread: &mut Vec<usize>, pending: &mut Vec<Value>) {
        let first = unread.len().saturating_sub(BATCH);
        let mut batch = SmallVec::<[(usize, Cons); BATCH]>::new();
        batch.extend(unread.drain(first..).map(|slot| (slot, self.conses[slot])));
        for &(mut slot, Cons { mut car, mut cdr }) in &batch {
            loop {
                self.reach(car, unread, pending);
                if !cdr.is_cons() || cdr.slot().abs_diff(slot) > NEAR {
                    break self.reach(cdr, unread, pending);
                }
                slot = cdr.slot();
                if !self.cons_marks.set(slot) {
                    break;
                }
                Cons { car, cdr } = self.conses[slot];
            }
        }
    }

    #[inline(always)]
    fn reach(&mut self, value: Value, unread: &mut Vec<usize>, pending: &mut Vec<Value>) {
        let slot = value.slot();
        if value.is_cons() {
            if self.cons_marks.set(slot) {
                unread.push(slot);
            }
        } else if may_be_freed(&value) && !(value.is_symbol() && self.symbols.marks.get(slot)) {
            pending.push(value);
        }
    }

    fn sweep(&mut self) {
        self.free_conses = 0..0;
        self.settled_conses.copy_from(&self.cons_marks);
        self.origins.retain(|&slot, _| self.cons_marks.get(slot as usize));
        self.objects.sweep(|| Object::Vacant, Object::is_small_data);
        let no_name: Rc<str> = Rc::from("");
        self.symbols.sweep(|| Symbol::new(no_name.clone()), |_| false);
        let no_code = Rc::new(Code::vacant());
        self.closures.sweep(|| Closure::new(no_code.clone(), Default::default()), |_| true);
    }
}

#[inline(always)]
fn may_be_freed(value: &Value) -> bool {
    !value.is_fixnum() && !value.is_nil() && value.bits() as u32 <= Tag::Closure as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::NIL;

    #[test]
    fn a_cycle_is_freed_and_its_conses_are_reused() {
        let mut heap = Heap::new(64 << 20);
        let kept = heap.list(&[Value::fixnum(1), Value::fixnum(2)]);
        heap.collect(Collection::Full, vec![kept]);
        let baseline = heap.live_bytes();

        let cycle = heap.cons(NIL, NIL);
        heap.set_cdr(cycle, cycle).unwrap();
        heap.collect(Collection::Full, vec![kept, cycle]);
        assert_eq!(heap.live_bytes(), baseline + size_of::<Cons>());
        heap.collect(Collection::Full, vec![kept]);
        assert_eq!(heap.live_bytes(), baseline);

        assert_eq!(heap.cons(NIL, NIL), cycle);
        assert_eq!(heap.to_vec(kept).unwrap(), [Value::fixnum(1), Value::fixnum(2)]);
    }

    #[test]
    fn a_partial_collection_keeps_what_an_old_cons_has_come_to_hold() {
        let mut heap = Heap::new(64 << 20);
        let old = heap.cons(NIL, NIL);
        heap.collect(Collection::Full, vec![old]);
        let (young, garbage) = (heap.cons(NIL, NIL), heap.cons(NIL, NIL));
        heap.set_cdr(old, young).unwrap();
        heap.collect(Collection::Partial, vec![old]);
        assert_eq!(heap.cons(NIL, NIL), garbage);
    }
}
