//! `rlisp solve` as a debugger: what it says of a student's own code, and that it says no more.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Folder, PROJECT, assert_fails, output, rlisp};
use crate::common::Run;

const STYLES: [&str; 5] = ["clisp", "lists", "objects", "structures", "tables"];
const ROOM: &str = "8 6\n%%%%%%%%\n%S     %\n%      %\n%      %\n%     G%\n%%%%%%%%\n";
const DOG: &str = "[0100 1001]\n[0110 0001]";
const HOOK: &str = "7 5\n%%%%%%%\n%S %G %\n%  %% %\n%     %\n%%%%%%%\n";

/// The correct project in `style`, with each text replaced where it first stands.
fn project(style: &str, slips: &[(&str, &str)]) -> Folder {
    let read = |name| std::fs::read_to_string(format!("{PROJECT}/tests/grade/{style}/{name}"));
    let mut texts = ["maze.lisp", "search.lisp"].map(|name| read(name).unwrap());
    for (right, wrong) in slips {
        let text = texts.iter_mut().find(|text| text.contains(right)).expect(right);
        *text = text.replacen(right, wrong, 1);
    }
    let folder = Folder::new().with("maze.lisp", &texts[0]).with("search.lisp", &texts[1]);
    folder.with("room.lay", ROOM).with("hook.lay", HOOK)
}

fn solve(folder: &Folder, arguments: &str) -> Run {
    let is_for_clisp = folder.read("maze.lisp").contains("Environment: clisp");
    let files = match is_for_clisp {
        true => "--dialect clisp --load search.lisp --load maze.lisp",
        false => "--load maze.lisp --load search.lisp",
    };
    let line = format!("solve {arguments} {files}");
    folder.rlisp(&line.split_whitespace().collect::<Vec<_>>())
}

