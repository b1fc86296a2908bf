;;; The 8-puzzle with no native primitives, so that SBCL can run the same Lisp.

(defun make-puzzle-problem (board)
  "A problem whose states are lists of nine tiles, with 0 as the blank."
  (let ((problem (gensym)))
    (setf (get problem 'start-state) board
          (get problem 'goal-state) '(1 2 3 4 5 6 7 8 0))
    problem))

(defun successors (problem state)
  "Each board that one move of the blank leads to."
  (declare (ignore problem))
  (let ((blank (position 0 state)))
    (multiple-value-bind (row column) (floor blank 3)
      (loop for (action down right) in '((up -1 0) (down 1 0) (left 0 -1) (right 0 1))
            when (and (<= 0 (+ row down) 2) (<= 0 (+ column right) 2))
              collect (let ((next (copy-list state)))
                        (rotatef (nth blank next) (nth (+ blank (* 3 down) right) next))
                        (list next action 1))))))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third node) (third successor))))

(defun goal-test (problem state)
  "True if STATE is the goal."
  (equal state (get problem 'goal-state)))

(defun h (node goal)
  "The sum of the tiles' distances from their places in GOAL."
  (loop for tile in (first node)
        for place from 0
        unless (zerop tile)
          sum (let ((home (position tile goal)))
                (+ (abs (- (floor place 3) (floor home 3)))
                   (abs (- (mod place 3) (mod home 3)))))))

(defun f (node goal)
  "The estimated cost of a solution through NODE."
  (+ (third node) (h node goal)))
