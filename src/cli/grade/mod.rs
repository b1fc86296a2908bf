//! `rlisp grade`: marks submissions to the search assignment.
//!
//! Each submission is marked by a worker process, so that not even a crash can touch another. In
//! the worker, the tests of `lisp/grade/` run in one interpreter and the submission in a second.

mod bridge;
mod examiner;
mod globals;
mod loader;
mod pool;
mod report;
mod rubric;
mod subject;
mod submission;
mod watchdog;
mod worker;

use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use super::arguments::seconds;
use rubric::Rubric;
use subject::Limits;

#[derive(clap::Args, Debug)]
pub(crate) struct Args {
    /// Submissions: folders or zips with maze.lisp and search.lisp, or a folder of those
    #[arg(value_name = "PATH", required_unless_present_any = ["worker", "print_rubric"])]
    paths: Vec<PathBuf>,
    /// Also mark on the mazes (*.lay) in this folder
    #[arg(long, value_name = "DIR")]
    mazes: Option<PathBuf>,
    /// A JSON object of test names and points that overrides the rubric
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,
    /// Print the rubric, as --rubric reads it, and mark nothing
    #[arg(long, conflicts_with = "paths")]
    print_rubric: bool,
    /// Print the results as JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Write a gradebook
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write Gradescope's results.json for one submission
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// The time limit of each test
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// The memory limit of each test
    #[arg(long, value_name = "MIB", default_value_t = 256)]
    #[arg(value_parser = clap::value_parser!(u32).range(16..=32768))]
    max_heap: u32,
    /// How many tests to run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[arg(long, hide = true)]
    worker: Option<PathBuf>,
}

/// What stops a whole run, as opposed to failing one submission.
#[derive(Debug, thiserror::Error)]
enum GradeError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    #[error("{}: {}", .0.display(), .1)]
    Rubric(PathBuf, rubric::RubricError),
    #[error("there is no .lay file in {}", .0.display())]
    NoMazes(PathBuf),
    #[error("{0}")]
    Maze(String),
    #[error("--gradescope takes one submission, but there are {0}")]
    GradescopeCount(usize),
    #[error("cannot run the tests: {0}")]
    Worker(#[from] io::Error),
    #[error("the tests themselves went wrong: {0}")]
    Examiner(String),
}

pub(crate) fn run(arguments: &Args) -> ExitCode {
    let outcome = match &arguments.worker {
        Some(job) => worker::run(job).map(|()| true),
        None => grade(arguments),
    };
    match outcome {
        Ok(all_passed) => ExitCode::from(u8::from(!all_passed)),
        Err(error) => {
            super::diagnostics::fail(&error.to_string());
            ExitCode::from(2)
        }
    }
}

/// Marks and reports, and says whether every test passed.
fn grade(arguments: &Args) -> Result<bool, GradeError> {
    let rubric = Rubric::load(arguments.rubric.as_deref())?;
    if arguments.print_rubric {
        return print(&rubric.to_json()).map(|()| true);
    }
    let submissions = submission::find_all(&arguments.paths)?;
    if arguments.gradescope.is_some() && submissions.len() != 1 {
        return Err(GradeError::GradescopeCount(submissions.len()));
    }
    let extra_mazes = arguments.mazes.as_deref().map(maze_files).transpose()?.unwrap_or_default();
    let plan = pool::Plan {
        rubric: &rubric,
        mazes: examiner::survey_mazes(&extra_mazes)?,
        limits: Limits { time: arguments.timeout, heap_mib: arguments.max_heap as usize },
        jobs: arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get),
    };
    let marks = plan.mark(&submissions)?;

    print(&if arguments.json { report::json(&marks) } else { report::table(&marks) })?;
    if let Some(path) = &arguments.csv {
        save(path, report::gradebook(&marks, &rubric))?;
    }
    if let Some(path) = &arguments.gradescope {
        save(path, Ok(report::gradescope(&marks[0]).into_bytes()))?;
    }
    Ok(marks.iter().all(|mark| mark.failures().next().is_none()))
}

/// A reader that has gone away must not cost the gradebook.
fn print(text: &str) -> Result<(), GradeError> {
    match io::Write::write_all(&mut io::stdout(), text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(GradeError::Write("the results".into(), error))
        }
        _ => Ok(()),
    }
}

fn save(path: &Path, contents: io::Result<Vec<u8>>) -> Result<(), GradeError> {
    let written = contents.and_then(|bytes| std::fs::write(path, bytes));
    written.map_err(|error| GradeError::Write(path.into(), error))
}

fn maze_files(folder: &Path) -> Result<Vec<PathBuf>, GradeError> {
    let entries = submission::visible_entries(folder);
    let mut files = entries.map_err(|error| GradeError::Read(folder.into(), error))?;
    files.retain(|file| submission::has_extension(file, "lay") && file.is_file());
    if files.is_empty() { Err(GradeError::NoMazes(folder.into())) } else { Ok(files) }
}
