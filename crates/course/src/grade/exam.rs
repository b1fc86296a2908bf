//! All that a worker needs in order to run an assignment's tests.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::assignment::SOLUTION;
use super::rubric::Rubric;
use super::subject::{Limits, Machine};
use super::suite::TestSpec;
use super::tests_file::TestsFile;
use runtime::value::Source;
use runtime::vm::Dialect;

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
    #[error("no assignment called {0} is bundled")]
    NotBundled(String),
    #[error("{0} does not name the files to mark: add (rlisp:defassignment NAME :files (FILE...))")]
    NoAssignment(String),
    #[error("{0}: this test is in a file that {1} loads; move it to {1} itself")]
    LoadedTest(String, String),
    #[error("{0} would hand out a copy of {SOLUTION}/{1}")]
    CopyOfSolution(String, String),
    #[error("{0} defines no test that is worth any points")]
    NoTests(String),
    #[error("{place}: the test {name:?} was already defined at {first}")]
    Repeated { name: String, place: String, first: String },
    #[error("{place}: :requires names {name:?}, but no test above this one is called that")]
    NotAbove { name: String, place: String },
    #[error("the stand-in for {function} names the test {test:?}, but there is no such test")]
    NoTestForStandIn { function: String, test: String },
    #[error(
        "{place}: there is no built-in test called {name:?}; `rlisp grade --print-rubric` lists them"
    )]
    NotBuiltIn { name: String, place: String },
    #[error(
        "extra mazes and problems are for the built-in search tests, and {0} has none of those"
    )]
    NoBuiltInTests(String),
    #[error("there is no .lay file in {}", .0.display())]
    NoMazes(PathBuf),
    #[error(
        ":support has {0:?}, which is outside the tests' folder, is a file to hand in, or is the \
         tests, the starter or the solution"
    )]
    Support(String),
    #[error("{0:?} is outside the tests' folder")]
    Outside(String),
    #[error(
        "{0} has :forbid or :allow, so its rlisp:defassignment must be written out at top level"
    )]
    ComputedRule(String),
    #[error("{0}: this one form defines both hidden and public tests; give each kind its own")]
    MixedTests(String),
    #[error("{0} would be in the hand-out twice; leave it out of starter/")]
    HandedOutTwice(String),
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
    pub tests: TestsFile,
    /// The cases of the built-in tests, if there are any such tests.
    pub(super) survey: Option<String>,
}

impl Exam {
    /// Fails if the instructor's tests go wrong by themselves.
    pub fn rehearse(&self, machine: &Machine) -> Result<(), ExamError> {
        if self.tests.own().next().is_none() { Ok(()) } else { self.tests.rehearse(self, machine) }
    }

    /// The tests with their usual points.
    pub fn rubric(&self) -> Rubric {
        let tests = self.tests.tests.iter().map(|test| (test.name.clone(), test.points));
        Rubric { tests: tests.collect() }
    }

    pub(super) fn test(&self, name: &str) -> Option<&TestSpec> {
        self.tests.tests.iter().find(|test| test.name.eq_ignore_ascii_case(name))
    }

    /// Whether students are not to be told about the test `name`.
    pub fn is_hidden(&self, name: &str) -> bool {
        self.test(name).is_some_and(|test| test.is_hidden)
    }

    pub fn is_built_in(&self, name: &str) -> bool {
        self.test(name).is_some_and(|test| test.is_built_in)
    }
}
