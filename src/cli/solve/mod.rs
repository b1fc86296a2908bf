//! `rlisp solve`: searching a maze or puzzle, and showing and checking what the search did.

mod input;
mod scenarios;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde::Serialize;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use super::run::{Input, Unreadable};
use super::session::{Session, WRONG_USAGE};
use course::puzzle::BoardError;
use course::solve::{
    Picture, Plan, Purpose, Puzzle, Record, Route, Scenario, Searches, Series, UnknownAlgorithm,
    make_problem,
};
use runtime::value::{Halt, Result, Value};
use runtime::vm::Vm;
use stdlib::{files, streams};

const NO_SOLUTION: Halt = Halt::Exit(1);
const BAD_INPUT: Halt = Halt::Exit(WRONG_USAGE as i32);

const EXAMPLES: &str = "\
Examples:
  rlisp solve medium.lay -a all --html race.html
  rlisp solve my.lay --load maze.lisp --load search.lisp
  rlisp solve *.lay --load maze.lisp --load search.lisp
  rlisp solve arena.map --from 1,11 --to 30,40
  rlisp solve arena.map arena.map.scen
  rlisp solve \"1 2 3 4 5 6 0 7 8\"

It exits with 1 if there is no solution, and with 2 if the input is malformed.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct SolveArgs {
    /// A file with a maze, a Moving AI map or its scenarios, a dog maze or a board (- is standard
    /// input), the name of a bundled maze,
    /// or the tiles of a board with 0 as the blank. Several mazes give the averages
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// bfs, ucs, gbfs, a*, dfs, ids, ida*, a function from --load, or all for the first four;
    /// several may be joined by commas [default: a*; all for several mazes; a native solver for
    /// 4x4 and 5x5 boards]
    #[arg(short, long = "algorithm", value_name = "ALGORITHM", value_delimiter = ',')]
    algorithms: Vec<String>,
    /// Load this Lisp file after the library, to use and check its definitions (repeatable)
    #[arg(long, value_name = "FILE")]
    load: Vec<PathBuf>,
    /// The cell where the dog enters [default: the first gate]
    #[arg(long, value_name = "ROW,COLUMN", value_parser = cell)]
    entrance: Option<[u32; 2]>,
    /// Where to start on a Moving AI map, counted from 0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = point, requires = "to")]
    from: Option<[u32; 2]>,
    /// Where to end on a Moving AI map
    #[arg(long, value_name = "X,Y", value_parser = point, requires = "from")]
    to: Option<[u32; 2]>,
    /// Solve and draw only the Nth route of a scenario file, counted from 1
    #[arg(long, value_name = "N", conflicts_with = "from")]
    scenario: Option<u32>,
    /// Print a JSON object for each algorithm, one a line, in place of the drawing
    #[arg(long)]
    json: bool,
    /// Also write a picture, with the explored cells shaded in order
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Also write a web page that replays the algorithms side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Two inputs are one puzzle: a map and its scenarios.
    #[arg(skip)]
    inputs_are_joined: bool,
    #[command(flatten)]
    interpreter: InterpreterOptions,
}

#[derive(Debug, thiserror::Error)]
enum UsageError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, String),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, String),
    #[error("{} is an input, so it will not be overwritten", .0.display())]
    OverwritesInput(PathBuf),
    #[error("{} is not a picture or a web page, so it will not be overwritten", .0.display())]
    OverwritesOther(PathBuf),
    #[error(transparent)]
    LispFile(#[from] Unreadable),
    #[error(transparent)]
    Board(BoardError),
    #[error("{}: {}", .0.display(), .1)]
    BoardFile(PathBuf, BoardError),
    #[error("--entrance is for a dog maze, and this input is not one")]
    NeedlessEntrance,
    #[error("{} is a map, so it needs --from X,Y --to X,Y, or its .scen file", .0.display())]
    NoRoute(PathBuf),
    #[error("--from and --to are for one Moving AI map, with no scenario file")]
    NeedlessEnds,
    #[error("--scenario is for a Moving AI scenario file, and this input is not one")]
    NeedlessScenario,
    #[error("--svg and --html draw one route; choose it with --scenario N")]
    ScenariosToDraw,
    #[error("several inputs must all be mazes, and {} is not one", .0.display())]
    NotAMaze(PathBuf),
    #[error("--svg and --html draw one input, and there are several")]
    SeveralToDraw,
    #[error("{0}, or define it in a file for --load")]
    UnknownAlgorithm(UnknownAlgorithm),
}

