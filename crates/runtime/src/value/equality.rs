//! The equality predicates.

use super::host::{too_deep, with_stack_room};
use super::list::circular;
use super::{ClassKind, Heap, Item, Items, Object, Result, Value, downcase};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Equality {
    Eq,
    Eql,
    Equal,
    /// Like `equal`, but it also looks inside arrays, structures and hash tables.
    Content,
    Equalp,
}

impl Heap {
    #[inline(always)]
    pub fn eql(&self, a: Value, b: Value) -> bool {
        a == b || (self.is_boxed_number(a) && self.are_same_boxed_number(a, b))
    }

    fn are_same_boxed_number(&self, a: Value, b: Value) -> bool {
        match (self.object(a), self.object(b)) {
            (Some(Object::Double(x)), Some(Object::Double(y))) => x.to_bits() == y.to_bits(),
            (Some(Object::Bignum(x)), Some(Object::Bignum(y))) => x == y,
            (Some(Object::Ratio(x)), Some(Object::Ratio(y))) => {
                self.eql(x.parts[0], y.parts[0]) && self.eql(x.parts[1], y.parts[1])
            }
            (Some(Object::Complex(a, b)), Some(Object::Complex(c, d))) => {
                self.eql(a, c) && self.eql(b, d)
            }
            _ => false,
        }
    }

    /// Compares by any of the predicates. It fails on data that is circular.
    #[inline(always)]
    pub fn same(&self, test: Equality, a: Value, b: Value) -> Result<bool> {
        match test {
            Equality::Eq => Ok(a == b),
            Equality::Eql => Ok(self.eql(a, b)),
            _ => self.same_part(test, a, b, 0),
        }
    }

    /// Settles the common cases, which involve an immediate value or a symbol, without a call.
    #[inline(always)]
    fn same_part(&self, test: Equality, a: Value, b: Value, depth: usize) -> Result<bool> {
        if a == b {
            Ok(true)
        } else if let Some((x, _)) = self.uncons(a) {
            // Most lists that differ do so at once.
            let may_match = |(y, _)| x == y || !are_plainly_unlike(x, y);
            Ok(self.uncons(b).is_some_and(may_match) && self.same_lists(test, a, b, depth)?)
        } else if a.is_object() || (test == Equality::Equalp && !a.are_fixnums(b)) {
            self.same_atoms(test, a, b, depth)
        } else {
            Ok(false)
        }
    }

    fn same_lists(&self, test: Equality, mut a: Value, mut b: Value, depth: usize) -> Result<bool> {
        for _ in 0..=self.most_conses() {
            let (Some((x, a_rest)), Some((y, b_rest))) = (self.uncons(a), self.uncons(b)) else {
                return Ok(!a.is_cons() && self.same_part(test, a, b, depth)?);
            };
            if x != y && (are_plainly_unlike(x, y) || !self.same_inner(test, x, y, depth)?) {
                return Ok(false);
            }
            if a_rest == b_rest {
                return Ok(true);
            }
            (a, b) = (a_rest, b_rest);
        }
        Err(circular(a))
    }

    #[inline(never)]
    pub(crate) fn same_inner(
        &self,
        test: Equality,
        a: Value,
        b: Value,
        depth: usize,
    ) -> Result<bool> {
        if depth < 16 {
            return self.same_part(test, a, b, depth + 1);
        }
        if depth > self.nesting.limit {
            return Err(too_deep());
        }
        self.poll()?;
        with_stack_room(depth, || self.same_part(test, a, b, depth + 1))
    }

