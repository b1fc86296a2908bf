;;;; Running a search and recording what it does.
;;;;
;;;; The search is watched through its calls to SUCCESSORS, so a student's own
;;;; search can be drawn as well as ours.

(in-package #:rlisp/draw)

(defstruct run
  "What one search did.  COST is NIL if it found no path, and a count is NIL if unknown.
STATES are those it explored, in order.  EXPLORED and PATH, the same as cells, are filled
in when a scene is made.  VISITS are the first of VISIT-COUNT, kept only for a replay."
  name actions cost entered expanded maintained note states explored path visits visit-count)

(declaim (ftype function call-keeping-visits))

(defun property (problem indicator)
  "A property of PROBLEM.  A student's own search may take problems that are not symbols."
  (and (symbolp problem) (get problem indicator)))

(defun counting-version (search)
  "The function that does what SEARCH does and counts its nodes, or NIL if there is none."
  (let ((pair (get search :counted-by)))
    (and (eq (car pair) (fdefinition search)) (cdr pair))))

(defun call-watching-successors (watcher function)
  "Call FUNCTION.  Meanwhile, tell WATCHER each state whose successors are taken, and those."
  (if (fboundp 'successors)
      (let ((original (fdefinition 'successors)))
        (setf (fdefinition 'successors)
              (lambda (problem state)
                (let ((moves (funcall original problem state)))
                  (funcall watcher state moves)
                  moves)))
        (unwind-protect (funcall function)
          (setf (fdefinition 'successors) original)))
      (funcall function)))

(defun take-result (run result)
  "Store RESULT in RUN.  It is (actions cost) or (actions . cost).  An atom means no path, and
so does a cost that no path could have, as in (NIL -1)."
  (when (consp result)
    (let ((actions (first result))
          (cost (if (consp (cdr result)) (second result) (cdr result))))
      (cond ((and (typep actions 'sequence) (typep cost '(real 0)))
             (setf (run-actions run) (coerce actions 'list)
                   (run-cost run) cost))
            (actions
             (error "~:@(~a~) returned ~a, but a search returns (actions cost), or NIL for no path."
                    (run-name run) (let ((*print-length* 8)) (prin1-to-string result))))))))

(defun record-run (problem search &optional (keep-states t))
  "Run the function named SEARCH on PROBLEM, showing progress if it takes a while."
  (unless (and (symbolp search) (fboundp search))
    (error "~s does not name a search.  Give a quoted name, such as 'bfs or 'a*." search))
  (let* ((run (make-run :name (string-downcase search)))
         (counted (counting-version search))
         (keep (and keep-states (not (property problem 'puzzle))))
         (entered 0) (expanded 0) (states '()))
    (flet ((watch (state moves)
             (incf entered)
             (when (and (not counted) (listp moves))
               (incf expanded (length moves)))
             (when keep
               (push state states))
             (when (= 1 (mod entered 4096))
               (%show-progress (format nil "~a: ~:d nodes entered" (run-name run) entered)))))
      (let ((result (unwind-protect
                         (call-watching-successors
                          #'watch (lambda () (call-keeping-visits run problem (or counted search))))
                      (%show-progress nil))))
        (take-result run (if counted (getf result :solution) result))
        (setf (run-states run) (nreverse states)
              (run-entered run) (if counted (getf result :entered) entered)
              (run-expanded run) (if counted (getf result :expanded) expanded)
              (run-maintained run) (and counted (getf result :maintained)))
        run))))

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

(defun follow (problem actions)
  "The states that ACTIONS pass through while they are legal, and whether they reach the goal."
  (let* ((states (list (property problem 'start-state)))
         (arrived (and (loop for action in actions
                             for move = (find action (successors problem (first states))
                                              :key #'second :test #'equal)
                             always move
                             do (push (first move) states))
                       (goal-test problem (first states)))))
    (values (nreverse states) arrived)))

(defun replay (problem run)
  "The states that the actions of RUN pass through.  If they miss the goal, note that in RUN."
  (multiple-value-bind (states arrived) (follow problem (run-actions run))
    (unless arrived
      (setf (run-note run)
            (if (nth-value 1 (follow problem (reverse (run-actions run))))
                "its path is reversed: the actions reach the goal only if read backwards"
                "its actions do not lead from the start to the goal")))
    states))

(defun cost-text (run)
  "The cost of RUN, for a person to read."
  (let ((cost (run-cost run)))
    (cond ((null cost) "no path")
          ((floatp cost) (format nil "~,2f" cost))
          (t (princ-to-string cost)))))

(defun run-summary (run)
  "The cost of RUN and the nodes it entered, in a few words."
  (format nil "~:[~;cost ~]~a~@[, ~:d entered~]" (run-cost run) (cost-text run) (run-entered run)))
