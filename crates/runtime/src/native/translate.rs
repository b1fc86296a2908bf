//! From bytecode to Cranelift's form: the order of the work, and what each instruction shares.
//!
//! Translation walks the bytecode in order, and tracks what is known of each register's type. At a
//! loop's head it has to guess, since the jump back has not been seen yet. If that jump brings a
//! wider type, or a result that was cut to 64 bits turns out to be needed whole, the guess is
//! corrected and the whole unit is translated again. Corrections only widen, so this ends.

use std::collections::BTreeMap;
use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, Function, InstBuilder};
use cranelift_codegen::isa::CallConv;
use foldhash::{HashMap, HashSet};

use super::control::keeps_values;
use super::exits::{Checkpoint, Exit, Reason};
use super::ir::{Ir, MEMORY, Word, signature};
use super::machine::Machine;
use super::merge::{Edge, Form};
use super::offsets;
use super::operands::{Held, Kind, State};
use super::profile::Site;
use super::{Place, Record, Unit, runtime};
use crate::value::bytecode::{Code, FRAME_HEADER, Op, Register};
use crate::value::{Heap, Roots, Value};
use crate::vm::{NativeMode, Vm};

/// Anything larger would take longer to compile than it is likely to run.
const MOST_REGISTERS: usize = 500;
const MOST_STEPS: usize = 4000;
const MOST_PASSES: usize = 60;

/// A function that is being translated: the unit's own, or one that is inlined.
pub(super) struct Frame {
    pub routine: usize,
    pub code: Rc<Code>,
    pub base: usize,
    pub pc: usize,
    /// The same in each pass for the same chain of calls.
    pub identity: usize,
    /// Each call from the unit's own frame down to this one was in tail position.
    pub is_tail: bool,
    /// For each instruction, its turn. Only a loop goes to an earlier one.
    pub order: Vec<usize>,
    pub pending: BTreeMap<usize, (usize, Vec<Edge>)>,
    pub headers: HashMap<usize, Block>,
}

/// What earlier passes have found out, which the next starts from.
#[derive(Default)]
struct Corrections {
    loops: HashMap<(usize, usize), Vec<Form>>,
    identities: HashMap<(usize, usize, usize), usize>,
    exact: HashSet<Place>,
}

pub(super) struct Translator<'a, 'f> {
    pub vm: &'a Vm,
    pub heap: &'a Heap,
    pub is_volatile: &'a dyn Fn(Value) -> bool,
    pub aside: usize,
    pub place: Place,
    /// Code that has not been seen to run is left to the interpreter.
    prunes: bool,
    pub ir: Ir<'f>,
    pub frame_word: Word,
    pub frames: Vec<Frame>,
    pub state: State,

    pub site: Site,
    pub checkpoint: Checkpoint,
    pub failure: Option<Block>,
    pub has_slow_path: bool,
    pub slow_path: Option<Block>,
    /// The instructions since the checkpoint that have made only the low bits of their result.
    pub low_origins: Vec<Place>,

    pub loops: &'a mut HashMap<(usize, usize), Vec<Form>>,
    identities: &'a mut HashMap<(usize, usize, usize), usize>,
    /// The instructions whose whole result has turned out to be needed.
    pub exact: &'a mut HashSet<Place>,
    pub must_restart: bool,
    pub steps: usize,
    /// How many registers the unit needs, with the frames of the functions that it calls.
    pub extent: usize,
    pub makes_calls: bool,
    pub common_exit: Option<Block>,
    pub deoptimising: [Option<Block>; 2],
    pub landings: Vec<(*const Op, Block)>,
    #[expect(clippy::vec_box)]
    pub exits: Vec<Box<Exit>>,
    pub kept: Roots,
    pub assumed: Vec<Value>,
}

