//! The options of `rlisp grade`, and the instructor's files that they name.

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::GradeError;
use super::download::Layout;
use super::test_data::TestData;
use super::watchdog::this_machine;
use crate::cli::arguments::{DialectName, seconds};
use crate::cli::test::bundled_tests;
use course::BUNDLE;
use course::grade::{Exam, Limits, Rubric, Text};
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

    /// Mark the assignment that this file of tests defines, and not the search assignment
    #[arg(long, value_name = "FILE", help_heading = WHAT, conflicts_with_all = ["mazes", "problem"])]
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
    #[arg(conflicts_with_all = ["paths", "print_rubric", "json", "csv", "gradebook", "feedback", "gradescope"])]
    pub(super) autograder: Option<PathBuf>,
    /// The rlisp for x86-64 Linux to put in the autograder [default: this one]
    #[arg(long, value_name = "FILE", requires = "autograder", help_heading = OUTPUTS)]
    pub(super) binary: Option<PathBuf>,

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
    /// How many tests to run at once [default: one for each processor]
    #[arg(short, long, value_name = "N", help_heading = LIMITS)]
    pub(super) jobs: Option<NonZero<usize>>,
    #[arg(long, hide = true)]
    pub(super) worker: Option<PathBuf>,
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, GradeError> {
    fs::read(path).map_err(|error| GradeError::Read(path.into(), error))
}

/// Only the last part of its path is kept, since students see that.
pub(super) fn read_text(path: &Path) -> Result<Text, GradeError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(Text { name, text: decode(&read(path)?) })
}

/// A file of tests, and its folder unless it is bundled.
pub(super) fn read_tests(path: &Path) -> Result<(Text, Option<PathBuf>), GradeError> {
    if let Some(name) = bundled_tests(path) {
        let text = BUNDLE.text(&name).unwrap_or_default().into();
        return Ok((Text { name: name.rsplit('/').next().unwrap_or_default().into(), text }, None));
    }
    let whole = std::path::absolute(path).map_err(|error| GradeError::Read(path.into(), error))?;
    Ok((read_text(path)?, whole.parent().map(Path::to_path_buf)))
}

fn maze_files(folder: &Path) -> Result<Vec<PathBuf>, GradeError> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        entries.map_err(|error| GradeError::Read(folder.into(), error))?;
    files.retain(|file| {
        let is_hidden =
            file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        file.extension().is_some_and(|end| end.eq_ignore_ascii_case("lay"))
            && file.is_file()
            && !is_hidden
    });
    files.sort();
    if files.is_empty() { Err(GradeError::NoMazes(folder.into())) } else { Ok(files) }
}

impl Args {
    fn maze_files(&self) -> Result<Vec<PathBuf>, GradeError> {
        Ok(self.mazes.as_deref().map(maze_files).transpose()?.unwrap_or_default())
    }

    /// What to mark on, and the files that it needs. A fault in either shows now.
    pub(super) fn exam(&self) -> Result<(Exam, TestData), GradeError> {
        let (time, slowdown) = (self.timeout.saturating_mul(self.slowdown), self.slowdown);
        let limits = Limits { time, heap_mib: self.max_heap as usize, slowdown };
        let mut exam = match &self.tests {
            Some(path) => {
                let (file, home) = read_tests(path)?;
                Exam::of_tests(file, home, limits, this_machine())?
            }
            None => {
                let mazes: Vec<_> =
                    self.maze_files()?.iter().map(|path| path.to_string_lossy().into()).collect();
                let problem = self.problem.as_deref().map(read_text).transpose()?;
                Exam::search(&mazes, problem.as_ref(), limits, this_machine())?
            }
        };
        exam.dialect = self.dialect.map(Into::into);
        let data = TestData::of(&exam)?;
        data.rehearse(&exam, &this_machine())?;
        Ok((exam, data))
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
        files.into_iter().flatten().chain(&self.starter)
    }

    /// The options by which an autograder marks as this run would, and the files that they name.
    #[expect(clippy::type_complexity)]
    pub(super) fn for_autograder(
        &self,
        data: &TestData,
    ) -> Result<(Vec<String>, Vec<(String, Vec<u8>)>), GradeError> {
        let mut options = vec![
            format!("--timeout={}", self.timeout.as_secs_f64()),
            // It has half a processor.
            format!("--slowdown={}", (2 * self.slowdown).min(1000)),
            format!("--max-heap={}", self.max_heap),
        ];
        options.extend(self.dialect.map(|dialect| format!("--dialect={dialect:?}").to_lowercase()));
        let mut files = Vec::new();
        for (option, path) in
            [("tests", &self.tests), ("problem", &self.problem), ("rubric", &self.rubric)]
        {
            let Some(path) = path else { continue };
            let Text { name, text } =
                if option == "tests" { read_tests(path)?.0 } else { read_text(path)? };
            options.push(format!("--{option}={option}/{name}"));
            files.push((format!("{option}/{name}"), text.into_bytes()));
        }
        files.extend(
            data.files.iter().map(|(name, bytes)| (format!("tests/{name}"), bytes.clone())),
        );
        options.extend(self.mazes.as_ref().map(|_| "--mazes=mazes".into()));
        for maze in self.maze_files()? {
            let Text { name, text } = read_text(&maze)?;
            files.push((format!("mazes/{name}"), text.into_bytes()));
        }
        Ok((options, files))
    }
}
