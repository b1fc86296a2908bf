//! Hashes that agree with the equality predicates.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use crate::value::{Bignum, Equality, Heap, Item, Items, Object, Tag, Value, downcase};

/// How many parts of a key are hashed: enough for any board, yet a circular key ends.
const HASHED_PARTS: usize = 20_000;
const HASHED_DEPTH: usize = 48;

/// 2^64 over the golden ratio. The high bits of its multiples are spread evenly.
pub(crate) const WORD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The hash of a key that is compared by identity. Machine code computes the same.
#[inline(always)]
pub(super) fn hash_word(key: Value) -> u64 {
    let word = key.bits() as u64;
    (word ^ word >> 32).wrapping_mul(WORD_MULTIPLIER)
}

impl Heap {
    /// Whether only `key` itself is the same as `key` under `test`.
    #[inline(always)]
    pub(super) fn is_compared_by_identity(&self, test: Equality, key: Value) -> bool {
        match test {
            Equality::Eq => true,
            Equality::Eql => !self.is_boxed_number(key),
            Equality::Equal | Equality::Content => !key.is_cons() && !key.is_object(),
            Equality::Equalp => false,
        }
    }

    /// A hash of the whole of `key`. Keys that are the same under `test` hash alike.
    #[inline]
    pub fn hash(&self, test: Equality, key: Value) -> u64 {
        if self.is_compared_by_identity(test, key) {
            return hash_word(key);
        }
        let mut hasher = KeyHasher { heap: self, test, state: 0, parts_left: HASHED_PARTS };
        hasher.add(key, 0);
        hasher.state
    }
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
            _ => !part.is_cons() && !part.is_object(),
        };
        if is_plain { self.mix(part.bits() as u64) } else { self.add_compound(part, depth) }
    }

    fn add_all(&mut self, items: Items, depth: usize) {
        self.mix(items.len() as u64);
        let taken = items.len().min(self.parts_left);
        self.parts_left -= taken;
        match items {
            Items::Any(values) => values[..taken].iter().for_each(|&it| self.add(it, depth + 1)),
            // Under these tests it can match only another array of its own type.
            Items::Text(text) if self.test < Equality::Content => {
                self.mix_hashable(bytemuck::cast_slice::<_, u8>(text))
            }
            Items::Text(text) if self.test == Equality::Equalp => {
                text[..taken].iter().for_each(|it| self.mix(downcase(it.to_char()).into()));
            }
            _ if self.test < Equality::Content => items.bit_words().for_each(|word| self.mix(word)),
            _ => items.iter().take(taken).for_each(|item| self.add_item(item, depth + 1)),
        }
    }

    /// Hashes an element that has no box just as its box would be.
    fn add_item(&mut self, item: Item, depth: usize) {
        let is_equalp = self.test == Equality::Equalp;
        match item {
            Item::Value(value) => self.add(value, depth),
            _ if depth > HASHED_DEPTH => {}
            Item::Double(double) if is_equalp => self.add_double(double),
            Item::Double(double) => self.mix(double.to_bits()),
            Item::Integer(integer) if is_equalp && integer as f64 as i128 == integer => {
                self.add_double(integer as f64);
            }
            Item::Integer(integer) => {
                let digits = &[integer.unsigned_abs() as u64];
                self.mix_hashable(Bignum { is_negative: integer < 0, digits });
            }
        }
    }

    fn add_double(&mut self, double: f64) {
        let whole = Some(double as i64).filter(|&n| is_small(n) && n as f64 == double);
        self.mix(whole.map_or(double.to_bits(), |n| Value::fixnum(n).bits() as u64));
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

    /// Hashes alike the reals that are `=`. Only one that a double could equal is rounded to one.
    fn add_real(&mut self, real: Value) {
        let heap = self.heap;
        let is_short = |integer| odd_bits(heap, integer) <= f64::MANTISSA_DIGITS.into();
        match heap.object(real) {
            Some(Object::Bignum(n)) if !is_short(real) || n.bits() > 1024 => self.mix_hashable(n),
            Some(Object::Ratio(ratio))
                if !is_short(ratio.parts[0]) || odd_bits(heap, ratio.parts[1]) > 1 =>
            {
                ratio.parts.into_iter().for_each(|part| self.add_real(part));
            }
            _ if real.is_fixnum() && !is_short(real) => self.mix(real.bits() as u64),
            _ => self.add_double(heap.approximate(real)),
        }
    }

    #[inline(never)]
    fn add_atom(&mut self, atom: Value, depth: usize) {
        let heap = self.heap;
        if self.test == Equality::Equalp {
            if let Some(character) = atom.as_char() {
                return self.mix(downcase(character).into());
            }
            if heap.is_number(atom) {
                let [real, imaginary] = heap.number_parts(atom);
                if heap.approximate(imaginary) != 0.0 {
                    self.add_real(imaginary);
                }
                return self.add_real(real);
            }
        }
        let looks_inside = self.test >= Equality::Content;
        let is_compared = |items: &Items| looks_inside || items.element().is_compared_by_equal();
        if let Some(items) = heap.vector_items(atom).filter(is_compared) {
            return self.add_all(items, depth);
        }
        match heap.object(atom) {
            Some(Object::Bignum(n)) => self.mix_hashable(n),
            Some(Object::Ratio(ratio)) => self.add_all(Items::Any(&ratio.parts), depth),
            Some(Object::Double(x)) if atom.is_object() => self.mix(x.to_bits()),
            Some(Object::Complex(x, y)) => self.add_all(Items::Any(&[x, y]), depth),
            Some(Object::Array(_)) if looks_inside => {
                heap.array_items(atom).into_iter().for_each(|items| self.add_all(items, depth));
            }
            Some(Object::Instance { class, slots }) if heap.compares_slots(self.test, class) => {
                self.add_all(Items::Any(slots), depth);
            }
            _ if looks_inside && let Some(table) = heap.as_table(atom) => {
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

/// How many bits an integer has from its highest set one to its lowest.
fn odd_bits(heap: &Heap, integer: Value) -> u64 {
    let word = [integer.as_fixnum().unwrap_or(0).unsigned_abs()];
    let n = heap.bignum(integer).unwrap_or(Bignum { is_negative: false, digits: &word });
    let Some(lowest) = n.digits.iter().position(|&digit| digit != 0) else { return 0 };
    n.bits() - lowest as u64 * 64 - u64::from(n.digits[lowest].trailing_zeros())
}

fn is_small(n: i64) -> bool {
    n.unsigned_abs() < 1 << f64::MANTISSA_DIGITS
}
