//! Frames, and the only unchecked access in the crate: to instructions and registers.
//!
//! It is sound because of three things that the compiler and this module's callers keep true:
//! - every jump stays inside its code, whose last instruction does not go on;
//! - no instruction names a register beyond `frame_size`, and the stack is at least that long
//!   for every frame on it. A [`Cursor`] is made anew after anything that may move the stack;
//! - register 0 of each frame holds its closure, so the collector keeps its code.

use std::ptr;
use std::rc::Rc;

use super::Vm;
use crate::value::Value;
use crate::value::bytecode::{Code, Entry, FRAME_HEADER, Op, Register};

/// What a frame that Rust code called returns to.
static EXIT: Op = Op::Exit;

/// The words under such a frame, which hold the position that was left.
pub(super) const SAVED_POSITION: usize = 2;

/// A frame and its next instruction.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub base: usize,
    next: *const Op,
}

/// A [`Position`] in the form that the dispatch loop keeps in machine registers.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    registers: *mut Value,
    next: *const Op,
}

/// A call that has not returned.
pub(crate) struct Frame<'a> {
    pub code: &'a Rc<Code>,
    /// The instruction that it is running.
    pub pc: usize,
    pub arguments: &'a [Value],
}

/// An address is even, so the collector takes it for a fixnum.
#[inline(always)]
fn disguised(address: *const Op) -> Value {
    Value::from_fixnum_bits(address.expose_provenance() as i64)
}

#[inline(always)]
fn revealed(word: Value) -> *const Op {
    ptr::with_exposed_provenance(word.bits() as usize)
}

impl Position {
    pub const OUTSIDE: Position = Position { base: 0, next: ptr::null() };

    pub fn start(base: usize, entry: Entry) -> Position {
        Position { base, next: entry.start }
    }

    /// The position `distance` instructions on.
    pub fn jumped(self, distance: impl Into<i32>) -> Position {
        Position { next: self.next.wrapping_offset(distance.into() as isize), ..self }
    }

    /// Registers 1 and 2 of a frame at `window` that returns here.
    pub fn return_link(self, window: usize) -> [Value; 2] {
        [
            disguised(self.next),
            Value::from_fixnum_bits(((window - self.base) * size_of::<Value>()) as i64),
        ]
    }

    /// The [`SAVED_POSITION`] words, and registers 1 and 2, of a frame that returns to Rust code.
    pub fn exit_link(self) -> [[Value; 2]; 2] {
        [[self.base.into(), disguised(self.next)], [disguised(&EXIT), Value::fixnum(0)]]
    }
}

impl Cursor {
    /// Steps past the next instruction.
    #[inline(always)]
    pub fn fetch(&mut self) -> &'static Op {
        // SAFETY: see the module's comment. The reference is not kept beyond the instruction.
        let op = unsafe { &*self.next };
        self.next = self.next.wrapping_add(1);
        op
    }

    /// The payload of the `Operand` that follows the instruction just fetched.
    #[inline(always)]
    pub fn operand(mut self) -> u32 {
        if let Op::Operand { payload } = *self.fetch() { payload } else { 0 }
    }

    #[inline(always)]
    pub fn jump(&mut self, distance: impl Into<i32>) {
        self.next = self.next.wrapping_offset(distance.into() as isize);
    }

    #[inline(always)]
    pub fn get(self, register: impl Into<usize>) -> Value {
        // SAFETY: see the module's comment.
        unsafe { *self.registers.add(register.into()) }
    }

    #[inline(always)]
    pub fn set(self, register: impl Into<usize>, value: Value) {
        // SAFETY: see the module's comment.
        unsafe { *self.registers.add(register.into()) = value }
    }

    /// Whether a frame for `entry` at `window` fits in `stack`.
    #[inline(always)]
    pub fn has_room(self, stack: &[Value], window: Register, entry: Entry) -> bool {
        self.registers.wrapping_add(usize::from(window) + entry.frame_size as usize).cast_const()
            <= stack.as_ptr_range().end
    }

    #[inline(always)]
    pub fn base(self, stack: &[Value]) -> usize {
        (self.registers.addr() - stack.as_ptr().addr()) / size_of::<Value>()
    }

    /// Opens a frame whose arguments are in place, after [`Cursor::has_room`].
    #[inline(always)]
    pub fn enter(&mut self, window: Register, closure: Value, entry: Entry) {
        let callee =
            Cursor { registers: self.registers.wrapping_add(window.into()), next: entry.start };
        callee.set(0_u16, closure);
        callee.set(1_u16, disguised(self.next));
        callee.set(2_u16, Value::from_fixnum_bits(i64::from(window) * size_of::<Value>() as i64));
        *self = callee;
    }

    /// Like [`Cursor::enter`], but the new frame takes the place of this one.
    #[inline(always)]
    pub fn replace(&mut self, window: Register, closure: Value, entry: Entry) {
        for argument in FRAME_HEADER..FRAME_HEADER + entry.fixed_count as usize {
            self.set(argument, self.get(usize::from(window) + argument));
        }
        self.set(0_u16, closure);
        self.next = entry.start;
    }

    #[inline(always)]
    pub fn leave(&mut self, result: Value) {
        self.set(0_u16, result);
        self.next = revealed(self.get(1_u16));
        self.registers = self.registers.wrapping_byte_sub(self.get(2_u16).bits() as usize);
    }
}

impl Vm {
    #[inline(always)]
    pub(super) fn cursor(&mut self) -> Cursor {
        Cursor {
            registers: self.stack.as_mut_ptr().wrapping_add(self.position.base),
            next: self.position.next,
        }
    }

    #[inline(always)]
    pub(super) fn save(&mut self, cursor: Cursor) {
        self.position = Position { base: cursor.base(&self.stack), next: cursor.next };
    }

    /// The code of the innermost frame.
    pub(super) fn running_code(&self) -> Option<&Rc<Code>> {
        self.frame_at(self.position).map(|frame| frame.code)
    }

    /// The calls that have not returned, the innermost first.
    pub fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        let positions = std::iter::successors(Some(self.position), |&inner| self.caller(inner));
        positions.map_while(|position| self.frame_at(position))
    }

    fn caller(&self, Position { base, next }: Position) -> Option<Position> {
        let link = self.stack.get(base + 1..base + FRAME_HEADER).filter(|_| !next.is_null())?;
        Some(if ptr::eq(revealed(link[0]), &EXIT) {
            Position {
                base: self.stack[base - 2].as_index()?,
                next: revealed(self.stack[base - 1]),
            }
        } else {
            Position {
                base: base - link[1].bits() as usize / size_of::<Value>(),
                next: revealed(link[0]),
            }
        })
    }

    #[inline]
    fn frame_at(&self, Position { base, next }: Position) -> Option<Frame<'_>> {
        let code = &self.heap.closure(*self.stack.get(base).filter(|_| !next.is_null())?)?.code;
        let pc = (next.addr().wrapping_sub(code.ops.as_ptr().addr()) / size_of::<Op>())
            .saturating_sub(1);
        let arguments =
            self.stack.get(base + FRAME_HEADER..)?.get(..code.signature.register_count())?;
        Some(Frame { code, pc, arguments })
    }
}
