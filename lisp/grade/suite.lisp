;;;; suite.lisp: marking by an instructor's own tests, which RLISP:DEFTEST defined.
;;;;
;;;; Those run beside the submission, since they may use its macros and hand it functions.

(in-package #:rlisp/grade)

(defun begin-suite (names)
  "Define a test for each of the instructor's NAMES."
  (dolist (name names)
    (let ((name name))
      (define-test (name)
        (multiple-value-bind (reason exhausted) (%run-subject-test name)
          (decf *cases-begun* (length *load-faults*))
          (when reason
            (give-up reason exhausted)))))))

;;; No test of the instructor's is about loading, so what goes wrong there is a remark.
(push (lambda () (failure-text (failure-of (try-loadings #'check-loading (dialects)))))
      *remarkers*)
