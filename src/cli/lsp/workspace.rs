//! The editor's buffers and the files around them, as a program sees them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use lsp_types::Uri;

use super::text::Text;
use super::uris::real_path;
use crate::builtins::files::decode;
use crate::system::{self, Clock, Entry, EntryKind, Folder, Output, System};
use crate::tools::editor::programs::{self, File};

/// The assignment's files, which call each other although neither loads the other.
const COMPANIONS: &[&str] = &["maze.lisp", "search.lisp"];
const EXTENSIONS: [&str; 3] = ["lisp", "lsp", "cl"];
/// A larger file is data, and is not searched for what it loads.
const LARGEST_NEIGHBOUR: u64 = 4 << 20;

pub(super) struct Document {
    /// For a buffer that is no file, its URI.
    pub path: PathBuf,
    pub is_file: bool,
    pub version: i32,
    pub text: Text,
    /// Its findings are out of date.
    pub is_stale: bool,
    /// The files that its findings came from.
    pub depends_on: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Workspace {
    pub documents: BTreeMap<Uri, Document>,
    /// The files on disk in the folder that was last looked at.
    neighbours: BTreeMap<PathBuf, Neighbour>,
}

struct Neighbour {
    stamp: (Option<SystemTime>, u64),
    text: Arc<str>,
    loads: Vec<String>,
}

/// All that a check depends on, but for the files that it loads from other folders.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Program {
    /// In the order to read them.
    pub files: Vec<(PathBuf, Arc<str>)>,
    folder: Option<PathBuf>,
    /// These take the place of the files on disk.
    buffers: BTreeMap<PathBuf, Arc<str>>,
}

impl Workspace {
    pub fn outdate(&mut self, changed: &Path) {
        for document in self.documents.values_mut() {
            document.is_stale |=
                document.path == changed || document.depends_on.iter().any(|it| it == changed);
        }
    }

    pub fn open_at(&self, path: &Path) -> Option<(&Uri, &Document)> {
        self.documents.iter().find(|(_, document)| document.path == path)
    }

    pub fn program_of(&mut self, uri: &Uri) -> Option<Program> {
        let document = self.documents.get(uri)?;
        let (path, code) = (document.path.clone(), document.text.code());
        let Some(folder) = path.parent().filter(|_| document.is_file) else {
            let files = vec![(path, code)];
            return Some(Program { files, folder: None, buffers: BTreeMap::new() });
        };
        self.look_in(folder);
        let open = self.documents.values().filter(|it| it.path.starts_with(folder));
        let mut buffers: BTreeMap<_, _> =
            open.map(|it| (it.path.clone(), it.text.code())).collect();
        buffers.insert(path.clone(), code);

        let on_disk = self.neighbours.iter().map(|(path, it)| (path, (&it.text, it.loads.clone())));
        let beside = buffers.iter().filter(|(path, _)| path.parent() == Some(folder));
        let unsaved = beside.map(|(path, text)| (path, (text, programs::loaded_names(text))));
        let all: Vec<_> = on_disk.chain(unsaved).collect::<BTreeMap<_, _>>().into_iter().collect();
        let listed = all.iter().map(|(path, (_, loads))| File {
            name: path.file_name().and_then(|name| name.to_str()).unwrap_or_default(),
            loads,
        });
        let start = all.iter().position(|(other, _)| **other == path)?;
        let members = programs::program(&listed.collect::<Vec<_>>(), start, COMPANIONS).into_iter();
        let files = members.map(|at| (all[at].0.clone(), all[at].1.0.clone())).collect();
        Some(Program { files, folder: Some(folder.into()), buffers })
    }

    /// Reads those of the folder's Lisp files that have changed.
    fn look_in(&mut self, folder: &Path) {
        let mut known = std::mem::take(&mut self.neighbours);
        let is_lisp = |path: &PathBuf| {
            path.extension()
                .is_some_and(|it| EXTENSIONS.iter().any(|ours| it.eq_ignore_ascii_case(ours)))
        };
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let neighbour = |path: PathBuf| {
            // A link to a file is that file, in its own folder.
            let found = path.symlink_metadata().ok();
            let found = found.filter(|it| it.is_file() && it.len() <= LARGEST_NEIGHBOUR)?;
            let stamp = (found.modified().ok(), found.len());
            let neighbour = known.remove(&path).filter(|it| it.stamp == stamp).or_else(|| {
                let text = decode(&std::fs::read(&path).ok()?);
                Some(Neighbour { stamp, loads: programs::loaded_names(&text), text: text.into() })
            })?;
            Some((path, neighbour))
        };
        self.neighbours = paths.filter(is_lisp).filter_map(neighbour).collect();
    }
}

impl Program {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        let folder = self.folder.as_ref().ok_or(io::ErrorKind::NotFound)?;
        Ok(real_path(&folder.join(path)))
    }
}

/// A macro works in the program's folder. It has no input, and what it prints goes nowhere.
impl System for Program {
    fn folder(&self, which: Folder) -> Option<PathBuf> {
        self.folder.clone().filter(|_| matches!(which, Folder::Working))
    }

    fn inspect(&self, path: &Path) -> io::Result<Entry> {
        let path = self.locate(path)?;
        let kind = match self.buffers.contains_key(&path) {
            true => EntryKind::File,
            false if self.folder.as_ref() == Some(&path) => EntryKind::Folder,
            false => return system::usual().inspect(&path),
        };
        Ok(Entry { kind, real_path: Some(path), written: None })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        system::usual().list(&self.locate(folder)?)
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let path = self.locate(path)?;
        match self.buffers.get(&path) {
            Some(text) => Ok(text.bytes().take(limit).collect()),
            None if path.metadata()?.is_file() => system::usual().read(&path, limit),
            // Reading a pipe might wait for good.
            None => Err(io::Error::other("it is not a plain file")),
        }
    }

    fn print(&self, _to: Output, _text: &str) -> io::Result<()> {
        Ok(())
    }

    fn time(&self, clock: Clock) -> io::Result<Duration> {
        system::usual().time(clock)
    }

    fn sleep(&self, length: Duration) {
        system::usual().sleep(length);
    }

    fn seed(&self) -> io::Result<u64> {
        system::usual().seed()
    }
}
