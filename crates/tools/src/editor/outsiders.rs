//! Uses of a name in the files that renaming does not change.

use super::definitions::definitions;
use super::links::PACKAGE_DEFINERS;
use super::references::{names_operator, namesakes};
use crate::{Outline, Part, PartKind};

/// The options of a system or a component that hold code, or the name of a function.
const CODE_OPTIONS: [&str; 5] =
    [":perform", ":operation-done-p", ":output-files", ":around-compile", ":entry-point"];

/// The offset at which the text of an `.asd` file may call `name`, as in
/// `(symbol-call :tests '#:run)`. The names of systems and of their files do not count.
pub fn place_in_definition(text: &str, name: &str) -> Option<usize> {
    let outline = Outline::new(text);
    let is_code = |part: &Part| {
        let form = part.outermost();
        let is_option = |it: Part| CODE_OPTIONS.iter().any(|option| it.is_named(option));
        match form.is_form_of(&["defsystem"]) {
            true => part.and_ancestors().filter_map(Part::previous).any(is_option),
            false => !form.is_form_of(PACKAGE_DEFINERS) && !form.is_form_of(&["in-package"]),
        }
    };
    let is_spelt = |part: &Part| {
        let mut words = part.text().split(['"', ':', '(', ')', ' ']);
        part.kind() == PartKind::String && words.any(|word| word.eq_ignore_ascii_case(name))
    };
    let mut places = namesakes(&outline, name).chain(outline.parts().filter(is_spelt));
    places.find(is_code).map(|part| part.range().start)
}

/// Whether `text` has `name` where a global is likelier than a local.
pub fn seems_to_use(text: &str, name: &str) -> bool {
    let is_global = |token: Part| {
        let has_package = token.text().find(':').is_some_and(|colon| colon > token.prefix().len());
        names_operator(token) || has_package || name.starts_with(['*', '+'])
    };
    namesakes(&Outline::new(text), name).any(is_global)
}

pub fn defines(text: &str, name: &str) -> bool {
    definitions(&Outline::new(text)).any(|it| it.token().is_named(&name.to_lowercase()))
}
