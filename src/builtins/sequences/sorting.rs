//! `sort`, `stable-sort` and `merge`.

use super::callbacks::{Key, Test, callback, holding};
use super::kind::{Items, items, overwrite, rooted_items};
use super::ordering::{heap_sort, merge_sort};
use super::result_type::ResultType;
use crate::value::{Heap, ListCursor, NIL, Object, Result, Value, sym};
use crate::vm::{Vm, builtins};

#[derive(Clone, Copy, PartialEq)]
enum Ties {
    KeepOrder,
    /// What SBCL's `sort` does to a vector.
    AsHeapsort,
}

/// The keys as integers in the same order, if they are all fixnums or floats.
fn number_ranks(heap: &Heap, keys: &[Value]) -> Option<Vec<i64>> {
    if keys.iter().all(|key| key.is_fixnum()) {
        return Some(keys.iter().map(|key| key.bits()).collect());
    }
    let rank = |&key: &Value| {
        let exact_double = match (key.as_fixnum(), heap.object(key)) {
            (Some(n), _) => i32::try_from(n).ok()?.into(),
            (_, Some(Object::Double(x))) => *x,
            _ => f64::from(key.as_single()?),
        };
        // The bits of floats that are not negative are in the order of their values.
        let magnitude = exact_double.abs().to_bits().cast_signed();
        (!exact_double.is_nan()).then_some(if exact_double < 0.0 { -magnitude } else { magnitude })
    };
    keys.iter().map(rank).collect()
}

