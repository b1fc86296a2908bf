//! The cache of a generic function's effective methods.
//!
//! The cache is a tree of conses with a level for each required argument. The prelude grows it;
//! this module only looks things up. A branch is `(key . subtree)`, and a subtree is NIL until it
//! is needed, then an effective method, or `(branches-by-eql . branches-by-class)`, or just a
//! branch with the key T where no method cares about that argument.

use super::classes::class_key;
use crate::value::{Heap, NIL, T, Value};
use crate::vm::builtins;

#[inline]
fn find_branch(heap: &Heap, branches: Value, matches: impl Fn(Value) -> bool) -> Option<Value> {
    let mut branches = heap.elements(branches).filter_map(|branch| heap.uncons(branch));
    branches.find(|&(key, _)| matches(key)).map(|(_, subtree)| subtree)
}

#[inline]
fn descend(heap: &mut Heap, tree: Value, argument: Value) -> Option<Value> {
    let (by_eql, by_class) = heap.uncons(tree)?;
    if by_eql == T {
        return Some(by_class);
    }
    find_branch(heap, by_eql, |key| heap.eql(key, argument)).or_else(|| {
        let class = class_key(heap, argument);
        find_branch(heap, by_class, |key| key == class)
    })
}

builtins! {
    /// The effective method that the branch `cache` holds for the required arguments, or NIL.
    "%cached-method" (cache &rest arguments) |vm| {
        let tree = vm.cdr(cache)?;
        let found = arguments.iter().try_fold(tree, |tree, &argument| descend(vm, tree, argument));
        Ok(found.unwrap_or(NIL))
    }

    /// The key under which a cache files the class of `object`.
    "%class-key" (object) |vm| { Ok(class_key(vm, object)) }
}
