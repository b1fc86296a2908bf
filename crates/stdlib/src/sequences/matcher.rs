//! Choosing elements: by an item and a test, or by a predicate.

use super::callbacks::{Key, Test};
use super::shortcut::{Lease, Path, Relation, Term, glance_at, is_identity_for};
use runtime::value::{Heap, ListCursor, Result, Value};
use runtime::vm::Vm;

/// What a part of an element has to be for it to match.
#[derive(Clone, Copy)]
enum Sieve {
    Identical(Path, Value),
    /// `equal` or `equalp` to a list.
    Alike(Path, Value),
}

impl Sieve {
    #[inline(always)]
    fn new(heap: &Heap, item: Value, key: &Key, test: &Test) -> Option<Sieve> {
        let comparison = test.shortcut(heap).filter(|it| !it.is_negated)?;
        let Relation::Same(equality) = comparison.relation else { return None };
        let (path, other) = match comparison.terms {
            [other, Term::Last(path)] | [Term::Last(path), other] => (path, other),
            _ => return None,
        };
        // A part of the item will not do, since a callback could change it.
        let wanted = match other {
            Term::First(Path::WHOLE) => item,
            Term::Known(value) => value,
            _ => return None,
        };
        let path = key.path(heap)?.then(path)?;
        if is_identity_for(equality, wanted) {
            Some(Sieve::Identical(path, wanted))
        } else {
            wanted.is_cons().then_some(Sieve::Alike(path, wanted))
        }
    }
}

/// Says which elements a function such as `find`, `remove-if` or `assoc` is after.
pub(crate) struct Matcher {
    /// The test's first argument. `None` for a predicate.
    item: Option<Value>,
    key: Key,
    test: Test,
    sieve: Option<Sieve>,
    lease: Lease,
}

impl Matcher {
    #[inline(always)]
    pub fn new(heap: &Heap, item: Option<Value>, key: Key, test: Test) -> Matcher {
        let sieve = Sieve::new(heap, item.into(), &key, &test);
        Matcher { item, key, test, sieve, lease: key.lease.min(test.lease) }
    }

    #[inline(always)]
    pub fn item(
        vm: &mut Vm,
        item: Value,
        key: Option<Value>,
        test: Option<Value>,
        test_not: Option<Value>,
    ) -> Result<Matcher> {
        let (key, test) = (Key::new(vm, key)?, Test::new(vm, test, test_not)?);
        Ok(Matcher::new(&vm.heap, Some(item), key, test))
    }

    pub fn when(vm: &mut Vm, predicate: Value, key: Option<Value>) -> Result<Matcher> {
        let (test, key) = (Test::calling(vm, predicate, 1)?, Key::new(vm, key)?);
        Ok(Matcher::new(&vm.heap, None, key, test))
    }

    pub fn unless(vm: &mut Vm, predicate: Value, key: Option<Value>) -> Result<Matcher> {
        let (test, key) = (Test::calling(vm, predicate, 1)?, Key::new(vm, key)?);
        Ok(Matcher::new(&vm.heap, None, key, test.negated()))
    }

    /// The one word that matches, if that is all there is to it.
    #[inline(always)]
    pub fn only_match(&self, heap: &Heap) -> Option<Value> {
        match self.sieve {
            Some(Sieve::Identical(Path::WHOLE, item)) if self.lease.holds(heap) => Some(item),
            _ => None,
        }
    }

    /// Moves `cursor` past the elements whose `part` plainly does not match, and counts them.
    /// Each usual case has a loop of its own, which makes no calls.
    #[inline(always)]
    pub fn skip_misses(
        &self,
        heap: &Heap,
        cursor: &mut ListCursor,
        part: impl Fn(&Heap, Value) -> Option<Value>,
    ) -> usize {
        let key = |path: Path, element| path.follow(heap, part(heap, element)?);
        match self.sieve.filter(|_| self.lease.holds(heap)) {
            None => 0,
            Some(Sieve::Identical(Path::WHOLE, item)) => {
                cursor.skip_while(heap, |it| part(heap, it).is_some_and(|it| it != item))
            }
            Some(Sieve::Alike(Path::WHOLE, item)) => {
                let differs = glance_at(heap, item);
                cursor.skip_while(heap, |it| part(heap, it).is_some_and(&differs))
            }
            Some(Sieve::Identical(path, item)) => {
                cursor.skip_while(heap, |it| key(path, it).is_some_and(|it| it != item))
            }
            Some(Sieve::Alike(path, item)) => {
                let differs = glance_at(heap, item);
                cursor.skip_while(heap, |it| key(path, it).is_some_and(&differs))
            }
        }
    }

    /// Tests an element. It and `held` are rooted while any Lisp code runs.
    #[inline(always)]
    pub fn matches(&self, vm: &mut Vm, element: Value, held: [Value; 2]) -> Result<bool> {
        if let Some(wanted) = self.only_match(&vm.heap) {
            return Ok(element == wanted);
        }
        let held = [element, held[0], held[1]];
        let key = self.key.of(vm, element, held)?;
        match (self.test.decide(&vm.heap, self.item.into(), key)?, self.item) {
            (Some(answer), _) => Ok(answer),
            (None, Some(item)) => self.test.call(vm, &[item, key], held),
            (None, None) => self.test.call(vm, &[key], held),
        }
    }
}
