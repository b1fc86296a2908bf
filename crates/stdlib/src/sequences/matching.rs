//! Comparing elements by one of the standard equalities, which takes no call of a function.

use runtime::builtins;
use runtime::value::{Equality, Error, Heap, ListCursor, NIL, Result, Tag, Value, sym};

/// The name of the builtin that a function designator stands for, if it stands for one.
#[inline(always)]
pub(super) fn builtin_name(heap: &Heap, designator: Value) -> Option<Value> {
    let function =
        if designator.is_symbol() { heap.symbol(designator).function() } else { designator };
    function.has_tag(Tag::Builtin).then(|| heap.builtin_symbol(function))
}

/// The equality that a `:test` argument is, if it is a standard one.
#[inline(always)]
fn standard_test(heap: &Heap, test: Value) -> Option<Equality> {
    if test == NIL {
        return Some(Equality::Eql);
    }
    match builtin_name(heap, test)? {
        sym::EQ => Some(Equality::Eq),
        sym::EQL => Some(Equality::Eql),
        sym::EQUAL => Some(Equality::Equal),
        // Comparing two hash tables calls their test, which may be the user's.
        sym::EQUALP if !heap.has_own_hash_tests() => Some(Equality::Equalp),
        _ => None,
    }
}

#[inline(always)]
pub(crate) fn expect_standard_test(heap: &Heap, test: Value) -> Result<Equality> {
    standard_test(heap, test).ok_or_else(|| Error::wrong_type(test, "(member eq eql equal equalp)"))
}

/// The item that a function such as `find` or `assoc` is after.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    item: Value,
    /// `Eq`, if the test that was given comes to that for this item.
    equality: Equality,
}

impl Wanted {
    #[inline(always)]
    pub fn new(item: Value, equality: Equality) -> Wanted {
        let equality = if is_identity_for(equality, item) { Equality::Eq } else { equality };
        Wanted { item, equality }
    }

    #[inline(always)]
    pub fn by_test(heap: &Heap, item: Value, test: Value) -> Result<Wanted> {
        Ok(Wanted::new(item, expect_standard_test(heap, test)?))
    }

    /// The one word that matches, if no other does.
    #[inline(always)]
    pub fn only_match(self) -> Option<Value> {
        (self.equality == Equality::Eq).then_some(self.item)
    }

    #[inline(always)]
    pub fn matches(self, heap: &Heap, element: Value) -> Result<bool> {
        heap.same(self.equality, self.item, element)
    }

    /// Moves `cursor` past the elements whose `part` plainly does not match, and counts them.
    #[inline(always)]
    pub fn skip_misses(
        self,
        heap: &Heap,
        cursor: &mut ListCursor,
        part: impl Fn(&Heap, Value) -> Option<Value>,
    ) -> usize {
        if self.equality == Equality::Eq {
            return cursor.skip_while(heap, |it| part(heap, it).is_some_and(|it| it != self.item));
        }
        let Some((first, _)) = heap.uncons(self.item) else { return 0 };
        let differs = |other| differ_at_a_glance(heap, self.item, other);
        if !first.is_fixnum() {
            return cursor.skip_while(heap, |it| part(heap, it).is_some_and(differs));
        }
        // A state that is a list of numbers usually differs in its first.
        cursor.skip_while(heap, |it| {
            let Some(other) = part(heap, it) else { return false };
            if heap.uncons(other).is_some_and(|(own, _)| own != first && own.is_fixnum()) {
                return true;
            }
            std::hint::cold_path();
            differs(other)
        })
    }
}

/// True if `equality` holds between `item` and the same word, and no other.
#[inline]
fn is_identity_for(equality: Equality, item: Value) -> bool {
    match equality {
        Equality::Eq => true,
        Equality::Eql => !item.has_tag(Tag::Object),
        Equality::Equal => !item.is_object() && !item.is_cons(),
        Equality::Content | Equality::Equalp => item.is_symbol(),
    }
}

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

builtins! {
    /// True if `test` is NIL or a standard equality, which the builtins' loops can apply.
    "%standard-test-p" (test) |heap| { Ok(standard_test(heap, test).is_some().into()) }

    /// The function that `designator` stands for.
    "%function" (designator) |vm| { vm.function(designator) }

    /// The function that `symbol` names; or else the symbol, so that only calling it is an error.
    "%function-if-defined" (symbol) |vm| {
        Ok(vm.global_function(symbol.expect_symbol()?)?.unwrap_or(symbol))
    }
}
