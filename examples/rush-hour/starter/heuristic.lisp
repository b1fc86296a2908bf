;;;; A heuristic for the sliding-car puzzle.  engine.lisp has the puzzle and the search.
;;;;
;;;; Use recursion and mapping functions: LOOP and SETQ are not allowed in what you write.
;;;; Try your work with `rlisp test tests.lisp`, or call (report).

(load "engine.lisp")

(defun blockers (board)
  "The letters of the vehicles between X and the exit, from left to right."
  (declare (ignore board))
  (error "BLOCKERS is not written yet."))

(defun estimate (board)
  "A guess, never too high, at the moves that BOARD still needs.  The fewer boards that A* expands
with it, the more points it earns."
  (declare (ignore board))
  0)

(defun report ()
  "Print how A* does with ESTIMATE on each board."
  (loop for name in '("easy" "medium" "hard")
        do (multiple-value-call #'format t "~a: ~d moves, ~d boards expanded~%"
             name (solve (read-board (format nil "boards/~a.txt" name)) #'estimate))))
