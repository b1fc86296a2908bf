//! An assignment to a parameter that was meant to reach the caller.
//!
//! Such an assignment is dead: nothing reads the variable afterwards. A read may follow an
//! assignment if it is later in the text, in the same loop, or in a closure. The read by which
//! `(push x seen)` feeds itself does not count, or no assignment in a loop would be dead.

use foldhash::{HashMap, HashSet};

use super::discarded::is_copying;
use super::form::{AnalyzedForm, Fate, WrittenCall};
use super::{Code, Finding, Judge, is_among, warning};
use runtime::compile::tree::{Node, NodeId, VariableId};
use runtime::value::{Span, Value};

const ASSIGNERS: &str = "SETQ SETF PUSH PUSHNEW POP INCF DECF ROTATEF";

/// A call of one of the program's functions, whose result is thrown away.
pub(super) struct DiscardedCall {
    span: Span,
    /// For each argument, whether it is a variable.
    variables: Vec<bool>,
}

pub(super) fn discarded_calls(form: &AnalyzedForm) -> Vec<(Value, DiscardedCall)> {
    let call_at = |id: NodeId| {
        let call = form.any_call_at(id).filter(|call| call.name.is_empty())?;
        if !form.is_discarded(&call) && form.surroundings[id].parent.is_some() {
            return None;
        }
        let variables = (0..call.arguments.len()).map(|it| form.variable(&call, it).is_some());
        let discarded = DiscardedCall { span: call.span, variables: variables.collect() };
        Some((form.global_operator(id)?, discarded))
    };
    (0..form.tree.expressions.len()).filter_map(call_at).collect()
}

impl Judge<'_> {
    pub fn lost_assignments(&self) -> Vec<Finding> {
        let form = self.form;
        let last_reads = self.last_reads();
        let mut counts = HashMap::<_, usize>::default();
        let mut dead = Vec::new();
        for (id, expression) in form.tree.expressions.iter().enumerate() {
            let Node::SetLocal(variable, _) = expression.node else { continue };
            if form.is_parameter(variable)
                && let Some(call) = self.assigner(id)
            {
                *counts.entry(variable).or_default() += 1;
                if last_reads.get(&variable).is_none_or(|&read| read < id) {
                    dead.push((variable, call));
                }
            }
        }
        // One finding for each parameter, and one for a call that sets several.
        let (mut variables, mut calls) = (HashSet::default(), HashSet::default());
        let mut findings = Vec::new();
        for (variable, call) in dead {
            if let Some(finding) = self.lost_assignment(variable, &call, counts[&variable] == 1)
                && variables.insert(variable)
                && calls.insert(call.span)
            {
                findings.push(finding);
            }
        }
        findings
    }

    /// The call that the user wrote for the assignment `id`.
    fn assigner(&self, id: NodeId) -> Option<WrittenCall<'_>> {
        let call = self.form.any_call_at(id).or_else(|| self.form.call_around(id))?;
        is_among(ASSIGNERS, call.name).then_some(call)
    }

    /// For each parameter that is assigned, the last expression that a read of it may follow.
    fn last_reads(&self) -> HashMap<VariableId, NodeId> {
        let (form, mut last_reads) = (self.form, HashMap::<_, NodeId>::default());
        for (id, expression) in form.tree.expressions.iter().enumerate() {
            let Node::Local(variable) = expression.node else { continue };
            let declared = &form.tree.variables[variable];
            if declared.last_assignment.is_none()
                || !form.is_parameter(variable)
                || self.only_feeds_itself(id, declared.name)
            {
                continue;
            }
            let mut reach = if expression.function == declared.owner { id } else { NodeId::MAX };
            // A loop is numbered after all that is in it.
            while let Some(repeater) = form.surroundings.get(reach).and_then(|it| it.repeater)
                && form.tree.expressions[repeater].function == declared.owner
            {
                reach = repeater;
            }
            last_reads.entry(variable).and_modify(|last| *last = reach.max(*last)).or_insert(reach);
        }
        last_reads
    }

    /// Whether the read `id` is that of `(push x name)` or `(setf name (cons x name))`, as statements.
    fn only_feeds_itself(&self, id: NodeId, name: Value) -> bool {
        let mut calls = self.form.ancestors(id).filter_map(|id| self.form.any_call_at(id));
        let Some(call) = calls.find(|call| !is_copying(call.name)) else { return false };
        let place = match (call.name, &call.arguments[..]) {
            ("SETQ" | "SETF", &[place, _])
            | ("PUSH" | "PUSHNEW", &[_, place, ..])
            | ("POP" | "INCF" | "DECF", &[place, ..]) => place,
            _ => return false,
        };
        place == name && self.form.is_discarded(&call)
    }

    fn lost_assignment(
        &self,
        variable: VariableId,
        call: &WrittenCall,
        is_only_assignment: bool,
    ) -> Option<Finding> {
        let form = self.form;
        let name = form.tree.variables[variable].name;
        if !call.arguments.contains(&name) {
            return None;
        }
        let is_returned = form.surroundings[call.node].fate == Fate::Returned;
        let name = form.heap.name(name);
        let message = format!(
            "{} sets the parameter {name}, which is this function's own variable, so the caller \
             sees no change.",
            call.name
        );
        let finding = |help| warning(Code::LostAssignment, call.span, message, help, None);
        if form.is_discarded(call) || call.name == "ROTATEF" {
            let help = "return the new value, and have the caller store it with `setf`";
            return Some(finding(help.into()));
        } else if call.name == "POP" && is_returned && is_only_assignment {
            let help = "use `pop` in the caller, or write `first` if nothing is to be removed";
            return Some(finding(help.into()));
        }
        // The new value is returned, which is sound unless a caller throws it away.
        let function = form.defined_function().filter(|_| is_returned)?;
        let position = function.parameters.iter().position(|&it| it == variable)?;
        let callers = self.globals.discarded_calls.get(&function.name)?;
        let caller = callers.iter().find(|it| it.variables.get(position) == Some(&true))?;
        let function = form.heap.name(function.name).to_lowercase();
        let help = format!("have the caller store the result: `(setf variable ({function} ...))`");
        Some(finding(help).with_label(caller.span, "this call throws the new value away"))
    }
}
