//! The ways from machine code back to the interpreter.

use std::cell::Cell;
use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::ir::{MEMORY, Word};
use super::offsets;
use super::operands::{Kind, State};
use super::profile::Site;
use super::translate::{Translator, needed};
use super::{DEOPTIMISED, Place};
use crate::value::Value;
use crate::value::bytecode::{Code, Op};
use crate::vm::{Position, Vm};

/// What is left to do when machine code has stored its words and gives up.
pub(super) struct Exit {
    unit: Place,
    /// The instruction that has met something else than its profile, which was `expected`.
    pub cause: Place,
    pub expected: Site,
    pub was_taken: Cell<bool>,
    reason: Reason,
    /// Registers that are constants or unboxed numbers.
    unfinished: Vec<(usize, Kind)>,
    has_one_value: bool,
    /// The innermost frame, counted from the unit's own, and the instruction to go on with.
    base: usize,
    op: *const Op,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    FailedGuard,
    /// A branch has gone where it never went before.
    Unseen,
    /// Machine code would gain nothing from here on.
    Choice,
    /// The builtin has failed that was called with so many arguments from this register.
    Failure(Value, usize, usize),
}

/// A point from which the interpreter could go on.
#[derive(Clone, Default)]
pub(super) struct Checkpoint {
    pub state: State,
    /// The code, the base and the instruction of each frame, from the unit's own.
    pub frames: Vec<(Rc<Code>, usize, usize)>,
}

extern "C" fn deoptimise(vm: &mut Vm, frame: *const Value, exit: &Exit) -> i64 {
    super::runtime::catching(vm, |vm| finish_frames(vm, frame, exit))
}

fn finish_frames(vm: &mut Vm, frame: *const Value, exit: &Exit) -> i64 {
    let base = (frame.addr() - vm.stack.start().addr()) / size_of::<Value>();
    for &(register, kind) in &exit.unfinished {
        let bits = vm.stack[base + register].bits() as u64;
        vm.stack[base + register] = match kind {
            Kind::Constant(value) => value,
            Kind::Single => f32::from_bits(bits as u32).into(),
            Kind::Double => vm.heap.double(f64::from_bits(bits)),
            _ => vm.heap.small_integer(bits.into()),
        };
    }
    if exit.has_one_value {
        vm.values.count = 1;
    }
    vm.position = Position { base: base + exit.base, next: exit.op };
    vm.tier.has_landed = false;
    // The interpreter will meet the same fault, and word it in its own way.
    let is_redone = vm.tier.failure.take_if(|error| error.needs_own_hash_test()).is_some();
    let is_call = matches!(exit.reason, Reason::Failure(..));
    let failure = vm.tier.failure.take().filter(|error| is_call || error.as_fault().is_none());
    if let Some(mut error) = failure {
        vm.position = vm.position.jumped(1);
        if let Reason::Failure(builtin, first, count) = exit.reason {
            error = vm.blame_operand(error, builtin, base + first..base + first + count);
        }
        vm.tier.failure = Some(error);
    } else if exit.reason != Reason::Choice && !is_redone {
        exit.was_taken.set(exit.reason == Reason::FailedGuard);
        vm.tier.failed_unit = Some(exit.unit);
    }
    DEOPTIMISED
}

impl Translator<'_, '_> {
    /// Makes this the point that a failed check goes back to.
    pub fn set_checkpoint(&mut self) {
        let frames = self.frames.iter().map(|it| (it.code.clone(), it.base, it.pc)).collect();
        self.checkpoint = Checkpoint { state: self.state.clone(), frames };
        self.low_origins.clear();
    }

    pub fn begin_checks_for_loop(&mut self) {
        self.set_checkpoint();
        (self.failure, self.slow_path) = (None, None);
        self.has_slow_path = false;
    }

    /// Where a failed check goes: to the instruction's general case, or else to the interpreter.
    pub fn failure(&mut self) -> Block {
        if self.has_slow_path {
            return *self.slow_path.get_or_insert_with(|| self.ir.block(!self.site.is_general));
        }
        self.failure.unwrap_or_else(|| {
            let block = self.exit(Reason::FailedGuard);
            *self.failure.insert(block)
        })
    }

    pub fn guard(&mut self, condition: Word) {
        let (failure, next) = (self.failure(), self.block());
        self.ir.branch(condition, next, failure);
        self.ir.enter(next);
    }

    pub fn guard_not(&mut self, condition: Word) {
        let (failure, next) = (self.failure(), self.block());
        self.ir.branch(condition, failure, next);
        self.ir.enter(next);
    }

