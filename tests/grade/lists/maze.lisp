;;;;
;;;; COSC 270 Project 2
;;;; A. Student
;;;; student@example.edu
;;;; Platform: Linux
;;;; Lisp Environment: sbcl
;;;;
;;;; I certify under the Honor Code that this work is my own.
;;;;
;;;; search  entered  expanded  maintained  optimum
;;;; bfs       311.8     771.5       315.1     100%
;;;; ucs       311.8     771.5       315.1     100%
;;;; gbfs      100.8     234.8       121.0      57%
;;;; a*        132.9     326.1       147.6     100%

(defun load-maze-problem (filename)
  (with-open-file (in filename)
    (let* ((problem (gensym))
           (width (read in))
           (height (read in))
           (maze (make-array (list height width))))
      (dotimes (y height)
        (let ((line (read-line in)))
          (dotimes (x width)
            (setf (aref maze y x) (char line x))
            (case (char line x)
              (#\S (setf (get problem 'start-state) (list x y)))
              (#\G (setf (get problem 'goal-state) (list x y)))))))
      (setf (get problem 'maze) maze)
      problem)))

(defun successors (problem state)
  (let ((result nil))
    (dolist (move '((n 0 -1) (s 0 1) (e 1 0) (w -1 0)) result)
      (let ((x (+ (first state) (second move)))
            (y (+ (second state) (third move))))
        (unless (char= (aref (get problem 'maze) y x) #\%)
          (push (list (list x y) (first move) 1) result))))))

(defun make-child (node successor)
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third node) (third successor))))

(defun goal-test (problem state)
  (equal state (get problem 'goal-state)))

(defun g (node)
  (third node))

(defun h (node goal)
  (+ (abs (- (first (first node)) (first goal)))
     (abs (- (second (first node)) (second goal)))))

(defun f (node goal)
  (+ (g node) (h node goal)))
