//! The sliding puzzle on Lisp data. A board is a list or vector of tiles in row order, or of rows.

use smallvec::SmallVec;

use super::{array_rows, elements, refusal};
use crate::puzzle::{Board, Direction, Goal, OptimalSolver, Progress, SolveError, solve_quickly};
use runtime::builtins;
use runtime::system::Progress as Shown;
use runtime::value::{ElementType, Error, Heap, ListCursor, NIL, Package, Result, Value};
use runtime::vm::Vm;
use stdlib::environment::{random_seed, system};

/// Room for the largest board, off the heap.
type Tiles<T> = SmallVec<[T; 32]>;

fn tile_number(tile: Value) -> Result<i64> {
    tile.as_fixnum().ok_or_else(|| {
        Error::wrong_type(tile, "(integer 0 24)")
            .saying("~S is not a tile: tiles are whole numbers, and 0 is the blank.", &[tile])
    })
}

fn not_a_board(value: Value) -> Error {
    Error::wrong_type(value, "(or list array)")
        .saying("A board is a list or vector of tiles, or of rows, and ~S is neither.", &[value])
}

/// The rows of a board that is written in rows.
fn rows(heap: &mut Heap, board: Value) -> Result<Option<Vec<Vec<Value>>>> {
    let first = match heap.uncons(board) {
        Some((first, _)) => first,
        None if heap.vector_items(board).is_some() => heap.item(board, 0).into(),
        None => return Ok(array_rows(heap, board)),
    };
    if !first.is_cons() && heap.vector_items(first).is_none() {
        return Ok(None);
    }
    let rows = elements(heap, board)?.unwrap_or_default();
    let row = |&row: &Value| {
        heap.poll()?;
        elements(heap, row)?.ok_or_else(|| {
            Error::wrong_type(row, "sequence")
                .saying("This board is written in rows, but ~S is not a row.", &[row])
        })
    };
    rows.iter().map(row).collect::<Result<_>>().map(Some)
}

fn read_board(heap: &mut Heap, board: Value) -> Result<Board> {
    let numbers = |row: &[Value]| row.iter().copied().map(tile_number).collect::<Result<Vec<_>>>();
    if let Some(rows) = rows(heap, board)? {
        let rows: Vec<_> = rows.iter().map(|row| numbers(row)).collect::<Result<_>>()?;
        Board::from_rows(&rows)
    } else if board.is_list() {
        let (mut tiles, mut cursor) = (Tiles::new(), ListCursor::new(board));
        while let Some(tile) = cursor.next(heap)? {
            tiles.push(tile_number(tile)?);
        }
        Board::new(&tiles)
    } else {
        let tiles = heap.vector_values(board).filter(|_| !heap.is_string(board));
        Board::new(&numbers(&tiles.ok_or_else(|| not_a_board(board))?)?)
    }
    .map_err(refusal)
}

/// A board and its goal. A goal that is absent or NIL is the tiles in order.
fn board_and_goal(heap: &mut Heap, board: Value, goal: Option<Value>) -> Result<(Board, Goal)> {
    let board = read_board(heap, board)?;
    let target = goal.and_then(Value::non_nil).map(|goal| read_board(heap, goal)).transpose()?;
    Ok((board, Goal::for_board(&board, target).map_err(refusal)?))
}

fn tile_values(board: &Board) -> Tiles<Value> {
    board.tiles().iter().map(|&tile| Value::fixnum(tile.into())).collect()
}

/// `board` as a list or a vector, flat or in rows, as `model` is. An array gives a list of rows.
fn shaped_like(heap: &mut Heap, board: &Board, model: Value) -> Result {
    let is_vector = heap.vector_items(model).is_some();
    let sequence = |heap: &mut Heap, items: &[Value]| {
        if is_vector { heap.new_vector(ElementType::Any, items) } else { heap.list(items) }
    };
    let mut items = tile_values(board);
    if rows(heap, model)?.is_some() {
        items = items.chunks(board.width()).map(|row| sequence(heap, row)).collect();
    }
    Ok(sequence(heap, &items))
}

/// `tile`, if a board could hold it.
fn small_tile(tile: Value) -> Result<Option<u8>> {
    Ok(u8::try_from(tile_number(tile)?).ok())
}

/// `(actions cost)`, with the actions that puzzle.lisp uses.
fn solution(heap: &mut Heap, moves: &[Direction]) -> Value {
    let action = |direction: &Direction| {
        let name = match direction {
            Direction::Up => "UP",
            Direction::Down => "DOWN",
            Direction::Left => "LEFT",
            Direction::Right => "RIGHT",
        };
        heap.intern(Package::USER, name)
    };
    let actions: Vec<_> = moves.iter().map(action).collect();
    let actions = heap.list(&actions);
    heap.list(&[actions, moves.len().into()])
}

