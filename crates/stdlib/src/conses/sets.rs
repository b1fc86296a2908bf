//! Lists as sets. The standard leaves the order of a result open; here it is the dialect's.

use crate::sequences::{Held, Key, Pool, Side, Test};
use runtime::builtins;
use runtime::value::{Heap, NIL, Result, Value};
use runtime::vm::Vm;

/// From this length on, SBCL's `union` keeps all of the longer list and not all of the shorter.
const LONG_UNION: usize = 80;

/// One argument of a set function.
struct Set<'a> {
    list: Value,
    elements: Held,
    keys: Held,
    side: Side,
    test: &'a Test,
}

impl<'a> Set<'a> {
    #[inline(always)]
    fn new(vm: &mut Vm, list: Value, side: Side, key: &Key, test: &'a Test) -> Result<Set<'a>> {
        let elements = Held::elements(&mut vm.heap, list.expect_list()?)?;
        Ok(Set { list, elements, keys: key.of_each(vm, elements)?, side, test })
    }

    /// The keys of this set, ready for each key of `other` to be looked up.
    #[inline(always)]
    fn pool(&self, heap: &mut Heap, other: &Set) -> Result<Pool<'a>> {
        Pool::new(heap, self.test, self.side, self.keys, [self.keys.length, other.keys.length])
    }

    /// Adds to `selected` the elements that are in `other`, or else those that are not.
    fn select(
        &self,
        vm: &mut Vm,
        other: &Set,
        are_in_other: bool,
        mut selected: Held,
    ) -> Result<Held> {
        let pool = other.pool(&mut vm.heap, self)?;
        for index in 0..self.keys.length {
            if pool.contains(vm, self.keys.get(&vm.heap, index))? == are_in_other {
                let element = self.elements.get(&vm.heap, index);
                selected.push(&mut vm.heap, element);
            }
        }
        Ok(selected)
    }

    fn without(&self, vm: &mut Vm, other: &Set) -> Result<Held> {
        self.select(vm, other, false, Held::new(&vm.heap))
    }
}

/// Runs a set function on its two lists and its `:key`, `:test` and `:test-not`.
#[inline]
fn on_sets(
    vm: &mut Vm,
    [first, second]: [Value; 2],
    [key, test, test_not]: [Option<Value>; 3],
    operation: impl FnOnce(&mut Vm, &Set, &Set) -> Result,
) -> Result {
    let (key, test) = (Key::new(vm, key)?, Test::new(vm, test, test_not)?);
    let first = Set::new(vm, first, Side::First, &key, &test)?;
    let second = Set::new(vm, second, Side::Second, &key, &test)?;
    operation(vm, &first, &second)
}

/// A list of `items` before `tail`. SBCL pushes them one by one, so there they come out reversed.
fn result(vm: &mut Vm, items: Held, tail: Value) -> Value {
    if vm.heap.follows_clisp() {
        return items.to_list(&mut vm.heap, tail);
    }
    (0..items.length).fold(tail, |list, index| vm.heap.cons(items.get(&vm.heap, index), list))
}

fn union(vm: &mut Vm, first: &Set, second: &Set) -> Result {
    let is_sbcl = !vm.heap.follows_clisp();
    let swaps = is_sbcl && first.keys.length < second.keys.length;
    let (added, kept) = if swaps { (second, first) } else { (first, second) };
    if is_sbcl && kept.keys.length >= LONG_UNION && kept.test.equality(&vm.heap).is_some() {
        let (new, tail) = (kept.without(vm, added)?, result(vm, added.elements, NIL));
        return Ok(result(vm, new, tail));
    }
    added.without(vm, kept).map(|new| result(vm, new, kept.list))
}

fn intersection(vm: &mut Vm, first: &Set, second: &Set) -> Result {
    first.select(vm, second, true, Held::new(&vm.heap)).map(|shared| result(vm, shared, NIL))
}

fn difference(vm: &mut Vm, first: &Set, second: &Set) -> Result {
    if second.list.is_nil() {
        return Ok(first.list);
    }
    first.without(vm, second).map(|unshared| result(vm, unshared, NIL))
}

/// The elements that only the first set has, then those that only the second has.
fn unshared(vm: &mut Vm, first: &Set, second: &Set) -> Result<Held> {
    first.without(vm, second).and_then(|so_far| second.select(vm, first, false, so_far))
}

fn is_subset(vm: &mut Vm, first: &Set, second: &Set) -> Result {
    let pool = second.pool(&mut vm.heap, first)?;
    for index in 0..first.keys.length {
        if !pool.contains(vm, first.keys.get(&vm.heap, index))? {
            return Ok(NIL);
        }
    }
    Ok(true.into())
}

builtins! {
    /// A list of the elements that are in either list.
    "union" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], union)
    }

    /// Like `union`, but it is allowed to take the lists apart.
    "nunion" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], union)
    }

    /// A list of the elements of `first` that are also in `second`.
    "intersection" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], intersection)
    }

    /// Like `intersection`, but it is allowed to take `first` apart.
    "nintersection" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], intersection)
    }

    /// A list of the elements of `first` that are not in `second`.
    "set-difference" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], difference)
    }

    /// Like `set-difference`, but it is allowed to take `first` apart.
    "nset-difference" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], difference)
    }

    /// A list of the elements that are in one list and not in the other.
    "set-exclusive-or" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], |vm, first, second| {
            unshared(vm, first, second).map(|items| result(vm, items, NIL))
        })
    }

    /// Like `set-exclusive-or`, but it is allowed to take the lists apart.
    "nset-exclusive-or" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], |vm, first, second| {
            unshared(vm, first, second).map(|items| items.to_list(&mut vm.heap, NIL))
        })
    }

    /// True if every element of `first` is in `second`.
    "subsetp" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], is_subset)
    }
}
