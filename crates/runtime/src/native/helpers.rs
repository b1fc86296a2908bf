//! The Rust functions that machine code calls.
//!
//! Each is declared with what it reads and writes, and its type has the number of its arguments, so
//! the compiler checks every call that the builder makes. [`DEOPTIMISED`] stands for a case that the
//! interpreter must do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::deoptimise::{self, SideExit};
use super::ssa::Extent::{self, Class, Everything, Nothing};
use super::ssa::{IntOp, Memory};
use super::{DEOPTIMISED, layout};
use crate::value::bytecode::{FRAME_HEADER, Op, Register};
use crate::value::{Equality, NIL, Namespace, Request, Result, T, Table, Tag, Value};
use crate::vm::{Position, Vm, fast, relinked};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Declaration {
    pub name: &'static str,
    pub address: *const (),
    pub(super) reads: Extent,
    pub(super) writes: Extent,
}

/// It takes the VM and `N` words, and cannot collect.
#[derive(Clone, Copy)]
pub(super) struct Helper<const N: usize>(pub &'static Declaration);

/// It also takes a frame and its next instruction, before those. It may do anything, so every live
/// value must be in the frames.
#[derive(Clone, Copy)]
pub(super) struct FrameHelper<const N: usize>(pub &'static Declaration);

/// What machine code can pass in a register.
trait Word {}
impl Word for Value {}
impl Word for usize {}
impl<T> Word for *const T {}
impl<T> Word for &T {}

const fn one_word<T: Word>() -> usize {
    1
}

/// A panic cannot unwind through machine code. So it is kept, machine code deoptimises at this call
/// or at its next safe point, and `machine::enter` lets it go on. An error is kept likewise.
#[inline(always)]
pub(crate) fn catching(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result) -> Value {
    match catch_unwind(AssertUnwindSafe(|| body(vm))) {
        Ok(Ok(value)) => value,
        Ok(Err(error)) => keep_error(vm, error),
        Err(panic) => keep_panic(vm, panic),
    }
}

#[cold]
#[inline(never)]
fn keep_error(vm: &mut Vm, error: crate::value::Error) -> Value {
    vm.tier.failure = Some(error);
    DEOPTIMISED
}

#[cold]
#[inline(never)]
fn keep_panic(vm: &mut Vm, panic: Box<dyn std::any::Any + Send>) -> Value {
    vm.tier.panic.get_or_insert(panic);
    vm.heap.interrupts.request(Request::Collect);
    DEOPTIMISED
}

pub(super) fn base_of(vm: &Vm, frame: *const Value) -> usize {
    (frame.addr() - vm.stack.start().addr()) / size_of::<Value>()
}

/// Runs `body` at a position. If a new epoch begins meanwhile, the caller has to deoptimise.
#[inline(always)]
pub(super) fn at(vm: &mut Vm, position: Position, body: impl FnOnce(&mut Vm) -> Result) -> Result {
    let epoch = vm.heap.assumptions.epoch;
    vm.position = position;
    let outcome = body(vm)?;
    Ok(if vm.heap.assumptions.epoch == epoch { outcome } else { DEOPTIMISED })
}

macro_rules! declare {
    ($name:ident, $function:ident, $reads:expr, $writes:expr) => {{
        const DECLARATION: &Declaration = &Declaration {
            name: stringify!($name),
            address: $function as *const (),
            reads: $reads,
            writes: $writes,
        };
        DECLARATION
    }};
}

macro_rules! helpers {
    ($(
        $(#[$note:meta])*
        $name:ident [$reads:expr, $writes:expr] ($vm:ident $(, $parameter:ident: $type:ty)*) $body:block
    )*) => {$(
        $(#[$note])*
        pub(super) const $name: Helper<{ 0 $(+ one_word::<$type>())* }> = {
            extern "C" fn function($vm: &mut Vm $(, $parameter: $type)*) -> Value {
                catching($vm, |$vm| $body)
            }
            Helper(declare!($name, function, $reads, $writes))
        };
    )*};
}

macro_rules! frame_helpers {
    ($($(#[$note:meta])* $name:ident ($vm:ident $(, $parameter:ident: $type:ty)*) $body:block)*) => {$(
        $(#[$note])*
        pub(super) const $name: FrameHelper<{ 0 $(+ one_word::<$type>())* }> = {
            extern "C" fn function($vm: &mut Vm, frame: *const Value, next: *const Op $(, $parameter: $type)*) -> Value {
                let position = Position { base: base_of($vm, frame), next };
                catching($vm, |$vm| at($vm, position, |$vm| $body))
            }
            FrameHelper(declare!($name, function, Everything, Everything))
        };
    )*};
}

fn or_declined(result: Option<Value>) -> Result {
    Ok(result.unwrap_or(DEOPTIMISED))
}

fn code_of_frame(vm: &Vm) -> usize {
    vm.heap.routines[vm.routine_of_frame(vm.position.base)].machine_code
}

fn begin_unit(vm: &mut Vm, extent: usize) -> Result {
    if vm.tier.panic.is_some() {
        return Ok(DEOPTIMISED);
    }
    vm.safe_point()?;
    let is_too_deep = (&raw const extent).addr() < vm.tier.stack_limit;
    let has_room = !is_too_deep && vm.make_room(vm.position.base + extent).is_ok();
    Ok(if has_room { NIL } else { DEOPTIMISED })
}

frame_helpers! {
    /// Interprets the instruction, and says whether it has jumped.
    STEP(vm) {
        let next = vm.position;
        vm.position = next.jumped(-1);
        vm.step()?;
        Ok((vm.position != next).into())
    }

    THROW(vm, tag: Value, first: Value, is_block: Value) {
        vm.throw(tag, first, is_block.is_true())?;
        vm.tier.landing = vm.position;
        Ok(DEOPTIMISED)
    }

    RESTORE(vm) {
        let first = vm.restore_values()?;
        if first.is_none() {
            vm.tier.landing = vm.position;
        }
        or_declined(first)
    }

    /// Calls a builtin that may collect, and leaves its result in the window too.
    CALL_BUILTIN(vm, builtin: Value, register: usize, count: usize) {
        let window = vm.position.base + register;
        vm.stack[window] = vm.call_builtin(builtin, window + FRAME_HEADER, count)?;
        Ok(vm.stack[window])
    }

    /// Begins any call. Gives the code for the frame that it has opened, or NIL if the call is over.
    OPEN_CALL(vm, register: usize, count: usize, spreads: Value) {
        let (position, window) = (vm.position, register as Register);
        vm.protect_frame();
        let count = if spreads.is_true() { vm.spread_last_argument(window, count)? } else { count };
        vm.call_from_frame(window, count, false)?;
        Ok(if vm.position == position { NIL } else { Value::from_bits(code_of_frame(vm) as i64) })
    }

    /// Runs a `Dispatch`. Gives the code of the method that has taken over the frame, as a fixnum;
    /// or T if the frame has returned, and NIL if nothing has happened.
    DISPATCH(vm, cache: Value) {
        let position = vm.position;
        vm.dispatch_generic(cache);
        Ok(match vm.position {
            same if same == position => NIL,
            other if other.base != position.base || vm.is_at_exit() => T,
            _ => code_of_frame(vm).into(),
        })
    }
}

helpers! {
    EQL [Nothing, Nothing] (vm, a: Value, b: Value) { Ok(vm.heap.eql(a, b).into()) }
    EQUAL [Everything, Nothing] (vm, a: Value, b: Value) {
        vm.heap.same(Equality::Equal, a, b).map(Value::from)
    }
    LENGTH [Everything, Nothing] (vm, sequence: Value) { or_declined(fast::length(&vm.heap, sequence)) }
    NTH [Class(Memory::Conses), Nothing] (vm, index: Value, list: Value) {
        or_declined(fast::nth(&vm.heap, index, list))
    }
    NTHCDR [Class(Memory::Conses), Nothing] (vm, index: Value, list: Value) {
        or_declined(fast::nthcdr(&vm.heap, index, list))
    }
    MEMBER [Class(Memory::Conses), Nothing] (vm, item: Value, list: Value) {
        or_declined(fast::member(&vm.heap, item, list))
    }
    ASSOC [Class(Memory::Conses), Nothing] (vm, key: Value, list: Value) {
        or_declined(fast::assoc(&vm.heap, key, list))
    }
    GET [Class(Memory::Conses), Nothing] (vm, symbol: Value, indicator: Value) {
        or_declined(fast::get(&vm.heap, symbol, indicator))
    }
    SYMBOL_VALUE [Class(Memory::Symbols), Nothing] (vm, symbol: Value) {
        let is_ready = symbol.is_symbol() && !vm.is_waiting(symbol, Namespace::Variable);
        or_declined(if is_ready { vm.heap.symbol(symbol).value.bound() } else { None })
    }

    IS_INSTANCE_OF [Class(Memory::Shapes), Nothing] (vm, object: Value, class: Value) {
        Ok(vm.heap.instance(object).is_some_and(|(own, _)| vm.heap.is_subclass(own, class)).into())
    }
    /// `object`, if it is a structure of `class` that has a slot at `index`.
    INSTANCE_WITH_SLOT [Class(Memory::Shapes), Nothing] (vm, object: Value, class: Value, index: usize) {
        let has_slot = fast::slots(&vm.heap, object, class.payload()).is_some_and(|it| index < it.len());
        or_declined(vm.heap.current_instance(object).filter(|_| has_slot).map(|(current, _)| current))
    }
    NAMED_SLOT [Class(Memory::Slots), Nothing] (vm, object: Value, name: Value) {
        or_declined(vm.heap.named_slot(object, name).and_then(Value::bound))
    }
    SET_NAMED_SLOT [Nothing, Class(Memory::Slots)] (vm, value: Value, object: Value, name: Value) {
        or_declined(vm.heap.set_named_slot(object, name, value).and(Some(value)))
    }

    /// What `Probe` gives, for any key.
    LOCATE [Everything, Nothing] (vm, table: &Table, key: Value) {
        let (hash, position) = vm.heap.locate(table, key)?;
        let entry = position.map(|position| table.index.first_entry + position * layout::ENTRY_BYTES);
        Ok(Value::from_bits(entry.map_or(hash as i64 | 1, |address| address as i64)))
    }
    STORE_IN_TABLE [Nothing, Class(Memory::Tables)] (vm, table: Value, located: Value, key: Value, value: Value) {
        let (located, first) = (located.bits() as u64, vm.heap.table(table)?.index.first_entry);
        let position = (located & 1 == 0).then(|| (located as usize - first) / layout::ENTRY_BYTES);
        vm.heap.table_store(table, (located, position), key, value).and(Ok(NIL))
    }

    NTH_VALUE [Class(Memory::Vm), Nothing] (vm, index: usize) { Ok(vm.nth_value(index)) }
    /// It writes nothing, but each call must make a new list.
    LIST_VALUES [Nothing, Class(Memory::Frames)] (vm, first: Value) { Ok(vm.list_values(first)) }
    SET_VALUES [Nothing, Class(Memory::Vm)] (vm, count: usize) {
        vm.values.set(&vm.tier.saved.0[..count]);
        Ok(NIL)
    }
    HANDLE [Nothing, Class(Memory::Vm)] (vm, key: Value, function: Value) {
        vm.push_handler(key, function);
        Ok(NIL)
    }
    SAVE [Nothing, Class(Memory::Vm)] (vm, first: Value) {
        vm.save_values(first);
        Ok(NIL)
    }
    UNWIND [Nothing, Everything] (vm, count: usize) {
        vm.unwind(count);
        Ok(NIL)
    }

    /// Moves the frame that has just been opened at `callee` down over its caller's.
    REPLACE_FRAME [Nothing, Everything] (vm, frame: *const Value, callee: *const Value) {
        let (base, window) = (base_of(vm, frame), base_of(vm, callee));
        let routine = &vm.heap.routines[vm.routine_of_frame(window)];
        let parameters = routine.code().parameters();
        let link = base + FRAME_HEADER - 1;
        vm.stack[link] = relinked(vm.stack[link], routine.entry);
        vm.stack[base] = vm.stack[window];
        vm.stack.copy_within(window + parameters.start..window + parameters.end, base + FRAME_HEADER);
        Ok(NIL)
    }
    /// Has the interpreter run a frame that has just been opened.
    INTERPRET [Everything, Everything] (vm, frame: *const Value) {
        let base = base_of(vm, frame);
        vm.position = Position::start(base, vm.heap.routines[vm.routine_of_frame(base)].entry);
        Ok(DEOPTIMISED)
    }
    DEOPTIMISE [Everything, Everything] (vm, frame: *const Value, exit: &SideExit) {
        deoptimise::leave(vm, base_of(vm, frame), exit)
    }
    /// A unit's safe point, at which it also wants as many slots as the first saved word says.
    /// This and the next leave their outcome in that word.
    PROLOGUE [Everything, Everything] (vm, frame: *const Value, next: *const Op) {
        let (position, extent) = (Position { base: base_of(vm, frame), next }, vm.tier.saved.0[0].bits() as usize);
        let outcome = catching(vm, |vm| at(vm, position, |vm| begin_unit(vm, extent)));
        vm.tier.saved.0[0] = outcome;
        Ok(NIL)
    }
    POLL [Everything, Everything] (vm, frame: *const Value, exit: &SideExit) {
        let outcome = catching(vm, |vm| deoptimise::poll(vm, base_of(vm, frame), exit));
        vm.tier.saved.0[0] = outcome;
        Ok(NIL)
    }
    EXACT [Nothing, Nothing] (vm, op: &IntOp, a: Value, b: Value) {
        Ok(deoptimise::exact(&mut vm.heap, *op, a, b))
    }

    MORE_CONSES [Nothing, Nothing] (vm, size: usize) {
        vm.heap.space.conses = vm.heap.claim(size);
        Ok(NIL)
    }
    MORE_OBJECTS [Nothing, Nothing] (vm, size: usize) {
        vm.heap.space.objects = vm.heap.claim(size);
        Ok(NIL)
    }
    /// The write barrier, for the word at this offset in the region.
    NOTE_CHANGE [Nothing, Nothing] (vm, offset: usize) {
        vm.heap.space.note_change(offset / size_of::<Value>());
        Ok(NIL)
    }
    NOTE_SYMBOL_CHANGE [Nothing, Nothing] (vm, number: usize) {
        vm.heap.symbol_mut(Value::tagged(Tag::Symbol, number as u32));
        Ok(NIL)
    }
}
