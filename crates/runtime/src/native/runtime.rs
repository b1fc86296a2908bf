//! The functions that machine code calls.
//!
//! Those that take a frame and its next instruction may collect, so every live value is in the
//! frames by then. The others may not. [`DEOPTIMISED`] stands for a case that the interpreter must do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::DEOPTIMISED;
use crate::value::bytecode::{FRAME_HEADER, Op, Register};
use crate::value::{Equality, NIL, Request, Result, Tag, Value};
use crate::vm::{Position, Vm, fast, relinked};

const NONE: Value = Value::from_bits(DEOPTIMISED);

fn base_of(vm: &Vm, frame: *const Value) -> usize {
    (frame.addr() - vm.stack.start().addr()) / size_of::<Value>()
}

/// A panic cannot unwind through machine code. So it is kept, machine code deoptimises at this call or
/// at its next safe point, and `machine::enter` lets it go on.
#[inline(always)]
pub(super) fn catching(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> i64) -> i64 {
    catch_unwind(AssertUnwindSafe(|| body(vm))).unwrap_or_else(|panic| {
        vm.tier.panic.get_or_insert(panic);
        vm.tier.has_landed = false;
        vm.heap.interrupts.request(Request::Collect);
        DEOPTIMISED
    })
}

/// Runs `body` at a position. If it fails, or drops any machine code, the caller has to deoptimise.
#[inline(always)]
fn at(
    vm: &mut Vm,
    frame: *const Value,
    next: *const Op,
    body: impl FnOnce(&mut Vm) -> Result<i64>,
) -> i64 {
    catching(vm, |vm| {
        let epoch = vm.heap.assumptions.epoch;
        vm.position = Position { base: base_of(vm, frame), next };
        match body(vm) {
            Ok(outcome) if vm.heap.assumptions.epoch == epoch => return outcome,
            Ok(_) => {}
            Err(error) => vm.tier.failure = Some(error),
        }
        vm.tier.has_landed = false;
        DEOPTIMISED
    })
}

/// Has the interpreter run a frame that has just been opened.
pub(super) extern "C" fn interpret(vm: &mut Vm, frame: *const Value) -> i64 {
    catching(vm, |vm| {
        let base = base_of(vm, frame);
        vm.position = Position::start(base, vm.heap.routines[vm.stack[base + 2].slot()].entry);
        DEOPTIMISED
    })
}

/// A safe point, at which a unit may also want `extent` registers.
pub(super) extern "C" fn handle_interrupts(
    vm: &mut Vm,
    frame: *const Value,
    next: *const Op,
    extent: usize,
) -> i64 {
    if vm.tier.panic.is_some() {
        return DEOPTIMISED;
    }
    at(vm, frame, next, |vm| {
        vm.safe_point()?;
        let is_too_deep = extent > 0 && (&raw const extent).addr() < vm.tier.stack_limit;
        Ok(if is_too_deep || vm.make_room(vm.position.base + extent).is_err() {
            DEOPTIMISED
        } else {
            0
        })
    })
}

/// Interprets the instruction at `op`. Returns how far it has jumped, doubled.
pub(super) extern "C" fn step(vm: &mut Vm, frame: *const Value, op: *const Op) -> i64 {
    at(vm, frame, op, |vm| {
        vm.step()?;
        Ok((vm.position.next.addr().wrapping_sub(op.addr()) as i64 / size_of::<Op>() as i64 - 1)
            * 2)
    })
}

pub(super) extern "C" fn throw(
    vm: &mut Vm,
    frame: *const Value,
    next: *const Op,
    tag: Value,
    first: Value,
    is_block: usize,
) -> i64 {
    at(vm, frame, next, |vm| {
        vm.throw(tag, first, is_block != 0)?;
        vm.tier.has_landed = true;
        Ok(DEOPTIMISED)
    })
}

pub(super) extern "C" fn restore(vm: &mut Vm, frame: *const Value, next: *const Op) -> i64 {
    at(vm, frame, next, |vm| {
        let first = vm.restore_values()?;
        vm.tier.has_landed = first.is_none();
        Ok(first.map_or(DEOPTIMISED, Value::bits))
    })
}

/// Calls a builtin that may collect, and leaves its result in the window too.
pub(super) extern "C" fn call_builtin(
    vm: &mut Vm,
    frame: *const Value,
    next: *const Op,
    builtin: Value,
    window: usize,
    count: usize,
) -> i64 {
    at(vm, frame, next, |vm| {
        let window = vm.position.base + window;
        vm.stack[window] = vm.call_builtin(builtin, window + FRAME_HEADER, count)?;
        Ok(vm.stack[window].bits())
    })
}

/// Begins any call. Returns the code for the frame that it has opened, or 0 if the call is over.
pub(super) extern "C" fn open_call(
    vm: &mut Vm,
    frame: *const Value,
    next: *const Op,
    window: usize,
    count: usize,
    spreads: usize,
) -> i64 {
    at(vm, frame, next, |vm| {
        let (position, window) = (vm.position, window as Register);
        vm.protect_frame();
        let count = if spreads == 0 { count } else { vm.spread_last_argument(window, count)? };
        vm.call_from_frame(window, count, false)?;
        Ok(if vm.position == position { 0 } else { code_of_frame(vm) })
    })
}

fn code_of_frame(vm: &Vm) -> i64 {
    vm.heap.routines[vm.stack[vm.position.base + 2].slot()].machine_code as i64
}

