//! The native tier: hot functions and loops become machine code, by way of Cranelift.
//!
//! Machine code does only what its profile has led it to expect, and guards check that. When one
//! fails, the code deoptimises: it writes its values to the VM's frames and returns
//! [`DEOPTIMISED`], as does each of its callers. The interpreter carries on with the same frames, so
//! errors, backtraces and collections need no second implementation.

mod arrays;
mod calls;
mod conditions;
mod control;
mod data;
mod exits;
mod floats;
mod intrinsics;
mod ir;
mod machine;
mod merge;
mod methods;
mod numbers;
mod offsets;
mod operands;
mod profile;
mod runtime;
mod translate;
mod words;

use std::any::Any;

use foldhash::HashMap;

use self::exits::Exit;
pub use self::intrinsics::INTRINSICS;
use self::machine::{Machine, Module};
use self::profile::Site;
use crate::value::bytecode::{Entry, Op};
use crate::value::{Error, Heap, Result, Roots, Value};
use crate::vm::{NativeMode, Position, Vm};

/// What machine code returns when the interpreter is to go on. No value has these bits.
const DEOPTIMISED: i64 = 41;

/// Compiling an instruction takes about as long as interpreting it this many times. A debug build
/// is sooner, so that short tests reach machine code.
const HOT: u16 = if cfg!(debug_assertions) { 4000 } else { 16_000 };
/// Machine code runs a builtin no faster, so a function that calls one this often waits longer.
const INSTRUCTIONS_PER_BUILTIN: usize = 40;
const HOTTER: u16 = 4 * HOT;
/// A warm function is watched for this many instructions, in spells with a pause after each.
const WATCHED: usize = 4000;
const SPELL: usize = 1000;
const PAUSE: u16 = 20;
/// How many instructions are watched after machine code has met something new.
const AFTERMATH: usize = 200;
/// How often that may happen before the code is made again. It doubles each time.
const PATIENCE: u32 = 40;

/// Lets `vm` compile, unless its settings or this processor rule that out.
pub fn install(vm: &mut Vm) {
    let is_supported = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
    vm.heap.modes.countdown = match vm.settings.native {
        NativeMode::Auto if is_supported => Some(HOT),
        NativeMode::Always if is_supported => Some(0),
        _ => None,
    };
    vm.hooks.on_heat = on_heat;
}

/// What the tier keeps for a whole interpreter.
#[derive(Default)]
pub(crate) struct Tier {
    /// It is made when something is first compiled.
    compiler: Option<Box<Compiler>>,
    /// The address of the way into machine code, and how often it is being taken at once.
    entrance: usize,
    depth: usize,
    /// How far machine code may use the machine's stack.
    stack_limit: usize,
    /// Why machine code is deoptimising: an error, a throw that has landed, or a failed guard
    /// in the unit that begins at this routine and instruction.
    failure: Option<Error>,
    has_landed: bool,
    failed_unit: Option<(usize, usize)>,
    /// A panic that was caught under machine code, to go on when that has returned.
    panic: Option<Box<dyn Any + Send>>,
}

struct Compiler {
    /// `None` if the system refuses executable memory.
    machine: Option<Machine>,
    /// Units that are no longer entered, but may have yet to return.
    retired: Vec<Unit>,
}

/// Machine code that begins at one `Heat` instruction.
struct Unit {
    module: Module,
    /// The code refers to these by address.
    #[expect(clippy::vec_box)]
    exits: Vec<Box<Exit>>,
    kept: Roots,
    /// The functions and classes that it takes to stay as they are.
    assumed: Vec<Value>,
}

/// The state of one `Heat` instruction.
#[derive(Default)]
struct Start {
    unit: Option<Unit>,
    watched: usize,
    has_waited: bool,
    compilations: u32,
    guard_failures: u32,
}

/// What the tier keeps for one function.
pub(crate) struct Record {
    sites: Vec<Site>,
    starts: HashMap<usize, Start>,
}

impl Record {
    pub fn trace(&self, work: &mut Roots) {
        for unit in self.starts.values().filter_map(|start| start.unit.as_ref()) {
            work.values.extend(&unit.kept.values);
            work.routines.extend(&unit.kept.routines);
        }
    }

    pub fn bytes(&self) -> usize {
        let units = self.starts.values().filter_map(|start| start.unit.as_ref());
        size_of_val(&self.sites[..]) + units.map(|unit| unit.module.bytes()).sum::<usize>()
    }

