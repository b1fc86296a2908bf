//! Floats. Each operation unboxes its operands and boxes its result; the passes remove the boxes
//! that nothing needs.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};

use super::numbers::Operator;
use super::{Builder, Operand};
use crate::native::ssa::{Condition, FloatOp, Node, Opcode, Sorts};

/// A double holds every integer up to this exactly.
const EXACT_LIMIT: i64 = 1 << f64::MANTISSA_DIGITS;
/// A whole float that is smaller than this is a fixnum.
const FIXNUM_LIMIT: f32 = (1_i64 << 61) as f32;

/// The raw format that operands of these sorts always come to, unless both are fixnums.
pub(super) fn common_format(a: Sorts, b: Sorts) -> Option<Sorts> {
    let both = a | b;
    if !both.is_within(Sorts::FIXNUM | Sorts::FLOAT) {
        return None;
    }
    match (both.contains(Sorts::SINGLE), both.intersects(Sorts::DOUBLE)) {
        (true, false) => Some(Sorts::RAW_SINGLE),
        (false, true) => Some(Sorts::RAW_DOUBLE),
        (true, true) if a.is_within(Sorts::DOUBLE) || b.is_within(Sorts::DOUBLE) => {
            Some(Sorts::RAW_DOUBLE)
        }
        _ => None,
    }
}

