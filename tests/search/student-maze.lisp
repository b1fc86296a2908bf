;;;; A maze in a student's own style: (row column) states, float costs, paths kept
;;;; oldest first, a global problem symbol, and helpers whose names ours might have had.

(defun load-maze-problem (name)
  (with-open-file (file name)
    (let* ((width (read file))
           (height (read file))
           (grid (make-array (list height width))))
      (dotimes (row height)
        (let ((line (read-line file)))
          (dotimes (column width)
            (setf (aref grid row column) (char line column))
            (if (eq (char line column) #\S) (setq start (list row column)))
            (if (eq (char line column) #\G) (setq finish (list row column))))))
      (setq problem (gensym))
      (setf (get problem 'maze) grid)
      (setf (get problem 'start-state) start)
      (setf (get problem 'goal-state) finish)
      problem)))

(defun node-state (node) (car node))
(defun make-pq () (error "not this one"))
(defun result (state step) (mapcar #'+ state step))

(defun expand (grid state moves)
  (cond ((null moves) nil)
        ((eq (apply #'aref grid (result state (cdar moves))) #\%) (expand grid state (cdr moves)))
        (t (cons (list (result state (cdar moves)) (caar moves) 1.0)
                 (expand grid state (cdr moves))))))

(defun successors (problem state)
  (expand (get problem 'maze) state '((n -1 0) (s 1 0) (e 0 1) (w 0 -1))))

(defun make-child (node successor)
  (list (car successor)
        (append (cadr node) (list (cadr successor)))
        (+ (caddr node) (caddr successor))))

(defun goal-test (problem state) (equal state (get problem 'goal-state)))

(defun h (node goal)
  (sqrt (apply #'+ (mapcar (lambda (a b) (expt (- a b) 2)) (node-state node) goal))))

(defun f (node goal) (+ (caddr node) (h node goal)))
