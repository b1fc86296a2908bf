//! `rlisp handout`: the students' copy of an assignment, as a zip.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::options::{LimitOptions, processors};
use super::outputs::{print, resolved, save, zipped};
use super::watchdog::this_machine;
use super::{GradeError, pool, solution, staging, status};
use crate::cli::diagnostics;
use course::grade::work::{File, listed};
use course::grade::{Assignment, ExamError, SOLUTION, STARTER, tame};

const MOST_NAMES_SHOWN: usize = 12;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The assignment's folder, or a bundled one: search or dog-maze
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The zip to write, or a folder to write it in
    #[arg(value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(crate) fn run(arguments: &Args) -> ExitCode {
    status(write(arguments).map(|()| true))
}

fn write(arguments: &Args) -> Result<(), GradeError> {
    let assignment =
        Assignment::open(&arguments.folder, arguments.limits.limits(), &this_machine())?;
    let path = zip_path(&arguments.output, &assignment)?;
    staging::rehearse(&assignment)?;
    let own_solution = solution::folder_of(&assignment);
    solution::check(own_solution, &assignment, &assignment.exam.rubric(), processors())?;
    let handout = assignment.handout()?;
    try_out(&handout.files, &assignment).map_err(|error| GradeError::Handout(error.into()))?;
    let entries = handout.files.iter().map(|(name, bytes)| (&**name, &bytes[..], false));
    save(&path, zipped(entries))?;

    handout.notes.iter().for_each(|note| diagnostics::note(&tame(note)));
    let mut names: Vec<_> =
        handout.files.iter().take(MOST_NAMES_SHOWN).map(|it| it.0.clone()).collect();
    if handout.files.len() > names.len() {
        names.push(format!("{} more", handout.files.len() - names.len()));
    }
    print(&format!(
        "Wrote {}, with {}.\nBeside the playground, it opens by the link PLAYGROUND/?assignment={}\n",
        path.display(),
        listed(&names, "and"),
        url::form_urlencoded::byte_serialize(
            path.file_name().unwrap_or_default().as_encoded_bytes()
        )
        .collect::<String>()
    ))
}

/// Where the zip goes. It replaces only another zip, and is never in a folder that it is made from.
fn zip_path(output: &Path, assignment: &Assignment) -> Result<PathBuf, GradeError> {
    let name = assignment.exam.title.replace(|c: char| !c.is_alphanumeric(), "-") + ".zip";
    let path = if output.is_dir() { output.join(name) } else { output.into() };
    let given = assignment.support.iter().chain(&assignment.data).map(|(name, _)| &**name);
    let tops = given.map(|name| name.split('/').next().unwrap_or(name)).chain([STARTER, SOLUTION]);
    let mut sources = tops.filter_map(|top| resolved(&assignment.home.folder()?.join(top)));
    let is_source = resolved(&path).is_some_and(|it| sources.any(|source| it.starts_with(source)));
    let is_other_file = path.is_file()
        && fs::read(&path).is_ok_and(|old| !old.is_empty() && !old.starts_with(b"PK"));
    if is_source {
        Err(GradeError::Clash(path))
    } else if is_other_file {
        Err(GradeError::NotAZip(path))
    } else {
        Ok(path)
    }
}

/// Fails unless the public tests work with only these `files`, as students will have them.
fn try_out(files: &[File], original: &Assignment) -> Result<(), GradeError> {
    let folder = tempfile::tempdir()?;
    pool::write_files(files, folder.path())?;
    let public = match Assignment::open(folder.path(), original.exam.limits, &this_machine()) {
        // An instructor may hide every test.
        Err(ExamError::NoTests(_)) => return Ok(()),
        opened => opened?,
    };
    staging::rehearse(&public)?;
    solution::check(solution::folder_of(original), &public, &public.exam.rubric(), processors())
}
