//! The library that is written in Lisp. Start-up only notes where each definition is; one is read
//! and compiled when its name is first used.

use memchr::memmem;

use super::Vm;
use crate::bundled;
use crate::compile::{self, Context};
use crate::syntax::Reader;
use crate::value::{Namespace, Result, Source, Value, VariableKind, sym};

#[derive(Default)]
pub(super) struct Prelude {
    definitions: Vec<Definition>,
    /// How many definitions are being loaded, one inside another.
    loading: usize,
}

#[derive(Clone, Copy)]
struct Definition {
    symbol: Value,
    namespace: Namespace,
    source: u32,
    offset: usize,
}

fn namespace_of(definer: &str) -> Option<Namespace> {
    Some(match definer {
        "defun" | "defgeneric" | "defmethod" => Namespace::Function,
        "defmacro" | "define-modify-macro" => Namespace::Macro,
        "define-compiler-macro" => Namespace::CompilerMacro,
        "defvar" | "defparameter" | "defconstant" => Namespace::Variable,
        "defsetf" | "define-setf-expander" => Namespace::Place,
        "deftype" | "defclass" | "define-condition" => Namespace::Type,
        _ => return None,
    })
}

/// The symbol or `(setf symbol)` that `text` begins with.
fn leading_name(text: &str) -> &str {
    let end = match text.starts_with('(') {
        true => text.bytes().position(|byte| byte == b')').map(|end| end + 1),
        false => text.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b')'),
    };
    &text[..end.unwrap_or(text.len())]
}

fn waiting_bit(namespace: Namespace) -> u8 {
    1 << namespace as u8
}

impl Vm {
    pub(super) fn index_prelude(&mut self) {
        let finder = memmem::Finder::new("\n(");
        for name in bundled::names().into_iter().filter(|name| name.starts_with("prelude/")) {
            let text = bundled::text(&name).unwrap_or_default();
            let source = self.heap.add_source(Source { name: name.into(), text, is_library: true });
            let file = self.heap.source(source).clone();
            let mut starts = finder.find_iter(file.text.as_bytes()).map(|at| at + 1).peekable();
            while let Some(offset) = starts.next() {
                let end = starts.peek().copied().unwrap_or(file.text.len());
                self.index_form(&file.text[offset + 1..end], source, offset);
            }
        }
    }

    fn index_form(&mut self, form: &str, source: u32, offset: usize) {
        let definer = leading_name(form);
        let Some(namespace) = namespace_of(definer) else { return };
        let mut note = |name: &str, namespace| {
            let symbol = self.heap.library_symbol(name);
            let cells = self.heap.symbol_mut(symbol);
            cells.waiting |= waiting_bit(namespace);
            cells.is_standard |= matches!(namespace, Namespace::Function | Namespace::Macro);
            if matches!(definer, "defvar" | "defparameter") {
                cells.kind = VariableKind::Special;
            }
            self.prelude.definitions.push(Definition { symbol, namespace, source, offset });
        };
        note(leading_name(form[definer.len()..].trim_start()), namespace);
        if matches!(definer, "defclass" | "define-condition") {
            for option in form.split(':').skip(1) {
                if let Some((kind @ ("reader" | "accessor"), rest)) = option.split_once(' ') {
                    note(leading_name(rest), Namespace::Function);
                    if kind == "accessor" {
                        note(&format!("(setf {})", leading_name(rest)), Namespace::Function);
                    }
                }
            }
        }
    }

    /// Whether the prelude has a definition of `symbol` that is not loaded yet.
    #[inline]
    pub fn is_waiting(&self, symbol: Value, namespace: Namespace) -> bool {
        self.heap.symbol(symbol).waiting & waiting_bit(namespace) != 0
    }

    pub(super) fn is_loading_prelude(&self) -> bool {
        self.prelude.loading > 0
    }

    /// Loads the prelude's definition of `symbol` in `namespace`, if one is still waiting.
    #[inline]
    pub fn autoload(&mut self, symbol: Value, namespace: Namespace) -> Result<()> {
        if self.is_waiting(symbol, namespace) {
            self.load_definitions(symbol, namespace)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn load_definitions(&mut self, symbol: Value, namespace: Namespace) -> Result<()> {
        let all = self.prelude.definitions.iter().copied();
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
        self.prelude.loading += 1;
        let (roots, counter) = (self.heap.root_count(), (sym::GENSYM_COUNTER, Value::fixnum(0)));
        let outcome = self.with_spare_room(|vm| {
            vm.with_bindings(&[counter], |vm| {
                wanted.iter().try_for_each(|found| vm.load_definition(found))
            })
        });
        self.heap.release_roots(roots);
        self.prelude.loading -= 1;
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
