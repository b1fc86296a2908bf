//! Bytecode for the open-coded standard functions.

use super::assemble::Label;
use super::emit::{Emitter, Goal};
use super::primitive::{Binary, Primitive, Test, Unary};
use super::tree::NodeId;
use crate::value::bytecode::{Op, Register};
use crate::value::{NIL, T, Value};

impl Emitter<'_> {
    pub fn primitive(&mut self, id: NodeId, primitive: Primitive, operands: &[NodeId], goal: Goal) {
        let result = match primitive {
            Primitive::Test(test) => return self.truth(id, test, operands, goal),
            Primitive::Binary(division)
                if division.remainder().is_some() && goal.takes_all_values() =>
            {
                let first = self.both_results(id, division, operands);
                return self.deliver_row(first, 2, goal);
            }
            Primitive::Binary(binary) => {
                let dst = self.destination(goal);
                self.binary(id, binary, operands, dst);
                dst
            }
            Primitive::Gethash => {
                let (dst, both) = (self.destination(goal), goal.takes_all_values());
                let (key, table) = (self.operand(operands[0]), self.operand(operands[1]));
                self.op(Op::Gethash { dst, key, table, both });
                self.blame(id, operands);
                return self.deliver_values(dst, goal);
            }
            Primitive::List => {
                let (dst, first) = (self.destination(goal), self.in_a_row(operands, 0));
                self.op(Op::List { dst, first, count: operands.len() as u16 });
                dst
            }
            _ => self.access(id, primitive, operands, goal),
        };
        self.deliver(result, goal);
    }

    /// Emits a read or a write, and returns the register that has its value.
    fn access(
        &mut self,
        id: NodeId,
        primitive: Primitive,
        operands: &[NodeId],
        goal: Goal,
    ) -> Register {
        let dst = self.destination(goal);
        let registers: Vec<_> = operands.iter().map(|&operand| self.operand(operand)).collect();
        let (op, extra, result) = match (primitive, &registers[..]) {
            (Primitive::Unary(unary), &[src]) => (unary_op(unary, dst, src), None, dst),
            (Primitive::Element(accessor), &[vector, index]) => {
                (Op::Element { dst, vector, index, accessor }, None, dst)
            }
            (Primitive::Cell, &[array, row, column]) => {
                (Op::Cell { dst, array, row }, Some(column.into()), dst)
            }
            (Primitive::Slot { class, index }, &[object]) => {
                (Op::Slot { dst, object, index }, Some(self.keep(class)), dst)
            }
            (Primitive::NamedSlot, &[object, name]) => {
                (Op::NamedSlot { dst, object, name }, None, dst)
            }
            (Primitive::SetNamedSlot, &[src, object, name]) => {
                (Op::SetNamedSlot { src, object, name }, None, src)
            }
            (Primitive::Dispatch, &[cache]) => (Op::Dispatch { cache }, None, cache),
            (Primitive::SetCar, &[src, cons]) => (Op::SetCar { cons, src }, None, src),
            (Primitive::SetCdr, &[src, cons]) => (Op::SetCdr { cons, src }, None, src),
            (Primitive::SetElement(accessor), &[src, vector, index]) => {
                (Op::SetElement { src, vector, index, accessor }, None, src)
            }
            (Primitive::SetCell, &[src, array, row, column]) => {
                (Op::SetCell { src, array, row }, Some(column.into()), src)
            }
            (Primitive::SetSlot { class, index }, &[object, src]) => {
                (Op::SetSlot { src, object, index }, Some(self.keep(class)), src)
            }
            _ => unreachable!("a primitive is only chosen for its own number of operands"),
        };
        self.op(op);
        self.blame(id, operands);
        extra.into_iter().for_each(|payload| self.op(Op::Operand { payload }));
        result
    }

    /// The operand as an instruction can hold it, if it is a small constant integer.
    fn immediate(&mut self, operand: NodeId) -> Option<i16> {
        self.known(operand)?.as_fixnum()?.try_into().ok().filter(|&n| n != i16::MIN)
    }

    fn binary(&mut self, id: NodeId, binary: Binary, operands: &[NodeId], dst: Register) {
        let (mut left, mut right) = (operands[0], operands[1]);
        if binary == Binary::Add && self.immediate(left).is_some() {
            (left, right) = (right, left);
        }
        let a = self.operand(left);
        self.combine(binary, dst, a, right);
        self.blame(id, &[left, right]);
    }

    fn combine(&mut self, binary: Binary, dst: Register, a: Register, right: NodeId) {
        let op = match (binary, self.immediate(right)) {
            (Binary::Add, Some(b)) => Op::AddInteger { dst, a, b },
            (Binary::Subtract, Some(b)) if b != 0 => Op::AddInteger { dst, a, b: -b },
            (Binary::Floor, Some(b @ 1..)) => Op::FloorInteger { dst, a, b },
            (Binary::Mod, Some(b @ 1..)) => Op::ModInteger { dst, a, b },
            _ => binary_op(binary, dst, a, self.operand(right)),
        };
        self.op(op);
    }

    /// Puts a quotient and its remainder in two new registers.
    pub fn both_results(&mut self, id: NodeId, division: Binary, operands: &[NodeId]) -> Register {
        let (first, a) = (self.registers(2), self.operand(operands[0]));
        let b = self.immediate(operands[1]).is_none().then(|| self.operand(operands[1]));
        for (binary, dst) in
            [division].into_iter().chain(division.remainder()).zip(first..=Register::MAX)
        {
            match b {
                Some(b) => self.op(binary_op(binary, dst, a, b)),
                None => self.combine(binary, dst, a, operands[1]),
            }
            self.blame(id, operands);
        }
        first
    }

    fn truth(&mut self, id: NodeId, test: Test, operands: &[NodeId], goal: Goal) {
        if let Goal::Branch { when, to } = goal {
            return self.test(id, test, operands, when, to);
        }
        let (is_false, end) = (self.new_label(), self.new_label());
        self.expression(id, Goal::Branch { when: false, to: is_false });
        self.constant(T, goal);
        self.go_to(end);
        self.place(is_false);
        self.constant(NIL, goal);
        self.place(end);
    }

    fn test(&mut self, id: NodeId, test: Test, operands: &[NodeId], when: bool, label: Label) {
        let to = 0;
        let op = match (test, operands) {
            (_, &[left, right]) => return self.comparison(id, test, [left, right], when, label),
            (Test::HasTag(tag), _) => Op::HasTag { src: self.operand(operands[0]), tag, when, to },
            (Test::Is(kind), _) => Op::Is { src: self.operand(operands[0]), kind, when, to },
            (Test::Endp, _) => Op::Endp { src: self.operand(operands[0]), when, to },
            (Test::Evenp, _) => Op::Evenp { src: self.operand(operands[0]), when, to },
            _ => return self.expression(operands[0], Goal::Branch { when: !when, to: label }),
        };
        self.jump(op, label);
        self.blame(id, operands);
    }

    fn comparison(
        &mut self,
        id: NodeId,
        mut test: Test,
        mut operands: [NodeId; 2],
        when: bool,
        label: Label,
    ) {
        if self.known(operands[0]).is_some() {
            operands.reverse();
            test = mirrored(test);
        }
        let known = self.known(operands[1]);
        let is_plain = |value: Value| !value.is_cons() && !value.is_object();
        if matches!(test, Test::Eql | Test::Equal) && known.is_some_and(is_plain) {
            test = Test::Eq;
        }
        if test == Test::Eq && known == Some(NIL) {
            return self.expression(operands[0], Goal::Branch { when: !when, to: label });
        }
        let (a, to) = (self.operand(operands[0]), 0);
        let narrow = known
            .filter(|_| test == Test::Eq)
            .and_then(|value| Some((value, value.payload().try_into().ok()?)));
        let op = match (test, self.immediate(operands[1])) {
            _ if let Some((symbol, b)) = narrow.filter(|(value, _)| value.is_symbol()) => {
                self.keep(symbol);
                Op::EqSymbol { a, b, when, to }
            }
            _ if let Some((_, b)) = narrow.filter(|(value, _)| value.is_char()) => {
                Op::EqCharacter { a, b, when, to }
            }
            (Test::Eq, Some(b)) => Op::EqInteger { a, b, when, to },
            (Test::NumberEqual, Some(b)) => Op::NumberEqualInteger { a, b, when, to },
            (Test::Less, Some(b)) => Op::LessInteger { a, b, when, to },
            (Test::LessOrEqual, Some(b)) => Op::LessOrEqualInteger { a, b, when, to },
            (Test::Greater, Some(b)) => Op::GreaterInteger { a, b, when, to },
            (Test::GreaterOrEqual, Some(b)) => Op::GreaterOrEqualInteger { a, b, when, to },
            _ => {
                let b = self.operand(operands[1]);
                if matches!(test, Test::Greater | Test::GreaterOrEqual) {
                    operands.reverse();
                }
                match test {
                    Test::Eql => Op::Eql { a, b, when, to },
                    Test::Equal => Op::Equal { a, b, when, to },
                    Test::CharEqual => Op::CharEqual { a, b, when, to },
                    Test::NumberEqual => Op::NumberEqual { a, b, when, to },
                    Test::Less => Op::Less { a, b, when, to },
                    Test::LessOrEqual => Op::LessOrEqual { a, b, when, to },
                    Test::Greater => Op::Less { a: b, b: a, when, to },
                    Test::GreaterOrEqual => Op::LessOrEqual { a: b, b: a, when, to },
                    _ => Op::Eq { a, b, when, to },
                }
            }
        };
        self.jump(op, label);
        self.blame(id, &operands);
    }
}

