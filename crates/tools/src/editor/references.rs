//! What a token names, where that is defined, and where else it is written.

use super::definitions::{Definition, definitions, is_toplevel};
use super::links::PACKAGE_DEFINERS;
use super::systems::designated;
use super::{Analysis, Cursor, name_span, token_at, token_span};
use crate::scopes::Scopes;
use crate::{Outline, Part, PartKind};
use runtime::value::{Span, Value};

/// Forms that may bind one name as several variables, each with a token of its own.
const REBINDERS: &[&str] = &["let*", "flet", "labels", "macrolet"];

/// A lexical variable or a local function.
pub(super) struct Local {
    pub symbol: Value,
    pub is_function: bool,
    /// The form that binds it.
    pub form: Span,
    pub definition: Span,
    /// The definition, the uses, the declarations and the exits, in the order of the text.
    pub tokens: Vec<Span>,
}

pub(super) enum Meaning {
    Local(Local),
    /// A symbol counts as one name, in whatever way it is used.
    Global(Value),
}

impl Analysis {
    /// The locals of the top-level form around `place`. `outline` is that of its source.
    pub(super) fn locals(&self, outline: &Outline, place: Span) -> Vec<Local> {
        let mut locals: Vec<Local> = Vec::new();
        for (_, tree) in self.survey.trees.iter().filter(|(form, _)| form.holds(place)) {
            let scopes = Scopes::new(&self.vm.heap, &tree.mentions);
            let written = scopes.numbered().filter(|(_, it)| it.definition.source == place.source);
            for (number, variable) in written {
                let known = &tree.variables[number];
                let mut new = Local {
                    symbol: known.name,
                    is_function: known.is_function,
                    form: variable.form,
                    definition: variable.definition,
                    tokens: variable.uses.iter().copied().chain([variable.definition]).collect(),
                };
                // A macro may make several variables of what the user wrote as one.
                let form = outline.part_at(variable.form.start as usize);
                let may_rebind = form.is_some_and(|form| form.is_form_of(REBINDERS));
                let is_same = |old: &mut Local| {
                    (old.symbol, old.is_function) == (new.symbol, new.is_function)
                        && (old.form == new.form && !may_rebind
                            || old.tokens.iter().any(|token| new.tokens.contains(token)))
                };
                for old in locals.extract_if(.., is_same).collect::<Vec<_>>() {
                    new.tokens.extend(old.tokens);
                    if old.definition.start < new.definition.start {
                        (new.definition, new.form) = (old.definition, old.form);
                    }
                }
                locals.push(new);
            }
        }
        self.add_declarations(outline, place, &mut locals);
        for local in locals.iter_mut().filter(|local| local.is_function) {
            local.tokens.extend(block_exits(outline, local.definition));
        }
        for local in &mut locals {
            local.tokens.retain(|token| token.source == place.source);
            local.tokens.sort_by_key(|token| token.start);
            local.tokens.dedup();
        }
        locals
    }

    /// A name in a declaration means the nearest definition before it.
    fn add_declarations(&self, outline: &Outline, place: Span, locals: &mut [Local]) {
        let Some(around) = outline.part_at(place.start as usize).map(toplevel_form) else { return };
        let declarations = around.and_descendants().filter(|it| it.is_form_of(&["declare"]));
        let specifiers = declarations.filter(|it| !it.is_data()).flat_map(Part::children);
        for specifier in specifiers.filter(|it| !it.is_form_of(&["optimize", "special"])) {
            let has_type = specifier.is_form_of(&["type", "ftype"]);
            for token in specifier.children().skip(1 + usize::from(has_type)) {
                let span = token_span(place.source, token);
                let symbol = self.symbol_of(place.source, token);
                let is_function = token.prefix() == "#'"
                    || specifier.is_form_of(&["ftype", "inline", "notinline"]);
                let candidates = locals.iter_mut().filter(|it| {
                    (Some(it.symbol), it.is_function) == (symbol, is_function)
                        && it.form.holds(span)
                        && it.definition.start < span.start
                });
                if let Some(local) = candidates.max_by_key(|it| it.definition.start) {
                    local.tokens.push(span);
                }
            }
        }
    }

