//! `rlisp fmt`: re-indenting files.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::diagnostics;
use super::neighbours::{Buffers, Cache, Neighbours};
use super::session::WRONG_USAGE;
use runtime::system::native::unfinished::Temporary;
use runtime::system::text;
use stdlib::files;
use tools::layout::{self, ReaderMacros};

const WOULD_CHANGE: u8 = 1;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The files to re-indent in place. With -, standard input goes to standard output
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Change nothing, and give status 1 if a file would change
    #[arg(long)]
    check: bool,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(": cannot be read: {}", files::cause(.0))]
    Unreadable(io::Error),
    #[error(": cannot be written: {}", files::cause(.0))]
    Unwritable(io::Error),
    #[error(": is not a file; name the files, or give - for standard input")]
    NoFile,
    #[error(": is not text, so it is left as it is")]
    NotText,
    #[error(":{}:{}: {}, so nothing is re-indented", .0.line, .0.column, .0.cause)]
    Layout(#[from] layout::Refusal),
}

pub(super) fn run(arguments: &Args) -> ExitCode {
    let mut cache = Cache::default();
    let statuses = arguments.files.iter().map(|path| {
        let file = Some(path.as_path()).filter(|path| path.as_os_str() != "-");
        let name = file.map_or("standard input".into(), Path::to_string_lossy);
        match process(file, arguments.check, &mut cache) {
            Ok(Some(line)) if arguments.check => {
                diagnostics::write(&format!("{name}:{line}: would be re-indented\n"));
                WOULD_CHANGE
            }
            Ok(Some(_)) if file.is_some() => {
                diagnostics::write(&format!("{name}: re-indented\n"));
                0
            }
            Ok(_) => 0,
            Err(refusal) => {
                diagnostics::fail(&format!("{name}{refusal}"));
                WRONG_USAGE
            }
        }
    });
    ExitCode::from(statuses.max().unwrap_or(0))
}

/// Returns the number of the first line that changes.
fn process(
    file: Option<&Path>,
    is_check: bool,
    cache: &mut Cache,
) -> Result<Option<usize>, Refusal> {
    let bytes = read(file)?;
    let saved = text::decode(&bytes, None);
    // What cannot be saved again byte for byte would be damaged.
    if files::is_binary(&saved.text) || saved.encode(&saved.text) != Some(bytes) {
        return Err(Refusal::NotText);
    }
    let old = files::with_newlines(saved.text.clone());
    let new = layout::format(&old, &reader_macros_around(file, cache))?;
    let changed = old.split('\n').zip(new.split('\n')).position(|(old, new)| old != new);
    let bytes = saved.encode(&with_line_ends(&new, &old, &saved.text)).ok_or(Refusal::NotText)?;
    if files::decode(&bytes) != new {
        return Err(Refusal::NotText);
    }
    let written = match file {
        _ if is_check => Ok(()),
        Some(path) => changed.map_or(Ok(()), |_| replace(path, &bytes)),
        None => io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush()),
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Refusal::Unwritable(error)),
        _ => Ok(changed.map(|index| index + 1)),
    }
}

fn reader_macros_around(file: Option<&Path>, cache: &mut Cache) -> ReaderMacros {
    match file.and_then(|path| std::path::absolute(path).ok()) {
        Some(path) => Neighbours::of(&path, &Buffers::new(), cache).reader_macros(),
        None => ReaderMacros::default(),
    }
}

fn read(file: Option<&Path>) -> Result<Vec<u8>, Refusal> {
    let Some(path) = file else {
        let mut bytes = Vec::new();
        return io::stdin().read_to_end(&mut bytes).map(|_| bytes).map_err(Refusal::Unreadable);
    };
    if !std::fs::metadata(path).map_err(Refusal::Unreadable)?.is_file() {
        return Err(Refusal::NoFile);
    }
    std::fs::read(path).map_err(Refusal::Unreadable)
}

/// Replaces what a link points to, not the link, and refuses a file that is read-only.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = path.canonicalize()?;
    let old = std::fs::File::options().write(true).open(&target)?.metadata()?;
    let (mut file, draft) = Temporary::new(target.parent().unwrap_or(Path::new(".")), ".tmp")?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but a member may give it to a group.
        _ = fchown(&file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())?;
    file.write_all(bytes)?;
    file.sync_all()?;
    drop(file);
    draft.persist(&target)
}

/// The lines of `new`, each ended as the same line of `old` was when it was `saved`.
fn with_line_ends(new: &str, old: &str, mut saved: &str) -> String {
    let mut text = String::with_capacity(saved.len());
    for (new_line, old_line) in new.split('\n').zip(old.split('\n')) {
        let rest = &saved[old_line.len()..];
        let end_length = if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) };
        text += new_line;
        text += &rest[..end_length];
        saved = &rest[end_length..];
    }
    text
}
