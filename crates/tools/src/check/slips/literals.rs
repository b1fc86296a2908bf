//! A change to quoted data, which lasts into the next time that the code runs.

use super::changes::{Change, changes};
use super::form::WrittenCall;
use super::known::ValueKind;
use super::{Code, Finding, Judge, is_among, warning};
use crate::check::forms::constant;
use runtime::value::Value;

impl Judge<'_> {
    pub fn changed_literals(&mut self, call: &WrittenCall) -> Vec<Finding> {
        let changes = changes(self.form, call);
        changes.iter().filter_map(|change| self.changed_literal(call, change)).collect()
    }

    /// Whether the place `(getf literal key)` is in the literal. If not, a store adds to the front
    /// of the list, which changes only the variable.
    fn has_property(&self, changer: &WrittenCall, place: &WrittenCall, literal: Value) -> bool {
        let heap = self.form.heap;
        match place.arguments.get(1).and_then(|&key| constant(heap, key)) {
            Some(key) => {
                heap.to_vec(literal).is_ok_and(|items| items.iter().step_by(2).any(|&it| it == key))
            }
            // With no default, arithmetic on a missing property would be an error.
            None => is_among("INCF DECF", changer.name) && place.arguments.len() == 2,
        }
    }

    fn changed_literal(&mut self, changer: &WrittenCall, change: &Change) -> Option<Finding> {
        let (heap, known) = (self.form.heap, self.known(&change.call, change.index)?);
        let literal = known.literal?;
        if change.call.name.is_empty()
            || change.call.name == "GETF" && !self.has_property(changer, &change.call, literal)
        {
            return None;
        }
        let kind = ValueKind::of(heap, literal);
        let (noun, _) = kind.compared()?;
        if !self.is_first_blame(known.source, Some(literal)) {
            return None;
        }
        let span = match self.text(known.source).starts_with(['\'', '`']) || literal.is_cons() {
            true => Some(known.source),
            false => {
                heap.atoms(known.source).iter().find(|it| it.value == literal).map(|it| it.span)
            }
        };
        let is_flat_vector = heap.vector_items(literal).is_some_and(|items| {
            items
                .iter()
                .filter_map(|item| item.immediate())
                .all(|item| ValueKind::of(heap, item).compared().is_none())
        });
        let copier = (kind == ValueKind::List)
            .then_some("copy-tree")
            .or(is_flat_vector.then_some("copy-seq"));
        let help = match copier {
            Some("copy-tree") => "make a new list each time, with `list` or `copy-tree`".into(),
            Some(copier) => format!("make a new {noun} each time, with `{copier}`"),
            None => "make a new array each time, with `make-array`".into(),
        };
        let span =
            span.filter(|&it| kind != ValueKind::List || self.text(it).starts_with(['\'', '`']));
        let fix = span.zip(copier).map(|(span, it)| (span, format!("({it} {})", self.text(span))));
        let message = format!(
            "{} changes a literal {noun}, which stays changed the next time that the code runs.",
            changer.name
        );
        let finding = warning(Code::ChangedLiteral, changer.span, message, help, fix);
        Some(match span {
            Some(span) if !changer.span.holds(span) => {
                finding.with_label(span, "this is made only once")
            }
            _ => finding,
        })
    }
}
