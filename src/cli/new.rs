//! `rlisp new`: a folder for a student to start from, or for an instructor to make an assignment in.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::diagnostics;
use super::grade::watchdog::this_machine;
use super::session::WRONG_USAGE;
use course::BUNDLE;
use course::grade::runner::DEFAULT_TIME_LIMIT;
use course::grade::work::{File, listed};
use course::grade::{Assignment, DEFAULT_ASSIGNMENT, ExamError, Limits, SOLUTION, STARTER, TESTS};
use runtime::vm::Settings;
use stdlib::files;

/// The bundled assignment that an instructor's new one starts as.
const SKELETON: &str = "skeleton";

const AFTER_WORKING_STARTER: &str = "\
In that folder, try:
  rlisp maze.lisp                          solve the maze
  rlisp solve first.lay --load maze.lisp   draw the search
  rlisp search.lisp                        compare four searches on many mazes";

const AFTER_HANDOUT: &str = "\
In that folder, fill in the functions, and try:
  rlisp test tests.lisp   mark the work by the assignment's public tests";

const AFTER_ASSIGNMENT: &str = "\
In that folder, edit tests.lisp and starter/, put your own answer in solution/, and try:
  rlisp test .                      test the solution
  rlisp handout . handout.zip       write the students' copy
  rlisp grade CLASS.zip --tests .   mark a class";

#[derive(Args)]
pub(super) struct NewArgs {
    /// The folder to write into, which is made if it is missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the search assignment's stubs and tests, as --from search does
    #[arg(long, conflicts_with_all = ["from", "assignment"])]
    blank: bool,
    /// Write the students' copy of this assignment: search, dog-maze or a folder
    #[arg(long, value_name = "NAME")]
    from: Option<PathBuf>,
    /// Write an instructor's folder: a small assignment to edit, or a whole copy of --from
    #[arg(long)]
    assignment: bool,
}

#[derive(Debug, thiserror::Error)]
enum NewError {
    #[error("{} already exists, so nothing was written", .0.display())]
    Exists(PathBuf),
    #[error("{} is a file, not a folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("cannot write {}: {}", .0.display(), files::cause(.1))]
    Unwritable(PathBuf, io::Error),
    #[error(transparent)]
    Assignment(#[from] ExamError),
}

pub(super) fn run(arguments: NewArgs) -> ExitCode {
    match write(&arguments) {
        Ok(message) => {
            // The files are written, so a closed output loses nothing.
            _ = writeln!(io::stdout(), "{message}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            diagnostics::fail(&error.to_string());
            ExitCode::from(WRONG_USAGE)
        }
    }
}

/// Returns what to tell the user.
fn write(arguments: &NewArgs) -> Result<String, NewError> {
    let (files, next_steps) = if arguments.assignment {
        (whole_folder(&open(arguments, SKELETON)?), AFTER_ASSIGNMENT)
    } else if arguments.blank || arguments.from.is_some() {
        (open(arguments, DEFAULT_ASSIGNMENT)?.handout()?.files, AFTER_HANDOUT)
    } else {
        (working_starter(), AFTER_WORKING_STARTER)
    };
    write_files(&files, &arguments.folder)?;
    let names: Vec<_> = files.iter().map(|(name, _)| name).collect();
    Ok(format!("Wrote {} in {}\n{next_steps}", listed(&names, "and"), arguments.folder.display()))
}

/// The assignment of `--from`, or else the bundled one called `default`.
fn open(arguments: &NewArgs, default: &str) -> Result<Assignment, ExamError> {
    let limits =
        Limits { time: DEFAULT_TIME_LIMIT, heap_mib: Settings::DEFAULT_MAX_HEAP_MIB, slowdown: 1 };
    match &arguments.from {
        Some(path) => Assignment::open(path, limits, &this_machine()),
        None => Assignment::bundled(default, limits, &this_machine()),
    }
}

fn working_starter() -> Vec<File> {
    let file = |name: &str| {
        let text = BUNDLE.text(&format!("{STARTER}/{name}")).expect("the starter is bundled");
        (name.to_string(), text.as_bytes().to_vec())
    };
    vec![file("maze.lisp"), file("first.lay")]
}

fn whole_folder(assignment: &Assignment) -> Vec<File> {
    let mut files = assignment.marking_files();
    let solution = assignment.solution.iter();
    files.extend(solution.map(|(name, bytes)| (format!("{SOLUTION}/{name}"), bytes.clone())));
    files.sort_by_key(|(name, _)| name != TESTS);
    files
}

fn write_files(files: &[File], folder: &Path) -> Result<(), NewError> {
    if folder.is_file() {
        return Err(NewError::NotAFolder(folder.into()));
    }
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(NewError::Exists(taken.clone()));
    }
    for ((_, bytes), path) in files.iter().zip(paths) {
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).map_err(|error| NewError::Unwritable(parent.into(), error))?;
        let written = fs::File::create_new(&path).and_then(|mut file| file.write_all(bytes));
        written.map_err(|error| NewError::Unwritable(path, error))?;
    }
    Ok(())
}
