;;;; Searches graphs that the test gives it.  Load more-search.lisp first.

(defun successors (problem vertex)
  (loop for (from to cost) in (get problem 'edges)
        for edge from 0
        when (= from vertex) collect (list to edge cost)))

(defun make-child (node successor)
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third node) (third successor))))

(defun goal-test (problem vertex)
  (= vertex (first (get problem 'goal-state))))

;;; The goal state carries the estimates, since H is not given the problem.
(defun h (node goal)
  (nth (first node) (rest goal)))

(defun f (node goal)
  (+ (third node) (h node goal)))

(defun search-graph (edges goal estimates)
  "Print a line for each search from vertex 0: the cost and the edges taken, or nothing."
  (let ((problem (gensym)))
    (setf (get problem 'edges) edges
          (get problem 'start-state) 0
          (get problem 'goal-state) (cons goal estimates))
    (dolist (search (list 'bfs 'ucs 'gbfs 'a* 'dfs 'ids 'ida* (lambda (p) (weighted-a* p 2))))
      (let ((solution (funcall search problem)))
        (format t "~@[~d~]~{ ~d~}~%" (second solution) (first solution))))))
