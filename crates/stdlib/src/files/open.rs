//! Opening, renaming and deleting files.

use std::io::{self, Cursor};
use std::path::Path;

use super::location::{
    Location, cause, file_error, look_for, missing, shown, unreadable, writable,
};
use super::names::{completed, designated};
use super::pathname::Pathname;
use crate::environment::system;
use crate::streams::{Element, ExternalFormat, FileStream, new_file_stream};
use runtime::builtins;
use runtime::system::{Change, OpenFile, Opening, System, is_out_of_handles};
use runtime::value::{Error, Heap, NIL, Named, Result, T, Value};
use runtime::vm::Vm;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Input,
    Output,
    Both,
    Probe,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum IfExists {
    Fail,
    ReturnNil,
    Open(Opening),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum IfMissing {
    Fail,
    ReturnNil,
    Create,
}

const DIRECTIONS: &[(&str, Direction)] = &[
    (":INPUT", Direction::Input),
    (":OUTPUT", Direction::Output),
    (":IO", Direction::Both),
    (":PROBE", Direction::Probe),
];
const IF_EXISTS: &[(&str, IfExists)] = &[
    (":ERROR", IfExists::Fail),
    (":SUPERSEDE", IfExists::Open(Opening::Supersede)),
    (":APPEND", IfExists::Open(Opening::Append)),
    (":OVERWRITE", IfExists::Open(Opening::Overwrite)),
    (":RENAME", IfExists::Open(Opening::Rename)),
    (":RENAME-AND-DELETE", IfExists::Open(Opening::Supersede)),
    (":NEW-VERSION", IfExists::Open(Opening::Supersede)),
    ("NIL", IfExists::ReturnNil),
];
const IF_MISSING: &[(&str, IfMissing)] =
    &[(":ERROR", IfMissing::Fail), (":CREATE", IfMissing::Create), ("NIL", IfMissing::ReturnNil)];

/// The meaning of an option, if one was given.
fn choice<C: Copy>(heap: &Heap, given: Option<Value>, choices: &[(&str, C)]) -> Result<Option<C>> {
    let Some(given) = given else { return Ok(None) };
    let is_given = |name: &str| match name.strip_prefix(':') {
        None => given.is_nil(),
        keyword => heap.keyword_name(given) == keyword,
    };
    let found = choices.iter().find(|(name, _)| is_given(name));
    found.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        Error::wrong_type(given, format!("(member {})", names.join(" ")))
    })
}

fn element(vm: &mut Vm, specifier: Option<Value>) -> Result<Element> {
    let character = vm.heap.system_symbol("CHARACTER");
    let Some(specifier) = specifier.filter(|&given| given != character) else {
        return Ok(Element::Character);
    };
    let layout = vm.call_named(Named::FileElementBytes, &[specifier])?.as_fixnum();
    Ok(layout.map_or(Element::Character, |bytes| Element::Integer {
        bytes: bytes.unsigned_abs() as usize,
        is_signed: bytes < 0,
    }))
}

struct Request {
    pathname: Pathname,
    direction: Direction,
    element: Element,
    format: ExternalFormat,
    if_exists: IfExists,
    if_missing: IfMissing,
}

impl Request {
    fn open(&self, vm: &mut Vm) -> Result {
        let writes = matches!(self.direction, Direction::Output | Direction::Both);
        if writes {
            writable(vm, &self.pathname, "write to")?;
        }
        let exists = look_for(vm, &self.pathname)?.is_some();
        match (exists, self.if_exists, self.if_missing) {
            (false, _, IfMissing::Fail) => Err(missing(vm, &self.pathname)),
            (false, _, IfMissing::ReturnNil) => Ok(NIL),
            (true, IfExists::ReturnNil, _) if writes => Ok(NIL),
            (true, IfExists::Fail, _) if writes => Err(file_error(
                vm,
                &self.pathname,
                "create",
                "it exists already",
            )
            .with_help(
                "add `:if-exists :supersede` to replace it, or `:if-exists :append` to add to it",
            )),
            (true, IfExists::Open(how), _) if writes => self.open_output(vm, how),
            _ if writes => self.open_output(vm, Opening::Create),
            _ => self.open_input(vm, exists),
        }
    }

    fn stream(&self, vm: &mut Vm, file: Box<dyn OpenFile>) -> FileStream {
        let pathname = vm.heap.new_native(self.pathname.clone());
        FileStream::new(pathname, shown(vm, &self.pathname), self.element, self.format, file)
    }

    fn open_input(&self, vm: &mut Vm, exists: bool) -> Result {
        let location = Location::readable(vm, &self.pathname)?;
        if !exists {
            attempt(vm, &self.pathname, "create", |system, path| {
                system.open(path, Opening::Create, false)
            })?;
        }
        let is_probe = self.direction == Direction::Probe;
        let file = if is_probe {
            Box::new(Cursor::new(Vec::new()))
        } else {
            with_a_handle(vm, || location.open())
                .map_err(|it| unreadable(vm, &self.pathname, &it))?
        };
        let file = self.stream(vm, file);
        let stream = new_file_stream(&mut vm.heap, file);
        if is_probe {
            crate::streams::close(&mut vm.heap, stream, false)?;
        }
        Ok(stream)
    }

