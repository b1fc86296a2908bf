//! Checks several constant subscripts of one array at once.
//!
//! The first check in a block is made for the greatest of them, and the others go. To fail early is
//! safe: the interpreter goes on from there. This must follow hoisting, since the loads then no
//! longer depend on their guards.

use foldhash::HashMap;

use crate::native::ssa::{Condition, Graph, Node, Opcode, Replacements};

pub(super) fn run(graph: &mut Graph) {
    let mut replacements = Replacements::default();
    for block in 0..graph.blocks.len() {
        let mut joint_guards = HashMap::default();
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            let Some([index, size]) = constant_check(graph, node) else {
                graph.blocks[block].nodes.push(node);
                continue;
            };
            replacements.insert(node, index);
            // A copy, since the result of the original is not the greatest subscript.
            let copy = || graph.append(block, graph[node].clone());
            let joint = *joint_guards.entry(size).or_insert_with(copy);
            if graph.bits(index) > graph.bits(graph[joint].operands[0]) {
                graph[joint].operands[0] = index;
            }
        }
    }
    replacements.apply(graph);
}

/// The subscript and the size, if `node` checks a constant subscript.
fn constant_check(graph: &Graph, node: Node) -> Option<[Node; 2]> {
    match (graph[node].opcode, &graph[node].operands[..]) {
        (Opcode::Guard(Condition::BELOW, true), &[index, size]) if graph.bits(index)? >= 0 => {
            Some([index, size])
        }
        _ => None,
    }
}
