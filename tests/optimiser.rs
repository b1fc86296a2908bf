//! What each of the optimiser's passes makes of a small function, as `disassemble` prints it.

pub mod common;

use common::evaluate;

/// The form of the function `f` before and after a pass, once `call` has made it hot.
fn around(passes: [&str; 2], definitions: &str, call: &str) -> String {
    let listings = passes.map(|pass| {
        format!("(format t \"~&;; after {pass}~%\") (disassemble 'f :optimized :{pass})")
    });
    let program =
        format!("{definitions} (dotimes (i 30000) {call}) {} (values)", listings.join(" "));
    let run = evaluate(&[], &format!("(progn {program})"));
    assert_eq!(run.status, Some(0), "{run}");
    run.stdout
}

#[test]
fn a_counter_is_found_to_be_a_fixnum() {
    let f = "(defun f (list) (let ((n 0)) (dolist (x list n) (when x (incf n)))))";
    insta::assert_snapshot!(around(["building", "types"], f, "(f '(1 nil))"));
}

#[test]
fn a_store_ends_only_the_loads_that_it_may_change() {
    let f = "(defun f (a b) (setf (cdr b) (+ (car a) (cdr a))) (+ (car a) (cdr a) (cdr b)))";
    insta::assert_snapshot!(around(["types", "redundancy"], f, "(f (cons 1 2) (cons 3 4))"));
}

#[test]
fn counting_in_a_table_looks_up_once() {
    let f =
        "(defvar *counts* (make-hash-table)) (defun f (key table) (incf (gethash key table 0)))";
    let text = around(["types", "redundancy"], f, "(f (mod i 5000) *counts*)");
    let probes: Vec<_> =
        text.split(";; after").skip(1).map(|it| it.matches("probe").count()).collect();
    assert_eq!(probes, [2, 1], "{text}");
}

#[test]
fn the_checks_of_an_array_leave_the_loop() {
    let f = "(defvar *grid* (make-array '(2 3) :initial-element 1))
             (defun f (row) (let ((sum 0)) (dotimes (j 3 sum) (incf sum (aref *grid* row j)))))";
    insta::assert_snapshot!(around(["redundancy", "hoisting"], f, "(f 1)"));
}

#[test]
fn small_integers_need_no_check_for_overflow() {
    let f = "(defun f (x y) (+ (* x y) x))";
    insta::assert_snapshot!(around(["hoisting", "unboxing"], f, "(f 3 4)"));
    let wide = format!(
        "(progn {f} (dotimes (i 30000) (f 3 4))
                (list (f 16777215 16777215) (f 16777216 -1) (f 4294967296 4294967296)))"
    );
    let products = "(281474959933440 0 18446744078004518912)";
    assert_eq!(evaluate(&[], &wide).stdout.trim(), products);
}

#[test]
fn the_test_of_a_loop_settles_its_subscript_and_its_step() {
    let f = "(defun f (v) (let ((n 0)) (dotimes (i (length v) n) (setq n (svref v i)))))";
    insta::assert_snapshot!(around(["types", "sinking"], f, "(f #(1 2 3))"));
}

#[test]
fn a_float_goes_round_a_loop_unboxed() {
    let f = "(defun f (x n) (dotimes (i n x) (setq x (+ (* x 0.5d0) 1d0))))";
    insta::assert_snapshot!(around(["hoisting", "unboxing"], f, "(f 1d0 3)"));
}

#[test]
fn constant_subscripts_are_checked_at_once() {
    let f = "(defun f (v) (setf (svref v 0) (svref v 1)) (svref v 2))";
    insta::assert_snapshot!(around(["unboxing", "bounds"], f, "(f (vector 1 2 3))"));
    let short = format!(
        "(progn {f} (dotimes (i 30000) (f (vector 1 2 3)))
                (let ((v (vector 1 2))) (list (ignore-errors (f v)) v)))"
    );
    assert_eq!(evaluate(&[], &short).stdout.trim(), "(NIL #(2 2))");
}

#[test]
fn what_does_not_escape_is_not_allocated() {
    let f = "(defun pair (x) (list x (* x 2.5d0)))
             (defun f (x) (let ((both (pair x))) (if (> (second both) 0) (first both) both)))";
    insta::assert_snapshot!(around(["unboxing", "sinking"], f, "(f 2)"));
}

#[test]
fn a_pass_that_does_not_exist_is_refused() {
    let run = evaluate(&[], "(disassemble (lambda (x) x) :optimized :peeling)");
    assert!(run.stderr.contains("the passes are :building, :types"), "{run}");
}
