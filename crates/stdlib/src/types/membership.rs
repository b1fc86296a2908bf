//! Testing a value against a type.

use std::cmp::Ordering;

use super::specifier::{Bound, Shape, Type, named_class, parse};
use crate::numbers::compare;
use crate::objects::{class_of, find_class};
use runtime::value::{Heap, ListCursor, Object, Result, Value, nested, sym};
use runtime::vm::Vm;

/// What to make of a `satisfies` type.
#[derive(Clone, Copy)]
pub(super) enum Predicates {
    Call,
    /// Whichever answer makes the whole test most likely to give this result.
    Assume(bool),
}

/// Runs `body` with `value` safe from the collector.
#[inline(always)]
fn holding<V>(vm: &mut Vm, value: Value, body: impl FnOnce(&mut Vm) -> V) -> V {
    let mark = vm.heap.root_count();
    vm.heap.root(value);
    let result = body(vm);
    vm.heap.release_roots(mark);
    result
}

pub(crate) fn is_of_type(vm: &mut Vm, value: Value, specifier: Value) -> Result<bool> {
    match named_class(&vm.heap, specifier) {
        Some(class) => Ok(is_instance(&mut vm.heap, value, class)),
        None => test(vm, value, specifier, Predicates::Call),
    }
}

#[inline]
pub(super) fn test(vm: &mut Vm, value: Value, specifier: Value, mode: Predicates) -> Result<bool> {
    holding(vm, value, |vm| match parse(vm, specifier)? {
        Type::Class(class) => Ok(is_instance(&mut vm.heap, value, class)),
        parsed => nested(vm, |vm| test_parsed(vm, value, parsed, mode)),
    })
}

pub(super) fn test_parsed(
    vm: &mut Vm,
    value: Value,
    parsed: Type,
    mode: Predicates,
) -> Result<bool> {
    Ok(match parsed {
        Type::Class(class) => is_instance(&mut vm.heap, value, class),
        Type::Keyword => vm.heap.is_keyword(value),
        Type::StandardChar => matches!(value.as_char(), Some('\n' | ' '..='~')),
        Type::And(parts) => !any_gives(vm, value, parts, mode, false)?,
        Type::Or(parts) => any_gives(vm, value, parts, mode, true)?,
        Type::Member(members) => vm.heap.elements(members).any(|member| vm.heap.eql(member, value)),
        Type::Not(part) => !match mode {
            Predicates::Call => test(vm, value, part, mode)?,
            Predicates::Assume(answer) => test(vm, value, part, Predicates::Assume(!answer))?,
        },
        Type::Satisfies(predicate) => match mode {
            Predicates::Call => vm.call(predicate.expect_symbol()?, &[value])?.is_true(),
            Predicates::Assume(answer) => answer,
        },
        Type::Range { class, low, high } => {
            is_instance(&mut vm.heap, value, class)
                && is_inside(&vm.heap, value, low, Ordering::Greater)?
                && is_inside(&vm.heap, value, high, Ordering::Less)?
        }
        Type::Complex(part) => match vm.heap.object(value) {
            Some(Object::Complex(real, imaginary)) => {
                test(vm, real, part, mode)? && test(vm, imaginary, part, mode)?
            }
            _ => false,
        },
        Type::Cons(car_type, cdr_type) => match vm.heap.uncons(value) {
            Some((car, cdr)) => {
                vm.heap.root(cdr);
                test(vm, car, car_type, mode)? && test(vm, cdr, cdr_type, mode)?
            }
            None => false,
        },
        Type::Array { is_simple, element, shape } => {
            let class = find_class(vm, if is_simple { sym::SIMPLE_ARRAY } else { sym::ARRAY })?;
            is_instance(&mut vm.heap, value, class.into())
                && (element.is_none() || vm.heap.element_type(value) == element)
                && vm.heap.dimensions(value).is_some_and(|sizes| has_shape(&vm.heap, &sizes, shape))
        }
    })
}

#[inline]
fn is_instance(heap: &mut Heap, value: Value, class: Value) -> bool {
    let own = class_of(heap, value);
    heap.is_subclass(own, class)
}

/// Whether testing `value` against one of `parts` gives `answer`.
fn any_gives(
    vm: &mut Vm,
    value: Value,
    parts: Value,
    mode: Predicates,
    answer: bool,
) -> Result<bool> {
    let mut cursor = ListCursor::new(parts);
    while let Some(part) = cursor.next(&vm.heap)? {
        if holding(vm, cursor.rest, |vm| test(vm, value, part, mode))? == answer {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_inside(heap: &Heap, value: Value, bound: Option<Bound>, side: Ordering) -> Result<bool> {
    let Some(Bound { limit, is_inclusive }) = bound else { return Ok(true) };
    let order = compare(heap, value, limit)?;
    Ok(order == Some(side) || (is_inclusive && order == Some(Ordering::Equal)))
}

fn has_shape(heap: &Heap, sizes: &[usize], shape: Shape) -> bool {
    match shape {
        Shape::Any => true,
        Shape::Rank(rank) => sizes.len() == rank,
        Shape::Length(length) => sizes == [length],
        Shape::Dimensions(list) => {
            let fits = |(wanted, &size)| wanted == sym::TIMES || wanted == Value::from(size);
            heap.elements(list).count() == sizes.len() && heap.elements(list).zip(sizes).all(fits)
        }
    }
}
