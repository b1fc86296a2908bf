//! The Search tab's problems and searches.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::debugging::{self, Breakpoints};
use super::page::{self, Console};
use super::program::Program;
use super::project::Project;
use super::session::Ending;
use super::{Answer, hints};
use course::puzzle::{Board, BoardError, Goal, solve_quickly};
use course::solve::{
    Picture, Plan, Purpose, Puzzle, Scenario, Searches, Series, entrances, load_library,
    make_problem, sample_names,
};
use runtime::value::{self, Error, sym};
use runtime::vm::Vm;
use stdlib::streams;
use tools::check::is_lisp_file;
use tools::repl::Face;

/// A maze, a map, its scenarios, a dog maze, a board, or a Lisp file with `sample-problems`.
#[derive(Deserialize)]
pub(super) struct Input {
    name: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Search {
    project: Project,
    /// Whether the user's searches are wanted, and not the library's.
    is_own: bool,
    inputs: Vec<Input>,
    algorithms: Vec<String>,
    /// The start and the goal on a Moving AI map.
    ends: Option<([u32; 2], [u32; 2])>,
    /// Which of those that [`describe`] lists, counted from 0.
    #[serde(default)]
    variant: u32,
    /// The inputs are averaged, however few, and not drawn.
    #[serde(default)]
    is_averaged: bool,
    #[serde(default)]
    breakpoints: Breakpoints,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Maze,
    Map,
    Scenarios,
    DogMaze,
    Board,
    Samples,
}

impl Input {
    fn puzzle(&self) -> Result<Puzzle, BoardError> {
        if is_lisp_file(&self.name) {
            return Ok(Puzzle::Sample(0));
        }
        Puzzle::in_file(Path::new(&self.name), &self.text)
    }
}

/// An interpreter that has `inputs` on its disk, beside the project's files.
fn program_for(project: &mut Project, inputs: &[Input]) -> Program {
    project.files.extend(inputs.iter().map(|input| (input.name.clone(), input.text.clone())));
    let mut program = Program::new(Console::OutputOnly);
    program.receive(project);
    program
}

/// What kind of problem `input` has, and a label for each way to pose it, if there are several.
pub(super) fn describe(mut project: Project, input: &Input) -> Answer {
    let puzzle = input.puzzle()?;
    let kind = match puzzle {
        Puzzle::Maze(_) | Puzzle::Dots(_) => Kind::Maze,
        Puzzle::Map(..) => Kind::Map,
        Puzzle::Scenarios(_) => Kind::Scenarios,
        Puzzle::DogMaze(_) => Kind::DogMaze,
        Puzzle::Board(_) => Kind::Board,
        Puzzle::Sample(_) => Kind::Samples,
    };
    if let Kind::Maze | Kind::Map | Kind::Board = kind {
        return Ok(json!({ "kind": kind, "variants": [] }));
    }
    let mut program = program_for(&mut project, std::slice::from_ref(input));
    let variants = program.attended(|it| it.attempt(|vm| variants(vm, &puzzle, input)));
    Ok(json!({ "kind": kind, "variants": variants.ok() }))
}

fn variants(vm: &mut Vm, puzzle: &Puzzle, input: &Input) -> value::Result<Vec<String>> {
    load_library(vm, puzzle, false)?;
    match puzzle {
        Puzzle::Scenarios(route) => {
            let all = Scenario::load(vm, route)?;
            let label = |(number, it): (usize, &Scenario)| {
                let (&Scenario { from: [x, y], to: [goal_x, goal_y], published, .. }, count) =
                    (it, all.len());
                format!(
                    "Scenario {number} of {count}: {x},{y} to {goal_x},{goal_y}, \
                     published cost {published}"
                )
            };
            Ok((1..).zip(&all).map(label).collect())
        }
        Puzzle::DogMaze(_) => {
            let label = |[row, column]: [u32; 2]| format!("Enter at ({row},{column})");
            Ok(entrances(vm, puzzle)?.into_iter().map(label).collect())
        }
        _ => {
            Program::load(vm, &input.name)?;
            sample_names(vm)
        }
    }
}

pub(super) fn solve(mut search: Search) -> Answer {
    let puzzles = search.puzzles()?;
    let load = search.files_to_load(&puzzles[0]);
    hints::set_unloaded(&search.project, &search.project.reached_from(&load));
    let mut program = program_for(&mut search.project, &search.inputs);
    debugging::set_breakpoints(&mut program.vm, &search.breakpoints);
    let outcome = program.attended(|it| it.attempt(|vm| search.carry_out(vm, &puzzles, &load)));
    Ok(json!({ "ending": Ending::of(&outcome), "load": load, "solution": outcome.ok() }))
}

impl Search {
    fn puzzles(&self) -> Result<Vec<Puzzle>, Box<dyn std::error::Error>> {
        let mut puzzles = self.inputs.iter().map(Input::puzzle).collect::<Result<Vec<_>, _>>()?;
        if self.is_averaged
            && let Some(index) = puzzles.iter().position(|puzzle| !puzzle.is_maze())
        {
            let name = &self.inputs[index].name;
            return Err(format!("Only mazes can be averaged, and {name} is not one.").into());
        }
        match &mut puzzles[..] {
            [] => return Err("There is nothing to solve.".into()),
            [Puzzle::Map(_, ends)] => *ends = self.ends,
            [Puzzle::Scenarios(route)] => route.number = Some(self.variant + 1),
            [Puzzle::Sample(index)] => *index = self.variant as usize,
            _ => {}
        }
        Ok(puzzles)
    }

