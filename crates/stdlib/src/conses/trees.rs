//! Conses as trees. Only the cars are followed by recursion, so a long list takes no stack.

use smallvec::SmallVec;

use super::ListBuilder;
use super::lookup::assoc;
use crate::sequences::{Key, Matcher, Test, holding};
use runtime::builtins;
use runtime::value::{Heap, ListCursor, NIL, Result, Value, nested};
use runtime::vm::Vm;

fn copy_tree(heap: &mut Heap, tree: Value) -> Result {
    let (mark, mut cursor, mut copy) =
        (heap.root_count(), ListCursor::new(tree), ListBuilder::new());
    while let Some(mut branch) = cursor.next_of_dotted(heap)? {
        if branch.is_cons() {
            branch = nested(heap, |heap| copy_tree(heap, branch))?;
        }
        copy.push(heap, branch);
    }
    heap.release_roots(mark);
    Ok(copy.finish_with(heap, cursor.rest))
}

fn are_equal_trees(vm: &mut Vm, a: Value, b: Value, test: &Test) -> Result<bool> {
    let (mut a, mut b) = (ListCursor::new(a), ListCursor::new(b));
    while a.rest.is_cons() && b.rest.is_cons() {
        let (x, y) = (a.next_of_dotted(&vm.heap)?.into(), b.next_of_dotted(&vm.heap)?.into());
        let compare = |vm: &mut Vm| nested(vm, |vm| are_equal_trees(vm, x, y, test));
        if !holding(vm, [a.rest, b.rest], compare)? {
            return Ok(false);
        }
    }
    Ok(!a.rest.is_cons() && !b.rest.is_cons() && test.holds(vm, a.rest, b.rest)?)
}

/// Says which subtrees to replace, and with what.
enum Rule {
    Matching(Matcher, Value),
    Table { alist: Value, key: Key, test: Test },
}

impl Rule {
    fn table(vm: &mut Vm, alist: Value, [key, test, test_not]: [Option<Value>; 3]) -> Result<Rule> {
        Ok(Rule::Table { alist, key: Key::new(vm, key)?, test: Test::new(vm, test, test_not)? })
    }

    #[inline]
    fn replacement(&self, vm: &mut Vm, subtree: Value) -> Result<Option<Value>> {
        match *self {
            Rule::Matching(ref matcher, new) => {
                Ok(matcher.matches(vm, subtree, [NIL; 2])?.then_some(new))
            }
            Rule::Table { alist, key, test } => holding(vm, [subtree], |vm| {
                let wanted = key.of(vm, subtree, [])?;
                vm.heap.root(wanted);
                let matcher = Matcher::new(&vm.heap, Some(wanted), Key::WHOLE, test);
                let pair = assoc(vm, alist, &matcher)?;
                Ok(vm.heap.uncons(pair).map(|(_, new)| new))
            }),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// Makes new conses on the way to each replacement, and shares the rest.
    Copy,
    InPlace,
}

fn rewrite(vm: &mut Vm, tree: Value, rule: &Rule, change: Change) -> Result {
    let (mark, mut cursor) = (vm.heap.root_count(), ListCursor::new(tree));
    let mut spine = SmallVec::<[(Value, Value); 8]>::new();
    let mut tail = loop {
        let cell = vm.heap.root(cursor.rest);
        if let Some(new) = rule.replacement(vm, cell)? {
            break new;
        }
        let Some(branch) = cursor.next_of_dotted(&vm.heap)? else { break cell };
        vm.heap.root(cursor.rest);
        let branch = if branch.is_cons() {
            nested(vm, |vm| rewrite(vm, branch, rule, change))?
        } else {
            rule.replacement(vm, branch)?.unwrap_or(branch)
        };
        spine.push((cell, vm.heap.root(branch)));
    };
    for &(cell, branch) in spine.iter().rev() {
        if change == Change::InPlace {
            vm.heap.set_car(cell, branch)?;
            vm.heap.set_cdr(cell, tail)?;
        }
        tail = if vm.heap.uncons(cell) == Some((branch, tail)) {
            cell
        } else {
            vm.heap.cons(branch, tail)
        };
    }
    vm.heap.release_roots(mark);
    Ok(tail)
}

builtins! {
    /// A copy of every cons in `tree`, at every depth.
    "copy-tree" (tree) |heap| { copy_tree(heap, tree) }

    /// True if the two trees have the same shape and matching leaves.
    "tree-equal" (first second &key test test_not) |vm| {
        let test = Test::new(vm, test, test_not)?;
        are_equal_trees(vm, first, second, &test).map(Value::from)
    }

    /// `tree` with `new` in place of each leaf or subtree that is `old`.
    "subst" (new old tree &key key test test_not) |vm| {
        let rule = Rule::Matching(Matcher::item(vm, old, key, test, test_not)?, new);
        rewrite(vm, tree, &rule, Change::Copy)
    }

    /// `tree` with `new` in place of each leaf or subtree that satisfies `predicate`.
    "subst-if" (new predicate tree &key key) |vm| {
        let rule = Rule::Matching(Matcher::when(vm, predicate, key)?, new);
        rewrite(vm, tree, &rule, Change::Copy)
    }

    /// `tree` with `new` in place of each leaf or subtree that fails `predicate`.
    "subst-if-not" (new predicate tree &key key) |vm| {
        let rule = Rule::Matching(Matcher::unless(vm, predicate, key)?, new);
        rewrite(vm, tree, &rule, Change::Copy)
    }

    /// Like `subst`, but it changes `tree` itself.
    "nsubst" (new old tree &key key test test_not) |vm| {
        let rule = Rule::Matching(Matcher::item(vm, old, key, test, test_not)?, new);
        rewrite(vm, tree, &rule, Change::InPlace)
    }

    /// Like `subst-if`, but it changes `tree` itself.
    "nsubst-if" (new predicate tree &key key) |vm| {
        let rule = Rule::Matching(Matcher::when(vm, predicate, key)?, new);
        rewrite(vm, tree, &rule, Change::InPlace)
    }

    /// Like `subst-if-not`, but it changes `tree` itself.
    "nsubst-if-not" (new predicate tree &key key) |vm| {
        let rule = Rule::Matching(Matcher::unless(vm, predicate, key)?, new);
        rewrite(vm, tree, &rule, Change::InPlace)
    }

    /// `tree` with each leaf or subtree that is a key of `alist` replaced by its value.
    "sublis" (alist tree &key key test test_not) |vm| {
        let rule = Rule::table(vm, alist, [key, test, test_not])?;
        rewrite(vm, tree, &rule, Change::Copy)
    }

    /// Like `sublis`, but it changes `tree` itself.
    "nsublis" (alist tree &key key test test_not) |vm| {
        let rule = Rule::table(vm, alist, [key, test, test_not])?;
        rewrite(vm, tree, &rule, Change::InPlace)
    }
}
