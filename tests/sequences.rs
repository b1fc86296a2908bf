//! What the scripts in `tests/language/` cannot check of lists and arrays: the dialect, and hints.

pub mod common;

use common::evaluate;

/// The expected values are CLISP's.
#[test]
fn the_clisp_dialect_keeps_order_and_fills_with_nil() {
    for (expression, expected) in [
        ("(make-array '(1 2))", "#2A((NIL NIL))"),
        ("(make-sequence 'vector 2)", "#(NIL NIL)"),
        ("(union '(1 2 3) '(7 3 9 4 2 8))", "(1 7 3 9 4 2 8)"),
        ("(intersection '(1 2 3 4) '(3 9 4 8))", "(3 4)"),
        ("(set-difference '(1 2 3) '(2))", "(1 3)"),
        ("(set-exclusive-or '(1 2 3 4) '(3 9 4 8))", "(1 2 9 8)"),
        ("(let ((x (list 4 3 2 1))) (sort x #'<) x)", "(1 2 3 4)"),
        ("(let ((x (list 1 2 3))) (nreverse x) x)", "(3 2 1)"),
        ("(sort (vector '(1 a) '(0 b) '(0 c)) #'< :key #'car)", "#((0 B) (0 C) (1 A))"),
    ] {
        let run = evaluate(&["--dialect", "clisp"], expression);
        assert_eq!(run.stdout.trim(), expected, "{expression}: {run}");
    }
}

#[test]
fn a_slip_gets_advice() {
    for (expression, advice) in [
        ("(aref #(1 2) (sqrt 1))", "use `isqrt`, or run with `--dialect clisp`"),
        ("(make-array (list (sqrt 9) 3))", "use `isqrt`"),
        ("(nth (/ 3 2) '(1 2))", "`floor` divides"),
        ("(nth '(1 2) 0)", "takes the index first"),
        ("(let ((n 5)) (remove-if #'evenp n))", "this is 5"),
        ("(let ((n 5)) (find-if (lambda (x) x) n))", "this is 5"),
        ("(let ((n 5)) (mapcar #'car n))", "this is 5"),
        ("(let ((n -1)) (find 1 '(2) :key #'car :start n))", "this is -1"),
        ("(defun f (list) (mapcar (lambda (x) (1+ x)) list)) (f '(a))", "(LAMBDA A)"),
        ("(eval '(and t (+ 1 nil)))", "--> -e:1:15"),
        ("(elt '(1 2) 2)", "from 0 to 1"),
        ("(make-array '(n n))", "write (list rows columns)"),
        ("(length (append '(1) 2))", "dotted list"),
        ("(append 1 '(2))", "wrap a single element"),
        ("(concatenate \"a\" \"b\")", "the type of the result"),
        ("(vector-push-extend 1 (vector))", ":fill-pointer 0"),
        ("(make-array 1000000000000)", "--max-heap"),
    ] {
        let run = evaluate(&[], expression);
        assert!(run.status == Some(1) && run.stderr.contains(advice), "{expression}: {run}");
    }
}
