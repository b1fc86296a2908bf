//! Loading the searches that were asked for, and running them.

use super::library::{self, Draw, draw};
use super::review::{self, Review, review};
use super::{Purpose, Puzzle, Record};
use crate::FOUR_SEARCHES;
use runtime::value::{Error, Result, Value};
use runtime::vm::Vm;

const MORE_SEARCHES: [&str; 3] = ["dfs", "ids", "ida*"];

#[derive(Debug, thiserror::Error)]
#[error("there is no algorithm {0:?}; choose bfs, ucs, gbfs, a*, dfs, ids, ida* or all")]
pub struct UnknownAlgorithm(String);

/// What the user has asked for, and how to answer them.
pub struct Plan<'a> {
    pub puzzles: &'a [Puzzle],
    pub algorithms: &'a [String],
    pub purpose: Purpose,
    /// The searches are then watched more closely, which slows them.
    pub is_replayed: bool,
    pub has_users_code: bool,
    pub note: fn(&str),
    pub refuse: fn(UnknownAlgorithm) -> Error,
}

/// Searches that are ready to run. With none, the native solver takes the board.
pub struct Searches {
    pub symbols: Vec<Value>,
    purpose: Purpose,
    is_reviewed: bool,
}

impl Searches {
    /// Loads the library, and then has each of the user's `files` replace what it will.
    pub fn load<File>(
        vm: &mut Vm,
        plan: Plan,
        files: &[File],
        is_about_mazes: impl Fn(&File) -> bool,
        load: impl Fn(&mut Vm, &File) -> Result<()>,
    ) -> Result<Searches> {
        let Plan { puzzles, purpose, has_users_code, note, .. } = plan;
        let puzzle = Puzzle::most_general(puzzles);
        let has_mazes = puzzles.iter().any(|it| matches!(it, Puzzle::Maze(_)));
        if has_mazes && matches!(puzzle, Puzzle::Dots(_)) {
            note("some layouts have several dots, so the bundled h is Pac-Man's for all of them");
        }
        let spellings = plan.spellings();
        let mut names: Vec<_> = spellings.iter().map(|it| meant_by(it).to_string()).collect();
        library::load(vm, puzzle, names.iter().any(|name| MORE_SEARCHES.contains(&name.as_str())))?;
        let is_reviewed = has_users_code || purpose == Purpose::Averages;
        if is_reviewed {
            review::load(vm)?;
        }
        let ours = library::definitions(vm, &names);
        for file in files {
            if library::keeping_problem(vm, puzzle, is_about_mazes(file), |vm| load(vm, file))? {
                note(
                    "a file for --load is about mazes and this input is not one, \
                     so its successors, goal-test, h and f are not used",
                );
            }
        }
        if plan.is_replayed {
            draw(vm, Draw::KeepVisits, &[])?;
        }
        if has_users_code {
            review(vm, Review::AdoptPackage, &[])?;
            // An `astar` of the user's is not our `a*`.
            for (name, spelling) in names.iter_mut().zip(spellings) {
                if review::is_users(vm, &spelling) {
                    *name = spelling;
                }
            }
            if library::definitions(vm, &names) == ours {
                note(
                    "--load defined neither the search nor a problem function in CL-USER, \
                     so the library's are used",
                );
            }
        }
        let symbols = names.into_iter().map(|name| plan.find(vm, name)).collect::<Result<_>>()?;
        // This comes last, since it wraps the library's functions.
        if is_reviewed {
            let searches = FOUR_SEARCHES.into_iter().chain(MORE_SEARCHES);
            review::watch_library(vm, searches.chain(library::PROBLEM_FUNCTIONS))?;
        }
        Ok(Searches { symbols, purpose, is_reviewed })
    }

    /// Runs each search on `problem`, which was made of `puzzle`.
    pub fn record(
        &self,
        vm: &mut Vm,
        puzzle: &Puzzle,
        problem: Value,
        title: &str,
    ) -> Result<Record> {
        if self.is_reviewed {
            Record::reviewed(vm, puzzle, problem, &self.symbols, title, self.purpose)
        } else {
            Record::of(vm, problem, &self.symbols, title, self.purpose == Purpose::Drawing)
        }
    }
}

impl Plan<'_> {
    /// The name of each search to run, as it was spelt.
    fn spellings(&self) -> Vec<String> {
        match (self.algorithms, self.puzzles) {
            ([], [Puzzle::Board(board)]) if board.width() > 3 && !self.has_users_code => Vec::new(),
            ([], [_]) => listed_by("a*"),
            ([], _) => listed_by("all"),
            (asked, _) => asked.iter().flat_map(|name| listed_by(name)).collect(),
        }
    }

    fn find(&self, vm: &mut Vm, name: String) -> Result {
        let is_ours = FOUR_SEARCHES.iter().chain(&MORE_SEARCHES).any(|&ours| ours == name);
        let search = library::find_function(vm, &name).filter(|_| is_ours || self.has_users_code);
        search.ok_or_else(|| (self.refuse)(UnknownAlgorithm(name)))
    }
}

fn listed_by(name: &str) -> Vec<String> {
    match name.trim().to_lowercase().as_str() {
        "all" => FOUR_SEARCHES.map(String::from).to_vec(),
        name => vec![name.into()],
    }
}

/// `*` is awkward in a shell, so `star` will do.
fn meant_by(spelling: &str) -> &str {
    match spelling {
        "astar" | "a-star" => "a*",
        "idastar" | "ida-star" => "ida*",
        name => name,
    }
}
