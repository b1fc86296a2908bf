;;;; A run is what one search did.  recorder.lisp fills it in.

(in-package #:rlisp/draw)

(defstruct run
  "What one search did on PROBLEM.  COST is NIL if it found no path, and a count is NIL if unknown.
START is NIL, or a list of the first state that it asked about.  STATES are those it explored, in
order.  EXPLORED and PATH, the same as cells, are filled in when a scene is made.  VISITS are the
first of VISIT-COUNT, kept only for a replay.  CHANGE is one that the problem's functions made to
their arguments, after which the problem can't be trusted."
  name problem actions cost entered expanded maintained note start states explored path
  visits (visit-count 0) change)

(defstruct visit
  "One call of SUCCESSORS.  G is NIL if the search's nodes did not show it."
  state g moves)

(defun property (problem indicator)
  "A property of PROBLEM.  A student's own search may take problems that are not symbols."
  (and (symbolp problem) (get problem indicator)))

(defun start-of (problem run)
  "The start of PROBLEM.  If it has no such property, that is where RUN began."
  (or (property problem 'start-state) (and run (first (run-start run)))))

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

;;; Asking the problem afterwards.  Its functions may be missing or broken, which costs the
;;; replay a figure and no more.

(defun node-cost (node)
  "The path cost of NODE, or NIL if it is not (state path path-cost)."
  (and (typep node '(cons t (cons t (cons real)))) (third node)))

(defun proper-moves (moves)
  "A fresh list of those of MOVES that are (state action cost)."
  (loop for tail = moves then (cdr tail)
        while (consp tail)
        when (node-cost (car tail)) collect (subseq (car tail) 0 3)))

(defun moves-from (problem state)
  "The successors of STATE."
  (proper-moves (ignore-errors (funcall 'successors problem state))))

(defun estimate (name problem state g)
  "What the function called NAME, H or F, says of a node at STATE that cost G; or NIL."
  (let ((value (and (fboundp name)
                    (ignore-errors
                     (funcall name (list state '() g) (property problem 'goal-state))))))
    (and (realp value) value)))

(defun follow (problem run &optional (actions (run-actions run)))
  "The states that the ACTIONS of RUN pass through while they are legal, and whether they reach
the goal."
  (let* ((states (list (start-of problem run)))
         (arrived (and (loop for action in actions
                             for move = (find action (successors problem (first states))
                                              :key #'second :test #'equal)
                             always move
                             do (push (first move) states))
                       (goal-test problem (first states)))))
    (values (nreverse states) arrived)))

(defun replay (problem run)
  "The states that the actions of RUN pass through.  If they miss the goal, note that in RUN."
  (multiple-value-bind (states arrived) (follow problem run)
    (unless (or arrived (run-change run))
      (setf (run-note run)
            (if (nth-value 1 (follow problem run (reverse (run-actions run))))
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
