//! When to watch, compile and retire.
//!
//! Each function and loop begins with a `Heat`, which counts down. At zero the instructions from
//! there are watched for a while, and then compiled into a *unit*: the whole function, or just that
//! loop. An outer loop gets a unit of its own when it is hot too. A unit whose guards fail too
//! often is retired, and is compiled again with what has been learnt.

use foldhash::HashMap;

use super::deoptimise::SideExit;
use super::machine::{self, Machine, Module};
use super::profile::{self, Profile};
use super::ssa::Reason;
use super::{DEOPTIMISED, Point, build, lower, passes};
use crate::value::bytecode::Op;
use crate::value::{Heap, Result, Roots, Value};
use crate::vm::{NativeMode, Position, Vm};

/// Compiling an instruction takes about as long as interpreting it this many times. A debug build
/// is sooner, so that short tests reach machine code.
const HOT: u16 = if cfg!(debug_assertions) { 4000 } else { 24_000 };
/// A warm function is watched for this many instructions, in spells with a pause after each.
const WATCHED: usize = 4000;
const SPELL: usize = 1000;
const PAUSE: u16 = 20;
/// After a guard has failed, instructions are watched until so many in a row meet nothing new.
const AFTERMATH: usize = 48;
/// A loop is short if it turns no more often than this in an average call of its function.
const SHORT_LOOP: u16 = 16;
/// How often guards may fail before a first unit is retired.
const PATIENCE: u32 = 40;
/// After a first unit is retired, its start must heat up again by this fraction of `HOT`.
const RETIRED_WAIT_DIVISOR: u16 = 3;
/// This many of the units for one start leave out the code that has never run.
const PRUNED_COMPILATIONS: u32 = 2;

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

/// Machine code that begins at one `Heat`.
pub(super) struct Unit {
    module: Module,
    /// The code refers to these by address.
    #[expect(clippy::vec_box)]
    exits: Vec<Box<SideExit>>,
    kept: Roots,
    /// The subjects of its assumptions.
    assumed: Vec<Value>,
}

/// The state of one `Heat`.
#[derive(Default)]
struct Start {
    unit: Option<Unit>,
    watched: usize,
    compilations: u32,
    guard_failures: u32,
    has_deferred: bool,
}

/// What the tier keeps for one function.
pub(crate) struct Record {
    pub(super) profiles: Vec<Profile>,
    starts: HashMap<usize, Start>,
}

impl Record {
    fn units(&self) -> impl Iterator<Item = (usize, &Unit)> {
        self.starts.iter().filter_map(|(&pc, start)| Some((pc, start.unit.as_ref()?)))
    }

    pub fn trace(&self, work: &mut Roots) {
        for (_, unit) in self.units() {
            work.values.extend(&unit.kept.values);
            work.routines.extend(&unit.kept.routines);
        }
    }

    pub fn bytes(&self) -> usize {
        let code: usize = self.units().map(|(_, unit)| unit.module.bytes()).sum();
        size_of_val(&self.profiles[..]) + code
    }

    pub(super) fn of(heap: &Heap, routine: usize) -> Option<&Record> {
        heap.routines[routine].native.as_deref()
    }

    pub(super) fn change(heap: &mut Heap, routine: usize) -> &mut Record {
        let routine = heap.routines.change(routine);
        let length = routine.code().ops.len();
        routine.native.get_or_insert_with(|| {
            let profiles = vec![Profile::default(); length];
            Box::new(Record { profiles, starts: HashMap::default() })
        })
    }
}

/// The instruction that a frame has just fetched.
#[inline]
fn point_of(vm: &Vm, position: Position) -> Point {
    let routine = vm.routine_of_frame(position.base);
    let first = vm.heap.routines[routine].code().ops.as_ptr().addr();
    Point { routine, pc: (position.next.addr() - first) / size_of::<Op>() - 1 }
}

fn start(vm: &mut Vm, point: Point) -> &mut Start {
    Record::change(&mut vm.heap, point.routine).starts.entry(point.pc).or_default()
}

