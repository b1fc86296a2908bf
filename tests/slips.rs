//! The warnings of `rlisp check` for slips that give a wrong answer and no error.

pub mod common;

use std::fs;

use common::Folder;
use serde_json::Value;

/// The findings on `program`, but for unused variables. None may be an error.
fn findings(program: &str) -> Vec<Value> {
    let run = Folder::new().with("a.lisp", program).rlisp(&["check", "--json", "a.lisp"]);
    assert_eq!(run.status, Some(0), "{run}");
    let all = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|finding| finding["code"] != "unused-variable").collect()
}

/// `line` after a fix that lies within it.
fn fixed(line: &str, fix: &Value) -> String {
    let offset = |key: &str| fix[key].as_u64().unwrap() as usize - 1;
    let replacement = fix["replacement"].as_str().unwrap();
    format!("{}{replacement}{}", &line[..offset("column")], &line[offset("end_column")..])
}

/// Each line must get one finding, and none once its fix is made.
fn described(program: &str) -> String {
    let (lines, found) = (program.lines().collect::<Vec<_>>(), findings(program));
    let numbers: Vec<_> = found.iter().map(|it| it["line"].as_u64().unwrap() as usize).collect();
    assert_eq!(numbers, (1..=lines.len()).collect::<Vec<_>>(), "{found:#?}");
    let (mut text, mut mended) = (String::new(), String::new());
    for (line, finding) in lines.iter().zip(&found) {
        let [code, message, help] =
            ["code", "message", "help"].map(|it| finding[it].as_str().unwrap());
        text += &format!("{line}\n  {code}: {message}\n  help: {help}\n");
        if !finding["fix"].is_null() {
            let line = fixed(line, &finding["fix"]) + "\n";
            text += &format!("  fixed: {line}");
            mended += &line;
        }
        text += "\n";
    }
    assert_eq!(findings(&mended), [] as [Value; 0], "{mended}");
    text
}

macro_rules! slips {
    ($($name:ident: $slips:literal but not $sound:literal)*) => {$(
        #[test]
        fn $name() {
            let sound = findings($sound);
            assert!(sound.is_empty(), "{sound:#?}");
            insta::assert_snapshot!(stringify!($name), described($slips.trim()), "");
        }
    )*};
}

