//! The files that a `defsystem` form names, from its text.

use crate::{Part, PartKind};

/// The kinds of component that are not Lisp.
const OTHER_FILES: &[&str] = &[":static-file", ":doc-file", ":html-file", ":c-source-file"];
/// Modules that are nested deeper are taken as whole folders.
const DEEPEST_MODULE: usize = 32;

/// Its paths are from the folder of its definition.
#[derive(Default)]
pub struct System {
    pub name: String,
    /// The names that may be those of systems that it depends on.
    pub needs: Vec<String>,
    /// Each after those that it depends on.
    pub files: Vec<String>,
    /// Any Lisp file below these may belong, since the components there are inferred or computed.
    pub folders: Vec<String>,
}

impl System {
    pub fn of(form: Part) -> Option<System> {
        let name = elements(form).nth(1).and_then(designated)?;
        let lists = [":depends-on", ":defsystem-depends-on", ":weakly-depends-on"];
        let needs = lists.into_iter().flat_map(|key| names_after(form, key)).collect();
        let mut system = System { name, needs, ..System::default() };
        system.add(form, "", 0);
        Some(system)
    }

    /// Adds the files of a system, a module or a file that stands in `folder`.
    fn add(&mut self, component: Part, folder: &str, depth: usize) {
        let name = match option(component, ":pathname").filter(|it| !it.is_named("nil")) {
            Some(pathname) => relative_name(pathname),
            None if depth == 0 => Some(String::new()),
            None => elements(component).nth(1).and_then(relative_name),
        };
        let is_written = component.prefix().is_empty() && depth < DEEPEST_MODULE;
        let Some(name) = name.filter(|_| is_written) else {
            return self.folders.push(folder.into());
        };
        let path = if name.starts_with('/') { name } else { format!("{folder}{name}") };
        let children = option(component, ":components");
        if depth > 0 && children.is_none() && !component.is_form_of(&[":module"]) {
            return self.files.push(path);
        }
        let folder = if path.is_empty() || path.ends_with('/') { path } else { path + "/" };
        let is_inferred =
            names_after(component, ":class").any(|it| it == "package-inferred-system");
        let is_computed = children.is_some_and(|list| !list.prefix().is_empty());
        if is_inferred || is_computed {
            self.folders.push(folder.clone());
        }
        for child in children.filter(|_| !is_computed).into_iter().flat_map(in_loading_order) {
            self.add(child, &folder, depth + 1);
        }
    }
}

/// The Lisp components of a list, each after those that it depends on.
fn in_loading_order(list: Part) -> Vec<Part> {
    let children: Vec<_> = elements(list).filter(|it| !it.is_form_of(OTHER_FILES)).collect();
    let names: Vec<_> =
        children.iter().map(|it| elements(*it).nth(1).and_then(designated)).collect();
    let place = |name: String| names.iter().position(|it| it.as_ref() == Some(&name));
    let needs_of = |child: &Part| names_after(*child, ":depends-on").filter_map(place).collect();
    let needs: Vec<_> = children.iter().map(needs_of).collect();
    needs_first(&needs).into_iter().map(|at| children[at]).collect()
}

/// The indexes of `needs` in their order, but with each after those that it lists. A circle is
/// broken where it closes.
pub(super) fn needs_first(needs: &[Vec<usize>]) -> Vec<usize> {
    let (mut ordered, mut is_met) = (Vec::new(), vec![false; needs.len()]);
    let mut path = Vec::new();
    for root in 0..needs.len() {
        let mut next = Some(root).filter(|&root| !is_met[root]);
        loop {
            if let Some(at) = next {
                is_met[at] = true;
                path.push((at, needs[at].iter()));
            }
            let Some((at, unvisited)) = path.last_mut() else { break };
            next = unvisited.find(|&&needed| !is_met[needed]).copied();
            if next.is_none() {
                ordered.push(*at);
                path.pop();
            }
        }
    }
    ordered
}

/// What is in a list, without the features after `#+` and `#-`.
fn elements(list: Part) -> impl Iterator<Item = Part> {
    list.children().filter(|part| !part.prefix().ends_with(['+', '-']))
}

fn option<'a>(component: Part<'a>, key: &str) -> Option<Part<'a>> {
    elements(component).skip(2).skip_while(|part| !part.is_named(key)).nth(1)
}

/// The names at any depth of an option, which may be `(:version "name" "1.2")`.
fn names_after<'a>(component: Part<'a>, key: &str) -> impl Iterator<Item = String> + use<'a> {
    option(component, key).into_iter().flat_map(Part::and_descendants).filter_map(designated)
}

/// The name that a string or a symbol gives, in lower case.
pub(super) fn designated(part: Part) -> Option<String> {
    relative_name(part).map(|name| name.to_lowercase())
}

/// A string or a pathname as it is, and a symbol's name in lower case.
fn relative_name(part: Part) -> Option<String> {
    let body = &part.text()[part.prefix().len()..];
    match part.kind() {
        _ if part.prefix().contains("#.") => None,
        PartKind::String => Some(body.trim_matches('"').into()),
        PartKind::Token => Some(body.rsplit(':').next()?.to_lowercase()),
        PartKind::List | PartKind::StrayCloser => None,
    }
}
