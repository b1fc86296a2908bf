//! The library that is written in Lisp. Start-up only notes where each definition is; one is read
//! and compiled when its name is first used.

mod index;

use std::borrow::Cow;

use crate::bundled;
use crate::compile::{self, Context};
use crate::syntax::Reader;
use crate::value::{Namespace, Result, Source, Value, VariableKind, sym};
use crate::vm::Vm;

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
    vm.hooks.autoload = Vm::load_definitions;
    let files = bundled::names().into_iter().filter(|name| name.starts_with("prelude/"));
    files.for_each(|name| vm.add_to_prelude(name));
}

impl Vm {
    /// Notes where each definition of a bundled file is.
    pub fn add_to_prelude(&mut self, name: Cow<str>) {
        let text = bundled::text(&name).unwrap_or_default();
        let source = self.heap.add_source(Source { name: name.into(), text, is_library: true });
        let file = self.heap.source(source).clone();
        let Definitions(mut all) = std::mem::take(self.state());
        index::scan(&file.text, |index::Entry { name, definer, namespace, offset }| {
            let symbol = self.heap.library_symbol(name);
            let cells = self.heap.symbol_mut(symbol);
            cells.waiting |= waiting_bit(namespace);
            cells.is_standard |= matches!(namespace, Namespace::Function | Namespace::Macro);
            if matches!(definer, "defvar" | "defparameter") {
                cells.kind = VariableKind::Special;
            }
            all.push(Definition { symbol, namespace, source, offset });
        });
        *self.state() = Definitions(all);
    }

    #[cold]
    fn load_definitions(&mut self, symbol: Value, namespace: Namespace) -> Result<()> {
        let all = self.state::<Definitions>().0.iter().copied();
        let is_wanted = |found: &Definition| found.symbol == symbol && found.namespace == namespace;
        let wanted: Vec<_> = all.clone().filter(is_wanted).collect();
        // A class's form defines its readers too, and must not be loaded again for each of them.
        let is_in_wanted_form = |found: &Definition| {
            wanted.iter().any(|form| (form.source, form.offset) == (found.source, found.offset))
        };
        let settled: Vec<_> = all.filter(is_in_wanted_form).collect();

        settled.iter().for_each(|found| {
            self.heap.symbol_mut(found.symbol).waiting &= !waiting_bit(found.namespace)
        });
        self.autoloads += 1;
        let (roots, counter) = (self.heap.root_count(), (sym::GENSYM_COUNTER, Value::fixnum(0)));
        let outcome = self.with_spare_room(|vm| {
            vm.with_bindings(&[counter], |vm| {
                wanted.iter().try_for_each(|found| vm.load_definition(found))
            })
        });
        self.heap.release_roots(roots);
        self.autoloads -= 1;
        self.value_count = 1;
        if outcome.is_err() {
            settled.iter().for_each(|found| {
                self.heap.symbol_mut(found.symbol).waiting |= waiting_bit(found.namespace)
            });
        }
        outcome
    }

    fn load_definition(&mut self, definition: &Definition) -> Result<()> {
        let input = self.open_source_at(definition.source, definition.offset);
        let read = self.reading_our_own(|vm| Reader::new(vm, input).read_with_span())?;
        let Some((form, span)) = read else { return Ok(()) };
        let context = Context::global(&self.heap, span);
        // These two are defined in the prelude themselves.
        match self.heap.car(form)? {
            definer @ (sym::DEFUN | sym::DEFMACRO) => {
                let is_macro = definer == sym::DEFMACRO;
                self.heap
                    .set_car(form, if is_macro { sym::MACRO_LAMBDA } else { sym::NAMED_LAMBDA })?;
                let function = compile::eval(self, form, context)?;
                let set = if is_macro { Vm::set_macro } else { Vm::set_function };
                set(self, definition.symbol, function)
            }
            _ => compile::eval(self, form, context).map(drop),
        }
    }
}
