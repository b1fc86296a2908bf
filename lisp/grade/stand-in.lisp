;;;; stand-in.lisp: the only part of `rlisp grade` that runs beside a submission.
;;;;
;;;; It holds no answers and gives no verdicts, so a submission that tampers with it
;;;; only spoils its own results.

(defpackage #:rlisp/stand-in (:use #:common-lisp))
(in-package #:rlisp/stand-in)

;;; The examiner loads maze.lisp and search.lisp itself, so one that loads the other
;;; need not, and neither can be replaced by the bundled library's.  Any other file is
;;; looked for in the submission first, whatever folder its author kept it in.
(setf *modules* (list "maze" "search")
      (fdefinition 'load)
      (lambda (file &rest options)
        (let* ((path (substitute #\/ #\\ (if (symbolp file) (string file) (namestring file))))
               (name (subseq path (1+ (or (position #\/ path :from-end t) -1)))))
          (or (and (member (pathname-name name) '("maze" "search") :test #'equalp) t)
              (load name :if-does-not-exist nil)
              (apply #'load file options)))))

(defun property (problem indicator)
  "A property of PROBLEM, or NIL if it is not a symbol."
  (and (symbolp problem) (get problem indicator)))

(defun copy-property (problem from to)
  "Give the property TO of PROBLEM the value of the property FROM."
  (setf (get problem to) (copy-tree (get problem from)))
  nil)

(defun make-problem (&rest properties)
  "A fresh symbol with PROPERTIES."
  (let ((problem (gensym "PROBLEM")))
    (setf (symbol-plist problem) (copy-list properties))
    problem))

(defun make-maze-problem (rows start goal)
  "The course's usual kind of problem for the maze with ROWS."
  (make-problem 'cl-user::start-state start 'cl-user::goal-state goal
                'cl-user::maze (make-array (list (length rows) (length (first rows)))
                                           :initial-contents rows)))

(defun call-for-effect (name problem)
  "Call NAME on PROBLEM, whatever it returns."
  (funcall name problem)
  nil)

(defun first-state-seen (problem searches watched)
  "The first state that one of SEARCHES hands to one of the WATCHED functions for PROBLEM."
  (let* ((watched (remove-if-not #'fboundp watched))
         (originals (mapcar #'fdefinition watched)))
    (flet ((define (name function)
             (setf (fdefinition name) function)))
      (unwind-protect
           (catch 'seen
             (dolist (name watched)
               (define name (lambda (problem state)
                              (declare (ignore problem))
                              (throw 'seen state))))
             (dolist (search searches)
               (ignore-errors (funcall search problem))))
        (mapc #'define watched originals)))))

(defun install-graph (names table goal path-order)
  "Define the problem functions NAMES for the graph in TABLE, which has a (state estimate
successor...) list for each state.  PATH-ORDER is :NEWEST-FIRST, :OLDEST-FIRST, or :OWN to
keep the submission's MAKE-CHILD."
  (destructuring-bind (successors make-child goal-test h f g) names
    (labels ((entry (state)
               (assoc state table :test #'equalp))
             (known-entry (state)
               (or (entry state) (error "~s is not a state of this problem." state)))
             (estimate (node)
               (second (or (entry node) (known-entry (first node)))))
             (extend (path action)
               (if (eq path-order :newest-first) (cons action path) (append path (list action)))))
      (setf (fdefinition successors)
            (lambda (problem state)
              (declare (ignore problem))
              (copy-tree (cddr (known-entry state))))
            (fdefinition goal-test)
            (lambda (problem state)
              (declare (ignore problem))
              (equalp (first (known-entry state)) goal))
            (fdefinition h)
            (lambda (node &rest goal)
              (declare (ignore goal))
              (estimate node))
            (fdefinition f)
            (lambda (node &rest goal)
              (declare (ignore goal))
              (+ (third node) (estimate node))))
      (unless (fboundp g)
        (setf (fdefinition g) #'third))
      (unless (eq path-order :own)
        (setf (fdefinition make-child)
              (lambda (node successor)
                (list (first successor)
                      (extend (second node) (second successor))
                      (+ (third node) (third successor))))))
      nil)))
