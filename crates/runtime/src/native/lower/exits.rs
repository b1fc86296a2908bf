//! Side exits and safe points: the code that saves a state's words, and the snapshot that explains them.

use std::cell::Cell;
use std::rc::Rc;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::I64;
use foldhash::HashMap;

use super::clif::MEMORY;
use super::{Label, Lowerer, Word};
use crate::native::deoptimise::{SideExit, Snapshot, Source, SunkObject};
use crate::native::profile::Profile;
use crate::native::ssa::{Instruction, Node, Opcode, Resume, StateId, Values};
use crate::native::{MOST_SAVED, helpers, layout};

/// A snapshot that is being made.
#[derive(Default)]
struct Draft {
    sources: HashMap<Node, Source>,
    saved: usize,
    sunk: Vec<SunkObject>,
}

pub(super) fn resume_of(instruction: &Instruction) -> Resume {
    instruction.resume.expect("the builder gives such an instruction a state")
}

impl Lowerer<'_, '_> {
    /// The code that deoptimises for an instruction.
    pub(super) fn side_exit(&mut self, instruction: &Instruction) -> Label {
        let resume = resume_of(instruction);
        if let Some(&label) = self.exit_labels.get(&resume) {
            return label;
        }
        let (here, label) = (self.clif.here(), self.clif.block(true));
        let (saver, snapshot) = self.saver(resume.state);
        self.clif.enter(label);
        let exit = self.new_exit(resume, snapshot);
        self.clif.jump(saver, &[exit]);
        self.clif.enter(here);
        self.exit_labels.insert(resume, label);
        label
    }

    /// Nothing is written to the frames between the uses of one state, so they can share this.
    fn saver(&mut self, state: StateId) -> (Label, Rc<Snapshot>) {
        if let Some(saver) = self.savers.get(&state) {
            return saver.clone();
        }
        let label = self.clif.block(true);
        let exit = self.clif.parameter(label, I64);
        self.clif.enter(label);
        let snapshot = self.save_words(state);
        self.clif.jump(self.deoptimising, &[exit]);
        self.savers.entry(state).or_insert((label, snapshot)).clone()
    }

    /// Returns the address of the exit.
    fn new_exit(&mut self, Resume { cause, reason, .. }: Resume, snapshot: Rc<Snapshot>) -> Word {
        let profile_version =
            Profile::at(&self.vm.heap, cause).map_or(0, |profile| profile.version);
        let was_taken = Cell::new(false);
        let exit = Box::new(SideExit {
            snapshot,
            unit: self.unit,
            reason,
            cause,
            profile_version,
            was_taken,
        });
        let address = self.clif.address(&raw const *exit);
        self.exits.push(exit);
        address
    }

    fn save_words(&mut self, state: StateId) -> Rc<Snapshot> {
        let (graph, mut draft) = (self.graph, Draft::default());
        let state = &graph.states[state];
        let mut slots = Vec::new();
        for &(slot, node) in &state.slots {
            if !self.contents.holds(slot, graph.underlying(node)) {
                slots.push((slot, self.source(&mut draft, node)));
            }
        }
        let values = match &state.values {
            Values::InVm => Values::InVm,
            Values::One => Values::One,
            Values::Several(nodes) => {
                Values::Several(nodes.iter().map(|&it| self.source(&mut draft, it)).collect())
            }
        };
        Rc::new(Snapshot { slots, values, sunk: draft.sunk, base: state.base, op: state.op })
    }

    fn source(&mut self, draft: &mut Draft, node: Node) -> Source {
        let (graph, node) = (self.graph, self.graph.underlying(node));
        if let Some(&known) = draft.sources.get(&node) {
            return known;
        }
        let source = if let Some(bits) = graph.bits(node) {
            Source::Constant(bits)
        } else if let Some(slot) = self.contents.slot_of(node) {
            Source::Slot(slot)
        } else if graph.sunk.contains(&node) {
            let operands = &graph[node].operands;
            let parts: Vec<_> = operands.iter().map(|&part| self.source(draft, part)).collect();
            draft.sunk.push(match graph[node].opcode {
                Opcode::Allocate(tag) => SunkObject::Words(tag, parts),
                Opcode::Exact(op) => SunkObject::Exact(op, [parts[0], parts[1]]),
                _ => SunkObject::Box(graph[operands[0]].r#type.sorts, parts[0]),
            });
            Source::Sunk(draft.sunk.len() - 1)
        } else {
            let word = self.own_word(node);
            self.save_word(draft.saved, word);
            draft.saved += 1;
            Source::Saved(draft.saved - 1)
        };
        draft.sources.insert(node, source);
        source
    }

    pub(super) fn save_word(&mut self, index: usize, word: Word) {
        self.has_too_many_words |= index >= MOST_SAVED;
        self.clif.store_in_vm(word, layout::SAVED_WORDS + index * layout::WORD_BYTES);
    }

    pub(super) fn finish_exits(&mut self) {
        let exit = self.clif.parameter(self.deoptimising, I64);
        self.clif.enter(self.deoptimising);
        let deoptimised = self.clif.call_helper(helpers::DEOPTIMISE, [self.frame, exit]);
        self.clif.ins().return_(&[deoptimised]);
    }

    pub(super) fn is_interrupted(&mut self) -> Word {
        let flag = self.clif.address(self.vm.heap.interrupts.as_ptr());
        self.clif.ins().uload8(I64, MEMORY, flag, 0)
    }

    pub(super) fn poll(&mut self, instruction: &Instruction) {
        let (slow, next) = (self.clif.block(true), self.clif.block(self.clif.is_cold()));
        let is_interrupted = self.is_interrupted();
        self.clif.branch(is_interrupted, slow, next);
        self.clif.enter(slow);
        let resume = resume_of(instruction);
        let snapshot = self.save_words(resume.state);
        let exit = self.new_exit(resume, snapshot);
        self.safe_point(helpers::POLL, exit, next);
        self.clif.enter(next);
    }
}
