//! Making instances, and reading and writing their slots.

use super::classes::{current, expect_class, find_class};
use crate::value::{ClassKind, Error, Heap, NIL, Object, Result, UNBOUND, Value, sym};
use crate::vm::{Vm, builtins};

#[inline]
fn slots_mut(heap: &mut Heap, object: Value) -> Option<&mut [Value]> {
    if let Object::Instance { slots, .. } = heap.object_mut(object)? { Some(slots) } else { None }
}

/// The slot `name`, if `object` stores it and its class has not been redefined since.
#[inline]
fn local_slot(heap: &mut Heap, object: Value, name: Value) -> Option<&mut Value> {
    let (class, _) = heap.instance(object)?;
    let contents = heap.class(class).filter(|class_| class_.precedence.first() == Some(&class))?;
    let index = contents.slot_names.iter().position(|&candidate| candidate == name)?;
    slots_mut(heap, object)?.get_mut(index)
}

/// The slot at `index`, if `object` is a structure of the type `name`.
fn structure_slot(heap: &mut Heap, object: Value, name: Value, index: Value) -> Option<&mut Value> {
    let (class, _) = heap.instance(object)?;
    let is_of_type = name.is_symbol() && heap.is_subclass(class, heap.info(name, sym::CLASS));
    slots_mut(heap, object).filter(|_| is_of_type)?.get_mut(index.as_index()?)
}

#[cold]
fn wrong_structure(vm: &mut Vm, object: Value, name: Value, index: Value) -> Result {
    let class = find_class(vm, name.expect_symbol()?)?.into();
    let accessors = vm.keyword("ACCESSORS");
    let accessors = vm.car(vm.find_property(expect_class(vm, class)?.properties, accessors)?.into())?;
    let accessor = vm.elements(accessors).nth(index.expect_index()?);
    let given = vm.instance(object).and_then(|(class, _)| vm.class(class)).map(|class| class.name);
    let error = |control, arguments: &[Value]| {
        let error = Error::new("TYPE-ERROR", control, arguments);
        error.with_slot("DATUM", object).with_slot("EXPECTED-TYPE", name)
    };
    Err(match accessor {
        None => error("This code was written for an earlier definition of ~S.", &[name])
            .with_help("load it again, now that the structure has changed"),
        Some(_) if given == Some(name) => {
            error("~S was made before the structure ~S was redefined.", &[object, name])
                .with_help("make it again; note that `defvar` keeps its old value on a reload")
        }
        Some(accessor) => {
            error("~S needs a ~S structure, but got ~S.", &[accessor, name, object])
        }
    })
}

/// The prelude passes a mark where a slot is to be unbound.
#[inline]
fn stored(value: Value) -> Value {
    if value == sym::UNBOUND_SLOT_MARK { UNBOUND } else { value }
}

builtins! {
    /// An instance of a class, or of the class with that name. Slots that get no value, or the
    /// symbol `%unbound`, are unbound.
    "%make-instance" (class &rest values) |vm| {
        let class = if class.is_symbol() { find_class(vm, class)?.into() } else { class };
        let size = expect_class(vm, class)?.slot_names.len();
        let slots = (0..size).map(|index| values.get(index).map_or(UNBOUND, |&v| stored(v)));
        let slots = slots.collect();
        Ok(vm.allocate(Object::Instance { class, slots }))
    }

    /// A structure of the type `name`, which must have a slot for each value.
    "%make-structure" (name &rest values) |vm| {
        let class = vm.info(name.expect_symbol()?, sym::CLASS);
        if expect_class(vm, class)?.slot_names.len() != values.len() {
            return wrong_structure(vm, NIL, name, Value::fixnum(Value::MOST_POSITIVE_FIXNUM));
        }
        Ok(vm.allocate(Object::Instance { class, slots: values.into() }))
    }

    /// A new structure with the same slot values as `structure`.
    "copy-structure" (structure) |vm| {
        let is_structure = |class| vm.class(class).is_some_and(|c| c.kind == ClassKind::Structure);
        let (class, slots) = (vm.instance(structure).filter(|&(class, _)| is_structure(class)))
            .ok_or_else(|| Error::wrong_type(structure, "structure-object"))?;
        let copy = Object::Instance { class, slots: slots.into() };
        Ok(vm.allocate(copy))
    }

    /// Whether `object` is a structure of the type `name`.
    "%structurep" (object name) |vm| {
        let class = vm.info(name.expect_symbol()?, sym::CLASS);
        Ok(vm.instance(object).is_some_and(|(given, _)| vm.is_subclass(given, class)).into())
    }

    /// The slot at `index` of a structure of the type `name`.
    "%structure-ref" (object name index) |vm| {
        match structure_slot(vm, object, name, index) {
            Some(slot) => Ok(slot.bound().into()),
            None => wrong_structure(vm, object, name, index),
        }
    }

    /// Stores `value` in the slot at `index` of a structure of the type `name`.
    "%structure-set" (object name index value) |vm| {
        match structure_slot(vm, object, name, index) {
            Some(slot) => *slot = value,
            None => return wrong_structure(vm, object, name, index),
        }
        Ok(value)
    }

    /// Whether `object` is a structure, a standard object or a condition.
    "%instancep" (object) |vm| { Ok(vm.instance(object).is_some().into()) }

    /// The old layout of an instance whose class has been redefined; NIL for any other object.
    "%obsolete-layout" (object) |vm| {
        let class = vm.instance(object).map(|(class, _)| class);
        Ok(class.filter(|&class| current(vm, class) != class).into())
    }

    /// A list of what an instance stores, with `%unbound` for an unbound slot.
    "%stored-values" (instance) |vm| {
        let slots = vm.instance(instance).map_or(&[][..], |(_, slots)| slots).iter();
        let values = slots.map(|slot| slot.bound().unwrap_or(sym::UNBOUND_SLOT_MARK));
        let values: Vec<_> = values.collect();
        Ok(vm.list(&values))
    }

    /// Exchanges the classes and slots of two instances.
    "%swap-instances" (a b) |vm| {
        let contents = |value| {
            let (class, slots) =
                vm.instance(value).ok_or_else(|| Error::wrong_type(value, "standard-object"))?;
            Result::Ok(Object::Instance { class, slots: slots.into() })
        };
        for (target, replacement) in [(a, contents(b)?), (b, contents(a)?)] {
            if let Some(object) = vm.object_mut(target) {
                *object = replacement;
            }
        }
        Ok(a)
    }

    /// The value of the slot called `slot-name` in `object`.
    "slot-value" (object slot_name) |vm| {
        match local_slot(vm, object, slot_name).and_then(|slot| slot.bound()) {
            Some(value) => Ok(value),
            None => vm.call_named("READ-SLOT-SLOWLY", &[object, slot_name]),
        }
    }

    /// Stores `value` in the slot called `slot-name` in `object`.
    "(setf slot-value)" (value object slot_name) |vm| {
        match local_slot(vm, object, slot_name) {
            Some(slot) => *slot = stored(value),
            None => return vm.call_named("WRITE-SLOT-SLOWLY", &[value, object, slot_name]),
        }
        Ok(value)
    }

    /// What `object` itself stores in a slot, `%unbound` if nothing; `default` if it has no
    /// such slot or its class has been redefined.
    "%local-slot" (object slot_name default) |vm| {
        let slot = local_slot(vm, object, slot_name);
        Ok(slot.map_or(default, |slot| slot.bound().unwrap_or(sym::UNBOUND_SLOT_MARK)))
    }
}
