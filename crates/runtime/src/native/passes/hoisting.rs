//! Moves out of each loop what does not change in it, from the innermost loop outwards.
//!
//! A guard moves too, and then resumes at the loop's header. That is speculation, since the loop
//! might never have reached it. If such a guard fails, its instruction is pinned, and the next
//! compilation leaves it where it was. Unlike peeling a loop's first turn, this copies no code, and
//! reaches into both arms of a conditional and through any depth of loops.
//!
//! A guard of a variable that the loop keeps at the right type is replaced by a guard of its first
//! value. And in a loop that makes calls, what does not change is written to the frames beforehand.

use foldhash::HashSet;

use crate::native::cfg::{Cfg, Loop};
use crate::native::profile::Profile;
use crate::native::ssa::{
    Block, Condition, Extent, Graph, Instruction, Mobility, Node, Opcode, Reason, Resume, Sorts,
    StateId, Type,
};
use crate::value::Heap;

struct Hoister<'a> {
    graph: &'a mut Graph,
    heap: &'a Heap,
    found: &'a Loop,
    /// The one block from which the loop is entered. Its edge is the header's first.
    preheader: Block,
    poll: Resume,
    /// The state of the loop's safe point, on the first turn.
    entry_state: StateId,
    writes: Vec<Extent>,
}

pub(super) fn run(graph: &mut Graph, heap: &Heap) {
    let cfg = graph.cfg();
    for found in cfg.loops.iter().filter(|found| found.is_natural) {
        if let Some(mut hoister) = Hoister::new(graph, heap, found) {
            hoister.hoist(&cfg);
        }
    }
}

impl<'a> Hoister<'a> {
    fn new(graph: &'a mut Graph, heap: &'a Heap, found: &'a Loop) -> Option<Hoister<'a>> {
        let header = &graph.blocks[found.header];
        let (&preheader, others) = header.predecessors.split_first()?;
        if found.body.contains(preheader) || !others.iter().all(|&it| found.body.contains(it)) {
            return None;
        }
        let phis = graph.phis(found.header);
        let poll =
            Some(&graph[header.nodes[phis.len()]]).filter(|it| it.opcode == Opcode::Poll)?.resume?;
        let mut state = graph.states[poll.state].clone();
        state.rename(|node| if phis.contains(&node) { graph[node].operands[0] } else { node });
        let (entry_state, writes) = (graph.new_state(state), graph.writes_in(&found.body));
        Some(Hoister { graph, heap, found, preheader, poll, entry_state, writes })
    }

    fn hoist(&mut self, cfg: &Cfg) {
        let mut makes_calls = false;
        for &block in cfg.order.iter().filter(|&&block| self.found.body.contains(block)) {
            if self.graph.blocks[block].is_cold {
                continue;
            }
            let mut nodes = std::mem::take(&mut self.graph.blocks[block].nodes);
            makes_calls |= nodes.iter().any(|&node| self.graph[node].opcode.calls_out());
            nodes.retain(|&node| !self.try_to_move(node));
            self.graph.blocks[block].nodes = nodes;
        }
        if makes_calls {
            self.spill_invariants();
        }
    }

    fn is_invariant(&self, node: Node) -> bool {
        !self.found.body.contains(self.graph[node].block)
    }

    /// Moves the instruction to the preheader if it can go there, and says whether it has.
    fn try_to_move(&mut self, node: Node) -> bool {
        let Instruction { opcode, resume, .. } = self.graph[node];
        let effects = opcode.effects();
        let is_pinned =
            |it: Resume| Profile::at(self.heap, it.cause).is_some_and(|it| it.is_pinned);
        let may_move = match opcode {
            Opcode::Guard(..) => !resume.is_some_and(is_pinned),
            _ => effects.mobility == Mobility::Free,
        };
        if !may_move || self.writes.iter().any(|&written| effects.reads.is_changed_by(written)) {
            return false;
        }
        if !self.graph[node].operands.iter().all(|&operand| self.is_invariant(operand)) {
            if let (Opcode::Guard(Condition::Is(sorts), true), Some(resume)) = (opcode, resume) {
                self.guard_first_value(
                    self.graph[node].operands[0],
                    sorts.with_all_doubles(),
                    resume,
                );
            }
            return false;
        }
        self.graph[node].block = self.preheader;
        self.graph[node].resume = resume.map(|resume| self.moved(resume));
        let nodes = &mut self.graph.blocks[self.preheader].nodes;
        nodes.insert(nodes.len() - 1, node);
        true
    }

    fn moved(&self, resume: Resume) -> Resume {
        Resume { state: self.entry_state, reason: Reason::MovedGuard, ..resume }
    }

    /// If `node` is a phi that comes round as one of `wanted`, checks that it starts as one.
    fn guard_first_value(&mut self, node: Node, wanted: Sorts, resume: Resume) {
        if self.graph[node].opcode != Opcode::Phi || self.graph[node].block != self.found.header {
            return;
        }
        let (mut first, later) = (self.graph[node].operands[0], self.type_coming_round(node));
        if !later.is(wanted) || self.graph.decide(Condition::Is(wanted), &[first]).is_some() {
            return;
        }
        // Only a natural number can be kept in a raw word.
        let is_unsigned = wanted.contains(Sorts::WORD) && later.min >= 0;
        let conditions =
            [Condition::Is(wanted)].into_iter().chain(is_unsigned.then_some(Condition::NATURAL));
        for condition in conditions {
            let guard = Instruction::new(Opcode::Guard(condition, true), &[first], Type::EMPTY);
            let resume = Some(self.moved(resume));
            first = self.graph.insert_before_end(self.preheader, Instruction { resume, ..guard });
        }
        self.graph[node].operands[0] = first;
    }

    /// The type of all that a loop's phi can be given, apart from its own value.
    fn type_coming_round(&self, phi: Node) -> Type {
        let (mut pending, mut visited) =
            (self.graph[phi].operands[1..].to_vec(), HashSet::default());
        let mut found = Type::EMPTY;
        visited.insert(phi);
        while let Some(node) = pending.pop() {
            let source = self.graph.underlying(node);
            if self.graph[source].opcode != Opcode::Phi || self.is_invariant(source) {
                found = found.union(self.graph[node].r#type);
            } else if visited.insert(source) {
                pending.extend(&self.graph[source].operands);
            }
        }
        found
    }

    fn spill_invariants(&mut self) {
        let mut state = self.graph.states[self.poll.state].clone();
        let stays = |node: Node| {
            self.is_invariant(node) && !matches!(self.graph[node].opcode, Opcode::Link(_))
        };
        state.slots.retain(|&(_, node)| stays(node));
        let resume = Some(Resume { state: self.graph.new_state(state), ..self.poll });
        let spill = Instruction::new(Opcode::Spill, &[], Type::EMPTY);
        self.graph.insert_before_end(self.preheader, Instruction { resume, ..spill });
    }
}
