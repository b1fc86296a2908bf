//! Conses, and the predicates of equality.

use super::{Builder, Operand};
use crate::native::ssa::{CONS_TAG, Condition, Field, Node, Opcode, Sorts};
use crate::native::{helpers, layout};
use crate::value::bytecode::Register;
use crate::value::{Equality, NIL};

/// `nth` with a constant index below this is done in place.
const NEAR_ELEMENTS: usize = 10;

impl Builder<'_> {
    /// A list of the items, which ends with `tail`.
    pub(super) fn new_list(&mut self, items: &[Node], tail: Option<Node>) -> Node {
        let tail = tail.unwrap_or_else(|| self.constant(NIL));
        items.iter().rfold(tail, |rest, &item| {
            self.emit(Opcode::Allocate(CONS_TAG), &[item, rest], Sorts::CONS)
        })
    }

    /// The car or the cdr of a list. NIL's payload leads to a cons of two NILs.
    fn part(&mut self, list: Node, field: Field) -> Node {
        let list = self.check(list, Sorts::LIST);
        let address = self.address(list);
        self.load(address, field)
    }

    /// Follows the `A`s and `D`s of a name such as `cadr`, from the last.
    pub(super) fn follow(&mut self, path: &str, list: Node) -> Node {
        path.bytes().rfold(list, |list, step| self.part(list, field_of(step)))
    }

    pub(super) fn set_part(&mut self, path: &str, value: Operand, list: Operand) {
        let cons = self.follow(&path[1..], list.node);
        self.store_in_cons(cons, field_of(path.as_bytes()[0]), value.node);
        self.finish(value.node);
    }

    pub(super) fn store_in_cons(&mut self, cons: Node, field: Field, value: Node) {
        let cons = self.check(cons, Sorts::CONS);
        let address = self.address(cons);
        self.store(address, field, value);
    }

    pub(super) fn uncons(&mut self, list: Operand, cdr: Register) {
        let [first, rest] = [layout::CAR, layout::CDR].map(|field| self.part(list.node, field));
        self.set(self.slot(cdr), rest);
        self.finish(first);
    }

    pub(super) fn nth(&mut self, index: Operand, list: Operand) {
        let element = match self.graph.value(index.node).and_then(|index| index.as_index()) {
            Some(index @ ..NEAR_ELEMENTS) => {
                self.follow(&format!("A{}", "D".repeat(index)), list.node)
            }
            _ => self.try_helper(helpers::NTH, [index.node, list.node], Sorts::ANY),
        };
        self.finish(element);
    }

    pub(super) fn endp(&mut self, list: Operand) {
        self.answer_where(Condition::Is(Sorts::CONS), &[list.node], true, false);
        self.check(list.node, Sorts::NULL);
        self.answer(true);
    }

    /// `eq`, `eql` or `equal`.
    pub(super) fn sameness(&mut self, test: Equality, a: Operand, b: Operand) {
        let types = [a, b].map(|operand| self.graph[operand.node].r#type);
        let is_unsigned = types.map(|it| it.is(Sorts::NARROW) && it.min >= 0);
        if is_unsigned == [true; 2] && !types.iter().all(|it| it.is(Sorts::FIXNUM)) {
            let words = [a, b].map(|operand| self.unsigned(operand));
            return self.test(Condition::EQUAL, &words, true);
        }
        // Two copies of a number that had no box may get two boxes.
        let is_unboxed =
            |it: Operand| matches!(self.graph[it.node].opcode, Opcode::Box | Opcode::Exact(_));
        let others = match test {
            Equality::Eq if !is_unboxed(a) && !is_unboxed(b) => Sorts::empty(),
            Equality::Eq | Equality::Eql => Sorts::BOXED_NUMBER,
            _ => Sorts::COMPOUND,
        };
        let operands = [a.node, b.node];
        if !(types[0].sorts & types[1].sorts).intersects(others) {
            return self.test(Condition::EQUAL, &operands, true);
        }
        self.answer_where(Condition::EQUAL, &operands, true, true);
        let is_usual = (a.seen.sorts & b.seen.sorts).intersects(others);
        let simpler = if a.seen.sorts.intersects(others) { b } else { a };
        self.answer_where(Condition::Is(others), &[simpler.node], false, false);
        if !is_usual {
            self.make_cold();
        }
        let outcome = match test {
            Equality::Equal => self.call_fallible(helpers::EQUAL, operands, Sorts::SYMBOL),
            _ => self.call_helper(helpers::EQL, operands, Sorts::SYMBOL),
        };
        self.test_truth(outcome);
    }
}

fn field_of(step: u8) -> Field {
    if step == b'A' { layout::CAR } else { layout::CDR }
}
