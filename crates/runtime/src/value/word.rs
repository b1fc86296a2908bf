//! The tagged word that stands for every Lisp value.

use std::fmt;

/// A Lisp value in one word.
///
/// An even word is a fixnum, shifted left by one. One that ends in two set bits is a double of
/// ordinary size. Any other has a [`Tag`] in its low half and a payload in its high half.
/// Comparing two words with `==` is Lisp's `eq`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Value(u64);

/// What the payload of a word means. Those that a collection may free come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
#[repr(u8)]
pub enum Tag {
    /// For these three it is a place in the heap's region.
    Cons = 1,
    Closure = 5,
    Object = 9,
    /// For these it is a number in an arena or a list.
    Owned = 13,
    Symbol = 17,
    Builtin = 21,
    Package = 25,
    Character = 29,
    /// The bits of a single float.
    Single = 33,
    Unbound = 37,
}

pub const NIL: Value = Value::tagged(Tag::Symbol, 0);
pub const T: Value = Value::tagged(Tag::Symbol, 1);
/// Fills an unbound variable, function or slot, and an argument that was not supplied.
pub const UNBOUND: Value = Value::tagged(Tag::Unbound, 0);
/// Fills freed memory, under stress.
pub(crate) const POISON: Value = Value::tagged(Tag::Unbound, 1);

impl Value {
    pub const MOST_POSITIVE_FIXNUM: i64 = i64::MAX >> 1;
    pub const MOST_NEGATIVE_FIXNUM: i64 = i64::MIN >> 1;

    #[inline(always)]
    pub const fn tagged(tag: Tag, payload: u32) -> Value {
        Value((payload as u64) << 32 | tag as u64)
    }

    /// A fixnum from a number known to fit; `Heap::integer` takes any other.
    #[inline(always)]
    pub const fn fixnum(n: i64) -> Value {
        Value((n << 1) as u64)
    }

    #[inline(always)]
    pub const fn try_fixnum(n: i64) -> Option<Value> {
        match n.checked_mul(2) {
            Some(word) => Some(Value(word as u64)),
            None => None,
        }
    }

    /// The whole word. Fixnums can be added and compared in this form.
    #[inline(always)]
    pub const fn bits(self) -> i64 {
        self.0 as i64
    }

    #[inline(always)]
    pub const fn from_bits(bits: i64) -> Value {
        Value(bits as u64)
    }

    /// The fixnum whose [`bits`](Self::bits) are the even number `bits`.
    #[inline(always)]
    pub(crate) const fn from_fixnum_bits(bits: i64) -> Value {
        debug_assert!(bits & 1 == 0);
        Value(bits as u64)
    }

    #[inline(always)]
    pub const fn has_tag(self, tag: Tag) -> bool {
        self.0 as u32 == tag as u32
    }

    /// `None` for a fixnum or a small double.
    #[inline(always)]
    pub fn tag(self) -> Option<Tag> {
        bytemuck::checked::try_cast(self.0 as u8).ok()
    }

    /// Whether it has `last` or an earlier tag.
    #[inline(always)]
    const fn has_tag_up_to(self, last: Tag) -> bool {
        (self.0 as u32 ^ 1).rotate_right(2) <= last as u32 >> 2
    }

    #[inline(always)]
    pub(crate) const fn is_in_region(self) -> bool {
        self.has_tag_up_to(Tag::Object)
    }

    #[inline(always)]
    pub(crate) const fn may_be_freed(self) -> bool {
        self.has_tag_up_to(Tag::Symbol) && !self.is_nil()
    }

    /// Whether [`super::Heap::object`] has a view of it, other than as a small double.
    #[inline(always)]
    pub const fn is_object(self) -> bool {
        self.has_tag(Tag::Object) || self.has_tag(Tag::Owned)
    }

    /// Added to a double's bits, it sets two of the exponent's if the double is zero or lies
    /// between about 1e-38 and 1e38. A rotation by four then makes those two the tag.
    pub(crate) const DOUBLE_BIAS: u64 = 7 << 59;

