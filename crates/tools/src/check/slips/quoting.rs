//! `#'name` inside a quoted list, where it is not evaluated.

use super::form::WrittenCall;
use super::{Code, Finding, Judge, shown, warning};
use runtime::value::sym;

impl Judge<'_> {
    /// A list that has anything else in it may be code, kept as data.
    pub fn quoted_functions(&self, call: &WrittenCall) -> Option<Finding> {
        let (heap, &list) = (self.form.heap, call.arguments.first()?);
        if call.name != "QUOTE" || !list.is_cons() {
            return None;
        }
        let is_function = |item| heap.uncons(item).is_some_and(|(first, _)| first == sym::FUNCTION);
        let items = self.text(call.span).strip_prefix("'(")?;
        if !heap.to_vec(list).ok()?.into_iter().all(is_function) || !items.contains("#'") {
            return None;
        }
        let message = "#' is not evaluated inside a quote, so this list holds no functions.";
        let fix = (call.span, format!("(list {items}"));
        let help = format!("make the list with {}", shown(&fix.1));
        Some(warning(Code::QuotedCode, call.span, message.into(), help, Some(fix)))
    }
}
