//! From bytecode to SSA form.
//!
//! The builder takes a function's instructions in reverse postorder, and keeps the node that each
//! register holds on the path in hand. Paths that meet get phis. A loop's header gets one for each
//! register that the loop assigns, so nothing is visited twice. A call that is inlined builds the
//! callee in the same way, with its registers where its frame would be.
//!
//! Each instruction gets the cases that its profile has seen, behind guards. The builder is
//! generous with those: the passes remove the ones that repeat.

mod arrays;
mod bytes;
mod calls;
mod characters;
mod checks;
mod control;
mod dynamic;
mod floats;
mod functions;
mod inlining;
mod lists;
mod methods;
mod numbers;
mod objects;
mod paths;
mod standard;
mod tables;
mod variables;
mod words;

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use self::checks::SlowPath;
use self::paths::{LoopHeader, Path};
pub use self::standard::INTRINSICS;
use super::Point;
use super::cfg::{Cfg, Successors};
use super::profile::{Profile, Seen};
use super::ssa::{
    Block, Extent, Field, Graph, Instruction, IntOp, Node, Opcode, Sorts, Type, Values,
};
use crate::value::bytecode::{Code, Op, Register};
use crate::value::{Header, Heap, Roots, Value};
use crate::vm::Vm;

/// Anything larger would take longer to compile than it is likely to run.
const MOST_REGISTERS: usize = 500;
const MOST_STEPS: usize = 4000;

pub(super) struct Built {
    pub graph: Graph,
    /// How many slots the unit needs, with the frames that it opens.
    pub extent: usize,
    /// What the code refers to, and the subjects of its assumptions.
    pub kept: Roots,
    pub assumed: Vec<Value>,
}

/// A function that is being built: the unit's own, or one that is inlined.
struct Activation {
    routine: usize,
    code: Rc<Code>,
    base: usize,
    pc: usize,
    closure: Node,
    /// Each call from the unit's own frame down to this one was in tail position.
    is_tail: bool,
    /// The part of its code that belongs to the unit.
    flow: Cfg,
    /// The paths that wait at later instructions, by the rank of each.
    pending: BTreeMap<usize, Vec<Path>>,
    headers: HashMap<usize, LoopHeader>,
}

/// A value, and what it is expected to be.
#[derive(Clone, Copy)]
struct Operand {
    node: Node,
    seen: Seen,
}

struct Builder<'a> {
    vm: &'a Vm,
    heap: &'a Heap,
    graph: Graph,
    start: Point,
    /// Code that has not been seen to run is left to the interpreter.
    prunes: bool,
    activations: Vec<Activation>,
    path: Path,
    /// The block of every dead path.
    nowhere: Block,
    slow_path: SlowPath,
    /// For each `Catch` and `Protect`, where a call under it goes if it deoptimises.
    catchers: HashMap<usize, Block>,
    /// The lowest 64 bits of each result of `Exact`.
    low_bits: HashMap<Node, Node>,
    steps: usize,
    extent: usize,
    kept: Roots,
    assumed: Vec<Value>,
}

/// The unit that begins at `start`, unless it is too large.
pub(super) fn build(vm: &Vm, start: Point, prunes: bool) -> Option<Built> {
    let code = vm.heap.routines[start.routine].code();
    if code.frame_size > MOST_REGISTERS {
        return None;
    }
    let mut graph = Graph::default();
    let [entry, nowhere] = [false; 2].map(|is_cold| graph.new_block(is_cold));
    let mut builder = Builder {
        vm,
        heap: &vm.heap,
        graph,
        start,
        prunes: prunes || code.ops.len() > MOST_STEPS / 4,
        activations: Vec::new(),
        path: Path::new(entry),
        nowhere,
        slow_path: SlowPath::default(),
        catchers: HashMap::default(),
        low_bits: HashMap::default(),
        steps: 0,
        extent: 0,
        kept: Roots::default(),
        assumed: Vec::new(),
    };
    let closure = builder.emit(Opcode::Slot(0), &[], Sorts::CLOSURE);
    builder.activate(start, 0, closure, true);
    builder.reload_registers(start.pc);
    builder.build_activation();
    let Builder { graph, extent, kept, assumed, steps, .. } = builder;
    (steps <= MOST_STEPS).then_some(Built { graph, extent, kept, assumed })
}

