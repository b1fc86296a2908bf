//! The SSA form that the optimiser works on.
//!
//! A graph is basic blocks of instructions, and a [`Node`] names an instruction and its result.
//! Results are Lisp values, or else raw integers, addresses and floats.
//!
//! An instruction that is safe only because of a check says so through its operands: a guard gives
//! back the value that it has checked, and so does the `Assume` at the start of each arm of a branch.
//! So an instruction may go anywhere that its operands are ready and its memory is unchanged.

mod effects;
mod folding;
mod listing;
mod opcodes;
mod types;
mod typing;

use std::ops::{Index, IndexMut};

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use smallvec::SmallVec;

pub(super) use self::effects::{Extent, Field, Memory, Mobility, Width};
pub(super) use self::opcodes::{
    CONS_TAG, Callout, Condition, FloatOp, IntOp, Opcode, Reason, TagBits,
};
pub(super) use self::types::{Sorts, Type};
use super::Point;
use super::cfg::{Cfg, Successors};
use crate::value::bytecode::Op;
use crate::value::{Heap, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node(u32);

pub(super) type Block = usize;
pub(super) const ENTRY: Block = 0;
/// The number of a [`FrameState`].
pub(super) type StateId = usize;
pub(super) type Operands = SmallVec<[Node; 3]>;

#[derive(Clone)]
pub(super) struct Instruction {
    pub opcode: Opcode,
    pub operands: Operands,
    pub r#type: Type,
    /// How the interpreter would go on from here, if it may have to.
    pub resume: Option<Resume>,
    pub block: Block,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Resume {
    pub state: StateId,
    /// The bytecode instruction that this comes from.
    pub cause: Point,
    pub reason: Reason,
}

/// What the VM's frames hold at an instruction of the bytecode.
#[derive(Clone)]
pub(super) struct FrameState {
    /// Slots are counted from the unit's own frame. An inlined call's lie where its frame would.
    pub slots: Vec<(usize, Node)>,
    pub values: Values<Node>,
    /// The first slot of the innermost frame, and its instruction.
    pub base: usize,
    pub op: *const Op,
}

/// The values of the last form.
#[derive(Clone, PartialEq)]
pub(super) enum Values<Item> {
    /// The VM has them, or else nothing will ask.
    InVm,
    One,
    Several(Vec<Item>),
}

impl FrameState {
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let values = if let Values::Several(values) = &self.values { &values[..] } else { &[] };
        self.slots.iter().map(|&(_, node)| node).chain(values.iter().copied())
    }

    pub fn rename(&mut self, rename: impl Fn(Node) -> Node) {
        self.slots.iter_mut().for_each(|(_, node)| *node = rename(*node));
        if let Values::Several(values) = &mut self.values {
            values.iter_mut().for_each(|node| *node = rename(*node));
        }
    }
}

#[derive(Default)]
pub(super) struct BasicBlock {
    /// Its phis come first, and the instruction that ends it last.
    pub nodes: Vec<Node>,
    /// In the order of each phi's operands. If there are several, each ends in a plain jump.
    pub predecessors: Vec<Block>,
    pub successors: Successors,
    pub is_cold: bool,
}

#[derive(Default)]
pub(super) struct Graph {
    instructions: Vec<Instruction>,
    pub blocks: Vec<BasicBlock>,
    pub states: Vec<FrameState>,
    floating: HashMap<(Opcode, Sorts), Node>,
    /// The allocations that are made only if the code deoptimises. They are in no block.
    pub sunk: foldhash::HashSet<Node>,
}

impl Index<Node> for Graph {
    type Output = Instruction;

    fn index(&self, node: Node) -> &Instruction {
        &self.instructions[node.index()]
    }
}

impl IndexMut<Node> for Graph {
    fn index_mut(&mut self, node: Node) -> &mut Instruction {
        &mut self.instructions[node.index()]
    }
}

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Instruction {
    pub fn new(opcode: Opcode, operands: &[Node], r#type: impl Into<Type>) -> Instruction {
        let r#type = r#type.into();
        Instruction { opcode, operands: operands.into(), r#type, resume: None, block: ENTRY }
    }

    /// The operand that a guard or an assumption gives back: an extra one, or else its first.
    pub fn checked_operand(&self) -> Option<Node> {
        let (Opcode::Guard(condition, _) | Opcode::Assume(condition, _)) = self.opcode else {
            return None;
        };
        self.operands.get(condition.arity()).or(self.operands.first()).copied()
    }
}

/// The nodes that a pass has found other nodes to stand for.
#[derive(Default)]
pub(super) struct Replacements(HashMap<Node, Node>);

impl Replacements {
    pub fn insert(&mut self, old: Node, new: Node) {
        self.0.insert(old, new);
    }

    pub fn resolve(&self, mut node: Node) -> Node {
        while let Some(&new) = self.0.get(&node) {
            node = new;
        }
        node
    }

    /// Makes the replacements all over the graph.
    pub fn apply(&self, graph: &mut Graph) {
        if self.0.is_empty() {
            return;
        }
        let operands = graph.instructions.iter_mut().flat_map(|it| &mut it.operands);
        operands.for_each(|operand| *operand = self.resolve(*operand));
        graph.states.iter_mut().for_each(|state| state.rename(|node| self.resolve(node)));
        graph.blocks.iter_mut().for_each(|it| it.nodes.retain(|node| !self.0.contains_key(node)));
    }
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.instructions.len()
    }

    pub fn cfg(&self) -> Cfg {
        Cfg::new(self.blocks.len(), ENTRY, |block| self.blocks[block].successors.clone())
    }

    pub fn new_block(&mut self, is_cold: bool) -> Block {
        self.blocks.push(BasicBlock { is_cold, ..BasicBlock::default() });
        self.blocks.len() - 1
    }

    pub fn new_state(&mut self, state: FrameState) -> StateId {
        self.states.push(state);
        self.states.len() - 1
    }

    fn new_node(&mut self, mut instruction: Instruction) -> Node {
        instruction.r#type = self.infer(&instruction);
        self.instructions.push(instruction);
        Node(self.instructions.len() as u32 - 1)
    }

    pub fn insert(&mut self, block: Block, position: usize, instruction: Instruction) -> Node {
        let node = self.new_node(Instruction { block, ..instruction });
        self.blocks[block].nodes.insert(position, node);
        node
    }

    pub fn append(&mut self, block: Block, instruction: Instruction) -> Node {
        self.insert(block, self.blocks[block].nodes.len(), instruction)
    }

    /// Adds an instruction to a block that has been ended.
    pub fn insert_before_end(&mut self, block: Block, instruction: Instruction) -> Node {
        self.insert(block, self.blocks[block].nodes.len() - 1, instruction)
    }

    pub fn add_edge(&mut self, from: Block, to: Block) {
        self.blocks[from].successors.push(to);
        self.blocks[to].predecessors.push(from);
    }

    pub fn remove_edge(&mut self, from: Block, to: Block) {
        let index = self.edge_index(from, to);
        self.blocks[from].successors.retain(|successor| *successor != to);
        self.blocks[to].predecessors.remove(index);
        for phi in self.phis(to) {
            self[phi].operands.remove(index);
        }
    }

    /// Which operand of the phis of `to` comes from `from`.
    pub fn edge_index(&self, from: Block, to: Block) -> usize {
        self.blocks[to].predecessors.iter().position(|&it| it == from).expect("there is an edge")
    }

    pub fn phis(&self, block: Block) -> SmallVec<[Node; 8]> {
        let nodes = self.blocks[block].nodes.iter().copied();
        nodes.take_while(|&node| self[node].opcode == Opcode::Phi).collect()
    }

    /// All that the instructions of these blocks may write.
    pub fn writes_in(&self, blocks: &FixedBitSet) -> Vec<Extent> {
        let mut writes = Vec::new();
        for &node in blocks.ones().flat_map(|block| &self.blocks[block].nodes) {
            let written = self[node].opcode.effects().writes;
            if written != Extent::Nothing && !writes.contains(&written) {
                writes.push(written);
            }
        }
        writes
    }

    /// A node that is in no block, since it is as cheap to make again wherever it is used.
    pub fn floating(&mut self, opcode: Opcode, r#type: impl Into<Type>) -> Node {
        let r#type = r#type.into();
        if let Some(&node) = self.floating.get(&(opcode, r#type.sorts)) {
            return node;
        }
        let node = self.new_node(Instruction::new(opcode, &[], r#type));
        self.floating.insert((opcode, r#type.sorts), node);
        node
    }

    pub fn constant(&mut self, sorts: Sorts, bits: i64) -> Node {
        self.floating(Opcode::Constant(bits), Type::new(sorts, bits, bits))
    }

    pub fn constant_value(&mut self, heap: &Heap, value: Value) -> Node {
        self.constant(Sorts::of(heap, value), value.bits())
    }

    /// The node whose value this one has, however many checks that has been through.
    pub fn underlying(&self, mut node: Node) -> Node {
        while let Some(checked) = self[node].checked_operand() {
            node = checked;
        }
        node
    }

    /// The word of a constant.
    pub fn bits(&self, node: Node) -> Option<i64> {
        match self[node].opcode {
            Opcode::Constant(bits) | Opcode::Opaque(bits) | Opcode::Link(bits) => Some(bits),
            _ => None,
        }
    }

    /// The Lisp value of a constant.
    pub fn value(&self, node: Node) -> Option<Value> {
        self.bits(node).filter(|_| self[node].r#type.is_tagged()).map(Value::from_bits)
    }
}
