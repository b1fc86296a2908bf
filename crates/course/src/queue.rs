//! A stable priority queue whose priorities are real numbers, compared exactly.
//!
//! Nearly every priority is a small integer or a float, so a queue starts with keys that are
//! plain words. The first priority that no `f64` can hold converts it to exact keys.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

use dashu_int::ops::BitTest;
use runtime::value::Rational;

/// A real number or an infinity.
#[derive(Clone, Debug)]
pub(crate) struct Priority {
    nearest: OrderedBits,
    /// Present unless `nearest` is known to be the number itself.
    exact: Option<Box<Rational>>,
}

impl Priority {
    pub const ZERO: Self = Self::of_bits(OrderedBits::new(0.0));

    const fn of_bits(nearest: OrderedBits) -> Self {
        Self { nearest, exact: None }
    }

    #[inline]
    pub fn integer(n: i64) -> Self {
        if n.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS {
            Self::of_bits(OrderedBits::new(n as f64))
        } else {
            Self::rational(n.into())
        }
    }

    /// `None` for NaN, which has no place in the order.
    #[inline]
    pub fn float(x: f64) -> Option<Self> {
        (!x.is_nan()).then(|| Self::of_bits(OrderedBits::new(x)))
    }

    #[inline]
    pub fn owned_bytes(&self) -> usize {
        let digits =
            |ratio: &Rational| (ratio.numerator().bit_len() + ratio.denominator().bit_len()) / 8;
        self.exact.as_deref().map_or(0, |ratio| 2 * size_of::<Rational>() + digits(ratio))
    }

    pub fn rational(ratio: Rational) -> Self {
        // Clamping keeps a huge integer below infinity.
        let nearest = ratio.to_f64().value().clamp(f64::MIN, f64::MAX);
        Self { nearest: OrderedBits::new(nearest), exact: Some(Box::new(ratio)) }
    }
}

impl Ord for Priority {
    fn cmp(&self, other: &Self) -> Ordering {
        // Rounding never reverses an order, so only numbers that round alike need arithmetic.
        self.nearest.cmp(&other.nearest).then_with(|| {
            let rounded = || Rational::try_from(self.nearest.float()).unwrap_or_default();
            match (self.exact.as_deref(), other.exact.as_deref()) {
                (None, None) => Ordering::Equal,
                (Some(a), Some(b)) => a.cmp(b),
                (Some(a), None) => a.cmp(&rounded()),
                (None, Some(b)) => rounded().cmp(b),
            }
        })
    }
}

impl PartialOrd for Priority {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Priority {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Priority {}

/// A float's bits, rearranged so that they sort as the floats do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct OrderedBits(u64);

impl OrderedBits {
    const SIGN: u64 = 1 << 63;

    const fn new(x: f64) -> Self {
        // Adding zero turns -0.0 into 0.0.
        let bits = (x + 0.0).to_bits();
        Self(if bits & Self::SIGN == 0 { bits | Self::SIGN } else { !bits })
    }

    fn float(self) -> f64 {
        f64::from_bits(if self.0 & Self::SIGN == 0 { !self.0 } else { self.0 ^ Self::SIGN })
    }
}

/// An item and its place in line. The order is reversed, because `BinaryHeap` pops the greatest.
struct Entry<K, T> {
    priority: K,
    tie: K,
    arrival: u64,
    item: T,
}

impl<K: Ord, T> Ord for Entry<K, T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (&other.priority, &other.tie, other.arrival).cmp(&(&self.priority, &self.tie, self.arrival))
    }
}

impl<K: Ord, T> PartialOrd for Entry<K, T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Ord, T> PartialEq for Entry<K, T> {
    fn eq(&self, other: &Self) -> bool {
        self.arrival == other.arrival
    }
}

impl<K: Ord, T> Eq for Entry<K, T> {}

/// Gives items back by lowest priority, then lowest tie-breaker, then first in.
pub(crate) struct PriorityQueue<T> {
    /// Entries that arrived in order, as all of a breadth-first search's do, need no heap.
    in_order: VecDeque<Entry<OrderedBits, T>>,
    floats: BinaryHeap<Entry<OrderedBits, T>>,
    /// If this has any entries, it has them all.
    exact: BinaryHeap<Entry<Priority, T>>,
    /// What the keys in `exact` own.
    key_bytes: usize,
    arrivals: u64,
}

impl<T> Default for PriorityQueue<T> {
    fn default() -> Self {
        Self {
            in_order: VecDeque::new(),
            floats: BinaryHeap::new(),
            exact: BinaryHeap::new(),
            key_bytes: 0,
            arrivals: 0,
        }
    }
}

impl<T> PriorityQueue<T> {
    #[inline]
    pub fn push(&mut self, item: T, priority: Priority, tie: Priority) {
        let arrival = self.arrivals;
        self.arrivals += 1;
        if priority.exact.is_none() && tie.exact.is_none() && self.exact.is_empty() {
            let entry = Entry { priority: priority.nearest, tie: tie.nearest, arrival, item };
            if self.in_order.back().is_none_or(|last| *last > entry) {
                self.in_order.push_back(entry);
            } else {
                self.floats.push(entry);
            }
        } else {
            self.push_exact(Entry { priority, tie, arrival, item });
        }
    }

