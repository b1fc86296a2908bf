//! Copies values between the examiner's heap and the subject's.

use foldhash::HashMap;

use super::subject::Subject;
use dashu_int::ops::BitTest;
use runtime::syntax;
use runtime::value::{ElementType, Heap, NIL, Object, Package, T, Tag, UNBOUND, Value};

/// The most parts, and the deepest nesting, of a value that is copied. A bigger one, which may be
/// circular, reaches the examiner as a symbol.
const MOST_PARTS: usize = 1_000_000;
const DEEPEST: usize = 100;
/// What a part of a copy takes, with its entry among the originals.
const BYTES_PER_PART: usize = 32;
/// A number with more bits reaches the examiner as a symbol, since it would be slow to print.
const MOST_BITS: usize = 256;

/// What has crossed so far. Both sides of every entry are kept from the collectors.
pub(super) struct Bridge {
    /// The subject's value that each copy was made from, which is what goes back in its place.
    originals: HashMap<Value, Value>,
    /// The examiner's symbol for each value of the subject's that has only an identity.
    tokens: HashMap<Value, Value>,
    /// The subject's roots that were there before anything crossed.
    other_roots: usize,
    /// What the present value, and all that the present test fetches, may still have.
    parts_left: usize,
    test_parts_left: usize,
}

fn is_same_in_every_heap(value: Value) -> bool {
    matches!(value.tag(), None | Some(Tag::Character | Tag::Single)) || value == NIL || value == T
}

impl Bridge {
    pub fn to(subject: &Subject) -> Bridge {
        Bridge {
            originals: HashMap::default(),
            tokens: HashMap::default(),
            other_roots: subject.vm.heap.root_count(),
            parts_left: 0,
            test_parts_left: (subject.limits.heap_mib << 20) / BYTES_PER_PART,
        }
    }

    /// Forgets all that has crossed.
    pub fn clear(&mut self, subject: &mut Subject) {
        subject.vm.heap.release_roots(self.other_roots);
        *self = Bridge::to(subject);
    }

    /// The examiner's copies, for its collector.
    pub fn copies(&self) -> impl Iterator<Item = Value> {
        self.originals.keys().copied()
    }

    /// Plain data that looks like the subject's `value`, unless the test's copies would then pass
    /// its memory limit. No code of the submission's runs.
    pub fn fetch(
        &mut self,
        examiner: &mut Heap,
        subject: &mut Heap,
        value: Value,
    ) -> Option<Value> {
        let allowed = MOST_PARTS.min(self.test_parts_left / 2);
        self.parts_left = allowed;
        subject.root(value);
        let copy = self.copy(examiner, subject, value, 0);
        self.test_parts_left -= allowed - self.parts_left;
        let is_over_limit = allowed < MOST_PARTS && self.parts_left == 0;
        copy.or_else(|| (!is_over_limit).then(|| self.token(examiner, subject, value)))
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
        if let Some(&token) = self.tokens.get(&value) {
            return Some(token);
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
        } else if let Some(exact) = from
            .exact(value)
            .filter(|n| n.numerator().bit_len() + n.denominator().bit_len() < MOST_BITS)
        {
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

fn parts(heap: &mut Heap, value: Value) -> Option<Vec<Value>> {
    if let Some((class, slots)) = heap.instance(value) {
        return Some([&[heap.class(class)?.name], slots].concat());
    }
    heap.vector_values(value).or_else(|| heap.array_values(value))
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
