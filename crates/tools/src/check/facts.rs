//! What each top-level form defines and uses. It is judged only when all the files have been read.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::forms::{Regions, quoted, standard_operator, subforms};
use super::unused::UnusedVariable;
use crate::scopes::Scopes;
use runtime::compile::tree::{Callee, Expression, FunctionId, Node, NodeId, Target, Tree};
use runtime::value::{Mention, NIL, Span, Value, sym};
use runtime::vm::{Definition, Vm};

/// Every value here is rooted with the tree that it came from.
#[derive(Default)]
pub(super) struct Facts {
    /// Each definition of each global function. A program may have several.
    pub definitions: HashMap<Value, Vec<Definition>>,
    /// Functions that exist, or are only called if they do, but whose parameters are not known.
    pub declared_functions: HashSet<Value>,
    pub declared_variables: HashSet<Value>,
    pub constants: HashSet<Value>,
    pub function_uses: Vec<FunctionUse>,
    pub variable_uses: Vec<VariableUse>,
    pub unused_variables: Vec<UnusedVariable>,
}

pub(super) struct FunctionUse {
    pub function: Called,
    /// For a call, each argument's value if it is a constant.
    pub arguments: Option<Vec<Option<Value>>>,
    /// The call, if it is a whole top-level form.
    pub toplevel: Option<Value>,
    pub span: Span,
    pub mentions: Rc<[Mention]>,
}

pub(super) enum Called {
    Global(Value),
    Local(Definition),
}

/// A use of a variable that no form around it binds.
pub(super) struct VariableUse {
    pub name: Value,
    pub is_assignment: bool,
    /// The function that it is in, if it is in a named one.
    pub function: Option<Value>,
    pub span: Span,
    pub mentions: Rc<[Mention]>,
}

impl Facts {
    /// Counts `name` as both a function and a variable.
    pub fn excuse(&mut self, name: Value) {
        self.declared_functions.insert(name);
        self.declared_variables.insert(name);
    }

    /// Drops what is used in `regions`, which are to be analysed again.
    pub fn forget(&mut self, regions: &Regions) {
        self.function_uses.retain(|used| !regions.hold(used.span));
        self.variable_uses.retain(|used| !regions.hold(used.span));
        self.unused_variables.retain(|unused| !regions.hold(unused.token));
    }

    pub fn gather(&mut self, vm: &mut Vm, form: Value, tree: &Tree) {
        self.gather_declarations(vm, form);
        self.gather_functions(vm, form, tree);
        self.gather_variables(vm, tree);
        if !tree.expressions.iter().any(|expression| matches!(expression.node, Node::Fail(_))) {
            self.gather_unused(vm, tree);
        }
    }

    fn gather_declarations(&mut self, vm: &Vm, form: Value) {
        for part in subforms(&vm.heap, form) {
            let operands = || vm.heap.elements(part).skip(1);
            let named = operands().next().and_then(|operand| quoted(&vm.heap, operand));
            match standard_operator(&vm.heap, part) {
                Some("SPECIAL") => self.declared_variables.extend(operands()),
                Some("FTYPE") => self.declared_functions.extend(operands().skip(1)),
                Some("BOUNDP" | "SET") => self.declared_variables.extend(named),
                Some("FBOUNDP" | "COMPILE") => self.declared_functions.extend(named),
                _ => {}
            }
        }
    }

    fn gather_functions(&mut self, vm: &mut Vm, whole: Value, tree: &Tree) {
        let node = |id: NodeId| &tree.expressions[id].node;
        let constant =
            |&id: &NodeId| if let Node::Constant(value) = *node(id) { Some(value) } else { None };
        let lambda =
            |id| if let Node::Lambda(f) = *node(id) { Some(definition(tree, f)) } else { None };
        let mut locals = HashMap::default();
        for expression in &tree.expressions {
            match &expression.node {
                Node::SetLocal(variable, value) => _ = locals.entry(*variable).or_insert(*value),
                Node::Let { bindings, .. } => {
                    for &(target, value) in bindings {
                        if let Target::Lexical(variable) = target {
                            locals.entry(variable).or_insert(value);
                        }
                    }
                }
                _ => {}
            }
        }
        for Expression { node: used, span, form, .. } in &tree.expressions {
            let (function, arguments) = match *used {
                Node::GlobalFunction(holder) => (Called::Global(public_name(vm, holder)), None),
                Node::Call { callee: Callee::Global(holder), ref arguments } => {
                    match (vm.heap.name(holder), &arguments[..]) {
                        ("%DEFUN", [name, function])
                        | ("(SETF SYMBOL-FUNCTION)" | "(SETF FDEFINITION)", [function, name]) => {
                            // `setf` passes its operands through variables.
                            let source = |id: NodeId| match node(id) {
                                Node::Local(variable) => {
                                    locals.get(variable).copied().unwrap_or(id)
                                }
                                _ => id,
                            };
                            let name = constant(&source(*name))
                                .and_then(|name| vm.heap.function_symbol(name));
                            match (name, lambda(source(*function))) {
                                (Some(name), Some(known)) => {
                                    self.definitions.entry(name).or_default().push(known)
                                }
                                _ => self.declared_functions.extend(name),
                            }
                        }
                        _ => {}
                    }
                    (Called::Global(public_name(vm, holder)), Some(arguments))
                }
                Node::Call { callee: Callee::Computed(callee), ref arguments } => {
                    let Node::Local(variable) = *node(callee) else { continue };
                    let value =
                        locals.get(&variable).filter(|_| tree.variables[variable].is_function);
                    let Some(local) = value.and_then(|&value| lambda(value)) else { continue };
                    (Called::Local(local), Some(arguments))
                }
                _ => continue,
            };
            let arguments = arguments.map(|all| all.iter().map(constant).collect());
            self.function_uses.extend(span.map(|span| FunctionUse {
                function,
                arguments,
                toplevel: (*form == whole).then_some(whole),
                span,
                mentions: tree.mentions.clone(),
            }));
        }
    }

