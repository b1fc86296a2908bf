//! `rlisp fmt`: re-indenting files.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::diagnostics;
use super::session::WRONG_USAGE;
use crate::builtins::files;
use crate::system::native::unfinished::Temporary;
use crate::tools::layout::{self, Unbalanced};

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
    Unbalanced(#[from] Unbalanced),
}

pub(super) fn run(arguments: &Args) -> ExitCode {
    let statuses = arguments.files.iter().map(|path| {
        let file = Some(path.as_path()).filter(|path| path.as_os_str() != "-");
        let name = file.map_or("standard input".into(), Path::to_string_lossy);
        match process(file, arguments.check) {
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
fn process(file: Option<&Path>, is_check: bool) -> Result<Option<usize>, Refusal> {
    let bytes = read(file)?;
    let old = files::decode(&bytes);
    if old.contains('\0') {
        return Err(Refusal::NotText);
    }
    let new = layout::format(&old)?;
    let changed = old.split('\n').zip(new.split('\n')).position(|(old, new)| old != new);
    let bytes = with_margins_of(&new, &bytes);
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

/// `bytes`, with the blanks that begin and end each line taken from the same line of `text`.
/// Everything else is copied, never encoded again, so any encoding and line end survives.
fn with_margins_of(text: &str, bytes: &[u8]) -> Vec<u8> {
    let spell = |ascii: &str| files::ascii_in_encoding_of(bytes, ascii);
    let [space, tab, cr, lf] = [" ", "\t", "\r", "\n"].map(spell);
    let (mark, body) = bytes.split_at(files::byte_order_mark(bytes).len());
    let units: Vec<&[u8]> = body.chunks(space.len()).collect();
    let is_blank = |unit: &&&[u8]| **unit == space || **unit == tab;
    let (mut out, mut rest) = (mark.to_vec(), &units[..]);
    for line in text.split('\n') {
        let length = rest.iter().take_while(|&&unit| unit != cr && unit != lf).count();
        let (old, after) = rest.split_at(length);
        let old = &old[old.iter().take_while(is_blank).count()..];
        let content = &old[..old.len() - old.iter().rev().take_while(is_blank).count()];
        let (indentation, line) =
            line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
        let trailing = &line[line.trim_end_matches([' ', '\t']).len()..];
        let line_end = if after.starts_with(&[&cr, &lf]) { 2 } else { after.len().min(1) };
        out.extend([spell(indentation), content.concat(), spell(trailing)].concat());
        out.extend(after[..line_end].concat());
        rest = &after[line_end..];
    }
    out
}
