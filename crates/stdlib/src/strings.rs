//! The strings chapter.

use std::cmp::Ordering;
use std::ops::{Deref, Range};

use smallvec::SmallVec;

use super::characters::{Case, is_alphanumeric};
use super::sequences::bounds;
use runtime::builtins;
use runtime::value::{CodePoint, ElementType, Error, Heap, Items, Result, Value, downcase, upcase};
use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
}

/// The characters of a string designator. Only a symbol's or a character's are copied.
enum Characters<'heap> {
    Borrowed(&'heap [CodePoint]),
    Copied(SmallVec<[CodePoint; 16]>),
}

impl Characters<'_> {
    #[inline]
    fn of(heap: &Heap, designator: Value) -> Result<Characters<'_>> {
        if designator.is_symbol() {
            Ok(Characters::Copied(
                heap.name(designator).chars().map(|c| CodePoint(c.into())).collect(),
            ))
        } else if designator.is_char() {
            Ok(Characters::Copied(SmallVec::from_slice(&[CodePoint(designator.payload())])))
        } else {
            let items = heap.string_items(designator).map(Characters::Borrowed);
            items.ok_or_else(|| not_a_designator(heap, designator))
        }
    }
}

#[cold]
fn not_a_designator(heap: &Heap, value: Value) -> Error {
    let error = Error::wrong_type(value, "(or string symbol character)");
    if heap.is_number(value) {
        error.with_help("princ-to-string gives the text of a number")
    } else {
        error
    }
}

impl Deref for Characters<'_> {
    type Target = [CodePoint];

    fn deref(&self) -> &[CodePoint] {
        match self {
            Characters::Borrowed(items) => items,
            Characters::Copied(items) => items,
        }
    }
}

fn designated_string(heap: &mut Heap, designator: Value) -> Result {
    if heap.is_string(designator) {
        return Ok(designator);
    }
    if designator.is_symbol() {
        let name = heap.symbol(designator).name.clone();
        return Ok(heap.new_string(&name));
    }
    let items = Characters::of(heap, designator)?.to_vec();
    Ok(heap.new_text(&items))
}

/// The part of a designator's text that `:start` and `:end` select; `None` if neither is given.
#[inline]
fn selection(
    heap: &mut Heap,
    designator: Value,
    start: Option<Value>,
    end: Option<Value>,
) -> Result<Option<Range<usize>>> {
    if start.is_none() && end.is_none() {
        return Ok(None);
    }
    let string = designated_string(heap, designator)?;
    bounds(heap, string, start, end).map(Some)
}

/// How many characters two texts begin with alike, and which of them comes first.
#[inline(always)]
fn compare(
    mut left: impl Iterator<Item = u32>,
    mut right: impl Iterator<Item = u32>,
    case: Case,
) -> (usize, Ordering) {
    let key = |code| match u8::try_from(code) {
        Ok(byte) if byte.is_ascii() => byte.to_ascii_lowercase().into(),
        _ => case.key(CodePoint(code).to_char()),
    };
    let mut common = 0;
    loop {
        match (left.next(), right.next()) {
            (Some(x), Some(y)) if x == y => common += 1,
            (Some(x), Some(y)) if case == Case::Exact => return (common, x.cmp(&y)),
            (Some(x), Some(y)) => match key(x).cmp(&key(y)) {
                Ordering::Equal => common += 1,
                order => return (common, order),
            },
            (x, y) => return (common, x.is_some().cmp(&y.is_some())),
        }
    }
}

#[inline(always)]
fn codes(text: &[CodePoint]) -> impl Iterator<Item = u32> {
    text.iter().map(|item| item.0)
}

