//! What can be said about a board by comparing it with the goal: parity and lower bounds.

use super::board::{MAX_CELLS, MAX_WIDTH};
use super::{Board, BoardError};

/// A board to reach. Its methods take boards of the same size.
#[derive(Clone, Debug)]
pub struct Goal {
    board: Board,
    /// The row and column where each tile belongs.
    homes: [(u8, u8); MAX_CELLS],
}

impl Goal {
    pub fn new(board: Board) -> Self {
        let mut homes = [(0, 0); MAX_CELLS];
        for (place, tile) in places(&board) {
            homes[usize::from(tile)] = place;
        }
        Self { board, homes }
    }

    /// The 15-puzzle's usual goal.
    pub fn fifteen() -> Self {
        Self::new(Board::in_order(4))
    }

    /// The usual goal for boards of this one's size: the tiles in order, with the blank last.
    pub fn usual(board: &Board) -> Self {
        Self::new(Board::in_order(board.width()))
    }

    /// The goal `target` for `board`, or else the usual one.
    pub(crate) fn for_board(board: &Board, target: Option<Board>) -> Result<Self, BoardError> {
        match target {
            None => Ok(Self::usual(board)),
            Some(target) if target.width() == board.width() => Ok(Self::new(target)),
            Some(target) => {
                Err(BoardError::GoalSize { board: board.width(), goal: target.width() })
            }
        }
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    fn home(&self, tile: u8) -> (u8, u8) {
        self.homes[usize::from(tile)]
    }

    /// A move swaps two cells and takes the blank one step, so it flips both the parity of the
    /// permutation and that of the blank's distance from home. At the goal the two agree.
    pub(crate) fn is_reachable_from(&self, board: &Board) -> bool {
        let tiles = board.tiles();
        let inversions: usize = (0..tiles.len())
            .map(|i| tiles[..i].iter().filter(|&&t| self.home(t) > self.home(tiles[i])).count())
            .sum();
        let blank = ((board.blank() / board.width()) as u8, (board.blank() % board.width()) as u8);
        inversions % 2 == steps(blank, self.home(0)) as usize % 2
    }

    /// The sum of the tiles' distances from home, along rows and columns.
    pub(crate) fn manhattan(&self, board: &Board) -> u32 {
        places(board).filter(|&(_, tile)| tile != 0).map(|(at, t)| steps(at, self.home(t))).sum()
    }

    /// The Manhattan distance, plus two moves for each tile that has to step out of its home row
    /// or column to let others pass.
    pub(crate) fn linear_conflict(&self, board: &Board) -> u32 {
        let mut rows = [Line::default(); MAX_WIDTH];
        let mut columns = rows;
        let mut distance = 0;
        for ((row, column), tile) in places(board).filter(|&(_, tile)| tile != 0) {
            let (home_row, home_column) = self.home(tile);
            distance += steps((row, column), (home_row, home_column));
            if home_row == row {
                distance += rows[usize::from(row)].detour(home_column);
            }
            if home_column == column {
                distance += columns[usize::from(column)].detour(home_row);
            }
        }
        distance
    }
}

/// Finds the most tiles in a line that are already in order, by patience sorting: a bit is set
/// for the top of each pile. Every other tile must leave the line and come back.
#[derive(Clone, Copy, Default)]
struct Line(u8);

impl Line {
    /// Adds the line's next tile, which belongs at `place`, and returns the extra moves.
    fn detour(&mut self, place: u8) -> u32 {
        let later = self.0 >> place << place;
        let covered = later & later.wrapping_neg();
        self.0 = (self.0 ^ covered) | (1 << place);
        if covered == 0 { 0 } else { 2 }
    }
}

/// Each tile with its row and column.
fn places(board: &Board) -> impl Iterator<Item = ((u8, u8), u8)> {
    let width = board.width() as u8;
    board.tiles().iter().scan((0, 0), move |next, &tile| {
        let (row, column) = *next;
        *next = if column + 1 == width { (row + 1, 0) } else { (row, column + 1) };
        Some(((row, column), tile))
    })
}

fn steps(from: (u8, u8), to: (u8, u8)) -> u32 {
    (from.0.abs_diff(to.0) + from.1.abs_diff(to.1)).into()
}
