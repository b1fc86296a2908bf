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
pub mod runner;
pub mod similarity;
mod subject;
pub mod suite;
mod tests_file;
mod wall;
pub mod work;

pub use exam::{Exam, ExamError, Text};
pub use examiner::Examiner;
pub use marks::{Audience, Finding, Mark, Status, TestResult, Verdict, tame};
pub use rubric::{Points, Rubric, RubricError};
pub use subject::{Alarm, Limits, Machine};
pub use work::{Program, Work};