    /// Goes to `block` if a call has returned [`DEOPTIMISED`].
    pub fn unless_deoptimised(&mut self, result: Word, block: Block) {
        let (has_deoptimised, next) =
            (self.ir.ins().icmp_imm_s(IntCC::Equal, result, DEOPTIMISED), self.block());
        self.ir.branch(has_deoptimised, block, next);
        self.ir.enter(next);
    }

    /// A block that hands over to the interpreter at the checkpoint.
    pub fn exit(&mut self, reason: Reason) -> Block {
        let (here, block) = (self.ir.here(), self.ir.block(true));
        self.ir.enter(block);
        let Checkpoint { state, frames } = &self.checkpoint;
        let mut unfinished = Vec::new();
        for register in
            needed(self.heap, frames.iter().map(|(code, base, pc)| (&**code, *base, *pc)))
        {
            let held = state.get(register);
            if held.is_stored {
                continue;
            }
            let is_constant = matches!(held.kind, Kind::Constant(_));
            if let Some(word) = held.word.filter(|_| !is_constant) {
                self.ir.store(word, self.frame_word, 8 * register);
            }
            unfinished
                .extend((is_constant || held.kind.is_unboxed()).then_some((register, held.kind)));
        }
        let (code, base, pc) = &frames[frames.len() - 1];
        // Going on at a `Heat` would enter this code again.
        let pc = pc + usize::from(matches!(code.op(*pc), Op::Heat { .. }));
        let exit = Box::new(Exit {
            unit: self.place,
            cause: (self.frame().routine, self.frame().pc),
            expected: self.site_at(self.frame().routine, self.frame().pc),
            was_taken: Cell::new(false),
            reason,
            unfinished,
            has_one_value: state.has_one_value,
            base: *base,
            op: code.ops[pc].as_ptr(),
        });
        let (address, common) = (self.ir.address(&raw const *exit), self.common_exit());
        self.exits.push(exit);
        self.ir.jump(common, &[address]);
        self.ir.enter(here);
        block
    }

    fn common_exit(&mut self) -> Block {
        *self.common_exit.get_or_insert_with(|| {
            let (here, block) = (self.ir.here(), self.ir.block(true));
            let exit = self.ir.parameter(block, cranelift_codegen::ir::types::I64);
            self.ir.enter(block);
            let left = self.ir.call_helper(deoptimise as *const (), &[self.frame_word, exit]);
            self.ir.ins().return_(&[left]);
            self.ir.enter(here);
            block
        })
    }

    /// Ends this path in the interpreter.
    pub fn hand_over(&mut self, reason: Reason) {
        let exit = self.exit(reason);
        self.ir.jump(exit, &[]);
    }

    /// Where to go when a callee has deoptimised. If this frame has a catcher, it may be for that.
    pub fn after_deoptimising(&mut self) -> Block {
        let root = &self.frames[0];
        let is_guarded = root.code.liveness(self.heap).guards[root.pc].is_some();
        *self.deoptimising[usize::from(is_guarded)]
            .get_or_insert_with(|| self.ir.block(!is_guarded))
    }

    /// Fills the blocks of [`Self::after_deoptimising`], now that every landing is known.
    pub fn finish_leaving(&mut self) {
        let give_up = *self.deoptimising[0].get_or_insert_with(|| self.ir.block(true));
        self.ir.enter(give_up);
        let left = self.ir.int(DEOPTIMISED);
        self.ir.ins().return_(&[left]);
        let Some(block) = self.deoptimising[1] else { return };
        self.ir.enter(block);
        let vm = self.ir.vm();
        let has_landed = self.ir.ins().uload8(
            cranelift_codegen::ir::types::I64,
            MEMORY,
            vm,
            offsets::HAS_LANDED as i32,
        );
        let (base, next) = (self.ir.load(vm, offsets::BASE), self.ir.load(vm, offsets::NEXT));
        let (offset, start) =
            (self.ir.ins().ishl_imm_u(base, 3), self.ir.address(self.vm.stack.start()));
        let frame = self.ir.ins().iadd(start, offset);
        let is_here = self.ir.ins().icmp(IntCC::Equal, frame, self.frame_word);
        for condition in [has_landed, is_here] {
            let next = self.ir.block(false);
            self.ir.branch(condition, next, give_up);
            self.ir.enter(next);
        }
        for (op, landing) in std::mem::take(&mut self.landings) {
            let (is_there, other) = (
                self.ir.ins().icmp_imm_s(IntCC::Equal, next, op.addr() as i64),
                self.ir.block(false),
            );
            self.ir.branch(is_there, landing, other);
            self.ir.enter(other);
        }
        self.ir.jump(give_up, &[]);
    }
}
