//! What a text says about other files, found without running it.

use std::collections::BTreeSet;

use super::systems::{System, designated};
use crate::layout::ReaderMacros;
use crate::{Outline, Part, PartKind};

const FILE_LOADERS: &[&str] = &["load", "require", "compile-file"];
const SYSTEM_LOADERS: &[&str] =
    &["load-system", "load-systems", "test-system", "quickload", "require", "operate", "oos"];
pub(super) const PACKAGE_DEFINERS: &[&str] = &["defpackage", "define-package"];

#[derive(Default)]
pub struct Links {
    /// The names that may be those of files that it loads.
    pub files: BTreeSet<String>,
    /// The systems that it loads.
    pub needs: BTreeSet<String>,
    /// The systems and the packages that it defines.
    pub systems: Vec<System>,
    pub packages: BTreeSet<String>,
    /// The names that may be those of packages that must exist before it is read.
    pub(crate) packages_used: BTreeSet<String>,
    pub reader_macros: ReaderMacros,
}

impl Links {
    pub fn of(text: &str) -> Links {
        let outline = Outline::new(text);
        let mut links = Links { reader_macros: ReaderMacros::of(text), ..Links::default() };
        let (mut noted, mut searched) = (None, None);
        for form in outline.parts() {
            let Some(operator) = form.operator() else { continue };
            if noted.is_none_or(|outer: Part| !outer.holds(form)) && links.note(form, &operator) {
                noted = Some(form);
            }
            if !FILE_LOADERS.contains(&operator.as_str()) {
                continue;
            }
            match form.child(1).filter(|it| it.kind() == PartKind::String || is_quoted_symbol(*it))
            {
                Some(literal) => _ = links.files.insert(file_name(literal)),
                // The names may be in a list that the form goes through.
                None if searched.is_none_or(|outer: Part| !outer.holds(form)) => {
                    let parts = searched.insert(form.outermost()).and_descendants();
                    let strings = parts.filter(|part| part.kind() == PartKind::String);
                    links.files.extend(strings.map(file_name));
                }
                None => {}
            }
        }
        links
    }

    /// Notes what `form` says about systems and packages. It gives false if that is nothing.
    fn note(&mut self, form: Part, operator: &str) -> bool {
        match operator {
            "defsystem" => self.systems.extend(System::of(form)),
            "in-package" => self.packages_used.extend(form.child(1).and_then(designated)),
            _ if PACKAGE_DEFINERS.contains(&operator) => self.note_package(form),
            _ if SYSTEM_LOADERS.contains(&operator) => {
                self.needs.extend(form.and_descendants().skip(2).filter_map(designated));
            }
            _ => return false,
        }
        true
    }

    fn note_package(&mut self, definition: Part) {
        self.packages.extend(definition.child(1).and_then(designated));
        for clause in definition.children().skip(2) {
            let names = clause.and_descendants().skip(2).filter_map(designated);
            match clause.operator().as_deref() {
                Some(":nicknames") => self.packages.extend(names),
                Some(":import-from" | ":shadowing-import-from") => {
                    self.packages_used.extend(names.take(1));
                }
                Some(":export" | ":shadow" | ":intern" | ":documentation") => {}
                _ => self.packages_used.extend(names),
            }
        }
    }
}

fn is_quoted_symbol(part: Part) -> bool {
    part.kind() == PartKind::Token && part.text().starts_with(['\'', ':'])
}

fn file_name(literal: Part) -> String {
    let name = literal.text()[literal.prefix().len()..].trim_matches(['"', ':']);
    name.trim_start_matches("./").into()
}
