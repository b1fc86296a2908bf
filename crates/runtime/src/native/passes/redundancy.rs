//! Removes the guards, loads and computations whose results are known already.
//!
//! One walk in reverse postorder keeps three tables. Computations are numbered, and one is replaced
//! by its like in a block that dominates it. Each guard and assumption is a fact, which may decide a
//! later guard or branch. And each block knows what has been read from memory or written there, on
//! every path to it: a write forgets all that it may change, and a loop's header all that the loop may.

use cranelift_codegen::ir::condcodes::IntCC;
use foldhash::HashMap;
use smallvec::SmallVec;

use crate::native::cfg::{Cfg, Dominators};
use crate::native::layout;
use crate::native::profile::Profile;
use crate::native::ssa::{
    Block, CONS_TAG, Condition, Extent, Graph, Instruction, Mobility, Node, Opcode, Operands,
    Reason, Replacements, Resume, Sorts,
};
use crate::value::Heap;

/// A block remembers no more reads than this.
const MOST_READS: usize = 64;

type Key = (Opcode, Operands);
/// A guard or an assumption holds only in the blocks that its own dominates.
type Witnesses = SmallVec<[Node; 2]>;

/// What an instruction that reads memory would give now.
#[derive(Clone, PartialEq)]
struct Read {
    key: Key,
    result: Node,
}

struct Eliminator<'a> {
    graph: &'a mut Graph,
    heap: &'a Heap,
    dominators: Dominators<'a>,
    block: Block,
    replacements: Replacements,
    computations: HashMap<(Key, Sorts), Witnesses>,
    /// By their condition and its operands.
    facts: HashMap<(Condition, Operands), Witnesses>,
    /// By the node whose type they narrow.
    refinements: HashMap<Node, Witnesses>,
    reads: Vec<Read>,
}

pub(super) fn run(graph: &mut Graph, heap: &Heap) {
    let cfg = graph.cfg();
    let mut reads_at_ends = vec![None; graph.blocks.len()];
    let mut eliminator = Eliminator {
        graph,
        heap,
        dominators: cfg.dominators(),
        block: 0,
        replacements: Replacements::default(),
        computations: HashMap::default(),
        facts: HashMap::default(),
        refinements: HashMap::default(),
        reads: Vec::new(),
    };
    for &block in &cfg.order {
        eliminator.block = block;
        eliminator.reads = reads_at_start(eliminator.graph, &cfg, &reads_at_ends, block);
        for node in eliminator.graph.blocks[block].nodes.clone() {
            if let Some(earlier) = eliminator.visit(node) {
                eliminator.replacements.insert(node, earlier);
            }
        }
        eliminator.refine_phi_operands();
        reads_at_ends[block] = Some(std::mem::take(&mut eliminator.reads));
    }
    eliminator.replacements.apply(eliminator.graph);
}

fn reads_at_start(
    graph: &Graph,
    cfg: &Cfg,
    at_ends: &[Option<Vec<Read>>],
    block: Block,
) -> Vec<Read> {
    let mut ends = graph.blocks[block].predecessors.iter().filter_map(|&it| at_ends[it].as_ref());
    let mut reads = ends.next().cloned().unwrap_or_default();
    ends.for_each(|others| reads.retain(|read| others.contains(read)));
    match cfg.loop_at(block) {
        Some(found) if found.is_natural => {
            graph
                .writes_in(&found.body)
                .into_iter()
                .for_each(|written| forget(&mut reads, written));
        }
        Some(_) => reads.clear(),
        None => {}
    }
    reads
}

fn forget(reads: &mut Vec<Read>, written: Extent) {
    if written != Extent::Nothing {
        reads.retain(|read| !read.key.0.effects().reads.is_changed_by(written));
    }
}

