//! Functions so simple that they can be run without a call: those that read a part of their
//! argument, and those that compare two such parts. A case that a shortcut cannot settle, such as
//! an argument of the wrong type, gives `None`, and the function is then called after all.

use runtime::value::bytecode::Payload;
use runtime::value::{Equality, Heap, Result, Tag, Value};

/// How long a shortcut stands for its function. What a closure does depends on the global
/// functions, and a callback may redefine one of those at any time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Lease(u64);

impl Lease {
    pub const FOR_EVER: Lease = Lease(u64::MAX);

    #[inline(always)]
    pub fn of(heap: &Heap, function: Value) -> Lease {
        if function.has_tag(Tag::Builtin) {
            Lease::FOR_EVER
        } else {
            Lease(heap.definition_count())
        }
    }

    #[inline(always)]
    pub fn holds(self, heap: &Heap) -> bool {
        heap.definition_count() <= self.0
    }
}

/// The way to a part of an object: perhaps a structure's slot, and then some cars and cdrs.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Path {
    /// The class and the index.
    slot: Option<(Payload, u16)>,
    /// One bit for each step, from the lowest: set for a car.
    cars: u16,
    length: u8,
}

impl Path {
    pub const WHOLE: Path = Path { slot: None, cars: 0, length: 0 };

    pub fn slot(class: Payload, index: u16) -> Path {
        Path { slot: Some((class, index)), ..Path::WHOLE }
    }

    /// Some cdrs, and then perhaps a car.
    pub const fn along_list(cdrs: u8, takes_car: bool) -> Path {
        Path { slot: None, cars: (takes_car as u16) << cdrs, length: cdrs + takes_car as u8 }
    }

    /// This path and then `next`, if one path can say that.
    #[inline]
    pub fn then(self, next: Path) -> Option<Path> {
        if self == Path::WHOLE {
            return Some(next);
        }
        let length = self.length + next.length;
        (next.slot.is_none() && u32::from(length) < u16::BITS).then(|| Path {
            cars: self.cars | next.cars << self.length,
            length,
            ..self
        })
    }

    #[inline(always)]
    pub fn follow(self, heap: &Heap, mut part: Value) -> Option<Value> {
        if let Some((class, index)) = self.slot {
            let (actual, slots) = heap.instance(part)?;
            if !heap.is_subclass(actual, Value::tagged(Tag::Owned, class)) {
                return None;
            }
            part = slots.get(usize::from(index))?.bound()?;
        }
        for step in 0..self.length {
            let (car, cdr) = heap.uncons(part)?;
            part = if self.cars >> step & 1 == 1 { car } else { cdr };
        }
        Some(part)
    }
}

/// One side of a comparison.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Term {
    /// A part of the first of two arguments.
    First(Path),
    /// A part of the second argument, or of the only one.
    Last(Path),
    Known(Value),
}

impl Term {
    pub const ARGUMENTS: [Term; 2] = [Term::First(Path::WHOLE), Term::Last(Path::WHOLE)];

    pub fn then(self, next: Path) -> Option<Term> {
        match self {
            Term::First(path) => path.then(next).map(Term::First),
            Term::Last(path) => path.then(next).map(Term::Last),
            // What is inside it may have changed by the time that it is wanted.
            Term::Known(_) => (next == Path::WHOLE).then_some(self),
        }
    }

    #[inline(always)]
    pub fn value(self, heap: &Heap, first: Value, last: Value) -> Option<Value> {
        match self {
            Term::First(path) => path.follow(heap, first),
            Term::Last(path) => path.follow(heap, last),
            Term::Known(value) => Some(value),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Same(Equality),
    NumberEqual,
    Less,
    LessOrEqual,
    CharEqual,
    StringEqual,
}

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub relation: Relation,
    pub terms: [Term; 2],
    pub is_negated: bool,
}

impl Comparison {
    pub const fn new(relation: Relation, terms: [Term; 2]) -> Comparison {
        Comparison { relation, terms, is_negated: false }
    }

    #[inline(always)]
    pub fn decide(&self, heap: &Heap, first: Value, last: Value) -> Result<Option<bool>> {
        let Some(a) = self.terms[0].value(heap, first, last) else { return Ok(None) };
        let Some(b) = self.terms[1].value(heap, first, last) else { return Ok(None) };
        let answer = match self.relation {
            Relation::Same(equality) => heap.same(equality, a, b)?,
            Relation::NumberEqual if a.are_fixnums(b) => a == b,
            Relation::Less if a.are_fixnums(b) => a.bits() < b.bits(),
            Relation::LessOrEqual if a.are_fixnums(b) => a.bits() <= b.bits(),
            Relation::CharEqual if a.is_char() && b.is_char() => a == b,
            Relation::StringEqual => match (heap.string_items(a), heap.string_items(b)) {
                (Some(a), Some(b)) => a == b,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some(answer != self.is_negated))
    }
}

/// True if `equality` holds between `item` and the same word, and no other.
#[inline]
pub(super) fn is_identity_for(equality: Equality, item: Value) -> bool {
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

/// [`differ_at_a_glance`] from one `item`, whose first element is fetched only once.
#[inline(always)]
pub(super) fn glance_at(heap: &Heap, item: Value) -> impl Fn(Value) -> bool {
    let first = heap.uncons(item).map_or(item, |(first, _)| first);
    let is_numbered = item.is_cons() && first.is_fixnum();
    move |other| {
        if is_numbered && heap.uncons(other).is_some_and(|(own, _)| own != first && own.is_fixnum())
        {
            return true;
        }
        std::hint::cold_path();
        differ_at_a_glance(heap, item, other)
    }
}
