//! Files that are kept in memory.

use std::collections::BTreeMap;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::system::{Change, Entry, EntryKind, OpenFile, Opening, locked};

/// The working folder.
pub(super) const HOME: &str = "/playground";
const MOST_BYTES: usize = 64 << 20;

/// By their whole paths. A folder has no bytes. Clones share them.
#[derive(Clone, Debug, Default)]
pub(super) struct Disk(Arc<Mutex<BTreeMap<PathBuf, Option<Vec<u8>>>>>);

fn whole(path: &Path) -> PathBuf {
    let mut whole = PathBuf::from(HOME);
    for part in path.components() {
        match part {
            Component::ParentDir => _ = whole.pop(),
            Component::CurDir => {}
            part => whole.push(part),
        }
    }
    whole
}

impl Disk {
    /// Writes a file, and the folders that lead to it.
    pub fn put(&self, path: &Path, bytes: Vec<u8>) {
        let path = whole(path);
        self.create_folder(path.parent().unwrap_or(&path));
        locked(&self.0).insert(path, Some(bytes));
    }

    fn create_folder(&self, path: &Path) {
        let mut entries = locked(&self.0);
        path.ancestors().for_each(|folder| _ = entries.entry(folder.into()).or_default());
    }

    pub fn inspect(&self, path: &Path) -> io::Result<Entry> {
        let path = whole(path);
        let kind = match locked(&self.0).get(&path) {
            Some(Some(_)) => EntryKind::File,
            None if !Path::new(HOME).starts_with(&path) => return Err(ErrorKind::NotFound.into()),
            _ => EntryKind::Folder,
        };
        Ok(Entry { kind, real_path: Some(path), written: None })
    }

    pub fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let (folder, entries) = (self.inspect(folder)?.real_path, locked(&self.0));
        let inside = entries.keys().filter(|path| path.parent() == folder.as_deref());
        Ok(inside.filter_map(|path| Some(path.file_name()?.to_string_lossy().into())).collect())
    }

    pub fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let entries = locked(&self.0);
        let bytes = entries.get(&whole(path)).ok_or(ErrorKind::NotFound)?;
        let bytes = bytes.as_deref().ok_or(ErrorKind::IsADirectory)?;
        Ok(bytes[..limit.min(bytes.len())].into())
    }

    pub fn open(&self, path: &Path, how: Opening) -> io::Result<Box<dyn OpenFile>> {
        let is_new = matches!(how, Opening::Create | Opening::Rename);
        let old = if how == Opening::Create { Vec::new() } else { self.read(path, usize::MAX)? };
        let mut text = Cursor::new(Vec::new());
        match how {
            Opening::Rename => self.put(&path.with_added_extension("bak"), old),
            Opening::Overwrite => *text.get_mut() = old,
            Opening::Append => text.write_all(&old)?,
            Opening::Create | Opening::Supersede => {}
        }
        if is_new {
            self.put(path, Vec::new());
        }
        let used: usize = locked(&self.0).values().flatten().map(Vec::len).sum();
        let room = MOST_BYTES.saturating_sub(used) + text.get_ref().len();
        Ok(Box::new(Draft { disk: self.clone(), path: whole(path), text, room, how }))
    }

    pub fn change(&self, path: &Path, change: Change) -> io::Result<()> {
        match change {
            Change::CreateFolder => self.create_folder(&whole(path)),
            Change::DeleteFolder if !self.list(path)?.is_empty() => {
                return Err(ErrorKind::DirectoryNotEmpty.into());
            }
            Change::RenameTo(target) => {
                let bytes = self.read(path, usize::MAX)?;
                self.change(path, Change::Delete)?;
                self.put(target, bytes);
            }
            Change::Delete | Change::DeleteFolder => {
                locked(&self.0).remove(&whole(path)).ok_or(ErrorKind::NotFound)?;
            }
        }
        Ok(())
    }
}

/// A file that is being written. The disk gets it when it is flushed or closed.
struct Draft {
    disk: Disk,
    path: PathBuf,
    text: Cursor<Vec<u8>>,
    room: usize,
    how: Opening,
}

impl Read for Draft {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer)
    }
}

impl Seek for Draft {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.text.seek(to)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let fits = self.text.position().saturating_add(bytes.len() as u64) <= self.room as u64;
        if fits { self.text.write(bytes) } else { Err(ErrorKind::StorageFull.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.how != Opening::Supersede {
            self.disk.put(&self.path, self.text.get_ref().clone());
        }
        Ok(())
    }
}

impl OpenFile for Draft {
    fn length(&mut self) -> io::Result<u64> {
        Ok(self.text.get_ref().len() as u64)
    }

    fn close(self: Box<Self>, is_complete: bool) -> io::Result<()> {
        match (is_complete, self.how) {
            (false, Opening::Create | Opening::Rename) => {
                _ = locked(&self.disk.0).remove(&self.path)
            }
            (false, Opening::Supersede) => {}
            _ => self.disk.put(&self.path, self.text.into_inner()),
        }
        Ok(())
    }
}
