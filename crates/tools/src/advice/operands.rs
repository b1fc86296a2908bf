//! Where a value of the wrong type came from.

use super::Adviser;
use crate::Part;
use runtime::syntax::brief;
use runtime::value::Value;

/// Functions that give NIL to say that they have nothing to give, and when.
const SOURCES_OF_NIL: &[(&[&str], &str)] = &[
    (&["gethash"], "for a missing key, unless it has a default: `(gethash key table 0)`"),
    (&["get", "getf"], "for a property that was never set"),
    (
        &["assoc", "find", "find-if", "position", "position-if", "member", "search"],
        "when it finds nothing",
    ),
    (
        &["car", "cadr", "caddr", "first", "second", "third", "fourth", "nth", "pop"],
        "when the list is too short",
    ),
    (&["when", "if", "cond", "case"], "when no branch applies"),
    (&["dolist", "dotimes"], "unless it has a result form"),
];

/// The words of `loop` that come before a form whose value must be of some type.
const LOOP_INPUTS: &str = "in across from upfrom downfrom to upto downto below above by repeat of \
    sum summing maximize maximizing minimize minimizing append appending nconc nconcing";

impl<'a> Adviser<'a> {
    pub(super) fn operand(&mut self, form: Value, value: Value, call: Part<'a>) {
        let shown = brief(&self.vm.heap, value);
        let (operand, words) = match self.written_operand(form, call) {
            _ if form == value => return,
            Some(operand) if operand.is_list() => (operand, format!("this gave {shown}")),
            Some(operand) => (operand, format!("this is {shown}")),
            None => {
                let is_hidden = form.is_symbol() && self.vm.heap.symbol(form).package.is_nil();
                let Some(input) = only_input(call, value).filter(|_| is_hidden) else { return };
                (input, format!("the {shown} came from this"))
            }
        };
        self.point_at(operand);
        self.label(self.span(operand), words);
        // An empty label underlines the operator that refused the value.
        call.child(0).into_iter().for_each(|operator| self.label(self.span(operator), ""));
        if value.is_nil() && self.report.help.is_none() {
            self.report.help = self.reason_for_nil(operand);
        }
    }

    fn written_operand(&self, form: Value, call: Part<'a>) -> Option<Part<'a>> {
        let written = if form.is_symbol() {
            let name = self.spelling(form);
            let uses =
                call.and_descendants().filter(|part| part.is_named(&name) && !part.is_first());
            uses.take(100).min_by_key(|token| token.and_ancestors().count())
        } else {
            let origin = self.vm.heap.origin(form).filter(|span| span.source == self.source);
            origin.and_then(|span| self.outline.part_at(span.start as usize))
        };
        // These rebuild their place, so the form that they read is not the one that was written.
        let place = || call.child(1).filter(|_| call.is_form_of(&["incf", "decf"]));
        written.or_else(place).filter(|&part| part != call && call.holds(part) && !part.is_data())
    }

    fn reason_for_nil(&mut self, operand: Part<'a>) -> Option<String> {
        let Some(name) = operand.name() else { return gives_nil(operand) };
        let local = self.part(self.scopes.used_at(self.span(operand))?.definition)?;
        let is_let_list = |list: &Part| {
            list.previous().is_some_and(|before| before.is_named("let") || before.is_named("let*"))
        };
        if local.parent().as_ref().is_some_and(is_let_list) {
            self.label(self.span(local), "it starts as NIL");
            return Some(format!("to give it a value, write `(let (({name} value)) ...)`"));
        }
        local.parent()?.parent().filter(is_let_list)?;
        let value = local.next()?;
        gives_nil(value)
            .inspect(|_| self.label(self.span(value), format!("`{name}` began as this")))
    }
}

/// A loop keeps what it is given in variables of its own. This finds the one form, if there is
/// just one, that could have given it `value`.
fn only_input(form: Part, value: Value) -> Option<Part> {
    if form.is_form_of(&["dolist", "dotimes"]) {
        return form.child(1)?.child(1);
    }
    let takes_it = |word: &Part| {
        let name = word.name().unwrap_or_default();
        let name = name.trim_start_matches(':');
        LOOP_INPUTS.split_whitespace().any(|known| known == name)
            && !(value.is_nil() && name == "in")
    };
    let inputs = form.children().filter(takes_it).filter_map(Part::next);
    let mut inputs = inputs.filter(|input| input.text().parse::<f64>().is_err());
    inputs.next().filter(|_| form.is_form_of(&["loop"]) && inputs.next().is_none())
}

fn gives_nil(form: Part) -> Option<String> {
    let (_, when) = SOURCES_OF_NIL.iter().find(|(operators, _)| form.is_form_of(operators))?;
    Some(format!("`{}` gives NIL {when}", form.operator()?))
}
