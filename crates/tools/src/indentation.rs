//! What the indentation of a text says about where its parentheses were meant to be.

use super::outline::{Outline, Part};

/// Editors differ, so a disagreement counts only if it is there at each of these tab widths.
const TAB_WIDTHS: [usize; 3] = [2, 4, 8];
/// How many places are tried for a missing parenthesis.
const MOST_REPAIRS: usize = 40;

/// Forms whose contents are often left unindented, because they only wrap definitions.
const WRAPPERS: &[&str] = &["progn", "eval-when", "locally", "macrolet", "symbol-macrolet"];
const BINDERS: &[&str] = &["let", "let*", "flet", "labels", "do", "do*"];
/// Forms that make no sense without a body after their first operand.
const HEADED_FORMS: &[&str] = &["let", "let*", "when", "unless", "if", "dolist", "dotimes"];
const FORMS_WITH_BODIES: &[&str] = &[
    "defun",
    "defmacro",
    "defmethod",
    "lambda",
    "let",
    "let*",
    "flet",
    "labels",
    "when",
    "unless",
    "if",
    "cond",
    "case",
    "do",
    "do*",
    "dolist",
    "dotimes",
    "loop",
    "progn",
    "with-open-file",
    "multiple-value-bind",
    "destructuring-bind",
];

/// A form that begins a line, and a list that its indentation is at odds with.
#[derive(Clone, Copy)]
pub(crate) enum Disagreement<'a> {
    /// The list is still open, but the form is indented as if it had ended.
    StillOpen { list: Part<'a>, form: Part<'a> },
    /// The list has ended, but the form is indented as if it were inside.
    EndedEarly { list: Part<'a>, form: Part<'a> },
}

/// The first disagreement in a top-level form that is unlikely to be a matter of style.
pub(crate) fn disagreement(toplevel: Part) -> Option<Disagreement> {
    if is_unindented_function(toplevel) {
        return None;
    }
    toplevel.and_descendants().find_map(disagreement_at)
}

/// The disagreement, if there is one, at the line that `form` begins.
pub(crate) fn disagreement_at(form: Part) -> Option<Disagreement> {
    if !form.begins_line() {
        return None;
    }
    let still_open = outdented_from(form).filter(|&list| is_meant_to_end(list, form));
    let ended_early = indented_under(form).filter(|&list| is_meant_to_go_on(list, form));
    let found = (still_open.map(|list| Disagreement::StillOpen { list, form }))
        .or(ended_early.map(|list| Disagreement::EndedEarly { list, form }));
    found.filter(|_| !form.is_data())
}

/// In a top-level form that is never closed: the list that lacks its parenthesis, and the form
/// before which that belongs. Of the possible places, it is the one that leaves the tidiest text.
pub(crate) fn missing_closer(toplevel: Part) -> Option<(Part, Part)> {
    let forms = || toplevel.and_descendants().skip(1).filter(|form| form.begins_line());
    let start = toplevel.range().start;
    let next_toplevel = forms().find(|form| form.column(1) == 0 && form.text().starts_with("(def"));
    let end = next_toplevel.map_or(toplevel.range().end, |form| form.body() + 1);
    let margin = " ".repeat(toplevel.column(1));
    let untidiness_if_closed_before = |form: Part| {
        let gap = form.previous().map_or(form.range().start, |previous| previous.range().end);
        let (before, after) = toplevel.text()[..end - start].split_at(gap - start);
        let repaired = format!("{margin}{before}){after}");
        let outline = Outline::new(&repaired);
        let lines = outline.parts().filter(|form| form.begins_line());
        lines.filter(|&form| outdented_from(form).or(indented_under(form)).is_some()).count()
    };
    let candidates = forms().take_while(|form| form.body() < end);
    let candidates = candidates.filter_map(|form| Some((outdented_from(form)?, form)));
    let candidates = candidates.filter(|(_, form)| form.previous().is_some()).take(MOST_REPAIRS);
    // Where the indentation says nothing, the latest place is the safest guess.
    let best = candidates.min_by_key(|&(_, form)| {
        (untidiness_if_closed_before(form), std::cmp::Reverse(form.body()))
    });
    best.or_else(|| next_toplevel.and_then(|form| Some((form.parent()?, form))))
}

