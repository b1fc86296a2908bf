;;;; The contract between a search and its problem.  The searches call a problem through
;;;; these checks, so that a slip in it gets an error that says what was expected.

(in-package #:rlisp/search)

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
  (list (get problem 'start-state) '() 0))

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

(defmacro do-successors ((successor problem state) &body body)
  "Run BODY for each SUCCESSOR of STATE, once it is known to be a (state action cost) list."
  `(do* ((moves (successors ,problem ,state))
         (tail moves (cdr tail)))
        ((null tail))
     (let ((,successor (if (consp tail) (car tail) (reject-successors ,state moves tail))))
       (unless (and (move-p ,successor) (>= (third ,successor) 0))
         (reject-successors ,state moves tail))
       ,@body)))

(defun checked-child (node successor)
  "The node that SUCCESSOR leads to from NODE, known to be (state path path-cost)."
  (let ((child (make-child node successor)))
    ;; A node may carry more after its path cost, such as its depth.
    (if (and (consp child) (consp (cdr child)) (consp (cddr child)) (numberp (third child)))
        child
        (break-contract "MAKE-CHILD returned ~s, which is not (state path path-cost)." child))))

(defun checked-estimate (name value)
  "VALUE, which the function called NAME returned, known to be a real number."
  (if (realp value)
      value
      (break-contract "~a returned ~s, which is not a real number." name value)))
