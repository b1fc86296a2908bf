;;;;
;;;; Course and project:
;;;; Name:
;;;; E-mail Address:
;;;; Platform:
;;;; Lisp Environment: rlisp
;;;;
;;;; (Put your course's honor code statement here.)
;;;;
;;;; (Put the averages from your -stats functions here.)
;;;;

;;; A maze as a search problem.  Try your work with `rlisp test my-tests.lisp`, and see
;;; what it would score with `rlisp test tests.lisp`.
;;;
;;; A maze file has a width and a height, then rows of % (wall), space, S (start) and
;;; G (goal).  A state is (x y), counted from the top left.  A node is (state path path-cost).

(defun load-maze-problem (filename)
  "A fresh symbol with the properties MAZE, START-STATE and GOAL-STATE, read from FILENAME."
  (declare (ignore filename))
  (error "LOAD-MAZE-PROBLEM is not written yet."))

(defun successors (problem state)
  "A (state action cost) list for each move from STATE."
  (declare (ignore problem state))
  (error "SUCCESSORS is not written yet."))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (declare (ignore node successor))
  (error "MAKE-CHILD is not written yet."))

(defun goal-test (problem state)
  "True if STATE is the goal."
  (declare (ignore problem state))
  (error "GOAL-TEST is not written yet."))

(defun h (node goal)
  "A guess, never too high, at the cost from NODE to the state GOAL."
  (declare (ignore node goal))
  (error "H is not written yet."))

(defun f (node goal)
  "The cost so far, plus the guess."
  (declare (ignore node goal))
  (error "F is not written yet."))