fn set_countdown(vm: &Vm, point: Point, countdown: u16) {
    vm.heap.routines[point.routine].code().ops[point.pc].set(Op::Heat { countdown });
}

/// The interpreter has just passed a `Heat` whose countdown has ended.
fn on_heat(vm: &mut Vm) -> Result<()> {
    let point = point_of(vm, vm.position);
    if let Some(address) = compiled(vm, point) {
        return run_and_watch(vm, address);
    }
    if vm.settings.native == NativeMode::Always || start(vm, point).watched >= WATCHED {
        compile(vm, point);
        return compiled(vm, point).map_or(Ok(()), |address| run_and_watch(vm, address));
    }
    if defers_to_function(vm, point) {
        return Ok(());
    }
    set_countdown(vm, point, PAUSE);
    // The function may be gone by the end of the spell, so the spell is counted first. One that
    // Rust called ends when that call returns.
    let length = vm.heap.routines[point.routine].code().ops.len();
    let expected = if vm.is_called_from_rust() { SPELL.min(4 * length + 40) } else { SPELL };
    start(vm, point).watched += expected;
    watch(vm, SPELL)
}

/// A short loop would lose its gain to the cost of entering it, and its function will soon be hot
/// too. So the first time that such a loop is hot, the function is compiled in its place.
fn defers_to_function(vm: &mut Vm, point: Point) -> bool {
    let function = Point { pc: 0, ..point };
    let Op::Heat { countdown } = vm.heap.routines[point.routine].code().op(0) else { return false };
    let is_short = point != function && countdown <= HOT - HOT / SHORT_LOOP;
    if !is_short || std::mem::replace(&mut start(vm, point).has_deferred, true) {
        return false;
    }
    set_countdown(vm, function, 0);
    set_countdown(vm, point, HOT);
    true
}

/// The address of the machine code for a `Heat`, if it has any that still holds.
#[inline]
fn compiled(vm: &mut Vm, Point { routine, pc }: Point) -> Option<usize> {
    if !vm.heap.assumptions.broken.is_empty() {
        retire_outdated(vm);
    }
    if pc == 0 {
        let address = vm.heap.routines[routine].machine_code;
        return (address != vm.heap.modes.interpreter_entry).then_some(address);
    }
    Some(Record::of(&vm.heap, routine)?.starts.get(&pc)?.unit.as_ref()?.module.address)
}

#[inline]
fn run_and_watch(vm: &mut Vm, address: usize) -> Result<()> {
    let has_failed_guard = run(vm, address)?;
    if has_failed_guard { watch(vm, AFTERMATH) } else { Ok(()) }
}

/// Runs machine code for the running frame, and says whether a guard ended it.
#[inline]
fn run(vm: &mut Vm, address: usize) -> Result<bool> {
    if machine::enter(vm, address) != DEOPTIMISED {
        return Ok(false);
    }
    vm.tier.landing = Position::default();
    let failed_unit = vm.tier.failed_unit.take();
    if let Some(error) = vm.tier.failure.take() {
        return Err(error);
    }
    let Some(point) = failed_unit else { return Ok(false) };
    let patience = if vm.settings.native == NativeMode::Always { 2 } else { PATIENCE };
    let start = start(vm, point);
    start.guard_failures += 1;
    // The limit doubles with each compilation, so code whose types never settle is soon left alone.
    if start.guard_failures >= patience << start.compilations.saturating_sub(1).min(20) {
        // The next unit has to earn its cost too, so code that keeps changing waits ever longer.
        let compilations = u16::try_from(start.compilations).unwrap_or(u16::MAX);
        let wait = vm.heap.modes.countdown.unwrap_or(HOT) / RETIRED_WAIT_DIVISOR;
        retire(vm, point, wait.saturating_mul(compilations));
    }
    Ok(true)
}

