//! Loading source files, found as forgivingly as SBCL and CLISP together find them.

use std::path::Path;

use super::compiled::CompiledFile;
use super::decode::{is_binary, with_newlines};
use super::location::{Location, bundled_pathname, file_error, missing, read_all, shown};
use super::names::{completed, designated};
use super::pathname::Pathname;
use super::{compiled, decode, permit_siblings};
use crate::bundle::Bundle;
use crate::streams::{ExternalFormat, is_stream, write_str};
use runtime::builtins;
use runtime::system::absolute;
use runtime::value::{Error, Heap, NIL, Named, Result, Source, T, Value};
use runtime::vm::Vm;

pub(super) const MAIN_FILE: &str = "*MAIN-FILE-P*";
const SOURCE_EXTENSIONS: [&str; 3] = ["lisp", "lsp", "cl"];
/// SBCL's and CLISP's compiled files, for which the source beside them is loaded.
const COMPILED_EXTENSIONS: [&str; 2] = ["fasl", "fas"];

/// More loads than this inside one another can only be files that load each other.
const MOST_NESTED_LOADS: usize = 200;

#[derive(Default)]
struct Loading {
    next_is_main: bool,
    /// The next file is a source that stands in for its compiled file.
    next_is_compiled: bool,
    next_format: ExternalFormat,
    depth: usize,
}

/// Says whether `rlisp:main-file-p` is true while the next file loads.
pub fn set_main_file(vm: &mut Vm, is_main: bool) {
    vm.state::<Loading>().next_is_main = is_main;
}

/// Loads a file that the user named to rlisp itself. The sandbox lets it read its own folder.
pub fn load_file(vm: &mut Vm, path: &Path) -> Result<()> {
    permit_siblings(vm, path);
    let outside = vm.settings.system.clone();
    let pathname = Pathname::of_file(&absolute(&*outside, path));
    load(vm, &pathname, &Location::Disk(outside, path.into()), path.display().to_string())
}

/// Loads a file of the bundled library.
pub fn load_bundled(vm: &mut Vm, name: &str) -> Result<()> {
    load_found(vm, &bundled_pathname(name))
}

/// The text of the source file `name`, if the program may read it.
pub fn source_text(vm: &mut Vm, name: &str) -> Result<String> {
    let pathname = Pathname::parse(name);
    let location = Location::readable(vm, &pathname)?;
    read_all(vm, &pathname, &location).map(|bytes| decode(&bytes))
}

pub(super) fn read_source(
    vm: &mut Vm,
    pathname: &Pathname,
    location: &Location,
    format: ExternalFormat,
) -> Result<String> {
    let bytes = read_all(vm, pathname, location)?;
    match format.decode_if_named(&bytes) {
        None => Ok(decode(&bytes)),
        Some(Ok(text)) => Ok(with_newlines(text)),
        Some(Err(failure)) => Err(file_error(vm, pathname, "load", &failure.to_string())),
    }
}

fn load(vm: &mut Vm, pathname: &Pathname, location: &Location, name: String) -> Result<()> {
    let is_main = std::mem::take(&mut vm.state::<Loading>().next_is_main);
    let is_compiled = std::mem::take(&mut vm.state::<Loading>().next_is_compiled);
    let format = std::mem::take(&mut vm.state::<Loading>().next_format);
    let text = read_source(vm, pathname, location, format)?;
    if is_binary(&text) {
        let error = file_error(vm, pathname, "load", "it is not a text file");
        return Err(error.with_help(
            "rlisp loads source files only; one in UTF-16 must begin with a byte order mark",
        ));
    }
    if vm.state::<Loading>().depth == MOST_NESTED_LOADS {
        let error = file_error(vm, pathname, "load", "it is loaded from itself, without end");
        return Err(error.with_help("if two files need each other, use `provide` and `require`"));
    }
    let is_library = matches!(location, Location::Bundled(..));
    let truename = location.truename().unwrap_or_else(|| pathname.clone());
    let bindings = [
        (vm.heap.system_symbol("*LOAD-PATHNAME*"), vm.heap.new_native(pathname.clone())),
        (vm.heap.system_symbol("*LOAD-TRUENAME*"), vm.heap.new_native(truename.clone())),
        (vm.heap.system_symbol(MAIN_FILE), is_main.into()),
        (vm.heap.system_symbol("*COMPILE-FILE-PATHNAME*"), NIL),
        (vm.heap.system_symbol("*COMPILE-FILE-TRUENAME*"), NIL),
    ];
    let compiled = CompiledFile::parse(&text)
        .map_err(|error| file_error(vm, pathname, "load", &error.to_string()))?;
    let source = Source { name, text: text.into(), is_library };
    vm.state::<Loading>().depth += 1;
    let loaded = vm.with_bindings(&bindings, |vm| match compiled {
        Some(file) => compiled::load(vm, &file),
        None if is_compiled => compiled::load_source(vm, &truename, source),
        None => vm.load_source(source),
    });
    vm.state::<Loading>().depth -= 1;
    loaded
}