impl Eliminator<'_> {
    /// The node that can stand for this one, if there is one.
    fn visit(&mut self, node: Node) -> Option<Node> {
        let mut instruction = self.graph[node].clone();
        if instruction.opcode == Opcode::Phi {
            return None;
        }
        instruction.operands.iter_mut().for_each(|it| *it = self.replacements.resolve(*it));
        self.use_refinements(&mut instruction);
        if let Some(simpler) = self.graph.fold(self.heap, &mut instruction) {
            return Some(simpler);
        }
        instruction.r#type = self.graph.infer(&instruction);
        let opcode = instruction.opcode;
        self.graph[node] = instruction;
        match opcode {
            Opcode::Guard(condition, holds) => return self.guard(node, condition, holds),
            Opcode::Assume(condition, holds) => {
                if self.graph.decide(condition, &self.graph[node].operands) == Some(holds) {
                    return self.graph[node].checked_operand();
                }
                self.note_fact(node, condition);
            }
            Opcode::Branch(condition) => self.branch(node, condition),
            _ => return self.compute(node),
        }
        None
    }

    /// Gives an instruction the narrower forms of its operands, where those make it cheaper.
    fn use_refinements(&self, instruction: &mut Instruction) {
        match (instruction.opcode, &mut instruction.operands[..]) {
            (Opcode::Store(_), [_, value]) => *value = self.narrowest(*value),
            (Opcode::Checked(op), [a, b]) => {
                let (x, y) = (self.narrowest(*a), self.narrowest(*b));
                if self.graph.can_overflow(op, *a, *b) && !self.graph.can_overflow(op, x, y) {
                    (*a, *b) = (x, y);
                }
            }
            _ => {}
        }
    }

    fn refine_phi_operands(&mut self) {
        let [successor] = self.graph.blocks[self.block].successors[..] else { return };
        let index = self.graph.edge_index(self.block, successor);
        for phi in self.graph.phis(successor) {
            let operand = self.replacements.resolve(self.graph[phi].operands[index]);
            self.graph[phi].operands[index] = self.narrowest(operand);
        }
    }

    /// Those of the witnesses that hold here, from the earliest.
    fn holding(&self, witnesses: Option<&Witnesses>) -> Witnesses {
        let holds = |&node: &Node| self.dominators.dominates(self.graph[node].block, self.block);
        witnesses.into_iter().flatten().copied().filter(holds).collect()
    }

    fn refinements_of(&self, node: Node) -> Witnesses {
        self.holding(self.refinements.get(&self.graph.underlying(node)))
    }

    /// The form of a node whose type says most.
    fn narrowest(&self, node: Node) -> Node {
        // A box that is only stored may be sunk, but not one that has been tested.
        if self.graph.bits(node).is_some() || self.graph.unboxed(node).is_some() {
            return node;
        }
        let breadth = |node: Node| {
            let own = self.graph[node].r#type;
            (own.sorts.count(), i128::from(own.max) - i128::from(own.min))
        };
        let refinements = self.refinements_of(node).into_iter();
        refinements.fold(node, |best, next| if breadth(next) < breadth(best) { next } else { best })
    }

    fn fact_key(&self, node: Node, condition: Condition) -> (Condition, Operands) {
        let tested = &self.graph[node].operands[..condition.arity()];
        (condition, tested.iter().map(|&operand| self.graph.underlying(operand)).collect())
    }

    fn note_fact(&mut self, node: Node, condition: Condition) {
        self.facts.entry(self.fact_key(node, condition)).or_default().push(node);
        if self.graph[node].operands.len() == condition.arity() {
            self.refinements.entry(self.graph.underlying(node)).or_default().push(node);
        }
    }

    /// The outcome of a guard's or a branch's condition, if the facts settle it.
    fn outcome(&self, node: Node, condition: Condition) -> Option<bool> {
        if let Some(holds) = self.noted_outcome(node, condition) {
            return Some(holds);
        }
        let operands: Operands =
            self.graph[node].operands.iter().map(|&it| self.narrowest(it)).collect();
        // This is how a loop's own test does away with the check of a subscript.
        if condition == Condition::BELOW && self.graph[operands[0]].r#type.min >= 0 {
            let noted = |order| self.noted_outcome(node, Condition::Int(order));
            if noted(IntCC::SignedLessThan) == Some(true)
                || noted(IntCC::SignedGreaterThanOrEqual) == Some(false)
            {
                return Some(true);
            }
        }
        self.graph.decide(condition, &operands)
    }

    /// What an earlier test has found of `condition` on the operands of `node`.
    fn noted_outcome(&self, node: Node, condition: Condition) -> Option<bool> {
        let witnesses = self.holding(self.facts.get(&self.fact_key(node, condition)));
        match self.graph[*witnesses.first()?].opcode {
            Opcode::Guard(_, holds) | Opcode::Assume(_, holds) => Some(holds),
            _ => None,
        }
    }

    fn guard(&mut self, node: Node, condition: Condition, holds: bool) -> Option<Node> {
        let checked = self.graph[node].checked_operand()?;
        if self.graph.decide_guard(condition, &self.graph[node].operands) == Some(holds) {
            return Some(checked);
        }
        if let Some(earlier) = self.earlier_check(node, condition, holds) {
            return Some(earlier);
        }
        if self.outcome(node, condition) == Some(holds) {
            // What depends on the check must stay below whatever has settled it.
            self.graph[node].opcode = Opcode::Assume(condition, holds);
            self.graph[node].resume = None;
        } else if let Some(earlier) = self.strengthen(node) {
            return Some(earlier);
        }
        self.note_fact(node, condition);
        None
    }

    /// A check of the same value that says as much.
    fn earlier_check(&self, node: Node, condition: Condition, holds: bool) -> Option<Node> {
        let graph = &*self.graph;
        if graph[node].operands.len() == 1
            && matches!(condition, Condition::Is(_) | Condition::Within(..))
        {
            let wanted = graph[node].r#type.sorts;
            let suffices = |&it: &Node| {
                graph.decide_guard(condition, &[it]) == Some(holds)
                    && (matches!(condition, Condition::Is(_)) || graph[it].r#type.is(wanted))
            };
            return self.refinements_of(node).into_iter().find(suffices);
        }
        let is_alike = |&it: &Node| {
            let outcome = matches!(graph[it].opcode, Opcode::Guard(_, own) | Opcode::Assume(_, own) if own == holds);
            outcome && graph.underlying(it) == graph.underlying(node)
        };
        self.holding(self.facts.get(&self.fact_key(node, condition))).into_iter().find(is_alike)
    }

    /// Has a weaker guard of the same value in this block do the work of both.
    fn strengthen(&mut self, node: Node) -> Option<Node> {
        let Instruction {
            opcode: Opcode::Guard(Condition::Is(wanted), true),
            resume: Some(own),
            ..
        } = self.graph[node]
        else {
            return None;
        };
        let is_weaker = |&it: &Node| {
            self.graph[it].block == self.block
                && matches!(self.graph[it].opcode, Opcode::Guard(Condition::Is(sorts), true) if sorts.contains(wanted))
        };
        let is_pinned = Profile::at(self.heap, own.cause).is_some_and(|profile| profile.is_pinned);
        if is_pinned || own.reason == Reason::Unseen || self.graph[node].operands.len() > 1 {
            return None;
        }
        let weaker = self.refinements_of(node).into_iter().find(is_weaker)?;
        let state = self.graph[weaker].resume?.state;
        self.graph[weaker].opcode = self.graph[node].opcode;
        self.graph[weaker].resume = Some(Resume { state, reason: Reason::MovedGuard, ..own });
        self.graph[weaker].r#type = self.graph.infer(&self.graph[weaker]);
        Some(weaker)
    }

    fn branch(&mut self, node: Node, condition: Condition) {
        let Some(holds) = self.outcome(node, condition) else { return };
        let untaken = self.graph.blocks[self.block].successors[usize::from(holds)];
        self.graph.remove_edge(self.block, untaken);
        self.graph[node].opcode = Opcode::Jump;
        self.graph[node].operands.clear();
    }

    fn compute(&mut self, node: Node) -> Option<Node> {
        let Instruction { opcode, operands, r#type, .. } = self.graph[node].clone();
        let effects = opcode.effects();
        forget(&mut self.reads, effects.writes);
        match (opcode, &operands[..]) {
            (Opcode::Store(field), &[address, value]) => {
                self.note_read(self.read_key(Opcode::Load(field), &[address]), value)
            }
            (Opcode::Allocate(tag), words) => self.note_new_object(node, tag == CONS_TAG, words),
            _ if !matches!(effects.mobility, Mobility::Free | Mobility::Shared) => {}
            _ if effects.reads != Extent::Nothing => {
                let key = self.read_key(opcode, &operands);
                if let Some(earlier) = self.reads.iter().find(|read| read.key == key) {
                    return Some(earlier.result);
                }
                self.note_read(key, node);
            }
            _ => {
                // Any check that lets a value's address be taken will do for another. But what a
                // closure has captured depends on the check of its header too.
                let is_address =
                    opcode == Opcode::Address && !self.graph[operands[0]].r#type.is(Sorts::CLOSURE);
                let key =
                    if is_address { self.read_key(opcode, &operands) } else { (opcode, operands) };
                let key = (key, r#type.sorts);
                if let Some(&earlier) = self.holding(self.computations.get(&key)).first() {
                    return Some(earlier);
                }
                self.computations.entry(key).or_default().push(node);
            }
        }
        None
    }

    /// A read is of an object, whichever checks its address has been through.
    fn read_key(&self, opcode: Opcode, operands: &[Node]) -> Key {
        let object = |operand: Node| {
            let address = self.graph.underlying(operand);
            match self.graph[address].opcode {
                Opcode::Address => self.graph.underlying(self.graph[address].operands[0]),
                _ => address,
            }
        };
        (opcode, operands.iter().map(|&operand| object(operand)).collect())
    }

    fn note_read(&mut self, key: Key, result: Node) {
        if self.reads.len() == MOST_READS {
            self.reads.remove(0);
        }
        self.reads.push(Read { key, result });
    }

    fn note_new_object(&mut self, object: Node, is_cons: bool, words: &[Node]) {
        let is_instance = self.graph[object].r#type.is(Sorts::INSTANCE);
        for (index, &word) in words.iter().enumerate() {
            let field = match index {
                0 if is_cons => layout::CAR,
                _ if is_cons => layout::CDR,
                0 => layout::LASTING_HEADER,
                _ if is_instance => layout::slot(index - 1),
                _ if self.graph[object].r#type.is(Sorts::CLOSURE) => layout::captured(index - 1),
                _ => return,
            };
            self.note_read((Opcode::Load(field), [object][..].into()), word);
        }
    }
}
