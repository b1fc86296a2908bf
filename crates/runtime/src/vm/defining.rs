//! Defining global names. A user may redefine a standard one; ours is then kept aside.

use super::Vm;
use crate::value::{NIL, Namespace, Package, Reliance, Result, UNBOUND, Value, VariableKind, sym};

#[derive(Default)]
pub(super) struct Loading {
    /// How many definitions of the prelude are being loaded, one inside another.
    pub autoloads: usize,
    pub malformed_forms: usize,
}

impl Vm {
    /// Runs `body`, whose definitions are the prelude's.
    pub fn autoloading<V>(&mut self, body: impl FnOnce(&mut Vm) -> V) -> V {
        self.loading.autoloads += 1;
        let result = body(self);
        self.loading.autoloads -= 1;
        result
    }

    pub fn is_autoloading(&self) -> bool {
        self.loading.autoloads > 0
    }

    /// How many forms the compiler has warned of, so that `compile` can tell that it has failed.
    pub fn malformed_forms(&self) -> usize {
        self.loading.malformed_forms
    }

    /// Whether a symbol names a function, macro or special operator. Nothing is loaded.
    pub fn is_operator(&self, symbol: Value) -> bool {
        self.heap.symbol(symbol).function() != UNBOUND
            || self.is_waiting(symbol, Namespace::Function)
            || self.is_macro_or_special(symbol)
    }

    /// Makes `symbol` a special variable or a constant.
    pub fn declare_variable(&mut self, symbol: Value, kind: VariableKind) {
        let (is_user, cells) = (!self.is_autoloading(), self.heap.symbol_mut(symbol));
        let is_new = std::mem::replace(&mut cells.kind, kind) == VariableKind::Undeclared;
        cells.is_users_variable |= is_user && is_new && cells.package == Package::COMMON_LISP;
    }

    /// Sets a global function, or with `UNBOUND` removes it. Any macro of that name goes.
    pub fn set_function(&mut self, symbol: Value, function: Value) -> Result<()> {
        // What was inlined for an old definition, such as a structure's accessor, is now wrong.
        if !self.heap.symbol(symbol).is_standard && self.heap.symbol(symbol).function() != UNBOUND {
            self.heap.set_info(symbol, sym::COMPILER_MACRO_FUNCTION, NIL);
        }
        self.set_operator(symbol, function, NIL)
    }

    pub fn set_macro(&mut self, symbol: Value, expander: Value) -> Result<()> {
        self.set_operator(symbol, UNBOUND, expander)
    }

    /// Gives `symbol` a compiler macro, or with NIL takes it away.
    pub fn set_compiler_macro(&mut self, symbol: Value, expander: Value) -> Result<()> {
        if !self.is_autoloading() {
            self.autoload(symbol, Namespace::CompilerMacro)?;
            self.heap.original(symbol);
        } else if let Some(twin) = self.heap.info(symbol, sym::ORIGINAL).non_nil() {
            self.heap.set_info(twin, sym::COMPILER_MACRO_FUNCTION, expander);
        }
        self.heap.set_info(symbol, sym::COMPILER_MACRO_FUNCTION, expander);
        Ok(())
    }

    fn set_operator(&mut self, symbol: Value, function: Value, expander: Value) -> Result<()> {
        (self.hooks.may_define)(self, symbol, sym::FUNCTION)?;
        let mut twin = NIL;
        if self.is_autoloading() {
            twin = self.heap.info(symbol, sym::ORIGINAL);
        } else if self.heap.symbol(symbol).is_standard {
            self.autoload(symbol, Namespace::Function)?;
            self.autoload(symbol, Namespace::Macro)?;
            self.heap.original(symbol);
            self.heap.symbol_mut(symbol).is_redefined = true;
        }
        let unharmed = if expander.is_nil() { Reliance::Called } else { Reliance::None };
        for holder in [symbol].into_iter().chain(twin.non_nil()) {
            self.heap.invalidate(holder, unharmed);
            self.heap.set_function_cell(holder, function);
            self.heap.set_info(holder, sym::MACRO_FUNCTION, expander);
        }
        Ok(())
    }
}
