;;;; mazes.lisp: the searches on mazes.
;;;;
;;;; A path is replayed on the examiner's own grid, so no verdict rests on what the
;;;; submission's SUCCESSORS or GOAL-TEST say about the walls.

(in-package #:rlisp/grade)

(defvar *mazes* '()
  "The mazes to mark on: ours and then the instructor's, smallest first.")

(defstruct (maze (:type list))
  "A maze's file name, its rows as strings, the fewest moves that solve it or NIL, and whether
students may not see it."
  name rows optimum secret)

(defun maze-called (name)
  "The examiner's own maze NAME."
  (assoc name *mazes* :test #'string=))

(defun maze-area (maze)
  "The number of cells in MAZE."
  (reduce #'+ (maze-rows maze) :key #'length))

(defun mazes-to-try ()
  "The mazes, or only our small ones if the tests are to be brief."
  (if *briefly*
      (remove-if (lambda (maze) (or (maze-secret maze) (> (maze-area maze) 100))) *mazes*)
      *mazes*))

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

(defun call-with-maze-file (function maze final-newline)
  "Call FUNCTION on the name of a file that has MAZE in the course's format.  A secret maze is
not left where a later subject could read it."
  (let ((file (format nil "marked-maze-~d~:[~;n~].lay" (position maze *mazes*) final-newline))
        (rows (maze-rows maze)))
    (unless (member file *written* :test #'string=)
      (with-open-file (out file :direction :output :if-exists :supersede)
        (format out "~d ~d~{~%~a~}~:[~;~%~]"
                (length (first rows)) (length rows) rows final-newline)))
    (unwind-protect (funcall function file)
      (if (maze-secret maze)
          (delete-file file)
          (pushnew file *written* :test #'string=)))))

(defun load-problem (maze)
  "The problem that the submission makes of MAZE.  Its loader may or may not want a final
newline.  If it has no loader, it is lent the course's usual kind of problem."
  (if (%subject-function 'load-maze-problem 1)
      (let ((problem nil))
        (flet ((load-file (file)
                 (setf problem (ask 'load-maze-problem file))))
          (try-each (lambda (newline) (call-with-maze-file #'load-file maze newline)) '(nil t)))
        problem)
      (ask "MAKE-MAZE-PROBLEM" (maze-rows maze) (maze-cell maze #\S) (maze-cell maze #\G))))

(defmacro with-maze ((problem maze) &body body)
  "Run BODY with PROBLEM bound to the submission's problem for MAZE."
  (let ((shown (gensym)))
    `(let ((,shown ,maze))
       (with-case ((maze-text ,shown) :small (<= (maze-area ,shown) 100)
                   :secret (maze-secret ,shown))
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

(defvar *states-are-copied* nil
  "True if SUCCESSORS must be given copies, since it changes the states.")

(defun moves-from (problem state)
  "The well-formed successors of STATE."
  (let ((moves (if *states-are-copied*
                   (ask "CALL-CHANGES" :call-on-copy 'successors problem state)
                   (ask 'successors problem state))))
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

(defun read-on-grid (search result maze compasses)
  "Like READ-SOLUTION, for actions that must solve MAZE under one of COMPASSES.  The third
value is those under which they do."
  (let ((fitting '()))
    (flet ((obstacle (actions)
             (let ((furthest 0))
               (setf fitting (loop for compass in compasses
                                   append (multiple-value-bind (found taken)
                                              (walk maze actions compass)
                                            (setf furthest (max furthest taken))
                                            found)))
               (and (null fitting) (obstacle-text actions furthest)))))
      (multiple-value-bind (actions cost) (read-solution search result #'obstacle)
        (values actions cost fitting)))))

(defun read-on-successors (search result problem &optional start)
  "Like READ-SOLUTION, for actions that must solve PROBLEM by the submission's own account."
  (read-solution search result
                 (lambda (actions)
                   (let ((state (or start (start-of problem))))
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

(defun check-length (search maze actions &optional (algorithm search))
  "Fail if ACTIONS are too few for MAZE, or more than SEARCH, an ALGORITHM, should need."
  (let ((optimum (maze-optimum maze))
        (cause (getf *longer-path-causes* algorithm)))
    (cond ((< (length actions) optimum)
           (fail "~a returned ~d action~:p, ~:s, but no legal path has fewer than ~d."
                 search (length actions) actions optimum))
          ((and cause (> (length actions) optimum))
           (fail "~a is not optimal: its path ~s costs ~d, but the optimum is ~d.~%~a"
                 search actions (length actions) optimum cause)))))

(defun solve-mazes (search)
  "Fail unless SEARCH solves every maze that has a solution."
  (let ((by-place (unless-it-fails (actions-name-places-p)))
        ;; The actions may have any names, but each must mean one direction in all mazes.
        (compasses '(())))
    (dolist (maze (remove nil (mazes-to-try) :key #'maze-optimum))
      (with-maze (problem maze)
        (multiple-value-bind (actions cost fitting)
            (if by-place
                (read-on-successors search (ask search problem) problem)
                (read-on-grid search (ask search problem) maze compasses))
          (setf compasses fitting)
          (check-sum search actions cost (length actions))
          (check-length search maze actions))))))

(define-search-test "mazes" (search)
  (require-function search)
  (blaming-the-problem (lambda () (noting-slips (solve-mazes search)))))

(defun corner-reading (search)
  "The reading of what SEARCH returns for a maze of three moves, if one has three actions."
  (unless-it-fails (with-maze (problem (maze-called "corner.lay"))
                     (find 3 (readings (ask search problem))
                           :key (lambda (reading) (length (reading-actions reading)))))))

(defun claimed-actions (result)
  "The actions in RESULT, whether or not it is the pair that it should be."
  (reading-actions (first (readings result))))

(defun passes-for-path-p (result success)
  "True if RESULT has actions like those of SUCCESS.  The letters of a message are not actions."
  (let ((known (make-hash-table :test #'equalp)))
    (dolist (action (remove nil (claimed-actions success)))
      (setf (gethash action known) t))
    (and (some (lambda (action) (gethash action known)) (claimed-actions result))
         (eq (stringp (first (items-of result))) (stringp (first (items-of success)))))))

(defun check-unreachable (search)
  "Fail unless SEARCH gives up where there is no path.  Any value may mean that, as long as it
can't be taken for a path."
  (let* ((open-gate (maze-called "gate-open.lay"))
         (success (with-maze (problem open-gate) (ask search problem))))
    (dolist (maze (remove-if #'maze-optimum (mazes-to-try)))
      (with-maze (problem maze)
        (let ((result (ask search problem)))
          (cond ((passes-for-path-p result success)
                 (fail "~a returned the path ~s, but the goal is unreachable." search result))
                ((or (not (<= 1 (count-if #'identity (claimed-actions success))
                              (maze-area open-gate)))
                     (equalp result success))
                 (with-case ((maze-text open-gate))
                   (fail "~a returned ~s where there is a path, so its failure on an ~
                          unreachable goal shows nothing."
                         search success)))))))))

(define-search-test "unreachable goal" (search)
  (require-function search)
  (blaming-the-problem (lambda () (check-unreachable search))))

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
