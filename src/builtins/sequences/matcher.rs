//! Choosing elements: by an item and a test, or by a predicate.

use super::callbacks::{Key, Test, callback, holding};
use crate::value::{Equality, Heap, ListCursor, Result, Value};
use crate::vm::Vm;

/// True if a glance shows that two objects are neither `equal` nor `equalp`: where they first
/// differ, both have a fixnum or a symbol. Most states in a search's closed list fail this way.
#[inline(always)]
pub(super) fn differ_at_a_glance(heap: &Heap, mut a: Value, mut b: Value) -> bool {
    const GLANCE: usize = 32;
    let is_plain = |part: Value| part.is_fixnum() || part.is_symbol();
    for _ in 0..GLANCE {
        let (Some((x, a_rest)), Some((y, b_rest))) = (heap.uncons(a), heap.uncons(b)) else {
            break;
        };
        if x != y && x.are_fixnums(y) {
            return true;
        }
        (a, b) = if x == y { (a_rest, b_rest) } else { (x, y) };
    }
    a != b && is_plain(a) && is_plain(b)
}

/// Moves `cursor` past the elements that pass `test`, and counts them.
#[inline(always)]
fn skip_while(heap: &Heap, cursor: &mut ListCursor, test: impl Fn(Value) -> bool) -> Result<usize> {
    let (mut ahead, mut count) = (*cursor, 0);
    while heap.uncons(ahead.rest).is_some_and(|(element, _)| test(element)) {
        ahead.next_of_dotted(heap)?;
        count += 1;
    }
    *cursor = ahead;
    Ok(count)
}

#[derive(Clone, Copy)]
enum Criterion {
    Identical(Value),
    /// A list, and `equal` or `equalp`.
    Alike(Value, Equality),
    /// The item is the test's first argument.
    Item(Value, Test),
    Predicate {
        function: Value,
        wanted: bool,
    },
}

/// Says which elements a function such as `find`, `remove-if` or `assoc` is after.
#[derive(Clone, Copy)]
pub(in crate::builtins) struct Matcher {
    key: Key,
    criterion: Criterion,
}

impl Matcher {
    #[inline]
    pub fn new(item: Value, key: Key, test: Test) -> Matcher {
        let criterion = match test.equality() {
            _ if test.is_identity_for(item) => Criterion::Identical(item),
            Some(equality) if item.is_cons() => Criterion::Alike(item, equality),
            _ => Criterion::Item(item, test),
        };
        Matcher { key, criterion }
    }

    #[inline]
    pub fn item(
        vm: &mut Vm,
        item: Value,
        key: Option<Value>,
        test: Option<Value>,
        test_not: Option<Value>,
    ) -> Result<Matcher> {
        Ok(Matcher::new(item, Key::new(vm, key)?, Test::new(vm, test, test_not)?))
    }

    pub fn when(vm: &mut Vm, predicate: Value, key: Option<Value>) -> Result<Matcher> {
        Matcher::predicate(vm, predicate, key, true)
    }

    pub fn unless(vm: &mut Vm, predicate: Value, key: Option<Value>) -> Result<Matcher> {
        Matcher::predicate(vm, predicate, key, false)
    }

    fn predicate(vm: &mut Vm, test: Value, key: Option<Value>, wanted: bool) -> Result<Matcher> {
        let criterion = Criterion::Predicate { function: callback(vm, test)?, wanted };
        Ok(Matcher { key: Key::new(vm, key)?, criterion })
    }

    /// The one word that matches, if that is all there is to it.
    #[inline(always)]
    pub fn only_match(&self) -> Option<Value> {
        match (self.key, self.criterion) {
            (Key::Whole, Criterion::Identical(item)) => Some(item),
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
    ) -> Result<usize> {
        let key = |element| self.key.peek(heap, part(heap, element)?);
        match (self.key, self.criterion) {
            (Key::Call(_), _) | (_, Criterion::Item(..) | Criterion::Predicate { .. }) => Ok(0),
            (Key::Whole, Criterion::Identical(item)) => {
                skip_while(heap, cursor, |it| part(heap, it).is_some_and(|it| it != item))
            }
            (Key::Whole, Criterion::Alike(item, _)) => skip_while(heap, cursor, |it| {
                part(heap, it).is_some_and(|it| differ_at_a_glance(heap, item, it))
            }),
            (_, Criterion::Identical(item)) => {
                skip_while(heap, cursor, |it| key(it).is_some_and(|it| it != item))
            }
            (_, Criterion::Alike(item, _)) => skip_while(heap, cursor, |it| {
                key(it).is_some_and(|it| differ_at_a_glance(heap, item, it))
            }),
        }
    }

    /// Tests an element. It and `held` are rooted while any Lisp code runs.
    #[inline(always)]
    pub fn matches(&self, vm: &mut Vm, element: Value, held: [Value; 2]) -> Result<bool> {
        let held = [element, held[0], held[1]];
        let key = match self.key {
            Key::Call(function) => holding(vm, held, |vm| vm.call(function, &[element]))?,
            key => key.of(vm, element)?,
        };
        match self.criterion {
            Criterion::Identical(item) => Ok(item == key),
            Criterion::Alike(item, equality) => vm.same(equality, item, key),
            Criterion::Item(item, ref test) => match test.decide(vm, item, key)? {
                Some(answer) => Ok(answer),
                None => holding(vm, held, |vm| test.holds(vm, item, key)),
            },
            Criterion::Predicate { function, wanted } => {
                Ok(holding(vm, held, |vm| vm.call(function, &[key]))?.is_true() == wanted)
            }
        }
    }
}
