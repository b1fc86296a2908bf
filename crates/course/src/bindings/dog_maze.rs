//! The dog maze as a Lisp object.

use super::{array_rows, elements, refusal};
use crate::dog_maze::{Cell, DogMaze, Side};
use runtime::builtins;
use runtime::value::{Error, Heap, Named, NativeObject, Result, Value};
use runtime::vm::Vm;

impl NativeObject for DogMaze {
    fn type_name(&self) -> &'static str {
        "DOG-MAZE"
    }

    fn owned_bytes(&self) -> usize {
        self.rows() * self.columns()
    }

    fn printed(&self, _heap: &Heap, _escape: bool) -> Option<String> {
        Some(format!("#<DOG-MAZE {}x{}>", self.rows(), self.columns()))
    }
}

fn dog_maze(heap: &Heap, maze: Value) -> Result<&DogMaze> {
    heap.native(maze).ok_or_else(|| {
        Error::wrong_type(maze, "rlisp:dog-maze")
            .saying("~S is not a dog maze.", &[maze])
            .with_help("make one from its rows with `setup` or `rlisp:make-dog-maze`")
    })
}

/// A maze and one of its cells.
fn place(heap: &Heap, maze: Value, row: Value, column: Value) -> Result<(&DogMaze, Cell)> {
    let maze = dog_maze(heap, maze)?;
    let cell = row.as_index().zip(column.as_index()).and_then(|(r, c)| maze.cell(r, c));
    cell.map(|cell| (maze, cell)).ok_or_else(|| {
        Error::simple(
            "Cell (~S,~S) is outside the maze, whose rows are 0 to ~D and columns 0 to ~D.",
            &[row, column, (maze.rows() - 1).into(), (maze.columns() - 1).into()],
        )
    })
}

fn cell_texts(heap: &Heap, row: usize, cells: &[Value]) -> Result<Vec<String>> {
    let text = |(column, &cell): (usize, &Value)| {
        heap.text(cell).ok_or_else(|| {
            Error::wrong_type(cell, "string").saying(
                "Cell (~D,~D) is ~S, but a cell is a string of four binary digits, \
                 such as \"1010\".",
                &[row.into(), column.into(), cell],
            )
        })
    };
    cells.iter().enumerate().map(text).collect()
}

fn row_texts(heap: &mut Heap, number: usize, row: Value) -> Result<Vec<String>> {
    match elements(heap, row)? {
        Some(cells) if !heap.is_string(row) => cell_texts(heap, number, &cells),
        _ => Err(Error::wrong_type(row, "(and sequence (not string))").saying(
            "Row ~D is ~S, but a row is a list or vector of cells, such as (\"1010\" \"1001\").",
            &[number.into(), row],
        )),
    }
}

fn from_rows(heap: &mut Heap, rows: Value) -> Result<DogMaze> {
    let texts: Result<Vec<_>> = if let Some(rows) = array_rows(heap, rows) {
        rows.iter().enumerate().map(|(number, cells)| cell_texts(heap, number, cells)).collect()
    } else if let Some(rows) = elements(heap, rows)? {
        let row = |(number, &row)| heap.poll().and_then(|()| row_texts(heap, number, row));
        rows.iter().enumerate().map(row).collect()
    } else {
        Err(Error::wrong_type(rows, "(or list array)")
            .saying("A dog maze is made from a list or array of rows, not from ~S.", &[rows]))
    };
    DogMaze::from_rows(&texts?).map_err(refusal)
}

/// Makes the Lisp object, and warns once if neighbours disagree about walls.
fn new_maze(vm: &mut Vm, maze: DogMaze) -> Result {
    let first_wall = maze.one_sided_walls().next();
    if let Some((a, b)) = first_wall {
        let others = maze.one_sided_walls().count() - 1;
        let control = vm.heap.new_string(&format!(
            "The wall between cells {a} and {b} is on one side only, and blocks both ways.\
             ~[~; There is 1 more like it.~:; There are ~:*~D more like it.~]"
        ));
        vm.call_named(Named::Warn, &[control, others.into()])?;
    }
    Ok(vm.heap.new_native(maze))
}

