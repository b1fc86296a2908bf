//! Folders and archives as one kind of tree, and reading a submission's files within its limits.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use zip::ZipArchive;

use crate::builtins::files::{cause, decode};
use crate::course::grade::work;
use crate::system::locked;

const MAX_MIB: u64 = 16;
const MAX_ENTRIES: usize = 2000;
/// How deep archives may be inside each other, and folders.
const MAX_NESTING: usize = 8;
const MAX_DEPTH: usize = 40;
/// A zip is read where it lies, but a whole class in any other archive is held in memory.
pub(super) const MAX_CLASS_MIB: u64 = 256;

const ARCHIVE_EXTENSIONS: [&str; 11] =
    [".tar.gz", ".tar.bz2", ".tar.xz", ".zip", ".tgz", ".tar", ".gz", ".rar", ".7z", ".bz2", ".xz"];
/// How the archives begin that cannot be read.
const FOREIGN: [(&[u8], &str); 4] =
    [(b"Rar!", "RAR"), (b"7z\xBC\xAF", "7-Zip"), (b"BZh", "bzip2"), (b"\xFD7zXZ", "xz")];

/// Why a submission can't be marked at all.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("The archive {0} is broken, or is no zip or tar file: {1}.")]
    Broken(String, String),
    #[error("The archive {0} cannot be read, since it is a {1} file. Unpack it, or ask for a zip.")]
    Foreign(String, &'static str),
    #[error("{0} cannot be read: {1}.")]
    Unreadable(String, String),
    #[error("The submission is too large: the limit is {MAX_MIB} MiB, packed or unpacked.")]
    TooLarge,
    #[error("The submission is too large: it has more than {MAX_ENTRIES} files and folders.")]
    TooMany,
    #[error("The submission has folders or archives inside each other too deeply.")]
    TooDeep,
    #[error("An archive has a path that leaves its folder: {0}")]
    Escapes(String),
    #[error(transparent)]
    NoProgram(#[from] work::NoProgram),
}

trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}
type Zip = Arc<Mutex<ZipArchive<Box<dyn Seekable>>>>;

#[derive(Clone)]
enum Content {
    Disk(PathBuf),
    InZip(Zip, usize),
    Memory(Arc<[u8]>),
}

#[derive(Clone)]
enum Kind {
    File(Content),
    Folder(Vec<Node>),
    /// A link is not followed inside a submission: it could lead to another student's work.
    Link(Option<Box<Node>>),
    Unreadable(String),
    TooDeep,
    /// An entry of an archive whose path, which is its name, leads outside.
    Escapes,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub name: String,
    kind: Kind,
    /// It is a folder with a `.git`.
    pub is_repository: bool,
}

/// What macOS, Windows and version control leave among a student's files.
fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// `name` without the extension of an archive, if it has one.
pub(crate) fn archive_stem(name: &str) -> Option<&str> {
    ARCHIVE_EXTENSIONS.iter().find_map(|extension| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        end.eq_ignore_ascii_case(extension).then_some(stem)
    })
}

impl Node {
    fn new(name: impl Into<String>, kind: Kind) -> Node {
        Node { name: name.into(), kind, is_repository: false }
    }

    pub fn folder(name: impl Into<String>, children: Vec<Node>) -> Node {
        Node::new(name, Kind::Folder(children))
    }

    pub fn renamed(&self, name: &str) -> Node {
        Node { name: name.into(), ..self.clone() }
    }

    /// What is at `path`, but for those of its own members that are `excluded`, by canonical paths.
    pub fn at(path: &Path, excluded: &[PathBuf]) -> io::Result<Node> {
        let whole = path.canonicalize()?;
        let name = path.file_name().or(whole.file_name()).unwrap_or(path.as_os_str());
        if whole.is_dir() {
            fs::read_dir(&whole)?;
        }
        Ok(Node::on_disk(&whole, 0, excluded).renamed(&name.to_string_lossy()))
    }

