;;;; review.lisp: `rlisp solve` checking a student's search.  It is loaded after the library and
;;;; draw.lisp, and before the student's files.

(dolist (file '("examiner" "dialects" "results" "mazes" "functions"))
  (load (rlisp:library-file (format nil "grade/~a.lisp" file))))
(load (rlisp:library-file "search/averages.lisp"))

(defpackage #:rlisp/solve
  (:use #:common-lisp #:rlisp/wrappers #:rlisp/changes)
  (:import-from #:rlisp/draw
                #:record-run #:write-text #:cost-text #:coordinates #:run-name #:run-actions
                #:run-cost #:run-entered #:run-expanded #:run-maintained #:run-note
                #:run-start #:run-change #:note-start #:*run* #:property)
  (:import-from #:rlisp/grade
                #:*phrase-package* #:*slips* #:*cost-errors* #:phrase #:ask #:failure-of
                #:failure-text #:about-equal #:overestimates-p #:moves-from #:make-maze #:maze-rows
                #:maze-optimum #:maze-cell #:read-on-successors #:read-on-grid #:check-sum
                #:check-length))
(in-package #:rlisp/solve)

(import '(cl-user::successors cl-user::goal-test cl-user::h cl-user::load-maze-problem
          cl-user::start-state))

(dolist (file '("owners" "watch" "survey" "checks" "summary"))
  (load (rlisp:library-file (format nil "solve/~a.lisp" file))))

(defun review-searches (problem searches file keep-states averaged)
  "A review of each of SEARCHES on PROBLEM.  FILE is NIL unless PROBLEM was read from a maze.
If the reviews are to be AVERAGED, the nodes maintained are counted too."
  (let* ((reviews (loop for search in searches
                        collect (watch-search problem search keep-states averaged)))
         (maze (and file (true-maze file)))
         (runs (mapcar #'review-run reviews))
         (survey (and (notany #'run-change runs) (survey-problem problem (some #'run-start runs)))))
    (dolist (review reviews reviews)
      (when (and file (bundled-p 'load-maze-problem))
        (push 'load-maze-problem (review-bundled review)))
      (check-review review problem survey maze))))