/// Interprets a spell of instructions one at a time, and notes what each of them meets. It stops
/// early once `most_quiet` in a row have met nothing new.
fn watch(vm: &mut Vm, most_quiet: usize) -> Result<()> {
    let mut quiet = 0;
    for _ in 0..SPELL {
        if quiet == most_quiet || vm.is_at_exit() || vm.hooks.observer.is_some() {
            break;
        }
        quiet += 1;
        let point = point_of(vm, vm.position.jumped(1));
        if let Op::Heat { .. } = vm.heap.routines[point.routine].code().op(point.pc) {
            Record::change(&mut vm.heap, point.routine).profiles[point.pc].was_run = true;
            vm.position = vm.position.jumped(1);
            if let Some(address) = compiled(vm, point) {
                // Watching must end, though a guard may fail at every turn.
                run(vm, address)?;
            }
        } else if profile::observe_step(vm, point)? {
            quiet = 0;
        }
    }
    Ok(())
}

// This has a large frame, which each level of a deep recursion must not carry.
#[inline(never)]
fn compile(vm: &mut Vm, point: Point) {
    if vm.tier.depth == 0 {
        vm.tier.retired.clear();
    }
    let is_eager = vm.settings.native == NativeMode::Always;
    let prunes = !is_eager && start(vm, point).compilations < PRUNED_COMPILATIONS;
    start(vm, point).compilations += 1;
    let mut machine = vm.tier.machine.take().or_else(|| new_machine(&mut vm.heap));
    let unit = machine.as_mut().and_then(|machine| make_unit(vm, machine, point, prunes));
    vm.tier.machine = machine;
    let Some(unit) = unit else {
        start(vm, point).watched = 0;
        return set_countdown(vm, point, u16::MAX);
    };
    vm.heap.charge(unit.module.bytes());
    unit.assumed.iter().for_each(|&subject| vm.heap.assumptions.note_machine_code(subject));
    if point.pc == 0 {
        vm.heap.routines.change(point.routine).machine_code = unit.module.address;
    }
    set_countdown(vm, point, 0);
    let start = start(vm, point);
    start.unit = Some(unit);
    start.guard_failures = 0;
}

fn new_machine(heap: &mut Heap) -> Option<Box<Machine>> {
    let machine = Machine::new()?;
    heap.modes.interpreter_entry = machine.interpreter;
    heap.routines.slots.iter_mut().for_each(|slot| slot.item.machine_code = machine.interpreter);
    Some(Box::new(machine))
}

/// `None` if the code is too large.
fn make_unit(vm: &Vm, machine: &mut Machine, point: Point, prunes: bool) -> Option<Unit> {
    let mut built = build::build(vm, point, prunes)?;
    passes::run(&mut built.graph, &vm.heap, None);
    let (function, exits) = lower::lower(vm, machine, &built, point)?;
    let module = machine.define(function)?;
    Some(Unit { module, exits, kept: built.kept, assumed: built.assumed })
}

/// Stops entering a unit. Where one of its guards failed though the profile has nothing new to
/// say, the next unit is more careful.
fn retire(vm: &mut Vm, point: Point, countdown: u16) {
    let Some(unit) = start(vm, point).unit.take() else { return };
    for exit in unit.exits.iter().filter(|exit| exit.was_taken.get()) {
        let profile = &mut Record::change(&mut vm.heap, exit.cause.routine).profiles[exit.cause.pc];
        if profile.version == exit.profile_version {
            profile.is_general |= exit.reason == Reason::FailedGuard;
            profile.is_pinned |= exit.reason == Reason::MovedGuard;
        }
    }
    if point.pc == 0 {
        vm.heap.routines.change(point.routine).machine_code = vm.heap.modes.interpreter_entry;
    }
    set_countdown(vm, point, countdown);
    vm.leave_machine_code();
    vm.tier.retired.push(unit);
}

/// Retires the units that assumed a definition which has changed.
#[cold]
fn retire_outdated(vm: &mut Vm) {
    let broken = std::mem::take(&mut vm.heap.assumptions.broken);
    let mut outdated = Vec::new();
    for (routine, item) in vm.heap.routines.items() {
        for (pc, unit) in item.native.iter().flat_map(|record| record.units()) {
            if broken.iter().any(|subject| unit.assumed.contains(subject)) {
                outdated.push(Point { routine, pc });
            }
        }
    }
    for point in outdated {
        retire(vm, point, vm.heap.modes.countdown.unwrap_or(HOT));
    }
}
