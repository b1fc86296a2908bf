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
mod values;

use std::any::{Any, TypeId};

pub use arguments::{Definition, match_keywords};
pub(crate) use builtin::lisp_name;
pub use builtin::{ArgumentSource, Builtin, DirectArguments, DirectEntry, Reach, StackArguments};
pub(crate) use dispatch::SHALLOW;
#[cfg(feature = "native")]
pub(crate) use dynamic::entry_layout;
pub use frame::Frame;
pub(crate) use frame::Position;
#[cfg(feature = "native")]
pub(crate) use frame::{link, relinked};
pub use hooks::Event;
pub use settings::{Dialect, NativeMode, Settings};

use crate::value::{
    Fault, Heap, HeapOwner, Host, Named, Namespace, Region, Result, Span, SyntaxHooks, Value,
};

/// Room for these is made at once, which shortens start-up.
const EXPECTED_BUILTINS: usize = 1024;

#[derive(Default)]
pub struct Vm {
    pub heap: Heap,
    pub settings: Settings,
    pub hooks: hooks::Hooks,
    pub signals: signal::Signals,

    /// The registers of every frame. Only those that are live hold anything that can be used.
    pub(crate) stack: Region,
    /// The innermost frame, as it was when the dispatch loop last called out.
    pub(crate) position: Position,
    calls: calls::RustCalls,
    pub(crate) dynamic: dynamic::DynamicStack,
    pub(crate) values: values::MultipleValues,
    builtins: builtin::Builtins,
    limits: limits::Limits,
    loading: defining::Loading,
    #[cfg(feature = "native")]
    pub(crate) tier: crate::native::Tier,
    /// What the layers above keep for each interpreter.
    states: Vec<(TypeId, Box<dyn Any>)>,
}

impl Vm {
    /// An interpreter that has the special operators, and no library.
    pub fn new(settings: Settings) -> Vm {
        let limit = settings.max_heap_mib.saturating_mul(1 << 20).min(usize::MAX / 4);
        let mut heap = Heap::new(limit, settings.stress_collector);
        heap.modes.follows_clisp = settings.dialect == Some(Dialect::Clisp);
        heap.modes.follows_sbcl = settings.dialect == Some(Dialect::Sbcl);
        let (limits, stack) = limits::Limits::new(&heap);
        let mut vm = Vm { heap, settings, limits, stack, ..Vm::default() };
        crate::compile::special_operators()
            .for_each(|name| vm.heap.symbol_mut(name).is_standard = true);
        vm.builtins.installed.reserve(EXPECTED_BUILTINS);
        vm.keep_stress();
        vm
    }

    /// This interpreter's one `State`, for a module to keep what is not a Lisp value.
    pub fn state<State: Any + Default>(&mut self) -> &mut State {
        let wanted = TypeId::of::<State>();
        let index = self.states.iter().position(|&(id, _)| id == wanted).unwrap_or_else(|| {
            self.states.push((wanted, Box::new(State::default())));
            self.states.len() - 1
        });
        self.states[index].1.downcast_mut().expect("the state at this index was just checked")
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
        self.values.count = 1;
    }

    fn call_named(&mut self, name: Named, arguments: &[Value]) -> Result {
        self.call_named(name, arguments)
    }

    fn evaluate(&mut self, form: Value) -> Result {
        let value = self.eval_without_frames(form);
        self.values.count = 1;
        value
    }

    fn read_char(&mut self, stream: Value) -> Result<Option<char>> {
        (self.hooks.read_char)(self, stream)
    }

    fn unread_char(&mut self, stream: Value, character: char) -> Result<()> {
        (self.hooks.unread_char)(self, stream, character)
    }

    fn syntax_hooks(&self) -> SyntaxHooks {
        self.hooks.syntax
    }

    fn autoload(&mut self, symbol: Value, namespace: Namespace) -> Result<()> {
        self.autoload(symbol, namespace)
    }

    fn call_macro(&mut self, expander: Value, form: Value, environment: Value) -> Result {
        (self.hooks.call_macro)(self, expander, &[form, environment])
    }

    fn warn(&mut self, fault: &Fault) -> Result<()> {
        self.loading.malformed_forms += 1;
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