/// Moves the frame that has just been opened at `callee` down over its caller's.
pub(super) extern "C" fn replace_frame(
    vm: &mut Vm,
    frame: *const Value,
    callee: *const Value,
) -> i64 {
    catching(vm, |vm| {
        let (base, window) = (base_of(vm, frame), base_of(vm, callee));
        let routine = &vm.heap.routines[vm.stack[window + 2].slot()];
        let parameters = routine.code().parameters();
        (vm.stack[base], vm.stack[base + 2]) =
            (vm.stack[window], relinked(vm.stack[base + 2], routine.entry));
        vm.stack
            .copy_within(window + parameters.start..window + parameters.end, base + FRAME_HEADER);
        0
    })
}

/// Runs a `Dispatch`. Returns the code of the method that has taken over the frame; or 0 if
/// nothing has happened, and 1 if the frame has returned or the helper has panicked.
pub(super) extern "C" fn dispatch(
    vm: &mut Vm,
    frame: *const Value,
    next: *const Op,
    cache: Value,
) -> i64 {
    let position = Position { base: base_of(vm, frame), next };
    let outcome = catching(vm, |vm| {
        vm.position = position;
        vm.dispatch_generic(cache);
        match vm.position {
            same if same == position => 0,
            other if other.base != position.base || vm.is_at_exit() => 1,
            _ => code_of_frame(vm),
        }
    });
    if outcome == DEOPTIMISED { 1 } else { outcome }
}

/// Calls a builtin that cannot collect, with `count` arguments from `first`.
pub(super) extern "C" fn call_leaf(
    vm: &mut Vm,
    builtin: Value,
    first: *const Value,
    count: usize,
) -> Value {
    Value::from_bits(catching(vm, |vm| match vm.run_builtin(builtin, base_of(vm, first), count) {
        Ok(value) => value.bits(),
        Err(error) => {
            vm.tier.failure = Some(error);
            DEOPTIMISED
        }
    }))
}

macro_rules! helpers {
    ($($name:ident($vm:ident $(, $parameter:ident: $type:ty)*) $body:block)*) => {$(
        #[inline(never)]
        pub(super) extern "C" fn $name($vm: &mut Vm $(, $parameter: $type)*) -> Value {
            Value::from_bits(catching($vm, |$vm| Option::unwrap_or($body, NONE).bits()))
        }
    )*};
}

macro_rules! effects {
    ($($name:ident($vm:ident $(, $parameter:ident: $type:ty)*) $body:block)*) => {
        helpers! { $($name($vm $(, $parameter: $type)*) { $body; Some(NIL) })* }
    };
}

helpers! {
    eql(vm, a: Value, b: Value) { Some(vm.heap.eql(a, b).into()) }
    is(vm, value: Value, kind: usize) { Some(fast::is(&vm.heap, value, super::conditions::KINDS[kind]).into()) }
    length(vm, sequence: Value) { fast::length(&vm.heap, sequence) }
    nth(vm, index: Value, list: Value) { fast::nth(&vm.heap, index, list) }
    member(vm, item: Value, list: Value) { fast::member(&vm.heap, item, list) }
    assoc(vm, key: Value, list: Value) { fast::assoc(&vm.heap, key, list) }
    get(vm, symbol: Value, indicator: Value) { fast::get(&vm.heap, symbol, indicator) }
    dimension(vm, array: Value, axis: Value) { fast::dimension(&vm.heap, array, axis) }
    named_slot(vm, object: Value, name: Value) { vm.heap.named_slot(object, name).and_then(Value::bound) }
    set_named_slot(vm, value: Value, object: Value, name: Value) {
        vm.heap.set_named_slot(object, name, value).and(Some(NIL))
    }
    is_instance_of(vm, object: Value, class: Value) {
        Some(vm.heap.instance(object).is_some_and(|(own, _)| vm.heap.is_subclass(own, class)).into())
    }
    equal(vm, a: Value, b: Value) {
        let outcome = vm.heap.same(Equality::Equal, a, b);
        outcome.map(Value::from).map_err(|error| vm.tier.failure = Some(error)).ok()
    }
    gethash(vm, key: Value, table: Value, both: usize) {
        match vm.heap.look_up(table, key) {
            Ok(found) if both == 0 => Some(found.into()),
            Ok(found) => vm.values(&[found.into(), found.is_some().into()]).ok(),
            Err(error) => vm.tier.failure.replace(error).and(None),
        }
    }
    other_value(vm, index: usize) { Some(vm.nth_value(index)) }
    list_values(vm, first: Value) { Some(vm.list_values(first)) }
    new_tag(vm) { Some(vm.new_tag()) }
    change_symbol(vm, number: usize) { Some(vm.heap.symbol_mut(Value::tagged(Tag::Symbol, number as u32)).value) }
}

effects! {
    set_values(vm, first: *const Value, count: usize) { vm.set_values(base_of(vm, first), count) }
    bind(vm, symbol: Value, value: Value) { vm.bind(symbol, value) }
    unwind(vm, count: usize) { vm.unwind(count) }
    handle(vm, key: Value, function: Value) { vm.push_handler(key, function) }
    save(vm, first: Value) { vm.save_values(first) }
    catch(vm, frame: *const Value, next: *const Op, tag: Value, dst: usize, is_block: usize) {
        vm.push_catcher(tag, Position { base: base_of(vm, frame), next }, dst as Register, is_block != 0)
    }
    protect(vm, frame: *const Value, next: *const Op) {
        vm.push_cleanup(Position { base: base_of(vm, frame), next })
    }
    more_conses(vm, size: usize) { vm.heap.space.conses = vm.heap.claim(size) }
    more_objects(vm, size: usize) { vm.heap.space.objects = vm.heap.claim(size) }
    note_change(vm, offset: usize) { vm.heap.space.note_change(offset / size_of::<Value>()) }
}
