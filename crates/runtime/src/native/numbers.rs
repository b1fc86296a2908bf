//! Arithmetic and comparison: the choice of a case, and that of fixnums.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};

use super::ir::{Ir, Word};
use super::operands::Kind;
use super::profile::{DOUBLE, FIXNUM, SINGLE, Sorts, WORD};
use super::translate::Translator;
use crate::value::Value;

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

pub(super) fn within(sorts: Sorts, allowed: Sorts) -> bool {
    sorts & !allowed == 0
}

/// The kind of float that two operands always come to, if there is one.
fn contagion(a: Sorts, b: Sorts) -> Option<Kind> {
    if (a == DOUBLE || b == DOUBLE) && within(a | b, FIXNUM | SINGLE | DOUBLE) {
        Some(Kind::Double)
    } else {
        ((a == SINGLE || b == SINGLE) && within(a | b, FIXNUM | SINGLE)).then_some(Kind::Single)
    }
}

impl Translator<'_, '_> {
    /// `None` if it has no common case for what the operands have been.
    pub fn arithmetic(&mut self, operator: Operator, dst: usize, a: usize, b: usize) -> Option<()> {
        let (a_sorts, b_sorts) = (self.sorts(a, 0), self.sorts(b, 1));
        if let Some(kind) = contagion(a_sorts, b_sorts) {
            return self.on_floats(operator, kind, dst, [(a, a_sorts), (b, b_sorts)]);
        }
        if self.on_words(operator, dst, a, b).is_some() {
            return Some(());
        }
        (a_sorts & b_sorts & FIXNUM != 0).then_some(())?;
        self.has_slow_path |= !within(a_sorts | b_sorts | self.site.result, FIXNUM);
        let result = self.on_fixnums(operator, a, b);
        self.put(dst, Kind::Fixnum, result);
        Some(())
    }

    fn on_fixnums(&mut self, operator: Operator, a: usize, b: usize) -> Word {
        let constant = self.known(b).and_then(Value::as_fixnum);
        let (x, y) = (self.fixnum(a), self.fixnum(b));
        let (result, overflows) = match operator {
            // A comparison joins with its branch, which the test of a flag does not.
            Operator::Add if let Some(step) = constant => {
                let order = if step < 0 { IntCC::SignedGreaterThan } else { IntCC::SignedLessThan };
                let sum = self.ir.ins().iadd(x, y);
                (sum, self.ir.ins().icmp(order, sum, x))
            }
            Operator::Add => self.ir.ins().sadd_overflow(x, y),
            Operator::Subtract => self.ir.ins().ssub_overflow(x, y),
            Operator::Multiply => {
                let factor = self.untagged(y, constant);
                self.ir.ins().smul_overflow(x, factor)
            }
            Operator::Min => return self.ir.ins().smin(x, y),
            Operator::Max => return self.ir.ins().smax(x, y),
            Operator::And => return self.ir.ins().band(x, y),
            Operator::Ior => return self.ir.ins().bor(x, y),
            Operator::Xor => return self.ir.ins().bxor(x, y),
            Operator::Ash => return self.shift(x, y, constant),
            _ => return self.division(operator, x, y, constant),
        };
        self.guard_not(overflows);
        result
    }

    pub fn untagged(&mut self, fixnum: Word, constant: Option<i64>) -> Word {
        match constant {
            Some(n) => self.ir.int(n),
            None => self.ir.ins().sshr_imm_u(fixnum, 1),
        }
    }

