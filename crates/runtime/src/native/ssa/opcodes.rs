//! The instructions of the SSA form.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};

use super::{Field, Sorts};
use crate::native::helpers::Declaration;
use crate::value::{Tag, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opcode {
    Constant(i64),
    /// A raw constant that means nothing to a reader: an address, or a header.
    Opaque(i64),
    /// The second link of a frame. A collection marks it, so each call has to write it again.
    Link(i64),
    Vm,
    /// The address of a slot, counted from the unit's own frame.
    FrameAddress(usize),

    Phi,
    /// What that slot holds now.
    Slot(usize),
    /// Deoptimises unless the condition has this outcome.
    Guard(Condition, bool),
    /// The condition is known to have this outcome here. It makes no code.
    Assume(Condition, bool),
    /// The third operand if the condition holds of the first two, and otherwise the fourth.
    Select(Condition),

    /// Arithmetic on words, which wraps. Fixnums take part as they are, doubled.
    Int(IntOp),
    /// The same, for which [`Condition::Overflowed`] can be asked.
    Checked(IntOp),
    /// Of a dividend, a positive divisor and their quotient.
    Remainder {
        is_floored: bool,
    },
    /// Arithmetic on integers of a few words, whose result may be a bignum.
    Exact(IntOp),
    /// The lowest 64 bits of an integer of one word.
    LowBits,
    Float(FloatOp),
    /// A real number, raw or not, as a raw float.
    ToFloat,
    /// A raw float that is whole and small, as a raw integer.
    ToInteger,
    /// A raw float, or a raw integer that has no sign, as a Lisp value. If it has a state to resume
    /// in, it goes there rather than allocate.
    Box,

    /// Where a value that lies in the heap's region is.
    Address,
    /// An address, moved on by a fixnum's worth of elements.
    Element {
        bytes: usize,
    },
    Load(Field),
    /// Writes the second operand at the first, with the barrier if it needs one.
    Store(Field),
    /// A new cons or object, whose words are the operands.
    Allocate(TagBits),
    /// Looks in a table for a key that is compared by identity. It gives the address of its entry,
    /// or else its hash with the lowest bit set.
    Probe,
    SetValues,

    /// Calls a helper that cannot collect. If it has a state to resume in, it goes there on failure.
    Call(&'static Declaration),
    /// The same for the direct entry of a builtin.
    CallBuiltin {
        function: Value,
        entry: usize,
        writes: bool,
    },
    /// Writes its state to the frames, and calls a helper that may do anything.
    Run(&'static Declaration, Callout),
    /// The same for the unit whose address is the operand, or with no operand for this unit.
    Enter(Callout),
    /// Writes its state to the frames, so that later calls need not.
    Spill,
    /// A loop's safe point. It collects if that is due, and deoptimises for any other interrupt.
    Poll,
    /// A throw has landed here, so nothing is known of the frames.
    Land,

    Jump,
    /// To the first successor if the condition holds.
    Branch(Condition),
    Return,
    /// Deoptimises.
    Leave,
    /// Writes its state, and lets the unit whose address is the operand take over the frame.
    Transfer,
}

/// A [`Tag`], which is not itself hashable.
pub(crate) type TagBits = u8;

pub(crate) const CONS_TAG: TagBits = Tag::Cons as TagBits;

/// What a call that may do anything has to know of the frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Callout {
    /// It may overwrite the slots from here on. A callee's frame begins here.
    pub window: usize,
    /// The code after it tests whether it has deoptimised. Otherwise the unit then returns.
    pub is_caught: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    Is(Sorts),
    /// If the operand is a fixnum or a raw integer, its word lies in this range.
    Within(i64, i64),
    /// It is a fixnum from zero to [`Condition::MOST_SMALL`].
    Small,
    Int(IntCC),
    Float(FloatCC),
    /// The two operands have a set bit in common.
    AnyBits,
    Finite,
    Overflowed,
    /// A helper or a unit has returned `DEOPTIMISED`.
    Deoptimised,
}

impl Condition {
    pub const EQUAL: Condition = Condition::Int(IntCC::Equal);
    /// Of an index and a length.
    pub const BELOW: Condition = Condition::Int(IntCC::UnsignedLessThan);
    pub const NATURAL: Condition = Condition::Within(0, i64::MAX);
    /// All its bits are set, so one mask tests for a small integer. A product of two is a fixnum
    /// with room to spare.
    pub const MOST_SMALL: Value = Value::fixnum((1 << 24) - 1);

    pub fn arity(self) -> usize {
        match self {
            Condition::Int(_) | Condition::Float(_) | Condition::AnyBits => 2,
            _ => 1,
        }
    }

    /// Of a fixnum whose value is in this range.
    pub fn fixnum_within(least: i64, most: i64) -> Condition {
        Condition::Within(Value::fixnum(least).bits(), Value::fixnum(most).bits())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntOp {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    /// These three take the count modulo 64.
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
    /// These four need a positive divisor.
    Floor,
    Truncate,
    DivideUnsigned,
    RemainderUnsigned,
    /// These two have one operand.
    CountOnes,
    LeadingZeros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The rest have one operand.
    Abs,
    Sqrt,
    Floor,
    Ceiling,
    Truncate,
    Round,
}

/// Why machine code deoptimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    FailedGuard,
    /// A branch has gone where it never went before.
    Unseen,
    /// A guard has failed that the optimiser made earlier than its instruction.
    MovedGuard,
    /// The unit's loop has ended, or what comes next is for the interpreter.
    Finished,
    /// A builtin has failed, whose arguments were in the slots from `first`.
    FailedBuiltin {
        function: Value,
        first: usize,
        count: usize,
    },
}
