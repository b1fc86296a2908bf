//! The functions that a `defstruct` defines.

use super::is_among;
use runtime::value::{Heap, NIL, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StructureFunction {
    /// Only the usual one, of a structure that is not a list or a vector.
    Constructor,
    Copier,
    Accessor,
}

/// The value of a structure's option: NIL if it is given none.
pub(super) fn option(heap: &Heap, head: Value, name: &str) -> Option<Value> {
    let options = heap.to_vec(head).unwrap_or_default();
    options.into_iter().skip(1).find_map(|option| {
        let (keyword, rest) = heap.uncons(option).unwrap_or((option, NIL));
        let is_named = keyword.is_symbol() && is_among(name, heap.name(keyword));
        is_named.then(|| heap.elements(rest).next().unwrap_or(NIL))
    })
}

/// The name in `name` or `(name ...)`.
pub(super) fn name_of(heap: &Heap, description: Value) -> Value {
    heap.uncons(description).map_or(description, |(name, _)| name)
}

/// `arguments` are those of the `defstruct`. Its functions are sought in the package of its name.
pub(super) fn structure_functions(
    heap: &Heap,
    arguments: &[Value],
) -> Vec<(Value, StructureFunction)> {
    let Some((&head, slots)) = arguments.split_first() else { return Vec::new() };
    let name = name_of(heap, head);
    if !name.is_symbol() || heap.symbol(name).package.is_nil() {
        return Vec::new();
    }
    let (package, name) = (heap.symbol(name).package, heap.name(name));
    let mut spellings = Vec::new();
    if option(heap, head, "TYPE CONSTRUCTOR").is_none() {
        spellings.push((format!("MAKE-{name}"), StructureFunction::Constructor));
    }
    if option(heap, head, "COPIER").is_none() {
        spellings.push((format!("COPY-{name}"), StructureFunction::Copier));
    }
    let prefix = match option(heap, head, "CONC-NAME") {
        None => format!("{name}-"),
        Some(NIL) => String::new(),
        Some(prefix) if prefix.is_symbol() => heap.name(prefix).into(),
        Some(prefix) => heap.text(prefix).unwrap_or_default(),
    };
    for slot in slots.iter().map(|&slot| name_of(heap, slot)).filter(|slot| slot.is_symbol()) {
        spellings.push((format!("{prefix}{}", heap.name(slot)), StructureFunction::Accessor));
    }
    let find =
        |(spelling, role): (String, _)| Some((heap.find_symbol(package, &spelling)?.0, role));
    spellings.into_iter().filter_map(find).collect()
}
