//! `:break` and `:unbreak`, which work at the REPL and at a stop. Each gives the text to show.

use std::path::{Path, PathBuf};

use super::breakpoints::{all_breakpoints, breakpoints_of};
use super::{Breakpoint, clear_breakpoints, set_breakpoints, stopping_line};
use runtime::system::Folder;
use runtime::vm::Vm;
use stdlib::files;

/// `:break FILE:LINE [FORM]` sets a breakpoint, and `:break` lists them.
pub(crate) fn add(vm: &mut Vm, argument: &str) -> String {
    if argument.is_empty() {
        return list(vm);
    }
    let Some((file, line, condition)) = parse(argument) else {
        return "Give a file and a line, as in :break maze.lisp:12\n".into();
    };
    let file = &located(vm, file);
    let text = match vm.settings.system.read(file, usize::MAX) {
        Ok(bytes) => files::decode(&bytes),
        Err(error) => {
            return format!("Cannot read {}: {}.\n", file.display(), files::cause(&error));
        }
    };
    let Some(line) = stopping_line(&text, line) else {
        return format!("{} has no code on or after line {line}.\n", file.display());
    };
    let mut breakpoints = breakpoints_of(vm, file);
    breakpoints.retain(|other| other.line != line);
    let condition = (!condition.is_empty()).then(|| condition.into());
    breakpoints.push(Breakpoint { line, condition });
    set_breakpoints(vm, file, breakpoints);
    list(vm)
}

/// `:unbreak FILE:LINE` removes a breakpoint, and `:unbreak` removes them all.
pub(crate) fn remove(vm: &mut Vm, argument: &str) -> String {
    if argument.is_empty() {
        clear_breakpoints(vm);
    } else if let Some((file, line, "")) = parse(argument) {
        let file = &located(vm, file);
        let mut breakpoints = breakpoints_of(vm, file);
        breakpoints.retain(|other| other.line != line);
        set_breakpoints(vm, file, breakpoints);
    } else {
        return "Give a file and a line, as in :unbreak maze.lisp:12\n".into();
    }
    list(vm)
}

/// The file, the line, and what follows. A file's name may have spaces and colons in it.
fn parse(argument: &str) -> Option<(&Path, usize, &str)> {
    argument.match_indices(':').find_map(|(colon, _)| {
        let rest = &argument[colon + 1..];
        let (line, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        Some((Path::new(argument[..colon].trim_matches('"')), line.parse().ok()?, rest.trim()))
    })
}

/// `file` if there is one of that name, and otherwise a loaded file whose path ends in it.
fn located(vm: &Vm, file: &Path) -> PathBuf {
    let loaded = vm.heap.sources().filter(|it| !it.is_library).map(|it| Path::new(&it.name));
    let mut candidates = [file].into_iter().chain(loaded.filter(|path| path.ends_with(file)));
    candidates.find(|path| vm.settings.system.inspect(path).is_ok()).unwrap_or(file).into()
}

fn list(vm: &mut Vm) -> String {
    let system = &vm.settings.system;
    let here = system.folder(Folder::Working).and_then(|it| system.inspect(&it).ok()?.real_path);
    let mut all = all_breakpoints(vm);
    if all.is_empty() {
        return "There are no breakpoints.\n".into();
    }
    all.sort_by(|a, b| (&a.0, a.1.line).cmp(&(&b.0, b.1.line)));
    let describe = |(file, Breakpoint { line, condition }): (PathBuf, Breakpoint)| {
        let short = here.as_ref().and_then(|here| file.strip_prefix(here).ok());
        let condition = condition.map(|form| format!(" if {form}")).unwrap_or_default();
        format!("Breakpoint at {}:{line}{condition}\n", short.unwrap_or(&file).display())
    };
    all.into_iter().map(describe).collect()
}