impl UsageError {
    fn tell(self) -> Halt {
        diagnostics::fail(&self.to_string());
        BAD_INPUT
    }
}

fn cell(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    let pair = text.trim_matches(['(', ')']).split_once([',', ' ']);
    pair.and_then(|(row, column)| Some([row.trim().parse().ok()?, column.trim().parse().ok()?]))
        .ok_or("it must be a row and a column, counted from 0, such as 1,0")
}

fn point(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    cell(text).or(Err("it must be a column and a row, counted from 0, such as 4,7"))
}

pub(super) fn run(mut arguments: SolveArgs) -> ExitCode {
    let mut session = Session::start(&arguments.interpreter, Vec::new());
    let found = arguments.inputs.iter().map(|path| input::find(path).map_err(UsageError::tell));
    let found: std::result::Result<(Vec<_>, Vec<_>), _> = found.collect();
    let outcome = found.and_then(|(puzzles, _copies)| {
        let puzzles = arguments.with_routes(puzzles).map_err(UsageError::tell)?;
        arguments.inputs_are_joined = puzzles.len() < arguments.inputs.len();
        let programs = arguments.programs(&puzzles).map_err(UsageError::tell)?;
        let mut is_reading_input = false;
        let outcome = session.attempt(|vm| {
            let [standard, trace, errors] =
                ["*STANDARD-OUTPUT*", "*TRACE-OUTPUT*", "*ERROR-OUTPUT*"]
                    .map(|name| vm.heap.system_symbol(name));
            let output = vm.heap.special(standard);
            // What the user's own code prints must not get into the JSON.
            let chatter = if arguments.json { vm.heap.special(errors) } else { output };
            vm.heap.root(output);
            vm.with_bindings(&[(standard, chatter), (trace, chatter)], |vm| {
                let plan = arguments.plan(&puzzles);
                let searches =
                    Searches::load(vm, plan, &programs, |_| false, |vm, it| it.load(vm))?;
                if let [puzzle @ Puzzle::Scenarios(route @ Route { number: None, .. })] =
                    &puzzles[..]
                {
                    is_reading_input = true;
                    let scenarios = Scenario::load(vm, route)?;
                    is_reading_input = false;
                    return arguments.solve_each(vm, puzzle, &scenarios, &searches, output);
                }
                let mut records = Vec::new();
                // One at a time, since many loaders keep every maze on the same symbol.
                for (puzzle, title) in puzzles.iter().zip(arguments.titles()) {
                    is_reading_input = true;
                    let problem = make_problem(vm, puzzle, arguments.entrance)?;
                    is_reading_input = false;
                    records.push(searches.record(vm, puzzle, problem, &title)?);
                }
                arguments.present(vm, &records, output)
            })
        });
        match outcome {
            Err(Halt::Unhandled) if is_reading_input => Err(BAD_INPUT),
            other => other,
        }
    });
    session.finish(outcome)
}

impl SolveArgs {
    fn has_several(&self) -> bool {
        self.inputs.len() > 1 && !self.inputs_are_joined
    }

    fn purpose(&self, puzzle: &Puzzle) -> Purpose {
        let is_listed = matches!(puzzle, Puzzle::Scenarios(Route { number: None, .. }));
        if self.has_several() {
            Purpose::Averages
        } else if (self.json || is_listed) && self.pictures().next().is_none() {
            Purpose::Figures
        } else {
            Purpose::Drawing
        }
    }

