//! Symbols and the cells they carry.

use std::rc::Rc;

use super::bytecode::Entry;
use super::{Error, Heap, NIL, Package, Result, Tag, UNBOUND, Value, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// Bindings are lexical. The symbol may still have a global value, from a bare `setq`.
    Undeclared,
    Special,
    Constant,
}

pub struct Symbol {
    pub name: Rc<str>,
    /// The home package, or NIL.
    pub package: Value,
    /// The current value: a special binding saves the old one on the VM's dynamic stack.
    pub value: Value,
    function: Value,
    /// That of `function`, if it is a closure.
    pub(super) entry: Entry,
    pub plist: Value,
    /// A second property list, for rlisp's own use: macro functions, classes, documentation.
    pub info: Value,
    pub kind: VariableKind,
    /// It names a function or macro of ours, which a user's definition hides but does not destroy.
    pub is_standard: bool,
    pub is_redefined: bool,
    /// It is a standard symbol that the user, and not the standard, has made a global variable.
    pub is_users_variable: bool,
    /// A bit for each namespace in which the prelude has a definition that is not loaded yet.
    pub waiting: u8,
}

impl Default for Symbol {
    fn default() -> Symbol {
        Symbol::new(Rc::default())
    }
}

impl Symbol {
    /// Where machine code finds the function.
    pub const FUNCTION: usize = std::mem::offset_of!(Symbol, function);

    pub(super) fn new(name: Rc<str>) -> Symbol {
        Symbol {
            name,
            package: NIL,
            value: UNBOUND,
            function: UNBOUND,
            entry: Entry::CLOSED,
            plist: NIL,
            info: NIL,
            kind: VariableKind::Undeclared,
            is_standard: false,
            is_redefined: false,
            is_users_variable: false,
            waiting: 0,
        }
    }

    #[inline(always)]
    pub fn function(&self) -> Value {
        self.function
    }

    #[inline(always)]
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// An estimate of the memory it takes, with its name and its entry in a growing package.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Symbol>() + self.name.len() + 128
    }

    pub(super) fn held(&self) -> [Value; 4] {
        [self.value, self.function, self.plist, self.info]
    }
}

impl Heap {
    /// A new uninterned symbol.
    pub fn new_symbol(&mut self, name: &str) -> Value {
        let symbol = Symbol::new(name.into());
        self.charge(symbol.bytes());
        Value::tagged(Tag::Symbol, self.symbols.insert(symbol))
    }

    /// The cells of a value that is known to be a symbol.
    #[inline(always)]
    pub fn symbol(&self, symbol: Value) -> &Symbol {
        debug_assert!(symbol.is_symbol());
        &self.symbols[symbol.slot()]
    }

    #[inline(always)]
    pub fn symbol_mut(&mut self, symbol: Value) -> &mut Symbol {
        debug_assert!(symbol.is_symbol());
        self.symbols.change(symbol.slot())
    }

    pub fn set_function_cell(&mut self, symbol: Value, function: Value) {
        let entry = self.entry(function);
        let cells = self.symbol_mut(symbol);
        (cells.function, cells.entry) = (function, entry);
    }

    pub fn check_assignable(&self, symbol: Value) -> Result<()> {
        if self.symbol(symbol.expect_symbol()?).kind == VariableKind::Constant {
            let control = "~S is a constant, so it cannot be bound or set.";
            return Err(Error::program(control, &[symbol]));
        }
        Ok(())
    }

    #[inline]
    pub fn name(&self, symbol: Value) -> &str {
        &self.symbol(symbol).name
    }

    #[inline]
    pub fn is_keyword(&self, value: Value) -> bool {
        value.is_symbol() && self.symbol(value).package == Package::KEYWORD
    }

    /// The name of a keyword; `None` for any other value.
    #[inline]
    pub fn keyword_name(&self, value: Value) -> Option<&str> {
        self.is_keyword(value).then(|| self.name(value))
    }

    /// The value of a special variable that Rust code defined; NIL if it has been made unbound.
    #[inline]
    pub fn special(&self, variable: Value) -> Value {
        self.symbol(variable).value.bound().unwrap_or(NIL)
    }

    /// One of rlisp's own properties of a symbol, or NIL.
    #[inline]
    pub fn info(&self, symbol: Value, indicator: Value) -> Value {
        // Lisp code cannot reach this list, so it is well formed.
        let mut rest = self.symbol(symbol).info;
        while let Some((key, cell)) = self.uncons(rest)
            && let Some((value, more)) = self.uncons(cell)
        {
            if key == indicator {
                return value;
            }
            rest = more;
        }
        NIL
    }

    pub fn set_info(&mut self, symbol: Value, indicator: Value, value: Value) {
        if self.info(symbol, indicator) != value
            && let Ok(info) = self.put_property(self.symbol(symbol).info, indicator, value)
        {
            self.symbol_mut(symbol).info = info;
        }
    }

    /// The hidden symbol whose function cell holds the function `(setf name)`.
    pub fn setf_symbol(&mut self, name: Value) -> Value {
        self.info(name, sym::SETF).non_nil().unwrap_or_else(|| {
            let hidden = self.new_symbol(&format!("(SETF {})", self.name(name)));
            let full_name = self.list(&[sym::SETF, name]);
            self.set_info(hidden, sym::FUNCTION_NAME, full_name);
            self.set_info(name, sym::SETF, hidden);
            hidden
        })
    }

    /// The symbol that holds the function `name`, which is a symbol or `(setf symbol)`.
    pub fn function_symbol(&mut self, name: Value) -> Option<Value> {
        if name.is_symbol() {
            return Some(name);
        }
        let (sym::SETF, rest) = self.uncons(name)? else { return None };
        let (base, end) = self.uncons(rest)?;
        (base.is_symbol() && end.is_nil()).then(|| self.setf_symbol(base))
    }

    /// The name that users know the function in `symbol` by, if the symbol is a hidden one.
    pub fn function_name(&self, symbol: Value) -> Value {
        let name = symbol.is_symbol().then(|| self.info(symbol, sym::FUNCTION_NAME));
        name.and_then(Value::non_nil).unwrap_or(symbol)
    }

    /// The symbol that a value, which is known to be a builtin function, was declared under.
    #[inline]
    pub fn builtin_symbol(&self, builtin: Value) -> Value {
        self.builtin_symbols[builtin.slot()]
    }

    /// The name of a value that is known to be a builtin function.
    pub fn builtin_name(&self, builtin: Value) -> Value {
        self.function_name(self.builtin_symbol(builtin))
    }

    /// The hidden twin that keeps our own definition of a standard name, whatever users define.
    /// Any other symbol is its own original.
    pub fn original(&mut self, symbol: Value) -> Value {
        if !self.symbol(symbol).is_standard {
            return symbol;
        }
        self.info(symbol, sym::ORIGINAL).non_nil().unwrap_or_else(|| {
            let twin = self.new_symbol(&self.symbol(symbol).name.clone());
            self.set_function_cell(twin, self.symbol(symbol).function);
            for kind in [sym::MACRO_FUNCTION, sym::COMPILER_MACRO_FUNCTION] {
                self.set_info(twin, kind, self.info(symbol, kind));
            }
            self.set_info(twin, sym::FUNCTION_NAME, self.function_name(symbol));
            self.set_info(twin, sym::ORIGINAL_OF, symbol);
            self.set_info(symbol, sym::ORIGINAL, twin);
            twin
        })
    }
}