fn side_name(heap: &mut Heap, side: Side) -> Value {
    heap.keyword(match side {
        Side::Top => "TOP",
        Side::Left => "LEFT",
        Side::Bottom => "BOTTOM",
        Side::Right => "RIGHT",
    })
}

/// A list of `(row column side)`.
fn passages(heap: &mut Heap, passages: &[(Cell, Side)]) -> Value {
    let passage = |&(cell, side): &(Cell, Side)| {
        let side = side_name(heap, side);
        heap.list(&[cell.row.into(), cell.column.into(), side])
    };
    let passages: Vec<_> = passages.iter().map(passage).collect();
    heap.list(&passages)
}

builtins! {
    /// A dog maze. ROWS is a list or array of rows of wall strings such as "1010" (top, left,
    /// bottom, right; 1 is a wall), or one string with the text of a maze file.
    "rlisp:make-dog-maze" (rows) |vm| {
        let maze = match vm.heap.text(rows) {
            Some(text) => text.parse().map_err(refusal)?,
            None => from_rows(&mut vm.heap, rows)?,
        };
        new_maze(vm, maze)
    }

    /// The dog maze in TEXT, which came from the file NAME.
    "%parse-dog-maze" (text name) |vm| {
        let name = vm.heap.expect_text(name)?;
        let maze = vm.heap.expect_text(text)?.parse();
        let in_file = |cause| Error::plain("SIMPLE-ERROR", format!("{name}: {cause}."));
        new_maze(vm, maze.map_err(in_file)?)
    }

    /// The number of rows in MAZE.
    "rlisp:dog-maze-rows" (maze) |heap| { Ok(dog_maze(heap, maze)?.rows().into()) }

    /// The number of columns in MAZE.
    "rlisp:dog-maze-columns" (maze) |heap| { Ok(dog_maze(heap, maze)?.columns().into()) }

    /// A fresh string of the four digits of a cell. ROW and COLUMN count from 0 at the top left.
    "rlisp:dog-maze-cell" (maze row column) |heap| {
        let (maze, cell) = place(heap, maze, row, column)?;
        let digits = maze.walls(cell).to_string();
        Ok(heap.new_string(&digits))
    }

    /// The sides of a cell that its own digits leave open: some of :TOP, :LEFT, :BOTTOM and :RIGHT.
    "rlisp:dog-maze-open-sides" (maze row column) |heap| {
        let (maze, cell) = place(heap, maze, row, column)?;
        let sides: Vec<_> = maze.open_sides(cell).collect();
        let names: Vec<_> = sides.into_iter().map(|side| side_name(heap, side)).collect();
        Ok(heap.list(&names))
    }

    /// A (row column side) for each step from a cell: where it leads, and the side it leaves by.
    /// A step needs both facing sides open.
    "rlisp:dog-maze-moves" (maze row column) |heap| {
        let (maze, cell) = place(heap, maze, row, column)?;
        let moves: Vec<_> = maze.moves(cell).map(|(side, next)| (next, side)).collect();
        Ok(passages(heap, &moves))
    }

    /// A (row column side) for each open outer side of MAZE in row order, or of one cell of it.
    "rlisp:dog-maze-gates" (maze &optional row column) |heap| {
        let gates: Vec<_> = match row {
            None => dog_maze(heap, maze)?.gates().collect(),
            Some(row) => {
                let (maze, cell) = place(heap, maze, row, column.into())?;
                maze.gates_of(cell).map(|side| (cell, side)).collect()
            }
        };
        Ok(passages(heap, &gates))
    }

    /// MAZE as text: a row a line, such as [1110 1010 1011], with no final newline.
    "rlisp:dog-maze-text" (maze) |heap| {
        let text = dog_maze(heap, maze)?.to_string();
        heap.reserve(text.len())?;
        Ok(heap.new_string(&text))
    }
}
