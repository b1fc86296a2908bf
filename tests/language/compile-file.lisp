;;; What COMPILE and COMPILE-FILE do, and what they report.

(defvar *events* '())

(defun write-source (name &rest lines)
  "Writes LINES to the file NAME."
  (with-open-file (out name :direction :output :if-exists :supersede)
    (format out "~{~a~%~}" lines)))

(defun events (function &rest arguments)
  "What a call of FUNCTION pushes on *EVENTS*."
  (let ((*events* '()))
    (apply function arguments)
    (reverse *events*)))

(write-source "phases.lisp"
              "(eval-when (:compile-toplevel) (push :compile *events*))"
              "(eval-when (:load-toplevel) (push :load *events*))"
              "(eval-when (:execute) (push :execute *events*))"
              "(defmacro both-times (x) `(eval-when (:compile-toplevel :load-toplevel) ,x))"
              "(both-times (push :both *events*))"
              "(let () (eval-when (:execute) (push :inner *events*)))"
              "(push #.(pathname-name (or *compile-file-truename* \"none\")) *events*)")

(check (events #'compile-file "phases.lisp" :output-file "moved.fasl") (:compile :both))
(check (events #'load "moved.fasl") (:load :both :inner "phases"))
(check (events #'load "phases.lisp") (:execute :inner "none"))
(check (equal (compile-file "phases") (truename (compile-file-pathname "phases.lisp"))) t)

(write-source "late.lisp" "(defun late () 5)" "(eval-when (:compile-toplevel) (defun early () 6))"
              "(push #.(early) *events*)")
(check (events #'load (compile-file "late.lisp")) (6))

#+rlisp
(progn
  (write-source "needy.lisp" "(defun needed () 5)" "(push #.(needed) *events*)")
  (check (events #'load (compile-file "needy.lisp")) (5))
  (write-source "old.fasl" ";;; rlisp compiled file, version 1, of /gone/old.lisp"
                "(eval-when (:compile-toplevel) (defun for-macro () 9))"
                "(defmacro nine () (for-macro))" "(push (nine) *events*)")
  (check (events #'load "old.fasl") (9)))

;;; Warnings and failure

(defun quietly (function &rest arguments)
  "The values of a call of FUNCTION, which prints nothing."
  (let ((*error-output* (make-broadcast-stream)) (*standard-output* (make-broadcast-stream)))
    (apply function arguments)))

(defun compile-text (text)
  "The values of COMPILE-FILE for a file that holds TEXT."
  (write-source "text.lisp" text)
  (quietly #'compile-file "text.lisp"))

(defun verdict (text)
  (rest (multiple-value-list (compile-text text))))

(defmacro refusing () (error "No."))
(defmacro warning-of (type) (warn type) nil)

(check (verdict "(defun sound (x) (dolist (y x) (print y)))") (nil nil))
(check (verdict "(defstruct p x) (defstruct (q (:include p))) (defconstant +k+ 2) '#.+k+") (nil nil))
(check (verdict "(defun f () (nopkg:foo))") (t t))
(check (verdict "(defun f () 1))") (t t))
(check (verdict "(defun f () 1") (t t))
(check (verdict "(defun f () (refusing))") (t t))
(check (verdict "(refusing)") (t t))
(check (verdict "(let ((1 2)) 3)") (t t))
(check (verdict "(defun f () (go nowhere))") (t t))
(check (verdict "(defun f () (warning-of warning))") (t t))
(check (verdict "(defun f () (warning-of style-warning))") (t nil))
(check (verdict "(defun f () '#.#'car)") (t t))
(check (rest (multiple-value-list (quietly #'compile nil '(lambda () (let ((1 2)) 3))))) (t t))
(check (rest (multiple-value-list (quietly #'compile nil '(lambda () (refusing))))) (t t))
(check (rest (multiple-value-list (quietly #'compile nil '(lambda () (warning-of style-warning)))))
       (t nil))
(check (rest (multiple-value-list (compile nil '(lambda (x) x)))) (nil nil))

;;; What was read and expanded stays as it was

(defun loaded-value (file)
  (first (events #'load file)))

(defmacro check-kept (bindings text &rest expected)
  "The value of the form in TEXT, compiled under BINDINGS and loaded without them."
  `(check (loaded-value (let ,bindings
                          (compile-text (concatenate 'string "(PUSH " ,text " CL-USER::*EVENTS*)"))))
          ,@expected))

(defpackage :elsewhere (:use :common-lisp))
(defvar *level* 0)
(defmacro level-now () *level*)
(defmacro counting () (push :expanded *events*) (length *events*))

(check-kept ((*read-default-float-format* 'double-float)) "(/ 1.0 4)" 0.25d0)
(check-kept ((*features* (cons :debug-build *features*))) "#+debug-build 1 #-debug-build 2" 1)
(check-kept ((*read-base* 16)) "10" 16)
(check-kept ((*package* (find-package :elsewhere))) "'name" elsewhere::name)
(check-kept ((*readtable* (let ((table (copy-readtable)))
                            (setf (readtable-case table) :preserve)
                            (set-macro-character #\! (constantly 7) nil table)
                            table)))
            "'(! Mixed)" (7 |Mixed|))
(check-kept ((*level* 3)) "(list #.*level* (level-now) (funcall (lambda () (level-now))))" (3 3 3))
(check (events #'load (let ((*events* '())) (compile-text "(push (list (counting)) *events*)"))) ((1)))
(check (events #'compile-text "(defun once () (load-time-value (push :loaded *events*)))") ())
(check (events #'load "text.fasl") (:loaded))

(defstruct spot x)
(defmethod make-load-form ((spot spot) &optional environment)
  (make-load-form-saving-slots spot :environment environment))

(check-kept () "'(#\\a 1/3 #c(1 2) 100000000000000000000 -0.0 1d300 #*101 #2a((a) (\"b\")) #p\"a.b\")"
            (#\a 1/3 #c(1 2) 100000000000000000000 -0.0 1d300 #*101 #2a((a) ("b")) #p"a.b"))
(check-kept () "(spot-x #s(spot :x (1 2)))" (1 2))
(check-kept () "(array-element-type #.(make-array 1 :element-type '(unsigned-byte 8)))"
            (unsigned-byte 8))
(check-kept () "(gethash \"k\" #.(let ((h (make-hash-table :test 'equal))) (setf (gethash \"k\" h) 1) h))"
            1)
(check-kept () "(let ((x '#1=(#2=#:g #2# . #1#))) (list (eq x (cddr x)) (eq (first x) (second x))))"
            (t t))
(check-kept () "(let ((x '#1=#(#1#))) (eq x (aref x 0)))" t)

(with-open-file (out "bytes.lisp" :direction :output :if-exists :supersede :external-format :utf-8)
  (format out "(push (length ~s) *events*)" (string (code-char 233))))
(check (events #'load (compile-file "bytes.lisp" :external-format :latin-1)) (2))

(check (plusp (length (with-output-to-string (*error-output*) (compile nil '(lambda () (refusing))))))
       t)

;; A macro of ours makes new gensyms as the file loads, and the expansions inside it must follow.
(defmacro expanded (form &environment environment) (macroexpand form environment))
(check-kept () "(with-package-iterator (next :elsewhere :internal) (values (next)))" t)
(check-kept () "(with-accessors ((x spot-x)) (make-spot :x 4) (expanded x))" 4)

;;; Only a bare output name is taken to be beside the source
(check (loop for output in '("b.fasl" "out/b.fasl" "out/")
             for path = (compile-file-pathname "src/a.lisp" :output-file output)
             collect (list (find (car (last (pathname-directory path))) '("src" "out") :test #'equal)
                           (count "src" (last (pathname-directory path) 2) :test #'equal)
                           (pathname-name path)))
       (("src" 1 "b") ("out" 0 "b") ("out" 0 "a")))