    #[inline(always)]
    pub(crate) const fn small_double(double: f64) -> Option<Value> {
        let word = double.to_bits().wrapping_add(Value::DOUBLE_BIAS).rotate_left(4);
        if word & 3 == 3 { Some(Value(word)) } else { None }
    }

    #[inline(always)]
    pub(crate) fn as_small_double(self) -> Option<f64> {
        let bits = self.0.rotate_right(4).wrapping_sub(Value::DOUBLE_BIAS);
        (self.0 & 3 == 3).then(|| f64::from_bits(bits))
    }

    #[inline(always)]
    pub const fn payload(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The payload, as a place or a number.
    #[inline(always)]
    pub const fn slot(self) -> usize {
        self.payload() as usize
    }

    #[inline(always)]
    pub const fn is_fixnum(self) -> bool {
        self.0 & 1 == 0
    }

    #[inline(always)]
    pub const fn are_fixnums(self, other: Value) -> bool {
        (self.0 | other.0) & 1 == 0
    }

    #[inline(always)]
    pub const fn as_fixnum(self) -> Option<i64> {
        if self.is_fixnum() { Some(self.0 as i64 >> 1) } else { None }
    }

    /// A fixnum that is not negative.
    #[inline(always)]
    pub fn as_index(self) -> Option<usize> {
        usize::try_from(self.as_fixnum()?).ok()
    }

    #[inline(always)]
    pub fn as_char(self) -> Option<char> {
        if self.is_char() { char::from_u32(self.payload()) } else { None }
    }

    #[inline(always)]
    pub fn as_single(self) -> Option<f32> {
        self.has_tag(Tag::Single).then(|| f32::from_bits(self.payload()))
    }

    #[inline(always)]
    pub const fn is_nil(self) -> bool {
        self.0 == NIL.0
    }

    #[inline(always)]
    pub const fn is_true(self) -> bool {
        !self.is_nil()
    }

    #[inline(always)]
    pub const fn is_cons(self) -> bool {
        self.has_tag(Tag::Cons)
    }

    #[inline(always)]
    pub const fn is_list(self) -> bool {
        self.is_cons() || self.is_nil()
    }

    #[inline(always)]
    pub const fn is_symbol(self) -> bool {
        self.has_tag(Tag::Symbol)
    }

    #[inline(always)]
    pub const fn is_char(self) -> bool {
        self.has_tag(Tag::Character)
    }

    #[inline(always)]
    pub const fn is_function(self) -> bool {
        self.has_tag(Tag::Closure) || self.has_tag(Tag::Builtin)
    }

    #[inline(always)]
    pub const fn is_package(self) -> bool {
        self.has_tag(Tag::Package)
    }

    /// `None` for NIL.
    #[inline(always)]
    pub fn non_nil(self) -> Option<Value> {
        self.is_true().then_some(self)
    }

    /// `None` for [`UNBOUND`].
    #[inline(always)]
    pub fn bound(self) -> Option<Value> {
        (self != UNBOUND).then_some(self)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Value {
        if truth { T } else { NIL }
    }
}

impl From<char> for Value {
    #[inline(always)]
    fn from(character: char) -> Value {
        Value::tagged(Tag::Character, character as u32)
    }
}

impl From<f32> for Value {
    #[inline(always)]
    fn from(float: f32) -> Value {
        Value::tagged(Tag::Single, float.to_bits())
    }
}

/// For lengths and indices, which always fit in a fixnum.
impl From<usize> for Value {
    #[inline(always)]
    fn from(count: usize) -> Value {
        Value::fixnum(count as i64)
    }
}

impl<V: Into<Value>> From<Option<V>> for Value {
    #[inline(always)]
    fn from(option: Option<V>) -> Value {
        option.map_or(NIL, Into::into)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tag() {
            Some(tag) => write!(f, "{tag:?}#{}", self.payload()),
            None if let Some(double) = self.as_small_double() => write!(f, "{double:?}"),
            None => write!(f, "{}", self.bits() >> 1),
        }
    }
}
