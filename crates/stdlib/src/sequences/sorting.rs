//! `sort`, `stable-sort` and `merge`.

use super::callbacks::{Key, Test};
use super::held::Held;
use super::kind::{items, overwrite};
use super::ordering::{heap_sort, merge_sort};
use super::result_type::ResultType;
use super::shortcut::{Comparison, Relation, Term};
use runtime::builtins;
use runtime::value::{Heap, ListCursor, NIL, Result, Value};
use runtime::vm::Vm;

#[derive(Clone, Copy, PartialEq)]
enum Ties {
    KeepOrder,
    /// What SBCL's `sort` does to a vector.
    AsHeapsort,
}

/// An element's index, with a number that puts it in its place if there is one.
type Entry = (i64, usize);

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

/// The entries in sorted order, if the test only compares a fixnum or float in each key.
fn order_by_rank(
    heap: &Heap,
    test: Comparison,
    items: Held,
    keys: Held,
    ties: Ties,
) -> Option<Vec<Entry>> {
    let (path, is_rising) = match test.terms {
        [Term::First(path), Term::Last(other)] if path == other => (path, true),
        [Term::Last(path), Term::First(other)] if path == other => (path, false),
        _ => return None,
    };
    let is_strict = match test.relation {
        Relation::Less if !test.is_negated => true,
        Relation::LessOrEqual if !test.is_negated => false,
        _ => return None,
    };
    let ranked = |rank: fn(&Heap, Value) -> Option<i64>| {
        let mut entries = Vec::with_capacity(keys.length);
        for (index, &key) in keys.values(heap).iter().enumerate() {
            let rank = rank(heap, path.follow(heap, key)?)?;
            entries.push((if is_rising { rank } else { !rank }, index));
        }
        Some(entries)
    };
    let mut entries = ranked(|_, number| number.as_fixnum()).or_else(|| ranked(float_rank))?;
    if !is_strict {
        entries.reverse();
    }
    entries.sort_by_key(|&(rank, _)| rank);
    let items = items.values(heap);
    let is_visible_tie = |&[(a, i), (b, j)]: &[Entry; 2]| a == b && items[i] != items[j];
    if ties == Ties::AsHeapsort && entries.array_windows().any(is_visible_tie) {
        entries.sort_unstable_by_key(|&(_, index)| index);
        heap_sort(&mut entries, &mut |(a, _), (b, _)| Ok(a < b || (a == b && !is_strict))).ok()?;
    }
    Some(entries)
}

/// An entry for each item, in sorted order. Each key is computed once.
fn sorted_order(vm: &mut Vm, items: Held, test: &Test, key: Key, ties: Ties) -> Result<Vec<Entry>> {
    let keys = key.of_each(vm, items)?;
    if let Some(order) =
        test.shortcut(&vm.heap).and_then(|&it| order_by_rank(&vm.heap, it, items, keys, ties))
    {
        return Ok(order);
    }
    let mut order: Vec<Entry> = (0..keys.length).map(|index| (0, index)).collect();
    let mut precedes =
        |(_, a), (_, b)| test.holds(vm, keys.get(&vm.heap, a), keys.get(&vm.heap, b));
    match ties {
        Ties::KeepOrder => merge_sort(&mut order, &mut precedes)?,
        Ties::AsHeapsort => heap_sort(&mut order, &mut precedes)?,
    }
    Ok(order)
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
    offset: u8,
    /// How many conses are taken of the group that starts here.
    taken: u8,
}

/// Links the conses of a list in sorted order. A program that goes on using the unsorted list by
/// mistake sees the same part of the result as it would in SBCL.
fn relink(heap: &mut Heap, cells: Held, items: Held, order: &[Entry]) -> Result {
    let (mut places, header) = (vec![Place::default(); cells.length], heap.cons(NIL, NIL));
    mark_groups(&mut places);
    let mut last = header;
    for &(_, index) in order {
        let group = index - usize::from(places[index].offset);
        let cell = cells.get(heap, group + usize::from(places[group].taken));
        places[group].taken += 1;
        heap.set_car(cell, items.get(heap, index))?;
        heap.set_cdr(last, cell)?;
        last = cell;
    }
    heap.set_cdr(last, NIL)?;
    heap.cdr(header)
}

