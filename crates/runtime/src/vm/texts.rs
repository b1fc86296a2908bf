//! Evaluating forms and whole texts.

use std::rc::Rc;

use super::Vm;
use crate::compile::{self, Context};
use crate::syntax::{Reader, TextInput};
use crate::value::{ErrorKind, Halt, Result, Source, Value, sym};

impl Vm {
    /// Runs `body` as a whole program or one input of the REPL. If it halts, `report` says why.
    pub fn toplevel<V>(
        &mut self,
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> std::result::Result<V, Halt> {
        let roots = self.heap.root_count();
        self.signals.report = None;
        let result = body(self).map_err(|error| self.raise(error));
        self.heap.release_roots(roots);
        (self.signals.last, self.signals.unhandled) = (None, None);
        self.reset_stack();
        result.map_err(|error| match error.into_kind() {
            ErrorKind::Halt(halt) => halt,
            _ => Halt::Unhandled,
        })
    }

    /// Evaluates a form. Like `call_for_values`, it leaves all the values.
    pub fn eval(&mut self, form: Value) -> Result {
        let context = Context::global(&self.heap, None);
        compile::eval(self, form, context)
    }

    /// Evaluates a form as the function `eval` does.
    pub fn eval_without_frames(&mut self, form: Value) -> Result {
        let context = Context::global(&self.heap, None);
        // A fault is signalled here, or it would be taken for one in the argument of EVAL.
        compile::eval_without_frames(self, form, context).map_err(|error| self.raise(error))
    }

    /// A rooted stream over a text, whose forms errors can point at.
    pub fn open_source(&mut self, source: Source) -> Value {
        let number = self.heap.add_source(source);
        self.open_source_at(number, 0)
    }

    pub fn open_source_at(&mut self, number: u32, position: usize) -> Value {
        let source = Rc::clone(self.heap.source(number));
        let input = TextInput::at(source, Some(number), position);
        let input = self.heap.new_native(input);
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
}
