;;;; pacman.lisp: Pac-Man eats every dot of a Berkeley layout, in as few moves as he can.
;;;;
;;;; A state is (cell . dots): where he is, as (x y), and the cells of the dots that are left.
;;;; Ghosts and capsules are floor.

(require "support/maze-kit" (merge-pathnames "../support/maze-kit.lisp" (or *load-truename* "")))

(defpackage #:rlisp/pacman
  (:use #:common-lisp)
  (:import-from #:rlisp/maze #:read-maze #:make-line #:line-text #:cell-kind #:widest #:reject))
(in-package #:rlisp/pacman)

(import '(cl-user::make-pacman-problem cl-user::load-pacman-problem cl-user::load-maze-problem
          cl-user::successors cl-user::make-child cl-user::goal-test
          cl-user::g cl-user::h cl-user::f cl-user::maze cl-user::start-state cl-user::goal-state
          cl-user::north cl-user::south cl-user::east cl-user::west))

;;; Distances through the maze

(defun steps (grid cell)
  "A (cell action) list for each open cell of GRID that is next to CELL."
  (loop for (action dx dy) in '((north 0 -1) (south 0 1) (east 1 0) (west -1 0))
        for x = (+ (first cell) dx)
        for y = (+ (second cell) dy)
        when (and (array-in-bounds-p grid y x) (char/= (aref grid y x) #\%))
          collect (list (list x y) action)))

(defmacro at (array cell)
  "The place in ARRAY, row then column, for CELL."
  `(aref ,array (second ,cell) (first ,cell)))

(defun flood (grid source)
  "An array of the moves from SOURCE to each cell of GRID, with NIL where there is no way."
  (let ((moves (make-array (array-dimensions grid) :initial-element nil)))
    (setf (at moves source) 0)
    (loop for count from 1
          for edge = (list source) then beyond
          for beyond = (loop for cell in edge
                             nconc (loop for (next) in (steps grid cell)
                                         unless (at moves next)
                                           do (setf (at moves next) count)
                                           and collect next))
          while beyond)
    moves))

(defstruct (atlas (:constructor make-atlas (floods)))
  "What H knows of a layout.  FLOODS has the flood from each dot at that dot's cell, and TREES
remembers the spanning length of each list of dots."
  floods (trees (make-hash-table :test #'eq)))

(defun distance (atlas dot cell)
  "The moves between DOT and CELL, or 0 if there is no way."
  (or (at (at (atlas-floods atlas) dot) cell) 0))

(defun spanning-length (atlas dots)
  "The length of the shortest tree that joins DOTS, by Prim's algorithm."
  (loop with outside = (loop for dot in (rest dots)
                             collect (cons dot (distance atlas dot (first dots))))
        while outside
        sum (let ((nearest (reduce (lambda (a b) (if (< (cdr b) (cdr a)) b a)) outside)))
              (setf outside (delete nearest outside))
              (dolist (entry outside (cdr nearest))
                (setf (cdr entry) (min (cdr entry) (distance atlas (car entry) (car nearest))))))))

;;; The problem

(defun successors (problem state)
  "Each step to an open cell, where he eats the dot if there is one.  No step is worth taking
if a dot is out of reach."
  (destructuring-bind (here . dots) state
    (unless (get problem 'hopeless)
      (loop for (cell action) in (steps (get problem 'maze) here)
            for dot = (find cell dots :test #'equal)
            collect (list (cons cell (if dot (remove dot dots) dots)) action 1)))))

(defun make-child (node successor)
  "The node one step after NODE."
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third successor) (third node))))

(defun goal-test (problem state)
  "True if no dot is left."
  (declare (ignore problem))
  (null (rest state)))

(defun g (node)
  "The steps taken to NODE."
  (third node))

(defun h (node atlas)
  "The steps to the nearest dot, plus those of the shortest tree that joins all the dots.
A walk that eats them reaches one and then joins them, so it can be no shorter."
  (destructuring-bind (here . dots) (first node)
    (if dots
        (+ (loop for dot in dots minimize (distance atlas dot here))
           (or (gethash dots (atlas-trees atlas))
               (setf (gethash dots (atlas-trees atlas)) (spanning-length atlas dots))))
        0)))

(defun f (node goal)
  "The steps taken, plus the fewest that can remain."
  (+ (third node) (h node goal)))

;;; Making a problem

(defun fill-layout (file rows grid)
  "Copy the lines ROWS into GRID, with S for Pac-Man and G for each dot.  Return his cell and
theirs as two values.  Where there is no dot, a G is no ghost but the goal of a maze."
  (let ((has-dots (some (lambda (row) (find #\. (line-text row))) rows))
        (start nil) (dots '()))
    (loop for row in rows
          for y from 0
          do (loop for mark across (line-text row)
                   for x from 0
                   do (case (if (and has-dots (find mark "Go1234")) :floor (cell-kind mark))
                        (:floor)
                        (:wall (setf (aref grid y x) #\%))
                        (:goal (setf (aref grid y x) #\G)
                               (push (list x y) dots))
                        (:start (when start
                                  (reject file row "a second start in column ~d; a layout has one P"
                                          (1+ x)))
                                (setf (aref grid y x) #\S
                                      start (list x y)))
                        (t (reject file row "unknown character '~:c' in column ~d; a layout is ~
                                             made of %, spaces, P, dots, G and o"
                                   mark (1+ x))))))
    (values (or start (reject file nil "the layout has no start; mark one cell with P"))
            (nreverse dots))))

(defun layout-problem (grid start dots)
  "The problem of eating DOTS in GRID, from START.  Its GOAL-STATE is the atlas that H needs."
  (let ((problem (gensym "PACMAN"))
        (floods (make-array (array-dimensions grid) :initial-element nil)))
    (dolist (dot dots)
      (setf (at floods dot) (flood grid dot)))
    (setf (get problem 'maze) grid
          (get problem 'start-state) (cons start dots)
          (get problem 'goal-state) (make-atlas floods)
          (get problem 'hopeless) (notevery (lambda (dot) (at (at floods dot) start)) dots))
    problem))

(defun make-pacman-problem (rows)
  "The problem of clearing the layout in ROWS, a list of strings."
  (let* ((lines (loop for row in rows for number from 1 collect (make-line number row)))
         (grid (make-array (list (length lines) (widest lines))
                           :element-type 'character :initial-element #\Space)))
    (multiple-value-call #'layout-problem grid (fill-layout "The layout" lines grid))))

(defun load-pacman-problem (filename)
  "The problem of clearing the layout in FILENAME."
  (multiple-value-call #'layout-problem (read-maze filename #'fill-layout)))

(defun load-maze-problem (filename)
  "The same, under the name that `rlisp solve` calls and a student's own file may replace."
  (load-pacman-problem filename))
