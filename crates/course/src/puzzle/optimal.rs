//! Shortest solutions for boards up to 4x4: IDA* with additive pattern databases.
//!
//! The goal is cut into patterns of 3, 6 and 6 tiles:
//!
//! ```text
//! b a a a
//! b b c c
//! b b c c
//! b c c .
//! ```
//!
//! The estimate is the larger of the sums for this cut and for its mirror image in the diagonal,
//! which uses the same tables when the blank's home is on that diagonal.

use std::array;
use std::collections::BTreeMap;

use thiserror::Error;

use super::pattern::{CELL_BITS, GRID_CELLS, GRID_WIDTH, Pattern};
use super::{Board, Direction, Goal};

const CUTS: usize = 2;
const PARTS: usize = 3;
const NODES_BETWEEN_REPORTS: u64 = 1 << 16;

type Tables = BTreeMap<Pattern, Vec<u8>>;

/// What the solver is doing.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Building { done: u64, total: u64 },
    Searching,
}

#[derive(Debug, Error, PartialEq, Eq)]
pub(crate) enum SolveError<E> {
    #[error("the goal cannot be reached from this board")]
    Unsolvable,
    #[error("a shortest solution can be found for boards up to 4x4, and this one is 5x5")]
    TooLarge,
    #[error("the search was stopped")]
    Stopped(E),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Solution {
    pub moves: Vec<Direction>,
    /// The boards generated, over all iterations.
    pub nodes: u64,
}

/// Builds tables as they are first needed, and keeps them for later boards.
#[derive(Default)]
pub(crate) struct OptimalSolver {
    tables: Tables,
}

impl OptimalSolver {
    /// A shortest solution. `watch` is called many times a second, and stops the work by failing.
    pub fn solve<E>(
        &mut self,
        board: &Board,
        goal: &Goal,
        mut watch: impl FnMut(Progress) -> Result<(), E>,
    ) -> Result<Solution, SolveError<E>> {
        if !goal.is_reachable_from(board) {
            return Err(SolveError::Unsolvable);
        }
        if board.width() > GRID_WIDTH {
            return Err(SolveError::TooLarge);
        }
        let cuts = [false, true].map(|transposed| Cut::new(goal.board(), transposed));
        self.build(&cuts, &mut watch).map_err(SolveError::Stopped)?;
        let estimates =
            cuts.each_ref().map(|cut| Estimate::new(cut, &self.tables, board, goal.board()));
        Search::new(board, estimates, watch).run().map_err(SolveError::Stopped)
    }

    fn build<E>(
        &mut self,
        cuts: &[Cut],
        watch: &mut impl FnMut(Progress) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut missing: Vec<_> = cuts.iter().flat_map(|cut| &cut.patterns).collect();
        missing.retain(|pattern| !self.tables.contains_key(pattern));
        missing.sort();
        missing.dedup();
        let total = missing.iter().map(|pattern| pattern.placements()).sum();
        let mut done = 0;
        for pattern in missing {
            let costs = pattern.costs(|found| {
                done += found;
                watch(Progress::Building { done, total })
            })?;
            self.tables.insert(pattern.clone(), costs);
        }
        Ok(())
    }
}

/// The goal's tiles in three parts, with the board turned so that the blank's home is towards the
/// bottom right. Goals that differ only by such a turn, or by the tiles' numbers, share tables.
struct Cut {
    /// Where each of the board's cells lies on the tables' grid.
    grid_cells: Vec<usize>,
    patterns: [Pattern; PARTS],
}

impl Cut {
    fn new(goal: &Board, transposed: bool) -> Self {
        let (width, last) = (goal.width(), goal.width() - 1);
        let turn = |n: usize, blank: usize| if blank < width / 2 { last - n } else { n };
        let grid_cell = |cell: usize| {
            let row = turn(cell / width, goal.blank() / width);
            let column = turn(cell % width, goal.blank() % width);
            if transposed { column * GRID_WIDTH + row } else { row * GRID_WIDTH + column }
        };
        let grid_cells: Vec<_> = (0..width * width).map(grid_cell).collect();
        let blank = grid_cells[goal.blank()];
        let mut patterns = array::from_fn(|_| Pattern { width, blank, homes: Vec::new() });
        for cell in (0..GRID_CELLS).filter(|cell| *cell != blank && grid_cells.contains(cell)) {
            let part = match (cell / GRID_WIDTH, cell % GRID_WIDTH) {
                (0, 1..) => 0,
                (_, 0) | (1 | 2, 1) => 1,
                _ => 2,
            };
            patterns[part].homes.push(cell);
        }
        Self { grid_cells, patterns }
    }

