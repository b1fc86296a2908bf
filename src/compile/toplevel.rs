//! Evaluation of a top-level form. The form is compiled, and then called.

use super::analyze::Analyzer;
use super::emit::emit;
use super::scope::Scope;
use super::tree::Tree;
use crate::value::{Error, Heap, Host, NIL, Result, Span, Value, nested, sym};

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
        let is_shown =
            |&span: &Span| !span.is_template() && (self.is_library || !heap.is_library_span(span));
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

/// What is being done with a file, which decides what a top-level `eval-when` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Execute,
    Compile,
    Load,
    /// Loading what this process has not compiled. Its macros need what was for the compiler.
    CompileAndLoad,
}

/// The standard operators that take effect at top level while a file is compiled.
const FOR_THE_COMPILER: &str = "DEFMACRO DEFINE-COMPILER-MACRO DEFINE-SYMBOL-MACRO DEFSETF \
    DEFINE-SETF-EXPANDER DEFINE-MODIFY-MACRO DEFTYPE DECLAIM DEFPACKAGE IN-PACKAGE REQUIRE \
    USE-PACKAGE IMPORT SHADOW SHADOWING-IMPORT EXPORT";

/// Evaluates `form`, and leaves all its values.
pub(crate) fn eval(host: &mut dyn Host, form: Value, context: Context) -> Result {
    process(host, form, context, Phase::Execute)
}

/// Does to a top-level form what `phase` calls for.
pub(crate) fn process(host: &mut dyn Host, form: Value, context: Context, phase: Phase) -> Result {
    let roots = host.heap().root_count();
    host.heap_mut().root(form);
    let context = context.entering(host.heap(), form);
    let result = nested(host, |host| process_rooted(host, form, context, phase));
    host.heap_mut().release_roots(roots);
    result.map_err(|error| error.at(context.span))
}

fn process_rooted(
    host: &mut dyn Host,
    mut form: Value,
    context: Context,
    mut phase: Phase,
) -> Result {
    // Each of these is compiled only after the one before it has run, and defined its macros.
    if let Some((forms, context)) = Analyzer::new(host, context).toplevel_parts(form, &mut phase)? {
        let (&last, others) = forms.split_last().unwrap_or((&NIL, &[]));
        for &form in others {
            process(host, form, context, phase)?;
        }
        return process(host, last, context, phase);
    }
    if phase == Phase::Compile {
        return Ok(NIL);
    }
    if let Some(rest) = Analyzer::new(host, context).run_defining_operands(form)? {
        if host.heap().car(form)? == sym::IF {
            return eval(host, rest, context);
        }
        form = rest;
    }
    let tree = analyze(host, form, context)?;
    let function = emit(host.heap_mut(), &tree)?;
    drop(tree);
    host.call_for_values(function, &[])
}

impl Analyzer<'_> {
    /// The forms that `form` comes to, if they too are at top level. `phase` becomes theirs.
    fn toplevel_parts(
        &mut self,
        form: Value,
        phase: &mut Phase,
    ) -> Result<Option<(Vec<Value>, Context)>> {
        let Some((operator, _)) = self.uncons(form).filter(|(o, _)| o.is_symbol()) else {
            return Ok(None);
        };
        if !self.is_special_form(form, operator) {
            if *phase == Phase::Compile && self.symbol(operator).is_standard {
                match self.name(operator) {
                    name if FOR_THE_COMPILER.split(' ').any(|it| it == name) => {
                        *phase = Phase::Execute;
                    }
                    "LOAD" => return Err(Error::program("The rest depends on ~S.", &[form])),
                    _ => return Ok(None),
                }
            }
            return Ok(self
                .expand(form, operator)?
                .map(|expansion| (vec![expansion], self.context)));
        }
        let forms = match (operator, &self.operands(form)?[..]) {
            (sym::PROGN, forms) => forms.to_vec(),
            (sym::EVAL_WHEN, [situations, forms @ ..]) => {
                let inner = self.phase_inside(*situations, *phase)?;
                *phase = inner.unwrap_or(*phase);
                inner.map_or(Vec::new(), |_| forms.to_vec())
            }
            (sym::LOCALLY | sym::MACROLET | sym::SYMBOL_MACROLET, _) => {
                self.enter_wrapper(form, operator)?
            }
            _ => return Ok(None),
        };
        Ok(Some((forms, self.context)))
    }

    /// The phase for the body of an `eval-when`, unless that is to be passed over.
    pub fn phase_inside(&self, situations: Value, phase: Phase) -> Result<Option<Phase>> {
        let situations = self.items(situations, "The situations")?;
        let has = |names: [&str; 2]| {
            situations.iter().any(|&it| it.is_symbol() && names.contains(&self.name(it)))
        };
        let (compiles, loads) =
            (has(["COMPILE-TOPLEVEL", "COMPILE"]), has(["LOAD-TOPLEVEL", "LOAD"]));
        Ok(match phase {
            Phase::Execute => has(["EXECUTE", "EVAL"]).then_some(phase),
            Phase::Compile if compiles => Some(Phase::Execute),
            Phase::CompileAndLoad if compiles && !loads => Some(Phase::Execute),
            _ => loads.then_some(phase),
        })
    }
}
