//! Guards, branches, slow paths, and the answers of tests.

use cranelift_codegen::ir::condcodes::CondCode;

use super::paths::Path;
use super::{Builder, Operand};
use crate::native::ssa::{
    Block, Condition, Instruction, Node, Opcode, Reason, Resume, Sorts, StateId, Type,
};

/// Where an instruction goes with what its common case does not take.
#[derive(Default)]
pub(super) struct SlowPath {
    /// A failed check goes there, and does not deoptimise.
    is_wanted: bool,
    detour: Detour,
}

/// A block that failed checks jump to, once there is one.
#[derive(Default)]
pub(super) struct Detour(Option<Block>);

impl Builder<'_> {
    pub(super) fn emit_resumable(
        &mut self,
        opcode: Opcode,
        operands: &[Node],
        r#type: impl Into<Type>,
        state: StateId,
        reason: Reason,
    ) -> Node {
        let resume = Some(Resume { state, cause: self.point(), reason });
        self.emit_instruction(Instruction { resume, ..Instruction::new(opcode, operands, r#type) })
    }

    /// Builds `common`, and then `general` for whatever that declines. Both end their paths.
    pub(super) fn with_slow_path(
        &mut self,
        common: impl FnOnce(&mut Self),
        general: impl FnOnce(&mut Self),
    ) {
        let fresh = SlowPath { is_wanted: self.profile().is_general, detour: Detour::default() };
        let outer = std::mem::replace(&mut self.slow_path, fresh);
        let before = self.path.clone();
        common(self);
        let own = std::mem::replace(&mut self.slow_path, outer);
        self.take_detour(own.detour, &before);
        if !self.path.is_dead {
            general(self);
        }
    }

    /// From here on in this instruction, a failed check takes the slow path if `is_needed`.
    pub(super) fn want_slow_path(&mut self, is_needed: bool) {
        self.slow_path.is_wanted |= is_needed;
    }

    /// Ends the path by leaving the instruction to its slow path.
    pub(super) fn decline(&mut self) {
        let mut detour = std::mem::take(&mut self.slow_path.detour);
        let path = self.take_path();
        self.join_detour(&mut detour, &path);
        self.slow_path.detour = detour;
    }

    fn join_detour(&mut self, detour: &mut Detour, path: &Path) {
        if !path.is_dead {
            let block = *detour.0.get_or_insert_with(|| self.graph.new_block(true));
            self.graph.blocks[block].is_cold &= self.graph.blocks[path.block].is_cold;
            self.jump(path.block, block);
        }
    }

    /// Goes on with the paths that have joined `detour`. They have written nothing since `before`.
    pub(super) fn take_detour(&mut self, detour: Detour, before: &Path) {
        match detour.0 {
            Some(block) => self.path = Path { block, ..before.clone() },
            None => _ = self.take_path(),
        }
    }

    /// Splits the path. It goes on where the condition has this outcome; the rest is returned, with
    /// the checked operand.
    fn fork(&mut self, condition: Condition, operands: &[Node], holds: bool) -> (Node, Path) {
        let unchecked = *operands.get(condition.arity()).unwrap_or(&operands[0]);
        let outcome =
            if self.path.is_dead { Some(holds) } else { self.graph.decide(condition, operands) };
        if outcome == Some(holds) {
            return (unchecked, Path { is_dead: true, ..Path::new(self.nowhere) });
        }
        if outcome.is_some() {
            return (unchecked, self.take_path());
        }
        let from = self.path.block;
        self.emit(Opcode::Branch(condition), &operands[..condition.arity()], Type::EMPTY);
        let [taken, other] = [true, false].map(|outcome| {
            let block = self.graph.new_block(self.is_cold());
            self.graph.add_edge(from, block);
            self.assume_converse(block, condition, operands, outcome);
            let assumption = Opcode::Assume(condition, outcome);
            (block, self.graph.append(block, Instruction::new(assumption, operands, Type::EMPTY)))
        });
        let (own, rest) = if holds { (taken, other) } else { (other, taken) };
        self.path.block = own.0;
        (own.1, Path { block: rest.0, ..self.path.clone() })
    }

    /// A test narrows only its first operand. This lets a comparison narrow its second too.
    fn assume_converse(
        &mut self,
        block: Block,
        condition: Condition,
        operands: &[Node],
        holds: bool,
    ) {
        if let (Condition::Int(order), &[a, b]) = (condition, operands)
            && order != order.unsigned()
            && self.graph.bits(b).is_none()
        {
            let converse = Opcode::Assume(Condition::Int(order.swap_args()), holds);
            self.graph.append(block, Instruction::new(converse, &[b, a], Type::EMPTY));
        }
    }

    /// Builds `then`, which ends its path, where the condition has this outcome. Goes on elsewhere.
    pub(super) fn when(
        &mut self,
        condition: Condition,
        operands: &[Node],
        holds: bool,
        then: impl FnOnce(&mut Self, Node),
    ) {
        let (checked, rest) = self.fork(condition, operands, holds);
        if !self.path.is_dead {
            then(self, checked);
        }
        self.path = rest;
    }

    /// Goes on where the condition holds, and sends the rest to `detour`.
    pub(super) fn divert(
        &mut self,
        detour: &mut Detour,
        condition: Condition,
        operands: &[Node],
    ) -> Node {
        let (checked, rest) = self.fork(condition, operands, true);
        self.join_detour(detour, &rest);
        checked
    }

    /// Marks what follows as seldom run.
    pub(super) fn make_cold(&mut self) {
        if !self.path.is_dead {
            let cold = self.graph.new_block(true);
            self.jump(self.path.block, cold);
            self.path.block = cold;
        }
    }

    fn guard(
        &mut self,
        condition: Condition,
        operands: &[Node],
        holds: bool,
        reason: Reason,
    ) -> Node {
        if self.path.is_dead || self.graph.decide_guard(condition, operands) == Some(holds) {
            return *operands.get(condition.arity()).unwrap_or(&operands[0]);
        }
        let state = self.checkpoint();
        let opcode = Opcode::Guard(condition, holds);
        let checked = self.emit_resumable(opcode, operands, Type::EMPTY, state, reason);
        self.assume_converse(self.path.block, condition, operands, holds);
        checked
    }

    /// Goes on only where the condition has this outcome, and returns the checked operand.
    pub(super) fn require_outcome(
        &mut self,
        condition: Condition,
        operands: &[Node],
        holds: bool,
    ) -> Node {
        if !self.slow_path.is_wanted {
            return self.guard(condition, operands, holds, Reason::FailedGuard);
        }
        let is_general = self.profile().is_general;
        let (checked, rest) = self.fork(condition, operands, holds);
        if !self.path.is_dead && !is_general && !rest.is_dead {
            self.graph.blocks[rest.block].is_cold = true;
        }
        let own = std::mem::replace(&mut self.path, rest);
        self.decline();
        self.path = own;
        checked
    }

    pub(super) fn require(&mut self, condition: Condition, operands: &[Node]) -> Node {
        self.require_outcome(condition, operands, true)
    }

    /// The node, checked to be of one of these sorts.
    pub(super) fn check(&mut self, node: Node, sorts: Sorts) -> Node {
        let sorts = if self.slow_path.is_wanted { sorts.with_all_doubles() } else { sorts };
        self.require(Condition::Is(sorts), &[node])
    }

    pub(super) fn fixnum(&mut self, operand: Operand) -> Node {
        match self.graph.unboxed(operand.node) {
            Some(raw) if self.graph[raw].r#type.is(Sorts::RAW_INTEGER) => {
                let most = crate::value::Value::MOST_POSITIVE_FIXNUM;
                let small = self.require(Condition::Within(0, most), &[raw]);
                self.tag(small)
            }
            _ => self.check(operand.node, Sorts::FIXNUM),
        }
    }

    /// Ends a test or a predicate with its outcome.
    pub(super) fn answer(&mut self, outcome: bool) {
        if self.op().jumps_when().is_some() {
            return self.follow_test(self.active().pc, outcome);
        }
        let truth = self.constant(outcome.into());
        self.finish(truth);
    }

    /// Whether machine code should deoptimise rather than go on with this outcome.
    fn is_pruned(&self, outcome: bool) -> bool {
        self.prunes && self.op().jumps_when().is_some() && self.is_unseen(self.active().pc, outcome)
    }

    /// Gives the answer `outcome` where the condition `holds`, and goes on elsewhere.
    pub(super) fn answer_where(
        &mut self,
        condition: Condition,
        operands: &[Node],
        holds: bool,
        outcome: bool,
    ) {
        if self.is_pruned(outcome) && self.graph.decide(condition, operands).is_none() {
            self.guard(condition, operands, !holds, Reason::Unseen);
        } else {
            self.when(condition, operands, holds, |this, _| this.answer(outcome));
        }
    }

    /// Ends a test whose answer is `outcome` if the condition holds, and otherwise the opposite.
    pub(super) fn test(&mut self, condition: Condition, operands: &[Node], outcome: bool) {
        let first = if self.is_pruned(!outcome) { !outcome } else { outcome };
        self.answer_where(condition, operands, first == outcome, first);
        self.answer(!first);
    }

    pub(super) fn test_truth(&mut self, value: Node) {
        self.test(Condition::Is(Sorts::NULL), &[value], false);
    }
}
