//! Evaluation of a top-level form. The form is compiled, and then called.

use super::analyze::Analyzer;
use super::emit::emit;
use super::scope::Scope;
use super::tree::Tree;
use crate::value::{Heap, Host, NIL, Result, Span, Value, nested, sym};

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
    let function = emit(host.heap_mut(), &tree)?;
    drop(tree);
    host.call_for_values(function, &[])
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
