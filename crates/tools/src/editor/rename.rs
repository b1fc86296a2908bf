//! Renaming. Whatever might change what the program does is refused, with the reason.

use super::definitions::{Defined, definitions};
use super::references::{Local, Meaning, names_operator, namesakes};
use super::{Analysis, Cursor, name_span, package_around, token_at, token_span};
use crate::check::Code;
use crate::layout::{ReaderMacros, first_reader_macro};
use crate::names::{self, NameKind};
use crate::scopes::Scopes;
use crate::{Outline, Part, PartKind};
use runtime::value::{Span, Value, VariableKind};

/// `loop` knows these by their spelling, so the compiler cannot say which tokens they are.
const LOOP_WORDS: &str = "above across always and append appending as being below by collect \
    collecting count counting do doing downfrom downto each else end finally for from if in \
    initially into it maximize maximizing minimize minimizing named nconc nconcing never of on \
    repeat return sum summing the then thereis to unless until upfrom upto using when while with";

/// These take a keyword or an uninterned symbol for its name, by which another may be found.
const NAME_TAKERS: &[&str] = &["symbol-call", "find-symbol*", "intern*", "string", "symbol-name"];
/// With letters and digits, what a name is usually made of.
const NAME_PUNCTUATION: &str = "-+*/<>=?!%&._";

pub struct Renaming {
    /// Each place that has to change, with its new text.
    pub edits: Vec<(Span, String)>,
    /// The old name, unless it was a local.
    pub global: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("There is no name here to rename.")]
    NoName,
    #[error("{0} is a standard name, so it cannot be renamed.")]
    Standard(String),
    #[error("{0} is not defined in this program's files, so it cannot be renamed.")]
    NotDefined(String),
    #[error("`defstruct` makes names from one another, so {0} cannot be renamed alone.")]
    PartOfStructure(String),
    #[error("A bundled file that this program loads uses {0}, so it cannot be renamed.")]
    Bundled(String),
    #[error("{0} cannot be checked, so not every use of the name is known.")]
    Unchecked(String),
    #[error("It is not certain what {0} means at {1}, so it cannot be renamed safely.")]
    Uncertain(String, String),
    #[error("`{0}` is not a plain name.")]
    NotAName(String),
    #[error("{0} is already in use, so renaming could change what the program does.")]
    Taken(String),
}

impl Analysis {
    /// The name at `cursor`, if it can be renamed.
    pub fn renamable(&mut self, cursor: Cursor) -> Result<Span, Refusal> {
        self.enter_package(cursor);
        self.target(&Outline::new(self.text(cursor.source)), cursor).map(|(span, _)| span)
    }

    pub fn rename(&mut self, cursor: Cursor, new: &str) -> Result<Renaming, Refusal> {
        self.enter_package(cursor);
        let outline = Outline::new(self.text(cursor.source));
        let (span, meaning) = self.target(&outline, cursor)?;
        if !is_plain_name(new) {
            return Err(Refusal::NotAName(new.into()));
        }
        let is_taken = match &meaning {
            _ if outline.text()[span.range()].eq_ignore_ascii_case(new) => false,
            Meaning::Local(local) => self.would_capture(&outline, local, new),
            Meaning::Global(_) => self.is_in_use(new),
        };
        if is_taken {
            return Err(Refusal::Taken(new.to_uppercase()));
        }
        Ok(match meaning {
            Meaning::Local(local) => {
                let text = |token| match outline.part_at(local.definition.start as usize) {
                    Some(written) if token == local.definition => parameter(written, new),
                    _ => new.into(),
                };
                let edits = local.tokens.iter().map(|&token| (token, text(token))).collect();
                Renaming { edits, global: None }
            }
            Meaning::Global(symbol) => {
                let tokens = self.files().flat_map(|source| self.global_tokens(source, symbol));
                let edits = tokens.map(|token| (token, new.into())).collect();
                Renaming { edits, global: Some(self.vm.heap.name(symbol).into()) }
            }
        })
    }

    fn target(&self, outline: &Outline, cursor: Cursor) -> Result<(Span, Meaning), Refusal> {
        let token = token_at(outline, cursor.offset).ok_or(Refusal::NoName)?;
        let meaning = self.meaning(outline, cursor.source, token).ok_or(Refusal::NoName)?;
        match &meaning {
            Meaning::Local(local) => self.check_local(outline, local)?,
            Meaning::Global(symbol) => self.check_global(*symbol)?,
        }
        Ok((name_span(cursor.source, token), meaning))
    }

