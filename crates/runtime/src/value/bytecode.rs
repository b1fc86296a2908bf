//! The VM's instructions.
//!
//! A frame is a window of registers on the VM's stack. Register 0 holds the running closure, and
//! then its result; 1 and 2 say where to return to; the arguments follow. A call opens the
//! callee's window at one of the caller's registers, so arguments are never copied.

use super::{Tag, Value, sym};

pub(crate) use super::code::Routine;
pub use super::code::{Capture, Code, Entry, Location, Signature, Site};

pub type Register = u16;
/// A distance in instructions, from the one after the jump.
pub(crate) type Offset = i16;
/// The payload of a value whose tag the instruction implies.
pub type Payload = u32;

/// The registers that come before the arguments in every frame.
pub const FRAME_HEADER: usize = 3;

/// Declares [`Op`]: first the instructions that have fields of their own, and then the families.
macro_rules! instructions {
    ({ $($own:tt)* } $($family:ident $fields:tt as $names:tt = $($op:ident $function:ident),+;)+) => {
        /// One instruction. A test jumps by `to` if its outcome equals `when`.
        ///
        /// Those named after a Lisp function handle its common cases, and call it for the others.
        #[derive(Clone, Copy, Debug)]
        pub enum Op { $($own)* $($($op $fields,)+)+ }

        /// The fields that the instructions of a family share.
        #[derive(Clone, Copy)]
        pub enum Family { $($family $fields),+ }

        impl Op {
            /// The member of a family that stands for `function`, if there is one.
            pub fn of(function: Value, fields: Family) -> Option<Op> {
                match (function, fields) {
                    $($((sym::$function, Family::$family $names) => Some(Op::$op $names),)+)+
                    _ => None,
                }
            }

            /// The function that a member of a family stands for, and its fields.
            #[inline]
            pub fn parts(self) -> Option<(Value, Family)> {
                match self {
                    $($(Op::$op $names => Some((sym::$function, Family::$family $names)),)+)+
                    _ => None,
                }
            }
        }
    };
}

