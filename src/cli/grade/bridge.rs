//! Copies values between the examiner's heap and the subject's.

use foldhash::HashMap;

use crate::syntax;
use crate::value::{ElementType, Heap, NIL, Object, Package, T, Tag, UNBOUND, Value};

/// The most parts, and the deepest nesting, of a value that is copied. A bigger one, which may be
/// circular, reaches the examiner as a symbol.
const MOST_PARTS: usize = 1_000_000;
const DEEPEST: usize = 100;

/// What has crossed so far. Both sides of every entry are kept from the collectors.
#[derive(Default)]
pub(super) struct Bridge {
    /// The subject's value that each copy was made from, which is what goes back in its place.
    originals: HashMap<Value, Value>,
    /// The examiner's symbol for each value of the subject's that has only an identity.
    tokens: HashMap<Value, Value>,
    parts_left: usize,
}

fn is_same_in_every_heap(value: Value) -> bool {
    matches!(value.tag(), None | Some(Tag::Character | Tag::Single)) || value == NIL || value == T
}

impl Bridge {
    /// The examiner's copies, for its collector.
    pub fn copies(&self) -> impl Iterator<Item = Value> {
        self.originals.keys().copied()
    }

    /// Plain data that looks like the subject's `value`. No code of the submission's runs.
    pub fn fetch(&mut self, examiner: &mut Heap, subject: &mut Heap, value: Value) -> Value {
        self.parts_left = MOST_PARTS;
        subject.root(value);
        let copy = self.copy(examiner, subject, value, 0);
        copy.unwrap_or_else(|| self.token(examiner, subject, value))
    }

    fn token(&mut self, examiner: &mut Heap, subject: &mut Heap, value: Value) -> Value {
        *self.tokens.entry(value).or_insert_with(|| {
            let token = match value.is_symbol() {
                true if subject.is_keyword(value) => examiner.keyword(subject.name(value)),
                true => examiner.new_symbol(subject.name(value)),
                false => examiner.new_symbol(&syntax::brief(subject, value)),
            };
            self.originals.insert(token, subject.root(value));
            token
        })
    }

    /// A structure or an array of any rank becomes a vector.
    fn copy(
        &mut self,
        to: &mut Heap,
        from: &mut Heap,
        value: Value,
        depth: usize,
    ) -> Option<Value> {
        self.parts_left = self.parts_left.checked_sub(1).filter(|_| depth < DEEPEST)?;
        if is_same_in_every_heap(value) {
            return Some(value);
        } else if value == UNBOUND {
            return Some(NIL);
        }
        let copy = if value.is_cons() {
            let (mut items, mut rest) = (Vec::new(), value);
            while let Some((item, next)) = from.uncons(rest) {
                items.push(self.copy(to, from, item, depth + 1)?);
                rest = next;
            }
            let end = self.copy(to, from, rest, depth + 1)?;
            to.list_with_tail(&items, end)
        } else if let Some(Object::Double(double)) = from.object(value) {
            to.double(double)
        } else if let Some(exact) = from.exact(value) {
            to.rational(exact)
        } else if let Some(parts) = parts(from, value) {
            let items = parts.into_iter().map(|part| self.copy(to, from, part, depth + 1));
            let items = items.collect::<Option<Vec<_>>>()?;
            let is_string = from.is_string(value);
            to.new_vector(if is_string { ElementType::Character } else { ElementType::Any }, items)
        } else {
            return Some(self.token(to, from, value));
        };
        self.originals.insert(copy, from.root(value));
        Some(copy)
    }

    /// The subject's value for the examiner's lists, strings, fixnums and symbols.
    pub fn send(&self, examiner: &Heap, subject: &mut Heap, value: Value) -> Value {
        if let Some(&original) = self.originals.get(&value) {
            original
        } else if is_same_in_every_heap(value) {
            value
        } else if value.is_cons() {
            let items = examiner.elements(value).map(|item| self.send(examiner, subject, item));
            let items: Vec<_> = items.collect();
            subject.list(&items)
        } else if let Some(name) = examiner.keyword_name(value) {
            subject.keyword(name)
        } else if value.is_symbol() {
            submitted_symbol(subject, examiner.name(value))
        } else {
            subject.new_string(&examiner.text(value).unwrap_or_default())
        }
    }
}

fn parts(heap: &Heap, value: Value) -> Option<Vec<Value>> {
    if let Some((class, slots)) = heap.instance(value) {
        return Some([&[heap.class(class)?.name], slots].concat());
    }
    heap.vector_items(value).or_else(|| heap.array_items(value)).map(|items| items.to_vec())
}

/// Whether `package` is `CL-USER`, or one that a program made.
pub(super) fn is_user_package(package: Value) -> bool {
    package.is_package() && package.slot() >= Package::USER.slot()
}

/// The symbol `name` of whichever package has a function for it, or else of `CL-USER`.
pub(super) fn submitted_symbol(subject: &mut Heap, name: &str) -> Value {
    let packages = subject.all_packages().filter(|&package| is_user_package(package));
    let defined = (packages.filter_map(|package| subject.find_symbol(package, name)))
        .map(|(symbol, _)| symbol)
        .find(|&symbol| subject.symbol(symbol).function() != UNBOUND);
    defined.unwrap_or_else(|| subject.intern(Package::USER, name))
}
