;;;; Replacing a program's functions for a while, so as to see how they are called.  The recorder
;;;; of a search and the marker both use this.

(defpackage #:rlisp/wrappers
  (:use #:common-lisp)
  (:export #:own-function #:replace-functions #:call-with-definitions #:call-with-wrappers
           #:spy))
(in-package #:rlisp/wrappers)

(defun own-function (name)
  "The function called NAME, or NIL."
  (and (fboundp name) (fdefinition name)))

(defun replace-functions (definitions)
  "Carry out DEFINITIONS, each a (name function) list in which NIL is no function.
Return the definitions that undo them."
  (mapcar (lambda (definition)
            (let* ((name (first definition))
                   (old (own-function name)))
              (if (second definition)
                  (setf (fdefinition name) (second definition))
                  (fmakunbound name))
              (list name old)))
          definitions))

(defun call-with-definitions (definitions function)
  "Call FUNCTION while DEFINITIONS, a list of (name function), are in force.
A student's macro is left alone."
  (let ((replaced (replace-functions (remove-if #'macro-function definitions :key #'first))))
    (unwind-protect (funcall function)
      (replace-functions (reverse replaced)))))

(defun call-with-wrappers (wrappers function)
  "Call FUNCTION while WRAPPERS are in force.  Each is (name wrap), where WRAP takes the function
called NAME and returns the one to call in its place.  An undefined name stays so."
  (if (null wrappers)
      (funcall function)
      (destructuring-bind (name wrap) (first wrappers)
        (call-with-definitions
         (and (own-function name) (list (list name (funcall wrap (own-function name)))))
         (lambda () (call-with-wrappers (rest wrappers) function))))))

(defun spy (name observer)
  "A wrapper of the function NAME that shows OBSERVER the arguments of each call, as a list."
  (list name (lambda (function)
               (lambda (&rest arguments)
                 (funcall observer arguments)
                 (apply function arguments)))))