instructions! {{
    Move { dst: Register, src: Register },
    /// Fills `dst` and the register after it.
    MovePair { dst: Register, a: Register, b: Register },
    Load { dst: Register, tag: Tag, payload: Payload },
    LoadInteger { dst: Register, value: i32 },
    /// Loads a double, or a fixnum too wide for `LoadInteger`, from the code's constants.
    LoadConstant { dst: Register, index: u32 },
    GetCaptured { dst: Register, index: u16 },
    /// Reads a captured variable that is shared through a cons.
    GetCapturedCell { dst: Register, index: u16 },
    SetCapturedCell { src: Register, index: u16 },
    GetGlobal { dst: Register, symbol: Payload },
    SetGlobal { src: Register, symbol: Payload },
    GetFunction { dst: Register, symbol: Payload },
    /// Copies a closure, capturing what its code lists.
    MakeClosure { dst: Register, template: Payload },

    /// Calls a symbol's function with the window at `window`, where the result is left.
    CallGlobal { window: Register, count: u8, symbol: Payload },
    /// Calls the function designator in the window's first register.
    Call { window: Register, count: u16 },
    /// Like `Call`, but the last argument is a list of more.
    Apply { window: Register, count: u16, is_tail: bool },
    /// Like `CallGlobal`, but it may replace the running frame. A `ReturnValues` follows.
    TailCallGlobal { window: Register, count: u8, symbol: Payload },
    TailCall { window: Register, count: u16 },
    Return { src: Register },
    /// Returns `src` together with the other values of the last call.
    ReturnValues { src: Register },
    /// Leaves the dispatch loop. A frame that Rust code called returns to this.
    Exit,
    /// Records that the form just evaluated had one value.
    OneValue,
    /// Makes the `count` registers from `first` the values of the form just evaluated.
    SetValues { first: Register, count: u16 },
    /// Spreads the last form's values over `count` registers; `first` holds the first already.
    SpreadValues { first: Register, count: u16 },
    /// Replaces the last form's first value, in `dst`, by the list of all its values.
    ListValues { dst: Register },

    /// Binds a special variable, on the dynamic stack.
    Bind { src: Register, symbol: Payload },
    /// Binds each symbol of the list `a` to its value in `b`, as one entry.
    BindAll { a: Register, b: Register },
    /// Pushes the handler `src`, which the list `key` describes to `signal`.
    Handle { src: Register, key: Payload },
    /// Makes a tag for a block or tagbody, which is unlike any other's.
    NewTag { dst: Register },
    /// Pushes a catcher for the tag in `tag`. A throw leaves its value in `dst` and jumps.
    Catch { tag: Register, dst: Register, to: Offset, is_block: bool },
    /// Throws the last form's values, the first of which is in `src`.
    Throw { tag: Register, src: Register, is_block: bool },
    /// Pushes a cleanup. A transfer that passes it saves its values, as `Save` does, and jumps.
    Protect { to: Offset },
    /// Pushes the last form's values, the first of which is in `src`.
    Save { src: Register },
    /// Pops them again, and goes on with the transfer if there was one.
    Restore { dst: Register },
    /// Pops entries off the dynamic stack.
    Unwind { count: u16 },
    /// Signals one of the code's faults: a malformed form has been reached.
    Fail { index: u32 },

    /// Begins a function or a loop, and counts down to calling on the native tier.
    Heat { countdown: u16 },
    /// Every jump that is taken is a safe point, as is every call of a closure.
    Jump { to: i32 },
    JumpIfNil { src: Register, to: Offset },
    JumpIfTrue { src: Register, to: Offset },
    /// Compares with the symbol, or the character, whose payload is `b`.
    EqSymbol { a: Register, b: u16, when: bool, to: Offset },
    EqCharacter { a: Register, b: u16, when: bool, to: Offset },
    HasTag { src: Register, tag: Tag, when: bool, to: Offset },
    Is { src: Register, kind: Kind, when: bool, to: Offset },

    /// Makes a list of the `count` registers from `first`.
    List { dst: Register, first: Register, count: u16 },
    /// `Car` and `Cdr` of one list.
    Uncons { car: Register, cdr: Register, src: Register },
    /// If `both`, it leaves its second value too.
    Gethash { dst: Register, key: Register, table: Register, both: bool },
    SetCar { cons: Register, src: Register },
    SetCdr { cons: Register, src: Register },
    Element { dst: Register, vector: Register, index: Register, accessor: Accessor },
    SetElement { src: Register, vector: Register, index: Register, accessor: Accessor },
    /// Reads a two-dimensional array. The `Operand` that follows is the column's register.
    Cell { dst: Register, array: Register, row: Register },
    SetCell { src: Register, array: Register, row: Register },
    /// Reads a structure's slot. The `Operand` that follows is its class.
    Slot { dst: Register, object: Register, index: u16 },
    SetSlot { src: Register, object: Register, index: u16 },
    /// `slot-value`, and its `setf`.
    NamedSlot { dst: Register, object: Register, name: Register },
    SetNamedSlot { src: Register, object: Register, name: Register },
    /// Begins a generic function. If `cache` has a method for the frame's arguments, the frame
    /// becomes that method's. Otherwise nothing happens.
    Dispatch { cache: Register },
    /// More data for the instruction before it; never run.
    Operand { payload: Payload },
}
    Unary { dst: Register, src: Register } as { dst, src } =
        Car CAR, Cdr CDR, Cadr CADR, Cddr CDDR, Caddr CADDR, Length LENGTH, Abs ABS;
    Binary { dst: Register, a: Register, b: Register } as { dst, a, b } =
        Add PLUS, Subtract MINUS, Multiply TIMES, Divide DIVIDE, Floor FLOOR, Mod MOD,
        Truncate TRUNCATE, Rem REM, Min MIN, Max MAX, Ash ASH, Logand LOGAND, Logior LOGIOR,
        Logxor LOGXOR, Cons CONS, Nth NTH, Dimension ARRAY_DIMENSION, Assoc ASSOC, Member MEMBER,
        Get GET;
    WithInteger { dst: Register, a: Register, b: i16 } as { dst, a, b } =
        AddInteger PLUS, FloorInteger FLOOR, ModInteger MOD;
    Predicate { src: Register, when: bool, to: Offset } as { src, when, to } =
        Endp ENDP, Evenp EVENP;
    Comparison { a: Register, b: Register, when: bool, to: Offset } as { a, b, when, to } =
        Eq EQ, Eql EQL, Equal EQUAL, CharEqual CHAR_EQUAL, NumberEqual NUMBER_EQUAL, Less LESS,
        LessOrEqual LESS_OR_EQUAL;
    IntegerComparison { a: Register, b: i16, when: bool, to: Offset } as { a, b, when, to } =
        EqInteger EQ, NumberEqualInteger NUMBER_EQUAL, LessInteger LESS, GreaterInteger GREATER,
        LessOrEqualInteger LESS_OR_EQUAL, GreaterOrEqualInteger GREATER_OR_EQUAL;
}

