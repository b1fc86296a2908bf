//! What compiling and loading do to a top-level form, after section 3.2.3.1 of the standard.

use runtime::compile::{self, Context, has_situation, is_for_the_compiler};
use runtime::value::{Host, Named, Result, Value, nested};
use runtime::vm::Vm;

/// What is being done with a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Compile,
    /// Compiling inside an `eval-when` that has the forms evaluated too.
    CompileAndEvaluate,
    /// Loading, with as much of what was only for the compiler as this process lacks.
    Load(Lacking),
}

/// Which of a file's `:compile-toplevel` forms must run as it loads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lacking {
    /// This process has compiled the file.
    Nothing,
    /// Our macros are expanded now, and may need the places, types and variables that it defines.
    Definitions,
    /// The user's macros are expanded now too, and may need anything.
    Everything,
}

/// Does to a top-level form what `phase` calls for.
pub(super) fn process(vm: &mut Vm, form: Value, context: Context, phase: Phase) -> Result<()> {
    let roots = vm.heap.root_count();
    let context = context.entering(&vm.heap, form);
    vm.heap.root(form);
    let outcome = nested(vm, |vm| process_rooted(vm, form, context, phase));
    vm.heap.release_roots(roots);
    outcome.map_err(|error| error.at(context.span))
}

fn process_rooted(vm: &mut Vm, form: Value, context: Context, phase: Phase) -> Result<()> {
    let is_loading = matches!(phase, Phase::Load(_));
    match standard_operator(vm, form) {
        Some("EVAL-WHEN")
            if let Ok([_, situations, forms @ ..]) = vm.heap.to_vec(form).as_deref()
                && situations.is_list() =>
        {
            vm.heap.root_all(forms);
            return eval_when(vm, *situations, forms, context, phase);
        }
        Some(name) if !is_loading && is_for_the_compiler(name) => {
            return compile_form(vm, form, context, Phase::CompileAndEvaluate);
        }
        Some("DEFVAR" | "DEFPARAMETER" | "DEFCONSTANT" | "DEFSTRUCT") if !is_loading => {
            if phase == Phase::Compile {
                vm.call_named(Named::DefineForCompiler, &[form])?;
            }
            return compile_form(vm, form, context, phase);
        }
        _ => {}
    }
    match compile::toplevel_parts(vm, form, context) {
        Ok(Some((forms, inner))) => forms.iter().try_for_each(|&it| process(vm, it, inner, phase)),
        Ok(None) if is_loading => run(vm, form, context),
        Ok(None) => compile_form(vm, form, context, phase),
        Err(error) => {
            let error = error.at(context.span);
            match error.as_fault() {
                Some(fault) if !is_loading && fault.class != "STORAGE-CONDITION" => vm.warn(fault),
                _ => Err(error),
            }
        }
    }
}

fn standard_operator(vm: &Vm, form: Value) -> Option<&str> {
    let (operator, _) = vm.heap.uncons(form).filter(|(operator, _)| operator.is_symbol())?;
    let cells = vm.heap.symbol(operator);
    (cells.is_standard && !cells.is_redefined).then_some(&cells.name)
}

fn eval_when(
    vm: &mut Vm,
    situations: Value,
    forms: &[Value],
    context: Context,
    phase: Phase,
) -> Result<()> {
    let has = |names| has_situation(&vm.heap, situations, names);
    let loads = has(["LOAD-TOPLEVEL", "LOAD"]);
    let compiles = has(["COMPILE-TOPLEVEL", "COMPILE"])
        || (phase == Phase::CompileAndEvaluate && has(["EXECUTE", "EVAL"]));
    for &form in forms {
        match phase {
            Phase::Load(_) if loads => process(vm, form, context, phase)?,
            Phase::Load(lacking) if compiles && is_lacking(vm, form, lacking) => {
                run(vm, form, context)?;
            }
            Phase::Load(_) => {}
            _ if loads && compiles => process(vm, form, context, Phase::CompileAndEvaluate)?,
            _ if loads => process(vm, form, context, Phase::Compile)?,
            _ if compiles => run(vm, form, context.for_now())?,
            _ => {}
        }
    }
    Ok(())
}

fn is_lacking(vm: &Vm, form: Value, lacking: Lacking) -> bool {
    let is_definer = |name: &str| name.starts_with("DEF") || name.ends_with("CLAIM");
    match lacking {
        Lacking::Nothing => false,
        Lacking::Definitions => standard_operator(vm, form).is_some_and(is_definer),
        Lacking::Everything => true,
    }
}

/// Expands the macros in `form`, and reports what is malformed in it.
fn compile_form(vm: &mut Vm, form: Value, context: Context, phase: Phase) -> Result<()> {
    let malformed_before = vm.malformed_forms();
    compile::analyze(vm, form, context)?;
    if phase == Phase::CompileAndEvaluate && vm.malformed_forms() == malformed_before {
        run(vm, form, context.for_now())?;
    }
    Ok(())
}

fn run(vm: &mut Vm, form: Value, context: Context) -> Result<()> {
    compile::eval(vm, form, context).map(|first| _ = vm.take_values(first))
}
