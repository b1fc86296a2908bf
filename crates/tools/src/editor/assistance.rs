//! Help at the cursor: names to complete, what a name means, and how to call an operator.

use std::ops::Range;

use super::references::{Meaning, names_operator, toplevel_form};
use super::{Analysis, Cursor, name_span, token_at};
use crate::names::{self, Completion, NameKind};
use crate::{Outline, Part, PartKind};
use runtime::value::Span;

/// What a name means.
pub struct Description {
    pub kind: NameKind,
    pub name: String,
    /// The items of an operator's lambda list.
    pub parameters: Option<Vec<String>>,
    pub documentation: Option<String>,
}

impl Description {
    /// A call with the parameters as its operands, or else the name.
    pub fn heading(&self) -> String {
        self.parameters.as_ref().map_or(self.name.clone(), |it| names::call_form(&self.name, it))
    }
}

pub struct Signature {
    pub operator: Description,
    /// The index of the parameter that the cursor is at.
    pub active: Option<usize>,
}

impl Analysis {
    /// What has been typed of a name, and the names that begin so, the local ones first.
    /// Details take time to load, so they are left to [`Analysis::describe`].
    pub fn completions(&mut self, cursor: Cursor) -> (Range<usize>, Vec<Completion>) {
        self.enter_package(cursor);
        let Cursor { source, offset } = cursor;
        let text = self.text(source);
        // A letter at the cursor begins or continues a token, unless it is in a string or a comment.
        let probe = format!("{}x", &text[..offset]);
        let Some(start) = names::token_start(&probe).filter(|&start| start <= offset) else {
            return (offset..offset, Vec::new());
        };
        let (typed, outline) = (&text[start..offset], Outline::new(text));
        let lower = typed.to_lowercase();
        let mut found = self.names_in_form(&outline, Span::new(source, start..offset));
        found.retain(|(name, _)| name.starts_with(&lower));
        found.sort_by(|a, b| a.0.cmp(&b.0));
        let cased = found.into_iter().map(|(name, kind)| (names::cased_like(typed, name), kind));
        let globals = names::beginning_with(&self.vm, typed).into_iter().map(|name| {
            let kind = names::find(&self.vm, &name).map(|symbol| names::kind(&self.vm, symbol));
            (name, kind.unwrap_or(NameKind::Other))
        });
        // Reading half a keyword has made one.
        let globals = globals.filter(|(name, _)| !(name.starts_with(':') && name == typed));
        let mut seen = foldhash::HashSet::default();
        let all = cased.chain(globals).filter(|(name, _)| seen.insert(name.clone()));
        let bare = |(name, kind)| Completion { name, kind, detail: None, documentation: None };
        (start..offset, all.map(bare).collect())
    }

    /// The locals at `place`. In an unfinished form they are not known, so any earlier word will do.
    fn names_in_form(&self, outline: &Outline, place: Span) -> Vec<(String, NameKind)> {
        if self.is_analysed(place) {
            let locals = self.locals(outline, place).into_iter();
            let visible =
                locals.filter(|it| it.form.holds(place) && it.definition.end < place.start);
            let named = visible.map(|local| {
                let kind = if local.is_function { NameKind::Function } else { NameKind::Variable };
                (self.vm.heap.name(local.symbol).to_lowercase(), kind)
            });
            return named.collect();
        }
        let form = outline.list_around(place.start as usize).map(toplevel_form);
        let parts = form.into_iter().flat_map(Part::and_descendants);
        let earlier = parts.filter(|it| it.range().end < place.start as usize);
        let words = earlier.filter_map(Part::name).filter(|word| {
            word.starts_with(|c: char| c.is_alphabetic() || c == '*')
                && names::find(&self.vm, word).is_none_or(|it| !self.vm.is_operator(it))
        });
        words.map(|word| (word, NameKind::Variable)).collect()
    }

    /// What the global `name` means as a `kind`, in the package that was last asked about.
    pub fn describe(&mut self, name: &str, kind: NameKind) -> Option<Description> {
        let symbol = names::find(&self.vm, name)?;
        let (parameters, documentation) = names::describe(&mut self.vm, symbol, kind);
        Some(Description { kind, name: name.to_lowercase(), parameters, documentation })
    }

