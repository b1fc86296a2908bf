//! The picture of a search that has stopped in the debugger.
//!
//! `lisp/draw/entered.lisp` notes the states that it has entered, and `lisp/draw/unfinished.lisp`
//! draws them. A picture is a help and no more, so a failure here gives none and is not reported.

use serde::Serialize;

use super::library::{Draw, call, draw, find_function};
use runtime::value::{NIL, Package, Result, T, Value};
use runtime::vm::Vm;
use stdlib::files;
use tools::take_report;

const DRAWING_PACKAGE: &str = "RLISP/DRAW";
const WATCHING_PACKAGE: &str = "RLISP/ENTERED";

#[derive(Serialize)]
pub struct Picture {
    /// The JSON of a replay.
    replay: String,
    /// The cell of the node in hand.
    cell: Option<i64>,
}

pub fn has_successors(vm: &mut Vm) -> bool {
    find_function(vm, "successors").is_some()
}

fn call_watcher(vm: &mut Vm, name: &str, arguments: &[Value]) -> Result {
    if vm.heap.find_package(WATCHING_PACKAGE).is_none() {
        files::load_bundled(vm, "draw/entered.lisp")?;
    }
    call(vm, vm.heap.find_package(WATCHING_PACKAGE).unwrap_or(Package::USER), name, arguments)
}

/// Notes the calls of `successors` in a program that `solve` does not run. Call it between inputs.
pub fn start_watching(vm: &mut Vm) {
    _ = vm.toplevel(|vm| call_watcher(vm, "START-WATCHING", &[]));
}

pub fn stop_watching(vm: &mut Vm) {
    _ = vm.toplevel(|vm| call_watcher(vm, "STOP-WATCHING", &[]));
}

/// The maze in the file of the problem that is being solved. It is rooted meanwhile.
#[derive(Default)]
struct Grid(Option<Value>);

pub(super) fn keep_grid(vm: &mut Vm, grid: Value) {
    vm.state::<Grid>().0 = Some(grid);
}

fn symbol_in(vm: &Vm, package: &str, name: &str) -> Option<Value> {
    Some(vm.heap.find_symbol(vm.heap.find_package(package)?, name)?.0)
}

fn run_in_progress(vm: &Vm) -> Option<Value> {
    vm.heap.special(symbol_in(vm, DRAWING_PACKAGE, "*RUN*")?).non_nil()
}

/// How many nodes have been entered, if a search that `solve` runs has begun and not ended.
pub fn entered(vm: &mut Vm) -> Option<i64> {
    let run = run_in_progress(vm)?;
    draw(vm, Draw::RunEntered, &[run]).ok()?.as_fixnum()
}

/// Runs `body`, whose calls of `successors` do not count as the stopped search's.
pub fn unwatched<V>(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result<V>) -> Result<V> {
    let run = symbol_in(vm, DRAWING_PACKAGE, "*RUN*").map(|variable| (variable, NIL));
    let stopped = symbol_in(vm, WATCHING_PACKAGE, "*STOPPED*").map(|variable| (variable, T));
    vm.with_bindings(&run.into_iter().chain(stopped).collect::<Vec<_>>(), body)
}

/// The maze that is being searched, if there is one. `values` are those of the variables of the
/// stopped frames, the innermost frame's first.
pub fn picture(vm: &mut Vm, values: &[Value]) -> Option<Picture> {
    let run = run_in_progress(vm);
    if run.is_none() && vm.heap.find_package(WATCHING_PACKAGE).is_none() {
        return None;
    }
    let arguments = [vm.heap.list(values), run.into(), vm.state::<Grid>().0.into()];
    vm.heap.root_all(&arguments);
    let found = vm.isolated(|vm| unwatched(vm, |vm| call_watcher(vm, "PICTURE", &arguments)));
    let Ok(found) = found else {
        take_report(vm);
        return None;
    };
    let (replay, cell) = vm.heap.uncons(found)?;
    Some(Picture { replay: vm.heap.text(replay)?, cell: cell.as_fixnum() })
}
