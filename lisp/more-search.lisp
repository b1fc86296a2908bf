;;;; more-search.lisp: depth-first search, iterative deepening, IDA* and weighted A*.
;;;;
;;;; (require "more-search") defines DFS, IDS, IDA* and WEIGHTED-A*, each with its
;;;; -STATS function.  They take the same problems as the searches in search.lisp,
;;;; and return the same things.

;;; These searches are built on search.lisp, but must not replace a student's own four.
(eval-when (:compile-toplevel :load-toplevel :execute)
  (let ((own (loop for name in '("BFS" "UCS" "GBFS" "A*"
                                 "BFS-STATS" "UCS-STATS" "GBFS-STATS" "A*-STATS")
                   for symbol = (intern name '#:cl-user)
                   when (fboundp symbol) collect (cons symbol (fdefinition symbol)))))
    (unless (find-package '#:rlisp/search)
      #+rlisp (load (rlisp:library-file "search.lisp"))
      #-rlisp (load (merge-pathnames "search.lisp" (or *compile-file-truename* *load-truename*))))
    (loop for (symbol . definition) in own
          do (setf (fdefinition symbol) definition))))

(in-package #:rlisp/search)

(eval-when (:compile-toplevel :load-toplevel :execute)
  (import '(cl-user::dfs cl-user::ids cl-user::ida* cl-user::weighted-a*
            cl-user::dfs-stats cl-user::ids-stats cl-user::ida*-stats
            cl-user::weighted-a*-stats)))

(defmacro define-search ((name stats-name) parameters &body (documentation &rest body))
  "Define NAME to return the solution that BODY finds, and STATS-NAME to return its counts too."
  `(flet ((run ,parameters ,@body))
     (defun ,name ,parameters
       ,documentation
       (getf (run ,@parameters) :solution))
     (defun ,stats-name ,parameters
       ,(format nil "Like ~a, but return (:solution (actions cost) :entered n :expanded n ~
                     :maintained n):~%the nodes taken off the frontier, the successors ~
                     generated, and the most nodes stored at once."
                name)
       (run ,@parameters))
     (pair-with-stats ',name ',stats-name)))

(defstruct (frame (:constructor make-frame (node untried)))
  "A node on the path that a depth-first search is following, and its UNTRIED successors."
  node untried)

(defun deepening-search (problem measure &key estimate heuristics (memory 100000))
  "Search PROBLEM depth first, in passes, each with a higher bound than the one before.
(MEASURE node depth) is how far a node is from the start.  The bound applies to that or,
if it is given, to (ESTIMATE node goal).

A search that knew only its own path would try every route across an open room.  So it
also remembers the distances of up to MEMORY states, or of all if MEMORY is NIL."
  (let ((root (start-node problem heuristics))
        (goal (get problem 'goal-state))
        (seen (make-state-table))       ; state => (distance . the bound of its last pass)
        (path '()) (depth 0)
        (bound 0) (next-bound nil))
    (with-counts
      (block searching
        (labels ((enter (node distance)
                   (setf (gethash (node-state node) seen) (cons distance bound)
                         maintained (max maintained (hash-table-count seen)))
                   (when (goal-node-p problem node)
                     (return-from searching node))
                   (let ((untried '()))
                     (do-successors (successor problem node)
                       (push successor untried))
                     (incf depth)
                     (push (make-frame node (nreverse untried)) path)))
                 (leave ()
                   (let ((state (node-state (frame-node (pop path)))))
                     (decf depth)
                     (when (and memory (> (hash-table-count seen) memory))
                       (remhash state seen))))
                 (redundant-p (state distance)
                   (let ((mark (gethash state seen)))
                     (and mark
                          (or (> distance (car mark))
                              (and (= distance (car mark)) (= bound (cdr mark)))))))
                 (try (frame successor)
                   (let* ((child (child-node (frame-node frame) successor))
                          (distance (funcall measure child depth)))
                     (unless (redundant-p (node-state child) distance)
                       (let ((value (if estimate (funcall estimate child goal) distance)))
                         (cond ((<= value bound) (enter child distance))
                               ((or (null next-bound) (< value next-bound))
                                (setf next-bound value))))))))
          (loop
            (enter root 0)
            (loop while path
                  do (if (frame-untried (first path))
                         (try (first path) (pop (frame-untried (first path))))
                         (leave)))
            (setf bound (or (shiftf next-bound nil) (return nil)))))))))

(define-search (dfs dfs-stats) (problem)
  "Depth-first search: (actions cost) for the first path that it comes upon, or NIL."
  (deepening-search problem (constantly 0) :memory nil))

(define-search (ids ids-stats) (problem)
  "Iterative deepening search: (actions cost) for a path with the fewest actions, or NIL."
  (deepening-search problem (lambda (node depth) (declare (ignore node)) depth)))

(define-search (ida* ida*-stats) (problem)
  "Iterative deepening A*: (actions cost) for a cheapest path, provided that H never
overestimates, or NIL."
  (deepening-search problem (lambda (node depth) (declare (ignore depth)) (node-cost node))
                    :estimate #'node-f :heuristics '(h f)))

(define-search (weighted-a* weighted-a*-stats) (problem weight)
  "A* with H multiplied by WEIGHT: (actions cost) or NIL.  A WEIGHT above 1 is usually
quicker, and finds a path that costs at most WEIGHT times the cheapest."
  (unless (and (realp weight) (>= weight 0))
    (error "The weight for WEIGHTED-A* must be a number that is not negative, not ~s." weight))
  (best-first-search problem
                     (lambda (node goal) (+ (node-cost node) (* weight (node-h node goal))))
                     :heuristics '(h) :cheapest t))

(provide "more-search")