fn has_compiled_extension(pathname: &Pathname) -> bool {
    pathname.extension.as_deref().is_some_and(|given| COMPILED_EXTENSIONS.contains(&given))
}

/// The names that `pathname` may be short for, best first.
fn spellings(pathname: &Pathname) -> Vec<Pathname> {
    let with_each = |base: &Pathname| SOURCE_EXTENSIONS.map(|source| base.with_extension(source));
    let mut names = Vec::new();
    if has_compiled_extension(pathname) {
        names.extend(with_each(pathname));
    }
    let whole = Pathname { name: Some(pathname.file().to_string()), ..pathname.clone() };
    // A program built from x.lisp is often called x, so the source comes before the bare name.
    let place = if pathname.extension.is_some() { names.len() } else { SOURCE_EXTENSIONS.len() };
    names.extend(with_each(&whole));
    names.insert(place, pathname.clone());
    names
}

/// `pathname` with each part in the case that it has on disk.
fn recased(vm: &mut Vm, pathname: &Pathname) -> Pathname {
    let mut path = String::new();
    for part in pathname.to_string().split_inclusive('/') {
        let name = part.trim_end_matches('/');
        let folder = Location::readable(vm, &Pathname::parse(&path));
        let entries = folder.map(|folder| folder.entries()).unwrap_or_default();
        let alike = entries.iter().filter(|entry| entry.to_lowercase() == name.to_lowercase());
        path += alike.max_by_key(|entry| *entry == name).map_or(name, String::as_str);
        path += &part[name.len()..];
    }
    Pathname::parse(&path)
}

/// The source file that `filespec` means: in the default folder, or else beside the loading file.
fn find_source(vm: &mut Vm, filespec: Value) -> Result<Option<Pathname>> {
    let usual = completed(&mut vm.heap, filespec)?;
    if has_compiled_extension(&usual) && compiled::is_compiled_file(vm, &usual) {
        return Ok(Some(usual));
    }
    let mut candidates = spellings(&usual);
    let variable = vm.heap.system_symbol("*LOAD-TRUENAME*");
    if let Some(loading) = vm.heap.native::<Pathname>(vm.heap.special(variable)) {
        candidates.extend(spellings(&designated(&vm.heap, filespec)?.merged(&loading.folder())));
    }
    let is_file = |vm: &mut Vm, candidate: &Pathname| {
        Location::readable(vm, candidate).is_ok_and(|location| location.is_file())
    };
    let exact = candidates.iter().find(|candidate| is_file(vm, candidate)).cloned();
    let found = exact.or_else(|| {
        (candidates.iter())
            .find_map(|candidate| Some(recased(vm, candidate)).filter(|found| is_file(vm, found)))
    });
    if found.is_none() {
        Location::readable(vm, &usual)?;
    }
    Ok(found)
}