/// The indices of the keys in sorted order, if `predicate` is a standard one that can rank them.
fn order_by_rank(
    vm: &Vm,
    predicate: Value,
    items: &[Value],
    keys: &[Value],
    ties: Ties,
) -> Option<Vec<usize>> {
    let (is_rising, is_strict) = match vm.builtin_symbol(predicate)? {
        sym::LESS => (true, true),
        sym::GREATER => (false, true),
        sym::LESS_OR_EQUAL => (true, false),
        sym::GREATER_OR_EQUAL => (false, false),
        _ => return None,
    };
    let ranks = number_ranks(vm, keys)?;
    let numbered = || ranks.iter().map(|&rank| if is_rising { rank } else { !rank }).zip(0..);
    let mut ranked: Vec<(i64, usize)> = numbered().collect();
    if !is_strict {
        ranked.reverse();
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    let is_visible_tie = |&[(a, i), (b, j)]: &[(i64, usize); 2]| a == b && items[i] != items[j];
    if ties == Ties::AsHeapsort && ranked.array_windows().any(is_visible_tie) {
        ranked = numbered().collect();
        heap_sort(&mut ranked, &mut |(a, _), (b, _)| Ok(a < b || (a == b && !is_strict))).ok()?;
    }
    Some(ranked.into_iter().map(|(_, index)| index).collect())
}

/// The indices of the items, which must be rooted, in sorted order. Each key is computed once.
fn sorted_order(
    vm: &mut Vm,
    items: &[Value],
    predicate: Value,
    key: Key,
    ties: Ties,
) -> Result<Vec<usize>> {
    let mut keys = Items::from_slice(items);
    key.replace_all(vm, &mut keys)?;
    if let Some(order) = order_by_rank(vm, predicate, items, &keys, ties) {
        return Ok(order);
    }
    let (test, mut order) = (Test::of(vm, predicate)?, Vec::from_iter(0..keys.len()));
    let mut precedes = |a: usize, b: usize| test.holds(vm, keys[a], keys[b]);
    match ties {
        Ties::KeepOrder => merge_sort(&mut order, &mut precedes)?,
        Ties::AsHeapsort => heap_sort(&mut order, &mut precedes)?,
    }
    Ok(order)
}

/// Numbers each of `groups` with the first index of its group. SBCL halves a list down to groups
/// of two or three, and moves elements between the conses of a group but never out of it.
fn mark_groups(groups: &mut [usize], first: usize) {
    if groups.len() <= 3 {
        return groups.fill(first);
    }
    let (front, back) = groups.split_at_mut(groups.len() / 2);
    mark_groups(back, first + front.len());
    mark_groups(front, first);
}

/// Links the conses of a list in sorted order. A program that goes on using the unsorted list by
/// mistake sees the same part of the result as it would in SBCL.
fn relink(heap: &mut Heap, cells: &[Value], items: &[Value], order: &[usize]) -> Result {
    let mut groups = vec![0; cells.len()];
    mark_groups(&mut groups, 0);
    let (mut used, header) = (vec![0_u8; cells.len()], heap.cons(NIL, NIL));
    let mut last = header;
    for &index in order {
        let group = groups[index];
        let cell = cells[group + usize::from(used[group])];
        used[group] += 1;
        heap.set_car(cell, items[index])?;
        heap.set_cdr(last, cell)?;
        last = cell;
    }
    heap.set_cdr(last, NIL)?;
    heap.cdr(header)
}

/// The rooted conses and elements of a list.
fn take_apart(heap: &mut Heap, list: Value) -> Result<(Items, Items)> {
    let (mut cursor, mut cells, mut items) = (ListCursor::new(list), Items::new(), Items::new());
    while let (cell, Some(item)) = (cursor.rest, cursor.next(heap)?) {
        cells.push(cell);
        items.push(item);
    }
    heap.root_all(&cells);
    heap.root_all(&items);
    Ok((cells, items))
}

fn sort(vm: &mut Vm, sequence: Value, predicate: Value, key: Option<Value>, ties: Ties) -> Result {
    let (predicate, key) = (callback(vm, predicate)?, Key::new(vm, key)?);
    let relinks = sequence.is_list() && !vm.settings.follows_clisp();
    let (cells, items) = if relinks {
        take_apart(vm, sequence)?
    } else {
        (Items::new(), rooted_items(vm, sequence)?)
    };
    if items.len() < 2 {
        return Ok(sequence);
    }
    let order = sorted_order(vm, &items, predicate, key, ties)?;
    if relinks {
        return relink(vm, &cells, &items, &order);
    }
    let sorted: Items = order.into_iter().map(|index| items[index]).collect();
    overwrite(vm, sequence, 0, &sorted).map(|()| sequence)
}

/// One of the two lists of a merge.
struct Side {
    cursor: ListCursor,
    /// The first cons that has not been merged, or NIL.
    cell: Value,
    key: Option<Value>,
}

impl Side {
    fn new(heap: &mut Heap, sequence: Value) -> Result<Side> {
        let list = if sequence.is_list() {
            sequence
        } else {
            items(heap, sequence).map(|it| heap.list(&it))?
        };
        let mut side = Side { cursor: ListCursor::new(list), cell: NIL, key: None };
        side.advance(heap).map(|_| side)
    }

    /// Moves on, and returns the cons that was first.
    fn advance(&mut self, heap: &Heap) -> Result {
        let taken = std::mem::replace(&mut self.cell, self.cursor.rest);
        self.key = None;
        self.cursor.next(heap).map(|_| taken)
    }

    fn held(&self) -> [Value; 3] {
        [self.cell, self.cursor.rest, self.key.into()]
    }

    /// The key of the first element, which is computed once and rooted.
    fn key(&mut self, vm: &mut Vm, key: Key) -> Result {
        if let Some(known) = self.key {
            return Ok(known);
        }
        let computed = vm.car(self.cell).and_then(|element| key.of(vm, element))?;
        Ok(*self.key.insert(vm.root(computed)))
    }
}

/// Merges by relinking, and stops when either side runs out: putting one node in a long sorted
/// list looks only at those before it.
fn merge(vm: &mut Vm, mut left: Side, mut right: Side, key: Key, test: Test) -> Result {
    let header = vm.cons(NIL, NIL);
    let mut last = vm.root(header);
    while left.cell.is_cons() && right.cell.is_cons() {
        let takes_right = holding(vm, [last], |vm| {
            vm.root_all([left.held(), right.held()].as_flattened());
            let (earlier, later) = (left.key(vm, key)?, right.key(vm, key)?);
            test.holds(vm, later, earlier)
        })?;
        let cell = if takes_right { right.advance(vm)? } else { left.advance(vm)? };
        vm.set_cdr(last, cell)?;
        last = cell;
    }
    vm.set_cdr(last, left.cell.non_nil().unwrap_or(right.cell))?;
    vm.cdr(header)
}

builtins! {
    /// Sorts `sequence` so that `predicate`, such as #'<, holds between the keys of earlier and
    /// later elements. It takes a list apart to do so: use the result.
    "sort" (sequence predicate &key key) |vm| {
        let is_stable = sequence.is_list() || vm.settings.follows_clisp();
        sort(vm, sequence, predicate, key, if is_stable { Ties::KeepOrder } else { Ties::AsHeapsort })
    }

    /// Like `sort`, but elements that tie keep their order, in a vector too.
    "stable-sort" (sequence predicate &key key) |vm| {
        sort(vm, sequence, predicate, key, Ties::KeepOrder)
    }

    /// A sorted sequence of `type` made of two sorted sequences, which it takes apart. On a tie,
    /// the element of `first` goes first.
    "merge" (r#type first second predicate &key key) |vm| {
        let result_type = ResultType::new(vm, r#type)?;
        let (key, test) = (Key::new(vm, key)?, Test::of(vm, predicate)?);
        let (left, right) = (Side::new(vm, first)?, Side::new(vm, second)?);
        let merged = merge(vm, left, right, key, test)?;
        if result_type.is_any_list() {
            return Ok(merged);
        }
        let items = items(vm, merged)?;
        result_type.build(vm, &items)
    }
}
