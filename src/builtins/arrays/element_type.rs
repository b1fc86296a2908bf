//! Which of the three kinds of array holds a given type, and what a new one is filled with.

use super::properties::element_type;
use crate::builtins::builtins;
use crate::builtins::types::{expand_type, is_subtype, upgraded_element_type};
use crate::value::{ElementType, Error, Heap, NIL, Result, T, Value, sym};
use crate::vm::Vm;

/// What an `:element-type` comes to. Floats are stored like any object, but start as float zeros.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::builtins) enum Upgrade {
    Stored(ElementType),
    Single,
    Double,
}

impl Upgrade {
    pub const ANY: Upgrade = Upgrade::Stored(ElementType::Any);
    pub const BIT: Upgrade = Upgrade::Stored(ElementType::Bit);
    pub const CHARACTER: Upgrade = Upgrade::Stored(ElementType::Character);

    /// May collect garbage.
    pub fn of(vm: &mut Vm, specifier: Value) -> Result<Upgrade> {
        let expansion = expand_type(vm, specifier)?;
        Ok(match vm.heap.uncons(expansion).map_or(expansion, |(name, _)| name) {
            T | sym::TIMES => Upgrade::ANY,
            sym::SINGLE_FLOAT | sym::SHORT_FLOAT => Upgrade::Single,
            sym::DOUBLE_FLOAT | sym::LONG_FLOAT => Upgrade::Double,
            _ => Upgrade::Stored(upgraded_element_type(vm, expansion)?),
        })
    }

    pub fn stored(self) -> ElementType {
        if let Upgrade::Stored(element) = self { element } else { ElementType::Any }
    }

    /// What an element holds that was not given a value.
    pub fn filler(self, heap: &mut Heap) -> Value {
        match self {
            Upgrade::CHARACTER => '\0'.into(),
            Upgrade::BIT => Value::fixnum(0),
            _ if heap.follows_clisp => NIL,
            Upgrade::Stored(_) => Value::fixnum(0),
            Upgrade::Single => 0.0_f32.into(),
            Upgrade::Double => heap.double(0.0),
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
    "array-element-type" (array) |heap| { element_type(heap, array).map(type_name) }

    /// The element type of an array that is made to hold objects of `type`.
    "upgraded-array-element-type" (r#type &optional _environment) |vm| {
        let element = Upgrade::of(vm, r#type)?.stored();
        // The empty type is a subtype of both CHARACTER and BIT, so it can become neither.
        let is_empty = element == ElementType::Character
            && r#type != sym::CHARACTER
            && is_subtype(vm, r#type, NIL)? == Some(true);
        Ok(if is_empty { NIL } else { type_name(element) })
    }
}

impl ElementType {
    /// The value, if an array of this type may hold it.
    pub fn check(self, value: Value) -> Result {
        match self {
            _ if self.admits(value) => Ok(value),
            ElementType::Bit => Err(Error::wrong_type(value, "bit")),
            _ => Err(Error::wrong_type(value, "character")),
        }
    }
}
