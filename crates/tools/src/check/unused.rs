//! Variables that are never used. Often the author did use one, but misspelt it or quoted it, and
//! then it would be wrong to advise a declaration that it is ignored.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::finding::{Code, Finding};
use super::slips::{shown, warning};
use crate::{Outline, Part, PartKind, names};
use runtime::value::{Span, Value};
use runtime::vm::Vm;

/// A quoted list that is deeper gets no fix.
const DEEPEST_FIXED: usize = 20;

pub(super) struct UnusedVariable {
    pub name: Value,
    /// The token that defines it.
    pub token: Span,
    /// The form that binds it.
    pub form: Span,
    /// The names of all the variables of the top-level form.
    pub neighbours: Rc<HashSet<Value>>,
}

/// `others` are the findings so far.
pub(super) fn unused_variables<'a>(
    vm: &Vm,
    unused: impl Iterator<Item = &'a UnusedVariable>,
    others: &[Finding],
) -> Vec<Finding> {
    let mut suggested = HashMap::<_, Vec<_>>::default();
    for fix in others.iter().filter_map(|finding| finding.report.fix.as_ref()) {
        for word in fix.replacement.split([' ', '(', ')']) {
            suggested.entry(word.to_uppercase()).or_default().push(fix.span);
        }
    }
    let (mut findings, mut quotes) = (Vec::new(), Quotes::default());
    let mut by_quote = BTreeMap::<_, (Span, Vec<_>)>::new();
    for variable in unused {
        let name = vm.heap.name(variable.name);
        if suggested.get(name).is_some_and(|at| at.iter().any(|&it| variable.form.holds(it))) {
            continue;
        }
        if let Some(quote) = quotes.around_use(vm, variable) {
            let entry = by_quote.entry((quote.source, quote.start));
            entry.or_insert((quote, Vec::new())).1.push(variable);
            continue;
        }
        let message = format!("The variable {name} is never used.");
        let name = name.to_lowercase();
        let binder =
            Outline::new(&vm.heap.source(variable.form.source).text[variable.form.range()]);
        let help = if binder.parts().next().is_some_and(|form| form.is_form_of(&["loop"])) {
            format!("if that is meant, write `nil` in place of `{name}`")
        } else {
            format!("if that is meant, begin the body with `(declare (ignore {name}))`")
        };
        findings.push(warning(Code::UnusedVariable, variable.token, message, help, None));
    }
    findings.extend(by_quote.values().map(|(quote, inside)| quoted_variables(vm, *quote, inside)));
    findings
}

/// For each binding form that has been asked about, the quotes that hold each symbol.
#[derive(Default)]
struct Quotes(HashMap<Span, HashMap<Value, Span>>);

impl Quotes {
    /// A quote or backquote in the scope of `variable` that has its name, not evaluated.
    fn around_use(&mut self, vm: &Vm, variable: &UnusedVariable) -> Option<Span> {
        let quotes = self.0.entry(variable.form).or_insert_with(|| quotes_in(vm, variable.form));
        quotes.get(&variable.name).copied().filter(|quote| quote.start > variable.token.start)
    }
}

/// The last quote in `form` that holds each symbol, other than as an operator.
fn quotes_in(vm: &Vm, form: Span) -> HashMap<Value, Span> {
    let mut quotes = HashMap::default();
    let mut atoms = vm.heap.atoms(form).iter().filter(|atom| atom.quotes > 0).peekable();
    if atoms.peek().is_none() {
        return quotes;
    }
    let (outline, start) = (Outline::new(text(vm, form)), form.start as usize);
    for atom in atoms {
        let Some(token) = outline.part_at(atom.span.start as usize - start) else { continue };
        if token.is_first() && vm.is_operator(atom.value) {
            continue;
        }
        if let Some(quote) = token.and_ancestors().find(|it| matches!(it.prefix(), "'" | "`")) {
            let range = quote.range();
            quotes
                .insert(atom.value, Span::new(form.source, start + range.start..start + range.end));
        }
    }
    quotes
}

fn text(vm: &Vm, span: Span) -> &str {
    &vm.heap.source(span.source).text[span.range()]
}

fn quoted_variables(vm: &Vm, quote: Span, variables: &[&UnusedVariable]) -> Finding {
    let names: Vec<_> = variables.iter().map(|variable| vm.heap.name(variable.name)).collect();
    let message = match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!(
            "The variables {} and {last} are never used: inside a quote they are only symbols.",
            others.join(", ")
        ),
        _ => {
            format!("The variable {} is never used: inside a quote it is only a symbol.", names[0])
        }
    };
    let outline = Outline::new(text(vm, quote));
    let Some(whole) = outline.part_at(0).filter(|whole| whole.prefix() == "'") else {
        let help = format!("for its value, put a comma before it: `,{}`", names[0].to_lowercase());
        return warning(Code::QuotedCode, quote, message, help, None);
    };
    let rewritten = evaluated(vm, whole, &variables[0].neighbours, 0);
    let help = match &rewritten {
        Some(rewritten) if whole.is_list() => format!("for the values, write {}", shown(rewritten)),
        Some(_) => "for its value, leave out the quote".into(),
        None => "for the values, make the list with `list` or `cons`".into(),
    };
    warning(Code::QuotedCode, quote, message, help, rewritten.map(|it| (quote, it)))
}

/// A form that makes the quoted `part`, but with `variables`, and the calls on them, evaluated.
fn evaluated(vm: &Vm, part: Part, variables: &HashSet<Value>, depth: usize) -> Option<String> {
    let symbol = |token: Part| names::find(vm, &token.name()?);
    let is_variable = |token: Part| symbol(token).is_some_and(|it| variables.contains(&it));
    let bare = &part.text()[part.prefix().len()..];
    if depth > DEEPEST_FIXED || bare == "." || depth > 0 && !part.prefix().is_empty() {
        return None;
    }
    if !part.and_descendants().any(is_variable) {
        let is_own_value = part.kind() == PartKind::String
            || bare.starts_with([':', '#'])
            || bare.parse::<f64>().is_ok_and(f64::is_finite)
            || matches!(bare, "t" | "nil");
        return Some(if is_own_value { bare.into() } else { format!("'{bare}") });
    }
    let operator = part.child(0).filter(|&first| !is_variable(first)).and_then(symbol);
    if !part.is_list() || depth > 0 && operator.is_some_and(|it| vm.is_operator(it)) {
        return Some(bare.into());
    }
    let items = part.children().map(|child| evaluated(vm, child, variables, depth + 1));
    Some(format!("(list {})", items.collect::<Option<Vec<_>>>()?.join(" ")))
}
