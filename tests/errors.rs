//! What a user sees of each well-known mistake: from running it, and from `rlisp check`.

pub mod common;

use std::fs;
use std::path::Path;

use common::{Folder, Run, rlisp_in};
use serde_json::Value;

/// Runs `rlisp` in a folder that holds `files`.
fn run(files: &[(&str, &str)], arguments: &[&str]) -> Run {
    let folder = Folder::new();
    files.iter().for_each(|(name, text)| folder.write(name, text.trim_start_matches('\n')));
    folder.rlisp(arguments)
}

/// What each program prints, all of which must fail.
fn failures(programs: &[&str]) -> String {
    let messages = programs.iter().map(|program| {
        let run = run(&[("a.lisp", program)], &["a.lisp", "--max-heap", "16"]);
        assert_eq!(run.status, Some(1), "{program}\n{run}");
        run.stderr
    });
    messages.collect::<Vec<_>>().join("\n")
}

macro_rules! failures {
    ($($name:ident: [$($program:expr),+ $(,)?])*) => {$(
        #[test]
        fn $name() {
            insta::assert_snapshot!(stringify!($name), failures(&[$($program),+]), "");
        }
    )*};
}

const PROBLEM: &str = "(require \"search\")
(setf (get 'line 'start-state) 0)
(defun make-child (node successor) (list (first successor) '() (+ (third node) 1)))
(defun goal-test (problem state) (= state 3))
";

#[test]
fn a_near_name_is_offered_only_if_it_is_likely_and_can_be_written() {
    const TOOLS: &str = "(defpackage :tools (:use :cl) (:export :shuffle :sampel))
        (defun tools:shuffle ()) (defun tools::sample ()) (defun tools::helper ())
        (use-package :tools)";
    for (call, meant) in [
        ("(apend)", Some("append")),
        ("(shufle)", Some("shuffle")),
        ("(tools::hepler)", Some("helper")),
        ("(mappend)", None),
        ("(hepler)", None),
        ("(tools:sampel)", None),
    ] {
        for arguments in [&["a.lisp"][..], &["check", "a.lisp"]] {
            let said = run(&[("a.lisp", &format!("{TOOLS}\n{call}"))], arguments).to_string();
            assert!(said.contains("is undefined"), "{said}");
            let offered = said.split_once("did you mean `").and_then(|it| it.1.split('`').next());
            assert_eq!(offered, meant, "{said}");
        }
    }
}

failures! {
    near_names: [
        "
(defun cost (node)
  (dolist (x '(1))
    (return (+ x (thrid node)))))

(defun main () (print (cost '((1 1) nil 0))))
(main)",
        "(make-array 3 :intial-element 0)",
        "
(defun states (frontier)
  (loop for node in frontier
        collect (list node fronteir)))
(states '(1))",
        "(defvar *maze* 1)\n(print maze)",
        "(defun goal-test (x) x)\n(goal_test 1)",
        "(loop for x in '(1)\n      colect x)",
    ]
    missing_parenthesis: [
        "
(defun f (x)
  (let ((a (abs x))
    (print a)))

(defun g (y)
  y)",
        "
(defun f (x)
  (list x
  (abs x))
  (cond ((null x) 0
        (t 1)))",
        "(defun f (x)\n  (print x)\n\n(defun g (y)\n  y)",
        "(defun f (x)\n  (print x)",
        "(defun f (x)\n  (print x)\n\n(defun g (y)\n  y))\n(g 1)",
    ]
    stray_parenthesis: [
        "(print 1))",
        "(defun f (x)\n  (let ((a 1)))\n    (print a)))",
        "(defun f (x)\n  (print x))\n  (print x))",
    ]
    unclosed_string_or_comment: [
        "(print \"hello)",
        "(defun f ()\n  (print \"hello))\n\n(defun g ()\n  (print \"bye, now\"))",
        "(defun f ())\n#| a note\n(f)",
    ]
    misplaced_parentheses: [
        "(defun f (x)\n  ((print x) (1+ x)))\n(f 1)",
        "(defun f (open)\n  (cond (null open)\n        (t 2)))\n(f 1)",
        "(let (d (abs 3)) (+ d 1))",
        "(defun f (x) x)\n(defun g (x) (print f(x)))\n(g 1)",
        "(print (1 + 2))",
        "(defun f (x) (if (x > 1) 1 2))\n(f 2)",
        "(defun f (x) (x + 1))\n(f 2)",
        "(let ((a 1) (b a)) b)",
        "(defun f ()\n  (let ((a 1))\n    a)\n  a)\n(f)",
        "(length (north south))",
    ]
    pasted_characters: [
        "(print ‘(1 2))",
        "(format t “hello world”)",
        "(setq x ’(1 2))",
        "(mapcar #’car nil)",
        "(print \"hello”)",
        "(+ 1 –1)",
    ]
    functions_and_variables_confused: [
        "(mapcar first '((1)))",
        "(reduce + '(1 2))",
        "(defun keep (test x) (test x))\n(keep #'car 1)",
        "(defun size (x) (length x))\n(setf (size '(1)) 2)",
        "(defun same (x) (x))\n(same 1)",
    ]
    wrong_argument_count: [
        "(defun h (node &optional (goal 0))\n  0)\n\n(defun f (node) (h))\n(f 1)",
        "(cons 1)",
        "(defmacro swap (a b)\n  `(rotatef ,a ,b))\n\n(swap x)",
    ]
    wrong_values: [
        "(aref (make-array '(2 3)) 1 3)",
        "(defun f (node) (+ 1 (third node)))\n(f '(1 2))",
        "(defun f (a b) (> a b))\n(f 1 nil)",
        "(let ((seen (make-hash-table)))\n  (incf (gethash 1 seen)))",
        "(defun f (n) (loop for i from 0 below n collect i))\n(f nil)",
        "(defun f (items) (dolist (x items) (print x)))\n(f 5)",
        "(let ((at (position 0 '(1 2))))\n  (floor at 3))",
    ]
    float_as_index: ["(let ((n (sqrt 9)))\n  (aref #(1 2 3 4) n))"]
    broken_search_contract: [
        &format!("{PROBLEM}(defun main () (bfs 'line))\n(main)"),
        &format!("{PROBLEM}(defun successors (problem state) (list (1+ state)))\n(bfs 'line)"),
        &format!("{PROBLEM}(defun successors (problem state) '((1 right -1)))\n(ucs 'line)"),
    ]
    names_from_elsewhere: [
        "(make-pq)",
        "(bfs 'maze)",
        "(define x 3)",
        "(while t (print 1))",
        "(zero? 0)",
        "(print true)",
        "(sb-ext:save-lisp-and-die \"core\")",
        "(alexandria:iota 3)",
        "(main)\n(defun main () 1)",
    ]
    foreign_infix: [
        "(defun test (a) (if (a == 1) 2 3))\n(test 1)",
        "(defun test (a) (if (a != 'north) 2 3))\n(test 1)",
        "(print (7 % 2))",
    ]
    missing_packages: [
        "(sys:no-such-thing 1)",
        "(mapcar #'sb-thread:join-thread nil)",
        "(make-instance 'cl-heap:priority-queue)",
        "(print 'x:1)",
    ]
    no_hint_is_better_than_a_wrong_one: [
        "(print start)",
        "(rest2 '(1))",
        "(mklist 1)",
        "(gen 1)",
        "(print (solve board))",
        "(defun demo ()\n  (print 1\n (solve 2)))\n(demo)",
        "(print (:north 1))",
    ]
    undefined_macros: [
        "(defthing widget (size 3))",
        "(defun f (items) (dolst (x items) (print x)))\n(f nil)",
        "(print (with-maze (m) m))",
    ]
    unfinished_file: [
        "(defun sign (n)\n  (let ((m n))\n    (cond ((> m 0) 1)\n          (t ; to do",
    ]
    no_more_input: [
        "(y-or-n-p \"Again?\")",
        "(read)",
        "(read-line)",
        "(read-from-string \"\")",
    ]
    backslashes_in_a_path: [
        r#"(load "C:\lisp\maze.lisp")"#,
        "(defvar *file* \"mazes\\tiny.lay\")\n(open *file*)",
    ]
    backtraces: [
        "(defun down (n) (if (= n 0) (error \"Bottom.\") (1+ (down (1- n)))))\n(down 1000)",
        "
(defun ping (n) (if (= n 0) (error \"Out.\") (1+ (pong (1- n)))))
(defun pong (n) (1+ (ping n)))
(ping 1000)",
        "
(defun check (items &key (limit 1))
  (unwind-protect (sort items (lambda (a b) (error \"Bad: ~a\" (make-list 100))))
    (print limit)))
(check (loop for i below 100 collect i) :limit 2)",
        "(defun bump (n) (funcall (identity (lambda () (incf n)))) (error \"Stop.\"))\n(bump 1)",
        "(defmacro twice (form)\n  (car form))\n\n(twice 5)",
    ]
}

#[test]
fn an_error_in_a_loaded_file_points_into_that_file() {
    let files = [("a.lisp", "(load \"b.lisp\")"), ("b.lisp", "\n(dolist x)")];
    let run = run(&files, &["a.lisp"]);
    assert!(run.stderr.contains("b.lisp:1:1"), "{run}");
}

#[test]
fn a_malformed_form_that_is_never_reached_only_warns() {
    insta::assert_snapshot!(run(&[("a.lisp", "(defun f (x) (if x))\n(princ 1)")], &["a.lisp"]));
}

const FAULTY: &str = "
(defstruct node state cost)

(defun best (frontier limit)
  (setq total 0)
  (flet ((cost (node) (node-cost node)))
    (list (thrid frontier) (cost) fronteir total
          (make-node :stat 1)
          (sort frontier #'< :kye #'cost)
          (best frontier))))

(defun show (x)
  (when x
    (print x))
    (terpri)
  (if x))

(defun later () (twice 1))
(defmacro twice (form) `(progn ,form ,form))
(defun thrice () (twice 1 2))
";

#[test]
fn check_reports_each_kind_of_mistake() {
    insta::assert_snapshot!(run(&[("a.lisp", FAULTY)], &["check", "a.lisp"]));
}

#[test]
fn check_goes_on_after_a_syntax_error() {
    let program = "(defun f (x)\n  (print x)\n\n(defun g (y)\n  (f (thrid y)))";
    insta::assert_snapshot!(run(&[("a.lisp", program)], &["check", "a.lisp"]));
}

/// The findings of `check --json`.
fn findings(program: &str) -> Vec<Value> {
    let run = run(&[("a.lisp", program)], &["check", "--json", "a.lisp"]);
    assert_eq!(run.stderr, "");
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn check_prints_json() {
    insta::assert_snapshot!(run(
        &[("a \u{e9}.lisp", FAULTY)],
        &["check", "--json", "a \u{e9}.lisp"]
    ));
}

#[test]
fn a_fix_mends_the_program() {
    for (faulty, mended) in [
        ("(list \"é\" (thrid nil))", "(list \"é\" (third nil))"),
        ("(mapcar #'thrid nil)", "(mapcar #'third nil)"),
        ("(defun successors ())\n(sucesors)", "(defun successors ())\n(successors)"),
        ("(defvar *maze*)\r\n(print maze)", "(defvar *maze*)\r\n(print *maze*)"),
        ("(sort nil #'< :kye #'car)", "(sort nil #'< :key #'car)"),
        ("(defun f (x)\n  x ; note\n\n(defun g ())", "(defun f (x)\n  x) ; note\n\n(defun g ())"),
        ("(list (list 1 ; note", "(list (list 1)) ; note"),
        ("(print 1))", "(print 1)"),
    ] {
        let found = findings(faulty);
        let fix = &found.iter().find(|it| it["severity"] == "error").unwrap()["fix"];
        let offset = |line: &str, column: &str| {
            let count = |key: &str| fix[key].as_u64().expect(faulty) as usize - 1;
            let start: usize = faulty.split_inclusive('\n').take(count(line)).map(str::len).sum();
            start + faulty[start..].chars().take(count(column)).map(char::len_utf8).sum::<usize>()
        };
        let mut text = faulty.to_string();
        let range = offset("line", "column")..offset("end_line", "end_column");
        text.replace_range(range, fix["replacement"].as_str().unwrap());
        assert_eq!(text, mended);
    }
}

#[test]
fn check_says_only_that_missing_names_are_undefined() {
    let program = "
(defun demo ()
  (progn
  (print 1)
  (print (solve board #'helper))))
(defthing widget ((size 3)))
(defun use (items) (with-items (x items) (print x)) (list widget (widget)))";
    insta::assert_snapshot!(run(&[("a.lisp", program)], &["check", "a.lisp"]));
}

#[test]
fn check_has_nothing_to_say_of_these_working_programs() {
    for program in [
        "(defun add (a b)\n  (let\n    ((x a)\n    (y b))\n    (progn\n    (print x)\n    (+ x y))))\n(add 1 2)",
        "(defun sign (n)\n  (cond ((> n 0) 1)\n  (t 0)))\n(sign 1)",
        "(defun pair (x) (twice x))\n(defmacro twice (x) `(list ,x ,x))\n(pair 1)",
        "(defun f () (bind (a 1) a))\n(defmacro bind (pair form) `(let (,pair) ,form))\n(f)",
        "(defclass pawn () ())\n(defmethod label ((p pawn)) \"pawn\")\n(label (make-instance 'pawn))",
        "(defgeneric label (p) (:method ((p (eql 1))) (next-method-p)))\n(label 1)",
    ] {
        let files = [("a.lisp", program)];
        assert_eq!(run(&files, &["a.lisp"]).status, Some(0), "{program}");
        assert_eq!(run(&files, &["check", "a.lisp"]).to_string(), "status 0\n", "{program}");
    }
}

#[test]
fn what_runs_is_a_warning_at_most() {
    for (program, code) in [
        ("(defun f (x)\n  (when x\n    (print x))\n    (terpri))", "indentation"),
        ("(defun f () (setq total 0))", "undeclared-variable"),
        ("(let (d (abs 3)) d)", "suspicious-form"),
    ] {
        let found = findings(program);
        assert!(found.iter().any(|it| it["code"] == code), "{found:?}");
        assert!(found.iter().all(|it| it["severity"] == "warning"), "{found:?}");
    }
}

#[test]
fn a_macro_that_comes_too_late_to_help_is_an_error() {
    let found = findings(
        "(twice 1)\n(defun f () (mapcar #'twice nil))\n(defun g (x) (setf (twice x) 1))\n(defmacro twice (x) x)",
    );
    let places: Vec<_> =
        found.iter().map(|it| (it["line"].as_u64(), it["code"].as_str())).collect();
    assert_eq!(places, [1, 2, 3].map(|line| (Some(line), Some("undefined-function"))));
}

#[test]
fn places_that_are_far_apart_are_both_shown() {
    let program = format!("(defun f ())\n{}(f 1)", "; A line of comment.\n".repeat(1000));
    insta::assert_snapshot!(run(&[("a.lisp", &program)], &["check", "a.lisp"]));
}

#[test]
fn help_at_the_prompt_mentions_the_command() {
    for input in ["help\n", "(help)\n", "?\n"] {
        let run = rlisp_in(Folder::new().path(), &["-i"], input);
        assert!(run.stderr.contains("type `:help`"), "{run}");
    }
    assert!(!failures(&["(help)"]).contains(":help"));
}

#[test]
fn check_passes_with_only_an_unused_variable() {
    let run = run(&[("a.lisp", "(defun h (node goal) (first node))")], &["check", "a.lisp"]);
    assert_eq!(run.status, Some(0));
    assert!(run.stderr.contains("GOAL is never used"), "{run}");
}

#[test]
fn check_neither_runs_the_program_nor_lets_a_macro_out() {
    let folder = Folder::new();
    let program = "(defvar *x* (loop))
(defmacro noisy () (print 1) (open \"made\" :direction :output) 1)
(defmacro leave () (quit))
(defun f () (noisy))
(leave)
(loop (print 2))";
    folder.write("a.lisp", program);
    let run = folder.rlisp(&["check", "a.lisp"]);
    assert_eq!((run.status, &*run.stdout), (Some(0), ""), "{run}");
    assert!(!folder.path().join("made").exists());
}

#[test]
fn check_raises_no_false_alarm() {
    let program = "
(load \"helpers\")
(defpackage :maze (:use :cl) (:export #:size))
(defun maze:size (x) (successors x (helper x)))
(setq count-so-far 0)
(defclass tally () ((count :accessor count)))
(defun bump (tally) (incf (count tally)))
(defvar *table* (make-hash-table))
(defun remember (name) (setf (gethash name *table*) t) name)
(defmacro define-rule (name &body body) `(defun ,(remember name) () ,@body))
(define-rule rule (incf count-so-far))
(let ((n 0))
  (defun next () (incf n)))
(setf (symbol-function 'alias) #'next)
(unless (fboundp 'dolist) (defmacro dolist () nil))
(unless (fboundp 'sloppy)
(defun sloppy (x)
  (let ((y x))
    (print y)
  (print y))))
(defun command-line () (list *args* *posix-argv*))
(defun flat (x y)
(+ (abs x)
(abs y))
)
(defun half-flat (x)
(when x
  (print x)))
(defclass shape () ((sides :initarg :sides :accessor sides)))
(defmethod grow ((shape shape) &key by) (incf (sides shape) by))
(defun main (keyword)
  (declare (special depth))
  (when (fboundp 'hook) (hook))
  (dolist (x (list (rule) (alias) depth) (grow (make-instance 'shape) :by 1))
    (print (find x '(1) keyword #'car))))";
    let files = [("a.lisp", program), ("helpers.lisp", "(defun helper (x) (undefined x))")];
    assert_eq!(run(&files, &["check", "a.lisp"]).to_string(), "status 0\n");
}

#[test]
fn no_globals_counts_only_global_variables_inside_functions() {
    let program = "
(defvar *maze* nil)
(defconstant +wall+ #\\%)
(defun reads () (list *maze* +wall+ pi *standard-output*))
(defun sets () (setf *maze* 1))
(defun binds (*maze*) (let ((*print-pretty* nil)) (print *maze*)))
(mapcar (lambda (x) (list x *maze*)) *maze*)";
    assert_eq!(run(&[("a.lisp", program)], &["check", "a.lisp"]).status, Some(0));
    insta::assert_snapshot!(run(&[("a.lisp", program)], &["check", "--no-globals", "a.lisp"]));
}

#[test]
fn our_own_lisp_is_clean() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files_in = |folder: &str| {
        let paths = fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().path());
        let lisp = paths.filter(|path| path.extension().is_some_and(|end| end == "lisp"));
        lisp.map(|path| path.display().to_string()).collect::<Vec<_>>()
    };
    let alone = ["lisp", "lisp/starter", "examples"].into_iter().flat_map(files_in);
    let mut programs: Vec<_> = alone.map(|file| vec![file]).collect();
    programs.push(
        [vec!["crates/course/lisp/draw.lisp".into()], files_in("crates/course/lisp/draw")].concat(),
    );
    let grader = "examiner dialects comments results mazes functions problems samples algorithms \
                  mending faults suite stand-in remedies posed";
    programs.push(
        grader.split(' ').map(|name| format!("crates/course/lisp/grade/{name}.lisp")).collect(),
    );
    programs.push(
        [
            "lisp/maze",
            "lisp/search",
            "crates/course/lisp/grade/stand-in",
            "crates/course/lisp/grade/atlas",
        ]
        .map(|name| format!("{name}.lisp"))
        .into(),
    );
    for files in programs {
        let arguments: Vec<_> =
            ["check"].into_iter().chain(files.iter().map(String::as_str)).collect();
        assert_eq!(rlisp_in(root, &arguments, "").to_string(), "status 0\n", "{files:?}");
    }
}
