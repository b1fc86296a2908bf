//! Arithmetic, and numbers' ways into and out of their boxes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};

use super::{Lowerer, Word, machine_type};
use crate::native::helpers;
use crate::native::layout::{self, PAYLOAD_SHIFT};
use crate::native::ssa::{FloatOp, Instruction, IntOp, Node, Opcode, Sorts, TagBits};
use crate::value::{Header, Shape, Tag, Value};

/// How far a small double's bits are rotated, to make its tag.
const DOUBLE_ROTATION: i64 = 4;
const FIXNUM_BITS: i64 = 62;

/// The operations of `Exact`, at addresses that machine code can pass.
static EXACT_OPS: [IntOp; 7] = {
    use IntOp::*;
    [Add, Subtract, Multiply, ShiftLeft, And, Or, Xor]
};

impl Lowerer<'_, '_> {
    pub(super) fn arithmetic(&mut self, node: Node) -> Word {
        let Instruction { opcode, operands, r#type, .. } = &self.graph[node];
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        match *opcode {
            Opcode::Int(op) => self.integer(op, a, b),
            Opcode::Checked(op) => {
                let (result, overflows) = self.checked(op, a, b);
                self.overflows.insert(node, overflows);
                result
            }
            Opcode::Remainder { .. } => {
                let [x, y, quotient] = [a, b, operands[2]].map(|it| self.word(it));
                let product = self.clif.ins().imul(quotient, y);
                self.clif.ins().isub(x, product)
            }
            Opcode::Select(condition) => {
                let [then, otherwise] = [operands[2], operands[3]].map(|it| self.word(it));
                let truth = self.truth(condition, operands);
                self.clif.ins().select(truth, then, otherwise)
            }
            Opcode::Exact(op) => self.exact(op, a, b),
            Opcode::Float(op) => self.float(op, a, b),
            Opcode::LowBits => self.unbox(a, Sorts::NARROW, I64),
            Opcode::ToFloat => {
                self.unbox(a, Sorts::FIXNUM | Sorts::FLOAT, machine_type(r#type.sorts))
            }
            Opcode::ToInteger => {
                let whole = self.word(a);
                self.clif.ins().fcvt_to_sint_sat(I64, whole)
            }
            Opcode::Box => self.boxed(node),
            _ => unreachable!("{opcode:?} is in no block, or is not arithmetic"),
        }
    }

    fn constant(&self, node: Node) -> Option<i64> {
        self.graph.bits(self.graph.underlying(node))
    }

    fn integer(&mut self, op: IntOp, a: Node, b: Node) -> Word {
        let x = self.word(a);
        match (op, self.constant(b)) {
            (IntOp::Floor | IntOp::Truncate, Some(divisor @ 2..)) => {
                return self.divide_by_constant(op, a, x, divisor);
            }
            (IntOp::Multiply, Some(factor @ 1..)) if factor.count_ones() == 1 => {
                return self.clif.ins().ishl_imm_u(x, i64::from(factor.ilog2()));
            }
            _ => {}
        }
        let y = self.word(b);
        let builder = self.clif.ins();
        match op {
            IntOp::Add => builder.iadd(x, y),
            IntOp::Subtract => builder.isub(x, y),
            IntOp::Multiply => builder.imul(x, y),
            IntOp::And => builder.band(x, y),
            IntOp::Or => builder.bor(x, y),
            IntOp::Xor => builder.bxor(x, y),
            IntOp::ShiftLeft => builder.ishl(x, y),
            IntOp::ShiftRight => builder.sshr(x, y),
            IntOp::ShiftRightUnsigned => builder.ushr(x, y),
            IntOp::Min => builder.smin(x, y),
            IntOp::Max => builder.smax(x, y),
            IntOp::DivideUnsigned => builder.udiv(x, y),
            IntOp::RemainderUnsigned => builder.urem(x, y),
            IntOp::CountOnes => builder.popcnt(x),
            IntOp::LeadingZeros => builder.clz(x),
            IntOp::Floor | IntOp::Truncate => self.divide(op, x, y),
        }
    }

    /// The result, and a word that is not zero if it has overflowed.
    fn checked(&mut self, op: IntOp, a: Node, b: Node) -> (Word, Word) {
        let (x, y, (min, max)) = (self.word(a), self.word(b), self.graph[b].r#type.range());
        // A comparison joins with its branch, which the test of a flag does not.
        if op != IntOp::Multiply && (min >= 0 || max <= 0) {
            let result = if op == IntOp::Add {
                self.clif.ins().iadd(x, y)
            } else {
                self.clif.ins().isub(x, y)
            };
            let goes_up = (op == IntOp::Add) == (min >= 0);
            let wrong = if goes_up { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
            return (result, self.clif.ins().icmp(wrong, result, x));
        }
        match op {
            IntOp::Add => self.clif.ins().sadd_overflow(x, y),
            IntOp::Subtract => self.clif.ins().ssub_overflow(x, y),
            _ => self.clif.ins().smul_overflow(x, y),
        }
    }

    /// By a multiplication, after Granlund and Montgomery. It is exact for any size up to 2^63.
    fn divide_by_constant(&mut self, op: IntOp, dividend: Node, x: Word, divisor: i64) -> Word {
        let bits = (divisor as u64).next_power_of_two().ilog2();
        let reciprocal = (1_u128 << (63 + bits)) / divisor as u128 + 1;
        let divide = |this: &mut Self, size: Word| {
            let reciprocal = this.clif.int(reciprocal as i64);
            let high = this.clif.ins().umulhi(size, reciprocal);
            this.clif.ins().ushr_imm_u(high, i64::from(bits - 1))
        };
        if self.graph[dividend].r#type.range().0 >= 0 {
            return divide(self, x);
        }
        // The floor of a negative number is the complement of that of its complement.
        let sign = self.clif.ins().sshr_imm_u(x, 63);
        let with_sign = |this: &mut Self, word: Word| {
            let flipped = this.clif.ins().bxor(word, sign);
            if op == IntOp::Floor { flipped } else { this.clif.ins().isub(flipped, sign) }
        };
        let size = with_sign(self, x);
        let quotient = divide(self, size);
        with_sign(self, quotient)
    }

    /// Narrow division is quicker, and is nearly always enough.
    fn divide(&mut self, op: IntOp, x: Word, y: Word) -> Word {
        let (wide, end) = (self.clif.block(true), self.clif.block(self.clif.is_cold()));
        let both = self.clif.ins().bor(x, y);
        let excess = self.clif.ins().ushr_imm_u(both, 32);
        self.clif.unless(excess, wide);
        let [narrow_x, narrow_y] = [x, y].map(|word| self.clif.ins().ireduce(I32, word));
        let quotient = self.clif.ins().udiv(narrow_x, narrow_y);
        let quotient = self.clif.ins().uextend(I64, quotient);
        self.clif.jump(end, &[quotient]);

        self.clif.enter(wide);
        let mut quotient = self.clif.ins().sdiv(x, y);
        if op == IntOp::Floor {
            let product = self.clif.ins().imul(quotient, y);
            let remainder = self.clif.ins().isub(x, product);
            let correction = self.clif.ins().sshr_imm_u(remainder, 63);
            quotient = self.clif.ins().iadd(quotient, correction);
        }
        self.clif.jump(end, &[quotient]);
        self.clif.enter(end);
        self.clif.parameter(end, I64)
    }

    /// The sum or product of two fixnums is often one too, and then needs no call.
    fn exact(&mut self, op: IntOp, a: Node, b: Node) -> Word {
        let (x, y, is_cold) = (self.word(a), self.word(b), self.clif.is_cold());
        let [general, end] = [is_cold; 2].map(|is_cold| self.clif.block(is_cold));
        if matches!(op, IntOp::Add | IntOp::Subtract | IntOp::Multiply) {
            let both = self.clif.ins().bor(x, y);
            let has_bignum = self.clif.ins().band_imm_u(both, 1);
            self.clif.unless(has_bignum, general);
            let (result, overflows) = match op {
                IntOp::Add => self.clif.ins().sadd_overflow(x, y),
                IntOp::Subtract => self.clif.ins().ssub_overflow(x, y),
                _ => {
                    let factor = self.clif.ins().sshr_imm_u(y, 1);
                    self.clif.ins().smul_overflow(x, factor)
                }
            };
            self.clif.ins().brif(overflows, general, &[], end, &[result.into()]);
        } else {
            self.clif.jump(general, &[]);
        }
        self.clif.enter(general);
        let op =
            self.clif.address(EXACT_OPS.iter().find(|&&it| it == op).expect("no other is exact"));
        let result = self.clif.call_helper(helpers::EXACT, [op, x, y]);
        self.clif.jump(end, &[result]);
        self.clif.enter(end);
        self.clif.parameter(end, I64)
    }

    fn float(&mut self, op: FloatOp, a: Node, b: Node) -> Word {
        // Only the second operand can be taken straight from memory, as a constant then is.
        let swaps = matches!(op, FloatOp::Add | FloatOp::Multiply) && self.constant(a).is_some();
        let [x, y] = if swaps { [b, a] } else { [a, b] }.map(|operand| self.word(operand));
        let builder = self.clif.ins();
        match op {
            FloatOp::Add => builder.fadd(x, y),
            FloatOp::Subtract => builder.fsub(x, y),
            FloatOp::Multiply => builder.fmul(x, y),
            FloatOp::Divide => builder.fdiv(x, y),
            FloatOp::Abs => builder.fabs(x),
            FloatOp::Sqrt => builder.sqrt(x),
            FloatOp::Floor => builder.floor(x),
            FloatOp::Ceiling => builder.ceil(x),
            FloatOp::Truncate => builder.trunc(x),
            FloatOp::Round => builder.nearest(x),
        }
    }

    /// A number that is raw, or has been checked to be of the `allowed` sorts, in a machine type.
    fn unbox(&mut self, number: Node, allowed: Sorts, wanted: ir::Type) -> Word {
        let (word, own) = (self.word(number), self.graph[number].r#type);
        if !own.is_tagged() {
            return self.convert(word, wanted);
        }
        let order =
            [Sorts::FIXNUM, Sorts::SINGLE, Sorts::SMALL_DOUBLE, Sorts::LARGE_DOUBLE, Sorts::WORD];
        let mut possible = own.sorts & allowed;
        let cases: Vec<_> = order.into_iter().filter(|&sort| possible.contains(sort)).collect();
        let (&last, others) = cases.split_last().unwrap_or((&Sorts::FIXNUM, &[]));
        if others.is_empty() {
            return self.unbox_sort(word, last, wanted);
        }
        let is_cold = self.clif.is_cold();
        let end = self.clif.block(is_cold);
        for &sort in others {
            let (own, rest) =
                (self.clif.block(is_cold), self.clif.block(is_cold || sort == Sorts::SMALL_DOUBLE));
            self.branch_on_sorts(word, possible, sort, own, rest);
            self.clif.enter(own);
            let raw = self.unbox_sort(word, sort, wanted);
            self.clif.jump(end, &[raw]);
            self.clif.enter(rest);
            possible -= sort;
        }
        let raw = self.unbox_sort(word, last, wanted);
        self.clif.jump(end, &[raw]);
        self.clif.enter(end);
        self.clif.parameter(end, wanted)
    }

    fn unbox_sort(&mut self, word: Word, sort: Sorts, wanted: ir::Type) -> Word {
        let raw = match sort {
            Sorts::FIXNUM => self.clif.ins().sshr_imm_u(word, 1),
            Sorts::SINGLE => {
                let high = self.clif.ins().ushr_imm_u(word, PAYLOAD_SHIFT);
                let bits = self.clif.ins().ireduce(I32, high);
                self.clif.ins().bitcast(F32, MemFlagsData::new(), bits)
            }
            Sorts::SMALL_DOUBLE => {
                let rotated = self.clif.ins().rotr_imm_u(word, DOUBLE_ROTATION);
                let bits = self.clif.add_wide(rotated, -(Value::DOUBLE_BIAS as i64));
                self.clif.ins().bitcast(F64, MemFlagsData::new(), bits)
            }
            _ => {
                let (address, own) =
                    (self.address_of(word), if sort == Sorts::WORD { I64 } else { F64 });
                self.clif.ins().load(own, super::clif::MEMORY, address, layout::BODY as i32)
            }
        };
        self.convert(raw, wanted)
    }

    fn convert(&mut self, raw: Word, wanted: ir::Type) -> Word {
        match self.clif.cursor.func.dfg.value_type(raw) {
            own if own == wanted => raw,
            F32 => self.clif.ins().fpromote(F64, raw),
            F64 => self.clif.ins().fdemote(F32, raw),
            _ => self.clif.ins().fcvt_from_sint(wanted, raw),
        }
    }

    fn boxed(&mut self, node: Node) -> Word {
        let (instruction, number) = (&self.graph[node], self.graph[node].operands[0]);
        let (raw, format) = (self.word(number), self.graph[number].r#type.sorts);
        if format == Sorts::RAW_SINGLE {
            let bits = self.clif.ins().bitcast(I32, MemFlagsData::new(), raw);
            let wide = self.clif.ins().uextend(I64, bits);
            let payload = self.clif.ins().ishl_imm_u(wide, PAYLOAD_SHIFT);
            return self.clif.ins().iadd_imm_s(payload, Tag::Single as i64);
        }
        let is_double = format == Sorts::RAW_DOUBLE;
        let (small, is_large, header) = if is_double {
            let bits = self.clif.ins().bitcast(I64, MemFlagsData::new(), raw);
            let biased = self.clif.add_wide(bits, Value::DOUBLE_BIAS as i64);
            let small = self.clif.ins().rotl_imm_u(biased, DOUBLE_ROTATION);
            (small, self.is_not_small_double(small), Header::new(Shape::Double, 0, 0))
        } else {
            let small = self.clif.ins().ishl_imm_u(raw, 1);
            (small, self.clif.ins().ushr_imm_u(raw, FIXNUM_BITS), Header::new(Shape::Bignum, 0, 1))
        };
        if instruction.resume.is_some() {
            let exit = self.side_exit(instruction);
            self.clif.unless(is_large, exit);
            return small;
        }
        let is_cold = self.clif.is_cold();
        let (large, end) = (self.clif.block(is_double || is_cold), self.clif.block(is_cold));
        self.clif.ins().brif(is_large, large, &[], end, &[small.into()]);
        self.clif.enter(large);
        let (allocation, header) =
            (self.allocate(header.size(), false), self.clif.int(header.0.bits()));
        self.clif.store(header, allocation.address, 0);
        self.clif.store(raw, allocation.address, layout::BODY);
        let object = self.tagged(allocation, Tag::Object as TagBits);
        self.clif.jump(end, &[object]);
        self.clif.enter(end);
        self.clif.parameter(end, I64)
    }
}
