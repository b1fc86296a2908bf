//! The tagged word that stands for every Lisp value.

use std::fmt;

/// A Lisp value in one word.
///
/// An even word is a fixnum, shifted left by one. An odd word has a [`Tag`] in its low half and
/// a payload in its high half: a character, the bits of a single float, or an index into an arena.
/// Comparing two words with `==` is Lisp's `eq`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Value(u64);

/// What the payload of a word that is not a fixnum means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Tag {
    Cons = 1,
    Symbol = 3,
    Object = 5,
    Closure = 7,
    Builtin = 9,
    Character = 11,
    Single = 13,
    Package = 15,
    Unbound = 17,
}

pub(crate) const NIL: Value = Value::tagged(Tag::Symbol, 0);
pub(crate) const T: Value = Value::tagged(Tag::Symbol, 1);
/// Fills an unbound variable, function or slot, and an argument that was not supplied.
pub(crate) const UNBOUND: Value = Value::tagged(Tag::Unbound, 0);

impl Value {
    pub const MOST_POSITIVE_FIXNUM: i64 = i64::MAX >> 1;
    pub const MOST_NEGATIVE_FIXNUM: i64 = i64::MIN >> 1;

    pub const fn tagged(tag: Tag, payload: u32) -> Value {
        Value((payload as u64) << 32 | tag as u64)
    }

    /// A fixnum from a number known to fit; `Heap::integer` takes any other.
    pub const fn fixnum(n: i64) -> Value {
        Value((n << 1) as u64)
    }

    pub const fn try_fixnum(n: i64) -> Option<Value> {
        match n.checked_mul(2) {
            Some(word) => Some(Value(word as u64)),
            None => None,
        }
    }

    /// The whole word. Fixnums can be added and compared in this form.
    pub const fn bits(self) -> i64 {
        self.0 as i64
    }

    /// The fixnum whose [`bits`](Self::bits) are the even number `bits`.
    pub const fn from_fixnum_bits(bits: i64) -> Value {
        debug_assert!(bits & 1 == 0);
        Value(bits as u64)
    }

    pub const fn has_tag(self, tag: Tag) -> bool {
        self.0 as u32 == tag as u32
    }

    /// `None` for a fixnum.
    pub const fn tag(self) -> Option<Tag> {
        Some(match self.0 as u32 {
            1 => Tag::Cons,
            3 => Tag::Symbol,
            5 => Tag::Object,
            7 => Tag::Closure,
            9 => Tag::Builtin,
            11 => Tag::Character,
            13 => Tag::Single,
            15 => Tag::Package,
            17 => Tag::Unbound,
            _ => return None,
        })
    }

    pub const fn payload(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The place of this value in its arena.
    pub const fn slot(self) -> usize {
        self.payload() as usize
    }

    pub const fn is_fixnum(self) -> bool {
        self.0 & 1 == 0
    }

    pub const fn are_fixnums(self, other: Value) -> bool {
        (self.0 | other.0) & 1 == 0
    }

    pub const fn as_fixnum(self) -> Option<i64> {
        if self.is_fixnum() { Some(self.0 as i64 >> 1) } else { None }
    }

    /// A fixnum that is not negative.
    pub fn as_index(self) -> Option<usize> {
        usize::try_from(self.as_fixnum()?).ok()
    }

    pub fn as_char(self) -> Option<char> {
        if self.is_char() { char::from_u32(self.payload()) } else { None }
    }

    pub fn as_single(self) -> Option<f32> {
        self.has_tag(Tag::Single).then(|| f32::from_bits(self.payload()))
    }

    pub const fn is_nil(self) -> bool {
        self.0 == NIL.0
    }

    pub const fn is_true(self) -> bool {
        !self.is_nil()
    }

    pub const fn is_cons(self) -> bool {
        self.has_tag(Tag::Cons)
    }

    pub const fn is_list(self) -> bool {
        self.is_cons() || self.is_nil()
    }

    pub const fn is_symbol(self) -> bool {
        self.has_tag(Tag::Symbol)
    }

    pub const fn is_char(self) -> bool {
        self.has_tag(Tag::Character)
    }

    pub const fn is_function(self) -> bool {
        self.has_tag(Tag::Closure) || self.has_tag(Tag::Builtin)
    }

    pub const fn is_package(self) -> bool {
        self.has_tag(Tag::Package)
    }

    /// `None` for NIL.
    pub fn non_nil(self) -> Option<Value> {
        self.is_true().then_some(self)
    }

    /// `None` for [`UNBOUND`].
    pub fn bound(self) -> Option<Value> {
        (self != UNBOUND).then_some(self)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        if truth { T } else { NIL }
    }
}

impl From<char> for Value {
    fn from(character: char) -> Value {
        Value::tagged(Tag::Character, character as u32)
    }
}

impl From<f32> for Value {
    fn from(float: f32) -> Value {
        Value::tagged(Tag::Single, float.to_bits())
    }
}

/// For lengths and indices, which always fit in a fixnum.
impl From<usize> for Value {
    fn from(count: usize) -> Value {
        Value::fixnum(count as i64)
    }
}

impl<V: Into<Value>> From<Option<V>> for Value {
    fn from(option: Option<V>) -> Value {
        option.map_or(NIL, Into::into)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tag() {
            Some(tag) => write!(f, "{tag:?}#{}", self.payload()),
            None => write!(f, "{}", self.bits() >> 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::bytecode::Op;

    #[test]
    fn values_and_instructions_are_one_word() {
        assert_eq!(size_of::<Value>(), 8);
        assert_eq!(size_of::<Op>(), 8);
    }

    #[test]
    fn fixnums_end_where_the_word_does() {
        for edge in [Value::MOST_POSITIVE_FIXNUM, Value::MOST_NEGATIVE_FIXNUM] {
            assert_eq!(Value::try_fixnum(edge).and_then(Value::as_fixnum), Some(edge));
            assert_eq!(Value::try_fixnum(edge + edge.signum()), None);
        }
    }
}
