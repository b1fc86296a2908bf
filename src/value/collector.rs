//! A tracing, non-moving collector with an explicit work list.

use std::rc::Rc;

use smallvec::SmallVec;

use super::bytecode::Code;
use super::heap::{Cons, MINIMUM_BUDGET};
use super::{Closure, Heap, Object, Symbol, Tag, Value, sym};

/// How many conses are fetched together.
const BATCH: usize = 32;
/// A cons that is this few slots from the one in hand is likely to be in the cache.
const NEAR: usize = 8;

impl Heap {
    /// Frees everything that neither the heap's own roots nor `pending` can reach.
    pub fn collect(&mut self, mut pending: Vec<Value>) {
        self.cons_marks.reset(self.conses.len());
        self.objects.clear_marks();
        self.closures.clear_marks();
        self.symbols.clear_marks();

        pending.extend(&self.roots);
        pending.extend((0..sym::KNOWN.len()).map(|slot| Value::tagged(Tag::Symbol, slot as u32)));
        pending.extend(self.packages.iter().flat_map(|package| package.symbols()).map(|(s, _)| s));
        let other_bytes = self.mark(pending);
        self.sweep();

        self.live_bytes = other_bytes + self.cons_marks.count() * size_of::<Cons>();
        self.lifetime_bytes += std::mem::take(&mut self.allocated_bytes);
        // Doubling keeps the time spent marking in proportion to the allocation.
        let headroom = self.limit.saturating_sub(self.live_bytes).max(self.limit / 8);
        self.budget = self.live_bytes.max(MINIMUM_BUDGET).min(headroom);
    }

    /// Marks all that `pending` reaches, and returns the size of what is not a cons.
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
                    bytes += Symbol::bytes(&self.symbols[slot].name);
                    pending.extend(self.symbols[slot].held().into_iter().filter(may_be_freed));
                }
                Some(Tag::Closure) if self.closures.marks.set(slot) => {
                    let Closure { code, captured, .. } = &self.closures[slot];
                    bytes += size_of::<Closure>() + captured.len() * size_of::<Value>();
                    pending.extend(captured);
                    if traced_code.insert(Rc::as_ptr(code)) {
                        bytes += code.bytes();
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
        heap.collect(vec![kept]);
        let baseline = heap.live_bytes();

        let cycle = heap.cons(NIL, NIL);
        heap.set_cdr(cycle, cycle).unwrap();
        heap.collect(vec![kept, cycle]);
        assert_eq!(heap.live_bytes(), baseline + size_of::<Cons>());
        heap.collect(vec![kept]);
        assert_eq!(heap.live_bytes(), baseline);

        assert_eq!(heap.cons(NIL, NIL), cycle);
        assert_eq!(heap.to_vec(kept).unwrap(), [Value::fixnum(1), Value::fixnum(2)]);
    }
}
