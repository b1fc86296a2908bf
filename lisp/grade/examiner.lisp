;;;; examiner.lisp: what every test of `rlisp grade` is built from.
;;;;
;;;; The tests run in an interpreter of their own.  The submission runs in another,
;;;; the subject, and only copies of arguments and results pass between the two.
;;;; So nothing that a submission defines or prints can reach a verdict.

(defpackage #:rlisp/grade
  (:use #:common-lisp)
  (:import-from #:rlisp.system
                #:%submitted-file #:%start-subject #:%call-subject #:%subject-function
                #:%subject-globals #:%restart-clock))
(in-package #:rlisp/grade)

;; Only the interpreter that marks a submission has these builtins.
(declaim (ftype function %submitted-file %start-subject %call-subject %subject-function
                %subject-globals %restart-clock))

(defvar *tests* '()
  "A (name function) list for each test.")

(defvar *mazes* '()
  "The mazes to mark on, smallest first.")

(defvar *case* nil
  "NIL, or a function that returns the text of the case being tried.")

(defvar *small-case-p* t
  "True if the case is so small that a call gets only a part of the test's time.")

(defvar *cases-begun* 0
  "How far the present attempt has got.")

(defvar *load-faults* '()
  "A (reason excused) list for each top-level form that the subject could not run.")

(defvar *subject-is-sound* nil
  "True if the subject has passed every test that it has been given.")

;;; Failing

(defstruct (failure (:type list))
  "Why an attempt failed and how far it got.  After a FINAL one, no other is worth making."
  text progress final)

(defun phrase (control &rest arguments)
  "Like FORMAT to a string, but it cuts a submission's big values short."
  (let ((*print-length* 24) (*print-level* 5) (*print-pretty* nil) (*print-gensym* nil)
        (*print-case* :downcase) (*package* (find-package '#:rlisp/grade)))
    (apply #'format nil control arguments)))

(defun give-up (text final)
  "End the present attempt, because of TEXT."
  (throw 'failure
    (make-failure :text (phrase "~a~@[~%~a~]" text (and *case* (funcall *case*)))
                  :progress *cases-begun*
                  :final final)))

(defun fail (control &rest arguments)
  "End the present attempt, for the reason that CONTROL and ARGUMENTS give."
  (give-up (apply #'phrase control arguments) nil))

(defmacro failure-of (&body body)
  "The failure that ends BODY, or NIL if it runs to its end."
  `(catch 'failure ,@body nil))

(defmacro unless-it-fails (form)
  "The value of FORM, or NIL if it fails."
  (let ((value (gensym)))
    `(let ((,value nil))
       (failure-of (setf ,value ,form))
       ,value)))

(defun try-each (function choices)
  "Call FUNCTION on each of CHOICES until it passes.  If it never does, fail as the
attempt that got furthest did: that one stumbled on a fault, not on a wrong choice."
  (let ((furthest nil))
    (dolist (choice choices (throw 'failure furthest))
      (let* ((*cases-begun* *cases-begun*)
             (failure (failure-of (funcall function choice))))
        (cond ((null failure) (return))
              ((failure-final failure) (throw 'failure failure))
              ((or (null furthest) (> (failure-progress failure) (failure-progress furthest)))
               (setf furthest failure)))))))

(defmacro with-case ((text &key (small t)) &body body)
  "Run BODY, and show TEXT under any failure."
  `(let ((*case* (lambda () ,text))
         (*small-case-p* ,small))
     (incf *cases-begun*)
     ,@body))

;;; The subject

(defun ask (name &rest arguments)
  "Call the subject's function NAME, and fail if it does not return.
A string names a function of stand-in.lisp."
  (multiple-value-bind (value trouble exhausted) (%call-subject name arguments *small-case-p*)
    (when trouble
      (give-up (phrase "~a ~a" (if (stringp name) "The submission" name) trouble) exhausted))
    value))

(defun setups ()
  "Each (dialect files) way to load the submission, the likeliest first."
  (loop for files in '(("maze.lisp" "search.lisp") ("search.lisp" "maze.lisp"))
        nconc (loop for dialect in (if (written-for-clisp-p) '(:clisp nil) '(nil :clisp :sbcl))
                    collect (list dialect files))))

(defun examine (function fresh)
  "Call FUNCTION with a new subject for each way to load the submission, until it passes.
Loading takes longer than most tests do, so the last test's subject is tried first, unless
FRESH.  A failure there does not count: an earlier test may have spoilt it."
  (when (or (not (shiftf *subject-is-sound* nil))
            fresh
            (failure-of (%restart-clock) (funcall function)))
    (try-each (lambda (setup)
                (setf *load-faults* (apply #'%start-subject setup))
                (funcall function))
              (setups)))
  (setf *subject-is-sound* t))

(defun require-function (name)
  "Fail unless the submission defines NAME."
  (unless (%subject-function name 0)
    (fail "~a is not defined.~@[~%Loading went wrong: ~a~]" name (first (first *load-faults*)))))

;;; Tests

(defmacro define-text-test (name &body body)
  "Define the test NAME, which only reads the submission.  It passes unless BODY fails."
  `(push (list ,name (lambda () ,@body)) *tests*))

(defmacro define-test ((name &key fresh) &body body)
  "Define the test NAME, which runs the submission.  FRESH asks for a subject that has only loaded."
  `(define-text-test ,name (examine (lambda () ,@body) ,fresh)))

(defmacro define-search-test (name (search) &body body)
  "Define a test for each algorithm, with SEARCH bound to the name of its function."
  `(dolist (,search '(bfs ucs gbfs a*))
     (let ((,search ,search))
       (define-test ((phrase "~a: ~a" ,search ,name)) ,@body))))

(defun begin (mazes)
  "Get ready to mark on MAZES, which is what SURVEY-MAZES printed."
  (setf *mazes* (read-from-string mazes)))

(defun run-test (name)
  "NIL if the submission passes the test NAME, and otherwise the reason why not."
  (let ((*cases-begun* 0))
    (failure-text (failure-of (funcall (second (assoc name *tests* :test #'string=)))))))

;;; Results

(defun proper-list-p (object)
  "True if OBJECT is a list that ends in NIL.  No copy of a result is circular."
  (and (listp object) (null (cdr (last object)))))

(defun triple-p (object)
  "True if OBJECT has the shape of a node or a successor: three items, the last a cost."
  (and (proper-list-p object) (= (length object) 3) (realp (third object))))

(defun about-equal (a b)
  "True if the costs A and B differ by no more than rounding."
  (<= (- b 1/1000) a (+ b 1/1000)))

(defun solution-parts (result)
  "The list of actions and the cost in RESULT, as two values; NIL if it is no such pair."
  (when (and (consp result) (or (proper-list-p (car result)) (vectorp (car result))))
    (let ((cost (if (and (consp (cdr result)) (null (cddr result))) (cadr result) (cdr result))))
      (when (realp cost)
        (values (coerce (car result) 'list) cost)))))

(defun expect-solution (search result)
  "The actions and the cost in RESULT, which SEARCH returned for a problem that has a solution."
  (multiple-value-bind (actions cost) (solution-parts result)
    (unless cost
      (fail "~a returned ~s, but there is a path, so the result should be a pair (actions cost)."
            search result))
    (values actions cost)))

(defun solve (search problem)
  "The actions and the cost that SEARCH finds for PROBLEM, which has a solution."
  (expect-solution search (ask search problem)))

(defun check-replay (search actions obstacle)
  "Fail unless ACTIONS lead from the start to the goal.  OBSTACLE is a function that
says what stops a list of actions from doing so, or else returns NIL."
  (let ((reason (funcall obstacle actions)))
    (cond ((null reason))
          ((funcall obstacle (reverse actions))
           (fail "~a returned the actions ~:s, but ~a." search actions reason))
          (t (fail "~a returned the path reversed: ~s reaches the goal only if read backwards."
                   search actions)))))

(defun check-sum (search actions cost sum)
  "Fail unless COST is SUM, which is what ACTIONS cost."
  (unless (about-equal cost sum)
    (fail "~a returned the cost ~s, but the costs of its actions ~:s add up to ~s."
          search cost actions sum)))