    /// `matters` is given the place of each form that could not be read or checked, and its code.
    fn check_all_read(&self, matters: impl Fn(Span, Code) -> bool) -> Result<(), Refusal> {
        let codes = [Code::Unreadable, Code::UncheckedForm];
        let gaps = self.findings.iter().filter(|finding| codes.contains(&finding.code));
        match gaps.filter_map(|it| it.report.span.filter(|&span| matters(span, it.code))).next() {
            Some(span) => Err(Refusal::Unchecked(format!("The form at {}", self.place(span)))),
            None => Ok(()),
        }
    }

    fn check_global(&self, symbol: Value) -> Result<(), Refusal> {
        let name = self.vm.heap.name(symbol);
        if names::is_standard(&self.vm, symbol) {
            return Err(Refusal::Standard(name.into()));
        }
        // What cannot be read, as for want of a library, matters if it has the name or its package.
        let hides_name = |source| {
            let outline = Outline::new(self.text(source));
            let tokens: Vec<_> = namesakes(&outline, name).collect();
            let packages = outline.parts().filter(|it| it.is_form_of(&["in-package"]));
            let mut parts = tokens.iter().copied().chain(packages);
            !tokens.is_empty() && parts.any(|part| !self.is_analysed(token_span(source, part)))
        };
        let hiding: Vec<_> = self.files().filter(|&source| hides_name(source)).collect();
        self.check_all_read(|gap, code| code != Code::Unreadable || hiding.contains(&gap.source))?;
        let kinds = self.definitions_of(symbol, |_, definition, _| Some(definition.kind));
        if kinds.contains(&Defined::Structure) || self.files().any(|it| self.has_slot(it, symbol)) {
            return Err(Refusal::PartOfStructure(name.into()));
        } else if kinds.is_empty() {
            return Err(Refusal::NotDefined(name.into()));
        }
        // A method may be on a generic function of a library that has not been read.
        if kinds.iter().all(|&kind| kind == Defined::Method) && self.survey.lacks_a_library {
            return Err(Refusal::NotDefined(name.into()));
        }
        self.check_reader_macros(symbol, |_| true)?;
        let is_bundled = |form: &Span| !self.files().any(|file| file == form.source);
        let mut bundled = self.survey.trees.iter().map(|&(form, _)| form).filter(is_bundled);
        if bundled.any(|form| self.vm.heap.atoms(form).iter().any(|atom| atom.value == symbol)) {
            return Err(Refusal::Bundled(name.into()));
        }
        for source in self.files() {
            let outline = Outline::new(self.text(source));
            // The name may be given as a string, or be a word of `loop` or a keyword parameter.
            let is_spelt =
                |it: &Part| it.kind() == PartKind::String && it.text().trim_matches('"') == name;
            let tokens = self.global_tokens(source, symbol).into_iter();
            let mut tokens = tokens.filter_map(|span| outline.part_at(span.start as usize));
            let doubtful = tokens.find(|&it| is_loop_word(it) || !parameter(it, "").is_empty());
            let lacks_package = |it: &Part| {
                let package = package_around(*it).map(|package| package.to_uppercase());
                package.is_some_and(|package| self.vm.heap.find_package(&package).is_none())
            };
            let is_unknown = |it: &Part| is_looked_up(it) || lacks_package(it);
            let doubtful = doubtful.or_else(|| namesakes(&outline, name).find(is_unknown));
            if let Some(part) = doubtful.or_else(|| outline.parts().find(is_spelt)) {
                return Err(self.uncertain(symbol, token_span(source, part)));
            }
        }
        Ok(())
    }

