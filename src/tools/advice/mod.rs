//! Recognising well-known slips, from an error and the text around it.
//!
//! All of this runs after the failure, so it costs a correct program nothing.

mod foreign;
mod names;
mod operands;
mod punctuation;

use super::scopes::Scopes;
use crate::tools::{Outline, Part};
use crate::value::{Cause, Mention, NIL, Span, Value};
use crate::vm::{Report, Vm};

/// Says how to get a function that is not defined, if it is one of a library that the caller knows.
pub(crate) type WhereToFind = fn(name: &str) -> Option<String>;

/// A report that is being improved, and the text that it points into.
struct Adviser<'a> {
    vm: &'a Vm,
    report: &'a mut Report,
    where_to_find: WhereToFind,
    source: u32,
    outline: &'a Outline<'a>,
    scopes: &'a Scopes,
    cause: Cause,
}

/// Narrows the report to the faulty token, and adds what to write instead.
pub(crate) fn advise(
    vm: &Vm,
    report: &mut Report,
    cause: Cause,
    mentions: &[Mention],
    where_to_find: WhereToFind,
) {
    let source = report.span.map_or(0, |span| span.source);
    let outline = Outline::new(&vm.heap.source(source).text);
    let place = report.span.and_then(|span| outline.part_at(span.start as usize));
    let scopes = Scopes::new(&vm.heap, mentions);
    let mut adviser =
        Adviser { vm, report, where_to_find, source, outline: &outline, scopes: &scopes, cause };
    // `+` and its kin are variables of the REPL, so the slip shows only where one is used.
    let is_arithmetic = |part: &Part| matches!(part.text(), "+" | "-" | "*" | "/");
    let bare_operator = place
        .filter(|call| !call.is_form_of(&["loop"]))
        .and_then(|call| call.children().skip(1).find(is_arithmetic));
    let is_not_callable = matches!(cause, Cause::UndefinedFunction(NIL) | Cause::NotCallable);
    if let Some(token) = bare_operator.filter(|_| is_not_callable) {
        adviser.point_at(token);
        report.message = format!("{} is used as a variable here.", token.text());
        report.help = Some(names::function_as_variable(token.text()));
        return;
    }
    match (cause, place) {
        (Cause::UnboundVariable(symbol), _) => adviser.unbound_variable(symbol, place),
        (Cause::UndefinedFunction(symbol), _) => adviser.undefined_function(symbol, place),
        (Cause::Operand { form, value }, Some(call)) => adviser.operand(form, value, call),
        (Cause::NoOperator(form), _) => {
            adviser.report.help = Some(punctuation::no_operator(&vm.heap, form).into())
        }
        (Cause::Token(symbol), Some(form)) if symbol.is_symbol() => {
            let name = adviser.spelling(symbol);
            let mut tokens = form.children().skip(1).filter(|child| child.is_named(&name));
            if let (Some(token), None) = (tokens.next(), tokens.next()) {
                adviser.point_at(token);
            }
        }
        _ => {}
    }
    if let Some(place) = place {
        adviser.punctuation(place);
    }
    if let (Cause::UnboundVariable(symbol), None) = (cause, &adviser.report.help) {
        let is_set = place.is_some_and(|form| form.is_form_of(&["setq", "setf"]));
        let quoted = format!("; for the symbol itself, write `'{}`", adviser.spelling(symbol));
        let other = if is_set { "" } else { &quoted };
        report.help = Some(format!("bind it with `let`, or declare it with `defvar`{other}"));
    }
}

impl<'a> Adviser<'a> {
    fn part(&self, span: Span) -> Option<Part<'a>> {
        self.outline.part_at(span.start as usize).filter(|_| span.source == self.source)
    }

    fn span(&self, part: Part) -> Span {
        Span::new(self.source, part.range())
    }

    fn point_at(&mut self, part: Part) {
        self.report.span = Some(self.span(part));
    }

    fn label(&mut self, span: Span, words: impl Into<String>) {
        self.report.labels.push((span, words.into()));
    }

    /// A symbol as [`Part::name`] gives it.
    fn spelling(&self, symbol: Value) -> String {
        let colon = if self.vm.heap.is_keyword(symbol) { ":" } else { "" };
        format!("{colon}{}", self.vm.heap.name(symbol).to_lowercase())
    }
}

/// The text of `parts` with spaces between, to quote in advice. A long part is cut short.
fn quotation<'a>(parts: impl IntoIterator<Item = Part<'a>>) -> String {
    const LONGEST: usize = 30;
    let is_short = |text: &&str| text.len() <= LONGEST && !text.contains('\n');
    let words = parts.into_iter().map(|part| Some(part.text()).filter(is_short).unwrap_or("..."));
    words.take(8).collect::<Vec<_>>().join(" ")
}
