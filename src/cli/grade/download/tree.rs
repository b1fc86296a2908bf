//! Folders and archives as one kind of tree.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::archive::{Content, Entry, MAX_SPOOL_MIB};
use super::contents::Rejection;
use runtime::system::text;
use stdlib::files::cause;

/// How deep folders may be inside each other.
const MAX_DEPTH: usize = 40;
/// The most that is read of a receipt or a list of names.
const MAX_TEXT_MIB: u64 = 256;

const ARCHIVE_EXTENSIONS: [&str; 11] =
    [".tar.gz", ".tar.bz2", ".tar.xz", ".zip", ".tgz", ".tar", ".gz", ".rar", ".7z", ".bz2", ".xz"];

#[derive(Clone)]
pub(super) enum Kind {
    /// With the size that is declared for it.
    File(Content, u64),
    /// An entry of a tar that was not kept.
    Skipped,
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
    pub(super) kind: Kind,
    /// It is a folder with a `.git`.
    pub is_repository: bool,
}

/// What macOS, Windows and version control leave among a student's files.
fn is_clutter(name: &str) -> bool {
    // Someone who has one name may have "." for the other, and that begins their folder's name.
    let is_hidden = name.strip_prefix('.').is_some_and(|rest| !rest.starts_with([' ', ',']));
    is_hidden || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// `name` without the extension of an archive, if it has one.
pub(crate) fn archive_stem(name: &str) -> Option<&str> {
    ARCHIVE_EXTENSIONS.iter().find_map(|extension| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        end.eq_ignore_ascii_case(extension).then_some(stem)
    })
}

impl Node {
    /// A Mac stores a letter and its accent apart, and here they are joined again.
    fn new(name: &str, kind: Kind) -> Node {
        Node { name: name.nfc().collect(), kind, is_repository: false }
    }

    pub fn folder(name: &str, children: Vec<Node>) -> Node {
        Node::new(name, Kind::Folder(children))
    }

    pub fn renamed(&self, name: &str) -> Node {
        Node { name: name.nfc().collect(), ..self.clone() }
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
        let name_of = |path: &Path| {
            text::decode(path.file_name().unwrap_or_default().as_encoded_bytes(), None).text
        };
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
            kind if kind.is_file() => Ok(Kind::File(Content::Disk(path.into()), found.len())),
            kind => {
                let target = path.canonicalize().ok().filter(|_| depth == 1 && kind.is_symlink());
                Ok(Kind::Link(target.map(|target| Node::on_disk(&target, 2, excluded).into())))
            }
        });
        let kind = kind.unwrap_or_else(|error| Kind::Unreadable(cause(&error)));
        let is_repository = matches!(kind, Kind::Folder(_)) && path.join(".git").exists();
        Node { is_repository, ..Node::new(&name_of(path), kind) }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder(_) | Kind::Unreadable(_))
    }

    pub fn is_archive(&self) -> bool {
        matches!(self.kind, Kind::File(..)) && archive_stem(&self.name).is_some()
    }

    pub fn is_container(&self) -> bool {
        self.is_folder() || self.is_archive()
    }

    /// What a folder or an archive holds, with the instructor's own links followed.
    pub fn members(&self) -> Result<Vec<Node>, Rejection> {
        let followed = |node: &Node| match &node.kind {
            Kind::Link(Some(target)) => target.renamed(&node.name),
            _ => node.clone(),
        };
        match &self.kind {
            Kind::Folder(children) => Ok(children.iter().map(followed).collect()),
            Kind::File(content, _) if self.is_archive() => {
                content.entries(&self.name, &mut (MAX_SPOOL_MIB << 20)).map(tree_of)
            }
            _ => Err(Rejection::Unreadable(self.name.clone(), "it is no folder or archive".into())),
        }
    }

    /// The text of a receipt, a list of names or a program.
    pub fn text(&self) -> Option<String> {
        let Kind::File(content, _) = &self.kind else { return None };
        let mut bytes = Vec::new();
        content.copy_to(&mut bytes, &self.name, &mut (MAX_TEXT_MIB << 20)).ok()?;
        Some(text::decode(&bytes, None).text)
    }
}

/// The tree of an archive's entries, each of which has its whole path.
pub(super) fn tree_of(entries: Vec<Entry>) -> Vec<Node> {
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
        Node { is_repository, ..Node::new(group[0].0[depth], kind) }
    };
    groups.filter(|group| !is_clutter(group[0].0[depth])).map(node).collect()
}
