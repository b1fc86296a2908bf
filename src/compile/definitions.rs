//! Definitions that are not at top level, and yet take effect for the forms after them.

use super::analyze::Analyzer;
use super::toplevel::eval;
use super::tree::FunctionId;
use crate::value::{Heap, NIL, Result, Value, sym};

/// What the form has defined so far. None of it has run, so only this analysis knows of it.
#[derive(Default)]
pub(super) struct Pending {
    pub specials: Vec<Value>,
    /// The function in which each `defmacro` stands, and the form's operands.
    macros: Vec<(FunctionId, Vec<Value>)>,
    has_structure: bool,
}

/// Whether a definition is among the first forms that evaluating `form` may come to.
pub(super) fn holds_definition(heap: &Heap, form: Value) -> bool {
    const MOST_LISTS: usize = 1000;
    let mut waiting = vec![form];
    for _ in 0..MOST_LISTS {
        let Some(list) = waiting.pop() else { break };
        let Some((operator, _)) = heap.uncons(list) else { continue };
        if let sym::QUOTE | sym::LAMBDA | sym::NAMED_LAMBDA | sym::MACRO_LAMBDA = operator {
            continue;
        }
        if operator.is_symbol() {
            let name = heap.name(operator);
            let is_macro = heap.symbol(operator).is_standard
                || heap.info(operator, sym::MACRO_FUNCTION).is_true();
            if (is_macro && name.starts_with("DEF")) || matches!(name, "DECLAIM" | "PROCLAIM") {
                return true;
            }
        }
        waiting.extend(heap.elements(list).take(MOST_LISTS).filter(|part| part.is_cons()));
    }
    false
}

impl Analyzer<'_> {
    /// Like `expand`, but it heeds the definitions that came earlier in the same top-level form.
    pub fn expand_in_order(&mut self, form: Value, operator: Value) -> Result<Option<Value>> {
        if self.context.is_library {
            return self.expand(form, operator);
        }
        let expansion = self.expand(form, operator);
        if !self.symbol(operator).is_standard || !self.has_standard_meaning(operator, false) {
            return expansion?
                .map_or_else(|| self.expand_pending(form, operator), |it| Ok(Some(it)));
        }
        let operands = |this: &Self| this.operands(form).unwrap_or_default();
        // In a named function, SBCL leaves the later bindings lexical.
        let may_declare = self.defining.is_none();
        match self.name(operator) {
            "DEFVAR" | "DEFPARAMETER" if may_declare => {
                self.pending.specials.extend(operands(self).first());
            }
            "DECLAIM" if may_declare => {
                for declaration in operands(self) {
                    if let Ok([sym::SPECIAL, names @ ..]) = self.to_vec(declaration).as_deref() {
                        self.pending.specials.extend(names);
                    }
                }
            }
            "DEFMACRO" => self.pending.macros.push((self.function, operands(self))),
            "DEFSTRUCT" => {
                let has_failed = expansion.as_ref().is_err_and(|it| it.as_fault().is_some());
                // It may include an earlier one, which exists only once that has run.
                if std::mem::replace(&mut self.pending.has_structure, true) && has_failed {
                    let eval = self.system_symbol("EVAL");
                    let quoted = self.library_form(sym::QUOTE, &[form]);
                    return Ok(Some(self.library_form(eval, &[quoted])));
                }
            }
            _ => {}
        }
        expansion
    }

    /// Another function needs none of this: it is compiled again once the macro is defined.
    fn expand_pending(&mut self, form: Value, operator: Value) -> Result<Option<Value>> {
        let mut found = (self.pending.macros.iter())
            .filter(|(owner, parts)| *owner == self.function && parts.first() == Some(&operator));
        let (Some((_, parts)), None) = (found.next().cloned(), found.next()) else {
            return Ok(None);
        };
        let scope = self.context.scope;
        if self.symbol(operator).function().bound().is_some()
            || scope.binds_operator(self, operator)
        {
            return Ok(None);
        }
        let lambda = self.library_form(sym::MACRO_LAMBDA, &parts);
        let context = self.context.with_scope(scope.macros_only(self));
        let expander = eval(self.host, lambda, context)?;
        self.root(expander);
        self.call_expander(expander, form).map(Some)
    }

    /// Runs the operands that `form` evaluates first, one by one, if one of them holds a
    /// definition. Returns what is left to do.
    pub fn run_defining_operands(&mut self, form: Value) -> Result<Option<Value>> {
        if self.context.is_library || !form.is_cons() || !holds_definition(self, form) {
            return Ok(None);
        }
        let Ok(mut parts) = self.to_vec(form) else { return Ok(None) };
        let operator = parts[0];
        let is_special = operator.is_symbol() && self.is_special_form(form, operator);
        let evaluated = match parts[..] {
            [sym::IF, _, _] | [sym::IF, _, _, _] if is_special => 1..2,
            [sym::SETQ, _, _] if is_special => 2..3,
            _ if operator.is_symbol() && !is_special => 1..parts.len(),
            _ => return Ok(None),
        };
        for index in evaluated {
            let value = eval(self.host, parts[index], self.context)?;
            if is_special && operator == sym::IF {
                return Ok(Some(
                    parts.get(if value.is_true() { 2 } else { 3 }).map_or(NIL, |it| *it),
                ));
            }
            parts[index] = self.library_form(sym::QUOTE, &[value]);
        }
        let rest = self.list(&parts);
        if let Some(origin) = self.origin(form) {
            self.set_origin(rest, origin);
        }
        Ok(Some(self.root(rest)))
    }
}
