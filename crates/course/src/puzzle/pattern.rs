//! Pattern databases: for every placement of a few tiles, the fewest moves of those tiles that
//! bring them home. Moves of other tiles are free, so the costs of disjoint patterns add up.
//!
//! A board is laid on a 4x4 grid whatever its size, so that a cell is four bits, a placement is
//! its tiles' cells side by side, and a set of cells is sixteen bits.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU64};
use std::thread;

pub(super) const GRID_WIDTH: usize = 4;
pub(super) const GRID_CELLS: usize = GRID_WIDTH * GRID_WIDTH;
pub(super) const CELL_BITS: usize = 4;

const UNKNOWN: u8 = u8::MAX;
const WORD_BITS: usize = u64::BITS as usize;
/// The placements that a thread takes at a time.
const BATCH: usize = 1 << 16;

type Cells = u16;

const LEFT_COLUMN: Cells = 0x1111;
const RIGHT_COLUMN: Cells = 0x8888;

fn beside(cells: Cells) -> Cells {
    let sideways = ((cells & !LEFT_COLUMN) >> 1) | ((cells & !RIGHT_COLUMN) << 1);
    sideways | (cells >> GRID_WIDTH) | (cells << GRID_WIDTH)
}

/// The cells of `free` that the blank can reach from `start`.
fn flood(start: Cells, free: Cells) -> Cells {
    let mut region = start;
    loop {
        let grown = region | (beside(region) & free);
        if grown == region {
            return region;
        }
        region = grown;
    }
}

/// The positions of the bits that are set.
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

fn zeroed<T: Default>(length: usize) -> Vec<T> {
    std::iter::repeat_with(T::default).take(length).collect()
}

/// The home cells of the blank and a few tiles, on a board of some width.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern {
    pub(super) width: usize,
    pub(super) blank: usize,
    pub(super) homes: Vec<usize>,
}

impl Pattern {
    pub(super) fn placements(&self) -> u64 {
        (0..self.homes.len()).map(|placed| (self.width * self.width - placed) as u64).product()
    }

    /// The cost of every placement, by breadth-first search from home on all cores. After each
    /// level, `report` hears how many more placements are known, and may stop the work.
    pub(super) fn costs<E>(
        &self,
        mut report: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<Vec<u8>, E> {
        let size = 1_usize << (CELL_BITS * self.homes.len());
        let row: Cells = (1 << self.width) - 1;
        let mut sweep = Sweep {
            tiles: self.homes.len(),
            board: (0..self.width).map(|r| row << (GRID_WIDTH * r)).sum(),
            blanks: zeroed(size),
            frontier: zeroed(size.div_ceil(WORD_BITS)),
            next: zeroed(size.div_ceil(WORD_BITS)),
            depth: 0,
        };
        let home = self.homes.iter().rev().fold(0, |index, cell| (index << CELL_BITS) | cell);
        sweep.reach(home, 1 << self.blank);

        let threads = thread::available_parallelism().map_or(1, usize::from);
        let mut costs = vec![UNKNOWN; size];
        while sweep.next.iter().any(|word| word.load(Relaxed) != 0) {
            std::mem::swap(&mut sweep.frontier, &mut sweep.next);
            report(sweep.expand_level(&mut costs, threads.min(size.div_ceil(BATCH))))?;
            sweep.depth += 1;
        }
        Ok(costs)
    }
}

/// The search's state, shared between threads. A move changes the checkerboard colour of one
/// tile, so the placements that a level expands are never among those it reaches: the result does
/// not depend on the threads' timing.
struct Sweep {
    tiles: usize,
    board: Cells,
    /// For each placement, the cells where the blank has been.
    blanks: Vec<AtomicU16>,
    /// A bit for each placement to expand at this depth, and at the next.
    frontier: Vec<AtomicU64>,
    next: Vec<AtomicU64>,
    depth: u8,
}

impl Sweep {
    /// Expands and clears the frontier. Returns the number of placements seen for the first time.
    fn expand_level(&self, costs: &mut [u8], threads: usize) -> u64 {
        let batches = Mutex::new(costs.chunks_mut(BATCH).enumerate());
        let found = AtomicU64::new(0);
        let work = || {
            while let Some((number, costs)) = batches.lock().ok().and_then(|mut rest| rest.next()) {
                found.fetch_add(self.expand_batch(number * BATCH, costs), Relaxed);
            }
        };
        thread::scope(|scope| {
            for _ in 1..threads {
                // If the system refuses a thread, the others do its share.
                drop(thread::Builder::new().spawn_scoped(scope, work));
            }
            work();
        });
        found.into_inner()
    }

    fn expand_batch(&self, first: usize, costs: &mut [u8]) -> u64 {
        let mut found = 0;
        for (word, costs) in (first / WORD_BITS..).zip(costs.chunks_mut(WORD_BITS)) {
            let bits = self.frontier[word].load(Relaxed);
            self.frontier[word].store(0, Relaxed);
            for bit in ones(bits) {
                found += u64::from(costs[bit] == UNKNOWN);
                costs[bit] = costs[bit].min(self.depth);
                self.expand(word * WORD_BITS + bit);
            }
        }
        found
    }

    fn cells(&self, placement: usize) -> impl Iterator<Item = usize> {
        (0..self.tiles).map(move |slot| (placement >> (CELL_BITS * slot)) % GRID_CELLS)
    }

    fn free_cells(&self, placement: usize) -> Cells {
        self.cells(placement).fold(self.board, |free, cell| free & !(1 << cell))
    }

    fn expand(&self, placement: usize) {
        let region = flood(self.blanks[placement].load(Relaxed), self.free_cells(placement));
        self.blanks[placement].store(region, Relaxed);
        for (slot, from) in self.cells(placement).enumerate() {
            for to in ones((beside(1 << from) & region).into()) {
                self.reach(placement ^ ((from ^ to) << (CELL_BITS * slot)), 1 << from);
            }
        }
    }

    #[inline]
    fn reach(&self, placement: usize, blank: Cells) {
        // Plain loads come first, because they are much cheaper than atomic updates.
        if self.blanks[placement].load(Relaxed) & blank == 0 {
            self.blanks[placement].fetch_or(blank, Relaxed);
            let (word, bit) = (&self.next[placement / WORD_BITS], 1 << (placement % WORD_BITS));
            if word.load(Relaxed) & bit == 0 {
                word.fetch_or(bit, Relaxed);
            }
        }
    }
}
