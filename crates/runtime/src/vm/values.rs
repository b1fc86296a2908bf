//! Multiple values. A form's first value travels in a register, and the others wait here.

use super::Vm;
use crate::value::{NIL, Result, Value};

pub(crate) struct MultipleValues {
    /// How many values the last form had.
    pub count: usize,
    /// All of them, unless it had just one.
    pub(super) all: Vec<Value>,
}

impl Default for MultipleValues {
    fn default() -> MultipleValues {
        MultipleValues { count: 1, all: Vec::new() }
    }
}

impl MultipleValues {
    #[inline]
    pub fn set(&mut self, values: &[Value]) {
        self.count = values.len();
        self.all.clear();
        // For so few, `memcpy` costs too much to call.
        values.iter().for_each(|&value| self.all.push(value));
    }
}

impl Vm {
    /// For a builtin to return any number of values.
    #[inline]
    pub fn values(&mut self, values: &[Value]) -> Result {
        self.values.set(values);
        Ok(values.first().copied().unwrap_or(NIL))
    }

    /// Makes `count` words of the stack the values of the form just evaluated.
    #[inline]
    pub(crate) fn set_values(&mut self, first: usize, count: usize) {
        self.values.set(&self.stack[first..first + count]);
    }

    /// One of the last form's values after the first, or NIL.
    #[inline]
    pub(crate) fn nth_value(&self, index: usize) -> Value {
        self.values.all.get(index).filter(|_| self.values.count != 1).copied().into()
    }

    /// A list of the last form's values, which begin with `first`.
    pub(crate) fn list_values(&mut self, first: Value) -> Value {
        if self.values.count == 1 {
            self.heap.cons(first, NIL)
        } else {
            self.heap.list(&self.values.all)
        }
    }

    /// All the values of the `call_for_values` or `eval` that has just returned `first`.
    #[inline]
    pub fn take_values(&mut self, first: Value) -> Vec<Value> {
        match std::mem::replace(&mut self.values.count, 1) {
            1 => vec![first],
            _ => self.values.all.clone(),
        }
    }
}
