//! Frames, and the VM's unchecked access to instructions and registers.
//!
//! It is sound because of three things:
//! - code is verified before it gets an [`Entry`]: every jump stays inside it, and no instruction
//!   names a register beyond `frame_size`;
//! - the stack is at least that long for every frame on it. A [`Cursor`] is made anew after
//!   anything that may move the stack;
//! - register 2 of each frame has the number of its code, and the collector keeps that code
//!   whatever becomes of the closure. Only a call writes registers 1 and 2.

use std::ptr;
use std::rc::Rc;

use super::{SHALLOW, Vm};
use crate::value::bytecode::{Code, Entry, FRAME_HEADER, Op, Register};
use crate::value::{Span, Value};

/// What a frame that Rust code called returns to.
static EXIT: Op = Op::Exit;

/// Set in register 2 by a collection. While it stays set, the caller has not run again.
pub(super) const SCANNED: u64 = 2;

/// A frame and its next instruction, which is null outside all frames.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Position {
    pub base: usize,
    pub next: *const Op,
}

/// Where the VM was when Rust code called Lisp, and the arguments of the builtin that did.
#[derive(Clone, Copy)]
pub(super) struct Suspension {
    pub position: Position,
    pub first: usize,
    pub top: usize,
}

/// A [`Position`] in the form that the dispatch loop keeps in machine registers.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    registers: *mut Value,
    next: *const Op,
}

/// A call that has not returned.
pub struct Frame<'a> {
    pub code: &'a Rc<Code>,
    /// The instruction that it is running.
    pub pc: usize,
    /// Where its registers begin on the stack.
    pub base: usize,
    pub arguments: &'a [Value],
}

/// Registers 1 and 2 of a frame that is `window` registers above one that goes on at `next`.
/// Both are even, so whatever takes them for values takes them for fixnums.
#[inline(always)]
pub(crate) fn link(next: *const Op, window: Register, entry: Entry) -> [Value; 2] {
    bytemuck::cast([next.expose_provenance() as u64, entry.link | u64::from(window) << 16])
}

/// Those of a frame that returns to Rust code.
#[inline(always)]
pub(super) fn exit_link(entry: Entry) -> [Value; 2] {
    link(&EXIT, 0, entry)
}

/// Register 2 of a frame that is taken over by `entry`.
#[inline(always)]
pub(crate) fn relinked(old: Value, entry: Entry) -> Value {
    bytemuck::cast(entry.link | u64::from(old.bits() as u32))
}

#[inline(always)]
fn window_in(link: Value) -> usize {
    (link.bits() as u32 >> 16) as usize
}

#[inline(always)]
fn revealed(word: Value) -> *const Op {
    ptr::with_exposed_provenance(word.bits() as usize)
}

impl Position {
    pub fn start(base: usize, entry: Entry) -> Position {
        Position { base, next: entry.start }
    }