    fn of(heap: &Heap, routine: usize) -> Option<&Record> {
        heap.routines[routine].native.as_deref()
    }

    fn leans_on_builtins(&self) -> bool {
        let count = |test: fn(&&Site) -> bool| self.sites.iter().filter(test).count();
        count(|site| site.calls_builtin) * INSTRUCTIONS_PER_BUILTIN > count(|site| site.was_run)
    }

    fn change(heap: &mut Heap, routine: usize) -> &mut Record {
        let routine = heap.routines.change(routine);
        let length = routine.code().ops.len();
        let new = || Record { sites: vec![Site::default(); length], starts: HashMap::default() };
        routine.native.get_or_insert_with(|| Box::new(new()))
    }
}

impl Heap {
    fn set_interpreter_entry(&mut self, address: usize) {
        self.modes.interpreter_entry = address;
        self.routines.slots.iter_mut().for_each(|slot| slot.item.machine_code = address);
    }

    /// What a call of a closure of this routine enters, if that is settled.
    fn current_entry(&self, routine: usize) -> Option<Entry> {
        let entry = self.routines[routine].entry;
        (!self.routines[entry.routine()? as usize].is_stale).then_some(entry)
    }
}

impl Vm {
    /// The routine of a frame, and the index of the instruction before its next.
    #[inline]
    fn place(&self, position: Position) -> (usize, usize) {
        let routine = self.stack[position.base + 2].slot();
        let start = self.heap.routines[routine].code().ops.as_ptr().addr();
        (routine, (position.next.addr() - start) / size_of::<Op>() - 1)
    }
}

/// An instruction: the number of its routine, and its index there.
type Place = (usize, usize);

// This and `compile` have large frames, which each level of a deep recursion must not carry.
#[inline(never)]
fn compiler(vm: &mut Vm) -> &mut Compiler {
    vm.tier.compiler.get_or_insert_with(|| {
        let machine = Machine::new();
        vm.heap.set_interpreter_entry(machine.as_ref().map_or(0, |machine| machine.interpreter));
        Box::new(Compiler { machine, retired: Vec::new() })
    })
}

fn start(vm: &mut Vm, (routine, pc): Place) -> &mut Start {
    Record::change(&mut vm.heap, routine).starts.entry(pc).or_default()
}

fn set_countdown(vm: &Vm, (routine, pc): Place, countdown: u16) {
    vm.heap.routines[routine].code().ops[pc].set(Op::Heat { countdown });
}

/// The interpreter has just passed a `Heat` whose countdown has ended.
fn on_heat(vm: &mut Vm) -> Result<()> {
    let place = vm.place(vm.position);
    if let Some(address) = compiled(vm, place) {
        let steps = run(vm, address)?;
        return if steps == 0 { Ok(()) } else { watch(vm, steps) };
    }
    if start(vm, place).watched >= SPELL
        && !std::mem::replace(&mut start(vm, place).has_waited, true)
        && Record::change(&mut vm.heap, place.0).leans_on_builtins()
    {
        set_countdown(vm, place, HOTTER);
        return Ok(());
    }
    if vm.settings.native == NativeMode::Always || start(vm, place).watched >= WATCHED {
        compile(vm, place);
        let Some(address) = compiled(vm, place) else { return Ok(()) };
        return run(vm, address).and_then(|steps| watch(vm, steps));
    }
    set_countdown(vm, place, PAUSE);
    // The function may be gone by the end of the spell, so the spell is counted first.
    let length = vm.heap.routines[place.0].code().ops.len();
    start(vm, place).watched +=
        if vm.is_called_from_rust() { SPELL.min(4 * length + 40) } else { SPELL };
    watch(vm, SPELL)
}

/// The address of the machine code for a place, if it has any that still holds.
#[inline]
fn compiled(vm: &mut Vm, (routine, pc): Place) -> Option<usize> {
    if !vm.heap.assumptions.broken.is_empty() {
        drop_outdated(vm);
    }
    if pc == 0 {
        let address = vm.heap.routines[routine].machine_code;
        return (address != vm.heap.modes.interpreter_entry).then_some(address);
    }
    Some(Record::of(&vm.heap, routine)?.starts.get(&pc)?.unit.as_ref()?.module.address)
}

