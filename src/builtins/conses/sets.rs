//! Lists as sets. The standard leaves the order of a result open; here it is the dialect's.

use crate::builtins::sequences::{Items, Key, Pool, Test, rooted_items};
use crate::value::{NIL, Result, Value};
use crate::vm::{Vm, builtins};

/// From this length on, SBCL's `union` keeps all of the longer list and not all of the shorter.
const LONG_UNION: usize = 80;

/// One argument of a set function. Its elements and their keys are rooted.
struct Set {
    list: Value,
    elements: Items,
    /// `None` if they are the elements.
    keys: Option<Items>,
    /// The test, with this set's key as its first argument.
    test: Test,
}

impl Set {
    fn new(vm: &mut Vm, list: Value, key: Key, test: Test) -> Result<Set> {
        let elements = rooted_items(vm, list.expect_list()?)?;
        let mut keys = (key != Key::Whole).then(|| Items::from_slice(&elements));
        key.replace_all(vm, keys.as_deref_mut().unwrap_or_default())?;
        Ok(Set { list, elements, keys, test })
    }

    fn keys(&self) -> &[Value] {
        self.keys.as_ref().unwrap_or(&self.elements)
    }

    /// The keys of `other`, ready for each key of this set to be looked up.
    fn pool_of(&self, vm: &mut Vm, other: &Set) -> Result<Pool> {
        let mut pool = Pool::new(vm, self.test, other.elements.len(), self.elements.len());
        pool.add(vm, other.keys()).map(|()| pool)
    }

    /// The elements, in order, that are in `other` or else those that are not.
    fn select(&self, vm: &mut Vm, other: &Set, are_in_other: bool) -> Result<Items> {
        let (pool, mut selected) = (self.pool_of(vm, other)?, Items::new());
        for (&element, &key) in self.elements.iter().zip(self.keys()) {
            if pool.contains(vm, key)? == are_in_other {
                selected.push(element);
            }
        }
        Ok(selected)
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
    let (first, second) =
        (Set::new(vm, first, key, test)?, Set::new(vm, second, key, test.flipped())?);
    operation(vm, &first, &second)
}

/// A list of `items` before `tail`. SBCL pushes them one by one, so there they come out reversed.
fn result(vm: &mut Vm, items: &[Value], tail: Value) -> Value {
    if vm.settings.follows_clisp() {
        return vm.list_with_tail(items, tail);
    }
    items.iter().fold(tail, |list, &item| vm.cons(item, list))
}

fn union(vm: &mut Vm, first: &Set, second: &Set) -> Result {
    let is_sbcl = !vm.settings.follows_clisp();
    let swaps = is_sbcl && first.elements.len() < second.elements.len();
    let (added, kept) = if swaps { (second, first) } else { (first, second) };
    if is_sbcl && kept.elements.len() >= LONG_UNION && kept.test.equality().is_some() {
        let new = kept.select(vm, added, false)?;
        let tail = result(vm, &added.elements, NIL);
        return Ok(result(vm, &new, tail));
    }
    let new = added.select(vm, kept, false)?;
    Ok(result(vm, &new, kept.list))
}

fn intersection(vm: &mut Vm, first: &Set, second: &Set) -> Result {
    let shared = first.select(vm, second, true)?;
    Ok(result(vm, &shared, NIL))
}

fn difference(vm: &mut Vm, first: &Set, second: &Set) -> Result {
    if second.list.is_nil() {
        return Ok(first.list);
    }
    let unshared = first.select(vm, second, false)?;
    Ok(result(vm, &unshared, NIL))
}

/// The elements that only the first set has, then those that only the second has.
fn unshared(vm: &mut Vm, first: &Set, second: &Set) -> Result<Items> {
    let mut unshared = first.select(vm, second, false)?;
    unshared.extend_from_slice(&second.select(vm, first, false)?);
    Ok(unshared)
}

fn is_subset(vm: &mut Vm, first: &Set, second: &Set) -> Result {
    let pool = first.pool_of(vm, second)?;
    for &key in first.keys() {
        if !pool.contains(vm, key)? {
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
            unshared(vm, first, second).map(|items| result(vm, &items, NIL))
        })
    }

    /// Like `set-exclusive-or`, but it is allowed to take the lists apart.
    "nset-exclusive-or" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], |vm, first, second| {
            unshared(vm, first, second).map(|items| vm.list(&items))
        })
    }

    /// True if every element of `first` is in `second`.
    "subsetp" (first second &key key test test_not) |vm| {
        on_sets(vm, [first, second], [key, test, test_not], is_subset)
    }
}
