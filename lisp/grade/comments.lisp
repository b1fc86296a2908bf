;;;; comments.lisp: the header and the statistics.  Their wording and layout are free.

(in-package #:rlisp/grade)

(defun starts-with-p (prefix line)
  "True if LINE begins with PREFIX."
  (eql (mismatch prefix line) (and (> (length line) (length prefix)) (length prefix))))

(defun top-comments (name)
  "The lines of comment, in lower case, above the first function in the submitted file NAME."
  (with-input-from-string (in (or (%submitted-file name) ""))
    (let ((in-block nil) (comments '()))
      (loop for raw = (read-line in nil)
            while raw
            do (let ((line (string-downcase (string-trim '(#\Space #\Tab) raw))))
                 (cond ((or in-block (starts-with-p "#|" line))
                        (setf in-block (not (search "|#" line)))
                        (push line comments))
                       ((starts-with-p ";" line) (push line comments))
                       ((starts-with-p "(defun" line) (return)))))
      (nreverse comments))))

(defun mentions-p (words line)
  "True if one of WORDS occurs in LINE."
  (some (lambda (word) (search word line)) words))

(defun written-for-clisp-p ()
  "True if a header names CLISP and not SBCL."
  (let ((lines (append (top-comments "maze.lisp") (top-comments "search.lisp"))))
    (and (find '("clisp") lines :test #'mentions-p)
         (not (find '("sbcl") lines :test #'mentions-p)))))

;;; The header

(defparameter *header-fields*
  '(("an e-mail address" "@" "mail")
    ("the platform" "platform" "windows" "linux" "ubuntu" "unix" "macos" "mac os" "os x" "osx"
     "cs-class")
    ("the Lisp environment" "environment" "clisp" "sbcl" "cmucl" "gcl" "rlisp" "lispworks")
    ("the honor code statement" "honor" "honour" "certify" "neither given"))
  "Each part of the header, and the words that show it to be there.")

(defun unfilled-p (line)
  "True if LINE is a label with nothing after it, or a prompt of the starter file."
  (or (char= (char line (1- (length line))) #\:)
      (search "(put " line)))

(defun missing-fields (name)
  "The parts of the header that the submitted file NAME lacks."
  (let ((lines (remove-if #'unfilled-p (top-comments name))))
    (loop for (field . words) in *header-fields*
          unless (find words lines :test #'mentions-p)
            collect field)))

;;; The assignment does not say which file is the primary one.
(define-text-test "header comment"
  (let* ((in-maze (missing-fields "maze.lisp"))
         (in-search (missing-fields "search.lisp"))
         (name (if (< (length in-search) (length in-maze)) "search.lisp" "maze.lisp")))
    (when (and in-maze in-search)
      (fail "The header comment at the top of ~a lacks ~{~a~#[~; and ~:;, ~]~}."
            name (missing-fields name)))))

;;; The statistics

(defparameter *measures* '(("enter" "explor") ("expan") ("maint" "stor") ("optim"))
  "The ways to name each of the four averages.")

(defparameter *algorithms*
  '(("bfs" "breadth") ("ucs" "uniform") ("gbfs" "greedy") ("a*" "astar" "a-star"))
  "The ways to name each of the four searches.")

(defun count-figures (line)
  "How many numbers stand in LINE."
  (loop for previous = #\Space then character
        for character across line
        count (and (digit-char-p character)
                   (not (alphanumericp previous))
                   (char/= previous #\.))))

(define-text-test "statistics comment"
  (let* ((topics (reduce #'append (append *measures* *algorithms*)))
         (lines (member topics (top-comments "maze.lisp") :test #'mentions-p)))
    (flet ((named (things)
             (count-if (lambda (words) (find words lines :test #'mentions-p)) things)))
      (unless (and (or (>= (named *measures*) 2) (>= (named *algorithms*) 3))
                   (>= (reduce #'+ lines :key #'count-figures) 4))
        (fail "The comments at the top of maze.lisp do not give the statistics: for each search, ~
               the average nodes entered, expanded and maintained, and how often it found the ~
               optimum.")))))
