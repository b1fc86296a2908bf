;;;; suite.lisp: marking by an instructor's own tests, which RLISP:DEFTEST defined.
;;;;
;;;; Those run beside the submission, since they may use its macros and hand it functions.
;;;; Each has a newly loaded one, so that no result depends on which tests ran before.

(in-package #:rlisp/grade)

(defvar *needs-rival* nil
  "True if a test has passed only in the less likely dialect.")

(defun begin-suite (names)
  "Define a test for each of the instructor's NAMES."
  (dolist (name names)
    (let ((name name))
      (define-test (name :fresh t)
        (multiple-value-bind (reason exhausted) (%run-subject-test name)
          (decf *cases-begun* (length *load-faults*))
          (when reason
            (give-up reason exhausted))
          (when (string/= (dialect-name *subject-dialect*) (dialect-name (first (dialects))))
            (setf *needs-rival* t)))))))

(push (lambda ()
        (and *needs-rival*
             (not (named-dialect))
             (phrase "Some tests pass ~a" (only-in (rival (first (dialects)))))))
      *remarkers*)

;;; No test of the instructor's is about loading, so what goes wrong there is a remark.
(push (lambda () (failure-text (failure-of (try-loadings #'check-loading (dialects)))))
      *remarkers*)