/// Where two strings first differ, as an index into the first, if their order passes `holds`.
#[inline(always)]
fn mismatch(
    heap: &mut Heap,
    (a, b): (Value, Value),
    limits: [Option<Value>; 4],
    case: Case,
    holds: impl Fn(Ordering) -> bool,
) -> Result {
    let (index, order) = match (heap.simple_items(a), heap.simple_items(b), limits) {
        (Some(Items::Text(a)), Some(Items::Text(b)), [None, None, None, None]) => {
            compare(codes(a), codes(b), case)
        }
        _ => compare_designators(heap, (a, b), limits, case)?,
    };
    Ok(holds(order).then_some(index).into())
}

#[inline(never)]
fn compare_designators(
    heap: &mut Heap,
    (a, b): (Value, Value),
    limits @ [start1, end1, start2, end2]: [Option<Value>; 4],
    case: Case,
) -> Result<(usize, Ordering)> {
    if a.is_symbol() && b.is_symbol() && limits == [None; 4] {
        let name = |symbol| heap.name(symbol).chars().map(u32::from);
        return Ok(compare(name(a), name(b), case));
    }
    let parts = (selection(heap, a, start1, end1)?, selection(heap, b, start2, end2)?);
    let (left, right) = (Characters::of(heap, a)?, Characters::of(heap, b)?);
    let range = parts.0.unwrap_or(0..left.len());
    let (left, right) = (&left[range.clone()], &right[parts.1.unwrap_or(0..right.len())]);
    let (common, order) = compare(codes(left), codes(right), case);
    Ok((range.start + common, order))
}

#[derive(Clone, Copy)]
pub(crate) enum Conversion {
    Upcase,
    Downcase,
    Capitalize,
}

impl Conversion {
    /// A function that converts the characters of a text, given in order.
    pub fn converter(self) -> impl FnMut(char) -> char {
        let mut is_inside_word = false;
        move |c| match self {
            Conversion::Upcase => upcase(c),
            Conversion::Downcase => downcase(c),
            Conversion::Capitalize => {
                let starts_word = !std::mem::replace(&mut is_inside_word, is_alphanumeric(c));
                if starts_word { upcase(c) } else { downcase(c) }
            }
        }
    }

    fn in_place(self, heap: &mut Heap, string: Value, [start, end]: [Option<Value>; 2]) -> Result {
        heap.string_items(string).ok_or_else(|| Error::wrong_type(string, "string"))?;
        let (range, mut convert) = (bounds(heap, string, start, end)?, self.converter());
        for item in heap.text_mut(string).map(|all| &mut all[range]).unwrap_or_default() {
            *item = CodePoint(convert(item.to_char()).into());
        }
        Ok(string)
    }

