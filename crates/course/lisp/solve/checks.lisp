;;;; The findings on a search.  The checks of its answer are the grader's.

(in-package #:rlisp/solve)

(defvar *review* nil
  "The review that findings go to.")

(defun finding (code control &rest arguments)
  "Add a finding of the kind CODE to the review."
  (setf (review-findings *review*)
        (append (review-findings *review*) (list (list code (apply #'phrase control arguments))))))

(defmacro passes-p (code &body body)
  "True if BODY passes the grader's checks.  Otherwise their verdict is a finding of kind CODE."
  `(let ((failure (failure-of ,@body)))
     (when failure
       (finding ,code "~a" (failure-text failure)))
     (not failure)))

(defun check-review (review problem survey maze)
  "Give REVIEW its findings.  SURVEY is that of PROBLEM, and MAZE the true maze; each may be NIL."
  (let ((*review* review)
        (search (review-search review))
        (run (review-run review))
        (fewest (and survey (survey-fewest survey))))
    (setf (review-solvable review) (if maze (maze-optimum maze) fewest))
    (check-name search)
    ;; After such a change, any other finding might blame what is sound.
    (when (run-change run)
      (finding :changed-argument "~a" (change-text (run-change run)))
      (return-from check-review))
    (quietly
     ;; Where no goal is known, (NIL 0) is one more way to say that there is no path.
     (cond ((not (or (run-actions run) (and (run-cost run) fewest)))
            (check-no-path search problem survey maze))
           (survey (check-answer search run problem survey maze)))
     (check-visits search (review-visits review))
     (when (and survey (eq (algorithm-of search) 'rlisp/grade::bfs)
                (not (assoc :not-optimal (review-findings review)))
                (not (assoc :no-path (review-findings review))))
       (check-order search (reverse (review-order review)) survey))
     (when (and survey (review-h-call review))
       (check-heuristic (review-h-call review) survey)))))

(defun check-name (search)
  "Remark on a search that the grader would not find, for its name."
  (let ((other (and (bundled-p search) (misnamed-search search)))
        (wanted (find (algorithm-of search) *searches* :test #'string=)))
    (cond (other
           (finding :name "This is the library's ~a, not your ~a, which `-a ~:*~a` runs.~%The ~
                           assignment calls it ~a."
                    search other search))
          ((and wanted (not (eq wanted search)) (bundled-p wanted))
           (finding :name "The assignment calls ~a ~a, and your files define no ~:*~a."
                    search wanted)))))

;;; The answer

(defun check-no-path (search problem survey maze)
  "Remark if SEARCH, which found no path, should have."
  (cond ((and survey (survey-fewest survey))
         (finding :no-path "~a found no path, but there is one of ~d move~:p."
                  search (survey-fewest survey)))
        ((and maze (maze-optimum maze))
         (finding :no-path "~a found no path, but the maze has one of ~d move~:p.~@[~%~a~]"
                  search (maze-optimum maze) (and survey (missed-goal-cause problem survey))))))

(defun check-answer (search run problem survey maze)
  "Check the path that SEARCH returned in RUN, slips included."
  (let ((*slips* '()) (*cost-errors* '()))
    (check-path search run problem survey maze)
    (loop for (kind text) in (reverse *slips*)
          do (if (and (eq kind :reversed) (member 'cl-user::make-child (review-bundled *review*)))
                 (finding :reversed "The bundled make-child was used, and it puts the newest ~
                                     action first, so the path came out backwards.~%If your own ~
                                     make-child builds paths forwards, --load a file that defines ~
                                     it too.~%Otherwise, reverse the path before returning it.")
                 (finding (if (eq kind :sum) :cost kind) "~a" (without-praise text))))))

(defun without-praise (text)
  "TEXT without the words by which the grader says that all else is right."
  (let ((praise "The paths are right, but "))
    (if (eql 0 (search praise text)) (subseq text (length praise)) text)))

(defun missed-goal-cause (problem survey)
  "Why no state in SURVEY is a goal of PROBLEM, or NIL if that is not known."
  (let ((goal (find (property problem 'cl-user::goal-state) (survey-spots survey)
                    :key #'spot-state :test #'equalp)))
    (cond (goal (phrase "goal-test is false even at the goal, ~s.  Two lists that look alike are ~
                         EQUAL, but not EQ or EQL."
                        (spot-state goal)))
          ((survey-complete survey)
           (phrase "successors leads to ~d state~:p, and goal-test accepts none of them."
                   (length (survey-spots survey)))))))

(defun moves-taken (actions problem state)
  "The (state action cost) of each of ACTIONS, which are legal from STATE."
  (loop for action in actions
        for move = (find action (moves-from problem state) :key #'second :test #'equalp)
        collect move
        do (setf state (first move))))

(defun check-path (search run problem survey maze)
  "Check that the actions of RUN are legal, cost what it says, and are the best if they should be."
  (let ((start (spot-state (survey-start survey)))
        (moves '()))
    (when (passes-p :illegal-path
            (setf moves (moves-taken (read-on-successors
                                      search (list (run-actions run) (run-cost run)) problem start)
                                     problem start)))
      (let ((actions (mapcar #'second moves))
            (sum (reduce #'+ moves :key #'third)))
        (check-sum search actions (run-cost run) sum)
        (when (or (null maze) (check-on-grid search actions (cons start (mapcar #'first moves))
                                             survey maze))
          (check-optimum search actions sum survey (and (unit-costs-p survey) maze)))))))

(defun check-on-grid (search actions states survey maze)
  "True if ACTIONS, which pass through STATES by the student's account, also solve MAZE."
  (cond ((and (actions-name-directions-p survey)
              (failure-of (read-on-grid search (list actions 0) maze '(()))))
         (let ((place (first-wall actions states maze)))
           (if place
               (finding :wall "~a goes through a wall: action ~d, ~s, leads from ~s to ~s.~%~
                               successors must not offer that move."
                        search place (nth (1- place) actions)
                        (nth (1- place) states) (nth place states))
               (finding :illegal-path "~a returned the actions ~:s, which in the maze itself do ~
                                       not lead from S to G.~%successors and goal-test accept ~
                                       them, so look there and in load-maze-problem."
                        search actions))))
        ((null (maze-optimum maze))
         (finding :wall "~a returned the path ~s, but the goal is unreachable." search actions))
        (t (return-from check-on-grid t)))
  nil)

(defun first-wall (actions states maze)
  "The position of the first of STATES that is a wall of MAZE, or NIL if that can't be told.
A state may be (x y) or (row column): the ends of the path and the names of ACTIONS say which."
  (let* ((pairs (loop for state in states collect (multiple-value-list (coordinates state))))
         (fitting (loop for cells in (list pairs (mapcar #'reverse pairs))
                        when (and (equal (first cells) (maze-cell maze #\S))
                                  (equal (first (last cells)) (maze-cell maze #\G)))
                          collect cells)))
    (when (rest fitting)
      (setf fitting (remove-if-not (lambda (cells) (sideways-as-named-p actions cells)) fitting)))
    (and fitting (null (rest fitting))
         (position-if (lambda (cell)
                        (eql #\% (ignore-errors
                                  (char (nth (second cell) (maze-rows maze)) (first cell)))))
                      (first fitting)))))

(defun sideways-as-named-p (actions cells)
  "True if just those of ACTIONS that are named for east or west change the x of CELLS."
  (loop for action in actions
        for (from to) on cells
        always (eq (eql (first from) (first to))
                   (not (member (princ-to-string action)
                                '("east" "west" "e" "w" "left" "right" "l" "r")
                                :test #'string-equal)))))

(defun check-optimum (search actions sum survey maze)
  "Note whether ACTIONS, which cost SUM, are the best, and remark if they should have been.
With no MAZE, the best is that of SURVEY."
  (let* ((algorithm (algorithm-of search))
         (least (if maze (maze-optimum maze) (spot-distance (survey-start survey))))
         (fewest (survey-fewest survey))
         (cheapest (and least (or (< sum least) (about-equal sum least)))))
    (setf (review-optimal *review*) (and cheapest (not (and maze (< sum least)))))
    (cond (maze
           (passes-p (if (< sum least) :wall :not-optimal)
             (check-length search maze actions algorithm)))
          ((eq algorithm 'rlisp/grade::bfs)
           (when (and fewest (> (length actions) fewest))
             (finding :not-optimal "~a returned ~d actions, but ~d would do."
                      search (length actions) fewest)))
          ((and least (not cheapest) (member algorithm '(rlisp/grade::ucs rlisp/grade::a*)))
           (finding :not-optimal "~a is not optimal: its path costs ~s, and another costs ~s."
                    search sum least)))))

;;; The way there

(defun check-visits (search visits)
  "Remark if VISITS, a table or NIL, shows that SEARCH entered states again and again.  A sound
search may ask twice for a state's successors, or come back to a few by a cheaper way."
  (when (and visits (not (revisits-by-design-p search)))
    (let ((total 0) (most 0) (favourite nil))
      (maphash (lambda (state count)
                 (incf total count)
                 (when (> count most)
                   (setf most count favourite state)))
               visits)
      (when (and (> most 3) (> total (* 3/2 (hash-table-count visits))))
        (finding :repeats "~a entered ~:d nodes for only ~:d states, and ~s ~:d times.~%Skip a ~
                           node whose state has been entered, and compare states with EQUAL."
                 search total (hash-table-count visits) favourite most)))))

(defun check-order (search states survey)
  "Remark if SEARCH, which first entered STATES in that order, did not go breadth first."
  (let ((spots (rlisp:make-state-table))
        (turns (rlisp:make-state-table))
        (cells (make-hash-table :test #'equal)))
    (dolist (spot (survey-spots survey))
      (setf (gethash (spot-state spot) spots) spot))
    (loop for state in states
          for turn from 0
          do (setf (gethash state turns) turn
                   (gethash (multiple-value-list (coordinates state)) cells) t))
    (flet ((waiting-p (spot turn)
             (let ((own (gethash (spot-state spot) turns))
                   (cell (multiple-value-list (coordinates (spot-state spot)))))
               ;; One that was never entered may have been dropped, for another in the same cell.
               (if own (> own turn) (not (gethash cell cells))))))
      ;; The survey is breadth first, so the first of its spots that waits is a shallowest one.
      (loop for state in states
            for turn from 0
            for spot = (gethash state spots)
            for waiting = (member-if (lambda (other) (waiting-p other turn))
                                     (if (zerop turn) (survey-spots survey) waiting))
            while (and spot waiting)
            when (> (spot-depth spot) (spot-depth (first waiting)))
              return (finding :order "~a is not breadth-first: it entered ~s, ~d moves from the ~
                                      start, while ~s, at ~d, was waiting.~%The frontier must be ~
                                      first in, first out: taking the newest node first is ~
                                      depth-first."
                              search state (spot-depth spot)
                              (spot-state (first waiting)) (spot-depth (first waiting)))))))

(defun estimates (call survey)
  "A table of H at the spots of SURVEY.  H is called as the search did in CALL, a list of
arguments: with its goal, and with a node or a bare state.  A spot where it fails is left out."
  (flet ((known-p (state)
           (find state (survey-spots survey) :key #'spot-state :test #'equalp)))
    (let ((table (make-hash-table :test #'eq))
          (takes-node (and (typep (first call) '(cons t (cons t (cons real null))))
                           (known-p (first (first call))))))
      (when (or takes-node (known-p (first call)))
        (dolist (spot (survey-spots survey))
          (let* ((state (spot-state spot))
                 (subject (if takes-node (list state '() (spot-depth spot)) state))
                 (value (ignore-errors (apply 'h subject (rest call)))))
            (when (realp value)
              (setf (gethash spot table) value)))))
      table)))

(defun check-heuristic (call survey)
  "Remark if H overestimates in SURVEY, or else if it is inconsistent."
  (let* ((estimates (estimates call survey))
         (spots (remove-if-not (lambda (spot) (gethash spot estimates)) (survey-spots survey)))
         (high (remove-if-not (lambda (spot)
                                (and (spot-distance spot)
                                     (overestimates-p (gethash spot estimates)
                                                      (spot-distance spot))))
                              spots)))
    (if high
        ;; The state nearest the goal is the easiest to work out by hand.
        (let ((spot (first (stable-sort (copy-list high) #'< :key #'spot-distance))))
          (finding :inadmissible "h overestimates at ~s: it gives ~s, and the goal can be reached ~
                                  for ~s.~%~[~:;It is too high at ~:*~:d other state~:p too.  ~]~
                                  A* may then miss the best path."
                   (spot-state spot) (gethash spot estimates) (spot-distance spot)
                   (length (rest high))))
        (check-consistency spots estimates))))

(defun check-consistency (spots estimates)
  "Remark on the first move from one of SPOTS along which ESTIMATES fall by more than it costs."
  (dolist (spot spots)
    (loop with here = (gethash spot estimates)
          for (next nil cost) in (spot-exits spot)
          for there = (gethash next estimates)
          when (and there (> here (+ cost there)) (overestimates-p here (abs (+ cost there))))
            do (finding :inconsistent "h is inconsistent: it falls from ~s at ~s to ~s at ~s, on a ~
                                       move that costs ~s.~%An A* that enters each state only once ~
                                       may then miss the best path."
                        here (spot-state spot) there (spot-state next) cost)
               (return-from check-consistency))))
