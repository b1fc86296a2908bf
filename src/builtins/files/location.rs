//! Where a pathname leads, on disk or in the bundled folder, and what the sandbox allows there.
//! Every look at a file goes through [`Location::readable`] or [`writable`].

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::names::relative_to;
use super::pathname::{Directory, Pathname};
use crate::bundled;
use crate::syntax::nearest_name;
use crate::value::{Error, Heap, Result};
use crate::vm::Vm;

/// The top-level folder in which the bundled files appear.
const BUNDLED_FOLDER: &str = "<rlisp>";

pub(super) enum Location {
    Disk(PathBuf),
    /// A file, or a folder without its final slash.
    Bundled(String),
}

/// The extensions, in lower case, of the files that the program looked for and did not find.
#[derive(Default)]
struct Missed(HashSet<String>);

/// The one name of the file, if it exists and may be read.
pub(super) fn look_for(vm: &mut Vm, pathname: &Pathname) -> Result<Option<Pathname>> {
    let found = Location::readable(vm, pathname).map(|location| location.truename());
    if !matches!(found, Ok(Some(_))) {
        vm.state::<Missed>().0.extend(pathname.extension.as_deref().map(str::to_lowercase));
    }
    found
}

/// Whether the program has tried in vain to open or probe a file with this extension.
pub(crate) fn has_missed_file(vm: &mut Vm, extension: &str) -> bool {
    vm.state::<Missed>().0.contains(extension)
}

/// The folders that a sandboxed program may read besides the working one, with links resolved.
#[derive(Default)]
struct PermittedFolders(Vec<PathBuf>);

/// Lets a sandboxed program read what is beside the file at `path`.
pub(crate) fn permit_siblings(vm: &mut Vm, path: &Path) {
    let folder = std::path::absolute(path).ok().and_then(|path| resolved(path.parent()?));
    vm.state::<PermittedFolders>().0.extend(folder);
}

/// `path` without links and `..`. Of a missing file, as much as exists is resolved.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?.canonicalize().ok()
}

fn is_permitted(vm: &mut Vm, path: &Path) -> bool {
    let here = resolved(Path::new("."));
    let mut folders = vm.state::<PermittedFolders>().0.iter().chain(&here);
    resolved(path).is_some_and(|path| folders.any(|folder| path.starts_with(folder)))
}

pub(super) fn bundled_pathname(name: &str) -> Pathname {
    Pathname::parse(&format!("/{BUNDLED_FOLDER}/{name}"))
}

impl Location {
    fn of(pathname: &Pathname) -> Location {
        let text = pathname.to_string();
        let is_absolute = matches!(pathname.directory, Some(Directory { is_absolute: true, .. }));
        match pathname.folders() {
            [top, ..] if is_absolute && top == BUNDLED_FOLDER => {
                let mut parts = Vec::new();
                for part in text.split('/').skip(2) {
                    match part {
                        "" | "." => {}
                        ".." => drop(parts.pop()),
                        part => parts.push(part),
                    }
                }
                Location::Bundled(parts.join("/"))
            }
            _ => Location::Disk(Path::new(".").join(text)),
        }
    }

    /// Where `pathname` leads, if the program may read there.
    pub fn readable(vm: &mut Vm, pathname: &Pathname) -> Result<Location> {
        match Location::of(pathname) {
            Location::Disk(path) if vm.settings.sandbox && !is_permitted(vm, &path) => {
                let reason = "--sandbox allows reading only in the program's own folders";
                Err(file_error(&mut vm.heap, pathname, "read", reason))
            }
            location => Ok(location),
        }
    }

    /// The one name of the file or folder, if it exists.
    pub fn truename(&self) -> Option<Pathname> {
        match self {
            Location::Disk(path) => {
                // A pipe, such as /dev/stdin, has no canonical name.
                let path = path.canonicalize().ok().or(path.exists().then(|| path.clone()))?;
                Some(if path.is_dir() {
                    Pathname::of_folder(&path)
                } else {
                    Pathname::of_file(&path)
                })
            }
            Location::Bundled(name) if self.is_file() => Some(bundled_pathname(name)),
            Location::Bundled(name) => {
                (!self.entries().is_empty()).then(|| bundled_pathname(&format!("{name}/")))
            }
        }
    }

