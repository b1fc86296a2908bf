//! Keeps floats and 64-bit integers raw where paths meet.
//!
//! A phi that takes a box, and whose values are all of one format, becomes a phi of raw numbers.
//! The old node becomes the box of that. Each use then unboxes a box, which folds away.

use crate::native::ssa::{Block, Graph, Instruction, Node, Opcode, Operands, Sorts};

pub(super) fn run(graph: &mut Graph) {
    let order = graph.cfg().order;
    // A phi that has become a box may be an operand of another.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &order {
            for phi in graph.phis(block) {
                if let Some(format) = raw_format(graph, phi) {
                    unbox(graph, block, phi, format);
                    has_changed = true;
                }
            }
        }
    }
}

fn raw_format(graph: &Graph, phi: Node) -> Option<Sorts> {
    let Instruction { operands, r#type: own, .. } = &graph[phi];
    if !operands.iter().any(|&operand| graph.unboxed(graph.underlying(operand)).is_some()) {
        None
    } else if own.is(Sorts::SINGLE) {
        Some(Sorts::RAW_SINGLE)
    } else if own.is(Sorts::DOUBLE) {
        Some(Sorts::RAW_DOUBLE)
    } else {
        (own.is(Sorts::NARROW) && own.min >= 0).then_some(Sorts::RAW_INTEGER)
    }
}

fn unbox(graph: &mut Graph, block: Block, phi: Node, format: Sorts) {
    let opcode = if format == Sorts::RAW_INTEGER { Opcode::LowBits } else { Opcode::ToFloat };
    let edges =
        graph.blocks[block].predecessors.clone().into_iter().zip(graph[phi].operands.clone());
    let raw: Operands = edges
        .map(|(from, operand)| {
            graph.insert_before_end(from, Instruction::new(opcode, &[operand], format))
        })
        .collect();
    let raw_phi = graph.insert(block, 0, Instruction::new(Opcode::Phi, &raw, format));

    graph.blocks[block].nodes.retain(|&node| node != phi);
    let position = graph.phis(block).len();
    graph.blocks[block].nodes.insert(position, phi);
    let boxed = &mut graph[phi];
    boxed.opcode = Opcode::Box;
    boxed.operands = [raw_phi][..].into();
    boxed.r#type.sorts = boxed.r#type.sorts.with_all_doubles();
}
