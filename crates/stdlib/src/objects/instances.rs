//! Making instances, and reading and writing their slots.

use smallvec::SmallVec;

use super::classes::{current, expect_class, find_class};
use runtime::builtins;
use runtime::value::{Error, Named, Result, UNBOUND, Value, sym};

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
        let size = expect_class(&vm.heap, class)?.slot_names.len();
        let slots = (0..size).map(|index| values.get(index).map_or(UNBOUND, |&v| stored(v)));
        Ok(vm.heap.new_instance(class, &slots.collect::<SmallVec<[_; 8]>>()))
    }

    /// Whether `object` is a structure, a standard object or a condition.
    "%instancep" (object) |heap| { Ok(heap.instance(object).is_some().into()) }

    /// A text that tells `object` from others of its type, as the printer shows it.
    "%identity-text" (object) |heap| { Ok(heap.new_string(&format!("{{{:X}}}", object.payload()))) }

    /// The old layout of an instance whose class has been redefined; NIL for any other object.
    "%obsolete-layout" (object) |heap| {
        let class = heap.instance(object).map(|(class, _)| class);
        Ok(class.filter(|&class| current(heap, class) != class).into())
    }

    /// A list of what an instance stores, with `%unbound` for an unbound slot.
    "%stored-values" (instance) |heap| {
        let slots = heap.instance(instance).map_or(&[][..], |(_, slots)| slots).iter();
        let values = slots.map(|slot| slot.bound().unwrap_or(sym::UNBOUND_SLOT_MARK));
        let values: Vec<_> = values.collect();
        Ok(heap.list(&values))
    }

    /// Exchanges the classes and slots of two instances.
    "%swap-instances" (a b) |heap| {
        let contents = |value| {
            let (class, slots) =
                heap.instance(value).ok_or_else(|| Error::wrong_type(value, "standard-object"))?;
            Result::Ok((class, slots.to_vec()))
        };
        for (target, (class, slots)) in [(a, contents(b)?), (b, contents(a)?)] {
            heap.replace_instance(target, class, &slots);
        }
        Ok(a)
    }

    /// The value of the slot called `slot-name` in `object`.
    "slot-value" (object slot_name) |vm| {
        match vm.heap.named_slot(object, slot_name).and_then(|slot| slot.bound()) {
            Some(value) => Ok(value),
            None => vm.call_named(Named::ReadSlotSlowly, &[object, slot_name]),
        }
    }

    /// Stores `value` in the slot called `slot-name` in `object`.
    "(setf slot-value)" (value object slot_name) |vm| {
        match vm.heap.set_named_slot(object, slot_name, value) {
            Some(()) => Ok(value),
            None => vm.call_named(Named::WriteSlotSlowly, &[value, object, slot_name]),
        }
    }

    /// Unbinds a slot that `object` itself stores. Whether it has that slot.
    "%unbind-slot" (object slot_name) |heap| {
        Ok(heap.set_named_slot(object, slot_name, UNBOUND).is_some().into())
    }

    /// What `object` itself stores in a slot, `%unbound` if nothing; `default` if it has no
    /// such slot or its class has been redefined.
    "%local-slot" (object slot_name default) |heap| {
        let slot = heap.named_slot(object, slot_name);
        Ok(slot.map_or(default, |slot| slot.bound().unwrap_or(sym::UNBOUND_SLOT_MARK)))
    }
}