    pub(super) fn meaning(&self, outline: &Outline, source: u32, token: Part) -> Option<Meaning> {
        let span = token_span(source, token);
        let local = self.locals(outline, span).into_iter().find(|it| it.tokens.contains(&span));
        local.map(Meaning::Local).or_else(|| self.symbol_of(source, token).map(Meaning::Global))
    }

    /// Whether the compiler has seen the form around `place`.
    pub(super) fn is_analysed(&self, place: Span) -> bool {
        self.survey.trees.iter().any(|(form, _)| form.holds(place))
    }

    /// What `describe` gives for each definition of `symbol` in the user's files.
    pub(super) fn definitions_of<V>(
        &self,
        symbol: Value,
        describe: impl Fn(u32, Definition, Part) -> Option<V>,
    ) -> Vec<V> {
        let (name, mut found) = (self.vm.heap.name(symbol).to_lowercase(), Vec::new());
        for source in self.files() {
            for definition in definitions(&Outline::new(self.text(source))) {
                let own = Some(definition.token()).filter(|token| token.is_named(&name));
                let written = own.or_else(|| definition.accessor(&name));
                let written = written.filter(|&it| self.symbol_of(source, it) == Some(symbol));
                let token = written.or_else(|| definition.origin_of(&name));
                found.extend(token.and_then(|token| describe(source, definition, token)));
            }
        }
        found
    }

    /// Where the name at `cursor` is defined. A generic function has several places.
    pub fn definition(&mut self, cursor: Cursor) -> Vec<Span> {
        self.enter_package(cursor);
        let outline = Outline::new(self.text(cursor.source));
        let Some(token) = token_at(&outline, cursor.offset) else { return Vec::new() };
        let symbol = match self.meaning(&outline, cursor.source, token) {
            Some(Meaning::Local(local)) => return vec![local.definition],
            Some(Meaning::Global(symbol)) => symbol,
            None => return Vec::new(),
        };
        let mut found = self.definitions_of(symbol, |source, definition, name| {
            Some((definition.is_variable(), name_span(source, name)))
        });
        let is_variable = !names_operator(token);
        if found.iter().any(|&(variable, _)| variable == is_variable) {
            found.retain(|&(variable, _)| variable == is_variable);
        } else if is_variable && !self.is_analysed(token_span(cursor.source, token)) {
            // In an unfinished form, a variable is most likely bound where it first appears.
            let mut parts = toplevel_form(token).and_descendants().skip(3);
            let first = parts.find(|&it| it != token && it.name() == token.name());
            if let Some(first) = first.filter(|first| first.body() < token.body()) {
                return vec![name_span(cursor.source, first)];
            }
        }
        found.into_iter().map(|(_, span)| span).collect()
    }

    /// Where the name at `cursor` is written, with its definitions or without.
    pub fn references(&mut self, cursor: Cursor, with_definitions: bool) -> Vec<Span> {
        let excluded = if with_definitions { Vec::new() } else { self.definition(cursor) };
        self.enter_package(cursor);
        let outline = Outline::new(self.text(cursor.source));
        let token = token_at(&outline, cursor.offset);
        let mut found = match token.and_then(|token| self.meaning(&outline, cursor.source, token)) {
            Some(Meaning::Local(local)) => local.tokens,
            Some(Meaning::Global(symbol)) => {
                self.files().flat_map(|source| self.global_tokens(source, symbol)).collect()
            }
            None => Vec::new(),
        };
        found.retain(|span| !excluded.contains(span));
        found
    }

