//! Hashes that agree with the equality predicates.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::{ElementType, Equality, Heap, Object, Tag, Value, downcase};

/// How many parts of a key are hashed: enough for any board, yet a circular key ends.
const HASHED_PARTS: usize = 20_000;
const HASHED_DEPTH: usize = 48;

impl Heap {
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
                return self.mix(downcase(character).into());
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
