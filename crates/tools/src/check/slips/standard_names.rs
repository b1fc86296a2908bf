//! A definition of a name from the standard, which rlisp allows and SBCL does not.

use super::form::WrittenCall;
use super::structures::{name_of, option, structure_functions};
use super::{Code, Finding, Judge, is_among, warning};
use crate::redefinition::standard_name_words;
use runtime::compile::tree::Node;
use runtime::value::{Package, Value, sym};

const DEFINERS: &str = "DEFUN DEFMACRO DEFVAR DEFPARAMETER DEFCONSTANT DEFCLASS DEFTYPE \
    DEFINE-CONDITION DEFINE-MODIFY-MACRO";

impl Judge<'_> {
    pub fn standard_names(&self, call: &WrittenCall) -> Vec<Finding> {
        let heap = self.form.heap;
        let Some(&first) = call.arguments.first() else { return Vec::new() };
        let is_local = is_among("FLET LABELS MACROLET", call.name);
        let names = match call.name {
            "DEFSTRUCT" => {
                let functions = structure_functions(heap, &call.arguments).into_iter();
                let mut names: Vec<_> = functions.map(|(name, _)| name).collect();
                // A structure that is a list or a vector defines no type.
                if option(heap, first, "TYPE").is_none() {
                    names.insert(0, name_of(heap, first));
                }
                names
            }
            // SBCL lets a local function have a standard name that is not an operator's.
            _ if is_local => {
                let definitions = heap.to_vec(first).unwrap_or_default().into_iter();
                let names = definitions.map(|definition| name_of(heap, definition));
                names.filter(|&name| self.is_standard_operator(name)).collect()
            }
            "DEFUN" if name_of(heap, first) == sym::SETF => {
                heap.elements(first).nth(1).into_iter().collect()
            }
            definer if is_among(DEFINERS, definer) => vec![first],
            _ => return Vec::new(),
        };
        let names = names.into_iter().filter(|&name| self.is_standard(name));
        let names = names.filter(|_| is_local || !self.is_conditional(call));
        names.map(|name| self.standard_name(call, name)).collect()
    }

    /// A definition under a test, such as `(unless (fboundp ...))`, may be meant for older Lisps.
    fn is_conditional(&self, call: &WrittenCall) -> bool {
        let mut around = self.form.ancestors(call.node).map(|id| &self.form.tree.expressions[id]);
        around.any(|expression| matches!(expression.node, Node::If { .. } | Node::Or(_)))
    }

    fn is_standard(&self, name: Value) -> bool {
        name.is_symbol() && self.form.heap.symbol(name).package == Package::COMMON_LISP
    }

    fn is_standard_operator(&self, name: Value) -> bool {
        self.is_standard(name) && self.vm.is_operator(name)
    }

    fn standard_name(&self, call: &WrittenCall, name: Value) -> Finding {
        let heap = self.form.heap;
        let token = heap.atoms(call.span).iter().skip(1).find(|atom| atom.value == name);
        // The name of a structure's function may be written nowhere.
        let span = token.map(|atom| atom.span).or(self.argument_span(call, 0));
        let (message, help) = standard_name_words(heap.name(name), call.name == "DEFSTRUCT");
        warning(Code::StandardName, span.unwrap_or(call.span), message, help, None)
    }
}
