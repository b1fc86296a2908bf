//! Machine code against the interpreter: whatever a program can see is the same in every mode.

pub mod common;

use std::path::Path;

use common::{Run, evaluate, rlisp_in};

const MODES: [&str; 3] = ["off", "auto", "always"];

fn in_tests(arguments: &[&str]) -> Run {
    rlisp_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"), arguments, "")
}

/// What `program` does, which must not depend on the mode.
fn in_every_mode(flags: &[&str], program: &str) -> Run {
    let [off, others @ ..] =
        MODES.map(|mode| evaluate(&[&["--native", mode], flags].concat(), program));
    for (mode, run) in MODES[1..].iter().zip(others) {
        assert_eq!(run.to_string(), off.to_string(), "with --native {mode}");
    }
    off
}

#[test]
fn random_programs_give_the_same_results() {
    let run = |mode, heat: u32| {
        let run = in_tests(&[
            "--native",
            mode,
            "native/programs.lisp",
            "-e",
            &format!("(run 1 24 {heat})"),
        ]);
        assert!(run.status == Some(0) && !run.stdout.contains("UNSTEADY"), "{run}");
        run.stdout
    };
    let expected = run("off", 0);
    assert!(expected.lines().count() > 200);
    assert_eq!(run("always", 3), expected);
    assert_eq!(run("auto", 4000), expected);
}

/// What the random loops give in a mode.
fn random_loops(mode: &str, seed: u32, count: u32, turns: u32) -> String {
    let call = format!("(run-loops {seed} {count} {turns})");
    let run =
        in_tests(&["--native", mode, "native/programs.lisp", "native/loops.lisp", "-e", &call]);
    assert_eq!((run.status, run.stdout.matches(":ERROR").count()), (Some(0), 0), "{run}");
    run.stdout
}

#[test]
fn random_loops_give_the_same_results() {
    assert_eq!(random_loops("auto", 1, 20, 6000), random_loops("off", 1, 20, 6000));
    assert_eq!(random_loops("always", 2, 6, 100), random_loops("off", 2, 6, 100));
}

#[test]
fn hot_code_follows_changes_to_functions_classes_and_arrays() {
    for mode in MODES {
        let run = in_tests(&["--native", mode, "language/harness.lisp", "native/changes.lisp"]);
        assert!(run.status == Some(0) && run.stdout.is_empty(), "{mode}: {run}");
    }
}

#[test]
fn an_error_inside_inlined_calls_has_its_whole_backtrace() {
    for fault in ["(car x)", "(svref #(1) x)", "(char-code x)", "(sort x #'<)", "(inner x x x)"] {
        let program = format!(
            "(defun inner (x y) (list (if (> x 30000) {fault} y)))
             (defun middle (x &key (by 1.5)) (list (inner x (* x by))))
             (defun outer (n) (dotimes (i n) (middle i :by 0.5d0)))
             (outer 40000)"
        );
        let run = in_every_mode(&[], &program);
        assert!(run.stderr.contains("(INNER 30001 15000.5d0)"), "{run}");
        assert!(run.stderr.contains("(MIDDLE 30001 :BY 0.5d0)"), "{run}");
    }
}

#[test]
fn a_panic_under_machine_code_unwinds() {
    let outcome = std::panic::catch_unwind(|| {
        let mut lisp = rlisp::Interpreter::new();
        let refuse_large = |arguments: &[rlisp::Value]| {
            assert_ne!(arguments, [rlisp::Value::Integer(300_000)], "too large");
            Ok(rlisp::Value::Nil)
        };
        lisp.register("refuse-large", refuse_large).unwrap();
        lisp.eval("(dotimes (i 400000) (refuse-large i))")
    });
    assert!(outcome.unwrap_err().downcast_ref::<String>().unwrap().contains("too large"));
}

#[test]
fn tail_calls_leave_the_same_frames() {
    let program = "(defun a (n) (if (= n 0) (list (car n)) (b (- n 1))))
                   (defun b (n) (a n))
                   (defun c (n) (if (= n 0) (list (a 50000)) (c (- n 1))))
                   (c 50000)";
    assert!(in_every_mode(&[], program).stderr.contains("(C 0)"));
}

#[test]
fn a_tail_call_may_have_more_arguments_than_its_caller_has_registers() {
    let program = "(defvar *next*) (defvar *n* 0)
                   (defun hop () (funcall *next* 1 2 3))
                   (defun ping (a b c) (setq *next* #'pong) (if (< (incf *n*) 100000) (hop) (list a b c)))
                   (defun pong (a b c) (setq *next* #'ping) (if (< (incf *n*) 100000) (hop) (car c)))
                   (setq *next* #'ping)
                   (hop)";
    assert!(in_every_mode(&[], program).stderr.contains("(PONG 1 2 3)"));
}

#[test]
fn a_function_that_was_inlined_can_be_traced() {
    let program = "(defun small (x) (1+ x))
                   (dotimes (i 30002) (when (= i 30000) (trace small)) (small i))";
    let run = in_every_mode(&[], program).to_string();
    assert_eq!(run.matches("(SMALL 3000").count(), 2, "{run}");
}

#[test]
fn the_limits_hold() {
    let deep = "(defun down (n) (if (= n 0) 0 (1+ (down (1- n))))) (down 10000000)";
    assert!(in_every_mode(&[], deep).stdout.ends_with("10000000\n"));
    let runaway = in_every_mode(&["--max-heap", "16"], "(defun up (n) (1+ (up n))) (up 1)");
    assert!(runaway.stderr.contains("The stack is exhausted"));
    let hoard = in_every_mode(&["--max-heap", "16"], "(let (l) (loop (push 1.5d100 l)))");
    assert!(hoard.stderr.contains("The heap is exhausted"));
    for mode in MODES {
        for endless in ["(loop)", "(defun f (x) (f (- x))) (f 1.0)"] {
            assert_eq!(
                evaluate(&["--native", mode, "--timeout", "0.5"], endless).status,
                Some(124)
            );
        }
    }
}

/// Each loop is compiled while it is short, and only then is given a bound that it never reaches.
#[test]
fn a_loop_that_has_always_been_short_can_be_interrupted() {
    for endless in [
        "(dotimes (i n) (setq sum (logxor sum i)))",
        "(do ((i 0 (+ i 2))) ((= i (* 2 (min n 4)) (* 2 n))) (setq sum (logxor sum i)))",
        "(do ((i 0 (if (< i 5) (1+ i) 0))) ((= i n)) (setq sum (logxor sum (svref v i))))",
        "(dotimes (i n) (dotimes (j (length v)) (setq sum (logxor sum (svref v j)))))",
    ] {
        let program = format!(
            "(defun f (v n) (let ((sum 0)) {endless} sum))
             (dotimes (i 30000) (f #(1 2 3 4 5 6) 4))
             (handler-case (ext:with-timeout 0.1 (f #(1 2 3 4 5 6) (expt 2 60)))
               (ext:timeout () :interrupted))"
        );
        let run = evaluate(&[], &program);
        assert!(run.stdout.ends_with(":INTERRUPTED\n"), "{endless}: {run}");
    }
}

/// Machine code counts against the heap, so code that was kept would exhaust it.
#[test]
fn code_that_is_dropped_is_freed() {
    let program = "(dotimes (i 1500 :done) (funcall (eval `(lambda (x) (+ x ,i))) 1))";
    let run = evaluate(&["--native", "always", "--max-heap", "4"], program);
    assert_eq!(run.stdout, ":DONE\n", "{run}");
}
