;;;; search  entered  expanded  maintained  optimum
;;;; bfs       311.8     771.5       315.1     100%
;;;; ucs       311.8     771.5       315.1     100%
;;;; gbfs      100.8     234.8       121.0      57%
;;;; a*        132.9     326.1       147.6     100%

;;; The problem and its states are structures, costs are floats, actions are strings,
;;; and H is given the goal as a node.

(defstruct point row column)
(defstruct world walls start goal)

(defconstant +step-cost+ 1.0)

(defun load-maze-problem (filename)
  (with-open-file (in filename)
    (read-line in)
    (loop with world = (make-world :walls (make-hash-table :test 'equalp))
          for line = (read-line in nil)
          for row from 1
          while line
          do (loop for character across line
                   for column from 1
                   for here = (make-point :row row :column column)
                   do (case character
                        (#\% (setf (gethash here (world-walls world)) t))
                        (#\S (setf (world-start world) here))
                        (#\G (setf (world-goal world) here))))
          finally (return world))))

(defun successors (problem state)
  (loop for (action down right) in '(("up" -1 0) ("left" 0 -1) ("down" 1 0) ("right" 0 1))
        for next = (make-point :row (+ (point-row state) down)
                               :column (+ (point-column state) right))
        unless (gethash next (world-walls problem))
          collect (list next action +step-cost+)))

(defun make-child (node successor)
  (destructuring-bind (state action cost) successor
    (list state (append (second node) (list action)) (+ (third node) cost))))

(defun goal-test (problem state)
  (equalp state (world-goal problem)))

(defun h (node goal)
  (let ((from (first node)) (to (first goal)))
    (sqrt (+ (expt (- (point-row from) (point-row to)) 2)
             (expt (- (point-column from) (point-column to)) 2)))))

(defun f (node goal)
  (+ (third node) (h node goal)))
