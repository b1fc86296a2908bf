//! Paths through the code: where they go, where they meet, and the frame states along them.

use fixedbitset::FixedBitSet;

use super::{Activation, Builder};
use crate::native::Point;
use crate::native::cfg::Loop;
use crate::native::layout;
use crate::native::ssa::{
    Block, FrameState, Instruction, Node, Opcode, Reason, Sorts, StateId, Type, Values,
};
use crate::value::bytecode::{FRAME_HEADER, Op};

/// A failed guard goes back at most this many instructions.
const CHECKPOINT_REACH: usize = 32;
/// A form's values are looked for at most this many instructions on.
const VALUES_REACH: usize = 16;

/// A way to the instruction in hand. Its block has not been ended.
#[derive(Clone)]
pub(super) struct Path {
    pub block: Block,
    /// By their slots.
    pub registers: Vec<Option<Node>>,
    pub values: Values<Node>,
    pub checkpoint: Option<Checkpoint>,
    /// It cannot be reached. What is built on it is thrown away.
    pub is_dead: bool,
}

/// An earlier state, since which nothing has been written. The interpreter can start again from
/// there, so many guards share one state.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Checkpoint {
    state: StateId,
    step: usize,
}

#[derive(Clone)]
pub(super) struct LoopHeader {
    block: Block,
    /// Each with the slot that it stands for.
    phis: Vec<(usize, Node)>,
}

impl Path {
    pub fn new(block: Block) -> Path {
        let (registers, values) = (Vec::new(), Values::InVm);
        Path { block, registers, values, checkpoint: None, is_dead: false }
    }

    fn register(&self, slot: usize) -> Option<Node> {
        self.registers.get(slot).copied().flatten()
    }
}

