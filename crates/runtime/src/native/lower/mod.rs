//! From SSA form to Cranelift's, which allocates registers and makes the machine code.
//!
//! Most instructions become one or two of Cranelift's. Constants are made again at each use, and so
//! is a value that a call has left in the frames (`frames`). A side exit saves its words out of line.

mod calls;
mod clif;
mod conditions;
mod exits;
mod frames;
mod memory;
mod numbers;

use std::rc::Rc;

use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{self, Function, InstBuilder};
use cranelift_codegen::isa::CallConv;
use foldhash::HashMap;

pub(super) use self::clif::{Clif, Word, signature};
use self::frames::FrameContents;
use super::build::Built;
use super::deoptimise::{SideExit, Snapshot};
use super::machine::Machine;
use super::ssa::{Block, ENTRY, Graph, Instruction, Node, Opcode, Resume, Sorts, StateId};
use super::{DEOPTIMISED, Point, layout};
use crate::vm::Vm;

type Label = ir::Block;

struct Lowerer<'a, 'f> {
    vm: &'a Vm,
    graph: &'a Graph,
    machine: &'a Machine,
    unit: Point,
    clif: Clif<'f>,
    /// The address of the unit's own frame.
    frame: Word,
    /// Where each block begins.
    labels: Vec<Option<Label>>,
    /// By the number of each node.
    words: Vec<Option<Word>>,
    overflows: HashMap<Node, Word>,
    /// The loads of `Slot` that nothing has used yet.
    unused_loads: HashMap<Node, Word>,

    contents: FrameContents,
    /// What this block has fetched from the frames since its last call.
    fetched: HashMap<Node, Word>,

    #[expect(clippy::vec_box)]
    exits: Vec<Box<SideExit>>,
    exit_labels: HashMap<Resume, Label>,
    /// For each state: the code that saves its words, which takes the exit's address.
    savers: HashMap<StateId, (Label, Rc<Snapshot>)>,
    /// The code that calls `deoptimise`, and the code that only returns `DEOPTIMISED`.
    deoptimising: Label,
    giving_up: Label,
    has_too_many_words: bool,
}

/// `None` if a state has more words than can be saved.
#[expect(clippy::vec_box)]
pub(super) fn lower(
    vm: &Vm,
    machine: &Machine,
    built: &Built,
    unit: Point,
) -> Option<(Function, Vec<Box<SideExit>>)> {
    let (graph, cfg) = (&built.graph, built.graph.cfg());
    let mut function = Function::new();
    function.signature = signature(CallConv::Tail, 1, 1);
    let (mut clif, given) = Clif::new(&mut function, machine.c_convention());
    let [deoptimising, giving_up] = [true; 2].map(|is_cold| clif.block(is_cold));
    let mut lowerer = Lowerer {
        vm,
        graph,
        machine,
        unit,
        clif,
        frame: given[0],
        labels: vec![None; graph.blocks.len()],
        words: vec![None; graph.node_count()],
        overflows: HashMap::default(),
        unused_loads: HashMap::default(),
        contents: FrameContents::default(),
        fetched: HashMap::default(),
        exits: Vec::new(),
        exit_labels: HashMap::default(),
        savers: HashMap::default(),
        deoptimising,
        giving_up,
        has_too_many_words: false,
    };
    cfg.order.iter().for_each(|&block| lowerer.declare(block));
    lowerer.prologue(built.extent);
    let mut contents = FrameContents::at_starts(graph, &cfg);
    for &block in &cfg.order {
        lowerer.contents = contents[block].take().unwrap_or_default();
        lowerer.block(block);
    }
    lowerer.finish();
    let Lowerer { exits, has_too_many_words, .. } = lowerer;
    (!has_too_many_words).then_some((function, exits))
}

fn machine_type(sorts: Sorts) -> ir::Type {
    match sorts {
        Sorts::RAW_SINGLE => F32,
        Sorts::RAW_DOUBLE => F64,
        _ => I64,
    }
}

