//! Closing the cycles that `#n=` and `#n#` write.

use foldhash::HashSet;

use runtime::syntax::{has_identity, push_parts};
use runtime::value::{Heap, Items, Result, Value};

/// Replaces each symbol inside `object` that is a key of the table `labels` by its value.
pub(crate) fn replace_placeholders(heap: &mut Heap, labels: Value, object: Value) -> Result<()> {
    let (mut seen, mut pending) = (HashSet::default(), vec![object]);
    while let Some(value) = pending.pop() {
        if !has_identity(heap, value) || !seen.insert(value) {
            continue;
        }
        for (index, labelled) in replacements(heap, labels, value)? {
            match index {
                0 if value.is_cons() => heap.set_car(value, labelled)?,
                _ if value.is_cons() => heap.set_cdr(value, labelled)?,
                _ if heap.instance(value).is_some() => _ = heap.set_slot(value, index, labelled),
                _ => _ = heap.set_item(value, index, labelled),
            }
        }
        push_parts(heap, value, |part| pending.push(part));
    }
    Ok(())
}

/// The index of each part of `object` that is a placeholder, and what it stands for.
fn replacements(heap: &Heap, labels: Value, object: Value) -> Result<Vec<(usize, Value)>> {
    let pair = heap.uncons(object).map(<[Value; 2]>::from);
    let parts = match (&pair, heap.instance(object), heap.array_items(object)) {
        (Some(pair), ..) => &pair[..],
        (_, Some((_, parts)), _) | (.., Some(Items::Any(parts))) => parts,
        _ => &[],
    };
    let mut found = Vec::new();
    for (index, &part) in parts.iter().enumerate().filter(|(_, part)| part.is_symbol()) {
        found.extend(heap.look_up(labels, part)?.map(|labelled| (index, labelled)));
    }
    Ok(found)
}
