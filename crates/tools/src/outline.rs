//! The shape of a text as it was typed: where each list, token and string stands.
//!
//! Unlike the reader it accepts anything and makes no Lisp object, so messages and the line
//! editor can use it on text that is broken or unfinished. It knows the standard syntax only.

use std::iter::successors;
use std::ops::Range;
use std::rc::Rc;

use crate::tokens::{TokenKind, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    List,
    Token,
    String,
    StrayCloser,
}

struct Item {
    kind: PartKind,
    /// Where its prefix, such as `'` or `#'`, begins.
    start: usize,
    /// Where what follows the prefix begins.
    body: usize,
    end: usize,
    is_closed: bool,
    parent: Option<usize>,
    previous: Option<usize>,
    /// The index of the first item that is not inside this one.
    after: usize,
}

/// The items are in the order in which they begin.
pub struct Outline<'a> {
    text: &'a str,
    items: Rc<[Item]>,
}

/// An outline apart from its text, to keep for later.
pub struct Skeleton(Rc<[Item]>);

/// One item of an outline.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    outline: &'a Outline<'a>,
    index: usize,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Outline<'a> {
        let mut items: Vec<Item> = Vec::new();
        let (mut parent, mut previous) = (None::<usize>, None);
        for token in tokens(text) {
            let (index, Range { start, mut end }) = (items.len(), token.range());
            let kind = match token.kind {
                TokenKind::LineComment | TokenKind::BlockComment => continue,
                TokenKind::Close if let Some(open) = parent => {
                    let list = &mut items[open];
                    (list.end, list.is_closed, list.after) = (end, true, index);
                    (parent, previous) = (list.parent, Some(open));
                    continue;
                }
                TokenKind::Close => PartKind::StrayCloser,
                TokenKind::Open => PartKind::List,
                TokenKind::String => PartKind::String,
                TokenKind::Atom => PartKind::Token,
            };
            let mut is_closed = token.is_finished || kind == PartKind::Token;
            let mut after = index + 1;
            if kind == PartKind::List {
                // It holds all the rest of the text, until its closer is met.
                (end, is_closed, after) = (text.len(), false, usize::MAX);
            }
            let body = start + token.prefix.len();
            items.push(Item { kind, start, body, end, is_closed, parent, previous, after });
            previous = Some(index);
            if kind == PartKind::List {
                (parent, previous) = (Some(index), None);
            }
        }
        Outline { text, items: items.into() }
    }

    pub fn skeleton(&self) -> Skeleton {
        Skeleton(self.items.clone())
    }

    /// `skeleton` must have come from the same text.
    pub(crate) fn from_skeleton(text: &'a str, skeleton: &Skeleton) -> Outline<'a> {
        Outline { text, items: skeleton.0.clone() }
    }

    /// The first part that begins at `offset` or later.
    pub(crate) fn part_from(&self, offset: usize) -> Option<Part<'_>> {
        let index = self.items.partition_point(|item| item.start < offset);
        (index < self.items.len()).then_some(Part { outline: self, index })
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = Part<'_>> {
        (0..self.items.len()).map(|index| Part { outline: self, index })
    }

    /// The innermost part that holds the byte at `offset`.
    pub(crate) fn part_at(&self, offset: usize) -> Option<Part<'_>> {
        let index = self.items.partition_point(|item| item.start <= offset).checked_sub(1)?;
        Part { outline: self, index }.and_ancestors().find(|part| offset < part.range().end)
    }

    /// The innermost list that is open when the text reaches `offset`.
    pub(crate) fn list_around(&self, offset: usize) -> Option<Part<'_>> {
        self.part_at(offset.checked_sub(1)?)?.and_ancestors().find(|part| {
            part.is_list()
                && part.body() < offset
                && (offset < part.range().end || !part.is_closed())
        })
    }
}

