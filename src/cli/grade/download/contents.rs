//! Reading those of a submission's files that its program may need.
//!
//! All of it is listed first, through any archives. Then the program is read, and other files for as
//! long as there is room, so that nothing else that was handed in can crowd the program out.

use super::archive::{Content, MAX_SPOOL_MIB};
use super::tree::{Kind, Node, archive_stem, tree_of};
use course::grade::Work;
use course::grade::work::{File, NoProgram, is_wanted, lisp_stem};

/// What is read of one submission.
const MAX_MIB: u64 = 16;
const MAX_FILES: usize = 2000;
/// What is listed of one.
const MAX_ENTRIES: usize = 500_000;
/// How deep archives may be inside each other.
const MAX_NESTING: usize = 8;
const MOST_FAULTS_SHOWN: usize = 5;

const MEDIA: [&str; 10] = ["mp4", "mov", "mkv", "avi", "webm", "m4v", "wmv", "mp3", "wav", "m4a"];
/// The folders in which other languages keep their libraries.
const ENVIRONMENTS: [&str; 4] = ["venv", "node_modules", "site-packages", "__pycache__"];

/// Why a submission can't be marked at all.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("The archive {0} is broken, or is no zip or tar file: {1}.")]
    Broken(String, String),
    #[error("The archive {0} cannot be read, since it is a {1} file. Unpack it, or ask for a zip.")]
    Foreign(String, &'static str),
    #[error("{0} cannot be read: {1}.")]
    Unreadable(String, String),
    #[error(
        "{0} is too large: the limit is {MAX_MIB} MiB for a program, and {MAX_SPOOL_MIB} MiB for \
         archives that are tars or are inside others."
    )]
    TooLarge(String),
    #[error("The submission has more than {MAX_ENTRIES} files and folders.")]
    TooMany,
    #[error("The submission has folders or archives inside each other too deeply.")]
    TooDeep,
    #[error("An archive has a path that leaves its folder: {0}")]
    Escapes(String),
    /// The download does not show which files are the ones to mark.
    #[error("{0}")]
    Unclear(String),
    #[error(transparent)]
    NoProgram(#[from] NoProgram),
}

impl Rejection {
    /// Whether all that was handed in has been seen, and earns nothing. Otherwise there may be
    /// work that deserves a mark, so none is given.
    pub fn earns_zero(&self) -> bool {
        matches!(self, Rejection::NoProgram(NoProgram::Missing { .. } | NoProgram::NotText(_)))
    }
}

/// Whether a program could be in the file at `path`, or have a use for it.
pub(super) fn may_be_needed(path: &str, size: u64) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_media = MEDIA.iter().any(|media| extension.eq_ignore_ascii_case(media));
    archive_stem(path).is_some() || !is_media && size <= MAX_MIB << 20
}

/// Whether `node` is a folder of another language's libraries. Some students keep their work at the
/// top of one, and then it is not.
pub(super) fn is_environment(node: &Node, wanted: &[String]) -> bool {
    let Kind::Folder(children) = &node.kind else { return false };
    (ENVIRONMENTS.contains(&&*node.name) || children.iter().any(|it| it.name == "pyvenv.cfg"))
        && !children.iter().any(|child| is_wanted(&child.name, wanted))
}

/// A submission's files, by their paths from its top. An archive inside it counts as a folder.
pub(super) struct Contents<'a> {
    wanted: &'a [String],
    files: Vec<(String, Content, u64)>,
    /// The paths of the files and folders that no program needs.
    extras: Vec<String>,
    faults: Vec<Fault>,
    entries: usize,
    spool_room: u64,
}

/// What is wrong with a file or an archive that was left out.
struct Fault {
    reason: Rejection,
    may_hide_program: bool,
}

impl<'a> Contents<'a> {
    pub fn of(node: &Node, wanted: &'a [String]) -> Result<Contents<'a>, Rejection> {
        let (files, extras, faults) = Default::default();
        let spool_room = MAX_SPOOL_MIB << 20;
        let mut contents = Contents { wanted, files, extras, faults, entries: 0, spool_room };
        match &node.kind {
            Kind::File(content, _) if !contents.is_program(&node.name) => {
                contents.add_archive(&node.name, content, "", 0)?
            }
            Kind::Folder(children) => contents.add_all(children, "", 0)?,
            _ => contents.add(node, "", 0)?,
        }
        Ok(contents)
    }

    fn is_program(&self, path: &str) -> bool {
        lisp_stem(path).is_some() || is_wanted(path, self.wanted)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(path, ..)| &**path)
    }

