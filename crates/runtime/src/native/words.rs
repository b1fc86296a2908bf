//! Arithmetic on integers of 64 bits, as bit boards and hash functions do it.
//!
//! In `(logand (* x y) mask)` the product may be huge, but only its low bits matter. So a result
//! that has been a bignum is first tried as [`Kind::Low`]. If it then meets anything but such
//! arithmetic before a mask makes it exact, the translation starts again without that guess.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

use super::ir::Word;
use super::numbers::{Operator, within};
use super::operands::Kind;
use super::profile::{BIGNUM, FIXNUM, WORD};
use super::translate::Translator;
use crate::value::bytecode::Op;
use crate::value::{Header, Shape, Value};

/// Whether the instruction has no effect, or will say if it is about to have one.
#[rustfmt::skip]
pub(super) fn is_repeatable(op: Op) -> bool {
    use Op::*;
    matches!(op, Move { .. } | MovePair { .. } | Load { .. } | LoadInteger { .. }
        | LoadConstant { .. } | GetCaptured { .. } | GetCapturedCell { .. } | GetGlobal { .. }
        | Add { .. } | AddInteger { .. } | Subtract { .. } | Multiply { .. } | Ash { .. }
        | Logand { .. } | Logior { .. } | Logxor { .. } | Mod { .. } | ModInteger { .. }
        | Car { .. } | Cdr { .. } | Element { .. } | Cell { .. } | Slot { .. } | Heat { .. }
        | CallGlobal { .. } | TailCallGlobal { .. } | Return { .. } | ReturnValues { .. })
}

impl Translator<'_, '_> {
    pub fn holds_low_bits(&self, pc: usize) -> bool {
        !self.low_origins.is_empty()
            && self.needed(pc).into_iter().any(|r| self.kind(r) == Kind::Low)
    }

    /// Every store to the heap comes here first. While low bits are held, a failed check goes back
    /// to before they were made, which would do the store again.
    pub fn before_store(&mut self) {
        if !self.low_origins.is_empty() {
            self.give_up_low_bits();
        }
    }

    pub fn give_up_low_bits(&mut self) {
        self.exact.extend(&self.low_origins);
        self.must_restart = true;
    }

    /// Whether the result may be made as just its low bits.
    pub fn may_drop_bits(&self) -> bool {
        !self.site.is_general && !self.exact.contains(&(self.frame().routine, self.frame().pc))
    }

    pub fn put_low_bits(&mut self, dst: usize, bits: Word) {
        self.low_origins.push((self.frame().routine, self.frame().pc));
        self.put(dst, Kind::Low, bits);
    }

    /// Whether the operand at `index` is an integer whose low bits are easily had.
    pub fn has_low_bits(&self, register: usize, index: usize) -> bool {
        self.kind(register) == Kind::Low || within(self.sorts(register, index), FIXNUM | WORD)
    }

    pub fn on_words(&mut self, operator: Operator, dst: usize, a: usize, b: usize) -> Option<()> {
        let (sorts, is_low) =
            ([self.sorts(a, 0), self.sorts(b, 1)], [a, b].map(|r| self.kind(r) == Kind::Low));
        ((sorts[0] | sorts[1] | self.site.result) & (WORD | BIGNUM) != 0
            && self.has_low_bits(a, 0))
        .then_some(())?;
        let known = self.known(b).and_then(|value| self.heap.as_i128(value));
        if let Some(modulus @ 1..=0x1_0000_0000_0000_0000) =
            known.filter(|n| operator == Operator::Mod && n.count_ones() == 1)
        {
            self.masked(dst, a, (modulus - 1) as u64);
            return Some(());
        }
        self.has_low_bits(b, 1).then_some(())?;
        let is_exact = is_low == [false; 2] && self.site.result & BIGNUM == 0;
        let (result, is_exact) = match operator {
            Operator::And => return self.conjunction(dst, [a, b], sorts, is_low),
            Operator::Ior | Operator::Xor if is_exact || self.may_drop_bits() => {
                let [x, y] =
                    [a, b].map(|r| if is_exact { self.unsigned(r) } else { self.low_bits(r) });
                (
                    if operator == Operator::Ior {
                        self.ir.ins().bor(x, y)
                    } else {
                        self.ir.ins().bxor(x, y)
                    },
                    is_exact,
                )
            }
            Operator::Add | Operator::Subtract | Operator::Multiply if self.may_drop_bits() => {
                let (x, y) = (self.low_bits(a), self.low_bits(b));
                let result = match operator {
                    Operator::Add => self.ir.ins().iadd(x, y),
                    Operator::Subtract => self.ir.ins().isub(x, y),
                    _ => self.ir.ins().imul(x, y),
                };
                (result, false)
            }
            Operator::Mod | Operator::Rem | Operator::Floor | Operator::Truncate if is_exact => {
                let (x, y) = (self.unsigned(a), self.unsigned(b));
                self.guard(y);
                let is_remainder = matches!(operator, Operator::Mod | Operator::Rem);
                (
                    if is_remainder { self.ir.ins().urem(x, y) } else { self.ir.ins().udiv(x, y) },
                    true,
                )
            }
            Operator::Ash if sorts[1] == FIXNUM => return self.word_shift(dst, a, b, is_exact),
            _ => return None,
        };
        if is_exact {
            self.put(dst, Kind::Unsigned, result)
        } else {
            self.put_low_bits(dst, result)
        }
        Some(())
    }

