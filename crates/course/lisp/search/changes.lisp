;;;; Noticing that SUCCESSORS or MAKE-CHILD changes what it is given.  `rlisp solve` and the marker
;;;; both use this.
;;;;
;;;; Each argument is copied before a call, and compared with its copy afterwards.  The slip shows
;;;; within a few calls, so the copying stops once it has used up an allowance.

(defpackage #:rlisp/changes
  (:use #:common-lisp)
  (:export #:change-wrappers #:first-change #:call-on-copy #:change-message))
(in-package #:rlisp/changes)

(defparameter *most-parts* 20000
  "The conses, elements and slots of an object that is copied.  A bigger one may be circular.")

(defparameter *allowance* 100000
  "The parts that are copied in all, to watch one search.")

(defparameter *steps-tried* 20
  "The nodes that FIRST-CHANGE enters.")

(defun deep-copy (object)
  "A copy of the lists, arrays and structures in OBJECT, and how many parts they have.
If there are too many, the first value is OBJECT itself."
  (let ((parts 0))
    (labels ((copy (part)
               (when (> (incf parts) *most-parts*)
                 (return-from deep-copy (values object parts)))
               (typecase part
                 (cons (cons (copy (car part)) (copy (cdr part))))
                 (array (copy-array part))
                 (hash-table part)
                 (structure-object (copy-slots part))
                 (t part)))
             (copy-array (array)
               (let ((new (make-array (if (vectorp array) (length array) (array-dimensions array))
                                      :element-type (array-element-type array))))
                 (dotimes (index (array-total-size new) new)
                   (setf (row-major-aref new index) (copy (row-major-aref array index))))))
             (copy-slots (structure)
               (let ((new (copy-structure structure)))
                 (dolist (slot (sb-mop:class-slots (class-of new)) new)
                   (let ((name (sb-mop:slot-definition-name slot)))
                     (setf (slot-value new name) (copy (slot-value new name))))))))
      (values (copy object) parts))))

(defun change-wrappers (notice)
  "Wrappers for SUCCESSORS and MAKE-CHILD, in a list.  They call NOTICE on the first change that
either makes, which is a list (function noun before after)."
  (let ((allowance *allowance*)
        (first-call t))
    (labels ((copy (object)
               (multiple-value-bind (copy parts) (deep-copy object)
                 (decf allowance parts)
                 copy))
             (call-comparing (name function arguments &rest watched)
               (let ((copies (loop for (nil object) on watched by #'cddr collect (copy object))))
                 (multiple-value-prog1 (apply function arguments)
                   (loop for (noun object) on watched by #'cddr
                         for before in copies
                         unless (or (eq before object) (equalp before object))
                           do (setf allowance 0)
                              (return (funcall notice (list name noun before (copy object))))))))
             (wrap-successors (successors)
               (lambda (problem state)
                 (if (plusp allowance)
                     (call-comparing :successors successors (list problem state)
                                     :state state
                                     ;; A maze is big, so it is compared only once.
                                     :maze (and (shiftf first-call nil) (symbolp problem)
                                                (get problem 'cl-user::maze)))
                     (funcall successors problem state))))
             (wrap-make-child (make-child)
               (lambda (&rest arguments)
                 (if (plusp allowance)
                     ;; It may reuse its successor, which nothing else needs.
                     (call-comparing :make-child make-child arguments :node (first arguments))
                     (apply make-child arguments)))))
      (list #'wrap-successors #'wrap-make-child))))

(defun first-change (problem start successors make-child)
  "The first change that the functions called SUCCESSORS and MAKE-CHILD make, in a few steps of a
breadth-first search of PROBLEM from START; or NIL."
  (destructuring-bind (successors make-child)
      (mapcar (lambda (wrap name) (and (fboundp name) (funcall wrap (fdefinition name))))
              (change-wrappers (lambda (change) (return-from first-change change)))
              (list successors make-child))
    (let ((nodes (list (list start '() 0))))
      (loop for node = (pop nodes)
            repeat *steps-tried*
            while node
            do (dolist (move (funcall successors problem (first node)))
                 (let ((child (and make-child (ignore-errors (funcall make-child node move)))))
                   ;; A faulty child is another check's business.
                   (unless (and (consp child) (equalp (first child) (first move)))
                     (setf child (list (first move) '() 0)))
                   (setf nodes (append nodes (list child)))))))))

(defun call-on-copy (successors problem state)
  "The successors of STATE, which stays as it is whatever the function SUCCESSORS does."
  (funcall successors problem (deep-copy state)))

(defun change-message (change)
  "A format control that tells of CHANGE, and its arguments, in a list."
  (destructuring-bind (function noun before after) change
    (if (eq noun :maze)
        (list "successors changed the maze of the problem that it was given.~%Every search needs ~
               that maze as it was, so keep the explored states in the search itself.")
        (list "~a changed the ~a that it was given, from ~s to ~s.~%The search still needs the old ~
               one, so build a new one.  NCONC changes the original, and so does a SETF, INCF, ~
               PUSH or ROTATEF of a part of it."
              function noun before after))))
