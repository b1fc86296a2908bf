//! Function calls and references to functions.

use super::analyze::Analyzer;
use super::bindings::Order;
use super::lambda_list::LambdaList;
use super::scope::OperatorMeaning;
use super::tree::{Callee, Node, NodeId};
use crate::value::{Cause, Error, Namespace, Reliance, Result, Value, sym};

impl Analyzer<'_> {
    /// `source` is the form that spells out the name, which tells whether it is our own code.
    pub fn named_call(
        &mut self,
        name: Value,
        arguments: &[Value],
        source: Value,
    ) -> Result<NodeId> {
        let is_library = self.is_library(source);
        if let Some(OperatorMeaning::Function(id)) =
            self.context.scope.operator(self, name, is_library)
        {
            self.mention_function(name, Some(id), source);
            let callee = Callee::Computed(self.local(id));
            return self.call(callee, arguments);
        }
        self.mention_function(name, None, source);
        let is_standard = self.has_standard_meaning(name, is_library);
        if is_standard && let Some(expansion) = self.compiler_macro(name, arguments, is_library)? {
            self.assume(name, Reliance::Inlined, is_library);
            return self.expression(expansion);
        }
        let is_indirect = is_standard && matches!(name, sym::FUNCALL | sym::APPLY);
        let reliance = if is_indirect { Reliance::Inlined } else { Reliance::Called };
        self.assume(name, reliance, is_library);
        match (name, arguments) {
            (sym::FUNCALL, [function, rest @ ..]) if is_standard => self.funcall(*function, rest),
            (sym::APPLY, [function, rest @ ..]) if is_standard && !rest.is_empty() => {
                let callee = Callee::Spreading(self.expression(*function)?);
                self.call(callee, rest)
            }
            _ => {
                let mut arguments = self.expressions(arguments)?;
                arguments.iter_mut().for_each(|argument| *argument = self.protect(*argument));
                if is_standard
                    && let Some(id) =
                        self.folded(name, &arguments).or_else(|| self.open_coded(name, &arguments))
                {
                    self.assume(name, Reliance::Inlined, is_library);
                    return Ok(id);
                }
                let callee = Callee::Global(self.holder(name, is_library));
                Ok(self.add(Node::Call { callee, arguments }))
            }
        }
    }

    /// The value of a call of small constant integers, such as the mask `(1- (expt 2 64))`.
    fn folded(&mut self, name: Value, arguments: &[NodeId]) -> Option<NodeId> {
        let integer = |&id: &NodeId| match *self.node(id) {
            Node::Constant(value) => self.as_i128(value),
            _ => None,
        };
        let (a, b) = (integer(arguments.first()?)?, arguments.get(1).map(integer));
        let count = b.flatten().and_then(|b| u32::try_from(b).ok()).filter(|&count| count < 127);
        let result = match (self.name(name), b, count) {
            _ if arguments.len() > 2 || !self.symbol(name).is_standard => None,
            ("1-", None, _) => a.checked_sub(1),
            ("-", None, _) => a.checked_neg(),
            ("-", Some(Some(b)), _) => a.checked_sub(b),
            ("EXPT", _, Some(count)) => a.checked_pow(count),
            ("ASH", _, Some(count)) => a.checked_mul(1 << count),
            _ => None,
        };
        let value = match (result, count) {
            (Some(n), _) => self.small_integer(n),
            (_, Some(position))
                if name == sym::BYTE && arguments.len() == 2 && (0..128).contains(&a) =>
            {
                self.cons(Value::fixnum(a as i64), Value::fixnum(position.into()))
            }
            _ => return None,
        };
        self.root(value);
        Some(self.constant(value))
    }

    /// The symbol whose function cell a call goes through.
    fn holder(&mut self, name: Value, is_library: bool) -> Value {
        if is_library { self.original(name) } else { name }
    }

    fn call(&mut self, callee: Callee, arguments: &[Value]) -> Result<NodeId> {
        let arguments = self.expressions(arguments)?;
        Ok(self.add(Node::Call { callee, arguments }))
    }

    /// A compiler macro that fails has declined: the call itself will say what is wrong. Our own
    /// forms get only our own compiler macros.
    fn compiler_macro(
        &mut self,
        name: Value,
        arguments: &[Value],
        is_library: bool,
    ) -> Result<Option<Value>> {
        self.host.autoload(name, Namespace::CompilerMacro)?;
        let original = self.info(name, sym::ORIGINAL).non_nil().filter(|_| is_library);
        let expander = self.info(original.unwrap_or(name), sym::COMPILER_MACRO_FUNCTION);
        let is_refused = self.is_users_function(expander)
            && (is_library || self.context.scope.is_not_inline(self, name));
        if expander.is_nil() || is_refused {
            return Ok(None);
        }
        let (operands, name) = (self.list(arguments), self.function_name(name));
        let form = if name.is_symbol() {
            self.cons(name, operands)
        } else {
            let function = self.list(&[sym::FUNCTION, name]);
            self.list_with_tail(&[sym::FUNCALL, function], operands)
        };
        self.root(form);
        match self.host.call_macro(expander, form, self.context.scope.0) {
            Ok(expansion) => Ok((expansion != form).then(|| self.root(expansion))),
            Err(error) if error.as_fault().is_some() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn funcall(&mut self, function: Value, arguments: &[Value]) -> Result<NodeId> {
        let named = match self.to_vec(function).as_deref() {
            Ok(&[sym::FUNCTION, name]) => name,
            _ if function.is_cons() && self.car(function)? == sym::LAMBDA => function,
            _ => {
                let callee = Callee::Computed(self.expression(function)?);
                return self.call(callee, arguments);
            }
        };
        match self.function_symbol(named) {
            Some(name) => self.named_call(name, arguments, function),
            None => self.apply_lambda(named, arguments),
        }
    }

    /// A call whose operator is not a symbol.
    pub fn lambda_call(&mut self, operator: Value, form: Value) -> Result<NodeId> {
        let arguments = self.operands(form)?;
        if let Some((sym::LAMBDA, _)) = self.uncons(operator) {
            return self.apply_lambda(operator, &arguments);
        }
        let control = "~S stands where the name of a function belongs.";
        Err(Error::program(control, &[operator]).caused_by(Cause::NoOperator(form)))
    }

    /// A lambda expression that is called where it stands needs no closure.
    fn apply_lambda(&mut self, lambda: Value, arguments: &[Value]) -> Result<NodeId> {
        if let [sym::LAMBDA, list, ref body @ ..] = self.items(lambda, "A function")?[..]
            && let parsed = LambdaList::ordinary(self, list)?
            && parsed.required.len() == arguments.len()
            && self.list_length(list)? == arguments.len()
        {
            let pairs: Vec<_> =
                parsed.required.into_iter().zip(arguments.iter().copied()).collect();
            return self.bind_all(&pairs, body, Order::Parallel);
        }
        let callee = Callee::Computed(self.function_reference(lambda, lambda)?);
        self.call(callee, arguments)
    }

    /// Analyses `(function name)`, which is the form `source`.
    pub fn function_reference(&mut self, name: Value, source: Value) -> Result<NodeId> {
        if let Some(symbol) = self.function_symbol(name) {
            let is_library = self.is_library(source);
            return match self.context.scope.operator(self, symbol, is_library) {
                Some(OperatorMeaning::Function(id)) => {
                    self.mention_function(symbol, Some(id), source);
                    Ok(self.local(id))
                }
                Some(_) => Err(Error::program("~S is a macro, not a function.", &[name])),
                None => {
                    self.mention_function(symbol, None, source);
                    let holder = self.holder(symbol, is_library);
                    Ok(self.add(Node::GlobalFunction(holder)))
                }
            };
        }
        match self.to_vec(name).as_deref() {
            Ok([sym::LAMBDA, lambda_list, body @ ..]) => {
                let function = self.function(sym::LAMBDA, *lambda_list, body)?;
                Ok(self.add(Node::Lambda(function)))
            }
            Ok([sym::NAMED_LAMBDA | sym::MACRO_LAMBDA, ..]) => self.expression(name),
            _ => Err(Error::program(
                "~S is neither a function name nor a lambda expression.",
                &[name],
            )
            .with_help("`#'` goes before a name, as in `#'first`, or before `(lambda ...)`")),
        }
    }
}