    fn gather_variables(&mut self, vm: &Vm, tree: &Tree) {
        let (mut parents, mut special_scopes) = (HashMap::default(), Vec::new());
        for (id, expression) in tree.expressions.iter().enumerate() {
            match &expression.node {
                Node::Lambda(function) => _ = parents.insert(*function, expression.function),
                // An expression is numbered after its parts, so a scope is a range of numbers.
                Node::Let { bindings, .. } => {
                    special_scopes.extend(bindings.iter().filter_map(|&(target, value)| {
                        if let Target::Special(name) = target {
                            Some((name, value + 1..id))
                        } else {
                            None
                        }
                    }));
                }
                _ => {}
            }
        }
        for (id, expression) in tree.expressions.iter().enumerate() {
            let (Node::Global(name) | Node::SetGlobal(name, _)) = expression.node else { continue };
            let is_bound =
                |(bound, scope): &(_, std::ops::Range<_>)| *bound == name && scope.contains(&id);
            if special_scopes.iter().any(is_bound) || vm.heap.symbol(name).package.is_nil() {
                continue;
            }
            let around =
                std::iter::successors(Some(expression.function), |f| parents.get(f).copied());
            let names = around.map(|function| tree.functions[function].name);
            let function = names.filter(|name| ![NIL, sym::LAMBDA].contains(name)).last();
            let is_assignment = matches!(expression.node, Node::SetGlobal(..));
            if is_assignment && function.is_none() {
                self.declared_variables.insert(name);
            }
            let used = expression.span.map(|span| VariableUse {
                name,
                is_assignment,
                function,
                span,
                mentions: tree.mentions.clone(),
            });
            self.variable_uses.extend(used);
        }
    }

    /// A macro may bind one of the user's names twice, and then a use of either counts.
    fn gather_unused(&mut self, vm: &Vm, tree: &Tree) {
        let variables =
            tree.variables.iter().enumerate().filter(|(_, v)| !v.is_function && v.name.is_true());
        let used: HashSet<_> =
            variables.clone().filter(|(_, v)| v.is_used).map(|(_, v)| (v.name, v.span)).collect();
        // A variable that is called as a function has a finding of its own.
        let called = tree.expressions.iter().filter_map(|expression| match expression.node {
            Node::Call { callee: Callee::Global(name), .. } if !vm.is_operator(name) => Some(name),
            _ => None,
        });
        let called: HashSet<_> = called.collect();
        let unused = variables.filter(|(_, v)| {
            !called.contains(&v.name)
                && !used.contains(&(v.name, v.span))
                && !is_placeholder(vm.heap.name(v.name))
        });
        // One with no token is a macro's own.
        let scopes = Scopes::new(&vm.heap, &tree.mentions);
        let bound: Rc<HashSet<_>> = Rc::new(tree.variables.iter().map(|it| it.name).collect());
        for (id, variable) in unused {
            self.unused_variables.extend(scopes.variable(id).map(|written| UnusedVariable {
                name: variable.name,
                token: written.definition,
                form: written.form,
                neighbours: bound.clone(),
            }));
        }
    }
}

/// Whether a variable's name says that it is not meant to be used, or not here.
fn is_placeholder(name: &str) -> bool {
    name.starts_with(['_', '*']) || name.starts_with("IGNORE")
}

fn definition(tree: &Tree, function: FunctionId) -> Definition {
    let function = &tree.functions[function];
    Definition {
        name: function.name,
        signature: function.signature.clone(),
        lambda_list: function.lambda_list,
        span: function.span,
    }
}

/// Our macros call a standard function through a hidden twin of its name.
fn public_name(vm: &Vm, holder: Value) -> Value {
    vm.heap.info(holder, sym::ORIGINAL_OF).non_nil().unwrap_or(holder)
}