fn objects(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn codes(run: &Run) -> Vec<String> {
    assert!(!run.stdout.is_empty(), "{run}");
    let findings = objects(run)[0]["findings"].as_array().unwrap().clone();
    findings.iter().map(|finding| finding["code"].as_str().unwrap().into()).collect()
}

/// A style, the arguments, a slip as the right text and the wrong, and the codes it should get.
type Case<'a> = (&'a str, &'a str, (&'a str, &'a str), &'a [&'a str]);

/// Each slip must get just the findings `expected`. Returns what a person is shown.
fn remarks(cases: &[Case]) -> String {
    let each = cases.iter().map(|&(style, arguments, slip, expected)| {
        let folder = project(style, &[slip]);
        let json = solve(&folder, &format!("{arguments} --json"));
        assert_eq!(codes(&json), expected, "{slip:?}\n{json}");
        let text = format!("\n{}", solve(&folder, arguments).stdout);
        let table = text.find("\nsearch ").unwrap();
        format!("== {style}, {arguments}: {:?}{}", slip.1, &text[table..])
    });
    each.collect::<Vec<_>>().join("\n")
}

#[test]
fn wrong_answers_are_found() {
    let inside = "(not (and (< 0 x 6) (< 0 y 4)))";
    let lists_wall = ("(char= (aref (get problem 'maze) y x) #\\%)", inside);
    let tables_wall = ("(char/= (aref grid row col) #\\%)", "t");
    let objects_wall = ("(char= (char (cells problem) next) #\\%)", "(not (< 7 next 27))");
    let stack = ("(append frontier (list node))", "(cons node frontier)");
    let last_step = ("(+ (third node) cost)", "cost");
    let eq = ("(equal state (get", "(eq state (get");
    assert_snapshot!(remarks(&[
        ("lists", "hook.lay -a bfs", lists_wall, &["wall"]),
        ("tables", "hook.lay -a ucs", tables_wall, &["wall"]),
        ("objects", "hook.lay -a bfs", objects_wall, &["wall"]),
        ("structures", "hook.lay -a bfs", last_step, &["cost"]),
        ("clisp", "hook.lay -a a*", ("'start-state) nil 0)", "'start-state) nil 1)"), &["cost"]),
        ("lists", "room.lay -a bfs", stack, &["not-optimal"]),
        ("lists", "hook.lay -a a*", ("(reverse (second node))", "(second node)"), &["reversed"]),
        (
            "tables",
            "hook.lay",
            ("(list (second node)", "(list (rest (second node))"),
            &["illegal-path"]
        ),
        ("lists", "hook.lay -a bfs", eq, &["no-path"]),
        ("objects", "hook.lay -a bfs", ("(null frontier)", "(null (cddr frontier))"), &["no-path"]),
    ]));
}

#[test]
fn states_that_are_entered_again_and_again_are_named() {
    let only_when_queued = ("(unless (gethash (first node) explored)", "(progn");
    assert_snapshot!(remarks(&[
        ("tables", "room.lay -a bfs", only_when_queued, &["repeats"]),
        ("lists", "hook.lay -a a*", (" explored :test #'equal)", " explored)"), &["repeats"]),
    ]));
}

#[test]
fn a_depth_first_bfs_is_found_even_when_its_path_is_shortest() {
    let stack = ("(append frontier (list node))", "(cons node frontier)");
    let own = "(defun bfs (problem)
                 (do ((stack (list (list (get problem 'start-state) '() 0))) (seen '()))
                     ((goal-test problem (caar stack)) (list (reverse (cadar stack)) (caddar stack)))
                   (let* ((node (pop stack)) (moves (successors problem (first node))))
                     (push (first node) seen)
                     (dolist (way '(north west east south))
                       (let ((move (find way moves :key #'second)))
                         (when (and move (not (member (first move) seen :test #'equal)))
                           (push (make-child node move) stack)))))))";
    let folder = Folder::new().with("own", own);
    let medium = folder.rlisp(&["solve", "medium", "-a", "bfs", "--load", "own", "--json"]);
    assert_eq!(codes(&medium), ["order"], "{medium}");
    assert_snapshot!(remarks(&[("lists", "hook.lay -a bfs", stack, &["order"])]));
}

#[test]
fn a_change_to_an_argument_is_named_and_nothing_else_is_blamed() {
    let changes = [
        "(defun make-child (node move)
           (list (first move) (push (second move) (second node)) (+ (third node) (third move))))",
        "(let ((sound #'successors))
           (defun successors (problem state)
             (setf (aref (get problem 'maze) (second state) (first state)) #\\%)
             (funcall sound problem state)))",
        "(defstruct cell xy)
         (defun load-maze-problem (file) (setf (get 'p 'start-state) (make-cell :xy (vector 0))) 'p)
         (defun goal-test (problem state) (= (aref (cell-xy state) 0) 3))
         (defun h (node goal) 0)
         (defun successors (problem state)
           (let ((next (copy-cell state)))
             (incf (aref (cell-xy next) 0))
             (list (list next 'east 1))))",
    ];
    let messages = changes.map(|change| {
        let folder = Folder::new().with("own", change);
        let run = folder.rlisp(&["solve", "tiny", "-a", "bfs", "--load", "own", "--json"]);
        assert_eq!(codes(&run), ["changed-argument"], "{run}");
        objects(&run)[0]["findings"][0]["message"].as_str().unwrap().to_string()
    });
    assert_snapshot!(messages.join("\n\n"));
}

#[test]
fn a_change_is_named_even_if_the_search_then_fails() {
    let own =
        "(defun successors (problem state) (setf (first state) nil) (list (list state 'up 1)))";
    let run = Folder::new().with("own", own).rlisp(&["solve", "tiny", "--load", "own"]);
    assert_fails(&run, 1, "note: successors changed the state that it was given");
}

#[test]
fn a_maze_that_is_kept_in_another_way_is_drawn_from_its_file() {
    let usual = output(solve(&project("lists", &[]), "hook.lay -a bfs"));
    assert!(usual.contains("%S"), "{usual}");
    let folder = project("lists", &[]);
    for name in ["maze.lisp", "search.lisp"] {
        let renamed =
            folder.read(name).replace("'maze)", "'grid)").replace("'start-state", "'start");
        assert_ne!(renamed, folder.read(name));
        folder.write(name, renamed);
    }
    assert_eq!(output(solve(&folder, "hook.lay -a bfs")), usual);
}

#[test]
fn an_endless_search_is_remarked_on_while_it_runs() {
    let stuck = "(defun bfs (problem) (loop repeat 500 do (successors problem '(1 1))) (car 1))";
    let run = Folder::new().with("s", stuck).rlisp(&["solve", "tiny", "-a", "bfs", "--load", "s"]);
    assert_fails(&run, 1, "note: bfs has entered (1 1) 200 times, and may never end.");
}

#[test]
fn a_faulty_heuristic_is_shown_at_a_state() {
    let patchy =
        ("(defun h (node goal)\n  (+", "(defun h (node goal)\n  (* (mod (caar node) 2) 1/4");
    assert_snapshot!(remarks(&[
        ("structures", "room.lay", ("(sqrt (+", "(identity (+"), &["inadmissible"]),
        ("objects", "hook.lay", ("(max (abs", "(+ 1 (abs"), &["inadmissible"]),
        ("lists", "room.lay", patchy, &["inconsistent"]),
    ]));
}

#[test]
fn the_heuristic_of_a_board_or_a_dog_maze_is_checked_too() {
    let folder = Folder::new().with("dog", DOG);
    let folder = folder.with("h", "(defun h (node goal) 9)");
    for input in ["dog", "1 2 3 4 5 6 0 7 8"] {
        let run = folder.rlisp(&["solve", input, "--load", "h", "--json"]);
        assert_eq!(codes(&run), ["inadmissible"], "{run}");
    }
}

#[test]
fn a_whole_homework_can_be_tried_on_another_problem() {
    let folder = project("lists", &[]).with("dog", DOG);
    for input in ["dog", "1 2 3 4 5 6 0 7 8"] {
        let ours = folder.rlisp(&["solve", input, "--json"]);
        let run =
            folder.rlisp(&["solve", input, "--load=maze.lisp", "--load=search.lisp", "--json"]);
        assert_eq!(objects(&run)[0]["cost"], objects(&ours)[0]["cost"], "{run}");
        assert!(codes(&run).is_empty(), "{run}");
        assert!(run.stderr.contains("successors, goal-test, h and f are not used"), "{run}");
    }
}

#[test]
fn the_librarys_functions_are_never_shown_as_the_students() {
    let misnamed =
        project("lists", &[("(defun a* ", "(defun astar "), ("(reverse (s", "(progn (s")]);
    let no_g = project("lists", &[("(defun g ", "(defun path-cost ")]);
    let runs = [(&misnamed, "hook.lay"), (&misnamed, "hook.lay -a astar"), (&no_g, "hook.lay")];
    assert_snapshot!(runs.map(|(folder, line)| output(solve(folder, line))).join("\n====\n"));
    let bundled = |folder, line| objects(&solve(folder, line))[0]["bundled"].clone();
    assert_eq!(bundled(&misnamed, "hook.lay --json"), json!(["a*"]));
    assert_eq!(bundled(&no_g, "hook.lay --json"), json!(["g"]));
    // With no such file here, this loads the library a second time.
    let reloaded = Folder::new().rlisp(&["solve", "tiny", "--load", "search.lisp"]);
    assert!(output(reloaded).starts_with("a* (bundled)"));
}

#[test]
fn correct_projects_get_no_remark() {
    let mazes = "room.lay hook.lay tiny small open rooms greedy-trap unreachable";
    for style in STYLES {
        let run = solve(&project(style, &[]), &format!("{mazes} --json"));
        let found = objects(&run);
        assert_eq!(found.len(), 8 * 4 + 4, "{style}: {run}");
        for object in &found[..32] {
            let said = (&object["findings"], &object["bundled"]);
            assert_eq!(said, (&json!([]), &json!([])), "{style}: {object}");
        }
        assert_eq!(found[35]["averages"]["optimal"], 7, "{style}");
    }
}

#[test]
fn correct_searches_of_other_problems_get_no_remark() {
    let folder = project("lists", &[]).with("dog", DOG);
    let check = |input: &str, files: &[&str], algorithms| {
        let mut arguments = vec!["solve", input, "--json", "-a", algorithms];
        arguments.extend(files.iter().flat_map(|file| ["--load", file]));
        let run = folder.rlisp(&arguments);
        assert!(!run.stdout.is_empty(), "{run}");
        for object in objects(&run) {
            assert_eq!(object["findings"], json!([]), "{input} {files:?}");
        }
    };
    for input in ["dog", "4 1 3 7 2 6 0 5 8", "2 1 3 0"] {
        check(input, &["search.lisp"], "all,ids,ida*,dfs");
    }
    // A file that is no maze leaves the problem to the loader.
    folder.write("other", "?");
    folder.write("pose", "(defun load-maze-problem (file) (second (first (sample-problems))))");
    for example in ["missionaries", "moving-ai", "pacman", "road-map", "sokoban", "water-jugs"] {
        check("other", &[&format!("{PROJECT}/examples/{example}.lisp"), "pose"], "all");
    }
}

#[test]
fn several_mazes_give_averages_that_the_grader_accepts() {
    let folder = project("tables", &[]);
    let text = output(solve(&folder, "hook.lay room.lay greedy-trap"));
    assert_snapshot!(text);
    let maze = folder.read("maze.lisp");
    let (top, rest) = maze.split_once(";;;; Averages").unwrap();
    let code = &rest[rest.find("(defun").unwrap()..];
    let complains = |averages: &str| {
        folder.write("maze.lisp", format!("{top}{averages}{code}"));
        folder.rlisp(&["grade", "."]).stdout.contains("do not give the statistics")
    };
    assert!(complains(""));
    assert!(!complains(&text[text.find(";;;;").unwrap()..]));
}

#[test]
fn averages_mark_what_is_bundled_and_count_only_true_optima() {
    let stack = ("(append frontier (list node))", "(cons node frontier)");
    let folder = project("lists", &[stack, ("(defun a* ", "(defun a-star ")]);
    assert_snapshot!(output(solve(&folder, "room.lay hook.lay open")));
}

#[test]
fn the_librarys_averages_are_those_of_its_report() {
    let report = output(rlisp(&["lisp/search.lisp", "--", "tiny", "greedy-trap"]));
    let solved = output(rlisp(&["solve", "tiny", "greedy-trap"]));
    let figures = |text: &str| {
        let last = text.lines().rev().take(4).flat_map(str::split_whitespace);
        last.filter_map(|word| word.parse().ok()).collect::<Vec<f64>>()
    };
    assert_eq!(figures(&solved).len(), 20);
    assert_eq!(figures(&solved), figures(&report));
}

#[test]
fn several_inputs_must_be_mazes_and_are_not_drawn() {
    assert_fails(&rlisp(&["solve", "tiny", "1 2 0 3"]), 2, "1 2 0 3 is not one");
    assert_fails(&rlisp(&["solve", "tiny", "small", "--svg", "x"]), 2, "draw one input");
}
