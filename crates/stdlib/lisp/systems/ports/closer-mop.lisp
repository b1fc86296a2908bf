;;;; Stands in for the library closer-mop, with the part of the metaobject protocol that reads.

(defpackage #:closer-mop
  (:use #:common-lisp)
  (:nicknames #:c2mop)
  (:export #:classp #:ensure-finalized #:subclassp #:required-args
           #:built-in-class #:class #:generic-function #:method #:standard-class #:standard-method
           #:standard-generic-function #:standard-object #:defgeneric #:defmethod
           #:ensure-generic-function #:compute-applicable-methods #:typep #:subtypep))

(in-package #:closer-mop)

;; SB-MOP also exports any name that a program has only mentioned.
(do-external-symbols (symbol '#:sb-mop)
  (when (or (fboundp symbol) (find-class symbol nil))
    (import symbol)
    (export symbol)))

(defun classp (object)
  "Whether OBJECT is a class."
  (typep object 'class))

(defun ensure-finalized (class &optional (errorp t))
  "Return CLASS, whose superclasses must all be defined. It must be a class, if ERRORP."
  (cond ((classp class) (sb-mop:finalize-inheritance class))
        (errorp (error "~S is not a class." class))
        (t class)))

(defun subclassp (class superclass)
  "Whether CLASS is SUPERCLASS or inherits from it. Each is a class or the name of one."
  (values (subtypep class superclass)))

(defun required-args (lambda-list &optional (collector #'identity))
  "What COLLECTOR gives for each required parameter of LAMBDA-LIST."
  (loop for parameter in lambda-list
        until (member parameter lambda-list-keywords)
        collect (funcall collector parameter)))

(uiop:define-package #:closer-common-lisp
  (:nicknames #:c2cl)
  (:use-reexport #:common-lisp #:closer-mop))

(defpackage #:closer-common-lisp-user
  (:nicknames #:c2cl-user)
  (:use #:closer-common-lisp))
