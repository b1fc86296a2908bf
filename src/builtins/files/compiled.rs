//! Compiled files. One holds a heading and then its source, which is compiled as it loads.

use foldhash::HashMap;

use super::decode;
use super::location::{Location, read_all, shown};
use super::names::completed;
use super::pathname::Pathname;
use crate::builtins::builtins;
use crate::compile::{self, Context, Phase};
use crate::syntax::Reader;
use crate::value::{NIL, Result, Source, sym};
use crate::vm::Vm;

/// The format's name and version. The source's truename follows on the same line.
const HEADING: &str = ";;; rlisp compiled file, version 1, of ";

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
            let first = compile::process(vm, form, context, phase)?;
            vm.take_values(first);
        }
        Ok(())
    })
}

builtins! {
    /// Evaluates what the source file `truename` has for the compiler.
    "%run-for-compiler" (truename) |vm| {
        let truename = completed(&mut vm.heap, truename)?;
        let location = Location::readable(vm, &truename)?;
        let text = decode(&read_all(vm, &truename, &location)?).into();
        let is_library = matches!(location, Location::Bundled(_));
        let source = Source { name: shown(vm, &truename), text, is_library };
        process(vm, source, truename, Phase::Compile).map(|()| NIL)
    }

    /// What a compiled file begins with.
    "%compiled-file-heading" () |heap| { Ok(heap.new_string(HEADING)) }
}
