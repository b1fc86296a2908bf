//! The dog maze: a grid of cells, each with a wall or an opening on every side.
//!
//! A cell is written as four digits for its top, left, bottom and right, where 1 is a wall.
//! Rows and columns count from 0 at the top left.

mod parse;
#[cfg(test)]
mod tests;

use std::fmt;

use thiserror::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Top,
    Left,
    Bottom,
    Right,
}

impl Side {
    /// In the order of a cell's digits.
    pub const ALL: [Self; 4] = [Self::Top, Self::Left, Self::Bottom, Self::Right];

    fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({},{})", self.row, self.column)
    }
}

/// One cell's four sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Walls(u8);

impl Walls {
    fn parse(digits: &str) -> Option<Self> {
        let binary = digits.len() == 4 && digits.bytes().all(|digit| matches!(digit, b'0' | b'1'));
        binary.then(|| Self(digits.bytes().fold(0, |bits, digit| (bits << 1) | (digit - b'0'))))
    }

    fn is_open(self, side: Side) -> bool {
        self.0 & (0b1000 >> side as u8) == 0
    }
}

impl fmt::Display for Walls {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:04b}", self.0)
    }
}

#[derive(Debug, Error, PartialEq, Eq)]
pub(crate) enum MazeError {
    #[error("the maze has no cells")]
    Empty,
    #[error("cell {cell} is {text:?}, but a cell is four binary digits, such as \"1010\"")]
    BadCell { cell: Cell, text: String },
    #[error(
        "cell {cell} is missing: row {} is shorter than row 0, which ends at column {last}",
        .cell.row
    )]
    ShortRow { cell: Cell, last: usize },
    #[error("cell {cell} is one too many: row {} is longer than row 0", .cell.row)]
    LongRow { cell: Cell },
}

impl MazeError {
    fn row(&self) -> Option<usize> {
        match self {
            Self::Empty => None,
            Self::BadCell { cell, .. } | Self::ShortRow { cell, .. } | Self::LongRow { cell } => {
                Some(cell.row)
            }
        }
    }
}

/// A rectangle of at least one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DogMaze {
    columns: usize,
    walls: Vec<Walls>,
}

impl DogMaze {
    pub(crate) fn from_rows(rows: &[Vec<impl AsRef<str>>]) -> Result<Self, MazeError> {
        let columns = rows.first().map_or(0, Vec::len);
        let mut walls = Vec::new();
        for (row, texts) in rows.iter().enumerate() {
            for (column, text) in texts.iter().map(AsRef::as_ref).enumerate() {
                let bad = || MazeError::BadCell { cell: Cell { row, column }, text: excerpt(text) };
                walls.push(Walls::parse(text).ok_or_else(bad)?);
            }
            let cell = Cell { row, column: texts.len().min(columns) };
            if texts.len() < columns {
                return Err(MazeError::ShortRow { cell, last: columns - 1 });
            } else if texts.len() > columns {
                return Err(MazeError::LongRow { cell });
            }
        }
        if walls.is_empty() { Err(MazeError::Empty) } else { Ok(Self { columns, walls }) }
    }

    pub fn rows(&self) -> usize {
        self.walls.len() / self.columns
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The cell at this place, if that is inside the maze.
    pub fn cell(&self, row: usize, column: usize) -> Option<Cell> {
        (row < self.rows() && column < self.columns).then_some(Cell { row, column })
    }

    /// Every cell, in row order.
    fn cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.rows()).flat_map(|row| (0..self.columns).map(move |column| Cell { row, column }))
    }

    pub(crate) fn walls(&self, cell: Cell) -> Walls {
        self.walls[cell.row * self.columns + cell.column]
    }

    fn neighbour(&self, Cell { row, column }: Cell, side: Side) -> Option<Cell> {
        match side {
            Side::Top => self.cell(row.checked_sub(1)?, column),
            Side::Left => self.cell(row, column.checked_sub(1)?),
            Side::Bottom => self.cell(row + 1, column),
            Side::Right => self.cell(row, column + 1),
        }
    }

    /// The sides that this cell's own digits leave open.
    pub(crate) fn open_sides(&self, cell: Cell) -> impl Iterator<Item = Side> {
        Side::ALL.into_iter().filter(move |&side| self.walls(cell).is_open(side))
    }

    /// The neighbours that the dog can step to: both facing sides must be open.
    pub fn moves(&self, cell: Cell) -> impl Iterator<Item = (Side, Cell)> {
        self.open_sides(cell).filter_map(move |side| {
            let next = self.neighbour(cell, side)?;
            self.walls(next).is_open(side.opposite()).then_some((side, next))
        })
    }

    /// The open sides of this cell that lead out of the maze.
    pub(crate) fn gates_of(&self, cell: Cell) -> impl Iterator<Item = Side> {
        self.open_sides(cell).filter(move |&side| self.neighbour(cell, side).is_none())
    }

    /// Every gate, in row order.
    pub(crate) fn gates(&self) -> impl Iterator<Item = (Cell, Side)> {
        self.cells().flat_map(|cell| self.gates_of(cell).map(move |side| (cell, side)))
    }

    /// The pairs of neighbours that disagree about the wall between them, in row order.
    pub(crate) fn one_sided_walls(&self) -> impl Iterator<Item = (Cell, Cell)> {
        self.cells().flat_map(move |cell| {
            [Side::Right, Side::Bottom].into_iter().filter_map(move |side| {
                let next = self.neighbour(cell, side)?;
                let open = self.walls(cell).is_open(side);
                (open != self.walls(next).is_open(side.opposite())).then_some((cell, next))
            })
        })
    }
}

/// The start of `text`, so that a message about a wrong file stays short.
fn excerpt(text: &str) -> String {
    runtime::syntax::cut_short(text, 24)
}

/// A bracketed row a line, with no final newline.
impl fmt::Display for DogMaze {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for cell in self.cells() {
            let before = match cell {
                Cell { row: 0, column: 0 } => "[",
                Cell { column: 0, .. } => "]\n[",
                _ => " ",
            };
            write!(f, "{before}{}", self.walls(cell))?;
        }
        f.write_str("]")
    }
}
