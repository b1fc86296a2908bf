;;;;
;;;; COSC 270 Project 2
;;;; A. Student
;;;; student@example.edu
;;;; Platform: Windows
;;;; Lisp Environment: clisp
;;;;
;;;; I certify under the Honor Code that this work is my own.
;;;;
;;;; Averages.  BFS: 312 entered, 772 expanded, 315 maintained, optimum always found.
;;;; UCS: 312, 772, 315, always.  GBFS: 101, 235, 121, 4 of 7.  A*: 133, 326, 148, always.

;;; Only CLISP runs this: it needs a new array to be full of NIL.  The problem is the
;;; symbol NIL, a state is (row . column), and it takes helpers from search.lisp.

(defun load-maze-problem (filename)
  (let ((problem) (in (open filename)))
    (let* ((width (read in)) (height (read in)) (walls (make-array (list height width))))
      (do ((row 0) (column 0) (c (read-char in nil) (read-char in nil)))
          ((null c))
        (cond ((eq c #\%) (setf (aref walls row column) t))
              ((eq c #\S) (setf (get problem 'start-state) (cons row column)))
              ((eq c #\G) (setf (get problem 'goal-state) (cons row column))))
        (if (eq c #\Newline)
            (setq row (+ row 1) column 0)
            (setq column (+ column 1))))
      (setf (get problem 'maze) walls))
    (close in)
    problem))

(defun try (problem row column action)
  (if (not (aref (get problem 'maze) row column))
      (list (list (cons row column) action 1))))

(defun successors (problem state)
  (append (try problem (- (car state) 1) (cdr state) 'north)
          (try problem (+ (car state) 1) (cdr state) 'south)
          (try problem (car state) (+ (cdr state) 1) 'east)
          (try problem (car state) (- (cdr state) 1) 'west)))

(defun make-child (node successor)
  (list (car successor) (append (cadr node) (list (cadr successor))) (+ (cost node) 1)))

(defun goal-test (problem state)
  (if (equal state (get problem 'goal-state)) t nil))

(defun h (node goal)
  (+ (abs (- (caar node) (car goal))) (abs (- (cdar node) (cdr goal)))))

(defun f (node goal)
  (+ (cost node) (h node goal)))
