//! Expects a double that is boxed to fit in a value, where it always has.
//!
//! Such a double is finite, so one check does for two. Its box needs no allocation, and storing it
//! needs no barrier.

use crate::native::profile::Profile;
use crate::native::ssa::{Condition, Graph, Node, Opcode, Sorts};
use crate::value::Heap;

pub(super) fn run(graph: &mut Graph, heap: &Heap) {
    for block in 0..graph.blocks.len() {
        let mut kept: Vec<Node> = Vec::new();
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            if let Some(guard) = kept.pop_if(|guard| can_join(graph, heap, *guard, node)) {
                graph[node].resume = graph[guard].resume;
                graph[node].r#type = Sorts::SMALL_DOUBLE.into();
            }
            kept.push(node);
        }
        graph.blocks[block].nodes = kept;
    }
}

fn can_join(graph: &Graph, heap: &Heap, guard: Node, boxed: Node) -> bool {
    let profile = graph[guard].resume.and_then(|resume| Profile::at(heap, resume.cause));
    graph[guard].opcode == Opcode::Guard(Condition::Finite, true)
        && graph.unboxed(boxed) == Some(graph[guard].operands[0])
        && graph[boxed].r#type.is(Sorts::DOUBLE)
        && profile.is_some_and(|profile| profile.result == Sorts::SMALL_DOUBLE)
}
