//! Recognising well-known slips, from an error and the text around it.
//!
//! All of this runs after the failure, so it costs a correct program nothing.

mod foreign;
mod memory;
mod names;
mod operands;
mod paths;
mod punctuation;
mod spacing;
mod spelling;

use std::rc::Rc;

use memory::{Memory, OutlinedText};
pub(crate) use names::is_named_like_a_macro;
pub(crate) use punctuation::unevaluated_function;

use super::scopes::Scopes;
use crate::{Fix, Outline, Part, PartKind, Report};
use runtime::syntax::brief;
use runtime::value::{Cause, Mention, NIL, Span, Value};
use runtime::vm::Vm;

/// Says how to get a function that is not defined, if it is one of a library that the caller knows.
pub type WhereToFind = fn(name: &str) -> Option<String>;

/// A report that is being improved, and the text that it points into.
struct Adviser<'a> {
    vm: &'a Vm,
    report: &'a mut Report,
    where_to_find: WhereToFind,
    source: u32,
    outline: &'a Outline<'a>,
    scopes: &'a Scopes,
    cause: Cause,
    text: &'a OutlinedText,
    memory: &'a Memory,
}

/// Promises that the program will not run, so that what is learned of its names can be kept.
pub fn settle(vm: &mut Vm) {
    vm.state::<Memory>().is_settled = true;
}

/// Narrows the report to the faulty token, and adds what to write instead.
pub(crate) fn advise(
    vm: &mut Vm,
    report: &mut Report,
    cause: Cause,
    mentions: &Rc<[Mention]>,
    where_to_find: WhereToFind,
) {
    let mut kept = std::mem::take(vm.state::<Memory>());
    let source = report.span.map_or(0, |span| span.source);
    let (text, scopes) = (&kept.text(&vm.heap, source), &kept.scopes(&vm.heap, mentions));
    let outline = &Outline::from_skeleton(&vm.heap.source(source).text, &text.skeleton);
    let memory = &kept;
    improve(Adviser { vm, report, where_to_find, source, outline, scopes, cause, text, memory });
    *vm.state() = kept;
}

fn improve(mut adviser: Adviser) {
    let Adviser { vm, outline, mut cause, .. } = adviser;
    let mut place = adviser.report.span.and_then(|span| outline.part_at(span.start as usize));
    // `+` and its kin are variables of the REPL, so the slip shows only where one is used.
    let is_arithmetic = |part: &Part| matches!(part.text(), "+" | "-" | "*" | "/");
    let is_not_callable = matches!(cause, Cause::UndefinedFunction(NIL) | Cause::NotCallable);
    let bare_operator = place
        .filter(|call| is_not_callable && !call.is_form_of(&["loop"]))
        .and_then(|call| call.children().skip(1).find(is_arithmetic));
    if let Some(token) = bare_operator {
        adviser.point_at(token);
        adviser.report.message = format!("{} is used as a variable here.", token.text());
        adviser.report.help = Some(names::function_as_variable(token.text()));
        return;
    }
    if let Some((call, operator)) = place.and_then(|place| adviser.unknown_macro_around(place)) {
        adviser.report.message =
            format!("The function {} is undefined.", brief(&vm.heap, operator));
        adviser.report.help = None;
        (cause, place) = (Cause::UndefinedFunction(operator), Some(call));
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
        _ if adviser.report.class == "FILE-ERROR" => adviser.backslashes(),
        _ => {}
    }
    if let Some(place) = place {
        adviser.punctuation(place);
    }
    if let (Cause::UnboundVariable(symbol), None) = (cause, &adviser.report.help) {
        let is_set = place.is_some_and(|form| form.is_form_of(&["setq", "setf"]));
        let quoted = format!("; for the symbol itself, write `'{}`", adviser.spelling(symbol));
        let other = if is_set { "" } else { &quoted };
        adviser.report.help =
            Some(format!("bind it with `let`, or declare it with `defvar`{other}"));
    }
    adviser.offer_near_name();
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

    fn fix(&mut self, title: impl Into<String>, span: Span, replacement: impl Into<String>) {
        self.report.fix = Some(Fix { title: title.into(), span, replacement: replacement.into() });
    }

    /// Makes a fix of a suggested name, which the reader or the runtime may have put in the help.
    fn offer_near_name(&mut self) {
        let help = self.report.help.as_deref().unwrap_or_default();
        let name = help.strip_prefix("did you mean `").and_then(|it| it.strip_suffix("`?"));
        let token = self.report.span.and_then(|span| self.part(span));
        let token = token.filter(|part| part.kind() == PartKind::Token);
        let (Some(name), Some(token)) = (name.map(String::from), token) else { return };
        let written = &token.text()[token.prefix().len()..];
        // A name that is suggested with no package is in the same one.
        let package =
            written.rfind(':').filter(|_| !name.contains(':')).map_or(0, |colon| colon + 1);
        let span = Span::new(self.source, token.body() + package..token.range().end);
        self.fix(format!("Change to `{name}`"), span, name);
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
