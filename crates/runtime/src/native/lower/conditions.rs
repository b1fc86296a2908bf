//! Guards and branches, and the tests that tell sorts of value apart.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};

use super::clif::MEMORY;
use super::{Label, Lowerer, Word};
use crate::native::DEOPTIMISED;
use crate::native::ssa::{Condition, Instruction, Node, Sorts};
use crate::value::{Header, NIL, Shape, Tag};

/// A test of a value that takes one comparison.
#[derive(Clone, Copy)]
enum Test {
    Fixnum,
    SmallDouble,
    Nil,
    HasTag(Tag),
    /// Its tag is `Owned` or an earlier one.
    Compound,
    /// These two read the header, so the value must be an object.
    OneWord,
    Shapes(Sorts),
}

/// The tests that need no header, in the order in which they are best tried.
const TESTS: [Test; 14] = {
    use {Tag::*, Test::*};
    [
        Compound,
        Fixnum,
        HasTag(Cons),
        HasTag(Symbol),
        Nil,
        SmallDouble,
        HasTag(Single),
        HasTag(Character),
        HasTag(Closure),
        HasTag(Builtin),
        HasTag(Object),
        HasTag(Owned),
        HasTag(Package),
        HasTag(Unbound),
    ]
};

const SHAPES: [Shape; 11] = {
    use Shape::*;
    [Vector, String, BitVector, Numbers, Instance, Moved, Array, Double, Bignum, Ratio, Complex]
};

impl Test {
    /// The sorts of which it is true.
    fn sorts(self) -> Sorts {
        match self {
            Test::Fixnum => Sorts::FIXNUM,
            Test::SmallDouble => Sorts::SMALL_DOUBLE,
            Test::Nil => Sorts::NULL,
            Test::HasTag(tag) => Sorts::with_tag(tag),
            Test::Compound => Sorts::COMPOUND,
            Test::OneWord => Sorts::WORD,
            Test::Shapes(sorts) => sorts,
        }
    }
}

/// A step of a plan: if the test has this outcome, the answer is `is_wanted`.
struct Step {
    test: Test,
    outcome: bool,
    is_wanted: bool,
}

/// Tests that pick out the `wanted` sorts from the `possible`. A value that no step answers for gets
/// the opposite of the last step's answer.
fn plan(mut possible: Sorts, wanted: Sorts) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut add = |possible: &mut Sorts, test: Test, outcome: bool| {
        let taken = if outcome { *possible & test.sorts() } else { *possible - test.sorts() };
        if !taken.is_empty() && possible.intersects(wanted) && !possible.is_within(wanted) {
            steps.push(Step { test, outcome, is_wanted: taken.is_within(wanted) });
            *possible -= taken;
        }
    };
    if possible & wanted & Sorts::SYMBOL == Sorts::OTHER_SYMBOL {
        add(&mut possible, Test::Nil, true);
    }
    for test in TESTS {
        let covered = possible & test.sorts();
        let is_needless =
            matches!(test, Test::Compound) && !covered.contains(Sorts::CONS | Sorts::INSTANCE);
        if covered.is_within(wanted) && !is_needless {
            add(&mut possible, test, true);
        }
    }
    add(&mut possible, Test::HasTag(Tag::Object), false);
    if possible.contains(Sorts::WORD)
        && (wanted.contains(Sorts::WORD) != wanted.contains(Sorts::BIGNUM))
    {
        add(&mut possible, Test::OneWord, true);
    }
    let objects = possible & wanted;
    add(&mut possible, Test::Shapes(objects), true);
    steps
}

impl Lowerer<'_, '_> {
    pub(super) fn guard(&mut self, instruction: &Instruction, condition: Condition, holds: bool) {
        let (exit, next) = (self.side_exit(instruction), self.clif.block(self.clif.is_cold()));
        let [yes, no] = if holds { [next, exit] } else { [exit, next] };
        self.branch(condition, &instruction.operands, yes, no);
        self.clif.enter(next);
    }

    pub(super) fn branch(
        &mut self,
        condition: Condition,
        operands: &[Node],
        yes: Label,
        no: Label,
    ) {
        if let Some(holds) = self.graph.decide(condition, operands) {
            return self.clif.jump(if holds { yes } else { no }, &[]);
        }
        if let Condition::Is(wanted) = condition {
            let word = self.word(operands[0]);
            return self.branch_on_sorts(
                word,
                self.graph[operands[0]].r#type.sorts,
                wanted,
                yes,
                no,
            );
        }
        if condition == Condition::Small {
            let word = self.word(operands[0]);
            let other_bits = self.clif.ins().band_imm_s(word, !Condition::MOST_SMALL.bits());
            return self.clif.branch(other_bits, no, yes);
        }
        let truth = self.truth(condition, operands);
        self.clif.branch(truth, yes, no);
    }