impl Builder<'_> {
    /// The operand as a raw float, checked to be of one of the `allowed` sorts.
    pub(super) fn float_of(&mut self, operand: Operand, allowed: Sorts, format: Sorts) -> Node {
        let expected = operand.seen.sorts & allowed;
        let number = self.check(operand.node, if expected.is_empty() { allowed } else { expected });
        let number = self.require(Condition::fixnum_within(-EXACT_LIMIT, EXACT_LIMIT), &[number]);
        self.emit(Opcode::ToFloat, &[number], format)
    }

    fn float(&mut self, operand: Operand, format: Sorts) -> Node {
        self.float_of(operand, Sorts::FIXNUM | Sorts::FLOAT, format)
    }

    pub(super) fn box_float(&mut self, raw: Node) -> Node {
        let is_single = self.graph[raw].r#type.is(Sorts::RAW_SINGLE);
        self.emit(Opcode::Box, &[raw], if is_single { Sorts::SINGLE } else { Sorts::DOUBLE })
    }

    fn float_op(&mut self, op: FloatOp, operands: &[Node]) -> Node {
        self.emit(Opcode::Float(op), operands, self.graph[operands[0]].r#type.sorts)
    }

    /// Ends the instruction with a float. One that is not finite is for the builtin to signal.
    fn finish_float(&mut self, raw: Node) {
        self.require(Condition::Finite, &[raw]);
        let result = self.box_float(raw);
        self.finish(result);
    }

    pub(super) fn on_floats(&mut self, operator: Operator, format: Sorts, a: Operand, b: Operand) {
        let op = match operator {
            Operator::Add => FloatOp::Add,
            Operator::Subtract => FloatOp::Subtract,
            Operator::Multiply => FloatOp::Multiply,
            Operator::Divide => FloatOp::Divide,
            Operator::Min => return self.extreme(FloatCC::LessThan, a, b),
            Operator::Max => return self.extreme(FloatCC::GreaterThan, a, b),
            _ => return self.decline(),
        };
        // In CLISP an exact zero makes the result exact.
        if self.heap.follows_clisp() && (a.seen.sorts | b.seen.sorts).contains(Sorts::FIXNUM) {
            return self.decline();
        }
        let operands = [a, b].map(|operand| self.float(operand, format));
        let result = self.float_op(op, &operands);
        self.finish_float(result);
    }

    /// Two reals in a format that holds both exactly.
    fn comparable(&mut self, a: Operand, b: Operand) -> [Node; 2] {
        let are_single = a.seen.sorts | b.seen.sorts == Sorts::SINGLE;
        let format = if are_single { Sorts::RAW_SINGLE } else { Sorts::RAW_DOUBLE };
        [a, b].map(|operand| self.float(operand, format))
    }

    /// `b` if it is in this order to `a`, and otherwise `a`.
    fn extreme(&mut self, order: FloatCC, a: Operand, b: Operand) {
        let (sorts, select) =
            (a.seen.sorts | b.seen.sorts, Opcode::Select(Condition::Float(order)));
        let [x, y] = self.comparable(a, b);
        let result = if sorts == Sorts::SINGLE || sorts.is_within(Sorts::DOUBLE) {
            let raw = self.emit(select, &[y, x, y, x], Sorts::empty());
            self.box_float(raw)
        } else {
            self.emit(select, &[y, x, b.node, a.node], Sorts::ANY)
        };
        self.finish(result);
    }

    pub(super) fn compare_floats(&mut self, order: IntCC, a: Operand, b: Operand, outcome: bool) {
        let order = match order {
            IntCC::Equal => FloatCC::Equal,
            IntCC::SignedLessThan => FloatCC::LessThan,
            IntCC::SignedLessThanOrEqual => FloatCC::LessThanOrEqual,
            IntCC::SignedGreaterThan => FloatCC::GreaterThan,
            _ => FloatCC::GreaterThanOrEqual,
        };
        let operands = self.comparable(a, b);
        self.test(Condition::Float(order), &operands, outcome);
    }

    pub(super) fn float_absolute(&mut self, number: Operand, format: Sorts) {
        let x = self.float_of(number, Sorts::FLOAT, format);
        let result = self.float_op(FloatOp::Abs, &[x]);
        let result = self.box_float(result);
        self.finish(result);
    }

    /// `float`, with or without a prototype.
    pub(super) fn coerce_to_float(&mut self, number: Operand, prototype: Option<Operand>) {
        let own = common_format(number.seen.sorts, Sorts::SINGLE);
        let format = match prototype.map(|it| self.graph[it.node].r#type) {
            None => own,
            Some(wanted) if wanted.is(Sorts::DOUBLE) => {
                common_format(number.seen.sorts, Sorts::DOUBLE)
            }
            Some(wanted) if wanted.is(Sorts::SINGLE) => own.filter(|&it| it == Sorts::RAW_SINGLE),
            Some(_) => None,
        };
        let Some(format) = format else { return self.decline() };
        let x = self.float(number, format);
        let result = self.box_float(x);
        self.finish(result);
    }

    pub(super) fn square_root(&mut self, number: Operand) {
        let may_be_integer = number.seen.sorts.contains(Sorts::FIXNUM);
        let format = common_format(number.seen.sorts, Sorts::SINGLE);
        // CLISP's root of a square is exact.
        let Some(format) = format.filter(|_| !may_be_integer || !self.heap.follows_clisp()) else {
            return self.decline();
        };
        // An integer's root is taken in double precision, and then rounded.
        let x = self.float(number, if may_be_integer { Sorts::RAW_DOUBLE } else { format });
        let root = self.float_op(FloatOp::Sqrt, &[x]);
        let root = self.emit(Opcode::ToFloat, &[root], format);
        self.finish_float(root);
    }

    /// `floor` or one of its family, of one float.
    pub(super) fn round_float(&mut self, op: FloatOp, number: Operand) {
        let sorts = number.seen.sorts;
        let format = common_format(sorts, sorts).filter(|_| sorts.is_within(Sorts::FLOAT));
        let Some(format) = format else { return self.decline() };
        let x = self.float(number, format);
        let (size, limit) = (self.float_op(FloatOp::Abs, &[x]), self.constant(FIXNUM_LIMIT.into()));
        let limit = self.emit(Opcode::ToFloat, &[limit], format);
        self.require(Condition::Float(FloatCC::LessThan), &[size, limit]);
        let whole = self.float_op(op, &[x]);
        let integer = self.emit(Opcode::ToInteger, &[whole], Sorts::RAW_INTEGER);
        // Unlike `whole`, this is never a negative zero.
        let exact = self.emit(Opcode::ToFloat, &[integer], format);
        let remainder = self.float_op(FloatOp::Subtract, &[x, exact]);
        let (quotient, remainder) = (self.tag(integer), self.box_float(remainder));
        self.finish_both(quotient, remainder);
    }
}
