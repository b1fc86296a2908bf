;;;; stand-in.lisp: the only part of `rlisp grade` that runs beside a submission.
;;;;
;;;; It holds no answers and gives no verdicts, so a submission that tampers with it
;;;; only spoils its own results.

(unless (find-package '#:rlisp/wrappers)
  (load (rlisp:library-file "search/wrappers.lisp")))

(defpackage #:rlisp/stand-in (:use #:common-lisp #:rlisp/wrappers))
(in-package #:rlisp/stand-in)

(defun prepare (modules)
  "The examiner loads the files called MODULES itself, so one that loads another need not, and
none can be replaced by the bundled library's.  Any other file is looked for in the submission
first, whatever folder its author kept it in."
  (setf *modules* (copy-list modules)
        (fdefinition 'load)
        (lambda (file &rest options)
          (let* ((path (substitute #\/ #\\ (if (symbolp file) (string file) (namestring file))))
                 (name (subseq path (1+ (or (position #\/ path :from-end t) -1)))))
            (or (and (member (pathname-name name) modules :test #'equalp) t)
                (load name :if-does-not-exist nil)
                (apply #'load file options))))))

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

(defun first-state-seen (problem search watched)
  "The first state that SEARCH hands to one of the WATCHED functions for PROBLEM."
  (flet ((stop (problem state)
           (declare (ignore problem))
           (return-from first-state-seen state)))
    (call-with-definitions (mapcar (lambda (name) (list name #'stop)) watched)
                           (lambda () (call-for-effect search problem)))))

(defun calls-made (problem search watched)
  "A (name argument...) list for each call of a WATCHED function while SEARCH runs on PROBLEM."
  (let ((calls '()))
    (flet ((watch (name)
             (spy name (lambda (arguments) (push (cons name arguments) calls)))))
      (call-with-wrappers (mapcar #'watch watched) (lambda () (call-for-effect search problem))))
    (nreverse calls)))

(defun call-changes (name &rest arguments)
  "Call the function NAME of search/changes.lisp, which is loaded when it is first needed."
  (unless (find-package '#:rlisp/changes)
    (load (rlisp:library-file "search/changes.lisp")))
  (apply (find-symbol (string name) '#:rlisp/changes) arguments))

(defvar *node-among* #'first
  "The function that picks the node from the arguments of H or F.")

(defun child-maker (path-order)
  "A sound MAKE-CHILD, whose PATH-ORDER is :NEWEST-FIRST or :OLDEST-FIRST."
  (lambda (node successor)
    (list (first successor)
          (if (eq path-order :newest-first)
              (cons (second successor) (second node))
              (append (second node) (list (second successor))))
          (+ (third node) (third successor)))))

(defun mend (name remedy h path-order)
  "Call APPLY-REMEDY, which sound work never needs."
  (unless (fboundp 'apply-remedy)
    (load (rlisp:library-file "grade/remedies.lisp")))
  (funcall 'apply-remedy name remedy h path-order))

(defun install-problem (names moves goal-p estimate path-order)
  "Define NAMES, which are SUCCESSORS, GOAL-TEST, H, F, G and MAKE-CHILD.  MOVES and GOAL-P take
a state, and ESTIMATE a node or a state.  PATH-ORDER is :NEWEST-FIRST, :OLDEST-FIRST, or :OWN to
keep the submission's MAKE-CHILD.  Return the definitions that undo all this."
  (flet ((successors (problem state)
           (declare (ignore problem))
           (funcall moves state))
         (goal-test (problem state)
           (declare (ignore problem))
           (funcall goal-p state))
         (h (&rest arguments)
           (funcall estimate (funcall *node-among* arguments)))
         (f (&rest arguments)
           (let ((node (funcall *node-among* arguments)))
             (+ (third node) (funcall estimate node)))))
    (replace-functions
     (mapcar #'list names
             (list #'successors #'goal-test #'h #'f
                   (or (own-function (fifth names)) #'third)
                   (if (eq path-order :own)
                       (own-function (sixth names))
                       (child-maker path-order)))))))

(defun install-graph (names table goal path-order)
  "Call INSTALL-PROBLEM for the graph in TABLE, which has a (state estimate successor...) list
for each state."
  (labels ((entry (state)
             (assoc state table :test #'equalp))
           (known-entry (state)
             (or (entry state) (error "~s is not a state of this problem." state)))
           (moves (state)
             (copy-tree (cddr (known-entry state))))
           (goal-p (state)
             (equalp (first (known-entry state)) goal))
           (estimate (node)
             (second (or (entry node) (known-entry (first node))))))
    (install-problem names #'moves #'goal-p #'estimate path-order)))

(defun pose (text index names own path-order)
  "Call POSE-SAMPLE on the instructor's problem, whose file has TEXT."
  (unless (fboundp 'pose-sample)
    (load (rlisp:library-file "grade/posed.lisp"))
    (funcall 'load-problem text))
  (funcall 'pose-sample index names own path-order))