    /// A shift's count as so far to the left and so far to the right. One of them is zero.
    pub fn shift_counts(&mut self, count: Word, constant: Option<i64>) -> [Option<Word>; 2] {
        if let Some(count @ -63..=63) = constant {
            return [count, -count].map(|count| (count > 0).then(|| self.ir.int(count)));
        }
        let (count, zero) = (self.untagged(count, None), self.ir.int(0));
        let biased = self.ir.ins().iadd_imm_s(count, 63);
        let is_small = self.ir.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, biased, 126);
        self.guard(is_small);
        let left = self.ir.ins().smax(count, zero);
        [Some(left), Some(self.ir.ins().isub(left, count))]
    }

    /// Deoptimises unless `undo` gives `x` back.
    pub fn shift_left_exactly(
        &mut self,
        x: Word,
        count: Word,
        undo: fn(&mut Ir, Word, Word) -> Word,
    ) -> Word {
        let shifted = self.ir.ins().ishl(x, count);
        let restored = undo(&mut self.ir, shifted, count);
        let fits = self.ir.ins().icmp(IntCC::Equal, restored, x);
        self.guard(fits);
        shifted
    }

    fn shift(&mut self, mut x: Word, count: Word, constant: Option<i64>) -> Word {
        let [left, right] = self.shift_counts(count, constant);
        if let Some(left) = left {
            x = self.shift_left_exactly(x, left, |ir, x, count| ir.ins().sshr(x, count));
        }
        let Some(right) = right else { return x };
        let shifted = self.ir.ins().sshr(x, right);
        self.ir.ins().band_imm_s(shifted, -2)
    }

    /// For a positive divisor.
    fn division(&mut self, operator: Operator, x: Word, y: Word, constant: Option<i64>) -> Word {
        let constant = constant.filter(|&divisor| divisor > 0);
        let wants_quotient = !matches!(operator, Operator::Mod | Operator::Rem);
        let rounds_down = matches!(operator, Operator::Floor | Operator::Mod);
        if let Some(power) = constant.filter(|&divisor| rounds_down && divisor.count_ones() == 1) {
            return match wants_quotient {
                true => self.shift(x, y, Some(-i64::from(power.trailing_zeros()))),
                false => self.ir.ins().band_imm_s(x, 2 * power - 1),
            };
        }
        if constant.is_none() {
            let is_positive = self.ir.ins().icmp_imm_s(IntCC::SignedGreaterThan, y, 0);
            self.guard(is_positive);
        }
        let quotient = self.quotient(x, y, constant, rounds_down);
        if wants_quotient && operator != Operator::Divide {
            return self.ir.ins().ishl_imm_u(quotient, 1);
        }
        let product = self.ir.ins().imul(quotient, y);
        let remainder = self.ir.ins().isub(x, product);
        if operator != Operator::Divide {
            return remainder;
        }
        self.guard_not(remainder);
        self.ir.ins().ishl_imm_u(quotient, 1)
    }

    /// The unboxed quotient of two fixnums. For numbers of 32 bits, a multiplication gives it exactly.
    fn quotient(&mut self, x: Word, y: Word, constant: Option<i64>, rounds_down: bool) -> Word {
        let (narrow, wide, end) = (self.block(), self.ir.block(true), self.block());
        let both = self.ir.ins().bor(x, y);
        let excess = self.ir.ins().ushr_imm_u(both, 32);
        self.ir.branch(excess, wide, narrow);
        self.ir.enter(narrow);
        let quotient = if let Some(divisor) = constant {
            let reciprocal = self.ir.int((u64::MAX / (2 * divisor as u64) + 1) as i64);
            self.ir.ins().umulhi(x, reciprocal)
        } else {
            let [x, y] = [x, y].map(|word| self.ir.ins().ireduce(I32, word));
            let quotient = self.ir.ins().udiv(x, y);
            self.ir.ins().uextend(I64, quotient)
        };
        self.ir.jump(end, &[quotient]);
        self.ir.enter(wide);
        let mut quotient = self.ir.ins().sdiv(x, y);
        if rounds_down {
            let product = self.ir.ins().imul(quotient, y);
            let remainder = self.ir.ins().isub(x, product);
            let correction = self.ir.ins().sshr_imm_u(remainder, 63);
            quotient = self.ir.ins().iadd(quotient, correction);
        }
        self.ir.jump(end, &[quotient]);
        self.ir.enter(end);
        self.ir.parameter(end, I64)
    }

    pub fn absolute(&mut self, dst: usize, src: usize) {
        let sorts = self.sorts(src, 0);
        if let Some(kind) = contagion(sorts, sorts) {
            let x = self.word_as(src, kind);
            let result = self.ir.ins().fabs(x);
            return self.put(dst, kind, result);
        }
        self.has_slow_path |= sorts != FIXNUM;
        let x = self.fixnum(src);
        let result = self.ir.ins().iabs(x);
        let overflows = self.ir.ins().icmp_imm_s(IntCC::SignedLessThan, result, 0);
        self.guard_not(overflows);
        self.put(dst, Kind::Fixnum, result);
    }

    /// Whether two numbers are in the signed `order`.
    pub fn comparison(&mut self, order: IntCC, a: usize, b: usize) -> Option<Word> {
        let (a_sorts, b_sorts) = (self.sorts(a, 0), self.sorts(b, 1));
        let sorts = a_sorts | b_sorts;
        if sorts == FIXNUM | WORD || sorts == WORD {
            let (x, y) = (self.unsigned(a), self.unsigned(b));
            return Some(self.ir.ins().icmp(order.unsigned(), x, y));
        }
        if sorts != FIXNUM && within(sorts, FIXNUM | SINGLE | DOUBLE) {
            let kind = if sorts == SINGLE { Kind::Single } else { Kind::Double };
            let [x, y] = [(a, a_sorts), (b, b_sorts)]
                .map(|(register, sorts)| self.float(register, sorts, kind));
            let order = match order {
                IntCC::Equal => FloatCC::Equal,
                IntCC::SignedLessThan => FloatCC::LessThan,
                IntCC::SignedLessThanOrEqual => FloatCC::LessThanOrEqual,
                IntCC::SignedGreaterThan => FloatCC::GreaterThan,
                _ => FloatCC::GreaterThanOrEqual,
            };
            return Some(self.ir.ins().fcmp(order, x, y));
        }
        (a_sorts & b_sorts & FIXNUM != 0).then_some(())?;
        self.has_slow_path |= sorts != FIXNUM;
        let (x, y) = (self.fixnum(a), self.fixnum(b));
        Some(self.ir.ins().icmp(order, x, y))
    }
}
