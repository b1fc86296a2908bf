//! Looking through the folders around a file for the rest of its program.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use stdlib::files::decode;
use tools::check::is_lisp_file;
use tools::editor::Links;
use tools::editor::programs::{self, Candidates, File, Reach, defines_systems};
use tools::layout::ReaderMacros;

/// The assignment's files, which call each other although neither loads the other.
const COMPANIONS: &[&str] = &["maze.lisp", "search.lisp"];
/// A larger file is data, and is not searched for what it loads.
const LARGEST_FILE: u64 = 4 << 20;
/// The search ends after this many entries of folders, in case it began in a home folder.
const MOST_ENTRIES: usize = 100_000;

/// Texts that take the place of files, by their real paths.
pub(super) type Buffers = BTreeMap<PathBuf, Arc<str>>;

type Stamp = (Option<SystemTime>, u64);

/// The links of the files that have been read, each good until its file changes.
#[derive(Default)]
pub(super) struct Cache(BTreeMap<PathBuf, (Stamp, Rc<Links>)>);

/// The Lisp files that have been found around one.
pub(super) struct Neighbours<'a> {
    buffers: &'a Buffers,
    cache: &'a mut Cache,
    /// The one that they are around is the first.
    files: Vec<File>,
    indexes: BTreeMap<PathBuf, usize>,
    /// By their real paths.
    folders: BTreeMap<PathBuf, Listing>,
    walked: BTreeSet<PathBuf>,
    /// How many of the files have had their links followed.
    followed: usize,
    entries: usize,
}

#[derive(Default)]
struct Listing {
    files: Vec<(String, usize)>,
    subfolders: Vec<String>,
}

/// `path` without links, as far as it exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.components().collect())
}

/// `path` without `..`, unless a link makes that another place.
fn tidied(path: &Path, real: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            part => tidy.push(part),
        }
    }
    if real_path(&tidy) == real { tidy } else { real.into() }
}

/// The text of a buffer, or else of the file.
pub(super) fn text_of(path: &Path, buffers: &Buffers) -> Option<Arc<str>> {
    buffers.get(path).cloned().or_else(|| Some(decode(&std::fs::read(path).ok()?).into()))
}

