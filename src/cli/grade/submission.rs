//! Finding submissions, and reading the files out of a folder or a zip.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::GradeError;

const MAX_MIB: u64 = 16;
const MAX_ENTRIES: usize = 2000;

pub(super) struct Submission {
    pub name: String,
    path: PathBuf,
}

/// Why a submission can't be marked at all.
#[derive(Debug, thiserror::Error)]
pub(super) enum Rejection {
    #[error("The zip is broken, or is no zip: {0}.")]
    Zip(#[from] zip::result::ZipError),
    #[error("The zip is broken: {0} cannot be unpacked: {1}.")]
    Entry(String, io::Error),
    #[error("The submission cannot be read: {0}.")]
    Io(#[from] io::Error),
    #[error("The submission is too large: the limit is {MAX_MIB} MiB, packed or unpacked.")]
    TooLarge,
    #[error("The submission is too large: it has more than {MAX_ENTRIES} files and folders.")]
    TooMany,
    #[error("The zip has a path that leaves its folder: {0}")]
    Escapes(String),
    #[error("The submission has neither maze.lisp nor search.lisp.")]
    NoProgram,
    #[error(
        "It is not clear whether to mark the folder {} or {}. Unpack the submission, and name one.",
        .0.display(),
        .1.display()
    )]
    Ambiguous(PathBuf, PathBuf),
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Whether `path` is the Lisp file `name`, allowing for `Maze.lsp` and the like.
pub(super) fn is_lisp_file(path: &Path, name: impl AsRef<Path>) -> bool {
    let stems = path.file_stem().zip(name.as_ref().file_stem());
    stems.is_some_and(|(found, wanted)| found.eq_ignore_ascii_case(wanted))
        && (has_extension(path, "lisp") || has_extension(path, "lsp"))
}

fn is_program(path: &Path) -> bool {
    is_lisp_file(path, "maze") || is_lisp_file(path, "search")
}

/// What macOS and version control leave among a student's files.
fn is_clutter(name: &OsStr) -> bool {
    name == "__MACOSX" || name.as_encoded_bytes().starts_with(b".")
}

/// The entries of a folder, in order and without the clutter.
pub(super) fn visible_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.file_name().is_some_and(is_clutter));
    paths.sort();
    Ok(paths)
}

/// The submissions that `paths` name. Those of one name are told apart by their paths.
pub(super) fn find_all(paths: &[PathBuf]) -> Result<Vec<Submission>, GradeError> {
    let mut found = Vec::new();
    for path in paths {
        found.extend(find(path).map_err(|error| GradeError::Read(path.clone(), error))?);
    }
    let names: Vec<String> = found.iter().map(|path| short_name(path)).collect();
    let submissions = found.into_iter().zip(&names).map(|(path, name)| {
        let is_shared = names.iter().filter(|&other| other == name).count() > 1;
        Submission { name: if is_shared { path.display().to_string() } else { name.clone() }, path }
    });
    Ok(submissions.collect())
}

/// `path` itself, or its zips and folders if it holds a class.
fn find(path: &Path) -> io::Result<Vec<PathBuf>> {
    if fs::metadata(path)?.is_dir() {
        let mut members = visible_entries(path)?;
        let is_submission = members.iter().any(|member| is_program(member));
        members.retain(|member| member.is_dir() || has_extension(member, "zip"));
        let mut programs = members.iter().filter(|member| holds_program(member, 3));
        let has_zip = members.iter().any(|member| member.is_file());
        if !is_submission && (has_zip || programs.nth(1).is_some()) {
            return Ok(members);
        }
    }
    Ok(vec![path.into()])
}

fn holds_program(folder: &Path, depth: usize) -> bool {
    let entries = visible_entries(folder).unwrap_or_default();
    entries.iter().any(|entry| is_program(entry) || depth > 0 && holds_program(entry, depth - 1))
}

