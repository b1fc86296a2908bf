//! A top-level form, with what the user wrote matched to what the compiler made of it.

use std::iter::successors;

use foldhash::{HashMap, HashSet};

use super::is_among;
use crate::check::forms::{standard_operator, subforms};
use runtime::compile::primitive::{Primitive, Test};
use runtime::compile::tree::{Callee, Function, Node, NodeId, Statement, Tree, VariableId};
use runtime::value::{Heap, NIL, Span, Value};

/// What runs inside these may be there for the error that it signals, or the time that it takes.
const PROBES: &str = "IGNORE-ERRORS HANDLER-CASE HANDLER-BIND TIME";

/// What becomes of an expression's value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Fate {
    #[default]
    Used,
    /// It is the result of the function around it.
    Returned,
    Tested,
    Discarded,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    pub parent: Option<NodeId>,
    pub fate: Fate,
    /// The innermost loop or function around it.
    pub repeater: Option<NodeId>,
    pub is_probed: bool,
}

/// A use of a function or macro, as it was written.
#[derive(Clone)]
pub(super) struct WrittenCall<'a> {
    /// Empty if the operator is not a standard one.
    pub name: &'a str,
    pub arguments: Vec<Value>,
    pub span: Span,
    /// For a place, the expression of the form that sets it.
    pub node: NodeId,
}

impl WrittenCall<'_> {
    /// The index of the value of each keyword from `first` on; `None` if one is computed.
    pub(crate) fn keywords<'h>(
        &self,
        heap: &'h Heap,
        first: usize,
    ) -> Option<HashMap<&'h str, usize>> {
        let indices = (first..self.arguments.len()).step_by(2).rev();
        let entry = |index: usize| {
            let (keyword, has_value) = (self.arguments[index], index + 1 < self.arguments.len());
            (has_value && keyword.is_symbol() && heap.is_keyword(keyword))
                .then(|| (heap.name(keyword), index + 1))
        };
        indices.map(entry).collect()
    }
}

pub(super) struct AnalyzedForm<'a> {
    pub heap: &'a Heap,
    pub whole: Value,
    pub tree: &'a Tree,
    pub surroundings: Vec<Surroundings>,
    /// The lists that were written here, and not by a macro.
    written: HashMap<Span, Value>,
    /// The expression that each list came to, and each atom inside the list at a span.
    nodes: HashMap<(Span, Value), NodeId>,
    /// The lists whose values are wanted.
    valued: HashSet<Span>,
    local_functions: HashSet<Value>,
}