    fn on_disk(path: &Path, depth: usize, excluded: &[PathBuf]) -> Node {
        let name_of =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let children = || -> io::Result<Kind> {
            let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
            let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
            paths.retain(|path| {
                !(is_clutter(&name_of(path)) || depth == 0 && excluded.contains(path))
            });
            paths.sort();
            Ok(Kind::Folder(paths.iter().map(|p| Node::on_disk(p, depth + 1, excluded)).collect()))
        };
        let kind = fs::symlink_metadata(path).and_then(|found| match found.file_type() {
            _ if depth > MAX_DEPTH => Ok(Kind::TooDeep),
            kind if kind.is_dir() => children(),
            kind if kind.is_file() => Ok(Kind::File(Content::Disk(path.into()))),
            kind => {
                let target = path.canonicalize().ok().filter(|_| depth == 1 && kind.is_symlink());
                Ok(Kind::Link(target.map(|target| Node::on_disk(&target, 2, excluded).into())))
            }
        });
        let kind = kind.unwrap_or_else(|error| Kind::Unreadable(cause(&error)));
        Node { name: name_of(path), kind, is_repository: path.join(".git").exists() }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder(_) | Kind::Unreadable(_))
    }

    pub fn is_archive(&self) -> bool {
        matches!(self.kind, Kind::File(_)) && archive_stem(&self.name).is_some()
    }

    /// What a folder or an archive holds, with the instructor's own links followed.
    pub fn members(&self) -> Result<Vec<Node>, Rejection> {
        let followed = |node: &Node| match &node.kind {
            Kind::Link(Some(target)) => target.renamed(&node.name),
            _ => node.clone(),
        };
        let unreadable = |reason| Rejection::Unreadable(self.name.clone(), reason);
        match &self.kind {
            Kind::Folder(children) => Ok(children.iter().map(followed).collect()),
            Kind::File(Content::Disk(path)) if self.is_archive() => {
                let file = File::open(path).map_err(|error| unreadable(cause(&error)))?;
                unpack(&self.name, Box::new(io::BufReader::new(file)), MAX_CLASS_MIB << 20)
            }
            Kind::File(content) if self.is_archive() => {
                let bytes = content.read(&self.name, &mut (MAX_CLASS_MIB << 20))?;
                unpack(&self.name, Box::new(Cursor::new(bytes)), MAX_CLASS_MIB << 20)
            }
            _ => Err(unreadable("it is no folder or archive".into())),
        }
    }

    /// The text of a receipt or a list of names.
    pub fn text(&self) -> Option<String> {
        let Kind::File(content) = &self.kind else { return None };
        Some(decode(&content.read(&self.name, &mut (MAX_CLASS_MIB << 20)).ok()?))
    }

    /// All its files, with those in archives, and a note on each that had to be left out.
    pub fn contents(&self) -> Result<Contents, Rejection> {
        let room = MAX_MIB << 20;
        let mut contents = Contents { packed_room: room, room, ..Contents::default() };
        match &self.kind {
            Kind::File(_) if work::lisp_stem(&self.name).is_some() => contents.add(self, "", 0)?,
            Kind::File(content) => contents.add_archive(&self.name, content, "", 0)?,
            Kind::Folder(children) => contents.add_all(children, "", 0)?,
            _ => contents.add(self, "", 0)?,
        }
        Ok(contents)
    }
}

impl Content {
    /// Counts what is really read: the sizes that an archive declares may be lies.
    fn read(&self, name: &str, room: &mut u64) -> Result<Vec<u8>, Rejection> {
        let mut bytes = Vec::new();
        let mut take = |file: &mut dyn Read| file.take(*room + 1).read_to_end(&mut bytes);
        match self {
            Content::Disk(path) => File::open(path).and_then(|mut file| take(&mut file)),
            Content::Memory(held) => take(&mut &held[..]),
            Content::InZip(zip, index) => match locked(zip).by_index(*index) {
                Ok(mut entry) => take(&mut entry),
                Err(error) => Err(io::Error::other(error)),
            },
        }
        .map_err(|error| match self {
            Content::InZip(..) => Rejection::Broken(format!("that holds {name}"), cause(&error)),
            _ => Rejection::Unreadable(name.into(), cause(&error)),
        })?;
        *room = room.checked_sub(bytes.len() as u64).ok_or(Rejection::TooLarge)?;
        Ok(bytes)
    }
}

