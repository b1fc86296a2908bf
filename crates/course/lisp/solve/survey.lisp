;;;; What a search should have found: by the maze itself, and by the student's own problem.

(in-package #:rlisp/solve)

(defun maze-grid (file)
  "The 2-D array of the maze in FILE, or NIL if only the student's loader can read it."
  (call-with-definitions
   *library* (lambda () (ignore-errors (get (load-maze-problem file) 'cl-user::maze)))))

(defun true-maze (file)
  "The maze in FILE as the grader knows one, or NIL if only the student's loader can read it."
  (call-with-definitions
   *library*
   (lambda ()
     (ignore-errors
      (let* ((problem (load-maze-problem file))
             (grid (get problem 'cl-user::maze))
             (cells (coerce (make-array (array-total-size grid) :displaced-to grid
                                                                :element-type 'character)
                            'string))
             (width (array-dimension grid 1)))
        (make-maze :name file
                   :rows (loop for start below (length cells) by width
                               collect (subseq cells start (+ start width)))
                   :optimum (second (cl-user::bfs problem))))))))

(defparameter *most-spots* 20000
  "How many states a survey enters.  What it finds among them holds for the whole problem.")

(defstruct spot
  "A STATE, DEPTH moves from the start.  EXITS has a (spot action cost) for each move from it,
and ENTRIES a (spot cost) for each move to it.  DISTANCE is the cost of the best way seen from it
to a goal, or NIL."
  state depth exits entries goal-p distance)

(defstruct survey
  "The SPOTS nearest the start, which is the first.  It is COMPLETE if there are no others.
FEWEST is the least number of moves that reach a goal, or NIL if no way is known."
  spots complete fewest)

(defun survey-problem (problem seen-start)
  "A survey of PROBLEM, or NIL if its start is unknown.  SEEN-START is NIL, or a list of the
first state that a search asked about."
  (let ((start (or (property problem 'start-state) (first seen-start))))
    (when start
      (let* ((survey (quietly (explore-from start problem)))
             (goal (find-if #'spot-goal-p (survey-spots survey))))
        (measure-distances (survey-spots survey))
        (if goal
            (setf (survey-fewest survey) (spot-depth goal))
            (setf (survey-fewest survey) (board-optimum problem)
                  (spot-distance (survey-start survey)) (survey-fewest survey)))
        survey))))

(defun board-optimum (problem)
  "The fewest moves that solve PROBLEM, if it is the library's 3x3 puzzle and has a solution.
Its goal may lie beyond a survey, but the native solver finds it at once."
  (and (eql (property problem 'cl-user::puzzle) 3)
       (every #'bundled-p '(successors goal-test))
       (second (rlisp:puzzle-solve (property problem 'start-state)))))

(defun explore-from (start problem)
  "A survey of PROBLEM, breadth first from START, with no distances."
  (let* ((spots (list (make-spot :state start :depth 0)))
         (end spots)
         (known (rlisp:make-state-table))
         (sound t))
    (setf (gethash start known) (first spots))
    (flet ((enter (spot)
             (setf (spot-goal-p spot) (ask 'goal-test problem (spot-state spot)))
             (loop for (state action cost) in (moves-from problem (spot-state spot))
                   for next = (gethash state known)
                   unless next
                     do (setf next (make-spot :state state :depth (1+ (spot-depth spot)))
                              (gethash state known) next
                              (rest end) (list next)
                              end (rest end))
                   do (push (list spot cost) (spot-entries next))
                      (push (list next action cost) (spot-exits spot)))))
      (do ((queue spots (rest queue))
           (entered 0 (1+ entered)))
          ((or (null queue) (= entered *most-spots*))
           (make-survey :spots spots :complete (and sound (null queue))))
        (when (failure-of (enter (first queue)))
          (setf sound nil))))))

(defun measure-distances (spots)
  "Give each of SPOTS its distance from the nearest goal."
  (let ((queue (rlisp:make-pq)))
    (dolist (spot spots)
      (when (spot-goal-p spot)
        (rlisp:pq-push queue spot 0)))
    (loop until (rlisp:pq-empty-p queue)
          do (multiple-value-bind (spot distance) (rlisp:pq-pop queue)
               (unless (spot-distance spot)
                 (setf (spot-distance spot) distance)
                 (loop for (before cost) in (spot-entries spot)
                       do (rlisp:pq-push queue before (+ distance cost))))))))

(defun survey-start (survey)
  "The spot where SURVEY began."
  (first (survey-spots survey)))

(defun unit-costs-p (survey)
  "True if every move in SURVEY costs 1, as in the assignment's mazes."
  (loop for spot in (survey-spots survey)
        always (loop for (nil nil cost) in (spot-exits spot) always (= cost 1))))

(defun actions-name-directions-p (survey)
  "True if the actions in SURVEY are at most four, and some action leads to several states."
  (let ((targets '()) (shared nil))
    (dolist (spot (survey-spots survey) shared)
      (loop for (next action) in (spot-exits spot)
            for known = (assoc action targets :test #'equalp)
            do (cond (known (setf shared (or shared (not (eq (cdr known) next)))))
                     ((= (length targets) 4) (return-from actions-name-directions-p nil))
                     (t (push (cons action next) targets)))))))