    fn open_output(&self, vm: &mut Vm, how: Opening) -> Result {
        if Location::readable(vm, &self.pathname.folder())?.truename().is_none() {
            let error = file_error(vm, &self.pathname, "create", "its folder does not exist");
            return Err(error.with_help("`ensure-directories-exist` makes a file's folders"));
        }
        let is_input = self.direction == Direction::Both;
        let file = attempt(vm, &self.pathname, "write to", |system, path| {
            system.open(path, how, is_input)
        })?;
        let mut file = self.stream(vm, file);
        file.is_input = is_input;
        file.is_output = true;
        Ok(new_file_stream(&mut vm.heap, file))
    }
}

/// Does `operation` again after a collection, if streams that the program dropped without closing
/// them may be what stopped it.
fn with_a_handle<V>(vm: &mut Vm, operation: impl Fn() -> io::Result<V>) -> io::Result<V> {
    match operation() {
        Err(error) if is_out_of_handles(&error) => {
            vm.collect_garbage();
            operation()
        }
        outcome => outcome,
    }
}

/// Does `operation`, which `action` names, to a file that the program may change.
fn attempt<V>(
    vm: &mut Vm,
    pathname: &Pathname,
    action: &str,
    operation: impl Fn(&dyn System, &Path) -> io::Result<V>,
) -> Result<V> {
    let path = writable(vm, pathname, action)?;
    let system = system(vm);
    with_a_handle(vm, || operation(&*system, &path))
        .map_err(|error| file_error(vm, pathname, action, &cause(&error)))
}

fn change(vm: &mut Vm, pathname: &Pathname, action: &str, change: Change) -> Result<()> {
    attempt(vm, pathname, action, |system, path| system.change(path, change))
}

builtins! {
    /// A stream on the file `filespec`. `direction` is :input, :output, :io or :probe. Without an
    /// `external-format`, text is read in whatever encoding it has, and written as UTF-8. Prefer
    /// `with-open-file`, which closes it.
    "open" (filespec &key direction element_type if_exists if_does_not_exist
            external_format) |vm| {
        let direction = choice(&vm.heap, direction, DIRECTIONS)?.unwrap_or(Direction::Input);
        let replace = IfExists::Open(Opening::Supersede);
        let usual = if vm.heap.follows_clisp() { replace } else { IfExists::Fail };
        let if_exists = choice(&vm.heap, if_exists, IF_EXISTS)?.unwrap_or(usual);
        let if_missing = choice(&vm.heap, if_does_not_exist, IF_MISSING)?;
        let if_missing = if_missing.unwrap_or(match (direction, if_exists) {
            (Direction::Probe, _) => IfMissing::ReturnNil,
            (Direction::Input, _) => IfMissing::Fail,
            (_, IfExists::Open(Opening::Overwrite | Opening::Append)) => IfMissing::Fail,
            _ => IfMissing::Create,
        });
        let (pathname, element) = (completed(&mut vm.heap, filespec)?, element(vm, element_type)?);
        let format = ExternalFormat::of(&vm.heap, external_format.unwrap_or(NIL))?;
        Request { pathname, direction, element, format, if_exists, if_missing }.open(vm)
    }

    /// Deletes the file `filespec`.
    "delete-file" (filespec) |vm| {
        let pathname = completed(&mut vm.heap, filespec)?;
        change(vm, &pathname, "delete", Change::Delete).map(|()| T)
    }

    /// Renames a file. Returns the new name, completed from the old, and both truenames.
    "rename-file" (filespec new_name) |vm| {
        let old = completed(&mut vm.heap, filespec)?;
        let new = designated(&vm.heap, new_name)?.merged(&old);
        let target = writable(vm, &new, "rename a file to")?;
        let old_truename = Location::readable(vm, &old)?.truename();
        change(vm, &old, "rename", Change::RenameTo(&target))?;
        let new_truename = Location::readable(vm, &new)?.truename();
        let names = [Some(new), old_truename, new_truename];
        let names = names.map(|name| name.map(|name| vm.heap.new_native(name)).into());
        vm.values(&names)
    }

    /// Creates the folders of `pathspec`. Returns `pathspec`, and whether any was created.
    "ensure-directories-exist" (pathspec &key _verbose) |vm| {
        let folder = completed(&mut vm.heap, pathspec)?.folder();
        let is_new = Location::readable(vm, &folder)?.truename().is_none();
        if is_new {
            change(vm, &folder, "create", Change::CreateFolder)?;
        }
        vm.values(&[pathspec, is_new.into()])
    }

    /// Deletes the empty folder `pathspec`.
    "ext:delete-directory" (pathspec) |vm| {
        let folder = completed(&mut vm.heap, pathspec)?;
        change(vm, &folder, "delete", Change::DeleteFolder).map(|()| pathspec)
    }
}