/// Only the building of big tables is worth showing.
fn shown(progress: Progress) -> Option<Shown<'static>> {
    const INSTANT_PLACEMENTS: u64 = 1_000_000;
    match progress {
        Progress::Building { done, total } if total > INSTANT_PLACEMENTS => {
            Some(Shown::Fraction { work: "Building tables", done, total })
        }
        _ => None,
    }
}

fn solve(vm: &mut Vm, board: &Board, goal: &Goal) -> Result {
    let mut solver = std::mem::take(vm.state::<OptimalSolver>());
    let system = system(vm);
    let outcome = solver.solve(board, goal, |progress| {
        system.show_progress(shown(progress));
        vm.heap.check_for_stop()
    });
    system.show_progress(None);
    *vm.state() = solver;
    match outcome {
        Ok(found) => {
            let values = [solution(&mut vm.heap, &found.moves), vm.heap.integer(found.nodes)];
            vm.values(&values)
        }
        Err(SolveError::Unsolvable) => vm.values(&[NIL, Value::fixnum(0)]),
        Err(SolveError::Stopped(error)) => Err(error),
        Err(too_large @ SolveError::TooLarge) => Err(refusal(too_large)
            .with_help("`rlisp:puzzle-solve-quickly` finds a solution that may be longer")),
    }
}

builtins! {
    /// A fresh list of the tiles of BOARD in row order. A board is a list or vector of tiles in
    /// row order, or of rows, or a square array, from 2x2 to 5x5, with 0 as the blank.
    "rlisp:puzzle-tiles" (board) |heap| {
        let tiles = tile_values(&read_board(heap, board)?);
        Ok(heap.list(&tiles))
    }

    /// True if sliding can turn BOARD into GOAL, by default the tiles in order with the blank last.
    "rlisp:puzzle-solvable-p" (board &optional goal) |heap| {
        let (board, goal) = board_and_goal(heap, board, goal)?;
        Ok(goal.is_reachable_from(&board).into())
    }

    /// True if BOARD is GOAL, by default the tiles in order with the blank last.
    "rlisp:puzzle-complete-p" (board &optional goal) |heap| {
        let (board, goal) = board_and_goal(heap, board, goal)?;
        Ok((board == *goal.board()).into())
    }

    /// The place of TILE on BOARD, counting from 0 in row order, or NIL if there is no such tile.
    "rlisp:puzzle-find-piece" (board tile) |heap| {
        let board = read_board(heap, board)?;
        Ok(small_tile(tile)?.and_then(|tile| board.find(tile)).into())
    }

    /// A fresh board like BOARD with TILE slid into the blank, or NIL if it is not beside it.
    "rlisp:puzzle-slide" (board tile) |heap| {
        let before = read_board(heap, board)?;
        let after = small_tile(tile)?.and_then(|tile| before.moved(before.direction_of(tile)?));
        after.map_or(Ok(NIL), |after| shaped_like(heap, &after, board))
    }

    /// A list of tiles drawn uniformly from the solvable, unsolved boards that are WIDTH wide (4 by
    /// default). The same SEED, a whole number, gives the same board.
    "rlisp:puzzle-shuffle" (&optional width seed) |vm| {
        let width = width.and_then(Value::non_nil).map_or(Ok(4), Value::expect_index)?;
        let seed = seed.and_then(Value::non_nil).map(Value::expect_index).transpose()?;
        let goal = Goal::new(Board::solved(width).map_err(refusal)?);
        let seed = seed.map_or_else(|| random_seed(vm), |seed| Ok(seed as u64))?;
        Ok(vm.heap.list(&tile_values(&Board::shuffled(&goal, seed))))
    }

    /// The sum of the distances of the tiles on BOARD from their places in GOAL.
    "rlisp:puzzle-manhattan" (board &optional goal) |heap| {
        let (board, goal) = board_and_goal(heap, board, goal)?;
        Ok(Value::fixnum(goal.manhattan(&board).into()))
    }

    /// PUZZLE-MANHATTAN, plus two for each tile that must leave its row or column to let others
    /// pass. It never exceeds the moves needed.
    "rlisp:puzzle-linear-conflict" (board &optional goal) |heap| {
        let (board, goal) = board_and_goal(heap, board, goal)?;
        Ok(Value::fixnum(goal.linear_conflict(&board).into()))
    }

    /// A shortest (actions cost) from BOARD, up to 4x4, to GOAL, or NIL if there is none. An action
    /// is the way the blank moves. The second value is the number of boards generated.
    "rlisp:puzzle-solve" (board &optional goal) |vm| {
        let (board, goal) = board_and_goal(&mut vm.heap, board, goal)?;
        solve(vm, &board, &goal)
    }

    /// Like PUZZLE-SOLVE for any board up to 5x5, but the solution may not be the shortest.
    "rlisp:puzzle-solve-quickly" (board &optional goal) |heap| {
        let (board, goal) = board_and_goal(heap, board, goal)?;
        Ok(solve_quickly(&board, &goal).map(|moves| solution(heap, &moves)).into())
    }
}
