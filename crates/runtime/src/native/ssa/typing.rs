//! The type of each instruction's result, and the conditions that types decide.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};

use super::{Condition, Graph, Instruction, IntOp, Node, Opcode, Sorts, Type};

/// Bounds that need not fit in a word.
type Bounds = (i128, i128);

const WHOLE_WORD: Bounds = (i64::MIN as i128, i64::MAX as i128);

fn fits((min, max): Bounds) -> bool {
    min >= WHOLE_WORD.0 && max <= WHOLE_WORD.1
}

fn clamped(bound: i128) -> i64 {
    bound.clamp(WHOLE_WORD.0, WHOLE_WORD.1) as i64
}

/// The bounds of a result before it wraps. They cross if an operand cannot be reached.
fn exact_bounds(op: IntOp, a: Type, b: Type) -> Bounds {
    let [(a_min, a_max), (b_min, b_max)] =
        [a, b].map(Type::range).map(|(min, max)| (i128::from(min), i128::from(max)));
    if a_min > a_max || b_min > b_max {
        return (0, -1);
    }
    let are_constant = a_min == a_max && b_min == b_max;
    let count = (b_min == b_max).then_some(b_min & 63);
    match (op, count) {
        (IntOp::Add, _) => (a_min + b_min, a_max + b_max),
        (IntOp::Subtract, _) => (a_min - b_max, a_max - b_min),
        (IntOp::Multiply, _) => {
            let corners = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
            corners
                .into_iter()
                .fold((i128::MAX, i128::MIN), |(min, max), it| (min.min(it), max.max(it)))
        }
        (IntOp::And, _) if are_constant => (a_min & b_min, a_min & b_min),
        (IntOp::And, _) if a_min >= 0 && b_min >= 0 => (0, a_max.min(b_max)),
        (IntOp::And, _) if a_min >= 0 => (0, a_max),
        (IntOp::And, _) if b_min >= 0 => (0, b_max),
        (IntOp::Or | IntOp::Xor, _) if a_min >= 0 && b_min >= 0 => {
            (0, (a_max.max(b_max) as u128 + 1).next_power_of_two() as i128 - 1)
        }
        (IntOp::ShiftLeft, Some(count)) => (a_min << count, a_max << count),
        (IntOp::ShiftRight, Some(count)) => (a_min >> count, a_max >> count),
        (IntOp::ShiftRight, None) => (a_min.min(0), a_max.max(0)),
        (IntOp::ShiftRightUnsigned, _) if a_min >= 0 => {
            (count.map_or(0, |count| a_min >> count), a_max >> count.unwrap_or(0))
        }
        (IntOp::ShiftRightUnsigned, Some(count @ 1..)) if are_constant => {
            let shifted = i128::from(a_min as u64 >> count);
            (shifted, shifted)
        }
        (IntOp::ShiftRightUnsigned, Some(count @ 1..)) => (0, i128::from(u64::MAX) >> count),
        (IntOp::Min, _) => (a_min.min(b_min), a_max.min(b_max)),
        (IntOp::Max, _) => (a_min.max(b_min), a_max.max(b_max)),
        (IntOp::Floor | IntOp::Truncate, _) if b_min > 0 => {
            (a_min.min(0).div_euclid(b_min), a_max.max(0) / b_min)
        }
        (IntOp::RemainderUnsigned, _) if b_min > 0 => (0, b_max - 1),
        (IntOp::CountOnes | IntOp::LeadingZeros, _) => (0, 64),
        _ => WHOLE_WORD,
    }
}

/// The type of `a`, given that it is in this order to `b`.
fn ordered(a: Type, order: IntCC, b: Type) -> Type {
    if !a.is(Sorts::INTEGRAL) || !b.is(Sorts::INTEGRAL) {
        return a;
    }
    match order {
        IntCC::Equal => a.bounded(b.min, b.max),
        IntCC::SignedLessThan => a.bounded(i64::MIN, b.max.saturating_sub(1)),
        IntCC::SignedLessThanOrEqual => a.bounded(i64::MIN, b.max),
        IntCC::SignedGreaterThan => a.bounded(b.min.saturating_add(1), i64::MAX),
        IntCC::SignedGreaterThanOrEqual => a.bounded(b.min, i64::MAX),
        IntCC::UnsignedLessThan if b.min >= 0 => a.bounded(0, b.max.saturating_sub(1)),
        _ => a,
    }
}

/// The outcome of a comparison of words, if their ranges settle it.
fn compare(a: (i64, i64), order: IntCC, b: (i64, i64)) -> Option<bool> {
    let are_natural = a.0 >= 0 && b.0 >= 0;
    match order {
        IntCC::Equal if a.1 < b.0 || b.1 < a.0 => Some(false),
        IntCC::Equal => (a.0 == a.1 && a == b).then_some(true),
        IntCC::SignedLessThan if a.1 < b.0 => Some(true),
        IntCC::SignedLessThan => (a.0 >= b.1).then_some(false),
        IntCC::UnsignedLessThan if are_natural => compare(a, IntCC::SignedLessThan, b),
        IntCC::UnsignedLessThan => None,
        IntCC::SignedGreaterThan | IntCC::UnsignedGreaterThan => compare(b, order.swap_args(), a),
        _ => compare(a, order.complement(), b).map(|outcome| !outcome),
    }
}

