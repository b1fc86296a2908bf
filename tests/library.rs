//! Library code is what came from the bundle. A copy of it is the user's own, whatever it says.

pub mod common;

use std::fs;
use std::path::Path;

use common::{Folder, Run, evaluate};

/// Runs `rlisp` beside a copy of a bundled file, which gives the same with a comment added.
fn with_copy(bundle: &str, name: &str, arguments: &[&str]) -> Run {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(bundle).join(name));
    let text = text.unwrap();
    let folder = Folder::new().with("main.lisp", "(require \"search\")\n(bfs)\n");
    let [exact, commented] = ["", ";; Mine.\n"].map(|comment| {
        folder.write(name, format!("{text}{comment}"));
        folder.rlisp(arguments)
    });
    assert_eq!(exact.to_string(), commented.to_string());
    exact
}

#[test]
fn an_error_points_into_a_copy_but_not_into_the_bundle() {
    let fault = "(goal-test 1 2)";
    let copy = with_copy("lisp", "maze.lisp", &["maze.lisp", "-e", fault]);
    assert!(copy.stderr.contains("maze.lisp:"), "{copy}");
    let bundled = evaluate(&["-e", "(require \"maze\")"], fault);
    assert!(bundled.status == Some(1) && !bundled.stderr.contains("maze.lisp:"), "{bundled}");
}

#[test]
fn check_treats_a_copy_alike_with_or_without_a_comment() {
    let run = with_copy("lisp", "search.lisp", &["check", "search.lisp", "main.lisp"]);
    assert!(run.status == Some(1) && run.stderr.contains("search.lisp:"), "{run}");
    with_copy("crates/stdlib/lisp", "prelude/conses.lisp", &["check", "prelude/conses.lisp"]);
}