/// Runs machine code for the running frame. Returns how many instructions should be watched.
#[inline]
fn run(vm: &mut Vm, address: usize) -> Result<usize> {
    let result = machine::enter(vm, address);
    if result.bits() != DEOPTIMISED {
        return Ok(0);
    }
    vm.tier.has_landed = false;
    let failed_unit = vm.tier.failed_unit.take();
    if let Some(error) = vm.tier.failure.take() {
        return Err(error);
    }
    let Some(place) = failed_unit else { return Ok(0) };
    let patience = if vm.settings.native == NativeMode::Always { 2 } else { PATIENCE };
    let start = start(vm, place);
    start.guard_failures += 1;
    // The limit doubles with each compilation, so code whose types never settle is soon left alone.
    if start.guard_failures >> start.compilations.min(20) >= patience / 2 {
        retire(vm, place, 0);
    }
    Ok(AFTERMATH)
}

/// Interprets up to `steps` instructions one at a time, and notes what each of them meets.
fn watch(vm: &mut Vm, mut steps: usize) -> Result<()> {
    while steps > 0 && !vm.is_at_exit() && vm.hooks.observer.is_none() {
        steps -= 1;
        let place = vm.place(vm.position.jumped(1));
        if let Op::Heat { .. } = vm.heap.routines[place.0].code().op(place.1) {
            Record::change(&mut vm.heap, place.0).sites[place.1].was_run = true;
            vm.position = vm.position.jumped(1);
            if let Some(address) = compiled(vm, place) {
                // Watching must end, though a guard may fail at every turn.
                run(vm, address)?;
            }
        } else {
            profile::observe_step(vm, place)?;
        }
    }
    Ok(())
}

#[inline(never)]
fn compile(vm: &mut Vm, place: Place) {
    if vm.tier.depth == 0 {
        compiler(vm).retired.clear();
    }
    let is_eager = vm.settings.native == NativeMode::Always;
    let prunes = !is_eager && start(vm, place).compilations == 0;
    let unit = compiler(vm).machine.take().and_then(|mut machine| {
        let is_volatile = |name| vm.heap.assumptions.is_volatile(name);
        let unit = translate::compile(vm, &mut machine, place, prunes, &is_volatile);
        compiler(vm).machine = Some(machine);
        unit
    });
    let Some(unit) = unit else {
        let start = start(vm, place);
        (start.watched, start.compilations) = (0, start.compilations + 1);
        return set_countdown(vm, place, u16::MAX);
    };
    vm.heap.charge(unit.module.bytes());
    unit.assumed.iter().for_each(|&subject| vm.heap.assumptions.note_machine_code(subject));
    if place.1 == 0 {
        vm.heap.routines.change(place.0).machine_code = unit.module.address;
    }
    set_countdown(vm, place, 0);
    let start = start(vm, place);
    (start.unit, start.guard_failures, start.compilations) =
        (Some(unit), 0, start.compilations + 1);
}

/// Stops entering the code for a place. An instruction whose guard failed, though its profile has
/// nothing new to say, gets the general path from now on.
fn retire(vm: &mut Vm, place: Place, countdown: u16) {
    let Some(unit) = start(vm, place).unit.take() else { return };
    for exit in unit.exits.iter().filter(|exit| exit.was_taken.get()) {
        let site = &mut Record::change(&mut vm.heap, exit.cause.0).sites[exit.cause.1];
        site.is_general |= *site == exit.expected;
    }
    if place.1 == 0 {
        vm.heap.routines.change(place.0).machine_code = vm.heap.modes.interpreter_entry;
    }
    set_countdown(vm, place, countdown);
    vm.heap.assumptions.epoch += 1;
    compiler(vm).retired.push(unit);
}

/// Retires the code that assumed a definition which has changed.
#[cold]
fn drop_outdated(vm: &mut Vm) {
    let broken = std::mem::take(&mut vm.heap.assumptions.broken);
    let is_outdated = |unit: &Unit| broken.iter().any(|it| unit.assumed.contains(it));
    let records = vm.heap.routines.items().filter_map(|(n, _)| Some((n, Record::of(&vm.heap, n)?)));
    let outdated = records.flat_map(|(routine, record)| {
        let starts =
            record.starts.iter().filter(|(_, it)| it.unit.as_ref().is_some_and(is_outdated));
        starts.map(move |(&pc, _)| (routine, pc))
    });
    for place in outdated.collect::<Vec<_>>() {
        retire(vm, place, vm.heap.modes.countdown.unwrap_or(HOT));
    }
}

#[inline(always)]
pub(crate) fn catching(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result) -> Value {
    Value::from_bits(runtime::catching(vm, |vm| match body(vm) {
        Ok(value) => value.bits(),
        Err(error) => {
            vm.tier.failure = Some(error);
            DEOPTIMISED
        }
    }))
}
