//! What each instruction reads and writes, and how freely it may be moved. Every pass asks here.

use super::{Opcode, Sorts, Type};
use crate::value::Encoding;

/// A class of memory. Two classes never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Memory {
    /// What never changes once it can be read.
    Frozen,
    Conses,
    Slots,
    /// The elements of arrays, with the index if that is a constant in a simple vector.
    Elements(Encoding, Option<u32>),
    /// Headers that can change, and the storage, fill pointer and dimensions of arrays.
    Shapes,
    Symbols,
    Tables,
    Routines,
    DynamicStack,
    Frames,
    /// The VM's own fields.
    Vm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Width {
    Word,
    Unsigned8,
    Unsigned16,
    Unsigned32,
    Signed8,
    Signed16,
    Signed32,
    Single,
    Double,
}

/// A part of an object. Within a class, the parts at different offsets never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub memory: Memory,
    pub offset: usize,
    pub width: Width,
}

/// The memory that an instruction may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    Nothing,
    Field(Field),
    Class(Memory),
    Everything,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mobility {
    /// It may be shared with one like it, moved out of a loop, or dropped.
    Free,
    /// It may be shared or dropped, but costs too much to do where it might not be needed.
    Shared,
    /// It may only be dropped, if nothing uses it.
    Unique,
    /// It stays.
    Fixed,
}

pub(crate) struct Effects {
    pub reads: Extent,
    pub writes: Extent,
    pub mobility: Mobility,
}

impl Opcode {
    #[rustfmt::skip]
    pub fn effects(self) -> Effects {
        use {Extent::{Class, Everything, Nothing}, Mobility::*, Opcode::*};
        let (reads, writes, mobility) = match self {
            Constant(_) | Opaque(_) | Link(_) | Vm | FrameAddress(_) | Select(_) | Int(_)
            | Checked(_) | Remainder { .. } | LowBits | Float(_) | ToFloat | ToInteger | Address
            | Element { .. } => (Nothing, Nothing, Free),
            Load(field) => (Extent::Field(field), Nothing, Free),
            Probe => (Class(Memory::Tables), Nothing, Shared),
            Call(helper) if helper.writes == Nothing => (helper.reads, Nothing, Shared),
            Phi | Slot(_) | Assume(..) | Box | Exact(_) | Allocate(_) => (Nothing, Nothing, Unique),

            Guard(..) | Jump | Branch(_) | Return | Leave | Transfer => (Nothing, Nothing, Fixed),
            Store(field) => (Nothing, Extent::Field(field), Fixed),
            SetValues => (Nothing, Class(Memory::Vm), Fixed),
            Spill => (Nothing, Class(Memory::Frames), Fixed),
            // A collection removes entries from weak tables.
            Poll => (Nothing, Class(Memory::Tables), Fixed),
            Call(helper) => (helper.reads, helper.writes, Fixed),
            CallBuiltin { writes: false, .. } => (Everything, Nothing, Fixed),
            CallBuiltin { .. } | Run(..) | Enter(_) | Land => (Everything, Everything, Fixed),
        };
        Effects { reads, writes, mobility }
    }

    /// Whether its state goes to the frames whenever it runs, and not only if it deoptimises.
    pub fn writes_state(self) -> bool {
        matches!(self, Opcode::Run(..) | Opcode::Enter(_) | Opcode::Spill | Opcode::Transfer)
    }

    /// Whether it runs code that may collect, and that uses every machine register.
    pub fn calls_out(self) -> bool {
        matches!(self, Opcode::Run(..) | Opcode::Enter(_))
    }
}

impl Memory {
    fn overlaps(self, other: Memory) -> bool {
        match (self, other) {
            (Memory::Elements(a, i), Memory::Elements(b, j)) => {
                a == b && i.zip(j).is_none_or(|(i, j)| i == j)
            }
            _ => self == other,
        }
    }
}

impl Extent {
    /// Whether what is read from here can be changed by a write to `written`.
    pub fn is_changed_by(self, written: Extent) -> bool {
        use Extent::{Class, Everything, Nothing};
        match (self, written) {
            (Nothing | Extent::Field(Field { memory: Memory::Frozen, .. }), _) | (_, Nothing) => {
                false
            }
            (Everything, _) | (_, Everything) => true,
            (Extent::Field(a), Extent::Field(b)) => {
                a.memory.overlaps(b.memory) && a.offset == b.offset
            }
            (
                Class(a) | Extent::Field(Field { memory: a, .. }),
                Class(b) | Extent::Field(Field { memory: b, .. }),
            ) => a.overlaps(b),
        }
    }
}

impl Width {
    /// The type of what a load of this width gives, if that is not a Lisp value.
    pub fn raw_type(self) -> Type {
        let integer = |min: i64, max: i64| Type::new(Sorts::RAW_INTEGER, min, max);
        match self {
            Width::Word => Sorts::RAW_INTEGER.into(),
            Width::Unsigned8 => integer(0, u8::MAX.into()),
            Width::Unsigned16 => integer(0, u16::MAX.into()),
            Width::Unsigned32 => integer(0, u32::MAX.into()),
            Width::Signed8 => integer(i8::MIN.into(), i8::MAX.into()),
            Width::Signed16 => integer(i16::MIN.into(), i16::MAX.into()),
            Width::Signed32 => integer(i32::MIN.into(), i32::MAX.into()),
            Width::Single => Sorts::RAW_SINGLE.into(),
            Width::Double => Sorts::RAW_DOUBLE.into(),
        }
    }
}