    /// A word that is not zero if the condition holds. It is not a test of sorts, or `Small`.
    pub(super) fn truth(&mut self, condition: Condition, operands: &[Node]) -> Word {
        if condition == Condition::Overflowed {
            return self.overflows[&self.graph.underlying(operands[0])];
        }
        let (a, b) = (self.word(operands[0]), self.word(operands[condition.arity() - 1]));
        match condition {
            Condition::Int(order) => self.clif.ins().icmp(order, a, b),
            Condition::Float(order) => self.clif.ins().fcmp(order, a, b),
            Condition::AnyBits => self.clif.ins().band(a, b),
            Condition::Within(min, max) => {
                let is_within = if max == i64::MAX {
                    self.clif.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, a, min)
                } else {
                    let biased = self.clif.ins().iadd_imm_s(a, min.wrapping_neg());
                    self.clif.ins().icmp_imm_s(
                        IntCC::UnsignedLessThanOrEqual,
                        biased,
                        max.wrapping_sub(min),
                    )
                };
                if self.graph[operands[0]].r#type.is(Sorts::INTEGRAL) {
                    return is_within;
                }
                let is_within = self.clif.ins().uextend(I64, is_within);
                let is_other = self.clif.ins().band_imm_u(a, 1);
                self.clif.ins().bor(is_within, is_other)
            }
            Condition::Finite => {
                // The difference is a NaN unless the number is finite.
                let difference = self.clif.ins().fsub(a, a);
                self.clif.ins().fcmp(FloatCC::Ordered, difference, difference)
            }
            _ => self.clif.is(a, DEOPTIMISED),
        }
    }

    pub(super) fn branch_on_sorts(
        &mut self,
        word: Word,
        possible: Sorts,
        wanted: Sorts,
        yes: Label,
        no: Label,
    ) {
        // It may be quicker to pick out the others.
        let (direct, inverse) = (plan(possible, wanted), plan(possible, !wanted));
        let (steps, yes, no) =
            if inverse.len() < direct.len() { (inverse, no, yes) } else { (direct, yes, no) };
        if steps.is_empty() {
            return self.clif.jump(if possible.intersects(wanted) { yes } else { no }, &[]);
        }
        for (index, step) in steps.iter().enumerate() {
            let (answer, opposite) = if step.is_wanted { (yes, no) } else { (no, yes) };
            let is_last = index + 1 == steps.len();
            // A list that is not a cons, or a double that is not small, is the rare case.
            let is_rare = step.is_wanted && self.clif.cursor.func.layout.is_cold(no);
            let rest =
                if is_last { opposite } else { self.clif.block(is_rare || self.clif.is_cold()) };
            let is_false = self.fails(word, step.test);
            let [on_true, on_false] = if step.outcome { [answer, rest] } else { [rest, answer] };
            self.clif.branch(is_false, on_false, on_true);
            if !is_last {
                self.clif.enter(rest);
            }
        }
    }

    /// A word that is not zero if the test is false.
    fn fails(&mut self, word: Word, test: Test) -> Word {
        match test {
            Test::Fixnum => self.clif.ins().band_imm_u(word, 1),
            Test::SmallDouble => self.is_not_small_double(word),
            Test::Nil => self.clif.ins().icmp_imm_s(IntCC::NotEqual, word, NIL.bits()),
            Test::HasTag(tag) => {
                let low = self.clif.ins().ireduce(I32, word);
                self.clif.ins().icmp_imm_u(IntCC::NotEqual, low, tag as i64)
            }
            Test::Compound => {
                // Tags are four apart. The rotation makes any other word large.
                let low = self.clif.ins().ireduce(I32, word);
                let distance = self.clif.ins().bxor_imm_u(low, Tag::Cons as i64);
                let rank = self.clif.ins().rotr_imm_u(distance, 2);
                self.clif.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, rank, Tag::Owned as i64 / 4)
            }
            Test::OneWord => {
                let address = self.address_of(word);
                let header = self.clif.load(address, 0);
                self.clif.ins().icmp_imm_s(
                    IntCC::NotEqual,
                    header,
                    Header::new(Shape::Bignum, 0, 1).0.bits(),
                )
            }
            Test::Shapes(sorts) => {
                let unwanted =
                    SHAPES.into_iter().filter(|&shape| !Sorts::with_shape(shape).intersects(sorts));
                let mask = self.clif.int(unwanted.map(|shape| 1 << shape as i64).sum());
                let address = self.address_of(word);
                let shape = self.clif.ins().uload8(I64, MEMORY, address, 0);
                let shifted = self.clif.ins().ushr(mask, shape);
                self.clif.ins().band_imm_u(shifted, 1)
            }
        }
    }

    /// A small double ends in two set bits.
    pub(super) fn is_not_small_double(&mut self, word: Word) -> Word {
        let successor = self.clif.ins().iadd_imm_s(word, 1);
        self.clif.ins().band_imm_u(successor, 3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Follows the plan for each sort that is possible, as machine code would.
    #[test]
    fn a_plan_picks_out_just_the_wanted_sorts() {
        let scattered = |n: u32| Sorts::from_bits_retain(n.wrapping_mul(0x9e37_79b9) >> 13);
        for n in 0..50_000 {
            let possible = if n % 2 == 0 { Sorts::ANY } else { scattered(n * 7 + 1) };
            let wanted = if n % 3 == 0 { scattered(n) } else { scattered(n) & scattered(n + 1) };
            let steps = plan(possible, wanted);
            for sort in (0..19)
                .map(|bit| Sorts::from_bits_retain(1 << bit))
                .filter(|&it| possible.contains(it))
            {
                let is_true = |test: Test| match test {
                    Test::OneWord | Test::Shapes(_) if !sort.is_within(Sorts::OBJECT) => {
                        panic!("{sort:?} has no header")
                    }
                    Test::Shapes(sorts) => SHAPES
                        .map(Sorts::with_shape)
                        .iter()
                        .any(|it| it.contains(sort) && it.intersects(sorts)),
                    _ => test.sorts().contains(sort),
                };
                let answer = steps
                    .iter()
                    .find(|step| is_true(step.test) == step.outcome)
                    .map(|step| step.is_wanted);
                let otherwise =
                    steps.last().map_or(possible.intersects(wanted), |step| !step.is_wanted);
                assert_eq!(
                    answer.unwrap_or(otherwise),
                    wanted.contains(sort),
                    "{possible:?} {wanted:?}"
                );
            }
        }
    }
}
