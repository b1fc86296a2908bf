//! A view of the values that are neither a fixnum, a character, a cons, a symbol nor a function.

use std::any::Any;

use super::{
    Array, Bignum, Equality, Error, Header, Heap, Items, Ratio, Result, Shape, Table, Tag, Value,
};

#[derive(Clone, Copy)]
pub enum Object<'a> {
    Double(f64),
    /// An integer outside the range of fixnums.
    Bignum(Bignum<'a>),
    /// A rational in lowest terms that is not an integer.
    Ratio(Ratio<'a>),
    /// The real and imaginary parts.
    Complex(Value, Value),
    /// A simple one-dimensional array: of any objects, characters, bits or numbers.
    Vector(Items<'a>),
    /// Any other array.
    Array(Array<'a>),
    /// A structure, standard object or condition.
    Instance {
        class: Value,
        slots: &'a [Value],
    },
    Class(&'a Class),
    Native(&'a dyn NativeObject),
}

/// An object that owns Rust memory, and so lives outside the region.
#[derive(Default)]
#[repr(u8)]
pub enum Owned {
    #[default]
    Freed,
    Table(Box<Table>) = Owned::TABLE_TAG,
    Class(Class),
    Native(Box<dyn NativeObject>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    BuiltIn,
    Structure,
    Standard,
    Condition,
}

/// What the core knows about a class. The prelude keeps the rest in `properties`.
pub struct Class {
    pub name: Value,
    pub kind: ClassKind,
    /// The class itself, then its superclasses from the most specific.
    pub precedence: Vec<Value>,
    /// The names of an instance's slots, in the order they are stored.
    pub slot_names: Vec<Value>,
    pub properties: Value,
}

/// A kind of object that owns Rust memory. All but hash tables are defined outside the runtime.
pub trait NativeObject: Any {
    /// The name of its Lisp type, in upper case.
    fn type_name(&self) -> &'static str;

    /// Pushes every Lisp value that it holds.
    fn trace(&self, _held: &mut Vec<Value>) {}

    /// Whether all that is put in it goes through [`Heap::remember`], which spares it being traced
    /// again after each change.
    fn remembers_stores(&self) -> bool {
        false
    }

    /// The bytes that it owns beyond its own size.
    fn owned_bytes(&self) -> usize {
        0
    }

    /// Its printed form, if that is not `#<TYPE-NAME {id}>`.
    fn printed(&self, _heap: &Heap, _escape: bool) -> Option<String> {
        None
    }

    /// What stands after `TYPE-NAME` there.
    fn details(&self, _heap: &Heap) -> String {
        String::new()
    }

    /// Two objects of one type are `equal` if they have the same key.
    fn equality_key(&self) -> Option<String> {
        None
    }

    fn same(&self, _: &Heap, _: Equality, other: &dyn NativeObject, _depth: usize) -> Result<bool> {
        let has_same_key = |key| Some(key) == other.equality_key();
        Ok(self.type_name() == other.type_name() && self.equality_key().is_some_and(has_same_key))
    }
}

impl Owned {
    /// Machine code knows a table by this first byte, and finds its address in the next word.
    pub(crate) const TABLE_TAG: u8 = 1;

    /// An estimate of the memory it takes.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Owned>()
            + match self {
                Owned::Freed => 0,
                Owned::Class(c) => size_of_val(&c.precedence[..]) + size_of_val(&c.slot_names[..]),
                Owned::Table(table) => size_of::<Table>() + table.owned_bytes(),
                Owned::Native(native) => size_of_val(&**native) + native.owned_bytes(),
            }
    }

    pub(super) fn remembers_stores(&self) -> bool {
        match self {
            Owned::Table(_) => true,
            Owned::Native(native) => native.remembers_stores(),
            Owned::Freed | Owned::Class(_) => false,
        }
    }

    pub(super) fn trace(&self, held: &mut Vec<Value>) {
        match self {
            Owned::Freed => {}
            Owned::Class(class) => {
                held.extend([class.name, class.properties]);
                held.extend(class.precedence.iter().chain(&class.slot_names));
            }
            Owned::Table(table) => table.trace(held),
            Owned::Native(native) => native.trace(held),
        }
    }
}

impl Heap {
    #[inline(always)]
    pub fn object(&self, value: Value) -> Option<Object<'_>> {
        let Some(header) = self.header(value) else {
            return match self.owned(value) {
                Some(Owned::Class(class)) => Some(Object::Class(class)),
                Some(Owned::Table(table)) => Some(Object::Native(&**table)),
                Some(Owned::Native(native)) => Some(Object::Native(&**native)),
                _ => value.as_small_double().map(Object::Double),
            };
        };
        let word = |index: usize| self.body(value, index + 1)[index];
        Some(match header.shape() {
            Shape::Vector | Shape::String | Shape::BitVector | Shape::Numbers => {
                Object::Vector(self.simple_items(value)?)
            }
            Shape::Instance | Shape::Moved | Shape::Closure => {
                self.instance(value).map(|(class, slots)| Object::Instance { class, slots })?
            }
            Shape::Array => Object::Array(self.array(value)?),
            Shape::Double => Object::Double(f64::from_bits(word(0).bits() as u64)),
            Shape::Bignum => Object::Bignum(self.bignum(value)?),
            Shape::Ratio => Object::Ratio(Ratio { heap: self, parts: [word(0), word(1)] }),
            Shape::Complex => Object::Complex(word(0), word(1)),
        })
    }

    pub fn new_owned(&mut self, owned: Owned) -> Value {
        self.charge(owned.bytes());
        Value::tagged(Tag::Owned, self.owned.insert(owned))
    }

    #[inline(always)]
    pub(super) fn owned(&self, value: Value) -> Option<&Owned> {
        value.has_tag(Tag::Owned).then(|| &self.owned[value.slot()])
    }

    #[inline(always)]
    pub fn owned_mut(&mut self, value: Value) -> Option<&mut Owned> {
        value.has_tag(Tag::Owned).then(|| self.owned.change(value.slot()))
    }

    /// Whether an object outside the region has not been freed.
    pub fn is_in_use(&self, owned: Value) -> bool {
        self.owned.is_in_use(owned.slot())
    }

    /// The write barrier for a table or a queue, in which `stored` has been put.
    #[inline(always)]
    pub fn remember(&mut self, owner: Value, stored: Value) {
        if self.is_unmarked(stored) && !self.is_unmarked(owner) {
            self.remembered.push(stored);
            self.charge(size_of::<Value>());
        }
    }

    pub fn new_native(&mut self, native: impl NativeObject) -> Value {
        self.new_owned(Owned::Native(Box::new(native)))
    }

    #[inline]
    pub fn native<N: NativeObject>(&self, value: Value) -> Option<&N> {
        let Owned::Native(native) = self.owned(value)? else { return None };
        (&**native as &dyn Any).downcast_ref()
    }

    #[inline]
    pub fn native_mut<N: NativeObject>(&mut self, value: Value) -> Option<&mut N> {
        let Owned::Native(native) = self.owned_mut(value)? else { return None };
        (&mut **native as &mut dyn Any).downcast_mut()
    }

    #[inline]
    pub fn class(&self, value: Value) -> Option<&Class> {
        if let Owned::Class(class) = self.owned(value)? { Some(class) } else { None }
    }

    #[inline]
    pub fn is_subclass(&self, class: Value, ancestor: Value) -> bool {
        class == ancestor || self.class(class).is_some_and(|c| c.precedence.contains(&ancestor))
    }

    #[inline]
    pub fn new_instance(&mut self, class: Value, slots: &[Value]) -> Value {
        self.new_object(Header::new(Shape::Instance, slots.len(), class.slot()), slots)
    }

    /// The object that has an instance's slots now, and its header.
    #[inline(always)]
    pub(crate) fn current_instance(&self, mut value: Value) -> Option<(Value, Header)> {
        if self.header(value)?.is(Shape::Moved) {
            std::hint::cold_path();
            value = self.body(value, 1)[0];
        }
        self.header(value).filter(|header| header.is(Shape::Instance)).map(|header| (value, header))
    }

    /// The class and slots of a structure, standard object or condition.
    #[inline(always)]
    pub fn instance(&self, value: Value) -> Option<(Value, &[Value])> {
        let (value, header) = self.current_instance(value)?;
        Some((Value::tagged(Tag::Owned, header.extra() as u32), self.body(value, header.count())))
    }

    /// Writes a slot of an instance, if it has that many.
    #[inline(always)]
    pub fn set_slot(&mut self, instance: Value, index: usize, value: Value) -> Option<()> {
        let (instance, header) = self.current_instance(instance)?;
        (index < header.count()).then(|| self.space.store(instance.slot() + 1 + index, value))
    }
}

impl Value {
    #[inline]
    pub fn expect_symbol(self) -> Result {
        if self.is_symbol() { Ok(self) } else { Err(Error::wrong_type(self, "symbol")) }
    }

    #[inline]
    pub fn expect_list(self) -> Result {
        if self.is_list() { Ok(self) } else { Err(Error::wrong_type(self, "list")) }
    }
}
