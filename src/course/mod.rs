//! All that belongs to the course. The priority queue, the dog maze and the sliding puzzle are
//! plain Rust that knows no Lisp, and `bindings` gives them to Lisp.

mod bindings;
pub(crate) mod dog_maze;
pub(crate) mod grade;
pub(crate) mod puzzle;
pub(crate) mod queue;
pub(crate) mod solve;

use crate::builtins::{files, standard_vm};
use crate::tools::{self, Reporter};
use crate::vm::{Settings, Vm};

/// The searches that the assignment asks for.
const FOUR_SEARCHES: [&str; 4] = ["bfs", "ucs", "gbfs", "a*"];

/// An interpreter as students get it: the language, the course's library and advice on errors.
pub(crate) fn new_vm(settings: Settings) -> Vm {
    let mut vm = standard_vm(settings);
    bindings::install(&mut vm);
    grade::suite::install(&mut vm);
    tools::install(&mut vm);
    vm.state::<Reporter>().where_to_find = where_to_find;
    vm
}

/// A program that is being tested is not told where a solution is.
pub(crate) fn give_no_solutions(vm: &mut Vm) {
    vm.state::<Reporter>().where_to_find = |_| None;
    files::hide_bundled_programs(vm);
}

fn where_to_find(function: &str) -> Option<String> {
    let help = "load your search.lisp first, or the bundled one with `(require \"search\")`";
    FOUR_SEARCHES.contains(&function.trim_end_matches("-stats")).then(|| help.into())
}
