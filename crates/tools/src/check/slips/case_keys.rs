//! Keys of a `case` that are quoted, or that `eql` cannot match.

use super::form::WrittenCall;
use super::known::ValueKind;
use super::{Code, Finding, Judge, character_for, is_among, warning};
use crate::check::forms::quoted;
use runtime::value::Value;

impl Judge<'_> {
    pub fn case(&self, call: &WrittenCall) -> Vec<Finding> {
        if !is_among("CASE ECASE CCASE", call.name) {
            return Vec::new();
        }
        let clauses = call.arguments.iter().skip(1);
        let of_clauses = clauses.filter_map(|&clause| self.clause(call.name, clause));
        self.case_subject(call).into_iter().chain(of_clauses).collect()
    }

    fn clause(&self, name: &str, clause: Value) -> Option<Finding> {
        let heap = self.form.heap;
        let (keys, _) = heap.uncons(clause)?;
        let all = if keys.is_cons() { heap.to_vec(keys).ok()? } else { vec![keys] };
        let unmatched =
            all.iter().find_map(|&key| Some((key, ValueKind::of(heap, key).compared()?)));
        if unmatched.is_none() && quoted(heap, keys).is_none() {
            return None;
        }
        let span = self.item_span(heap.origin(clause)?, 0, heap.list_length(clause).ok()?)?;
        let text = self.text(span);
        // `(quote function)` is a list of two keys, so only the text tells.
        if let Some(bare) = text.strip_prefix('\'') {
            let key = quoted(heap, keys)?;
            let message = format!(
                "{name} does not evaluate its keys, so this is the two keys QUOTE and {}.",
                bare.to_uppercase()
            );
            let (help, fix) = if key.is_cons() {
                (
                    format!(
                        "to match any of its elements, write `{bare}`; to match the list, use `cond` and `equal`"
                    ),
                    None,
                )
            } else {
                // Alone, these would mean every value, or none.
                let is_special = key.is_symbol() && is_among("T OTHERWISE NIL", heap.name(key));
                let bare = if is_special { format!("({bare})") } else { bare.into() };
                (format!("leave out the quote: `{bare}`"), Some((span, bare)))
            };
            return Some(warning(Code::CaseKey, span, message, help, fix));
        }
        let (key, (noun, test)) = unmatched?;
        if quoted(heap, key).is_some_and(Value::is_symbol) {
            let message = format!(
                "{name} does not evaluate its keys, so a quoted one in a list never matches."
            );
            let bare = text.replace(" '", " ").replace("('", "(");
            let help = format!("leave out the quotes: `{bare}`");
            return Some(warning(Code::CaseKey, span, message, help, Some((span, bare))));
        }
        let help = format!("use `cond`, and compare with `{}`", test.name());
        let help = match character_for(heap, key) {
            Some(it) => {
                format!("if the value is a character, write `{it}`; if it is a string, {help}")
            }
            None => help,
        };
        let message = format!("{name} compares with EQL, so this {noun} never matches.");
        Some(warning(Code::CaseKey, span, message, help, None))
    }
}
