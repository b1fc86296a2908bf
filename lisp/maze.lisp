;;;; maze.lisp: a grid maze as a search problem.
;;;;
;;;; A state is (x y), counted from the top left.  A node is (state path
;;;; path-cost), with the newest action first in the path.
;;;;
;;;; The average nodes entered, expanded and maintained on the bundled mazes, and
;;;; how often each search found the optimum, as `rlisp search.lisp` prints them:
;;;;
;;;;   Averages over 8 problems, 7 with a solution:
;;;;   search    entered   expanded maintained  optimum
;;;;   bfs         311.8      771.5      315.1  7 of 7
;;;;   ucs         311.8      771.5      315.1  7 of 7
;;;;   gbfs        100.8      234.8      121.0  4 of 7
;;;;   a*          132.9      326.1      147.6  7 of 7

(require "support/maze-kit" (merge-pathnames "support/maze-kit.lisp" (or *load-truename* "")))
(in-package #:rlisp/maze)

;;; The problem

(defstruct (node (:type list) (:constructor make-node (state path cost)))
  state path cost)

(defun successors (problem state)
  "The (state action cost) of each step from STATE to an open cell."
  (loop with grid = (problem-grid problem)
        for (action dx dy) in '((north 0 -1) (south 0 1) (east 1 0) (west -1 0))
        for x = (+ (first state) dx)
        for y = (+ (second state) dy)
        when (and (array-in-bounds-p grid y x) (not (eql (aref grid y x) #\%)))
          collect (list (list x y) action 1)))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (let ((state (first successor)) (action (second successor)) (cost (third successor)))
    (make-node state (cons action (node-path node)) (+ (node-cost node) cost))))

(defun goal-test (problem state)
  "True if STATE is the goal of PROBLEM."
  (and (problem-grid problem)
       (equal state (get problem 'goal-state))))

(defun g (node)
  "The cost of the path to NODE."
  (node-cost node))

(defun h (node goal)
  "The Manhattan distance from NODE to GOAL, which no path can beat."
  (let ((state (node-state node)))
    (+ (abs (- (first state) (first goal)))
       (abs (- (second state) (second goal))))))

(defun f (node goal)
  "The least that a path through NODE to GOAL could cost."
  (+ (g node) (h node goal)))

;;; Making a problem

(defun load-maze-problem (filename)
  "Read the maze in FILENAME.  Return a fresh symbol with the properties MAZE (an array
of characters, row then column), START-STATE and GOAL-STATE."
  (let ((problem (gensym "MAZE")))
    (multiple-value-bind (grid start goal) (read-maze filename)
      (setf (get problem 'maze) grid
            (get problem 'start-state) start
            (get problem 'goal-state) goal))
    problem))

(defun problem-grid (problem)
  "The array of characters that PROBLEM is set in."
  (or (get problem 'maze)
      (error "~s is not a maze problem, but the problem functions now loaded are those of ~
              maze.lisp.~%Make it with LOAD-MAZE-PROBLEM, or load its own problem file again."
             problem)))

(defun sample-problems ()
  "A (name problem) list for each bundled maze."
  (loop with pattern = #+rlisp (rlisp:library-file "mazes/*.lay")
                       #-rlisp (merge-pathnames "mazes/*.lay"
                                                #.(or *compile-file-truename* *load-truename*))
        for file in (sort (directory pattern) #'string< :key #'pathname-name)
        collect (list (pathname-name file) (load-maze-problem (namestring file)))))

(provide "maze")
