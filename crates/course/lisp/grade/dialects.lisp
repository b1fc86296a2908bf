;;;; dialects.lisp: the ways to load a submission, and which of them count.

(in-package #:rlisp/grade)

(defvar *given-dialect* nil
  "The dialect that the instructor asked for: :SBCL, :CLISP or NIL.")

(defvar *subject-dialect* nil
  "The subject's dialect.  NIL behaves as SBCL does, but is not :SBCL in *FEATURES*.")

(defvar *subject-is-sound* nil
  "True if the subject has passed every test that it has been given.")

(defvar *passed* '()
  "A (function dialect) list for each test that the submission has passed, newest first.")

(defvar *briefly* nil
  "True if the tests should leave out their big cases.")

(defun begin (sources dialect)
  "Get ready to mark SOURCES, in DIALECT if that is not NIL."
  (setf *sources* sources
        *given-dialect* dialect))

;;; What the header says

(defun top-comments (source)
  "The lines of comment, in lower case, above the first function in SOURCE."
  (mapcar #'string-downcase (second source)))

(defun mentions-p (words line)
  "True if one of WORDS occurs in LINE."
  (some (lambda (word) (search word line)) words))

(defun dialect-in (lines)
  "The dialect that LINES mention, unless they mention both."
  (let ((sbcl (find '("sbcl" "steel bank") lines :test #'mentions-p))
        (clisp (find '("clisp") lines :test #'mentions-p)))
    (cond ((and sbcl (not clisp)) :sbcl)
          ((and clisp (not sbcl)) :clisp))))

(defun header-lines ()
  "The comments at the top of each file."
  (mapcan #'top-comments *sources*))

(defun named-dialect ()
  "The dialect that the instructor gives, or else the header's Lisp environment, or NIL."
  (or *given-dialect*
      (dialect-in (remove '("environment") (header-lines) :test-not #'mentions-p))))

(defun dialects ()
  "The dialects in which a pass counts, the likeliest first."
  (case (named-dialect)
    (:sbcl '(nil :sbcl))
    (:clisp '(:clisp))
    (t (if (eq (dialect-in (header-lines)) :clisp) '(:clisp nil) '(nil :clisp :sbcl)))))

(defun dialect-name (dialect)
  "The implementation that DIALECT follows."
  (if (eq dialect :clisp) "CLISP" "SBCL"))

(defun rival (dialect)
  "The dialect that conflicts with DIALECT."
  (if (eq dialect :clisp) nil :clisp))

;;; Examining

(defvar *after-loading* nil
  "NIL, or a function to call once each new subject has loaded the submission.")

(defun start-subject (dialect reversed)
  "Replace the subject by one that has loaded the files in DIALECT, and last first if REVERSED."
  (setf *subject-dialect* dialect
        *subject-knows-secret* nil
        *load-faults* (%start-subject dialect reversed))
  (when *after-loading*
    (funcall *after-loading*)))

(defun try-loadings (function dialects)
  "Call FUNCTION with a new subject for each of DIALECTS and each order, until it passes."
  (try-each (lambda (loading)
              (apply #'start-subject loading)
              (funcall function))
            (loop for reversed in (if (rest *sources*) '(nil t) '(nil))
                  nconc (loop for dialect in dialects collect (list dialect reversed)))))

(defun only-in (dialect)
  "Words that say that something passes only in DIALECT, and the likeliest cause."
  (phrase "only as ~a runs the program.~{~%~a~}"
          (dialect-name dialect) (and (eq dialect :clisp) (%discarded-results))))

(defun blame-dialect (failure function)
  "FAILURE, which says so if FUNCTION would have passed in the dialect that is not named."
  (let ((named (named-dialect)))
    (when (and named
               (failure-text failure)
               (not (failure-final failure))
               (not (failure-of (start-subject (rival named) nil) (funcall function))))
      (setf (failure-text failure)
            (phrase "~:[The header names~;The instructor marks in~] ~a, but this passes ~a~%~a"
                    *given-dialect* (dialect-name named) (only-in (rival named))
                    (failure-text failure))))
    failure))

(defun examine (function fresh)
  "Call FUNCTION with a new subject for each way to load the submission, until it passes.
Loading takes longer than most tests do, so the last test's subject is tried first, unless
FRESH.  A failure there does not count: an earlier test may have spoilt it."
  (when (or (not (shiftf *subject-is-sound* nil))
            fresh
            (failure-of (%restart-clock) (funcall function)))
    (let ((failure (failure-of (try-loadings function (dialects)))))
      (when failure
        (throw 'failure (blame-dialect failure function)))))
  (setf *subject-is-sound* t)
  (unless fresh
    (push (list function *subject-dialect*) *passed*)))

;;; Remarks, which cost nothing

(defun only-dialect ()
  "A list of the one dialect in which some of the passed tests pass, or NIL if both will do."
  (let* ((usual (first (dialects)))
         (other (rival usual))
         (*briefly* t))
    (cond ((null *passed*) nil)
          ((find (dialect-name other) *passed*
                 :key (lambda (pass) (dialect-name (second pass))) :test #'string=)
           (list other))
          ((failure-of (start-subject other nil)
                       (loop for (function) in (reverse *passed*)
                             when (failure-of (%restart-clock) (funcall function))
                               do (try-loadings function (list other))))
           (list usual)))))

(defvar *remarkers* '()
  "Functions that each return NIL or a remark on the submission.")

(defun remarks ()
  "What is worth saying about the submission, once the tests have run."
  (let ((only (and (not (named-dialect)) (only-dialect))))
    (setf *subject-is-sound* nil)
    (remove nil (cons (and only
                           (phrase "The header's Lisp environment is not one of SBCL and CLISP, so ~
                                    either counts.  Some tests pass ~a"
                                   (only-in (first only))))
                      (mapcar #'funcall *remarkers*)))))