/// What an archive holds. Its first bytes tell its kind, whatever its name says.
fn unpack(name: &str, mut file: Box<dyn Seekable>, room: u64) -> Result<Vec<Node>, Rejection> {
    let broken = |error: io::Error| Rejection::Broken(name.into(), cause(&error));
    let mut start = Vec::new();
    (&mut file).take(512).read_to_end(&mut start).and_then(|_| file.rewind()).map_err(broken)?;
    if let Some((_, kind)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(Rejection::Foreign(name.into(), kind));
    }
    let is_tar = |bytes: &[u8]| bytes.get(257..262) == Some(b"ustar");
    let entries = if is_tar(&start) || start.starts_with(b"\x1f\x8b") {
        let stream: Box<dyn Read> =
            if is_tar(&start) { file } else { Box::new(flate2::read::MultiGzDecoder::new(file)) };
        // Headers and padding take room too.
        let (most, mut bytes) = (room + MAX_ENTRIES as u64 * 2048, Vec::new());
        if stream.take(most).read_to_end(&mut bytes).map_err(broken)? as u64 == most {
            return Err(Rejection::TooLarge);
        } else if !is_tar(&bytes) {
            let stem = archive_stem(name).unwrap_or(name);
            return Ok(vec![Node::new(stem, Kind::File(Content::Memory(bytes.into())))]);
        }
        tar_entries(&bytes).map_err(broken)?
    } else {
        zip_entries(file).map_err(|error| Rejection::Broken(name.into(), error.to_string()))?
    };
    Ok(tree_of(entries))
}

fn zip_entries(file: Box<dyn Seekable>) -> zip::result::ZipResult<Vec<(String, Kind)>> {
    let zip: Zip = Arc::new(Mutex::new(ZipArchive::new(file)?));
    let mut archive = locked(&zip);
    let count = archive.len();
    let entry = |index| {
        let entry = archive.by_index_raw(index)?;
        // Some Windows programs write backslashes.
        let name = decode(entry.name_raw()).replace('\\', "/");
        let kind = match (name.ends_with('/'), entry.is_symlink()) {
            (true, _) => Kind::Folder(Vec::new()),
            (_, true) => Kind::Link(None),
            _ => Kind::File(Content::InZip(zip.clone(), index)),
        };
        Ok((name, kind))
    };
    (0..count).map(entry).collect()
}

fn tar_entries(bytes: &[u8]) -> io::Result<Vec<(String, Kind)>> {
    let mut entries = Vec::new();
    for entry in tar::Archive::new(bytes).entries()? {
        let entry = entry?;
        let (start, size) = (entry.raw_file_position() as usize, entry.size() as usize);
        let kind = match entry.header().entry_type() {
            kind if kind.is_pax_global_extensions() => continue,
            kind if kind.is_dir() => Kind::Folder(Vec::new()),
            kind if kind.is_file() => {
                let held = bytes.get(start..).and_then(|rest| rest.get(..size));
                Kind::File(Content::Memory(held.ok_or(io::ErrorKind::UnexpectedEof)?.into()))
            }
            _ => Kind::Link(None),
        };
        entries.push((decode(&entry.path_bytes()), kind));
    }
    Ok(entries)
}

