;;;; The usual style: lists for everything, and a path that is kept newest first.

(defun solution (node)
  (list (reverse (second node)) (g node)))

(defun graph-search (problem enqueue)
  (let ((frontier (list (list (get problem 'start-state) nil 0)))
        (explored nil)
        (expanded 0)
        (maintained 1))
    (do ()
        ((null frontier) (values nil (length explored) expanded maintained))
      (let ((node (pop frontier)))
        (when (goal-test problem (first node))
          (return (values (solution node) (length explored) expanded maintained)))
        (unless (member (first node) explored :test #'equal)
          (push (first node) explored)
          (dolist (successor (successors problem (first node)))
            (incf expanded)
            (setf frontier (funcall enqueue (make-child node successor) frontier)))
          (setf maintained (max maintained (+ (length frontier) (length explored)))))))))

(defun at-the-back (node frontier)
  (append frontier (list node)))

(defun ordered-by (key)
  (lambda (node frontier)
    (merge 'list frontier (list node) #'< :key key)))

(defun toward-goal (estimate problem)
  (ordered-by (lambda (node) (funcall estimate node (get problem 'goal-state)))))

(defun bfs (problem)
  (values (graph-search problem #'at-the-back)))

(defun ucs (problem)
  (values (graph-search problem (ordered-by #'g))))

(defun gbfs (problem)
  (values (graph-search problem (toward-goal #'h problem))))

(defun a* (problem)
  (values (graph-search problem (toward-goal #'f problem))))

(defun bfs-stats (problem)
  (multiple-value-list (graph-search problem #'at-the-back)))

(defun ucs-stats (problem)
  (multiple-value-list (graph-search problem (ordered-by #'g))))

(defun gbfs-stats (problem)
  (multiple-value-list (graph-search problem (toward-goal #'h problem))))

(defun a*-stats (problem)
  (multiple-value-list (graph-search problem (toward-goal #'f problem))))
