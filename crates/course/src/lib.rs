//! All that belongs to the course. The priority queue, the dog maze and the sliding puzzle are
//! plain Rust that knows no Lisp, and `bindings` gives them to Lisp.

#![forbid(unsafe_code)]

mod bindings;
mod dog_maze;
pub mod grade;
pub mod puzzle;
mod queue;
pub mod solve;

use rust_embed::Embed;

use runtime::vm::{Settings, Vm};
use stdlib::bundle::{Bundle, Folder};
use stdlib::{files, standard_vm};
use tools::Reporter;

/// What a student reads: the searches, the problems and the starters.
#[derive(Embed)]
#[folder = "../../lisp"]
struct Library;

/// The marker, the drawing and the reports.
#[derive(Embed)]
#[folder = "lisp"]
struct Machinery;

/// All that a program finds with `require` and `rlisp:library-file`.
pub const BUNDLE: Bundle =
    Bundle(&[Folder::LANGUAGE, Folder::of::<Library>(), Folder::of::<Machinery>()]);

/// The searches that the assignment asks for.
const FOUR_SEARCHES: [&str; 4] = ["bfs", "ucs", "gbfs", "a*"];

/// An interpreter as students get it: the language, the course's library and advice on errors.
pub fn new_vm(settings: Settings) -> Vm {
    let mut vm = standard_vm(settings);
    *vm.state() = BUNDLE;
    bindings::install(&mut vm);
    grade::suite::install(&mut vm);
    tools::install(&mut vm);
    vm.state::<Reporter>().where_to_find = where_to_find;
    vm.state::<tools::check::Rules>().0 = Some(grade::rule::findings);
    vm
}

/// A program that is being tested is not told where a solution is.
pub fn give_no_solutions(vm: &mut Vm) {
    vm.state::<Reporter>().where_to_find = |_| None;
    files::hide_bundled_programs(vm);
}

fn where_to_find(function: &str) -> Option<String> {
    let help = "load your search.lisp first, or the bundled one with `(require \"search\")`";
    FOUR_SEARCHES.contains(&function.trim_end_matches("-stats")).then(|| help.into())
}