    fn titles(&self) -> Vec<String> {
        self.inputs.iter().map(|path| path.to_string_lossy().into()).collect()
    }

    /// The user's Lisp files, provided that the options suit them and the puzzles.
    fn programs(&self, puzzles: &[Puzzle]) -> std::result::Result<Vec<Input>, UsageError> {
        if self.has_several() {
            if let Some(i) = puzzles.iter().position(|puzzle| !puzzle.is_maze()) {
                return Err(UsageError::NotAMaze(self.inputs[i].clone()));
            }
            if self.pictures().next().is_some() {
                return Err(UsageError::SeveralToDraw);
            }
        }
        if let ([Puzzle::Scenarios(Route { number: None, .. })], Some(_)) =
            (puzzles, self.pictures().next())
        {
            return Err(UsageError::ScenariosToDraw);
        }
        if self.entrance.is_some() && !matches!(puzzles, [Puzzle::DogMaze(_)]) {
            return Err(UsageError::NeedlessEntrance);
        }
        let inputs = || self.load.iter().chain(&self.inputs).flat_map(|path| path.canonicalize());
        for (path, _) in self.pictures() {
            if path.canonicalize().is_ok_and(|output| inputs().any(|input| input == output)) {
                return Err(UsageError::OverwritesInput(path.into()));
            }
            // In `--svg *.lay`, the first maze is taken for the picture's name.
            let is_other = |old: Vec<u8>| old.trim_ascii().first().is_some_and(|&it| it != b'<');
            if path.is_file() && std::fs::read(path).is_ok_and(is_other) {
                return Err(UsageError::OverwritesOther(path.into()));
            }
        }
        let programs = self.load.iter().map(|path| Input::find(path));
        Ok(programs.collect::<std::result::Result<_, _>>()?)
    }

    fn pictures(&self) -> impl Iterator<Item = (&Path, Picture)> {
        let wanted = [(&self.svg, Picture::Svg), (&self.html, Picture::Html)];
        wanted.into_iter().filter_map(|(path, kind)| Some((path.as_deref()?, kind)))
    }

    fn plan<'a>(&'a self, puzzles: &'a [Puzzle]) -> Plan<'a> {
        Plan {
            puzzles,
            algorithms: &self.algorithms,
            purpose: self.purpose(&puzzles[0]),
            is_replayed: self.html.is_some(),
            has_users_code: !self.load.is_empty(),
            note: diagnostics::note,
            refuse: |unknown| UsageError::UnknownAlgorithm(unknown).tell().into(),
        }
    }

    fn present(&self, vm: &mut Vm, records: &[Record], output: Value) -> Result<()> {
        let outcomes = || records.iter().flat_map(|record| &record.outcomes);
        let series = self.has_several().then(|| Series::of(vm, records));
        if self.json {
            for outcome in outcomes() {
                write_json(vm, output, outcome)?;
                if let Some(note) = &outcome.note {
                    diagnostics::note(&format!("{}: {note}", outcome.algorithm));
                }
            }
            for summary in series.map_or(Ok(Vec::new()), |series| series.summaries(vm))? {
                write_json(vm, output, &summary)?;
            }
        } else if let Some(series) = series {
            series.write(vm, &self.titles())?;
        } else {
            records[0].draw_as_text(vm)?;
        }
        streams::flush(vm)?;
        for (path, kind) in self.pictures() {
            std::fs::write(path, records[0].picture(vm, kind)?).map_err(|error| {
                UsageError::Unwritable(path.into(), files::cause(&error)).tell()
            })?;
        }
        let is_solved = outcomes().all(|outcome| outcome.solved);
        if is_solved { Ok(()) } else { Err(NO_SOLUTION.into()) }
    }
}

fn write_json(vm: &mut Vm, output: Value, object: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(object).expect("a result is plain data");
    streams::write_str(vm, output, &(line + "\n"))
}
