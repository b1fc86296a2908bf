//! Finding global functions and values.

use std::ops::Range;

use super::Vm;
use crate::compile::{is_special_operator, recompile};
use crate::value::{Cause, Error, Namespace, Result, UNBOUND, Value, sym};

impl Vm {
    /// The function that a designator stands for.
    #[inline]
    pub fn function(&mut self, designator: Value) -> Result {
        if designator.is_function() { Ok(designator) } else { self.named_function(designator) }
    }

    fn named_function(&mut self, name: Value) -> Result {
        if !name.is_symbol() {
            let error =
                Error::wrong_type(name, "(or function symbol)").caused_by(Cause::NotCallable);
            return Err(error.saying("~S is not a function, so it cannot be called.", &[name]));
        }
        self.global_function(name)?.ok_or_else(|| self.undefined_function(name))
    }

    /// The function in a symbol's cell, which the prelude may have yet to fill.
    pub fn global_function(&mut self, symbol: Value) -> Result<Option<Value>> {
        let symbol = (self.hooks.designated)(self, symbol);
        if self.heap.symbol(symbol).function() == UNBOUND {
            let owner = self.heap.info(symbol, sym::ORIGINAL_OF).non_nil().unwrap_or(symbol);
            self.autoload(owner, Namespace::Function)?;
        }
        Ok(self.heap.symbol(symbol).function().bound())
    }

    pub fn is_macro_or_special(&self, symbol: Value) -> bool {
        self.is_waiting(symbol, Namespace::Macro)
            || self.heap.info(symbol, sym::MACRO_FUNCTION).is_true()
            || is_special_operator(symbol)
    }

    #[cold]
    pub fn undefined_function(&self, symbol: Value) -> Error {
        let name = self.heap.function_name(symbol);
        let cause = Cause::UndefinedFunction(self.heap.elements(name).last().unwrap_or(name));
        let error = |control| {
            Error::new("UNDEFINED-FUNCTION", control, &[name])
                .with_slot("NAME", name)
                .caused_by(cause)
        };
        if self.is_macro_or_special(symbol) {
            let help = "define a macro before its first use, and wrap it in a `lambda` to pass it";
            return error("~S is a macro, so it cannot be called as a function.").with_help(help);
        }
        error("The function ~S is undefined.")
    }

    /// The value of a global or special variable.
    pub fn symbol_value(&mut self, symbol: Value) -> Result {
        self.autoload(symbol, Namespace::Variable)?;
        self.heap.symbol(symbol).value.bound().ok_or_else(|| {
            Error::new("UNBOUND-VARIABLE", "The variable ~S has no value.", &[symbol])
                .with_slot("NAME", symbol)
                .caused_by(Cause::UnboundVariable(symbol))
        })
    }

    /// Compiles a rooted function again, if its next call would.
    pub fn bring_up_to_date(&mut self, function: Value) -> Result<()> {
        let routine = self.heap.entry(function).routine();
        let stale = routine.filter(|&routine| self.heap.routines[routine as usize].is_stale);
        stale.map_or(Ok(()), |routine| {
            self.refresh(function, routine, self.calls.first..self.calls.top)
        })
    }

    /// Compiles the stale `routine` of `closure` again, while its `arguments` wait on the stack.
    #[cold]
    pub(super) fn refresh(
        &mut self,
        closure: Value,
        routine: u32,
        arguments: Range<usize>,
    ) -> Result<()> {
        (self.calls.first, self.calls.top) = (arguments.start, arguments.end);
        let roots = self.heap.root_count();
        self.heap.root(closure);
        // A macro that it now uses may call it, and then gets the old code.
        self.heap.routines.change(routine as usize).is_stale = false;
        let outcome = self
            .with_bindings(&[(sym::GENSYM_COUNTER, Value::fixnum(0))], |vm| recompile(vm, routine));
        self.heap.release_roots(roots);
        outcome.inspect_err(|_| self.heap.routines.change(routine as usize).is_stale = true)
    }
}