pub(super) fn compile(
    vm: &Vm,
    machine: &mut Machine,
    place: Place,
    prunes: bool,
    is_volatile: &dyn Fn(Value) -> bool,
) -> Option<Unit> {
    let (code, mut corrections) = (vm.heap.routines[place.0].code(), Corrections::default());
    for _ in (0..MOST_PASSES).filter(|_| code.frame_size <= MOST_REGISTERS) {
        let mut function = Function::new();
        function.signature = signature(CallConv::Tail, 1, 1);
        let (ir, given) = Ir::new(&mut function, machine.c_convention());
        let mut translator = Translator {
            vm,
            heap: &vm.heap,
            is_volatile,
            aside: machine.aside,
            place,
            prunes: prunes || code.ops.len() > MOST_STEPS / 4,
            ir,
            frame_word: given[0],
            frames: Vec::new(),
            state: State::default(),
            site: Site::default(),
            checkpoint: Checkpoint::default(),
            failure: None,
            has_slow_path: false,
            slow_path: None,
            low_origins: Vec::new(),
            loops: &mut corrections.loops,
            identities: &mut corrections.identities,
            exact: &mut corrections.exact,
            must_restart: false,
            steps: 0,
            extent: 0,
            makes_calls: false,
            common_exit: None,
            deoptimising: [None; 2],
            landings: Vec::new(),
            exits: Vec::new(),
            kept: Roots::default(),
            assumed: Vec::new(),
        };
        translator.unit();
        let Translator { exits, kept, assumed, must_restart, steps, .. } = translator;
        if steps > MOST_STEPS {
            break;
        }
        if !must_restart {
            return Some(Unit { module: machine.define(function)?, exits, kept, assumed });
        }
    }
    None
}

/// The registers that the interpreter, a backtrace or a collection may read, given the code, the
/// base and the instruction of each frame.
pub(super) fn needed<'c>(
    heap: &Heap,
    frames: impl Iterator<Item = (&'c Code, usize, usize)>,
) -> Vec<usize> {
    let mut needed = Vec::new();
    for (code, base, pc) in frames {
        needed.retain(|&register| register < base);
        let mut registers = (*code.live_registers(heap, pc)).clone();
        registers.extend((0..FRAME_HEADER).chain(code.shown_registers(heap, pc)));
        needed.extend(registers.ones().map(|register| base + register));
    }
    needed
}

/// Reverse postorder, from `start`. An instruction that is not reached comes first.
fn order(code: &Code, start: usize) -> Vec<usize> {
    let (mut order, mut turn) = (vec![0; code.ops.len()], code.ops.len());
    let (mut is_seen, mut pending) = (vec![false; code.ops.len()], vec![(start, false)]);
    while let Some((pc, is_finished)) = pending.pop() {
        if is_finished {
            (order[pc], turn) = (turn, turn - 1);
        } else if !std::mem::replace(&mut is_seen[pc], true) {
            pending.push((pc, true));
            pending.extend((!code.op(pc).ends_flow()).then_some((pc + 1, false)));
            pending.extend(code.target(pc).map(|target| (target, false)));
        }
    }
    order
}

