//! What a class is marked on: the search assignment, or an instructor's own tests.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::examiner::call_in;
use super::rubric::Rubric;
use super::subject::{Limits, Machine, Subject, Trouble};
use super::suite::{self, TestSpec};
use crate::builtins::files;
use crate::compile::{self, Context};
use crate::syntax::Reader;
use crate::system::{Access, Bell, Clock, Output, System};
use crate::value::{Result, Source, Value};
use crate::vm::{Dialect, Vm};

/// The library's own searches get this long to find the optima.
const SURVEY_TIME: Duration = Duration::from_secs(60);

/// A file's name and what it says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Text {
    pub name: String,
    pub text: String,
}

impl Text {
    pub(super) fn source(&self, is_library: bool) -> Source {
        Source { name: self.name.clone(), text: self.text.clone().into(), is_library }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExamError {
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
pub(crate) struct Exam {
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
    Suite {
        file: Text,
        tests: Vec<TestSpec>,
    },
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

    /// The assignment that `file` defines with `rlisp:defassignment` and `rlisp:deftest`.
    pub fn of_tests(
        file: Text,
        limits: Limits,
        machine: Machine,
    ) -> std::result::Result<Exam, ExamError> {
        let system = Arc::new(NoFiles(machine.system));
        let mut reader = Subject::new(None, limits, Machine { system, ..machine });
        reader.vm.settings.sandbox = false;
        load_tests(&mut reader, &file, false)
            .map_err(|trouble| refusal(&format!("loading {} by itself", file.name), &trouble))?;
        let (assignment, tests) = suite::contents(&mut reader.vm);
        let (title, files) =
            assignment.ok_or_else(|| ExamError::NoAssignment(file.name.clone()))?;
        for (index, test) in tests.iter().enumerate() {
            let is_namesake = |other: &&TestSpec| other.name.eq_ignore_ascii_case(&test.name);
            if let Some(first) = tests[..index].iter().find(is_namesake) {
                let (name, place) = (test.name.clone(), test.place.clone());
                return Err(ExamError::Repeated { name, place, first: first.place.clone() });
            }
        }
        if tests.iter().all(|test| test.points.is_zero()) {
            return Err(ExamError::NoTests(file.name));
        }
        Ok(Exam {
            title,
            files,
            dialect: None,
            limits,
            questions: Questions::Suite { file, tests },
        })
    }

    /// The tests with their usual points.
    pub fn rubric(&self) -> Rubric {
        match &self.questions {
            Questions::Search { .. } => Rubric::of_search(),
            Questions::Suite { tests, .. } => Rubric {
                tests: tests.iter().map(|test| (test.name.clone(), test.points)).collect(),
            },
        }
    }

    /// Whether students are not to be told about the test `name`.
    pub fn is_hidden(&self, name: &str) -> bool {
        matches!(&self.questions, Questions::Suite { tests, .. }
            if tests.iter().any(|test| test.name == name && test.is_hidden))
    }
}

/// Tests are marked in each submission's folder, so the instructor's other files are out of reach.
#[derive(Debug)]
struct NoFiles(Arc<dyn System>);

impl System for NoFiles {
    fn permit(&self, _: &std::path::Path, _: Access) -> io::Result<()> {
        Err(io::Error::other("a file of tests must hold all that it needs"))
    }

    fn print(&self, _: Output, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn time(&self, clock: Clock) -> io::Result<Duration> {
        self.0.time(clock)
    }

    fn set_alarm(&self, delay: Duration, ring: Bell) -> io::Result<Box<dyn std::any::Any>> {
        self.0.set_alarm(delay, ring)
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

/// Loads an instructor's tests, in place of any that the subject has. If they are `protected`, they
/// call the standard functions as our own code does, whatever the submission has made of those.
pub(super) fn load_tests(
    subject: &mut Subject,
    file: &Text,
    protected: bool,
) -> std::result::Result<(), Box<Trouble>> {
    suite::start_marking(&mut subject.vm);
    subject.restore_reader();
    let input = subject.vm.open_source(file.source(protected));
    let time = subject.limits.time;
    subject.attempt(time, suite::check_library)?;
    while let Some((form, span)) =
        subject.attempt(time, |vm| Reader::new(vm, input).read_with_span())?
    {
        // A variable's value may need the submission. Without it, the tests that use it fail.
        let may_fail = defines_variable(&subject.vm, form);
        let outcome = subject.attempt(time, |vm| {
            let context = Context::global(&vm.heap, span);
            compile::eval(vm, form, context)
        });
        match outcome {
            Err(trouble) if !may_fail => return Err(trouble),
            Err(_) => subject.restart_clock(),
            Ok(_) => {}
        }
    }
    subject.restart_clock();
    Ok(())
}

fn defines_variable(vm: &Vm, form: Value) -> bool {
    let operator = vm.heap.uncons(form).map(|(first, _)| first).filter(|first| first.is_symbol());
    operator.is_some_and(|name| matches!(vm.heap.name(name), "DEFVAR" | "DEFPARAMETER"))
}