impl Builder<'_> {
    /// Takes the path in hand, and leaves a dead one.
    pub(super) fn take_path(&mut self) -> Path {
        let dead = Path { is_dead: true, ..Path::new(self.nowhere) };
        std::mem::replace(&mut self.path, dead)
    }

    pub(super) fn is_cold(&self) -> bool {
        self.graph.blocks[self.path.block].is_cold
    }

    /// Ends the path's block with an instruction that has no successor.
    pub(super) fn end_path(&mut self, instruction: Instruction) {
        let path = self.take_path();
        self.graph.append(path.block, instruction);
    }

    pub(super) fn jump(&mut self, from: Block, to: Block) {
        if from == self.nowhere {
            return;
        }
        self.graph.append(from, Instruction::new(Opcode::Jump, &[], Type::EMPTY));
        self.graph.add_edge(from, to);
    }

    /// Goes on with the next instruction.
    pub(super) fn next(&mut self) {
        let Activation { code, pc, .. } = self.active();
        self.go_to(pc + 1 + usize::from(code.operand(*pc).is_some()));
    }

    /// Where the test at `pc` goes on this outcome.
    pub(super) fn successor(&self, pc: usize, outcome: bool) -> usize {
        let code = &self.active().code;
        code.target(pc).filter(|_| code.op(pc).jumps_when() == Some(outcome)).unwrap_or(pc + 1)
    }

    /// Whether the test at `pc` has been seen to run, but never with this outcome.
    pub(super) fn is_unseen(&self, pc: usize, outcome: bool) -> bool {
        let [this, other] = [outcome, !outcome].map(|it| self.successor(pc, it));
        let is_in_unit = self.active().flow.rank(this).is_some();
        is_in_unit && self.was_run(pc) && !self.was_run(this) && self.was_run(other)
    }

    /// Ends the path as the test at `pc` does on this outcome.
    pub(super) fn follow_test(&mut self, pc: usize, outcome: bool) {
        let successor = self.successor(pc, outcome);
        if !self.path.is_dead && self.is_unseen(pc, outcome) {
            if self.prunes {
                return self.leave_at(successor, Reason::Unseen);
            }
            self.make_cold();
        }
        self.go_to(successor);
    }

    /// Ends the path by going on at `pc` of the innermost function.
    pub(super) fn go_to(&mut self, pc: usize) {
        if self.path.is_dead {
            return;
        }
        let Activation { flow, pc: from, .. } = self.active();
        let Some(rank) = flow.rank(pc) else { return self.leave_at(pc, Reason::Finished) };
        if flow.goes_back(*from, pc) {
            return self.close_loop(pc);
        }
        // An inlined predicate returns a constant, which settles the test that comes next.
        if flow.loop_at(pc).is_none()
            && let Some(outcome) = self.known_outcome(pc)
        {
            return self.follow_test(pc, outcome);
        }
        let path = self.take_path();
        self.active_mut().pending.entry(rank).or_default().push(path);
    }

    fn known_outcome(&self, pc: usize) -> Option<bool> {
        let (Op::JumpIfNil { src, .. } | Op::JumpIfTrue { src, .. }) = self.active().code.op(pc)
        else {
            return None;
        };
        let sorts = self.graph[self.path.register(self.slot(src))?].r#type.sorts;
        (sorts == Sorts::NULL || !sorts.contains(Sorts::NULL)).then_some(sorts != Sorts::NULL)
    }

    /// Takes up the paths that lead to the instruction in hand.
    pub(super) fn arrive(&mut self, mut paths: Vec<Path>) {
        let pc = self.active().pc;
        if !self.are_values_live(pc) {
            paths.iter_mut().for_each(|path| path.values = Values::InVm);
        }
        self.path = if paths.len() == 1 { paths.remove(0) } else { self.merge(paths) };
        let assigned = self.active().flow.loop_at(pc).map(|found| self.assigned_in(found));
        if let Some(assigned) = assigned {
            self.open_loop(&assigned);
        }
    }

    fn merge(&mut self, mut paths: Vec<Path>) -> Path {
        let is_cold = paths.iter().all(|path| self.graph.blocks[path.block].is_cold);
        let mut merged = Path::new(self.graph.new_block(is_cold));
        merged.values = self.merge_values(&mut paths, merged.block);
        let checkpoint = paths[0].checkpoint;
        merged.checkpoint =
            checkpoint.filter(|_| paths.iter().all(|it| it.checkpoint == checkpoint));
        for slot in self.needed(self.active().pc) {
            let nodes: Option<Vec<_>> = paths.iter().map(|path| path.register(slot)).collect();
            merged.registers.resize(slot, None);
            merged.registers.push(nodes.map(|nodes| self.join(merged.block, &nodes)));
        }
        paths.iter().for_each(|path| self.jump(path.block, merged.block));
        merged
    }

    /// A phi of the nodes, unless they are all one.
    fn join(&mut self, block: Block, nodes: &[Node]) -> Node {
        if nodes.iter().all(|&node| node == nodes[0]) {
            return nodes[0];
        }
        self.graph.append(block, Instruction::new(Opcode::Phi, nodes, Type::EMPTY))
    }

    /// Values stay out of the VM if each path has as many as the others.
    fn merge_values(&mut self, paths: &mut [Path], block: Block) -> Values<Node> {
        if paths.iter().all(|path| path.values == paths[0].values) {
            return paths[0].values.clone();
        }
        let rows = paths.iter().map(|path| match &path.values {
            Values::Several(row) => Some(row.clone()),
            _ => None,
        });
        if let Some(rows) = rows.collect::<Option<Vec<_>>>()
            && rows.iter().all(|row| row.len() == rows[0].len())
        {
            let column = |index: usize| rows.iter().map(|row| row[index]).collect::<Vec<_>>();
            let joined = (0..rows[0].len()).map(|index| self.join(block, &column(index)));
            return Values::Several(joined.collect());
        }
        for path in paths {
            std::mem::swap(&mut self.path, path);
            self.give_values_to_vm();
            std::mem::swap(&mut self.path, path);
        }
        Values::InVm
    }

    pub(super) fn give_values_to_vm(&mut self) {
        match std::mem::replace(&mut self.path.values, Values::InVm) {
            Values::InVm => {}
            Values::One => {
                let one = self.raw(1);
                self.store_in_vm(layout::VALUE_COUNT, one);
            }
            Values::Several(values) => _ = self.emit(Opcode::SetValues, &values, Type::EMPTY),
        }
    }

    /// Whether anything from `pc` on may ask for the values of the last form.
    fn are_values_live(&self, mut pc: usize) -> bool {
        let mut activations = &self.activations[..];
        for _ in 0..VALUES_REACH {
            let [outer @ .., Activation { code, .. }] = activations else { break };
            match code.op(pc) {
                Op::Move { .. } | Op::MovePair { .. } | Op::Unwind { .. } | Op::Heat { .. } => {
                    pc += 1
                }
                Op::Jump { .. } => pc = code.target(pc).unwrap_or(pc),
                Op::ReturnValues { .. } => {
                    activations = outer;
                    pc = outer.last().map_or(0, |caller| caller.pc + 1);
                }
                Op::SpreadValues { .. }
                | Op::ListValues { .. }
                | Op::Save { .. }
                | Op::Throw { .. } => break,
                _ => return false,
            }
        }
        true
    }

    /// The registers that may have another value when a loop comes round.
    fn assigned_in(&self, found: &Loop) -> FixedBitSet {
        let Activation { code, routine, .. } = self.active();
        let mut assigned = FixedBitSet::with_capacity(code.frame_size);
        if !found.is_natural {
            assigned.insert_range(FRAME_HEADER..);
        }
        for pc in found.body.ones() {
            assigned.extend(code.effects(self.heap, pc).writes.into_iter().flatten());
            if let Op::Catch { dst, .. } = code.op(pc) {
                assigned.insert(dst.into());
            }
            if found.body.contains(0) && self.may_repeat(Point { routine: *routine, pc }) {
                assigned.insert_range(code.parameters());
            }
        }
        assigned
    }

    fn open_loop(&mut self, assigned: &FixedBitSet) {
        self.give_values_to_vm();
        let Activation { base, pc, .. } = *self.active();
        let block = self.graph.new_block(self.is_cold());
        self.jump(self.path.block, block);
        self.path.block = block;
        let mut phis = Vec::new();
        for slot in self.needed(pc) {
            if let Some(first) = self.path.register(slot)
                && slot.checked_sub(base).is_some_and(|register| assigned.contains(register))
            {
                let phi =
                    self.graph.append(block, Instruction::new(Opcode::Phi, &[first], Type::EMPTY));
                // Nothing is known of it until the whole loop has been built.
                self.graph[phi].r#type = Sorts::ANY.into();
                self.set(slot, phi);
                phis.push((slot, phi));
            }
        }
        self.active_mut().headers.insert(pc, LoopHeader { block, phis });
        let state = self.state_at(pc);
        self.emit_resumable(Opcode::Poll, &[], Type::EMPTY, state, Reason::FailedGuard);
    }

    fn close_loop(&mut self, pc: usize) {
        // A loop that has two ways in may come round to a header that was never reached.
        let Some(header) = self.active().headers.get(&pc).cloned() else {
            return self.leave_at(pc, Reason::Unseen);
        };
        if self.are_values_live(pc) {
            self.give_values_to_vm();
        }
        for (slot, phi) in header.phis {
            let node = self.get(slot);
            self.graph[phi].operands.push(node);
        }
        let path = self.take_path();
        self.jump(path.block, header.block);
    }

    /// The slots that the interpreter, a backtrace or a collection may read at `pc`, in order.
    fn needed(&self, pc: usize) -> Vec<usize> {
        let mut needed = Vec::new();
        for (depth, Activation { code, base, pc: own, .. }) in self.activations.iter().enumerate() {
            let pc = if depth + 1 == self.activations.len() { pc } else { *own };
            // A callee's frame lies over the registers from which it got its arguments.
            needed.retain(|slot| slot < base);
            let mut registers = (*code.live_registers(self.heap, pc)).clone();
            registers.extend((0..FRAME_HEADER).chain(code.shown_registers(self.heap, pc)));
            // The header of the unit's own frame is always in place.
            let first = if depth == 0 { FRAME_HEADER } else { 0 };
            needed.extend(registers.ones().filter(|&it| it >= first).map(|it| base + it));
        }
        needed
    }

    /// Takes every register that is needed at `pc` from the unit's own frame.
    pub(super) fn reload_registers(&mut self, pc: usize) {
        self.path.registers.clear();
        for slot in self.needed(pc) {
            self.reload(slot);
        }
    }

    pub(super) fn reload(&mut self, slot: usize) -> Node {
        let node = self.emit(Opcode::Slot(slot), &[], Sorts::ANY);
        self.set(slot, node);
        node
    }

    pub(super) fn frame_state(&self, pc: usize) -> FrameState {
        let slots = self.needed(pc).into_iter();
        FrameState {
            slots: slots.filter_map(|slot| Some((slot, self.path.register(slot)?))).collect(),
            values: self.path.values.clone(),
            base: self.active().base,
            op: self.active().code.ops[pc].as_ptr(),
        }
    }

    pub(super) fn state_at(&mut self, pc: usize) -> StateId {
        let state = self.frame_state(pc);
        self.graph.new_state(state)
    }

    /// A state from which the interpreter would come to this instruction with nothing done twice.
    pub(super) fn checkpoint(&mut self) -> StateId {
        let recent = self.path.checkpoint.filter(|it| self.steps - it.step <= CHECKPOINT_REACH);
        let checkpoint = recent.unwrap_or_else(|| Checkpoint {
            state: self.state_at(self.active().pc),
            step: self.steps,
        });
        self.path.checkpoint = Some(checkpoint);
        checkpoint.state
    }

    /// Ends the path in the interpreter, at `pc`.
    pub(super) fn leave_at(&mut self, pc: usize, reason: Reason) {
        let state = self.state_at(pc);
        self.emit_resumable(Opcode::Leave, &[], Type::EMPTY, state, reason);
        self.take_path();
    }
}