    /// Under a reader macro, a name may be part of a token, as in `[f x]`, or be mere text.
    fn check_reader_macros(
        &self,
        symbol: Value,
        matters: impl Fn(Span) -> bool,
    ) -> Result<(), Refusal> {
        let (name, mut macros) = (self.vm.heap.name(symbol), ReaderMacros::default());
        self.files().for_each(|source| macros.add_all(&ReaderMacros::of(self.text(source))));
        // A library may have taken the brackets.
        let is_own = |it: char| !it.is_alphanumeric() && (macros.has(it) || "[]{}".contains(it));
        let ends_name =
            |it: char| is_own(it) || !it.is_alphanumeric() && !NAME_PUNCTUATION.contains(it);
        for source in self.files() {
            let text = self.text(source);
            let text_from = first_reader_macro(text, &macros).unwrap_or(text.len());
            let is_doubtful = |part: &Part| {
                let span = token_span(source, *part);
                let is_read_as_name = || {
                    let atom = self.vm.heap.atoms(span).first().filter(|it| it.span == span);
                    atom.is_some()
                        && text[name_span(source, *part).range()].eq_ignore_ascii_case(name)
                };
                let is_affected = match part.kind() {
                    PartKind::Token => text_from < part.range().end || part.text().contains(is_own),
                    PartKind::String => text_from < part.range().end,
                    PartKind::List | PartKind::StrayCloser => false,
                };
                is_affected
                    && matters(span)
                    && part.text().split(ends_name).any(|word| word.eq_ignore_ascii_case(name))
                    && (part.kind() == PartKind::String || !is_read_as_name())
            };
            if let Some(part) = Outline::new(text).parts().find(is_doubtful) {
                return Err(self.uncertain(symbol, token_span(source, part)));
            }
        }
        Ok(())
    }

    fn has_slot(&self, source: u32, symbol: Value) -> bool {
        let outline = Outline::new(self.text(source));
        let structures = definitions(&outline).filter(|it| it.kind == Defined::Structure);
        structures.flat_map(|it| it.slots()).any(|it| self.symbol_of(source, it) == Some(symbol))
    }

    fn check_local(&self, outline: &Outline, local: &Local) -> Result<(), Refusal> {
        let (source, name) = (local.form.source, self.vm.heap.name(local.symbol));
        self.check_all_read(|gap, _| gap.source == source && gap.start < local.form.end)?;
        self.check_reader_macros(local.symbol, |span| local.form.holds(span))?;
        let form = outline.part_at(local.form.start as usize);
        if form.is_some_and(|form| form.is_form_of(&["defstruct"])) {
            return Err(Refusal::PartOfStructure(name.into()));
        }
        let trees = self.survey.trees.iter().filter(|(form, _)| form.holds(local.definition));
        let scopes: Vec<_> = trees.map(|it| Scopes::new(&self.vm.heap, &it.1.mentions)).collect();
        let others = self.locals(outline, local.definition);
        let is_doubtful = |&token: &Part| {
            let span = token_span(source, token);
            if local.tokens.contains(&span) {
                return is_loop_word(token);
            }
            let is_quoted = self.vm.heap.atoms(span).first().is_some_and(|atom| atom.quotes > 0);
            let is_macro_call = token.is_first() && self.vm.is_macro_or_special(local.symbol);
            local.form.holds(span)
                && local.definition.start < span.start
                && self.symbol_of(source, token) == Some(local.symbol)
                && !is_quoted
                && !is_macro_call
                && !scopes.iter().any(|scopes| scopes.is_resolved(span))
                && !others.iter().any(|other| other.tokens.contains(&span))
        };
        let doubtful = namesakes(outline, name).find(is_doubtful).map(|it| token_span(source, it));
        match doubtful.or_else(|| self.place_in_template(outline, local, name)) {
            Some(span) => Err(self.uncertain(local.symbol, span)),
            None => Ok(()),
        }
    }

    /// Where a macro that is called in the scope of `local` writes `name` into its expansion.
    fn place_in_template(&self, outline: &Outline, local: &Local, name: &str) -> Option<Span> {
        let form = outline.part_at(local.form.start as usize)?;
        let mut called: Vec<_> = form.and_descendants().filter_map(Part::operator).collect();
        let outlines: Vec<_> = self.files().map(|it| (it, Outline::new(self.text(it)))).collect();
        let all = outlines.iter().flat_map(|(at, it)| definitions(it).map(move |it| (*at, it)));
        let mut macros: Vec<_> = all.filter(|(_, it)| it.kind == Defined::Macro).collect();
        while let Some(at) =
            macros.iter().position(|(_, it)| it.name.name().is_some_and(|it| called.contains(&it)))
        {
            let (source, definition) = macros.swap_remove(at);
            let is_written = |token: &Part| {
                let atoms = self.vm.heap.atoms(token_span(source, *token));
                token.is_named(&name.to_lowercase())
                    && atoms.first().is_some_and(|atom| atom.quotes > 0)
                    && self.may_name(*token, local)
            };
            if let Some(token) = definition.form.and_descendants().find(is_written) {
                return Some(token_span(source, token));
            }
            called.extend(definition.form.and_descendants().filter_map(Part::operator));
        }
        None
    }

