;;;; atlas.lisp: the mazes and problems that a class is marked on, and their true optima.
;;;;
;;;; This runs once, after the library's maze.lisp and search.lisp, and stand-in.lisp, have loaded.

(in-package #:cl-user)

;;; What an instructor's problem prints must not get among the results.
(setf *standard-output* (make-broadcast-stream)
      *trace-output* *standard-output*)

(defun survey-maze (file &optional secret)
  "The (name rows optimum secret) of the maze in FILE.  The optimum is NIL if there is no path."
  (let* ((problem (load-maze-problem file))
         (grid (get problem 'maze)))
    ;; The tests pick some of our mazes by name.
    (list (format nil "~:[~;the instructor's ~]~a" secret (file-namestring file))
          (loop for y below (array-dimension grid 0)
                collect (coerce (loop for x below (array-dimension grid 1) collect (aref grid y x))
                                'string))
          (second (bfs problem))
          secret)))

(defun survey-mazes (extra-files)
  "A printed list of the bundled mazes and then those in EXTRA-FILES, smallest first."
  (flet ((bundled (pattern)
           (sort (mapcar #'namestring (directory (rlisp:library-file pattern))) #'string<))
         (survey (files secret)
           (stable-sort (loop for file in files collect (survey-maze file secret))
                        #'< :key (lambda (maze) (reduce #'+ (second maze) :key #'length)))))
    (prin1-to-string
     (append (survey (append (bundled "grade/mazes/*.lay") (bundled "mazes/*.lay")) nil)
             (survey extra-files t)))))

(defun wander (problem)
  "Call the problem's functions in some thousands of the states of PROBLEM.  A student's search may
go where none of ours does, and an error there must not be charged to them."
  (let ((waiting (list (get problem 'start-state)))
        (seen (rlisp:make-state-table)))
    (loop repeat 5000
          for state = (pop waiting)
          do (h (list state '() 0) (get problem 'goal-state))
             (unless (goal-test problem state)
               (loop for (next) in (successors problem state)
                     unless (shiftf (gethash next seen) t)
                       do (push next waiting)))
          while waiting)))

(defun survey-sample (name index)
  "The (name fewest-actions least-cost) of the instructor's sample INDEX."
  (let* ((names '(successors goal-test h f g make-child))
         (problem (first (rlisp/stand-in::pose-sample index names nil :newest-first)))
         (fewest (bfs problem))
         (least (second (ucs problem)))
         (by-h (second (a* problem))))
    (wander problem)
    (when (and least (> (- by-h least) 1/1000))
      (error "h overestimates in ~s: a* finds the cost ~a, and ucs ~a." name by-h least))
    (list (princ-to-string name) (and fewest (length (first fewest))) least)))

(defun survey-problem (text)
  "The instructor's problem, whose file has TEXT, and its samples, printed one after the other."
  (load (rlisp:library-file "grade/posed.lisp"))
  (let ((samples (rlisp/stand-in::load-problem text)))
    (unless (and (consp samples)
                 (every (lambda (sample)
                          (and (consp sample) (consp (rest sample)) (symbolp (second sample))))
                        samples))
      (error "SAMPLE-PROBLEMS must return a (name problem) list for each of some problems."))
    (format nil "~s ~s" text (loop for (name) in samples
                                   for index from 0
                                   collect (survey-sample name index)))))
