//! Where machine code finds the fields of the VM that it uses.

use std::mem::offset_of;

use crate::vm::Vm;

pub(crate) const CONSES: [usize; 2] =
    [offset_of!(Vm, heap.space.conses.next), offset_of!(Vm, heap.space.conses.end)];
pub(crate) const OBJECTS: [usize; 2] =
    [offset_of!(Vm, heap.space.objects.next), offset_of!(Vm, heap.space.objects.end)];
pub(crate) const SYMBOLS: usize = offset_of!(Vm, heap.symbols.start);
pub(crate) const ROUTINES: usize = offset_of!(Vm, heap.routines.start);
pub(crate) const ROUTINE_COUNT: usize = offset_of!(Vm, heap.routines.count);
pub(crate) const STACK_END: usize = offset_of!(Vm, stack.end);
pub const BASE: usize = offset_of!(Vm, position.base);
pub(crate) const NEXT: usize = offset_of!(Vm, position.next);
pub(crate) const VALUE_COUNT: usize = offset_of!(Vm, values.count);
pub(crate) const STACK_LIMIT: usize = offset_of!(Vm, tier.stack_limit);
pub(crate) const HAS_LANDED: usize = offset_of!(Vm, tier.has_landed);
