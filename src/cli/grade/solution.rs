//! Marking the instructor's own solution, which shows faults in the tests before students meet them.

use std::path::PathBuf;

use super::download::{Finder, Layout};
use super::report::explanation;
use super::{GradeError, pool};
use course::grade::{Assignment, Audience, Rubric, SOLUTION};

/// The folder of the solution, if there is one.
pub(super) fn folder_of(assignment: &Assignment) -> Option<PathBuf> {
    let home = assignment.home.folder().filter(|_| !assignment.solution.is_empty())?;
    Some(home.join(SOLUTION))
}

/// Fails unless the solution in `folder`, if there is one, earns full marks by `assignment`.
pub(super) fn check(
    folder: Option<PathBuf>,
    assignment: &Assignment,
    rubric: &Rubric,
    jobs: usize,
) -> Result<(), GradeError> {
    let Some(folder) = folder else { return Ok(()) };
    let (layout, wanted) = (Some(Layout::Single), &assignment.exam.files);
    let class = Finder { layout, wanted, excluded: &[], canvas_ids: &[] }.find(&[folder])?;
    let plan = pool::Plan { assignment, rubric, jobs, is_watched: false, deadline: None };
    let marked = plan.mark(&class.submissions)?;
    if let Some(stop) = marked.stop {
        return Err(stop);
    }
    match marked.rows.iter().flatten().find(|row| !row.mark.is_clean()) {
        Some(row) => {
            let reasons = explanation(&row.mark, Audience::Instructor).trim_end().into();
            Err(GradeError::Solution { score: row.score(), reasons })
        }
        None => Ok(()),
    }
}