slips! {
    discarded_results: r#"
(defun f1 (frontier) (sort frontier #'< :key #'third) frontier)
(defun f2 (path) (nreverse path) path)
(defun f3 (x open) (remove x open) open)
(defun f4 (path x) (append path (list x)) path)
(defun f5 (xs open) (dolist (x xs open) (when (oddp x) (delete x open))))
(defun f6 (xs) (let ((all '())) (loop for x in xs do (cons x all)) all))
(defun f7 (xs) (let ((all '())) (dolist (x xs all) (nconc all (list x)))))
(defun f8 (n) (cond ((plusp n) (1+ n)) (t (print n))) n)
(defun f9 (node) (reverse (second node)) node)
(defun f10 (n) (= n 0) n)
(defun f11 (nodes) (dolist (node nodes) (if (null (rest node)) (first node))))
(defun f12 (n) (format nil "~a" n) n)"#
    but not r#"
(defun f1 (xs) (setf xs (sort xs #'<)) (print (reverse xs)) (nreverse xs))
(defun f2 () (let ((v (vector 2 1))) (sort v #'<) v))
(defun f3 (v) (declare (type simple-vector v)) (sort v #'<) v)
(defun f4 (v) (sort v #'<) (aref v 0))
(defun f5 (v) (sort v #'<) (loop for x across v collect x))
(defun f6 (xs) (let ((v (coerce xs 'vector))) (sort v #'<) v))
(defstruct heap items)
(defun f7 (heap) (sort (heap-items heap) #'<) heap)
(defun f8 (heap) (vector-pop (heap-items heap)))
(defun f9 (xs ys) (nconc xs ys) (mapcar #'print xs) xs)
(defun f10 (x xs) (or (member x xs) (print x)) (and (remove x xs) (print x)) x)
(defun f11 (xs) (dolist (x xs) (return (reverse x))))
(defun f12 (x) (handler-case (progn (+ x 1) t) (error () nil)))
(defun f13 (xs) (prog1 (reverse xs) (print xs)))
(defmacro twice (x) `(progn ,x ,x))
(defun f16 (xs) (twice (reverse xs)))
(append '(1) '(2))"#

    identity_tests: r#"
(defun f1 (x y goal) (eq (list x y) goal))
(defun f2 (c) (eq c "%"))
(defun f3 (name) (eql "north" name))
(defun f4 (row) (equal (char row 0) "%"))
(defun f5 (x y seen) (member (list x y) seen))
(defun f6 (name table) (assoc "cost" table :test #'eq))
(defun f7 (x y seen) (pushnew (cons x y) seen))
(defun f8 (x y seen) (let ((next `(,x ,y))) (and (listp next) (not (find next seen)))))
(defun f9 (cell) (position cell '((0 0) (1 1))))
(defun f10 (name) (assoc name '(("up" . 1) ("down" . 2))))
(defun f11 (x nodes) (remove (vector x) nodes :key #'first :test #'equal))
(defun f12 (row) (count "%" (string-upcase row)))
(defun f13 (xs) (eq xs (reverse xs)))
(defun cell (x) (list x x)) (defun f14 (x seen) (adjoin (cell x) seen))
(defstruct state x) (defun f15 (x goal) (equal (make-state :x x) goal))
(defun f16 (x y) (case (list x y) (a 1)))"#
    but not r#"
(defun f1 (x y seen) (member (list x y) seen :test #'equal))
(defun f2 (x seen test) (find (list x) seen :test test))
(defun f3 (x seen) (let ((node (list x))) (push node seen) (member node seen)))
(defun f4 (xs) (let ((end (list 'end))) (dolist (x xs) (when (eq x end) (return)) (print end))))
(defvar *end* "end")
(defun f5 (x) (eq x *end*))
(defun f6 (stream) (let ((end "end")) (eq end (read stream nil end))))
(defparameter *moves* '((0 1) (1 0)))
(defun f7 (move) (position move *moves*))
(defun f8 (x) (list (member x '((0 1) (1 0)) :key #'first) (assoc x '((a 1) (b 2)))))
(defun f9 (x nodes) (pushnew (list x) nodes :key #'first))
(defun f10 (xs) (list (eq (mapcar #'1+ xs) nil) (eq xs '()) (equal xs "a")))
(defun f11 (x) (let ((y (list x))) (setf y x) (eq y x)))
(defun f12 (stream) (eq (read-line stream nil :end) :end))
(defstruct (cell (:type list)) x)
(defun f13 (x goal) (equal (make-cell :x x) goal))
(defun f14 (x) (case x (a '(eq x "data"))))
(defun f15 (stream) (let ((end (list nil))) (eq end (read stream nil end))))
(defun f16 (x) (let* ((a (list x)) (b a)) (eq b a)))"#

    table_tests: r#"
(defun f1 (x y) (let ((seen (make-hash-table))) (gethash (list x y) seen)))
(defvar *costs* (make-hash-table :test 'eq)) (defun f2 (x) (setf (gethash (cons x x) *costs*) 1))
(defparameter *names* (make-hash-table :size 9)) (defun f3 () (remhash "up" *names*))
(defun f4 (x) (let ((seen (make-hash-table :test #'equal))) (incf (gethash (vector x) seen 0))))
(defun f5 (xs) (let ((seen (make-hash-table))) (dolist (x xs) (let ((key (list x))) (print (gethash key seen))))))
(defvar *seen*) (defun f6 (x) (setf *seen* (make-hash-table)) (gethash (format nil "~a" x) *seen*))"#
    but not r#"
(defun f1 (x) (let ((seen (make-hash-table :test #'equal))) (gethash (list x) seen)))
(defun f2 (x) (let ((seen (make-hash-table :test 'equalp))) (gethash (vector x) seen)))
(defun f3 (x seen) (gethash (list x) seen))
(defun f4 (x test) (let ((seen (make-hash-table :test test))) (gethash (list x) seen)))
(defvar *ids* (make-hash-table))
(defun f5 (x) (let ((node (list x))) (setf (gethash node *ids*) x) (gethash node *ids*)))
(defvar *seen* (make-hash-table))
(defun f6 (x) (gethash (list x) *seen*))
(defun f7 (x) (let ((*seen* (make-hash-table :test #'equal))) (f6 x)))
(defun f8 () (gethash (make-array 3 :element-type 'bit) (make-hash-table :test #'equal)))"#

    changed_literals: r#"
(defun f1 () (let ((counts '(0 0))) (incf (first counts)) (incf (second counts)) counts))
(defun f2 () (sort '(3 1 2) #'<))
(defun f3 (i) (let ((grid '((0 0) (0 0)))) (setf (nth i (nth i grid)) 1) grid))
(defun f4 (x) (let ((path '(start))) (setf path (nconc path (list x))) path))
(defun f5 () (let ((row "....")) (setf (char row 0) #\%) row))
(defun f6 () (let ((board #(1 2))) (rotatef (aref board 0) (aref board 1)) board))
(defun f7 () (let ((board #2A((1 2)))) (setf (aref board 0 0) 0) board))
(defvar *board*) (defun f8 () (setf *board* '(0 0)) (setf (car *board*) 1))"#
    but not r#"
(defun f1 () (let ((counts (list 0 0))) (incf (first counts)) counts))
(defun f2 (x) (let ((xs '(1 2))) (push x xs) (setf (first xs) 0) (pop xs) xs))
(defun f3 () (let ((xs '(2 1))) (setf xs (copy-list xs)) (sort xs #'<)))
(defun f4 (xs) (nconc xs '(end)))
(defun f5 (x) (let ((xs '())) (nconc xs (list x))))
(defparameter *board* '(0 0))
(defun f6 () (setf (first *board*) 1) (setf *board* nil))
(defun f7 (x) (let ((xs `(,x 0))) (setf (first xs) 1) xs))
(defun f8 () (let ((xs '(0))) (dotimes (i 2) (when (= i 1) (incf (car xs))) (setf xs (list i)))))"#

    case_keys: r#"
(defun f1 (c) (case c ("%" :wall) (t :floor)))
(defun f2 (name) (ecase name (("up" "down") 1)))
(defun f3 (direction) (case direction ('east 1) (t 0)))
(defun f4 (direction) (case direction (('east 'west) 1) (t 0)))
(defun f5 (x) (case x ('nil 1)))
(defun f6 (move) (case move ('(0 1) :east)))
(defun f7 (move) (case move (((0 1) (0 -1)) :sideways)))"#
    but not r#"
(defun f1 (x) (case x ((quote function) 1) (quote 2) ((#\% 1 :a nil) 3) (otherwise 4)))
(defun f2 (x) (typecase x ((integer 0 (9)) 1)))"#

    wrong_constants: r#"
(defun f1 (x) (+ x "1"))
(defun f2 (c) (char= c "%"))
(defun f3 (cost) (* 2 'cost))
(defun f4 (x) (= x nil))
(defun f5 (path) (nth path 0))
(defun f6 (table) (setf (gethash table :cost) 1))
(defun f7 (path) (append 'start path))
(defun f8 (xs) (mapcar '(lambda (x) x) xs))
(defun f9 (xs) (elt xs -1))
(defun f10 (x) (format "~a" x))"#
    but not r#"
(defun f1 (x) (list (+ x 1.5 1/2) (car nil) (length "abc") (append x 'end) (string= x 'a)))
(defun f2 (x) (list (mapcar 'car x) (aref #(1) 0) (subseq x 0 nil) (nth 0 '(1))))
(defun f3 () (let ((best nil)) (when best (+ best 1))))
(defun f4 () (ignore-errors (car 5)))
(defmacro optional-sum (x) `(when ,x (+ ,x 1)))
(defun f5 () (optional-sum nil))"#

    format_strings: r#"
(defun f1 (n) (format t "~a of ~a~%" n))
(defun f2 (n) (format t "cost:~%" n))
(defun f3 (n) (format t "~{~a" n))
(defun f4 (n) (format t "~a~n" n))
(defun f5 () (error "no path from ~s"))
(defun f6 (n) (format nil "~va~^ ~a" n))
(defun f7 (n) (format nil "~:[~a~;~d~]" n))"#
    but not r#"
(defun f1 (n) (format t "~d step~:p~%~10t~~" n))
(defun f2 (n) (format t "~a~^, ~a" n))
(defun f3 (n) (format t "~{~a~^ ~} ~@{~a~}" n n n))
(defun f4 (n) (format t "~a ~:*~a" n))
(defun f5 (n) (format t "~:[none~;~a~] ~@[~a~]" n n n))
(defun f6 (n) (format t "~? ~(~a~) ~#[~;~a~]" "~a" (list n) n))
(defun f7 (n) (apply #'format t "~a ~a" n))
(defun f8 (n) (error 'type-error :datum n :expected-type 'list))"#

    lost_assignments: r#"
(defun f1 (x seen) (push x seen)) (defun g1 (xs seen) (dolist (x xs seen) (f1 x seen)))
(defun f2 (xs frontier) (dolist (x xs) (push x frontier)))
(defun f3 (xs frontier) (loop for x in xs do (setf frontier (append frontier (list x)))))
(defun f4 (count) (incf count) t)
(defun f5 (queue) (pop queue))
(defun f6 (a b) (rotatef a b))
(defun f7 (x seen) (when x (pushnew x seen))) (defvar *seen* nil) (f7 1 *seen*)
(defun f8 (xs) (flet ((add (x all) (push x all) x)) (add 1 xs)))"#
    but not r#"
(defun f1 (x seen) (push x seen)) (defun g1 (seen) (setf seen (f1 1 seen)) (f1 2 nil) seen)
(defun f2 (xs all) (dolist (x xs all) (push x all)))
(defun f3 (x seen) (push x seen) (dolist (y x) (f3 y seen)))
(defun f4 (xs) (loop while xs do (print (first xs)) (pop xs)))
(defun f5 (xs) (list (pop xs) (pop xs)))
(defun f6 (n) (lambda () (incf n)))
(defun f7 (n) (let ((show (lambda () (print n)))) (setf n 1) (funcall show)))
(defun f8 (xs) (dotimes (i 3) (print (pop xs))))
(defun f9 (state xs) (dolist (x xs) (setf state (print (cons x state)))))
(defun f10 (node &optional (n 0) &key (k n)) (push k (second node)) (incf (first node)) nil)
(defun f11 (a b) (when (> a b) (rotatef a b)) (list a b))
(defun f12 (xs) (tagbody again (print xs) (pop xs) (go again)))
(defun f13 (a b) (dotimes (i 3) (setf a (+ a 1) b a)) b)"#

    shared_elements: r#"
(defun f1 (w h) (make-list h :initial-element (make-list w :initial-element 0)))
(defun f2 (w h) (make-array h :initial-element (make-array w)))
(defun f3 () (let ((grid (make-list 3 :initial-element (list 0 0)))) (incf (caar grid)) grid))
(defun f4 () (make-array 9 :initial-element '(0 0))) (defun g4 () (let ((all (f4))) (incf (first (aref all 0))) all))
(defstruct cell seen) (defun f5 () (let ((cells (make-array 9 :initial-element (make-cell)))) (setf (cell-seen (aref cells 0)) t) cells))
(defun f6 () (let* ((row (list 0 0)) (grid (make-list 2 :initial-element row))) (incf (caar grid)) grid))"#
    but not r#"
(defun f1 (n) (list (make-list n :initial-element 0) (make-array n :initial-element '(0 0))))
(defun f2 (n) (let ((all (make-array n :initial-element nil))) (push 1 (aref all 0)) all))
(defun f3 (n) (let ((all (make-array n :initial-element (list 0)))) (push 1 (aref all 0)) all))
(defun f4 (n) (let ((all (make-array n :initial-element (list 0))))
                (dotimes (i n) (setf (aref all i) (list i)))
                (incf (first (aref all 0)))))
(defun f5 (n) (make-array (list n n) :initial-contents (make-list n :initial-element (make-list n))))
(defun f6 (n) (copy-tree (make-list n :initial-element (make-list n))))
(defun f7 (n) (let ((rows (make-list n :initial-element (make-list n)))) (mapcar #'copy-list rows)))
(defun f8 (n) (let ((all (make-array n :initial-element (make-array 0))))
                (dotimes (i n all) (setf (aref all i) (make-array n)))))"#

    shallow_copies: r#"
(defun f1 (board r) (let ((new (copy-list board))) (rotatef (nth 0 (nth r new)) (nth 1 (nth r new))) new))
(defun f2 (rows) (let* ((new (copy-seq rows)) (row (aref new 0))) (setf (char row 0) #\%) new))
(defun f3 (key table) (let ((new (copy-list table))) (setf (cdr (assoc key new)) 1) new))
(defstruct board tiles) (defun f4 (old) (let ((new (copy-board old))) (setf (aref (board-tiles new) 0) 1) new))
(defun clone (board) (copy-list board)) (defun f5 (board) (let ((new (clone board))) (incf (caar new)) new))"#
    but not r#"
(defun f1 (board) (let ((new (copy-list board))) (rotatef (nth 0 new) (cadr (cdr new))) new))
(defun f2 (board) (let ((new (copy-tree board))) (setf (nth 0 (nth 0 new)) 1) new))
(defun f3 (board) (let ((new (copy-list board)))
                    (setf (first new) (copy-list (first new)) (caar new) 1)
                    new))
(defstruct board tiles)
(defun clone (old) (let ((new (copy-board old))) (setf (board-tiles new) (copy-seq (board-tiles old))) new))
(defun f4 (old) (let ((new (clone old))) (setf (aref (board-tiles new) 0) 1) new))
(defun f5 (rows) (let ((new (copy-seq rows))) (map-into new #'copy-seq new) (setf (aref (aref new 0) 0) 1) new))
(defun f6 (xs) (let ((new (copy-list xs))) (setf (cdr (last new)) new)))
(defun detach (board) (setf (board-tiles board) (copy-seq (board-tiles board))))
(defun f7 (old) (let ((new (copy-board old))) (detach new) (setf (aref (board-tiles new) 0) 1) new))"#

    joined_stores: r#"
(defvar *roads*) (defun f1 (towns) (mapcan (lambda (x) (cdr (assoc x *roads*))) towns))
(defun f2 (towns roads) (mapcan #'(lambda (x) (and x (gethash x roads))) towns))
(defun next (town) (get town 'neighbours)) (defun f3 (towns) (mapcan #'next towns))
(defun f4 () (mapcan #'rest *roads*))
(defun f5 (xs) (mapcan (lambda (x) (if x '(up down) nil)) xs))
(defun f6 (towns) (loop for town in towns nconc (next town)))"#
    but not r#"
(defvar *roads*)
(defun f1 (towns) (mapcan (lambda (x) (copy-list (cdr (assoc x *roads*)))) towns))
(defun f2 (xs) (mapcan (lambda (x) (and (member x *roads*) (list x))) xs))
(defconstant fail nil)
(defun f6 (xs) (mapcan (lambda (x) (if x (list x) fail)) xs))
(defun f3 (xs) (mapcan #'rest (mapcar #'copy-list xs)))
(defun f4 (xs) (let ((groups (f3 xs))) (mapcan (lambda (x) (cdr (assoc x groups))) xs)))
(defun f5 (xs) (loop for x in xs append (get x 'neighbours) nconc (list x)))"#

    shared_loop_variables: r#"
(defun f1 () (loop for d in '(-1 1) collect (lambda (p) (+ p d))))
(defun f2 (all) (dotimes (i 3 all) (push #'(lambda () i) all)))
(defun f3 (v) (do ((i 0 (1+ i))) ((= i 3)) (setf (aref v i) (cons i (lambda () i)))))"#
    but not r#"
(defun f1 (xs) (loop for d in xs collect (mapcar (lambda (p) (+ p d)) xs)))
(defun f2 (xs all) (dolist (x xs all) (push (lambda () x) all)))
(defun f3 (xs) (loop for x in xs collect (let ((x x)) (lambda () x))))
(defun f4 (xs) (loop for x in xs when x return (lambda () x)))
(defun f5 (xs) (loop with n = 0 for x in xs collect (lambda () (incf n))))"#

    quoted_code: r#"
(defun f1 (s) (mapcar (lambda (op) (funcall op s)) '(#'1+ #'1-)))
(defun f2 (x y) '((+ x 1) y))
(defun f3 (cell) '(move cell 1 "fast" (via cell) (a b)))
(defun f4 (x) (print 'x))
(defmacro f5 (form) `(print form))
(defun f6 (x y) '(x . y))"#
    but not r#"
(defun f1 (x) (list '(mapcar #'car x) x))
(defun f2 (list) '(list 1 2))
(defun f3 () (print 'x) (let ((x 1)) 2))"#

    standard_names: r#"
(defun count (xs) xs)
(defun symbol (x) x)
(defvar position 0)
(defparameter *print-length* 9)
(defstruct tree left)
(defstruct step cost)
(defun f1 () (labels ((search (x) x)) (search 1)))"#
    but not r#"
(defun f1 (list) (let ((count 1)) (flet ((symbol (x) x)) (symbol (cons count list)))))
(defstruct (position (:type list)) x)
(defstruct (tree (:copier nil)) left)
(defmethod print-object ((tree tree) stream) (princ 1 stream))
(unless (fboundp 'complement) (defun complement (f) f))
(defpackage :own (:use :cl) (:shadow #:count))
(in-package :own)
(defun count (xs) xs)"#

    states_compared_by_identity: r#"
(defun f1 (problem node seen) (unless (member (first node) seen) (successors problem (first node))))
(defun f2 (problem state) (let ((seen (make-hash-table))) (or (gethash state seen) (goal-test problem state))))"#
    but not r#"
(defun f1 (problem state seen) (or (member state seen :test #'equal) (successors problem state)))
(defun f2 (problem node seen) (or (member (second node) seen) (successors problem (first node))))
(defun f3 (town seen) (or (member town seen) (successors 'romania town)))"#
}

#[test]
fn a_redefined_function_is_not_judged_as_the_standard_one() {
    let program = "(defun f1 (xs) (flet ((reverse (x) (print x))) (reverse xs) xs))
(defun f2 (xs) (union xs xs) xs)
(defun union (a b) (print (list a b)))";
    let codes: Vec<_> = findings(program).iter().map(|it| it["code"].clone()).collect();
    assert_eq!(codes, ["standard-name", "standard-name"]);
}

#[test]
fn a_variable_whose_use_is_misspelt_is_not_called_unused() {
    let program = "(defun f1 (frontier) fronteir) (defun f2 (n) n-1) (defun f3 (a) (>a 1))";
    let run = Folder::new().with("a.lisp", program).rlisp(&["check", "a.lisp"]);
    assert!(!run.stderr.contains("ignore"), "{run}");
    insta::assert_snapshot!(run);
}

#[test]
fn a_hint_fits_the_form_that_binds_the_variable() {
    let program = "(defun firsts (pairs) (loop for (a b) in pairs collect a))";
    let run = Folder::new().with("a.lisp", program).rlisp(&["check", "a.lisp"]);
    assert!(run.stderr.contains("write `nil` in place of `b`"), "{run}");
    let run = Folder::new().with("a.lisp", "(let ((x 1)\n  (print x)))").rlisp(&["a.lisp"]);
    assert!(run.stderr.contains("has no body") && !run.stderr.contains("let*"), "{run}");
}

/// Each program in `tests/mistakes/` begins with a comment on what should be said of it.
#[test]
fn whole_programs_with_a_well_known_mistake() {
    let cases = [
        ("asd-loaded", ""),
        ("asd-name", ""),
        ("changed-state", "solve tiny.lay -a bfs --load"),
        ("comma-in-quote", ""),
        ("literal-plist", "check"),
        ("loop-closure", "check"),
        ("lost-push", "check"),
        ("mapcan-shared", "check"),
        ("member-on-states", "check"),
        ("missing-space", ""),
        ("quoted-functions", ""),
        ("quoted-variables", "check"),
        ("shallow-copy", "check"),
        ("shared-rows", "check"),
    ];
    let said = cases.map(|(name, command)| {
        let file = format!("{name}.lisp");
        let text = fs::read(format!("{}/tests/mistakes/{file}", env!("CARGO_MANIFEST_DIR")));
        let folder = Folder::new().with(&file, text.unwrap());
        let arguments: Vec<_> = command.split_whitespace().chain([&*file]).collect();
        let run = folder.rlisp(&arguments).to_string();
        let here = folder.path().canonicalize().unwrap();
        format!("$ rlisp {}\n{}", arguments.join(" "), run.replace(here.to_str().unwrap(), "."))
    });
    insta::assert_snapshot!(said.join("\n"));
}

#[test]
fn a_warning_shows_where_the_table_or_the_literal_is_made() {
    let program = "(defvar *seen* (make-hash-table))

(defun visit (x y)
  (let ((counts '(0 0)))
    (unless (gethash (list x y) *seen*)
      (setf (gethash (list x y) *seen*) t)
      (incf (first counts)))))
";
    insta::assert_snapshot!(Folder::new().with("a.lisp", program).rlisp(&["check", "a.lisp"]));
}

#[test]
fn a_run_warns_once_of_each_standard_operator_that_is_replaced() {
    let warnings = |program: &str| {
        let run = Folder::new().with("a.lisp", program).rlisp(&["a.lisp"]);
        assert_eq!(run.status, Some(0), "{run}");
        let lines = run.stderr.lines().filter_map(|line| line.strip_prefix("warning: "));
        lines.map(|line| line.split(' ').next().unwrap().to_string()).collect::<Vec<_>>()
    };
    let program = "(defun count (x) x) (defun count (y) y) (defmacro step (x) x) (defstruct tree)";
    assert_eq!(warnings(program), ["COUNT", "STEP", "COPY-TREE"]);
    // SBCL 2.2.9 runs each of these.
    for fine in [
        "(shadow 'count) (defun count (x) x)",
        "(unless (fboundp 'count) (defun count (x) x))",
        "#+sbcl (sb-ext:unlock-package :cl) (defun count (x) x)",
        "(defclass lid () ()) (defmethod close ((it lid) &key abort) abort)",
        "(defun my-count (count) count)",
    ] {
        assert_eq!(warnings(fine), [""; 0], "{fine}");
    }
}
