//! Assignments, and marking a submission: text in, data out.
//!
//! An [`Assignment`] is read from its folder. The marker, in `lisp/grade/`, runs in one interpreter,
//! the examiner, and the submission in a second, the subject. The built-in search tests run in the
//! examiner, and an instructor's own tests in the subject. The two share a [`Machine`], whose working
//! folder must hold the submission's [`Work::files`] and let the examiner write mazes.

mod assignment;
mod bridge;
mod declaration;
mod discards;
mod exam;
mod examiner;
mod forms;
mod globals;
mod handout;
mod inventory;
mod loader;
mod marks;
mod mentions;
mod operators;
mod rehearsal;
mod rubric;
pub(crate) mod rule;
pub mod runner;
pub mod similarity;
mod starter;
mod subject;
pub mod suite;
mod survey;
mod tests_file;
mod wall;
pub mod work;

pub use assignment::{Assignment, DEFAULT_ASSIGNMENT, Home, SOLUTION, STARTER, TESTS, lisp_texts};
pub use declaration::defines_assignment;
pub use exam::{Exam, ExamError, Text};
pub use examiner::Examiner;
pub use handout::{Handout, is_handout};
pub use marks::{
    Adjustment, Audience, Breach, Finding, Mark, Measure, Status, TestResult, Verdict, tame,
};
pub use rubric::{Points, Rubric, RubricError};
pub use subject::{Alarm, Limits, Machine};
pub use survey::Cases;
pub use work::{Program, Work};