    /// Whether `token` may be in the namespace of `local`. A binding looks like a call.
    fn may_name(&self, token: Part, local: &Local) -> bool {
        let symbol = names::find(&self.vm, &token.name().unwrap_or_default());
        let is_call = names_operator(token) && symbol.is_some_and(|it| self.vm.is_operator(it));
        local.is_function || !is_call
    }

    fn would_capture(&self, outline: &Outline, local: &Local, new: &str) -> bool {
        let is_reserved =
            names::find(&self.vm, new).is_some_and(|symbol| match local.is_function {
                true => names::is_standard(&self.vm, symbol),
                false => self.vm.heap.symbol(symbol).kind != VariableKind::Undeclared,
            });
        let source = local.form.source;
        let others = self.locals(outline, local.definition);
        let is_rival = |token: Part| {
            let span = token_span(source, token);
            let is_variable =
                || others.iter().any(|other| !other.is_function && other.tokens.contains(&span));
            local.form.holds(span)
                && !token.text().starts_with(':')
                && (self.may_name(token, local) || is_variable())
        };
        is_reserved
            || namesakes(outline, new).any(is_rival)
            || self.place_in_template(outline, local, new).is_some()
    }

    fn is_in_use(&self, name: &str) -> bool {
        let has_meaning = |symbol| {
            names::is_standard(&self.vm, symbol) || names::kind(&self.vm, symbol) != NameKind::Other
        };
        let is_written = |source| {
            namesakes(&Outline::new(self.text(source)), name).any(|it| !it.text().starts_with(':'))
        };
        names::find(&self.vm, name).is_some_and(has_meaning) || self.files().any(is_written)
    }

    fn uncertain(&self, symbol: Value, span: Span) -> Refusal {
        Refusal::Uncertain(self.vm.heap.name(symbol).into(), self.place(span))
    }

    /// `file:line:column`, without the folder.
    fn place(&self, span: Span) -> String {
        self.vm.heap.place(span).rsplit(['/', '\\']).next().unwrap_or_default().into()
    }
}

/// Whether `token` is as `:run` is in `(uiop:symbol-call :tests :run)`.
fn is_looked_up(token: &Part) -> bool {
    let word = &token.text()[token.prefix().len()..];
    (word.starts_with(':') || word.starts_with("#:"))
        && token.parent().is_some_and(|call| call.is_form_of(NAME_TAKERS))
}

fn is_loop_word(token: Part) -> bool {
    token.prefix().is_empty()
        && token.parent().is_some_and(|form| form.is_form_of(&["loop"]))
        && LOOP_WORDS.split_whitespace().any(|word| token.is_named(word))
}

/// What to write for the definition `token`. A keyword parameter keeps the keyword that callers use.
fn parameter(token: Part, new: &str) -> String {
    let is_keyed = |part: Part| {
        let mut before = std::iter::successors(part.previous(), |it| it.previous());
        before.find(|it| it.text().starts_with('&')).is_some_and(|it| it.is_named("&key"))
    };
    match token.parent() {
        _ if is_keyed(token) => format!("((:{} {new}))", token.text()),
        Some(list) if token.is_first() && is_keyed(list) => format!("(:{} {new})", token.text()),
        _ => new.into(),
    }
}

/// Whether `text` reads as a symbol with no package prefix, whatever is around it.
fn is_plain_name(text: &str) -> bool {
    let is_special = |c: char| c.is_whitespace() || c.is_control() || "()\"';`,:|\\#".contains(c);
    let digits = text.trim_start_matches(['+', '-', '.']);
    let may_be_number = digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_digit() || "+-./esfdlESFDL".contains(c));
    !(text.contains(is_special)
        || text.starts_with('&')
        || text.chars().all(|c| c == '.')
        || may_be_number)
}