impl<'a> Neighbours<'a> {
    /// The files in the folder of the absolute `path`, in those above it, and wherever they lead.
    pub fn of(path: &Path, buffers: &'a Buffers, cache: &'a mut Cache) -> Neighbours<'a> {
        let mut found = Neighbours {
            buffers,
            cache,
            files: Vec::new(),
            indexes: BTreeMap::new(),
            folders: BTreeMap::new(),
            walked: BTreeSet::new(),
            followed: 0,
            entries: 0,
        };
        let real = real_path(path);
        found.add(tidied(path, &real), real.clone());
        for folder in path.ancestors().skip(1).chain(real.ancestors().skip(1)) {
            found.list(folder);
        }
        found.follow_links();
        found
    }

    /// Also finds the files below `folders` and below those of the program, which may load it.
    pub fn widen(&mut self, folders: &[PathBuf]) {
        let own = self.program(Reach::Far).into_iter().map(|file| file.named.with_file_name(""));
        for folder in own.chain(folders.iter().cloned()).collect::<Vec<_>>() {
            self.walk(folder);
        }
        self.follow_links();
    }

    /// Whether some folders were left out, because there were too many.
    pub fn is_partial(&self) -> bool {
        self.entries >= MOST_ENTRIES
    }

    /// In the order to read them.
    pub fn program(&self, reach: Reach) -> Vec<&File> {
        programs::program(self, 0, reach, COMPANIONS)
            .into_iter()
            .map(|at| &self.files[at])
            .collect()
    }

    /// Those of the rest of the program, and those that a file in the same folder spells out,
    /// since the two may be loaded by hand.
    pub fn reader_macros(&self) -> ReaderMacros {
        let (own, mut macros) = (&self.files[0], ReaderMacros::default());
        for file in self.program(Reach::Near).into_iter().filter(|file| file.path != own.path) {
            macros.add_all(&file.links.reader_macros);
        }
        for file in self.files[1..].iter().filter(|file| file.folder() == own.folder()) {
            macros.add_known(&file.links.reader_macros);
        }
        macros
    }

    fn add(&mut self, named: PathBuf, path: PathBuf) -> usize {
        if let Some(&known) = self.indexes.get(&path) {
            return known;
        }
        let links = self.links_of(&path).unwrap_or_default();
        self.indexes.insert(path.clone(), self.files.len());
        self.files.push(File { path, named, links });
        self.files.len() - 1
    }

    fn links_of(&mut self, path: &Path) -> Option<Rc<Links>> {
        if let Some(text) = self.buffers.get(path) {
            return Some(Rc::new(Links::of(text)));
        }
        let found = path.metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE)?;
        let stamp = (found.modified().ok(), found.len());
        if let Some((_, links)) = self.cache.0.get(path).filter(|(old, _)| *old == stamp) {
            return Some(links.clone());
        }
        let links = Rc::new(Links::of(&text_of(path, self.buffers)?));
        self.cache.0.insert(path.into(), (stamp, links.clone()));
        Some(links)
    }

    /// Adds the files of a folder, and gives its real path.
    fn list(&mut self, folder: &Path) -> PathBuf {
        let real = real_path(folder);
        if self.folders.contains_key(&real) {
            return real;
        }
        let mut listing = Listing::default();
        let unsaved = self.buffers.keys().filter(|path| path.parent() == Some(&real));
        let mut names: BTreeSet<_> =
            unsaved.filter_map(|path| Some(path.file_name()?.to_str()?.to_string())).collect();
        let room = MOST_ENTRIES.saturating_sub(self.entries);
        for entry in real.read_dir().into_iter().flatten().flatten().take(room) {
            self.entries += 1;
            let (Ok(name), Ok(mut kind)) = (entry.file_name().into_string(), entry.file_type())
            else {
                continue;
            };
            if kind.is_symlink() {
                kind = entry.path().metadata().map_or(kind, |target| target.file_type());
            }
            if kind.is_file() {
                names.insert(name);
            } else if kind.is_dir() && !name.starts_with('.') {
                listing.subfolders.push(name);
            }
        }
        listing.subfolders.sort();
        let folder = tidied(folder, &real);
        for name in names.into_iter().filter(|it| is_lisp_file(it) || defines_systems(it.as_ref()))
        {
            let index = self.add(folder.join(&name), real_path(&real.join(&name)));
            listing.files.push((name, index));
        }
        self.folders.insert(real.clone(), listing);
        real
    }

    /// Lists a folder and those below it, the nearest first. A link that leads back is met once.
    fn walk(&mut self, top: PathBuf) {
        let mut pending = VecDeque::from([top]);
        while let Some(folder) = pending.pop_front().filter(|_| !self.is_partial()) {
            let real = self.list(&folder);
            if self.walked.insert(real.clone()) {
                pending.extend(self.folders[&real].subfolders.iter().map(|it| folder.join(it)));
            }
        }
    }

    /// Lists the folders that the files lead to, and then those that their files lead to.
    fn follow_links(&mut self) {
        while let Some(file) = self.files.get(self.followed) {
            self.followed += 1;
            // A linked file's components are beside what it links to.
            let named = file.named.with_file_name("");
            let folder = tidied(&named, file.folder());
            let systems = &file.links.systems;
            let components = systems.iter().flat_map(|it| &it.files).map(|name| folder.join(name));
            let loaded = file.links.files.iter().flat_map(|name| file.meanings_of(name));
            let holders: BTreeSet<_> =
                components.chain(loaded).map(|path| path.with_file_name("")).collect();
            let whole: Vec<_> =
                systems.iter().flat_map(|it| &it.folders).map(|name| folder.join(name)).collect();
            holders.iter().for_each(|holder| _ = self.list(holder));
            whole.into_iter().for_each(|top| self.walk(top));
        }
    }
}

impl Candidates for Neighbours<'_> {
    fn files(&self) -> &[File] {
        &self.files
    }

    fn find(&self, path: &Path) -> Option<usize> {
        let wanted = path.file_name()?.to_str()?;
        let listing = self.folders.get(&real_path(path.parent()?))?;
        let spellings = listing.files.iter().flat_map(|(name, index)| {
            let stem = name.rsplit_once('.').filter(|_| is_lisp_file(name)).map(|(stem, _)| stem);
            stem.into_iter().chain([name.as_str()]).map(move |spelling| (spelling, *index))
        });
        let exact = spellings.clone().find(|(spelling, _)| *spelling == wanted);
        let found =
            exact.or_else(|| spellings.clone().find(|it| it.0.eq_ignore_ascii_case(wanted)));
        found.map(|(_, index)| index)
    }

    fn below(&self, folder: &Path) -> Vec<usize> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending = VecDeque::from([real_path(folder)]);
        while let Some(folder) = pending.pop_front() {
            let Some(listing) = self.folders.get(&folder) else { continue };
            if seen.insert(folder.clone()) {
                found.extend(listing.files.iter().filter(|it| is_lisp_file(&it.0)).map(|it| it.1));
                pending.extend(listing.subfolders.iter().map(|it| real_path(&folder.join(it))));
            }
        }
        found
    }
}
