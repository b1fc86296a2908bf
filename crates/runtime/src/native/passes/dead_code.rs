//! Removes the instructions whose results nothing uses, and the checks of floats that a later check
//! covers.

use fixedbitset::FixedBitSet;

use crate::native::ssa::{Block, Condition, FloatOp, Graph, Instruction, Mobility, Node, Opcode};

pub(super) fn run(graph: &mut Graph) {
    (0..graph.blocks.len()).for_each(|block| remove_covered_checks(graph, block));

    let nodes = graph.blocks.iter().flat_map(|block| &block.nodes).copied();
    let is_needed = |&node: &Node| graph[node].opcode.effects().mobility == Mobility::Fixed;
    let mut pending: Vec<_> = nodes.filter(is_needed).collect();
    let mut live = FixedBitSet::with_capacity(graph.node_count());
    let mut live_states = FixedBitSet::with_capacity(graph.states.len());
    while let Some(node) = pending.pop() {
        if live.put(node.index()) {
            continue;
        }
        pending.extend(&graph[node].operands);
        if let Some(resume) = graph[node].resume.filter(|resume| !live_states.put(resume.state)) {
            pending.extend(graph.states[resume.state].nodes());
        }
    }
    graph
        .blocks
        .iter_mut()
        .for_each(|block| block.nodes.retain(|node| live.contains(node.index())));
}

/// An infinity or a NaN makes every sum and product of it one too. So of a row of checks that all
/// resume in one state, only those of the final results are needed.
fn remove_covered_checks(graph: &mut Graph, block: Block) {
    let (mut covered, mut state) = (Vec::new(), None);
    let mut kept = Vec::new();
    for node in std::mem::take(&mut graph.blocks[block].nodes).into_iter().rev() {
        let Instruction { opcode, operands, resume, .. } = &graph[node];
        if let Some(resume) = resume.filter(|resume| Some(resume.state) != state) {
            covered.clear();
            state = Some(resume.state);
        }
        match opcode {
            Opcode::Guard(Condition::Finite, _) if covered.contains(&operands[0]) => continue,
            Opcode::Guard(Condition::Finite, _) => covered.push(operands[0]),
            Opcode::Float(op) if covered.contains(&node) => {
                // A finite number divided by an infinity is zero.
                let count = if *op == FloatOp::Divide { 1 } else { operands.len() };
                covered.extend(&operands[..count]);
            }
            _ => {}
        }
        kept.push(node);
    }
    kept.reverse();
    graph.blocks[block].nodes = kept;
}