    #[cold]
    fn push_exact(&mut self, entry: Entry<Priority, T>) {
        let entries = self.in_order.drain(..).chain(self.floats.drain());
        self.exact.extend(entries.map(|Entry { priority, tie, arrival, item }| Entry {
            priority: Priority::of_bits(priority),
            tie: Priority::of_bits(tie),
            arrival,
            item,
        }));
        self.key_bytes += entry.priority.owned_bytes() + entry.tie.owned_bytes();
        self.exact.push(entry);
    }

    fn pop_exact(&mut self) -> Option<T> {
        let entry = self.exact.pop()?;
        self.key_bytes -= entry.priority.owned_bytes() + entry.tie.owned_bytes();
        Some(entry.item)
    }

    /// The memory that it holds, which does not shrink as it empties.
    pub fn owned_bytes(&self) -> usize {
        (self.in_order.capacity() + self.floats.capacity()) * size_of::<Entry<OrderedBits, T>>()
            + self.exact.capacity() * size_of::<Entry<Priority, T>>()
            + self.key_bytes
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let is_in_order = self.in_order.front() > self.floats.peek();
        let first = if is_in_order { self.in_order.pop_front() } else { self.floats.pop() };
        first.map(|entry| entry.item).or_else(|| self.pop_exact())
    }

    pub fn peek(&self) -> Option<&T> {
        let first = self.in_order.front().max(self.floats.peek());
        first.map(|entry| &entry.item).or_else(|| Some(&self.exact.peek()?.item))
    }

    pub fn len(&self) -> usize {
        self.in_order.len() + self.floats.len() + self.exact.len()
    }

    /// Every item, in no particular order.
    pub fn items(&self) -> impl Iterator<Item = &T> {
        let floats = self.in_order.iter().chain(&self.floats).map(|entry| &entry.item);
        floats.chain(self.exact.iter().map(|entry| &entry.item))
    }
}

#[cfg(test)]
mod tests {
    use dashu_int::IBig;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    fn ratio(numerator: impl Into<IBig>, denominator: impl Into<IBig>) -> Rational {
        Rational::from_parts_signed(numerator.into(), denominator.into())
    }

    fn float(x: f64) -> Priority {
        Priority::float(x).unwrap()
    }

    #[test]
    fn numbers_that_round_to_the_same_float_keep_their_order() {
        let huge = IBig::from(10).pow(400);
        let ascending = [
            float(f64::NEG_INFINITY),
            Priority::rational(ratio(-&huge, 1)),
            float(f64::MIN),
            Priority::rational(ratio(-1, huge.clone())),
            Priority::ZERO,
            Priority::rational(ratio(1, huge.clone())),
            Priority::rational(ratio(1, 10)),
            float(0.1),
            float(1.0 / 3.0),
            Priority::rational(ratio(1, 3)),
            Priority::integer(1 << 53),
            Priority::integer((1 << 53) + 1),
            float(f64::MAX),
            Priority::rational(ratio(huge, 1)),
            float(f64::INFINITY),
        ];
        for (i, a) in ascending.iter().enumerate() {
            for (j, b) in ascending.iter().enumerate() {
                assert_eq!(a.cmp(b), i.cmp(&j), "{a:?} against {b:?}");
            }
        }
    }

    #[test]
    fn equal_numbers_of_different_types_tie() {
        assert_eq!(float(-0.0), Priority::integer(0));
        assert_eq!(float(-0.5), Priority::rational(ratio(-1, 2)));
        assert_eq!(Priority::float(f64::NAN), None);
    }

    fn random_number(rng: &mut Pcg64) -> (Priority, Rational) {
        let n = rng.random_range(-4..4_i64);
        match rng.random_range(0..40) {
            0 => (Priority::rational(ratio(n, 3)), ratio(n, 3)),
            1..10 => (float(n as f64 / 3.0), Rational::try_from(n as f64 / 3.0).unwrap()),
            _ => (Priority::integer(n), ratio(n, 1)),
        }
    }

    #[test]
    fn behaves_like_a_stably_sorted_list() {
        let mut rng = Pcg64::seed_from_u64(1);
        for _ in 0..100 {
            let mut queue = PriorityQueue::default();
            let mut sorted = Vec::new();
            for item in 0..80 {
                if rng.random_bool(0.6) {
                    let (priority, tie) = (random_number(&mut rng), random_number(&mut rng));
                    queue.push(item, priority.0, tie.0);
                    sorted.push((priority.1, tie.1, item));
                    sorted.sort();
                } else {
                    let first = (!sorted.is_empty()).then(|| sorted.remove(0).2);
                    assert_eq!(queue.peek().copied(), first);
                    assert_eq!(queue.pop(), first);
                }
                assert_eq!((queue.len(), queue.items().count()), (sorted.len(), sorted.len()));
            }
        }
    }
}
