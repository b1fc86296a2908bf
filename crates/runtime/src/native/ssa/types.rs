//! What is known of a node's value: the sorts that it may be of, and a range for its word.

use crate::value::{Heap, Shape, Tag, Value};

bitflags::bitflags! {
    /// A value never changes its sort. The unions come first, so that a listing prefers their names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Sorts: u32 {
        const ANY = (1 << 19) - 1;
        const BOUND = Self::ANY.bits() & !Self::UNBOUND.bits();
        const NUMBER = Self::REAL.bits() | Self::COMPLEX.bits();
        const REAL = Self::INTEGER.bits() | Self::RATIO.bits() | Self::FLOAT.bits();
        /// All that have the tag `Object`.
        const OBJECT = Self::BOXED_NUMBER.bits() | Self::INSTANCE.bits() | Self::ARRAY.bits();
        const BOXED_NUMBER = Self::NUMBER.bits()
            & !(Self::FIXNUM.bits() | Self::SINGLE.bits() | Self::SMALL_DOUBLE.bits());
        const INTEGER = Self::FIXNUM.bits() | Self::WORD.bits() | Self::BIGNUM.bits();
        const FLOAT = Self::SINGLE.bits() | Self::DOUBLE.bits();
        const DOUBLE = Self::SMALL_DOUBLE.bits() | Self::LARGE_DOUBLE.bits();
        const LIST = Self::CONS.bits() | Self::NULL.bits();
        const SYMBOL = Self::NULL.bits() | Self::OTHER_SYMBOL.bits();
        const FUNCTION = Self::CLOSURE.bits() | Self::BUILTIN.bits();

        const FIXNUM = 1 << 0;
        /// A positive bignum of at most 64 bits.
        const WORD = 1 << 1;
        const BIGNUM = 1 << 2;
        const RATIO = 1 << 3;
        const SINGLE = 1 << 4;
        /// A double that fits in a value, and one that has a box.
        const SMALL_DOUBLE = 1 << 5;
        const LARGE_DOUBLE = 1 << 6;
        const COMPLEX = 1 << 7;
        const CONS = 1 << 8;
        const NULL = 1 << 9;
        const OTHER_SYMBOL = 1 << 10;
        const CLOSURE = 1 << 11;
        const BUILTIN = 1 << 12;
        const CHARACTER = 1 << 13;
        const PACKAGE = 1 << 14;
        const OWNED = 1 << 15;
        const INSTANCE = 1 << 16;
        const ARRAY = 1 << 17;
        const UNBOUND = 1 << 18;

        /// These are not Lisp values. An address is a raw integer.
        const RAW_INTEGER = 1 << 19;
        const RAW_SINGLE = 1 << 20;
        const RAW_DOUBLE = 1 << 21;
    }
}

impl Sorts {
    /// Those that a collection can free.
    pub const COLLECTED: Sorts = (Sorts::OBJECT.union(Sorts::CONS).union(Sorts::CLOSURE))
        .union(Sorts::OWNED.union(Sorts::OTHER_SYMBOL));
    /// Those that have parts. No other can be `equal` without being `eq`.
    pub const COMPOUND: Sorts = Sorts::COLLECTED.difference(Sorts::OTHER_SYMBOL);
    /// Those whose word is a number.
    pub const INTEGRAL: Sorts = Sorts::FIXNUM.union(Sorts::RAW_INTEGER);
    /// The integers of one word.
    pub const NARROW: Sorts = Sorts::FIXNUM.union(Sorts::WORD);

    pub fn of(heap: &Heap, value: Value) -> Sorts {
        match (value.tag(), heap.bignum(value)) {
            (None, _) if value.is_fixnum() => Sorts::FIXNUM,
            (None, _) => Sorts::SMALL_DOUBLE,
            (_, Some(n)) if n.digits.len() == 1 && !n.is_negative => Sorts::WORD,
            (_, Some(_)) => Sorts::BIGNUM,
            _ if value.is_nil() => Sorts::NULL,
            (Some(Tag::Symbol), _) => Sorts::OTHER_SYMBOL,
            _ if let Some(header) = heap.header(value) => Sorts::with_shape(header.shape()),
            (Some(tag), _) => Sorts::with_tag(tag),
        }
    }

    pub const fn with_tag(tag: Tag) -> Sorts {
        match tag {
            Tag::Cons => Sorts::CONS,
            Tag::Closure => Sorts::CLOSURE,
            Tag::Object => Sorts::OBJECT,
            Tag::Owned => Sorts::OWNED,
            Tag::Symbol => Sorts::SYMBOL,
            Tag::Builtin => Sorts::BUILTIN,
            Tag::Package => Sorts::PACKAGE,
            Tag::Character => Sorts::CHARACTER,
            Tag::Single => Sorts::SINGLE,
            Tag::Unbound => Sorts::UNBOUND,
        }
    }

    pub const fn with_shape(shape: Shape) -> Sorts {
        match shape {
            Shape::Vector | Shape::String | Shape::BitVector | Shape::Numbers | Shape::Array => {
                Sorts::ARRAY
            }
            Shape::Instance | Shape::Moved => Sorts::INSTANCE,
            Shape::Closure => Sorts::CLOSURE,
            Shape::Double => Sorts::LARGE_DOUBLE,
            Shape::Bignum => Sorts::WORD.union(Sorts::BIGNUM),
            Shape::Ratio => Sorts::RATIO,
            Shape::Complex => Sorts::COMPLEX,
        }
    }

    pub fn is_within(self, others: Sorts) -> bool {
        others.contains(self)
    }

    pub fn count(self) -> u32 {
        self.bits().count_ones()
    }

    /// With both sorts of double, if it has either.
    pub fn with_all_doubles(self) -> Sorts {
        if self.intersects(Sorts::DOUBLE) { self | Sorts::DOUBLE } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub sorts: Sorts,
    /// The bounds of its word, if it is a fixnum or a raw integer. Otherwise they cross.
    pub min: i64,
    pub max: i64,
}

impl From<Sorts> for Type {
    fn from(sorts: Sorts) -> Type {
        Type::new(sorts, i64::MIN, i64::MAX)
    }
}

impl Type {
    /// That of an instruction that has no result, or that cannot be reached.
    pub const EMPTY: Type = Type { sorts: Sorts::empty(), min: i64::MAX, max: i64::MIN };

    pub fn new(sorts: Sorts, min: i64, max: i64) -> Type {
        if min > max || !sorts.intersects(Sorts::INTEGRAL) {
            Type { sorts, ..Type::EMPTY }
        } else if sorts.contains(Sorts::FIXNUM) {
            // A fixnum's word is even.
            Type { sorts, min: min.saturating_add(min & 1), max: max & !1 }
        } else {
            Type { sorts, min, max }
        }
    }

    pub fn is_tagged(self) -> bool {
        self.sorts.is_within(Sorts::ANY)
    }

    pub fn is(self, sorts: Sorts) -> bool {
        self.sorts.is_within(sorts)
    }

    pub fn union(self, other: Type) -> Type {
        Type::new(self.sorts | other.sorts, self.min.min(other.min), self.max.max(other.max))
    }

    pub fn only(self, sorts: Sorts) -> Type {
        Type::new(self.sorts & sorts, self.min, self.max)
    }

    pub fn bounded(self, min: i64, max: i64) -> Type {
        Type::new(self.sorts, self.min.max(min), self.max.min(max))
    }

    /// The bounds of its word, whatever it is.
    pub fn range(self) -> (i64, i64) {
        if self.is(Sorts::INTEGRAL) { (self.min, self.max) } else { (i64::MIN, i64::MAX) }
    }
}
