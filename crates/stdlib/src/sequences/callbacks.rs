//! The `:key`, `:test` and `:test-not` arguments. The usual functions are run without a call.

use super::held::{Held, holding};
use super::recognition::{as_comparison, as_path};
use super::shortcut::{Comparison, Lease, Path, Relation, Term};
use runtime::value::{Equality, Error, Heap, NIL, Result, Value, sym};
use runtime::vm::Vm;

/// The function that a designator stands for. It outlives a redefinition by a callback.
#[inline]
pub(super) fn callback(vm: &mut Vm, designator: Value) -> Result {
    if designator.is_function() {
        return Ok(designator);
    }
    let function = vm.function(designator)?;
    Ok(vm.heap.root(function))
}

/// The part of an element that a function looks at.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    function: Value,
    path: Option<Path>,
    pub(super) lease: Lease,
}

impl Key {
    pub const WHOLE: Key =
        Key { function: sym::IDENTITY, path: Some(Path::WHOLE), lease: Lease::FOR_EVER };

    #[inline(always)]
    pub fn new(vm: &mut Vm, key: Option<Value>) -> Result<Key> {
        match key {
            None | Some(NIL) => Ok(Key::WHOLE),
            Some(designator) => Key::calling(vm, designator),
        }
    }

    fn calling(vm: &mut Vm, designator: Value) -> Result<Key> {
        let function = callback(vm, designator)?;
        Ok(Key { function, path: as_path(vm, function), lease: Lease::of(&vm.heap, function) })
    }

    #[inline(always)]
    pub(super) fn path(&self, heap: &Heap) -> Option<Path> {
        self.path.filter(|_| self.lease.holds(heap))
    }

    /// The key of an element. `held` is rooted while any Lisp code runs.
    #[inline(always)]
    pub fn of<const N: usize>(&self, vm: &mut Vm, element: Value, held: [Value; N]) -> Result {
        if let Some(path) = self.path(&vm.heap)
            && let Some(key) = path.follow(&vm.heap, element)
        {
            return Ok(key);
        }
        holding(vm, held, |vm| vm.call(self.function, &[element]))
    }

    /// The key of each element, computed once.
    #[inline(always)]
    pub fn of_each(&self, vm: &mut Vm, elements: Held) -> Result<Held> {
        if self.path(&vm.heap) == Some(Path::WHOLE) {
            return Ok(elements);
        }
        let mut keys = Held::new(&vm.heap);
        for index in 0..elements.length {
            let key = self.of(vm, elements.get(&vm.heap, index), [])?;
            keys.push(&mut vm.heap, key);
        }
        Ok(keys)
    }
}

/// A predicate of one or two arguments.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    function: Value,
    is_negated: bool,
    /// It includes the negation.
    shortcut: Option<Comparison>,
    pub(super) lease: Lease,
}

impl Test {
    const EQL: Test = Test {
        function: sym::EQL,
        is_negated: false,
        shortcut: Some(Comparison::new(Relation::Same(Equality::Eql), Term::ARGUMENTS)),
        lease: Lease::FOR_EVER,
    };

    #[inline(always)]
    pub fn new(vm: &mut Vm, test: Option<Value>, test_not: Option<Value>) -> Result<Test> {
        match (test.and_then(Value::non_nil), test_not.and_then(Value::non_nil)) {
            (None, None) => Ok(Test::EQL),
            (Some(test), None) => Test::calling(vm, test, 2),
            (None, Some(test)) => Test::calling(vm, test, 2).map(Test::negated),
            _ => Err(Error::program("Give either :TEST or :TEST-NOT, but not both.", &[])),
        }
    }

    pub(super) fn calling(vm: &mut Vm, designator: Value, arity: usize) -> Result<Test> {
        let function = callback(vm, designator)?;
        let (shortcut, lease) = (as_comparison(vm, function, arity), Lease::of(&vm.heap, function));
        Ok(Test { function, is_negated: false, shortcut, lease })
    }

    #[inline(always)]
    pub(super) fn shortcut(&self, heap: &Heap) -> Option<&Comparison> {
        self.shortcut.as_ref().filter(|_| self.lease.holds(heap))
    }

    pub(super) fn negated(self) -> Test {
        let shortcut = self.shortcut.map(|it| Comparison { is_negated: !it.is_negated, ..it });
        Test { is_negated: !self.is_negated, shortcut, ..self }
    }

    /// The standard equality that this test is, if it is one. Such a test can be hashed.
    #[inline]
    pub fn equality(&self, heap: &Heap) -> Option<Equality> {
        match *self.shortcut(heap)? {
            Comparison {
                relation: Relation::Same(equality),
                terms: Term::ARGUMENTS,
                is_negated: false,
            } => Some(equality),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn holds(&self, vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        match self.decide(&vm.heap, a, b)? {
            Some(answer) => Ok(answer),
            None => self.call(vm, &[a, b], []),
        }
    }

    /// The answer, if it can be had without calling the function.
    #[inline(always)]
    pub(super) fn decide(&self, heap: &Heap, first: Value, last: Value) -> Result<Option<bool>> {
        let Some(shortcut) = self.shortcut(heap) else { return Ok(None) };
        shortcut.decide(heap, first, last)
    }

    /// `held` is rooted during the call.
    #[inline(always)]
    pub(super) fn call<const N: usize>(
        &self,
        vm: &mut Vm,
        arguments: &[Value],
        held: [Value; N],
    ) -> Result<bool> {
        Ok(holding(vm, held, |vm| vm.call(self.function, arguments))?.is_true() != self.is_negated)
    }
}
