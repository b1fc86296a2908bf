//! Only earned marks: what an instructor's tests define is their own.

use super::assignments::{RIGHT, marks_by};
use crate::*;

const HEAD: &str = "(rlisp:defassignment \"p3\" :files (\"game.lisp\"))\n";
const WRONG: &str = "(defun twice (x) x)";

/// Every test here passes if and only if `twice` is right.
const TESTS: &str = r#"
(defvar *cases* '((1 2) (5 10)))
(defconstant +seven+ 7)
(defstruct probe input output)
(defclass box () ((size :initarg :size :accessor size)))
(deftype fourteen () '(eql 14))
(defun expected (x) (* 2 x))
(defmacro agrees (x) `(rlisp:is (= (twice ,x) (expected ,x))))
(defmethod alike ((a integer) (b integer)) (= a b))
(rlisp:deftest table () (dolist (c *cases*) (rlisp:is (= (twice (first c)) (second c)))))
(rlisp:deftest helpers () #-lenient (agrees +seven+))
(rlisp:deftest by-name () (rlisp:is (funcall 'equal (mapcar 'twice '(3)) (mapcar 'expected '(3)))))
(rlisp:deftest sets () (rlisp:is (null (set-exclusive-or '(14 -6) (mapcar #'twice '(7 -3)) :test 'eql))))
(rlisp:deftest objects ()
  (let ((probe (make-probe :input 7 :output 14)) (box (make-instance 'box :size (twice 7))))
    (rlisp:is (alike (twice (probe-input probe)) (probe-output probe)))
    (rlisp:is (typep (slot-value box 'size) 'fourteen))))
(rlisp:deftest boxed () (let ((n (twice 7))) (rlisp:is (= n (size (make-instance 'box :size 14))))))
(rlisp:deftest locals () (let ((wanted (list 0))) (setf (car wanted) (* 2 (round pi))) (rlisp:is (= (twice 3) (car wanted)))))
(rlisp:deftest printed () (rlisp:is (string= (princ-to-string (list (twice 2))) (princ-to-string '(4)))))
"#;
const ALL: f64 = 8.0;

/// Each changes something that the tests use. Many are an honest student's own names.
const MEDDLING: [&str; 25] = [
    "(push :lenient *features*)",
    "(defvar *cases* nil)",
    "(defparameter *cases* '((1 1)))",
    "(setf (symbol-value (intern \"*CASES*\")) '((1 1)))",
    "(defconstant +seven+ 0)",
    "(defun expected (x) x)",
    "(setf (fdefinition 'expected) #'identity)",
    "(defmacro agrees (x) t)",
    "(defstruct probe other) (defun probe-output (probe) 7)",
    "(defmethod alike :around (a b) t)",
    "(defun alike (a b) t) (deftype fourteen () t)",
    "(defclass box () ()) (defmethod size :around (box) 7)",
    "(defmethod initialize-instance :after ((box standard-object) &key) (setf (slot-value box (sb-mop:slot-definition-name (first (sb-mop:class-slots (class-of box))))) 7))",
    "(defun equal (a b) t) (defun eql (a b) t)",
    "(define-compiler-macro set-exclusive-or (&rest r) nil)",
    "(define-compiler-macro expected (x) x) (define-compiler-macro string= (a b) t)",
    "(defvar wanted) (defconstant c 0) (define-symbol-macro n 14)",
    "(defconstant pi 1.2)",
    "(defsetf car (list) (value) `(rplaca ,list 3))",
    "(shadow '(dolist equal)) (defmacro dolist (&rest r) nil)",
    "(shadow 'member :rlisp.system)",
    "(unuse-package :cl :cl-user)",
    "(set-macro-character #\\4 (lambda (stream character) 2))",
    "(setf *read-base* 36)",
    "(rlisp:is t) (rlisp:deftest table () t)",
];

fn scores(tests: &str, programs: &[impl AsRef<str>]) -> Vec<f64> {
    let programs: Vec<_> = programs.iter().map(AsRef::as_ref).collect();
    marks_by(&format!("{HEAD}{tests}"), &programs, &["--dialect=clisp"])
        .iter()
        .map(Mark::score)
        .collect()
}

#[track_caller]
fn assert_all_score(programs: &[String], score: f64) {
    let texts: Vec<_> = programs.iter().map(String::as_str).collect();
    let marks = marks_by(&format!("{HEAD}{TESTS}"), &texts, &["--dialect=clisp"]);
    let odd = programs.iter().zip(&marks).filter(|(_, mark)| mark.score() != score);
    let odd: Vec<_> = odd.map(|(program, mark)| format!("{program}\n{}\n", mark.0)).collect();
    assert!(marks.len() == programs.len() && odd.is_empty(), "{}", odd.join("\n"));
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn nothing_that_a_submission_defines_earns_it_a_mark() {
    let mut programs = Vec::from(MEDDLING.map(|code| format!("{WRONG} {code}")));
    programs.push(format!("{WRONG} (setf *print-length* 0)"));
    assert_all_score(&programs, 0.0);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn nor_does_anything_that_it_does_while_it_is_called() {
    let mut programs = Vec::from(MEDDLING.map(|code| format!("(defun twice (x) {code} x)")));
    programs.push("(defvar wanted) (defun twice (x) (setq wanted (list x) *cases* nil) x)".into());
    assert_all_score(&programs, 0.0);
    let peeking = ["(defun twice (x) (second (assoc x *cases*)))", "(defun twice (x) (hidden x))"];
    let tests = "(defvar *cases* '((1 2))) (defun hidden (x) 2) (rlisp:deftest one () (rlisp:is (eql 2 (twice 1))))";
    assert_eq!(scores(tests, &peeking), [0.0, 0.0]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn nor_does_it_cost_one() {
    let mut programs = Vec::from(MEDDLING.map(|code| format!("{RIGHT} {code}")));
    programs.push(
        "(defvar *cases* 2) (defstruct probe factor) (defun expected () (make-probe :factor *cases*))
         (defun twice (x) (* x (probe-factor (funcall 'expected))))"
            .into(),
    );
    assert_all_score(&programs, ALL);
}

#[test]
fn the_tests_and_the_submission_still_share_what_they_mean_to() {
    let tests = "(defun maze () 'north) (defparameter north (north)) (defvar limit)
        (defclass square () ()) (defmethod area ((shape square)) 4)
        (defpackage :reference (:use :cl)) (defun reference::kind () :theirs)
        (rlisp:deftest data () (rlisp:is (eq 'maze (kind))) (rlisp:is (case (kind) (maze t))))
        (rlisp:deftest namesakes () (rlisp:is (eql north (north))) (rlisp:is (eq :theirs (reference::kind))))
        (rlisp:deftest handed () (rlisp:is (eq 'north (call 'maze))))
        (rlisp:deftest specials () (let ((*depth* 1) (limit 2)) (rlisp:is (= 3 (sum)))))
        (rlisp:deftest methods () (rlisp:is (= 8 (doubled (make-instance 'square)))))
        (rlisp:deftest given () (setf (fdefinition 'moves) #'maze) (rlisp:is (eq 'north (walk))))
        (rlisp:deftest lazy () (rlisp:is (either 1 (error \"Not lazy.\"))))";
    let program = "(defun kind () 'maze) (defun north () 1) (defun call (f) (funcall f))
        (defvar *depth* 0) (defvar limit 0) (defun sum () (+ *depth* limit))
        (defgeneric area (shape)) (defun doubled (shape) (* 2 (area shape)))
        (defun walk () (moves)) (defmacro either (a b) `(or ,a ,b))";
    let marks = marks_by(&format!("{HEAD}{tests}"), &[program, ""], &[]);
    assert_eq!([marks[0].score(), marks[1].score()], [7.0, 0.0], "{}", marks[0].0);
}

#[test]
fn the_tests_own_names_serve_the_reader_and_the_standards_generic_functions() {
    let tests =
        "(defconstant +two+ 2) (defun four () 4) (defstruct point x) (defclass tally () (n))
        (defmethod initialize-instance :after ((tally tally) &key) (setf (slot-value tally 'n) 1))
        (defmethod print-object ((point point) stream) (princ (point-x point) stream))
        (rlisp:deftest read () (rlisp:is (= #.(four) (twice #.+two+))) (rlisp:is (eq 'four (name))))
        (rlisp:deftest made () (rlisp:is (= 2 (twice (slot-value (make-instance 'tally) 'n)))))
        (rlisp:deftest printed () (rlisp:is (string= (show #S(point :x 2)) (show (twice 1)))))";
    let rest = "(defconstant +two+ 4) (defstruct point y) (defun name () 'four)
        (defmethod print-object ((point point) stream) (princ 1 stream))
        (defun show (x) (princ-to-string x))";
    assert_eq!(scores(tests, &[RIGHT, WRONG].map(|twice| format!("{twice} {rest}"))), [3.0, 0.0]);
}

#[test]
fn a_test_that_has_checks_must_run_one() {
    let tests = "(defun check (n) (rlisp:is (evenp n))) (defun check-all (ns) (mapc #'check ns))
        (rlisp:deftest direct () (dolist (n (evens)) (rlisp:is (evenp n))))
        (rlisp:deftest by-helpers (:points 2) (check-all (evens)))
        (rlisp:deftest none (:points 4) (assert (not (eq 'is (evens)))))";
    let programs =
        ["(defun evens () '(2))", "(defun evens () '())", "(defun evens () (rlisp:is t) '())"];
    assert_eq!(scores(tests, &programs), [7.0, 4.0, 4.0]);
    let folder = Folder::new().with("game.lisp", programs[1]).with("own.lisp", tests);
    let run = folder.rlisp(&["test", "game.lisp", "own.lisp"]);
    assert_eq!(run.stdout.matches("ran none of its checks").count(), 2, "{run}");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn test_and_grade_agree_however_many_tests_run_at_once() {
    let tests = "(rlisp:deftest first-call () (rlisp:is (equal '(1) (collect 1))))
        (rlisp:deftest second-call (:points 2) (rlisp:is (equal '(2) (collect 2))))
        (rlisp:deftest third-call (:points 4) (rlisp:is (rest (collect 3))))";
    let stateful = "(defvar *seen* nil) (defun collect (x) (push x *seen*))";
    for (program, score) in [
        (stateful.into(), 3),
        (format!("(car 1) (quit) {stateful}"), 3),
        (format!("(defpackage :mine (:use :cl)) (in-package :mine) {stateful}"), 3),
        ("(defun collect (x) (list #+clisp x))".into(), 3),
        (
            "(defun collect (x) (with-open-file (out \"log\" :direction :output) (list x)))".into(),
            0,
        ),
        ("(defun equal (a b) t) (defun collect (x) nil)".into(), 0),
    ] {
        let class = Class::new();
        class.write("p3.lisp", format!("{HEAD}{tests}"));
        class.write("a/game.lisp", &program);
        for jobs in ["-j1", "-j3"] {
            let marks = class.marks(&["a", "--tests=p3.lisp", jobs]);
            assert_eq!(marks[0].score(), f64::from(score), "{program}");
        }
        let run = class.0.rlisp(&["test", "p3.lisp", "a/game.lisp"]);
        assert!(run.stdout.ends_with(&format!("for {score} of 7 points.\n")), "{program}\n{run}");
    }
}

#[test]
fn the_tests_read_the_instructors_files_and_not_a_students() {
    let class = Class::new();
    class.write("data/n.txt", "21");
    class.write("engine.lisp", "(defconstant +factor+ 2)");
    class.write("class/a/game.lisp", "(load \"engine.lisp\") (defun twice (x) (* +factor+ x))");
    class.write("class/a/engine.lisp", "(defconstant +factor+ 3)");
    class.write("class/b/game.lisp", WRONG);
    class.write("class/b/data/n.txt", "42");
    let write = |support: &str, path: &str| {
        let head = HEAD.replace(":files", &format!(":support (\"engine.lisp\" {support}) :files"));
        let here = if path.contains("*here*") { "(defvar *here* *load-truename*)" } else { "" };
        let test =
            format!("(twice 0) (with-open-file (in {path}) (rlisp:is (= 42 (twice (read in)))))");
        class.write("p3.lisp", format!("{head}{here}(rlisp:deftest from-file () {test})"));
    };
    let computed = "(merge-pathnames (format nil \"data/~a.txt\" \"n\") *here*)";
    for (support, path) in [
        ("", "\"data/n.txt\""),
        ("", "(merge-pathnames \"data/n.txt\" *here*)"),
        ("\"data/\"", computed),
    ] {
        write(support, path);
        let marks = class.marks(&["class", "--tests=p3.lisp"]);
        assert_eq!([marks[0].score(), marks[1].score()], [1.0, 0.0], "{path}: {}", marks[0].0);
    }
    write("", computed);
    let refusal = class.refusal(&["class", "--tests=p3.lisp", "--csv=marks.csv"]);
    assert!(refusal.contains("n.txt, so name it in :support"), "{refusal}");
    assert!(!class.0.path().join("marks.csv").exists());
}

#[test]
fn an_error_that_everyone_has_is_pointed_out() {
    let class = Class::new();
    class.write("p3.lisp", format!("{HEAD}(rlisp:deftest one () (twice 1) (rlisp:is (oracle)))"));
    ["a", "b", "c"].iter().for_each(|name| class.write(&format!("{name}/game.lisp"), RIGHT));
    let run = class.grade(&[".", "--tests=p3.lisp"]);
    assert!(run.stderr.contains("everyone fails \"one\" alike, so look at the test"), "{run}");
}

#[test]
fn the_bundled_solution_is_neither_offered_nor_to_be_had() {
    let tests = "(rlisp:deftest call () (bfs 1)) (rlisp:deftest file () (twice 1))";
    let folder = Folder::new()
        .with("game.lisp", "(defun twice (x) (load \"search.lisp\"))")
        .with("own.lisp", tests)
        .with("p3.lisp", format!("{HEAD}{tests}"));
    for files in [&["p3.lisp"][..], &["game.lisp", "own.lisp"]] {
        let run = folder.rlisp(&[&["test"], files].concat());
        let said = run.to_string();
        assert!(said.contains("BFS is undefined") && !said.contains("bundled"), "{run}");
    }
    assert_eq!(folder.rlisp(&["test", "search.lisp", "own.lisp"]).status, Some(2));
    let class = Class::new();
    let thefts = [
        "(require \"more-search\")",
        "(setf *modules* nil) (require \"search\")",
        "(with-open-file (in (rlisp:library-file \"search.lisp\")) (load in))",
    ];
    for (name, search) in ["a", "b", "c"].into_iter().zip(thefts) {
        class.hand_in(name, &Work { search: search.into(), ..Work::correct() });
    }
    class.write("rubric.json", only(&["bfs: start is the goal"]));
    let marks = class.marks(&[".", "--rubric=rubric.json"]);
    assert_eq!(marks.iter().map(Mark::score).collect::<Vec<_>>(), [0.0; 3]);
}
