//! Searching one maze or puzzle, and describing what each search did.

mod input;
mod library;

pub(crate) use input::{Origin, Puzzle};
pub(crate) use library::{Outcome, make_problem};

use super::FOUR_SEARCHES;
use crate::value::{Named, Result, Value};
use crate::vm::Vm;
use library::{Draw, draw};

const MORE_SEARCHES: [&str; 3] = ["dfs", "ids", "ida*"];

#[derive(Debug, thiserror::Error)]
#[error("there is no algorithm {0:?}; choose bfs, ucs, gbfs, a*, dfs, ids, ida* or all")]
pub(crate) struct UnknownAlgorithm(String);

/// The searches that were asked for. With none, the native solver takes the board.
pub(crate) struct Searches {
    names: Vec<String>,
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
        let mut names: Vec<_> = asked.iter().flat_map(|name| meant_by(name)).collect();
        let is_large_board = matches!(puzzle, Puzzle::Board(board) if board.width() > 3);
        if names.is_empty() && (has_users_code || !is_large_board) {
            names.push("a*".into());
        }
        library::load(vm, puzzle, names.iter().any(|name| MORE_SEARCHES.contains(&name.as_str())))?;
        Ok(Searches { ours: library::definitions(vm, &names), names, has_users_code })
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

/// `*` is awkward in a shell, so `star` will do.
fn meant_by(name: &str) -> Vec<String> {
    match name.trim().to_lowercase().as_str() {
        "all" => FOUR_SEARCHES.map(String::from).to_vec(),
        "astar" | "a-star" => vec!["a*".into()],
        "idastar" | "ida-star" => vec!["ida*".into()],
        name => vec![name.into()],
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Picture {
    Svg,
    Html,
}

/// What the searches did on one problem. Its Lisp values are rooted.
pub(crate) struct Record {
    pub outcomes: Vec<Outcome>,
    scene: Value,
    runs: Value,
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
        let (runs, title) = (vm.heap.list(&each), vm.heap.new_string(title));
        vm.heap.root(runs);
        let scene = draw(vm, Draw::MakeSceneOf, &[problem, runs, title])?;
        let outcomes = each.iter().map(|&run| library::outcome(vm, run)).collect::<Result<_>>()?;
        Ok(Record { outcomes, scene, runs })
    }

    /// Draws on `*standard-output*`.
    pub fn draw_as_text(&self, vm: &mut Vm) -> Result<()> {
        vm.call_named(Named::FreshLine, &[])?;
        draw(vm, Draw::WriteText, &[self.scene, self.runs]).map(drop)
    }

    pub fn picture(&self, vm: &mut Vm, kind: Picture) -> Result<String> {
        let writer = match kind {
            Picture::Svg => Draw::WriteSvg,
            Picture::Html => Draw::WriteHtml,
        };
        let stream = vm.call_named(Named::MakeStringOutputStream, &[])?;
        vm.heap.root(stream);
        draw(vm, writer, &[self.scene, self.runs, stream])?;
        let text = vm.call_named(Named::GetOutputStreamString, &[stream])?;
        vm.heap.expect_text(text)
    }
}
