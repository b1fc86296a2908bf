//! An open file, pipe or device, and how a file's old state comes back.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::unfinished::{Temporary, buffered};
use crate::system::{OpenFile, Opening, locked};

pub(super) struct DiskFile {
    file: Arc<Mutex<BufWriter<File>>>,
    rollback: Rollback,
    /// It is a pipe or a device, whose input may be yet to come.
    #[cfg_attr(not(unix), allow(dead_code))]
    may_wait: bool,
}

enum Rollback {
    Impossible,
    /// The file is new.
    Delete(PathBuf),
    /// The output goes to `draft`, which replaces `target` only once it is complete.
    Discard {
        draft: Temporary,
        target: PathBuf,
    },
}

impl DiskFile {
    pub fn open(path: &Path, how: Opening, is_input: bool) -> io::Result<DiskFile> {
        let (file, rollback) =
            if how == Opening::Create { create(path) } else { reopen(path, how, is_input) }?;
        let may_wait = !file.metadata().is_ok_and(|it| it.is_file());
        Ok(DiskFile { file: buffered(file), rollback, may_wait })
    }

    pub fn open_input(path: &Path) -> io::Result<DiskFile> {
        let file = File::open(path)?;
        // Windows has nothing to say of some devices.
        let kind = file.metadata().ok().map(|it| it.file_type());
        if kind.is_some_and(|it| it.is_dir()) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let may_wait = !kind.is_some_and(|it| it.is_file());
        Ok(DiskFile { file: buffered(file), rollback: Rollback::Impossible, may_wait })
    }

    /// Does `action` to the file itself, once that has all that was written.
    fn unbuffered<V>(&self, action: impl FnOnce(&mut File) -> io::Result<V>) -> io::Result<V> {
        let mut file = locked(&self.file);
        file.flush().and_then(|()| action(file.get_mut()))
    }
}

fn create(path: &Path) -> io::Result<(File, Rollback)> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    Ok((file, Rollback::Delete(path.into())))
}

fn reopen(path: &Path, how: Opening, is_input: bool) -> io::Result<(File, Rollback)> {
    let appends = how == Opening::Append;
    let mut options = File::options();
    let mut file = options.read(is_input).write(true).append(appends && !is_input).open(path)?;
    let old = file.metadata()?;
    match how {
        // A device, such as /dev/null, is written as it is.
        _ if !old.is_file() => {}
        Opening::Supersede => {
            let target = path.canonicalize()?;
            let (file, draft) = Temporary::new(target.parent().unwrap_or(Path::new(".")), ".tmp")?;
            file.set_permissions(old.permissions())?;
            return Ok((file, Rollback::Discard { draft, target }));
        }
        Opening::Rename => {
            drop(file);
            fs::rename(path, path.with_added_extension("bak"))?;
            return create(path);
        }
        Opening::Append => drop(file.seek(SeekFrom::End(0))?),
        Opening::Create | Opening::Overwrite => {}
    }
    Ok((file, Rollback::Impossible))
}

/// Whether a read of `source` would return at once. It waits no longer than `patience` for that.
#[cfg(unix)]
pub(super) fn is_readable(source: impl std::os::fd::AsFd, patience: std::time::Duration) -> bool {
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    let mut wanted = [PollFd::new(source.as_fd(), PollFlags::POLLIN)];
    let patience = PollTimeout::try_from(patience).unwrap_or(PollTimeout::MAX);
    !matches!(poll(&mut wanted, patience), Ok(0) | Err(nix::errno::Errno::EINTR))
}

impl OpenFile for DiskFile {
    fn length(&mut self) -> io::Result<u64> {
        self.unbuffered(|file| Ok(file.metadata()?.len()))
    }

    #[cfg(unix)]
    fn has_input(&self, patience: std::time::Duration) -> bool {
        !self.may_wait || is_readable(locked(&self.file).get_ref(), patience)
    }

    fn close(self: Box<Self>, is_complete: bool) -> io::Result<()> {
        let DiskFile { file, rollback, .. } = *self;
        drop(file);
        match rollback {
            Rollback::Delete(path) if !is_complete && path.exists() => fs::remove_file(path),
            Rollback::Discard { draft, target } if is_complete => draft.persist(&target),
            _ => Ok(()),
        }
    }
}

impl Read for DiskFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.unbuffered(|file| file.read(buffer))
    }
}

impl Write for DiskFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        locked(&self.file).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        locked(&self.file).flush()
    }
}

impl Seek for DiskFile {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.unbuffered(|file| file.seek(place))
    }
}
