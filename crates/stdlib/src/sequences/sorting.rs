//! The parts of sorting that call no predicate.
//!
//! The prelude copies the elements to a vector and computes their keys. If those are numbers to be
//! put in order by `<` or one of its kin, that is done here. Otherwise the prelude sorts a vector
//! of their indices. Either way, the sequence itself is changed last, by [`arrange`].

use smallvec::SmallVec;

use super::kind::{Elements, changed_length, overwrite};
use super::matching::builtin_name;
use runtime::builtins;
use runtime::value::{ElementType, Error, Heap, Items, NIL, Result, Value, sym};

/// An element's rank, which is in the order wanted, and its index.
type Entries = SmallVec<[(i64, usize); 16]>;

/// What `<`, `<=`, `>` and `>=` differ in.
#[derive(Clone, Copy)]
struct Comparison {
    is_rising: bool,
    is_strict: bool,
}

impl Comparison {
    fn of(heap: &Heap, predicate: Value) -> Option<Comparison> {
        let (is_rising, is_strict) = match builtin_name(heap, predicate)? {
            sym::LESS => (true, true),
            sym::LESS_OR_EQUAL => (true, false),
            sym::GREATER => (false, true),
            sym::GREATER_OR_EQUAL => (false, false),
            _ => return None,
        };
        Some(Comparison { is_rising, is_strict })
    }

    /// An entry for each key, if `rank` has an integer for each.
    fn entries(self, keys: &[Value], rank: impl Fn(Value) -> Option<i64>) -> Option<Entries> {
        let mut entries = Entries::from_elem((0, 0), keys.len());
        for (index, (entry, &key)) in entries.iter_mut().zip(keys).enumerate() {
            let rank = rank(key)?;
            *entry = (if self.is_rising { rank } else { !rank }, index);
        }
        Some(entries)
    }
}

/// An integer that is in the same order as a float, or as a fixnum that is compared with one.
fn float_rank(heap: &Heap, number: Value) -> Option<i64> {
    let exact: f64 = match number.as_fixnum() {
        Some(n) => i32::try_from(n).ok()?.into(),
        None => heap.as_float(number)?,
    };
    // The bits of floats that are not negative are in the order of their values.
    let magnitude = exact.abs().to_bits().cast_signed();
    (!exact.is_nan()).then_some(if exact < 0.0 { -magnitude } else { magnitude })
}

/// The entries as the prelude's merge sort would order them, if the keys are fixnums and floats.
fn order_by_rank(heap: &Heap, keys: &[Value], comparison: Comparison) -> Option<Entries> {
    let mut entries = (comparison.entries(keys, Value::as_fixnum))
        .or_else(|| comparison.entries(keys, |key| float_rank(heap, key)))?;
    if !comparison.is_strict {
        entries.reverse();
    }
    entries.sort_by_key(|&(rank, _)| rank);
    Some(entries)
}

/// SBCL halves a list down to groups of two or three, and moves elements between the conses of a
/// group but never out of it. This gives each place its distance from the start of its group.
fn mark_groups(places: &mut [Place]) {
    if places.len() <= 3 {
        return places.iter_mut().zip(0..).for_each(|(place, offset)| place.offset = offset);
    }
    let (front, back) = places.split_at_mut(places.len() / 2);
    mark_groups(front);
    mark_groups(back);
}

#[derive(Clone, Copy, Default)]
struct Place {
    cell: Value,
    offset: u8,
    /// How many conses are taken of the group that starts here.
    taken: u8,
}

