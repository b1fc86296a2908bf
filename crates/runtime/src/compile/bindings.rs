//! The forms that bind names: variables, parameters, local functions and local macros.

use super::analyze::Analyzer;
use super::eval::eval;
use super::lambda_list::{LambdaList, Parameter};
use super::primitive::{Primitive, Test};
use super::scope::{OperatorMeaning, VariableMeaning};
use super::special::malformed;
use super::toplevel::has_situation;
use super::tree::{FunctionId, Node, NodeId, Target, Variable, VariableId};
use crate::syntax::brief;
use crate::value::{
    Error, NIL, Reliance, Result, Role, Span, Tag, UNBOUND, Value, VariableKind, sym,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Parallel,
    Sequential,
}

/// The forms of a body, and what its declarations say.
#[derive(Default)]
pub(super) struct Body<'a> {
    pub declarations: Vec<Value>,
    specials: Vec<Value>,
    ignored: Vec<Value>,
    not_inline: Vec<Value>,
    pub documentation: Value,
    pub forms: &'a [Value],
    /// Where the lambda list stands, if it is a function's.
    parameters: Option<Span>,
}

/// Each use of a name searches the scope, so a larger form would take minutes.
const MOST_BINDINGS: usize = 10_000;

type Bindings = Vec<(Target, NodeId)>;

