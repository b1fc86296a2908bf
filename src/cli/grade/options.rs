//! The options of `rlisp grade`, and the instructor's files that they name.

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::NaiveDateTime;

use super::download::Layout;
use super::watchdog::this_machine;
use super::{GradeError, gradescope, staging};
use crate::cli::arguments::{DialectName, seconds};
use course::grade::work::File;
use course::grade::{Assignment, Cases, DEFAULT_ASSIGNMENT, Exam, Home, Limits, Rubric, Text};
use runtime::system;
use stdlib::files::decode;

/// The memory limit of each test.
pub(crate) const DEFAULT_HEAP_MIB: &str = "256";

const WHAT: &str = "What to mark on";
const OUTPUTS: &str = "Outputs";
const LIMITS: &str = "Limits";

#[derive(clap::Args, Debug)]
pub(crate) struct Args {
    /// A class as it was downloaded, zipped or not, or single submissions
    #[arg(value_name = "PATH", required_unless_present_any = ["worker", "print_rubric", "autograder"])]
    pub(super) paths: Vec<PathBuf>,
    /// How the download is laid out [default: recognised from its names]
    #[arg(long, value_enum)]
    pub(super) layout: Option<Layout>,

    /// The assignment: its folder, its file of tests, or a bundled one [default: search]
    #[arg(long, value_name = "DIR", help_heading = WHAT)]
    tests: Option<PathBuf>,
    /// Also mark on the mazes (*.lay) in this folder
    #[arg(long, value_name = "DIR", help_heading = WHAT)]
    mazes: Option<PathBuf>,
    /// Also mark on the sample problems of this problem file
    #[arg(long, value_name = "FILE", help_heading = WHAT)]
    problem: Option<PathBuf>,
    /// A JSON object of test names and points that overrides the rubric
    #[arg(long, value_name = "FILE", help_heading = WHAT)]
    rubric: Option<PathBuf>,
    /// Print the rubric, as --rubric reads it, and mark nothing
    #[arg(long, conflicts_with = "paths", help_heading = WHAT)]
    pub(super) print_rubric: bool,
    /// Mark as this Lisp would run the programs [default: the one that each header names]
    #[arg(long, value_enum, help_heading = WHAT)]
    dialect: Option<DialectName>,
    /// Add the marker's points and comments from this CSV file
    #[arg(long, value_name = "FILE", help_heading = WHAT)]
    pub(super) adjust: Option<PathBuf>,
    /// Report work as late if the download dates it after this, as in "2025-03-03 23:59"
    #[arg(long, value_name = "TIME", value_parser = due_time, help_heading = WHAT)]
    pub(super) due: Option<NaiveDateTime>,

    /// Print the results as JSON instead of a table
    #[arg(long, help_heading = OUTPUTS)]
    pub(super) json: bool,
    /// Write the points for each test as CSV
    #[arg(long, value_name = "FILE", help_heading = OUTPUTS)]
    pub(super) csv: Option<PathBuf>,
    /// Write a copy of this gradebook from a course system, with the marks in it
    #[arg(long, value_name = "FILE", requires = "column", help_heading = OUTPUTS)]
    pub(super) gradebook: Option<PathBuf>,
    /// The gradebook's column for the marks
    #[arg(long, value_name = "NAME", requires = "gradebook", help_heading = OUTPUTS)]
    pub(super) column: Option<String>,
    /// The gradebook's column for lateness, which gets 1 or 0
    #[arg(long, value_name = "NAME", requires = "gradebook", help_heading = OUTPUTS)]
    pub(super) late_column: Option<String>,
    /// The gradebook's column that has the download's ids or names [default: found from both]
    #[arg(long = "match", value_name = "HEADING", requires = "gradebook", help_heading = OUTPUTS)]
    pub(super) key: Option<String>,
    /// Where the copy goes [default: beside the gradebook, with -marked in its name]
    #[arg(long, value_name = "FILE", requires = "gradebook", help_heading = OUTPUTS)]
    gradebook_out: Option<PathBuf>,
    /// Write a file for each student, and a page for the instructor, in this folder
    #[arg(long, value_name = "DIR", help_heading = OUTPUTS)]
    pub(super) feedback: Option<PathBuf>,
    /// Code that the class was given, which does not count as similar (repeatable)
    #[arg(long, value_name = "FILE", help_heading = OUTPUTS)]
    pub(super) starter: Vec<PathBuf>,
    /// Write Gradescope's results.json, taking PATH for one submission
    #[arg(long, value_name = "FILE", help_heading = OUTPUTS)]
    pub(super) gradescope: Option<PathBuf>,
    /// Write a Gradescope autograder that marks with these options, and mark nothing
    #[arg(long, value_name = "ZIP", help_heading = OUTPUTS)]
    #[arg(conflicts_with_all = ["paths", "print_rubric", "json", "csv", "gradebook", "feedback", "gradescope", "adjust", "due"])]
    pub(super) autograder: Option<PathBuf>,
    /// The rlisp for x86-64 Linux to put in the autograder [default: this one]
    #[arg(long, value_name = "FILE", requires = "autograder", help_heading = OUTPUTS)]
    pub(super) binary: Option<PathBuf>,

    #[command(flatten)]
    pub(super) limits: LimitOptions,
    /// Have all results within this time, cutting tests short if need be [default for --autograder: 540]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = LIMITS)]
    pub(super) deadline: Option<Duration>,
    /// How many tests to run at once [default: one for each processor]
    #[arg(short, long, value_name = "N", help_heading = LIMITS)]
    jobs: Option<NonZero<usize>>,
    #[arg(long, hide = true)]
    pub(super) worker: Option<PathBuf>,
}

