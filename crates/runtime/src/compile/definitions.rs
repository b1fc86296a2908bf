//! Definitions inside a form that is compiled whole, which yet take effect for the forms after them.

use super::analyze::Analyzer;
use super::eval::eval;
use super::tree::FunctionId;
use crate::value::{Result, Value, sym};

/// What the form has defined so far. None of it has run, so only this analysis knows of it.
#[derive(Default)]
pub(super) struct Pending {
    pub specials: Vec<Value>,
    /// The function in which each `defmacro` stands, and the form's operands.
    macros: Vec<(FunctionId, Vec<Value>)>,
    has_structure: bool,
}

/// Whether the standard operator `name` takes effect at top level while a file is compiled.
pub fn is_for_the_compiler(name: &str) -> bool {
    matches!(name, "DEFMACRO" | "DEFINE-COMPILER-MACRO" | "DEFINE-SYMBOL-MACRO" | "DEFTYPE")
        || matches!(name, "DEFSETF" | "DEFINE-SETF-EXPANDER" | "DEFINE-MODIFY-MACRO" | "DECLAIM")
        || matches!(name, "DEFPACKAGE" | "IN-PACKAGE" | "REQUIRE" | "USE-PACKAGE" | "IMPORT")
        || matches!(name, "SHADOW" | "SHADOWING-IMPORT" | "EXPORT")
}

impl Analyzer<'_> {
    /// Like `expand`, but it heeds the definitions that came earlier in the same top-level form.
    pub fn expand_in_order(&mut self, form: Value, operator: Value) -> Result<Option<Value>> {
        if self.context.is_library {
            return self.expand(form, operator);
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
        let context = self.context.for_now().with_scope(scope.macros_only(self));
        let expander = eval(self.host, lambda, context)?;
        self.root(expander);
        self.call_expander(expander, form).map(Some)
    }
}
