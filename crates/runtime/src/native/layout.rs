//! Where machine code finds things: the fields of the VM, and the parts of objects and frames.
//! All offsets are in bytes.

use std::mem::offset_of;

use super::ssa::{Field, Memory, Width};
use crate::value::bytecode::Routine;
use crate::value::table::index::TableEntry;
use crate::value::{Owned, Slot, Symbol, Table};
use crate::vm::Vm;

pub(super) const WORD_BYTES: usize = 8;
pub(super) const WORD_BITS: i64 = 64;

/// A value's payload is its top half. For an object that is its place, in words.
pub(super) const PAYLOAD_SHIFT: i64 = 32;
pub(super) const PAYLOAD_TO_BYTES_SHIFT: i64 = PAYLOAD_SHIFT - 3;

const fn word(memory: Memory, offset: usize) -> Field {
    Field { memory, offset, width: Width::Word }
}

const fn half(memory: Memory, offset: usize) -> Field {
    Field { memory, offset, width: Width::Unsigned32 }
}

// The VM.

/// A run that objects are cut from.
pub(super) struct RunOffsets {
    pub next: usize,
    pub end: usize,
}

pub(super) const CONS_RUN: RunOffsets = RunOffsets {
    next: offset_of!(Vm, heap.space.conses.next),
    end: offset_of!(Vm, heap.space.conses.end),
};
pub(super) const OBJECT_RUN: RunOffsets = RunOffsets {
    next: offset_of!(Vm, heap.space.objects.next),
    end: offset_of!(Vm, heap.space.objects.end),
};
pub(super) const SAVED_WORDS: usize = offset_of!(Vm, tier.saved.0);
pub(super) const STACK_LIMIT: usize = offset_of!(Vm, tier.stack_limit);
pub(super) const STACK_END: Field = word(Memory::Vm, offset_of!(Vm, stack.end));
pub(super) const VALUE_COUNT: Field = word(Memory::Vm, offset_of!(Vm, values.count));
pub(super) const LANDING_BASE: Field = word(Memory::Vm, offset_of!(Vm, tier.landing.base));
pub(super) const LANDING_NEXT: Field = word(Memory::Vm, offset_of!(Vm, tier.landing.next));
pub(super) const TAGS_MADE: Field = word(Memory::Vm, offset_of!(Vm, dynamic.tags_made));
pub(super) const DYNAMIC_START: Field = word(Memory::Vm, offset_of!(Vm, dynamic.entries.start));
pub(super) const DYNAMIC_LENGTH: Field = word(Memory::Vm, offset_of!(Vm, dynamic.entries.length));
pub(super) const DYNAMIC_ROOM: Field = word(Memory::Vm, offset_of!(Vm, dynamic.entries.room));
pub(super) const DYNAMIC_WATERMARK: Field =
    word(Memory::Vm, offset_of!(Vm, dynamic.entries.watermark));

pub(super) const fn dynamic_entry_word(offset: usize) -> Field {
    word(Memory::DynamicStack, offset)
}

// Symbols, from the start of their arena.

pub(super) const SYMBOLS: Field = word(Memory::Vm, offset_of!(Vm, heap.symbols.start));
const SYMBOL_BYTES: usize = size_of::<Slot<Symbol>>();
/// No later symbol is near enough for an instruction's offset to reach.
pub(super) const MOST_SYMBOLS: usize = i32::MAX as usize / SYMBOL_BYTES;

pub(super) const fn symbol_value(number: usize) -> Field {
    word(Memory::Symbols, number * SYMBOL_BYTES + offset_of!(Slot<Symbol>, item.value))
}

pub(super) const fn symbol_function(number: usize) -> Field {
    word(Memory::Symbols, number * SYMBOL_BYTES + offset_of!(Slot<Symbol>, item) + Symbol::FUNCTION)
}

/// The number of the symbol that has a field, and the offset of that symbol's age.
pub(super) const fn symbol_and_age(field: Field) -> (usize, usize) {
    let number = field.offset / SYMBOL_BYTES;
    (number, number * SYMBOL_BYTES + offset_of!(Slot<Symbol>, age))
}

