//! The special operators.

use super::analyze::Analyzer;
use super::bindings::Order;
use super::eval::eval;
use super::scope::Scope;
use super::tree::{Callee, Exit, ExitId, Node, NodeId, Statement, Target};
use crate::value::{Error, NIL, Result, Value, sym};

/// Each form that the compiler knows, with how it is written. The first 25 are the standard's.
const FORMS: [(Value, &str); 33] = [
    (sym::QUOTE, "object"),
    (sym::IF, "test then [else]"),
    (sym::LET, "((variable value)...) form..."),
    (sym::LET_STAR, "((variable value)...) form..."),
    (sym::SETQ, "variable value ..."),
    (sym::PROGN, "form..."),
    (sym::FUNCTION, "name"),
    (sym::BLOCK, "name form..."),
    (sym::RETURN_FROM, "name [value]"),
    (sym::TAGBODY, "tag-or-form..."),
    (sym::GO, "tag"),
    (sym::FLET, "((name (parameter...) form...)...) form..."),
    (sym::LABELS, "((name (parameter...) form...)...) form..."),
    (sym::MACROLET, "((name (parameter...) form...)...) form..."),
    (sym::SYMBOL_MACROLET, "((name expansion)...) form..."),
    (sym::CATCH, "tag form..."),
    (sym::THROW, "tag value"),
    (sym::UNWIND_PROTECT, "form cleanup..."),
    (sym::PROGV, "symbols values form..."),
    (sym::THE, "type form"),
    (sym::LOCALLY, "declaration... form..."),
    (sym::EVAL_WHEN, "(situation...) form..."),
    (sym::LOAD_TIME_VALUE, "form [read-only-p]"),
    (sym::MULTIPLE_VALUE_CALL, "function form..."),
    (sym::MULTIPLE_VALUE_PROG1, "form form..."),
    (sym::OR, "form..."),
    (sym::MULTIPLE_VALUE_BIND, "(variable...) values-form form..."),
    (sym::MULTIPLE_VALUE_LIST, "form"),
    (sym::DESTRUCTURING_BIND, "pattern list form..."),
    (sym::NAMED_LAMBDA, "name (parameter...) form..."),
    (sym::MACRO_LAMBDA, "name (parameter...) form..."),
    (sym::HANDLING, "key function form..."),
    (sym::DECLARE, "declaration..."),
];

/// The error for a special form of the wrong shape, which says how it is written.
pub(super) fn malformed(operator: Value) -> Error {
    let usage = special_usage(operator).unwrap_or_default();
    Error::program(format!("This ~S is malformed: it is written (~:*~(~S~) {usage})."), &[operator])
}

pub(crate) fn special_operators() -> impl Iterator<Item = Value> {
    FORMS[..25].iter().map(|&(operator, _)| operator)
}

pub fn is_special_operator(name: Value) -> bool {
    special_operators().any(|operator| operator == name)
}

/// How the operands of a form that the compiler knows are written.
pub fn special_usage(name: Value) -> Option<&'static str> {
    FORMS.iter().find(|&&(operator, _)| operator == name).map(|&(_, usage)| usage)
}

