//! Finding out which files exist.

use std::collections::{BTreeMap, BTreeSet};

use super::location::{Location, file_error, look_for, missing};
use super::names::completed;
use super::pathname::{Pathname, is_wild, text_matches};
use crate::environment::UNIX_EPOCH_AS_UNIVERSAL_TIME;
use runtime::builtins;
use runtime::value::{NIL, Result, Value};
use runtime::vm::Vm;

fn probe(vm: &mut Vm, pathname: &Pathname) -> Result<Option<Pathname>> {
    if pathname.is_plainly_wild() {
        let error = file_error(vm, pathname, "look for", "its name has a wildcard");
        return Err(error.with_help("`directory` lists the files that fit a pattern"));
    }
    look_for(vm, pathname)
}

fn truename(vm: &mut Vm, designator: Value) -> Result<Pathname> {
    let pathname = completed(&mut vm.heap, designator)?;
    probe(vm, &pathname)?.ok_or_else(|| missing(vm, &pathname))
}

/// The truename of an entry of `folder`, unless the sandbox hides it.
fn entry(vm: &mut Vm, folder: &Pathname, name: &str) -> Option<Pathname> {
    Location::readable(vm, &Pathname::parse(&format!("{folder}{name}"))).ok()?.truename()
}

/// The folders that fit the directory of `pattern`.
fn matching_folders(vm: &mut Vm, pattern: &Pathname) -> Result<Vec<Pathname>> {
    let is_absolute = pattern.directory.as_ref().is_some_and(|directory| directory.is_absolute);
    let leaves_root = is_absolute && pattern.folders().first().is_some_and(|top| top == "..");
    if leaves_root || pattern.folders().windows(2).any(|pair| pair == ["**", ".."]) {
        return Err(file_error(vm, pattern, "list", "`..` cannot follow the root or `**`"));
    }
    let mut start = pattern.folder();
    let fixed = pattern.folders().iter().take_while(|folder| !is_wild(folder)).count();
    start.directory.iter_mut().for_each(|directory| directory.folders.truncate(fixed));
    let start = Location::readable(vm, &start)?.truename();
    let mut pending: Vec<_> = start.into_iter().map(|start| (start, fixed)).collect();
    // Links can lead back to a folder that has been seen.
    let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
    while let Some((folder, depth)) = pending.pop() {
        vm.heap.poll()?;
        if folder.name.is_some() || !seen.insert((folder.to_string(), depth)) {
            continue;
        }
        let Some(wanted) = pattern.folders().get(depth) else {
            found.push(folder);
            continue;
        };
        let is_any_depth = wanted == "**";
        for name in Location::readable(vm, &folder)?.entries() {
            if text_matches(&name, wanted) {
                let next_depth = if is_any_depth { depth } else { depth + 1 };
                pending.extend(entry(vm, &folder, &name).map(|inner| (inner, next_depth)));
            }
        }
        pending.extend(is_any_depth.then_some((folder, depth + 1)));
    }
    Ok(found)
}

fn matching_files(vm: &mut Vm, pattern: &Pathname, resolves_links: bool) -> Result<Vec<Pathname>> {
    let folders = matching_folders(vm, pattern)?;
    if pattern.name.is_none() && pattern.extension.is_none() {
        return Ok(folders);
    }
    let (mut found, wanted) = (Vec::new(), pattern.file());
    for folder in folders {
        for name in Location::readable(vm, &folder)?.entries() {
            let file = Pathname::parse(&name);
            if file.matches(&wanted) && (wanted.extension.is_some() || file.extension.is_none()) {
                let as_listed = |real: Pathname| {
                    let slash = if real.name.is_none() { "/" } else { "" };
                    Pathname::parse(&format!("{folder}{name}{slash}"))
                };
                let real = entry(vm, &folder, &name);
                found.extend(if resolves_links { real } else { real.map(as_listed) });
            }
        }
    }
    Ok(found)
}

pub fn truename_of(vm: &mut Vm, filespec: Value) -> Result {
    vm.heap.root(filespec);
    let truename = truename(vm, filespec)?;
    Ok(vm.heap.new_native(truename))
}

builtins! {
    /// The truename of the file or folder `pathspec`, or NIL if there is none.
    "probe-file" (pathspec) |vm| {
        let pathname = completed(&mut vm.heap, pathspec)?;
        Ok(probe(vm, &pathname)?.map(|truename| vm.heap.new_native(truename)).into())
    }

    /// The full name of the existing file `filespec`, with links resolved.
    "truename" (filespec) |vm| { truename_of(vm, filespec) }

    /// The truenames of the files that fit the pattern `pathspec`, such as "data/*.txt", in order.
    /// If `resolve-symlinks` is NIL, a link that fits the file's part of it keeps its own name.
    "directory" (pathspec &key resolve_symlinks) |vm| {
        let pattern = completed(&mut vm.heap, pathspec)?;
        let found = matching_files(vm, &pattern, resolve_symlinks != Some(NIL))?;
        let found = found.into_iter().map(|file| (file.to_string(), file));
        let sorted = found.collect::<BTreeMap<_, _>>().into_values();
        let files: Vec<_> = sorted.map(|file| vm.heap.new_native(file)).collect();
        Ok(vm.heap.list(&files))
    }

    /// The universal time at which a file was last written, or NIL if that is not known.
    "file-write-date" (pathspec) |vm| {
        let truename = truename(vm, pathspec)?;
        let Location::Disk(system, path) = Location::readable(vm, &truename)? else {
            return Ok(NIL);
        };
        let age = system.inspect(&path).ok().and_then(|file| file.written);
        Ok(age.map(|age| vm.heap.integer(age.as_secs() as i64 + UNIX_EPOCH_AS_UNIVERSAL_TIME)).into())
    }

    /// NIL, for any file that exists: rlisp does not know who wrote it.
    "file-author" (pathspec) |vm| { truename(vm, pathspec).map(|_| NIL) }
}