    pub fn is_file(&self) -> bool {
        match self {
            Location::Disk(path) => path.metadata().is_ok_and(|found| !found.is_dir()),
            Location::Bundled(name) => bundled::text(name).is_some(),
        }
    }

    /// The names of what a folder holds, in order.
    pub fn entries(&self) -> Vec<String> {
        let mut names: Vec<String> = match self {
            Location::Disk(path) => (fs::read_dir(path).into_iter().flatten().flatten())
                .map(|entry| entry.file_name().to_string_lossy().into())
                .collect(),
            Location::Bundled(folder) => (bundled::names().iter())
                .filter_map(|name| {
                    Path::new(name.as_ref()).strip_prefix(folder).ok()?.iter().next()
                })
                .map(|name| name.to_string_lossy().into())
                .collect(),
        };
        names.sort();
        names.dedup();
        names
    }

    /// The bytes of a file, unless there are more than `limit`.
    pub fn read(&self, limit: usize) -> io::Result<Vec<u8>> {
        match self {
            Location::Bundled(name) => bundled::text(name)
                .map(|text| text.into_owned().into_bytes())
                .ok_or(io::ErrorKind::NotFound.into()),
            Location::Disk(path) => {
                let mut bytes = Vec::new();
                File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
                let too_large = || io::Error::other("it is too large for the heap (--max-heap)");
                if bytes.len() < limit { Ok(bytes) } else { Err(too_large()) }
            }
        }
    }
}

/// The bytes of the file at `location`, which `pathname` led to.
pub(super) fn read_all(vm: &mut Vm, pathname: &Pathname, location: &Location) -> Result<Vec<u8>> {
    // Decoding makes a copy or two.
    location.read(vm.heap.limit / 4).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => missing(vm, pathname),
        _ => file_error(&mut vm.heap, pathname, "read", &cause(&error)),
    })
}

/// The path of a file that the program is about to change in the way that `action` names.
pub(super) fn writable(vm: &mut Vm, pathname: &Pathname, action: &str) -> Result<PathBuf> {
    let reason = match Location::of(pathname) {
        Location::Bundled(_) => "the bundled library is read-only",
        Location::Disk(_) if vm.settings.sandbox => "--sandbox forbids changing files",
        Location::Disk(_) if pathname.is_plainly_wild() => "its name has a wildcard",
        Location::Disk(path) => return Ok(path),
    };
    Err(file_error(&mut vm.heap, pathname, action, reason))
}

/// A file's name for messages: relative to the working folder, if it is in there.
pub(super) fn shown(pathname: &Pathname) -> String {
    let here = std::env::current_dir().map(|here| Pathname::of_folder(&here)).unwrap_or_default();
    let short = relative_to(pathname.clone(), &here).to_string();
    if short.is_empty() { pathname.to_string() } else { short }
}

/// The system's reason for a failure, worded to follow a colon.
pub(crate) fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}

pub(super) fn file_error(
    heap: &mut Heap,
    pathname: &Pathname,
    action: &str,
    reason: &str,
) -> Error {
    let message = format!("Could not {action} {}: {reason}.", shown(pathname));
    Error::plain("FILE-ERROR", message).with_slot("PATHNAME", heap.new_native(pathname.clone()))
}

/// The error for a file that does not exist, with the likeliest reason.
pub(super) fn missing(vm: &mut Vm, pathname: &Pathname) -> Error {
    let error = Error::plain("FILE-ERROR", format!("The file {} does not exist.", shown(pathname)))
        .with_slot("PATHNAME", vm.heap.new_native(pathname.clone()));
    let file = pathname.file().to_string();
    let neighbours = Location::readable(vm, &pathname.folder()).map(|folder| folder.entries());
    let near = nearest_name(&file, neighbours.unwrap_or_default());
    // A Lisp file in a folder is a part of some other, and of no use alone.
    let is_namesake = |name: &str| match name.split_once('/') {
        Some((_, inner)) => inner == file && !inner.ends_with(".lisp"),
        None => name == file,
    };
    let mut ours = bundled::names().into_iter().filter(|name| is_namesake(name));
    match (near.filter(|near| *near != file), ours.next()) {
        (Some(near), _) => error.with_help(format!("did you mean {near}?")),
        (None, Some(name)) => error
            .with_help(format!("the bundled file of that name is (rlisp:library-file {name:?})")),
        (None, None) => error.with_help(format!("rlisp looked in {}", pathname.folder())),
    }
}