impl Op {
    /// Sets where a jump goes. It fails if the instruction cannot reach that far.
    pub fn aim(&mut self, distance: isize) -> Option<()> {
        if let Op::Jump { to } = self {
            return distance.try_into().ok().map(|distance| *to = distance);
        }
        let distance = distance.try_into().ok()?;
        self.edit_jump(|_, to| *to = distance)
    }

    /// How far it may jump.
    pub fn distance(mut self) -> Option<isize> {
        let Op::Jump { to } = self else { return self.edit_jump(|_, to| (*to).into()) };
        Some(to as isize)
    }

    /// The outcome on which it jumps, if it is a test.
    pub fn jumps_when(mut self) -> Option<bool> {
        match self {
            Op::JumpIfNil { .. } => Some(false),
            Op::JumpIfTrue { .. } => Some(true),
            _ => self.edit_jump(|when, _| when.copied())?,
        }
    }

    /// The test that jumps exactly when this one does not.
    pub fn inverted(mut self) -> Option<Op> {
        match self {
            Op::JumpIfNil { src, to } => Some(Op::JumpIfTrue { src, to }),
            Op::JumpIfTrue { src, to } => Some(Op::JumpIfNil { src, to }),
            _ => self.edit_jump(|when, _| when.map(|when| *when ^= true))?.map(|()| self),
        }
    }

    /// Lends `edit` the `when`, if there is one, and the `to` of an instruction that may jump near.
    fn edit_jump<V>(&mut self, edit: impl Fn(Option<&mut bool>, &mut Offset) -> V) -> Option<V> {
        use {Family::*, Op::*};
        if let Catch { to, .. } | Protect { to } | JumpIfNil { to, .. } | JumpIfTrue { to, .. } =
            self
        {
            return Some(edit(None, to));
        }
        if let EqSymbol { when, to, .. }
        | EqCharacter { when, to, .. }
        | HasTag { when, to, .. }
        | Is { when, to, .. } = self
        {
            return Some(edit(Some(when), to));
        }
        let (function, mut fields) = self.parts()?;
        let (Predicate { when, to, .. }
        | Comparison { when, to, .. }
        | IntegerComparison { when, to, .. }) = &mut fields
        else {
            return None;
        };
        let result = edit(Some(when), to);
        *self = Op::of(function, fields)?;
        Some(result)
    }

    /// Whether the instruction after it can only be reached by a jump.
    pub fn ends_flow(self) -> bool {
        use Op::*;
        matches!(
            self,
            Jump { .. } | Return { .. } | ReturnValues { .. } | Fail { .. } | Throw { .. }
        )
    }
}

/// A type that takes more than one tag to recognise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    List,
    Fixnum,
    Integer,
    Real,
    Number,
    Function,
}

/// The function through which an element of a vector is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessor {
    Aref,
    RowMajor,
    Svref,
    Char,
    Elt,
}

impl Accessor {
    pub fn function(self) -> Value {
        [sym::AREF, sym::ROW_MAJOR_AREF, sym::SVREF, sym::CHAR, sym::ELT][self as usize]
    }
}
