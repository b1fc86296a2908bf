//! The copy of the instructor's files that the tests read, at a path that a submission cannot guess.

use std::io;
use std::path::Path;

use tempfile::TempDir;

use super::watchdog::this_machine;
use super::{GradeError, pool};
use course::grade::{Assignment, Exam};

/// Copies the files that the tests name to a new folder in `parent`, and returns an exam whose tests
/// look there. The files are gone when the folder is dropped.
pub(super) fn stage(assignment: &Assignment, parent: &Path) -> io::Result<(Exam, TempDir)> {
    let folder =
        tempfile::Builder::new().prefix("rlisp-tests-").rand_bytes(16).tempdir_in(parent)?;
    pool::write_files(&assignment.support, folder.path())?;
    pool::write_files(&assignment.data, folder.path())?;
    let mut exam = assignment.exam.clone();
    exam.tests.folder = Some(std::path::absolute(folder.path())?);
    Ok((exam, folder))
}

/// Fails if the tests go wrong by themselves, with those files and no others.
pub(super) fn rehearse(assignment: &Assignment) -> Result<(), GradeError> {
    let (exam, _folder) = stage(assignment, &std::env::temp_dir())?;
    Ok(exam.rehearse(&this_machine())?)
}
