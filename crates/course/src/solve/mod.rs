//! Searching a maze or puzzle, and describing and checking what each search did.

mod input;
mod library;
mod review;
mod scenarios;
mod searches;
pub mod unfinished;

pub use input::{Origin, Puzzle};
#[cfg(target_family = "wasm")]
pub use library::load as load_library;
pub use library::{Outcome, entrances, make_problem, sample_names};
pub use review::Summary;
pub use scenarios::Scenario;
pub use searches::{Plan, Searches};
pub use {input::Route, searches::UnknownAlgorithm};

use library::{Draw, draw};
use review::{Review, review};
use runtime::value::{NIL, Result, Value};
use runtime::vm::Vm;

/// What a record is for, which decides what is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Drawing,
    Figures,
    Averages,
}

#[derive(Clone, Copy)]
pub enum Picture {
    Svg,
    Html,
    /// The JSON that a page replays.
    #[cfg(target_family = "wasm")]
    Replay,
}

/// What the searches did on one problem. Its Lisp values are rooted.
pub struct Record {
    pub outcomes: Vec<Outcome>,
    scene: Value,
    runs: Value,
    reviews: Option<Value>,
}

impl Record {
    /// Runs each of `searches` or, if there are none, the native solver.
    fn of(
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
        Record::of_runs(vm, problem, &each, title, NIL)
    }

    /// Runs each of `searches` on `problem`, which was made of `puzzle`, and checks what it did.
    fn reviewed(
        vm: &mut Vm,
        puzzle: &Puzzle,
        problem: Value,
        searches: &[Value],
        title: &str,
        purpose: Purpose,
    ) -> Result<Record> {
        let (is_drawn, is_averaged) = (purpose == Purpose::Drawing, purpose == Purpose::Averages);
        let grid = if is_drawn { review::grid(vm, puzzle)? } else { NIL };
        unfinished::keep_grid(vm, grid);
        let reviews = review::reviews(vm, puzzle, problem, searches, is_drawn, is_averaged)?;
        let each = vm.heap.to_vec(reviews)?;
        let runs = each.iter().map(|&one| review(vm, Review::Run, &[one]));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let mut record = Record::of_runs(vm, problem, &runs, title, grid)?;
        for (outcome, one) in record.outcomes.iter_mut().zip(each) {
            outcome.remarks = Some(review::remarks(vm, one)?);
            outcome.input = is_averaged.then(|| title.into());
            review(vm, Review::Label, &[one])?;
        }
        Ok(Record { reviews: Some(reviews), ..record })
    }

    /// `grid` is NIL, or the maze to draw if `problem` has none that can be drawn.
    fn of_runs(
        vm: &mut Vm,
        problem: Value,
        each: &[Value],
        title: &str,
        grid: Value,
    ) -> Result<Record> {
        let (runs, title) = (vm.heap.list(each), vm.heap.new_string(title));
        vm.heap.root(runs);
        let scene = draw(vm, Draw::MakeSceneOf, &[problem, runs, title, grid])?;
        let outcomes = each.iter().map(|&run| library::outcome(vm, run)).collect::<Result<_>>()?;
        Ok(Record { outcomes, scene, runs, reviews: None })
    }

    /// Draws on `*standard-output*`.
    pub fn draw_as_text(&self, vm: &mut Vm) -> Result<()> {
        stdlib::streams::fresh_line(vm, None)?;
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
        stdlib::streams::output_to_string(vm, |vm, stream| {
            draw(vm, writer, &[self.scene, self.runs, stream]).map(drop)
        })
    }
}

/// The reviewed records of several mazes, as a rooted Lisp list.
pub struct Series(Value);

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
