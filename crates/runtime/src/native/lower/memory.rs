//! Loads and stores, the write barrier, allocation, and probing a hash table.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I64};

use super::clif::MEMORY;
use super::{Lowerer, Word};
use crate::native::helpers;
use crate::native::layout::{self, PAYLOAD_SHIFT, WORD_BYTES};
use crate::native::ssa::{CONS_TAG, Field, Memory, Node, Sorts, TagBits, Width};
use crate::value::space::GRANULE;
use crate::value::table::WORD_MULTIPLIER;
use crate::value::{Encoding, T};

/// Words that have just been allocated.
#[derive(Clone, Copy)]
pub(super) struct Allocation {
    /// Its place in the region, as a payload has it.
    payload: Word,
    pub address: Word,
}

impl Lowerer<'_, '_> {
    /// Where a value that lies in the heap's region is.
    pub(super) fn address_of(&mut self, value: Word) -> Word {
        let offset = self.clif.ins().ushr_imm_u(value, layout::PAYLOAD_TO_BYTES_SHIFT);
        let start = self.clif.address(self.vm.heap.space.words.start());
        self.clif.ins().iadd(start, offset)
    }

    pub(super) fn address(&mut self, object: Node) -> Word {
        let value = self.word(object);
        if self.graph[object].r#type.is(Sorts::LIST) {
            return self.address_of(value);
        }
        // Cranelift folds a sum into each load, and so keeps both its parts in registers. That
        // suits a walk down a list, but not an object that a whole loop uses.
        let offset = self.clif.ins().ushr_imm_u(value, layout::PAYLOAD_TO_BYTES_SHIFT);
        self.clif.add_wide(offset, self.vm.heap.space.words.start().addr() as i64)
    }

    pub(super) fn element(&mut self, address: Node, index: Node, bytes: usize) -> Word {
        let address = self.word(address);
        if let Some(fixnum) = self.graph.bits(self.graph.underlying(index)) {
            return self.clif.ins().iadd_imm_s(address, (fixnum >> 1).wrapping_mul(bytes as i64));
        }
        let fixnum = self.word(index);
        let offset = match bytes {
            1 => self.clif.ins().ushr_imm_u(fixnum, 1),
            2 => fixnum,
            _ => self.clif.ins().ishl_imm_u(fixnum, i64::from(bytes.ilog2() - 1)),
        };
        self.clif.ins().iadd(address, offset)
    }

    pub(super) fn load(&mut self, address: Node, field: Field) -> Word {
        let (address, offset) = (self.word(address), field.offset as i32);
        let builder = self.clif.ins();
        match field.width {
            Width::Word => builder.load(I64, MEMORY, address, offset),
            Width::Unsigned8 => builder.uload8(I64, MEMORY, address, offset),
            Width::Unsigned16 => builder.uload16(I64, MEMORY, address, offset),
            Width::Unsigned32 => builder.uload32(MEMORY, address, offset),
            Width::Signed8 => builder.sload8(I64, MEMORY, address, offset),
            Width::Signed16 => builder.sload16(I64, MEMORY, address, offset),
            Width::Signed32 => builder.sload32(MEMORY, address, offset),
            Width::Single => builder.load(F32, MEMORY, address, offset),
            Width::Double => builder.load(F64, MEMORY, address, offset),
        }
    }

    pub(super) fn store(&mut self, address: Node, field: Field, value: Node) {
        let (address, word, offset) = (self.word(address), self.word(value), field.offset as i32);
        let builder = self.clif.ins();
        match field.width {
            Width::Unsigned8 | Width::Signed8 => builder.istore8(MEMORY, word, address, offset),
            Width::Unsigned16 | Width::Signed16 => builder.istore16(MEMORY, word, address, offset),
            Width::Unsigned32 | Width::Signed32 => builder.istore32(MEMORY, word, address, offset),
            Width::Word | Width::Single | Width::Double => {
                builder.store(MEMORY, word, address, offset)
            }
        };
        let sorts = self.graph[value].r#type.sorts;
        let is_traced = matches!(
            field.memory,
            Memory::Conses | Memory::Slots | Memory::Symbols | Memory::Elements(Encoding::Value, _)
        );
        if is_traced && sorts.intersects(Sorts::COLLECTED) && self.graph.value(value) != Some(T) {
            self.barrier(address, field, word, sorts);
        }
    }

    /// Tells the collector of a store, the first time that an old granule or symbol is written.
    fn barrier(&mut self, address: Word, field: Field, value: Word, sorts: Sorts) {
        let (note, next) = (self.clif.block(true), self.clif.block(self.clif.is_cold()));
        if sorts.is_within(Sorts::DOUBLE) {
            let (boxed, is_boxed) = (self.clif.block(true), self.is_not_small_double(value));
            self.clif.branch(is_boxed, boxed, next);
            self.clif.enter(boxed);
        }
        if field.memory == Memory::Symbols {
            let (number, age) = layout::symbol_and_age(field);
            let is_noted = self.clif.ins().uload8(I64, MEMORY, address, age as i32);
            self.clif.branch(is_noted, next, note);
            self.clif.enter(note);
            let number = self.clif.int(number as i64);
            self.call_aside(helpers::NOTE_SYMBOL_CHANGE, [number]);
        } else {
            let space = &self.vm.heap.space;
            let offset = self
                .clif
                .ins()
                .iadd_imm_s(address, field.offset as i64 - space.words.start().addr() as i64);
            let granule = self.clif.ins().ushr_imm_u(offset, i64::from(GRANULE.ilog2()));
            let index = self.clif.ins().ushr_imm_u(granule, i64::from(u64::BITS.ilog2()));
            let scaled = self.clif.ins().ishl_imm_u(index, i64::from(WORD_BYTES.ilog2()));
            let marks = self.clif.address(space.old.0.start());
            let place = self.clif.ins().iadd(marks, scaled);
            let bits = self.clif.load(place, 0);
            let shifted = self.clif.ins().ushr(bits, granule);
            let is_old = self.clif.ins().band_imm_u(shifted, 1);
            self.clif.branch(is_old, note, next);
            self.clif.enter(note);
            self.call_aside(helpers::NOTE_CHANGE, [offset]);
        }
        self.clif.jump(next, &[]);
        self.clif.enter(next);
    }

    /// `size` new words, which is even and small. A cons is cut from the run that conses share.
    pub(super) fn allocate(&mut self, size: usize, is_cons: bool) -> Allocation {
        let run = if is_cons { layout::CONS_RUN } else { layout::OBJECT_RUN };
        let (full, end) = (self.clif.block(true), self.clif.block(self.clif.is_cold()));
        let place = self.clif.parameter(end, I64);
        for when_full in [full, self.giving_up] {
            let (next, limit) = (self.clif.load_from_vm(run.next), self.clif.load_from_vm(run.end));
            let after = self.clif.ins().iadd_imm_s(next, size as i64);
            let is_full = self.clif.ins().icmp(IntCC::UnsignedGreaterThan, after, limit);
            self.clif.ins().brif(is_full, when_full, &[], end, &[next.into()]);
            // The run is still too short after this only if the helper has panicked.
            if when_full == full {
                self.clif.enter(full);
                let wanted = self.clif.int(size as i64);
                self.call_aside(
                    if is_cons { helpers::MORE_CONSES } else { helpers::MORE_OBJECTS },
                    [wanted],
                );
            }
        }
        self.clif.enter(end);
        let after = self.clif.ins().iadd_imm_s(place, size as i64);
        self.clif.store_in_vm(after, run.next);
        let offset = self.clif.ins().ishl_imm_u(place, i64::from(WORD_BYTES.ilog2()));
        let start = self.clif.address(self.vm.heap.space.words.start());
        let payload = self.clif.ins().ishl_imm_u(place, PAYLOAD_SHIFT);
        Allocation { payload, address: self.clif.ins().iadd(start, offset) }
    }

    /// The value of a new object.
    pub(super) fn tagged(&mut self, allocation: Allocation, tag: TagBits) -> Word {
        self.clif.ins().iadd_imm_s(allocation.payload, i64::from(tag))
    }

    /// Each object is allocated alone. A row of them would not fit the holes that it leaves when only
    /// some of it survives, and the heap would grow far beyond what is live.
    pub(super) fn new_object(&mut self, tag: TagBits, words: &[Node]) -> Word {
        let size = words.len().next_multiple_of(2);
        let allocation = self.allocate(size, tag == CONS_TAG);
        for index in 0..size {
            let word = match words.get(index) {
                Some(&operand) => self.word(operand),
                None => self.clif.int(0),
            };
            self.clif.store(word, allocation.address, index * WORD_BYTES);
        }
        self.tagged(allocation, tag)
    }

    /// The search of `value/table/index.rs`, which compares keys and passes over their hashes.
    pub(super) fn probe(&mut self, table: Node, key: Node) -> Word {
        let (table, key, is_cold) = (self.word(table), self.word(key), self.clif.is_cold());
        let high = self.clif.ins().ushr_imm_u(key, PAYLOAD_SHIFT);
        let folded = self.clif.ins().bxor(key, high);
        let hash = self.clif.ins().imul_imm_s(folded, WORD_MULTIPLIER as i64);
        let (shift, mask) =
            (self.clif.load(table, layout::TABLE_SHIFT), self.clif.load(table, layout::TABLE_MASK));
        let home = self.clif.ins().ushr(hash, shift);
        let [search, occupied, other, missing, end] =
            [is_cold; 5].map(|is_cold| self.clif.block(is_cold));
        self.clif.jump(search, &[home]);

        self.clif.enter(search);
        let at = self.clif.parameter(search, I64);
        let offset = self.clif.ins().ishl_imm_u(at, i64::from(size_of::<u32>().ilog2()));
        let buckets = self.clif.load(table, layout::TABLE_BUCKETS);
        let place = self.clif.ins().iadd(buckets, offset);
        let bucket = self.clif.ins().uload32(MEMORY, place, 0);
        self.clif.branch(bucket, occupied, missing);

        self.clif.enter(occupied);
        let number = self.clif.ins().band(bucket, mask);
        let offset = self.clif.ins().imul_imm_s(number, layout::ENTRY_BYTES as i64);
        let entries = self.clif.load(table, layout::TABLE_ENTRIES);
        let after = self.clif.ins().iadd(entries, offset);
        let entry = self.clif.ins().iadd_imm_s(after, -(layout::ENTRY_BYTES as i64));
        let own = self.clif.load(entry, layout::ENTRY_KEY);
        let is_found = self.clif.ins().icmp(IntCC::Equal, own, key);
        self.clif.ins().brif(is_found, end, &[entry.into()], other, &[]);

        self.clif.enter(other);
        let next = self.clif.ins().iadd_imm_s(at, 1);
        let wrapped = self.clif.ins().band(next, mask);
        self.clif.jump(search, &[wrapped]);

        self.clif.enter(missing);
        let marked = self.clif.ins().bor_imm_u(hash, 1);
        self.clif.jump(end, &[marked]);
        self.clif.enter(end);
        self.clif.parameter(end, I64)
    }
}
