//! Definitions that are not at top level, and yet take effect for the forms after them.

use std::ops::Range;

use super::analyze::Analyzer;
use super::toplevel::eval;
use super::tree::{Expression, FunctionId, Node};
use crate::value::{NIL, Result, Value, sym};

/// What the form has defined so far. None of it has run, so only this analysis knows of it.
#[derive(Default)]
pub(super) struct Pending {
    pub specials: Vec<Value>,
    /// The function in which each `defmacro` stands, and the form's operands.
    macros: Vec<(FunctionId, Vec<Value>)>,
    has_structure: bool,
    /// The form can be run in parts, so its analysis is to end at a definition.
    pub may_stop: bool,
    pub has_stopped: bool,
}

/// What is left of a form when its first operands have been run.
pub(super) enum Rest {
    Branch(Value),
    Call(Value),
}

/// Whether the standard operator `name` takes effect at top level while a file is compiled.
pub(crate) fn is_for_the_compiler(name: &str) -> bool {
    matches!(name, "DEFMACRO" | "DEFINE-COMPILER-MACRO" | "DEFINE-SYMBOL-MACRO" | "DEFTYPE")
        || matches!(name, "DEFSETF" | "DEFINE-SETF-EXPANDER" | "DEFINE-MODIFY-MACRO" | "DECLAIM")
        || matches!(name, "DEFPACKAGE" | "IN-PACKAGE" | "REQUIRE" | "USE-PACKAGE" | "IMPORT")
        || matches!(name, "SHADOW" | "SHADOWING-IMPORT" | "EXPORT")
}

/// Whether the standard operator `name` may change how later forms are compiled.
fn is_definer(name: &str) -> bool {
    matches!(name, "DEFVAR" | "DEFPARAMETER" | "DEFCONSTANT" | "PROCLAIM" | "DEFUN" | "DEFSTRUCT")
        || matches!(name, "DEFCLASS" | "DEFINE-CONDITION" | "DEFGENERIC" | "DEFMETHOD" | "LOAD")
        || is_for_the_compiler(name)
}

impl Analyzer<'_> {
    /// Like `expand`, but it heeds the definitions that came earlier in the same top-level form.
    pub fn expand_in_order(&mut self, form: Value, operator: Value) -> Result<Option<Value>> {
        if self.context.is_library {
            return self.expand(form, operator);
        }
        let is_inner = self.pending.may_stop && self.function == 0 && self.depth > 1;
        if is_inner && self.bears_on_definitions(operator) {
            self.pending.has_stopped = true;
            return Ok(Some(NIL));
        }
        if !self.symbol(operator).is_standard || !self.has_standard_meaning(operator, false) {
            let expansion = self.expand(form, operator)?;
            return expansion
                .map_or_else(|| self.expand_pending(form, operator), |it| Ok(Some(it)));
        }
        let expansion = self.expand(form, operator);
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

    /// Whether `operator` may define something, or has to be defined by a call that comes before it.
    fn bears_on_definitions(&self, operator: Value) -> bool {
        let cells = self.symbol(operator);
        let is_unknown = || {
            cells.function().bound().is_none() && self.info(operator, sym::MACRO_FUNCTION).is_nil()
        };
        let is_call = |it: &Expression| matches!(it.node, Node::Call { .. });
        match cells.is_standard {
            _ if !self.has_standard_meaning(operator, false) => false,
            true => is_definer(&cells.name),
            false => is_unknown() && self.tree.expressions.iter().any(is_call),
        }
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

    /// Which parts of `form` are evaluated first and in turn, if it can be run in parts.
    pub fn first_operands(&self, form: Value) -> Option<Range<usize>> {
        let (operator, length) = (self.uncons(form)?.0, self.list_length(form).ok()?);
        let is_special = operator.is_symbol().then(|| self.is_special_form(form, operator))?;
        match (is_special, operator, length) {
            (false, ..) => Some(1..length),
            (true, sym::IF, 3 | 4) => Some(1..2),
            (true, sym::SETQ, 3) => Some(2..3),
            _ => None,
        }
    }

    /// Runs those one by one, and returns what is left to do.
    pub fn run_first_operands(&mut self, form: Value) -> Result<Rest> {
        let mut parts = self.to_vec(form)?;
        for index in self.first_operands(form).unwrap_or_default() {
            let value = eval(self.host, parts[index], self.context)?;
            if parts[0] == sym::IF && self.is_special_form(form, sym::IF) {
                let branch = parts.get(if value.is_true() { 2 } else { 3 });
                return Ok(Rest::Branch(branch.copied().into()));
            }
            parts[index] = self.library_form(sym::QUOTE, &[value]);
        }
        let rest = self.list(&parts);
        self.origin(form).into_iter().for_each(|origin| self.set_origin(rest, origin));
        Ok(Rest::Call(self.root(rest)))
    }
}
