//! Reading a type specifier, one level at a time, into a few primitive forms.

use dashu_int::IBig;

use super::upgraded_element_type;
use crate::objects::{class_named, find_class};
use runtime::value::{
    ElementType, Error, Heap, NIL, Object, Package, Result, T, Value, nested, sym,
};
use runtime::vm::Vm;

/// A type whose parts are still specifiers. `*` has become T or `None`.
#[derive(Clone, Copy)]
pub(super) enum Type {
    Class(Value),
    Keyword,
    StandardChar,
    /// These three hold a list.
    And(Value),
    Or(Value),
    Member(Value),
    Not(Value),
    Satisfies(Value),
    Range {
        class: Value,
        low: Option<Bound>,
        high: Option<Bound>,
    },
    Complex(Value),
    Cons(Value, Value),
    Array {
        is_simple: bool,
        element: Option<ElementType>,
        shape: Shape,
    },
}

impl Type {
    /// The values that it is made of.
    fn parts(self) -> [Value; 2] {
        let limit = |bound: Option<Bound>| bound.map_or(NIL, |bound| bound.limit);
        match self {
            Type::Class(part)
            | Type::And(part)
            | Type::Or(part)
            | Type::Member(part)
            | Type::Not(part)
            | Type::Satisfies(part)
            | Type::Complex(part)
            | Type::Array { shape: Shape::Dimensions(part), .. } => [part, NIL],
            Type::Range { low, high, .. } => [limit(low), limit(high)],
            Type::Cons(car, cdr) => [car, cdr],
            Type::Keyword | Type::StandardChar | Type::Array { .. } => [NIL; 2],
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub limit: Value,
    pub is_inclusive: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Any,
    Rank(usize),
    Length(usize),
    /// A list of sizes and `*`s.
    Dimensions(Value),
}

/// More expansions in a row than this mean that a type is defined as itself.
const EXPANSION_LIMIT: usize = 1000;
/// The widest `signed-byte` or `unsigned-byte`, and the highest rank, that can be named.
const SIZE_LIMIT: usize = 1 << 16;

/// Expands `specifier` until it does not begin with a name that `deftype` defined.
pub(crate) fn expand_type(vm: &mut Vm, specifier: Value) -> Result {
    let mut expansion = vm.heap.root(specifier);
    for _ in 0..EXPANSION_LIMIT {
        let name = vm.heap.uncons(expansion).map_or(expansion, |(name, _)| name);
        let expander = if name.is_symbol() { vm.heap.info(name, sym::DEFTYPE) } else { NIL };
        if expander.is_nil() {
            return Ok(expansion);
        }
        let form = if expansion.is_cons() { expansion } else { vm.heap.list(&[name]) };
        expansion = vm.call(expander, &[form, NIL])?;
        vm.heap.root(expansion);
    }
    Err(Error::simple("The type ~S is defined in terms of itself.", &[specifier]))
}

#[inline]
pub(super) fn named_class(heap: &Heap, specifier: Value) -> Option<Value> {
    specifier.is_symbol().then(|| heap.info(specifier, sym::CLASS))?.non_nil()
}

pub(super) fn is_undefined(vm: &mut Vm, name: Value) -> Result<bool> {
    Ok(name.is_symbol()
        && vm.heap.info(name, sym::DEFTYPE).is_nil()
        && find_class(vm, name)?.is_none()
        && (vm.heap.symbol(name).package != Package::COMMON_LISP
            || Specifier { whole: name, rest: NIL, count: 0 }.parse_standard(vm, name).is_err()))
}

/// The parts of the result are rooted, since an expander or a predicate may change the specifier.
#[inline]
pub(super) fn parse(vm: &mut Vm, specifier: Value) -> Result<Type> {
    parse_level(vm, specifier).inspect(|parsed| vm.heap.root_all(&parsed.parts()))
}

#[inline]
fn parse_level(vm: &mut Vm, specifier: Value) -> Result<Type> {
    if let Some(class) = named_class(&vm.heap, specifier) {
        return Ok(Type::Class(class));
    }
    let specifier = expand_type(vm, specifier)?;
    if vm.heap.class(specifier).is_some() {
        return Ok(Type::Class(specifier));
    }
    let (name, rest) = vm.heap.uncons(specifier).unwrap_or((specifier, NIL));
    if !name.is_symbol() {
        return Err(malformed(specifier));
    }
    if specifier.is_symbol()
        && let Some(class) = find_class(vm, name)?
    {
        return Ok(Type::Class(class));
    }
    if vm.heap.symbol(name).package != Package::COMMON_LISP {
        return Err(unknown(&vm.heap, specifier));
    }
    let count = vm.heap.list_length(rest).map_err(|_| malformed(specifier))?;
    vm.heap.root(rest);
    Specifier { whole: specifier, rest, count }.parse_standard(vm, name)
}

#[cold]
fn malformed(specifier: Value) -> Error {
    Error::simple("~S is not a valid type specifier.", &[specifier])
}

#[cold]
fn unknown(heap: &Heap, specifier: Value) -> Error {
    let error = Error::simple("There is no type named ~S.", &[specifier]);
    match heap.uncons(specifier) {
        Some((sym::QUOTE, _)) => error.with_help("a type is not evaluated here: remove the quote"),
        Some(_) => malformed(specifier),
        None => error,
    }
}

/// A specifier that begins with a standard name.
struct Specifier {
    whole: Value,
    rest: Value,
    count: usize,
}

impl Specifier {
    fn parse_standard(&self, vm: &mut Vm, name: Value) -> Result<Type> {
        use ElementType::{Any, Bit, Character};
        let is_compound = self.whole.is_cons();
        let name_text = vm.heap.symbol(name).name.clone();
        let (parsed, most_arguments) = match &*name_text {
            "AND" if is_compound => (Type::And(self.rest), usize::MAX),
            "OR" if is_compound => (Type::Or(self.rest), usize::MAX),
            "MEMBER" if is_compound => (Type::Member(self.rest), usize::MAX),
            "EQL" if self.count > 0 => (Type::Member(self.rest), 1),
            "NOT" if self.count > 0 => (Type::Not(vm.heap.car(self.rest)?), 1),
            "SATISFIES" if self.count > 0 => (Type::Satisfies(vm.heap.car(self.rest)?), 1),
            "NIL" | "EXTENDED-CHAR" => (Type::Or(NIL), 0),
            "ATOM" => (Type::Not(sym::CONS), 0),
            "BOOLEAN" => (Type::Member(vm.heap.list(&[T, NIL])), 0),
            "KEYWORD" => (Type::Keyword, 0),
            "STANDARD-CHAR" => (Type::StandardChar, 0),
            "BASE-CHAR" => (parse(vm, sym::CHARACTER)?, 0),
            "COMPILED-FUNCTION" | "FUNCTION" => (parse(vm, sym::FUNCTION)?, 2),
            "CONS" => (Type::Cons(self.part(&vm.heap, 0), self.part(&vm.heap, 1)), 2),
            "COMPLEX" => (Type::Complex(self.part(&vm.heap, 0)), 1),
            "INTEGER" | "RATIONAL" | "REAL" | "FLOAT" => (self.range(vm, name)?, 2),
            "SINGLE-FLOAT" | "SHORT-FLOAT" => (self.range(vm, sym::SINGLE_FLOAT)?, 2),
            "DOUBLE-FLOAT" | "LONG-FLOAT" => (self.range(vm, sym::DOUBLE_FLOAT)?, 2),
            "BIT" => (integers(vm, Some(Value::fixnum(0)), Some(Value::fixnum(2)))?, 0),
            "MOD" if self.count > 0 => (self.modulus(vm)?, 1),
            "UNSIGNED-BYTE" => (self.byte(vm, false)?, 1),
            "SIGNED-BYTE" => (self.byte(vm, true)?, 1),
            "ARRAY" => (self.array(vm, false)?, 2),
            "SIMPLE-ARRAY" => (self.array(vm, true)?, 2),
            "VECTOR" => {
                let element = self.element(vm)?;
                (Type::Array { is_simple: false, element, shape: self.length(&vm.heap, 1)? }, 2)
            }
            "SIMPLE-VECTOR" => (self.vector(&vm.heap, true, Any)?, 1),
            "STRING" | "BASE-STRING" => (self.vector(&vm.heap, false, Character)?, 1),
            "SIMPLE-STRING" | "SIMPLE-BASE-STRING" => (self.vector(&vm.heap, true, Character)?, 1),
            "BIT-VECTOR" => (self.vector(&vm.heap, false, Bit)?, 1),
            "SIMPLE-BIT-VECTOR" => (self.vector(&vm.heap, true, Bit)?, 1),
            _ => return Err(unknown(&vm.heap, self.whole)),
        };
        if self.count > most_arguments { Err(malformed(self.whole)) } else { Ok(parsed) }
    }

    /// `None` if the argument is missing or `*`.
    fn argument(&self, heap: &Heap, index: usize) -> Option<Value> {
        heap.elements(self.rest).nth(index).filter(|&argument| argument != sym::TIMES)
    }

    fn part(&self, heap: &Heap, index: usize) -> Value {
        self.argument(heap, index).unwrap_or(T)
    }

    fn size(&self, size: Value, limit: usize) -> Result<usize> {
        size.as_index().filter(|&size| size <= limit).ok_or_else(|| malformed(self.whole))
    }

    fn range(&self, vm: &mut Vm, name: Value) -> Result<Type> {
        let bound = |written: Value| {
            let limit = vm.heap.uncons(written).map_or(written, |(limit, _)| limit);
            let is_real = vm.heap.is_number(limit) && !is_complex(&vm.heap, limit);
            let bound = Bound { limit, is_inclusive: !written.is_cons() };
            if is_real { Ok(bound) } else { Err(malformed(self.whole)) }
        };
        let low = self.argument(&vm.heap, 0).map(bound).transpose()?;
        let high = self.argument(&vm.heap, 1).map(bound).transpose()?;
        Ok(Type::Range { class: class_named(&mut vm.heap, name), low, high })
    }

    fn modulus(&self, vm: &mut Vm) -> Result<Type> {
        let limit = self.part(&vm.heap, 0);
        if !vm.heap.is_number(limit) || is_complex(&vm.heap, limit) {
            return Err(malformed(self.whole));
        }
        integers(vm, Some(Value::fixnum(0)), Some(limit))
    }

    fn byte(&self, vm: &mut Vm, is_signed: bool) -> Result<Type> {
        let zero = (!is_signed).then_some(Value::fixnum(0));
        let Some(width) = self.argument(&vm.heap, 0) else { return integers(vm, zero, None) };
        let width = match self.size(width, SIZE_LIMIT)? {
            0 => return Err(malformed(self.whole)),
            width => width - usize::from(is_signed),
        };
        let mut power = |sign: i64| match width {
            ..62 => Value::fixnum(sign << width),
            _ => vm.heap.integer(IBig::from(sign) << width),
        };
        let (low, end) = (zero.unwrap_or_else(|| power(-1)), power(1));
        integers(vm, Some(low), Some(end))
    }

    fn element(&self, vm: &mut Vm) -> Result<Option<ElementType>> {
        let Some(element) = self.argument(&vm.heap, 0) else { return Ok(None) };
        nested(vm, |vm| upgraded_element_type(vm, element)).map(Some)
    }

    fn length(&self, heap: &Heap, index: usize) -> Result<Shape> {
        let length = self.argument(heap, index).map(|length| self.size(length, usize::MAX));
        Ok(length.transpose()?.map_or(Shape::Rank(1), Shape::Length))
    }

    fn vector(&self, heap: &Heap, is_simple: bool, element: ElementType) -> Result<Type> {
        Ok(Type::Array { is_simple, element: Some(element), shape: self.length(heap, 0)? })
    }

    fn array(&self, vm: &mut Vm, is_simple: bool) -> Result<Type> {
        let shape = match self.argument(&vm.heap, 1) {
            None => Shape::Any,
            Some(list) if list.is_list() => {
                for size in vm.heap.to_vec(list)?.into_iter().filter(|&size| size != sym::TIMES) {
                    self.size(size, usize::MAX)?;
                }
                Shape::Dimensions(vm.heap.root(list))
            }
            Some(rank) => Shape::Rank(self.size(rank, SIZE_LIMIT)?),
        };
        Ok(Type::Array { is_simple, element: self.element(vm)?, shape })
    }
}

/// The integers from `low` up to, but not including, `end`.
fn integers(vm: &mut Vm, low: Option<Value>, end: Option<Value>) -> Result<Type> {
    Ok(Type::Range {
        class: class_named(&mut vm.heap, sym::INTEGER),
        low: low.map(|limit| Bound { limit, is_inclusive: true }),
        high: end.map(|limit| Bound { limit, is_inclusive: false }),
    })
}

fn is_complex(heap: &Heap, value: Value) -> bool {
    matches!(heap.object(value), Some(Object::Complex(..)))
}
