//! `rlisp test` on an assignment, which is `rlisp grade` on one folder with the program's output
//! shown, so that the two cannot differ.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::download::{Finder, Layout};
use super::watchdog::this_machine;
use super::{GradeError, faults, outputs, pool, solution, staging, status};
use crate::cli::diagnostics;
use course::grade::work::{is_wanted, listed};
use course::grade::{Assignment, Home, Limits, defines_assignment, runner};
use runtime::system;
use runtime::vm::Dialect;

/// Whether `path` is an assignment's folder, its file of tests, or the name of a bundled one.
fn is_assignment(path: &Path) -> bool {
    // Reading a pipe here would use it up.
    let is_pipe = path.exists() && !path.is_file() && !path.is_dir();
    let system = &*system::usual();
    let tests = || Home::find(system, path)?.tests(system);
    !is_pipe && tests().is_ok_and(|tests| defines_assignment(&tests.text))
}

/// Tests the work that `paths` lead to, if they are an assignment and any of its files or a folder.
pub(crate) fn run(paths: &[PathBuf], limits: Limits, dialect: Option<Dialect>) -> Option<ExitCode> {
    let tests = paths.iter().find(|path| is_assignment(path))?;
    let mut assignment = match Assignment::open(tests, limits, &this_machine()) {
        Ok(assignment) => assignment,
        Err(error) => return Some(status(Err(error.into()))),
    };
    assignment.exam.dialect = dialect;
    let others: Vec<_> = paths.iter().filter(|path| *path != tests).collect();
    let is_work =
        |path: &Path| path.is_dir() || is_wanted(&path.to_string_lossy(), &assignment.exam.files);
    if let Some(other) = others.iter().find(|path| !is_work(path)) {
        diagnostics::note(&format!(
            "{} is not one of the assignment's files, so all are loaded together, and `rlisp grade` \
             may give another result",
            other.display()
        ));
        return None;
    }
    Some(status(test(&assignment, tests, &others)))
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(if path.is_dir() { path } else { path.parent().unwrap_or(path) })
}

/// The folder of the `named` files, or else the first that has one of the assignment's: the working
/// folder, that of the `tests`, or the solution.
fn work_folder(
    assignment: &Assignment,
    tests: &Path,
    named: &[&PathBuf],
) -> Result<Option<PathBuf>, GradeError> {
    for path in named {
        std::fs::metadata(path).map_err(|error| GradeError::Read((*path).clone(), error))?;
    }
    let exam = &assignment.exam;
    let has_work = |folder: &PathBuf| {
        let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        exam.files.iter().any(|name| folder.join(name).is_file())
            || entries.any(|entry| is_wanted(&entry.file_name().to_string_lossy(), &exam.files))
    };
    if let Some(path) = named.first() {
        return Ok(Some(folder_of(path)));
    }
    Ok([".".into(), folder_of(tests)]
        .into_iter()
        .chain(solution::folder_of(assignment))
        .find(has_work))
}

/// Says whether the work loaded, and passed every test.
fn test(assignment: &Assignment, tests: &Path, named: &[&PathBuf]) -> Result<bool, GradeError> {
    staging::rehearse(assignment)?;
    let exam = &assignment.exam;
    let Some(folder) = work_folder(assignment, tests, named)? else {
        diagnostics::fail(&format!("there is no {} to test", listed(&exam.files, "or")));
        return Ok(false);
    };
    if solution::folder_of(assignment).as_ref() == Some(&folder) {
        diagnostics::note("testing the assignment's own solution");
    }
    let (layout, excluded) = (Some(Layout::Single), &Vec::from_iter(tests.canonicalize()));
    let class =
        Finder { layout, wanted: &exam.files, excluded, canvas_ids: &[] }.find(&[folder])?;
    let rubric = &exam.rubric();
    let plan = pool::Plan { assignment, rubric, jobs: 1, is_watched: true, deadline: None };
    let mut marked = plan.mark(&class.submissions)?;
    if let Some(stop) = marked.stop {
        return Err(stop);
    }
    let Some(row) = marked.rows.pop().flatten() else { return Ok(false) };
    faults::check_spelling(exam, &[&row])?;
    outputs::print(&format!("\n{}\n", runner::summary(&row.mark)))?;
    row.mark.notes.iter().for_each(|note| diagnostics::note(note));
    let has_loaded =
        !row.mark.notes.iter().any(|note| note.lines().any(|it| it.starts_with("Loading ")));
    Ok(has_loaded && row.mark.is_clean())
}
