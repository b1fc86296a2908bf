;;;; mazes.lisp: the searches on mazes.
;;;;
;;;; A path is replayed on the examiner's own grid, so no verdict rests on what the
;;;; submission's SUCCESSORS or GOAL-TEST say about the walls.

(in-package #:rlisp/grade)

(defstruct (maze (:type list))
  "A maze's file name, its rows as strings, and the fewest moves that solve it, or NIL."
  name rows optimum)

(defun maze-called (name)
  "The examiner's own maze NAME."
  (assoc name *mazes* :test #'string=))

(defun maze-area (maze)
  "The number of cells in MAZE."
  (reduce #'+ (maze-rows maze) :key #'length))

(defun maze-cell (maze letter)
  "The (x y) of LETTER in MAZE."
  (loop for row in (maze-rows maze)
        for y from 0
        when (find letter row) return (list (position letter row) y)))

(defun maze-text (maze)
  "MAZE's name and, unless it is big, its picture."
  (phrase "The maze is ~a~:[.~;:~:*~{~%  ~a~}~]"
          (maze-name maze) (and (<= (maze-area maze) 700) (maze-rows maze))))

;;; Handing a maze to the submission

(defvar *written* '()
  "The names of the maze files that have been written.")

(defun write-maze (maze final-newline)
  "Write MAZE in the course's format where the subject can read it.  Return the file's name."
  (let ((file (format nil "marked-maze-~d~:[~;n~].lay" (position maze *mazes*) final-newline))
        (rows (maze-rows maze)))
    (unless (member file *written* :test #'string=)
      (push file *written*)
      (with-open-file (out file :direction :output :if-exists :supersede)
        (format out "~d ~d~{~%~a~}~:[~;~%~]"
                (length (first rows)) (length rows) rows final-newline)))
    file))

(defun load-problem (maze)
  "The problem that the submission makes of MAZE.  Its loader may or may not want a final
newline.  If it has no loader, it is lent the course's usual kind of problem."
  (if (%subject-function 'load-maze-problem 1)
      (let ((problem nil))
        (try-each (lambda (newline)
                    (setf problem (ask 'load-maze-problem (write-maze maze newline))))
                  '(nil t))
        problem)
      (ask "MAKE-MAZE-PROBLEM" (maze-rows maze) (maze-cell maze #\S) (maze-cell maze #\G))))

(defmacro with-maze ((problem maze) &body body)
  "Run BODY with PROBLEM bound to the submission's problem for MAZE."
  (let ((shown (gensym)))
    `(let ((,shown ,maze))
       (with-case ((maze-text ,shown) :small (<= (maze-area ,shown) 100))
         (let ((,problem (load-problem ,shown)))
           ,@body)))))

(defun first-state-seen (problem search)
  "The first state of PROBLEM that SEARCH gives to GOAL-TEST or SUCCESSORS, or NIL."
  (ask "FIRST-STATE-SEEN" problem search '(goal-test successors)))

(defun start-of (problem)
  "The start state of the submission's PROBLEM, wherever it keeps it."
  (or (ask "PROPERTY" problem 'start-state)
      (loop for search in '(bfs ucs gbfs a*)
            thereis (unless-it-fails (first-state-seen problem search)))
      (fail "The problem has no start-state property, and no search gives its start to ~
             goal-test or successors.")))

(defun moves-from (problem state)
  "The well-formed successors of STATE."
  (let ((moves (ask 'successors problem state)))
    (and (proper-list-p moves) (remove-if-not #'triple-p moves))))

;;; Replaying a path

(defparameter *steps* '((0 -1) (0 1) (1 0) (-1 0))
  "The (dx dy) of the four legal moves.")

(defun walk (maze actions compass)
  "Follow ACTIONS through MAZE.  COMPASS is an alist of the step that each action takes;
one that it lacks may take any step that is left.  Return the compasses under which the
walk ends on the goal, and the most actions that could be followed."
  (let ((rows (coerce (maze-rows maze) 'vector))
        (compasses '())
        (furthest 0))
    (labels ((cell (x y)
               (if (and (< -1 y (length rows)) (< -1 x (length (aref rows y))))
                   (char (aref rows y) x)
                   #\%))
             (follow (x y actions taken compass)
               (unless (char= (cell x y) #\%)
                 (setf furthest (max furthest taken))
                 (let ((step (cdr (assoc (first actions) compass :test #'equalp))))
                   (cond ((null actions)
                          (when (char= (cell x y) #\G)
                            (push compass compasses)))
                         (step
                          (follow (+ x (first step)) (+ y (second step))
                                  (rest actions) (1+ taken) compass))
                         (t
                          (dolist (step *steps*)
                            (unless (rassoc step compass)
                              (follow x y actions taken
                                      (acons (first actions) step compass))))))))))
      (destructuring-bind (x y) (maze-cell maze #\S)
        (follow x y actions 0 compass)))
    (values compasses furthest)))

(defun obstacle-text (actions taken)
  "Why ACTIONS are no solution, if only TAKEN of them could be followed."
  (if (< taken (length actions))
      (phrase "action ~d, ~s, is not a legal move" (1+ taken) (nth taken actions))
      "they do not end at the goal"))

(defun replay-on-grid (search maze actions compasses)
  "Fail unless ACTIONS solve MAZE under one of COMPASSES.  Return those under which they do."
  (flet ((fitting (actions)
           (loop for compass in compasses append (walk maze actions compass)))
         (furthest (actions)
           (loop for compass in compasses maximize (nth-value 1 (walk maze actions compass)))))
    (or (fitting actions)
        (check-replay search actions
                      (lambda (actions)
                        (unless (fitting actions)
                          (obstacle-text actions (furthest actions))))))))

(defun replay-on-successors (search problem actions)
  "Fail unless ACTIONS solve PROBLEM by the submission's own account."
  (check-replay search actions
                (lambda (actions)
                  (let ((state (start-of problem)))
                    (loop for action in actions
                          for taken from 0
                          for move = (find action (moves-from problem state)
                                           :key #'second :test #'equalp)
                          unless move return (obstacle-text actions taken)
                          do (setf state (first move))
                          finally (return (unless (ask 'goal-test problem state)
                                            (obstacle-text actions (length actions)))))))))

(defun actions-name-places-p ()
  "True if the submission's actions tell where a move ends, not which way it goes.
Then the two steps east along a corridor have different names."
  (with-maze (problem (maze-called "corner.lay"))
    (destructuring-bind (&optional move &rest others) (moves-from problem (start-of problem))
      (let ((next (and move (null others) (moves-from problem (first move)))))
        (and (= (length next) 2)
             (not (find (second move) next :key #'second :test #'equalp)))))))

;;; The tests

(defparameter *longer-path-causes*
  '(bfs "The frontier must be first in, first out: taking the newest node first is depth-first."
    ucs "The node with the lowest path cost must leave the frontier first."
    a* "Either h is inadmissible, or the node with the lowest f does not leave the frontier first.")
  "What makes each optimal search miss the optimum of a maze.")

(defun check-length (search maze actions)
  "Fail if ACTIONS are too few for MAZE, or more than SEARCH should need."
  (let ((optimum (maze-optimum maze))
        (cause (getf *longer-path-causes* search)))
    (cond ((< (length actions) optimum)
           (fail "~a returned ~d action~:p, ~:s, but no legal path has fewer than ~d."
                 search (length actions) actions optimum))
          ((and cause (> (length actions) optimum))
           (fail "~a is not optimal: its path ~s costs ~d, but the optimum is ~d.~%~a"
                 search actions (length actions) optimum cause)))))

(define-search-test "mazes" (search)
  (require-function search)
  (let ((by-place (unless-it-fails (actions-name-places-p)))
        ;; The actions may have any names, but each must mean one direction in all mazes.
        (compasses '(())))
    (dolist (maze (remove nil *mazes* :key #'maze-optimum))
      (with-maze (problem maze)
        (multiple-value-bind (actions cost) (solve search problem)
          (if by-place
              (replay-on-successors search problem actions)
              (setf compasses (replay-on-grid search maze actions compasses)))
          (check-sum search actions cost (length actions))
          (check-length search maze actions))))))

(defun claimed-actions (result)
  "The actions in RESULT, whether or not it is the pair that it should be."
  (multiple-value-bind (actions cost) (solution-parts result)
    (cond (cost actions)
          ((proper-list-p result) result))))

(defun passes-for-path-p (result success)
  "True if RESULT has actions like those of SUCCESS.  The letters of a message are not actions."
  (and (intersection (claimed-actions result) (remove nil (claimed-actions success)) :test #'equalp)
       (eq (stringp (first result)) (stringp (first success)))))

;;; Any value may mean failure, as long as it can't be taken for a path.
(define-search-test "unreachable goal" (search)
  (require-function search)
  (let* ((open-gate (maze-called "gate-open.lay"))
         (success (with-maze (problem open-gate) (ask search problem))))
    (dolist (maze (remove-if #'maze-optimum *mazes*))
      (with-maze (problem maze)
        (let ((result (ask search problem)))
          (cond ((passes-for-path-p result success)
                 (fail "~a returned the path ~s, but the goal is unreachable." search result))
                ((or (notany #'identity (claimed-actions success)) (equalp result success))
                 (with-case ((maze-text open-gate))
                   (fail "~a returned ~s where there is a path, so its failure on an ~
                          unreachable goal shows nothing."
                         search success)))))))))

(defun searches-p (name)
  "True if the function NAME asks SUCCESSORS or GOAL-TEST about a maze."
  (with-maze (problem (maze-called "corner.lay"))
    (first-state-seen problem name)))

(define-search-test "stats function" (search)
  (let ((name (intern (format nil "~:@(~a~)-STATS" search) '#:rlisp/grade)))
    (require-function name)
    (dolist (maze '("corner.lay" "hall.lay"))
      (with-maze (problem (maze-called maze))
        (ask "CALL-FOR-EFFECT" name problem)))
    (when (and (not (searches-p name)) (unless-it-fails (searches-p search)))
      (fail "~a does not search: unlike ~a, it calls neither successors nor goal-test."
            name search))))
