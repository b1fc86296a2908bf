//! A tracing, non-moving collector with an explicit work list.

use std::rc::Rc;

use super::bytecode::Code;
use super::heap::{Cons, MINIMUM_BUDGET};
use super::{Closure, Heap, NIL, Object, Symbol, Tag, Value, sym};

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
        while let Some(value) = pending.pop() {
            let slot = value.slot();
            match value.tag() {
                Some(Tag::Cons) => {
                    pending.push(value);
                    self.mark_lists(&mut pending);
                }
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

    /// Marks the lists on top of `pending`, several in turn, so that their cache misses overlap.
    /// Their cdrs never pass through the work list.
    #[inline(always)]
    fn mark_lists(&mut self, pending: &mut Vec<Value>) {
        const LANES: usize = 8;
        let (mut lanes, mut count) = ([Cons { car: NIL, cdr: NIL }; LANES], 0);
        loop {
            while count < LANES
                && let Some(list) = pending.pop_if(|value| value.is_cons())
            {
                if self.cons_marks.set(list.slot()) {
                    lanes[count] = self.conses[list.slot()];
                    count += 1;
                }
            }
            if count == 0 {
                return;
            }
            for lane in (0..count).rev() {
                let Cons { car, cdr } = lanes[lane];
                if self.needs_marking(car) {
                    pending.push(car);
                }
                if cdr.is_cons() && self.cons_marks.set(cdr.slot()) {
                    lanes[lane] = self.conses[cdr.slot()];
                    continue;
                }
                if self.needs_marking(cdr) {
                    pending.push(cdr);
                }
                count -= 1;
                lanes[lane] = lanes[count];
            }
        }
    }

    #[inline(always)]
    fn needs_marking(&self, value: Value) -> bool {
        may_be_freed(&value) && !(value.is_symbol() && self.symbols.marks.get(value.slot()))
    }

    fn sweep(&mut self) {
        self.free_conses = 0..0;
        self.origins.retain(|&slot, _| self.cons_marks.get(slot as usize));
        self.objects.sweep(|| Object::Vacant);
        let no_name: Rc<str> = Rc::from("");
        self.symbols.sweep(|| Symbol::new(no_name.clone()));
        let no_code = Rc::new(Code::vacant());
        self.closures.sweep(|| Closure::new(no_code.clone(), Default::default()));
    }
}

#[inline(always)]
fn may_be_freed(value: &Value) -> bool {
    !value.is_fixnum() && !value.is_nil() && value.bits() as u32 <= Tag::Closure as u32
}

#[cfg(test)]
mod tests {
    use super::*;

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
