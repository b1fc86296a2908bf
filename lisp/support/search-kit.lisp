;;;; What search.lisp is written with: nodes, frontiers, counts, and checked calls of the problem.

;;; The helpers have a package of their own, so that they can't collide with a
;;; problem's.  Only the names imported here are shared with the user.
(defpackage #:rlisp/search (:use #:common-lisp))
(in-package #:rlisp/search)

(import '(cl-user::bfs cl-user::ucs cl-user::gbfs cl-user::a*
          cl-user::bfs-stats cl-user::ucs-stats cl-user::gbfs-stats cl-user::a*-stats
          cl-user::successors cl-user::make-child cl-user::goal-test cl-user::h cl-user::f
          cl-user::start-state cl-user::goal-state))

#+rlisp (import '(rlisp:make-pq rlisp:pq-push rlisp:pq-pop rlisp:make-state-table))
#-rlisp (load (merge-pathnames "search-portability.lisp" *load-truename*))

;;; These are called above their definitions, and the problem may be loaded later still.
#-rlisp
(declaim (ftype function breadth-first-search best-first-search uniform-cost-search greedy-search
                a*-search successors make-child goal-test h f))

;;; What a search does for each node is made of macros, so that a short run pays for no calls.

;;; A node is (original . actions).  The original is the problem's own (state path path-cost).
;;; The actions, newest first, are kept apart because MAKE-CHILD may keep its path in any order.

(defmacro node-original (node) `(car ,node))
(defmacro node-actions (node) `(cdr ,node))
(defmacro node-state (node) `(first (car ,node)))
(defmacro node-cost (node) `(third (car ,node)))
(defmacro successor-state (successor) `(first ,successor))

;;; Counts

(defmacro with-counts (&body body)
  "What a -STATS function returns, if BODY returns a goal node or NIL.  The macros below keep the
counts, in the variables that this binds."
  `(let ((entered 0) (expanded 0) (stored 1) (maintained 1))
     (let ((node (progn ,@body)))
       (outcome node entered expanded (max stored maintained)))))

(defun outcome (node entered expanded maintained)
  "The solution that the goal NODE stands for, if there is one, and the counts."
  (list :solution (and node (list (reverse (node-actions node)) (node-cost node)))
        :entered entered :expanded expanded :maintained maintained))

(defun pair-with-stats (name stats-name)
  "Record that STATS-NAME counts the nodes of the search NAME.  The record holds the functions
themselves, so a caller can tell whether NAME still is the search that is counted."
  (setf (get name :counted-by) (cons (fdefinition name) (fdefinition stats-name)))
  name)

;;; Frontiers

(defun make-queue ()
  "An empty first-in first-out queue: a pair of lists (front . back).  FRONT has the oldest node
first, and BACK the newest."
  (cons '() '()))

(defmacro enqueue (node queue)
  "Put NODE at the back of QUEUE."
  `(progn (incf stored) (push ,node (cdr ,queue))))

(defun dequeue (queue)
  "Remove and return the node that has been in QUEUE longest, or NIL if it is empty."
  (when (null (car queue))
    (setf (car queue) (nreverse (cdr queue))
          (cdr queue) '()))
  (pop (car queue)))

(defmacro insert-by-priority (node pq priority tie)
  "Put NODE in the priority queue PQ."
  `(progn (incf stored) (pq-push ,pq ,node ,priority ,tie)))

(defmacro remove-best (pq costs)
  "Remove and return the node with the lowest priority, then tie, or NIL if PQ is empty.  A node is
dropped if the table COSTS has a cheaper way to its state.  That can only be so once more nodes have
been stored than states."
  `(do ((best (pq-pop ,pq) (pq-pop ,pq)))
       ((not (and best (> stored (hash-table-count ,costs)) (overtaken-p best ,costs))) best)
     (setf maintained (max maintained stored))
     (decf stored)))

(defun overtaken-p (node costs)
  "True if the table COSTS has a cheaper way to the state of NODE."
  (> (node-cost node) (gethash (node-state node) costs (node-cost node))))

;;; The contract between a search and its problem.  The searches call a problem through these
;;; checks, so that a slip in it gets an error that says what was expected.

(defun break-contract (control &rest arguments)
  "Signal an error that says what a problem did wrong, and what it should do."
  (error "~a
A problem is a symbol with a START-STATE property, and five functions:
  (successors problem state)   => ((state action cost) ...), no cost negative
  (make-child node successor)  => (state path path-cost)
  (goal-test problem state)    => true or false
  (h node goal)                => a number: the estimated cost still to pay
  (f node goal)                => a number: the path cost plus h"
         (let ((*print-length* 10) (*print-level* 4) (*print-pretty* nil))
           (apply #'format nil control arguments))))

(defun start-node (problem heuristics)
  "The node where a search of PROBLEM begins, provided that it can begin.
HEURISTICS names the functions that the search needs besides the basic three."
  (unless (symbolp problem)
    (break-contract "The problem ~s is not a symbol." problem))
  (let ((missing (remove-if #'fboundp (list* 'successors 'make-child 'goal-test heuristics))))
    (when missing
      (break-contract "The search needs ~{~a~#[~; and ~:;, ~]~}, which ~:[is~;are~] not defined."
                      missing (rest missing))))
  (when (eq (get problem 'start-state :absent) :absent)
    (warn "The problem ~s has no START-STATE property, so the search starts from NIL." problem))
  (list (list (get problem 'start-state) '() 0)))

(defmacro goal-node-p (problem node)
  "Enter NODE: true if its state is a goal of PROBLEM."
  `(progn (incf entered) (goal-test ,problem (node-state ,node))))

(defmacro move-p (object)
  "True if the variable OBJECT holds a list of three whose last, the cost, is a number."
  `(and (consp ,object) (consp (cdr ,object))
        (let ((end (cddr ,object)))
          (and (consp end) (null (cdr end)) (numberp (car end))))))

(defun reject-successors (state moves tail)
  "Say what is wrong at TAIL of MOVES, which SUCCESSORS returned for STATE."
  (let ((move (and (consp tail) (car tail))))
    (cond ((atom tail)
           (break-contract "SUCCESSORS of ~s returned ~s, which is not a proper list." state moves))
          ((move-p move)
           (break-contract "SUCCESSORS of ~s returned ~s, which has a negative cost." state move))
          (t
           (break-contract "SUCCESSORS of ~s returned ~s, where ~s is not (state action cost)."
                           state moves move)))))

(defmacro do-successors ((successor problem node) &body body)
  "Run BODY for each SUCCESSOR of NODE, once it is known to be a (state action cost) list."
  `(do* ((from (node-state ,node))
         (moves (successors ,problem from))
         (tail moves (cdr tail)))
        ((null tail))
     (let ((,successor (if (consp tail) (car tail) (reject-successors from moves tail))))
       (unless (and (move-p ,successor) (>= (third ,successor) 0))
         (reject-successors from moves tail))
       (incf expanded)
       ,@body)))

(defun child-node (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (let ((child (make-child (node-original node) successor)))
    ;; A child may carry more after its path cost, such as its depth.
    (unless (and (consp child) (consp (cdr child)) (consp (cddr child)) (numberp (third child)))
      (break-contract "MAKE-CHILD returned ~s, which is not (state path path-cost)." child))
    (cons child (cons (second successor) (node-actions node)))))

(defun checked-estimate (name value)
  "VALUE, which the function called NAME returned, known to be a real number."
  (if (realp value)
      value
      (break-contract "~a returned ~s, which is not a real number." name value)))

(defun node-h (node goal)
  "The estimate of the cost still to pay from NODE to GOAL."
  (checked-estimate 'h (h (node-original node) goal)))

(defun node-f (node goal)
  "The cost paid to reach NODE, plus the estimate of the rest."
  (checked-estimate 'f (f (node-original node) goal)))

(provide "support/search-kit")
