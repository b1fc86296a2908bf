//! Source texts, and the table of where each list was read.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Atom, Collection, Heap, Value};

/// A text that code was read from.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: Cow<'static, str>,
    /// Our own code: its calls reach the original standard functions, and backtraces pass over it.
    pub is_library: bool,
}

/// A range of bytes in one of the heap's sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Marks a form that one of our macros built. Source 0 is an empty library text.
    pub const LIBRARY_TEMPLATE: Span = Span { source: 0, start: 0, end: 0 };
    /// Like that, for the code that a user's backquote came to.
    pub const BACKQUOTE: Span = Span { source: 0, start: 1, end: 1 };

    pub fn is_template(self) -> bool {
        self == Span::LIBRARY_TEMPLATE || self == Span::BACKQUOTE
    }

    pub fn new(source: u32, range: Range<usize>) -> Span {
        Span { source, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn holds(self, other: Span) -> bool {
        self.source == other.source && self.start <= other.start && other.end <= self.end
    }
}

/// Where lists were read, by the places of their conses. It keeps none of them alive.
#[derive(Default)]
pub(super) struct Origins {
    spans: HashMap<u32, Span>,
    young: Vec<u32>,
    /// By source, in the order of the text.
    atoms: HashMap<u32, Vec<Atom>>,
}

impl Origins {
    pub fn atom_bytes(&self) -> usize {
        self.atoms.values().map(|atoms| size_of_val(&atoms[..])).sum()
    }

    pub fn sweep(&mut self, kind: Collection, is_kept: impl Fn(usize) -> bool) {
        if kind == Collection::Full {
            self.spans.retain(|&cons, _| is_kept(cons as usize));
        }
        let freed = self.young.drain(..).filter(|&cons| !is_kept(cons as usize));
        freed.for_each(|cons| _ = self.spans.remove(&cons));
    }
}

impl Heap {
    /// Registers a text, and returns the number that spans know it by.
    pub fn add_source(&mut self, source: Source) -> u32 {
        self.charge_lasting(source.bytes());
        self.sources.push(Rc::new(source));
        self.sources.len() as u32 - 1
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().map(Rc::as_ref)
    }

    pub fn source(&self, number: u32) -> &Rc<Source> {
        &self.sources[number as usize]
    }

    /// Where the list `form` was read.
    pub fn origin(&self, form: Value) -> Option<Span> {
        if form.is_cons() { self.origins.spans.get(&form.payload()).copied() } else { None }
    }

    pub fn set_origin(&mut self, form: Value, span: Span) {
        if form.is_cons() {
            self.origins.spans.insert(form.payload(), span);
            self.origins.young.push(form.payload());
            // A table that is growing holds each entry several times over.
            self.charge(4 * size_of::<Span>());
        }
    }

    /// Keeps an atom, unless its part of the text has been read before.
    pub(crate) fn add_atom(&mut self, atom: Atom) {
        let atoms = self.origins.atoms.entry(atom.span.source).or_default();
        if atoms.last().is_none_or(|last| last.span.end <= atom.span.start) {
            atoms.push(atom);
            self.charge_lasting(size_of::<Atom>());
        }
    }

    /// The atoms that were read from inside `span`.
    pub fn atoms(&self, span: Span) -> &[Atom] {
        let atoms = self.origins.atoms.get(&span.source).map_or(&[][..], Vec::as_slice);
        let before = |offset| atoms.partition_point(|atom| atom.span.start < offset);
        &atoms[before(span.start)..before(span.end)]
    }

    pub fn is_library_span(&self, span: Span) -> bool {
        self.source(span.source).is_library
    }

    /// Whether `function` was compiled from code that is not our own.
    pub fn is_users_function(&self, function: Value) -> bool {
        let span = self.closure(function).map(|closure| closure.code.span);
        span.is_some_and(|span| !span.is_some_and(|span| self.is_library_span(span)))
    }

    /// Whether the operator of `form` was written in our own code.
    pub fn is_library_form(&self, form: Value) -> bool {
        self.origin(form).is_some_and(|span| self.is_library_span(span))
    }

    /// `file:line:column`
    pub fn place(&self, span: Span) -> String {
        let source = self.source(span.source);
        let (line, column) = source.line_and_column(span.start as usize);
        format!("{}:{line}:{column}", source.name)
    }
}

impl Source {
    /// Whether it is part of the language, unlike a user's file or a bundled library.
    pub fn is_prelude(&self) -> bool {
        self.is_library && self.name.starts_with("prelude")
    }

    /// The line and column, both counted from 1, of a byte offset.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}
