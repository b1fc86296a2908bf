//! Closures that are made in a loop, kept, and all share the variable that the loop steps.

use foldhash::{HashMap, HashSet};

use super::form::WrittenCall;
use super::{Code, Finding, Judge, is_among, warning};
use runtime::compile::tree::{Node, NodeId, VariableId};
use runtime::value::Span;

/// `dolist` binds its variable anew each time round, so it is not here.
const STEPPING_LOOPS: &str = "LOOP DO DO* DOTIMES";

impl Judge<'_> {
    pub fn shared_loop_variables(&self) -> Vec<Finding> {
        let (form, loops) = (self.form, self.stepped_variables());
        let (mut findings, mut blamed) = (Vec::new(), HashSet::default());
        for (id, expression) in form.tree.expressions.iter().enumerate() {
            let Node::Local(variable) = expression.node else { continue };
            let declared = &form.tree.variables[variable];
            let Some(&stepper) = loops.get(&variable) else { continue };
            if expression.function == declared.owner {
                continue;
            }
            let is_outermost_closure = |&id: &NodeId| {
                let around = &form.tree.expressions[id];
                matches!(around.node, Node::Lambda(_)) && around.function == declared.owner
            };
            let closure = form.ancestors(id).find(is_outermost_closure);
            if let Some(closure) = closure.and_then(|closure| form.call_at(closure))
                && stepper.holds(closure.span)
                && self.is_kept(&closure)
                && blamed.insert(closure.span)
            {
                findings.push(self.shared_loop_variable(&closure, variable));
            }
        }
        findings
    }

    /// The variables that a loop assigns by itself, each with that loop.
    fn stepped_variables(&self) -> HashMap<VariableId, Span> {
        let mut loops = HashMap::default();
        for (id, expression) in self.form.tree.expressions.iter().enumerate() {
            if let Node::SetLocal(variable, _) = expression.node
                && self.form.any_call_at(id).is_none()
                && let Some(call) = self.form.call_around(id)
                && is_among(STEPPING_LOOPS, call.name)
            {
                loops.insert(variable, call.span);
            }
        }
        loops
    }

    /// Whether `closure` is collected or stored, alone or in a list, and so outlives its turn.
    fn is_kept(&self, closure: &WrittenCall) -> bool {
        let (form, heap) = (self.form, self.form.heap);
        let mut kept = closure.span;
        for call in form.ancestors(closure.node).filter_map(|id| form.any_call_at(id)) {
            let is_it = |&argument: &_| heap.origin(argument) == Some(kept);
            let Some(index) = call.arguments.iter().position(is_it) else { return false };
            let before = index.checked_sub(1).map(|index| call.arguments[index]);
            match (call.name, before) {
                ("LIST" | "CONS" | "VECTOR", _) => kept = call.span,
                ("PUSH" | "VECTOR-PUSH" | "VECTOR-PUSH-EXTEND", None) => return true,
                ("SETF", Some(place)) => return place.is_cons(),
                ("LOOP", Some(word)) if word.is_symbol() => {
                    return is_among("COLLECT COLLECTING", heap.name(word));
                }
                _ => return false,
            }
        }
        false
    }

    fn shared_loop_variable(&self, closure: &WrittenCall, variable: VariableId) -> Finding {
        let name = self.form.heap.name(self.form.tree.variables[variable].name);
        let message = format!(
            "The loop has only one variable {name}, so all these closures share it and see its \
             last value."
        );
        let binding = format!("(let (({0} {0}))", name.to_lowercase());
        let help = format!("give each closure its own: `{binding} (lambda ...))`");
        let fix = (closure.span, format!("{binding} {})", self.text(closure.span)));
        warning(Code::SharedLoopVariable, closure.span, message, help, Some(fix))
    }
}
