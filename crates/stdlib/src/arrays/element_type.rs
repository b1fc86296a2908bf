//! The element type that a new array gets, and what it is filled with.

use super::properties::element_type;
use crate::types::{is_subtype, upgraded_element_type};
use runtime::builtins;
use runtime::value::{ElementType, Heap, NIL, Result, Value, sym};
use runtime::vm::Vm;

/// What an `:element-type` comes to. May collect garbage.
pub(crate) fn upgrade(vm: &mut Vm, specifier: Value) -> Result<ElementType> {
    if specifier == sym::TIMES {
        Ok(ElementType::Any)
    } else {
        upgraded_element_type(vm, specifier)
    }
}

/// What an element holds that was not given a value.
#[inline]
pub(super) fn default_element(heap: &mut Heap, element: ElementType) -> Value {
    match element {
        ElementType::Any if heap.follows_clisp() => NIL,
        ElementType::Character => '\0'.into(),
        ElementType::Single => 0.0_f32.into(),
        ElementType::Double => heap.double(0.0),
        ElementType::ComplexSingle => heap.complex(0.0_f32.into(), 0.0_f32.into()),
        ElementType::ComplexDouble => {
            let zero = heap.double(0.0);
            heap.complex(zero, zero)
        }
        _ => Value::fixnum(0),
    }
}

builtins! {
    /// The type that the elements of `array` may have.
    "array-element-type" (array) |heap| {
        element_type(heap, array).map(|element| heap.element_specifier(element))
    }

    /// The element type of an array that is made to hold objects of `type`.
    "upgraded-array-element-type" (r#type &optional _environment) |vm| {
        let element = upgrade(vm, r#type)?;
        // The empty type is a subtype of both CHARACTER and BIT, so it can become neither.
        let is_empty = element == ElementType::Character
            && r#type != sym::CHARACTER
            && is_subtype(vm, r#type, NIL)? == Some(true);
        Ok(if is_empty { NIL } else { vm.heap.element_specifier(element) })
    }
}
