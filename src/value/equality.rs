//! The equality predicates, and hashes that agree with them.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use num_traits::ToPrimitive;

use super::host::{too_deep, with_stack_room};
use super::list::circular;
use super::{ClassKind, ElementType, Heap, Object, Result, Tag, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Equality {
    Eq,
    Eql,
    Equal,
    /// Like `equal`, but it also looks inside arrays, structures and hash tables.
    Content,
    Equalp,
}

/// How many parts of a key are hashed: enough for any board, yet a circular key ends.
const HASHED_PARTS: usize = 20_000;
const HASHED_DEPTH: usize = 48;

impl Heap {
    #[inline(always)]
    pub fn eql(&self, a: Value, b: Value) -> bool {
        a == b || (a.has_tag(Tag::Object) && self.are_same_boxed_number(a, b))
    }

    fn are_same_boxed_number(&self, a: Value, b: Value) -> bool {
        match (self.object(a), self.object(b)) {
            (Some(Object::Double(x)), Some(Object::Double(y))) => x.to_bits() == y.to_bits(),
            (Some(Object::Bignum(x)), Some(Object::Bignum(y))) => x == y,
            (Some(Object::Ratio(x)), Some(Object::Ratio(y))) => x == y,
            (Some(&Object::Complex(a, b)), Some(&Object::Complex(c, d))) => {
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
        } else if a.has_tag(Tag::Object) || (test == Equality::Equalp && !a.are_fixnums(b)) {
            self.same_atoms(test, a, b, depth)
        } else {
            Ok(false)
        }
    }

    fn same_lists(&self, test: Equality, mut a: Value, mut b: Value, depth: usize) -> Result<bool> {
        for _ in 0..=self.conses.len() {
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
    fn same_inner(&self, test: Equality, a: Value, b: Value, depth: usize) -> Result<bool> {
        if depth < 16 {
            return self.same_part(test, a, b, depth + 1);
        }
        if depth > self.nesting_limit {
            return Err(too_deep());
        }
        self.poll()?;
        with_stack_room(depth, || self.same_part(test, a, b, depth + 1))
    }

    fn same_items(&self, test: Equality, a: &[Value], b: &[Value], depth: usize) -> Result<bool> {
        if a.len() != b.len() {
            return Ok(false);
        }
        for (&x, &y) in a.iter().zip(b) {
            if x != y && (are_plainly_unlike(x, y) || !self.same_inner(test, x, y, depth)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn same_atoms(&self, test: Equality, a: Value, b: Value, depth: usize) -> Result<bool> {
        if test == Equality::Equalp {
            if let (Some(x), Some(y)) = (a.as_char(), b.as_char()) {
                return Ok(fold_case(x) == fold_case(y));
            }
            if self.is_number(a) && self.is_number(b) {
                let ([p, q], [r, s]) = (self.number_parts(a), self.number_parts(b));
                return Ok(self.same_reals(p, r) && self.same_reals(q, s));
            }
        }
        let (Some(x), Some(y)) = (self.object(a), self.object(b)) else { return Ok(false) };
        let looks_inside = test >= Equality::Content;
        if let (
            Object::Vector(ElementType::Character, p),
            Object::Vector(ElementType::Character, q),
        ) = (x, y)
            && test != Equality::Equalp
        {
            return Ok(p == q);
        }
        if let (Some(p), Some(q)) = (self.vector_items(a), self.vector_items(b)) {
            if looks_inside {
                return self.same_items(test, p, q, depth);
            }
            let element = self.element_type(a);
            return Ok(element != Some(ElementType::Any)
                && element == self.element_type(b)
                && p == q);
        }
        match (x, y) {
            (Object::Array(p), Object::Array(q))
                if looks_inside && p.dimensions == q.dimensions =>
            {
                let items = |array| self.array_items(array).unwrap_or_default();
                self.same_items(test, items(a), items(b), depth)
            }
            (Object::Instance { class, slots: p }, Object::Instance { class: other, slots: q }) => {
                let comparable = class == other && self.compares_slots(test, *class);
                Ok(comparable && self.same_items(test, p, q, depth)?)
            }
            (Object::Table(p), Object::Table(q)) if looks_inside => {
                if p.test != q.test || p.count() != q.count() {
                    return Ok(false);
                }
                for (key, value) in p.iter() {
                    match self.table_get(b, key)? {
                        Some(other) if self.same_inner(test, value, other, depth)? => {}
                        _ => return Ok(false),
                    }
                }
                Ok(true)
            }
            (Object::Native(p), Object::Native(q)) => Ok(p.type_name() == q.type_name()
                && p.equality_key().is_some_and(|key| Some(key) == q.equality_key())),
            _ => Ok(self.eql(a, b)),
        }
    }

    fn compares_slots(&self, test: Equality, class: Value) -> bool {
        test >= Equality::Content
            && self.class(class).is_some_and(|c| c.kind == ClassKind::Structure)
    }

    fn number_parts(&self, number: Value) -> [Value; 2] {
        match self.object(number) {
            Some(&Object::Complex(real, imaginary)) => [real, imaginary],
            _ => [number, Value::fixnum(0)],
        }
    }

    fn same_reals(&self, a: Value, b: Value) -> bool {
        self.eql(a, b)
            || (self.approximate(a) == self.approximate(b) && self.exact(a) == self.exact(b))
    }

    /// The nearest double. Reals that are `=` have the same one.
    fn approximate(&self, real: Value) -> f64 {
        match (real.as_fixnum(), self.as_float(real)) {
            (Some(n), _) => n as f64,
            (_, Some(x)) => x,
            _ => self.exact(real).and_then(|exact| exact.to_f64()).unwrap_or(0.0),
        }
    }

    /// A hash of the whole of `key`. Keys that are the same under `test` hash alike.
    #[inline]
    pub fn hash(&self, test: Equality, key: Value) -> u64 {
        let mut hasher = KeyHasher { heap: self, test, state: 0, parts_left: HASHED_PARTS };
        match test {
            Equality::Eq => hasher.mix(key.bits() as u64),
            Equality::Eql if !self.is_number(key) => hasher.mix(key.bits() as u64),
            _ => hasher.add(key, 0),
        }
        hasher.state
    }
}

/// Whether two different words differ under every predicate.
#[inline(always)]
fn are_plainly_unlike(a: Value, b: Value) -> bool {
    a.are_fixnums(b) || a.is_symbol()
}

fn fold_case(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_lowercase();
    }
    let mut lower = character.to_lowercase();
    if lower.len() == 1 { lower.next().unwrap_or(character) } else { character }
}

struct KeyHasher<'a> {
    heap: &'a Heap,
    test: Equality,
    state: u64,
    parts_left: usize,
}

impl KeyHasher<'_> {
    /// One folded multiplication: a general hasher costs several times as much for each word.
    #[inline(always)]
    fn mix(&mut self, word: u64) {
        let product = u128::from(self.state ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        self.state = product as u64 ^ (product >> 64) as u64;
    }

    fn mix_hashable(&mut self, item: impl Hash) {
        self.mix(FixedState::default().hash_one(item));
    }

    #[inline(always)]
    fn add(&mut self, part: Value, depth: usize) {
        let is_plain = match self.test {
            // A small integer stands for itself, and larger ones for the doubles they may equal.
            Equality::Equalp => part.is_symbol() || part.as_fixnum().is_some_and(is_small),
            _ => !part.is_cons() && !part.has_tag(Tag::Object),
        };
        if is_plain { self.mix(part.bits() as u64) } else { self.add_compound(part, depth) }
    }

    fn add_all(&mut self, items: &[Value], depth: usize) {
        self.mix(items.len() as u64);
        let taken = items.len().min(self.parts_left);
        self.parts_left -= taken;
        items[..taken].iter().for_each(|&item| self.add(item, depth + 1));
    }

    fn add_compound(&mut self, mut part: Value, depth: usize) {
        let heap = self.heap;
        if depth > HASHED_DEPTH {
            return;
        }
        if !part.is_cons() {
            return self.add_atom(part, depth);
        }
        self.mix(Tag::Cons as u64);
        while let Some((item, rest)) = heap.uncons(part) {
            if self.parts_left == 0 {
                return;
            }
            self.parts_left -= 1;
            self.add(item, depth + 1);
            part = rest;
        }
        self.add(part, depth);
    }

    #[inline(never)]
    fn add_atom(&mut self, atom: Value, depth: usize) {
        let heap = self.heap;
        if self.test == Equality::Equalp {
            if let Some(character) = atom.as_char() {
                return self.mix(fold_case(character).into());
            }
            if heap.is_number(atom) {
                let real = heap.approximate(heap.number_parts(atom)[0]);
                let whole = Some(real as i64).filter(|&n| is_small(n) && n as f64 == real);
                return self.mix(whole.map_or(real.to_bits(), |n| Value::fixnum(n).bits() as u64));
            }
        }
        let looks_inside = self.test >= Equality::Content;
        let is_packed = heap.element_type(atom) != Some(ElementType::Any);
        if let Some(items) = heap.vector_items(atom).filter(|_| looks_inside || is_packed) {
            return self.add_all(items, depth);
        }
        match heap.object(atom) {
            Some(Object::Double(x)) => self.mix(x.to_bits()),
            Some(Object::Bignum(n)) => self.mix_hashable(n),
            Some(Object::Ratio(ratio)) => self.mix_hashable((ratio.numer(), ratio.denom())),
            Some(&Object::Complex(real, imaginary)) => self.add_all(&[real, imaginary], depth),
            Some(Object::Array(_)) if looks_inside => {
                self.add_all(heap.array_items(atom).unwrap_or_default(), depth);
            }
            Some(Object::Instance { class, slots }) if heap.compares_slots(self.test, *class) => {
                self.add_all(slots, depth);
            }
            Some(Object::Table(table)) if looks_inside => {
                // A sum, because equal tables may have been filled in different orders.
                let sum = table.hashed_values().fold(0, |sum: u64, (key_hash, value)| {
                    let mut entry = KeyHasher { state: key_hash, parts_left: 64, ..*self };
                    entry.add(value, HASHED_DEPTH.max(depth + 1));
                    sum.wrapping_add(entry.state)
                });
                self.mix(sum);
            }
            Some(Object::Native(native)) if native.equality_key().is_some() => {
                self.mix_hashable(native.equality_key());
            }
            _ => self.mix(atom.bits() as u64),
        }
    }
}

fn is_small(n: i64) -> bool {
    n.unsigned_abs() < 1 << f64::MANTISSA_DIGITS
}
