//! Arithmetic on fixnums and floats.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{MemFlagsData, Type};

use super::ir::Word;
use super::operands::Kind;
use super::profile::{DOUBLE, FIXNUM, SINGLE, Sorts, WORD};
use super::translate::Translator;
use crate::value::{Header, Shape, Tag, Value};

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

    fn shift(&mut self, mut x: Word, count: Word, constant: Option<i64>) -> Word {
        let [left, right] = self.shift_counts(count, constant);
        if let Some(left) = left {
            let shifted = self.ir.ins().ishl(x, left);
            let restored = self.ir.ins().sshr(shifted, left);
            let fits = self.ir.ins().icmp(IntCC::Equal, restored, x);
            self.guard(fits);
            x = shifted;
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

    /// The bare quotient of two fixnums. For numbers of 32 bits, a multiplication gives it exactly.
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

    fn on_floats(
        &mut self,
        operator: Operator,
        kind: Kind,
        dst: usize,
        operands: [(usize, Sorts); 2],
    ) -> Option<()> {
        use Operator::{Add, Divide, Max, Min, Multiply, Subtract};
        let is_alike = operands[0].1 == operands[1].1;
        // In CLISP an exact zero makes the result exact.
        let has_integer = (operands[0].1 | operands[1].1) & FIXNUM != 0;
        let is_plain = !(has_integer && self.vm.settings.follows_clisp());
        (matches!(operator, Add | Subtract | Multiply | Divide) && is_plain
            || matches!(operator, Min | Max) && is_alike)
            .then_some(())?;
        let [x, y] = operands.map(|(register, sorts)| self.float(register, sorts, kind));
        let result = match operator {
            Add => self.ir.ins().fadd(x, y),
            Subtract => self.ir.ins().fsub(x, y),
            Multiply => self.ir.ins().fmul(x, y),
            Divide => self.ir.ins().fdiv(x, y),
            _ => {
                let order = if operator == Min { FloatCC::LessThan } else { FloatCC::GreaterThan };
                let takes_second = self.ir.ins().fcmp(order, y, x);
                self.ir.ins().select(takes_second, y, x)
            }
        };
        // The difference is a NaN unless the result is finite.
        let difference = self.ir.ins().fsub(result, result);
        let is_finite = self.ir.ins().fcmp(FloatCC::Ordered, difference, difference);
        self.guard(is_finite);
        self.put(dst, kind, result);
        Some(())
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

    /// A number of one of the `sorts` as a float of `kind`. A fixnum must be exact as a double.
    pub fn float(&mut self, register: usize, sorts: Sorts, kind: Kind) -> Word {
        if sorts.count_ones() == 1 {
            let word = match sorts {
                SINGLE => self.single(register),
                DOUBLE => self.double(register),
                _ => match self
                    .known(register)
                    .and_then(Value::as_fixnum)
                    .and_then(|n| i16::try_from(n).ok())
                {
                    Some(n) if kind == Kind::Single => self.ir.ins().f32const(f32::from(n)),
                    Some(n) => self.ir.ins().f64const(f64::from(n)),
                    None => self.fixnum(register),
                },
            };
            return self.converted(word, kind.machine_type());
        }
        let (word, end) = (self.tagged(register), self.block());
        for sort in [FIXNUM, SINGLE, DOUBLE].into_iter().filter(|sort| sorts & sort != 0) {
            let other = if sorts < 2 * sort { self.failure() } else { self.block() };
            let number = if sort == DOUBLE {
                self.double_in(word, Some(other))
            } else {
                let low = if sort == FIXNUM {
                    self.ir.ins().band_imm_u(word, 1)
                } else {
                    self.ir.ins().ireduce(I32, word)
                };
                let wanted = if sort == FIXNUM { 0 } else { Tag::Single as i64 };
                let (is_that, next) =
                    (self.ir.ins().icmp_imm_u(IntCC::Equal, low, wanted), self.block());
                self.ir.branch(is_that, next, other);
                self.ir.enter(next);
                if sort == FIXNUM { word } else { self.single_in(word) }
            };
            let converted = self.converted(number, kind.machine_type());
            self.ir.jump(end, &[converted]);
            self.ir.enter(other);
        }
        self.ir.enter(end);
        self.ir.parameter(end, kind.machine_type())
    }

    /// A fixnum or a bare float, as a float of the type `wanted`.
    fn converted(&mut self, number: Word, wanted: Type) -> Word {
        match self.ir.cursor.func.dfg.value_type(number) {
            own if own == wanted => number,
            F32 => self.ir.ins().fpromote(F64, number),
            F64 => self.ir.ins().fdemote(F32, number),
            _ => {
                let biased = self.ir.ins().iadd_imm_s(number, 1 << 53);
                let excess = self.ir.ins().ushr_imm_u(biased, 54);
                self.guard_not(excess);
                let n = self.untagged(number, None);
                self.ir.ins().fcvt_from_sint(wanted, n)
            }
        }
    }

    pub fn single(&mut self, register: usize) -> Word {
        let held = self.state.get(register);
        if let Some(x) = self.known(register).and_then(Value::as_single) {
            return self.ir.ins().f32const(x);
        }
        if let (Kind::Single, Some(x)) = (held.kind, held.word) {
            return x;
        }
        let word = self.tagged(register);
        if held.kind != Kind::Single {
            self.guard_tag(word, Tag::Single);
        }
        let x = self.single_in(word);
        self.unboxed(register, Kind::Single, x)
    }

    fn single_in(&mut self, word: Word) -> Word {
        let high = self.ir.ins().ushr_imm_u(word, 32);
        let bits = self.ir.ins().ireduce(I32, high);
        self.ir.ins().bitcast(F32, MemFlagsData::new(), bits)
    }

    pub fn double(&mut self, register: usize) -> Word {
        let held = self.state.get(register);
        if let Some(x) = self.known(register).and_then(|value| self.heap.as_double(value)) {
            return self.ir.ins().f64const(x);
        }
        if let (Kind::Double, Some(x)) = (held.kind, held.word) {
            return x;
        }
        let (word, failure) =
            (self.tagged(register), (held.kind != Kind::Double).then(|| self.failure()));
        let x = self.double_in(word, failure);
        self.unboxed(register, Kind::Double, x)
    }

    /// With no block to go to otherwise, `word` is known to be a double.
    fn double_in(&mut self, word: Word, otherwise: Option<cranelift_codegen::ir::Block>) -> Word {
        let (small, large, end) = (self.block(), self.ir.block(true), self.block());
        let successor = self.ir.ins().iadd_imm_s(word, 1);
        let is_other = self.ir.ins().band_imm_u(successor, 3);
        self.ir.branch(is_other, large, small);
        self.ir.enter(small);
        let rotated = self.ir.ins().rotr_imm_u(word, 4);
        let bits = self.ir.ins().iadd_imm_s(rotated, -(Value::DOUBLE_BIAS as i64));
        self.ir.jump(end, &[bits]);
        self.ir.enter(large);
        let bits = self.body_of_box(word, Header::new(Shape::Double, 0, 0), otherwise);
        self.ir.jump(end, &[bits]);
        self.ir.enter(end);
        let bits = self.ir.parameter(end, I64);
        self.ir.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    /// The one word that follows `header`, if `word` is an object that has that header.
    pub fn body_of_box(
        &mut self,
        word: Word,
        header: Header,
        otherwise: Option<cranelift_codegen::ir::Block>,
    ) -> Word {
        let address = self.address_of(word);
        if let Some(otherwise) = otherwise {
            let (is_object, next, last) =
                (self.has_tag(word, Tag::Object), self.block(), self.block());
            self.ir.branch(is_object, next, otherwise);
            self.ir.enter(next);
            let own = self.ir.load(address, 0);
            let is_that = self.is(own, header.0);
            self.ir.branch(is_that, last, otherwise);
            self.ir.enter(last);
        }
        self.ir.load(address, 8)
    }

    /// A bare number as a Lisp value.
    pub fn boxed(&mut self, kind: Kind, number: Word) -> Word {
        if kind == Kind::Single {
            let bits = self.ir.ins().bitcast(I32, MemFlagsData::new(), number);
            let wide = self.ir.ins().uextend(I64, bits);
            return self.with_tag(wide, Tag::Single);
        }
        let (bits, small, is_large, header) = if kind == Kind::Double {
            let bits = self.ir.ins().bitcast(I64, MemFlagsData::new(), number);
            let biased = self.ir.ins().iadd_imm_s(bits, Value::DOUBLE_BIAS as i64);
            let small = self.ir.ins().rotl_imm_u(biased, 4);
            let successor = self.ir.ins().iadd_imm_s(small, 1);
            (bits, small, self.ir.ins().band_imm_u(successor, 3), Header::new(Shape::Double, 0, 0))
        } else {
            let small = self.ir.ins().ishl_imm_u(number, 1);
            (number, small, self.ir.ins().ushr_imm_u(number, 62), Header::new(Shape::Bignum, 0, 1))
        };
        let (large, end) =
            (self.ir.block(kind == Kind::Double || self.state.is_cold), self.block());
        self.ir.ins().brif(is_large, large, &[], end, &[small.into()]);
        self.ir.enter(large);
        let object = self.new_object(header, Tag::Object, &[bits]);
        self.ir.jump(end, &[object]);
        self.ir.enter(end);
        self.ir.parameter(end, I64)
    }
}