/// Links the conses of a list in sorted order. A program that goes on using the unsorted list by
/// mistake sees the same part of the result as it would in SBCL.
fn relink(
    heap: &mut Heap,
    list: Value,
    items: &[Value],
    order: impl Iterator<Item = usize>,
) -> Result {
    let mut places = SmallVec::<[Place; 16]>::from_elem(Place::default(), items.len());
    let (places, mut rest) = (&mut places[..], list);
    for place in places.iter_mut() {
        place.cell = rest;
        rest = heap.uncons(rest).ok_or_else(changed_length)?.1;
    }
    mark_groups(places);
    let header = heap.cons(NIL, NIL);
    let mut last = header;
    for index in order {
        let group = index - usize::from(places[index].offset);
        let cell = places[group + usize::from(places[group].taken)].cell;
        places[group].taken += 1;
        // Most of a list that was nearly in order stays as it is, and needs no write barrier.
        if heap.car(cell)? != items[index] {
            heap.set_car(cell, items[index])?;
        }
        if heap.cdr(last)? != cell {
            heap.set_cdr(last, cell)?;
        }
        last = cell;
    }
    heap.set_cdr(last, NIL)?;
    heap.cdr(header)
}

/// Puts `items`, which were the elements of `sequence`, back in it. `order` has each index once.
fn arrange(
    heap: &mut Heap,
    sequence: Value,
    items: &[Value],
    order: impl Iterator<Item = usize>,
) -> Result {
    if sequence.is_list() && !heap.follows_clisp() {
        return relink(heap, sequence, items, order);
    }
    let sorted: Elements = order.map(|index| items[index]).collect();
    overwrite(heap, sequence, 0, &sorted).map(|()| sequence)
}

fn simple_values(heap: &Heap, vector: Value) -> Result<&[Value]> {
    match heap.simple_items(vector) {
        Some(Items::Any(values)) => Ok(values),
        _ => Err(Error::wrong_type(vector, "simple-vector")),
    }
}

/// The indices in `vector`, if it has each one below `count` just once.
fn permutation(heap: &Heap, vector: Value, count: usize) -> Option<SmallVec<[usize; 16]>> {
    let values = simple_values(heap, vector).ok().filter(|values| values.len() == count)?;
    let mut is_taken = SmallVec::<[bool; 16]>::from_elem(false, count);
    let mut indices = SmallVec::from_elem(0, count);
    for (index, value) in indices.iter_mut().zip(values) {
        *index = value.as_index()?;
        if std::mem::replace(is_taken.get_mut(*index)?, true) {
            return None;
        }
    }
    Some(indices)
}

builtins! {
    /// Sorts `sequence`, whose elements are `items` and have the `keys`, if `predicate` is a
    /// builtin comparison and the keys are numbers that it is simple for. Otherwise it gives NIL.
    /// Unless the sort `is-stable`, it also declines if the order of a tie would show.
    "%sort-numbers" (sequence items keys predicate is_stable) |heap| {
        let (items, keys) = (simple_values(heap, items)?, simple_values(heap, keys)?);
        let comparison = Comparison::of(heap, predicate).filter(|_| items.len() == keys.len());
        let Some(entries) = comparison.and_then(|it| order_by_rank(heap, keys, it)) else {
            return Ok(NIL);
        };
        let is_visible_tie = |&[(a, i), (b, j)]: &[(i64, usize); 2]| a == b && items[i] != items[j];
        if is_stable.is_nil() && entries.array_windows::<2>().any(is_visible_tie) {
            return Ok(NIL);
        }
        let items = Elements::from_slice(items);
        arrange(heap, sequence, &items, entries.iter().map(|&(_, index)| index))
    }

    /// A simple vector of the integers below `count`.
    "%indices" (count) |heap| {
        let count = count.expect_index()?;
        heap.reserve_vector(ElementType::Any, count)?;
        Ok(heap.new_vector(ElementType::Any, (0..count).map(Value::from).collect::<Elements>()))
    }

    /// Puts `items`, which were the elements of `sequence`, back in the `order` of their indices.
    "%arrange" (sequence items order) |heap| {
        let items = Elements::from_slice(simple_values(heap, items)?);
        let indices = permutation(heap, order, items.len())
            .ok_or_else(|| Error::simple("~S does not have each index once.", &[order]))?;
        arrange(heap, sequence, &items, indices.iter().copied())
    }
}
