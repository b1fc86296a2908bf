//! Finding the class of a name or a value, and changing a class.

use super::predefined::{self, class_named, new_class};
use runtime::builtins;
use runtime::value::{
    Class, ClassKind, Error, Header, Heap, NIL, Namespace, Owned, Result, Value, sym,
};
use runtime::vm::Vm;

/// The class called `name`, loaded from the prelude if need be.
#[inline]
pub(crate) fn find_class(vm: &mut Vm, name: Value) -> Result<Option<Value>> {
    if let Some(class) = vm.heap.info(name, sym::CLASS).non_nil() {
        return Ok(Some(class));
    }
    vm.autoload(name, Namespace::Type)?;
    Ok(vm.heap.info(name, sym::CLASS).non_nil().or_else(|| predefined::define(&mut vm.heap, name)))
}

#[inline]
pub(crate) fn class_of(heap: &mut Heap, value: Value) -> Value {
    match heap.class_key(value) {
        name if name.is_symbol() => class_named(heap, name),
        class => current(heap, class),
    }
}

/// The class itself, or for the layout that a redefinition left behind, the class it was of.
#[inline]
pub(super) fn current(heap: &Heap, class: Value) -> Value {
    heap.class(class).and_then(|contents| contents.precedence.first()).copied().unwrap_or(class)
}

/// A class like one that could be defined to inherit from both of two, if any could.
pub(crate) fn common_subclass(heap: &mut Heap, first: Value, second: Value) -> Option<Value> {
    if first == second {
        return Some(first);
    }
    let (a, b) = (heap.class(first)?, heap.class(second)?);
    let (kind, ancestors) = (a.kind, [&a.precedence[..], &b.precedence].concat());
    let can_mix = kind == b.kind && matches!(kind, ClassKind::Standard | ClassKind::Condition);
    can_mix.then(|| new_class(heap, NIL, kind, &ancestors))
}

pub(super) fn expect_class(heap: &Heap, class: Value) -> Result<&Class> {
    heap.class(class).ok_or_else(|| Error::wrong_type(class, "class"))
}

fn expect_class_mut(heap: &mut Heap, class: Value) -> Result<&mut Class> {
    match heap.owned_mut(class) {
        Some(Owned::Class(contents)) => Ok(contents),
        _ => Err(Error::wrong_type(class, "class")),
    }
}

const KINDS: [(Value, ClassKind); 4] = [
    (sym::KEY_BUILT_IN, ClassKind::BuiltIn),
    (sym::KEY_STRUCTURE, ClassKind::Structure),
    (sym::KEY_STANDARD, ClassKind::Standard),
    (sym::KEY_CONDITION, ClassKind::Condition),
];

builtins! {
    /// The class called `symbol`. If there is none, an error, or NIL when `errorp` is NIL.
    "find-class" (symbol &optional errorp _environment) |vm| {
        match find_class(vm, symbol.expect_symbol()?)? {
            None if errorp != Some(NIL) => {
                Err(Error::simple("There is no class named ~S.", &[symbol]))
            }
            class => Ok(class.into()),
        }
    }

    /// The most specific class that `object` belongs to.
    "class-of" (object) |heap| { Ok(class_of(heap, object)) }

    /// Whether `object` is an instance of the class called `name`, which need not be loaded.
    "%instance-of-p" (object name) |heap| {
        let class = heap.info(name.expect_symbol()?, sym::CLASS);
        Ok(heap.instance(object).is_some_and(|(own, _)| heap.is_subclass(current(heap, own), class)).into())
    }

    /// The name of a class.
    "class-name" (class) |heap| { Ok(expect_class(heap, class)?.name) }

    /// Renames a class.
    "(setf class-name)" (name class) |heap| {
        expect_class_mut(heap, class)?.name = name.expect_symbol()?;
        Ok(name)
    }

    /// A class with no name yet in `find-class`, no superclasses and no slots.
    "%make-class" (name kind) |heap| {
        let found = KINDS.iter().find(|&&(keyword, _)| keyword == kind);
        let expected = "(member :built-in :structure :standard :condition)";
        let &(_, kind) = found.ok_or_else(|| Error::wrong_type(kind, expected))?;
        Ok(new_class(heap, name.expect_symbol()?, kind, &[]))
    }

    /// One of :built-in, :structure, :standard and :condition; NIL if `object` is not a class.
    "%class-kind" (object) |heap| {
        let kind = heap.class(object).map(|class| class.kind);
        let found = KINDS.iter().find(|&&(_, candidate)| Some(candidate) == kind);
        Ok(found.map(|&(keyword, _)| keyword).into())
    }

    /// A list of `class` and its superclasses, from the most specific.
    "%class-precedence" (class) |heap| {
        let precedence = expect_class(heap, class)?.precedence.clone();
        Ok(heap.list(&precedence))
    }

    /// The names of the slots that an instance of `class` stores, in order.
    "%class-slot-names" (class) |heap| {
        let names = expect_class(heap, class)?.slot_names.clone();
        Ok(heap.list(&names))
    }

    /// Gives `class` a precedence list and the names of its instances' slots.
    "%set-class-layout" (class precedence slot_names) |vm| {
        let heap = &mut vm.heap;
        heap.invalidate_class(class);
        let (precedence, slot_names) = (heap.to_vec(precedence)?, heap.to_vec(slot_names)?);
        precedence.iter().try_for_each(|&ancestor| expect_class(heap, ancestor).map(drop))?;
        if slot_names.len() > Header::MOST_SLOTS {
            return Err(Error::program("The class ~S has too many slots.", &[class]));
        }
        slot_names.iter().try_for_each(|name| name.expect_symbol().map(drop))?;
        let contents = expect_class_mut(heap, class)?;
        (contents.precedence, contents.slot_names) = (precedence, slot_names);
        Ok(class)
    }

    /// One of the properties that the prelude keeps about a class, or NIL.
    "%class-get" (class indicator) |heap| {
        let cell = heap.find_property(expect_class(heap, class)?.properties, indicator)?;
        heap.car(cell.into())
    }

    /// Sets a property of a class.
    "%class-put" (class indicator value) |heap| {
        let properties = expect_class(heap, class)?.properties;
        expect_class_mut(heap, class)?.properties = heap.put_property(properties, indicator, value)?;
        Ok(value)
    }

    /// Makes every instance of `class` an instance of `replacement`.
    "%move-instances" (class replacement) |vm| {
        expect_class(&vm.heap, replacement)?;
        vm.move_instances(class, replacement);
        Ok(replacement)
    }
}
