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

(defun successors (problem state)
  "The (state action cost) of each step from STATE to an open cell: north, south, east, west."
  (let ((grid (problem-grid problem))
        (x (first state))
        (y (second state))
        (moves '()))
    ;; A step is barred by the edge of the grid, or by a wall.
    (unless (or (<= x 0) (eql (aref grid y (1- x)) #\%))
      (push (list (list (1- x) y) 'west 1) moves))
    (unless (or (>= (1+ x) (array-dimension grid 1)) (eql (aref grid y (1+ x)) #\%))
      (push (list (list (1+ x) y) 'east 1) moves))
    (unless (or (>= (1+ y) (array-dimension grid 0)) (eql (aref grid (1+ y) x) #\%))
      (push (list (list x (1+ y)) 'south 1) moves))
    (unless (or (<= y 0) (eql (aref grid (1- y) x) #\%))
      (push (list (list x (1- y)) 'north 1) moves))
    moves))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third node) (third successor))))

(defun goal-test (problem state)
  "True if STATE is the goal of PROBLEM."
  (and (problem-grid problem)
       (equal state (get problem 'goal-state))))

(defun g (node)
  "The cost of the path to NODE."
  (third node))

(defun h (node goal)
  "The Manhattan distance from NODE to GOAL, which no path can beat."
  (let ((state (first node)))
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
