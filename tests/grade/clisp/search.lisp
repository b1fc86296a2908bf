;;;; Recursive, talkative, and with a standard name taken for a helper.

(defmacro cost (node) `(caddr ,node))

(defun position (node) (car node))

(defun insert (node queue key)
  (cond ((null queue) (list node))
        ((< (funcall key node) (funcall key (car queue))) (cons node queue))
        (t (cons (car queue) (insert node (cdr queue) key)))))

(defun run (problem queue key)
  (let ((closed nil))
    (loop
      (if (null queue) (return '(nil -1)))
      (let ((node (pop queue)))
        (cond ((goal-test problem (position node))
               (print "Found it!")
               (return (cdr node)))
              ((not (member (position node) closed :test 'equal))
               (push (position node) closed)
               (dolist (next (successors problem (position node)))
                 (setq queue (insert (make-child node next) queue key)))))))))

(defun root (problem) (list (list (get problem 'start-state) nil 0)))

(defun bfs (problem) (run problem (root problem) (lambda (node) 0)))
(defun ucs (problem) (run problem (root problem) (lambda (node) (cost node))))
(defun gbfs (problem)
  (run problem (root problem) (lambda (node) (h node (get problem 'goal-state)))))
(defun a* (problem)
  (run problem (root problem) (lambda (node) (f node (get problem 'goal-state)))))

(defun counted (search problem)
  (setf (get 'statistics 'runs) (+ 1 (get 'statistics 'runs 0)))
  (funcall search problem))

(defun bfs-stats (problem) (counted 'bfs problem))
(defun ucs-stats (problem) (counted 'ucs problem))
(defun gbfs-stats (problem) (counted 'gbfs problem))
(defun a*-stats (problem) (counted 'a* problem))
