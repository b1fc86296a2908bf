;;;; puzzle.lisp: the sliding puzzle, from 2x2 to 5x5, as a search problem.
;;;;
;;;; A state is a list of the tiles in row order, with 0 as the blank.  An action
;;;; is the way the blank moves: UP, DOWN, LEFT or RIGHT.
;;;;
;;;;   (a* (make-puzzle-problem '(1 2 3 4 5 6 0 7 8)))  => ((RIGHT RIGHT) 2)
;;;;
;;;; A* keeps every board it sees, so a well-shuffled 4x4 board is beyond it.
;;;; RLISP:PUZZLE-SOLVE handles those.

;;; The helpers have a package of their own, so that they can't collide with the
;;; user's.  Only the names imported here are shared.
(defpackage #:rlisp/puzzle (:use #:common-lisp))
(in-package #:rlisp/puzzle)

(eval-when (:compile-toplevel :load-toplevel :execute)
  (import '(cl-user::make-puzzle-problem cl-user::sample-problems
            cl-user::successors cl-user::make-child cl-user::goal-test
            cl-user::g cl-user::h cl-user::f
            cl-user::puzzle cl-user::start-state cl-user::goal-state
            cl-user::up cl-user::down cl-user::left cl-user::right)))

(defun tiles-in-order (cells)
  "The board of CELLS cells that has its tiles in order and the blank last."
  (loop for tile from 1 to cells collect (mod tile cells)))

(defun make-puzzle-problem (board &key goal)
  "A fresh symbol for the problem of sliding BOARD into GOAL, by default the tiles in order.
A board is a list or vector in row order, or a list of rows, with 0 as the blank.
Its properties are START-STATE, GOAL-STATE, and PUZZLE, which is the width of the board."
  (let ((start (rlisp:puzzle-tiles board))
        (problem (gensym "PUZZLE")))
    (setf (get problem 'start-state) start
          (get problem 'goal-state) (if goal
                                        (rlisp:puzzle-tiles goal)
                                        (tiles-in-order (length start)))
          (get problem 'puzzle) (isqrt (length start))
          (get problem 'solvable) (rlisp:puzzle-solvable-p start goal))
    problem))

(defun problem-width (problem)
  "The number of cells along a side of PROBLEM's board."
  (or (get problem 'puzzle)
      (error "~s is not a puzzle problem, but the problem functions now loaded are those of ~
              puzzle.lisp.~%Make it with MAKE-PUZZLE-PROBLEM, or load its own problem file again."
             problem)))

(defun successors (problem state)
  "The (state action cost) of each move of the blank in STATE.
An unsolvable problem has no moves, which spares a search from trying half of all boards."
  (let* ((width (problem-width problem))
         (blank (rlisp:puzzle-find-piece state 0))
         (column (mod blank width)))
    (flet ((try (action possible cell)
             (and possible (list (list (rlisp:puzzle-slide state (nth cell state)) action 1)))))
      (and (get problem 'solvable)
           (nconc (try 'up (>= blank width) (- blank width))
                  (try 'down (< (+ blank width) (* width width)) (+ blank width))
                  (try 'left (> column 0) (1- blank))
                  (try 'right (< (1+ column) width) (1+ blank)))))))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third node) (third successor))))

(defun goal-test (problem state)
  "True if STATE is the goal of PROBLEM."
  (and (problem-width problem)
       (equal state (get problem 'goal-state))))

(defun g (node)
  "The cost of the path to NODE."
  (third node))

(defun h (node goal)
  "The Manhattan distance from NODE to GOAL, plus the detours of tiles in each other's way."
  (rlisp:puzzle-linear-conflict (first node) goal))

(defun f (node goal)
  "The least that a path through NODE to GOAL could cost."
  (+ (g node) (h node goal)))

(defun sample-problems ()
  "A (name problem) list for each of a few boards that all four searches can finish."
  (list (list "2x2" (make-puzzle-problem '((0 3) (2 1))))
        (list "3x3-easy" (make-puzzle-problem '((4 1 3) (7 2 6) (0 5 8))))
        (list "3x3-harder" (make-puzzle-problem '((2 5 3) (8 0 6) (1 7 4))))
        (list "3x3-spiral" (make-puzzle-problem '((2 8 1) (0 4 3) (7 6 5))
                                                :goal '((1 2 3) (8 0 4) (7 6 5))))
        (list "4x4" (make-puzzle-problem '((5 1 2 4) (9 6 3 8) (13 10 7 11) (0 14 15 12))))
        (list "unsolvable" (make-puzzle-problem '((1 2 3) (4 5 6) (8 7 0))))))

(provide "puzzle")
