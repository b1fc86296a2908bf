;;;; Four searches.  Each takes a problem, and returns (actions cost), or NIL if there is no path.
;;;;
;;;; They must work on any problem, so they know one only through its START-STATE and
;;;; GOAL-STATE properties, and SUCCESSORS, MAKE-CHILD, GOAL-TEST, H and F.  They may use no
;;;; global variable.

(defun bfs (problem)
  "Breadth-first search: a path with the fewest actions."
  (declare (ignore problem))
  (error "BFS is not written yet."))

(defun ucs (problem)
  "Uniform-cost search: a cheapest path."
  (declare (ignore problem))
  (error "UCS is not written yet."))

(defun gbfs (problem)
  "Greedy best-first search: a path found by following H."
  (declare (ignore problem))
  (error "GBFS is not written yet."))

(defun a* (problem)
  "A* search: a cheapest path, found by following F."
  (declare (ignore problem))
  (error "A* is not written yet."))

;;; Each of these also counts the nodes entered, expanded and maintained.

(defun bfs-stats (problem)
  "Like BFS, with its counts."
  (declare (ignore problem))
  (error "BFS-STATS is not written yet."))

(defun ucs-stats (problem)
  "Like UCS, with its counts."
  (declare (ignore problem))
  (error "UCS-STATS is not written yet."))

(defun gbfs-stats (problem)
  "Like GBFS, with its counts."
  (declare (ignore problem))
  (error "GBFS-STATS is not written yet."))

(defun a*-stats (problem)
  "Like A*, with its counts."
  (declare (ignore problem))
  (error "A*-STATS is not written yet."))