fn missing_source(vm: &mut Vm, filespec: Value) -> Result<Error> {
    let mut pathname = completed(&mut vm.heap, filespec)?;
    if Location::readable(vm, &pathname)?.truename().is_some() {
        return Ok(file_error(vm, &pathname, "load", "it is a folder"));
    }
    pathname.extension.get_or_insert_with(|| SOURCE_EXTENSIONS[0].into());
    Ok(missing(vm, &pathname))
}

fn load_found(vm: &mut Vm, pathname: &Pathname) -> Result<()> {
    let location = Location::readable(vm, pathname)?;
    let name = shown(vm, pathname);
    load(vm, pathname, &location, name)
}

fn modules(heap: &mut Heap) -> (Value, Value) {
    let variable = heap.system_symbol("*MODULES*");
    (variable, heap.special(variable))
}

/// Case is ignored, so that `(require :tools)` knows about `(provide "tools")`.
pub fn is_provided(heap: &mut Heap, name: &str) -> bool {
    let (_, modules) = modules(heap);
    heap.elements(modules)
        .filter_map(|m| heap.text(m))
        .any(|known| known.eq_ignore_ascii_case(name))
}

fn module_file(name: &str) -> String {
    format!("{}.lisp", name.to_lowercase())
}

/// The file of the module `name` in the bundled library, if that has one.
fn bundled_module(vm: &mut Vm, name: &str) -> Option<String> {
    Some(module_file(name)).filter(|file| Bundle::of(vm).text(file).is_some())
}

fn load_module(vm: &mut Vm, module: Value, name: &str) -> Result<()> {
    if let Some(file) = bundled_module(vm, name) {
        return load_bundled(vm, &file);
    }
    let file = module_file(name);
    let file_found = find_source(vm, module)?;
    if vm.call_named(Named::RequireSystem, &[module, file_found.is_some().into()])?.is_true() {
        return Ok(());
    }
    match file_found {
        Some(pathname) => load_found(vm, &pathname),
        None => Err(Error::simple("There is no module named ~A.", &[module]).with_help(format!(
            "`require` looks in the bundled library, for {file}, and for an ASDF system; \
             `asdf:load-system` lists the folders that it searches"
        ))),
    }
}

/// The pathname of the file that `load` would read.
pub fn source_pathname(vm: &mut Vm, filespec: Value) -> Result {
    vm.heap.root(filespec);
    match find_source(vm, filespec)? {
        Some(pathname) => Ok(vm.heap.new_native(pathname)),
        None => Err(missing_source(vm, filespec)?),
    }
}

/// The keyword arguments of `load`.
#[derive(Default)]
struct LoadOptions {
    verbose: Option<Value>,
    print: Option<Value>,
    if_does_not_exist: Option<Value>,
    external_format: Option<Value>,
}

/// Does what `(load filespec)` does.
pub fn load_filespec(vm: &mut Vm, filespec: Value) -> Result {
    vm.heap.root(filespec);
    load_with(vm, filespec, LoadOptions::default())
}

fn load_with(vm: &mut Vm, filespec: Value, options: LoadOptions) -> Result {
    let LoadOptions { verbose, print, if_does_not_exist, external_format } = options;
    let format = ExternalFormat::of(&vm.heap, external_format.unwrap_or(NIL))?;
    let setting = |vm: &mut Vm, given: Option<Value>, name| {
        let variable = vm.heap.system_symbol(name);
        given.unwrap_or(vm.heap.special(variable))
    };
    let verbose = setting(vm, verbose, "*LOAD-VERBOSE*");
    let print = setting(vm, print, "*LOAD-PRINT*");
    if is_stream(&vm.heap, filespec) {
        return vm.call_named(Named::LoadStream, &[filespec, verbose, print]);
    }
    let Some(pathname) = find_source(vm, filespec)? else {
        let is_optional = if_does_not_exist == Some(NIL);
        return if is_optional { Ok(NIL) } else { Err(missing_source(vm, filespec)?) };
    };
    if print.is_true() {
        let arguments = [vm.heap.new_native(pathname), verbose, external_format.into()];
        return vm.call_named(Named::LoadPrinting, &arguments);
    }
    if verbose.is_true() {
        let name = shown(vm, &pathname);
        write_str(vm, NIL, &format!("; loading {name}\n"))?;
    }
    let (asked, location) = (designated(&vm.heap, filespec)?, Location::readable(vm, &pathname)?);
    let is_newer = location.truename().is_some_and(|it| compiled::has_compiled(vm, &it));
    vm.state::<Loading>().next_is_compiled =
        has_compiled_extension(&asked) || (asked.extension.is_none() && is_newer);
    vm.state::<Loading>().next_format = format;
    load_found(vm, &pathname).map(|()| T)
}

