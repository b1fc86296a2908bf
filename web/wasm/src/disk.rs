//! Files that are kept in memory.

use std::collections::BTreeMap;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use runtime::system::{Change, Entry, EntryKind, OpenFile, Opening, locked};

/// The working folder.
pub(super) const HOME: &str = "/playground";
const MOST_BYTES: usize = 64 << 20;

/// The bytes of a file. Whoever has it open keeps them, even once it is deleted or replaced.
type Contents = Arc<Mutex<Vec<u8>>>;

/// Clones share their files.
#[derive(Clone, Debug, Default)]
pub(super) struct Disk {
    /// By their whole paths. A folder has no contents.
    entries: Arc<Mutex<BTreeMap<PathBuf, Option<Contents>>>>,
    /// The folder of the assignment's files. The marker runs them in that folder, so a path that
    /// leads nowhere from [`HOME`] is tried from there.
    program_folder: Arc<Mutex<PathBuf>>,
}

/// `path` from the root, with no `.` or `..` in it.
pub(super) fn whole(path: &Path) -> PathBuf {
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
    pub fn set_program_folder(&self, folder: &Path) {
        *locked(&self.program_folder) = whole(folder);
    }

    /// The whole path of what `path` leads to, or would lead to.
    fn find(&self, path: &Path) -> PathBuf {
        let (usual, entries) = (whole(path), locked(&self.entries));
        if !entries.contains_key(&usual)
            && let Ok(relative) = usual.strip_prefix(HOME)
            && let beside = locked(&self.program_folder).join(relative)
            && entries.contains_key(&beside)
        {
            return beside;
        }
        usual
    }

    /// Writes a file, and the folders that lead to it.
    pub fn put(&self, path: &Path, bytes: Vec<u8>) {
        self.link(path, Arc::new(Mutex::new(bytes)));
    }

    fn link(&self, path: &Path, contents: Contents) {
        let path = whole(path);
        self.create_folder(path.parent().unwrap_or(&path));
        locked(&self.entries).insert(path, Some(contents));
    }

    fn contents(&self, path: &Path) -> io::Result<Contents> {
        let path = self.find(path);
        let entry = locked(&self.entries).get(&path).cloned().ok_or(ErrorKind::NotFound)?;
        entry.ok_or(ErrorKind::IsADirectory.into())
    }

    fn create_folder(&self, path: &Path) {
        let mut entries = locked(&self.entries);
        path.ancestors().for_each(|folder| _ = entries.entry(folder.into()).or_default());
    }

    pub fn inspect(&self, path: &Path) -> io::Result<Entry> {
        let path = self.find(path);
        let kind = match locked(&self.entries).get(&path) {
            Some(Some(_)) => EntryKind::File,
            None if !Path::new(HOME).starts_with(&path) => return Err(ErrorKind::NotFound.into()),
            _ => EntryKind::Folder,
        };
        Ok(Entry { kind, real_path: Some(path), written: None })
    }

    pub fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let (folder, entries) = (self.inspect(folder)?.real_path, locked(&self.entries));
        let inside = entries.keys().filter(|path| path.parent() == folder.as_deref());
        Ok(inside.filter_map(|path| Some(path.file_name()?.to_string_lossy().into())).collect())
    }

    pub fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let contents = self.contents(path)?;
        let bytes = locked(&contents);
        Ok(bytes[..limit.min(bytes.len())].into())
    }

    pub fn open_input(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        self.open(path, Opening::Overwrite)
    }

    pub fn open(&self, path: &Path, how: Opening) -> io::Result<Box<dyn OpenFile>> {
        let old = if how == Opening::Create { Contents::default() } else { self.contents(path)? };
        let contents = match how {
            Opening::Create | Opening::Overwrite | Opening::Append => old,
            Opening::Supersede => Contents::default(),
            Opening::Rename => {
                self.link(&path.with_added_extension("bak"), old);
                Contents::default()
            }
        };
        if matches!(how, Opening::Create | Opening::Rename) {
            self.link(path, contents.clone());
        }
        let used: usize = locked(&self.entries).values().flatten().map(|it| locked(it).len()).sum();
        let length = locked(&contents).len();
        let room = MOST_BYTES.saturating_sub(used) + length;
        let position = if how == Opening::Append { length as u64 } else { 0 };
        Ok(Box::new(File { disk: self.clone(), path: whole(path), contents, position, room, how }))
    }

    pub fn change(&self, path: &Path, change: Change) -> io::Result<()> {
        match change {
            Change::CreateFolder => self.create_folder(&whole(path)),
            Change::DeleteFolder if !self.list(path)?.is_empty() => {
                return Err(ErrorKind::DirectoryNotEmpty.into());
            }
            Change::RenameTo(target) => {
                let contents = self.contents(path)?;
                self.change(path, Change::Delete)?;
                self.link(target, contents);
            }
            Change::Delete | Change::DeleteFolder => {
                locked(&self.entries).remove(&whole(path)).ok_or(ErrorKind::NotFound)?;
            }
        }
        Ok(())
    }
}

/// An open file.
struct File {
    disk: Disk,
    path: PathBuf,
    contents: Contents,
    position: u64,
    /// The length that it may grow to.
    room: usize,
    how: Opening,
}

impl File {
    fn at_position<V>(&mut self, action: impl FnOnce(&mut Cursor<&mut Vec<u8>>) -> V) -> V {
        let mut bytes = locked(&self.contents);
        let mut cursor = Cursor::new(&mut *bytes);
        cursor.set_position(self.position);
        let outcome = action(&mut cursor);
        self.position = cursor.position();
        outcome
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.at_position(|cursor| cursor.read(buffer))
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at_position(|cursor| cursor.seek(to))
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.position.saturating_add(bytes.len() as u64) > self.room as u64 {
            return Err(ErrorKind::StorageFull.into());
        }
        self.at_position(|cursor| cursor.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl OpenFile for File {
    fn length(&mut self) -> io::Result<u64> {
        Ok(locked(&self.contents).len() as u64)
    }

    fn close(self: Box<Self>, is_complete: bool) -> io::Result<()> {
        match (is_complete, self.how) {
            (false, Opening::Create | Opening::Rename) => {
                locked(&self.disk.entries).remove(&self.path);
            }
            (true, Opening::Supersede) => self.disk.link(&self.path, self.contents),
            _ => {}
        }
        Ok(())
    }
}