impl Builder<'_> {
    fn active(&self) -> &Activation {
        self.activations.last().expect("there is always an activation")
    }

    fn active_mut(&mut self) -> &mut Activation {
        self.activations.last_mut().expect("there is always an activation")
    }

    fn point(&self) -> Point {
        Point { routine: self.active().routine, pc: self.active().pc }
    }

    fn op(&self) -> Op {
        self.active().code.op(self.active().pc)
    }

    fn profile(&self) -> Profile {
        Profile::at(self.heap, self.point()).copied().unwrap_or_default()
    }

    fn was_run(&self, pc: usize) -> bool {
        Profile::at(self.heap, Point { pc, ..self.point() }).is_some_and(|it| it.was_run)
    }

    /// The control flow of a function from `start`. From a loop's `Heat`, only that loop's.
    fn flow(&self, start: Point) -> Cfg {
        let code = self.heap.routines[start.routine].code();
        let guards = &code.liveness(self.heap).guards;
        let successors = |pc: usize| {
            let mut successors = Successors::new();
            if !code.op(pc).ends_flow() {
                successors.push(pc + 1);
            }
            successors.extend(code.target(pc));
            // Any instruction may end in a throw to its guard's landing.
            successors.extend(guards[pc].and_then(|guard| code.target(guard as usize)));
            if self.may_repeat(Point { pc, ..start }) {
                successors.push(0);
            }
            successors
        };
        let whole = Cfg::new(code.ops.len(), 0, successors);
        if start.pc == 0 {
            return whole;
        }
        let region = whole.innermost_loop(start.pc);
        let is_inside = |pc: &usize| region.is_none_or(|region| region.body.contains(*pc));
        Cfg::new(code.ops.len(), start.pc, |pc| {
            successors(pc).into_iter().filter(is_inside).collect()
        })
    }

    /// Begins on a function whose frame is at `base`.
    fn activate(&mut self, start: Point, base: usize, closure: Node, is_tail: bool) {
        let code = self.heap.routines[start.routine].code().clone();
        self.extent = self.extent.max(base + code.frame_size);
        self.activations.push(Activation {
            routine: start.routine,
            code,
            base,
            pc: start.pc,
            closure,
            is_tail,
            flow: self.flow(start),
            pending: BTreeMap::new(),
            headers: HashMap::default(),
        });
    }

    /// Builds the innermost function from the path in hand, and ends its activation.
    fn build_activation(&mut self) {
        let path = self.take_path();
        self.active_mut().pending.insert(0, vec![path]);
        while self.steps <= MOST_STEPS
            && let Some((rank, paths)) = self.active_mut().pending.pop_first()
        {
            self.steps += 1;
            let active = self.active_mut();
            active.pc = active.flow.order[rank];
            self.arrive(paths);
            let op = self.op();
            self.with_slow_path(|this| this.common_case(op), |this| this.general_case(op));
        }
        self.activations.pop();
    }

    /// The slot of a register of the innermost frame.
    fn slot(&self, register: Register) -> usize {
        self.active().base + usize::from(register)
    }

    fn get(&mut self, slot: usize) -> Node {
        if slot == 0 {
            return self.activations[0].closure;
        }
        // A register that is read has been written, except on a path that cannot be reached.
        self.path.registers.get(slot).copied().flatten().unwrap_or_else(|| self.fixnum_constant(0))
    }

    fn set(&mut self, slot: usize, node: Node) {
        if slot >= self.path.registers.len() {
            self.path.registers.resize(slot + 1, None);
        }
        self.path.registers[slot] = Some(node);
    }

    /// The registers that the instruction reads, each with its profile.
    fn operands(&mut self) -> Vec<Operand> {
        let Activation { code, base, pc, .. } = self.active();
        let (reads, base) = (code.effects(self.heap, *pc).reads, *base);
        let seen = self.profile().operands.into_iter().chain(std::iter::repeat(Seen::default()));
        let registers = reads.into_iter().flatten().zip(seen);
        registers
            .map(|(register, seen)| {
                let node = self.get(base + register);
                self.operand(node, seen)
            })
            .collect()
    }

    /// What is known of a node overrules its profile, which all callers of a function share.
    fn operand(&self, node: Node, mut seen: Seen) -> Operand {
        let instruction = &self.graph[node];
        let known = instruction.r#type.sorts;
        if let Some(value) = self.graph.value(node) {
            seen = Seen::default();
            seen.note(self.heap, value);
        } else if let Some(header) = self.allocated_header(node) {
            let identities = [Some(header.without_length().0), None, None];
            seen = Seen { sorts: known, identities, ..Seen::default() };
        } else if seen.sorts.intersects(known) && instruction.opcode != Opcode::Box {
            seen.sorts &= known;
        } else {
            // With no profile, a fixnum is the best guess.
            let is_unknown = seen.sorts.is_empty() && known.contains(Sorts::BOUND);
            seen.sorts = if is_unknown { Sorts::FIXNUM } else { known };
        }
        Operand { node, seen }
    }

    fn constant_operand(&mut self, value: Value) -> Operand {
        let node = self.constant(value);
        self.operand(node, Seen::default())
    }

    /// The header that an object was made with in this unit.
    fn allocated_header(&self, node: Node) -> Option<Header> {
        let instruction = &self.graph[node];
        let is_object = matches!(instruction.opcode, Opcode::Allocate(_))
            && !instruction.r#type.is(Sorts::CONS);
        let bits = self.graph.bits(*instruction.operands.first().filter(|_| is_object)?)?;
        Some(Header(Value::from_bits(bits)))
    }

    fn emit_instruction(&mut self, mut instruction: Instruction) -> Node {
        if let Some(simpler) = self.graph.fold(self.heap, &mut instruction) {
            return simpler;
        }
        if instruction.opcode.effects().writes != Extent::Nothing {
            self.path.checkpoint = None;
        }
        self.graph.append(self.path.block, instruction)
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Node], r#type: impl Into<Type>) -> Node {
        self.emit_instruction(Instruction::new(opcode, operands, r#type))
    }

    fn keep(&mut self, value: Value) {
        if value.may_be_freed() {
            self.kept.values.push(value);
        }
    }

    /// Takes a name, a class or a routine to stay as it is, unless it keeps changing.
    fn assume(&mut self, subject: Value) -> bool {
        let is_steady = !self.heap.assumptions.is_volatile(subject);
        if is_steady {
            self.keep(subject);
            self.assumed.push(subject);
        }
        is_steady
    }

    fn constant(&mut self, value: Value) -> Node {
        self.keep(value);
        self.graph.constant_value(self.heap, value)
    }

    fn fixnum_constant(&mut self, n: i64) -> Node {
        self.constant(Value::fixnum(n))
    }

    fn raw(&mut self, n: i64) -> Node {
        self.graph.constant(Sorts::RAW_INTEGER, n)
    }

    fn opaque(&mut self, bits: i64) -> Node {
        self.graph.floating(Opcode::Opaque(bits), Type::new(Sorts::RAW_INTEGER, bits, bits))
    }

    fn pointer<T>(&mut self, pointer: *const T) -> Node {
        self.opaque(pointer.expose_provenance() as i64)
    }

    fn frame_address(&mut self, slot: usize) -> Node {
        self.graph.floating(Opcode::FrameAddress(slot), Sorts::RAW_INTEGER)
    }

    /// The address of the instruction `distance` after this one.
    fn op_pointer(&self, distance: usize) -> *const Op {
        self.active().code.ops.as_ptr().wrapping_add(self.active().pc + distance).cast()
    }

    /// Arithmetic that gives a raw integer.
    fn raw_op(&mut self, op: IntOp, a: Node, b: Node) -> Node {
        self.emit(Opcode::Int(op), &[a, b], Sorts::RAW_INTEGER)
    }

    fn raw_op_with(&mut self, op: IntOp, a: Node, constant: i64) -> Node {
        let constant = self.raw(constant);
        self.raw_op(op, a, constant)
    }

    /// Arithmetic that gives a fixnum.
    fn fixnum_op(&mut self, op: IntOp, a: Node, b: Node) -> Node {
        self.emit(Opcode::Int(op), &[a, b], Sorts::FIXNUM)
    }

    /// A raw integer that fits, as a fixnum.
    fn tag(&mut self, raw: Node) -> Node {
        let one = self.raw(1);
        self.fixnum_op(IntOp::ShiftLeft, raw, one)
    }

    fn untag(&mut self, fixnum: Node) -> Node {
        self.raw_op_with(IntOp::ShiftRight, fixnum, 1)
    }

    fn address(&mut self, object: Node) -> Node {
        self.emit(Opcode::Address, &[object], Sorts::RAW_INTEGER)
    }

    fn load(&mut self, address: Node, field: Field) -> Node {
        self.emit(Opcode::Load(field), &[address], Sorts::ANY)
    }

    fn load_raw(&mut self, address: Node, field: Field) -> Node {
        self.emit(Opcode::Load(field), &[address], field.width.raw_type())
    }

    fn store(&mut self, address: Node, field: Field, value: Node) {
        self.emit(Opcode::Store(field), &[address, value], Type::EMPTY);
    }

    fn load_from_vm(&mut self, field: Field) -> Node {
        let vm = self.graph.floating(Opcode::Vm, Sorts::RAW_INTEGER);
        self.load_raw(vm, field)
    }

    fn store_in_vm(&mut self, field: Field, value: Node) {
        let vm = self.graph.floating(Opcode::Vm, Sorts::RAW_INTEGER);
        self.store(vm, field, value);
    }

    /// Ends the instruction with its one result. A test takes that as a truth value.
    fn finish(&mut self, result: Node) {
        self.finish_with(result, Values::One);
    }

    fn finish_with(&mut self, first: Node, values: Values<Node>) {
        if self.op().jumps_when().is_some() {
            return self.test_truth(first);
        }
        let Activation { code, base, pc, .. } = self.active();
        let ([written, _], base) = (code.effects(self.heap, *pc).writes, *base);
        if !written.is_empty() {
            self.set(base + written.start, first);
        }
        self.path.values = values;
        self.next();
    }

    /// Ends an instruction that has two results.
    fn finish_both(&mut self, first: Node, second: Node) {
        self.finish_with(first, Values::Several(vec![first, second]));
    }
}
