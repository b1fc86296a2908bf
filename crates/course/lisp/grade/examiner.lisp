;;;; examiner.lisp: what every test of `rlisp grade` is built from.
;;;;
;;;; The tests run in an interpreter of their own.  The submission runs in another,
;;;; the subject, and only copies of arguments and results pass between the two.
;;;; So nothing that a submission defines or prints can reach a verdict.

(defpackage #:rlisp/grade (:use #:common-lisp))
(in-package #:rlisp/grade)

;; Only the interpreter that marks a submission has these builtins.  `rlisp solve` borrows the
;; checks, and defines a %CALL-SUBJECT of its own.
(import '(rlisp.system::%start-subject rlisp.system::%call-subject rlisp.system::%subject-function
          rlisp.system::%subject-globals rlisp.system::%restart-clock
          rlisp.system::%run-subject-test rlisp.system::%discarded-results))
(declaim (ftype function %start-subject %call-subject %subject-function %subject-globals
                %restart-clock %run-subject-test %discarded-results))

(defvar *tests* '()
  "A (name function) list for each test.")

(defvar *sources* '()
  "A (name comments wanted) list for each submitted file that is loaded.  COMMENTS are the lines of
comment above its first function.  WANTED is the assignment's name for it, or NIL if it stands in
for files that are missing.")

(defvar *case* nil
  "NIL, or a function that returns the text of the case being tried.")

(defvar *small-case-p* t
  "True if the case is so small that a call gets only a part of the test's time.")

(defvar *cases-begun* 0
  "How far the present attempt has got.")

(defvar *load-faults* '()
  "A (reason excused) list for each top-level form that the subject could not run.")

(defvar *subject-knows-secret* nil
  "True once the subject has seen a case that students may not.  Whatever it says from
then on could give that case away.")

(defvar *phrase-package* *package*
  "The package whose symbols a message shows without a prefix.")

;;; Failing

(defstruct (failure (:type list))
  "Why an attempt failed and how far it got.  After a FINAL one, no other is worth making.
One with SLIPS passed once they were mended, and has no text."
  text progress final secret slips)

(defun phrase (control &rest arguments)
  "Like FORMAT to a string, but it cuts a submission's big values short."
  (let ((*print-length* 24) (*print-level* 5) (*print-pretty* nil) (*print-gensym* nil)
        (*print-case* :downcase) (*package* *phrase-package*))
    (apply #'format nil control arguments)))

(defun with-case-text (text)
  "TEXT, and under it the case being tried."
  (phrase "~a~@[~%~a~]" text (and *case* (funcall *case*))))

(defun give-up (text final)
  "End the present attempt, because of TEXT."
  (throw 'failure
    (make-failure :text (with-case-text text) :progress *cases-begun* :final final
                  :secret *subject-knows-secret*)))

(defun fail (control &rest arguments)
  "End the present attempt, for the reason that CONTROL and ARGUMENTS give."
  (give-up (apply #'phrase control arguments) nil))

(defmacro failure-of (&body body)
  "The failure that ends BODY, or NIL if it runs to its end."
  `(catch 'failure ,@body nil))

(defmacro unless-it-fails (form)
  "The value of FORM, or NIL if it fails."
  (let ((value (gensym)))
    `(let ((,value nil))
       (failure-of (setf ,value ,form))
       ,value)))

(defun try-each (function choices)
  "Call FUNCTION on each of CHOICES until it passes.  If it never does, fail as the
attempt that got furthest did: that one stumbled on a fault, not on a wrong choice."
  (let ((furthest nil))
    (dolist (choice choices (throw 'failure furthest))
      (let* ((*cases-begun* *cases-begun*)
             (failure (failure-of (funcall function choice))))
        (cond ((null failure) (return))
              ((failure-final failure)
               (throw 'failure (if (failure-slips furthest) furthest failure)))
              ((or (null furthest) (> (failure-progress failure) (failure-progress furthest)))
               (setf furthest failure)))))))

(defmacro with-case ((text &key (small t) secret) &body body)
  "Run BODY, and show TEXT under any failure."
  `(let ((*case* (lambda () ,text))
         (*small-case-p* ,small))
     (incf *cases-begun*)
     (when ,secret
       (setf *subject-knows-secret* t))
     ,@body))

;;; The subject

(defun ask (name &rest arguments)
  "Call the subject's function NAME, and fail if it does not return.
A string names a function of stand-in.lisp."
  (multiple-value-bind (value trouble exhausted) (%call-subject name arguments *small-case-p*)
    (when trouble
      (give-up (phrase "~a ~a" (if (stringp name) "The submission" name) trouble) exhausted))
    value))

(defun require-function (name)
  "Fail unless the submission defines NAME."
  (unless (%subject-function name 0)
    (fail "~a is not defined.~@[~%Loading went wrong: ~a~]" name (first (first *load-faults*)))))

(defun check-loading ()
  "Fail if a top-level form went wrong, or the files have the wrong names."
  (let ((faults (mapcar #'first (remove-if #'second *load-faults*))))
    ;; The way of loading with the fewest faults counts as having got furthest.
    (decf *cases-begun* (length faults))
    (when faults
      (let ((more (nthcdr 10 faults)))
        (fail "~{~a~^~%~}~@[~%~d more forms went wrong, and the last:~%~a~]"
              (ldiff faults more) (and more (length more)) (first (last more)))))))

;;; Tests

(defmacro define-text-test (name &body body)
  "Define the test NAME, which only reads the submission.  It passes unless BODY fails."
  `(push (list ,name (lambda () ,@body)) *tests*))

(defmacro define-test ((name &key fresh) &body body)
  "Define the test NAME, which runs the submission.  FRESH asks for a subject that has only loaded."
  `(define-text-test ,name (examine (lambda () ,@body) ,fresh)))

(defun run-test (name)
  "A (kind text secret) list for each thing that is wrong by the test NAME.  KIND is :FAILURE
or that of a slip.  A slip may have a fourth item: the test that is meant to pay for it."
  (let* ((*cases-begun* 0)
         (failure (failure-of (funcall (second (assoc name *tests* :test #'string=))))))
    (and failure
         (or (failure-slips failure)
             (list (list :failure (failure-text failure) (failure-secret failure)))))))
