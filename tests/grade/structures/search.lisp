#|
  COSC 270, project 2, by A. Student <student@example.edu>
  Written on macOS with SBCL.
  I have neither given nor received any assistance on this project.
|#

(load "maze.lisp")

(defun heap-push (heap priority item)
  (loop with child = (vector-push-extend (cons priority item) heap)
        for parent = (floor (1- child) 2)
        while (and (> child 0) (< priority (car (aref heap parent))))
        do (rotatef (aref heap child) (aref heap parent))
           (setf child parent)))

(defun heap-pop (heap)
  (rotatef (aref heap 0) (aref heap (1- (length heap))))
  (let ((top (vector-pop heap)) (parent 0))
    (loop (let ((least parent))
            (dolist (child (list (+ parent parent 1) (+ parent parent 2)))
              (when (and (< child (length heap))
                         (< (car (aref heap child)) (car (aref heap least))))
                (setf least child)))
            (when (= least parent)
              (return (cdr top)))
            (rotatef (aref heap parent) (aref heap least))
            (setf parent least)))))

(defun best-first (problem priority)
  (let ((heap (make-array 16 :adjustable t :fill-pointer 0))
        (closed (make-hash-table :test 'equalp))
        (goal (list (world-goal problem) nil 0.0)))
    (heap-push heap 0 (list (world-start problem) nil 0.0))
    (loop while (plusp (length heap))
          do (let ((node (heap-pop heap)))
               (cond ((goal-test problem (first node))
                      (return (values (cons (coerce (second node) 'vector) (third node))
                                      (hash-table-count closed))))
                     ((not (gethash (first node) closed))
                      (setf (gethash (first node) closed) t)
                      (dolist (successor (successors problem (first node)))
                        (let ((child (make-child node successor)))
                          (heap-push heap (funcall priority child goal) child))))))
          finally (return (values "No solution" (hash-table-count closed))))))

(defmacro define-search (name priority)
  `(progn
     (defun ,name (problem)
       (values (best-first problem ,priority)))
     (defun ,(intern (format nil "~a-STATS" name)) (problem)
       (format t "~a entered ~d nodes~%" ',name (nth-value 1 (best-first problem ,priority))))))

(define-search bfs (lambda (node goal) (declare (ignore goal)) (length (second node))))
(define-search ucs (lambda (node goal) (declare (ignore goal)) (third node)))
(define-search gbfs #'h)
(define-search a* #'f)
