;;;; Running a search and recording what it does.
;;;;
;;;; A search is seen through its calls of the problem's functions, which are wrapped while it runs.
;;;; So a student's own search can be drawn and checked as well as ours.  A call of SUCCESSORS enters
;;;; a state.  The path costs of a replay are read from the nodes that pass through MAKE-CHILD, so
;;;; they are the ones that the search itself holds, right or wrong.

(in-package #:rlisp/draw)

(defvar *run* nil
  "The run that is being recorded, or NIL.  Until it ends, its states and visits are newest first.")

(defvar *keep-visits* nil
  "True if a replay is wanted.  Otherwise no visits are kept, and MAKE-CHILD is not wrapped.")

(defun keep-visits ()
  "Make every later run fit for a replay."
  (setf *keep-visits* t))

(defparameter *most-visits* 1000000
  "The visits that are kept of a search in a maze.")

(defparameter *most-tree-visits* 40
  "The visits that are kept with their successors, for a tree.")

(defparameter *entries-between-reports* 4096
  "How often the progress of a search is shown.")

(defun counting-version (search)
  "The function that does what SEARCH does and counts its nodes, or NIL if there is none."
  (let ((pair (get search :counted-by)))
    (and (eq (car pair) (fdefinition search)) (cdr pair))))

(defun note-start (run state)
  "Note that RUN began at STATE, unless it has asked about another."
  (unless (run-start run)
    (setf (run-start run) (list state))))

(defun entry-wrapper (run keep-states listeners)
  "A wrapper of SUCCESSORS that counts the calls in RUN, and shows each to the LISTENERS.
The debugger binds *RUN* to NIL, so that what is called at a stop does not count."
  (lambda (successors)
    (lambda (problem state)
      (let ((moves (funcall successors problem state)))
        (when *run*
          (when (zerop (mod (run-entered run) *entries-between-reports*))
            (note-start run state)
            (%show-progress (format nil "~a: ~:d nodes entered"
                                    (run-name run) (1+ (run-entered run)))))
          (incf (run-entered run))
          (when (and (run-expanded run) (listp moves))
            (incf (run-expanded run) (length moves)))
          (when keep-states
            (push state (run-states run)))
          (dolist (listener listeners)
            (funcall listener state moves)))
        moves))))

(defun visit-keepers (run most)
  "A listener that keeps the first MOST visits of RUN, and a wrapper of MAKE-CHILD for their costs."
  ;; A search seldom copies a state, so the very object tells which child was entered.
  (let ((costs (make-hash-table :test #'eq)))
    (flet ((enter (state moves)
             (when (<= (incf (run-visit-count run)) most)
               (push (make-visit :state state :g (gethash state costs)
                                 :moves (and (<= (run-visit-count run) *most-tree-visits*)
                                             (proper-moves moves)))
                     (run-visits run))))
           (note-costs (node child)
             (when (<= 1 (run-visit-count run) most)
               (let ((visit (first (run-visits run))))
                 (when (and (node-cost node) (eq (first node) (visit-state visit)))
                   (setf (visit-g visit) (node-cost node))))
               (when (node-cost child)
                 (setf (gethash (first child) costs) (node-cost child))))))
      (values #'enter
              (lambda (make-child)
                (lambda (&rest arguments)
                  (let ((results (multiple-value-list (apply make-child arguments))))
                    (note-costs (first arguments) (first results))
                    (values-list results))))))))

(defun run-wrappers (run problem keep-states listener)
  "The wrappers that fill in RUN."
  (let ((puzzle-p (property problem 'puzzle)))
    (multiple-value-bind (keep-visit cost-wrapper)
        (and *keep-visits* (visit-keepers run (if puzzle-p *most-tree-visits* *most-visits*)))
      (cons (list 'successors (entry-wrapper run (and keep-states (not puzzle-p))
                                             (remove nil (list keep-visit listener))))
            (and cost-wrapper (list (list 'cl-user::make-child cost-wrapper)))))))

(defun record-run (problem search &optional (keep-states t) listener wrappers)
  "Run the function named SEARCH on PROBLEM, showing progress if it takes a while.  LISTENER is NIL,
or is told each state that is entered and its successors.  WRAPPERS are in force meanwhile."
  (unless (and (symbolp search) (fboundp search))
    (error "~s does not name a search.  Give a quoted name, such as 'bfs or 'a*." search))
  (let* ((counted (counting-version search))
         (run (make-run :name (string-downcase search) :problem problem
                        :entered 0 :expanded (and (not counted) 0)))
         (result (let ((*run* run))
                   (unwind-protect
                        (call-with-wrappers
                         (append wrappers (run-wrappers run problem keep-states listener))
                         (lambda () (funcall (or counted search) problem)))
                     (%show-progress nil)))))
    (setf (run-states run) (nreverse (run-states run))
          (run-visits run) (nreverse (run-visits run)))
    (take-result run (if counted (getf result :solution) result))
    (when counted
      (setf (run-entered run) (getf result :entered)
            (run-expanded run) (getf result :expanded)
            (run-maintained run) (getf result :maintained)))
    run))

(defun run-so-far (unfinished)
  "A copy of the UNFINISHED run, as if it had ended here."
  (let ((run (copy-run unfinished)))
    (setf (run-states run) (reverse (run-states run))
          (run-visits run) (reverse (run-visits run)))
    run))

(defun record-native-run (problem)
  "Solve the sliding puzzle PROBLEM natively: optimally up to 4x4, and quickly beyond that."
  (let* ((optimal (<= (property problem 'puzzle) 4))
         (solver (if optimal 'rlisp:puzzle-solve 'rlisp:puzzle-solve-quickly))
         (run (make-run :name (string-downcase solver))))
    (multiple-value-bind (result generated) (funcall solver (property problem 'start-state))
      (take-result run result)
      (setf (run-expanded run) generated
            (run-note run) (and result (not optimal) "this solution may not be optimal"))
      run)))