impl Graph {
    /// The type of an instruction's result, given those of its operands.
    pub fn infer(&self, instruction: &Instruction) -> Type {
        let Instruction { opcode, operands, r#type: own, .. } = instruction;
        let operand = |index: usize| self[operands[index.min(operands.len() - 1)]].r#type;
        match *opcode {
            Opcode::Phi => (0..operands.len()).map(operand).fold(Type::EMPTY, Type::union),
            Opcode::Guard(condition, holds) | Opcode::Assume(condition, holds) => {
                if operands.len() > condition.arity() {
                    operand(condition.arity())
                } else {
                    self.refined(condition, holds, operands)
                }
            }
            Opcode::Select(_) => operand(2).union(operand(3)),
            // A sum of fixnums has lost its check only because it cannot overflow.
            Opcode::Int(op @ (IntOp::Add | IntOp::Subtract)) if own.sorts == Sorts::FIXNUM => {
                let (min, max) = exact_bounds(op, operand(0), operand(1));
                Type::new(own.sorts, clamped(min), clamped(max))
            }
            Opcode::Int(op) | Opcode::Checked(op) => match exact_bounds(op, operand(0), operand(1))
            {
                (min, max) if fits((min, max)) => Type::new(own.sorts, min as i64, max as i64),
                _ => own.sorts.into(),
            },
            Opcode::Remainder { is_floored } => {
                let most = operand(1).range().1.saturating_sub(1);
                let is_natural = is_floored || operand(0).range().0 >= 0;
                Type::new(own.sorts, if is_natural { 0 } else { most.saturating_neg() }, most)
            }
            _ => *own,
        }
    }

    /// The type of a condition's first operand, given the outcome.
    fn refined(&self, condition: Condition, holds: bool, operands: &[Node]) -> Type {
        let first = self[operands[0]].r#type;
        match (condition, holds) {
            (Condition::Is(sorts), true) => first.only(sorts),
            (Condition::Is(sorts), false) => first.only(!sorts),
            (Condition::Within(min, max), true) => first.bounded(min, max),
            (Condition::Small, true) => {
                first.only(Sorts::FIXNUM).bounded(0, Condition::MOST_SMALL.bits())
            }
            (Condition::Int(order), _) => {
                let order = if holds { order } else { order.complement() };
                ordered(first, order, self[operands[1]].r#type)
            }
            (Condition::Overflowed, false) => match self.checked_bounds(operands[0]) {
                Some((min, max)) => first.bounded(clamped(min), clamped(max)),
                None => first,
            },
            _ => first,
        }
    }

    fn checked_bounds(&self, node: Node) -> Option<Bounds> {
        let Instruction { opcode: Opcode::Checked(op), operands, .. } = &self[node] else {
            return None;
        };
        Some(exact_bounds(*op, self[operands[0]].r#type, self[operands[1]].r#type))
    }

    pub fn can_overflow(&self, op: IntOp, a: Node, b: Node) -> bool {
        !fits(exact_bounds(op, self[a].r#type, self[b].r#type))
    }

    /// The outcome of a condition, if the types of its operands settle it.
    pub fn decide(&self, condition: Condition, operands: &[Node]) -> Option<bool> {
        let first = self[operands[0]].r#type;
        match condition {
            Condition::Is(sorts) if first.is(sorts) => Some(true),
            Condition::Is(sorts) => (!first.sorts.intersects(sorts)).then_some(false),
            Condition::Within(min, max) if min <= first.min && first.max <= max => Some(true),
            Condition::Within(min, max) => {
                let (least, most) = first.range();
                (most < min || max < least).then_some(false)
            }
            Condition::Small => {
                let is_within = first.min >= 0 && first.max <= Condition::MOST_SMALL.bits();
                (first.is(Sorts::FIXNUM) && is_within).then_some(true)
            }
            Condition::Int(order) => {
                let [a, b] = [operands[0], operands[1]].map(|it| self.underlying(it));
                let second = self[operands[1]].r#type;
                if a == b {
                    compare((0, 0), order, (0, 0))
                } else if let (Some(x), Some(y)) = (self.bits(a), self.bits(b)) {
                    compare((x, x), order, (y, y))
                } else if order == IntCC::Equal && !first.sorts.intersects(second.sorts) {
                    (first.is_tagged() && second.is_tagged()).then_some(false)
                } else {
                    compare(first.range(), order, second.range())
                }
            }
            Condition::Overflowed => {
                let bounds = self.checked_bounds(self.underlying(operands[0]));
                bounds.is_none_or(fits).then_some(false)
            }
            Condition::AnyBits => Some(self.bits(operands[0])? & self.bits(operands[1])? != 0),
            Condition::Float(_) | Condition::Finite | Condition::Deoptimised => None,
        }
    }

    /// The same for a guard. A check for a small double is there only to make unboxing quick, so
    /// any double passes it.
    pub fn decide_guard(&self, condition: Condition, operands: &[Node]) -> Option<bool> {
        let is_double = self[operands[0]].r#type.is(Sorts::DOUBLE);
        match condition {
            Condition::Is(sorts) if is_double && sorts.intersects(Sorts::DOUBLE) => Some(true),
            _ => self.decide(condition, operands),
        }
    }
}
