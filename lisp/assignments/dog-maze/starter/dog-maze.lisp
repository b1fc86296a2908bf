;;;; A dog finds its way through a maze.  Try your work with `rlisp test tests.lisp`.
;;;;
;;;; A maze is given as a two-dimensional array of strings.  Each has four digits, for a cell's
;;;; top, left, bottom and right, where 1 is a wall.  A gate is an open outer side.

(defun setup (cells)
  "A maze that shares nothing with CELLS."
  (declare (ignore cells))
  (error "SETUP is not written yet."))

(defun get-maze (maze)
  "The cells of MAZE, as a fresh array of fresh strings."
  (declare (ignore maze))
  (error "GET-MAZE is not written yet."))

(defun to-string (maze)
  "A line for each row of MAZE, such as [1110 1010], with no final newline."
  (declare (ignore maze))
  (error "TO-STRING is not written yet."))

(defun enough-gate (maze)
  "True if MAZE has at least two gates."
  (declare (ignore maze))
  (error "ENOUGH-GATE is not written yet."))

(defun find-path (maze row column)
  "Any path from the entrance at ROW and COLUMN to the other gate, written as \"(1,0)(1,1)\" is."
  (declare (ignore maze row column))
  (error "FIND-PATH is not written yet."))
