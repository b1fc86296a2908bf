//! Marking a submission: text in, data out.
//!
//! The tests of `lisp/grade/` run in one interpreter, the examiner, and the submission in a second,
//! the subject. They share a [`Machine`], whose working folder must hold the submission's
//! [`Work::files`] and let the examiner write mazes.

mod bridge;
mod discards;
mod exam;
mod examiner;
mod forms;
mod globals;
mod inventory;
mod loader;
mod marks;
mod mentions;
mod rehearsal;
mod rubric;
pub(crate) mod runner;
pub(crate) mod similarity;
mod subject;
pub(crate) mod suite;
mod tests_file;
mod wall;
pub(crate) mod work;

pub(crate) use exam::{Exam, ExamError, Text};
pub(crate) use examiner::Examiner;
pub(crate) use marks::{Audience, Finding, Mark, Status, TestResult, Verdict, tame};
pub(crate) use rubric::{Points, Rubric, RubricError};
pub(crate) use subject::{Alarm, Limits, Machine};
pub(crate) use work::{Program, Work};
