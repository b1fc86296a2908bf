//! Walks over data that may be shared or circular.

use foldhash::{HashMap, HashSet};

use crate::value::{ClassKind, ElementType, Heap, Item, Items, Value};

/// The values that are printed inside `value`.
pub fn push_parts(heap: &Heap, value: Value, mut push: impl FnMut(Value)) {
    if let Some((car, cdr)) = heap.uncons(value) {
        push(cdr);
        push(car);
    } else if heap.element_type(value) == Some(ElementType::Any) {
        heap.array_items(value)
            .into_iter()
            .flat_map(Items::iter)
            .filter_map(Item::immediate)
            .for_each(push);
    } else if let Some((class, slots)) = heap.instance(value)
        && heap.class(class).is_some_and(|class| class.kind == ClassKind::Structure)
    {
        slots.iter().copied().for_each(push);
    }
}

pub fn has_identity(heap: &Heap, value: Value) -> bool {
    value.is_cons()
        || (value.is_symbol() && heap.symbol(value).package.is_nil())
        || heap.element_type(value).is_some()
        || heap.instance(value).is_some()
}

/// Which of the objects that are met twice need a label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Labelled {
    Shared,
    /// Only those that are inside themselves.
    Circular,
}

pub(super) fn find_labelled(heap: &Heap, root: Value, which: Labelled) -> HashSet<Value> {
    let (mut is_open, mut labelled) = (HashMap::default(), HashSet::default());
    let mut pending = vec![(root, true)];
    while let Some((value, is_entering)) = pending.pop() {
        if !has_identity(heap, value) {
            continue;
        }
        match is_open.get(&value) {
            Some(&open) if is_entering => {
                labelled.extend((open || which == Labelled::Shared).then_some(value));
            }
            _ => {
                is_open.insert(value, is_entering);
                if is_entering {
                    pending.push((value, false));
                    push_parts(heap, value, |part| pending.push((part, true)));
                }
            }
        }
    }
    labelled
}
