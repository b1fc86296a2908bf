//! The files that a run writes, which are tried before any time is spent on marking.

use std::fs::{self, OpenOptions};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;

use super::{Args, GradeError, feedback};
use course::grade::work::lisp_stem;

/// `path` without links, whether or not it exists.
pub(super) fn resolved(path: &Path) -> Option<PathBuf> {
    let whole = std::path::absolute(path).ok()?;
    whole
        .canonicalize()
        .ok()
        .or_else(|| Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?)))
}

/// Fails if `path` cannot be written, and leaves it as it was.
fn try_writing(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        // Opening a pipe just to try it would end it for its reader.
        Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
        Ok(_) => OpenOptions::new().append(true).open(path).map(drop),
        Err(_) => fs::File::create_new(path).map(drop).and_then(|()| fs::remove_file(path)),
    }
}

/// Fails unless every output can be written without harm to another or to an input. Returns the
/// instructor's own files and the outputs, none of which is a submission.
pub(super) fn check(arguments: &Args) -> Result<Vec<PathBuf>, GradeError> {
    if let Some(folder) = &arguments.feedback {
        fs::create_dir_all(folder).map_err(|error| GradeError::Write(folder.clone(), error))?;
    }
    let page = arguments.feedback.as_ref().map(|folder| folder.join(feedback::PAGE));
    let outputs = [
        &arguments.csv,
        &arguments.gradebook_copy(),
        &arguments.gradescope,
        &arguments.autograder,
        &page,
    ];
    let downloads: Vec<_> = arguments.paths.iter().filter_map(|path| resolved(path)).collect();
    let mut own: Vec<_> = arguments.inputs().filter_map(|path| resolved(path)).collect();
    for output in outputs.into_iter().flatten() {
        let whole = resolved(output);
        if whole.as_ref().is_some_and(|whole| own.contains(whole) || downloads.contains(whole)) {
            return Err(GradeError::Clash(output.clone()));
        } else if output.is_file() && lisp_stem(&output.to_string_lossy()).is_some() {
            return Err(GradeError::OverwritesLisp(output.clone()));
        }
        try_writing(output).map_err(|error| GradeError::Write(output.clone(), error))?;
        own.extend(whole);
    }
    own.extend(arguments.feedback.as_deref().and_then(resolved));
    // The mazes of `--mazes` may be those in a student's folder.
    own.retain(|path| {
        let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
        entries.all(|entry| lisp_stem(&entry.file_name().to_string_lossy()).is_none())
    });
    Ok(own)
}

pub(super) fn save(path: &Path, contents: io::Result<impl AsRef<[u8]>>) -> Result<(), GradeError> {
    let written = contents.and_then(|bytes| fs::write(path, bytes));
    written.map_err(|error| GradeError::Write(path.into(), error))
}

/// A zip of `files`. Each is a name, its bytes, and whether it is a program to run.
pub(super) fn zipped<'a>(
    files: impl Iterator<Item = (&'a str, &'a [u8], bool)>,
) -> io::Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, is_program) in files {
        let mode = if is_program { 0o755 } else { 0o644 };
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// A reader that has gone away must not cost the gradebook.
pub(super) fn print(text: &str) -> Result<(), GradeError> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(GradeError::Write("the results".into(), error))
        }
        _ => Ok(()),
    }
}
