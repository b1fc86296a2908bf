//! Floats, which are kept unboxed between checks.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{MemFlagsData, Type};

use super::ir::Word;
use super::numbers::Operator;
use super::operands::Kind;
use super::profile::{DOUBLE, FIXNUM, SINGLE, Sorts};
use super::translate::Translator;
use crate::value::{Header, Shape, Tag, Value};

impl Translator<'_, '_> {
    pub fn on_floats(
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
        let is_plain = !(has_integer && self.vm.heap.follows_clisp());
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

    /// A fixnum or an unboxed float, as a float of the type `wanted`.
    pub fn converted(&mut self, number: Word, wanted: Type) -> Word {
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

    /// An unboxed number as a Lisp value.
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