impl<'a> AnalyzedForm<'a> {
    pub fn new(heap: &'a Heap, whole: Value, outer: Span, tree: &'a Tree) -> AnalyzedForm<'a> {
        let placed = subforms(heap, whole).filter_map(|part| Some((heap.origin(part)?, part)));
        let functions = tree.variables.iter().filter(|variable| variable.is_function);
        let mut form = AnalyzedForm {
            heap,
            whole,
            tree,
            surroundings: vec![Surroundings::default(); tree.expressions.len()],
            written: placed.filter(|&(span, _)| outer.holds(span)).collect(),
            nodes: HashMap::default(),
            valued: HashSet::default(),
            local_functions: functions.map(|function| function.name).collect(),
        };
        form.find_surroundings();
        for (id, expression) in tree.expressions.iter().enumerate() {
            let Some(span) = expression.span else { continue };
            let list = form.written_at(id);
            form.nodes.extend(list.map(|list| ((span, list), id)));
            if list.is_some() && form.surroundings[id].fate != Fate::Discarded {
                form.valued.insert(span);
            }
            if !expression.form.is_cons() {
                form.nodes.entry((span, expression.form)).or_insert(id);
            }
        }
        form
    }

    /// An expression is numbered after its parts, so this meets each before them.
    fn find_surroundings(&mut self) {
        let mut exits = HashMap::default();
        for (id, expression) in self.tree.expressions.iter().enumerate().rev() {
            let own = self.surroundings[id];
            let repeats = matches!(expression.node, Node::Lambda(_) | Node::Tagbody(..));
            let probes = self.operator_at(id).is_some_and(|name| is_among(PROBES, name));
            let inner = Surroundings {
                parent: Some(id),
                repeater: if repeats { Some(id) } else { own.repeater },
                is_probed: own.is_probed || probes,
                ..own
            };
            let mut set = |parts: &[NodeId], fate| {
                parts
                    .iter()
                    .for_each(|&part| self.surroundings[part] = Surroundings { fate, ..inner })
            };
            match expression.node {
                Node::SetLocal(_, value) | Node::SetGlobal(_, value) | Node::ListValues(value) => {
                    set(&[value], Fate::Used)
                }
                Node::Lambda(function) => {
                    set(&[self.tree.functions[function].body], Fate::Returned)
                }
                Node::If { test, then, otherwise } => {
                    set(&[test], Fate::Tested);
                    set(&[then, otherwise], own.fate);
                }
                Node::Or(ref parts) => {
                    let is_wanted = matches!(own.fate, Fate::Used | Fate::Returned);
                    set(parts, if is_wanted { own.fate } else { Fate::Tested });
                    set(parts.last().copied().as_slice(), own.fate);
                }
                Node::Progn(ref parts) => {
                    set(parts, Fate::Discarded);
                    set(parts.last().copied().as_slice(), own.fate);
                }
                Node::Let { ref bindings, body } => {
                    bindings.iter().for_each(|&(_, value)| set(&[value], Fate::Used));
                    set(&[body], own.fate);
                }
                Node::Call { callee, ref arguments } => {
                    if let Callee::Computed(function) | Callee::Spreading(function) = callee {
                        set(&[function], Fate::Used);
                    }
                    set(arguments, Fate::Used);
                }
                Node::Primitive(Primitive::Test(Test::Not), ref parts) => set(parts, Fate::Tested),
                Node::Primitive(_, ref parts) | Node::Values(ref parts) => set(parts, Fate::Used),
                Node::BindValues { producer: head, body, .. } | Node::Catch { tag: head, body } => {
                    set(&[head], Fate::Used);
                    set(&[body], own.fate);
                }
                Node::Block(exit, body) => {
                    exits.insert(exit, own.fate);
                    set(&[body], own.fate);
                }
                Node::ReturnFrom(exit, value) => {
                    set(&[value], exits.get(&exit).copied().unwrap_or_default())
                }
                Node::Tagbody(_, ref statements) => {
                    for statement in statements {
                        if let Statement::Form(part) = *statement {
                            set(&[part], Fate::Discarded);
                        }
                    }
                }
                Node::Throw { tag, value } => set(&[tag, value], Fate::Used),
                Node::FirstValues { first, then, .. } => {
                    set(&[first], own.fate);
                    set(&[then], Fate::Discarded);
                }
                Node::Progv { symbols, values, body } => set(&[symbols, values, body], Fate::Used),
                _ => {}
            }
        }
    }

    /// The list that was written for this expression as a whole.
    fn written_at(&self, id: NodeId) -> Option<Value> {
        let span = self.tree.expressions[id].span?;
        let outer =
            self.surroundings[id].parent.and_then(|parent| self.tree.expressions[parent].span);
        let is_attached = outer.is_some() || id == self.tree.functions[0].body;
        self.written.get(&span).copied().filter(|_| is_attached && outer != Some(span))
    }

    fn operator_at(&self, id: NodeId) -> Option<&'a str> {
        self.operator(self.written_at(id)?)
    }

    /// The name of a list's operator, if that has its standard meaning.
    fn operator(&self, list: Value) -> Option<&'a str> {
        let (name, (symbol, _)) = (standard_operator(self.heap, list)?, self.heap.uncons(list)?);
        (!self.heap.symbol(symbol).is_redefined && !self.local_functions.contains(&symbol))
            .then_some(name)
    }

    /// The operator that was written for an expression. A constructor's call is rewritten.
    pub fn global_operator(&self, id: NodeId) -> Option<Value> {
        let (operator, _) = self.heap.uncons(self.written_at(id)?)?;
        (!self.local_functions.contains(&operator)).then_some(operator)
    }

    /// The call of a standard operator that was written for an expression.
    pub fn call_at(&self, node: NodeId) -> Option<WrittenCall<'a>> {
        self.operator_at(node)?;
        self.any_call_at(node)
    }

    pub fn any_call_at(&self, node: NodeId) -> Option<WrittenCall<'a>> {
        self.call(self.written_at(node)?, node)
    }

    fn call(&self, list: Value, node: NodeId) -> Option<WrittenCall<'a>> {
        let (name, span) = (self.operator(list).unwrap_or_default(), self.heap.origin(list)?);
        let arguments = self.heap.to_vec(self.heap.cdr(list).ok()?).ok()?;
        Some(WrittenCall { name, arguments, span, node })
    }

    /// The expressions around one, from its parent outwards.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.surroundings[id].parent, |&id| self.surroundings[id].parent)
    }

    /// The innermost call that was written around an expression.
    pub fn call_around(&self, id: NodeId) -> Option<WrittenCall<'a>> {
        self.ancestors(id).find_map(|id| self.any_call_at(id))
    }

    /// The expression that a list in this form came to.
    pub fn expression_of(&self, list: Value) -> Option<NodeId> {
        self.nodes.get(&(self.heap.origin(list)?, list)).copied()
    }

    /// The function that the form defines, if it is a `defun`.
    pub fn defined_function(&self) -> Option<&'a Function> {
        let is_defun = standard_operator(self.heap, self.whole) == Some("DEFUN");
        self.tree.functions.get(1).filter(|_| is_defun)
    }

    /// The lexical variable that an argument is, if it is one.
    pub fn lexical_variable(&self, call: &WrittenCall, index: usize) -> Option<VariableId> {
        match self.tree.expressions[self.argument(call, index)?].node {
            Node::Local(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn is_parameter(&self, variable: VariableId) -> bool {
        let owner = self.tree.variables[variable].owner;
        self.tree.functions[owner].parameters.contains(&variable)
    }

    pub fn calls(&self) -> impl Iterator<Item = WrittenCall<'a>> {
        (0..self.tree.expressions.len()).filter_map(|id| self.call_at(id))
    }

    /// Whether the value of `call` is lost, in every copy that a macro made of it.
    pub fn is_discarded(&self, call: &WrittenCall) -> bool {
        !self.valued.contains(&call.span)
    }

    /// The places that `call` sets, but for variables.
    pub fn places(&self, call: &WrittenCall) -> impl Iterator<Item = WrittenCall<'a>> {
        let (first, step, count) = match call.name {
            "SETF" | "PSETF" => (0, 2, usize::MAX),
            "ROTATEF" => (0, 1, usize::MAX),
            "SHIFTF" => (0, 1, call.arguments.len().saturating_sub(1)),
            "INCF" | "DECF" | "POP" | "REMF" => (0, 1, 1),
            "PUSH" | "PUSHNEW" => (1, 1, 1),
            _ => (0, 1, 0),
        };
        let places = call.arguments.iter().skip(first).step_by(step).take(count);
        places.filter_map(|&place| self.call(place, call.node))
    }

    /// The expression that an argument came to.
    pub fn argument(&self, call: &WrittenCall, index: usize) -> Option<NodeId> {
        let argument = *call.arguments.get(index)?;
        let around = self.heap.origin(argument).or(self.tree.expressions[call.node].span)?;
        let found = self.nodes.get(&(around, argument));
        found.or_else(|| self.nodes.get(&(call.span, argument))).copied()
    }

    /// The name in `#'name` or `'name`, if it is a standard one.
    pub fn function_name(&self, argument: Value) -> Option<&'a str> {
        self.operator(argument).filter(|name| matches!(*name, "FUNCTION" | "QUOTE"))?;
        self.operator(self.heap.cdr(argument).unwrap_or(NIL))
    }

    /// The variable that an argument is, if it is one.
    pub fn variable(&self, call: &WrittenCall, index: usize) -> Option<Value> {
        let node = &self.tree.expressions[self.argument(call, index)?].node;
        let argument = call.arguments[index];
        (argument.is_symbol() && !matches!(node, Node::Constant(_))).then_some(argument)
    }
}