impl<'a> Part<'a> {
    fn item(self) -> &'a Item {
        &self.outline.items[self.index]
    }

    fn at(self, index: usize) -> Part<'a> {
        Part { index, ..self }
    }

    pub fn kind(self) -> PartKind {
        self.item().kind
    }

    pub fn is_list(self) -> bool {
        self.kind() == PartKind::List
    }

    pub fn is_closed(self) -> bool {
        self.item().is_closed
    }

    pub fn range(self) -> Range<usize> {
        self.item().start..self.item().end
    }

    /// The offset of what follows the prefix: for a list, of its parenthesis.
    pub fn body(self) -> usize {
        self.item().body
    }

    pub fn text(self) -> &'a str {
        &self.outline.text[self.range()]
    }

    pub fn prefix(self) -> &'a str {
        &self.outline.text[self.item().start..self.body()]
    }

    /// The name that a token spells, in lower case, with no package. A keyword keeps its colon.
    pub fn name(self) -> Option<String> {
        let word = (self.kind() == PartKind::Token).then(|| &self.text()[self.prefix().len()..])?;
        let name = if word.starts_with(':') { word } else { word.rsplit(':').next()? };
        Some(name.to_lowercase())
    }

    pub fn is_named(self, name: &str) -> bool {
        self.name().is_some_and(|own| own == name)
    }

    /// The name that a list begins with.
    pub fn operator(self) -> Option<String> {
        self.child(0)?.name()
    }

    pub fn is_form_of(self, operators: &[&str]) -> bool {
        self.operator().is_some_and(|operator| operators.contains(&operator.as_str()))
    }

    /// Whether it is the first thing in a list.
    pub fn is_first(self) -> bool {
        self.parent().is_some() && self.previous().is_none()
    }

    /// Whether it is, or is inside, quoted data or a template.
    pub fn is_data(self) -> bool {
        self.and_ancestors().any(|part| !matches!(part.prefix(), "" | "#'" | "," | ",@"))
    }

    pub(crate) fn holds(self, other: Part) -> bool {
        (self.index..self.item().after).contains(&other.index)
    }

    pub fn parent(self) -> Option<Part<'a>> {
        self.item().parent.map(|index| self.at(index))
    }

    pub fn previous(self) -> Option<Part<'a>> {
        self.item().previous.map(|index| self.at(index))
    }

    pub fn next(self) -> Option<Part<'a>> {
        let Item { after, parent, .. } = *self.item();
        self.outline.items.get(after).filter(|next| next.parent == parent).map(|_| self.at(after))
    }

    pub fn children(self) -> impl Iterator<Item = Part<'a>> {
        successors(self.and_descendants().nth(1), |child| child.next())
    }

    pub fn child(self, position: usize) -> Option<Part<'a>> {
        self.children().nth(position)
    }

    pub fn and_ancestors(self) -> impl Iterator<Item = Part<'a>> {
        successors(Some(self), |part| part.parent())
    }

    pub fn and_descendants(self) -> impl Iterator<Item = Part<'a>> {
        let after = self.item().after.min(self.outline.items.len());
        (self.index..after).map(move |index| self.at(index))
    }

    /// The top-level form that it is part of.
    pub fn outermost(self) -> Part<'a> {
        self.and_ancestors().last().unwrap_or(self)
    }

    pub fn begins_line(self) -> bool {
        let before = self.outline.text[..self.item().start].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    /// The column, from 0, in which it begins, with a tab stop every `tab` columns.
    pub fn column(self, tab: usize) -> usize {
        let line = self.outline.text[..self.item().start].rsplit('\n').next().unwrap_or_default();
        line.chars().fold(0, |column, c| column + if c == '\t' { tab - column % tab } else { 1 })
    }
}

impl PartialEq for Part<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn parentheses_in_characters_strings_and_comments_do_not_count() {
        let text = "(a #\\( \"b)\\\"\" ; )\n #| ) #| ) |# |# |c)| #'(d) #2A((1)))) e";
        let outline = Outline::new(text);
        let form = outline.part_at(0).unwrap();
        let children: Vec<_> = form.children().map(Part::text).collect();
        assert_eq!(children, ["a", "#\\(", "\"b)\\\"\"", "|c)|", "#'(d)", "#2A((1))"]);
        assert_eq!(form.next().map(Part::kind), Some(PartKind::StrayCloser));
    }

    proptest! {
        #![proptest_config(seeded::config())]

        #[test]
        fn each_part_of_any_text_lies_inside_its_parent(text in "[()\"'`,@#|;\\\\aé \n]{0,40}") {
            let outline = Outline::new(&text);
            for part in outline.parts() {
                prop_assert!(!part.text().is_empty());
                prop_assert!(outline.part_at(part.range().start) == Some(part));
                for child in part.children() {
                    prop_assert!(child.parent() == Some(part));
                    prop_assert!(part.body() < child.range().start);
                    prop_assert!(child.range().end <= part.range().end);
                }
            }
        }
    }
}
