//! Type propagation.
//!
//! A loop's phi starts with the type of what enters the loop, and grows until it holds all that
//! comes round. A bound that moves at all goes to its limit, so that takes only a few rounds. One
//! more round, with no such widening, then wins back the bounds that the loop's own test keeps.

use crate::native::cfg::Cfg;
use crate::native::ssa::{Graph, Node, Opcode, Type};

#[derive(Clone, Copy, PartialEq)]
enum Round {
    First,
    Widening,
    Narrowing,
}

pub(super) fn run(graph: &mut Graph) {
    let cfg = graph.cfg();
    propagate(graph, &cfg, Round::First);
    if !cfg.loops.is_empty() {
        while propagate(graph, &cfg, Round::Widening) {}
        propagate(graph, &cfg, Round::Narrowing);
    }
}

/// Says whether the type of any loop's phi has changed.
fn propagate(graph: &mut Graph, cfg: &Cfg, round: Round) -> bool {
    let mut has_changed = false;
    for &block in &cfg.order {
        let is_header = cfg.loop_at(block).is_some();
        for index in 0..graph.blocks[block].nodes.len() {
            let node = graph.blocks[block].nodes[index];
            let (old, mut new) = (graph[node].r#type, graph.infer(&graph[node]));
            if is_header && graph[node].opcode == Opcode::Phi {
                new = match round {
                    Round::First => entering_type(graph, cfg, node),
                    Round::Widening => widened(old, old.union(new)),
                    Round::Narrowing => new,
                };
                has_changed |= new != old;
            }
            graph[node].r#type = new;
        }
    }
    has_changed
}

fn entering_type(graph: &Graph, cfg: &Cfg, phi: Node) -> Type {
    let block = graph[phi].block;
    let edges = graph.blocks[block].predecessors.iter().zip(&graph[phi].operands);
    let entering = edges.filter(|&(&from, _)| !cfg.goes_back(from, block));
    entering.map(|(_, &operand)| graph[operand].r#type).fold(Type::EMPTY, Type::union)
}

fn widened(old: Type, new: Type) -> Type {
    if old.min > old.max {
        return new;
    }
    let min = if new.min < old.min { i64::MIN } else { old.min };
    Type::new(new.sorts, min, if new.max > old.max { i64::MAX } else { old.max })
}
