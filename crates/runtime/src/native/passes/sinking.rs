//! Leaves out the allocations that do not escape.
//!
//! By now, reading a part of a new object has been replaced by that part. If only frame states still
//! refer to the object, it is *sunk*: it is made only when the code deoptimises in one of them.
//!
//! A number has no identity, so its box can also be made later than the bytecode says. It is copied
//! down to the first uses that need it, unless that would take it into a loop.

use foldhash::HashMap;

use crate::native::cfg::{Cfg, Dominators};
use crate::native::ssa::{Block, Graph, Node, Opcode};

pub(super) fn run(graph: &mut Graph) {
    let cfg = graph.cfg();
    delay_boxes(graph, &cfg);

    let nodes = graph.blocks.iter().flat_map(|block| &block.nodes).copied();
    let (allocations, others): (Vec<_>, Vec<_>) =
        nodes.partition(|&node| is_allocation(graph, node));
    graph.sunk = allocations.into_iter().collect();
    let mut escaping: Vec<_> = others.into_iter().flat_map(|node| needs(graph, node)).collect();
    while let Some(node) = escaping.pop() {
        if graph.sunk.remove(&node) {
            escaping.extend(&graph[node].operands);
        }
    }
    let sunk = &graph.sunk;
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|node| !sunk.contains(node)));
}

fn is_allocation(graph: &Graph, node: Node) -> bool {
    matches!(graph[node].opcode, Opcode::Allocate(_) | Opcode::Box | Opcode::Exact(_))
}

/// The nodes that must really exist for an instruction to run.
fn needs(graph: &Graph, node: Node) -> Vec<Node> {
    let instruction = &graph[node];
    let state = instruction.resume.filter(|_| instruction.opcode.writes_state());
    let written = state.into_iter().flat_map(|resume| graph.states[resume.state].nodes());
    instruction.operands.iter().copied().chain(written).collect()
}

/// The boxes that an instruction needs. A phi needs each at the end of a predecessor.
fn needed_boxes(graph: &Graph, node: Node) -> Vec<Node> {
    let mut needed = match graph[node].opcode {
        Opcode::Phi => Vec::new(),
        Opcode::Jump => {
            let block = graph[node].block;
            let successor = graph.blocks[block].successors[0];
            let index = graph.edge_index(block, successor);
            graph.phis(successor).into_iter().map(|phi| graph[phi].operands[index]).collect()
        }
        _ => needs(graph, node),
    };
    needed.retain(|&it| graph[it].opcode == Opcode::Box);
    needed
}

fn delay_boxes(graph: &mut Graph, cfg: &Cfg) {
    let mut users: HashMap<Node, Vec<Block>> = HashMap::default();
    for &block in &cfg.order {
        for &node in &graph.blocks[block].nodes {
            needed_boxes(graph, node)
                .into_iter()
                .for_each(|it| users.entry(it).or_default().push(block));
        }
    }
    users.retain(|&boxed, blocks| {
        let home = graph[boxed].block;
        let is_outside = |block| cfg.innermost_loop(block).is_none_or(|it| it.body.contains(home));
        blocks.iter().all(|&block| block != home && is_outside(block))
    });
    if users.is_empty() {
        return;
    }
    let mut copies = Copies {
        of: users.into_keys().map(|it| (it, Vec::new())).collect(),
        dominators: cfg.dominators(),
    };
    cfg.order.iter().for_each(|&block| copies.place_in(graph, block));
}

/// The copies that have been made of each box that is being delayed.
struct Copies<'a> {
    of: HashMap<Node, Vec<Node>>,
    dominators: Dominators<'a>,
}

impl Copies<'_> {
    fn available(&self, graph: &Graph, boxed: Node, block: Block) -> Option<Node> {
        let mut copies = self.of.get(&boxed)?.iter().copied();
        copies.find(|&copy| self.dominators.dominates(graph[copy].block, block))
    }

    /// Once there is a copy, every later state has it too, which keeps it alive.
    fn place_in(&mut self, graph: &mut Graph, block: Block) {
        for node in graph.blocks[block].nodes.clone() {
            for boxed in needed_boxes(graph, node) {
                if self.of.contains_key(&boxed) && self.available(graph, boxed, block).is_none() {
                    let position = graph.blocks[block].nodes.iter().position(|&it| it == node);
                    let copy = graph.insert(block, position.unwrap_or(0), graph[boxed].clone());
                    self.of.entry(boxed).or_default().push(copy);
                }
            }
            self.rename(graph, node);
        }
    }

    fn rename(&self, graph: &mut Graph, node: Node) {
        let mut instruction = graph[node].clone();
        let block = instruction.block;
        let current = |graph: &Graph, it| self.available(graph, it, block).unwrap_or(it);
        match instruction.opcode {
            Opcode::Phi => return,
            Opcode::Jump => {
                let successor = graph.blocks[block].successors[0];
                let index = graph.edge_index(block, successor);
                for phi in graph.phis(successor) {
                    graph[phi].operands[index] = current(graph, graph[phi].operands[index]);
                }
            }
            _ => instruction.operands.iter_mut().for_each(|it| *it = current(graph, *it)),
        }
        if let Some(resume) = &mut instruction.resume
            && graph.states[resume.state].nodes().any(|it| current(graph, it) != it)
        {
            let mut state = graph.states[resume.state].clone();
            state.rename(|it| current(graph, it));
            resume.state = graph.new_state(state);
        }
        graph[node] = instruction;
    }
}
