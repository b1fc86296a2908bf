//! Keys to look through many times, as the set functions and `remove-duplicates` do.

use super::callbacks::Test;
use super::held::Held;
use super::shortcut::{differ_at_a_glance, is_identity_for};
use runtime::value::{Equality, Heap, NIL, Result, Value};
use runtime::vm::Vm;

/// Which argument of the test a key from the pool is.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    First,
    Second,
}

/// Hashed if the test is a standard equality and the work is large.
pub(crate) struct Pool<'a> {
    test: &'a Test,
    equality: Option<Equality>,
    side: Side,
    keys: Held,
    /// It needs no root, since a standard equality runs no Lisp code.
    table: Option<Value>,
}

impl Pool<'_> {
    /// A pool for comparing `work[0]` keys with `work[1]` others.
    #[inline(always)]
    pub fn new<'a>(
        heap: &mut Heap,
        test: &'a Test,
        side: Side,
        keys: Held,
        work: [usize; 2],
    ) -> Result<Pool<'a>> {
        // Hashing a key costs about as much as this many comparisons.
        let break_even = |equality| if equality <= Equality::Eql { 128 } else { 32 };
        let equality = test.equality(heap);
        let hashed = equality.filter(|&it| work[0].min(work[1]) > break_even(it));
        let table = hashed.map(|equality| table_of(heap, equality, keys)).transpose()?;
        Ok(Pool { test, equality, side, keys, table })
    }

    /// The pool's keys must be the last thing rooted.
    #[inline]
    pub fn add(&mut self, heap: &mut Heap, key: Value) -> Result<()> {
        self.keys.push(heap, key);
        self.table.map_or(Ok(()), |table| heap.table_put(table, key, NIL))
    }

    /// True if the test holds between `key` and any key in the pool.
    #[inline(always)]
    pub fn contains(&self, vm: &mut Vm, key: Value) -> Result<bool> {
        match (self.table, self.equality) {
            (None, Some(equality)) if is_identity_for(equality, key) => {
                Ok(self.keys.values(&vm.heap).contains(&key))
            }
            (Some(table), _) => Ok(vm.heap.look_up(table, key)?.is_some()),
            _ => self.compare_with_each(vm, key),
        }
    }

    fn compare_with_each(&self, vm: &mut Vm, key: Value) -> Result<bool> {
        vm.heap.poll()?;
        for index in 0..self.keys.length {
            let other = self.keys.get(&vm.heap, index);
            let holds = match (self.equality, self.side) {
                (Some(equality), _) => {
                    !differ_at_a_glance(&vm.heap, key, other)
                        && vm.heap.same(equality, key, other)?
                }
                (None, Side::First) => self.test.holds(vm, other, key)?,
                (None, Side::Second) => self.test.holds(vm, key, other)?,
            };
            if holds {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn table_of(heap: &mut Heap, equality: Equality, keys: Held) -> Result {
    let table = heap.new_table(equality);
    for index in 0..keys.length {
        heap.table_put(table, keys.get(heap, index), NIL)?;
        heap.poll()?;
    }
    Ok(table)
}