fn short_name(path: &Path) -> String {
    let whole = if path.file_name().is_some() { Ok(path.into()) } else { path.canonicalize() };
    let whole = whole.unwrap_or_else(|_| path.into());
    let name = if has_extension(&whole, "zip") { whole.file_stem() } else { whole.file_name() };
    name.unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// A submission's files, by their paths from its top.
#[derive(Default)]
struct Contents {
    files: Vec<(PathBuf, Vec<u8>)>,
    bytes: u64,
    entries: usize,
}

impl Contents {
    fn count_entry(&mut self) -> Result<(), Rejection> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES { Err(Rejection::TooMany) } else { Ok(()) }
    }

    /// Counts what is really read: the sizes that a zip declares may be lies.
    fn add(&mut self, path: PathBuf, file: impl Read) -> Result<(), Rejection> {
        let (room, mut bytes) = ((MAX_MIB << 20) - self.bytes, Vec::new());
        let size = file.take(room + 1).read_to_end(&mut bytes)? as u64;
        if size > room {
            return Err(Rejection::TooLarge);
        }
        self.bytes += size;
        self.files.push((path, bytes));
        Ok(())
    }

    /// Links are left out: one could lead to another student's work.
    fn add_folder(&mut self, folder: &Path, prefix: &Path) -> Result<(), Rejection> {
        for entry in visible_entries(folder)? {
            self.count_entry()?;
            let path = prefix.join(entry.file_name().unwrap_or_default());
            let kind = fs::symlink_metadata(&entry)?;
            if kind.is_dir() {
                self.add_folder(&entry, &path)?;
            } else if kind.is_file() {
                self.add(path, File::open(entry)?)?;
            }
        }
        Ok(())
    }

    fn add_zip(&mut self, file: File) -> Result<(), Rejection> {
        if file.metadata()?.len() > MAX_MIB << 20 {
            return Err(Rejection::TooLarge);
        }
        let mut zip = zip::ZipArchive::new(io::BufReader::new(file))?;
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            // Some Windows programs write backslashes.
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            let path = enclosed(&name).ok_or_else(|| Rejection::Escapes(name.clone()))?;
            if path.iter().any(is_clutter) {
                continue;
            }
            self.count_entry()?;
            if !name.ends_with('/') && !entry.is_symlink() {
                self.add(path, entry).map_err(|rejection| match rejection {
                    Rejection::Io(error) => Rejection::Entry(name, error),
                    other => other,
                })?;
            }
        }
        Ok(())
    }

    /// The shallowest folder with both files of the program, or else with one.
    fn program_folder(&self) -> Result<&Path, Rejection> {
        let programs = self.files.iter().map(|(path, _)| path).filter(|path| is_program(path));
        let mut folders: Vec<_> = programs.filter_map(|path| path.parent()).collect();
        folders.sort();
        let rank = |same: &[&Path]| (same.len() < 2, same[0].components().count());
        let mut candidates: Vec<_> = folders.chunk_by(PartialEq::eq).collect();
        candidates.sort_by_key(|same| rank(same));
        match candidates[..] {
            [] => Err(Rejection::NoProgram),
            [best, next, ..] if rank(best) == rank(next) => {
                Err(Rejection::Ambiguous(best[0].into(), next[0].into()))
            }
            [best, ..] => Ok(best[0]),
        }
    }
}

/// The path of a zip's entry, unless it could lead outside the folder that it is unpacked in.
fn enclosed(name: &str) -> Option<PathBuf> {
    let has_drive = name.as_bytes().get(1) == Some(&b':');
    let parts = Path::new(name).components().filter(|&part| part != Component::CurDir);
    let inside = |part| matches!(part, Component::Normal(_)).then_some(part);
    if has_drive { None } else { parts.map(inside).collect() }
}

impl Submission {
    /// Copies the folder that holds the program into `target`.
    pub fn unpack(&self, target: &Path) -> Result<(), Rejection> {
        let mut contents = Contents::default();
        if self.path.is_dir() {
            contents.add_folder(&self.path, Path::new(""))?;
        } else {
            contents.add_zip(File::open(&self.path)?)?;
        }
        let folder = contents.program_folder()?;
        for (path, bytes) in &contents.files {
            if let Ok(inner) = path.strip_prefix(folder) {
                let copy = target.join(inner);
                fs::create_dir_all(copy.parent().unwrap_or(target))?;
                fs::write(copy, bytes)?;
            }
        }
        Ok(())
    }
}
