;;;; The package of maze.lisp.

;;; The helpers have a package of their own, so that they can't collide with the
;;; user's.  Only the names imported here are shared.
(defpackage #:rlisp/maze (:use #:common-lisp))
(in-package #:rlisp/maze)

(import '(cl-user::load-maze-problem cl-user::sample-problems
          cl-user::successors cl-user::make-child cl-user::goal-test
          cl-user::g cl-user::h cl-user::f
          cl-user::maze cl-user::start-state cl-user::goal-state
          cl-user::north cl-user::south cl-user::east cl-user::west))

;;; This is called above its definition.
#-rlisp
(declaim (ftype function problem-grid))