/// The name by which Lisp code can open a file of the bundled library.
pub fn bundled_namestring(name: &str) -> String {
    bundled_pathname(name).to_string()
}

builtins! {
    /// Evaluates each form of a file or stream. The extension may be left off, case is ignored if
    /// it has to be, and a file beside the one that is loading is found too.
    "load" (filespec &key verbose print if_does_not_exist external_format) |vm| {
        load_with(vm, filespec, LoadOptions { verbose, print, if_does_not_exist, external_format })
    }

    /// The text that `load` would read in the file `pathname`.
    "%source-text" (pathname &optional external_format) |vm| {
        let format = ExternalFormat::of(&vm.heap, external_format.into())?;
        let pathname = completed(&mut vm.heap, pathname)?;
        let location = Location::readable(vm, &pathname)?;
        let text = read_source(vm, &pathname, &location, format)?;
        vm.heap.reserve(text.len())?;
        Ok(vm.heap.new_string(&text))
    }

    /// The pathname of the file that `load` would read.
    "%find-source" (filespec) |vm| { source_pathname(vm, filespec) }

    /// Records in `*modules*` that a module is loaded, so that `require` will not load it again.
    "provide" (module_name) |heap| {
        let name = heap.designated_text(module_name)?;
        if !is_provided(heap, &name) {
            let ((variable, modules), name) = (modules(heap), heap.new_string(&name));
            heap.symbol_mut(variable).value = heap.cons(name, modules);
        }
        Ok(T)
    }

    /// Loads a module unless it has been provided: from `pathnames`, if they are given and exist, or
    /// else from the bundled library, or else from the file or the ASDF system of that name.
    "require" (module_name &optional pathnames) |vm| {
        let name = vm.heap.designated_text(module_name)?;
        if is_provided(&mut vm.heap, &name) {
            return Ok(NIL);
        }
        let files = match pathnames.unwrap_or(NIL) {
            NIL => return load_module(vm, module_name, &name).map(|()| T),
            list if list.is_cons() => vm.heap.to_vec(list)?,
            file => vec![file],
        };
        vm.heap.root_all(&files);
        // A file that the sandbox hides counts as missing.
        if let (&[file], Some(bundled)) = (&files[..], bundled_module(vm, &name))
            && !matches!(find_source(vm, file), Ok(Some(_)))
        {
            return load_bundled(vm, &bundled).map(|()| T);
        }
        files.into_iter().try_fold(T, |_, file| load_filespec(vm, file))
    }

    /// LispWorks's name for the file being loaded, or for `relative-pathname` beside that file.
    "ext:current-pathname" (&optional relative_pathname) |heap| {
        let variable = heap.system_symbol("*LOAD-TRUENAME*");
        let Some(relative) = relative_pathname else { return Ok(heap.special(variable)) };
        let folder = heap.native::<Pathname>(heap.special(variable)).map(Pathname::folder);
        let pathname = designated(heap, relative)?.merged(&folder.unwrap_or_default());
        Ok(heap.new_native(pathname))
    }

    /// The pathname of the file `name` in the read-only bundled folder.
    "rlisp:library-file" (name) |heap| {
        let pathname = bundled_pathname(&designated(heap, name)?.to_string());
        Ok(heap.new_native(pathname))
    }

    /// Whether the file being loaded is the program: the last on a command line with no -e or -i.
    "rlisp:main-file-p" () |heap| {
        let variable = heap.system_symbol(MAIN_FILE);
        Ok(heap.special(variable))
    }
}
