;;;; The test library, which `rlisp test` and `rlisp grade --tests` run.
;;;;
;;;; The tests and their failures are kept in Rust, where the program under test cannot
;;;; change them.

(defun drop-standard-methods ()
  "Remove each method that a program has given a standard generic function for standard classes
alone, since it would apply to the tests' own objects.  Return whether there were any."
  (flet ((is-standard (specializer)
           (and (atom specializer) (standard-name-p (class-name specializer)))))
    (when *generic-functions*
      (loop for function being the hash-keys of *generic-functions* using (hash-value record)
            when (standard-name-p (slot-value record 'name))
              sum (loop for method in (slot-value record 'methods)
                        when (and (not (slot-value method 'is-initial))
                                  (every #'is-standard (slot-value method 'specializers)))
                          count (remove-method function method))
                into dropped
            finally (return (plusp dropped))))))

(defun stub-expander ()
  "The expander of a macro that stands for a submission's function, and is never defined."
  (lambda (form environment)
    (declare (ignore form environment))
    '(the-submission)))

(defun list-of-p (predicate object)
  "True if OBJECT is a list whose items all satisfy PREDICATE."
  (and (listp object) (null (cdr (last object))) (every predicate object)))

(defun test-name-p (object)
  "True if OBJECT can name a test."
  (or (stringp object) (symbolp object)))

(defun test-name (name)
  "The string that a test called NAME is known by."
  (if (stringp name) name (string-downcase name)))

(defmacro rlisp:defassignment (name &key files support forbid (allow nil has-allow)
                                         (forbid-points 1) mazes problem)
  "Say that this file tests the assignment NAME, for which a student hands in FILES, a list of
names.  Those that have not been loaded are loaded now.  SUPPORT names files and folders of the
instructor's, which are put beside each submission.  FORBID lists operators that students may not
use, and ALLOW the only standard ones that they may; a breach costs FORBID-POINTS, once.  MAZES
names a folder, and PROBLEM a file, of hidden cases for the built-in search tests."
  (unless (and (stringp name) files (list-of-p #'stringp files) (list-of-p #'stringp support))
    (error "An assignment has a name and files, as in ~
            (rlisp:defassignment \"p3\" :files (\"game.lisp\"))."))
  (unless (and (list-of-p #'symbolp forbid) (list-of-p #'symbolp allow) (realp forbid-points))
    (error "A rule on operators is written as :forbid (loop setq) :forbid-points 3, ~
            with no quote."))
  (unless (and (typep mazes '(or null string)) (typep problem '(or null string)))
    (error "Hidden cases are named as in :mazes \"secret/\" :problem \"jugs.lisp\"."))
  `(dolist (file (%define-assignment ,name ',files ',support ,(and (or forbid has-allow) t)
                                     ,(float forbid-points 1d0) ,mazes ,problem)
                 ,name)
     (load file)))

(defmacro rlisp:deftest (&whole form name options &body body)
  "Define the test NAME, which passes if BODY returns and none of its checks fails.  If it has
checks, it must run at least one.  OPTIONS is a list that may have :POINTS (1 by default),
:HIDDEN (true if students are not to be told why it failed), :TIMEOUT (in seconds), :REQUIRES (a
list of earlier tests that must pass for this one to count) and :BUILT-IN (true for one of rlisp's
own search tests, which needs no BODY)."
  (unless (and (listp options)
               (loop for (key . rest) on options by #'cddr
                     always (and rest (member key '(:points :hidden :timeout :requires :built-in))))
               (list-of-p #'test-name-p (getf options :requires)))
    (error "After a test's name comes a list of its options, such as () or ~
            (:points 2 :hidden t :timeout 5 :requires (other)), but ~(~a~) has ~s."
           name options))
  (when (and (keywordp (first body)) (rest body))
    (error "~s belongs inside the list of options that follows the name ~(~a~)." (first body) name))
  (destructuring-bind (&key (points 1) hidden timeout requires built-in) options
    (when (and built-in (or body timeout))
      (error "A built-in test has no body and no :timeout, but ~(~a~) has one." name))
    `(%define-test ,(test-name name) ,(%written-place form) (float ,points 1d0) ,hidden
                   ,(and built-in t) ,(and timeout `(float ,timeout 1d0))
                   ',(mapcar #'test-name requires)
                   ,(if built-in ''run-built-in-test `(lambda () ,@body))
                   ',form)))

(defun run-built-in-test ()
  "What a built-in test does where there is no marker to run it."
  (error "A built-in test runs only when its file is tested by itself: rlisp test tests.lisp."))

(defmacro rlisp:defstand-in (function parameters (&key test) &body body)
  "Define a sound version of the students' FUNCTION.  If a submission fails TEST, each later test
that it fails is run again with this in the place of its own, so the fault is charged once."
  (unless (and (symbolp function) test (test-name-p test))
    (error "A stand-in is written as (rlisp:defstand-in h (state) (:test admissible) ...)."))
  `(%define-stand-in ,(string-downcase function) ,(test-name test)
                     (lambda ()
                       (setf (fdefinition ',function)
                             (lambda ,parameters ,@body)))))

(defmacro rlisp:defstarter ((&key version) &rest texts)
  "Record the code of the starter's files, as TEXTS.  `rlisp handout` writes this form, so that the
starter is not taken for a student's own work."
  (declare (ignore texts))
  (unless (eql version 1)
    (error "This hand-out was made by a later version of rlisp.")))

(defun shown-in-test (value)
  "VALUE as a failure shows it, cut short if it is big."
  (let* ((*print-length* 30) (*print-level* 6) (*print-circle* nil) (*print-pretty* nil)
         (*print-readably* nil)
         (text (prin1-to-string value)))
    (if (> (length text) 400) (concatenate 'string (subseq text 0 400) "...") text)))

(defun form-in-test (form)
  "The text of FORM, as it was written if that is known."
  (or (%written-text form)
      (let ((*print-case* :downcase) (*print-gensym* nil)) (shown-in-test form))))

(defun finish-check (passed verdict &optional texts values explain)
  "End the present check, and return whether it PASSED.  If not, note the VERDICT, the VALUES of
the forms with these TEXTS, and what the function EXPLAIN says."
  (%end-check (and (not passed)
                   (format nil "~a~:{~%  ~a is ~a~}"
                           verdict
                           (loop for text in texts
                                 for value in values
                                 when text collect (list text (shown-in-test value)))))
              (and (not passed) explain (funcall explain)))
  (and passed t))

(defun function-call-p (form environment)
  "True if FORM calls a named function."
  (and (consp form)
       (symbolp (first form))
       (not (special-operator-p (first form)))
       (not (macro-function (first form) environment))))

(defmacro rlisp:is (&whole check form &optional control &rest arguments &environment environment)
  "Check that FORM is true, and return whether it is.  A failure shows what FORMAT makes of CONTROL
and ARGUMENTS, and then FORM, its place and the values of its arguments.  The test then goes on."
  (let* ((negated (and (consp form) (eq (first form) 'not) (= (length form) 2)
                       (function-call-p (second form) environment)))
         (call (if negated (second form) form))
         (operands (and (function-call-p call environment) (rest call)))
         (variables (mapcar (lambda (operand) (declare (ignore operand)) (gensym)) operands))
         (test (if operands (%form-like (cons (first call) variables) call) call)))
    `(progn
       (%begin-check ,(%written-place check) ,(form-in-test form)
                     ,(and (stringp control) (null arguments) (ignore-errors (format nil control))))
       (let ,(mapcar #'list variables operands)
         (finish-check ,(if negated `(not ,test) test) "is false."
                       ',(loop for operand in operands
                               collect (and (not (constantp operand))
                                            (not (typep operand '(cons (eql function))))
                                            (form-in-test operand)))
                       (list ,@variables)
                       ,(and control `(lambda () (format nil ,control ,@arguments))))))))

(defun check-signal (type function)
  "End the present check, which passes if FUNCTION signals a condition of TYPE."
  (let ((value (handler-bind ((condition
                               (lambda (condition)
                                 ;; A function that was never written has refused nothing.
                                 (when (and (typep condition type)
                                            (or (not (typep condition 'undefined-function))
                                                (subtypep type 'cell-error)))
                                   (return-from check-signal (finish-check t nil))))))
                 (funcall function))))
    (finish-check nil (format nil "should signal ~(~a~), but returned ~a."
                              type (shown-in-test value)))))

(defmacro rlisp:signals (&whole check type &body body)
  "Check that BODY signals a condition of TYPE, which is not evaluated, and return whether it does.
Calling an undefined function does not count as an ERROR."
  `(progn
     (%begin-check ,(%written-place check)
                   ,(format nil "~{~a~^ ~}" (mapcar #'form-in-test body))
                   nil)
     (check-signal ',type (lambda () ,@body))))
