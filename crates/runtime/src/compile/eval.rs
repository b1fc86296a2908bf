//! The evaluator, for `load`, the REPL and `eval` alike.
//!
//! It walks the outer part of a form: macro calls, `progn`, `if`, `or`, `setq` and calls of global
//! functions. Each part is expanded when it is reached, so whatever ran before it has taken effect,
//! and nothing is expanded twice. Any other form goes to the compiler whole. So does one that is
//! malformed or has an undefined name, so that errors have one source.

use smallvec::SmallVec;

use super::analyze::{Analyzer, check_depth};
use super::emit::emit;
use super::expand::symbol_macro;
use super::toplevel::{Context, toplevel_parts};
use super::tree::{Callee, Node, NodeId};
use crate::value::{
    Heap, HeapOwner, Host, NIL, Namespace, Result, UNBOUND, Value, VariableKind, nested, sym,
};

/// Evaluates `form`, and leaves all its values. Each call that it makes has a frame in a backtrace.
pub fn eval(host: &mut dyn Host, form: Value, context: Context) -> Result {
    Evaluator { host, has_frames: true, depth: 0 }.values(form, context)
}

/// Like [`eval`], but it compiles no frame for a call. Rule engines and genetic programs evaluate
/// millions of small forms.
pub fn eval_without_frames(host: &mut dyn Host, form: Value, context: Context) -> Result {
    Evaluator { host, has_frames: false, depth: 0 }.values(form, context)
}

type Values = SmallVec<[Value; 4]>;

struct Evaluator<'a> {
    host: &'a mut dyn Host,
    has_frames: bool,
    depth: usize,
}

