//! Takes the safe point out of a loop that is sure to end soon, and that allocates nothing.
//!
//! Such a loop has a short body with no loop or call in it, and a counter that moves one way at each
//! turn. Either that counter's range is small, or it is a subscript at each turn. An
//! interrupt waits for the loop to end, as it does for a builtin such as `fill`.

use crate::native::cfg::{Cfg, Dominators, Loop};
use crate::native::ssa::{Condition, Graph, IntOp, Node, Opcode, Sorts};

/// In a longer body, a safe point is too small a part of each turn to matter.
const LONGEST_BODY: usize = 64;

pub(super) fn run(graph: &mut Graph) {
    let cfg = graph.cfg();
    let dominators = cfg.dominators();
    for found in &cfg.loops {
        let is_bounded = |&phi: &Node| is_bounded_counter(graph, &dominators, found, phi);
        if has_simple_body(graph, &cfg, found) && graph.phis(found.header).iter().any(is_bounded) {
            let mut nodes = std::mem::take(&mut graph.blocks[found.header].nodes);
            nodes.retain(|&node| graph[node].opcode != Opcode::Poll);
            graph.blocks[found.header].nodes = nodes;
        }
    }
}

fn nodes_in(graph: &Graph, found: &Loop) -> impl Iterator<Item = Node> {
    found.body.ones().flat_map(|block| graph.blocks[block].nodes.iter().copied())
}

fn has_simple_body(graph: &Graph, cfg: &Cfg, found: &Loop) -> bool {
    let is_inside =
        |other: &Loop| other.header != found.header && found.body.contains(other.header);
    found.is_natural
        && !cfg.loops.iter().any(is_inside)
        && nodes_in(graph, found).count() <= LONGEST_BODY
        && !nodes_in(graph, found).any(|node| may_allocate_or_call(graph, node))
}

fn may_allocate_or_call(graph: &Graph, node: Node) -> bool {
    let instruction = &graph[node];
    match instruction.opcode {
        Opcode::Box => instruction.r#type.sorts.intersects(Sorts::BOXED_NUMBER),
        Opcode::Allocate(_) | Opcode::Exact(_) | Opcode::Call(_) | Opcode::CallBuiltin { .. } => {
            true
        }
        other => other.calls_out(),
    }
}

fn is_bounded_counter(graph: &Graph, dominators: &Dominators, found: &Loop, phi: Node) -> bool {
    let &[entry, latch] = &graph.blocks[found.header].predecessors[..] else { return false };
    let next = graph.underlying(graph[phi].operands[1]);
    let range = graph[phi].r#type;
    if found.body.contains(entry) || !range.is(Sorts::FIXNUM) || !is_step_from(graph, next, phi) {
        return false;
    }
    let is_subscript = |node: Node| {
        matches!(
            graph[node].opcode,
            Opcode::Guard(Condition::BELOW, true) | Opcode::Assume(Condition::BELOW, true)
        ) && [phi, next].contains(&graph.underlying(graph[node].operands[0]))
            && dominators.dominates(graph[node].block, latch)
    };
    // A loop such as (loop for i from 0 to n) takes its counter a step beyond a small bound.
    let is_short = range.max.abs_diff(range.min) <= 2 * Condition::MOST_SMALL.bits().unsigned_abs();
    is_short || nodes_in(graph, found).any(is_subscript)
}

/// Whether `next` is `counter`, more or less a constant that is not zero.
fn is_step_from(graph: &Graph, next: Node, counter: Node) -> bool {
    let (Opcode::Int(op) | Opcode::Checked(op), &[from, step]) =
        (graph[next].opcode, &graph[next].operands[..])
    else {
        return false;
    };
    matches!(op, IntOp::Add | IntOp::Subtract)
        && graph.underlying(from) == counter
        && graph.bits(step).is_some_and(|bits| bits != 0)
}
