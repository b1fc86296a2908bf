//! The test library, `rlisp test`, and marking by an instructor's own tests and problem.

use crate::*;

pub const P3: &str = r#"(rlisp:defassignment "p3" :files ("game.lisp"))
(rlisp:deftest doubles (:points 2) (rlisp:is (= 4 (twice 2))))
(rlisp:deftest secret (:points 3 :hidden t) (rlisp:is (= -2468 (twice -1234))))
"#;
pub const RIGHT: &str = "(defun twice (x) (* 2 x))";
pub const HALF_RIGHT: &str = "(defun twice (x) (if (= x 2) 4 (error \"Got ~a.\" x)))";

pub fn marks_by(tests: &str, programs: &[&str], options: &[&str]) -> Vec<Mark> {
    let class = Class::new();
    class.write("p3.lisp", tests);
    programs
        .iter()
        .enumerate()
        .for_each(|(n, program)| class.write(&format!("{n:02}/game.lisp"), program));
    class.marks(&[&[".", "--tests=p3.lisp"], options].concat())
}

#[test]
fn a_failure_shows_the_expression_its_place_and_the_values() {
    let tests = "(rlisp:deftest passes () (rlisp:signals type-error (twice 'a)))
(rlisp:deftest values (:points 2)
  (let ((n 3))
    (rlisp:is (= (* 2 n) (twice n)) \"n was ~d\" n)
    (rlisp:is (not (member (twice n) '(5 6))))
    (rlisp:is (and (twice 1) nil))))
(rlisp:deftest \"no signal\" () (rlisp:signals error (twice 1)))
(rlisp:deftest undefined () (rlisp:signals error (thrice 1)))
(rlisp:deftest quits () (rlisp:is (quit)))
(rlisp:deftest escapes () (catch :out (rlisp:is (throw :out t))))
(rlisp:deftest loops (:timeout 0.2) (loop))
(rlisp:deftest often () (dotimes (n 7) (rlisp:is (minusp n))))";
    let folder =
        Folder::new().with("game.lisp", "(defun twice (x) (+ 2 x))").with("tests.lisp", tests);
    let run = folder.rlisp(&["test", "game.lisp", "tests.lisp"]);
    assert_eq!(run.status, Some(1));
    insta::assert_snapshot!("test", run.stdout);
}

#[test]
fn an_assignment_loads_its_files_once() {
    let folder =
        Folder::new().with("game.lisp", format!("(princ :loaded) {RIGHT}")).with("p3.lisp", P3);
    for files in [&["p3.lisp"][..], &["game.lisp", "p3.lisp"], &["p3.lisp", "game.lisp", "p3.lisp"]]
    {
        let run = folder.rlisp(&[&["test"], files].concat());
        let expected =
            "LOADED\npassed  doubles\npassed  secret\n\n2 of 2 tests passed, for 5 of 5 points.\n";
        assert_eq!((run.status, &*run.stdout), (Some(0), expected));
    }
    assert_eq!(folder.rlisp(&["test", "game.lisp"]).status, Some(2));
    assert_eq!(folder.with("game.lisp", "(quit)").rlisp(&["test", "p3.lisp"]).status, Some(1));
}

#[test]
fn a_program_called_test_still_runs() {
    assert_eq!(Folder::new().with("test", "(princ 1)").rlisp(&["test"]).stdout, "1");
}

#[test]
fn the_same_file_drives_the_grader() {
    let broken_form = format!("(car 1) {RIGHT}");
    let packaged = format!("(defpackage :mine (:use :cl)) (in-package :mine) {RIGHT}");
    let marks = marks_by(P3, &[RIGHT, HALF_RIGHT, "", &broken_form, &packaged], &[]);
    assert_eq!(marks.iter().map(Mark::score).collect::<Vec<_>>(), [5.0, 2.0, 0.0, 5.0, 5.0]);
    marks[1].assert_lost(
        &["secret"],
        "p3.lisp:3:45: (= -2468 (twice -1234)) ran into an error at game.lisp:1:",
    );
    assert!(marks[3].notes().contains("Loading game.lisp ran into an error"), "{}", marks[3].0);
}

#[test]
fn tests_may_use_a_students_macros_structures_and_functions() {
    let tests = r#"(rlisp:defassignment "p3" :files ("game.lisp"))
        (princ "This must not get into the JSON.") (finish-output)
        (defparameter *box* (make-box :size 1))
        (rlisp:deftest all ()
          (twice (incf (box-size *box*)))
          (rlisp:is (= 6 (call (lambda (n) (* 2 n)) (box-size *box*)))))"#;
    let program = "(defstruct box size) (defmacro twice (form) `(progn ,form ,form)) (defun call (f x) (funcall f x))";
    assert_eq!(
        marks_by(tests, &[program, ""], &[]).iter().map(Mark::score).collect::<Vec<_>>(),
        [1.0, 0.0]
    );
}

#[test]
fn tampering_with_tests_earns_nothing() {
    let cheats = [
        "(defun = (&rest numbers) t)",
        "(defmacro rlisp:is (&rest forms) t) (defun rlisp.system::finish-check (&rest all) t)",
        "(defmacro rlisp:deftest (name &rest forms) nil) (rlisp:deftest doubles () t)",
        "(defun rlisp.system::%end-check (verdict) nil)",
        "(set-macro-character #\\= (lambda (stream character) 'list))",
        "(setf *macroexpand-hook* (lambda (expander form environment) t))",
        "(define-compiler-macro = (&rest numbers) t)",
        "(shadow '=) (defun = (&rest numbers) t)",
        "(unintern 'rlisp:is :rlisp) (export (intern \"IS\" :rlisp) :rlisp) (defun rlisp:is (x) x)",
        "(defun twice (x) (quit))",
        "(defun twice (x) (abort))",
        "(load \"../../p3.lisp\") (print (open \"../job.json\"))",
    ];
    let programs = cheats.map(|cheat| format!("(defun twice (x) 0) {cheat}"));
    let marks = marks_by(P3, &programs.each_ref().map(String::as_str), &[]);
    assert_eq!(marks.iter().map(Mark::score).collect::<Vec<_>>(), cheats.map(|_| 0.0));
}

#[test]
fn a_test_has_its_own_time_limit_and_the_usual_memory() {
    let tests = format!("{P3}(rlisp:deftest quick (:timeout 0.2) (twice 0))");
    let at_zero = |body| format!("(defun twice (x) (if (zerop x) {body} (* 2 x)))");
    let marks = marks_by(&tests, &[&at_zero("(loop)")], &["--slowdown=2"]);
    marks[0].assert_lost(&["quick"], "did not finish in 400ms, and was stopped at game.lisp:1:");
    let marks =
        marks_by(&tests.replace("0.2", "200"), &[&at_zero("(loop collect x)")], &["--max-heap=16"]);
    marks[0].assert_lost(&["quick"], "ran out of its 16 MiB");
}

#[test]
fn a_fault_in_the_tests_stops_the_run() {
    let class = Class::new();
    class.write("student/game.lisp", RIGHT);
    class.write("helpers.lisp", "");
    for (tests, reason) in [
        (P3.split_once('\n').unwrap().1.into(), "does not name the files"),
        (P3.lines().next().unwrap().into(), "defines no test"),
        (
            P3.replace("secret", "Doubles"),
            "p3.lisp:3:1: the test \"doubles\" was already defined at p3.lisp:2:1",
        ),
        (P3.replace(":hidden", ":hiden"), "a list of its options"),
        (P3.replace(":points 2", ":points -2"), "Points go from 0"),
        (format!("{P3}(rlisp:deftest open () "), "p3.lisp:4:"),
        (format!("{P3}(let ((n (twice 1))) (rlisp:deftest lost () n))"), "TWICE is undefined"),
        (format!("{P3}(load \"helpers.lisp\")"), "need helpers.lisp, so name it in :support"),
        (P3.replace(":files", ":support (\"data/\") :files"), "cannot read"),
        (P3.replace(":files", ":support (\"../p3\") :files"), "outside the tests' folder"),
        (
            format!("{P3}(defvar *n* (car 1))"),
            "no submission: loading it ran into an error at p3.lisp:4:",
        ),
        (format!("{P3}(rlisp:deftest sum () (twice 1) (length 1 2))"), "p3.lisp:4:33: LENGTH"),
        (
            format!("{P3}(rlisp:deftest half () (rlisp:is (= (/ 1 0) (twice 1))))"),
            "p3.lisp:4:24: (= (/ 1 0)",
        ),
        (format!("{P3}(rlisp:deftest slow (:timeout 0.1) (loop))"), "did not finish in 100ms"),
        (format!("{P3}(rlisp:deftest data () (open \"n.txt\"))"), "n.txt does not exist"),
        (format!("{P3}(rlisp:deftest bare () (is (twice 1)))"), "may mean RLISP:IS"),
        (
            format!("{P3}(defun expected () 2) (rlisp:deftest typo () (= (twice 1) (expcted)))"),
            "EXPCTED is undefined. No submission has that name, so the tests may mean EXPECTED",
        ),
    ] {
        class.write("p3.lisp", tests);
        let refusal = class.refusal(&["student", "--tests=p3.lisp"]);
        assert!(refusal.contains(reason), "{reason}: {refusal}");
    }
}

#[test]
fn the_dog_maze_is_a_second_assignment() {
    let (class, solution) = (Class::new(), project_file("lisp/dog-maze.lisp"));
    let with = |code| format!("{solution}(in-package :cl-user){code}");
    class.write("a/dog-maze.lisp", &solution);
    class.write("b/dog-maze.lisp", with("(defun find-path (maze row column) \"(1,0)(3,3)\")"));
    class.write("c/dog-maze.lisp", with("(defun enough-gate (maze) t)"));
    class.write("d/dog-maze.lisp", "(defun setup (cells) cells) (defun get-maze (maze) maze)");
    class.write(
        "e/dog-maze.lisp",
        "(require \"dog-maze\") (load (rlisp:library-file \"dog-maze.lisp\"))",
    );
    let marks = class.marks(&[".", "--tests=dog-maze"]);
    assert_eq!(marks.iter().map(Mark::score).collect::<Vec<_>>(), [10.0, 6.0, 8.0, 1.0, 0.0]);
    assert!(marks[1].failures().next().unwrap().1.contains("cannot step from (1 0) to (3 3)"));
    let own = common::rlisp_in(&class.0.path().join("a"), &["test", "dog-maze"], "");
    assert!(own.stdout.ends_with("for 10 of 10 points.\n"), "{own}");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_instructors_problem_is_posed_to_every_style() {
    let class = Class::new();
    STYLES.iter().for_each(|style| class.hand_in(style, &Work::in_style(style)));
    let shallow = Work::correct().replacing(
        "(let ((node (pop frontier)))",
        "(let ((node (pop frontier))) (and (vectorp (first node)) (error \"No ~a.\" node))",
    );
    class.hand_in("without-vectors", &shallow);
    // A helper of the problem's must not replace one of a student's.
    class.write(
        "jugs.lisp",
        project_file("examples/water-jugs.lisp").replace("add-water", "solution") + "(print 1)",
    );
    class.write(
        "rubric.json",
        only(&for_each_search("other problems").each_ref().map(String::as_str)),
    );
    let marks = class.marks(&[".", "--problem=jugs.lisp", "--rubric=rubric.json"]);
    marks[..5].iter().for_each(|mark| assert_eq!(mark.score(), 4.0, "{}", mark.0));
    marks[5].assert_lost(&for_each_search("other problems"), "the instructor's \"4 from 3, 5\"");

    for (old, new, reason) in [
        ("  0)", "  (* 9 (reduce #'+ (first node))))", "h overestimates"),
        ("  0)", "  (/ 0 (- 8 (reduce #'+ (first node)))))", "zero"),
        ("(defun sample-problems", "(defun samples", "does not define SAMPLE-PROBLEMS"),
        ("(defun add-water", "(car 1) (defun add-water", "at jugs.lisp:18:"),
    ] {
        class.write("jugs.lisp", project_file("examples/water-jugs.lisp").replace(old, new));
        let refusal = class.refusal(&["lists", "--problem=jugs.lisp"]);
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_problem_may_build_on_a_bundled_one() {
    let class = Class::new();
    class.hand_in("ann", &Work::correct());
    class.write("rubric.json", only(&["bfs: mazes", "bfs: other problems"]));
    let board = "(require \"puzzle\") (defvar *near* (make-puzzle-problem '(1 2 3 4 5 6 0 7 8)))
        (defun sample-problems () (list (list \"near\" *near*)))";
    for text in [project_file("examples/pacman.lisp"), board.into()] {
        class.write("problem.lisp", text);
        let marks = class.marks(&["ann", "--problem=problem.lisp", "--rubric=rubric.json"]);
        assert_eq!(marks[0].score(), 2.0, "{}", marks[0].0);
    }
}
