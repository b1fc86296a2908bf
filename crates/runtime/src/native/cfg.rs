//! The shape of a control-flow graph: its order, its loops and its dominators.
//!
//! The vertices are numbers, so this serves bytecode and SSA form alike.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

pub(super) type Successors = SmallVec<[usize; 2]>;

pub(super) struct Cfg {
    /// The vertices that can be reached, in reverse postorder. Only a loop goes to an earlier one.
    pub order: Vec<usize>,
    ranks: Vec<Option<usize>>,
    predecessors: Vec<Successors>,
    /// Each comes before any that contains it.
    pub loops: Vec<Loop>,
}

pub(super) struct Loop {
    pub header: usize,
    /// The header, and all that can go back to it without passing through it.
    pub body: FixedBitSet,
    /// The header is the only way in. A `tagbody` can make loops for which that is not so.
    pub is_natural: bool,
}

impl Cfg {
    pub fn new(count: usize, entry: usize, successors: impl Fn(usize) -> Successors) -> Cfg {
        let (mut order, mut predecessors) = (Vec::new(), vec![Successors::new(); count]);
        let mut visited = FixedBitSet::with_capacity(count);
        let mut pending = vec![(entry, false)];
        while let Some((vertex, is_finished)) = pending.pop() {
            if is_finished {
                order.push(vertex);
            } else if !visited.put(vertex) {
                pending.push((vertex, true));
                for successor in successors(vertex) {
                    predecessors[successor].push(vertex);
                    pending.push((successor, false));
                }
            }
        }
        order.reverse();
        let mut ranks = vec![None; count];
        order.iter().enumerate().for_each(|(rank, &vertex)| ranks[vertex] = Some(rank));

        let mut cfg = Cfg { order, ranks, predecessors, loops: Vec::new() };
        cfg.loops = cfg.order.iter().filter_map(|&header| cfg.find_loop(header)).collect();
        cfg.loops.sort_by_cached_key(|found| found.body.count_ones(..));
        cfg
    }

    fn find_loop(&self, header: usize) -> Option<Loop> {
        let sources = self.predecessors[header].iter().copied();
        let mut pending: Vec<_> = sources.filter(|&from| self.goes_back(from, header)).collect();
        if pending.is_empty() {
            return None;
        }
        let mut body = FixedBitSet::with_capacity(self.ranks.len());
        body.insert(header);
        while let Some(vertex) = pending.pop() {
            if !body.put(vertex) {
                pending.extend(&self.predecessors[vertex]);
            }
        }
        let entry = self.order[0];
        Some(Loop { header, is_natural: header == entry || !body.contains(entry), body })
    }

    /// The place of a vertex in `order`, if it can be reached.
    pub fn rank(&self, vertex: usize) -> Option<usize> {
        self.ranks[vertex]
    }

    pub fn goes_back(&self, from: usize, to: usize) -> bool {
        self.ranks[to] <= self.ranks[from]
    }

    pub fn loop_at(&self, header: usize) -> Option<&Loop> {
        self.loops.iter().find(|found| found.header == header)
    }

    pub fn innermost_loop(&self, vertex: usize) -> Option<&Loop> {
        self.loops.iter().find(|found| found.body.contains(vertex))
    }

    /// By the iteration of Cooper, Harvey and Kennedy.
    pub fn dominators(&self) -> Dominators<'_> {
        let mut parents = vec![None; self.order.len()];
        parents[0] = Some(0);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (rank, &vertex) in self.order.iter().enumerate().skip(1) {
                let sources = self.predecessors[vertex].iter().filter_map(|&it| self.ranks[it]);
                let placed = sources.filter(|&source| parents[source].is_some());
                let parent = placed.reduce(|a, b| common_ancestor(&parents, a, b));
                has_changed |= std::mem::replace(&mut parents[rank], parent) != parent;
            }
        }
        Dominators { cfg: self, parents }
    }
}

fn common_ancestor(parents: &[Option<usize>], mut a: usize, mut b: usize) -> usize {
    while a != b {
        let later = if a > b { &mut a } else { &mut b };
        *later = parents[*later].unwrap_or(0);
    }
    a
}

pub(super) struct Dominators<'a> {
    cfg: &'a Cfg,
    /// The immediate dominator of each vertex, both by their ranks.
    parents: Vec<Option<usize>>,
}

impl Dominators<'_> {
    /// Whether every path to `below` passes through `above`.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let (Some(above), Some(mut below)) = (self.cfg.rank(above), self.cfg.rank(below)) else {
            return false;
        };
        while below > above {
            below = self.parents[below].unwrap_or(0);
        }
        below == above
    }
}
