//! Keys to look through many times, as the set functions and `remove-duplicates` do.

use super::callbacks::Test;
use super::kind::Items;
use super::matcher::differ_at_a_glance;
use crate::value::{Equality, Heap, NIL, Object, Result, Table, Value};
use crate::vm::Vm;

/// Hashed if the test is a standard equality and the work is large. The keys must be rooted.
pub(in crate::builtins) struct Pool {
    test: Test,
    keys: Items,
    /// It needs no root, since a standard equality runs no Lisp code.
    table: Option<Value>,
}

impl Pool {
    /// An empty pool that will get about `size` keys and `lookups` questions.
    pub fn new(heap: &mut Heap, test: Test, size: usize, lookups: usize) -> Pool {
        // Hashing a key costs about as much as this many comparisons.
        let break_even = |equality| if equality <= Equality::Eql { 96 } else { 24 };
        let equality = test.equality().filter(|&it| size.min(lookups) > break_even(it));
        let table = equality.map(|it| heap.allocate(Object::Table(Box::new(Table::new(it)))));
        Pool { test, keys: Items::new(), table }
    }

    #[inline]
    pub fn add(&mut self, heap: &mut Heap, keys: &[Value]) -> Result<()> {
        let Some(table) = self.table else {
            self.keys.extend_from_slice(keys);
            return Ok(());
        };
        keys.iter().try_for_each(|&key| heap.table_put(table, key, NIL))
    }

    /// True if the test holds between `key` and any key in the pool.
    #[inline]
    pub fn contains(&self, vm: &mut Vm, key: Value) -> Result<bool> {
        vm.poll()?;
        if let Some(table) = self.table {
            return Ok(vm.table_get(table, key)?.is_some());
        }
        if self.test.is_identity_for(key) {
            return Ok(self.keys.contains(&key));
        }
        let is_equality = self.test.equality().is_some();
        for &other in &self.keys {
            if !(is_equality && differ_at_a_glance(vm, key, other))
                && self.test.holds(vm, key, other)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
