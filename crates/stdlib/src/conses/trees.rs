//! Conses as trees. Only the cars are followed by recursion, so a long list takes no stack.

use smallvec::SmallVec;

use super::lookup::assoc;
use crate::sequences::{Wanted, expect_standard_test};
use runtime::builtins;
use runtime::value::{Equality, Heap, ListBuilder, ListCursor, Result, Value, nested};

fn copy_tree(heap: &mut Heap, tree: Value) -> Result {
    let (mut cursor, mut copy) = (ListCursor::new(tree), ListBuilder::default());
    while let Some(mut branch) = cursor.next_of_dotted(heap)? {
        if branch.is_cons() {
            branch = nested(heap, |heap| copy_tree(heap, branch))?;
        }
        copy.push(heap, branch);
    }
    Ok(copy.finish_with(heap, cursor.rest))
}

fn are_equal_trees(heap: &mut Heap, a: Value, b: Value, test: Equality) -> Result<bool> {
    let (mut a, mut b) = (ListCursor::new(a), ListCursor::new(b));
    while a.rest.is_cons() && b.rest.is_cons() {
        let (x, y) = (a.next_of_dotted(heap)?.into(), b.next_of_dotted(heap)?.into());
        if !nested(heap, |heap| are_equal_trees(heap, x, y, test))? {
            return Ok(false);
        }
    }
    Ok(!a.rest.is_cons() && !b.rest.is_cons() && heap.same(test, a.rest, b.rest)?)
}

/// Says which subtrees to replace, and with what.
enum Rule {
    Matching { old: Wanted, new: Value },
    Table { alist: Value, test: Equality },
}

impl Rule {
    #[inline]
    fn replacement(&self, heap: &Heap, subtree: Value) -> Result<Option<Value>> {
        match *self {
            Rule::Matching { old, new } => Ok(old.matches(heap, subtree)?.then_some(new)),
            Rule::Table { alist, test } => {
                let pair = assoc(heap, alist, Wanted::new(subtree, test))?;
                Ok(heap.uncons(pair).map(|(_, new)| new))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// Makes new conses on the way to each replacement, and shares the rest.
    Copy,
    InPlace,
}

impl Change {
    fn new(is_in_place: Value) -> Change {
        if is_in_place.is_true() { Change::InPlace } else { Change::Copy }
    }
}

fn rewrite(heap: &mut Heap, tree: Value, rule: &Rule, change: Change) -> Result {
    let (mut cursor, mut spine) = (ListCursor::new(tree), SmallVec::<[(Value, Value); 8]>::new());
    let mut tail = loop {
        let cell = cursor.rest;
        if let Some(new) = rule.replacement(heap, cell)? {
            break new;
        }
        let Some(branch) = cursor.next_of_dotted(heap)? else { break cell };
        let branch = if branch.is_cons() {
            nested(heap, |heap| rewrite(heap, branch, rule, change))?
        } else {
            rule.replacement(heap, branch)?.unwrap_or(branch)
        };
        spine.push((cell, branch));
    };
    for &(cell, branch) in spine.iter().rev() {
        if change == Change::InPlace {
            heap.set_car(cell, branch)?;
            heap.set_cdr(cell, tail)?;
        }
        let is_unchanged = heap.uncons(cell) == Some((branch, tail));
        tail = if is_unchanged { cell } else { heap.cons(branch, tail) };
    }
    Ok(tail)
}

builtins! {
    /// A copy of every cons in `tree`, at every depth.
    "copy-tree" (tree) |heap| { copy_tree(heap, tree) }

    /// `tree-equal`, by a standard test.
    "%tree-equal" (first second test) |heap| {
        let test = expect_standard_test(heap, test)?;
        are_equal_trees(heap, first, second, test).map(Value::from)
    }

    /// `subst` or `nsubst`, by a standard test.
    "%subst" (new old tree test is_in_place) |heap| {
        let rule = Rule::Matching { old: Wanted::by_test(heap, old, test)?, new };
        rewrite(heap, tree, &rule, Change::new(is_in_place))
    }

    /// `sublis` or `nsublis`, by a standard test.
    "%sublis" (alist tree test is_in_place) |heap| {
        let rule = Rule::Table { alist, test: expect_standard_test(heap, test)? };
        rewrite(heap, tree, &rule, Change::new(is_in_place))
    }
}
