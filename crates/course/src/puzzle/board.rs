//! A board and its moves.

use std::str::FromStr;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use thiserror::Error;

use super::Goal;

pub(super) const MAX_WIDTH: usize = 5;
pub(super) const MAX_CELLS: usize = MAX_WIDTH * MAX_WIDTH;

/// The way the blank moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub(crate) const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// The cell one step from `cell`, if that is on the board.
    pub(super) fn step(self, cell: usize, width: usize) -> Option<usize> {
        match self {
            Self::Up => cell.checked_sub(width),
            Self::Down => Some(cell + width).filter(|&below| below < width * width),
            Self::Left => (!cell.is_multiple_of(width)).then(|| cell - 1),
            Self::Right => Some(cell + 1).filter(|right| !right.is_multiple_of(width)),
        }
    }
}

#[derive(Debug, Error, PartialEq, Eq)]
pub enum BoardError {
    #[error("a board has 4, 9, 16 or 25 cells, counting the blank (0), but this one has {0}")]
    CellCount(usize),
    #[error("a board is 2 to 5 cells wide, not {0}")]
    Width(usize),
    #[error("a board is square, but this one has {rows} rows and row {row} has {cells} cells")]
    NotSquare { rows: usize, row: usize, cells: usize },
    #[error("{0} is not a tile: tiles are whole numbers, and 0 is the blank")]
    NotATile(String),
    #[error("tile {tile} is not between 0 and {highest}, and {} is missing", name(*.missing))]
    OutOfRange { tile: i64, highest: usize, missing: u8 },
    #[error("{} is repeated, and {} is missing", name(*.tile), name(*.missing))]
    Repeated { tile: u8, missing: u8 },
    #[error("the board is {board}x{board}, but the goal is {goal}x{goal}")]
    GoalSize { board: usize, goal: usize },
}

fn name(tile: u8) -> String {
    if tile == 0 { "the blank (0)".into() } else { format!("tile {tile}") }
}

/// A square board that holds each tile once. Tile 0 is the blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    tiles: [u8; MAX_CELLS],
    width: u8,
    blank: u8,
}

impl Board {
    /// The tiles in order, with the blank last.
    pub fn solved(width: usize) -> Result<Self, BoardError> {
        if !(2..=MAX_WIDTH).contains(&width) {
            return Err(BoardError::Width(width));
        }
        Ok(Self::in_order(width))
    }

    pub(super) fn in_order(width: usize) -> Self {
        let blank = width * width - 1;
        let tiles = std::array::from_fn(|cell| if cell < blank { cell as u8 + 1 } else { 0 });
        Self { tiles, width: width as u8, blank: blank as u8 }
    }

    /// A board from its tiles in row order.
    pub fn new(numbers: &[i64]) -> Result<Self, BoardError> {
        let cells = numbers.len();
        let width = (2..=MAX_WIDTH).find(|w| w * w == cells).ok_or(BoardError::CellCount(cells))?;
        let missing = || (0..).find(|&tile| !numbers.contains(&i64::from(tile))).unwrap_or(0);
        let mut board = Self { tiles: [0; MAX_CELLS], width: width as u8, blank: 0 };
        let mut seen = 0_u32;
        for (cell, &number) in numbers.iter().enumerate() {
            if !(0..cells as i64).contains(&number) {
                let highest = cells - 1;
                return Err(BoardError::OutOfRange { tile: number, highest, missing: missing() });
            }
            let tile = number as u8;
            if seen & (1 << tile) != 0 {
                return Err(BoardError::Repeated { tile, missing: missing() });
            }
            seen |= 1 << tile;
            board.tiles[cell] = tile;
            if tile == 0 {
                board.blank = cell as u8;
            }
        }
        Ok(board)
    }

    pub(crate) fn from_rows(rows: &[Vec<i64>]) -> Result<Self, BoardError> {
        match rows.iter().position(|row| row.len() != rows.len()) {
            Some(row) => Err(BoardError::NotSquare {
                rows: rows.len(),
                row: row + 1,
                cells: rows[row].len(),
            }),
            None => Self::new(&rows.concat()),
        }
    }

    /// A board drawn uniformly from those that can reach `goal` and are not already there.
    /// The same seed gives the same board.
    pub fn shuffled(goal: &Goal, seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut board = *goal.board();
        let cells = board.tiles().len();
        loop {
            board.tiles[..cells].shuffle(&mut rng);
            board.blank = board.find(0).unwrap_or_default() as u8;
            if board != *goal.board() && goal.is_reachable_from(&board) {
                return board;
            }
        }
    }

    pub fn width(&self) -> usize {
        self.width.into()
    }

    /// The tiles in row order.
    pub fn tiles(&self) -> &[u8] {
        &self.tiles[..self.width() * self.width()]
    }

    pub(super) fn blank(&self) -> usize {
        self.blank.into()
    }

    /// The cell that holds `tile`.
    pub fn find(&self, tile: u8) -> Option<usize> {
        self.tiles().iter().position(|&other| other == tile)
    }

    /// The board after the blank moves, unless it would leave the board.
    pub fn moved(&self, direction: Direction) -> Option<Self> {
        let cell = direction.step(self.blank(), self.width())?;
        let mut next = Self { blank: cell as u8, ..*self };
        next.tiles.swap(self.blank(), cell);
        Some(next)
    }

    /// The tile that slides when the blank moves this way.
    pub fn tile_towards(&self, direction: Direction) -> Option<u8> {
        direction.step(self.blank(), self.width()).map(|cell| self.tiles[cell])
    }

    /// The move that slides `tile`, if it is beside the blank.
    pub fn direction_of(&self, tile: u8) -> Option<Direction> {
        Direction::ALL.into_iter().find(|&direction| self.tile_towards(direction) == Some(tile))
    }
}

/// Reads tiles in row order, whatever punctuation lies between them. `_` is also the blank.
impl FromStr for Board {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let numbers = text
            .split(|c: char| c.is_whitespace() || ",;/|()[]{}'\"".contains(c))
            .filter(|word| !word.is_empty())
            .map(|word| match word {
                "_" => Ok(0),
                _ => word.parse().map_err(|_| BoardError::NotATile(format!("{word:?}"))),
            })
            .collect::<Result<Vec<_>, _>>()?;
        Self::new(&numbers)
    }
}
