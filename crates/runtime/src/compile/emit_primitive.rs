//! Bytecode for the open-coded standard functions.

use super::assemble::Label;
use super::emit::{Emitter, Goal};
use super::primitive::{Primitive, Test, remainder_of};
use super::tree::NodeId;
use crate::value::bytecode::{Family, Op, Register};
use crate::value::{NIL, T, Value, sym};

impl Emitter<'_> {
    pub fn primitive(&mut self, id: NodeId, primitive: Primitive, operands: &[NodeId], goal: Goal) {
        let result = match primitive {
            Primitive::Test(test) => return self.truth(id, test, operands, goal),
            Primitive::Binary(division)
                if remainder_of(division).is_some() && goal.takes_all_values() =>
            {
                let first = self.both_results(id, division, operands);
                return self.deliver_row(first, 2, goal);
            }
            Primitive::Binary(binary) => {
                let (dst, mut operands) = (self.destination(goal), [operands[0], operands[1]]);
                if binary == sym::PLUS && self.immediate(operands[0]).is_some() {
                    operands.reverse();
                }
                let a = self.operand(operands[0]);
                self.combine(binary, dst, a, operands[1]);
                self.blame(id, &operands);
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
            (Primitive::Unary(unary), &[src]) => {
                (member(unary, Family::Unary { dst, src }), None, dst)
            }
            (Primitive::Element(accessor), &[vector, index]) => {
                (Op::Element { dst, vector, index, accessor }, None, dst)
            }
            (Primitive::Cell, &[array, row, column]) => {
                (Op::Cell { dst, array, row }, Some(column.into()), dst)
            }
            (Primitive::Slot(class, index), &[object]) => {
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
            (Primitive::SetSlot(class, index), &[object, src]) => {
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

    fn combine(&mut self, binary: Value, dst: Register, a: Register, right: NodeId) {
        let op = match (binary, self.immediate(right)) {
            (sym::PLUS, Some(b)) => Op::AddInteger { dst, a, b },
            (sym::MINUS, Some(b)) if b != 0 => Op::AddInteger { dst, a, b: -b },
            (sym::FLOOR, Some(b @ 1..)) => Op::FloorInteger { dst, a, b },
            (sym::MOD, Some(b @ 1..)) => Op::ModInteger { dst, a, b },
            _ => member(binary, Family::Binary { dst, a, b: self.operand(right) }),
        };
        self.op(op);
    }

    /// Puts a quotient and its remainder in two new registers.
    pub fn both_results(&mut self, id: NodeId, division: Value, operands: &[NodeId]) -> Register {
        let (first, a) = (self.registers(2), self.operand(operands[0]));
        let b = self.immediate(operands[1]).is_none().then(|| self.operand(operands[1]));
        for (binary, dst) in
            [division].into_iter().chain(remainder_of(division)).zip(first..=Register::MAX)
        {
            match b {
                Some(b) => self.op(member(binary, Family::Binary { dst, a, b })),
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
            (Test::Named(name), &[a, b]) => return self.comparison(id, name, [a, b], when, label),
            (Test::HasTag(tag), _) => Op::HasTag { src: self.operand(operands[0]), tag, when, to },
            (Test::Is(kind), _) => Op::Is { src: self.operand(operands[0]), kind, when, to },
            (Test::Named(name), _) => {
                member(name, Family::Predicate { src: self.operand(operands[0]), when, to })
            }
            _ => return self.expression(operands[0], Goal::Branch { when: !when, to: label }),
        };
        self.jump(op, label);
        self.blame(id, operands);
    }

    fn comparison(
        &mut self,
        id: NodeId,
        mut test: Value,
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
        if matches!(test, sym::EQL | sym::EQUAL) && known.is_some_and(is_plain) {
            test = sym::EQ;
        }
        if test == sym::EQ && known == Some(NIL) {
            return self.expression(operands[0], Goal::Branch { when: !when, to: label });
        }
        let (a, to) = (self.operand(operands[0]), 0);
        let narrow = known
            .filter(|_| test == sym::EQ)
            .and_then(|value| Some((value, value.payload().try_into().ok()?)));
        let with_integer = |b| Op::of(test, Family::IntegerComparison { a, b, when, to });
        let op = match (narrow, self.immediate(operands[1]).and_then(with_integer)) {
            (Some((symbol, b)), _) if symbol.is_symbol() => {
                self.keep(symbol);
                Op::EqSymbol { a, b, when, to }
            }
            (Some((character, b)), _) if character.is_char() => Op::EqCharacter { a, b, when, to },
            (_, Some(op)) => op,
            _ => {
                let b = self.operand(operands[1]);
                Op::of(test, Family::Comparison { a, b, when, to }).unwrap_or_else(|| {
                    operands.reverse();
                    member(mirrored(test), Family::Comparison { a: b, b: a, when, to })
                })
            }
        };
        self.jump(op, label);
        self.blame(id, &operands);
    }
}

/// The test that gives the same answer with its operands exchanged.
fn mirrored(test: Value) -> Value {
    match test {
        sym::LESS => sym::GREATER,
        sym::GREATER => sym::LESS,
        sym::LESS_OR_EQUAL => sym::GREATER_OR_EQUAL,
        sym::GREATER_OR_EQUAL => sym::LESS_OR_EQUAL,
        symmetric => symmetric,
    }
}

fn member(function: Value, fields: Family) -> Op {
    Op::of(function, fields).expect("a primitive is only chosen if it has an instruction")
}
