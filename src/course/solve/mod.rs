//! Searching a maze or puzzle, and describing and checking what each search did.

mod input;
mod library;
mod review;
mod scenarios;

pub(crate) use input::{Origin, Puzzle};
pub(crate) use library::{Outcome, make_problem};
pub(crate) use review::Summary;
#[cfg(feature = "cli")]
pub(crate) use {input::Route, scenarios::Scenario};

use super::FOUR_SEARCHES;
use crate::value::{Named, Result, Value};
use crate::vm::Vm;
use library::{Draw, draw};
use review::{Review, review};

const MORE_SEARCHES: [&str; 3] = ["dfs", "ids", "ida*"];

#[derive(Debug, thiserror::Error)]
#[error("there is no algorithm {0:?}; choose bfs, ucs, gbfs, a*, dfs, ids, ida* or all")]
pub(crate) struct UnknownAlgorithm(String);

/// The searches that were asked for. With none, the native solver takes the board.
pub(crate) struct Searches {
    names: Vec<String>,
    /// The same, as they were spelt.
    spellings: Vec<String>,
    /// What the library defined under those names and a problem's.
    ours: Vec<Value>,
    has_users_code: bool,
}

impl Searches {
    /// Loads the library. The caller then loads the user's code, if it `has_users_code`.
    pub fn load(
        vm: &mut Vm,
        puzzle: &Puzzle,
        asked: &[String],
        has_users_code: bool,
    ) -> Result<Searches> {
        let mut spellings: Vec<_> = asked.iter().flat_map(|name| listed_by(name)).collect();
        let is_large_board = matches!(puzzle, Puzzle::Board(board) if board.width() > 3);
        if spellings.is_empty() && (has_users_code || !is_large_board) {
            spellings.push("a*".into());
        }
        let names: Vec<String> = spellings.iter().map(|name| meant_by(name).into()).collect();
        library::load(vm, puzzle, names.iter().any(|name| MORE_SEARCHES.contains(&name.as_str())))?;
        if has_users_code {
            review::load(vm)?;
        }
        Ok(Searches { ours: library::definitions(vm, &names), names, spellings, has_users_code })
    }

    /// Takes in what the user's code has defined. An `astar` of the user's is not our `a*`.
    pub fn meet_users_code(&mut self, vm: &mut Vm) -> Result<()> {
        if !self.has_users_code {
            return Ok(());
        }
        review(vm, Review::AdoptPackage, &[])?;
        for (name, spelling) in self.names.iter_mut().zip(&self.spellings) {
            if review::is_users(vm, spelling) {
                name.clone_from(spelling);
            }
        }
        Ok(())
    }

    /// Gets ready for `Record::reviewed`. This comes last, since it wraps the library's functions.
    pub fn begin_review(&self, vm: &mut Vm) -> Result<()> {
        if !self.has_users_code {
            review::load(vm)?;
        }
        let names = FOUR_SEARCHES.into_iter().chain(MORE_SEARCHES);
        review::watch_library(vm, names.chain(library::PROBLEM_FUNCTIONS))
    }

    /// Whether there is code of the user's, and it has replaced nothing that will run.
    pub fn ignores_users_code(&self, vm: &mut Vm) -> bool {
        self.has_users_code && library::definitions(vm, &self.names) == self.ours
    }

    /// Has the searches watched as closely as `Picture::Html` needs, which slows them.
    pub fn prepare_replay(&self, vm: &mut Vm) -> Result<()> {
        draw(vm, Draw::KeepVisits, &[]).map(drop)
    }

    pub fn symbols(&self, vm: &mut Vm) -> std::result::Result<Vec<Value>, UnknownAlgorithm> {
        let find = |name: &String| {
            let is_ours = FOUR_SEARCHES.iter().chain(&MORE_SEARCHES).any(|ours| ours == name);
            let search =
                library::find_function(vm, name).filter(|_| is_ours || self.has_users_code);
            search.ok_or_else(|| UnknownAlgorithm(name.clone()))
        };
        self.names.iter().map(find).collect()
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

/// What a record is for, which decides what is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Drawing,
    Figures,
    Averages,
}

#[derive(Clone, Copy)]
pub(crate) enum Picture {
    Svg,
    Html,
    /// The JSON that a page replays.
    #[cfg(target_family = "wasm")]
    Replay,
}

/// What the searches did on one problem. Its Lisp values are rooted.
pub(crate) struct Record {
    pub outcomes: Vec<Outcome>,
    scene: Value,
    runs: Value,
    reviews: Option<Value>,
}

impl Record {
    /// Runs each of `searches` or, if there are none, the native solver.
    pub fn of(
        vm: &mut Vm,
        problem: Value,
        searches: &[Value],
        title: &str,
        is_drawn: bool,
    ) -> Result<Record> {
        let each = if searches.is_empty() {
            vec![draw(vm, Draw::RecordNativeRun, &[problem])?]
        } else {
            let record = |&search| draw(vm, Draw::RecordRun, &[problem, search, is_drawn.into()]);
            searches.iter().map(record).collect::<Result<_>>()?
        };
        Record::of_runs(vm, problem, &each, title)
    }

