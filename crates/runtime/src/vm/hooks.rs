//! The ways in which the VM reaches the layers above it. It can do without any of them.

use super::Vm;
use crate::value::{Error, Fault, Halt, Namespace, Result, SyntaxHooks, Value};

pub struct Hooks {
    /// Called when the countdown of a `Heat` has ended. It may run any number of instructions.
    pub(crate) on_heat: fn(&mut Vm) -> Result<()>,
    /// Loads the definitions of a symbol that are waiting in a namespace.
    pub autoload: fn(&mut Vm, Value, Namespace) -> Result<()>,
    pub call_macro: fn(&mut Vm, Value, &[Value]) -> Result,
    /// The symbol whose function is meant when this one is used as a function's name.
    pub designated: fn(&mut Vm, Value) -> Value,
    /// Fails if the first symbol may not get a meaning of the kind that the second names.
    pub may_define: fn(&mut Vm, Value, Value) -> Result<()>,
    /// These two serve the reader, on any stream but a source text.
    pub read_char: fn(&mut Vm, Value) -> Result<Option<char>>,
    pub unread_char: fn(&mut Vm, Value, char) -> Result<()>,
    pub syntax: SyntaxHooks,
    /// Makes a call that a builtin has given up, because a table's test is the program's own.
    pub call_with_own_hash_test: fn(&mut Vm, Value, &[Value]) -> Result,
    /// Tells the user. True if the program is to go on as if nothing had happened.
    pub notify: fn(&mut Vm, Event) -> Result<bool>,
    /// Runs frames in place of the dispatch loop and machine code, to step or to profile.
    pub observer: Option<fn(&mut Vm) -> Result<()>>,
}

/// What the user may have to be told, while the frames that it is about still exist.
pub enum Event<'a> {
    /// A malformed form has been compiled.
    Warning(&'a Fault),
    Unhandled(Value),
    Break(Value),
    /// Ctrl-C, when there is a debugger to stop in.
    Pause,
    /// After these two no Lisp code may be run.
    Stopping(Halt),
    GivingUp(&'a Fault),
}

impl Default for Hooks {
    fn default() -> Hooks {
        let (call_macro, notify) = (Vm::call, |_: &mut Vm, _: Event| Ok(false));
        Hooks {
            on_heat: |_| Ok(()),
            autoload: |_, _, _| Ok(()),
            call_macro,
            designated: |_, symbol| symbol,
            may_define: |_, _, _| Ok(()),
            read_char: |_, _| Err(Error::no_library()),
            unread_char: |_, _, _| Err(Error::no_library()),
            syntax: SyntaxHooks::default(),
            call_with_own_hash_test: |_, _, _| Err(Error::no_library()),
            notify,
            observer: None,
        }
    }
}

impl Vm {
    pub fn notify(&mut self, event: Event) -> Result<bool> {
        (self.hooks.notify)(self, event)
    }

    /// Loads the prelude's definition of `symbol` in `namespace`, if one is still waiting.
    #[inline]
    pub fn autoload(&mut self, symbol: Value, namespace: Namespace) -> Result<()> {
        let is_waiting = self.is_waiting(symbol, namespace);
        if is_waiting { (self.hooks.autoload)(self, symbol, namespace) } else { Ok(()) }
    }

    #[inline]
    pub fn is_waiting(&self, symbol: Value, namespace: Namespace) -> bool {
        self.heap.symbol(symbol).waiting & 1 << namespace as u8 != 0
    }
}
