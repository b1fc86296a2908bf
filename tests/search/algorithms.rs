//! The searches and their report, on our problems and on students'.

use insta::assert_snapshot;

use super::{Folder, assert_fails, output, rlisp};

const SEARCH: &str = "lisp/search.lisp";
const MAZE: &str = "lisp/maze.lisp";
const STUDENT: &str = "tests/search/student-maze.lisp";

#[test]
fn the_report_runs_in_an_empty_folder_and_the_header_quotes_it() {
    let report = output(Folder::new().rlisp(&["search.lisp"]));
    assert_snapshot!("report", report);
    let averages = &report[report.find("Averages").unwrap()..];
    let comment: String = averages.lines().map(|line| format!(";;;;   {line}\n")).collect();
    assert!(include_str!("../../lisp/maze.lisp").contains(&comment), "it should say\n{comment}");
}

#[test]
fn the_report_takes_mazes_and_the_working_folders_problem_file() {
    let folder = Folder::new()
        .with("maze.lisp", include_str!("student-maze.lisp"))
        .with("bend.lay", "5 4\n%%%%%\n%S%G%\n%   %\n%%%%%");
    assert_snapshot!(
        "student_report",
        output(folder.rlisp(&["search.lisp", "--", "bend.lay", "tiny"]))
    );
}

#[test]
fn the_report_suits_a_loader_that_keeps_every_maze_on_one_symbol() {
    let fresh = include_str!("student-maze.lisp");
    assert!(fresh.contains("(gensym)"));
    let folder =
        Folder::new().with("fresh", fresh).with("shared", fresh.replace("(gensym)", "nil"));
    for mazes in [&[][..], &["--", "tiny", "small"]] {
        let report = |file| output(folder.rlisp(&[&[file, "search.lisp"], mazes].concat()));
        assert_eq!(report("shared"), report("fresh"));
    }
}

#[test]
fn the_report_names_a_missing_maze() {
    let run = Folder::new().rlisp(&["search.lisp", "--", "lost.lay"]);
    assert_fails(&run, 1, "lost.lay does not exist.\n = help");
}

#[test]
fn the_report_says_what_to_define() {
    let run = rlisp(&["tests/search/graphs.lisp", SEARCH]);
    assert_fails(&run, 1, "Define (sample-problems)");
}

#[test]
fn loading_only_defines() {
    assert_eq!(
        output(rlisp(&["-e", "(load \"lisp/search.lisp\") (fboundp 'successors)"])),
        "T\nNIL\n"
    );
}

#[test]
fn each_algorithm() {
    for search in ["bfs", "ucs", "gbfs", "a*", "dfs", "ids", "ida*", "weighted-a*"] {
        let weight = if search == "weighted-a*" { " 3" } else { "" };
        let call = |suffix, maze| {
            format!("({search}{suffix} (load-maze-problem \"lisp/mazes/{maze}.lay\"){weight})")
        };
        let calls = [call("", "tiny"), call("", "unreachable"), call("-stats", "greedy-trap")];
        let printed = output(rlisp(&["lisp/more-search.lisp", MAZE, "-e", &calls.join(" ")]));
        assert_snapshot!(search.replace('*', "-star"), printed);
    }
}

#[test]
fn a_students_problem_may_be_loaded_before_or_after() {
    let costs = "(let ((maze (load-maze-problem \"lisp/mazes/tiny.lay\")))
                   (remove-duplicates (mapcar (lambda (s) (funcall s maze)) '(bfs ucs gbfs a*))
                                      :test #'equal))";
    for files in [&[STUDENT, SEARCH][..], &[SEARCH, STUDENT], &[SEARCH, MAZE, STUDENT]] {
        let run = rlisp(&[files, &["-e", costs]].concat());
        assert_eq!(output(run), "(((E E S S E E S S) 8.0))\n", "{files:?}");
    }
}

#[test]
fn modules_leave_a_students_own_search_alone() {
    for module in ["more-search", "draw"] {
        let program = format!("(progn (defun bfs (p) 'mine) (require \"{module}\") (bfs nil))");
        assert_eq!(output(rlisp(&["-e", &program])), "MINE\n");
    }
}

#[test]
fn every_kind_of_state_path_and_cost() {
    let printed = output(rlisp(&["lisp/more-search.lisp", "tests/search/contract.lisp"]));
    assert!(!printed.contains("DIFFERENT"), "{printed}");
    assert_snapshot!("contract", printed);
}

#[test]
fn a_star_crosses_an_open_grid_without_flooding_it() {
    let folder = Folder::new().with("open.lay", format!("60 60\nS{}{:>60}", "\n".repeat(59), "G"));
    let entered = "(getf (a*-stats (load-maze-problem \"open.lay\")) :entered)";
    assert_eq!(output(folder.rlisp(&["search.lisp", "maze.lisp", "-e", entered])), "119\n");
}

#[test]
fn a_broken_contract_is_stated() {
    let break_with = |change: &str| {
        let search = "(a* (load-maze-problem \"lisp/mazes/tiny.lay\"))";
        let bundled = "(require \"search\") (require \"maze\")";
        rlisp(&["-e", bundled, "-e", change, "-e", search])
    };
    for (change, cause) in [
        ("(fmakunbound 'successors)", "The search needs SUCCESSORS, which is not defined."),
        ("(mapc #'fmakunbound '(goal-test h f))", "needs GOAL-TEST, H and F, which are not"),
        ("(defun successors (p s) 7)", "returned 7, which is not a proper list"),
        ("(defun successors (p s) '((2 1) east 1))", "where (2 1) is not (state action cost)"),
        ("(defun successors (p s) '(((2 1) 1 east)))", "is not (state action cost)"),
        ("(defun successors (p s) '((east . 1)))", "where (EAST . 1) is not"),
        ("(defun successors (p s) '((east 2 1 1)))", "where (EAST 2 1 1) is not"),
        ("(defun successors (p s) '(((2 1) east -1)))", "which has a negative cost"),
        ("(defun make-child (n s) (car s))", "MAKE-CHILD returned (1 2), which is not"),
        ("(defun f (n g) nil)", "F returned NIL, which is not a real number"),
        ("(defun load-maze-problem (name) '(1 2))", "The problem (1 2) is not a symbol"),
    ] {
        let run = break_with(change);
        assert_fails(&run, 1, cause);
        assert_fails(&run, 1, "(successors problem state)   => ((state action cost) ...)");
    }
    assert_snapshot!(
        "broken_contract",
        break_with("(defun successors (p s) '(((2 1) east -1)))").stderr
    );
}

#[test]
fn another_files_problem_is_refused() {
    let run =
        rlisp(&[SEARCH, "lisp/puzzle.lisp", MAZE, "-e", "(bfs (make-puzzle-problem '(1 2 0 3)))"]);
    assert_fails(&run, 1, "is not a maze problem");
}

#[test]
fn examples() {
    for name in ["missionaries", "moving-ai", "pacman", "road-map", "sokoban", "water-jugs"] {
        let file = format!("examples/{name}.lisp");
        let (alone, report) = (output(rlisp(&[&file])), output(rlisp(&[&file, SEARCH])));
        assert_snapshot!(name, format!("{alone}\n{report}"));
    }
}