    /// Whether there is Lisp here. An archive that cannot be read may well have some.
    pub fn may_hold_program(&self) -> bool {
        self.paths().any(|path| self.is_program(path))
            || self.faults.iter().any(|fault| fault.may_hide_program)
    }

    fn add_all(&mut self, nodes: &[Node], prefix: &str, nesting: usize) -> Result<(), Rejection> {
        for node in nodes {
            match self.add(node, prefix, nesting) {
                Err(fatal @ (Rejection::TooMany | Rejection::Escapes(_))) => return Err(fatal),
                Err(reason) => {
                    let is_file = matches!(node.kind, Kind::Link(_) | Kind::Skipped);
                    let may_hide_program = !is_file || self.is_program(&node.name);
                    self.faults.push(Fault { reason, may_hide_program });
                }
                Ok(()) => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, node: &Node, prefix: &str, nesting: usize) -> Result<(), Rejection> {
        self.entries += 1;
        let path = format!("{prefix}{}", node.name);
        match &node.kind {
            _ if self.entries > MAX_ENTRIES => return Err(Rejection::TooMany),
            _ if is_environment(node, self.wanted) => self.extras.push(path),
            Kind::Folder(children) => self.add_all(children, &(path + "/"), nesting)?,
            Kind::File(content, _) if node.is_archive() => {
                self.add_archive(&node.name, content, &(path + "/"), nesting)?
            }
            Kind::File(content, size) if may_be_needed(&path, *size) || self.is_program(&path) => {
                self.files.push((path, content.clone(), *size))
            }
            Kind::Skipped if self.is_program(&path) => return Err(Rejection::TooLarge(path)),
            Kind::File(..) | Kind::Skipped => self.extras.push(path),
            Kind::Link(_) => {
                return Err(Rejection::Unreadable(path, "it is a link, not a file".into()));
            }
            Kind::Unreadable(reason) => return Err(Rejection::Unreadable(path, reason.clone())),
            Kind::TooDeep => return Err(Rejection::TooDeep),
            Kind::Escapes => return Err(Rejection::Escapes(node.name.clone())),
        }
        Ok(())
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
        let nodes = tree_of(content.entries(name, &mut self.spool_room)?);
        self.add_all(&nodes, prefix, nesting + 1)
    }

    /// The files that fit, and the paths of those that do not.
    fn read(&mut self) -> (Vec<File>, Vec<String>) {
        let mut listed = std::mem::take(&mut self.files);
        listed.sort_by_cached_key(|(path, _, size)| {
            let depth = path.matches('/').count();
            (!is_wanted(path, self.wanted), !self.is_program(path), depth, *size)
        });
        let (mut files, mut crowded_out, mut room) = (Vec::new(), Vec::new(), MAX_MIB << 20);
        for (path, content, size) in listed {
            let (mut bytes, may_hide_program) = (Vec::new(), self.is_program(&path));
            let outcome = if size <= room && files.len() < MAX_FILES {
                content.copy_to(&mut bytes, &path, &mut room)
            } else {
                Err(Rejection::TooLarge(path.clone()))
            };
            match outcome {
                Ok(()) => files.push((path, bytes)),
                Err(Rejection::TooLarge(_)) if !may_hide_program => crowded_out.push(path),
                Err(reason) => self.faults.push(Fault { reason, may_hide_program }),
            }
        }
        files.sort();
        (files, crowded_out)
    }

    /// The program and the files beside it.
    pub fn work(mut self) -> Result<Work, Rejection> {
        let (mut files, crowded_out) = self.read();
        if !files.iter().any(|(path, _)| self.is_program(path)) {
            // The student is told what there was instead.
            files.extend(self.extras.iter().map(|path| (path.clone(), Vec::new())));
        }
        let work = Work::of(&files, self.wanted);
        let is_whole = work.as_ref().is_ok_and(|work| work.program.misnaming.is_none());
        if let Some(fault) = self.faults.iter().find(|fault| fault.may_hide_program && !is_whole) {
            return Err(fault.reason.clone());
        }
        let mut work = work?;
        let faults = self.faults.iter().take(MOST_FAULTS_SHOWN);
        work.notes.extend(faults.map(|fault| fault.reason.to_string()));
        work.notes.extend(crowded_out.first().map(|path| {
            format!(
                "Only {MAX_FILES} files and {MAX_MIB} MiB are read, so {} more were not, such as {path}.",
                crowded_out.len()
            )
        }));
        Ok(work)
    }
}
