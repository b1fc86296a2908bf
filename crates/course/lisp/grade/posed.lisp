;;;; posed.lisp: posing an instructor's problem file to a search.
;;;;
;;;; The file is loaded into a package of its own, so that its helpers and the submission's
;;;; cannot replace each other.

(defpackage #:rlisp/problem
  (:use #:common-lisp)
  (:shadow #:in-package #:load #:require)
  (:import-from #:cl-user cl-user::start-state cl-user::goal-state))
(in-package #:rlisp/stand-in)

(defmacro rlisp/problem::in-package (name)
  "Like IN-PACKAGE, but the problem's package stands for CL-USER."
  `(in-package ,(if (eq (find-package name) (find-package '#:cl-user)) '#:rlisp/problem name)))

(defun user-functions ()
  "A (name function) list for each function of CL-USER."
  (loop for name being the present-symbols of '#:cl-user
        when (and (fboundp name) (not (macro-function name)))
          collect (list name (fdefinition name))))

(defun borrowing (loader arguments)
  "Apply LOADER to ARGUMENTS, and give the problem's package what that defines in CL-USER."
  (let ((before (user-functions)))
    (prog1 (apply loader arguments)
      (loop for (name function) in (set-difference (user-functions) before :test #'equal)
            do (setf (fdefinition (intern (string name) '#:rlisp/problem)) function)))))

(defun rlisp/problem::load (&rest arguments)
  "Like LOAD, for a problem that builds on a bundled one."
  (borrowing #'load arguments))

(defun rlisp/problem::require (&rest arguments)
  "Like REQUIRE, for a problem that builds on a bundled one."
  ;; The grader or the submission may have loaded the module, and replaced its functions.
  (let ((*modules* '()))
    (borrowing #'require arguments)))

(defvar *definitions* '()
  "A (name function) list for each function of the problem that is used.")

(defvar *samples* '()
  "What the problem's SAMPLE-PROBLEMS returned.")

(defun problem-call (name &rest arguments)
  "Call the problem's function NAME."
  (apply (or (second (assoc name *definitions*))
             (error "The problem does not define ~a." name))
         arguments))

(defun load-problem (text)
  "Load TEXT, and return its samples.  A file that insists on defining CL-USER's functions
has them taken away again."
  (let* ((names '(:successors :goal-test :h :sample-problems :f :g :make-child))
         (shared (mapcar (lambda (name) (intern (string name) '#:cl-user)) names))
         (replaced (append (user-functions) (replace-functions (mapcar #'list shared))))
         (*package* (find-package '#:rlisp/problem))
         (*readtable* (copy-readtable nil))
         ;; Samples that are made at random must be the same in every interpreter.
         (*random-state* (rlisp.system::%random-state 1 0)))
    (unwind-protect
         (progn
           (load (make-string-input-stream text))
           (setf *definitions*
                 (loop for name in names
                       for symbol in shared
                       collect (list name (some #'own-function
                                                (list (intern (string name)) symbol))))
                 *samples* (problem-call :sample-problems)))
      (replace-functions replaced))))

(defun sample (index)
  "The sample problem INDEX."
  (second (nth index *samples*)))

(defun pose-sample (index names own path-order)
  "Define NAMES for the sample INDEX, as INSTALL-PROBLEM does.  OWN is NIL, or a problem of the
submission's and its start, which then stand for the sample's.  Return a list of the problem to
search and the definitions that undo all this."
  (let* ((sample (sample index))
         (start (get sample 'cl-user::start-state))
         (goal (get sample 'cl-user::goal-state))
         ;; Like states are handed out as one object, so that EQUAL will do for vectors too.
         (outer-states (rlisp:make-state-table))
         (inner-states (rlisp:make-state-table)))
    (labels ((hand-out (state outer)
               (setf (gethash outer inner-states) (list state)
                     (gethash state outer-states) outer))
             (outer (state)
               (or (gethash state outer-states)
                   (hand-out state (if own (list :state state) state))))
             (inner (state)
               (first (or (gethash state inner-states)
                          (error "~s is not a state of this problem." state))))
             (successors (state)
               (loop for (next . move) in (problem-call :successors sample (inner state))
                     collect (cons (outer next) (copy-list move))))
             (goal-test (state)
               (problem-call :goal-test sample (inner state)))
             (h (node)
               (let ((state (if (and (consp node) (gethash (first node) inner-states))
                                (first node)
                                node)))
                 (problem-call :h (list (inner state) '() 0) goal))))
      (hand-out start (if own (second own) start))
      (list (if own
                (first own)
                (make-problem 'cl-user::start-state start 'cl-user::goal-state goal))
            (install-problem names #'successors #'goal-test #'h path-order)))))

(defun replay-sample (index actions)
  "The cost of ACTIONS in sample INDEX if they reach a goal, and how many can be followed.
They are copies from another interpreter, so they are compared as they print."
  (let* ((sample (sample index))
         (state (get sample 'cl-user::start-state))
         (sum 0)
         (*print-pretty* nil))
    (loop for action in actions
          for taken from 0
          for move = (find (princ-to-string action) (problem-call :successors sample state)
                           :key (lambda (move) (princ-to-string (second move))) :test #'string=)
          unless move return (values nil taken)
          do (setf state (first move))
             (incf sum (third move))
          finally (return (values (and (problem-call :goal-test sample state) sum)
                                  (length actions))))))