/// Whether no line of a `defun` is indented, not even its body's first, so that none says anything.
fn is_unindented_function(toplevel: Part) -> bool {
    let mut lines = toplevel.and_descendants().skip(1).filter(|form| form.begins_line());
    toplevel.is_form_of(&["defun"])
        && toplevel.child(3).is_some_and(Part::begins_line)
        && lines.all(|form| form.column(1) == toplevel.column(1) && !form.is_form_of(&["defun"]))
}

fn always(holds: impl Fn(usize) -> bool) -> bool {
    TAB_WIDTHS.into_iter().all(holds)
}

/// The list around `form`, if `form` begins no further right than it does.
fn outdented_from(form: Part) -> Option<Part> {
    form.parent().filter(|list| always(|tab| form.column(tab) <= list.column(tab)))
}

/// The list before `form`, if that begins a line and `form` begins further right.
fn indented_under(form: Part) -> Option<Part> {
    let list = form.previous().filter(|list| list.is_list() && list.begins_line());
    list.filter(|list| always(|tab| form.column(tab) > list.column(tab)))
}

fn is_meant_to_end(list: Part, form: Part) -> bool {
    let is_bodiless_binder = list.next().is_none()
        && list.previous().is_some_and(Part::is_first)
        && list.parent().is_some_and(|binder| binder.is_form_of(BINDERS));
    let Some(before) = form.previous() else { return false };
    let wraps_definitions = list.is_form_of(WRAPPERS) || list.is_form_of(BINDERS);
    // A body that is never indented is a style, however poor.
    let is_flat = (before.begins_line() && outdented_from(before).is_some())
        || (list.is_form_of(HEADED_FORMS) && list.child(2) == Some(form))
        || (list.is_form_of(&["defun"]) && list.child(3) == Some(form))
        || (!is_bodiless_binder && is_first_line_and_level(list, form));
    form.is_list()
        && (list.begins_line() || is_bodiless_binder)
        && !(is_flat
            || before.text().starts_with('#')
            || (wraps_definitions && list.parent().is_none()))
        && needs_names_of(list, form) != Some(true)
}

/// Whether `form` stands right under `list`, and no earlier line shows how its items are indented.
fn is_first_line_and_level(list: Part, form: Part) -> bool {
    let is_in_a_clause = list.parent().is_some_and(|form| form.is_form_of(&["cond", "case"]));
    let is_misplaced =
        form.is_form_of(&["defun"]) || (is_in_a_clause && form.is_form_of(&["t", "otherwise"]));
    !is_misplaced
        && TAB_WIDTHS.into_iter().any(|tab| form.column(tab) == list.column(tab))
        && list.children().find(|child| child.begins_line()) == Some(form)
}

/// If `list` binds names for a body: whether `form`, or what follows it, has one of those names.
fn needs_names_of(list: Part, form: Part) -> Option<bool> {
    list.child(2).filter(|_| list.is_form_of(&["let", "let*", "flet", "labels"]))?;
    let bindings = list.child(1)?.children();
    let names: Vec<_> =
        bindings.filter_map(|binding| binding.child(0).unwrap_or(binding).name()).collect();
    let rest =
        std::iter::successors(Some(form), |form| form.next()).flat_map(Part::and_descendants);
    Some(rest.filter_map(Part::name).any(|name| names.contains(&name)))
}

fn is_meant_to_go_on(list: Part, form: Part) -> bool {
    let lines_up = |tab| {
        let mut lines = list.children().skip(1).filter(|child| child.begins_line()).peekable();
        match lines.peek() {
            None => form.column(tab) >= list.column(tab) + 2,
            Some(_) => lines.any(|child| child.column(tab) == form.column(tab)),
        }
    };
    list.is_form_of(FORMS_WITH_BODIES)
        && TAB_WIDTHS.into_iter().any(lines_up)
        && needs_names_of(list, form) != Some(false)
}
