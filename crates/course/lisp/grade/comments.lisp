;;;; comments.lisp: the header and the statistics.  Their wording and layout are free.

(in-package #:rlisp/grade)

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

(defun missing-fields (source)
  "The parts of the header that SOURCE lacks."
  (let ((lines (remove-if #'unfilled-p (top-comments source))))
    (loop for (field . words) in *header-fields*
          unless (find words lines :test #'mentions-p)
            collect field)))

;;; The assignment does not say which file is the primary one.
(define-text-test "header comment"
  (let ((best (first (stable-sort (copy-list *sources*) #'<
                                  :key (lambda (source) (length (missing-fields source)))))))
    (when (missing-fields best)
      (fail "The header comment at the top of ~a lacks ~{~a~#[~; and ~:;, ~]~}."
            (first best) (missing-fields best)))))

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

(defun gives-statistics-p (source)
  "True if the comments at the top of SOURCE have the statistics."
  (let* ((topics (reduce #'append (append *measures* *algorithms*)))
         (lines (member topics (top-comments source) :test #'mentions-p)))
    (flet ((named (things)
             (count-if (lambda (words) (find words lines :test #'mentions-p)) things)))
      (and (or (>= (named *measures*) 2) (>= (named *algorithms*) 3))
           (>= (reduce #'+ lines :key #'count-figures) 4)))))

;;; A missing maze.lisp has been paid for, so then any file will do.
(define-text-test "statistics comment"
  (let ((maze (find "maze.lisp" *sources* :key #'third :test #'equal)))
    (when (notany #'gives-statistics-p (if maze (list maze) *sources*))
      (fail "The comments at the top of maze.lisp do not give the statistics: for each search, ~
             the average nodes entered, expanded and maintained, and how often it found the ~
             optimum."))))
