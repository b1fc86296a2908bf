//! The way from machine code back to the interpreter.
//!
//! At a side exit, machine code saves only the words that are in its registers. A [`Snapshot`] says
//! how to make the frames from those, from constants and from what the frames hold already, and how
//! to make the objects whose allocation was sunk.

use std::cell::Cell;
use std::rc::Rc;

use smallvec::SmallVec;

use super::helpers::at;
use super::ssa::{CONS_TAG, IntOp, Reason, Sorts, TagBits, Values};
use super::{DEOPTIMISED, Point};
use crate::value::bytecode::Op;
use crate::value::{Header, Heap, NIL, Request, Result, Tag, Value};
use crate::vm::{Position, Vm};

pub(super) struct SideExit {
    pub snapshot: Rc<Snapshot>,
    pub unit: Point,
    pub reason: Reason,
    /// The instruction that it comes from, and the version of its profile that the code was made for.
    pub cause: Point,
    pub profile_version: u32,
    pub was_taken: Cell<bool>,
}

/// A frame state, as machine code leaves it.
pub(super) struct Snapshot {
    /// The slots that do not hold their values yet.
    pub slots: Vec<(usize, Source)>,
    pub values: Values<Source>,
    /// Each comes after its parts.
    pub sunk: Vec<SunkObject>,
    pub base: usize,
    pub op: *const Op,
}

/// Where a word is to be found.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Constant(i64),
    Slot(usize),
    Saved(usize),
    Sunk(usize),
}

pub(super) enum SunkObject {
    /// A cons or an object, with its words.
    Words(TagBits, Vec<Source>),
    /// A number, with the format of its raw word.
    Box(Sorts, Source),
    Exact(IntOp, [Source; 2]),
}

/// `Exact` arithmetic. Its operands are a few words long at most, so it cannot fail.
pub(super) fn exact(heap: &mut Heap, op: IntOp, a: Value, b: Value) -> Value {
    if let (Some(x), Some(y)) = (heap.as_i128(a), heap.as_i128(b)) {
        let result = match op {
            IntOp::Add => x.checked_add(y),
            IntOp::Subtract => x.checked_sub(y),
            IntOp::Multiply => x.checked_mul(y),
            IntOp::ShiftLeft => x.checked_mul(1 << y),
            IntOp::And => Some(x & y),
            IntOp::Or => Some(x | y),
            _ => Some(x ^ y),
        };
        if let Some(result) = result {
            return heap.small_integer(result);
        }
    }
    let [x, y] = [a, b].map(|operand| heap.big_integer(operand).unwrap_or_default());
    heap.integer(match op {
        IntOp::Add => x + y,
        IntOp::Subtract => x - y,
        IntOp::Multiply => x * y,
        IntOp::ShiftLeft => x << b.as_index().unwrap_or(0),
        IntOp::And => x & y,
        IntOp::Or => x | y,
        _ => x ^ y,
    })
}

impl Snapshot {
    /// Completes the frames of the unit at `base`, and returns where the interpreter would go on.
    /// The operands of sunk arithmetic are in no frame, so it roots them.
    fn restore(&self, vm: &mut Vm, base: usize) -> Position {
        let mut made = Vec::with_capacity(self.sunk.len());
        let read = |vm: &Vm, made: &[Value], source: Source| match source {
            Source::Constant(bits) => Value::from_bits(bits),
            Source::Slot(slot) => vm.stack[base + slot],
            Source::Saved(index) => vm.tier.saved.0[index],
            Source::Sunk(index) => made[index],
        };
        for object in &self.sunk {
            let value = match *object {
                SunkObject::Words(tag, ref sources) => {
                    let words: Vec<_> = sources.iter().map(|&it| read(vm, &made, it)).collect();
                    new_object(&mut vm.heap, tag, &words)
                }
                SunkObject::Box(format, source) => {
                    let bits = read(vm, &made, source).bits() as u64;
                    new_number(&mut vm.heap, format, bits)
                }
                SunkObject::Exact(op, sources) => {
                    let [a, b] = sources.map(|it| read(vm, &made, it));
                    vm.heap.root_all(&[a, b]);
                    exact(&mut vm.heap, op, a, b)
                }
            };
            made.push(value);
        }
        match &self.values {
            Values::InVm => {}
            Values::One => vm.values.count = 1,
            Values::Several(sources) => {
                let values: Vec<_> = sources.iter().map(|&it| read(vm, &made, it)).collect();
                vm.values.set(&values);
            }
        }
        // One slot may be the source of another, so all are read before any is written.
        let words: SmallVec<[_; 16]> =
            self.slots.iter().map(|&(_, it)| read(vm, &made, it)).collect();
        self.slots.iter().zip(words).for_each(|(&(slot, _), word)| vm.stack[base + slot] = word);
        Position { base: base + self.base, next: self.op }
    }
}

