//! The virtual machine: the dispatch loop, calls, unwinding and limits.

mod arguments;
mod builtin;
mod calls;
mod declaration;
mod defining;
mod definitions;
mod dispatch;
mod dynamic;
pub mod fast;
#[cfg(feature = "native")]
mod for_native;
mod frame;
mod general;
mod generic;
mod hooks;
mod inspection;
mod limits;
mod roots;
mod settings;
mod signal;
mod texts;
mod tier;

use std::any::Any;

pub use arguments::{Definition, match_keywords};
pub(crate) use builtin::lisp_name;
pub use builtin::{Arguments, Builtin, Installed};
pub(crate) use dispatch::SHALLOW;
pub use frame::Frame;
pub(crate) use frame::Position;
#[cfg(feature = "native")]
pub(crate) use frame::{link, relinked};
pub use hooks::Event;
pub use settings::{Dialect, NativeMode, Settings};

use crate::value::{
    Fault, Heap, HeapOwner, Host, NIL, Named, Namespace, Region, Result, RootStack, Span, Value,
};

/// Room for these is made at once, which shortens start-up.
const EXPECTED_BUILTINS: usize = 1024;

#[derive(Default)]
pub struct Vm {
    pub heap: Heap,
    pub settings: Settings,
    pub hooks: hooks::Hooks,
    /// Runs frames in place of the dispatch loop and machine code, to step or to profile.
    pub observer: Option<fn(&mut Vm) -> Result<()>>,
    /// How many macro expanders are running. Their errors are for the compiler to report.
    pub isolations: usize,
    /// How many isolations there were when the alarm was set. It waits for any others to end.
    pub alarm_isolations: usize,
    /// From now on `equalp` may call the program's functions.
    pub has_own_hash_tests: bool,
    /// How many definitions of the prelude are being loaded, one inside another.
    pub autoloads: usize,
    /// How many the compiler has warned of, so that `compile` can tell that it has failed.
    pub malformed_forms: usize,
    /// What `notify` has made of the program's last halt.
    pub report: Option<Box<dyn Any>>,
    /// The reports of halts that wait for cleanup forms.
    waiting_reports: Vec<Option<Box<dyn Any>>>,

    /// The registers of every frame. Only those that are live hold anything that can be used.
    pub(crate) stack: Region,
    /// The running builtin's arguments go from `first` to `top`, and nothing above is in use.
    first: usize,
    top: usize,
    /// The innermost frame, as it was when the dispatch loop last called out.
    pub(crate) position: Position,
    suspensions: RootStack<frame::Suspension>,
    dynamic: RootStack<dynamic::Entry>,
    /// How much of the dynamic stack belongs to the Rust code under the running dispatch loop.
    floor: usize,
    /// The places of the handlers on the dynamic stack.
    handlers: Vec<usize>,
    saved: RootStack<Value>,
    tags_made: i64,
    /// How many values the last form had. Unless that is one, they are all in `values`.
    pub(crate) value_count: usize,
    values: Vec<Value>,

    pub(crate) builtins: Vec<builtin::Installed>,
    pub(crate) running_builtin: usize,
    limits: limits::Limits,
    pub signals: signal::Signals,
    #[cfg(feature = "native")]
    pub(crate) tier: crate::native::Tier,
    states: Vec<Box<dyn Any>>,
}

impl Vm {
    /// An interpreter that has the special operators, and no library.
    pub fn new(settings: Settings) -> Vm {
        let limit = settings.max_heap_mib.saturating_mul(1 << 20).min(usize::MAX / 4);
        let mut heap = Heap::new(limit, settings.stress_collector);
        heap.follows_clisp = settings.dialect == Some(Dialect::Clisp);
        heap.follows_sbcl = settings.dialect == Some(Dialect::Sbcl);
        let (limits, stack) = limits::Limits::new(&heap);
        let mut vm = Vm { heap, settings, limits, stack, value_count: 1, ..Vm::default() };
        crate::compile::special_operators()
            .for_each(|name| vm.heap.symbol_mut(name).is_standard = true);
        vm.builtins.reserve(EXPECTED_BUILTINS);
        vm.keep_stress();
        vm
    }

    /// This interpreter's one `State`, for a module to keep what is not a Lisp value.
    pub fn state<State: Any + Default>(&mut self) -> &mut State {
        let index = self.states.iter().position(|state| state.is::<State>()).unwrap_or_else(|| {
            self.states.push(Box::new(State::default()));
            self.states.len() - 1
        });
        self.states[index].downcast_mut().expect("the state at this index was just checked")
    }

    /// For a builtin to return any number of values.
    #[inline]
    pub fn values(&mut self, values: &[Value]) -> Result {
        self.values.clear();
        self.values.extend_from_slice(values);
        self.value_count = values.len();
        Ok(values.first().copied().unwrap_or(NIL))
    }

    /// Makes `count` words of the stack the values of the form just evaluated.
    #[inline]
    pub(crate) fn set_values(&mut self, first: usize, count: usize) {
        self.value_count = count;
        self.values.clear();
        self.stack[first..first + count].iter().for_each(|&value| self.values.push(value));
    }

    /// One of the last form's values after the first, or NIL.
    #[inline]
    pub(crate) fn nth_value(&self, index: usize) -> Value {
        self.values.get(index).filter(|_| self.value_count != 1).copied().into()
    }

    /// A list of the last form's values, which begin with `first`.
    pub(crate) fn list_values(&mut self, first: Value) -> Value {
        if self.value_count == 1 {
            self.heap.cons(first, NIL)
        } else {
            self.heap.list(&self.values)
        }
    }

    /// All the values of the `call_for_values` or `eval` that has just returned `first`.
    #[inline]
    pub fn take_values(&mut self, first: Value) -> Vec<Value> {
        match std::mem::replace(&mut self.value_count, 1) {
            1 => vec![first],
            _ => self.values.clone(),
        }
    }
}

impl Host for Vm {
    fn call_for_values(&mut self, function: Value, arguments: &[Value]) -> Result {
        self.call_for_values(function, arguments)
    }

    fn users_place(&self) -> Option<Span> {
        self.users_place()
    }

    fn drop_other_values(&mut self) {
        self.value_count = 1;
    }

    fn call_named(&mut self, name: Named, arguments: &[Value]) -> Result {
        self.call_named(name, arguments)
    }

    fn autoload(&mut self, symbol: Value, namespace: Namespace) -> Result<()> {
        self.autoload(symbol, namespace)
    }

    fn call_macro(&mut self, expander: Value, form: Value, environment: Value) -> Result {
        (self.hooks.call_macro)(self, expander, &[form, environment])
    }

    fn warn(&mut self, fault: &Fault) -> Result<()> {
        self.malformed_forms += 1;
        self.notify(Event::Warning(fault)).map(drop)
    }
}

impl HeapOwner for Vm {
    #[inline(always)]
    fn heap(&self) -> &Heap {
        &self.heap
    }

    #[inline(always)]
    fn heap_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }
}
