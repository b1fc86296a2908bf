//! `rlisp solve`: searching one maze or puzzle, and showing what the search did.

mod input;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use super::run::{Input, Unreadable};
use super::session::{Session, WRONG_USAGE};
use crate::builtins::{files, streams};
use crate::course::puzzle::BoardError;
use crate::course::solve::{Picture, Puzzle, Record, Searches, UnknownAlgorithm, make_problem};
use crate::value::{Halt, Result, Value};
use crate::vm::Vm;

const NO_SOLUTION: Halt = Halt::Exit(1);
const BAD_INPUT: Halt = Halt::Exit(WRONG_USAGE as i32);

const EXAMPLES: &str = "\
Examples:
  rlisp solve medium.lay -a all --html race.html
  rlisp solve my.lay --load maze.lisp --load search.lisp
  rlisp solve \"1 2 3 4 5 6 0 7 8\"

It exits with 1 if there is no solution, and with 2 if the input is malformed.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct SolveArgs {
    /// A file with a maze, a dog maze or a board (- is standard input), the name of a bundled
    /// maze, or the tiles of a board with 0 as the blank
    input: PathBuf,
    /// bfs, ucs, gbfs, a*, dfs, ids, ida*, a function from --load, or all for the first four;
    /// several may be joined by commas [default: a*, or a native solver for 4x4 and 5x5 boards]
    #[arg(short, long = "algorithm", value_name = "ALGORITHM", value_delimiter = ',')]
    algorithms: Vec<String>,
    /// Load this Lisp file after the library, so that its definitions are used (repeatable)
    #[arg(long, value_name = "FILE")]
    load: Vec<PathBuf>,
    /// The cell where the dog enters [default: the first gate]
    #[arg(long, value_name = "ROW,COLUMN", value_parser = cell)]
    entrance: Option<[u32; 2]>,
    /// Print a JSON object for each algorithm, one a line, in place of the drawing
    #[arg(long)]
    json: bool,
    /// Also write a picture, with the explored cells shaded in order
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Also write a web page that replays the algorithms side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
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
    #[error(transparent)]
    LispFile(#[from] Unreadable),
    #[error(transparent)]
    Board(BoardError),
    #[error("{}: {}", .0.display(), .1)]
    BoardFile(PathBuf, BoardError),
    #[error("--entrance is for a dog maze, and this input is not one")]
    NeedlessEntrance,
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

pub(super) fn run(arguments: SolveArgs) -> ExitCode {
    let mut session = Session::start(&arguments.interpreter, Vec::new());
    let found = input::find(&arguments.input).map_err(UsageError::tell);
    let outcome = found.and_then(|(puzzle, _copy)| {
        let programs = arguments.programs(&puzzle).map_err(UsageError::tell)?;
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
                let searches = arguments.load_searches(vm, &puzzle, &programs)?;
                is_reading_input = true;
                let problem = make_problem(vm, &puzzle, arguments.entrance)?;
                is_reading_input = false;
                let title = arguments.input.to_string_lossy();
                let is_drawn = !arguments.json || arguments.pictures().next().is_some();
                let record = Record::of(vm, problem, &searches, &title, is_drawn)?;
                arguments.present(vm, &record, output)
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
    /// The user's Lisp files, provided that the options suit them and the puzzle.
    fn programs(&self, puzzle: &Puzzle) -> std::result::Result<Vec<Input>, UsageError> {
        if self.entrance.is_some() && !matches!(puzzle, Puzzle::DogMaze(_)) {
            return Err(UsageError::NeedlessEntrance);
        }
        let inputs = || self.load.iter().chain([&self.input]).flat_map(|path| path.canonicalize());
        for (path, _) in self.pictures() {
            if path.canonicalize().is_ok_and(|output| inputs().any(|input| input == output)) {
                return Err(UsageError::OverwritesInput(path.into()));
            }
        }
        let programs = self.load.iter().map(|path| Input::find(path));
        Ok(programs.collect::<std::result::Result<_, _>>()?)
    }

    fn pictures(&self) -> impl Iterator<Item = (&Path, Picture)> {
        let wanted = [(&self.svg, Picture::Svg), (&self.html, Picture::Html)];
        wanted.into_iter().filter_map(|(path, kind)| Some((path.as_deref()?, kind)))
    }

    /// Loads the library and then `programs`. Returns the symbols of the searches to run.
    fn load_searches(
        &self,
        vm: &mut Vm,
        puzzle: &Puzzle,
        programs: &[Input],
    ) -> Result<Vec<Value>> {
        let searches = Searches::load(vm, puzzle, &self.algorithms, !programs.is_empty())?;
        programs.iter().try_for_each(|program| program.load(vm))?;
        if self.html.is_some() {
            searches.prepare_replay(vm)?;
        }
        if searches.ignores_users_code(vm) {
            diagnostics::note(
                "--load defined neither the search nor a problem function in CL-USER, \
                 so the library's are used",
            );
        }
        searches.symbols(vm).map_err(|unknown| UsageError::UnknownAlgorithm(unknown).tell().into())
    }

    fn present(&self, vm: &mut Vm, record: &Record, output: Value) -> Result<()> {
        if self.json {
            for outcome in &record.outcomes {
                let line = serde_json::to_string(outcome).expect("an outcome is plain data");
                streams::write_str(vm, output, &(line + "\n"))?;
                if let Some(note) = &outcome.note {
                    diagnostics::note(&format!("{}: {note}", outcome.algorithm));
                }
            }
        } else {
            record.draw_as_text(vm)?;
        }
        streams::flush(vm)?;
        for (path, kind) in self.pictures() {
            std::fs::write(path, record.picture(vm, kind)?).map_err(|error| {
                UsageError::Unwritable(path.into(), files::cause(&error)).tell()
            })?;
        }
        let is_solved = record.outcomes.iter().all(|outcome| outcome.solved);
        if is_solved { Ok(()) } else { Err(NO_SOLUTION.into()) }
    }
}
