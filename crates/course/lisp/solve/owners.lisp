;;;; Whose function is whose: the student's, or the bundled library's.

(in-package #:rlisp/solve)

(defparameter *searches* '(cl-user::bfs cl-user::ucs cl-user::gbfs cl-user::a*)
  "The searches that the assignment asks for.")

(defparameter *course-functions*
  (append '(load-maze-problem successors cl-user::make-child goal-test cl-user::g h cl-user::f)
          *searches*)
  "The functions that a student's files may replace.")

(defparameter *library*
  (loop for name in *course-functions* collect (list name (own-function name)))
  "A (name function) list for each of them, from before the student's files were loaded.")

(defvar *bundled* '()
  "The names of the functions that are still the library's.")

(defun watch-library (names)
  "Note that NAMES are still the library's."
  (setf *bundled* names))

(defun bundled-p (name)
  "True if the function NAME is the library's."
  (member name *bundled*))

;;; A project in a package of its own

(defun namesake (name package)
  "The symbol of PACKAGE's own that is called NAME, if it names a function."
  (let ((symbol (find-symbol (symbol-name name) package)))
    (and symbol (eq (symbol-package symbol) package) (fboundp symbol) symbol)))

(defun project-package-p (package)
  "True if PACKAGE has a problem and a search of its own."
  (and (not (eq package (find-package '#:cl-user)))
       (not (eql 0 (search "RLISP" (package-name package))))
       (namesake 'successors package)
       (some (lambda (name) (namesake name package)) *searches*)))

(defun adopt-package ()
  "If the student's project is in a package of its own, make its functions those of CL-USER.
Its own calls are sent there too, so that they can be watched."
  (let ((package (find-if #'project-package-p (list-all-packages))))
    (when package
      (setf *phrase-package* package)
      (dolist (name *course-functions*)
        (let ((name name) (theirs (namesake name package)))
          (when theirs
            (setf (fdefinition name) (fdefinition theirs)
                  (fdefinition theirs) (lambda (&rest arguments) (apply name arguments)))))))))

(setf *phrase-package* (find-package '#:cl-user))

;;; Other names for the searches

(defparameter *spellings*
  '((rlisp/grade::bfs "bfs" "breadthfirst" "breadth")
    (rlisp/grade::ucs "ucs" "uniformcost" "uniform")
    (rlisp/grade::gbfs "gbfs" "greedy" "greedybestfirst" "greedybfs")
    (rlisp/grade::a* "a*" "astar"))
  "The grader's name for each search, and what students call it, less hyphens and \"search\".")

(defun algorithm-of (name)
  "The grader's name for the search that NAME suggests, or NIL."
  (let* ((letters (remove-if (lambda (character) (find character "-_")) (string-downcase name)))
         (stem (subseq letters 0 (search "search" letters))))
    (first (find-if (lambda (entry) (member stem (rest entry) :test #'string=)) *spellings*))))

(defun misnamed-search (search)
  "A function of the student's that seems to be SEARCH under another name, or NIL."
  (let ((algorithm (algorithm-of search)) (found '()))
    (when algorithm
      (do-symbols (symbol *phrase-package*)
        (when (and (fboundp symbol) (string/= symbol search) (not (bundled-p symbol))
                   (eq (algorithm-of symbol) algorithm))
          (push symbol found))))
    (first (sort found #'string<))))

;;; The grader's checks call a submission in another interpreter.  Here it is in this one.

(defmacro quietly (&body body)
  "Run BODY, dropping what it prints: the checks call the student's functions many times."
  `(let* ((*standard-output* (make-broadcast-stream))
          (*trace-output* *standard-output*)
          (*error-output* *standard-output*))
     ,@body))

(defun rlisp/grade::%call-subject (name arguments small)
  "The value of the student's function NAME for ARGUMENTS, or NIL and what went wrong."
  (declare (ignore small))
  (handler-case (values (apply (find-symbol (string name) '#:cl-user) arguments))
    (error (condition)
      (values nil (phrase "of ~s signals an error: ~a" (first (last arguments)) condition)))))
