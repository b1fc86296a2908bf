;;;; The report that search.lisp prints when it is the last file on the command line.

(in-package #:rlisp/search)

(load (rlisp:library-file "search/averages.lisp"))

(import '(cl-user::load-maze-problem cl-user::sample-problems))

(defun solution-cost (stats)
  "The cost of the solution in STATS, or NIL if there is none."
  (second (getf stats :solution)))

(defun optimal-p (stats optimum)
  "True if STATS has a solution that costs OPTIMUM, give or take a float's rounding."
  (let ((cost (solution-cost stats)))
    (and cost optimum
         (<= cost (if (floatp cost) (* optimum 1.00001) optimum)))))

(defun report-case (name problem width)
  "Print a row for each search of PROBLEM, and return ((search . stats) ...)."
  (loop for search in '(bfs ucs gbfs a*)
        for counter in '(bfs-stats ucs-stats gbfs-stats a*-stats)
        for stats = (funcall counter problem)
        for cost = (solution-cost stats)
        do (format t "~va  ~6a ~9@a ~10d ~10d ~10d~%"
                   width (if (eq search 'bfs) name "") (string-downcase search)
                   (if (floatp cost) (format nil "~,2f" cost) (or cost "no path"))
                   (getf stats :entered) (getf stats :expanded) (getf stats :maintained))
        collect (cons search stats)))

(defun report-averages (results)
  "Print the four averages of each search.  RESULTS has a value of REPORT-CASE per problem."
  (let ((optima (loop for result in results collect (solution-cost (cdr (assoc 'ucs result))))))
    (terpri)
    (write-average-rows
     (loop for search in '(bfs ucs gbfs a*)
           for runs = (loop for result in results collect (cdr (assoc search result)))
           collect (average-row (string-downcase search) runs
                                (count-if #'identity (mapcar #'optimal-p runs optima))
                                (count-if #'identity optima)))
     (length results) "problem")))

(defun report (cases pose)
  "Print how the four searches do on CASES, a list of (name source).  POSE makes a problem of a
source only when its turn comes, since many loaders keep every maze on the same symbol."
  (let ((width (loop for (name) in (cons '("problem") cases)
                     maximize (length (princ-to-string name)))))
    (format t "~&~va  ~6a ~9@a ~10@a ~10@a ~10@a~%"
            width "problem" "search" "cost" "entered" "expanded" "maintained")
    (report-averages (loop for (name source) in cases
                           collect (report-case name (funcall pose source) width)))))

(defun find-maze (name)
  "The file called NAME or, if there is none, the bundled maze of that name."
  (let ((bundled (and (not (probe-file name))
                      (some (lambda (control)
                              (probe-file (rlisp:library-file (format nil control name))))
                            '("mazes/~a" "mazes/~a.lay" "~a")))))
    (when bundled
      (format *error-output* "note: there is no ~a here, so this uses the bundled maze~%" name))
    (if bundled (namestring bundled) name)))

(defun checked-samples ()
  "The value of SAMPLE-PROBLEMS, which must be a list of (name problem)."
  (let ((cases (sample-problems)))
    (unless (and (consp cases)
                 (every (lambda (entry) (typep entry '(cons t (cons symbol null)))) cases))
      (error "SAMPLE-PROBLEMS returned ~s, but the report needs ((name problem) ...)." cases))
    cases))

(defun report-on (names)
  "Report on the maze files in NAMES, or else on the problem's own samples."
  (cond ((and (null names) (fboundp 'sample-problems))
         (report (checked-samples) #'identity))
        ((not (fboundp 'load-maze-problem))
         (error (if names
                    "To report on the files after --, define (load-maze-problem filename)."
                    "There is nothing to report on.  Define (sample-problems) to return ~
                     ((name problem) ...),~%or (load-maze-problem filename) to read a maze.")))
        (names
         (report (loop for name in names collect (list name (find-maze name))) 'load-maze-problem))
        (t
         (report (loop for file in (sort (directory (rlisp:library-file "mazes/*.lay"))
                                         #'string< :key #'pathname-name)
                       collect (list (pathname-name file) (namestring file)))
                 'load-maze-problem))))

(let ((*package* (find-package '#:cl-user)))
  (unless (fboundp 'successors)
    (load (if (probe-file "maze.lisp") "maze.lisp" (rlisp:library-file "maze.lisp"))))
  (report-on (rlisp:command-line-arguments)))
