//! Arrays. Strings and bit vectors hold whole words like any other, so one code path serves all.

use smallvec::SmallVec;

use super::{Error, Heap, Object, Result, Value};

/// An upgraded array element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ElementType {
    Any,
    Character,
    Bit,
}

impl ElementType {
    #[inline(always)]
    pub fn admits(self, value: Value) -> bool {
        match self {
            ElementType::Any => true,
            ElementType::Character => value.is_char(),
            ElementType::Bit => value == Value::fixnum(0) || value == Value::fixnum(1),
        }
    }

    /// The value, if an array of this type may hold it. Every store must pass this check, since
    /// the collector does not look inside strings and bit vectors.
    pub fn check(self, value: Value) -> Result {
        match self {
            _ if self.admits(value) => Ok(value),
            ElementType::Bit => Err(Error::wrong_type(value, "bit")),
            _ => Err(Error::wrong_type(value, "character")),
        }
    }
}

/// An array that is not a simple vector.
pub(crate) struct Array {
    pub element: ElementType,
    pub dimensions: SmallVec<[usize; 2]>,
    pub fill_pointer: Option<usize>,
    pub adjustable: bool,
    /// The elements in row-major order. A displaced array has none of its own.
    pub items: Vec<Value>,
    /// The array that holds the elements, and the offset into it.
    pub displaced_to: Option<(Value, usize)>,
}

impl Array {
    pub fn total_size(&self) -> usize {
        self.dimensions.iter().product()
    }
}

impl Heap {
    pub fn new_vector(&mut self, element: ElementType, items: impl Into<Box<[Value]>>) -> Value {
        self.allocate(Object::Vector(element, items.into()))
    }

    pub fn new_string(&mut self, text: &str) -> Value {
        let mut items = Vec::with_capacity(text.len());
        items.extend(text.chars().map(Value::from));
        self.new_vector(ElementType::Character, items)
    }

    /// The header of an array that is not a simple vector.
    pub fn array(&self, value: Value) -> Option<&Array> {
        if let Object::Array(array) = self.object(value)? { Some(array) } else { None }
    }

    /// The element type of any array.
    pub fn element_type(&self, value: Value) -> Option<ElementType> {
        match self.object(value)? {
            Object::Vector(element, _) => Some(*element),
            Object::Array(array) => Some(array.element),
            _ => None,
        }
    }

    /// The dimensions of any array.
    pub fn dimensions(&self, value: Value) -> Option<SmallVec<[usize; 2]>> {
        match self.object(value)? {
            Object::Vector(_, items) => Some(SmallVec::from_slice(&[items.len()])),
            Object::Array(array) => Some(array.dimensions.iter().copied().collect()),
            _ => None,
        }
    }

    /// The array that owns the elements of `array`, and their range in it. If that array has
    /// since shrunk, the range is cut to fit.
    #[inline]
    fn storage(&self, array: Value) -> Option<(Value, std::ops::Range<usize>)> {
        let (mut owner, mut start, mut size) = (array, 0, None);
        let available = loop {
            match self.object(owner)? {
                Object::Vector(_, items) => break items.len(),
                Object::Array(header) => {
                    let Some((target, offset)) = header.displaced_to else {
                        break header.items.len();
                    };
                    size = size.or(Some(header.total_size()));
                    (owner, start) = (target, start + offset);
                }
                _ => return None,
            }
        };
        let end = size.map_or(available, |size| available.min(start + size));
        Some((owner, start.min(end)..end))
    }

    /// Every element of any array in row-major order, whatever its fill pointer.
    #[inline]
    pub fn array_items(&self, array: Value) -> Option<&[Value]> {
        let (owner, range) = self.storage(array)?;
        match self.object(owner)? {
            Object::Vector(_, items) => items.get(range),
            Object::Array(header) => header.items.get(range),
            _ => None,
        }
    }

    /// What is stored here must pass [`ElementType::check`].
    #[inline]
    pub fn array_items_mut(&mut self, array: Value) -> Option<&mut [Value]> {
        let (owner, range) = self.storage(array)?;
        match self.object_mut(owner)? {
            Object::Vector(_, items) => items.get_mut(range),
            Object::Array(header) => header.items.get_mut(range),
            _ => None,
        }
    }

    /// The elements of any one-dimensional array, up to its fill pointer.
    #[inline(always)]
    pub fn vector_items(&self, vector: Value) -> Option<&[Value]> {
        match self.object(vector)? {
            Object::Vector(_, items) => Some(items),
            Object::Array(array) if array.dimensions.len() == 1 => self.active_items(vector, array),
            _ => None,
        }
    }

    fn active_items<'a>(&'a self, vector: Value, header: &'a Array) -> Option<&'a [Value]> {
        let items = match header.displaced_to {
            None => &header.items,
            Some(_) => self.array_items(vector)?,
        };
        Some(&items[..header.fill_pointer.map_or(items.len(), |n| n.min(items.len()))])
    }

    /// The characters of a string, up to its fill pointer.
    #[inline]
    pub fn string_items(&self, string: Value) -> Option<&[Value]> {
        let is_text = self.element_type(string)? == ElementType::Character;
        if is_text { self.vector_items(string) } else { None }
    }

    pub fn is_string(&self, value: Value) -> bool {
        self.string_items(value).is_some()
    }

    /// A copy of a Lisp string.
    pub fn text(&self, string: Value) -> Option<String> {
        Some(self.string_items(string)?.iter().filter_map(|item| item.as_char()).collect())
    }

    pub fn expect_text(&self, string: Value) -> Result<String> {
        self.text(string).ok_or_else(|| Error::wrong_type(string, "string"))
    }

    /// The text of a string designator: a string, a symbol or a character.
    pub fn designated_text(&self, designator: Value) -> Result<String> {
        if designator.is_symbol() {
            return Ok(self.name(designator).to_string());
        }
        (designator.as_char().map(String::from))
            .or_else(|| self.text(designator))
            .ok_or_else(|| Error::wrong_type(designator, "(or string symbol character)"))
    }
}