// Routines.

pub(super) const ROUTINES: Field = word(Memory::Vm, offset_of!(Vm, heap.routines.start));
pub(super) const ROUTINE_COUNT: Field = word(Memory::Vm, offset_of!(Vm, heap.routines.count));
pub(super) const ROUTINE_BYTES: usize = size_of::<Slot<Routine>>();
pub(super) const MACHINE_CODE: Field =
    word(Memory::Routines, offset_of!(Slot<Routine>, item.machine_code));
pub(super) const FIXED_COUNT: Field =
    half(Memory::Routines, offset_of!(Slot<Routine>, item.entry.fixed_count));
pub(super) const FRAME_SIZE: Field =
    half(Memory::Routines, offset_of!(Slot<Routine>, item.entry.frame_size));
pub(super) const ENTRY_LINK: Field =
    word(Memory::Routines, offset_of!(Slot<Routine>, item.entry.link));

/// The top half of a frame's second link, which is the number of its routine.
pub(super) const FRAME_ROUTINE: Field = half(Memory::Frames, 2 * WORD_BYTES + WORD_BYTES / 2);

// Hash tables.

pub(super) const OWNED: Field = word(Memory::Vm, offset_of!(Vm, heap.owned.start));
pub(super) const OWNED_BYTES: usize = size_of::<Slot<Owned>>();
pub(super) const OWNED_TAG: Field = Field {
    memory: Memory::Frozen,
    offset: offset_of!(Slot<Owned>, item),
    width: Width::Unsigned8,
};
pub(super) const OWNED_TABLE: Field = word(Memory::Frozen, OWNED_TAG.offset + WORD_BYTES);
pub(super) const TABLE_TEST: Field =
    Field { memory: Memory::Frozen, offset: offset_of!(Table, test), width: Width::Unsigned8 };
pub(super) const TABLE_OWN_TEST: Field = word(Memory::Frozen, offset_of!(Table, own_test));
pub(super) const TABLE_MASK: usize = offset_of!(Table, index.mask);
pub(super) const TABLE_SHIFT: usize = offset_of!(Table, index.shift);
pub(super) const TABLE_BUCKETS: usize = offset_of!(Table, index.first_bucket);
pub(super) const TABLE_ENTRIES: usize = offset_of!(Table, index.first_entry);
pub(super) const ENTRY_BYTES: usize = size_of::<TableEntry>();
pub(super) const ENTRY_KEY: usize = offset_of!(TableEntry, key);
pub(super) const ENTRY_VALUE: Field = word(Memory::Tables, offset_of!(TableEntry, value));

// Objects, as `value/layout.rs` describes them.

pub(super) const CAR: Field = word(Memory::Conses, 0);
pub(super) const CDR: Field = word(Memory::Conses, WORD_BYTES);
/// The offset of what follows a header.
pub(super) const BODY: usize = WORD_BYTES;
/// A header that can change, and one that cannot.
pub(super) const HEADER: Field = word(Memory::Shapes, 0);
pub(super) const LASTING_HEADER: Field = word(Memory::Frozen, 0);
pub(super) const SHAPE: Field = Field { width: Width::Unsigned8, ..HEADER };
/// The top half of a header: a simple vector's length, or a closure's routine.
pub(super) const HEADER_EXTRA: Field = half(Memory::Frozen, WORD_BYTES / 2);
pub(super) const STORAGE: Field = word(Memory::Shapes, BODY);
pub(super) const FILL_POINTER: Field = word(Memory::Shapes, BODY + WORD_BYTES);

/// An array that has any elements has no dimension beyond 32 bits.
pub(super) const fn dimension(axis: usize) -> Field {
    half(Memory::Shapes, BODY + (crate::value::ARRAY_FIELDS + axis) * WORD_BYTES)
}

pub(super) const fn slot(index: usize) -> Field {
    word(Memory::Slots, BODY + index * WORD_BYTES)
}

pub(super) const fn captured(index: usize) -> Field {
    word(Memory::Frozen, BODY + index * WORD_BYTES)
}
