//! Hash tables. Reading and writing share one search, which the passes then do only once.

use cranelift_codegen::ir::condcodes::IntCC;

use super::{Builder, Operand};
use crate::native::ssa::{Condition, IntOp, Node, Opcode, Sorts, Type};
use crate::native::{helpers, layout};
use crate::value::{Equality, NIL, Owned, T};

/// The keys that every test but `equalp` compares by identity.
const SIMPLE_KEYS: Sorts = Sorts::FIXNUM.union(Sorts::SYMBOL).union(Sorts::CHARACTER);
/// The values that need no write barrier.
const SIMPLE_VALUES: Sorts =
    (Sorts::FIXNUM.union(Sorts::SINGLE)).union(Sorts::NULL.union(Sorts::CHARACTER));

/// The keys that a table with this test compares by identity.
fn identity_keys(test: Equality) -> Sorts {
    match test {
        Equality::Eq => Sorts::ANY,
        Equality::Eql => Sorts::ANY.difference(Sorts::BOXED_NUMBER.union(Sorts::DOUBLE)),
        Equality::Equal | Equality::Content => SIMPLE_KEYS,
        Equality::Equalp => Sorts::empty(),
    }
}

impl Builder<'_> {
    /// The address of a table that has a standard test.
    fn table_address(&mut self, table: Operand) -> Node {
        let owned = self.check(table.node, Sorts::OWNED);
        let number = self.raw_op_with(IntOp::ShiftRightUnsigned, owned, layout::PAYLOAD_SHIFT);
        let offset = self.raw_op_with(IntOp::Multiply, number, layout::OWNED_BYTES as i64);
        let start = self.load_from_vm(layout::OWNED);
        let place = self.raw_op(IntOp::Add, start, offset);
        let (tag, wanted) =
            (self.load_raw(place, layout::OWNED_TAG), self.raw(Owned::TABLE_TAG.into()));
        let place = self.require(Condition::EQUAL, &[tag, wanted, place]);
        let address = self.load_raw(place, layout::OWNED_TABLE);
        let own_test = self.load(address, layout::TABLE_OWN_TEST);
        self.require(Condition::Is(Sorts::NULL), &[own_test, address])
    }

    /// The address of the key's entry, or else its hash with the lowest bit set.
    fn locate(&mut self, key: Operand, table: Operand) -> Node {
        let address = self.table_address(table);
        let test = table.seen.table_test.unwrap_or(Equality::Equalp);
        if !key.seen.sorts.is_within(identity_keys(test)) {
            return self.call_fallible(helpers::LOCATE, [address, key.node], Sorts::RAW_INTEGER);
        }
        let (own, loosest) = (self.load_raw(address, layout::TABLE_TEST), self.raw(test as i64));
        let address =
            self.require(Condition::Int(IntCC::UnsignedLessThanOrEqual), &[own, loosest, address]);
        let key =
            if test == Equality::Eq { key.node } else { self.check(key.node, key.seen.sorts) };
        self.emit(Opcode::Probe, &[address, key], Sorts::RAW_INTEGER)
    }

    /// Builds `then` with the address of the entry, where there is one. Goes on elsewhere.
    fn when_found(&mut self, located: Node, then: impl FnOnce(&mut Self, Node)) {
        let missing = self.raw(1);
        self.when(Condition::AnyBits, &[located, missing], false, then);
    }

    pub(super) fn gethash(&mut self, key: Operand, table: Operand, default: Option<Operand>) {
        let located = self.locate(key, table);
        let [yes, no] = [T, NIL].map(|value| self.constant(value));
        self.when_found(located, |this, entry| {
            let value = this.load(entry, layout::ENTRY_VALUE);
            this.finish_both(value, yes);
        });
        self.finish_both(default.map_or(no, |default| default.node), no);
    }

    pub(super) fn set_gethash(&mut self, value: Operand, key: Operand, table: Operand) {
        let located = self.locate(key, table);
        if value.seen.sorts.is_within(SIMPLE_VALUES) {
            let simple = self.check(value.node, value.seen.sorts);
            self.when_found(located, |this, entry| {
                this.store(entry, layout::ENTRY_VALUE, simple);
                this.finish(simple);
            });
        }
        self.call_fallible(
            helpers::STORE_IN_TABLE,
            [table.node, located, key.node, value.node],
            Type::EMPTY,
        );
        self.finish(value.node);
    }
}
