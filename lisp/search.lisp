;;;; search.lisp: breadth-first, uniform-cost, greedy best-first and A* search.
;;;;
;;;; BFS, UCS, GBFS and A* take a problem and return (actions cost), or NIL if
;;;; there is no path.  BFS-STATS and the like also count the nodes.
;;;;
;;;; A problem is a symbol with the properties START-STATE and, if it has one,
;;;; GOAL-STATE.  Five functions give it meaning, and may be defined before or
;;;; after this file is loaded:
;;;;
;;;;   (successors problem state)   => ((state action cost) ...)
;;;;   (make-child node successor)  => (state path path-cost)
;;;;   (goal-test problem state)    => true or false
;;;;   (h node goal)                => an estimate of the cost still to pay
;;;;   (f node goal)                => the path cost plus that estimate
;;;;
;;;; `rlisp search.lisp` prints a report.  The file also loads on SBCL and CLISP, with the
;;;; folder support/ beside it.

(require "support/search-kit" (merge-pathnames "support/search-kit.lisp" (or *load-truename* "")))
(in-package #:rlisp/search)

;;; The four searches

(defun bfs (problem)
  "Breadth-first search: (actions cost) for a path with the fewest actions, or NIL."
  (getf (breadth-first-search problem) :solution))

(defun ucs (problem)
  "Uniform-cost search: (actions cost) for a cheapest path, or NIL."
  (getf (uniform-cost-search problem) :solution))

(defun gbfs (problem)
  "Greedy best-first search: (actions cost) for a path found by following H, or NIL."
  (getf (greedy-search problem) :solution))

(defun a* (problem)
  "A* search: (actions cost) for a cheapest path, provided that H never overestimates, or NIL."
  (getf (a*-search problem) :solution))

;;; The algorithms.  WITH-COUNTS turns the goal node that each reaches into a solution with counts.
;;;
;;; START-NODE, GOAL-NODE-P, DO-SUCCESSORS, CHILD-NODE, NODE-H and NODE-F call the problem's
;;; functions, and check what they return.

(defun breadth-first-search (problem)
  "Search PROBLEM, always entering the node that has waited longest."
  (with-counts
    (let ((root (start-node problem '()))
          (frontier (make-queue))         ; first in, first out
          (reached (make-state-table)))   ; every state that has been in the frontier
      (setf (gethash (node-state root) reached) t)
      (do ((node root (dequeue frontier)))
          ((or (null node) (goal-node-p problem node)) node)
        (do-successors (successor problem node)
          (unless (gethash (successor-state successor) reached)
            (enqueue (child-node node successor) frontier)
            (setf (gethash (successor-state successor) reached) t)))))))

(defun best-first-search (problem priority &key heuristics cheapest)
  "Search PROBLEM, always entering the node with the lowest (PRIORITY node goal), which calls the
problem's HEURISTICS.  Ordinarily a state is queued once, and equal priorities are served in turn.
With CHEAPEST, a state is queued again whenever a cheaper way to it turns up, and ties go to the
node that has come furthest, which keeps A* from flooding an open grid."
  (with-counts
    (let ((root (start-node problem heuristics))
          (goal (get problem 'goal-state))
          (frontier (make-pq))            ; lowest priority out first
          (costs (make-state-table)))     ; state => the cost of the best way to it so far
      (setf (gethash (node-state root) costs) 0)
      (do ((node root (remove-best frontier costs)))
          ((or (null node) (goal-node-p problem node)) node)
        (do-successors (successor problem node)
          (let ((known (gethash (successor-state successor) costs)))
            ;; No step is negative, so only a state dearer than this one can improve.
            (when (or (null known) (and cheapest (> known (node-cost node))))
              (let ((child (child-node node successor)))
                (when (or (null known) (< (node-cost child) known))
                  (setf (gethash (successor-state successor) costs) (node-cost child))
                  (insert-by-priority child frontier (funcall priority child goal)
                                      (if cheapest (- (node-cost child)) 0)))))))))))

(defun uniform-cost-search (problem)
  "Best-first search by the cost paid so far."
  (best-first-search problem (lambda (node goal) (declare (ignore goal)) (node-cost node))
                     :cheapest t))

(defun greedy-search (problem)
  "Best-first search by the estimate of the cost still to pay."
  (best-first-search problem #'node-h :heuristics '(h)))

(defun a*-search (problem)
  "Best-first search by the cost paid so far plus the estimate of the rest."
  (best-first-search problem #'node-f :heuristics '(h f) :cheapest t))

;;; The same searches, with their counts

(defun bfs-stats (problem)
  "Like BFS, but return (:solution (actions cost) :entered n :expanded n :maintained n):
the nodes taken off the frontier, the successors generated, and the most nodes stored at once."
  (breadth-first-search problem))

(defun ucs-stats (problem)
  "Like UCS, but return the solution and the counts, as BFS-STATS does."
  (uniform-cost-search problem))

(defun gbfs-stats (problem)
  "Like GBFS, but return the solution and the counts, as BFS-STATS does."
  (greedy-search problem))

(defun a*-stats (problem)
  "Like A*, but return the solution and the counts, as BFS-STATS does."
  (a*-search problem))

(mapc #'pair-with-stats '(bfs ucs gbfs a*) '(bfs-stats ucs-stats gbfs-stats a*-stats))

(provide "search")

#+rlisp
(when (rlisp:main-file-p)
  (load (rlisp:library-file "search/report.lisp")))
