;;;; samples.lisp: the searches on the instructor's own problem.
;;;;
;;;; The subject and the examiner each load the problem's file, so a path is replayed on a
;;;; copy that the submission cannot reach.

(in-package #:rlisp/grade)

(defvar *problem-text* nil
  "The text of the instructor's problem file, if there is one.")

(defvar *samples* '()
  "A (name fewest-actions least-cost) list for each of its sample problems.  The numbers are
NIL if there is no path.")

(defun stand-in (name &rest arguments)
  "Call the examiner's own copy of the function NAME of posed.lisp."
  (apply (find-symbol name '#:rlisp/stand-in) arguments))

(defun begin-search (survey)
  "Get ready to mark on SURVEY, which is what atlas.lisp printed."
  (destructuring-bind (mazes &optional text samples) (read-from-string survey)
    (setf *mazes* mazes *problem-text* text *samples* samples)
    (when text
      (load (rlisp:library-file "grade/stand-in.lisp"))
      (load (rlisp:library-file "grade/posed.lisp"))
      (stand-in "LOAD-PROBLEM" text))))

(defun replay-sample (index actions)
  "The cost of ACTIONS in sample INDEX if they reach a goal, and how many can be followed."
  (stand-in "REPLAY-SAMPLE" index actions))

(defun check-sample (search index result fewest least)
  "Fail unless RESULT is what SEARCH should find for sample INDEX."
  (if (null fewest)
      (when (plusp (nth-value 1 (replay-sample index (claimed-actions result))))
        (fail "~a returned the path ~s, but the goal is unreachable." search result))
      (multiple-value-bind (actions cost)
          (read-solution search result
                         (lambda (actions)
                           (multiple-value-bind (sum taken) (replay-sample index actions)
                             (and (not sum) (obstacle-text actions taken)))))
        (let ((sum (replay-sample index actions)))
          (check-sum search actions cost sum)
          (check-optimum search actions sum fewest least nil)))))

(defun solve-samples (search own path-order)
  "Fail unless SEARCH solves each of the instructor's sample problems."
  (loop for (name fewest least) in *samples*
        for index from 0
        do (with-case ((phrase "The problem is the instructor's ~s." name) :small nil :secret t)
             (destructuring-bind (problem replaced)
                 (ask "POSE" *problem-text* index *problem-functions* own path-order)
               (check-sample search index (ask-then-restore search problem replaced)
                             fewest least)))))
