//! `rlisp solve`: searching one maze or puzzle, and showing what the search did.

mod input;
mod library;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::arguments::InterpreterOptions;
use super::diagnostics;
use super::run::{Input, Unreadable};
use super::session::{Session, WRONG_USAGE};
use crate::builtins::{files, streams};
use crate::course::puzzle::BoardError;
use crate::value::{Halt, Named, Result, Value};
use crate::vm::Vm;
use input::Puzzle;
use library::draw;

const FOUR_SEARCHES: [&str; 4] = ["bfs", "ucs", "gbfs", "a*"];
const MORE_SEARCHES: [&str; 3] = ["dfs", "ids", "ida*"];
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
    #[error(
        "there is no algorithm {0:?}; choose bfs, ucs, gbfs, a*, dfs, ids, ida* or all, \
         or define it in a file for --load"
    )]
    UnknownAlgorithm(String),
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
    let outcome = arguments.inputs().map_err(UsageError::tell).and_then(|(puzzle, programs)| {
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
                let problem = library::make_problem(vm, &puzzle, arguments.entrance)?;
                is_reading_input = false;
                let runs = arguments.search(vm, &puzzle, problem, &searches)?;
                arguments.present(vm, problem, &runs, output)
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
    /// The puzzle and the user's Lisp files, provided that the options suit them.
    fn inputs(&self) -> std::result::Result<(Puzzle, Vec<Input>), UsageError> {
        let puzzle = Puzzle::find(&self.input)?;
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
        Ok((puzzle, programs.collect::<std::result::Result<_, _>>()?))
    }

    /// Each file to write, with the Lisp function that gives its text.
    fn pictures(&self) -> impl Iterator<Item = (&Path, &str)> {
        let wanted = [(&self.svg, "WRITE-SVG"), (&self.html, "WRITE-HTML")];
        wanted.into_iter().filter_map(|(path, writer)| Some((path.as_deref()?, writer)))
    }

    /// The names that were asked for. `*` is awkward in a shell, so `star` will do.
    fn algorithm_names(&self) -> Vec<String> {
        let expand = |name: &String| match name.trim().to_lowercase().as_str() {
            "all" => FOUR_SEARCHES.map(String::from).to_vec(),
            "astar" | "a-star" => vec!["a*".into()],
            "idastar" | "ida-star" => vec!["ida*".into()],
            name => vec![name.into()],
        };
        self.algorithms.iter().flat_map(expand).collect()
    }

    /// Loads the library and then `programs`. Returns the symbols of the searches to run.
    fn load_searches(
        &self,
        vm: &mut Vm,
        puzzle: &Puzzle,
        programs: &[Input],
    ) -> Result<Vec<Value>> {
        let mut names = self.algorithm_names();
        let is_large_board = matches!(puzzle, Puzzle::Board(board) if board.width() > 3);
        if names.is_empty() && !(is_large_board && programs.is_empty()) {
            names.push("a*".into());
        }
        library::load(vm, puzzle, names.iter().any(|name| MORE_SEARCHES.contains(&name.as_str())))?;
        let ours = library::definitions(vm, &names);
        programs.iter().try_for_each(|program| program.load(vm))?;
        if !programs.is_empty() && library::definitions(vm, &names) == ours {
            diagnostics::note(
                "--load defined neither the search nor a problem function in CL-USER, \
                 so the library's are used",
            );
        }
        let find = |name: String| {
            let is_ours = FOUR_SEARCHES.iter().chain(&MORE_SEARCHES).any(|ours| *ours == name);
            let search =
                library::find_function(vm, &name).filter(|_| is_ours || !programs.is_empty());
            search.ok_or_else(|| UsageError::UnknownAlgorithm(name).tell().into())
        };
        names.into_iter().map(find).collect()
    }

    /// A record of each of `searches` or, if there are none, of the native solver.
    fn search(
        &self,
        vm: &mut Vm,
        puzzle: &Puzzle,
        problem: Value,
        searches: &[Value],
    ) -> Result<Vec<Value>> {
        if let (Puzzle::Board(_), []) = (puzzle, searches) {
            return Ok(vec![draw(vm, "RECORD-NATIVE-RUN", &[problem])?]);
        }
        let is_drawn = Value::from(!self.json || self.pictures().next().is_some());
        searches
            .iter()
            .map(|&search| draw(vm, "RECORD-RUN", &[problem, search, is_drawn]))
            .collect()
    }

    fn present(&self, vm: &mut Vm, problem: Value, runs: &[Value], output: Value) -> Result<()> {
        let (list, title) = (vm.heap.list(runs), vm.heap.new_string(&self.input.to_string_lossy()));
        vm.heap.root(list);
        let scene = draw(vm, "MAKE-SCENE-OF", &[problem, list, title])?;
        let outcomes = runs.iter().map(|&run| library::outcome(vm, run));
        let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
        if self.json {
            for outcome in &outcomes {
                let line = serde_json::to_string(outcome).expect("an outcome is plain data");
                streams::write_str(vm, output, &(line + "\n"))?;
                if let Some(note) = &outcome.note {
                    diagnostics::note(&format!("{}: {note}", outcome.algorithm));
                }
            }
        } else {
            vm.call_named(Named::FreshLine, &[])?;
            draw(vm, "WRITE-TEXT", &[scene, list])?;
        }
        streams::flush(vm)?;
        for (path, writer) in self.pictures() {
            let stream = vm.call_named(Named::MakeStringOutputStream, &[])?;
            vm.heap.root(stream);
            draw(vm, writer, &[scene, list, stream])?;
            let text = vm.call_named(Named::GetOutputStreamString, &[stream])?;
            std::fs::write(path, vm.heap.expect_text(text)?).map_err(|error| {
                UsageError::Unwritable(path.into(), files::cause(&error)).tell()
            })?;
        }
        if outcomes.iter().all(|outcome| outcome.solved) { Ok(()) } else { Err(NO_SOLUTION.into()) }
    }
}
