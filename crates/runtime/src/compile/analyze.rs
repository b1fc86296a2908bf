//! From a form to its tree: atoms, variables and macros. Sibling modules add the other forms.

use std::collections::VecDeque;

use super::definitions::Pending;
use super::expand::{blame_call, macro_function, symbol_macro};
use super::scope::VariableMeaning;
use super::special::special_usage;
use super::toplevel::Context;
use super::tree::{
    Callee, Expression, Function, FunctionId, Node, NodeId, Tree, Variable, VariableId,
};
use crate::value::{
    Debugging, Error, ErrorKind, Heap, HeapOwner, Host, Mention, NIL, Namespace, Reliance, Result,
    Role, Value, VariableKind, nested, sym, too_deep,
};

/// Deeper than any program; what goes further is a macro that expands into itself.
const DEEPEST_FORM: usize = 20_000;

pub(super) fn check_depth(depth: usize) -> Result<()> {
    if depth > DEEPEST_FORM {
        return Err(too_deep().with_help("look for a macro that expands into a call of itself"));
    }
    Ok(())
}

pub(super) struct Analyzer<'a> {
    pub host: &'a mut dyn Host,
    pub tree: Tree,
    pub context: Context,
    /// The function and the form that are being analysed.
    pub function: FunctionId,
    pub form: Value,
    /// The function being defined, whose name is no longer that of a macro.
    pub defining: Option<Value>,
    /// How many `unwind-protect` forms are around the one that is being analysed.
    pub protections: usize,
    /// For recipes: what has been assumed so far, and what the user's code has given the compiler,
    /// consed to the scope in which it did.
    pub assumptions: Vec<(Value, Reliance)>,
    pub results: Vec<(Value, Value)>,
    /// If a function is being compiled again, its earlier results that have yet to be used.
    pub replay: Option<VecDeque<(Value, Value)>>,
    /// Whether the reader has kept the atoms of the form, for its mentions to be matched with.
    pub has_atoms: bool,
    pub mentions: Vec<Mention>,
    pub pending: Pending,
    depth: usize,
}

