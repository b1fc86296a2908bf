//! Characters. Those outside ASCII have their case and their class found by the builtins.

use std::ops::RangeInclusive;

use cranelift_codegen::ir::condcodes::IntCC;

use super::{Builder, Operand};
use crate::native::layout;
use crate::native::ssa::{Condition, IntOp, Node, Opcode, Sorts};
use crate::value::{NIL, Tag};

type Codes = RangeInclusive<u8>;

const UPPER_CASE: Codes = b'A'..=b'Z';
const LOWER_CASE: Codes = b'a'..=b'z';
const DIGITS: Codes = b'0'..=b'9';
const LAST_ASCII: i64 = 0x7f;
/// No code below this is a surrogate.
const FIRST_SURROGATE: i64 = 0xd800;

fn is_among(codes: &Codes) -> Condition {
    Condition::Within((*codes.start()).into(), (*codes.end()).into())
}

impl Builder<'_> {
    pub(super) fn character_call(&mut self, name: &str, operands: &[Operand]) {
        match (name, operands) {
            ("CHAR-CODE", &[character]) => {
                let code = self.character_code(character);
                let code = self.tag(code);
                self.finish(code);
            }
            ("CODE-CHAR", &[code]) => {
                let code = self.fixnum(code);
                let code = self.require(Condition::fixnum_within(0, FIRST_SURROGATE - 1), &[code]);
                let code = self.untag(code);
                self.finish_character(code);
            }
            ("CHAR-UPCASE", &[character]) => {
                let code = self.with_case(character, LOWER_CASE, UPPER_CASE);
                self.finish_character(code);
            }
            ("CHAR-DOWNCASE", &[character]) => {
                let code = self.with_case(character, UPPER_CASE, LOWER_CASE);
                self.finish_character(code);
            }
            ("CHAR-EQUAL", &[a, b]) => {
                let codes = [a, b].map(|it| self.with_case(it, UPPER_CASE, LOWER_CASE));
                self.test(Condition::EQUAL, &codes, true);
            }
            ("ALPHA-CHAR-P", &[character]) => {
                let code = self.with_case(character, UPPER_CASE, LOWER_CASE);
                self.test(is_among(&LOWER_CASE), &[code], true);
            }
            ("DIGIT-CHAR-P", &[character]) => self.digit_weight(character),
            ("CHAR/=", &[a, b]) => self.compare_characters(IntCC::NotEqual, a, b),
            _ => self.decline(),
        }
    }

    pub(super) fn character(&mut self, code: Node) -> Node {
        let payload = self.raw_op_with(IntOp::ShiftLeft, code, layout::PAYLOAD_SHIFT);
        let tag = self.raw(Tag::Character as i64);
        self.emit(Opcode::Int(IntOp::Add), &[payload, tag], Sorts::CHARACTER)
    }

    fn finish_character(&mut self, code: Node) {
        let character = self.character(code);
        self.finish(character);
    }

    pub(super) fn character_code(&mut self, character: Operand) -> Node {
        let character = self.check(character.node, Sorts::CHARACTER);
        self.raw_op_with(IntOp::ShiftRightUnsigned, character, layout::PAYLOAD_SHIFT)
    }

    pub(super) fn compare_characters(&mut self, order: IntCC, a: Operand, b: Operand) {
        // Their words are in the order of their codes.
        let words = [a, b].map(|operand| self.check(operand.node, Sorts::CHARACTER));
        self.test(Condition::Int(order), &words, true);
    }

    /// The code of an ASCII character, moved from one case to the other if it is in the first.
    fn with_case(&mut self, character: Operand, from: Codes, to: Codes) -> Node {
        let code = self.character_code(character);
        let code = self.require(Condition::Within(0, LAST_ASCII), &[code]);
        let letter = self.raw_op_with(IntOp::Subtract, code, (*from.start()).into());
        let moved = self.raw_op_with(IntOp::Add, letter, (*to.start()).into());
        let letters = self.raw(from.len() as i64);
        self.emit(Opcode::Select(Condition::BELOW), &[letter, letters, moved, code], Sorts::empty())
    }

    fn digit_weight(&mut self, character: Operand) {
        let code = self.character_code(character);
        self.when(is_among(&DIGITS), &[code], true, |this, digit| {
            let weight = this.raw_op_with(IntOp::Subtract, digit, (*DIGITS.start()).into());
            let weight = this.tag(weight);
            this.finish(weight);
        });
        let nil = self.constant(NIL);
        self.finish(nil);
    }
}
