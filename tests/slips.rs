//! The warnings of `rlisp check` for slips that give a wrong answer and no error.

pub mod common;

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
(defun f14 (xs) (flet ((reverse (x) (print x))) (reverse xs) xs))
(defun f15 (xs) (union xs xs) xs)
(defun union (a b) (print (list a b)))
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
