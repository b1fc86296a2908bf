//! `rlisp test` on an assignment, which is `rlisp grade` on one folder with the program's output
//! shown, so that the two cannot differ.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::download::{Finder, Layout};
use super::options::read_tests;
use super::test_data::TestData;
use super::watchdog::this_machine;
use super::{GradeError, faults, outputs, pool, status};
use crate::cli::diagnostics;
use course::grade::work::{is_wanted, listed};
use course::grade::{Exam, Limits, Status, runner};
use runtime::vm::Dialect;
use tools::Outline;

fn defines_assignment(path: &Path) -> bool {
    // Reading a pipe here would use it up.
    let is_readable = path.is_file() || !path.exists();
    is_readable
        && read_tests(path).is_ok_and(|(file, _)| {
            let outline = Outline::new(&file.text);
            let mut operators =
                outline.parts().filter(|it| it.parent().is_none()).filter_map(|it| it.operator());
            operators.any(|name| name.rsplit(':').next() == Some("defassignment"))
        })
}

/// Tests the work that `paths` lead to, if they are an assignment's tests and any of its files.
pub(crate) fn run(paths: &[PathBuf], limits: Limits, dialect: Option<Dialect>) -> Option<ExitCode> {
    let tests = paths.iter().find(|path| defines_assignment(path))?;
    let exam = read_tests(tests)
        .and_then(|(file, home)| Ok(Exam::of_tests(file, home, limits, this_machine())?));
    let mut exam = match exam {
        Ok(exam) => exam,
        Err(error) => return Some(status(Err(error))),
    };
    exam.dialect = dialect;
    let others: Vec<_> = paths.iter().filter(|path| *path != tests).collect();
    if let Some(other) = others.iter().find(|path| !is_wanted(&path.to_string_lossy(), &exam.files))
    {
        diagnostics::note(&format!(
            "{} is not one of the assignment's files, so all are loaded together, and `rlisp grade` \
             may give another result",
            other.display()
        ));
        return None;
    }
    Some(status(test(&exam, tests, &others)))
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(path))
}

/// The folder of the `named` files, or else whichever of the working folder and that of the `tests`
/// has one of the assignment's.
fn work_folder(
    exam: &Exam,
    tests: &Path,
    named: &[&PathBuf],
) -> Result<Option<PathBuf>, GradeError> {
    for path in named {
        std::fs::metadata(path).map_err(|error| GradeError::Read((*path).clone(), error))?;
    }
    let has_work = |folder: &PathBuf| {
        let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        exam.files.iter().any(|name| folder.join(name).is_file())
            || entries.any(|entry| is_wanted(&entry.file_name().to_string_lossy(), &exam.files))
    };
    let folders = named.iter().map(|path| folder_of(path)).chain([".".into(), folder_of(tests)]);
    Ok(folders.into_iter().find(has_work))
}

/// Says whether the work loaded, and passed every test.
fn test(exam: &Exam, tests: &Path, named: &[&PathBuf]) -> Result<bool, GradeError> {
    let data = TestData::of(exam)?;
    data.rehearse(exam, &this_machine())?;
    let Some(folder) = work_folder(exam, tests, named)? else {
        diagnostics::fail(&format!("there is no {} to test", listed(&exam.files, "or")));
        return Ok(false);
    };
    let (layout, excluded) = (Some(Layout::Single), &Vec::from_iter(tests.canonicalize()));
    let class =
        Finder { layout, wanted: &exam.files, excluded, canvas_ids: &[] }.find(&[folder])?;
    let rubric = &exam.rubric();
    let plan = pool::Plan { exam, rubric, data: &data, jobs: 1, is_watched: true };
    let mut marked = plan.mark(&class.submissions)?;
    marked.stop.map_or(Ok(()), Err)?;
    let Some(row) = marked.rows.pop().flatten() else { return Ok(false) };
    faults::check_spelling(exam, &[&row])?;
    let results = row.mark.tests.iter().map(|it| (it.max_score, it.status() == Status::Passed));
    outputs::print(&format!("\n{}\n", runner::summary(&results.collect::<Vec<_>>())))?;
    row.mark.notes.iter().for_each(|note| diagnostics::note(note));
    let has_loaded =
        !row.mark.notes.iter().any(|note| note.lines().any(|it| it.starts_with("Loading ")));
    Ok(has_loaded && row.mark.failures().next().is_none())
}
