//! Compiled files. One holds a heading and then its source, which is compiled as it loads.

use foldhash::HashMap;

use super::decode;
use super::location::{Location, read_all, shown};
use super::names::completed;
use super::pathname::Pathname;
use crate::builtins::builtins;
use crate::compile::{self, Context, has_situation, is_for_the_compiler};
use crate::syntax::Reader;
use crate::value::{Error, Host, NIL, Result, Source, T, Value, nested, sym};
use crate::vm::Vm;

/// The format's name and version. The source's truename follows on the same line.
const HEADING: &str = ";;; rlisp compiled file, version 1, of ";

/// What is being done with a file, which decides what a top-level `eval-when` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Compile,
    Load,
    /// Loading what this process has not compiled. Its macros need what was for the compiler.
    CompileAndLoad,
}

/// For each source's truename, how many of its forms `compile-file` has been through.
#[derive(Default)]
struct Compiled(HashMap<String, usize>);

/// The pathname and the text of the source, if `text` is that of a compiled file.
pub(super) fn unpack(text: &str) -> Option<(Pathname, &str)> {
    let (name, source) = text.strip_prefix(HEADING)?.split_once('\n')?;
    Some((Pathname::parse(name), source))
}

pub(super) fn is_compiled_file(vm: &mut Vm, pathname: &Pathname) -> bool {
    let limit = vm.heap.limit / 4;
    let bytes = Location::readable(vm, pathname).ok().and_then(|it| it.read(limit).ok());
    bytes.is_some_and(|bytes| bytes.starts_with(HEADING.as_bytes()))
}

pub(super) fn has_compiled(vm: &mut Vm, truename: &Pathname) -> bool {
    vm.state::<Compiled>().0.contains_key(&truename.to_string())
}

/// Goes through the forms of `source`, whose file is `truename`, to compile them or to load them.
pub(super) fn process(vm: &mut Vm, source: Source, truename: Pathname, phase: Phase) -> Result<()> {
    let (key, name) = (truename.to_string(), vm.heap.new_native(truename));
    let compiled = vm.state::<Compiled>().0.get(&key).copied().unwrap_or(0);
    let bindings = [
        (sym::PACKAGE_VAR, vm.heap.special(sym::PACKAGE_VAR)),
        (sym::READTABLE, vm.heap.special(sym::READTABLE)),
        (vm.heap.system_symbol("*COMPILE-FILE-PATHNAME*"), name),
        (vm.heap.system_symbol("*COMPILE-FILE-TRUENAME*"), name),
    ];
    vm.with_bindings(&bindings, |vm| {
        let input = vm.open_source(source);
        for done in 0.. {
            if phase == Phase::Compile {
                vm.state::<Compiled>().0.insert(key.clone(), done);
            }
            let Some((form, span)) = Reader::new(vm, input).read_with_span()? else { break };
            let is_new = phase == Phase::Load && done >= compiled;
            let context = Context::global(&vm.heap, span);
            let phase = if is_new { Phase::CompileAndLoad } else { phase };
            process_form(vm, form, context, phase)?;
        }
        Ok(())
    })
}

/// Does to a top-level form what `phase` calls for.
fn process_form(vm: &mut Vm, form: Value, context: Context, phase: Phase) -> Result<()> {
    let roots = vm.heap.root_count();
    let context = context.entering(&vm.heap, form);
    vm.heap.root(form);
    let outcome = nested(vm, |vm| process_rooted(vm, form, context, phase));
    vm.heap.release_roots(roots);
    outcome.map_err(|error| error.at(context.span))
}

fn process_rooted(vm: &mut Vm, form: Value, context: Context, phase: Phase) -> Result<()> {
    let run = |vm: &mut Vm, form, context| {
        compile::eval(vm, form, context).map(|first| _ = vm.take_values(first))
    };
    let operator = vm.heap.uncons(form).map(|(operator, _)| operator).filter(|it| it.is_symbol());
    match operator.filter(|&operator| vm.heap.symbol(operator).is_standard) {
        Some(sym::EVAL_WHEN)
            if let Ok([_, situations, forms @ ..]) = vm.heap.to_vec(form).as_deref()
                && situations.is_list() =>
        {
            let compiles = has_situation(&vm.heap, *situations, ["COMPILE-TOPLEVEL", "COMPILE"]);
            let loads = has_situation(&vm.heap, *situations, ["LOAD-TOPLEVEL", "LOAD"]);
            return forms.iter().try_for_each(|&form| match phase {
                Phase::Compile if compiles => run(vm, form, context),
                _ if loads => process_form(vm, form, context, phase),
                Phase::CompileAndLoad if compiles => run(vm, form, context),
                _ => Ok(()),
            });
        }
        Some(sym::PROGN | sym::LOCALLY | sym::MACROLET | sym::SYMBOL_MACROLET) | None => {}
        Some(standard) if phase == Phase::Compile => {
            return match vm.heap.name(standard) {
                name if is_for_the_compiler(name) => run(vm, form, context),
                "LOAD" => Err(Error::program("The rest depends on ~S.", &[form])),
                _ => Ok(()),
            };
        }
        Some(_) => {}
    }
    match compile::toplevel_parts(vm, form, context)? {
        Some((forms, inner)) => {
            forms.iter().try_for_each(|&form| process_form(vm, form, inner, phase))
        }
        None if phase == Phase::Compile => Ok(()),
        None => run(vm, form, context),
    }
}

builtins! {
    /// Evaluates what the source file `truename` has for the compiler. If it ends in the middle
    /// of a form, this warns and returns true.
    "%run-for-compiler" (truename) |vm| {
        let truename = completed(&mut vm.heap, truename)?;
        let location = Location::readable(vm, &truename)?;
        let text = decode(&read_all(vm, &truename, &location)?).into();
        let is_library = matches!(location, Location::Bundled(_));
        let source = Source { name: shown(vm, &truename), text, is_library };
        let Err(error) = process(vm, source, truename, Phase::Compile) else { return Ok(NIL) };
        match error.as_fault() {
            Some(fault) if fault.class == "END-OF-FILE" => vm.warn(fault).map(|()| T),
            _ => Err(error),
        }
    }

    /// What a compiled file begins with.
    "%compiled-file-heading" () |heap| { Ok(heap.new_string(HEADING)) }
}
