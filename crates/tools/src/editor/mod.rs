//! What an editor asks about a program that is being written.

mod assistance;
pub mod definitions;
mod links;
pub mod outsiders;
pub mod programs;
mod references;
pub mod reindent;
mod rename;
mod systems;

use std::ops::Range;

pub use super::places::Lines;
pub use assistance::{Description, Signature};
pub use links::Links;

use super::check::{self, Finding, Options, Survey, Watch};
use super::{Outline, Part, PartKind, names};
use runtime::value::{Halt, Package, Source, Span, Value, sym};
use runtime::vm::Vm;

/// A program that has been checked. Answering questions about it runs no more of it.
pub struct Analysis {
    vm: Vm,
    survey: Survey,
    pub findings: Vec<Finding>,
}

/// A place between two characters of a source.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub source: u32,
    pub offset: usize,
}

/// `text` takes the place of `range`.
#[derive(Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Analysis {
    /// `vm` should be new and in the sandbox.
    pub fn of(mut vm: Vm, sources: Vec<Source>, watch: Watch) -> Result<Analysis, Halt> {
        let survey = Survey::with_watch(&mut vm, sources, Some(watch))?;
        let findings = check::findings(&mut vm, &survey, Options::default())?;
        Ok(Analysis { vm, survey, findings })
    }

    /// The numbers of the sources that were given, in their order.
    pub fn given(&self) -> &[u32] {
        &self.survey.checked
    }

    /// The other files that those load, with their full names.
    pub fn loaded(&self) -> impl Iterator<Item = &(u32, String)> {
        self.survey.loaded.iter().filter(|(number, _)| !self.given().contains(number))
    }

    pub fn text(&self, source: u32) -> &str {
        &self.vm.heap.source(source).text
    }

    /// The texts of the forms whose macros did not return.
    pub fn endless_forms(&self) -> Vec<String> {
        let forms = self.survey.unchecked_forms().iter();
        forms.map(|form| self.text(form.source)[form.range()].into()).collect()
    }

    /// The sources that are the user's files, unlike the bundled ones.
    fn files(&self) -> impl Iterator<Item = u32> {
        self.given().iter().copied().chain(self.loaded().map(|&(number, _)| number))
    }

    /// From now on, a name with no prefix is looked up in the package that is current at `cursor`.
    fn enter_package(&mut self, cursor: Cursor) {
        let outline = Outline::new(&self.vm.heap.source(cursor.source).text[..cursor.offset]);
        let form = outline.parts().rfind(|it| it.is_form_of(&["in-package"]) && !it.is_data());
        let name = form.and_then(|form| form.child(1)).map(Part::text);
        let name = name.map(|name| name.trim_matches(['#', ':', '"', '\'']).to_uppercase());
        let package = name.and_then(|name| self.vm.heap.find_package(&name));
        self.vm.heap.symbol_mut(sym::PACKAGE_VAR).value = package.unwrap_or(Package::USER);
    }

    /// The symbol that a token was read as, or else would be.
    fn symbol_of(&self, source: u32, token: Part) -> Option<Value> {
        let span = token_span(source, token);
        match self.vm.heap.atoms(span).first().filter(|atom| atom.span == span) {
            // An atom does not keep an uninterned symbol alive.
            Some(_) if token.text().contains("#:") => None,
            Some(atom) => Some(atom.value).filter(|value| value.is_symbol()),
            None => {
                let word = &token.text()[token.prefix().len()..];
                match package_around(token).filter(|_| !word.contains(':')) {
                    Some(package) => names::find(&self.vm, &format!("{package}::{word}")),
                    None => names::find(&self.vm, word),
                }
            }
        }
    }
}

/// The name that the last top-level `in-package` before `part` gives.
fn package_around(part: Part) -> Option<String> {
    let mut before = std::iter::successors(part.outermost().previous(), |form| form.previous());
    systems::designated(before.find(|form| form.is_form_of(&["in-package"]))?.child(1)?)
}

/// The token that holds `offset`, or ends there.
fn token_at<'a>(outline: &'a Outline, offset: usize) -> Option<Part<'a>> {
    let token = |offset| outline.part_at(offset).filter(|part| part.kind() == PartKind::Token);
    token(offset).or_else(|| token(offset.checked_sub(1)?))
}

/// Without a prefix such as `#'`.
fn token_span(source: u32, token: Part) -> Span {
    Span::new(source, token.body()..token.range().end)
}

/// Without a package either.
fn name_span(source: u32, token: Part) -> Span {
    let word = &token.text()[token.prefix().len()..];
    let colon = word[..word.find(['|', '\\']).unwrap_or(word.len())].rfind(':');
    Span::new(source, token.body() + colon.map_or(0, |colon| colon + 1)..token.range().end)
}
