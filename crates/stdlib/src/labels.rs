//! Closing the cycles that `#n=` and `#n#` write.

use foldhash::HashSet;

use runtime::builtins;
use runtime::syntax::{has_identity, push_parts};
use runtime::value::{Heap, Item, Items, Result, Value};

builtins! {
    /// Makes every use of `placeholder` inside `object` refer to the object itself.
    "%replace-placeholder" (placeholder object) |heap| {
        replace_placeholder(heap, placeholder, object).map(|()| object)
    }
}

fn replace_placeholder(heap: &mut Heap, placeholder: Value, object: Value) -> Result<()> {
    let replaced = |part| if part == placeholder { object } else { part };
    let (mut seen, mut pending) = (HashSet::default(), vec![object]);
    while let Some(value) = pending.pop() {
        if !has_identity(heap, value) || !seen.insert(value) {
            continue;
        }
        push_parts(heap, value, |part| pending.push(part));
        if let Some((car, cdr)) = heap.uncons(value) {
            heap.set_car(value, replaced(car))?;
            heap.set_cdr(value, replaced(cdr))?;
        } else if let Some(parts) =
            heap.instance(value).map(|(_, slots)| Items::Any(slots)).or(heap.array_items(value))
        {
            let places: Vec<_> = (0..parts.len())
                .filter(|&i| parts.get(i) == Some(Item::Value(placeholder)))
                .collect();
            for index in places {
                heap.set_slot(value, index, object).or_else(|| heap.set_item(value, index, object));
            }
        }
    }
    Ok(())
}