    /// The name at `cursor`, and what it means there.
    pub fn hover(&mut self, cursor: Cursor) -> Option<(Span, Description)> {
        self.enter_package(cursor);
        let source = self.vm.heap.source(cursor.source).clone();
        let outline = Outline::new(&source.text);
        let token = token_at(&outline, cursor.offset)?;
        let description = self.describe_token(&outline, cursor.source, token)?;
        Some((name_span(cursor.source, token), description))
    }

    fn describe_token(
        &mut self,
        outline: &Outline,
        source: u32,
        token: Part,
    ) -> Option<Description> {
        let name = token.name()?;
        let symbol = match self.meaning(outline, source, token)? {
            Meaning::Global(symbol) => symbol,
            Meaning::Local(local) => {
                let written = outline.part_at(local.definition.start as usize)?;
                let parameters = written.next().filter(|_| local.is_function).map(names::items);
                let (kind, noun) = match local.is_function {
                    true => (NameKind::Function, "function"),
                    false => (NameKind::Variable, "variable"),
                };
                let (line, _) = self.vm.heap.source(source).line_and_column(written.body());
                let documentation = Some(format!("A local {noun}, from line {line}."));
                return Some(Description { kind, name, parameters, documentation });
            }
        };
        let is_variable = !names_operator(token) && names::is_variable(&self.vm, symbol);
        let kind = match names::kind(&self.vm, symbol) {
            NameKind::Function | NameKind::Macro if is_variable => NameKind::Variable,
            kind => kind,
        };
        let (parameters, documentation) = names::describe(&mut self.vm, symbol, kind);
        if kind != NameKind::Other || documentation.is_some() {
            return Some(Description { kind, name, parameters, documentation });
        }
        // An unfinished definition has not been made.
        let written = self.definitions_of(symbol, |_, it, _| it.lambda_list().map(names::items));
        let parameters = Some(written.into_iter().next()?);
        Some(Description { kind: NameKind::Function, name, parameters, documentation })
    }

    /// The operator of the innermost call that is open at `cursor`.
    pub fn signature(&mut self, cursor: Cursor) -> Option<Signature> {
        self.enter_package(cursor);
        let source = self.vm.heap.source(cursor.source).clone();
        let outline = Outline::new(&source.text);
        let tokens = names::operators_around(&outline, cursor.offset);
        tokens.filter(|it| it.kind() == PartKind::Token).find_map(|token| {
            let operator = self.describe_token(&outline, cursor.source, token)?;
            let operands = std::iter::successors(token.next(), |it| it.next());
            let passed = operands.take_while(|it| it.range().start <= cursor.offset);
            let mut written: Vec<_> = passed.clone().map(Part::text).collect();
            if passed.last().is_none_or(|it| it.is_closed() && it.range().end < cursor.offset) {
                written.push("");
            }
            let active = active_parameter(operator.parameters.as_ref()?, &written);
            Some(Signature { operator, active })
        })
    }
}

/// The index of the parameter that takes the last of `operands`.
fn active_parameter(parameters: &[String], operands: &[&str]) -> Option<usize> {
    let mut rest = operands;
    for (at, parameter) in parameters.iter().enumerate() {
        match parameter.as_str() {
            "&optional" => {}
            "&rest" | "&body" if !parameters[at..].contains(&"&key".into()) => return Some(at + 1),
            "&rest" | "&body" | "&key" => {
                let keyword = rest.chunks(2).last()?[0].strip_prefix(':')?.to_lowercase();
                let takes_it = |parameter: &String| {
                    parameter.trim_start_matches(['(', ':']).split([' ', ')']).next()
                        == Some(&keyword)
                };
                return Some(at + parameters[at..].iter().position(takes_it)?);
            }
            "&aux" => break,
            _ if rest.len() <= 1 => return Some(at),
            _ => rest = &rest[1..],
        }
    }
    None
}
