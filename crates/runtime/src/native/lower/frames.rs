//! What the VM's frames hold at each instruction.
//!
//! A call needs every live value in the frames. One that is there already is not written again, and
//! after the call it is fetched from there, which is cheaper than keeping it on the machine's stack
//! too. This is a forward analysis: where paths meet, a slot is known only if it is on all of them.

use crate::native::cfg::Cfg;
use crate::native::ssa::{ENTRY, Graph, Node, Opcode};

#[derive(Clone, Copy, PartialEq)]
struct Occupant {
    slot: usize,
    node: Node,
    /// On some path, a call that is not rare has been made since the node was computed.
    has_crossed_call: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct FrameContents(Vec<Occupant>);

impl FrameContents {
    /// For each block that can be reached.
    pub fn at_starts(graph: &Graph, cfg: &Cfg) -> Vec<Option<FrameContents>> {
        let mut starts = vec![None; graph.blocks.len()];
        starts[ENTRY] = Some(FrameContents::default());
        let mut must_repeat = true;
        while std::mem::take(&mut must_repeat) {
            for &block in &cfg.order {
                let mut contents: FrameContents = starts[block].clone().unwrap_or_default();
                graph.blocks[block].nodes.iter().for_each(|&node| contents.follow(graph, node));
                for &successor in &graph.blocks[block].successors {
                    let met =
                        starts[successor].as_ref().map_or(contents.clone(), |it| contents.meet(it));
                    must_repeat |=
                        cfg.goes_back(block, successor) && starts[successor].as_ref() != Some(&met);
                    starts[successor] = Some(met);
                }
            }
        }
        starts
    }

    fn meet(&self, other: &FrameContents) -> FrameContents {
        let shared = other.0.iter().filter_map(|it| {
            let own = self.occupant(it.slot).filter(|own| own.node == it.node)?;
            Some(Occupant { has_crossed_call: it.has_crossed_call || own.has_crossed_call, ..own })
        });
        FrameContents(shared.collect())
    }

    fn occupant(&self, slot: usize) -> Option<Occupant> {
        self.0.iter().copied().find(|it| it.slot == slot)
    }

    /// `node` must be an underlying one, here and below.
    pub fn holds(&self, slot: usize, node: Node) -> bool {
        self.occupant(slot).is_some_and(|it| it.node == node)
    }

    pub fn slot_of(&self, node: Node) -> Option<usize> {
        self.0.iter().find(|it| it.node == node).map(|it| it.slot)
    }

    /// A slot that has the node, if it is better fetched than kept.
    pub fn slot_since_call(&self, node: Node) -> Option<usize> {
        self.0.iter().find(|it| it.node == node && it.has_crossed_call).map(|it| it.slot)
    }

    fn put(&mut self, slot: usize, node: Node) {
        if !self.holds(slot, node) {
            let has_crossed_call = self.slot_since_call(node).is_some();
            self.0.retain(|it| it.slot != slot);
            self.0.push(Occupant { slot, node, has_crossed_call });
        }
    }

    /// Takes account of an instruction.
    pub fn follow(&mut self, graph: &Graph, node: Node) {
        let instruction = &graph[node];
        let state = instruction.resume.into_iter().flat_map(|it| &graph.states[it.state].slots);
        let slots = state.map(|&(slot, node)| (slot, graph.underlying(node)));
        match instruction.opcode {
            Opcode::Slot(slot) => self.put(slot, node),
            // Only a call that takes over the frame writes its first slot.
            Opcode::Land => self.0.retain(|it| it.slot == 0),
            Opcode::Spill => slots.for_each(|(slot, node)| self.put(slot, node)),
            // It writes its state only if it collects.
            Opcode::Poll => {
                slots.for_each(|(slot, node)| {
                    self.0.retain(|it| it.slot != slot || it.node == node)
                });
            }
            Opcode::Run(_, callout) | Opcode::Enter(callout) => {
                let is_link = |node: Node| matches!(graph[node].opcode, Opcode::Link(_));
                let kept: Vec<_> =
                    slots.filter(|&(slot, node)| slot < callout.window && !is_link(node)).collect();
                kept.iter().for_each(|&(slot, node)| self.put(slot, node));
                self.0.retain(|it| it.slot == 0 || kept.contains(&(it.slot, it.node)));
                let is_rare = graph.blocks[instruction.block].is_cold;
                self.0.iter_mut().for_each(|it| it.has_crossed_call |= !is_rare);
            }
            _ => {}
        }
    }
}
