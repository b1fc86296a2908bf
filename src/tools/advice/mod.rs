//! Recognising well-known slips, from an error and the text around it.
//!
//! All of this runs after the failure, so it costs a correct program nothing.

mod foreign;
mod locals;
mod names;
mod operands;
mod punctuation;

use crate::tools::{Outline, Part};
use crate::value::{NIL, Span, Value};
use crate::vm::{Report, Subject, Vm};

/// Says how to get a function that is not defined, if it is one of a library that the caller knows.
pub(crate) type WhereToFind = fn(name: &str) -> Option<String>;

/// A report that is being improved, and the text that it points into.
struct Adviser<'a> {
    vm: &'a Vm,
    report: &'a mut Report,
    where_to_find: WhereToFind,
    source: u32,
    outline: &'a Outline<'a>,
}

/// Narrows the report to the faulty token, and adds what to write instead.
pub(crate) fn advise(vm: &Vm, report: &mut Report, subject: Subject, where_to_find: WhereToFind) {
    let source = report.span.map_or(0, |span| span.source);
    let outline = Outline::new(&vm.heap.source(source).text);
    let place = report.span.and_then(|span| outline.part_at(span.start as usize));
    let mut adviser = Adviser { vm, report, where_to_find, source, outline: &outline };
    // `+` and its kin are variables of the REPL, so the slip shows only where one is used.
    let is_arithmetic = |part: &Part| matches!(part.text(), "+" | "-" | "*" | "/");
    let bare_operator = place
        .filter(|call| !call.is_form_of(&["loop"]))
        .and_then(|call| call.children().skip(1).find(is_arithmetic));
    let is_not_callable = matches!(subject, Subject::UndefinedFunction(NIL))
        || adviser.report.message.contains("is not a function");
    if let Some(token) = bare_operator.filter(|_| is_not_callable) {
        adviser.point_at(token);
        report.message = format!("{} is used as a variable here.", token.text());
        report.help = Some(names::function_as_variable(token.text()));
        return;
    }
    match (subject, place) {
        (Subject::UnboundVariable(symbol), _) => adviser.unbound_variable(symbol, place),
        (Subject::UndefinedFunction(symbol), _) => adviser.undefined_function(symbol, place),
        (Subject::Operand { form, value }, Some(call)) => adviser.operand(form, value, call),
        (Subject::Token(symbol), Some(form)) => {
            let name = adviser.spelling(symbol);
            let token = form.children().skip(1).find(|child| child.is_named(&name));
            token.into_iter().for_each(|token| adviser.point_at(token));
        }
        // `loop` begins a complaint with the word that it did not understand.
        (_, Some(form))
            if form.is_form_of(&["loop"]) && adviser.report.class == "PROGRAM-ERROR" =>
        {
            let word = adviser.report.message.split(' ').next().unwrap_or_default().to_lowercase();
            let mut tokens = form.children().filter(|child| child.is_named(&word));
            if let (Some(token), None) = (tokens.next().filter(|t| !t.is_first()), tokens.next()) {
                adviser.point_at(token);
            }
        }
        _ => {}
    }
    if let Some(place) = place {
        adviser.punctuation(place);
    }
    if let (Subject::UnboundVariable(symbol), None) = (subject, &adviser.report.help) {
        let is_set = place.is_some_and(|form| form.is_form_of(&["setq", "setf"]));
        let quoted = format!("; for the symbol itself, write `'{}`", adviser.spelling(symbol));
        let other = if is_set { "" } else { &quoted };
        report.help = Some(format!("bind it with `let`, or declare it with `defvar`{other}"));
    }
}

/// The token in `form` that uses the global variable `symbol`.
pub(super) fn place_of_use(vm: &Vm, symbol: Value, form: Span) -> Option<Span> {
    find_token(vm, symbol, form, names::free_use)
}

/// The token in `form` that binds the variable `symbol`.
pub(super) fn place_of_binding(vm: &Vm, symbol: Value, form: Span) -> Option<Span> {
    find_token(vm, symbol, form, |name, form| {
        let mut bound = form.and_descendants().flat_map(locals::bound_by);
        bound.find(|token| token.is_named(name))
    })
}

fn find_token(
    vm: &Vm,
    symbol: Value,
    form: Span,
    find: for<'a> fn(&str, Part<'a>) -> Option<Part<'a>>,
) -> Option<Span> {
    let outline = Outline::new(vm.heap.source(form.source).text.get(form.range())?);
    let found = find(&vm.heap.name(symbol).to_lowercase(), outline.part_at(0)?)?.range();
    let start = form.start as usize;
    Some(Span::new(form.source, start + found.start..start + found.end))
}

impl Adviser<'_> {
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