/// The tree of an archive's entries, each of which has its whole path.
fn tree_of(entries: Vec<(String, Kind)>) -> Vec<Node> {
    let (mut inside, mut outside) = (Vec::new(), Vec::new());
    for (path, kind) in &entries {
        let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let has_drive = path.as_bytes().get(1) == Some(&b':');
        if has_drive || parts.contains(&"..") || path.starts_with('/') && !parts.is_empty() {
            outside.push(Node::new(path, Kind::Escapes));
        } else if parts.len() > MAX_DEPTH {
            inside.push((parts[..MAX_DEPTH].to_vec(), &Kind::TooDeep));
        } else if !parts.is_empty() {
            inside.push((parts, kind));
        }
    }
    inside.sort_by(|a, b| a.0.cmp(&b.0));
    outside.extend(level(&inside, 0));
    outside
}

/// The nodes at `depth` of sorted entries, whose paths are alike up to there.
fn level(entries: &[(Vec<&str>, &Kind)], depth: usize) -> Vec<Node> {
    let groups = entries.chunk_by(|a, b| a.0[depth] == b.0[depth]);
    let node = |group: &[(Vec<&str>, &Kind)]| {
        let (own, inner) =
            group.split_at(group.partition_point(|(parts, _)| parts.len() == depth + 1));
        let kind = match own.last() {
            Some((_, kind)) if inner.is_empty() => (*kind).clone(),
            _ => Kind::Folder(level(inner, depth + 1)),
        };
        let is_repository = inner.iter().any(|(parts, _)| parts[depth + 1] == ".git");
        Node { name: group[0].0[depth].into(), kind, is_repository }
    };
    groups.filter(|group| !is_clutter(group[0].0[depth])).map(node).collect()
}

/// A submission's files, by their paths from its top. An archive inside it counts as a folder.
#[derive(Default)]
pub(crate) struct Contents {
    pub files: Vec<work::File>,
    /// What is wrong with each file or archive that was left out.
    pub faults: Vec<Rejection>,
    entries: usize,
    /// The bytes that are left for archives, and for other files.
    packed_room: u64,
    room: u64,
}

impl Contents {
    fn add_all(&mut self, nodes: &[Node], prefix: &str, nesting: usize) -> Result<(), Rejection> {
        nodes.iter().try_for_each(|node| match self.add(node, prefix, nesting) {
            Err(
                fault
                @ (Rejection::Broken(..) | Rejection::Foreign(..) | Rejection::Unreadable(..)),
            ) => {
                self.faults.push(fault);
                Ok(())
            }
            outcome => outcome,
        })
    }

    fn add(&mut self, node: &Node, prefix: &str, nesting: usize) -> Result<(), Rejection> {
        self.entries += 1;
        let path = format!("{prefix}{}", node.name);
        match &node.kind {
            _ if self.entries > MAX_ENTRIES => Err(Rejection::TooMany),
            Kind::Folder(children) => self.add_all(children, &(path + "/"), nesting),
            Kind::File(content) if node.is_archive() => {
                self.add_archive(&node.name, content, &(path + "/"), nesting)
            }
            Kind::File(content) => {
                let bytes = content.read(&path, &mut self.room)?;
                self.files.push((path, bytes));
                Ok(())
            }
            Kind::Link(_) => Err(Rejection::Unreadable(path, "it is a link, not a file".into())),
            Kind::Unreadable(reason) => Err(Rejection::Unreadable(path, reason.clone())),
            Kind::TooDeep => Err(Rejection::TooDeep),
            Kind::Escapes => Err(Rejection::Escapes(node.name.clone())),
        }
    }

    fn add_archive(
        &mut self,
        name: &str,
        content: &Content,
        prefix: &str,
        nesting: usize,
    ) -> Result<(), Rejection> {
        if nesting == MAX_NESTING {
            return Err(Rejection::TooDeep);
        }
        let bytes = content.read(name, &mut self.packed_room)?;
        let nodes = unpack(name, Box::new(Cursor::new(bytes)), self.room)?;
        self.add_all(&nodes, prefix, nesting + 1)
    }
}