    pub fn masked(&mut self, dst: usize, src: usize, mask: u64) {
        let bits = self.low_bits(src);
        let result = self.ir.ins().band_imm_s(bits, mask as i64);
        self.put_unsigned(dst, result, mask);
    }

    /// Puts a result that is at most `most`.
    pub fn put_unsigned(&mut self, dst: usize, result: Word, most: u64) {
        if most >> 62 == 0 {
            let fixnum = self.ir.ins().ishl_imm_u(result, 1);
            self.put(dst, Kind::Fixnum, fixnum);
        } else {
            self.put(dst, Kind::Unsigned, result);
        }
    }

    /// One operand that is exact and not negative makes the result so.
    fn conjunction(
        &mut self,
        dst: usize,
        operands: [usize; 2],
        sorts: [u8; 2],
        is_low: [bool; 2],
    ) -> Option<()> {
        let mask =
            |side: usize| u64::try_from(self.heap.as_i128(self.known(operands[side])?)?).ok();
        if let Some((side, mask)) = [0, 1].into_iter().find_map(|side| Some((side, mask(side)?))) {
            self.masked(dst, operands[1 - side], mask);
            return Some(());
        }
        let exact = [0, 1]
            .into_iter()
            .filter(|&side| !is_low[side] && self.known(operands[side]).is_none());
        let natural = exact.max_by_key(|&side| sorts[side]);
        (natural.is_some() || self.may_drop_bits()).then_some(())?;
        let [x, y] = [0, 1].map(|side| match natural == Some(side) {
            true => self.unsigned(operands[side]),
            false => self.low_bits(operands[side]),
        });
        let result = self.ir.ins().band(x, y);
        if natural.is_some() {
            self.put(dst, Kind::Unsigned, result)
        } else {
            self.put_low_bits(dst, result)
        }
        Some(())
    }

    fn word_shift(&mut self, dst: usize, a: usize, b: usize, is_exact: bool) -> Option<()> {
        let constant = self.known(b).and_then(Value::as_fixnum);
        let goes_left = constant.map_or(!is_exact, |count| count > 0);
        if goes_left && self.may_drop_bits() {
            let (x, count) = (self.low_bits(a), self.fixnum(b));
            let is_small = self.ir.ins().icmp_imm_u(IntCC::UnsignedLessThan, count, 2 * 64);
            self.guard(is_small);
            let count = self.untagged(count, constant);
            let result = self.ir.ins().ishl(x, count);
            self.put_low_bits(dst, result);
            return Some(());
        }
        is_exact.then_some(())?;
        let (mut x, count) = (self.unsigned(a), self.fixnum(b));
        let [left, right] = self.shift_counts(count, constant);
        if let Some(left) = left {
            x = self.shift_left_exactly(x, left, |ir, x, count| ir.ins().ushr(x, count));
        }
        let result = right.map_or(x, |right| self.ir.ins().ushr(x, right));
        self.put_unsigned(
            dst,
            result,
            if constant.is_some_and(|n| n < -1) { u64::MAX >> 2 } else { u64::MAX },
        );
        Some(())
    }

    /// The low bits of a fixnum, or of a bignum that has no others.
    pub fn low_bits(&mut self, register: usize) -> Word {
        match (self.kind(register), self.state.get(register).word) {
            (Kind::Low, Some(bits)) => bits,
            (Kind::Unsigned, _) => self.unsigned(register),
            (Kind::Constant(value), _) if let Some(n) = self.heap.as_i128(value) => {
                self.ir.int(n as i64)
            }
            (Kind::Fixnum, _) => {
                let fixnum = self.tagged(register);
                self.untagged(fixnum, None)
            }
            _ => self.digit(register, true),
        }
    }

    pub fn unsigned(&mut self, register: usize) -> Word {
        let known =
            self.known(register).and_then(|value| u64::try_from(self.heap.as_i128(value)?).ok());
        match (self.kind(register), self.state.get(register).word, known) {
            (.., Some(n)) => self.ir.int(n as i64),
            (Kind::Unsigned, Some(n), _) => n,
            (Kind::Fixnum, ..) => {
                let fixnum = self.tagged(register);
                self.guard_natural(fixnum);
                self.untagged(fixnum, None)
            }
            _ => {
                let n = self.digit(register, false);
                self.unboxed(register, Kind::Unsigned, n)
            }
        }
    }

    pub fn guard_natural(&mut self, fixnum: Word) {
        let is_negative = self.ir.ins().icmp_imm_s(IntCC::SignedLessThan, fixnum, 0);
        self.guard_not(is_negative);
    }

    fn digit(&mut self, register: usize, may_be_negative: bool) -> Word {
        let (word, is_known) = (self.tagged(register), self.kind(register) == Kind::Unsigned);
        let (small, large, end) = (self.block(), self.block(), self.block());
        let is_odd = self.ir.ins().band_imm_u(word, 1);
        self.ir.branch(is_odd, large, small);
        self.ir.enter(small);
        if !is_known && !may_be_negative {
            self.guard_natural(word);
        }
        let n = self.untagged(word, None);
        self.ir.jump(end, &[n]);
        self.ir.enter(large);
        let failure = (!is_known).then(|| self.failure());
        let n = self.body_of_box(word, Header::new(Shape::Bignum, 0, 1), failure);
        self.ir.jump(end, &[n]);
        self.ir.enter(end);
        self.ir.parameter(end, I64)
    }
}
