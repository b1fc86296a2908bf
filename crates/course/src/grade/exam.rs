//! What a class is marked on: the search assignment, or an instructor's own tests.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::examiner::call_in;
use super::rubric::Rubric;
use super::subject::{Limits, Machine, Subject, Trouble};
use super::tests_file::TestsFile;
use runtime::value::{Result, Source};
use runtime::vm::{Dialect, Vm};
use stdlib::files;

/// The library's own searches get this long to find the optima.
const SURVEY_TIME: Duration = Duration::from_secs(60);

/// A file's name and what it says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Text {
    pub name: String,
    pub text: String,
}

impl Text {
    pub(super) fn source(&self, is_library: bool) -> Source {
        Source { name: self.name.clone(), text: self.text.clone().into(), is_library }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ExamError {
    /// A fault in one of the instructor's files.
    #[error("{0}")]
    Input(String),
    #[error("{0} does not name the files to mark: add (rlisp:defassignment NAME :files (FILE...))")]
    NoAssignment(String),
    #[error("{0} defines no test that is worth any points")]
    NoTests(String),
    #[error("{place}: the test {name:?} was already defined at {first}")]
    Repeated { name: String, place: String, first: String },
    #[error("the tests themselves went wrong: {0}")]
    Examiner(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exam {
    pub title: String,
    /// The names of the files that a student hands in.
    pub files: Vec<String>,
    /// The dialect to mark in, whatever a submission's header says.
    pub dialect: Option<Dialect>,
    pub limits: Limits,
    pub(super) questions: Questions,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Questions {
    /// The mazes and problems with their optima, as `atlas.lisp` prints them.
    Search {
        survey: String,
    },
    Suite(Box<TestsFile>),
}

impl Exam {
    /// The search assignment, also on the instructor's `mazes`, which are paths, and `problem`.
    pub fn search(
        mazes: &[String],
        problem: Option<&Text>,
        limits: Limits,
        machine: Machine,
    ) -> std::result::Result<Exam, ExamError> {
        let mut atlas = Subject::new(None, Limits { time: SURVEY_TIME, ..limits }, machine);
        atlas.vm.settings.sandbox = false;
        let surveyed = atlas.attempt(SURVEY_TIME, |vm| survey_mazes(vm, mazes));
        let mut survey = surveyed.map_err(|trouble| refusal("solving the mazes", &trouble))?;
        if let Some(problem) = problem {
            atlas.restart_clock();
            let samples = atlas.attempt(SURVEY_TIME, |vm| survey_problem(vm, problem));
            let doing = format!("solving the problems of {}", problem.name);
            survey += &samples.map_err(|trouble| refusal(&doing, &trouble))?;
        }
        Ok(Exam {
            title: "search".into(),
            files: ["maze.lisp", "search.lisp"].map(String::from).into(),
            dialect: None,
            limits,
            questions: Questions::Search { survey: format!("({survey})") },
        })
    }

    /// The assignment that `file`, in the folder `home`, defines with `rlisp:defassignment` and
    /// `rlisp:deftest`.
    pub fn of_tests(
        file: Text,
        home: Option<PathBuf>,
        limits: Limits,
        machine: Machine,
    ) -> std::result::Result<Exam, ExamError> {
        let (title, tests) = TestsFile::read(file, home, limits, machine)?;
        let (files, questions) = (tests.submitted.clone(), Questions::Suite(tests.into()));
        Ok(Exam { title, files, dialect: None, limits, questions })
    }

    pub fn tests_file(&self) -> Option<&TestsFile> {
        if let Questions::Suite(tests) = &self.questions { Some(tests) } else { None }
    }

    pub fn tests_file_mut(&mut self) -> Option<&mut TestsFile> {
        if let Questions::Suite(tests) = &mut self.questions { Some(tests) } else { None }
    }

    /// Fails if an instructor's tests go wrong by themselves.
    pub fn rehearse(&self, machine: &Machine) -> std::result::Result<(), ExamError> {
        self.tests_file().map_or(Ok(()), |tests| tests.rehearse(self, machine))
    }

    /// The tests with their usual points.
    pub fn rubric(&self) -> Rubric {
        match &self.questions {
            Questions::Search { .. } => Rubric::of_search(),
            Questions::Suite(file) => Rubric {
                tests: file.tests.iter().map(|test| (test.name.clone(), test.points)).collect(),
            },
        }
    }

    /// Whether students are not to be told about the test `name`.
    pub fn is_hidden(&self, name: &str) -> bool {
        let mut tests = self.tests_file().into_iter().flat_map(|file| &file.tests);
        tests.any(|test| test.name == name && test.is_hidden)
    }
}

fn refusal(doing: &str, trouble: &Trouble) -> ExamError {
    ExamError::Input(format!("{doing} {trouble}"))
}

fn survey_mazes(vm: &mut Vm, mazes: &[String]) -> Result<String> {
    for file in ["maze.lisp", "search.lisp", "grade/stand-in.lisp", "grade/atlas.lisp"] {
        files::load_bundled(vm, file)?;
    }
    let names: Vec<_> = mazes.iter().map(|path| vm.heap.new_string(path)).collect();
    let names = vm.heap.list(&names);
    let survey = call_in(vm, "CL-USER", "SURVEY-MAZES", &[names])?;
    vm.heap.expect_text(survey)
}

fn survey_problem(vm: &mut Vm, problem: &Text) -> Result<String> {
    // Loading it as a file first gives its errors a place.
    vm.load_source(problem.source(false))?;
    let text = vm.heap.new_string(&problem.text);
    let survey = call_in(vm, "CL-USER", "SURVEY-PROBLEM", &[text])?;
    vm.heap.expect_text(survey)
}