    fn copy(self, heap: &mut Heap, designator: Value, part: [Option<Value>; 2]) -> Result {
        let items = SmallVec::<[_; 32]>::from_slice(&Characters::of(heap, designator)?);
        let copy = heap.new_text(&items);
        self.in_place(heap, copy, part)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ends {
    Left,
    Right,
    Both,
}

fn trim(heap: &mut Heap, bag: Value, string: Value, ends: Ends) -> Result {
    let bag = match heap.vector_values(bag) {
        Some(items) => items,
        None if bag.is_list() => heap.to_vec(bag)?,
        None => return Err(Error::wrong_type(bag, "sequence")),
    };
    let kept = {
        let characters = Characters::of(heap, string)?;
        let mut kept = &*characters;
        while let [first, rest @ ..] = kept
            && ends != Ends::Right
            && bag.contains(&first.to_char().into())
        {
            heap.poll()?;
            kept = rest;
        }
        while let [rest @ .., last] = kept
            && ends != Ends::Left
            && bag.contains(&last.to_char().into())
        {
            heap.poll()?;
            kept = rest;
        }
        kept.to_vec()
    };
    Ok(heap.new_text(&kept))
}

builtins! {
    /// Whether OBJECT is a string.
    "stringp" (object) |heap| { Ok(heap.is_string(object).into()) }

    /// Whether OBJECT is a string that has no fill pointer and is neither adjustable nor displaced.
    "simple-string-p" (object) |heap| {
        Ok(matches!(heap.simple_items(object), Some(Items::Text(_))).into())
    }

    /// A string itself, the name of a symbol, or a string of one character.
    "string" (designator) |heap| { designated_string(heap, designator) }

    /// A new string of SIZE copies of INITIAL-ELEMENT.
    "make-string" (size &key initial_element _element_type) |heap| {
        let (size, filler) = (size.expect_index()?, initial_element.unwrap_or('\0'.into()));
        heap.reserve_vector(ElementType::Character, size)?;
        Ok(heap.filled_vector(ElementType::Character, size, filler.expect_char()?.into()))
    }

    /// A copy of STRING in upper case.
    "string-upcase" (string &key start end) |heap| {
        Conversion::Upcase.copy(heap, string, [start, end])
    }

    /// A copy of STRING in lower case.
    "string-downcase" (string &key start end) |heap| {
        Conversion::Downcase.copy(heap, string, [start, end])
    }

    /// A copy of STRING with the first letter of each word in upper case, and the rest in lower.
    "string-capitalize" (string &key start end) |heap| {
        Conversion::Capitalize.copy(heap, string, [start, end])
    }

    /// Like STRING-UPCASE, but changes STRING itself.
    "nstring-upcase" (string &key start end) |heap| {
        Conversion::Upcase.in_place(heap, string, [start, end])
    }

    /// Like STRING-DOWNCASE, but changes STRING itself.
    "nstring-downcase" (string &key start end) |heap| {
        Conversion::Downcase.in_place(heap, string, [start, end])
    }

    /// Like STRING-CAPITALIZE, but changes STRING itself.
    "nstring-capitalize" (string &key start end) |heap| {
        Conversion::Capitalize.in_place(heap, string, [start, end])
    }

    /// STRING without the characters of CHARACTER-BAG, a sequence, at either end.
    "string-trim" (character_bag string) |heap| { trim(heap, character_bag, string, Ends::Both) }

    /// STRING without the characters of CHARACTER-BAG, a sequence, at its start.
    "string-left-trim" (character_bag string) |heap| { trim(heap, character_bag, string, Ends::Left) }

    /// STRING without the characters of CHARACTER-BAG, a sequence, at its end.
    "string-right-trim" (character_bag string) |heap| { trim(heap, character_bag, string, Ends::Right) }

    /// Whether A and B, which may be strings, symbols or characters, have the same text.
    "string=" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Exact, Ordering::is_eq)
            .map(|index| index.is_true().into())
    }

    /// The index in A where it first differs from B, or NIL if they are the same.
    "string/=" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Exact, Ordering::is_ne)
    }

    /// If A comes before B, the index in A where they first differ; otherwise NIL.
    "string<" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Exact, Ordering::is_lt)
    }

    /// If A comes after B, the index in A where they first differ; otherwise NIL.
    "string>" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Exact, Ordering::is_gt)
    }

    /// NIL if A comes after B; otherwise the index in A where they stop agreeing.
    "string<=" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Exact, Ordering::is_le)
    }

    /// NIL if A comes before B; otherwise the index in A where they stop agreeing.
    "string>=" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Exact, Ordering::is_ge)
    }

    /// Like STRING=, but ignores case.
    "string-equal" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Ignored, Ordering::is_eq)
            .map(|index| index.is_true().into())
    }

    /// Like STRING/=, but ignores case.
    "string-not-equal" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Ignored, Ordering::is_ne)
    }

    /// Like STRING<, but ignores case.
    "string-lessp" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Ignored, Ordering::is_lt)
    }

    /// Like STRING>, but ignores case.
    "string-greaterp" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Ignored, Ordering::is_gt)
    }

    /// Like STRING<=, but ignores case.
    "string-not-greaterp" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Ignored, Ordering::is_le)
    }

    /// Like STRING>=, but ignores case.
    "string-not-lessp" (a b &key start1 end1 start2 end2) |heap| {
        mismatch(heap, (a, b), [start1, end1, start2, end2], Case::Ignored, Ordering::is_ge)
    }
}
