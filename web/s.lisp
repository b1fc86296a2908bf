;;;;
;;;; Course and project:
;;;; Name:
;;;; E-mail Address:
;;;; Platform:
;;;; Lisp Environment: rlisp
;;;;
;;;; (Put your course's honor code statement here.)
;;;;
;;;; (Put the averages that `rlisp search.lisp` prints here.)
;;;;

;;; A maze as a search problem.  It already runs:
;;;
;;;   rlisp maze.lisp                          solve first.lay
;;;   rlisp solve first.lay --load maze.lisp   draw the search
;;;   rlisp search.lisp                        compare four searches on many mazes
;;;
;;; A state is (x y), counted from the top left.  A node is (state path path-cost).

(defun load-maze-problem (filename)
  "Read a maze: a width and a height, then rows of % (wall), space, S (start) and G (goal)."
  (with-open-file (in filename)
    (let* ((problem (gensym "MAZE"))    ; a fresh symbol, whose properties hold the maze
           (size (read-from-string (format nil "(~a)" (read-line in))))
           (grid (make-array (reverse size) :initial-element #\Space)))
      (dotimes (y (second size))
        (loop for cell across (read-line in)
              for x below (first size)
              do (setf (aref grid y x) cell)
                 (case cell
                   (#\S (setf (get problem 'start-state) (list x y)))
                   (#\G (setf (get problem 'goal-state) (list x y))))))
      (setf (get problem 'maze) grid)
      problem)))

;;; The searches know a problem only through the five functions below.  Change
;;; them, and the same searches solve something else.

(defun successors (problem state)
  "A (state action cost) list for each move from STATE."
  (loop with grid = (get problem 'maze)
        for (action dx dy) in '((north 0 -1) (south 0 1) (east 1 0) (west -1 0))
        for x = (+ (first state) dx)
        for y = (+ (second state) dy)
        when (and (array-in-bounds-p grid y x) (char/= (aref grid y x) #\%))
          collect (list (list x y) action 1)))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (destructuring-bind (state path path-cost) node
    (declare (ignore state))
    (list (first successor) (cons (second successor) path) (+ path-cost (third successor)))))

(defun goal-test (problem state)
  "True if STATE is the goal."
  (equal (get problem 'goal-state) state))

;;; A* finds a cheapest path as long as H never guesses too high.  Zero is safe but
;;; no help.  Try the Manhattan distance, and watch the explored cells shrink.
(defun h (node goal)
  "A guess at the cost from NODE to the state GOAL."
  (declare (ignore node goal))
  0)

(defun f (node goal)
  "The cost so far, plus the guess."
  (+ (third node) (h node goal)))

;;; This runs only when the file is the last one on rlisp's command line.
#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (format t "~s~%" (a* (load-maze-problem (merge-pathnames "first.lay" *load-truename*)))))
; café
