//! Checking what the user's own code did, and averaging it. `lisp/solve` does the work.

use serde::Serialize;

use super::input::Puzzle;
use super::library::{self, call, find_function};
use runtime::function_table;
use runtime::value::{NIL, Package, Result, Value};
use runtime::vm::Vm;
use stdlib::files;

function_table! {
    /// A function of solve/review.lisp.
    Review {
        AdoptPackage = "ADOPT-PACKAGE",
        Averages = "AVERAGES",
        Bundled = "REVIEW-BUNDLED",
        Findings = "REVIEW-FINDINGS",
        Grid = "MAZE-GRID",
        Label = "LABEL-RUN",
        Reviews = "REVIEW-SEARCHES",
        Run = "REVIEW-RUN",
        WatchLibrary = "WATCH-LIBRARY",
        WriteAverages = "WRITE-AVERAGES",
        WriteReviews = "WRITE-REVIEWS",
    }
}

/// What a line of `--json` gains when there is code of the user's.
#[derive(Serialize)]
pub struct Remarks {
    /// The functions of the bundled library that took part.
    bundled: Vec<String>,
    pub(super) findings: Vec<SearchFinding>,
}

#[derive(Serialize)]
pub(super) struct SearchFinding {
    pub code: String,
    pub message: String,
}

/// A line of `--json`, after those of several mazes.
#[derive(Serialize)]
pub struct Summary {
    algorithm: String,
    averages: Averages,
}

#[derive(Serialize)]
struct Averages {
    entered: Option<serde_json::Number>,
    expanded: Option<serde_json::Number>,
    maintained: Option<serde_json::Number>,
    optimal: Option<i64>,
    solvable: Option<i64>,
}

pub(super) fn review(vm: &mut Vm, function: Review, arguments: &[Value]) -> Result {
    let package = vm.heap.find_package("RLISP/SOLVE").unwrap_or(Package::USER);
    call(vm, package, function.name(), arguments)
}

/// This comes after the library and before the user's code.
pub(super) fn load(vm: &mut Vm) -> Result<()> {
    files::load_bundled(vm, "solve/review.lisp")
}

/// Whether the user's own files define the function `name`.
pub(super) fn is_users(vm: &mut Vm, name: &str) -> bool {
    let Some(symbol) = find_function(vm, name) else { return false };
    let closure = vm.heap.closure(vm.heap.symbol(symbol).function());
    let span = closure.and_then(|closure| closure.code.span);
    // The prelude makes generic functions and accessors, but only on the user's behalf.
    span.map(|span| vm.heap.source(span.source))
        .is_none_or(|source| !source.is_library || source.is_prelude())
}

/// Has a note made of each call of one of `names` that is still the library's.
pub(super) fn watch_library<'a>(vm: &mut Vm, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let bundled = |name| find_function(vm, name).filter(|_| !is_users(vm, name));
    let bundled: Vec<_> = names.filter_map(bundled).collect();
    let bundled = vm.heap.list(&bundled);
    review(vm, Review::WatchLibrary, &[bundled]).map(drop)
}

/// Runs and checks each of `searches` on `problem`, which was made of `puzzle`.
pub(super) fn reviews(
    vm: &mut Vm,
    puzzle: &Puzzle,
    problem: Value,
    searches: &[Value],
    is_drawn: bool,
    is_averaged: bool,
) -> Result {
    let file = match puzzle {
        Puzzle::Maze(origin) => library::filename(vm, origin)?,
        _ => NIL,
    };
    let searches = vm.heap.list(searches);
    review(vm, Review::Reviews, &[problem, searches, file, is_drawn.into(), is_averaged.into()])
}

/// The 2-D array of `puzzle` as the library reads it, or NIL if it is not a maze.
pub(super) fn grid(vm: &mut Vm, puzzle: &Puzzle) -> Result {
    let Puzzle::Maze(origin) = puzzle else { return Ok(NIL) };
    let file = library::filename(vm, origin)?;
    review(vm, Review::Grid, &[file])
}

pub(super) fn remarks(vm: &mut Vm, one: Value) -> Result<Remarks> {
    let (bundled, findings) =
        (review(vm, Review::Bundled, &[one])?, review(vm, Review::Findings, &[one])?);
    let name = |symbol| vm.heap.name(symbol).to_lowercase();
    let finding = |finding| {
        let parts = vm.heap.to_vec(finding)?;
        Ok(SearchFinding { code: name(parts[0]), message: vm.heap.expect_text(parts[1])? })
    };
    Ok(Remarks {
        bundled: vm.heap.to_vec(bundled)?.into_iter().map(name).collect(),
        findings: vm.heap.to_vec(findings)?.into_iter().map(finding).collect::<Result<_>>()?,
    })
}

/// `cases` is a list of the reviews of each maze.
pub(super) fn summaries(vm: &mut Vm, cases: Value) -> Result<Vec<Summary>> {
    let rows = review(vm, Review::Averages, &[cases])?;
    let summary = |row| {
        let row = vm.heap.to_vec(row)?;
        let [entered, expanded, maintained] = [1, 2, 3].map(|i| library::json_number(vm, row[i]));
        let (optimal, solvable) = (row[4].as_fixnum(), row[5].as_fixnum());
        let averages = Averages { entered, expanded, maintained, optimal, solvable };
        Ok(Summary { algorithm: vm.heap.name(row[0]).to_lowercase(), averages })
    };
    vm.heap.to_vec(rows)?.into_iter().map(summary).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::new_vm;
    use runtime::vm::Settings;

    #[test]
    fn every_function_that_is_called_by_name_is_defined() {
        let vm = &mut new_vm(Settings::default());
        for file in ["search", "maze", "draw", "solve/review"] {
            files::load_bundled(vm, &format!("{file}.lisp")).unwrap();
        }
        let package = vm.heap.find_package("RLISP/SOLVE").unwrap();
        for function in Review::ALL {
            let symbol = vm.heap.intern(package, function.name());
            assert!(vm.heap.symbol(symbol).function().is_function(), "{function:?}");
        }
    }
}
