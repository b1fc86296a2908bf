//! The calls into the Lisp library, which does the searching and the drawing.

use serde::Serialize;
use serde_json::Number;

use super::input::{Origin, Puzzle};
use super::review::Remarks;
use super::scenarios::Scenario;
use runtime::function_table;
use runtime::value::{Error, NIL, Package, Result, Value};
use runtime::vm::Vm;
use stdlib::{files, numbers, princ};

pub(super) const PROBLEM_FUNCTIONS: [&str; 9] = [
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

function_table! {
    /// A function of draw.lisp.
    Draw {
        KeepVisits = "KEEP-VISITS",
        MakeSceneOf = "MAKE-SCENE-OF",
        RecordNativeRun = "RECORD-NATIVE-RUN",
        RecordRun = "RECORD-RUN",
        RunActions = "RUN-ACTIONS",
        RunCost = "RUN-COST",
        RunEntered = "RUN-ENTERED",
        RunExpanded = "RUN-EXPANDED",
        RunMaintained = "RUN-MAINTAINED",
        RunName = "RUN-NAME",
        RunNote = "RUN-NOTE",
        WriteHtml = "WRITE-HTML",
        WriteReplay = "WRITE-REPLAY",
        WriteSvg = "WRITE-SVG",
        WriteText = "WRITE-TEXT",
    }
}

function_table! {
    /// A function of `CL-USER` that makes a problem.
    Maker {
        Maze = "LOAD-MAZE-PROBLEM",
        Route = "LOAD-ROUTE-PROBLEM",
        Routes = "LOAD-SCENARIO-PROBLEMS",
        DogMaze = "LOAD-DOG-MAZE-PROBLEM",
        Board = "MAKE-PUZZLE-PROBLEM",
        Samples = "SAMPLE-PROBLEMS",
    }
}

impl Maker {
    fn of(puzzle: &Puzzle) -> Maker {
        match puzzle {
            Puzzle::Maze(_) | Puzzle::Dots(_) => Maker::Maze,
            Puzzle::Map(..) => Maker::Route,
            Puzzle::Scenarios(_) => Maker::Routes,
            Puzzle::DogMaze(_) => Maker::DogMaze,
            Puzzle::Board(_) => Maker::Board,
            Puzzle::Sample(_) => Maker::Samples,
        }
    }
}

/// A line of `--json`.
#[derive(Serialize)]
pub struct Outcome {
    /// Which of several inputs this is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    pub algorithm: String,
    pub solved: bool,
    cost: Option<Number>,
    actions: Option<Vec<String>>,
    pub entered: Option<i64>,
    expanded: Option<i64>,
    maintained: Option<i64>,
    #[serde(flatten)]
    pub remarks: Option<Remarks>,
    /// A doubt about the solution.
    #[serde(skip)]
    pub note: Option<String>,
}

impl Outcome {
    pub fn cost(&self) -> Option<f64> {
        self.cost.as_ref()?.as_f64()
    }

    /// The code and the message of each finding.
    pub fn findings(&self) -> impl Iterator<Item = (&str, &str)> {
        let findings = self.remarks.iter().flat_map(|remarks| &remarks.findings);
        findings.map(|finding| (&*finding.code, &*finding.message))
    }
}

/// Calls the function `name` of `package`, and keeps the result from the collector.
pub(super) fn call(vm: &mut Vm, package: Value, name: &str, arguments: &[Value]) -> Result {
    let function = vm.heap.intern(package, name);
    let result = vm.call(function, arguments)?;
    Ok(vm.heap.root(result))
}

fn drawing_package(vm: &Vm) -> Value {
    vm.heap.find_package("RLISP/DRAW").unwrap_or(Package::USER)
}

pub(super) fn draw(vm: &mut Vm, function: Draw, arguments: &[Value]) -> Result {
    call(vm, drawing_package(vm), function.name(), arguments)
}

/// Loads the searches, the drawing, and the problem functions for `puzzle`.
pub fn load(vm: &mut Vm, puzzle: &Puzzle, needs_more_searches: bool) -> Result<()> {
    let searches = if needs_more_searches { "more-search.lisp" } else { "search.lisp" };
    let problem = match puzzle {
        Puzzle::Maze(_) | Puzzle::Sample(_) => "maze.lisp",
        Puzzle::Dots(_) => "problems/pacman.lisp",
        Puzzle::Map(..) | Puzzle::Scenarios(_) => "problems/moving-ai.lisp",
        Puzzle::DogMaze(_) => "dog-maze.lisp",
        Puzzle::Board(_) => "puzzle.lisp",
    };
    [searches, problem, "draw.lisp"].into_iter().try_for_each(|name| files::load_bundled(vm, name))
}

/// Runs `load`. If its file is about mazes and not `puzzle`, as the caller knows or as its loader
/// shows, this puts `puzzle`'s functions back and says so. A student's searches need the rest of
/// such a file, `make-child` above all.
pub(super) fn keeping_problem(
    vm: &mut Vm,
    puzzle: &Puzzle,
    is_about_mazes: bool,
    load: impl FnOnce(&mut Vm) -> Result<()>,
) -> Result<bool> {
    let names = [Maker::Maze.name(), Maker::of(puzzle).name(), "SUCCESSORS", "GOAL-TEST", "H", "F"];
    let symbols = names.map(|name| vm.heap.intern(Package::USER, name));
    let functions = |vm: &Vm| symbols.map(|symbol| vm.heap.symbol(symbol).function());
    let before = functions(vm);
    vm.heap.root_all(&[symbols, before].concat());
    load(vm)?;
    let after = functions(vm);
    let is_about_another = Maker::of(puzzle) != Maker::Maze && before[1] == after[1];
    let is_set_aside = is_about_another && (is_about_mazes || before[0] != after[0]);
    if is_set_aside {
        symbols
            .into_iter()
            .zip(before)
            .skip(2)
            .try_for_each(|(it, old)| vm.set_function(it, old))?;
    }
    Ok(is_set_aside)
}

pub(super) fn filename(vm: &mut Vm, origin: &Origin) -> Result {
    let path = match origin {
        Origin::Disk(path) => path,
        Origin::Bundled(name) => {
            return Ok(vm.heap.new_string(&stdlib::files::bundled_namestring(name)));
        }
    };
    files::permit_siblings(vm, path);
    Ok(vm.heap.new_string(&path.to_string_lossy()))
}

pub fn make_problem(vm: &mut Vm, puzzle: &Puzzle, entrance: Option<[u32; 2]>) -> Result {
    let integer = |n: u32| Value::fixnum(n.into());
    let first = match puzzle {
        Puzzle::Maze(origin)
        | Puzzle::Dots(origin)
        | Puzzle::DogMaze(origin)
        | Puzzle::Map(origin, _) => filename(vm, origin)?,
        Puzzle::Scenarios(route) => return Ok(Scenario::load(vm, route)?[0].problem),
        Puzzle::Sample(index) => {
            let sample = samples(vm)?.get(*index).map(|&(_, problem)| problem);
            return sample.ok_or_else(|| Error::simple("There is no such sample problem.", &[]));
        }
        Puzzle::Board(board) => {
            let tiles: Vec<_> = board.tiles().iter().map(|&tile| integer(tile.into())).collect();
            vm.heap.list(&tiles)
        }
    };
    let cells = match *puzzle {
        Puzzle::Map(_, Some((from, to))) => vec![from, to],
        _ => entrance.into_iter().collect(),
    };
    let cell = cells.into_iter().flatten().map(integer);
    let arguments: Vec<_> = [first].into_iter().chain(cell).collect();
    call(vm, Package::USER, Maker::of(puzzle).name(), &arguments)
}

/// The name and the problem of each of the user's `sample-problems`.
fn samples(vm: &mut Vm) -> Result<Vec<(Value, Value)>> {
    let samples = call(vm, Package::USER, Maker::Samples.name(), &[])?;
    let pair = |sample| match vm.heap.to_vec(sample).as_deref() {
        Ok(&[name, problem, ..]) => Ok((name, problem)),
        _ => Err(Error::simple("SAMPLE-PROBLEMS gave ~S in place of (name problem).", &[sample])),
    };
    vm.heap.to_vec(samples)?.into_iter().map(pair).collect()
}

pub fn sample_names(vm: &mut Vm) -> Result<Vec<String>> {
    samples(vm)?.into_iter().map(|(name, _)| princ(vm, name)).collect()
}

/// The `[row, column]` of each cell where the dog may enter, if `puzzle` is a dog maze.
pub fn entrances(vm: &mut Vm, puzzle: &Puzzle) -> Result<Vec<[u32; 2]>> {
    let Puzzle::DogMaze(origin) = puzzle else { return Ok(Vec::new()) };
    let (package, file) = (vm.heap.find_package("RLISP"), filename(vm, origin)?);
    let package = package.unwrap_or(Package::USER);
    let maze = call(vm, package, "READ-DOG-MAZE", &[file])?;
    let gates = call(vm, package, "DOG-MAZE-GATES", &[maze])?;
    let mut cells = Vec::new();
    for gate in vm.heap.to_vec(gates)? {
        let place = vm.heap.to_vec(gate)?;
        cells.push([place[0].expect_index()? as u32, place[1].expect_index()? as u32]);
    }
    cells.dedup();
    Ok(cells)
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
    let mut field = |reader| draw(vm, reader, &[run]);
    let (name, cost, actions, note) = (
        field(Draw::RunName)?,
        field(Draw::RunCost)?,
        field(Draw::RunActions)?,
        field(Draw::RunNote)?,
    );
    let (entered, expanded, maintained) =
        (field(Draw::RunEntered)?, field(Draw::RunExpanded)?, field(Draw::RunMaintained)?);
    let actions = vm.heap.to_vec(actions)?.into_iter().map(|action| match action.is_symbol() {
        true => Ok(vm.heap.name(action).to_lowercase()),
        false => princ(vm, action),
    });
    let actions = actions.collect::<Result<_>>()?;
    Ok(Outcome {
        input: None,
        algorithm: vm.heap.expect_text(name)?,
        solved: cost != NIL,
        cost: json_number(vm, cost),
        actions: (cost != NIL).then_some(actions),
        entered: entered.as_fixnum(),
        expanded: expanded.as_fixnum(),
        maintained: maintained.as_fixnum(),
        remarks: None,
        note: vm.heap.text(note),
    })
}

pub(super) fn json_number(vm: &Vm, number: Value) -> Option<Number> {
    match (number.as_fixnum(), number.as_single()) {
        (Some(integer), _) => Some(integer.into()),
        // By way of its digits, or 0.1 would become 0.10000000149011612.
        (_, Some(single)) => Number::from_f64(single.to_string().parse().ok()?),
        _ => Number::from_f64(
            numbers::Real::of(&vm.heap, number)?.to_float(numbers::Precision::Double),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::new_vm;
    use runtime::vm::Settings;

    #[test]
    fn every_function_that_is_called_by_name_is_defined() {
        let vm = &mut new_vm(Settings::default());
        for file in ["search", "maze", "dog-maze", "puzzle", "problems/moving-ai", "draw"] {
            files::load_bundled(vm, &format!("{file}.lisp")).unwrap();
        }
        for maker in Maker::ALL {
            assert!(find_function(vm, maker.name()).is_some(), "{maker:?}");
        }
        for function in Draw::ALL {
            let symbol = vm.heap.intern(drawing_package(vm), function.name());
            assert!(vm.heap.symbol(symbol).function().is_function(), "{function:?}");
        }
    }
}