#[derive(clap::Args, Debug)]
pub(super) struct LimitOptions {
    /// The time limit of each test
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, help_heading = LIMITS)]
    timeout: Duration,
    /// Multiply every time limit, a test's own too, for a slow machine
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = LIMITS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    slowdown: u32,
    /// The memory limit of each test
    #[arg(long, value_name = "MIB", default_value = DEFAULT_HEAP_MIB, help_heading = LIMITS)]
    #[arg(value_parser = clap::value_parser!(u32).range(16..=32768))]
    pub(super) max_heap: u32,
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        let (time, slowdown) = (self.timeout.saturating_mul(self.slowdown), self.slowdown);
        Limits { time, heap_mib: self.max_heap as usize, slowdown }
    }
}

/// The last moment of the minute that `text` names.
fn due_time(text: &str) -> Result<NaiveDateTime, &'static str> {
    let whole = format!("{}:59", text.trim().replace('T', " "));
    NaiveDateTime::parse_from_str(&whole, "%Y-%m-%d %H:%M:%S")
        .map_err(|_| "it must be written as 2025-03-03 23:59 is")
}

pub(super) fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, GradeError> {
    fs::read(path).map_err(|error| GradeError::Read(path.into(), error))
}

/// Only the last part of its path is kept, since students see that.
pub(super) fn read_text(path: &Path) -> Result<Text, GradeError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(Text { name, text: decode(&read(path)?) })
}

impl Args {
    pub(super) fn jobs(&self) -> usize {
        self.jobs.map_or_else(processors, NonZero::get)
    }

    /// Those of `--mazes` and `--problem`.
    fn cases(&self) -> Result<Cases, GradeError> {
        let problem = self.problem.as_deref().map(read_text).transpose()?;
        let mut cases = Cases { problem, mazes: Vec::new() };
        if let Some(folder) = &self.mazes {
            cases.add_mazes(&*system::usual(), folder)?;
        }
        Ok(cases)
    }

    /// What to mark on. A fault in its files shows now.
    pub(super) fn assignment(&self) -> Result<Assignment, GradeError> {
        let machine = this_machine();
        let home = match &self.tests {
            Some(path) => Home::find(&*machine.system, path)?,
            None => Home::Bundled(DEFAULT_ASSIGNMENT.into()),
        };
        let mut assignment = Assignment::read(home, self.cases()?, self.limits.limits(), &machine)?;
        assignment.exam.dialect = self.dialect.map(Into::into);
        staging::rehearse(&assignment)?;
        Ok(assignment)
    }

    pub(super) fn rubric(&self, exam: &Exam) -> Result<Rubric, GradeError> {
        let overrides = self.rubric.as_deref().map(read_text).transpose()?;
        let changed = exam.rubric().changed(overrides.as_ref().map(|file| &*file.text));
        changed.map_err(|error| GradeError::Rubric(self.rubric.clone().unwrap_or_default(), error))
    }

    /// Where the gradebook's copy goes.
    pub(super) fn gradebook_copy(&self) -> Option<PathBuf> {
        let original = self.gradebook.as_ref()?;
        let mut name = original.file_stem()?.to_os_string();
        name.push("-marked");
        name.extend(
            original.extension().into_iter().flat_map(|extension| [".".as_ref(), extension]),
        );
        Some(self.gradebook_out.clone().unwrap_or_else(|| original.with_file_name(name)))
    }

    /// The instructor's own files.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let files =
            [&self.tests, &self.mazes, &self.problem, &self.rubric, &self.gradebook, &self.binary];
        files.into_iter().flatten().chain(&self.starter).chain(&self.adjust)
    }

    /// The options by which an autograder marks as this run would, and the files that they name.
    pub(super) fn for_autograder(
        &self,
        assignment: &Assignment,
    ) -> Result<(Vec<String>, Vec<File>), GradeError> {
        let tests = assignment.home.tests(&*system::usual())?;
        let mut options = vec![
            format!("--timeout={}", self.limits.timeout.as_secs_f64()),
            // It has half a processor.
            format!("--slowdown={}", (2 * self.limits.slowdown).min(1000)),
            format!("--max-heap={}", self.limits.max_heap),
            format!("--deadline={}", self.autograder_deadline().as_secs_f64()),
            format!("--tests=tests/{}", tests.name),
        ];
        options.extend(self.dialect.map(|dialect| format!("--dialect={dialect:?}").to_lowercase()));
        let own = assignment.marking_files().into_iter();
        let mut files: Vec<_> = own.map(|(name, bytes)| (format!("tests/{name}"), bytes)).collect();
        for (option, path) in [("problem", &self.problem), ("rubric", &self.rubric)] {
            let Some(path) = path else { continue };
            let Text { name, text } = read_text(path)?;
            options.push(format!("--{option}={option}/{name}"));
            files.push((format!("{option}/{name}"), text.into_bytes()));
        }
        options.extend(self.mazes.as_ref().map(|_| "--mazes=mazes".into()));
        for maze in self.cases()?.mazes {
            let Text { name, text } = read_text(&maze)?;
            files.push((format!("mazes/{name}"), text.into_bytes()));
        }
        Ok((options, files))
    }

    pub(super) fn autograder_deadline(&self) -> Duration {
        self.deadline.unwrap_or(gradescope::DEFAULT_DEADLINE)
    }
}
