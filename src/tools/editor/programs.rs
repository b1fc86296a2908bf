//! Which files of a folder make one program.

use std::collections::BTreeSet;

use crate::tools::{Outline, Part, Shape};

/// A Lisp file of the folder.
pub(crate) struct File<'a> {
    pub name: &'a str,
    /// What [`loaded_names`] gives for its text.
    pub loads: &'a [String],
}

/// The names, in lower case, that may be those of files that `text` loads.
pub(crate) fn loaded_names(text: &str) -> Vec<String> {
    let outline = Outline::new(text);
    let mut names = BTreeSet::new();
    let mut searched = None;
    for call in outline.parts().filter(|part| part.is_form_of(&["load", "require"])) {
        match call.child(1).filter(|it| it.shape() == Shape::String || is_quoted_symbol(*it)) {
            Some(literal) => _ = names.insert(file_name(literal)),
            // The names may be in a list that the form goes through.
            None if searched.is_none_or(|form: Part| !form.holds(call)) => {
                let parts = searched.insert(call.outermost()).and_descendants();
                names.extend(parts.filter(|part| part.shape() == Shape::String).map(file_name));
            }
            None => {}
        }
    }
    names.into_iter().collect()
}

fn is_quoted_symbol(part: Part) -> bool {
    part.shape() == Shape::Token && part.text().starts_with(['\'', ':'])
}

fn file_name(literal: Part) -> String {
    let name = literal.text()[literal.prefix().len()..].trim_matches(['"', ':']);
    name.trim_start_matches("./").to_lowercase()
}

impl File<'_> {
    fn loads(&self, other: &File) -> bool {
        let is_other = |name: &String| {
            let other = other.name.to_lowercase();
            *name == other || other.rsplit_once('.').is_some_and(|(stem, _)| stem == name)
        };
        self.loads.iter().any(is_other)
    }
}

/// The indexes of the files that are one program with `files[start]`, in the order to read them.
/// Those named in `companions` belong together even if none loads another.
pub(crate) fn program(files: &[File], start: usize, companions: &[&str]) -> Vec<usize> {
    let is_companion = |file: &File| companions.iter().any(|it| it.eq_ignore_ascii_case(file.name));
    let (mut members, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(member) = pending.pop().map(|index| &files[index]) {
        let is_linked = |other: &File| {
            member.loads(other)
                || other.loads(member)
                || is_companion(member) && is_companion(other)
        };
        pending.extend((0..files.len()).filter(|&at| is_linked(&files[at]) && members.insert(at)));
    }
    // A file that another loads is reached from there, after what it may depend on.
    let is_loaded = |file| members.iter().any(|&other| files[other].loads(file));
    let mut ordered: Vec<_> = members.iter().copied().collect();
    ordered.sort_by_cached_key(|&at| (is_loaded(&files[at]), !is_companion(&files[at])));
    ordered
}
