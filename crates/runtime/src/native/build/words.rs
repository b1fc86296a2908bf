//! Arithmetic on integers of 64 bits, as bit boards and hash functions do it.
//!
//! In `(logand (* x y) mask)` the product may be huge, but only its low bits matter. So such a
//! result is built twice: as an `Exact` instruction, and as the arithmetic on words that gives its
//! low bits. A mask uses only the second. If nothing else uses the first, it is sunk, and the bignum
//! is made only when the code deoptimises.

use super::numbers::{MOST_SHIFT, Operator};
use super::{Builder, Operand};
use crate::native::layout::WORD_BITS;
use crate::native::ssa::{Condition, IntOp, Node, Opcode, Sorts, Type};
use crate::value::Value;

const WIDE: Sorts = Sorts::WORD.union(Sorts::BIGNUM);

impl Builder<'_> {
    fn is_exact_result(&self, operand: Operand) -> bool {
        self.low_bits.contains_key(&operand.node)
    }

    pub(super) fn has_low_bits(&self, operand: Operand) -> bool {
        self.is_exact_result(operand) || operand.seen.sorts.is_within(Sorts::NARROW)
    }

    pub(super) fn needs_words(&self, a: Operand, b: Operand) -> bool {
        let is_wide = (a.seen.sorts | b.seen.sorts | self.profile().result).intersects(WIDE);
        (is_wide || self.is_exact_result(a) || self.is_exact_result(b)) && self.has_low_bits(a)
    }

    /// The operand, checked to be an integer that has low bits; and those bits.
    fn with_low_bits(&mut self, operand: Operand) -> (Node, Node) {
        if let Some(&bits) = self.low_bits.get(&operand.node) {
            return (operand.node, bits);
        }
        let integer = self.check(operand.node, operand.seen.sorts & Sorts::NARROW);
        (integer, self.emit(Opcode::LowBits, &[integer], Sorts::RAW_INTEGER))
    }

    pub(super) fn low_bits(&mut self, operand: Operand) -> Node {
        self.with_low_bits(operand).1
    }

    /// The operand as a raw integer, checked to be from 0 up and to fit in a word.
    pub(super) fn unsigned(&mut self, operand: Operand) -> Node {
        let sorts = if operand.seen.sorts == Sorts::FIXNUM { Sorts::FIXNUM } else { Sorts::NARROW };
        let sorts = if self.graph.unboxed(operand.node).is_some() { Sorts::NARROW } else { sorts };
        let integer = self.check(operand.node, sorts);
        let natural = self.require(Condition::NATURAL, &[integer]);
        self.emit(Opcode::LowBits, &[natural], Sorts::RAW_INTEGER)
    }

    /// A raw integer that has no sign, as a Lisp value.
    pub(super) fn unsigned_result(&mut self, raw: Node) -> Node {
        let (min, max) = self.graph[raw].r#type.range();
        if min >= 0 && max <= Value::MOST_POSITIVE_FIXNUM {
            return self.tag(raw);
        }
        self.emit(Opcode::Box, &[raw], Type::new(Sorts::NARROW, 0, i64::MAX))
    }

    pub(super) fn finish_unsigned(&mut self, raw: Node) {
        let result = self.unsigned_result(raw);
        self.finish(result);
    }

    fn exact(&mut self, op: IntOp, a: Operand, b: Operand) -> Node {
        let [(x, x_bits), (y, y_bits)] = [a, b].map(|operand| self.with_low_bits(operand));
        let bits = self.raw_op(op, x_bits, y_bits);
        let exact = self.emit(Opcode::Exact(op), &[x, y], Sorts::INTEGER);
        self.low_bits.insert(exact, bits);
        exact
    }

    fn finish_exact(&mut self, op: IntOp, a: Operand, b: Operand) {
        let exact = self.exact(op, a, b);
        self.finish(exact);
    }

    fn constant_integer(&self, operand: Operand) -> Option<i128> {
        self.heap.as_i128(self.graph.value(operand.node)?)
    }

    /// Ends the instruction if it has a case for these operands, and otherwise does nothing.
    pub(super) fn on_words(&mut self, operator: Operator, a: Operand, b: Operand) {
        let power = self
            .constant_integer(b)
            .filter(|n| n.count_ones() == 1 && n.trailing_zeros() <= u64::BITS);
        if let (Operator::Mod, Some(modulus)) = (operator, power) {
            let bits = self.low_bits(a);
            let masked = self.raw_op_with(IntOp::And, bits, (modulus - 1) as i64);
            return self.finish_unsigned(masked);
        }
        if !self.has_low_bits(b) {
            return;
        }
        let are_words = !self.is_exact_result(a) && !self.is_exact_result(b);
        let stays_narrow = are_words && !self.profile().result.contains(Sorts::BIGNUM);
        match operator {
            Operator::Add => self.finish_exact(IntOp::Add, a, b),
            Operator::Subtract => self.finish_exact(IntOp::Subtract, a, b),
            Operator::Multiply => self.finish_exact(IntOp::Multiply, a, b),
            Operator::And => self.conjunction(a, b),
            Operator::Ior | Operator::Xor => {
                let op = if operator == Operator::Ior { IntOp::Or } else { IntOp::Xor };
                if !stays_narrow || self.profile().is_general {
                    return self.finish_exact(op, a, b);
                }
                let [x, y] = [a, b].map(|operand| self.unsigned(operand));
                let result = self.raw_op(op, x, y);
                self.finish_unsigned(result);
            }
            Operator::Mod | Operator::Rem | Operator::Floor | Operator::Truncate if are_words => {
                self.divide_words(operator, a, b)
            }
            Operator::Ash if b.seen.sorts == Sorts::FIXNUM => self.shift_word(a, b, stays_narrow),
            _ => {}
        }
    }

    /// One operand that is a word makes the result a word.
    fn conjunction(&mut self, a: Operand, b: Operand) {
        // A constant is the best such operand, and then one that has been too large for a fixnum.
        let merit = |operand: Operand| match self.constant_integer(operand) {
            Some(constant) => (constant >= 0).then_some(2),
            None if self.is_exact_result(operand) => None,
            None => Some(u8::from(operand.seen.sorts.contains(Sorts::WORD))),
        };
        if merit(a).or(merit(b)).is_none() {
            return self.finish_exact(IntOp::And, a, b);
        }
        let (word, other) = if merit(a) >= merit(b) { (a, b) } else { (b, a) };
        let (x, y) = (self.low_bits(other), self.unsigned(word));
        let result = self.raw_op(IntOp::And, x, y);
        self.finish_unsigned(result);
    }

    fn divide_words(&mut self, operator: Operator, a: Operand, b: Operand) {
        let [x, y] = [a, b].map(|operand| self.unsigned(operand));
        let y = self.require_outcome(Condition::Within(0, 0), &[y], false);
        let [quotient, remainder] = [IntOp::DivideUnsigned, IntOp::RemainderUnsigned].map(|op| {
            let raw = self.raw_op(op, x, y);
            self.unsigned_result(raw)
        });
        match operator {
            Operator::Mod | Operator::Rem => self.finish(remainder),
            _ => self.finish_both(quotient, remainder),
        }
    }

    fn shift_word(&mut self, a: Operand, b: Operand, stays_narrow: bool) {
        if stays_narrow {
            let (x, count) = (self.unsigned(a), self.fixnum(b));
            let [left, right] = self.shift_counts(count);
            let shifted = self.shift_left_exactly(x, left, IntOp::ShiftRightUnsigned);
            let result = self.raw_op(IntOp::ShiftRightUnsigned, shifted, right);
            self.finish_unsigned(result);
        } else if self.constant_integer(b).is_none_or(|count| count >= 0) {
            let count = self.fixnum(b);
            let count = self.require(Condition::fixnum_within(0, MOST_SHIFT), &[count]);
            self.finish_exact(IntOp::ShiftLeft, a, Operand { node: count, ..b });
        }
    }

    /// `lognot`, as an operand.
    pub(super) fn complement(&mut self, integer: Operand) -> Operand {
        let ones = self.constant_operand(Value::fixnum(-1));
        let is_wide = integer.seen.sorts.intersects(WIDE) || self.is_exact_result(integer);
        if is_wide && self.has_low_bits(integer) {
            return Operand { node: self.exact(IntOp::Xor, integer, ones), ..integer };
        }
        self.want_slow_path(is_wide);
        let fixnum = self.fixnum(integer);
        Operand { node: self.fixnum_op(IntOp::Xor, fixnum, ones.node), ..ones }
    }

    /// `logandc1` and its like, which complement one operand or both.
    pub(super) fn logic(&mut self, operator: Operator, operands: [(Operand, bool); 2]) {
        let [a, b] = operands.map(|(it, flips)| if flips { self.complement(it) } else { it });
        self.arithmetic(operator, a, b);
    }

    pub(super) fn count_bits(&mut self, op: IntOp, integer: Operand) {
        if !integer.seen.sorts.is_within(Sorts::NARROW) {
            return self.decline();
        }
        let word = self.unsigned(integer);
        let mut count = self.emit(Opcode::Int(op), &[word], Sorts::RAW_INTEGER);
        if op == IntOp::LeadingZeros {
            let all = self.raw(WORD_BITS);
            count = self.raw_op(IntOp::Subtract, all, count);
        }
        self.finish_unsigned(count);
    }

    pub(super) fn logbitp(&mut self, index: Operand, integer: Operand) {
        if !self.has_low_bits(integer) {
            return self.decline();
        }
        let index = self.fixnum(index);
        let index = self.require(Condition::fixnum_within(0, MOST_SHIFT), &[index]);
        let (bits, count, one) = (self.low_bits(integer), self.untag(index), self.raw(1));
        let shifted = self.raw_op(IntOp::ShiftRightUnsigned, bits, count);
        self.test(Condition::AnyBits, &[shifted, one], true);
    }

    pub(super) fn logtest(&mut self, a: Operand, b: Operand) {
        let words = match a.seen.sorts | b.seen.sorts {
            Sorts::FIXNUM => [a, b].map(|operand| self.fixnum(operand)),
            sorts if sorts.is_within(Sorts::NARROW) => [a, b].map(|operand| self.unsigned(operand)),
            _ => return self.decline(),
        };
        self.test(Condition::AnyBits, &words, true);
    }
}