    /// The names in `source` that mean `symbol`, where no local of that name hides it.
    pub(super) fn global_tokens(&self, source: u32, symbol: Value) -> Vec<Span> {
        let outline = Outline::new(self.text(source));
        let (mut form, mut locals) = (None, Vec::new());
        let mut is_global = |token: Part| {
            let span = token_span(source, token);
            let around = self.survey.trees.iter().position(|(form, _)| form.holds(span));
            if std::mem::replace(&mut form, around) != around {
                locals = self.locals(&outline, span);
            }
            if let Some(package) = package_of_clause(token) {
                return self.is_known_in(&package, symbol);
            }
            self.symbol_of(source, token).is_none_or(|it| it == symbol)
                && !token.text().contains("#:")
                && !token.and_ancestors().any(|it| it.is_form_of(PACKAGE_DEFINERS))
                && !locals.iter().any(|local| local.tokens.contains(&span))
        };
        let tokens = namesakes(&outline, self.vm.heap.name(symbol));
        tokens.filter(|&token| is_global(token)).map(|token| name_span(source, token)).collect()
    }

    /// Whether its name means `symbol` in `package`. One that could not be made is given the
    /// benefit of the doubt.
    fn is_known_in(&self, package: &str, symbol: Value) -> bool {
        let heap = &self.vm.heap;
        heap.find_package(&package.to_uppercase()).is_none_or(|package| {
            heap.find_symbol(package, heap.name(symbol)).is_some_and(|(found, _)| found == symbol)
        })
    }
}

/// The names after `return-from` that mean the block of the local function defined at `name`.
fn block_exits(outline: &Outline, name: Span) -> Vec<Span> {
    let Some(own) = outline.part_at(name.start as usize) else { return Vec::new() };
    let names_block = |list: &Part| {
        let is_local_function = (list.parent().and_then(Part::previous))
            .is_some_and(|it| it.is_first() && (it.is_named("flet") || it.is_named("labels")));
        let name = if list.is_form_of(&["block"]) { list.child(1) } else { list.child(0) };
        (is_local_function || list.is_form_of(&["block"]))
            && name.and_then(Part::name) == own.name()
    };
    let inside = own.parent().into_iter().flat_map(Part::and_descendants);
    let exits = inside.filter(|it| it.is_form_of(&["return-from"])).filter_map(|it| it.child(1));
    exits
        .filter(|it| {
            it.name() == own.name() && it.and_ancestors().find(names_block) == own.parent()
        })
        .map(|token| token_span(name.source, token))
        .collect()
}

/// A package's definition names its symbols by other symbols. For such a token, the package that
/// the name is looked up in.
fn package_of_clause(token: Part) -> Option<String> {
    let clause = token.parent().filter(|_| !token.is_first())?;
    let definition = clause.parent().filter(|it| it.is_form_of(PACKAGE_DEFINERS))?;
    let package = match clause.operator()?.as_str() {
        ":export" | ":shadow" | ":intern" => definition.child(1),
        ":import-from" | ":shadowing-import-from" => clause.child(1).filter(|&it| it != token),
        _ => None,
    };
    designated(package?)
}

/// The tokens that spell `name`, in any package, but for features after `#+` and `#-`.
pub(super) fn namesakes<'a>(outline: &'a Outline, name: &str) -> impl Iterator<Item = Part<'a>> {
    let lower = name.to_lowercase();
    outline.parts().filter(move |&part| {
        part.kind() == PartKind::Token
            && !part.prefix().ends_with(['+', '-'])
            && outline.text()[name_span(0, part).range()].trim_matches('|').to_lowercase() == lower
    })
}

/// Whether a token stands where a function or a macro is named.
pub(super) fn names_operator(token: Part) -> bool {
    token.is_first() && token.prefix().is_empty() || token.prefix().ends_with("#'")
}

pub(super) fn toplevel_form(part: Part) -> Part {
    part.and_ancestors().find(|&it| is_toplevel(it)).unwrap_or(part)
}