impl Translator<'_, '_> {
    pub fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("there is always a frame")
    }

    /// A register of the innermost frame, counted from the unit's own.
    pub fn r(&self, register: Register) -> usize {
        self.frame().base + usize::from(register)
    }

    pub fn block(&mut self) -> Block {
        self.ir.block(self.state.is_cold)
    }

    pub fn keep(&mut self, value: Value) {
        self.kept.values.extend(value.may_be_freed().then_some(value));
    }

    pub fn is_eager(&self) -> bool {
        self.vm.settings.native == NativeMode::Always
    }

    pub fn site_at(&self, routine: usize, pc: usize) -> Site {
        Record::of(self.heap, routine).map(|record| record.sites[pc]).unwrap_or_default()
    }

    pub fn needed(&self, pc: usize) -> Vec<usize> {
        let last = self.frames.len() - 1;
        let frames = self.frames.iter().enumerate();
        needed(
            self.heap,
            frames.map(|(n, it)| (&*it.code, it.base, if n == last { pc } else { it.pc })),
        )
    }

    fn unit(&mut self) {
        let (prologue, body) = (self.ir.here(), self.ir.block(false));
        let (routine, start) = self.place;
        self.ir.enter(body);
        self.state.set(0, Held { kind: Kind::Closure(routine), ..Held::STORED });
        self.function(routine, 0, start, true);
        self.finish_leaving();

        self.ir.enter(prologue);
        let slow = self.ir.block(true);
        let (top, end) = (
            self.ir.ins().iadd_imm_s(self.frame_word, 8 * self.extent as i64),
            self.ir.load_from_vm(offsets::STACK_END),
        );
        let is_full = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, top, end);
        self.go_on_unless(is_full, slow);
        if self.makes_calls {
            let (height, limit) =
                (self.ir.ins().get_stack_pointer(I64), self.ir.load_from_vm(offsets::STACK_LIMIT));
            let is_deep = self.ir.ins().icmp(IntCC::UnsignedLessThan, height, limit);
            self.go_on_unless(is_deep, slow);
            let is_wanted = self.wants_attention();
            self.go_on_unless(is_wanted, slow);
        }
        self.ir.jump(body, &[]);
        self.ir.enter(slow);
        let next = self.heap.routines[routine].code().ops[start + 1].as_ptr();
        let arguments = [self.frame_word, self.ir.address(next), self.ir.int(self.extent as i64)];
        let outcome = self.ir.call_helper(runtime::handle_interrupts as *const (), &arguments);
        self.ir.branch(outcome, self.deoptimising[0].expect("it has been made"), body);
    }

    fn go_on_unless(&mut self, condition: Word, other: Block) {
        let next = self.ir.block(false);
        self.ir.branch(condition, other, next);
        self.ir.enter(next);
    }

    pub fn wants_attention(&mut self) -> Word {
        let flag = self.ir.address(self.heap.interrupts.as_ptr());
        self.ir.ins().uload8(I64, MEMORY, flag, 0)
    }

    /// Translates a function whose frame is at `base`, from the instruction `start`.
    pub fn function(&mut self, routine: usize, base: usize, start: usize, is_tail: bool) {
        let code = self.heap.routines[routine].code().clone();
        let call = self.frames.last().map_or((0, 0, routine), |it| (it.identity, it.pc, routine));
        let count = self.identities.len();
        let identity = *self.identities.entry(call).or_insert(count + 1);
        // The last few are for the operands of a general case.
        self.extent = self.extent.max(base + code.frame_size + 8);
        let order = order(&code, start);
        let edge = Edge { block: self.ir.here(), state: std::mem::take(&mut self.state) };
        let pending = BTreeMap::from([(order[start], (start, vec![edge]))]);
        self.frames.push(Frame {
            routine,
            code,
            base,
            pc: start,
            identity,
            is_tail,
            order,
            pending,
            headers: HashMap::default(),
        });
        while let Some((_, (pc, edges))) =
            self.frame_mut().pending.pop_first().filter(|_| self.steps <= MOST_STEPS)
        {
            self.steps += 1;
            self.frame_mut().pc = pc;
            self.site = self.site_at(routine, pc);
            self.arrive(pc, edges);
            self.instruction(pc);
        }
        self.frames.pop();
    }

    fn instruction(&mut self, pc: usize) {
        let op = self.frame().code.op(pc);
        if !keeps_values(op) {
            self.state.has_one_value = false;
        }
        (self.failure, self.slow_path, self.has_slow_path) = (None, None, self.site.is_general);
        if self.holds_low_bits(pc) {
            // A failed check goes back to before they were made, so nothing since may have effects.
            if self.site.is_general || !super::words::is_repeatable(op) {
                self.give_up_low_bits();
            }
        } else {
            self.set_checkpoint();
        }
        let (before, site) = (self.state.clone(), self.site);
        self.common_case(op);
        if let Some(block) = self.slow_path.take() {
            self.ir.enter(block);
            (self.state, self.site) =
                (State { is_cold: before.is_cold || !site.is_general, ..before }, site);
            (self.failure, self.has_slow_path) = (None, false);
            self.set_checkpoint();
            self.general_case(op);
        }
    }

    /// Goes on with the next instruction.
    pub fn next(&mut self) {
        let Frame { code, pc, .. } = self.frame();
        self.go_to(pc + 1 + usize::from(code.operand(*pc).is_some()));
    }

    /// Ends a test whose outcome is known.
    pub fn decide(&mut self, is_true: bool, when: bool) {
        let Frame { code, pc, .. } = self.frame();
        self.go_to(code.target(*pc).filter(|_| is_true == when).unwrap_or(pc + 1));
    }

    /// Whether a test has been seen to run, but never with this outcome.
    fn is_unseen(&self, is_true: bool, when: bool) -> bool {
        let Frame { code, pc, routine, .. } = self.frame();
        let was_run = |is_taken: bool| {
            self.site_at(*routine, code.target(*pc).filter(|_| is_taken).unwrap_or(pc + 1)).was_run
        };
        self.site.was_run && !was_run(is_true == when) && was_run(is_true != when)
    }

    /// Ends a test on a path of its own, which is not worth much if it has never been taken.
    pub fn decide_if_seen(&mut self, is_true: bool, when: bool) {
        if self.is_unseen(is_true, when) {
            self.ir.make_cold();
            self.state.is_cold = true;
            if self.prunes {
                return self.hand_over(Reason::Unseen);
            }
        }
        self.decide(is_true, when);
    }

    /// Ends a test. If `condition` holds, the register in `lesson` has that kind.
    pub fn test(&mut self, condition: Word, when: bool, lesson: Option<(usize, Kind)>) {
        self.decide_where(condition, true, when, lesson);
        self.decide_if_seen(false, when);
    }

    /// Ends a test on the paths where `condition` holds, and goes on with the others.
    pub fn decide_where(
        &mut self,
        condition: Word,
        is_true: bool,
        when: bool,
        lesson: Option<(usize, Kind)>,
    ) {
        let (decided, rest, state) = (self.block(), self.block(), self.state.clone());
        self.ir.branch(condition, decided, rest);
        self.ir.enter(decided);
        lesson.into_iter().for_each(|(register, kind)| self.state.learn(register, kind));
        self.decide_if_seen(is_true, when);
        self.ir.enter(rest);
        self.state = state;
    }

    pub fn tell_value_count(&mut self) {
        if std::mem::take(&mut self.state.has_one_value) {
            let one = self.ir.int(1);
            self.ir.store_in_vm(one, offsets::VALUE_COUNT);
        }
    }

    /// Puts all that is needed in the frames, for a call that may collect or may not come back.
    pub fn flush(&mut self, registers: impl IntoIterator<Item = usize>) {
        if self.holds_low_bits(self.frame().pc) {
            self.give_up_low_bits();
        }
        registers.into_iter().for_each(|register| self.store_register(register));
        self.tell_value_count();
    }

    /// After such a call each value is fetched again, which is cheaper than keeping it.
    pub fn forget_words(&mut self) {
        self.state.registers.iter_mut().for_each(|held| held.word = None);
        // A collection may have dropped an argument that is no longer used.
        for frame in &self.frames {
            let live = frame.code.live_registers(self.heap, frame.pc);
            let shown = frame.code.shown_registers(self.heap, frame.pc);
            for register in shown.filter(|&register| !live.contains(register)) {
                self.state.set(frame.base + register, Held::STORED);
            }
        }
    }

    pub fn frame_address(&mut self, register: usize) -> Word {
        self.ir.ins().iadd_imm_s(self.frame_word, 8 * register as i64)
    }

    /// The address of the instruction `distance` after this one.
    pub fn op_pointer(&self, distance: usize) -> *const Op {
        self.frame().code.ops.as_ptr().wrapping_add(self.frame().pc + distance).cast()
    }

    /// Calls a helper that takes the frame and an instruction, and may collect or deoptimise.
    pub fn call_out(&mut self, helper: *const (), distance: usize, arguments: &[Word]) -> Word {
        self.flush(self.needed(self.frame().pc));
        self.makes_calls = true;
        let place =
            [self.frame_address(self.frame().base), self.ir.address(self.op_pointer(distance))];
        let result = self.ir.call_helper(helper, &[&place, arguments].concat());
        let deoptimising = self.after_deoptimising();
        self.unless_deoptimised(result, deoptimising);
        self.forget_words();
        result
    }

    /// Has the interpreter run the instruction.
    pub fn step(&mut self) {
        let distance = self.call_out(runtime::step as *const (), 0, &[]);
        let Frame { code, pc, base, .. } = self.frame();
        let (is_test, base) = (code.target(*pc).is_some(), *base);
        for register in code.effects(self.heap, *pc).writes.into_iter().flatten() {
            self.state.set(base + register, Held::STORED);
        }
        if is_test { self.test(distance, true, None) } else { self.next() }
    }
}
