//! The element type of an array that is asked to hold a given type.

use std::cmp::Ordering;

use super::is_subtype;
use super::membership::{Predicates, test_parsed};
use super::specifier::{Bound, Type, is_undefined, parse};
use crate::numbers::compare;
use runtime::value::{ElementType, Heap, NIL, Package, Result, T, Value, nested, sym};
use runtime::vm::Vm;

/// The narrowest element type that holds every object of the type `specifier`. May collect garbage.
pub(crate) fn upgraded_element_type(vm: &mut Vm, specifier: Value) -> Result<ElementType> {
    let element = match specifier {
        T => ElementType::Any,
        sym::BIT => ElementType::Bit,
        sym::CHARACTER => ElementType::Character,
        sym::FIXNUM => ElementType::Fixnum,
        sym::SINGLE_FLOAT => ElementType::Single,
        sym::DOUBLE_FLOAT => ElementType::Double,
        _ if let Some(element) = exact_byte_type(&vm.heap, specifier) => element,
        _ => as_on_sbcl(vm, specifier)?,
    };
    Ok(if vm.heap.follows_clisp() { element.widest() } else { element })
}

/// The element type that is written just as `specifier` is, such as `(unsigned-byte 8)`.
fn exact_byte_type(heap: &Heap, specifier: Value) -> Option<ElementType> {
    let (name, rest) = heap.uncons(specifier).filter(|(name, _)| name.is_symbol())?;
    let (bits, NIL) = heap.uncons(rest)? else { return None };
    let is_signed = match heap.name(name) {
        _ if heap.symbol(name).package != Package::COMMON_LISP => return None,
        "UNSIGNED-BYTE" => false,
        "SIGNED-BYTE" => true,
        _ => return None,
    };
    let width = (is_signed, u32::try_from(bits.as_index()?).ok()?);
    ElementType::INTEGERS.into_iter().find(|element| element.integer_width() == Some(width))
}

fn as_on_sbcl(vm: &mut Vm, specifier: Value) -> Result<ElementType> {
    vm.heap.root(specifier);
    // An array may be made to hold a structure that is defined later.
    if is_undefined(vm, specifier)? {
        return Ok(ElementType::Any);
    }
    let name_of = |heap: &Heap, class| heap.class(class).map(|class| class.name);
    Ok(match parse(vm, specifier)? {
        Type::StandardChar => ElementType::Character,
        Type::Range { class, low, high } if name_of(&vm.heap, class) == Some(sym::INTEGER) => {
            for_integers(&mut vm.heap, low, high)?
        }
        Type::Class(class) | Type::Range { class, .. } => match name_of(&vm.heap, class) {
            Some(sym::CHARACTER) => ElementType::Character,
            Some(sym::FIXNUM) => ElementType::Fixnum,
            Some(sym::SINGLE_FLOAT) => ElementType::Single,
            Some(sym::DOUBLE_FLOAT) => ElementType::Double,
            _ => ElementType::Any,
        },
        Type::Complex(part) => match nested(vm, |vm| as_on_sbcl(vm, part))? {
            ElementType::Single => ElementType::ComplexSingle,
            ElementType::Double => ElementType::ComplexDouble,
            _ => ElementType::Any,
        },
        // The usual (or null ...) is settled without a comparison of types, which is slow.
        parsed @ (Type::And(_) | Type::Or(_) | Type::Member(_))
            if !test_parsed(vm, NIL, parsed, Predicates::Assume(true))? =>
        {
            first_supertype(vm, specifier)?
        }
        _ => ElementType::Any,
    })
}

fn for_integers(heap: &mut Heap, low: Option<Bound>, high: Option<Bound>) -> Result<ElementType> {
    let (Some(low), Some(high)) = (low, high) else { return Ok(ElementType::Any) };
    // Whether a bound keeps out the integer `outside`, which should lie on its `side`.
    let mut excludes = |bound: Bound, outside: i128, side: Ordering| {
        let order = match heap.as_i128(bound.limit) {
            Some(limit) => Some(outside.cmp(&limit)),
            None => {
                let outside = heap.small_integer(outside);
                compare(heap, outside, bound.limit)?
            }
        };
        Result::Ok(order == Some(side) || (order == Some(Ordering::Equal) && !bound.is_inclusive))
    };
    for element in ElementType::INTEGERS {
        if let Some(range) = element.integer_range()
            && excludes(low, range.start() - 1, Ordering::Less)?
            && excludes(high, range.end() + 1, Ordering::Greater)?
        {
            return Ok(element);
        }
    }
    Ok(ElementType::Any)
}

fn first_supertype(vm: &mut Vm, specifier: Value) -> Result<ElementType> {
    // The empty type is within every other. As on SBCL, its vectors are strings.
    if is_subtype(vm, specifier, sym::CHARACTER)? == Some(true) {
        return Ok(ElementType::Character);
    }
    let are_integers = is_subtype(vm, specifier, sym::INTEGER)? == Some(true);
    let candidates = if are_integers { &ElementType::INTEGERS[..] } else { &ElementType::OTHERS };
    for &element in candidates {
        let supertype = vm.heap.element_specifier(element);
        vm.heap.root(supertype);
        if is_subtype(vm, specifier, supertype)? == Some(true) {
            return Ok(element);
        }
    }
    Ok(ElementType::Any)
}
