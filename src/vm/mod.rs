//! The virtual machine: the dispatch loop, calls, unwinding and limits.

mod arguments;
mod builtin;
mod settings;

use std::any::Any;
use std::ops::{Deref, DerefMut};

pub(crate) use builtin::{Arguments, Builtin, builtins};
pub(crate) use settings::{Dialect, Settings};

use crate::value::{Error, Fault, Heap, Host, Namespace, Result, Source, Value};

pub(crate) struct Vm {
    pub heap: Heap,
    pub settings: Settings,
    stack: Vec<Value>,
    builtins: Vec<builtin::Installed>,
    running_builtin: usize,
    states: Vec<Box<dyn Any>>,
}

fn unfinished<V>() -> Result<V> {
    Err(Error::simple("The evaluator is not built yet.", &[]))
}

impl Vm {
    pub fn new(settings: Settings) -> Vm {
        let heap = Heap::new(settings.max_heap_mib << 20);
        Vm { heap, settings, stack: vec![], builtins: vec![], running_builtin: 0, states: vec![] }
    }

    /// This interpreter's one `State`, for a module to keep what is not a Lisp value.
    pub fn state<State: Any + Default>(&mut self) -> &mut State {
        let index = self.states.iter().position(|state| state.is::<State>()).unwrap_or_else(|| {
            self.states.push(Box::new(State::default()));
            self.states.len() - 1
        });
        self.states[index].downcast_mut().expect("the state at this index was just checked")
    }

    /// Calls a function designator, and returns its first value.
    pub fn call(&mut self, _function: Value, _arguments: &[Value]) -> Result {
        unfinished()
    }
    /// Like `call`, but a builtin that returns the result returns all the callee's values.
    pub fn call_for_values(&mut self, _function: Value, _arguments: &[Value]) -> Result {
        unfinished()
    }
    /// Calls the prelude's or the builtins' function `name`, given in upper case.
    pub fn call_named(&mut self, _name: &str, _arguments: &[Value]) -> Result {
        unfinished()
    }
    /// The function that a designator stands for.
    pub fn function(&mut self, _designator: Value) -> Result {
        unfinished()
    }
    /// Evaluates a form. Like `call_for_values`, it leaves all the values.
    pub fn eval(&mut self, _form: Value) -> Result {
        unfinished()
    }
    /// Reads and evaluates each form of a text, with `*package*` and `*readtable*` bound.
    pub fn load_source(&mut self, _source: Source) -> Result<()> {
        unfinished()
    }
    /// For a builtin to return any number of values.
    pub fn values(&mut self, _values: &[Value]) -> Result {
        unfinished()
    }
    /// All the values of the `call_for_values` or `eval` that has just returned `first`.
    pub fn take_values(&mut self, first: Value) -> Vec<Value> {
        vec![first]
    }
    /// The value of a global or special variable.
    pub fn symbol_value(&mut self, _symbol: Value) -> Result {
        unfinished()
    }
    /// Runs `body` with special variables bound.
    pub fn with_bindings<V>(
        &mut self,
        _bindings: &[(Value, Value)],
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> Result<V> {
        body(self)
    }
    /// Loads the prelude's definition of `symbol` in `namespace`, if one is still waiting.
    pub fn autoload(&mut self, _symbol: Value, _namespace: Namespace) -> Result<()> {
        unfinished()
    }
}

impl Host for Vm {
    fn call(&mut self, f: Value, a: &[Value]) -> Result {
        self.call(f, a)
    }
    fn call_named(&mut self, n: &str, a: &[Value]) -> Result {
        self.call_named(n, a)
    }
    fn eval(&mut self, form: Value) -> Result {
        self.eval(form)
    }
    fn autoload(&mut self, s: Value, n: Namespace) -> Result<()> {
        self.autoload(s, n)
    }
    fn call_macro(&mut self, _: Value, _: Value, _: Value) -> Result {
        unfinished()
    }
    fn warn(&mut self, _: &Fault) -> Result<()> {
        unfinished()
    }
}

impl Deref for Vm {
    type Target = Heap;

    #[inline(always)]
    fn deref(&self) -> &Heap {
        &self.heap
    }
}

impl DerefMut for Vm {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }
}
