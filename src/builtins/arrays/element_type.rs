//! Which of the three kinds of array holds a given type, and what a new one is filled with.

use super::properties::element_type;
use crate::value::{ElementType, NIL, Package, Result, T, Value, sym};
use crate::vm::{Vm, builtins};

/// What an `:element-type` comes to. Floats are stored like any object, but start as float zeros.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::builtins) enum Upgrade {
    Stored(ElementType),
    Single,
    Double,
}

impl Upgrade {
    pub const ANY: Upgrade = Upgrade::Stored(ElementType::Any);
    const BIT: Upgrade = Upgrade::Stored(ElementType::Bit);
    const CHARACTER: Upgrade = Upgrade::Stored(ElementType::Character);

    /// May collect garbage.
    pub fn of(vm: &mut Vm, specifier: Value) -> Result<Upgrade> {
        if let Some(upgrade) = Upgrade::of_common(vm, specifier) {
            return Ok(upgrade);
        }
        for (upgrade, supertype) in [
            (Upgrade::CHARACTER, sym::CHARACTER),
            (Upgrade::BIT, sym::BIT),
            (Upgrade::Single, sym::SINGLE_FLOAT),
            (Upgrade::Double, sym::DOUBLE_FLOAT),
        ] {
            if vm.call_named("SUBTYPEP", &[specifier, supertype])?.is_true() {
                return Ok(upgrade);
            }
        }
        Ok(Upgrade::ANY)
    }

    /// Spares the usual specifiers the cost of `subtypep`.
    fn of_common(vm: &Vm, specifier: Value) -> Option<Upgrade> {
        let (head, parameters) = vm.uncons(specifier).unwrap_or((specifier, NIL));
        if !head.is_symbol() || vm.symbol(head).package != Package::COMMON_LISP {
            return None;
        }
        let number = |n| vm.elements(parameters).nth(n).and_then(Value::as_fixnum);
        match vm.name(head) {
            "T" | "*" | "FIXNUM" | "NUMBER" | "SYMBOL" | "LIST" | "BOOLEAN" => Some(Upgrade::ANY),
            "INTEGER" if parameters.is_nil() || number(1)? > 1 => Some(Upgrade::ANY),
            "UNSIGNED-BYTE" | "SIGNED-BYTE" if number(0)? > 1 => Some(Upgrade::ANY),
            "CHARACTER" | "BASE-CHAR" | "STANDARD-CHAR" => Some(Upgrade::CHARACTER),
            "BIT" => Some(Upgrade::BIT),
            "SINGLE-FLOAT" => Some(Upgrade::Single),
            "DOUBLE-FLOAT" => Some(Upgrade::Double),
            _ => None,
        }
    }

    pub fn stored(self) -> ElementType {
        if let Upgrade::Stored(element) = self { element } else { ElementType::Any }
    }

    /// What an element holds that was not given a value.
    pub fn filler(self, vm: &mut Vm) -> Value {
        match self {
            Upgrade::CHARACTER => '\0'.into(),
            Upgrade::BIT => Value::fixnum(0),
            _ if vm.settings.follows_clisp() => NIL,
            Upgrade::Stored(_) => Value::fixnum(0),
            Upgrade::Single => 0.0_f32.into(),
            Upgrade::Double => vm.double(0.0),
        }
    }
}

pub(super) fn type_name(element: ElementType) -> Value {
    match element {
        ElementType::Any => T,
        ElementType::Character => sym::CHARACTER,
        ElementType::Bit => sym::BIT,
    }
}

builtins! {
    /// The type that the elements of `array` may have: T, CHARACTER or BIT.
    "array-element-type" (array) |vm| { element_type(vm, array).map(type_name) }

    /// The element type of an array that is made to hold objects of `type`.
    "upgraded-array-element-type" (r#type &optional _environment) |vm| {
        let element = Upgrade::of(vm, r#type)?.stored();
        // The empty type is a subtype of both CHARACTER and BIT, so it can become neither.
        let is_empty = element == ElementType::Character
            && r#type != sym::CHARACTER
            && vm.call_named("SUBTYPEP", &[r#type, NIL])?.is_true();
        Ok(if is_empty { NIL } else { type_name(element) })
    }
}
