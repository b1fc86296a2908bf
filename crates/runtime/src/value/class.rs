//! The look-ups that generic calls and slot access make: a value's class, a slot, a method.
//!
//! A generic function's cache is a tree of conses with a level for each required argument. The
//! prelude grows it. A branch is `(key . subtree)`, and a subtree is NIL until it is needed. A
//! level is `(branches-by-eql . branches-by-class)`, or just a branch with the key T where no
//! method cares about that argument.

use super::{ClassKind, ElementType, Header, Heap, Object, Shape, T, Tag, Value, sym};

impl Heap {
    /// A word that stands for the class of `value`: an instance's class, or another class's name.
    #[inline(always)]
    pub fn class_key(&mut self, value: Value) -> Value {
        self.instance(value).map(|(class, _)| class).unwrap_or_else(|| class_name(self, value))
    }

    /// Where `object` stores the slot `name`, if it does and its class has not been redefined.
    #[inline]
    pub(crate) fn slot_index(&self, object: Value, name: Value) -> Option<usize> {
        let (layout, _) = self.instance(object)?;
        let class = self.class(layout).filter(|class| class.precedence.first() == Some(&layout))?;
        class.slot_names.iter().position(|&candidate| candidate == name)
    }

    #[inline]
    pub fn named_slot(&self, object: Value, name: Value) -> Option<Value> {
        self.instance(object)?.1.get(self.slot_index(object, name)?).copied()
    }

    #[inline]
    pub fn set_named_slot(&mut self, object: Value, name: Value, value: Value) -> Option<()> {
        self.set_slot(object, self.slot_index(object, name)?, value)
    }

    /// The subtree of one level of a generic function's cache that `argument` leads to.
    #[inline(always)]
    pub fn cache_branch(&mut self, level: Value, argument: Value) -> Option<Value> {
        let (by_eql, by_class) = self.uncons(level)?;
        if by_eql == T {
            return Some(by_class);
        }
        if by_eql.is_true()
            && let Some(subtree) = self.find_branch(by_eql, |key| self.eql(key, argument))
        {
            return Some(subtree);
        }
        let class = self.class_key(argument);
        self.find_branch(by_class, |key| key == class)
    }

    #[inline(always)]
    fn find_branch(&self, mut branches: Value, matches: impl Fn(Value) -> bool) -> Option<Value> {
        // No list has more conses than the heap, unless it is circular.
        for _ in 0..self.most_conses() {
            let (branch, rest) = self.uncons(branches)?;
            let (key, subtree) = self.uncons(branch)?;
            if matches(key) {
                return Some(subtree);
            }
            branches = rest;
        }
        None
    }

    /// Gives an instance another class and other slots, of any number.
    pub fn replace_instance(&mut self, instance: Value, class: Value, slots: &[Value]) {
        let Some(header) = self.header(instance) else { return };
        let successor = self.new_instance(class, slots);
        self.space.words[instance.slot()] = Header::new(Shape::Moved, header.count(), 0).0;
        self.space.store(instance.slot() + 1, successor);
    }
}

impl ClassKind {
    /// The name of the metaclass.
    pub fn name(self) -> &'static str {
        match self {
            ClassKind::BuiltIn => "BUILT-IN-CLASS",
            ClassKind::Structure => "STRUCTURE-CLASS",
            ClassKind::Standard => "STANDARD-CLASS",
            ClassKind::Condition => "CONDITION-CLASS",
        }
    }
}

fn class_name(heap: &mut Heap, value: Value) -> Value {
    match value.tag() {
        None if value.is_fixnum() => sym::FIXNUM,
        None | Some(Tag::Object | Tag::Owned) => object_class_name(heap, value),
        Some(Tag::Cons) => sym::CONS,
        Some(Tag::Symbol) if value.is_true() => sym::SYMBOL,
        Some(Tag::Symbol | Tag::Unbound) => sym::NULL,
        Some(Tag::Single) => sym::SINGLE_FLOAT,
        Some(Tag::Character) => sym::CHARACTER,
        Some(Tag::Package) => sym::PACKAGE,
        Some(Tag::Closure) if is_generic(heap, value) => sym::STANDARD_GENERIC_FUNCTION,
        Some(Tag::Closure | Tag::Builtin) => sym::FUNCTION,
    }
}

fn is_generic(heap: &Heap, function: Value) -> bool {
    let table = heap.special(sym::GENERIC_FUNCTIONS);
    table.is_true() && matches!(heap.look_up(table, function), Ok(Some(_)))
}

fn object_class_name(heap: &mut Heap, value: Value) -> Value {
    let name = match heap.object(value) {
        Some(Object::Double(_)) => return sym::DOUBLE_FLOAT,
        Some(Object::Bignum(_)) => return sym::BIGNUM,
        Some(Object::Ratio(_)) => return sym::RATIO,
        Some(Object::Complex(..)) => return sym::COMPLEX,
        Some(Object::Vector(items)) => return array_class_name(items.element(), 1, true),
        Some(Object::Array(array)) => {
            let is_simple =
                !array.adjustable && array.fill_pointer.is_none() && array.displacement.is_none();
            let element = heap.element_type(value).unwrap_or(ElementType::Any);
            return array_class_name(element, array.dimensions.len(), is_simple);
        }
        Some(Object::Native(native)) => native.type_name(),
        Some(Object::Class(class)) => class.kind.name(),
        Some(Object::Instance { .. }) | None => "T",
    };
    heap.system_symbol(name)
}

fn array_class_name(element: ElementType, rank: usize, is_simple: bool) -> Value {
    let (simple, other) = match (element, rank) {
        (ElementType::Any, 1) => (sym::SIMPLE_VECTOR, sym::VECTOR),
        (ElementType::Character, 1) => (sym::SIMPLE_STRING, sym::STRING),
        (ElementType::Bit, 1) => (sym::SIMPLE_BIT_VECTOR, sym::BIT_VECTOR),
        (_, 1) => (sym::SIMPLE_NUMBER_VECTOR, sym::VECTOR),
        _ => (sym::SIMPLE_ARRAY, sym::ARRAY),
    };
    if is_simple { simple } else { other }
}
