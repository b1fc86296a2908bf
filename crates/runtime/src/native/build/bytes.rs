//! `byte`, `ldb` and `dpb`, for a byte that lies in the lowest word.
//!
//! A byte specifier is a cons. One that is made for a single use is sunk like any other.

use super::{Builder, Operand};
use crate::native::layout;
use crate::native::layout::WORD_BITS;
use crate::native::ssa::{Condition, IntOp, Node, Sorts};
use crate::value::Value;

/// Both are raw.
struct Byte {
    /// As many low bits as the byte has.
    mask: Node,
    position: Node,
}

impl Builder<'_> {
    pub(super) fn new_byte(&mut self, size: Operand, position: Operand) {
        let [size, position] = [size, position].map(|operand| {
            let count = self.fixnum(operand);
            self.require(Condition::NATURAL, &[count])
        });
        let specifier = self.new_list(&[size], Some(position));
        self.finish(specifier);
    }

    fn count_within(&mut self, count: Node, min: i64, max: i64) -> Node {
        let count = self.check(count, Sorts::FIXNUM);
        let count = self.require(Condition::fixnum_within(min, max), &[count]);
        self.untag(count)
    }

    fn byte(&mut self, specifier: Operand) -> Byte {
        let constant = self.graph.value(specifier.node).and_then(|it| self.heap.uncons(it));
        let [size, position] = match constant {
            Some((size, position)) => [size, position].map(|part| self.constant(part)),
            None => {
                let cons = self.check(specifier.node, Sorts::CONS);
                let address = self.address(cons);
                [layout::CAR, layout::CDR].map(|field| self.load(address, field))
            }
        };
        let size = self.count_within(size, 1, WORD_BITS);
        let position = self.count_within(position, 0, WORD_BITS - 1);
        let end = self.raw_op(IntOp::Add, size, position);
        self.require(Condition::Within(0, WORD_BITS), &[end]);
        let [ones, all] = [-1, WORD_BITS].map(|n| self.raw(n));
        let unused = self.raw_op(IntOp::Subtract, all, size);
        Byte { mask: self.raw_op(IntOp::ShiftRightUnsigned, ones, unused), position }
    }

    fn finish_word(&mut self, mut word: Node) {
        if self.profile().result == Sorts::FIXNUM {
            word = self.require(Condition::Within(0, Value::MOST_POSITIVE_FIXNUM), &[word]);
        }
        self.finish_unsigned(word);
    }

    pub(super) fn load_byte(&mut self, specifier: Operand, integer: Operand) {
        if !self.has_low_bits(integer) {
            return self.decline();
        }
        let (Byte { mask, position }, bits) = (self.byte(specifier), self.low_bits(integer));
        let shifted = self.raw_op(IntOp::ShiftRightUnsigned, bits, position);
        let field = self.raw_op(IntOp::And, shifted, mask);
        self.finish_word(field);
    }

    pub(super) fn deposit_byte(&mut self, new: Operand, specifier: Operand, integer: Operand) {
        if !self.has_low_bits(new) || !integer.seen.sorts.is_within(Sorts::NARROW) {
            return self.decline();
        }
        let Byte { mask, position } = self.byte(specifier);
        let (source, old) = (self.low_bits(new), self.unsigned(integer));
        let [source, mask] = [source, mask].map(|it| self.raw_op(IntOp::ShiftLeft, it, position));
        let differences = self.raw_op(IntOp::Xor, source, old);
        let changes = self.raw_op(IntOp::And, differences, mask);
        let result = self.raw_op(IntOp::Xor, old, changes);
        self.finish_word(result);
    }
}
