//! Where a pathname leads, on disk or in the bundled folder, and what the sandbox allows there.
//! Every look at a file goes through [`Location::readable`] or [`writable`].

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::names::relative_to;
use super::pathname::{Directory, Pathname};
use crate::bundle::Bundle;
use crate::environment::system;
use runtime::syntax::nearest_name;
use runtime::system::{Access, EntryKind, Folder, OpenFile, System};
use runtime::value::{Error, Result, Value};
use runtime::vm::Vm;

/// The top-level folder in which the bundled files appear.
const BUNDLED_FOLDER: &str = "<rlisp>";

pub(super) enum Location {
    Disk(Arc<dyn System>, PathBuf),
    /// A file, or a folder without its final slash.
    Bundled(Bundle, String),
}

/// The extensions, in lower case, of the files that the program looked for and did not find.
/// Only the usual kind is kept, up to three letters or digits, so there cannot be many.
#[derive(Default)]
struct Missed(HashSet<String>);

/// The last file that the program looked for and did not find.
#[derive(Default)]
struct LastMissed(Option<String>);

/// What a program that is being tested is kept from.
#[derive(Default)]
struct Withheld {
    /// These bundled files are not there.
    files: Vec<String>,
    /// No advice names a bundled Lisp file.
    is_advice: bool,
}

/// Has these bundled `files` be missing, and returns those that were before.
pub fn withhold_bundled(vm: &mut Vm, files: Vec<String>) -> Vec<String> {
    std::mem::replace(&mut vm.state::<Withheld>().files, files)
}

pub fn hide_bundled_programs(vm: &mut Vm) {
    vm.state::<Withheld>().is_advice = true;
}

pub fn take_missed_file(vm: &mut Vm) -> Option<String> {
    vm.state::<LastMissed>().0.take()
}

/// The pathname of the file `name` in `folder`, or of the folder if that is empty.
pub fn pathname_in(vm: &mut Vm, folder: &Path, name: &str) -> Value {
    vm.heap.new_native(match name {
        "" => Pathname::of_folder(folder),
        name => Pathname::of_file(&folder.join(name)),
    })
}

/// The one name of the file, if it exists and may be read.
pub(super) fn look_for(vm: &mut Vm, pathname: &Pathname) -> Result<Option<Pathname>> {
    let found = Location::readable(vm, pathname).map(|location| location.truename());
    if !matches!(found, Ok(Some(_))) {
        let is_usual =
            |end: &&str| end.len() <= 3 && end.bytes().all(|b| b.is_ascii_alphanumeric());
        let extension = pathname.extension.as_deref().filter(is_usual);
        vm.state::<Missed>().0.extend(extension.map(str::to_lowercase));
        vm.state::<LastMissed>().0 = Some(pathname.to_string());
    }
    found
}

/// Whether the program has tried in vain to open or probe a file with this extension.
pub fn has_missed_file(vm: &mut Vm, extension: &str) -> bool {
    vm.state::<Missed>().0.contains(extension)
}

pub(super) fn bundled_pathname(name: &str) -> Pathname {
    Pathname::parse(&format!("/{BUNDLED_FOLDER}/{name}"))
}

