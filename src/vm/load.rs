//! Evaluating forms and whole texts.

use std::rc::Rc;

use super::Vm;
use crate::compile::{self, Context};
use crate::syntax::{Reader, TextInput};
use crate::value::{Package, Result, Source, Value, sym};

/// The name that a line which begins with `(defun` defines.
fn defined_name(line: &str) -> Option<&str> {
    let (definer, rest) = line.trim_start().split_once(char::is_whitespace)?;
    let name = rest.trim_start().split(|c: char| c == '(' || c.is_whitespace()).next();
    name.filter(|_| definer.eq_ignore_ascii_case("(defun"))
}

impl Vm {
    /// Evaluates a form. Like `call_for_values`, it leaves all the values.
    pub fn eval(&mut self, form: Value) -> Result {
        let span = self.frames().find_map(|frame| {
            frame.code.site(frame.pc)?.span.filter(|&span| !self.heap.is_library_span(span))
        });
        let context = Context::global(&self.heap, span);
        compile::eval(self, form, context)
    }

    /// Reads and evaluates each form of a text, with `*package*` and `*readtable*` bound.
    pub fn load_source(&mut self, source: Source) -> Result<()> {
        let bindings =
            [sym::PACKAGE_VAR, sym::READTABLE].map(|name| (name, self.heap.special(name)));
        self.with_bindings(&bindings, |vm| {
            let input = vm.open_source(source);
            while vm.eval_next(input)?.is_some() {}
            Ok(())
        })
    }

    /// A rooted stream over a text, whose forms errors can point at.
    pub fn open_source(&mut self, source: Source) -> Value {
        if !source.is_library {
            self.foresee_redefinitions(&source.text);
        }
        let number = self.heap.add_source(source);
        self.open_source_at(number, 0)
    }

    /// A caller often comes before its helper. If that has a standard function's name, the call
    /// must not be open-coded. A wrong guess costs only speed.
    fn foresee_redefinitions(&mut self, text: &str) {
        for name in text.lines().filter_map(defined_name) {
            if let Some((symbol, _)) =
                self.heap.find_symbol(Package::COMMON_LISP, &name.to_uppercase())
                && self.heap.symbol(symbol).is_standard
                && !self.is_macro_or_special(symbol)
            {
                self.heap.symbol_mut(symbol).is_redefined = true;
            }
        }
    }

    pub(super) fn open_source_at(&mut self, number: u32, position: usize) -> Value {
        let source = Rc::clone(self.heap.source(number));
        let input = self.heap.new_native(TextInput { source, number: Some(number), position });
        self.heap.root(input)
    }

    /// Reads one form and evaluates it, for all its values; `None` at the end of the stream.
    pub fn eval_next(&mut self, input: Value) -> Result<Option<Vec<Value>>> {
        let Some((form, span)) = Reader::new(self, input).read_with_span()? else {
            return Ok(None);
        };
        let context = Context::global(&self.heap, span);
        let first = compile::eval(self, form, context)?;
        Ok(Some(self.take_values(first)))
    }
}
