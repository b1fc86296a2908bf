;;;; The closer watch that a replay needs: each node that a search enters, with its path cost.
;;;;
;;;; The costs are read from the nodes that pass through MAKE-CHILD, so they are the ones
;;;; that the search itself holds, right or wrong.

(in-package #:rlisp/draw)

(defvar *keep-visits* nil
  "True if a replay is wanted.  Otherwise searches are spared this watch.")

(defun keep-visits ()
  "Make every later run fit for a replay."
  (setf *keep-visits* t))

(defparameter *most-visits* 1000000
  "The visits that are kept of a search in a maze.")

(defparameter *most-tree-visits* 40
  "The visits that are kept with their successors, for a tree.")

(defstruct visit
  "One call of SUCCESSORS.  G is NIL if the search's nodes did not show it."
  state g moves)

(defun node-cost (node)
  "The path cost of NODE, or NIL if it is not (state path path-cost)."
  (and (typep node '(cons t (cons t (cons real)))) (third node)))

(defun call-watching-children (watcher function)
  "Call FUNCTION.  Meanwhile, tell WATCHER each node that MAKE-CHILD is given, and its child."
  (if (and (fboundp 'cl-user::make-child) (not (macro-function 'cl-user::make-child)))
      (let ((original (fdefinition 'cl-user::make-child)))
        (setf (fdefinition 'cl-user::make-child)
              (lambda (&rest arguments)
                (let ((results (multiple-value-list (apply original arguments))))
                  (funcall watcher (first arguments) (first results))
                  (values-list results))))
        (unwind-protect (funcall function)
          (setf (fdefinition 'cl-user::make-child) original)))
      (funcall function)))

(defun proper-moves (moves)
  "A fresh list of those of MOVES that are (state action cost)."
  (loop for tail = moves then (cdr tail)
        while (consp tail)
        when (node-cost (car tail)) collect (subseq (car tail) 0 3)))

(defun call-keeping-visits (run problem search)
  "Call SEARCH on PROBLEM.  If a replay is wanted, keep its visits in RUN."
  (unless *keep-visits*
    (return-from call-keeping-visits (funcall search problem)))
  (let ((most (if (property problem 'puzzle) *most-tree-visits* *most-visits*))
        ;; A search seldom copies a state, so the very object tells which child was entered.
        (costs (make-hash-table :test #'eq))
        (visits '())
        (count 0))
    (flet ((enter (state moves)
             (when (<= (incf count) most)
               (push (make-visit :state state :g (gethash state costs)
                                 :moves (and (<= count *most-tree-visits*) (proper-moves moves)))
                     visits)))
           (make (node child)
             (when (<= 1 count most)
               (when (and (node-cost node) (eq (first node) (visit-state (first visits))))
                 (setf (visit-g (first visits)) (node-cost node)))
               (when (node-cost child)
                 (setf (gethash (first child) costs) (node-cost child))))))
      (unwind-protect
           (call-watching-successors
            #'enter
            (lambda () (call-watching-children #'make (lambda () (funcall search problem)))))
        (setf (run-visits run) (nreverse visits)
              (run-visit-count run) count)))))

;;; Asking the problem afterwards.  Its functions may be missing or broken, which costs the
;;; replay a figure and no more.

(defun moves-from (problem state)
  "The successors of STATE."
  (proper-moves (ignore-errors (funcall 'successors problem state))))

(defun estimate (name problem state g)
  "What the function called NAME, H or F, says of a node at STATE that cost G; or NIL."
  (let ((value (and (fboundp name)
                    (ignore-errors
                     (funcall name (list state '() g) (property problem 'goal-state))))))
    (and (realp value) value)))
