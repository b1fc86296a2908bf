//! Each instruction's two cases, and the instructions for moves, returns and multiple values.

use super::{Activation, Builder, Operand};
use crate::native::helpers;
use crate::native::ssa::{Condition, Instruction, Opcode, Reason, Sorts, Type, Values};
use crate::value::bytecode::{Accessor, Family, Kind, Op, Register};
use crate::value::{NIL, Tag, Value, sym};

fn sorts_of_kind(kind: Kind) -> Sorts {
    match kind {
        Kind::List => Sorts::LIST,
        Kind::Fixnum => Sorts::FIXNUM,
        Kind::Integer => Sorts::INTEGER,
        Kind::Real => Sorts::REAL,
        Kind::Number => Sorts::NUMBER,
        Kind::Function => Sorts::FUNCTION,
    }
}

impl Builder<'_> {
    /// Builds the cases that the profile has seen. It declines the others, or deoptimises.
    pub(super) fn common_case(&mut self, op: Op) {
        let pc = self.active().pc;
        match op {
            Op::Move { dst, src } => self.copy(dst, src),
            Op::MovePair { dst, a, b } => {
                self.copy(dst, a);
                self.copy(dst + 1, b);
            }
            Op::Heat { .. } => {}
            Op::Jump { .. } => return self.go_to(self.active().code.target(pc).unwrap_or(pc)),
            Op::OneValue => self.path.values = Values::One,
            Op::SetValues { .. } => {
                let values = self.operands().iter().map(|it| it.node).collect();
                self.path.values = Values::Several(values);
            }
            Op::SpreadValues { first, count } => self.spread_values(first, count),
            Op::Return { src } => {
                self.path.values = Values::One;
                return self.return_from(src);
            }
            Op::ReturnValues { src } => return self.return_from(src),
            Op::Fail { .. } | Op::Exit | Op::Operand { .. } => {
                return self.leave_at(pc, Reason::Finished);
            }
            _ => return self.operation(op),
        }
        self.next();
    }

    /// The instructions that end their own paths.
    fn operation(&mut self, op: Op) {
        let operands = self.standard_operands(op);
        let symbol = |payload| Value::tagged(Tag::Symbol, payload);
        match (op, &operands[..]) {
            (Op::Load { tag, payload, .. }, _) => self.finish_constant(Value::tagged(tag, payload)),
            (Op::LoadInteger { value, .. }, _) => self.finish_constant(Value::fixnum(value.into())),
            (Op::LoadConstant { index, .. }, _) => {
                self.finish_constant(self.active().code.constants[index as usize])
            }
            (Op::ListValues { .. }, &[first]) => self.list_values(first),

            (Op::GetCaptured { index, .. }, _) => {
                let value = self.captured(index);
                self.finish(value);
            }
            (Op::GetCapturedCell { index, .. }, _) => self.get_captured_cell(index),
            (Op::SetCapturedCell { index, .. }, &[value]) => self.set_captured_cell(index, value),
            (Op::GetGlobal { symbol: name, .. }, _) => self.get_global(symbol(name)),
            (Op::SetGlobal { symbol: name, .. }, &[value]) => self.set_global(symbol(name), value),
            (Op::GetFunction { symbol: name, .. }, _) => {
                let function = self.global_function(symbol(name));
                self.finish(function);
            }
            (Op::MakeClosure { template, .. }, _) => self.make_closure(template),

            (Op::JumpIfNil { .. } | Op::JumpIfTrue { .. }, &[value]) => self.test_truth(value.node),
            (Op::HasTag { tag, .. }, &[value]) => {
                self.test(Condition::Is(Sorts::with_tag(tag)), &[value.node], true)
            }
            (Op::Is { kind, .. }, &[value]) => {
                self.test(Condition::Is(sorts_of_kind(kind)), &[value.node], true)
            }
            (Op::Uncons { cdr, .. }, &[list]) => self.uncons(list, cdr),
            (Op::SetCar { .. }, _) => self.standard_call("(SETF CAR)", &operands),
            (Op::SetCdr { .. }, _) => self.standard_call("(SETF CDR)", &operands),
            (Op::SetElement { accessor, .. }, &[value, array, index]) => {
                self.set_element(accessor, None, value, array, &[index])
            }
            (Op::SetCell { .. }, &[value, array, row, column]) => {
                self.set_element(Accessor::Aref, None, value, array, &[row, column])
            }
            (Op::Slot { index, .. }, &[object]) => self.structure_slot(object, index, None),
            (Op::SetSlot { index, .. }, &[value, object]) => {
                self.structure_slot(object, index, Some(value))
            }
            (Op::NamedSlot { .. }, &[object, name]) => self.named_slot(object, name, None),
            (Op::SetNamedSlot { .. }, &[value, object, name]) => {
                self.named_slot(object, name, Some(value))
            }
            (Op::Dispatch { .. }, &[cache, ..]) => self.dispatch(cache),
            _ if is_call(op) => self.call(op, &operands),
            _ if let Some(name) = standard_function(op) => {
                self.standard_call(self.heap.name(name), &operands)
            }
            _ => self.dynamic_operation(op, &operands),
        }
    }

    /// Builds whatever the common case has declined.
    pub(super) fn general_case(&mut self, op: Op) {
        if is_call(op) {
            return self.general_call();
        }
        let operands = self.standard_operands(op);
        match standard_function(op).and_then(|name| self.standard_builtin(name, &operands)) {
            Some(call) => self.call_for_instruction(call),
            None => self.step(),
        }
    }

    /// The registers that the instruction reads, and then any constant of its own.
    fn standard_operands(&mut self, op: Op) -> Vec<Operand> {
        let constant = match (op, op.parts()) {
            (Op::EqSymbol { b, .. }, _) => Some(Value::tagged(Tag::Symbol, b.into())),
            (Op::EqCharacter { b, .. }, _) => Some(Value::tagged(Tag::Character, b.into())),
            (_, Some((_, Family::WithInteger { b, .. } | Family::IntegerComparison { b, .. }))) => {
                Some(Value::fixnum(b.into()))
            }
            _ => None,
        };
        let mut operands = self.operands();
        operands.extend(constant.map(|value| self.constant_operand(value)));
        operands
    }

    /// Has the interpreter run the instruction.
    pub(super) fn step(&mut self) {
        let Activation { code, base, pc, .. } = self.active();
        let (writes, base) = (code.effects(self.heap, *pc).writes, *base);
        let written: Vec<_> = writes.into_iter().flatten().map(|it| base + it).collect();
        let window = written.iter().copied().min().unwrap_or(usize::MAX);
        let has_jumped = self.run(helpers::STEP, window, &[], []);
        written.into_iter().for_each(|slot| _ = self.reload(slot));
        match self.op().jumps_when() {
            Some(when) => self.test(Condition::Is(Sorts::NULL), &[has_jumped], !when),
            None => self.next(),
        }
    }

    fn copy(&mut self, dst: Register, src: Register) {
        let node = self.get(self.slot(src));
        self.set(self.slot(dst), node);
    }

    pub(super) fn finish_constant(&mut self, value: Value) {
        let node = self.constant(value);
        self.finish(node);
    }

    fn spread_values(&mut self, first: Register, count: u16) {
        for index in 1..usize::from(count) {
            let value = match &self.path.values {
                Values::Several(values) if index < values.len() => values[index],
                Values::Several(_) | Values::One => self.constant(NIL),
                Values::InVm => {
                    let number = self.raw(index as i64);
                    self.call_helper(helpers::NTH_VALUE, [number], Sorts::ANY)
                }
            };
            self.set(self.slot(first) + index, value);
        }
    }

    fn list_values(&mut self, first: Operand) {
        let list = match self.path.values.clone() {
            Values::One => self.new_list(&[first.node], None),
            Values::Several(values) => self.new_list(&values, None),
            Values::InVm => self.call_helper(helpers::LIST_VALUES, [first.node], Sorts::LIST),
        };
        self.finish(list);
    }

    fn return_from(&mut self, src: Register) {
        let result = self.get(self.slot(src));
        if self.activations.len() == 1 {
            self.give_values_to_vm();
            return self.end_path(Instruction::new(Opcode::Return, &[result], Type::EMPTY));
        }
        let base = self.active().base;
        self.path.registers.truncate(base);
        self.set(base, result);
        // The caller's call ends here, and the callee may have other paths to build.
        let callee = self.activations.pop();
        self.next();
        self.activations.extend(callee);
    }
}

pub(super) fn is_call(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        CallGlobal { .. } | TailCallGlobal { .. } | Call { .. } | TailCall { .. } | Apply { .. }
    )
}

/// The standard function that an instruction stands for, if that changes nothing.
fn standard_function(op: Op) -> Option<Value> {
    match op {
        Op::EqSymbol { .. } | Op::EqCharacter { .. } => Some(sym::EQ),
        Op::List { .. } => Some(sym::LIST),
        Op::Gethash { .. } => Some(sym::GETHASH),
        Op::Element { accessor, .. } => Some(accessor.function()),
        Op::Cell { .. } => Some(sym::AREF),
        _ => op.parts().map(|(name, _)| name),
    }
}