impl<'a> Analyzer<'a> {
    pub fn new(host: &'a mut dyn Host, context: Context) -> Analyzer<'a> {
        let tree = Tree { is_library: context.is_library, ..Tree::default() };
        let has_atoms = context.span.is_some_and(|span| !host.heap().atoms(span).is_empty());
        Analyzer {
            host,
            tree,
            context,
            function: 0,
            form: NIL,
            defining: None,
            protections: 0,
            assumptions: Vec::new(),
            results: Vec::new(),
            replay: None,
            has_atoms,
            mentions: Vec::new(),
            pending: Pending::default(),
            depth: 0,
        }
    }

    pub fn analyze_whole(&mut self, form: Value) -> Result<()> {
        self.begin_function(NIL, NIL);
        self.tree.functions[0].body = self.expression(form)?;
        Ok(())
    }

    pub fn into_tree(mut self) -> Tree {
        let is_break = |it: &Expression| {
            matches!(it.node, Node::Call { callee: Callee::Global(sym::BREAK), .. })
        };
        let is_settable = match self.modes.debugging {
            Debugging::Off => false,
            Debugging::Reading => self.tree.expressions.iter().any(is_break),
            Debugging::Setting => !self.tree.is_library,
        };
        if is_settable {
            let variables = self.tree.variables.iter_mut();
            let named = variables.filter(|it| it.name.is_true() && !it.is_function);
            named.for_each(|variable| _ = variable.last_assignment.get_or_insert(0));
        }
        Tree { mentions: self.mentions.into(), ..self.tree }
    }

    pub fn begin_function(&mut self, name: Value, lambda_list: Value) -> FunctionId {
        self.function = self.tree.functions.len();
        let span = self.context.span;
        self.tree.functions.push(Function { name, lambda_list, span, ..Function::default() });
        self.function
    }

    /// Analyses one form. Whatever it binds is forgotten afterwards.
    pub fn expression(&mut self, form: Value) -> Result<NodeId> {
        let outer = (self.context, self.function, self.form, self.defining);
        (self.context, self.form) = (self.context.entering(self, form), form);
        self.depth += 1;
        let analysed = if let Err(error) = check_depth(self.depth) {
            Err(error)
        } else if form.is_cons() {
            nested(self, |analyzer| analyzer.compound(form))
        } else if form.is_symbol() {
            self.variable(form)
        } else {
            Ok(self.constant(form))
        };
        self.depth -= 1;
        self.function = outer.1;
        let id = analysed.or_else(|error| self.failure(error));
        (self.context, self.function, self.form, self.defining) = outer;
        id.inspect(|&id| self.tree.expressions[id].form = form)
    }

    /// A malformed form does not stop the load: it signals when, and if, it is reached.
    fn failure(&mut self, error: Error) -> Result<NodeId> {
        match error.at(self.context.span).into_kind() {
            ErrorKind::Fault(fault) if fault.class != "STORAGE-CONDITION" => {
                fault.values().for_each(|value| _ = self.root(value));
                let runs_later = self.function != 0 || self.context.expansions.is_recording();
                if runs_later && self.replay.is_none() {
                    self.host.warn(&fault)?;
                }
                Ok(self.add(Node::Fail(Box::new(fault))))
            }
            other => Err(other.into()),
        }
    }

    /// A function whose parameters are malformed is still defined, and signals when it is called.
    pub fn failing_function(&mut self, name: Value, error: Error) -> Result<FunctionId> {
        let id = self.begin_function(name, NIL);
        let (parameters, body) = (vec![self.new_variable(NIL)], self.failure(error)?);
        let function = &mut self.tree.functions[id];
        (function.signature.has_rest, function.parameters, function.body) =
            (true, parameters, body);
        Ok(id)
    }

    pub fn expressions(&mut self, forms: &[Value]) -> Result<Vec<NodeId>> {
        forms.iter().map(|&form| self.expression(form)).collect()
    }

    pub fn progn(&mut self, forms: &[Value]) -> Result<NodeId> {
        Ok(match self.expressions(forms)? {
            ids if ids.len() == 1 => ids[0],
            ids => self.add(Node::Progn(ids)),
        })
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        let (form, span, function) = (self.form, self.context.span, self.function);
        self.tree.expressions.push(Expression { node, form, span, function });
        self.tree.expressions.len() - 1
    }

    pub fn constant(&mut self, value: Value) -> NodeId {
        self.add(Node::Constant(value))
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.tree.expressions[id].node
    }

    pub fn new_variable(&mut self, name: Value) -> VariableId {
        let (span, owner) = (self.context.span, self.function);
        self.tree.variables.push(Variable { name, span, owner, ..Variable::default() });
        self.tree.variables.len() - 1
    }

    pub fn local(&mut self, id: VariableId) -> NodeId {
        self.touch(id).is_used = true;
        self.add(Node::Local(id))
    }

    pub fn touch(&mut self, id: VariableId) -> &mut Variable {
        let variable = &mut self.tree.variables[id];
        variable.is_captured |= variable.owner != self.function;
        variable
    }

    /// A variable's register is used in place of a copy. If what has been analysed since `id`
    /// assigns the variable, this forces the copy.
    pub fn protect(&mut self, id: NodeId) -> NodeId {
        match *self.node(id) {
            Node::Local(variable) if self.tree.variables[variable].last_assignment > Some(id) => {
                let copy = self.add(Node::Progn(vec![id]));
                self.tree.expressions[copy].form = self.tree.expressions[id].form;
                copy
            }
            _ => id,
        }
    }

    fn lexical_variable(&mut self, name: Value) -> Option<VariableId> {
        let meaning = self.context.scope.variable(self, name);
        let id = if let Some(VariableMeaning::Lexical(id)) = meaning { Some(id) } else { None };
        if !name.is_nil() && !self.is_keyword(name) {
            self.mention(name, Role::Variable(id), None);
        }
        id
    }

    fn variable(&mut self, name: Value) -> Result<NodeId> {
        if let Some(expansion) = symbol_macro(self, name, self.context.scope) {
            return nested(self, |analyzer| analyzer.expression(expansion));
        }
        if let Some(id) = self.lexical_variable(name) {
            return Ok(self.local(id));
        }
        self.host.autoload(name, Namespace::Variable)?;
        let cells = self.symbol(name);
        // Other constants are looked up, so that a reload with a new value takes effect.
        let is_folded = cells.kind == VariableKind::Constant
            && (cells.value == name || cells.value.is_fixnum());
        Ok(self.add(if is_folded { Node::Constant(cells.value) } else { Node::Global(name) }))
    }

    pub fn assignment(&mut self, name: Value, form: Value) -> Result<NodeId> {
        if name.is_symbol() && symbol_macro(self, name, self.context.scope).is_some() {
            let setf = self.library_form(sym::SETF, &[name, form]);
            return self.expression(setf);
        }
        self.check_variable_name(name)?;
        let value = self.expression(form)?;
        let Some(id) = self.lexical_variable(name) else {
            return Ok(self.add(Node::SetGlobal(name, value)));
        };
        let assignment = self.add(Node::SetLocal(id, value));
        self.touch(id).last_assignment = Some(assignment);
        Ok(assignment)
    }

    /// A user's `(defvar list ...)` does not reach the variables of that name in our own code.
    pub fn variable_kind(&self, name: Value) -> VariableKind {
        let cells = self.symbol(name);
        if cells.kind == VariableKind::Undeclared && self.pending.specials.contains(&name) {
            return VariableKind::Special;
        }
        let is_unseen = self.context.is_library && cells.is_users_variable;
        if is_unseen { VariableKind::Undeclared } else { cells.kind }
    }

    pub fn check_variable_name(&mut self, name: Value) -> Result<()> {
        if !name.is_symbol() {
            return Err(Error::program("~S cannot be the name of a variable.", &[name]));
        }
        self.host.autoload(name, Namespace::Variable)?;
        if self.variable_kind(name) != VariableKind::Constant {
            return Ok(());
        }
        self.check_assignable(name)
            .map_err(|it| it.with_help("choose another name for the variable"))
    }

    fn compound(&mut self, form: Value) -> Result<NodeId> {
        let operator = self.car(form)?;
        if !operator.is_symbol() {
            return self.lambda_call(operator, form);
        }
        if self.is_special_form(form, operator) {
            self.assume(operator, Reliance::Inlined, self.is_library(form));
            return self.special_form(operator, form);
        }
        match self.expand_in_order(form, operator)? {
            Some(expansion) => self.expression(expansion),
            None => {
                let arguments = self.operands(form)?;
                self.named_call(operator, &arguments, form)
            }
        }
    }

    pub fn is_library(&self, form: Value) -> bool {
        self.context.is_library || self.is_library_form(form)
    }

    pub fn is_special_form(&self, form: Value, operator: Value) -> bool {
        special_usage(operator).is_some()
            && self.has_standard_meaning(operator, self.is_library(form))
    }

    pub fn has_standard_meaning(&self, name: Value, is_library: bool) -> bool {
        (is_library || !self.symbol(name).is_redefined)
            && self.context.scope.operator(self, name, is_library).is_none()
    }

    /// The expansion of `form`, if it is a macro call.
    pub fn expand(&mut self, form: Value, operator: Value) -> Result<Option<Value>> {
        let (scope, is_library) = (self.context.scope, self.is_library(form));
        if self.defining == Some(operator) && !is_library && !scope.binds_operator(self, operator) {
            return Ok(None);
        }
        let expansions = self.context.expansions;
        let run = |this: &mut Self| {
            if let Some(expansion) = expansions.replay(this, form)? {
                return Ok(Some(expansion));
            }
            let Some(expander) = macro_function(this.host, operator, scope, is_library)? else {
                return Ok(None);
            };
            if this.symbol(operator).is_standard && this.has_standard_meaning(operator, is_library)
            {
                this.assume(operator, Reliance::Inlined, is_library);
            }
            this.operands(form)?;
            let expansion = this.call_expander(expander, form)?;
            if expansions.is_recording() && this.is_users_function(expander) {
                expansions.record(this, form, expansion, scope)?;
            }
            Ok(Some(expansion))
        };
        let cells = self.symbol(operator);
        let is_ours = cells.is_standard && (is_library || !cells.is_redefined);
        if is_ours { run(self) } else { self.once(form, run) }
    }

    /// The rooted expansion of `form`, in the present scope.
    pub fn call_expander(&mut self, expander: Value, form: Value) -> Result {
        let expansion = (self.host.call_macro(expander, form, self.context.scope.0))
            .map_err(|error| blame_call(self, error, expander, self.context.span))?;
        Ok(self.root(expansion))
    }

    /// What follows the operator.
    pub fn operands(&self, form: Value) -> Result<Vec<Value>> {
        self.items(self.cdr(form)?, "A form")
    }

    /// The items of a part of a form that must be a proper list.
    pub fn items(&self, list: Value, what: &str) -> Result<Vec<Value>> {
        self.to_vec(list).map_err(|_| {
            Error::program(format!("{what} must be a list with no dot in it, unlike ~S."), &[list])
        })
    }

    /// A rooted form whose operator keeps its standard meaning.
    pub fn library_form(&mut self, operator: Value, operands: &[Value]) -> Value {
        let operands = self.list(operands);
        let form = self.cons(operator, operands);
        self.set_origin(form, crate::value::Span::LIBRARY_TEMPLATE);
        self.root(form)
    }
}

impl HeapOwner for Analyzer<'_> {
    fn heap(&self) -> &Heap {
        self.host.heap()
    }

    fn heap_mut(&mut self) -> &mut Heap {
        self.host.heap_mut()
    }
}

/// All that an analysis holds stays rooted until it ends, so it need not tell what may collect.
impl std::ops::Deref for Analyzer<'_> {
    type Target = Heap;

    fn deref(&self) -> &Heap {
        self.host.heap()
    }
}

impl std::ops::DerefMut for Analyzer<'_> {
    fn deref_mut(&mut self) -> &mut Heap {
        self.host.heap_mut()
    }
}