fn new_object(heap: &mut Heap, tag: TagBits, words: &[Value]) -> Value {
    if tag == CONS_TAG {
        return heap.cons(words[0], words[1]);
    }
    let object = heap.new_object(Header(words[0]), &words[1..]);
    if tag == Tag::Closure as TagBits {
        Value::tagged(Tag::Closure, object.payload())
    } else {
        object
    }
}

fn new_number(heap: &mut Heap, format: Sorts, bits: u64) -> Value {
    match format {
        Sorts::RAW_SINGLE => f32::from_bits(bits as u32).into(),
        Sorts::RAW_DOUBLE => heap.double(f64::from_bits(bits)),
        _ => heap.small_integer(bits.into()),
    }
}

/// Where to go on so as not to enter machine code again at once.
fn past_heat(vm: &Vm, position: Position) -> Position {
    let after = position.jumped(1);
    let is_heat = vm.frame_at(after).is_some_and(|it| matches!(it.code.op(it.pc), Op::Heat { .. }));
    if is_heat { after } else { position }
}

/// Takes a side exit of the unit at `base`.
pub(super) fn leave(vm: &mut Vm, base: usize, exit: &SideExit) -> Result {
    let roots = vm.heap.root_count();
    vm.position = exit.snapshot.restore(vm, base);
    vm.heap.release_roots(roots);

    // A builtin that needs a table's own test has done nothing, so the interpreter calls it again.
    let failure = vm.tier.failure.take();
    let is_redone = failure.as_ref().is_some_and(|error| error.needs_own_hash_test());
    match (failure, exit.reason) {
        (Some(error), Reason::FailedBuiltin { function, first, count }) if !is_redone => {
            vm.position = vm.position.jumped(1);
            return Err(vm.blame_operand(error, function, base + first..base + first + count));
        }
        (Some(error), _) if error.as_fault().is_none() => {
            vm.position = vm.position.jumped(1);
            return Err(error);
        }
        (Some(_), _) => vm.position = past_heat(vm, vm.position),
        (None, Reason::Finished) => {}
        (None, _) => {
            vm.position = past_heat(vm, vm.position);
            exit.was_taken.set(true);
            vm.tier.failed_unit = Some(exit.unit);
        }
    }
    Ok(DEOPTIMISED)
}

/// A loop's safe point. It completes the frames as a side exit does, which gives a collection its
/// roots. If that was all that was wanted, the machine code can go on.
pub(super) fn poll(vm: &mut Vm, base: usize, exit: &SideExit) -> Result {
    let roots = vm.heap.root_count();
    let position = exit.snapshot.restore(vm, base);
    let outcome = if vm.tier.panic.is_none() && vm.heap.interrupts.has_only(Request::Collect) {
        at(vm, position.jumped(1), |vm| vm.collect_on_request().and(Ok(NIL)))
    } else {
        Ok(DEOPTIMISED)
    };
    vm.heap.release_roots(roots);
    if outcome.is_ok() {
        vm.position = past_heat(vm, position);
    }
    outcome
}