    /// Runs each of `searches` on `problem`, which was made of `puzzle`, and checks what it did.
    pub fn reviewed(
        vm: &mut Vm,
        puzzle: &Puzzle,
        problem: Value,
        searches: &[Value],
        title: &str,
        purpose: Purpose,
    ) -> Result<Record> {
        let (is_drawn, is_averaged) = (purpose == Purpose::Drawing, purpose == Purpose::Averages);
        let reviews = review::reviews(vm, puzzle, problem, searches, is_drawn, is_averaged)?;
        let each = vm.heap.to_vec(reviews)?;
        let runs = each.iter().map(|&one| review(vm, Review::Run, &[one]));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let mut record = Record::of_runs(vm, problem, &runs, title)?;
        for (outcome, one) in record.outcomes.iter_mut().zip(each) {
            outcome.remarks = Some(review::remarks(vm, one)?);
            outcome.input = is_averaged.then(|| title.into());
            review(vm, Review::Label, &[one])?;
        }
        Ok(Record { reviews: Some(reviews), ..record })
    }

    fn of_runs(vm: &mut Vm, problem: Value, each: &[Value], title: &str) -> Result<Record> {
        let (runs, title) = (vm.heap.list(each), vm.heap.new_string(title));
        vm.heap.root(runs);
        let scene = draw(vm, Draw::MakeSceneOf, &[problem, runs, title])?;
        let outcomes = each.iter().map(|&run| library::outcome(vm, run)).collect::<Result<_>>()?;
        Ok(Record { outcomes, scene, runs, reviews: None })
    }

    /// Draws on `*standard-output*`.
    pub fn draw_as_text(&self, vm: &mut Vm) -> Result<()> {
        vm.call_named(Named::FreshLine, &[])?;
        match self.reviews {
            Some(reviews) => review(vm, Review::WriteReviews, &[self.scene, reviews]).map(drop),
            None => draw(vm, Draw::WriteText, &[self.scene, self.runs]).map(drop),
        }
    }

    pub fn picture(&self, vm: &mut Vm, kind: Picture) -> Result<String> {
        let writer = match kind {
            Picture::Svg => Draw::WriteSvg,
            Picture::Html => Draw::WriteHtml,
            #[cfg(target_family = "wasm")]
            Picture::Replay => Draw::WriteReplay,
        };
        let stream = vm.call_named(Named::MakeStringOutputStream, &[])?;
        vm.heap.root(stream);
        draw(vm, writer, &[self.scene, self.runs, stream])?;
        let text = vm.call_named(Named::GetOutputStreamString, &[stream])?;
        vm.heap.expect_text(text)
    }
}

/// The reviewed records of several mazes, as a rooted Lisp list.
pub(crate) struct Series(Value);

impl Series {
    pub fn of(vm: &mut Vm, records: &[Record]) -> Series {
        let reviews: Vec<_> = records.iter().filter_map(|record| record.reviews).collect();
        let cases = vm.heap.list(&reviews);
        Series(vm.heap.root(cases))
    }

    pub fn summaries(&self, vm: &mut Vm) -> Result<Vec<Summary>> {
        review::summaries(vm, self.0)
    }

    /// Writes the figures, the findings and the averages on `*standard-output*`.
    pub fn write(&self, vm: &mut Vm, titles: &[String]) -> Result<()> {
        let titles: Vec<_> = titles.iter().map(|title| vm.heap.new_string(title)).collect();
        let titles = vm.heap.list(&titles);
        review(vm, Review::WriteAverages, &[titles, self.0]).map(drop)
    }
}