    /// A student's searches lean on their maze file for its helpers and for the order of
    /// `make-child`'s path, so it is loaded for any problem. It does not replace that problem.
    fn files_to_load(&self, puzzle: &Puzzle) -> Vec<String> {
        let project = &self.project;
        let has_searches = project.file_for("search.lisp").is_some();
        let mut load = Vec::new();
        if self.is_own && (has_searches || puzzle.is_maze()) {
            load = project.program();
        }
        let problem = match puzzle {
            Puzzle::Sample(_) => Some(self.inputs[0].name.clone()),
            _ if !self.is_own => None,
            Puzzle::Map(..) | Puzzle::Scenarios(_) => Some("moving-ai.lisp".into()),
            Puzzle::DogMaze(_) => Some("dog-maze.lisp".into()),
            Puzzle::Board(_) => Some("puzzle.lisp".into()),
            Puzzle::Maze(_) | Puzzle::Dots(_) => None,
        };
        let problem = problem.filter(|it| project.files.contains_key(it) && !load.contains(it));
        load.extend(problem);
        load
    }

    fn carry_out(&self, vm: &mut Vm, puzzles: &[Puzzle], load: &[String]) -> value::Result<Json> {
        let is_drawn = !self.is_averaged;
        let plan = Plan {
            puzzles,
            algorithms: &self.algorithms,
            purpose: if is_drawn { Purpose::Drawing } else { Purpose::Averages },
            is_replayed: is_drawn,
            has_users_code: !load.is_empty(),
            // The page tells which functions were the library's, from the outcomes.
            note: |_| {},
            refuse: |unknown| Error::plain("SIMPLE-ERROR", unknown),
        };
        let homework = ["maze.lisp", "search.lisp"].map(|name| self.project.file_for(name));
        let is_homework = |name: &String| homework.contains(&Some(name));
        let searches = Searches::load(vm, plan, load, is_homework, Program::load)?;
        let titles: Vec<_> = self.inputs.iter().map(|input| input.name.clone()).collect();
        let mut records = Vec::new();
        for ((puzzle, title), done) in puzzles.iter().zip(&titles).zip(0..) {
            page::send_progress(title, done, titles.len() as u64);
            debugging::stop_only_in_searches(vm, false);
            let entrance = entrances(vm, puzzle)?.get(self.variant as usize).copied();
            let problem = make_problem(vm, puzzle, entrance)?;
            debugging::stop_only_in_searches(vm, true);
            records.push(searches.record(vm, puzzle, problem, title)?);
        }
        streams::flush(vm)?;
        let outcomes: Vec<_> = records.iter().flat_map(|record| &record.outcomes).collect();
        if is_drawn {
            let replay = records[0].picture(vm, Picture::Replay)?;
            return Ok(json!({ "outcomes": outcomes, "replay": replay, "averages": null }));
        }
        let averages = streams::output_to_string(vm, |vm, stream| {
            let output = [(sym::STANDARD_OUTPUT, stream)];
            vm.with_bindings(&output, |vm| Series::of(vm, &records).write(vm, &titles))
        })?;
        Ok(json!({ "outcomes": outcomes, "replay": null, "averages": averages }))
    }
}

pub(super) fn slide(tiles: &[i64]) -> Answer {
    let mut board = Board::new(tiles)?;
    let moves = solve_quickly(&board, &Goal::usual(&board)).ok_or("This board has no solution.")?;
    let tiles = moves.into_iter().filter_map(|direction| {
        let tile = board.tile_towards(direction);
        board = board.moved(direction)?;
        tile
    });
    Ok(json!(tiles.collect::<Vec<_>>()))
}
