//! The dynamic stack: special bindings, catchers and cleanups.
//!
//! A throw unwinds the dynamic stack, notes where it has landed, and returns `DEOPTIMISED` through
//! all the machine code in between. A call under a catcher then looks at that note, and goes on at
//! the landing if it is its own. Every register that the landing needs is in the frame by then.

use super::paths::Path;
use super::{Activation, Builder, Operand};
use crate::native::layout::{self, WORD_BYTES};
use crate::native::ssa::{Block, Condition, Instruction, IntOp, Node, Opcode, Sorts, Type, Values};
use crate::native::{DEOPTIMISED, helpers};
use crate::value::bytecode::Op;
use crate::value::{Tag, Value};
use crate::vm::entry_layout;

impl Builder<'_> {
    pub(super) fn dynamic_operation(&mut self, op: Op, operands: &[Operand]) {
        match (op, operands) {
            (Op::Bind { symbol, .. }, &[value]) => {
                return self.bind(Value::tagged(Tag::Symbol, symbol), value);
            }
            (Op::Unwind { count }, _) => self.unwind(count.into()),
            (Op::Handle { key, .. }, &[function]) => {
                let key = self.constant(Value::tagged(Tag::Cons, key));
                self.call_helper(helpers::HANDLE, [key, function.node], Type::EMPTY);
            }
            (Op::NewTag { .. }, _) => {
                let made = self.load_from_vm(layout::TAGS_MADE);
                let number = self.raw_op_with(IntOp::Add, made, 1);
                self.store_in_vm(layout::TAGS_MADE, number);
                let tag = self.tag(number);
                return self.finish(tag);
            }
            (Op::Catch { dst, is_block, .. }, &[tag]) => {
                let [base, next] = self.prepare_landing();
                self.push_entry(entry_layout::catcher(is_block, dst), &[tag.node, base, next]);
            }
            (Op::Protect { .. }, _) => {
                let landing = self.prepare_landing();
                self.push_entry(entry_layout::CLEANUP, &landing);
            }
            (Op::Throw { is_block, .. }, &[tag, first]) => {
                self.give_values_to_vm();
                let is_block = self.constant(is_block.into());
                self.run(helpers::THROW, usize::MAX, &[], [tag.node, first.node, is_block]);
                return self.return_deoptimised();
            }
            (Op::Save { .. }, &[first]) => {
                self.give_values_to_vm();
                self.call_helper(helpers::SAVE, [first.node], Type::EMPTY);
            }
            (Op::Restore { .. }, _) => {
                let first = self.run(helpers::RESTORE, usize::MAX, &[], []);
                return self.finish_with(first, Values::InVm);
            }
            _ => return self.decline(),
        }
        self.next();
    }

    fn entry_address(&mut self, index: Node) -> Node {
        let start = self.load_from_vm(layout::DYNAMIC_START);
        let offset = self.raw_op_with(IntOp::Multiply, index, entry_layout::BYTES as i64);
        self.raw_op(IntOp::Add, start, offset)
    }

    fn push_entry(&mut self, first_word: i64, others: &[Node]) {
        let length = self.load_from_vm(layout::DYNAMIC_LENGTH);
        let room = self.load_from_vm(layout::DYNAMIC_ROOM);
        self.require(Condition::BELOW, &[length, room]);
        let (entry, first_word) = (self.entry_address(length), self.raw(first_word));
        for (index, &word) in [first_word].iter().chain(others).enumerate() {
            self.store(entry, layout::dynamic_entry_word(index * WORD_BYTES), word);
        }
        let longer = self.raw_op_with(IntOp::Add, length, 1);
        self.store_in_vm(layout::DYNAMIC_LENGTH, longer);
    }

    fn bind(&mut self, symbol: Value, value: Operand) {
        let (symbols, field) = self.value_cell(symbol);
        let (name, hidden) = (self.constant(symbol), self.load(symbols, field));
        self.push_entry(entry_layout::BINDING, &[name, hidden]);
        self.store(symbols, field, value.node);
        self.next();
    }

    /// The instructions that pushed the top `count` entries, from the top, if each is simple to pop.
    fn openers(&self, count: usize) -> Option<Vec<Op>> {
        let Activation { code, pc, .. } = self.active();
        let (openers, mut at, mut ops) = (&code.liveness(self.heap).openers, *pc, Vec::new());
        for _ in 0..count {
            at = openers[at]? as usize;
            ops.push(code.op(at));
        }
        let is_simple = |op: &Op| match *op {
            Op::Bind { symbol, .. } => (symbol as usize) < layout::MOST_SYMBOLS,
            _ => matches!(op, Op::Catch { .. } | Op::Protect { .. }),
        };
        ops.iter().all(is_simple).then_some(ops)
    }

    fn unwind(&mut self, count: usize) {
        let Some(openers) = self.openers(count) else {
            let count = self.raw(count as i64);
            self.call_helper(helpers::UNWIND, [count], Type::EMPTY);
            return;
        };
        let mut length = self.load_from_vm(layout::DYNAMIC_LENGTH);
        for opener in openers {
            length = self.raw_op_with(IntOp::Add, length, -1);
            if let Op::Bind { symbol, .. } = opener {
                let entry = self.entry_address(length);
                let hidden =
                    self.load(entry, layout::dynamic_entry_word(entry_layout::HIDDEN_VALUE));
                let (symbols, field) = self.value_cell(Value::tagged(Tag::Symbol, symbol));
                self.store(symbols, field, hidden);
            }
        }
        self.store_in_vm(layout::DYNAMIC_LENGTH, length);
        let watermark = self.load_from_vm(layout::DYNAMIC_WATERMARK);
        let lowered = self.raw_op(IntOp::Min, watermark, length);
        self.store_in_vm(layout::DYNAMIC_WATERMARK, lowered);
    }

    /// The position of the landing of this `Catch` or `Protect`: its base and its instruction.
    fn landing_position(&mut self) -> [Node; 2] {
        let Activation { code, pc, .. } = self.active();
        let next = code.ops[code.target(*pc).unwrap_or(0)].as_ptr().cast_const();
        let (frame, stack) = (self.frame_address(0), self.pointer(self.vm.stack.start()));
        let offset = self.raw_op(IntOp::Subtract, frame, stack);
        let base = self.raw_op_with(IntOp::ShiftRight, offset, WORD_BYTES.ilog2().into());
        [base, self.pointer(next)]
    }

    /// Builds the block that the calls under this `Catch` or `Protect` go to if they deoptimise.
    /// A function that has one is never inlined.
    fn prepare_landing(&mut self) -> [Node; 2] {
        let pc = self.active().pc;
        // A loop that starts under this catcher can reach those calls without passing here.
        if !self.open_guards(self.start.pc).any(|guard| guard == pc) {
            let block = self.graph.new_block(self.is_cold());
            let path = std::mem::replace(&mut self.path, Path::new(block));
            self.land_or_pass_on();
            self.path = path;
            self.catchers.insert(pc, block);
        }
        self.landing_position()
    }

    fn land_or_pass_on(&mut self) {
        let Activation { code, pc, .. } = self.active();
        let target = code.target(*pc).unwrap_or(0);
        let (before, mut elsewhere) = (self.path.clone(), Default::default());
        let position = self.landing_position();
        for (field, own) in [layout::LANDING_BASE, layout::LANDING_NEXT].into_iter().zip(position) {
            let landed = self.load_from_vm(field);
            self.divert(&mut elsewhere, Condition::EQUAL, &[landed, own]);
        }
        self.emit(Opcode::Land, &[], Type::EMPTY);
        let nowhere = self.raw(0);
        self.store_in_vm(layout::LANDING_NEXT, nowhere);
        self.reload_registers(target);
        self.go_to(target);

        self.take_detour(elsewhere, &before);
        match self.catcher() {
            Some(outer) => self.jump(self.path.block, outer),
            None => self.return_deoptimised(),
        }
    }

    /// Each `Catch` and `Protect` of the unit's own function that is open at `pc`, from the innermost.
    fn open_guards(&self, pc: usize) -> impl Iterator<Item = usize> {
        let guards = &self.activations[0].code.liveness(self.heap).guards;
        std::iter::successors(guards[pc], |&guard| guards[guard as usize]).map(|it| it as usize)
    }

    /// Where a call from here goes if it deoptimises, if that may be a throw to this frame.
    pub(super) fn catcher(&self) -> Option<Block> {
        let guard = self.open_guards(self.activations[0].pc).next()?;
        self.catchers.get(&guard).copied()
    }

    fn return_deoptimised(&mut self) {
        let word = self.graph.constant(Sorts::RAW_INTEGER, DEOPTIMISED.bits());
        self.end_path(Instruction::new(Opcode::Return, &[word], Type::EMPTY));
    }
}
