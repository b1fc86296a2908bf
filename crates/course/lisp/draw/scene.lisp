;;;; The scene of a search: the grid that it is drawn on.
;;;;
;;;; A cell is a row-major index into the grid.

(in-package #:rlisp/draw)

(defstruct scene
  "KIND is :MAZE, :DOG or :PUZZLE, and GRID holds characters, wall strings or tiles to match.
KIND is NIL for a problem that can't be drawn.  START and GOAL are cells, or NIL.  ROW-FIRST
is true if a state is (row column).  DOTS are the cells of the goals, if there are several."
  title problem kind grid start goal row-first dots)

(defun scene-width (scene)
  "The number of columns of SCENE."
  (array-dimension (scene-grid scene) 1))

(defun scene-height (scene)
  "The number of rows of SCENE."
  (array-dimension (scene-grid scene) 0))

(defun scene-cells (scene)
  "The number of cells of SCENE."
  (array-total-size (scene-grid scene)))

(defun scene-ref (scene cell)
  "What SCENE has at CELL, which counts along the rows."
  (row-major-aref (scene-grid scene) cell))

(defun require-picture (scene)
  "Signal an error unless SCENE can be drawn."
  (unless (scene-kind scene)
    (error "~a can't be drawn.  A maze needs a MAZE property that is a 2-D array of ~
            characters,~%and states that begin with two coordinates."
           (scene-title scene))))

(defun wall-p (scene cell)
  "True if CELL is a block of wall.  If a student's maze means otherwise, its states won't fit."
  (member (scene-ref scene cell) '(#\% #\# t 1)))

(defun wall-cells (scene)
  "The cells that are blocks of wall, in order."
  (loop for cell below (scene-cells scene) when (wall-p scene cell) collect cell))

(defun water-p (scene cell)
  "True if CELL is water, as on a Moving AI map."
  (eql (scene-ref scene cell) #\~))

(defun water-cells (scene)
  "The cells that are water, in order."
  (loop for cell below (scene-cells scene) when (water-p scene cell) collect cell))

(defun closed-p (scene cell side)
  "True if a dog maze has a wall on that SIDE of CELL: 0 top, 1 left, 2 bottom, 3 right."
  (char= (char (scene-ref scene cell) side) #\1))

;;; From states to cells

(defun coordinates (state)
  "The two integers that STATE begins with, as in (1 2), (1 . 2), #(1 2) or ((1 2) ...)."
  (typecase state
    (cons (if (integerp (car state))
              (values (car state) (if (consp (cdr state)) (cadr state) (cdr state)))
              (coordinates (car state))))
    ((and vector (not string)) (coordinates (coerce state 'list)))))

(defun state-cell (scene state row-first)
  "The open cell that STATE stands for, or NIL."
  (multiple-value-bind (x y) (coordinates state)
    (when row-first (rotatef x y))
    (and (integerp x) (integerp y)
         (< -1 x (scene-width scene))
         (< -1 y (scene-height scene))
         (let ((cell (+ x (* y (scene-width scene)))))
           (and (not (wall-p scene cell)) cell)))))

(defun cells-of (scene states row-first)
  "The cells of STATES, or :MISFIT if one of them is not an open cell."
  (loop for state in states
        collect (or (state-cell scene state row-first) (return :misfit))))

(defun first-visits (scene cells)
  "CELLS without any that came before."
  (let ((seen (make-array (scene-cells scene) :element-type 'bit :initial-element 0)))
    (loop for cell in cells
          when (zerop (shiftf (aref seen cell) 1)) collect cell)))

(defun place-runs (scene problem runs row-first)
  "Give SCENE its start, and RUNS their cells.  False if the states don't fit that way round."
  (let ((start (state-cell scene (start-of problem (first runs)) row-first))
        (goal (state-cell scene (property problem 'goal-state) row-first)))
    (when (and start (member (scene-start scene) (list nil start))
               (or (null goal) (member (scene-goal scene) (list nil goal)))
               (loop for run in runs
                     for path = (and (run-cost run) (cells-of scene (replay problem run) row-first))
                     for explored = (cells-of scene (run-states run) row-first)
                     always (and (listp path) (listp explored))
                     do (setf (run-path run) path
                              (run-explored run)
                              (first-visits scene (nconc explored (last path))))))
      (setf (scene-row-first scene) row-first
            (scene-goal scene) (or (scene-goal scene) (and (eq (scene-kind scene) :maze) goal))
            (scene-start scene) start))))

(defun maze-scene (problem runs grid)
  "The scene of the maze GRID, whose states may be (x y) or (row column); NIL if they are neither."
  (let ((scene (make-scene :kind :maze :grid grid))
        (goals '()))
    (dotimes (cell (scene-cells scene))
      (case (scene-ref scene cell)
        ((#\S #\s #\P #\p) (setf (scene-start scene) cell))
        ((#\G #\g #\.) (push (setf (scene-goal scene) cell) goals))))
    ;; A problem with one goal among them is a maze whose floor is drawn in dots.
    (when (and (rest goals) (not (coordinates (property problem 'goal-state))))
      (setf (scene-dots scene) (nreverse goals)
            (scene-goal scene) nil))
    (and (or (place-runs scene problem runs nil) (place-runs scene problem runs t))
         scene)))

;; Whoever has made a dog maze has loaded dog-maze.lisp.
(declaim (ftype function get-maze))

(defun dog-scene (problem runs)
  "The scene of a dog maze.  Any other gate is a way out, so each run has its own goal."
  (let ((scene (make-scene :kind :dog :grid (get-maze (property problem 'dog-maze)))))
    (and (place-runs scene problem runs t) scene)))

(defun puzzle-scene (problem runs)
  "The scene of a sliding puzzle.  The path of each run is that of the blank."
  (let* ((tiles (property problem 'start-state))
         (width (isqrt (length tiles)))
         (grid (make-array (list width width))))
    (dotimes (cell (length tiles))
      (setf (row-major-aref grid cell) (elt tiles cell)))
    (dolist (run runs)
      (unless (rlisp:puzzle-solvable-p tiles (property problem 'goal-state))
        (setf (run-note run) "the board is unsolvable; swapping any two tiles makes it solvable"))
      (setf (run-path run) (loop for board in (if (run-cost run) (replay problem run) (list tiles))
                                 collect (position 0 board))))
    (make-scene :kind :puzzle :grid grid)))

(defun make-scene-of (problem runs title &optional grid)
  "The scene of PROBLEM.  Each of RUNS gets its path and its explored cells in that scene.
GRID is NIL, or the maze in the problem's file, for a problem that keeps it in a way of its own."
  (let ((scene (or (cond ((property problem 'puzzle) (puzzle-scene problem runs))
                         ((property problem 'dog-maze) (dog-scene problem runs))
                         (t (loop for maze in (list (property problem 'maze) grid)
                                  thereis (and (typep maze '(array * 2))
                                               (maze-scene problem runs maze)))))
                   (make-scene))))
    (setf (scene-title scene) title
          (scene-problem scene) problem)
    scene))

(defun run-goal (scene run)
  "The cell where the goal is drawn, or NIL."
  (or (scene-goal scene) (and (null (scene-dots scene)) (first (last (run-path run))))))

;;; The boards of a puzzle

(defun puzzle-frames (scene run)
  "A (caption tiles moved) list for the start and each move; MOVED is the cell of the tile
that slid.  Of a very long solution, only the first moves and the last are given."
  (let ((tiles (make-array (scene-cells scene)))
        (moves (1- (length (run-path run)))))
    (dotimes (cell (length tiles))
      (setf (aref tiles cell) (scene-ref scene cell)))
    (cons (list "start" (copy-seq tiles) nil)
          (loop for (blank next) on (run-path run)
                for action in (run-actions run)
                for move from 1 to moves
                do (rotatef (aref tiles blank) (aref tiles next))
                when (or (<= moves 80) (<= move 10) (= move moves))
                  collect (list (format nil "~d ~(~a~)" move action) (copy-seq tiles) blank)))))
