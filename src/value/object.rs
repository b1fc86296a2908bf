//! The values that are neither immediate nor a cons, symbol or function.

use std::any::Any;

use num_bigint::BigInt;
use num_rational::BigRational;

use super::{Array, ElementType, Error, Heap, Result, Table, Value};

pub(crate) enum Object {
    /// A slot that the collector has freed.
    Vacant,
    Double(f64),
    /// An integer outside the range of fixnums.
    Bignum(Box<BigInt>),
    /// A rational in lowest terms that is not an integer.
    Ratio(Box<BigRational>),
    /// The real and imaginary parts.
    Complex(Value, Value),
    /// A simple one-dimensional array: a simple vector, string or bit vector.
    Vector(ElementType, Box<[Value]>),
    /// Any other array.
    Array(Box<Array>),
    Table(Box<Table>),
    /// A structure, standard object or condition.
    Instance {
        class: Value,
        slots: Box<[Value]>,
    },
    Class(Box<Class>),
    Native(Box<dyn NativeObject>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassKind {
    BuiltIn,
    Structure,
    Standard,
    Condition,
}

/// What the core knows about a class. The prelude keeps the rest in `properties`.
pub(crate) struct Class {
    pub name: Value,
    pub kind: ClassKind,
    /// The class itself, then its superclasses from the most specific.
    pub precedence: Vec<Value>,
    /// The names of an instance's slots, in the order they are stored.
    pub slot_names: Vec<Value>,
    pub properties: Value,
}

/// A kind of object that a builtin module defines, such as a stream or a pathname.
pub(crate) trait NativeObject: Any {
    /// The name of its Lisp type, in upper case.
    fn type_name(&self) -> &'static str;

    /// Pushes every Lisp value that it holds.
    fn trace(&self, _held: &mut Vec<Value>) {}

    /// The bytes that it owns beyond its own size.
    fn owned_bytes(&self) -> usize {
        0
    }

    /// Its printed form, if that is not `#<TYPE-NAME {id}>`.
    fn printed(&self, _heap: &Heap, _escape: bool) -> Option<String> {
        None
    }

    /// Two objects of one type are `equal` if they have the same key.
    fn equality_key(&self) -> Option<String> {
        None
    }
}

impl Object {
    /// An estimate of the memory it takes, which paces the collector.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        const WORD: usize = size_of::<Value>();
        size_of::<Object>()
            + match self {
                Object::Vacant | Object::Double(_) | Object::Complex(..) => 0,
                Object::Bignum(n) => 48 + n.bits() as usize / 8,
                Object::Ratio(r) => 96 + (r.numer().bits() + r.denom().bits()) as usize / 8,
                Object::Vector(_, items) | Object::Instance { slots: items, .. } => {
                    (items.len() + 1) * WORD
                }
                Object::Array(array) => size_of::<Array>() + array.items.capacity() * WORD,
                Object::Table(table) => table.bytes(),
                Object::Class(_) => size_of::<Class>(),
                Object::Native(native) => size_of_val(&**native) + native.owned_bytes(),
            }
    }

    /// Whether nothing is lost by dropping it late: it is not large, and not an open file.
    pub(super) fn is_small_data(&self) -> bool {
        const SMALL: usize = 128;
        match self {
            Object::Vector(_, items) | Object::Instance { slots: items, .. } => items.len() < SMALL,
            Object::Array(array) => array.items.capacity() < SMALL,
            Object::Vacant | Object::Double(_) | Object::Complex(..) => true,
            _ => false,
        }
    }

    pub(super) fn trace(&self, held: &mut Vec<Value>) {
        let mut hold = |values: &[Value]| held.extend(values.iter().filter(|v| !v.is_fixnum()));
        match self {
            Object::Vacant | Object::Double(_) | Object::Bignum(_) | Object::Ratio(_) => {}
            Object::Complex(real, imaginary) => hold(&[*real, *imaginary]),
            Object::Vector(ElementType::Any, items) => hold(items),
            Object::Vector(..) => {}
            Object::Array(array) => {
                if array.element == ElementType::Any {
                    hold(&array.items);
                }
                held.extend(array.displaced_to.map(|(target, _)| target));
            }
            Object::Table(table) => table.iter().for_each(|(key, value)| hold(&[key, value])),
            Object::Instance { class, slots } => {
                hold(&[*class]);
                hold(slots);
            }
            Object::Class(class) => {
                hold(&[class.name, class.properties]);
                hold(&class.precedence);
                hold(&class.slot_names);
            }
            Object::Native(native) => native.trace(held),
        }
    }
}

impl Heap {
    pub fn new_native(&mut self, native: impl NativeObject) -> Value {
        self.allocate(Object::Native(Box::new(native)))
    }

