;;;; The package of search.lisp, and how a search is paired with its -STATS function.
;;;;
;;;; Users' copies of search.lisp and more-search.lisp load these support files by name, so
;;;; the names, and what those two call here, must stay.

;;; The helpers have a package of their own, so that they can't collide with a
;;; problem's.  Only the names imported here are shared with the user.
(defpackage #:rlisp/search (:use #:common-lisp))
(in-package #:rlisp/search)

(import '(cl-user::bfs cl-user::ucs cl-user::gbfs cl-user::a*
          cl-user::bfs-stats cl-user::ucs-stats cl-user::gbfs-stats cl-user::a*-stats
          cl-user::successors cl-user::make-child cl-user::goal-test cl-user::h cl-user::f
          cl-user::start-state cl-user::goal-state))

#+rlisp
(import '(rlisp:make-pq rlisp:pq-push rlisp:pq-pop rlisp:make-state-table))

;;; These are called above their definitions, and the problem may be loaded later still.
#-rlisp
(declaim (ftype function breadth-first-search best-first-search by-path-cost by-h by-f
                make-queue enqueue dequeue successors make-child goal-test h f))

(defun outcome (node actions entered expanded maintained)
  "What a -STATS function returns.  NODE is the goal that ACTIONS reach, or NIL."
  (list :solution (and node (list (reverse actions) (third node)))
        :entered entered :expanded expanded :maintained maintained))

(defun pair-with-stats (name stats-name)
  "Record that STATS-NAME counts the nodes of the search NAME.  The record holds the functions
themselves, so a caller can tell whether NAME still is the search that is counted."
  (setf (get name :counted-by) (cons (fdefinition name) (fdefinition stats-name)))
  name)

(defmacro define-search ((name stats-name) parameters documentation &body body)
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