impl Lowerer<'_, '_> {
    fn declare(&mut self, block: Block) {
        let label = self.clif.block(self.graph.blocks[block].is_cold && block != ENTRY);
        self.labels[block] = Some(label);
        for phi in self.graph.phis(block) {
            let r#type = machine_type(self.graph[phi].r#type.sorts);
            self.words[phi.index()] = Some(self.clif.parameter(label, r#type));
        }
    }

    fn label(&self, block: Block) -> Label {
        self.labels[block].expect("each block that can be reached has been declared")
    }

    fn block(&mut self, block: Block) {
        self.clif.enter(self.label(block));
        self.fetched.clear();
        let graph = self.graph;
        for &node in &graph.blocks[block].nodes {
            if let Some(word) = self.instruction(node) {
                self.words[node.index()] = Some(word);
            }
            self.contents.follow(graph, node);
            if graph[node].opcode.calls_out() {
                self.fetched.clear();
            }
        }
    }

    /// Returns its word, if it has one of its own.
    fn instruction(&mut self, node: Node) -> Option<Word> {
        let instruction = &self.graph[node];
        let Instruction { opcode, operands, .. } = instruction;
        match *opcode {
            Opcode::Phi | Opcode::Assume(..) | Opcode::Land => {}
            Opcode::Slot(slot) => {
                let word = self.clif.load(self.frame, slot * layout::WORD_BYTES);
                self.unused_loads.insert(node, word);
                return Some(word);
            }
            Opcode::Guard(condition, holds) => self.guard(instruction, condition, holds),
            Opcode::Load(field) => return Some(self.load(operands[0], field)),
            Opcode::Store(field) => self.store(operands[0], field, operands[1]),
            Opcode::Address => return Some(self.address(operands[0])),
            Opcode::Element { bytes } => {
                return Some(self.element(operands[0], operands[1], bytes));
            }
            Opcode::Allocate(tag) => return Some(self.new_object(tag, operands)),
            Opcode::Probe => return Some(self.probe(operands[0], operands[1])),
            Opcode::SetValues => self.set_values(operands),
            Opcode::Call(helper) => {
                return Some(self.call_leaf(instruction, helper.address.expose_provenance()));
            }
            Opcode::CallBuiltin { entry, .. } => return Some(self.call_leaf(instruction, entry)),
            Opcode::Run(_, callout) | Opcode::Enter(callout) => {
                return Some(self.call_out(instruction, callout));
            }
            Opcode::Spill => self.write_state(instruction),
            Opcode::Poll => self.poll(instruction),
            Opcode::Jump
            | Opcode::Branch(_)
            | Opcode::Return
            | Opcode::Leave
            | Opcode::Transfer => self.end_block(instruction),
            _ => return Some(self.arithmetic(node)),
        }
        None
    }

    fn end_block(&mut self, instruction: &Instruction) {
        let successors = &self.graph.blocks[instruction.block].successors;
        match instruction.opcode {
            Opcode::Jump => {
                let index = self.graph.edge_index(instruction.block, successors[0]);
                let phis = self.graph.phis(successors[0]).into_iter();
                let words: Vec<_> =
                    phis.map(|phi| self.word(self.graph[phi].operands[index])).collect();
                self.clif.jump(self.label(successors[0]), &words);
            }
            Opcode::Branch(condition) => {
                let [yes, no] = [successors[0], successors[1]].map(|block| self.label(block));
                self.branch(condition, &instruction.operands, yes, no);
            }
            Opcode::Return => {
                let result = self.word(instruction.operands[0]);
                self.clif.ins().return_(&[result]);
            }
            Opcode::Transfer => self.transfer(instruction),
            _ => {
                let exit = self.side_exit(instruction);
                self.clif.jump(exit, &[]);
            }
        }
    }

    /// A node's value in a machine register. What this fetches is kept for the rest of the block,
    /// so it must not be asked for on a side path.
    fn word(&mut self, node: Node) -> Word {
        let node = self.graph.underlying(node);
        let Instruction { opcode, r#type, .. } = self.graph[node];
        match (opcode, self.graph.bits(node)) {
            (_, Some(bits)) if r#type.sorts == Sorts::RAW_SINGLE => {
                self.clif.ins().f32const(f32::from_bits(bits as u32))
            }
            (_, Some(bits)) if r#type.sorts == Sorts::RAW_DOUBLE => {
                self.clif.ins().f64const(f64::from_bits(bits as u64))
            }
            (_, Some(bits)) => self.clif.int(bits),
            (Opcode::Vm, _) => self.clif.vm(),
            (Opcode::FrameAddress(0), _) => self.frame,
            (Opcode::FrameAddress(slot), _) => self.frame_address(slot),
            _ if let Some(&word) = self.fetched.get(&node) => word,
            _ if let Some(slot) = self.contents.slot_since_call(node) => {
                let word = self.clif.load(self.frame, slot * layout::WORD_BYTES);
                self.fetched.insert(node, word);
                word
            }
            _ => self.own_word(node),
        }
    }

    /// The word that an instruction gave when it ran.
    fn own_word(&mut self, node: Node) -> Word {
        self.unused_loads.remove(&node);
        self.words[node.index()].expect("an instruction comes before its uses")
    }

    fn words(&mut self, nodes: &[Node]) -> Vec<Word> {
        nodes.iter().map(|&node| self.word(node)).collect()
    }

    fn frame_address(&mut self, slot: usize) -> Word {
        self.clif.ins().iadd_imm_s(self.frame, (slot * layout::WORD_BYTES) as i64)
    }

    fn finish(&mut self) {
        self.finish_exits();
        self.clif.enter(self.giving_up);
        let deoptimised = self.clif.int(DEOPTIMISED.bits());
        self.clif.ins().return_(&[deoptimised]);
        // Cranelift keeps every load, used or not.
        let function = &mut self.clif.cursor.func;
        for &word in self.unused_loads.values() {
            let load = function.dfg.value_def(word).unwrap_inst();
            function.layout.remove_inst(load);
        }
    }
}