impl Evaluator<'_> {
    /// The first value of `form`. The others remain with the host.
    fn values(&mut self, form: Value, context: Context) -> Result {
        if let Some(value) = self.value_of_atom(form, context) {
            return self.only(value);
        }
        let roots = self.heap().root_count();
        self.heap_mut().root(form);
        let context = context.entering(self.heap(), form);
        self.depth += 1;
        let result =
            check_depth(self.depth).and_then(|()| nested(self, |this| this.walk(form, context)));
        self.depth -= 1;
        self.heap_mut().release_roots(roots);
        result.map_err(|error| error.at(context.span))
    }

    /// Leaves `value` as the only value.
    fn only(&mut self, value: Value) -> Result {
        self.host.drop_other_values();
        Ok(value)
    }

    /// The first value of `form`, rooted.
    fn value(&mut self, form: Value, context: Context) -> Result {
        let value = self.values(form, context)?;
        self.heap_mut().root(value);
        self.only(value)
    }

    /// The value of a constant, or of a global variable that has one.
    #[inline]
    fn value_of_atom(&self, form: Value, context: Context) -> Option<Value> {
        if !form.is_symbol() {
            return (!form.is_cons()).then_some(form);
        }
        let heap = self.heap();
        heap.symbol(form)
            .value
            .bound()
            .filter(|_| symbol_macro(heap, form, context.scope).is_none())
    }

    fn walk(&mut self, form: Value, context: Context) -> Result {
        let Some((operator, operands)) = self.rooted_parts(form) else {
            return self.compile_and_run(form, context);
        };
        if let Some(holder) = self.global_callee(form, operator, context)? {
            return self.call(form, holder, &operands, context);
        }
        let heap = self.heap();
        let is_standard =
            !heap.symbol(operator).is_redefined && !context.scope.binds_operator(heap, operator);
        match (operator, &operands[..]) {
            (sym::QUOTE, &[object]) if is_standard => self.only(object),
            (sym::IF, &[test, then, ref otherwise @ ..]) if is_standard && otherwise.len() <= 1 => {
                let is_true = self.value(test, context)?.is_true();
                self.values(if is_true { then } else { otherwise.first().copied().into() }, context)
            }
            (sym::OR, &[ref others @ .., last]) if is_standard => {
                for &other in others {
                    if let Some(value) = self.value(other, context)?.non_nil() {
                        return Ok(value);
                    }
                }
                self.values(last, context)
            }
            (sym::SETQ, &[name, operand])
                if is_standard && self.is_assignable(name, context)? =>
            {
                let value = self.value(operand, context)?;
                self.run_node(form, &[operand], &[value], context, |it| {
                    Node::SetGlobal(name, it[0])
                })
            }
            _ => {
                let context = self.placed(context);
                match toplevel_parts(self.host, form, context).map_err(|it| it.at(context.span))? {
                    Some((forms, inner)) => self.progn(&forms, inner),
                    None => self.compile_and_run(form, context),
                }
            }
        }
    }

    /// For a form that was not read from a text, the user's call of `eval` stands in. Finding that
    /// takes time, so it waits until something is expanded or compiled.
    fn placed(&self, context: Context) -> Context {
        Context { span: context.span.or_else(|| self.host.users_place()), ..context }
    }

    /// The operator and operands of a proper list that begins with a symbol. They are rooted,
    /// because evaluating one operand may cut the others from the list.
    fn rooted_parts(&mut self, form: Value) -> Option<(Value, Values)> {
        let heap = self.heap_mut();
        let (operator, rest) = heap.uncons(form).filter(|(operator, _)| operator.is_symbol())?;
        heap.list_length(rest).ok()?;
        let operands: Values = heap.elements(rest).collect();
        heap.root(operator);
        heap.root_all(&operands);
        Some((operator, operands))
    }

    fn progn(&mut self, forms: &[Value], context: Context) -> Result {
        let (&last, others) = forms.split_last().unwrap_or((&NIL, &[]));
        self.heap_mut().root_all(forms);
        for &form in others {
            self.values(form, context).and_then(|value| self.only(value))?;
        }
        self.values(last, context)
    }

    fn is_assignable(&mut self, name: Value, context: Context) -> Result<bool> {
        if !name.is_symbol() || symbol_macro(self.heap(), name, context.scope).is_some() {
            return Ok(false);
        }
        self.host.autoload(name, Namespace::Variable)?;
        Ok(self.heap().symbol(name).kind != VariableKind::Constant)
    }

    /// The symbol whose cell holds the function that `form` calls, if it is such a call. A user's
    /// compiler macro may do what its function does not, so its calls are left to the compiler.
    fn global_callee(
        &mut self,
        form: Value,
        operator: Value,
        context: Context,
    ) -> Result<Option<Value>> {
        self.host.autoload(operator, Namespace::Function)?;
        let heap = self.heap_mut();
        let is_library = context.is_library || heap.is_library_form(form);
        let holder = if is_library { heap.original(operator) } else { operator };
        let is_plain_call = heap.symbol(holder).function() != UNBOUND
            && !context.scope.binds_operator(heap, operator)
            && !heap.is_users_function(heap.info(holder, sym::COMPILER_MACRO_FUNCTION));
        Ok(is_plain_call.then_some(holder))
    }

    fn call(&mut self, form: Value, holder: Value, operands: &[Value], context: Context) -> Result {
        let mut arguments = Values::new();
        for &operand in operands {
            arguments.push(self.value(operand, context)?);
        }
        let cells = self.heap().symbol(holder);
        if !self.has_frames
            && let Some(function) = cells.function().bound()
        {
            return self.host.call_for_values(function, &arguments).map_err(|error| {
                error.given_by(self.heap().function_name(holder), operands, &arguments)
            });
        }
        let is_standard = !cells.is_redefined;
        self.run_node(form, operands, &arguments, context, |nodes| {
            let (callee, arguments) = match (holder, nodes) {
                (sym::FUNCALL, [function, rest @ ..]) if is_standard => {
                    (Callee::Computed(*function), rest)
                }
                (sym::APPLY, [function, rest @ ..]) if is_standard && !rest.is_empty() => {
                    (Callee::Spreading(*function), rest)
                }
                _ => (Callee::Global(holder), nodes),
            };
            Node::Call { callee, arguments: arguments.to_vec() }
        })
    }

    /// Compiles and runs the last step of `form`, whose `operands` have given `values`. The nodes
    /// of the values keep the operands, so that an error can blame one of them.
    fn run_node(
        &mut self,
        form: Value,
        operands: &[Value],
        values: &[Value],
        context: Context,
        step: impl FnOnce(&[NodeId]) -> Node,
    ) -> Result {
        let context = self.placed(context);
        let mut analyzer = Analyzer::new(self.host, context);
        analyzer.begin_function(NIL, NIL);
        let mut nodes = Vec::new();
        for (&operand, &value) in operands.iter().zip(values) {
            analyzer.form = operand;
            nodes.push(analyzer.constant(value));
        }
        analyzer.form = form;
        analyzer.tree.functions[0].body = analyzer.add(step(&nodes));
        let tree = analyzer.into_tree();
        let function = emit(self.heap_mut(), &tree)?;
        self.host.call_for_values(function, &[])
    }

    fn compile_and_run(&mut self, form: Value, context: Context) -> Result {
        let context = self.placed(context);
        let tree = super::analyze(self.host, form, context)?;
        let function = emit(self.heap_mut(), &tree)?;
        drop(tree);
        self.host.call_for_values(function, &[])
    }
}

impl HeapOwner for Evaluator<'_> {
    fn heap(&self) -> &Heap {
        self.host.heap()
    }

    fn heap_mut(&mut self) -> &mut Heap {
        self.host.heap_mut()
    }
}
