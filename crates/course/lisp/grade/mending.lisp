;;;; mending.lisp: charging a fault in LOAD-MAZE-PROBLEM or in a problem function once.
;;;;
;;;; Many tests depend on those functions.  So when a test fails, each of them is tried by itself.
;;;; One that is at fault is charged to its own test, and the failed test is run again with a sound
;;;; one in its place.  Work that passes every test is never put to this trouble.

(in-package #:rlisp/grade)

(defparameter *unmended-tests*
  '("header comment" "statistics comment" "files load" "no global variables")
  "The tests that judge the submission as it is.")

(defun call-mending (test function)
  "Call FUNCTION, which runs TEST.  If it fails, fail only for what TEST itself must pay for."
  (let ((failure (failure-of (funcall function))))
    (when failure
      (unless (fboundp 'failure-once-mended)
        (load (rlisp:library-file "grade/faults.lisp")))
      (throw 'failure (funcall 'failure-once-mended test function failure)))))

(dolist (entry *tests*)
  (let ((test (first entry))
        (function (second entry)))
    (unless (member test *unmended-tests* :test #'string=)
      (setf (second entry) (lambda () (call-mending test function))))))