fn sort(vm: &mut Vm, sequence: Value, predicate: Value, key: Option<Value>, ties: Ties) -> Result {
    let items = Held::elements(&mut vm.heap, sequence)?;
    let (test, key) = (Test::calling(vm, predicate, 2)?, Key::new(vm, key)?);
    if items.length < 2 {
        return Ok(sequence);
    }
    let (mut cells, mut rest) = (Held::new(&vm.heap), sequence);
    while let Some((_, next)) = vm.heap.uncons(rest) {
        cells.push(&mut vm.heap, rest);
        rest = next;
    }
    let order = sorted_order(vm, items, &test, key, ties)?;
    if sequence.is_list() && !vm.heap.follows_clisp() {
        return relink(&mut vm.heap, cells, items, &order);
    }
    let sorted: Vec<_> = order.iter().map(|&(_, index)| items.get(&vm.heap, index)).collect();
    overwrite(&mut vm.heap, sequence, 0, &sorted).map(|()| sequence)
}

/// One of the two lists of a merge.
struct Run {
    cursor: ListCursor,
    /// The first cons that has not been merged, or NIL.
    cell: Value,
    key: Option<Value>,
}

impl Run {
    fn new(heap: &mut Heap, sequence: Value) -> Result<Run> {
        let list = if sequence.is_list() {
            sequence
        } else {
            items(heap, sequence).map(|it| heap.list(&it))?
        };
        let mut run = Run { cursor: ListCursor::new(list), cell: NIL, key: None };
        run.advance(heap).map(|_| run)
    }

    /// Moves on, and returns the cons that was first.
    fn advance(&mut self, heap: &Heap) -> Result {
        let taken = std::mem::replace(&mut self.cell, self.cursor.rest);
        self.key = None;
        self.cursor.next(heap).map(|_| taken)
    }

    /// The key of the first element, which is computed once.
    #[inline(always)]
    fn key(&mut self, vm: &mut Vm, key: &Key, held: [Value; 7]) -> Result {
        if let Some(known) = self.key {
            return Ok(known);
        }
        let element = vm.heap.car(self.cell)?;
        Ok(*self.key.insert(key.of(vm, element, held)?))
    }
}

/// Merges by relinking, and stops when either run runs out: putting one node in a long sorted
/// list looks only at those before it.
fn merge(vm: &mut Vm, mut left: Run, mut right: Run, key: Key, test: Test) -> Result {
    let header = vm.heap.cons(NIL, NIL);
    let mut last = vm.heap.root(header);
    while left.cell.is_cons() && right.cell.is_cons() {
        let held = |a: &Run, b: &Run| {
            [last, a.cell, a.cursor.rest, a.key.into(), b.cell, b.cursor.rest, b.key.into()]
        };
        let earlier = left.key(vm, &key, held(&left, &right))?;
        let later = right.key(vm, &key, held(&left, &right))?;
        let takes_right = match test.decide(&vm.heap, later, earlier)? {
            Some(answer) => answer,
            None => test.call(vm, &[later, earlier], held(&left, &right))?,
        };
        let cell = if takes_right { right.advance(&vm.heap)? } else { left.advance(&vm.heap)? };
        vm.heap.set_cdr(last, cell)?;
        last = cell;
    }
    vm.heap.set_cdr(last, left.cell.non_nil().unwrap_or(right.cell))?;
    vm.heap.cdr(header)
}

builtins! {
    /// Sorts `sequence` so that `predicate`, such as #'<, holds between the keys of earlier and
    /// later elements. It takes a list apart to do so: use the result.
    "sort" (sequence predicate &key key) |vm| {
        let is_stable = sequence.is_list() || vm.heap.follows_clisp();
        let ties = if is_stable { Ties::KeepOrder } else { Ties::AsHeapsort };
        sort(vm, sequence, predicate, key, ties)
    }

    /// Like `sort`, but elements that tie keep their order, in a vector too.
    "stable-sort" (sequence predicate &key key) |vm| {
        sort(vm, sequence, predicate, key, Ties::KeepOrder)
    }

    /// A sorted sequence of `type` made of two sorted sequences, which it takes apart. On a tie,
    /// the element of `first` goes first.
    "merge" (r#type first second predicate &key key) |vm| {
        let result_type = ResultType::new(vm, r#type)?;
        let (key, test) = (Key::new(vm, key)?, Test::calling(vm, predicate, 2)?);
        let (left, right) = (Run::new(&mut vm.heap, first)?, Run::new(&mut vm.heap, second)?);
        let merged = merge(vm, left, right, key, test)?;
        if result_type.is_any_list() {
            return Ok(merged);
        }
        let items = items(&mut vm.heap, merged)?;
        result_type.build(vm, items)
    }
}