/// The test that gives the same answer with its operands exchanged.
fn mirrored(test: Test) -> Test {
    match test {
        Test::Less => Test::Greater,
        Test::Greater => Test::Less,
        Test::LessOrEqual => Test::GreaterOrEqual,
        Test::GreaterOrEqual => Test::LessOrEqual,
        symmetric => symmetric,
    }
}

fn unary_op(unary: Unary, dst: Register, src: Register) -> Op {
    match unary {
        Unary::Car => Op::Car { dst, src },
        Unary::Cdr => Op::Cdr { dst, src },
        Unary::Cadr => Op::Cadr { dst, src },
        Unary::Cddr => Op::Cddr { dst, src },
        Unary::Caddr => Op::Caddr { dst, src },
        Unary::Length => Op::Length { dst, src },
        Unary::Abs => Op::Abs { dst, src },
    }
}

fn binary_op(binary: Binary, dst: Register, a: Register, b: Register) -> Op {
    match binary {
        Binary::Add => Op::Add { dst, a, b },
        Binary::Subtract => Op::Subtract { dst, a, b },
        Binary::Multiply => Op::Multiply { dst, a, b },
        Binary::Divide => Op::Divide { dst, a, b },
        Binary::Floor => Op::Floor { dst, a, b },
        Binary::Mod => Op::Mod { dst, a, b },
        Binary::Truncate => Op::Truncate { dst, a, b },
        Binary::Rem => Op::Rem { dst, a, b },
        Binary::Min => Op::Min { dst, a, b },
        Binary::Max => Op::Max { dst, a, b },
        Binary::Ash => Op::Ash { dst, a, b },
        Binary::Logand => Op::Logand { dst, a, b },
        Binary::Logior => Op::Logior { dst, a, b },
        Binary::Logxor => Op::Logxor { dst, a, b },
        Binary::Cons => Op::Cons { dst, a, b },
        Binary::Dimension => Op::Dimension { dst, a, b },
        Binary::Assoc => Op::Assoc { dst, a, b },
        Binary::Member => Op::Member { dst, a, b },
        Binary::Get => Op::Get { dst, a, b },
        Binary::Nth => Op::Nth { dst, a, b },
    }
}
