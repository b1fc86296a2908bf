//! Executable memory, and the ways in and out of it.
//!
//! A unit takes the address of its frame, and returns a value or [`super::DEOPTIMISED`]. While it runs,
//! the pinned register points to the VM. Entering is sound if the translation is, and if:
//! - the frame is the running one, and is one of the code that the unit was made from;
//! - no module is dropped while it runs. Its frame keeps its routine alive, and a retired unit
//!   waits until no machine code is running at all.

use cranelift_codegen::Context;
use cranelift_codegen::ir::{Function, InstBuilder};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module as _, default_libcall_names};

use super::lower::{Clif, Word, signature};
use super::{DEOPTIMISED, helpers};
use crate::value::Value;
use crate::vm::Vm;

/// What machine code leaves of the machine's stack, for the builtins that it calls.
const STACK_MARGIN: usize = 640 << 10;

/// One function's machine code, which is freed with this.
pub(super) struct Module {
    jit: Option<JITModule>,
    pub address: usize,
    size: usize,
}

impl Module {
    pub fn bytes(&self) -> usize {
        self.size.next_multiple_of(4096) + 4 * self.size
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: see the module's comment.
        self.jit.take().into_iter().for_each(|jit| unsafe { jit.free_memory() });
    }
}

pub(super) struct Machine {
    isa: OwnedTargetIsa,
    context: Context,
    /// Takes the VM, a frame and a unit, as a C function.
    entrance: usize,
    /// Stands in for the unit of a function that has none.
    pub interpreter: usize,
    /// Takes a C function, and calls it with the VM and two arguments. It changes no register, so
    /// a rare call of it costs the code around it nothing.
    pub aside: usize,
    _modules: Vec<Module>,
}

impl Machine {
    /// `None` if the processor is unknown, or the system refuses executable memory.
    pub fn new() -> Option<Machine> {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "none"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("enable_pinned_reg", "true"),
            ("preserve_frame_pointers", "true"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let (c, context) = (isa.default_call_conv(), Context::new());
        let mut machine =
            Machine { isa, context, entrance: 0, interpreter: 0, aside: 0, _modules: Vec::new() };

        let entrance = machine.define_small(c, 3, 1, |clif, given| {
            let outer = clif.vm();
            clif.ins().set_pinned_reg(given[0]);
            let result = clif.call(CallConv::Tail, given[2], &given[1..2], 1);
            clif.ins().set_pinned_reg(outer);
            clif.ins().return_(&result);
        })?;
        let interpreter = machine.define_small(CallConv::Tail, 1, 1, |clif, given| {
            let deoptimised = clif.call_helper(helpers::INTERPRET, [given[0]]);
            clif.ins().return_(&[deoptimised]);
        })?;
        let aside = machine.define_small(CallConv::PreserveAll, 3, 0, |clif, given| {
            let vm = clif.vm();
            clif.call(c, given[0], &[vm, given[1], given[2]], 0);
            clif.ins().return_(&[]);
        })?;
        let addresses = (entrance.address, interpreter.address, aside.address);
        (machine.entrance, machine.interpreter, machine.aside) = addresses;
        Some(Machine { _modules: vec![entrance, interpreter, aside], ..machine })
    }

    fn define_small(
        &mut self,
        convention: CallConv,
        parameters: usize,
        results: usize,
        body: impl FnOnce(&mut Clif, &[Word]),
    ) -> Option<Module> {
        let mut function = Function::new();
        function.signature = signature(convention, parameters, results);
        let (mut clif, given) = Clif::new(&mut function, self.c_convention());
        body(&mut clif, &given);
        self.define(function)
    }

    pub fn c_convention(&self) -> CallConv {
        self.isa.default_call_conv()
    }

    /// The function may call itself as the first that its module declares.
    pub fn define(&mut self, function: Function) -> Option<Module> {
        let jit = JITModule::new(JITBuilder::with_isa(self.isa.clone(), default_libcall_names()));
        let mut module = Module { jit: Some(jit), address: 0, size: 0 };
        let jit = module.jit.as_mut()?;
        let id = jit.declare_anonymous_function(&function.signature).ok()?;
        self.context.clear();
        self.context.func = function;
        let defined = jit.define_function(id, &mut self.context);
        debug_assert!(defined.is_ok(), "{defined:?}\n{}", self.context.func);
        defined.ok()?;
        jit.finalize_definitions().ok()?;
        module.size = self.context.compiled_code()?.code_buffer().len();
        module.address = jit.get_finalized_function(id).expose_provenance();
        Some(module)
    }
}

/// Runs the unit at `address` for the running frame, and returns from that frame if the unit does.
#[inline]
pub(super) fn enter(vm: &mut Vm, address: usize) -> Value {
    let Some(entrance) = vm.tier.machine.as_ref().map(|machine| machine.entrance) else {
        return DEOPTIMISED;
    };
    let (base, outer_limit) = (vm.position.base, vm.tier.stack_limit);
    let room = stacker::remaining_stack().unwrap_or(0).saturating_sub(STACK_MARGIN);
    vm.tier.stack_limit = (&raw const base).addr().saturating_sub(room);
    vm.tier.depth += 1;
    let frame = vm.stack.start().wrapping_add(base);
    // SAFETY: see the module's comment. `entrance` was made with this signature.
    let result = unsafe {
        let entrance: extern "C" fn(*mut Vm, *mut Value, usize) -> Value =
            std::mem::transmute(std::ptr::with_exposed_provenance::<()>(entrance));
        entrance(vm, frame, address)
    };
    vm.tier.depth -= 1;
    vm.tier.stack_limit = outer_limit;
    if let Some(panic) = vm.tier.panic.take() {
        std::panic::resume_unwind(panic);
    }
    if result != DEOPTIMISED {
        vm.return_from(base, result);
    }
    result
}