    fn same_items(&self, test: Equality, a: Items, b: Items, depth: usize) -> Result<bool> {
        if a.len() != b.len() || a == b {
            return Ok(a.len() == b.len());
        }
        for pair in a.iter().zip(b.iter()) {
            let is_same = match pair {
                (Item::Value(x), Item::Value(y)) => {
                    x == y || (!are_plainly_unlike(x, y) && self.same_inner(test, x, y, depth)?)
                }
                (x, y) => self.same_numbers(test, x, y),
            };
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Compares two elements, of which one at least is a number that has no box.
    #[cold]
    fn same_numbers(&self, test: Equality, a: Item, b: Item) -> bool {
        let unboxed = |item| match item {
            Item::Value(value) if let Some(double) = self.as_double(value) => Item::Double(double),
            Item::Value(value) if let Some(integer) = self.as_i128(value) => Item::Integer(integer),
            other => other,
        };
        let exact = |item| match item {
            Item::Double(double) => double.try_into().ok(),
            Item::Integer(integer) => Some(integer.into()),
            Item::Value(value) => match self.number_parts(value) {
                [real, imaginary] if self.approximate(imaginary) == 0.0 => self.exact(real),
                _ => None,
            },
        };
        match (unboxed(a), unboxed(b)) {
            (Item::Double(x), Item::Double(y)) => x.to_bits() == y.to_bits(),
            (Item::Integer(x), Item::Integer(y)) => x == y,
            _ => test == Equality::Equalp && exact(a).is_some_and(|x| Some(x) == exact(b)),
        }
    }

    #[inline(never)]
    fn same_atoms(&self, test: Equality, a: Value, b: Value, depth: usize) -> Result<bool> {
        if test == Equality::Equalp {
            if let (Some(x), Some(y)) = (a.as_char(), b.as_char()) {
                return Ok(downcase(x) == downcase(y));
            }
            if self.is_number(a) && self.is_number(b) {
                let ([p, q], [r, s]) = (self.number_parts(a), self.number_parts(b));
                return Ok(self.same_reals(p, r) && self.same_reals(q, s));
            }
        }
        let looks_inside = test >= Equality::Content;
        if let (Some(p), Some(q)) = (self.vector_items(a), self.vector_items(b)) {
            return match looks_inside {
                true => self.same_items(test, p, q, depth),
                false => Ok(p.element().is_compared_by_equal() && p == q),
            };
        }
        let (Some(x), Some(y)) = (self.object(a), self.object(b)) else { return Ok(false) };
        match (x, y) {
            (Object::Array(p), Object::Array(q))
                if looks_inside && p.dimensions == q.dimensions =>
            {
                let items = |array| self.array_items(array).unwrap_or(Items::Any(&[]));
                self.same_items(test, items(a), items(b), depth)
            }
            (Object::Instance { class, slots: p }, Object::Instance { class: other, slots: q }) => {
                let comparable = class == other && self.compares_slots(test, class);
                Ok(comparable && self.same_items(test, Items::Any(p), Items::Any(q), depth)?)
            }
            (Object::Native(p), Object::Native(q)) => p.same(self, test, q, depth),
            _ => Ok(self.eql(a, b)),
        }
    }

    pub(crate) fn compares_slots(&self, test: Equality, class: Value) -> bool {
        test >= Equality::Content
            && self.class(class).is_some_and(|c| c.kind == ClassKind::Structure)
    }

    pub(crate) fn number_parts(&self, number: Value) -> [Value; 2] {
        match self.object(number) {
            Some(Object::Complex(real, imaginary)) => [real, imaginary],
            _ => [number, Value::fixnum(0)],
        }
    }

    fn same_reals(&self, a: Value, b: Value) -> bool {
        match (self.as_float(a), self.as_float(b)) {
            (None, None) => self.eql(a, b),
            (Some(x), Some(y)) => x == y || self.eql(a, b),
            _ => self.approximate(a) == self.approximate(b) && self.exact(a) == self.exact(b),
        }
    }

    /// The nearest double. Reals that are `=` have the same one.
    pub(crate) fn approximate(&self, real: Value) -> f64 {
        match (real.as_fixnum(), self.as_float(real)) {
            (Some(n), _) => n as f64,
            (_, Some(x)) => x,
            _ if let Some(n) = self.as_i128(real) => n as f64,
            _ => self.exact(real).map_or(0.0, |exact| exact.to_f64().value()),
        }
    }
}

/// Whether two different words differ under every predicate.
#[inline(always)]
fn are_plainly_unlike(a: Value, b: Value) -> bool {
    a.are_fixnums(b) || a.is_symbol()
}
