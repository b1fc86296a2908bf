//! Evaluation of a top-level form. There is one evaluator: it compiles the form and calls it.

use super::analyze::Analyzer;
use super::emit::emit;
use super::scope::Scope;
use super::tree::{Callee, Node, Tree};
use crate::value::{Heap, Host, NIL, Result, Span, UNBOUND, Value, nested, sym};

/// Where a form stands.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub scope: Scope,
    /// The nearest list around the form that the user wrote.
    pub span: Option<Span>,
    /// The whole form is our own code.
    pub is_library: bool,
}

impl Context {
    pub fn global(heap: &Heap, span: Option<Span>) -> Context {
        let is_library = span.is_some_and(|span| heap.is_library_span(span));
        Context { scope: Scope::GLOBAL, span, is_library }
    }

    /// The context inside `form`. What our macros wrote is blamed on the form that used them.
    pub(super) fn entering(self, heap: &Heap, form: Value) -> Context {
        let is_shown = |&span: &Span| {
            span != Span::LIBRARY_TEMPLATE && (self.is_library || !heap.is_library_span(span))
        };
        Context { span: heap.origin(form).filter(is_shown).or(self.span), ..self }
    }

    pub(super) fn with_scope(self, scope: Scope) -> Context {
        Context { scope, ..self }
    }
}

/// The tree of `form`. The values in it are rooted; the caller releases them.
pub(crate) fn analyze(host: &mut dyn Host, form: Value, context: Context) -> Result<Tree> {
    host.heap_mut().root(form);
    Analyzer::new(host, context).finish(form)
}

/// Evaluates `form`, and leaves all its values.
pub(crate) fn eval(host: &mut dyn Host, form: Value, context: Context) -> Result {
    let roots = host.heap().root_count();
    host.heap_mut().root(form);
    let context = context.entering(host.heap(), form);
    let result = nested(host, |host| eval_rooted(host, form, context));
    host.heap_mut().release_roots(roots);
    result.map_err(|error| error.at(context.span))
}

fn eval_rooted(host: &mut dyn Host, form: Value, context: Context) -> Result {
    // Each of these is compiled only after the one before it has run, and defined its macros.
    if let Some((forms, context)) = Analyzer::new(host, context).toplevel_parts(form)? {
        let (&last, others) = forms.split_last().unwrap_or((&NIL, &[]));
        for &form in others {
            eval(host, form, context)?;
        }
        return eval(host, last, context);
    }
    let tree = analyze(host, form, context)?;
    if context.scope.0.is_nil() && !context.is_library {
        note_early_calls(host.heap_mut(), &tree, form);
    }
    let function = emit(host.heap_mut(), &tree)?;
    drop(tree);
    host.call_for_values(function, &[])
}

/// CLISP lets a function use a macro that is defined further down the file. So a `defun` is kept
/// with each undefined name that it calls, for [`recompile_early_callers`].
fn note_early_calls(heap: &mut Heap, tree: &Tree, form: Value) {
    let is_defun = heap.uncons(form).is_some_and(|(operator, _)| operator == sym::DEFINE_FUNCTION);
    let name = tree.functions.get(1).map(|function| function.name);
    let Some(name) = name.filter(|name| is_defun && name.is_symbol()) else { return };
    heap.set_info(name, sym::DEFINITION, form);
    for expression in &tree.expressions {
        if let Node::Call { callee: Callee::Global(callee), .. } = expression.node
            && heap.symbol(callee).function() == UNBOUND
            && callee != name
        {
            let callers = heap.info(callee, sym::EARLY_CALLERS);
            if heap.uncons(callers).is_none_or(|(last, _)| last != name) {
                let callers = heap.cons(name, callers);
                heap.set_info(callee, sym::EARLY_CALLERS, callers);
            }
        }
    }
}

/// Defines again the functions that took the new macro `name` for a function.
pub(crate) fn recompile_early_callers(host: &mut dyn Host, name: Value) -> Result<()> {
    let callers = host.heap().info(name, sym::EARLY_CALLERS);
    host.heap_mut().root(callers);
    host.heap_mut().set_info(name, sym::EARLY_CALLERS, NIL);
    for caller in host.heap().to_vec(callers)? {
        if let Some(closure) = host.heap().closure(host.heap().symbol(caller).function())
            && closure.code.name == caller
        {
            let context = Context::global(host.heap(), closure.code.span);
            let definition = host.heap().info(caller, sym::DEFINITION);
            eval(host, definition, context)?;
        }
    }
    Ok(())
}

impl Analyzer<'_> {
    /// The forms that `form` comes to, if they too are at top level.
    pub fn toplevel_parts(&mut self, form: Value) -> Result<Option<(Vec<Value>, Context)>> {
        let Some((operator, _)) = self.uncons(form).filter(|(o, _)| o.is_symbol()) else {
            return Ok(None);
        };
        if !self.is_special_form(form, operator) {
            return Ok(self
                .expand(form, operator)?
                .map(|expansion| (vec![expansion], self.context)));
        }
        let forms = match operator {
            sym::PROGN => self.operands(form)?,
            sym::EVAL_WHEN | sym::LOCALLY | sym::MACROLET | sym::SYMBOL_MACROLET => {
                self.enter_wrapper(form, operator)?
            }
            _ => return Ok(None),
        };
        Ok(Some((forms, self.context)))
    }
}
