//! Copies of the library in a user's folder: today's, and those of release 0.1.

use std::fs;

use super::{Folder, PROJECT, assert_fails, output, rlisp};

const TODAY: &str = "lisp";
const RELEASED: &str = "tests/search/release-0.1";

/// A folder with each `(source, name)` copied from that folder of the project.
fn copies(files: &[(&str, &str)]) -> Folder {
    files.iter().fold(Folder::new(), |folder, (source, name)| {
        folder.with(name, fs::read(format!("{PROJECT}/{source}/{name}")).unwrap())
    })
}

#[test]
fn a_lone_copy_of_either_file_runs() {
    let report = output(Folder::new().rlisp(&["search.lisp"]));
    for source in [TODAY, RELEASED] {
        for name in ["search.lisp", "maze.lisp"] {
            let folder = copies(&[(source, name)]);
            assert_eq!(output(folder.rlisp(&["--sandbox", "search.lisp"])), report, "{source}");
            assert_eq!(folder.rlisp(&["check", "--no-globals", name]).to_string(), "status 0\n");
        }
    }
}

#[test]
fn every_mixture_of_old_and_new_gives_the_released_answers() {
    let answers = |[search, more, maze]: [&str; 3]| {
        let [search, more, maze] = [(search, "search"), (more, "more-search"), (maze, "maze")]
            .map(|(source, name)| format!("{source}/{name}.lisp"));
        let others =
            "(loop with maze = (second (assoc \"greedy-trap\" (sample-problems) :test #'equal))
                            for search in '(dfs-stats ids-stats ida*-stats)
                            collect (funcall search maze) into results
                            finally (return (cons (weighted-a*-stats maze 2) results)))";
        output(rlisp(&[&search, &more, &maze, "tests/search/bundled-mazes.lisp", "-e", others]))
    };
    let released = answers([RELEASED; 3]);
    assert_eq!(released.matches(":MAINTAINED").count(), 8 * 4 + 4);
    for mixture in 1..8 {
        let sources = [1, 2, 4].map(|bit| if mixture & bit == 0 { RELEASED } else { TODAY });
        assert_eq!(answers(sources), released, "{sources:?}");
    }
}

#[test]
fn one_version_may_be_loaded_over_the_other() {
    let contract = |sources: &[&str]| {
        let files = sources.iter().map(|source| format!("{source}/search.lisp"));
        let rest = [format!("{RELEASED}/more-search.lisp"), "tests/search/contract.lisp".into()];
        let files: Vec<_> = files.chain(rest).collect();
        output(rlisp(&files.iter().map(String::as_str).collect::<Vec<_>>()))
    };
    for sources in [&[][..], &[RELEASED, TODAY], &[TODAY, RELEASED]] {
        assert_eq!(contract(sources), contract(&[RELEASED]), "{sources:?}");
    }
}

#[test]
fn a_copy_is_drawn_with_its_own_counts() {
    let solve = ["solve", "tiny.lay", "--json", "-a", "bfs"];
    let bundled = output(Folder::new().rlisp(&solve));
    assert!(bundled.contains("\"maintained\":17"), "{bundled}");
    let checked = bundled.replace('}', ",\"bundled\":[],\"findings\":[]}");
    for source in [TODAY, RELEASED] {
        let folder = copies(&[(source, "maze.lisp"), (source, "search.lisp")]);
        let loads = ["--load", "maze.lisp", "--load", "search.lisp"];
        assert_eq!(output(folder.rlisp(&[&solve[..], &loads].concat())), checked, "{source}");
    }
}

#[test]
fn the_released_starter_runs_with_either_search() {
    let starter = format!("{RELEASED}/starter");
    let files = [(&*starter, "maze.lisp"), (&*starter, "first.lay"), (RELEASED, "search.lisp")];
    for folder in [copies(&files[..2]), copies(&files)] {
        assert!(output(folder.rlisp(&["maze.lisp"])).ends_with(" 20)\n"));
        assert!(output(folder.rlisp(&["search.lisp"])).ends_with("7 of 7\n"));
    }
}

#[test]
fn a_support_file_beside_a_copy_replaces_the_bundled_one() {
    let reader = "(defun rlisp/maze::read-maze (name) (error \"my own reader\"))";
    let folder = Folder::new()
        .with("mine/maze.lisp", include_str!("../../lisp/maze.lisp"))
        .with("mine/support/maze-reader.lisp", reader);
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
    let (elsewhere, folder) = (copies(&[(TODAY, "search.lisp")]), Folder::new());
    let [copy, link] = [&elsewhere, &folder].map(|folder| folder.path().join("search.lisp"));
    std::os::unix::fs::symlink(copy, link).unwrap();
    assert!(output(folder.rlisp(&["--sandbox", "search.lisp"])).ends_with("7 of 7\n"));
}