    /// The position `distance` instructions on.
    pub fn jumped(self, distance: impl Into<i32>) -> Position {
        Position { next: self.next.wrapping_offset(distance.into() as isize), ..self }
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

    /// Replaces the instruction just fetched, which is in a `Cell`.
    #[inline(always)]
    pub fn rewrite(self, op: Op) {
        // SAFETY: see the module's comment.
        unsafe { *self.next.wrapping_sub(1).cast_mut() = op }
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

    #[inline(always)]
    pub fn closure(self) -> Value {
        self.get(0_u16)
    }

    /// The number of the running code.
    #[inline(always)]
    pub fn routine(self) -> usize {
        self.get(2_u16).slot()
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
        let [next, distance] = link(self.next, window, entry);
        callee.set(0_u16, closure);
        callee.set(1_u16, next);
        callee.set(2_u16, distance);
        *self = callee;
    }

    /// Like [`Cursor::enter`], but the new frame takes the place of this one.
    #[inline(always)]
    pub fn replace(&mut self, window: Register, closure: Value, entry: Entry) {
        for argument in FRAME_HEADER..FRAME_HEADER + entry.fixed_count as usize {
            self.set(argument, self.get(usize::from(window) + argument));
        }
        self.set(0_u16, closure);
        self.set(2_u16, relinked(self.get(2_u16), entry));
        self.next = entry.start;
    }

    #[inline(always)]
    pub fn leave(&mut self, result: Value) {
        self.set(0_u16, result);
        self.next = revealed(self.get(1_u16));
        self.registers = self.registers.wrapping_sub(window_in(self.get(2_u16)));
    }
}

/// A field of an instruction that gives it a value: a register, or an integer.
pub(super) trait Field {
    fn read(self, at: Cursor) -> Value;
}

impl Field for Register {
    #[inline(always)]
    fn read(self, at: Cursor) -> Value {
        at.get(self)
    }
}

impl Field for i16 {
    #[inline(always)]
    fn read(self, _: Cursor) -> Value {
        Value::fixnum(self.into())
    }
}

impl Vm {
    #[inline(always)]
    pub(super) fn cursor(&mut self) -> Cursor {
        debug_assert!(
            self.is_at_exit()
                || self.frame_at(self.position).is_some_and(|frame| {
                    frame.pc < frame.code.ops.len()
                        && frame.base + frame.code.frame_size <= self.stack.len()
                })
        );
        self.cursor_at(self.position)
    }

    #[inline(always)]
    pub(super) fn cursor_at(&self, Position { base, next }: Position) -> Cursor {
        Cursor { registers: self.stack.start().wrapping_add(base), next }
    }

    #[inline(always)]
    pub(super) fn save(&mut self, cursor: Cursor) {
        self.position = Position { base: cursor.base(&self.stack), next: cursor.next };
    }

    /// Whether the frame that Rust code called has returned.
    #[inline(always)]
    pub fn is_at_exit(&self) -> bool {
        ptr::eq(self.position.next, &EXIT)
    }

    /// Whether the running frame returns to Rust code.
    #[cfg(feature = "native")]
    pub(crate) fn is_called_from_rust(&self) -> bool {
        ptr::eq(revealed(self.stack[self.position.base + 1]), &EXIT)
    }

    /// The code of the innermost frame.
    #[inline]
    pub(super) fn running_code(&self) -> Option<&Rc<Code>> {
        self.frame_at(self.position).map(|frame| frame.code)
    }

    /// The calls that have not returned, the innermost first.
    pub fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        let mut suspensions = &self.calls.suspensions[..];
        let caller = move |inner: &Position| self.caller(*inner, &mut suspensions);
        let mut inner = 0;
        // The interpreter replaces such a frame, but an inlined call leaves it in place.
        let mut is_replaced = move |frame: &Frame| {
            let callee = std::mem::replace(&mut inner, frame.base);
            let (Op::TailCallGlobal { window, .. }
            | Op::TailCall { window, .. }
            | Op::Apply { window, is_tail: true, .. }) = frame.code.op(frame.pc)
            else {
                return false;
            };
            frame.base > SHALLOW && callee == frame.base + usize::from(window)
        };
        let frames =
            std::iter::successors(Some(self.position), caller).map_while(|at| self.frame_at(at));
        frames.filter(move |frame| !is_replaced(frame))
    }

    /// `suspensions` are those that may lie under the frame.
    #[inline(always)]
    pub(super) fn caller(
        &self,
        inner: Position,
        suspensions: &mut &[Suspension],
    ) -> Option<Position> {
        let link = self
            .stack
            .get(inner.base..inner.base + FRAME_HEADER)
            .filter(|_| !inner.next.is_null())?;
        if !ptr::eq(revealed(link[1]), &EXIT) {
            let base = inner.base - window_in(link[2]);
            return Some(Position { base, next: revealed(link[1]) });
        }
        let found =
            std::iter::from_fn(|| suspensions.split_off_last()).find(|it| it.top == inner.base);
        found.map(|suspension| suspension.position)
    }

    #[inline(always)]
    pub(crate) fn frame_at(&self, Position { base, next }: Position) -> Option<Frame<'_>> {
        let code =
            self.heap.routines[self.stack.get(base + 2).filter(|_| !next.is_null())?.slot()].code();
        let pc = (next.addr().wrapping_sub(code.ops.as_ptr().addr()) / size_of::<Op>())
            .saturating_sub(1);
        Some(Frame { code, pc, base, arguments: self.stack[base..].get(code.parameters())? })
    }

    /// The frames of code that is not our own, the innermost first.
    pub fn users_frames(&self) -> impl Iterator<Item = Frame<'_>> {
        self.frames()
            .filter(|frame| frame.code.span.is_some_and(|at| !self.heap.is_library_span(at)))
    }

    /// The innermost of the user's expressions that is being evaluated.
    pub fn users_place(&self) -> Option<Span> {
        self.users_frames().find_map(|frame| frame.span())
    }
}

impl Frame<'_> {
    pub fn span(&self) -> Option<Span> {
        self.code.site(self.pc)?.span
    }
}
