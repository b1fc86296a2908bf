//! The `:key`, `:test` and `:test-not` arguments. The usual functions are run without a call.

use crate::value::{Equality, Error, Heap, Result, Tag, Value, sym};
use crate::vm::Vm;

/// Runs `body` with `held` safe from the collector, even if Lisp code cuts them out of their list.
#[inline(always)]
pub(in crate::builtins) fn holding<V, const N: usize>(
    vm: &mut Vm,
    held: [Value; N],
    body: impl FnOnce(&mut Vm) -> V,
) -> V {
    let mark = vm.root_count();
    vm.root_all(&held);
    let result = body(vm);
    vm.release_roots(mark);
    result
}

/// The function that a designator stands for. It outlives a redefinition by a callback.
#[inline]
pub(in crate::builtins) fn callback(vm: &mut Vm, designator: Value) -> Result {
    if designator.is_function() {
        return Ok(designator);
    }
    let function = vm.function(designator)?;
    Ok(vm.root(function))
}

/// The part of an element that a function looks at.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::builtins) enum Key {
    Whole,
    Car,
    Cdr,
    /// The element of a list after this many.
    Nth(u8),
    Call(Value),
}

impl Key {
    #[inline]
    pub fn new(vm: &mut Vm, key: Option<Value>) -> Result<Key> {
        let Some(designator) = key.and_then(Value::non_nil) else { return Ok(Key::Whole) };
        let function = callback(vm, designator)?;
        Ok(match vm.builtin_symbol(function) {
            Some(sym::IDENTITY) => Key::Whole,
            Some(sym::CAR | sym::FIRST) => Key::Car,
            Some(sym::CDR | sym::REST) => Key::Cdr,
            Some(sym::CADR | sym::SECOND) => Key::Nth(1),
            Some(sym::CADDR | sym::THIRD) => Key::Nth(2),
            Some(sym::CADDDR | sym::FOURTH) => Key::Nth(3),
            _ => Key::Call(function),
        })
    }

    #[inline(always)]
    pub fn of(self, vm: &mut Vm, element: Value) -> Result {
        match self {
            Key::Whole => Ok(element),
            Key::Car => vm.car(element),
            Key::Cdr => vm.cdr(element),
            Key::Nth(n) => vm.car((0..n).try_fold(element, |list, _| vm.cdr(list))?),
            Key::Call(function) => vm.call(function, &[element]),
        }
    }

    /// The key, if it is a part of the element that is there to be read.
    #[inline(always)]
    pub(super) fn peek(self, heap: &Heap, element: Value) -> Option<Value> {
        let rest = |list| Some(heap.uncons(list)?.1);
        match self {
            Key::Whole => Some(element),
            Key::Car => Some(heap.uncons(element)?.0),
            Key::Cdr => rest(element),
            Key::Nth(n) => Some(heap.uncons((0..n).try_fold(element, |list, _| rest(list))?)?.0),
            Key::Call(_) => None,
        }
    }

    /// Replaces each element by its key. The elements must be rooted, and the keys will be.
    pub fn replace_all(self, vm: &mut Vm, elements: &mut [Value]) -> Result<()> {
        if self != Key::Whole {
            for element in elements {
                let key = self.of(vm, *element)?;
                *element = vm.root(key);
            }
        }
        Ok(())
    }
}

/// The standard functions whose common cases [`Test`] decides by itself.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Same(Equality),
    NumberEqual,
    Less,
    Greater,
    CharEqual,
    StringEqual,
    Other,
}

/// A predicate of two arguments.
#[derive(Clone, Copy)]
pub(in crate::builtins) struct Test {
    relation: Relation,
    function: Value,
    is_negated: bool,
    is_flipped: bool,
}

impl Test {
    const EQL: Test = Test {
        relation: Relation::Same(Equality::Eql),
        function: sym::EQL,
        is_negated: false,
        is_flipped: false,
    };

    #[inline]
    pub fn new(vm: &mut Vm, test: Option<Value>, test_not: Option<Value>) -> Result<Test> {
        match (test.and_then(Value::non_nil), test_not.and_then(Value::non_nil)) {
            (None, None) => Ok(Test::EQL),
            (Some(test), None) => Test::of(vm, test),
            (None, Some(test)) => Ok(Test { is_negated: true, ..Test::of(vm, test)? }),
            (Some(_), Some(_)) => {
                Err(Error::program("Give either :TEST or :TEST-NOT, but not both.", &[]))
            }
        }
    }

    #[inline]
    pub fn of(vm: &mut Vm, designator: Value) -> Result<Test> {
        let function = callback(vm, designator)?;
        let relation = match vm.builtin_symbol(function) {
            Some(sym::EQ) => Relation::Same(Equality::Eq),
            Some(sym::EQL) => Relation::Same(Equality::Eql),
            Some(sym::EQUAL) => Relation::Same(Equality::Equal),
            Some(sym::EQUALP) => Relation::Same(Equality::Equalp),
            Some(sym::NUMBER_EQUAL) => Relation::NumberEqual,
            Some(sym::LESS) => Relation::Less,
            Some(sym::GREATER) => Relation::Greater,
            Some(sym::CHAR_EQUAL) => Relation::CharEqual,
            Some(sym::STRING_EQUAL) => Relation::StringEqual,
            _ => Relation::Other,
        };
        Ok(Test { relation, function, is_negated: false, is_flipped: false })
    }

    /// The same test with its arguments the other way round.
    pub fn flipped(self) -> Test {
        Test { is_flipped: !self.is_flipped, ..self }
    }

    /// The standard equality that this test is, if it is one. Such a test can be hashed.
    pub fn equality(&self) -> Option<Equality> {
        match self.relation {
            Relation::Same(equality) if !self.is_negated => Some(equality),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn holds(&self, vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        let (a, b) = if self.is_flipped { (b, a) } else { (a, b) };
        match self.decide(vm, a, b)? {
            Some(answer) => Ok(answer),
            None => Ok(vm.call(self.function, &[a, b])?.is_true() != self.is_negated),
        }
    }

    /// The answer, if it can be had without calling the function.
    #[inline(always)]
    pub(super) fn decide(&self, heap: &Heap, a: Value, b: Value) -> Result<Option<bool>> {
        let answer = match self.relation {
            Relation::Same(equality) => heap.same(equality, a, b)?,
            Relation::NumberEqual if a.are_fixnums(b) => a == b,
            Relation::Less if a.are_fixnums(b) => a.bits() < b.bits(),
            Relation::Greater if a.are_fixnums(b) => a.bits() > b.bits(),
            Relation::CharEqual if a.is_char() && b.is_char() => a == b,
            Relation::StringEqual => match (heap.string_items(a), heap.string_items(b)) {
                (Some(a), Some(b)) => a == b,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some(answer != self.is_negated))
    }

    /// True if the test holds between `item` and the same word, and no other.
    pub fn is_identity_for(&self, item: Value) -> bool {
        match self.equality() {
            Some(Equality::Eq) => true,
            Some(Equality::Eql) => !item.has_tag(Tag::Object),
            Some(Equality::Equal) => !item.has_tag(Tag::Object) && !item.is_cons(),
            Some(_) => item.is_symbol(),
            None => false,
        }
    }
}
