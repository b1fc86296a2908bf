//! Reading `rlisp:defassignment` as text, for the tools that must not run the tests.

use super::operators::{name_of, top_level};
use tools::{Outline, Part, PartKind};

/// The `rlisp:defassignment` form of a file of tests.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'a>(Part<'a>);

impl<'a> Declaration<'a> {
    pub fn find(outline: &'a Outline) -> Option<Declaration<'a>> {
        top_level(outline).find(|form| form.is_form_of(&["defassignment"])).map(Declaration)
    }

    pub fn option(self, keyword: &str) -> Option<Part<'a>> {
        self.0.children().find(|part| part.is_named(keyword))?.next()
    }

    /// The names in the list that follows `keyword`, if that option is given.
    pub fn names(self, keyword: &str) -> Option<Vec<String>> {
        Some(self.option(keyword)?.children().filter_map(name_of).collect())
    }

    pub fn strings(self, keyword: &str) -> Vec<String> {
        self.option(keyword).into_iter().flat_map(Part::children).filter_map(string_in).collect()
    }
}

/// Whether `text` names an assignment.
pub fn defines_assignment(text: &str) -> bool {
    Declaration::find(&Outline::new(text)).is_some()
}

/// Whether `text` is a file of tests, and so no part of a program.
pub(super) fn has_tests(text: &str) -> bool {
    top_level(&Outline::new(text)).any(|form| form.is_form_of(&["defassignment", "deftest"]))
}

/// What `part` says, if it is a string.
pub(super) fn string_in(part: Part) -> Option<String> {
    if part.kind() != PartKind::String {
        return None;
    }
    let mut characters = part.text()[part.prefix().len() + 1..].chars();
    let mut text = String::new();
    while let Some(character) = characters.next().filter(|&character| character != '"') {
        text.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    Some(text)
}

/// `text` as Lisp writes a string.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
