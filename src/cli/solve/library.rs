//! The calls into the Lisp library, which does the searching and the drawing.

use serde::Serialize;
use serde_json::Number;

use super::input::{Origin, Puzzle};
use crate::builtins::{files, numbers};
use crate::syntax::princ;
use crate::value::{NIL, Named, Package, Result, Value};
use crate::vm::Vm;

const PROBLEM_FUNCTIONS: [&str; 9] = [
    "successors",
    "make-child",
    "goal-test",
    "g",
    "h",
    "f",
    "load-maze-problem",
    "load-dog-maze-problem",
    "make-puzzle-problem",
];

/// A line of `--json`.
#[derive(Serialize)]
pub(super) struct Outcome {
    pub algorithm: String,
    pub solved: bool,
    cost: Option<Number>,
    actions: Option<Vec<String>>,
    entered: Option<i64>,
    expanded: Option<i64>,
    maintained: Option<i64>,
    /// A doubt about the solution.
    #[serde(skip)]
    pub note: Option<String>,
}

/// Calls the function `name` of `package`, and keeps the result from the collector.
fn call(vm: &mut Vm, package: Value, name: &str, arguments: &[Value]) -> Result {
    let function = vm.heap.intern(package, name);
    let result = vm.call(function, arguments)?;
    Ok(vm.heap.root(result))
}

/// Calls a function of draw.lisp.
pub(super) fn draw(vm: &mut Vm, name: &str, arguments: &[Value]) -> Result {
    let package = vm.heap.find_package("RLISP/DRAW").unwrap_or(Package::USER);
    call(vm, package, name, arguments)
}

/// Loads the searches, the drawing, and the problem functions for `puzzle`.
pub(super) fn load(vm: &mut Vm, puzzle: &Puzzle, needs_more_searches: bool) -> Result<()> {
    let searches = if needs_more_searches { "more-search.lisp" } else { "search.lisp" };
    let problem = match puzzle {
        Puzzle::Maze(_) => "maze.lisp",
        Puzzle::DogMaze(_) => "dog-maze.lisp",
        Puzzle::Board(_) => "puzzle.lisp",
    };
    [searches, problem, "draw.lisp"].into_iter().try_for_each(|name| files::load_bundled(vm, name))
}

fn filename(vm: &mut Vm, origin: &Origin) -> Result {
    let path = match origin {
        Origin::Disk(path) => path,
        Origin::Piped(file) => file.path(),
        Origin::Bundled(name) => {
            let name = vm.heap.new_string(name);
            let pathname = vm.call_named(Named::LibraryFile, &[name])?;
            return vm.call_named(Named::Namestring, &[pathname]);
        }
    };
    files::permit_siblings(vm, path);
    Ok(vm.heap.new_string(&path.to_string_lossy()))
}

pub(super) fn make_problem(vm: &mut Vm, puzzle: &Puzzle, entrance: Option<[u32; 2]>) -> Result {
    let integer = |n: u32| Value::fixnum(n.into());
    let (maker, first) = match puzzle {
        Puzzle::Maze(origin) => ("LOAD-MAZE-PROBLEM", filename(vm, origin)?),
        Puzzle::DogMaze(origin) => ("LOAD-DOG-MAZE-PROBLEM", filename(vm, origin)?),
        Puzzle::Board(board) => {
            let tiles: Vec<_> = board.tiles().iter().map(|&tile| integer(tile.into())).collect();
            ("MAKE-PUZZLE-PROBLEM", vm.heap.list(&tiles))
        }
    };
    let cell = entrance.into_iter().flatten().map(integer);
    call(vm, Package::USER, maker, &[first].into_iter().chain(cell).collect::<Vec<_>>())
}

/// The user's symbol called `name`, if it names a function.
pub(super) fn find_function(vm: &mut Vm, name: &str) -> Option<Value> {
    let (symbol, _) = vm.heap.find_symbol(Package::USER, &name.to_uppercase())?;
    let cells = vm.heap.symbol(symbol);
    (cells.package == Package::USER && cells.function().bound().is_some()).then_some(symbol)
}

/// The functions that `searches` and a problem's names now stand for, to tell if any is replaced.
pub(super) fn definitions(vm: &mut Vm, searches: &[String]) -> Vec<Value> {
    let names = PROBLEM_FUNCTIONS.into_iter().chain(searches.iter().map(String::as_str));
    let function = |name| {
        let function = find_function(vm, name).map(|symbol| vm.heap.symbol(symbol).function());
        vm.heap.root(function.into())
    };
    names.map(function).collect()
}

pub(super) fn outcome(vm: &mut Vm, run: Value) -> Result<Outcome> {
    let mut field = |name: &str| draw(vm, &format!("RUN-{name}"), &[run]);
    let (name, cost, actions, note) =
        (field("NAME")?, field("COST")?, field("ACTIONS")?, field("NOTE")?);
    let (entered, expanded, maintained) =
        (field("ENTERED")?, field("EXPANDED")?, field("MAINTAINED")?);
    let actions = vm.heap.to_vec(actions)?.into_iter().map(|action| match action.is_symbol() {
        true => Ok(vm.heap.name(action).to_lowercase()),
        false => princ(vm, action),
    });
    let actions = actions.collect::<Result<_>>()?;
    Ok(Outcome {
        algorithm: vm.heap.expect_text(name)?,
        solved: cost != NIL,
        cost: json_number(vm, cost),
        actions: (cost != NIL).then_some(actions),
        entered: entered.as_fixnum(),
        expanded: expanded.as_fixnum(),
        maintained: maintained.as_fixnum(),
        note: vm.heap.text(note),
    })
}

fn json_number(vm: &Vm, number: Value) -> Option<Number> {
    match (number.as_fixnum(), number.as_single()) {
        (Some(integer), _) => Some(integer.into()),
        // By way of its digits, or 0.1 would become 0.10000000149011612.
        (_, Some(single)) => Number::from_f64(single.to_string().parse().ok()?),
        _ => Number::from_f64(
            numbers::Real::of(&vm.heap, number)?.to_float(numbers::Precision::Double),
        ),
    }
}
