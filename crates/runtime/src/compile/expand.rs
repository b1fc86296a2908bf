//! Finding and expanding macros.

use super::scope::{OperatorMeaning, Scope, VariableMeaning};
use crate::value::{Error, ErrorKind, Heap, Host, Namespace, Result, Span, Value, sym};

/// Labels the call of a macro whose own code failed.
pub const WHILE_EXPANDING: &str = "while expanding this";

/// An error inside a user's macro shows the call too. If the call does not fit the macro's
/// parameters, it is the call that is wrong.
pub(super) fn blame_call(heap: &Heap, error: Error, expander: Value, call: Option<Span>) -> Error {
    let definition = heap.closure(expander).and_then(|closure| closure.code.span);
    match error.into_kind() {
        ErrorKind::Fault(mut fault) if fault.span.is_some() => {
            if fault.span == definition {
                fault.label = fault.span.take().map(|span| (span, "defined here"));
            } else {
                fault.label = call.map(|span| (span, WHILE_EXPANDING));
            }
            ErrorKind::Fault(fault).into()
        }
        other => other.into(),
    }
}

/// The expander of the macro `name`. A library form gets ours, whatever the user has defined.
pub fn macro_function(
    host: &mut dyn Host,
    name: Value,
    scope: Scope,
    is_library: bool,
) -> Result<Option<Value>> {
    match scope.operator(host.heap(), name, is_library) {
        Some(OperatorMeaning::Macro(expander)) => Ok(Some(expander)),
        Some(OperatorMeaning::Function(_)) => Ok(None),
        None => {
            host.autoload(name, Namespace::Macro)?;
            let is_hidden = is_library && host.heap().symbol(name).is_redefined;
            let holder = if is_hidden { host.heap_mut().original(name) } else { name };
            Ok(host.heap().info(holder, sym::MACRO_FUNCTION).non_nil())
        }
    }
}

pub fn symbol_macro(heap: &Heap, name: Value, scope: Scope) -> Option<Value> {
    match scope.variable(heap, name) {
        Some(VariableMeaning::Macro(expansion)) => Some(expansion),
        Some(_) => None,
        None => heap.uncons(heap.info(name, sym::SYMBOL_MACRO)).map(|(expansion, _)| expansion),
    }
}
