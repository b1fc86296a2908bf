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

;;; In a package of its own.  The problem is an object, a state is a number, an action
;;; names the cell that it leads to, and H is given the problem as its goal.

(defpackage :project-2 (:use :common-lisp))
(in-package :project-2)

(defclass labyrinth ()
  ((cells :initarg :cells :reader cells)
   (width :initarg :width :reader width)))

(defun initial-state (problem) (position #\S (cells problem)))

(defun load-maze-problem (filename)
  (with-open-file (in filename)
    (let ((width (read in)) (height (read in)))
      (make-instance 'labyrinth
                     :width width
                     :cells (format nil "~{~a~}" (loop repeat height collect (read-line in)))))))

(defmethod successors ((problem labyrinth) state)
  (loop for step in (list 1 -1 (width problem) (- (width problem)))
        for next = (+ state step)
        unless (char= (char (cells problem) next) #\%)
          collect (list next (list :go-to next) 1)))

(defun make-child (node successor)
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third node) (third successor))))

(defun goal-test (problem state)
  (char= (char (cells problem) state) #\G))

(defun h (node goal)
  (multiple-value-bind (y x) (floor (first node) (width goal))
    (multiple-value-bind (to-y to-x) (floor (position #\G (cells goal)) (width goal))
      (max (abs (- x to-x)) (abs (- y to-y))))))

(defun f (node goal)
  (+ (third node) (h node goal)))
