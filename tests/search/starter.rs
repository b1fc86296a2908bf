//! `rlisp new`.

use super::{Folder, assert_fails, output};

#[test]
fn the_starter_runs_as_its_message_says() {
    let folder = Folder::new();
    let message = output(folder.rlisp(&["new", "."]));
    let commands = message.lines().filter_map(|line| line.strip_prefix("  rlisp "));
    let outputs: Vec<_> = commands
        .map(|line| line.split("  ").next().unwrap().split(' ').collect::<Vec<_>>())
        .map(|arguments| output(folder.rlisp(&arguments)))
        .collect();
    assert!(outputs[0].ends_with(" 20)\n"), "{}", outputs[0]);
    assert!(outputs[1].contains("a* (bundled)        20"), "{}", outputs[1]);
    assert!(outputs[2].ends_with("7 of 7\n"), "{}", outputs[2]);
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::new().with("first.lay", "mine");
    assert_fails(&folder.rlisp(&["new", "."]), 2, "first.lay already exists");
    assert_fails(&folder.rlisp(&["new", "first.lay"]), 2, "is a file, not a folder");
    assert_eq!(folder.read("first.lay"), "mine");
    assert!(!folder.path().join("maze.lisp").exists());

    output(folder.rlisp(&["new", "a/b"]));
    assert!(folder.read("a/b/maze.lisp").contains(";;;; Name:"));
}

#[test]
fn the_blank_starter_fails_its_tests_until_it_is_filled_in() {
    let folder = Folder::new();
    assert!(output(folder.rlisp(&["new", "--blank", "p2"])).contains("rlisp test tests.lisp"));
    output(folder.rlisp(&["check", "p2/maze.lisp", "p2/search.lisp", "p2/my-tests.lisp"]));
    let blank = folder.rlisp(&["test", "p2/my-tests.lisp"]);
    assert!(blank.status == Some(1) && blank.stdout.ends_with("0 of 7 tests passed.\n"), "{blank}");
    assert!(blank.stdout.contains("LOAD-MAZE-PROBLEM is not written yet."), "{blank}");

    folder.write("p2/maze.lisp", include_str!("../grade/lists/maze.lisp"));
    folder.write("p2/search.lisp", include_str!("../grade/lists/search.lisp"));
    assert!(
        output(folder.rlisp(&["test", "p2/my-tests.lisp"])).ends_with("7 of 7 tests passed.\n")
    );
    let marked = output(folder.rlisp(&["test", "p2/tests.lisp", "--timeout=200"]));
    assert!(marked.ends_with("27 of 27 tests passed, for 7 of 7 points.\n"), "{marked}");
}
