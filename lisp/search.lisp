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
;;;; `rlisp search.lisp` prints a report.  The file also loads on SBCL and CLISP.

;;; The machinery is in the folder support/.  rlisp has its own, if there is none here.
(eval-when (:compile-toplevel :load-toplevel :execute)
  (dolist (file '("support/search-package.lisp" "support/search-contract.lisp"
                  #-rlisp "support/search-portability.lisp"))
    (let ((here #+rlisp *load-pathname* #-rlisp #.(or *compile-file-truename* *load-truename*)))
      (load (or (probe-file (merge-pathnames file (or here "")))
                #+rlisp (rlisp:library-file file)
                #-rlisp (error "search.lisp needs ~a beside it, from rlisp's lisp/." file))))))

(in-package #:rlisp/search)

;;; The four searches

(defun bfs (problem)
  "Breadth-first search: (actions cost) for a path with the fewest actions, or NIL."
  (getf (breadth-first-search problem) :solution))

(defun ucs (problem)
  "Uniform-cost search: (actions cost) for a cheapest path, or NIL."
  (getf (best-first-search problem #'by-path-cost :cheapest t) :solution))

(defun gbfs (problem)
  "Greedy best-first search: (actions cost) for a path found by following H, or NIL."
  (getf (best-first-search problem #'by-h :heuristics '(h)) :solution))

(defun a* (problem)
  "A* search: (actions cost) for a cheapest path, provided that H never overestimates, or NIL."
  (getf (best-first-search problem #'by-f :heuristics '(h f) :cheapest t) :solution))

;;; The two algorithms
;;;
;;; An entry in a frontier is (node . actions).  The actions, newest first, are kept there
;;; because MAKE-CHILD may keep its path in any order.  DO-SUCCESSORS and CHECKED-CHILD
;;; call SUCCESSORS and MAKE-CHILD, and check what they return.

(defun breadth-first-search (problem)
  "Search PROBLEM, always entering the node that has waited longest."
  (let ((root (start-node problem '()))
        (frontier (make-queue))         ; first in, first out
        (reached (make-state-table))    ; every state that has been in the frontier
        (entered 0) (expanded 0))
    (setf (gethash (first root) reached) t)
    (do ((entry (list root) (dequeue frontier)))
        ((null entry) (outcome nil '() entered expanded (hash-table-count reached)))
      (let ((node (car entry))
            (actions (cdr entry)))
        (incf entered)
        (when (goal-test problem (first node))
          (return (outcome node actions entered expanded (hash-table-count reached))))
        (do-successors (successor problem (first node))
          (incf expanded)
          (unless (gethash (first successor) reached)
            (enqueue (cons (checked-child node successor) (cons (second successor) actions))
                     frontier)
            (setf (gethash (first successor) reached) t)))))))

(defun best-first-search (problem priority &key heuristics cheapest)
  "Search PROBLEM, always entering the node with the lowest (PRIORITY node goal).
Ordinarily a state is queued once, and equal priorities are served in turn.  With
CHEAPEST, a state is queued again whenever a cheaper way to it turns up, and ties go
to the node that has come furthest, which keeps A* from flooding an open grid.
HEURISTICS names the problem's functions that PRIORITY needs."
  (let ((root (start-node problem heuristics))
        (goal (get problem 'goal-state))
        (frontier (make-pq))            ; lowest priority out first
        (costs (make-state-table))      ; state => the cost of the best way to it so far
        (requeued nil)
        (entered 0) (expanded 0) (stored 1) (maintained 1))
    (setf (gethash (first root) costs) 0)
    (do ((entry (list root) (pq-pop frontier)))
        ((null entry) (outcome nil '() entered expanded maintained))
      (let* ((node (car entry))
             (actions (cdr entry))
             (state (first node))
             (paid (third node)))
        (cond
          ;; A cheaper way to the same state overtook this one in the queue.
          ((and requeued (> paid (gethash state costs paid))) (decf stored))
          ((goal-test problem state)
           (return (outcome node actions (1+ entered) expanded maintained)))
          (t
           (incf entered)
           (do-successors (successor problem state)
             (incf expanded)
             (let ((known (gethash (first successor) costs)))
               ;; No step is negative, so only a state dearer than this one can improve.
               (when (or (null known) (and cheapest (> known paid)))
                 (let* ((child (checked-child node successor))
                        (cost (third child)))
                   (when (or (null known) (< cost known))
                     (when known
                       (setf requeued t))
                     (incf stored)
                     (setf (gethash (first successor) costs) cost)
                     (pq-push frontier (cons child (cons (second successor) actions))
                              (funcall priority child goal)
                              (if cheapest (- cost) 0)))))))
           (when (> stored maintained)
             (setf maintained stored))))))))

;;; The priorities of best-first search

(defun by-path-cost (node goal)
  "The cost paid so far."
  (declare (ignore goal))
  (third node))

(defun by-h (node goal)
  "The estimate of the cost still to pay."
  (checked-estimate 'h (h node goal)))

(defun by-f (node goal)
  "The cost paid so far plus the estimate of the rest."
  (checked-estimate 'f (f node goal)))

;;; The first-in first-out queue

(defun make-queue ()
  "An empty queue: a pair of lists (front . back).  FRONT has the oldest item first,
and BACK the newest."
  (cons '() '()))

(defun enqueue (item queue)
  "Put ITEM at the back of QUEUE."
  (push item (cdr queue)))

(defun dequeue (queue)
  "Remove and return the item that has been in QUEUE longest, or NIL if it is empty."
  (when (null (car queue))
    (setf (car queue) (nreverse (cdr queue))
          (cdr queue) '()))
  (pop (car queue)))

;;; The same searches, with their counts

(defun bfs-stats (problem)
  "Like BFS, but return (:solution (actions cost) :entered n :expanded n :maintained n):
the nodes taken off the frontier, the successors generated, and the most nodes stored at once."
  (breadth-first-search problem))

(defun ucs-stats (problem)
  "Like UCS, but return the solution and the counts, as BFS-STATS does."
  (best-first-search problem #'by-path-cost :cheapest t))

(defun gbfs-stats (problem)
  "Like GBFS, but return the solution and the counts, as BFS-STATS does."
  (best-first-search problem #'by-h :heuristics '(h)))

(defun a*-stats (problem)
  "Like A*, but return the solution and the counts, as BFS-STATS does."
  (best-first-search problem #'by-f :heuristics '(h f) :cheapest t))

(mapc #'pair-with-stats '(bfs ucs gbfs a*) '(bfs-stats ucs-stats gbfs-stats a*-stats))

(provide "search")

#+rlisp
(when (rlisp:main-file-p)
  (load (rlisp:library-file "search/report.lisp")))
