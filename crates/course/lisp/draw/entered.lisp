;;;; The states that a search has entered so far, for its picture at a stop in the debugger.
;;;;
;;;; A run that is being recorded has them already.  Any other program is watched by tracing
;;;; SUCCESSORS with a condition that is never true, since a trace outlasts DEFUN.  This file is
;;;; loaded before every such program, so it is small and loads the drawing only when asked.

(defpackage #:rlisp/entered (:use #:common-lisp))
(in-package #:rlisp/entered)

(defvar *problem* nil "What SUCCESSORS was last given as its problem.")
(defvar *states* '() "The states that it was given in the latest search, the latest first.")
(defvar *count* 0 "How many they are.")
(defvar *stopped* nil "True while the calls are made from the debugger, and not by the search.")

(defparameter *most-states* 100000)

(defun problem-p (object)
  "True if OBJECT is a search problem."
  (and (symbolp object) (get object (find-symbol "START-STATE" '#:cl-user))))

(defun note-call (arguments)
  "Note a call of SUCCESSORS, and return NIL.  A search begins with the very object that is the
start state, whereas one that comes back to the start has a copy of it."
  (destructuring-bind (&optional problem state &rest others) arguments
    (when (and (not *stopped*) (not others) (problem-p problem))
      (when (or (not (eq problem *problem*)) (eq state (problem-p problem)))
        (setf *problem* problem *states* '() *count* 0))
      (when (< *count* *most-states*)
        (incf *count*)
        (push state *states*))))
  nil)

(defun start-watching ()
  "Note each call of SUCCESSORS, unless the user traces it."
  (let ((name (intern "SUCCESSORS" '#:cl-user)))
    (unless (or (rlisp.system::traced-among (list name)) (macro-function name))
      (rlisp.system::start-tracing name (list :condition #'note-call)))))

(defun stop-watching ()
  "Undo START-WATCHING."
  (setf *problem* nil *states* '())
  (loop for (name nil nil options) in (rlisp.system::traced-among '())
        when (eq (getf options :condition) #'note-call)
          do (rlisp.system::untrace-functions (list name))))

(defun picture (values run grid)
  "The (replay . cell) of the search whose variables hold VALUES, or NIL.  RUN is NIL, or the run
that is being recorded, and GRID is as for MAKE-SCENE-OF.  The drawing would load the library's
searches into a program that has none, so such a program gets no picture."
  (let ((problem (or (find-if #'problem-p values) *problem*)))
    (when (and (or run problem)
               (loop for name in '("BFS" "UCS" "GBFS" "A*")
                     thereis (fboundp (find-symbol name '#:cl-user))))
      (unless (find-package '#:rlisp/unfinished)
        (load (rlisp:library-file "draw/unfinished.lisp")))
      (if run
          (funcall (find-symbol "REPLAY-OF-RUN" '#:rlisp/unfinished) run values grid)
          (funcall (find-symbol "REPLAY-OF-STATES" '#:rlisp/unfinished)
                   problem (and (eq problem *problem*) *states*) values)))))
