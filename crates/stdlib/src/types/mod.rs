//! Type specifiers: testing a value against one, and comparing two.

mod membership;
mod specifier;
mod subtypes;
mod upgrading;

pub(crate) use membership::is_of_type;
pub(crate) use specifier::expand_type;
pub(crate) use subtypes::is_subtype;
pub(crate) use upgrading::upgraded_element_type;

use runtime::builtins;
use runtime::value::{Heap, NIL, Result, Value, sym};
use runtime::vm::Vm;

use specifier::{Shape, Type, is_undefined, parse};

/// What `%array-type` gives.
fn array_type_parts(vm: &mut Vm, specifier: Value) -> Result {
    let Type::Array { is_simple, element, shape } = parse(vm, specifier)? else { return Ok(NIL) };
    let expansion = expand_type(vm, specifier)?;
    let first_argument = vm.heap.elements(expansion).nth(1).filter(|&it| it != sym::TIMES);
    // The element type may yet be defined.
    if first_argument.map_or(Ok(false), |it| is_undefined(vm, it))? {
        return Ok(NIL);
    }
    let (rank, sizes) = match shape {
        Shape::Any => (None, NIL),
        Shape::Rank(rank) => (Some(rank), NIL),
        Shape::Length(length) => (Some(1), vm.heap.list(&[length.into()])),
        Shape::Dimensions(sizes) => (Some(vm.heap.list_length(sizes)?), sizes),
    };
    let element = element.map(|element| element as usize);
    Ok(vm.heap.list(&[is_simple.into(), element.into(), rank.into(), sizes]))
}

/// Whether an array is simple, the number of its element type, and its rank.
#[inline(always)]
fn array_traits(heap: &Heap, object: Value) -> Option<(bool, usize, usize)> {
    if let Some(items) = heap.simple_items(object) {
        return Some((true, items.element() as usize, 1));
    }
    let array = heap.array(object)?;
    Some((!array.adjustable, heap.element_type(array.storage)? as usize, array.dimensions.len()))
}

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
}

builtins! {
    /// Whether `object` is of the type `type`.
    "typep" (object r#type &optional _environment) |vm| {
        Ok(is_of_type(vm, object, r#type)?.into())
    }

    /// Whether every object of `subtype` is also of `type`, and whether that answer is certain.
    "subtypep" (subtype r#type &optional _environment) |vm| {
        let answer = is_subtype(vm, subtype, r#type)?;
        vm.values(&[answer.into(), answer.is_some().into()])
    }

    /// For a type of arrays, a list of the last three arguments of `%array-of-p`, and of the sizes
    /// that it asks for. NIL for any other type.
    "%array-type" (r#type) |vm| { array_type_parts(vm, r#type) }

    /// Whether `object` is an array that is simple, has the element type with this number, and has
    /// this rank. Any of the three may be NIL, to ask for nothing.
    "%array-of-p" (object is_simple element rank) |heap| {
        let Some((own_is_simple, own_element, own_rank)) = array_traits(heap, object) else {
            return Ok(NIL);
        };
        let allows = |wanted: Value, own: usize| wanted.is_nil() || wanted == own.into();
        let is_simple_enough = own_is_simple || is_simple.is_nil();
        Ok((is_simple_enough && allows(element, own_element) && allows(rank, own_rank)).into())
    }

    /// `type`, expanded until it does not begin with a name that `deftype` defined.
    "%expand-type" (r#type) |vm| { expand_type(vm, r#type) }
}