    pub fn native<N: NativeObject>(&self, value: Value) -> Option<&N> {
        let Object::Native(native) = self.object(value)? else { return None };
        (&**native as &dyn Any).downcast_ref()
    }

    pub fn native_mut<N: NativeObject>(&mut self, value: Value) -> Option<&mut N> {
        let Object::Native(native) = self.object_mut(value)? else { return None };
        (&mut **native as &mut dyn Any).downcast_mut()
    }

    pub fn class(&self, value: Value) -> Option<&Class> {
        if let Object::Class(class) = self.object(value)? { Some(class) } else { None }
    }

    /// The class and slots of a structure, standard object or condition.
    #[inline]
    pub fn instance(&self, value: Value) -> Option<(Value, &[Value])> {
        let Object::Instance { class, slots } = self.object(value)? else { return None };
        Some((*class, slots))
    }

    /// Every object, even those that are garbage but have not been collected.
    pub fn all_objects_mut(&mut self) -> impl Iterator<Item = &mut Object> {
        self.objects.iter_mut()
    }

    pub fn is_subclass(&self, class: Value, ancestor: Value) -> bool {
        class == ancestor || self.class(class).is_some_and(|c| c.precedence.contains(&ancestor))
    }

    /// An integer of any size, as a fixnum if it fits.
    pub fn integer(&mut self, n: impl Into<BigInt>) -> Value {
        let n = n.into();
        match i64::try_from(&n).ok().and_then(Value::try_fixnum) {
            Some(fixnum) => fixnum,
            None => self.allocate(Object::Bignum(Box::new(n))),
        }
    }

    /// A rational in lowest terms, as an integer if it is one.
    pub fn rational(&mut self, n: BigRational) -> Value {
        if n.is_integer() {
            self.integer(n.to_integer())
        } else {
            self.allocate(Object::Ratio(Box::new(n)))
        }
    }

    pub fn double(&mut self, n: f64) -> Value {
        self.allocate(Object::Double(n))
    }

    /// The value of a float of either format. A single is widened, which is exact.
    #[inline]
    pub fn as_float(&self, value: Value) -> Option<f64> {
        match self.object(value) {
            Some(&Object::Double(double)) => Some(double),
            _ => value.as_single().map(f64::from),
        }
    }

    /// The exact value of a real number. An infinity or NaN has none.
    pub fn exact(&self, value: Value) -> Option<BigRational> {
        if let Some(n) = value.as_fixnum() {
            return Some(BigRational::from_integer(n.into()));
        }
        match self.object(value) {
            Some(Object::Bignum(n)) => Some(BigRational::from_integer((**n).clone())),
            Some(Object::Ratio(ratio)) => Some((**ratio).clone()),
            _ => BigRational::from_float(self.as_float(value)?),
        }
    }

    pub fn is_number(&self, value: Value) -> bool {
        value.is_fixnum() || value.as_single().is_some() || self.is_boxed_number(value)
    }

    #[inline(always)]
    pub fn is_boxed_number(&self, value: Value) -> bool {
        use Object::{Bignum, Complex, Double, Ratio};
        matches!(self.object(value), Some(Double(_) | Bignum(_) | Ratio(_) | Complex(..)))
    }
}

impl Value {
    pub fn expect_index(self) -> Result<usize> {
        self.as_index().ok_or_else(|| Error::wrong_type(self, "(and fixnum unsigned-byte)"))
    }

    pub fn expect_char(self) -> Result<char> {
        self.as_char().ok_or_else(|| Error::wrong_type(self, "character"))
    }

    pub fn expect_symbol(self) -> Result {
        if self.is_symbol() { Ok(self) } else { Err(Error::wrong_type(self, "symbol")) }
    }

    pub fn expect_list(self) -> Result {
        if self.is_list() { Ok(self) } else { Err(Error::wrong_type(self, "list")) }
    }
}
