//! A change to an element that is shared: with the original of a shallow copy, or with the other
//! elements of a list or array that was filled with one object.

use super::changes::changes;
use super::form::{AnalyzedForm, WrittenCall};
use super::known::{Known, KnownValues, Sharer, Sharing, initial_element};
use super::{Code, Finding, Judge, is_among, warning};
use crate::Outline;
use runtime::value::Span;

/// What these make is there to be changed, so it is no mere placeholder.
const ROW_MAKERS: &str = "MAKE-LIST MAKE-ARRAY MAKE-STRING MAKE-HASH-TABLE";

/// The places that make a container whose shared elements `form` may replace by new ones: it stores
/// into the container, copies its elements, or hands it to a function for the sake of a side effect.
pub(super) fn refilled(form: &AnalyzedForm, values: &KnownValues) -> Vec<Span> {
    let changes = form.calls().flat_map(|call| changes(form, &call));
    let mut containers: Vec<_> = changes.filter_map(|it| it.object(form, values)).collect();
    for call in (0..form.tree.expressions.len()).filter_map(|id| form.any_call_at(id)) {
        let arguments = (0..call.arguments.len()).filter_map(|it| values.argument(form, &call, it));
        if copies_elements(form, &call) {
            containers.extend(arguments);
        } else if call.name.is_empty() && form.is_discarded(&call) {
            let is_copy = |it: &Known| it.sharing == Sharing::Elements(Sharer::ShallowCopy);
            containers.extend(arguments.filter(is_copy));
        }
    }
    containers.retain(|it| matches!(it.sharing, Sharing::Elements(_)));
    containers.iter().map(|it| it.source).collect()
}

fn copies_elements(form: &AnalyzedForm, call: &WrittenCall) -> bool {
    let mut functions = call.arguments.iter().filter_map(|&it| form.function_name(it));
    match call.name {
        "COPY-TREE" => true,
        "MAKE-ARRAY" => {
            call.keywords(form.heap, 1).is_some_and(|it| it.contains_key("INITIAL-CONTENTS"))
        }
        "MAPCAR" | "MAP" | "MAP-INTO" => functions.any(|name| name.starts_with("COPY-")),
        _ => false,
    }
}

impl Judge<'_> {
    pub fn shared_elements(&mut self) -> Vec<Finding> {
        let form = self.form;
        let (mut findings, mut stores) = (Vec::new(), Vec::new());
        for call in form.calls() {
            if self.repeats_a_row(&call)
                && !self.refilled.contains(&call.span)
                && self.is_first_blame(call.span, None)
            {
                findings.push(self.repeated_element(call.span));
            }
            for change in changes(form, &call) {
                let Some(known) = change.object(form, &self.values) else { continue };
                if let Sharing::Itself(sharer) = known.sharing {
                    stores.push((call.span, known.source, sharer));
                }
            }
        }
        for (store, source, sharer) in stores {
            if self.refilled.contains(&source) || !self.is_first_blame(source, None) {
                continue;
            }
            findings.push(match sharer {
                Sharer::ShallowCopy => self.shallow_copy(source, store),
                Sharer::InitialElement => {
                    self.repeated_element(source).with_label(store, "this changes them all")
                }
            });
        }
        findings
    }

    fn repeats_a_row(&self, call: &WrittenCall) -> bool {
        let element = initial_element(self.form.heap, call);
        let element = element.and_then(|index| self.form.call_at(self.form.argument(call, index)?));
        element.is_some_and(|maker| is_among(ROW_MAKERS, maker.name))
    }

    fn repeated_element(&self, maker: Span) -> Finding {
        let message = "The initial element is made only once, so every element is that same \
                       object, and a change to one shows in all.";
        let outline = Outline::new(self.text(maker));
        let words: Vec<_> = outline.part_at(0).iter().flat_map(|it| it.children()).collect();
        let (help, fix) = match words[..] {
            // A quoted element would still be made only once.
            [operator, count, _, element]
                if operator.is_named("make-list") && element.is_list() && !element.is_data() =>
            {
                let fixed = format!("(loop repeat {} collect {})", count.text(), element.text());
                (
                    "make each element anew, with `(loop repeat ... collect ...)`",
                    Some((maker, fixed)),
                )
            }
            _ => ("store a new object in each element, or use one array of two dimensions", None),
        };
        warning(Code::SharedElement, maker, message.into(), help.into(), fix)
    }

    fn shallow_copy(&self, copy: Span, store: Span) -> Finding {
        let outline = Outline::new(self.text(copy));
        let copier = outline.part_at(0).and_then(|call| call.operator()).unwrap_or_default();
        let message = format!(
            "{} copies only the top level, so what is inside the copy is shared with the original.",
            copier.to_uppercase()
        );
        let (help, fix) = match &*copier {
            "copy-list" => (
                "`copy-tree` copies the inner lists too; an inner array needs a copy of its own",
                self.item_span(copy, 0, 2).map(|span| (span, "copy-tree".into())),
            ),
            "copy-seq" => ("copy each element too; for a list of lists, use `copy-tree`", None),
            _ => ("give the copy its own copy of that slot's value", None),
        };
        warning(Code::ShallowCopy, copy, message, help.into(), fix)
            .with_label(store, "this changes the original too")
    }
}
