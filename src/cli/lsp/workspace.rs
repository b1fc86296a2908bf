//! The editor's buffers and the files around them, as a program sees them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use lsp_types::Uri;

use super::text::Text;
use super::uris;
use crate::cli::neighbours::{Buffers, Cache, Neighbours, real_path, text_of};
use runtime::system::{self, Clock, Entry, EntryKind, Folder, Output, System};
use tools::editor::programs::{Candidates, Reach, defines_systems};
use tools::layout::ReaderMacros;

pub(super) struct Document {
    /// Without links, so that every URI of one file has the same. For a buffer that is no file,
    /// its URI.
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
    /// The folders that the editor has open, as it names them.
    pub folders: Vec<PathBuf>,
    cache: Cache,
}

/// All that a check depends on, but for the files that are loaded by a computed name.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Program {
    /// In the order to read them.
    pub files: Vec<(PathBuf, Arc<str>)>,
    /// The `.asd` files that join them.
    pub definitions: Vec<PathBuf>,
    /// The other files that were found, if the reach was far.
    pub outsiders: Vec<PathBuf>,
    /// There were too many folders to look through them all.
    pub is_partial: bool,
    /// The path by which each file was found.
    names: BTreeMap<PathBuf, PathBuf>,
    /// Folders as the editor names them, each with its real path. A name is under the first that fits.
    roots: Vec<(PathBuf, PathBuf)>,
    folder: Option<PathBuf>,
    buffers: Buffers,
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

    /// The files that are open. If one is open under two names, `uri` counts.
    fn buffers(&self, uri: &Uri) -> Buffers {
        let open = self.documents.values().chain(self.documents.get(uri));
        open.filter(|it| it.is_file).map(|it| (it.path.clone(), it.text.code())).collect()
    }

    pub fn program_of(&mut self, uri: &Uri, reach: Reach) -> Option<Program> {
        let (document, buffers) = (self.documents.get(uri)?, self.buffers(uri));
        let Some(named) = uris::path_of(uri) else {
            let files = vec![(document.path.clone(), document.text.code())];
            return Some(Program { files, ..Program::default() });
        };
        let mut found = Neighbours::of(&named, &buffers, &mut self.cache);
        // Looking through whole trees of folders would be too slow for every key.
        if reach == Reach::Far {
            found.widen(&self.folders);
        }
        let roots = self.folders.iter().map(PathBuf::as_path).chain(named.ancestors().skip(1));
        let mut program = Program {
            is_partial: found.is_partial(),
            roots: roots.map(|root| (root.into(), real_path(root))).collect(),
            folder: document.path.parent().map(PathBuf::from),
            ..Program::default()
        };
        for file in found.program(reach) {
            program.names.insert(file.path.clone(), file.named.clone());
            if defines_systems(&file.path) && file.path != document.path {
                program.definitions.push(file.path.clone());
            } else if let Some(text) = text_of(&file.path, &buffers) {
                program.files.push((file.path.clone(), text));
            }
        }
        if reach == Reach::Far {
            let others = found.files().iter().filter(|it| !program.names.contains_key(&it.path));
            program.outsiders = others.map(|file| file.path.clone()).collect();
        }
        Some(Program { buffers, ..program })
    }

    /// Those that the files around a document define.
    pub fn reader_macros_around(&mut self, uri: &Uri) -> ReaderMacros {
        let Some(named) = uris::path_of(uri) else { return ReaderMacros::default() };
        Neighbours::of(&named, &self.buffers(uri), &mut self.cache).reader_macros()
    }
}

impl Program {
    pub fn text_of(&self, path: &Path) -> Option<Arc<str>> {
        text_of(path, &self.buffers)
    }

    /// The name of a file under a folder that the editor named. By another name, as through a
    /// link, the editor would take it for a file outside the project.
    pub fn name_of(&self, real: &Path) -> PathBuf {
        let found = self.names.get(real);
        let under = |(root, real_root): &(PathBuf, PathBuf)| {
            let rebased = real.strip_prefix(real_root).ok().map(|rest| root.join(rest));
            rebased.or_else(|| found.filter(|name| name.starts_with(root)).cloned())
        };
        self.roots.iter().find_map(under).unwrap_or_else(|| real.into())
    }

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
