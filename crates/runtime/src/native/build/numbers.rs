//! Arithmetic and comparison: the choice of a case, and that of fixnums.

use cranelift_codegen::ir::condcodes::IntCC;

use super::checks::Detour;
use super::floats::common_format;
use super::{Builder, Operand};
use crate::native::ssa::{Condition, IntOp, Node, Opcode, Sorts};
use crate::value::Value;

/// The largest count by which a word can be shifted.
pub(super) const MOST_SHIFT: i64 = 63;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Floor,
    Mod,
    Truncate,
    Rem,
    Min,
    Max,
    Ash,
    And,
    Ior,
    Xor,
}

impl Operator {
    pub fn named(name: &str) -> Option<Operator> {
        Some(match name {
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            "FLOOR" => Operator::Floor,
            "MOD" => Operator::Mod,
            "TRUNCATE" => Operator::Truncate,
            "REM" => Operator::Rem,
            "MIN" => Operator::Min,
            "MAX" => Operator::Max,
            "ASH" => Operator::Ash,
            "LOGAND" => Operator::And,
            "LOGIOR" => Operator::Ior,
            "LOGXOR" => Operator::Xor,
            _ => return None,
        })
    }
}

impl Builder<'_> {
    pub(super) fn arithmetic(&mut self, operator: Operator, a: Operand, b: Operand) {
        if self.needs_words(a, b) {
            self.on_words(operator, a, b);
            if self.path.is_dead {
                return;
            }
        }
        let on_fixnums = |this: &mut Self, x, y| this.on_fixnums(operator, x, y);
        match common_format(a.seen.sorts, b.seen.sorts) {
            Some(format) => {
                self.when_fixnums(a, b, on_fixnums);
                self.on_floats(operator, format, a, b);
            }
            None => {
                self.want_slow_path(!self.profile().result.is_within(Sorts::FIXNUM));
                self.only_fixnums(a, b, on_fixnums);
            }
        }
    }

    /// Whether two numbers are in the signed `order`. If so, the answer is `outcome`.
    pub(super) fn comparison(&mut self, order: IntCC, a: Operand, b: Operand, outcome: bool) {
        let sorts = a.seen.sorts | b.seen.sorts;
        let on_fixnums = |this: &mut Self, x, y| this.test(Condition::Int(order), &[x, y], outcome);
        if sorts.contains(Sorts::WORD) && sorts.is_within(Sorts::NARROW) {
            let words = [a, b].map(|operand| self.unsigned(operand));
            self.test(Condition::Int(order.unsigned()), &words, outcome);
        } else if sorts.intersects(Sorts::FLOAT) && sorts.is_within(Sorts::FIXNUM | Sorts::FLOAT) {
            self.when_fixnums(a, b, on_fixnums);
            self.compare_floats(order, a, b, outcome);
        } else {
            self.only_fixnums(a, b, on_fixnums);
        }
    }

    /// Builds `then` where both are fixnums, if they have been. Goes on elsewhere.
    fn when_fixnums(&mut self, a: Operand, b: Operand, then: impl FnOnce(&mut Self, Node, Node)) {
        if (a.seen.sorts & b.seen.sorts).contains(Sorts::FIXNUM) {
            let (before, mut others) = (self.path.clone(), Detour::default());
            let [x, y] =
                [a, b].map(|it| self.divert(&mut others, Condition::Is(Sorts::FIXNUM), &[it.node]));
            then(self, x, y);
            self.take_detour(others, &before);
        }
    }

    /// Builds `then` for two fixnums, and leaves all else to the general case.
    fn only_fixnums(&mut self, a: Operand, b: Operand, then: impl FnOnce(&mut Self, Node, Node)) {
        if !(a.seen.sorts & b.seen.sorts).contains(Sorts::FIXNUM) {
            return self.decline();
        }
        self.want_slow_path(a.seen.sorts | b.seen.sorts != Sorts::FIXNUM);
        let [x, y] = [a, b].map(|operand| self.fixnum(operand));
        then(self, x, y);
    }

    fn on_fixnums(&mut self, operator: Operator, x: Node, y: Node) {
        let result = match operator {
            Operator::Add => self.checked(IntOp::Add, x, y),
            Operator::Subtract => self.checked(IntOp::Subtract, x, y),
            Operator::Multiply => {
                let (x, y) = if self.graph.bits(x).is_some() { (y, x) } else { (x, y) };
                let factor = self.untag(y);
                self.checked(IntOp::Multiply, x, factor)
            }
            Operator::Min => self.fixnum_op(IntOp::Min, x, y),
            Operator::Max => self.fixnum_op(IntOp::Max, x, y),
            Operator::And => self.fixnum_op(IntOp::And, x, y),
            Operator::Ior => self.fixnum_op(IntOp::Or, x, y),
            Operator::Xor => self.fixnum_op(IntOp::Xor, x, y),
            Operator::Ash => self.shift(x, y),
            Operator::Mod | Operator::Rem => self.divide(x, y, operator == Operator::Mod).1,
            Operator::Floor | Operator::Truncate => {
                let (quotient, remainder) = self.divide(x, y, operator == Operator::Floor);
                return self.finish_both(quotient, remainder);
            }
            Operator::Divide => {
                let (quotient, remainder) = self.divide(x, y, true);
                self.require(Condition::Within(0, 0), &[remainder]);
                quotient
            }
        };
        self.finish(result);
    }

    fn checked(&mut self, op: IntOp, x: Node, y: Node) -> Node {
        let result = self.emit(Opcode::Checked(op), &[x, y], Sorts::FIXNUM);
        self.require_outcome(Condition::Overflowed, &[result], false)
    }

    /// The quotient and the remainder, for a positive divisor.
    fn divide(&mut self, x: Node, y: Node, is_floored: bool) -> (Node, Node) {
        let y = self.require(Condition::Within(1, i64::MAX), &[y]);
        if let Some(power) = self.graph.bits(y).filter(|bits| is_floored && bits.count_ones() == 1)
        {
            let quotient = self.raw_op_with(IntOp::ShiftRight, x, power.trailing_zeros().into());
            let mask = self.graph.constant(Sorts::FIXNUM, power - Value::fixnum(1).bits());
            return (self.tag(quotient), self.fixnum_op(IntOp::And, x, mask));
        }
        let quotient = self.raw_op(if is_floored { IntOp::Floor } else { IntOp::Truncate }, x, y);
        let remainder =
            self.emit(Opcode::Remainder { is_floored }, &[x, y, quotient], Sorts::FIXNUM);
        (self.tag(quotient), remainder)
    }

    /// A shift's count as so far to the left and so far to the right, each raw. One of them is zero.
    pub(super) fn shift_counts(&mut self, count: Node) -> [Node; 2] {
        let count = self.require(Condition::fixnum_within(-MOST_SHIFT, MOST_SHIFT), &[count]);
        let count = self.untag(count);
        let left = self.raw_op_with(IntOp::Max, count, 0);
        [left, self.raw_op(IntOp::Subtract, left, count)]
    }

    /// Shifts a word to the left, and checks that `undo` gives it back.
    pub(super) fn shift_left_exactly(&mut self, x: Node, count: Node, undo: IntOp) -> Node {
        if self.graph.bits(count) == Some(0) {
            return x;
        }
        let sorts = self.graph[x].r#type.sorts;
        let shifted = self.emit(Opcode::Int(IntOp::ShiftLeft), &[x, count], sorts);
        let restored = self.emit(Opcode::Int(undo), &[shifted, count], sorts);
        self.require(Condition::EQUAL, &[restored, x]);
        shifted
    }

    fn shift(&mut self, x: Node, count: Node) -> Node {
        let [left, right] = self.shift_counts(count);
        let shifted = self.shift_left_exactly(x, left, IntOp::ShiftRight);
        if self.graph.bits(right) == Some(0) {
            return shifted;
        }
        let raw = self.untag(shifted);
        let raw = self.raw_op(IntOp::ShiftRight, raw, right);
        self.tag(raw)
    }

    pub(super) fn absolute(&mut self, number: Operand) {
        let zero = self.constant_operand(Value::fixnum(0));
        let on_fixnum = |this: &mut Self, x, zero| {
            let negated = this.checked(IntOp::Subtract, zero, x);
            let result = this.fixnum_op(IntOp::Max, x, negated);
            this.finish(result);
        };
        match common_format(number.seen.sorts, number.seen.sorts) {
            Some(format) => {
                self.when_fixnums(number, zero, on_fixnum);
                self.float_absolute(number, format);
            }
            None => self.only_fixnums(number, zero, on_fixnum),
        }
    }

    pub(super) fn signum(&mut self, number: Operand) {
        let one = self.constant_operand(Value::fixnum(1));
        self.only_fixnums(number, one, |this, x, one| {
            let (capped, minus_one) =
                (this.fixnum_op(IntOp::Min, x, one), this.fixnum_constant(-1));
            let sign = this.fixnum_op(IntOp::Max, capped, minus_one);
            this.finish(sign);
        });
    }

    /// If the integer is even, the answer is `outcome`.
    pub(super) fn parity(&mut self, integer: Operand, outcome: bool) {
        let sorts = integer.seen.sorts;
        let operands = if sorts.contains(Sorts::WORD) && self.has_low_bits(integer) {
            [self.low_bits(integer), self.raw(1)]
        } else {
            self.want_slow_path(sorts != Sorts::FIXNUM);
            [self.fixnum(integer), self.fixnum_constant(1)]
        };
        self.test(Condition::AnyBits, &operands, !outcome);
    }
}
