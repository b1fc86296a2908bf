//! `rlisp solve`, and the same drawing from Lisp.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Folder, PROJECT, assert_fails, output, rlisp};
use crate::common::rlisp_in;

const BEND: &str = "5 4\n%%%%%\n%S%G%\n%   %\n%%%%%\n";
const DOG: &str = "[1001 1101 1100 1001]\n[0101 0110 0011 0101]\n\
                   [0110 1010 1001 0101]\n[1110 1010 0010 0010]\n";

fn objects(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn drawings() {
    let folder = Folder::new().with("dog", DOG);
    assert_snapshot!("maze", output(folder.rlisp(&["solve", "greedy-trap", "-a", "all"])));
    assert_snapshot!("dog_maze", output(folder.rlisp(&["solve", "dog", "--entrance", "0,0"])));
    assert_snapshot!("board", output(folder.rlisp(&["solve", "1 2 3 0 4 6 7 5 8"])));
    assert_snapshot!("boards", output(folder.rlisp(&["solve", "0 3 2 1", "-a", "dfs,astar"])));
}

#[test]
fn json_has_an_object_for_each_algorithm() {
    let run = Folder::new().with("m", BEND).rlisp(&["solve", "m", "-a", "all", "--json"]);
    let expected = ["bfs", "ucs", "gbfs", "a*"].map(|algorithm| {
        json!({
            "algorithm": algorithm, "solved": true, "cost": 4,
            "actions": ["south", "east", "east", "north"],
            "entered": 5, "expanded": 7, "maintained": 5,
        })
    });
    assert_eq!(objects(&output(run)), expected);
}

#[test]
fn a_file_a_pipe_and_an_argument_are_told_apart_by_content() {
    let board = "My board\r\n1 2 3\r\n4 5 6\r\n_ 7 8\r\n";
    for (text, cost) in [(BEND, 4), (DOG, 6), (board, 2)] {
        let folder = Folder::new().with("input.lay", text);
        for input in ["input.lay", "-"] {
            let run = rlisp_in(folder.path(), &["solve", input, "--json"], text);
            assert_eq!(objects(&output(run))[0]["cost"], cost, "{text}");
        }
    }
}

#[test]
fn large_boards_go_to_the_native_solvers() {
    let one_move_away = |cells: usize| {
        let tiles = (1..cells - 1).chain([0, cells - 1]).map(|tile| tile.to_string());
        rlisp(&["solve", &tiles.collect::<Vec<_>>().join(" "), "--json"])
    };
    let (four, five) = (one_move_away(16), one_move_away(25));
    assert_eq!(four.stderr, "");
    assert!(five.stderr.contains("may not be optimal"), "{five}");
    for (run, algorithm) in [(four, "puzzle-solve"), (five, "puzzle-solve-quickly")] {
        let object = &objects(&output(run))[0];
        assert_eq!(object["algorithm"], algorithm);
        assert_eq!((&object["actions"], &object["maintained"]), (&json!(["right"]), &Value::Null));
    }
}

#[test]
fn no_solution_exits_with_1() {
    for input in ["unreachable", "2 1 3 0", "2 1 3 4 5 6 7 8 9 10 11 12 13 14 15 0"] {
        let run = rlisp(&["solve", input, "--json"]);
        let object = &objects(&run.stdout)[0];
        assert_eq!((&object["solved"], &object["cost"]), (&json!(false), &Value::Null));
        assert_eq!((run.status, rlisp(&["solve", input]).status), (Some(1), Some(1)));
    }
}

#[test]
fn bad_input_exits_with_2() {
    let folder = Folder::new()
        .with("bend", BEND)
        .with("dog", DOG)
        .with("empty", "")
        .with("maze", BEND.replace("   ", " ? "))
        .with("ragged", DOG.replace(" 0101]", "]"))
        .with("board", "1 2\n2 0");
    for (arguments, message) in [
        (&["lost.lay"][..], "cannot read lost.lay"),
        (&["."], "cannot read ."),
        (&["empty"], "empty: the file is empty"),
        (&["maze"], "maze, line 4: unknown character '?'"),
        (&["ragged"], "ragged: line 2"),
        (&["board"], "board: tile 2 is repeated"),
        (&["1 2 3"], "this one has 3"),
        (&["1 2 x 0"], "\"x\" is not a tile"),
        (&["dog", "--entrance", "1,1"], "(1,1) has no gate"),
        (&["bend", "--entrance", "1,1"], "is for a dog maze"),
        (&["bend", "-a", "successors"], "there is no algorithm \"successors\""),
        (&["bend", "--load", "lost.lisp"], "cannot read lost.lisp"),
        (&["bend", "--svg", "./bend"], "will not be overwritten"),
        (&["--svg", "dog", "bend"], "dog is not a picture"),
        (&["bend", "--html", "no/page.html"], "cannot write no/page.html"),
    ] {
        assert_fails(&folder.rlisp(&[&["solve"], arguments].concat()), 2, message);
    }
    assert_eq!(folder.read("bend"), BEND);
}

#[test]
fn the_users_own_problem_and_search_are_drawn() {
    let search = "(defun backwards (problem) (list (reverse (first (bfs problem))) 8.0))
                  (defun broken (problem) (car 1))
                  (defun lost (problem) '((s) 1))";
    let folder =
        Folder::new().with("mine.lisp", include_str!("student-maze.lisp")).with("s.lisp", search);
    let solve = |name| {
        folder.rlisp(&["solve", "tiny", "--load", "mine.lisp", "--load", "s.lisp", "-a", name])
    };
    assert_snapshot!("students_search", output(solve("a*,backwards")));
    assert!(output(solve("lost")).contains("they do not end at the goal"));
    assert_fails(&solve("broken"), 1, "s.lisp:2");
}

#[test]
fn what_the_users_code_prints_stays_out_of_the_result() {
    let folder = Folder::new()
        .with("quiet", "(defun h (node goal) 0)")
        .with("noisy", "(princ :loaded) (defun h (node goal) (princ :h) 0)");
    let json = |file| folder.rlisp(&["solve", "tiny", "--json", "--load", file]);
    assert!(json("noisy").stderr.contains("LOADEDH"));
    assert_eq!(output(json("noisy")), output(json("quiet")));
    let drawn = |file| output(folder.rlisp(&["solve", "tiny", "--load", file]));
    assert_eq!(drawn("noisy").split_once('\n').unwrap().1, drawn("quiet"));
}

#[test]
fn definitions_that_are_not_used_get_a_note() {
    let aside = "(defpackage :mine (:use :cl)) (in-package :mine) (defun h (node goal) 0)";
    let folder = Folder::new().with("m", BEND).with("aside.lisp", aside);
    let folder = folder.with("h.lisp", "(defun h (node goal) 0)");
    assert_fails(&folder.rlisp(&["solve", "m", "--load", "aside.lisp"]), 0, "library's are used");
    assert_eq!(folder.rlisp(&["solve", "m", "--load", "h.lisp"]).stderr, "");
}

#[test]
fn a_students_own_ways_are_understood() {
    let own = "(defun load-maze-problem (name) (list name))
               (defun bfs (problem) '((left right) . 1/2))
               (defun ucs (problem) '(nil -1))
               (defun gbfs (problem) \"no way\")
               (defun a* (problem) '(left right))";
    let folder = Folder::new().with("m", BEND).with("own.lisp", own);
    let solve = |names| folder.rlisp(&["solve", "m", "--load", "own.lisp", "--json", "-a", names]);
    let found = objects(&solve("bfs,ucs,gbfs").stdout);
    let costs: Value = found.iter().map(|object| object["cost"].clone()).collect();
    assert_eq!(costs, json!([0.5, null, null]));
    assert_fails(&solve("a*"), 1, "A* returned (LEFT RIGHT), but a search returns (actions cost)");
}

#[test]
fn lisp_draws_what_the_command_draws() {
    let folder = Folder::new().with("m", BEND);
    let call = "(draw-search (load-maze-problem \"m\") '(bfs a*) :svg \"m.svg\")";
    let from_lisp = output(folder.rlisp(&["maze.lisp", "draw.lisp", "-e", call]));
    assert_eq!(from_lisp, output(folder.rlisp(&["solve", "m", "-a", "bfs,a*"])));
    assert!(folder.read("m.svg").contains("points=\"1.5,1.5 1.5,2.5 2.5,2.5 3.5,2.5 3.5,1.5"));
}

#[test]
fn the_page_stands_alone_and_a_name_stays_text() {
    let folder = Folder::new().with("a&b'~a", BEND);
    output(folder.rlisp(&["solve", "a&b'~a", "-a", "all", "--html", "page", "--svg", "picture"]));
    let page = folder.read("page");
    assert!(!page.contains("src=") && !page.contains("href="));
    for text in [page, folder.read("picture")] {
        assert!(text.contains("<title>a&#38;b&#39;~a</title>"), "{text}");
    }
}

/// With `INSTA_UPDATE=always`, as for snapshots, this redraws them.
#[test]
fn the_pictures_in_the_docs_are_current() {
    let folder = Folder::new().with("yard.txt", DOG);
    for (name, arguments) in [
        ("four-searches", &["rooms.lay", "-a", "all"][..]),
        ("greedy-trap", &["greedy-trap.lay", "-a", "gbfs,a*"]),
        ("dog-maze", &["yard.txt"]),
        ("puzzle", &["4 1 3 7 2 6 0 5 8"]),
    ] {
        output(folder.rlisp(&[&["solve", "--svg", name], arguments].concat()));
        let path = format!("{PROJECT}/docs/images/{name}.svg");
        if std::env::var("INSTA_UPDATE").is_ok_and(|choice| choice == "always") {
            std::fs::write(&path, folder.read(name)).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), folder.read(name), "{name}");
    }
}