impl Location {
    fn of(vm: &mut Vm, pathname: &Pathname) -> Location {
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
                let name = parts.join("/");
                let is_withheld = vm.state::<Withheld>().files.contains(&name);
                Location::Bundled(
                    Bundle::of(vm),
                    if is_withheld { name + ".withheld" } else { name },
                )
            }
            [top, ..]
                if top == "~"
                    && let Some(home) = system(vm).folder(Folder::Home) =>
            {
                let path = text.strip_prefix("~/").map_or(text.as_str().into(), |it| home.join(it));
                Location::Disk(system(vm), path)
            }
            _ => Location::Disk(system(vm), Path::new(".").join(text)),
        }
    }

    /// Where `pathname` leads, if the program may read there.
    pub fn readable(vm: &mut Vm, pathname: &Pathname) -> Result<Location> {
        let location = Location::of(vm, pathname);
        if let Location::Disk(system, path) = &location {
            let permission = system.permit(path, Access::Read);
            permission.map_err(|error| file_error(vm, pathname, "read", &cause(&error)))?;
        }
        Ok(location)
    }

    /// The one name of the file or folder, if it exists.
    pub fn truename(&self) -> Option<Pathname> {
        match self {
            Location::Disk(system, path) => {
                let entry = system.inspect(path).ok()?;
                let path = entry.real_path.as_ref().unwrap_or(path);
                match entry.kind {
                    EntryKind::File => Some(Pathname::of_file(path)),
                    EntryKind::Folder => Some(Pathname::of_folder(path)),
                    EntryKind::BrokenLink => None,
                }
            }
            Location::Bundled(_, name) if self.is_file() => Some(bundled_pathname(name)),
            Location::Bundled(_, name) => {
                (!self.entries().is_empty()).then(|| bundled_pathname(&format!("{name}/")))
            }
        }
    }

    pub fn is_file(&self) -> bool {
        match self {
            Location::Disk(system, path) => {
                system.inspect(path).is_ok_and(|found| found.kind == EntryKind::File)
            }
            Location::Bundled(bundle, name) => bundle.text(name).is_some(),
        }
    }

    /// The names of what a folder holds, in order.
    pub fn entries(&self) -> Vec<String> {
        let mut names: Vec<String> = match self {
            Location::Disk(system, path) => system.list(path).unwrap_or_default(),
            Location::Bundled(bundle, folder) => (bundle.names().iter())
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

    /// Opens a file to read it.
    pub fn open(&self) -> io::Result<Box<dyn OpenFile>> {
        match self {
            Location::Bundled(..) => Ok(Box::new(Cursor::new(self.read(usize::MAX)?))),
            Location::Disk(system, path) => system.open_input(path),
        }
    }

    /// The bytes of a file, unless there are more than `limit`.
    pub fn read(&self, limit: usize) -> io::Result<Vec<u8>> {
        match self {
            Location::Bundled(bundle, name) => bundle
                .text(name)
                .map(|text| text.into_owned().into_bytes())
                .ok_or(io::ErrorKind::NotFound.into()),
            Location::Disk(system, path) => {
                let bytes = system.read(path, limit)?;
                let too_large = || io::Error::other("it is too large for the heap (--max-heap)");
                if bytes.len() < limit { Ok(bytes) } else { Err(too_large()) }
            }
        }
    }
}

/// The bytes of the file at `location`, which `pathname` led to.
pub(super) fn read_all(vm: &mut Vm, pathname: &Pathname, location: &Location) -> Result<Vec<u8>> {
    // Decoding makes a copy or two.
    location.read(vm.heap.limit() / 4).map_err(|error| unreadable(vm, pathname, &error))
}

pub(super) fn unreadable(vm: &mut Vm, pathname: &Pathname, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => missing(vm, pathname),
        _ => file_error(vm, pathname, "read", &cause(error)),
    }
}

/// The path of a file that the program is about to change in the way that `action` names.
pub(super) fn writable(vm: &mut Vm, pathname: &Pathname, action: &str) -> Result<PathBuf> {
    let reason = match Location::of(vm, pathname) {
        Location::Bundled(..) => "the bundled library is read-only".into(),
        Location::Disk(system, path) => match system.permit(&path, Access::Change) {
            Err(refusal) => cause(&refusal),
            Ok(()) if pathname.is_plainly_wild() => "its name has a wildcard".into(),
            Ok(()) => return Ok(path),
        },
    };
    Err(file_error(vm, pathname, action, &reason))
}

pub(super) fn working_folder(vm: &mut Vm) -> Pathname {
    system(vm).folder(Folder::Working).map(|here| Pathname::of_folder(&here)).unwrap_or_default()
}

/// A file's name for messages: relative to the working folder, if it is in there.
pub(super) fn shown(vm: &mut Vm, pathname: &Pathname) -> String {
    let short = relative_to(pathname.clone(), &working_folder(vm)).to_string();
    if short.is_empty() { pathname.to_string() } else { short }
}

/// The system's reason for a failure, worded to follow a colon.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}

pub(super) fn file_error(vm: &mut Vm, pathname: &Pathname, action: &str, reason: &str) -> Error {
    let message = format!("Could not {action} {}: {reason}.", shown(vm, pathname));
    Error::plain("FILE-ERROR", message).with_slot("PATHNAME", vm.heap.new_native(pathname.clone()))
}

/// The error for a file that does not exist, with the likeliest reason.
pub(super) fn missing(vm: &mut Vm, pathname: &Pathname) -> Error {
    let error =
        Error::plain("FILE-ERROR", format!("The file {} does not exist.", shown(vm, pathname)))
            .with_slot("PATHNAME", vm.heap.new_native(pathname.clone()));
    vm.state::<LastMissed>().0 = Some(pathname.to_string());
    let file = pathname.file().to_string();
    let is_hidden = vm.state::<Withheld>().is_advice && file.ends_with(".lisp");
    let neighbours = Location::readable(vm, &pathname.folder()).map(|folder| folder.entries());
    let near = nearest_name(&file, neighbours.unwrap_or_default());
    // A Lisp file in a folder is a part of some other, and of no use alone.
    let is_namesake = |name: &str| match name.split_once('/') {
        Some((_, inner)) => inner == file && !inner.ends_with(".lisp"),
        None => name == file,
    };
    let mut ours =
        Bundle::of(vm).names().into_iter().filter(|name| is_namesake(name) && !is_hidden);
    match (near.filter(|near| *near != file), ours.next()) {
        (Some(near), _) => error.with_help(format!("did you mean {near}?")),
        (None, Some(name)) => error
            .with_help(format!("the bundled file of that name is (rlisp:library-file {name:?})")),
        (None, None) => error.with_help(format!("rlisp looked in {}", pathname.folder())),
    }
}
