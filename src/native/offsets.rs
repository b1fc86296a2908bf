//! Where machine code finds the fields of the VM that it uses.

use std::mem::offset_of;

use crate::vm::Vm;

pub const CONSES: [usize; 2] =
    [offset_of!(Vm, heap.space.conses.next), offset_of!(Vm, heap.space.conses.end)];
pub const OBJECTS: [usize; 2] =
    [offset_of!(Vm, heap.space.objects.next), offset_of!(Vm, heap.space.objects.end)];
pub const SYMBOLS: usize = offset_of!(Vm, heap.symbols.start);
pub const ROUTINES: usize = offset_of!(Vm, heap.routines.start);
pub const ROUTINE_COUNT: usize = offset_of!(Vm, heap.routines.count);
pub const STACK_END: usize = offset_of!(Vm, stack.end);
pub const BASE: usize = offset_of!(Vm, position.base);
pub const NEXT: usize = offset_of!(Vm, position.next);
pub const VALUE_COUNT: usize = offset_of!(Vm, value_count);
pub const STACK_LIMIT: usize = offset_of!(Vm, tier.stack_limit);
pub const HAS_LANDED: usize = offset_of!(Vm, tier.has_landed);