    /// The part that holds the tile whose home is the board's `cell`, and the tile's slot in it.
    fn slot(&self, cell: usize) -> Option<(usize, usize)> {
        self.patterns.iter().enumerate().find_map(|(part, pattern)| {
            Some((part, pattern.homes.iter().position(|&home| home == self.grid_cells[cell])?))
        })
    }
}

/// The sum of one cut's table entries, kept up to date as tiles move.
struct Estimate<'a> {
    tables: [&'a [u8]; PARTS],
    part_of: [usize; GRID_CELLS],
    /// What a tile in a cell contributes to its part's placement.
    bits: [[u32; GRID_CELLS]; GRID_CELLS],
    placements: [u32; PARTS],
}

impl<'a> Estimate<'a> {
    fn new(cut: &Cut, tables: &'a Tables, board: &Board, goal: &Board) -> Self {
        let mut estimate = Self {
            tables: cut.patterns.each_ref().map(|pattern| tables[pattern].as_slice()),
            part_of: [0; GRID_CELLS],
            bits: [[0; GRID_CELLS]; GRID_CELLS],
            placements: [0; PARTS],
        };
        for (home, &tile) in goal.tiles().iter().enumerate() {
            let Some((part, slot)) = cut.slot(home) else { continue };
            estimate.part_of[usize::from(tile)] = part;
            for (cell, &occupant) in board.tiles().iter().enumerate() {
                let bits = (cut.grid_cells[cell] << (CELL_BITS * slot)) as u32;
                estimate.bits[usize::from(tile)][cell] = bits;
                if occupant == tile {
                    estimate.placements[part] |= bits;
                }
            }
        }
        estimate
    }

    fn total(&self) -> u8 {
        (0..PARTS).map(|part| self.tables[part][self.placements[part] as usize]).sum()
    }

    /// The tile's part, and that part's placement once the tile has moved between the two cells.
    #[inline]
    fn placement_after(&self, tile: usize, a: usize, b: usize) -> (usize, u32) {
        let part = self.part_of[tile];
        (part, self.placements[part] ^ self.bits[tile][a] ^ self.bits[tile][b])
    }

    /// What `total` would become if `tile` moved between the two cells.
    #[inline]
    fn total_after(&self, total: u8, tile: usize, a: usize, b: usize) -> u8 {
        let (part, placement) = self.placement_after(tile, a, b);
        let table = self.tables[part];
        total - table[self.placements[part] as usize] + table[placement as usize]
    }

    /// Moves `tile` between the two cells. Doing so again takes the move back.
    #[inline]
    fn slide(&mut self, tile: usize, a: usize, b: usize) {
        let (part, placement) = self.placement_after(tile, a, b);
        self.placements[part] = placement;
    }
}

struct Search<'a, W> {
    /// The entry under the blank is stale.
    tiles: Vec<usize>,
    start: usize,
    /// The blank's moves, by its cell and the cell it came from.
    onward: [[Vec<(Direction, usize)>; GRID_CELLS]; GRID_CELLS],
    estimates: [Estimate<'a>; CUTS],
    /// The solution, last move first.
    moves: Vec<Direction>,
    nodes: u64,
    next_report: u64,
    watch: W,
}

impl<'a, E, W: FnMut(Progress) -> Result<(), E>> Search<'a, W> {
    fn new(board: &Board, estimates: [Estimate<'a>; CUTS], watch: W) -> Self {
        let onward = |cell, previous| {
            let step = |way: Direction| Some((way, way.step(cell, board.width())?));
            Direction::ALL.into_iter().filter_map(step).filter(|&(_, to)| to != previous).collect()
        };
        Self {
            tiles: board.tiles().iter().map(|&tile| tile.into()).collect(),
            start: board.blank(),
            onward: array::from_fn(|cell| array::from_fn(|previous| onward(cell, previous))),
            estimates,
            moves: Vec::new(),
            nodes: 1,
            next_report: 0,
            watch,
        }
    }

    fn run(mut self) -> Result<Solution, E> {
        let totals = self.estimates.each_ref().map(Estimate::total);
        let mut bound = totals[0].max(totals[1]);
        while !self.descend(self.start, self.start, totals, bound)? {
            // Every solution's length has the parity of the estimate.
            bound += 2;
        }
        self.moves.reverse();
        Ok(Solution { moves: self.moves, nodes: self.nodes })
    }

    /// Whether the goal is within `budget` moves, none of them straight back to `previous`.
    fn descend(
        &mut self,
        blank: usize,
        previous: usize,
        totals: [u8; CUTS],
        budget: u8,
    ) -> Result<bool, E> {
        if totals[0] == 0 {
            return Ok(true);
        }
        if self.nodes >= self.next_report {
            self.next_report = self.nodes + NODES_BETWEEN_REPORTS;
            (self.watch)(Progress::Searching)?;
        }
        // All the children are looked up before any is tested, so that the cache misses overlap.
        let mut children = [(Direction::Up, 0, totals); 4];
        let mut kept = 0;
        let onward = &self.onward[blank][previous];
        self.nodes += onward.len() as u64;
        for &(direction, cell) in onward {
            let tile = self.tiles[cell];
            let after =
                |cut: usize| self.estimates[cut].total_after(totals[cut], tile, cell, blank);
            let totals = [after(0), after(1)];
            children[kept] = (direction, cell, totals);
            kept += usize::from(totals[0].max(totals[1]) < budget);
        }
        for &(direction, cell, totals) in &children[..kept] {
            let tile = self.tiles[cell];
            self.slide(tile, cell, blank);
            if self.descend(cell, blank, totals, budget - 1)? {
                self.moves.push(direction);
                return Ok(true);
            }
            self.slide(tile, blank, cell);
        }
        Ok(false)
    }

    #[inline]
    fn slide(&mut self, tile: usize, from: usize, to: usize) {
        self.tiles[to] = tile;
        for estimate in &mut self.estimates {
            estimate.slide(tile, from, to);
        }
    }
}