impl Analyzer<'_> {
    pub fn special_form(&mut self, operator: Value, form: Value) -> Result<NodeId> {
        let node = match (operator, &self.operands(form)?[..]) {
            (sym::QUOTE, &[object]) => Node::Constant(object),
            (sym::IF, &[test, then, ref otherwise @ ..]) if otherwise.len() <= 1 => Node::If {
                test: self.expression(test)?,
                then: self.expression(then)?,
                otherwise: self.expression(otherwise.first().copied().into())?,
            },
            (sym::PROGN, forms) => return self.progn(forms),
            (sym::OR, forms) => Node::Or(self.expressions(forms)?),
            (sym::THE, &[_, value]) => return self.expression(value),
            (sym::SETQ, pairs) if pairs.len() % 2 == 0 => {
                let steps = pairs.chunks(2).map(|pair| self.assignment(pair[0], pair[1]));
                Node::Progn(steps.collect::<Result<_>>()?)
            }
            (sym::LET, [bindings, body @ ..]) => {
                return self.let_form(*bindings, body, Order::Parallel);
            }
            (sym::LET_STAR, [bindings, body @ ..]) => {
                return self.let_form(*bindings, body, Order::Sequential);
            }
            (sym::FLET | sym::LABELS, [definitions, body @ ..]) => {
                return self.local_functions(form, *definitions, body);
            }
            (sym::EVAL_WHEN | sym::LOCALLY | sym::MACROLET | sym::SYMBOL_MACROLET, _) => {
                let forms = self.enter_wrapper(form, operator)?;
                return self.progn(&forms);
            }
            (sym::FUNCTION, &[name]) => return self.function_reference(name, form),
            (sym::NAMED_LAMBDA, [name, lambda_list, body @ ..]) => {
                self.note_definition(*name);
                let (outer, function) = (self.function, self.function(*name, *lambda_list, body));
                let function = function.or_else(|error| self.failing_function(*name, error))?;
                self.function = outer;
                Node::Lambda(function)
            }
            (sym::MACRO_LAMBDA, [name, lambda_list, body @ ..]) => {
                Node::Lambda(self.macro_lambda(*name, *lambda_list, body)?)
            }
            (sym::DESTRUCTURING_BIND, [pattern, list, body @ ..]) => {
                let bindings = self.destructuring_bind(*pattern, *list, body)?;
                return self.expression(bindings);
            }
            (sym::BLOCK, [name, body @ ..]) if name.is_symbol() => return self.block(*name, body),
            (sym::RETURN_FROM, &[name, ref value @ ..]) if name.is_symbol() && value.len() <= 1 => {
                self.return_from(name, value.first().copied().into())?
            }
            (sym::TAGBODY, statements) => self.tagbody(statements)?,
            (sym::GO, &[tag]) => {
                let missing = || Error::program("There is no tag ~S to go to.", &[tag]);
                let (exit, number) = self.context.scope.tag(self, tag).ok_or_else(missing)?;
                self.leave_through(exit);
                Node::Go(exit, number)
            }
            (sym::CATCH, [tag, body @ ..]) => {
                Node::Catch { tag: self.expression(*tag)?, body: self.progn(body)? }
            }
            (sym::THROW, &[tag, value]) => {
                Node::Throw { tag: self.expression(tag)?, value: self.expression(value)? }
            }
            (sym::UNWIND_PROTECT | sym::MULTIPLE_VALUE_PROG1, [first, others @ ..]) => {
                let protects = operator == sym::UNWIND_PROTECT;
                self.protections += usize::from(protects);
                let (first, then) = (self.expression(*first)?, self.progn(others)?);
                self.protections -= usize::from(protects);
                Node::FirstValues { first, then, protects }
            }
            (sym::PROGV, [symbols, values, body @ ..]) => {
                let (symbols, values) = (self.expression(*symbols)?, self.expression(*values)?);
                Node::Progv { symbols: self.protect(symbols), values, body: self.progn(body)? }
            }
            (sym::HANDLING, [key, function, body @ ..]) if key.is_cons() => {
                let bindings = vec![(Target::Handler(*key), self.expression(*function)?)];
                Node::Let { bindings, body: self.progn(body)? }
            }
            (sym::LOAD_TIME_VALUE, &[value] | &[value, _]) => {
                let context = self.context.with_scope(Scope::GLOBAL);
                if context.expansions.is_recording() {
                    self.context = context;
                    return self.expression(value);
                }
                let value = self.once(form, |this| eval(this.host, value, context).map(Some))?;
                Node::Constant(self.root(value.into()))
            }
            (sym::MULTIPLE_VALUE_LIST, &[producer]) => return self.list_values(producer),
            (sym::MULTIPLE_VALUE_BIND, [names, producer, body @ ..]) => {
                return self.bind_values(*names, *producer, body);
            }
            (sym::MULTIPLE_VALUE_CALL, [function, producers @ ..]) => {
                let callee = Callee::Spreading(self.expression(*function)?);
                let lists = producers.iter().map(|&producer| self.list_values(producer));
                let lists = lists.collect::<Result<_>>()?;
                let append = Callee::Global(self.original(sym::APPEND));
                let all = Node::Call { callee: append, arguments: lists };
                Node::Call { callee, arguments: vec![self.add(all)] }
            }
            (sym::DECLARE, _) => {
                let control = "A declaration can only come at the start of a body.";
                return Err(Error::program(control, &[]));
            }
            (sym::IF, [_, _, _, _, ..]) => {
                let help =
                    "to do several things in one branch, wrap them in `progn`, or use `cond`";
                return Err(malformed(operator).with_help(help));
            }
            _ => return Err(malformed(operator)),
        };
        Ok(self.add(node))
    }

    fn list_values(&mut self, producer: Value) -> Result<NodeId> {
        let producer = self.expression(producer)?;
        Ok(self.add(Node::ListValues(producer)))
    }

    pub fn new_exit(&mut self) -> ExitId {
        let (owner, protections) = (self.function, self.protections);
        self.tree.exits.push(Exit { owner, protections, ..Exit::default() });
        self.tree.exits.len() - 1
    }

    /// Only an exit that a closure or a protected form uses costs anything at run time.
    fn leave_through(&mut self, exit: ExitId) {
        let Exit { owner, protections, catch_tag, .. } = self.tree.exits[exit];
        if (owner, protections) != (self.function, self.protections) && catch_tag.is_none() {
            let tag = self.new_variable(NIL);
            self.tree.variables[tag].owner = owner;
            self.tree.variables[tag].tag_of = Some(exit);
            self.tree.exits[exit].catch_tag = Some(tag);
        }
    }

    pub fn block(&mut self, name: Value, body: &[Value]) -> Result<NodeId> {
        let exit = self.new_exit();
        self.context.scope = self.context.scope.with_block(self, name, exit);
        let body = self.progn(body)?;
        Ok(self.add(Node::Block(exit, body)))
    }

    fn return_from(&mut self, name: Value, value: Value) -> Result<Node> {
        let Some(exit) = self.context.scope.block(self, name) else {
            return Err(if name.is_nil() {
                Error::program("There is no loop around this RETURN for it to leave.", &[])
                    .with_help("to leave a function, write `(return-from function-name value)`")
            } else {
                Error::program("There is no block or function named ~S around this form.", &[name])
            });
        };
        self.leave_through(exit);
        Ok(Node::ReturnFrom(exit, self.expression(value)?))
    }

    fn tagbody(&mut self, forms: &[Value]) -> Result<Node> {
        let exit = self.new_exit();
        for (number, &tag) in forms.iter().filter(|form| !form.is_cons()).enumerate() {
            self.context.scope = self.context.scope.with_tag(self, tag, (exit, number));
        }
        let mut statements = Vec::with_capacity(forms.len());
        for &form in forms {
            statements.push(if form.is_cons() {
                Statement::Form(self.expression(form)?)
            } else {
                self.tree.exits[exit].tag_count += 1;
                Statement::Tag(self.tree.exits[exit].tag_count - 1)
            });
        }
        Ok(Node::Tagbody(exit, statements))
    }
}
