//! Removes what building or folding has left behind: blocks that cannot be reached, phis that have
//! only one value, and jumps that join nothing.

use crate::native::ssa::{Block, Graph, Node, Opcode, Replacements};

pub(super) fn run(graph: &mut Graph) {
    let cfg = graph.cfg();
    for block in (0..graph.blocks.len()).filter(|&block| cfg.rank(block).is_none()) {
        while let Some(&successor) = graph.blocks[block].successors.last() {
            graph.remove_edge(block, successor);
        }
        graph.blocks[block].nodes.clear();
    }
    remove_trivial_phis(graph, &cfg.order);
    for &block in &cfg.order {
        // A loop that never comes round needs no safe point.
        if graph.blocks[block].predecessors.len() == 1 {
            let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
            nodes.retain(|&node| graph[node].opcode != Opcode::Poll);
            graph.blocks[block].nodes = nodes;
        }
    }
    cfg.order.iter().for_each(|&block| absorb_successors(graph, block));
}

/// Removing one phi may leave another with only one value.
fn remove_trivial_phis(graph: &mut Graph, order: &[Block]) {
    let mut phis: Vec<_> = order.iter().flat_map(|&block| graph.phis(block)).collect();
    let mut replacements = Replacements::default();
    loop {
        let count = phis.len();
        phis.retain(|&phi| {
            let only = only_value(graph, &replacements, phi);
            only.inspect(|&value| replacements.insert(phi, value)).is_none()
        });
        if phis.len() == count {
            return replacements.apply(graph);
        }
    }
}

/// The one node that a phi takes, apart from itself.
fn only_value(graph: &Graph, replacements: &Replacements, phi: Node) -> Option<Node> {
    let is_itself = |node| replacements.resolve(graph.underlying(node)) == phi;
    let operands = graph[phi].operands.iter().map(|&operand| replacements.resolve(operand));
    let mut others = operands.filter(|&operand| !is_itself(operand));
    let first = others.next()?;
    others.all(|other| other == first).then_some(first)
}

fn absorb_successors(graph: &mut Graph, block: Block) {
    while let [next] = graph.blocks[block].successors[..]
        && graph.blocks[next].predecessors.len() == 1
    {
        let absorbed = std::mem::take(&mut graph.blocks[next]);
        absorbed.nodes.iter().for_each(|&node| graph[node].block = block);
        for &successor in &absorbed.successors {
            let index = graph.edge_index(next, successor);
            graph.blocks[successor].predecessors[index] = block;
        }
        let is_arm = graph.blocks[block].nodes.len() <= 2;
        let contents = &mut graph.blocks[block];
        contents.nodes.pop();
        contents.nodes.extend(absorbed.nodes);
        contents.successors = absorbed.successors;
        // An arm of a branch that only leads to cold code is cold.
        contents.is_cold |= absorbed.is_cold && is_arm;
    }
}
