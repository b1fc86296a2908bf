//! The simplifications that need to look only at an instruction and its operands.
//!
//! None looks through a guard, since the result would then no longer depend on that guard.

use super::{Graph, Instruction, IntOp, Node, Opcode, Sorts};
use crate::value::Heap;

impl Graph {
    /// A node that has the instruction's result already, if there is one. Otherwise the
    /// instruction may be made simpler.
    pub fn fold(&mut self, heap: &Heap, instruction: &mut Instruction) -> Option<Node> {
        let first = *instruction.operands.first()?;
        if let Opcode::Checked(op) = instruction.opcode
            && !self.can_overflow(op, first, instruction.operands[1])
        {
            instruction.opcode = Opcode::Int(op);
        }
        match instruction.opcode {
            Opcode::Int(op) => self.fold_integers(op, instruction),
            Opcode::Select(condition) => {
                let holds = self.decide(condition, &instruction.operands)?;
                Some(instruction.operands[if holds { 2 } else { 3 }])
            }
            Opcode::ToFloat => self.fold_conversion(heap, instruction),
            Opcode::LowBits => match self.value(first).and_then(|value| heap.as_i128(value)) {
                Some(integer) => Some(self.constant(Sorts::RAW_INTEGER, integer as i64)),
                None => self.unboxed(first).filter(|&raw| self[raw].r#type.is(Sorts::RAW_INTEGER)),
            },
            _ => None,
        }
    }

    /// The raw number that `node` is the box of.
    pub fn unboxed(&self, node: Node) -> Option<Node> {
        (self[node].opcode == Opcode::Box).then(|| self[node].operands[0])
    }

    fn fold_integers(&mut self, op: IntOp, instruction: &Instruction) -> Option<Node> {
        let result = self.infer(instruction);
        let is_literal = |&node: &Node| matches!(self[node].opcode, Opcode::Constant(_));
        if instruction.operands.iter().all(is_literal) && result.min == result.max {
            return Some(self.constant(result.sorts, result.min));
        }
        // A shift that undoes an exact one: untagging what has just been tagged, say.
        let (IntOp::ShiftRight, &[shifted, count]) = (op, &instruction.operands[..]) else {
            return None;
        };
        let Instruction { opcode: Opcode::Int(IntOp::ShiftLeft), operands, .. } = &self[shifted]
        else {
            return None;
        };
        let is_undone = operands[1] == count
            && self.bits(count).is_some()
            && self[operands[0]].r#type.sorts == result.sorts
            && !self.can_overflow(IntOp::ShiftLeft, operands[0], count);
        is_undone.then_some(operands[0])
    }

    fn fold_conversion(&mut self, heap: &Heap, instruction: &mut Instruction) -> Option<Node> {
        let (source, format) = (instruction.operands[0], instruction.r#type.sorts);
        if let Some(value) = self.value(source) {
            let number = heap.as_float(value).or(value.as_fixnum().map(|n| n as f64))?;
            let single = u64::from((number as f32).to_bits());
            let bits = if format == Sorts::RAW_SINGLE { single } else { number.to_bits() };
            return Some(self.constant(format, bits as i64));
        }
        if let Some(raw) = self.unboxed(source).filter(|_| self[source].r#type.is(Sorts::FLOAT)) {
            instruction.operands[0] = raw;
        }
        Some(instruction.operands[0]).filter(|&raw| self[raw].r#type.sorts == format)
    }
}
