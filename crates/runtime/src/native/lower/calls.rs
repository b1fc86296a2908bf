//! A unit's prologue, and its calls.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{ExtFuncData, ExternalName, InstBuilder, UserExternalName};
use cranelift_codegen::isa::CallConv;

use super::exits::resume_of;
use super::{Label, Lowerer, Word};
use crate::native::helpers::{self, Helper};
use crate::native::ssa::{Callout, ENTRY, Instruction, Node, Opcode};
use crate::native::{DEOPTIMISED, layout};

impl Lowerer<'_, '_> {
    /// Checks that both stacks have room. A unit that makes calls is a safe point too.
    pub(super) fn prologue(&mut self, extent: usize) {
        let (slow, body) = (self.clif.block(true), self.label(ENTRY));
        let (top, end) =
            (self.frame_address(extent), self.clif.load_from_vm(layout::STACK_END.offset));
        let is_full = self.clif.ins().icmp(IntCC::UnsignedGreaterThan, top, end);
        self.clif.unless(is_full, slow);
        let mut nodes = self.graph.blocks.iter().flat_map(|block| &block.nodes);
        let calls = |opcode: Opcode| opcode.calls_out() || opcode == Opcode::Transfer;
        if nodes.any(|&node| calls(self.graph[node].opcode)) {
            let (height, limit) = (
                self.clif.ins().get_stack_pointer(I64),
                self.clif.load_from_vm(layout::STACK_LIMIT),
            );
            let is_deep = self.clif.ins().icmp(IntCC::UnsignedLessThan, height, limit);
            self.clif.unless(is_deep, slow);
            let is_interrupted = self.is_interrupted();
            self.clif.unless(is_interrupted, slow);
        }
        self.clif.jump(body, &[]);

        self.clif.enter(slow);
        let next = self.vm.heap.routines[self.unit.routine].code().ops[self.unit.pc + 1].as_ptr();
        let (next, extent) = (self.clif.address(next), self.clif.int(extent as i64));
        self.save_word(0, extent);
        self.safe_point(helpers::PROLOGUE, next, body);
    }

    /// Calls a helper that may collect, and goes to `then` unless it has deoptimised.
    pub(super) fn safe_point(&mut self, helper: Helper<2>, argument: Word, then: Label) {
        self.call_aside(helper, [self.frame, argument]);
        let outcome = self.clif.load_from_vm(layout::SAVED_WORDS);
        let has_deoptimised = self.clif.is(outcome, DEOPTIMISED);
        self.clif.branch(has_deoptimised, self.giving_up, then);
    }

    /// Calls a helper on a path that is seldom taken, so that no register changes.
    pub(super) fn call_aside<const N: usize>(&mut self, helper: Helper<N>, arguments: [Word; N]) {
        const { assert!(N == 1 || N == 2) };
        let (aside, helper) =
            (self.clif.int(self.machine.aside as i64), self.clif.address(helper.0.address));
        self.clif.call(CallConv::PreserveAll, aside, &[helper, arguments[0], arguments[N - 1]], 0);
    }

    /// Calls a function that cannot collect, so nothing need be in the frames.
    pub(super) fn call_leaf(&mut self, instruction: &Instruction, function: usize) -> Word {
        let arguments = self.words(&instruction.operands);
        let result = self.clif.call_c(function, &arguments);
        if instruction.resume.is_some() {
            let (has_failed, exit) =
                (self.clif.is(result, DEOPTIMISED), self.side_exit(instruction));
            self.clif.unless(has_failed, exit);
        }
        result
    }

    pub(super) fn set_values(&mut self, values: &[Node]) {
        for (index, word) in self.words(values).into_iter().enumerate() {
            self.save_word(index, word);
        }
        let count = self.clif.int(values.len() as i64);
        self.clif.call_helper(helpers::SET_VALUES, [count]);
    }

    /// Writes the slots of an instruction's state that do not hold their values yet.
    pub(super) fn write_state(&mut self, instruction: &Instruction) {
        let graph = self.graph;
        let mut slots = graph.states[resume_of(instruction).state].slots.clone();
        slots.retain(|&(slot, node)| !self.contents.holds(slot, graph.underlying(node)));
        // One slot may be the source of another, so all are read before any is written.
        let (constants, others): (Vec<_>, Vec<_>) =
            slots.into_iter().partition(|&(_, it)| graph.bits(it).is_some());
        let words: Vec<_> =
            others.into_iter().map(|(slot, node)| (slot, self.word(node))).collect();
        for (slot, word) in words {
            self.clif.store(word, self.frame, slot * layout::WORD_BYTES);
        }
        for (slot, node) in constants {
            let word = self.word(node);
            self.clif.store(word, self.frame, slot * layout::WORD_BYTES);
        }
    }

    pub(super) fn call_out(&mut self, instruction: &Instruction, callout: Callout) -> Word {
        let operands = self.words(&instruction.operands);
        self.write_state(instruction);
        let result = match instruction.opcode {
            Opcode::Run(helper, _) => {
                self.clif.call_c(helper.address.expose_provenance(), &operands)
            }
            _ => {
                let frame = self.frame_address(callout.window);
                match operands[..] {
                    [target] => self.clif.call(CallConv::Tail, target, &[frame], 1)[0],
                    _ => self.call_itself(frame),
                }
            }
        };
        if !callout.is_caught {
            let has_deoptimised = self.clif.is(result, DEOPTIMISED);
            self.clif.unless(has_deoptimised, self.giving_up);
        }
        result
    }

    /// The unit is the first function that its module declares.
    fn call_itself(&mut self, frame: Word) -> Word {
        let signature = self.clif.signature(CallConv::Tail, 1, 1);
        let function = &mut self.clif.cursor.func;
        let name = ExternalName::user(
            function.declare_imported_user_function(UserExternalName::new(0, 0)),
        );
        let itself = function.import_function(ExtFuncData {
            name,
            signature,
            colocated: true,
            patchable: false,
        });
        let call = self.clif.ins().call(itself, &[frame]);
        self.clif.cursor.func.dfg.first_result(call)
    }

    pub(super) fn transfer(&mut self, instruction: &Instruction) {
        let target = self.word(instruction.operands[0]);
        self.write_state(instruction);
        let signature = self.clif.signature(CallConv::Tail, 1, 1);
        self.clif.ins().return_call_indirect(signature, target, &[self.frame]);
    }
}
