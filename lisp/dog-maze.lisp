;;;; dog-maze.lisp: lead the dog from the entrance to the peanut butter.
;;;;
;;;; A cell is four digits for its top, left, bottom and right, where 1 is a wall.
;;;; A gate is an open outer side, and a move needs both facing sides open.
;;;;
;;;; First come the assignment's five tasks, then the maze as a search problem.
;;;; There a state is (row column), and an action is NORTH, SOUTH, EAST or WEST.

;;; The helpers have a package of their own, so that they can't collide with the
;;; user's.  Only the names imported here are shared.
(defpackage #:rlisp/dog-maze (:use #:common-lisp))
(in-package #:rlisp/dog-maze)

(eval-when (:compile-toplevel :load-toplevel :execute)
  (import '(cl-user::setup cl-user::get-maze cl-user::to-string
            cl-user::enough-gate cl-user::find-path
            cl-user::make-dog-maze-problem cl-user::load-dog-maze-problem cl-user::sample-problems
            cl-user::successors cl-user::make-child cl-user::goal-test
            cl-user::g cl-user::h cl-user::f
            cl-user::dog-maze cl-user::start-state cl-user::goal-state
            cl-user::north cl-user::south cl-user::east cl-user::west)))

;;; Gates and paths

(defun grid-like (maze)
  "A fresh array with a NIL for each cell of MAZE."
  (make-array (list (rlisp:dog-maze-rows maze) (rlisp:dog-maze-columns maze))
              :initial-element nil))

(defun gate-count (maze row column)
  "The number of gates in the cell of MAZE at ROW and COLUMN."
  (length (rlisp:dog-maze-gates maze row column)))

(defun gate-cells (maze)
  "The (row column) of each cell of MAZE that has a gate, in row order."
  (loop for ((row column) next) on (rlisp:dog-maze-gates maze)
        unless (and (eql row (first next)) (eql column (second next)))
          collect (list row column)))

(defun entrance (maze row column)
  "The list of ROW and COLUMN, provided that MAZE has a gate there."
  (when (zerop (gate-count maze row column))
    (error "Cell (~d,~d) has no gate, so it can't be the entrance.  ~
            ~:[The maze has no gates.~;~:*The first gate is in ~{(~d,~d)~}.~]"
           row column (first (gate-cells maze))))
  (list row column))

(defun extend-trails (maze trails visited)
  "Each of TRAILS made longer by a step to a cell not yet VISITED, which this marks.
A trail is a list of cells, newest first."
  (loop for trail in trails
        nconc (loop for (row column) in (apply #'rlisp:dog-maze-moves maze (first trail))
                    unless (shiftf (aref visited row column) t)
                      collect (cons (list row column) trail))))

(defun trail-to-gate (maze trails visited)
  "The shortest extension of one of TRAILS that ends at a gate, or NIL.
Each call makes all the trails a step longer, so the first to arrive is the shortest."
  (let ((longer (extend-trails maze trails visited)))
    (and longer
         (or (find-if (lambda (trail) (plusp (apply #'gate-count maze (first trail)))) longer)
             (trail-to-gate maze longer visited)))))

(defun trail-to-exit (maze start)
  "The shortest trail from the cell START to a gate in another cell, or NIL."
  (let ((visited (grid-like maze)))
    (setf (aref visited (first start) (second start)) t)
    (trail-to-gate maze (list (list start)) visited)))

(defun own-exit-p (maze start)
  "True if the only way out for a dog that enters at START is that cell's second gate."
  (and (> (apply #'gate-count maze start) 1)
       (not (trail-to-exit maze start))))

;;; The five tasks

(defun setup (rows)
  "A maze made from ROWS, a list or array of rows of wall strings.  It shares nothing with them."
  (rlisp:make-dog-maze rows))

(defun get-maze (maze)
  "A fresh two-dimensional array of the wall strings of MAZE."
  (let ((cells (grid-like maze)))
    (dotimes (row (array-dimension cells 0) cells)
      (dotimes (column (array-dimension cells 1))
        (setf (aref cells row column) (rlisp:dog-maze-cell maze row column))))))

(defun to-string (maze)
  "MAZE as text: a row a line, such as [1110 1010 1011], with no final newline."
  (rlisp:dog-maze-text maze))

(defun enough-gate (maze)
  "True if MAZE has at least two gates, one to enter by and one to leave by."
  (labels ((enough-from (row column found)
             (cond ((>= found 2) t)
                   ((= row (rlisp:dog-maze-rows maze)) nil)
                   ((= column (rlisp:dog-maze-columns maze)) (enough-from (1+ row) 0 found))
                   (t (enough-from row (1+ column) (+ found (gate-count maze row column)))))))
    (enough-from 0 0 0)))

(defun find-path (maze row column)
  "A shortest path from the entrance at ROW and COLUMN to a gate in another cell, as a string
such as \"(1,0)(1,1)(1,2)\".  Failing that, the entrance twice if it has a second gate, or NIL."
  (let* ((start (entrance maze row column))
         (trail (or (trail-to-exit maze start)
                    (and (> (gate-count maze row column) 1) (list start start)))))
    (and trail (format nil "~:{(~d,~d)~}" (reverse trail)))))

;;; The search problem

(defun make-dog-maze-problem (maze &optional row column)
  "A fresh symbol for the problem of crossing MAZE from ROW and COLUMN, by default its first
gate.  Its properties are DOG-MAZE, START-STATE, and GOAL-STATE, which lists every exit."
  (let ((start (cond ((or row column) (entrance maze row column))
                     ((first (gate-cells maze)))
                     (t (error "The maze has no gates, so the dog can't get in."))))
        (problem (gensym "DOG-MAZE")))
    (setf (get problem 'dog-maze) maze
          (get problem 'start-state) start
          (get problem 'goal-state) (if (own-exit-p maze start)
                                        (list start)
                                        (remove start (gate-cells maze) :test #'equal)))
    problem))

(defun load-dog-maze-problem (filename &optional row column)
  "Like MAKE-DOG-MAZE-PROBLEM, for the maze in FILENAME."
  (make-dog-maze-problem (rlisp:read-dog-maze filename) row column))

(defun problem-maze (problem)
  "The maze that PROBLEM is set in."
  (or (get problem 'dog-maze)
      (error "~s is not a dog-maze problem, but the problem functions now loaded are those of ~
              dog-maze.lisp.~%Make it with LOAD-DOG-MAZE-PROBLEM, or load its own problem file ~
              again."
             problem)))

(defun successors (problem state)
  "The (state action cost) of each step from STATE."
  (loop for (row column side) in (apply #'rlisp:dog-maze-moves (problem-maze problem) state)
        collect (list (list row column)
                      (ecase side (:top 'north) (:left 'west) (:bottom 'south) (:right 'east))
                      1)))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third node) (third successor))))

(defun goal-test (problem state)
  "True if STATE is an exit of PROBLEM."
  (and (problem-maze problem)
       (member state (get problem 'goal-state) :test #'equal)
       t))

(defun g (node)
  "The cost of the path to NODE."
  (third node))

(defun h (node goal)
  "The Manhattan distance from NODE to the nearest of the exits in GOAL."
  (destructuring-bind (row column) (first node)
    (if goal
        (loop for (exit-row exit-column) in goal
              minimize (+ (abs (- row exit-row)) (abs (- column exit-column))))
        0)))

(defun f (node goal)
  "The least that a path through NODE to GOAL could cost."
  (+ (g node) (h node goal)))

(defun sample-problems ()
  "A (name problem) list for each of a few mazes."
  (loop for (name text)
          in '(("small"
                "[1001 1101 1100 1001]
                 [0101 0110 0011 0101]
                 [0110 1010 1001 0101]
                 [1110 1010 0010 0010]")
               ("three-gates"
                "[1110 0010 1001 1100 1010 1000 1001 1101]
                 [1100 1011 0101 0100 1001 0101 0101 0101]
                 [0101 1100 0011 0100 0001 0101 0101 0100]
                 [0100 0011 1100 0011 0110 0011 0101 0101]
                 [0110 1010 0011 1110 1010 1010 0000 0011]")
               ("loops"
                "[0101 1110 1010 1000 1000 1010 1010 1000 1000 1010 1000 1011]
                 [0110 1001 1100 0011 0110 1000 1010 0011 0100 1001 0100 1001]
                 [1100 0011 0101 1100 1001 0110 1000 1001 0101 0110 0011 0101]
                 [0101 1101 0100 0011 0110 1001 0110 0011 0101 1100 1011 0101]
                 [0101 0100 0011 1100 1001 0110 1000 1010 0010 0001 1100 0011]
                 [0101 0100 1001 0101 0100 1001 0110 1000 1001 0101 0100 1001]
                 [0101 0110 0011 0100 0001 0100 1010 0010 0000 0011 0100 0001]
                 [0101 1100 1001 0111 0110 0001 1100 1000 0011 1100 0011 0101]
                 [0110 0011 0110 1010 1010 0011 0110 0010 1010 0011 1110 0001]")
               ("walled-off"
                "[1100 1001 1100 1001]
                 [0010 0011 0110 0010]"))
        collect (list name (make-dog-maze-problem (rlisp:make-dog-maze text)))))

(provide "dog-maze")
