//! What the functions that `defstruct` defines are made of.
//!
//! A structure that is redefined with other slots gets a new class. Code and instances from
//! before then keep the old one, and meet the new one by the names of their slots.

use smallvec::SmallVec;

use super::classes::expect_class;
use runtime::builtins;
use runtime::value::{ClassKind, Error, Heap, Named, Result, Value, sym};

#[inline]
fn designated_class(heap: &Heap, designator: Value) -> Value {
    if designator.is_symbol() { heap.info(designator, sym::CLASS) } else { designator }
}

/// Where `object` has the slot that is at `index` in the structures of `class`.
fn slot(heap: &mut Heap, object: Value, class: Value, index: Value) -> Result<usize> {
    let (class, index) = (designated_class(heap, class), index.expect_index()?);
    let position = match heap.instance(object) {
        Some((given, _)) if heap.is_subclass(given, class) => index,
        _ => position_by_name(heap, object, class, index)?,
    };
    let slot = heap.instance(object).and_then(|(_, slots)| slots.get(position).and(Some(position)));
    slot.ok_or_else(|| Error::wrong_type(object, "structure-object"))
}

#[cold]
fn position_by_name(heap: &mut Heap, object: Value, class: Value, index: usize) -> Result<usize> {
    let accessors = heap.keyword("ACCESSORS");
    let wanted = expect_class(heap, class)?;
    let accessors = heap.car(heap.find_property(wanted.properties, accessors)?.into())?;
    let accessor = heap.elements(accessors).nth(index).into();
    let slot_name = wanted.slot_names.get(index).copied().into();
    let error = |control, arguments: &[Value]| {
        let error = Error::new("TYPE-ERROR", control, arguments);
        error.with_slot("DATUM", object).with_slot("EXPECTED-TYPE", wanted.name)
    };

    let has_that_name =
        |&ancestor: &Value| heap.class(ancestor).is_some_and(|c| c.name == wanted.name);
    let given = heap.instance(object).and_then(|(given, _)| heap.class(given));
    let Some(given) = given.filter(|given| given.precedence.iter().any(has_that_name)) else {
        let control = "~S needs a structure of type ~S, but got ~S.";
        return Err(error(control, &[accessor, wanted.name, object]));
    };
    given.slot_names.iter().position(|&name| name == slot_name).ok_or_else(|| {
        let control = "~S has no slot ~S: it is of another definition of ~S than ~S is.";
        error(control, &[object, slot_name, wanted.name, accessor])
            .with_help("make the structure again; `defvar` keeps its old value on a reload")
    })
}

builtins! {
    /// A structure of a class, or of the class with that name, with a value for each slot.
    "%make-structure" (designator &rest values) |vm| {
        let class = designated_class(&vm.heap, designator);
        let contents = expect_class(&vm.heap, class)?;
        let is_current = vm.heap.info(contents.name, sym::CLASS) == class;
        if is_current && contents.slot_names.len() == values.len() {
            return Ok(vm.heap.new_instance(class, values));
        }
        let values = vm.heap.list(values);
        vm.call_named(Named::MakeRedefinedStructure, &[class, values])
    }

    /// A new structure with the same slot values as `structure`.
    "copy-structure" (structure) |heap| {
        let is_structure = |class| heap.class(class).is_some_and(|c| c.kind == ClassKind::Structure);
        let (class, slots) = (heap.instance(structure).filter(|&(class, _)| is_structure(class)))
            .ok_or_else(|| Error::wrong_type(structure, "structure-object"))?;
        let slots = SmallVec::<[_; 16]>::from_slice(slots);
        Ok(heap.new_instance(class, &slots))
    }

    /// Whether `object` is a structure of a class, or of the class with that name.
    "%structurep" (object class) |heap| {
        let class = designated_class(heap, class);
        Ok(heap.instance(object).is_some_and(|(given, _)| heap.is_subclass(given, class)).into())
    }

    /// The slot at `index` of a structure of a class, or of the class with that name.
    "%structure-ref" (object class index) |heap| {
        let position = slot(heap, object, class, index)?;
        Ok(heap.instance(object).and_then(|(_, slots)| slots[position].bound()).into())
    }

    /// Stores `value` in the slot that `%structure-ref` reads.
    "%structure-set" (object class index value) |heap| {
        let position = slot(heap, object, class, index)?;
        heap.set_slot(object, position, value);
        Ok(value)
    }
}
