//! Where a form stands, and which of its parts are at top level too.

use super::analyze::Analyzer;
use super::recording::Expansions;
use super::scope::Scope;
use super::tree::Tree;
use crate::value::{Heap, Host, NIL, Result, Span, Value, sym};

/// Where a form stands.
#[derive(Clone, Copy)]
pub struct Context {
    pub scope: Scope,
    /// The nearest list around the form that the user wrote.
    pub span: Option<Span>,
    /// The whole form is our own code.
    pub is_library: bool,
    pub expansions: Expansions,
}

impl Context {
    pub fn global(heap: &Heap, span: Option<Span>) -> Context {
        let is_library = span.is_some_and(|span| heap.is_library_span(span));
        Context { scope: Scope::GLOBAL, span, is_library, expansions: Expansions::Fresh }
    }

    /// The context inside `form`. What our macros wrote is blamed on the form that used them.
    pub fn entering(self, heap: &Heap, form: Value) -> Context {
        let is_shown =
            |&span: &Span| !span.is_template() && (self.is_library || !heap.is_library_span(span));
        Context { span: heap.origin(form).filter(is_shown).or(self.span), ..self }
    }

    /// The context for what is evaluated while this form is being compiled.
    pub fn for_now(self) -> Context {
        Context { expansions: Expansions::Fresh, ..self }
    }

    pub(super) fn with_scope(self, scope: Scope) -> Context {
        Context { scope, ..self }
    }
}

/// The tree of `form`. The values in it are rooted; the caller releases them.
pub fn analyze(host: &mut dyn Host, form: Value, context: Context) -> Result<Tree> {
    host.heap_mut().root(form);
    let mut analyzer = Analyzer::new(host, context);
    analyzer.analyze_whole(form).map(|()| analyzer.into_tree())
}

/// The rooted forms that `form` comes to, if they too are at top level, and where they stand.
pub fn toplevel_parts(
    host: &mut dyn Host,
    form: Value,
    context: Context,
) -> Result<Option<(Vec<Value>, Context)>> {
    let mut this = Analyzer::new(host, context);
    let operator = this.uncons(form).map_or(NIL, |(operator, _)| operator);
    let forms = match operator {
        _ if operator.is_nil() || !operator.is_symbol() => None,
        _ if !this.is_special_form(form, operator) => {
            this.expand(form, operator)?.map(|it| vec![it])
        }
        sym::PROGN => Some(this.operands(form)?),
        sym::EVAL_WHEN | sym::LOCALLY | sym::MACROLET | sym::SYMBOL_MACROLET => {
            Some(this.enter_wrapper(form, operator)?)
        }
        _ => None,
    };
    Ok(forms.map(|forms| (forms, this.context)))
}

/// Whether the `situations` of an `eval-when` have one that goes by either of `names`.
pub fn has_situation(heap: &Heap, situations: Value, names: [&str; 2]) -> bool {
    heap.elements(situations).any(|it| it.is_symbol() && names.contains(&heap.name(it)))
}