impl Analyzer<'_> {
    pub fn body<'f>(&self, forms: &'f [Value]) -> Body<'f> {
        let mut body = Body { forms, ..Body::default() };
        while let [first, rest @ ..] = body.forms {
            if let Some((sym::DECLARE, clauses)) = self.uncons(*first) {
                body.declarations.push(*first);
                for (kind, names) in self.elements(clauses).filter_map(|c| self.uncons(c)) {
                    let names = self.elements(names).filter(|name| name.is_symbol());
                    match kind {
                        sym::SPECIAL => body.specials.extend(names),
                        sym::IGNORE | sym::IGNORABLE => body.ignored.extend(names),
                        sym::NOTINLINE => body.not_inline.extend(names),
                        _ => {}
                    }
                }
            } else if self.is_string(*first) && !rest.is_empty() && body.documentation.is_nil() {
                body.documentation = *first;
            } else {
                break;
            }
            body.forms = rest;
        }
        body
    }

    /// Brings a variable into scope.
    fn declare(&mut self, name: Value, body: &Body) -> Result<Target> {
        self.check_variable_name(name)?;
        let is_special =
            self.variable_kind(name) == VariableKind::Special || body.specials.contains(&name);
        let (target, meaning) = if is_special {
            self.mention(name, Role::Variable(None), body.parameters);
            (Target::Special(name), VariableMeaning::Special)
        } else {
            let id = self.new_variable(name);
            self.tree.variables[id].is_used = body.ignored.contains(&name);
            self.mention_binding(id, body.parameters);
            (Target::Lexical(id), VariableMeaning::Lexical(id))
        };
        self.context.scope = self.context.scope.with_variable(self, name, meaning);
        Ok(target)
    }

    /// Declares a variable whose value arrives in a register, and returns the register's variable.
    fn receive(&mut self, name: Value, body: &Body, bindings: &mut Bindings) -> Result<VariableId> {
        match self.declare(name, body)? {
            Target::Lexical(id) => Ok(id),
            special => {
                let received = self.new_variable(NIL);
                bindings.push((special, self.local(received)));
                Ok(received)
            }
        }
    }

    fn heed_declarations(&mut self, body: &Body) {
        for &name in &body.specials {
            self.context.scope =
                self.context.scope.with_variable(self, name, VariableMeaning::Special);
        }
        for &name in &body.not_inline {
            self.context.scope = self.context.scope.with_not_inline(self, name);
        }
    }

    fn bound(&mut self, mut bindings: Bindings, body: NodeId) -> NodeId {
        bindings.iter_mut().for_each(|(_, value)| *value = self.protect(*value));
        if bindings.is_empty() { body } else { self.add(Node::Let { bindings, body }) }
    }

    fn bound_body(&mut self, bindings: Bindings, body: &Body) -> Result<NodeId> {
        self.heed_declarations(body);
        let forms = self.progn(body.forms)?;
        Ok(self.bound(bindings, forms))
    }

    pub fn let_form(&mut self, list: Value, body: &[Value], order: Order) -> Result<NodeId> {
        let mut pairs = Vec::new();
        for binding in self.items(list, "The bindings")? {
            pairs.push(match self.to_vec(binding).as_deref() {
                _ if binding.is_symbol() => (binding, NIL),
                Ok(&[name]) if name.is_symbol() => (name, NIL),
                Ok(&[name, value]) if name.is_symbol() => (name, value),
                _ => {
                    let help = "each binding has its own parentheses, inside one more pair: \
                                `(let ((name value)) ...)`";
                    let error = Error::program("~S is not a variable and its value.", &[binding]);
                    return Err(error
                        .with_help(help)
                        .at(self.context.entering(self, binding).span));
                }
            });
        }
        let first_variable = self.tree.variables.len();
        let id = self.bind_all(&pairs, body, order)?;
        let warning = self.missing_parentheses(list, &self.tree.variables[first_variable..]);
        warning
            .as_ref()
            .and_then(Error::as_fault)
            .map_or(Ok(()), |it| self.host.warn(it))
            .and(Ok(id))
    }

    /// `(let (d (abs 3)) ...)` is valid, but it binds `abs` to 3, which is never what is meant
    /// if the body then ignores that variable.
    fn missing_parentheses(&self, list: Value, variables: &[Variable]) -> Option<Error> {
        let [name, call] = self.to_vec(list).ok()?[..] else { return None };
        let (function, _) = self.uncons(call).filter(|_| name.is_symbol())?;
        let cells = self.symbol(function);
        let is_unused = variables.iter().any(|it| it.name == function && !it.is_used);
        (is_unused && (cells.is_standard || cells.function() != UNBOUND)).then_some(())?;
        let meant = format!("(let (({} {})) ...)", brief(self, name), brief(self, call));
        let help = format!("each binding has its own parentheses: `{}`", meant.to_lowercase());
        let control = "This binds two variables: ~S to NIL, and one called ~S.";
        Some(
            Error::program(control, &[name, function]).with_help(help).at(Some(self.origin(list)?)),
        )
    }

    pub fn bind_all(
        &mut self,
        pairs: &[(Value, Value)],
        body: &[Value],
        order: Order,
    ) -> Result<NodeId> {
        if pairs.len() > MOST_BINDINGS {
            return Err(Error::program("This form binds too many variables to compile.", &[]));
        }
        let (body, mut bindings) = (self.body(body), Vec::new());
        if order == Order::Sequential {
            for &(name, form) in pairs {
                let value = self.expression(form)?;
                bindings.push((self.declare(name, &body)?, value));
            }
        } else {
            let forms: Vec<_> = pairs.iter().map(|&(_, form)| form).collect();
            let mut specials = Vec::new();
            for (&(name, _), value) in pairs.iter().zip(self.expressions(&forms)?) {
                bindings.push((Target::Lexical(self.receive(name, &body, &mut specials)?), value));
            }
            bindings.append(&mut specials);
        }
        self.bound_body(bindings, &body)
    }

    pub fn bind_values(&mut self, names: Value, producer: Value, body: &[Value]) -> Result<NodeId> {
        let (producer, body, mut specials) =
            (self.expression(producer)?, self.body(body), Vec::new());
        let names = self.items(names, "The variables")?;
        let variables = names.iter().map(|&name| self.receive(name, &body, &mut specials));
        let variables = variables.collect::<Result<_>>()?;
        let body = self.bound_body(specials, &body)?;
        Ok(self.add(Node::BindValues { variables, producer, body }))
    }

    /// Analyses a function. Unless its name is `lambda`, its body is in a block.
    pub fn function(
        &mut self,
        name: Value,
        lambda_list: Value,
        body: &[Value],
    ) -> Result<FunctionId> {
        self.with_recipe((name, lambda_list, body), |this| this.define(name, lambda_list, body))
    }

    fn define(&mut self, name: Value, lambda_list: Value, body: &[Value]) -> Result<FunctionId> {
        let (parsed, body) = (LambdaList::ordinary(self, lambda_list)?, self.body(body));
        let body = Body { parameters: self.written_at(lambda_list), ..body };
        let outer = (self.context, self.function);
        let id = self.begin_function(name, lambda_list);
        let (mut parameters, mut bindings) = (Vec::new(), Vec::new());
        for &name in &parsed.required {
            parameters.push(self.receive(name, &body, &mut bindings)?);
        }
        for optional in &parsed.optional {
            parameters.push(self.defaulted(optional, &body, &mut bindings)?);
        }
        if let Some(name) = parsed.rest {
            parameters.push(self.receive(name, &body, &mut bindings)?);
        }
        for (_, keyword) in parsed.keywords.iter().flatten() {
            parameters.push(self.defaulted(keyword, &body, &mut bindings)?);
        }
        for auxiliary in &parsed.auxiliary {
            let value = self.expression(auxiliary.default)?;
            bindings.push((self.declare(auxiliary.name, &body)?, value));
        }
        self.heed_declarations(&body);
        let forms = match self.uncons(name) {
            _ if name == sym::LAMBDA => self.progn(body.forms)?,
            Some((_, rest)) => self.block(self.car(rest)?, body.forms)?,
            None => self.block(name, body.forms)?,
        };
        let forms = self.bound(bindings, forms);
        let function = &mut self.tree.functions[id];
        (function.signature, function.parameters) = (parsed.signature(), parameters);
        (function.documentation, function.body) = (body.documentation, forms);
        (self.context, self.function) = outer;
        Ok(id)
    }

    /// Declares an optional or keyword parameter, whose register holds `UNBOUND` if it is missing.
    fn defaulted(
        &mut self,
        parameter: &Parameter,
        body: &Body,
        bindings: &mut Bindings,
    ) -> Result<VariableId> {
        let received = self.new_variable(NIL);
        let is_missing = |analyzer: &mut Self| {
            let argument = analyzer.local(received);
            analyzer.primitive(Primitive::Test(Test::HasTag(Tag::Unbound)), &[argument])
        };
        let (test, then) = (is_missing(self), self.expression(parameter.default)?);
        let otherwise = self.local(received);
        let value = self.add(Node::If { test, then, otherwise });
        bindings.push((self.declare(parameter.name, body)?, value));
        if let Some(name) = parameter.supplied {
            let missing = is_missing(self);
            let value = self.primitive(Primitive::Test(Test::Not), &[missing]);
            bindings.push((self.declare(name, body)?, value));
        }
        Ok(received)
    }

    /// Calls of a standard name inside the user's own definition of it must reach that definition.
    pub fn note_definition(&mut self, name: Value) {
        if name.is_symbol() && !self.context.is_library {
            self.defining = Some(name);
            if self.symbol(name).is_standard {
                self.symbol_mut(name).is_redefined = true;
                // A caller may already be running by the time the definition is evaluated.
                self.invalidate(name, Reliance::Called);
            }
        }
    }

    /// For each local definition: the holder of its name, and the name, lambda list and body.
    fn definitions(&mut self, form: Value, list: Value) -> Result<Vec<(Value, Vec<Value>)>> {
        let operator = self.car(form)?;
        let definitions = self.items(list, "The definitions")?.into_iter().map(|definition| {
            let parts = self.to_vec(definition).ok().filter(|parts| parts.len() >= 2);
            let symbol = parts.as_ref().and_then(|parts| self.function_symbol(parts[0]));
            symbol.zip(parts).ok_or_else(|| malformed(operator))
        });
        definitions.collect()
    }

    pub fn local_functions(&mut self, form: Value, list: Value, body: &[Value]) -> Result<NodeId> {
        let definitions = self.definitions(form, list)?;
        let (is_recursive, is_library) = (self.car(form)? == sym::LABELS, self.is_library(form));
        let (mut inner, mut variables) = (self.context.scope, Vec::new());
        for &(symbol, _) in &definitions {
            let id = self.new_variable(symbol);
            self.tree.variables[id].is_function = true;
            self.mention_binding(id, None);
            inner = inner.with_operator(self, symbol, OperatorMeaning::Function(id), is_library);
            variables.push(id);
        }
        if is_recursive {
            self.context.scope = inner;
        }
        let (mut cells, mut bindings) = (Vec::new(), Vec::new());
        for ((_, parts), id) in definitions.iter().zip(variables) {
            let is_needed_early = self.tree.variables[id].is_captured;
            let function = self.function(parts[0], parts[1], &parts[2..])?;
            self.tree.functions[function].itself = is_recursive.then_some(id);
            let closure = self.add(Node::Lambda(function));
            if is_needed_early {
                let initialization = self.add(Node::SetLocal(id, closure));
                self.tree.variables[id].last_assignment = Some(initialization);
                cells.push((Target::Lexical(id), self.constant(NIL)));
                bindings.push((Target::Lexical(self.new_variable(NIL)), initialization));
            } else {
                bindings.push((Target::Lexical(id), closure));
            }
        }
        self.context.scope = inner;
        cells.append(&mut bindings);
        self.bound_body(cells, &self.body(body))
    }

    /// Enters a form that only changes the scope of the forms inside it, and returns those.
    pub fn enter_wrapper(&mut self, form: Value, operator: Value) -> Result<Vec<Value>> {
        let operands = self.operands(form)?;
        let forms = match (operator, &operands[..]) {
            (sym::LOCALLY, forms) => forms,
            (sym::EVAL_WHEN, [situations, forms @ ..]) => {
                self.items(*situations, "The situations")?;
                let is_run = has_situation(self, *situations, ["EXECUTE", "EVAL"]);
                return Ok(if is_run { forms.to_vec() } else { Vec::new() });
            }
            (sym::MACROLET, [list, forms @ ..]) => {
                let outer = self.context.for_now().with_scope(self.context.scope.macros_only(self));
                for (symbol, parts) in self.definitions(form, *list)? {
                    let lambda = self.library_form(sym::MACRO_LAMBDA, &parts);
                    let meaning = OperatorMeaning::Macro(eval(self.host, lambda, outer)?);
                    let (scope, is_library) = (self.context.scope, self.is_library(form));
                    self.context.scope = scope.with_operator(self, symbol, meaning, is_library);
                }
                forms
            }
            (sym::SYMBOL_MACROLET, [list, forms @ ..]) => {
                for definition in self.items(*list, "The definitions")? {
                    let Ok(&[name, expansion]) = self.to_vec(definition).as_deref() else {
                        return Err(malformed(operator));
                    };
                    self.check_variable_name(name)?;
                    let is_declared = self.body(forms).specials.contains(&name);
                    if is_declared || self.variable_kind(name) == VariableKind::Special {
                        let control = "~S is special, so it cannot be a macro.";
                        return Err(Error::program(control, &[name]));
                    }
                    let meaning = VariableMeaning::Macro(expansion);
                    self.context.scope = self.context.scope.with_variable(self, name, meaning);
                }
                forms
            }
            _ => return Err(malformed(operator)),
        };
        let body = self.body(forms);
        self.heed_declarations(&body);
        Ok(body.forms.to_vec())
    }
}
