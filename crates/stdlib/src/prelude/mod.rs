//! The library that is written in Lisp. Start-up only notes where each definition is; one is read
//! and compiled when its name is first used.

mod index;

use std::borrow::Cow;

use super::bundle::Bundle;
use runtime::compile::{self, Context};
use runtime::syntax::Reader;
use runtime::value::{Host, Namespace, Result, Source, Value, VariableKind, sym};
use runtime::vm::Vm;

#[derive(Default)]
struct Definitions(Vec<Definition>);

#[derive(Clone, Copy)]
struct Definition {
    symbol: Value,
    namespace: Namespace,
    source: u32,
    offset: usize,
}

fn waiting_bit(namespace: Namespace) -> u8 {
    1 << namespace as u8
}

pub(super) fn install(vm: &mut Vm) {
    vm.hooks.autoload = load_definitions;
    let files = Bundle::default().names().into_iter().filter(|name| name.starts_with("prelude/"));
    files.for_each(|name| add_file(vm, name));
}

/// Notes where each definition of a bundled file is.
pub fn add_file(vm: &mut Vm, name: Cow<str>) {
    let text = Bundle::of(vm).text(&name).unwrap_or_default();
    let source = vm.heap.add_source(Source { name: name.into(), text, is_library: true });
    let file = vm.heap.source(source).clone();
    let Definitions(mut all) = std::mem::take(vm.state());
    index::scan(&file.text, |index::Entry { name, definer, namespace, offset }| {
        let symbol = vm.heap.library_symbol(name);
        let cells = vm.heap.symbol_mut(symbol);
        cells.waiting |= waiting_bit(namespace);
        cells.is_standard |= matches!(namespace, Namespace::Function | Namespace::Macro);
        if matches!(definer, "defvar" | "defparameter") {
            cells.kind = VariableKind::Special;
        }
        all.push(Definition { symbol, namespace, source, offset });
    });
    *vm.state() = Definitions(all);
}

#[cold]
fn load_definitions(vm: &mut Vm, symbol: Value, namespace: Namespace) -> Result<()> {
    let all = vm.state::<Definitions>().0.iter().copied();
    let is_wanted = |found: &Definition| found.symbol == symbol && found.namespace == namespace;
    let wanted: Vec<_> = all.clone().filter(is_wanted).collect();
    // A class's form defines its readers too, and must not be loaded again for each of them.
    let is_in_wanted_form = |found: &Definition| {
        wanted.iter().any(|form| (form.source, form.offset) == (found.source, found.offset))
    };
    let settled: Vec<_> = all.filter(is_in_wanted_form).collect();

    settled.iter().for_each(|found| {
        vm.heap.symbol_mut(found.symbol).waiting &= !waiting_bit(found.namespace)
    });
    let (roots, counter) = (vm.heap.root_count(), (sym::GENSYM_COUNTER, Value::fixnum(0)));
    let outcome = vm.with_spare_room(|vm| {
        vm.with_bindings(&[counter], |vm| {
            vm.autoloading(|vm| wanted.iter().try_for_each(|found| load_definition(vm, found)))
        })
    });
    vm.heap.release_roots(roots);
    vm.drop_other_values();
    if outcome.is_err() {
        settled.iter().for_each(|found| {
            vm.heap.symbol_mut(found.symbol).waiting |= waiting_bit(found.namespace)
        });
    }
    outcome
}

fn load_definition(vm: &mut Vm, definition: &Definition) -> Result<()> {
    let input = vm.open_source_at(definition.source, definition.offset);
    let read = vm.reading_our_own(|vm| Reader::new(vm, input).read_with_span())?;
    let Some((form, span)) = read else { return Ok(()) };
    let context = Context::global(&vm.heap, span);
    // These two are defined in the prelude themselves.
    match vm.heap.car(form)? {
        definer @ (sym::DEFUN | sym::DEFMACRO) => {
            let is_macro = definer == sym::DEFMACRO;
            vm.heap.set_car(form, if is_macro { sym::MACRO_LAMBDA } else { sym::NAMED_LAMBDA })?;
            let function = compile::eval(vm, form, context)?;
            let set = if is_macro { Vm::set_macro } else { Vm::set_function };
            set(vm, definition.symbol, function)
        }
        _ => compile::eval(vm, form, context).map(drop),
    }
}
