//! Copies of the library in a user's folder.

use std::fs;

use super::{Folder, PROJECT, assert_fails, output, rlisp};

/// A folder with a copy of each of these bundled files.
fn copies(names: &[&str]) -> Folder {
    names.iter().fold(Folder::new(), |folder, name| {
        folder.with(name, fs::read(format!("{PROJECT}/lisp/{name}")).unwrap())
    })
}

#[test]
fn a_lone_copy_of_either_file_runs() {
    let report = output(Folder::new().rlisp(&["search.lisp"]));
    for name in ["search.lisp", "maze.lisp"] {
        let folder = copies(&[name]);
        assert_eq!(output(folder.rlisp(&["--sandbox", "search.lisp"])), report);
        assert_eq!(folder.rlisp(&["check", "--no-globals", name]).to_string(), "status 0\n");
        let program = format!("(progn (load (compile-file {name:?})) (values))");
        assert_eq!(folder.rlisp(&["-e", &program]).to_string(), "status 0\n");
    }
}

#[test]
fn a_copy_is_drawn_with_its_own_counts() {
    let solve = ["solve", "tiny.lay", "--json", "-a", "bfs"];
    let bundled = output(Folder::new().rlisp(&solve));
    assert!(bundled.contains("\"maintained\":17"), "{bundled}");
    let checked = bundled.replace('}', ",\"bundled\":[],\"findings\":[]}");
    let folder = copies(&["maze.lisp", "search.lisp"]);
    let loads = ["--load", "maze.lisp", "--load", "search.lisp"];
    assert_eq!(output(folder.rlisp(&[&solve[..], &loads].concat())), checked);
}

#[test]
fn a_support_file_beside_a_copy_replaces_the_bundled_one() {
    let folder = Folder::new()
        .with("mine/maze.lisp", include_str!("../../lisp/maze.lisp"))
        .with("mine/support/maze-kit.lisp", "(error \"my own reader\")");
    assert_fails(&folder.rlisp(&["mine/maze.lisp", "search.lisp"]), 1, "my own reader");
}

#[test]
fn the_files_load_with_read_eval_off() {
    let program = "(let ((*read-eval* nil)) (require \"search\") (require \"maze\") (g '(a b 7)))";
    assert_eq!(output(rlisp(&["-e", program])), "7\n");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_copy_runs_in_the_sandbox() {
    let (elsewhere, folder) = (copies(&["search.lisp"]), Folder::new());
    let [copy, link] = [&elsewhere, &folder].map(|folder| folder.path().join("search.lisp"));
    std::os::unix::fs::symlink(copy, link).unwrap();
    assert!(output(folder.rlisp(&["--sandbox", "search.lisp"])).ends_with("7 of 7\n"));
}
