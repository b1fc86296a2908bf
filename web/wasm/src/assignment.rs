//! Solving and marking, for the page.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::page::{self, Page, Timer};
use super::program::{HEAP_MIB, Program, load_named};
use super::{Answer, Files};
use course::grade::{Audience, Exam, Examiner, Limits, Machine, Mark, Status, Text, Work};
use course::puzzle::{Board, Goal, solve_quickly};
use course::solve::{
    Picture, Plan, Purpose, Puzzle, Scenario, Searches, Series, load_library, make_problem,
};
use runtime::value::{Error, Result, sym};
use runtime::vm::Vm;
use stdlib::streams;

/// Those of `rlisp grade`, with more time since there is no machine code here.
const LIMITS: Limits = Limits { time: Duration::from_secs(20), heap_mib: HEAP_MIB, slowdown: 2 };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Search {
    files: Files,
    load: Vec<String>,
    inputs: Vec<Text>,
    algorithms: Vec<String>,
    /// The start and the goal on a Moving AI map.
    ends: Option<([u32; 2], [u32; 2])>,
    /// The route of a scenario file, counted from 1.
    scenario: Option<u32>,
    /// The inputs are averaged, however few, and not drawn.
    #[serde(default)]
    is_averaged: bool,
}

pub(super) fn solve(mut search: Search) -> Answer {
    let inputs = search.inputs.iter();
    let puzzles = inputs.map(|Text { name, text }| Puzzle::in_file(Path::new(name), text));
    let mut puzzles = puzzles.collect::<std::result::Result<Vec<_>, _>>()?;
    if puzzles.is_empty() {
        return Err("There is nothing to solve.".into());
    } else if search.is_averaged && !puzzles.iter().all(Puzzle::is_maze) {
        return Err("Only mazes can be averaged.".into());
    }
    match &mut puzzles[..] {
        [Puzzle::Map(_, ends)] => *ends = search.ends,
        [Puzzle::Scenarios(route)] => {
            route.number = Some(search.scenario.ok_or("One of the scenarios must be chosen.")?);
        }
        _ => {}
    }
    search.files.extend(search.inputs.iter().map(|it| (it.name.clone(), it.text.clone())));
    let mut program = Program::new();
    program.receive(&search.files);
    Ok(program.attempt(|vm| search.carry_out(vm, &puzzles)).unwrap_or_default())
}

impl Search {
    fn carry_out(&self, vm: &mut Vm, puzzles: &[Puzzle]) -> Result<serde_json::Value> {
        let is_drawn = !self.is_averaged;
        let plan = Plan {
            puzzles,
            algorithms: &self.algorithms,
            purpose: if is_drawn { Purpose::Drawing } else { Purpose::Averages },
            is_replayed: is_drawn,
            has_users_code: !self.load.is_empty(),
            // The page tells which functions were the library's, from the outcomes.
            note: |_| {},
            refuse: |unknown| Error::plain("SIMPLE-ERROR", unknown),
        };
        let is_homework = |name: &String| matches!(&**name, "maze.lisp" | "search.lisp");
        let searches = Searches::load(vm, plan, &self.load, is_homework, |vm, name| {
            load_named(vm, &self.files, name)
        })?;
        let titles: Vec<_> = self.inputs.iter().map(|input| input.name.clone()).collect();
        let mut records = Vec::new();
        for ((puzzle, title), done) in puzzles.iter().zip(&titles).zip(0..) {
            page::send_progress(title, done, titles.len() as u64);
            let problem = make_problem(vm, puzzle, None)?;
            records.push(searches.record(vm, puzzle, problem, title)?);
        }
        streams::flush(vm)?;
        let mut replay = None;
        let text = streams::output_to_string(vm, |vm, stream| {
            replay =
                vm.with_bindings(&[(sym::STANDARD_OUTPUT, stream)], |vm| match &records[..] {
                    [only] if is_drawn => only
                        .draw_as_text(vm)
                        .and_then(|()| only.picture(vm, Picture::Replay).map(Some)),
                    several => Series::of(vm, several).write(vm, &titles).map(|()| None),
                })?;
            Ok(())
        })?;
        let outcomes: Vec<_> = records.iter().flat_map(|record| &record.outcomes).collect();
        Ok(json!({ "outcomes": outcomes, "replay": replay, "text": text }))
    }
}

pub(super) fn scenarios(files: &Files, name: &str) -> Answer {
    let text = files.get(name).ok_or("There is no such file.")?;
    let Puzzle::Scenarios(route) = Puzzle::in_file(Path::new(name), text)? else {
        return Err(format!("{name} has no Moving AI scenarios.").into());
    };
    let mut program = Program::new();
    program.receive(files);
    let scenarios = program.attempt(|vm| {
        load_library(vm, &Puzzle::Scenarios(route.clone()), false)?;
        Scenario::load(vm, &route)
    });
    let listed = |it: Scenario| json!({ "from": it.from, "to": it.to, "published": it.published });
    Ok(json!(scenarios.ok().map(|all| all.into_iter().map(listed).collect::<Vec<_>>())))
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

pub(super) fn grade(files: &Files) -> Answer {
    let page = Arc::new(Page { is_silent: true, ..Page::default() });
    let machine = Machine { system: page.clone(), alarm: Rc::new(Timer::default()) };
    let exam = Exam::search(&[], None, LIMITS, machine.clone())?;
    let files: Vec<_> =
        files.iter().map(|(name, text)| (name.clone(), text.clone().into())).collect();
    let (rubric, work) = (exam.rubric(), Work::of(&files, &exam.files)?);
    work.files.into_iter().for_each(|(name, bytes)| page.disk.put(Path::new(&name), bytes));
    let mut examiner = Examiner::new(exam, work.program, machine)?;
    let verdicts = rubric.tests.iter().zip(0..).map(|((name, _), done)| {
        page::send_progress(name, done, rubric.tests.len() as u64);
        examiner.run_test(name)
    });
    let verdicts = verdicts.collect::<std::result::Result<_, _>>()?;
    let mark = Mark::new(&rubric, verdicts, &[work.notes, examiner.remarks()?].concat());
    let tests = mark.tests.iter().map(|test| {
        json!({
            "name": test.name,
            "passed": test.status() == Status::Passed,
            "score": test.score().as_f64(),
            "maxScore": test.max_score.as_f64(),
            "output": test.output(Audience::Student),
        })
    });
    Ok(json!({
        "score": mark.score().as_f64(),
        "maxScore": mark.max_score().as_f64(),
        "tests": tests.collect::<Vec<_>>(),
        "notes": mark.notes,
    }))
}
