//! Local variables, found in the text: compiled code no longer knows their names.

use crate::tools::{Part, Shape};

/// The tokens that name the variables that `form` binds, if it is a standard binding form.
pub(super) fn bound_by(form: Part) -> Vec<Part> {
    let is_local_function = form.parent().is_some_and(|list| {
        list.previous().is_some_and(|before| before.is_named("flet") || before.is_named("labels"))
    });
    let (first, operator) = (form.child(1), form.operator().unwrap_or_default());
    let mut names: Vec<_> = match operator.as_str() {
        _ if is_local_function => first.into_iter().flat_map(bindings).collect(),
        "defun" | "defmacro" | "defmethod" => form
            .children()
            .skip(2)
            .find(|part| part.is_list())
            .into_iter()
            .flat_map(bindings)
            .collect(),
        "lambda"
        | "let"
        | "let*"
        | "do"
        | "do*"
        | "prog"
        | "prog*"
        | "multiple-value-bind"
        | "with-slots" => first.into_iter().flat_map(bindings).collect(),
        "dolist"
        | "dotimes"
        | "with-open-file"
        | "with-input-from-string"
        | "with-output-to-string" => first.and_then(|header| header.child(0)).into_iter().collect(),
        "destructuring-bind" => first.into_iter().flat_map(Part::and_descendants).collect(),
        "loop" => {
            let introduces = |word: &Part| {
                let name = word.name().unwrap_or_default();
                matches!(name.trim_start_matches(':'), "for" | "as" | "with" | "into")
            };
            let patterns = form.children().filter(introduces).filter_map(Part::next);
            patterns.flat_map(Part::and_descendants).collect()
        }
        _ => Vec::new(),
    };
    names.retain(|name| name.shape() == Shape::Token && !name.text().starts_with('&'));
    names
}

/// The names in a list of which each item is `name` or `(name ...)`.
fn bindings(list: Part) -> impl Iterator<Item = Part> {
    list.children().map(|binding| binding.child(0).unwrap_or(binding))
}

/// The variables that are in scope at `place`, the innermost first.
pub(super) fn visible_at(place: Part) -> impl Iterator<Item = Part> {
    let forms = place.and_ancestors().filter(move |&form| !is_among_let_bindings(place, form));
    forms.flat_map(bound_by).filter(move |name| {
        let is_own_value = name.is_first()
            && name.next().is_some_and(|value| value.is_list() && value.holds(place));
        name.body() <= place.body() && !is_own_value
    })
}

/// Whether `form` is a `let` that has yet to bind its variables at `place`.
pub(super) fn is_among_let_bindings(place: Part, form: Part) -> bool {
    form.is_form_of(&["let"]) && form.child(1).is_some_and(|list| list.holds(place))
}

/// The binding of `name` that is in scope at `place`.
pub(super) fn binding_of<'a>(name: &str, place: Part<'a>) -> Option<Part<'a>> {
    visible_at(place).find(|local| local.is_named(name))
}
