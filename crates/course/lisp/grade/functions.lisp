;;;; functions.lisp: the files, the required functions, the heuristic and the global variables.

(in-package #:rlisp/grade)

(unless (find-package '#:rlisp/changes)
  (load (rlisp:library-file "search/changes.lisp")))

(defparameter *required-functions*
  '((load-maze-problem filename)
    (successors problem state) (make-child node successor) (goal-test problem state)
    (h node goal) (f node goal)
    (bfs problem) (ucs problem) (gbfs problem) (a* problem))
  "A call of each function that the assignment asks for.")

(define-test ("files load")
  (check-loading)
  (when (notany (lambda (call) (%subject-function (first call) 0)) *required-functions*)
    (fail "The files define none of the required functions.")))

(defun check-parameters (names)
  "Fail unless each function in NAMES accepts the assignment's arguments."
  (let ((faults (loop for name in names
                      for parameters = (rest (assoc name *required-functions*))
                      for (lambda-list fits) = (%subject-function name (length parameters))
                      unless fits
                        collect (phrase "~a ~:[is not defined~;~:*takes ~a~]; it should take ~a."
                                        name lambda-list parameters))))
    (when faults
      (fail "~{~a~^~%~}" faults))))

(define-test ("required functions")
  (check-parameters (mapcar #'first *required-functions*)))

;;; The submission's own picture of a maze

(defstruct (place (:type list))
  "A state, its distances from the start and to the goal, and the places one move before it."
  state depth distance predecessors)

(defun explore (problem maze)
  "A place for each state that can be reached in PROBLEM, the start first."
  (let* ((places (list (make-place :state (start-of problem) :depth 0)))
         (end places)
         (known (rlisp:make-state-table)))
    (setf (gethash (place-state (first places)) known) (first places))
    (do ((queue places (rest queue)))
        ((null queue) places)
      (let ((place (first queue)))
        (when (> (hash-table-count known) (* 8 (maze-area maze)))
          (fail "successors leads to far more states than the maze has cells."))
        (dolist (move (moves-from problem (place-state place)))
          (unless (gethash (first move) known)
            (setf (rest end) (list (make-place :state (first move) :depth (1+ (place-depth place))))
                  end (rest end)
                  (gethash (first move) known) (first end)))
          (push place (place-predecessors (gethash (first move) known))))))))

(defun accepted-place (problem places)
  "The first of PLACES that GOAL-TEST accepts."
  (find-if (lambda (place) (ask 'goal-test problem (place-state place))) places))

(defun enters-walls-p (problem)
  "True if SUCCESSORS leaves the start of PROBLEM, which has one open side, in several ways."
  (let ((start (start-of problem)))
    (rest (remove-duplicates (remove start (mapcar #'first (moves-from problem start))
                                     :test #'equalp)
                             :test #'equalp))))

(defun argument-change (&key make-child)
  "The text of a change that SUCCESSORS, or if asked MAKE-CHILD, makes to what it is given; or NIL."
  (unless-it-fails
   (with-maze (problem (maze-called "hall.lay"))
     (let ((change (ask "CALL-CHANGES" :first-change problem (start-of problem)
                        'successors (and make-child 'make-child))))
       (and change (with-case-text (apply #'phrase (rlisp/changes:change-message change))))))))

(defun problem-fault ()
  "The text of a fault in SUCCESSORS or GOAL-TEST that would spoil any search, or NIL."
  (unless-it-fails
   (let ((maze (maze-called "corner.lay")))
     (with-maze (problem maze)
       (if (enters-walls-p problem)
           (with-case-text
             (phrase "A move enters a wall: successors of the start gives ~s, but only one move is ~
                     open."
                     (moves-from problem (start-of problem))))
           (let* ((places (explore problem maze))
                  (goal (find (maze-optimum maze) places :key #'place-depth)))
             (and goal
                  (not (accepted-place problem places))
                  (with-case-text
                    (phrase "goal-test never succeeds: it is false even at the goal, ~s.  Two ~
                            lists that look alike are EQUAL, but not EQ or EQL."
                            (place-state goal))))))))))

(defun blaming-the-problem (function)
  "Call FUNCTION.  If it fails and the problem's own functions are at fault, say that instead."
  ;; A change may make the search endless, which would leave no time to look for it afterwards.
  (let ((change (argument-change :make-child t))
        (failure (failure-of (funcall function))))
    (when failure
      (cond ((not (failure-text failure)))
            (change (setf (failure-text failure) change))
            ((not (failure-final failure))
             (setf (failure-text failure) (or (problem-fault) (failure-text failure)))))
      (throw 'failure failure))))

(defun measure (places goal)
  "Give each of PLACES its distance from GOAL."
  (loop for distance from 0
        for ring = (list goal) then (loop for place in ring append (place-predecessors place))
        while (setf ring (loop for place in ring
                               unless (place-distance place)
                                 do (setf (place-distance place) distance)
                                 and collect place)))
  places)

(defun checked-goal (problem places maze)
  "The goal among PLACES.  Fail unless it is as far from the start as it is in MAZE."
  (let ((goal (accepted-place problem places)))
    (unless (eql (and goal (place-depth goal)) (maze-optimum maze))
      (fail "By successors and goal-test, the goal is ~:[unreachable~;~:*~d move~:p away~], ~
             but it is ~:[unreachable~;~:*~d move~:p away~]."
            (and goal (place-depth goal)) (maze-optimum maze)))
    goal))

(defun likely-goal (problem places maze)
  "The goal among PLACES, found without GOAL-TEST if need be, or NIL."
  (or (unless-it-fails (checked-goal problem places maze))
      (let ((ring (remove (maze-optimum maze) places :key #'place-depth :test #'/=)))
        (if (rest ring)
            (find (ask "PROPERTY" problem 'goal-state) ring :key #'place-state :test #'equalp)
            (first ring)))))

(defun place-node (place)
  "A node for PLACE."
  (list (place-state place) '() (place-depth place)))

(defun estimator (name problem places goal &key (views (list #'place-node)) check)
  "A function from a place to the value of NAME, which is H or F.  The assignment does not
say what their GOAL is, so it may be a state, a node or the problem.  VIEWS are the
functions that may make the first argument.  CHECK is called on each estimator that works."
  (let ((estimate nil))
    (try-each (lambda (choice)
                (setf estimate
                      (lambda (place)
                        (let* ((arguments (list (funcall (car choice) place) (cdr choice)))
                               (value (apply #'ask name arguments)))
                          (if (realp value)
                              value
                              (fail "~s returned ~s, not a number." (cons name arguments) value)))))
                (funcall estimate (first places))
                (when check
                  (funcall check estimate)))
              (loop for view in views
                    nconc (loop for target in (list goal (list goal '() 0) problem)
                                collect (cons view target))))
    estimate))

(defun checked-moves (problem state)
  "The successors of STATE.  Fail unless they have the right shape."
  (let ((moves (ask 'successors problem state)))
    (unless (and (proper-list-p moves) (every #'triple-p moves))
      (fail "successors of ~s returned ~s, which is not ((state action cost) ...)." state moves))
    moves))

(defun in-small-maze (name function)
  "Call FUNCTION on the submission's problem for the maze NAME, its places and the goal among them."
  (let ((maze (maze-called name)))
    (with-maze (problem maze)
      (checked-moves problem (start-of problem))
      (let ((places (explore problem maze)))
        (funcall function problem places (checked-goal problem places maze))))))

(defun at-each-place (function)
  "Call FUNCTION on the problem and each place of two small mazes."
  (dolist (name '("corner.lay" "hall.lay"))
    (in-small-maze name (lambda (problem places goal)
                          (declare (ignore goal))
                          (dolist (place places)
                            (funcall function problem place))))))

(defun check-maze-functions ()
  "Fail unless SUCCESSORS and GOAL-TEST give a true picture of two small mazes."
  (mapc #'require-function '(successors goal-test))
  (let ((fault (or (argument-change) (problem-fault))))
    (when fault
      (give-up fault nil)))
  (at-each-place (lambda (problem place) (checked-moves problem (place-state place)))))

(defun check-child (node move)
  "Fail unless MAKE-CHILD gives the node that MOVE leads to from NODE."
  (let ((child (ask 'make-child node move)))
    (unless (and (triple-p child)
                 (equalp (first child) (first move))
                 (second child)
                 (about-equal (third child) (+ (third node) (third move))))
      (fail "~s returned ~s, which is not the child's (state path path-cost)."
            (list 'make-child node move) child))))

(defun check-make-child ()
  "Fail unless MAKE-CHILD is right for each move in two small mazes."
  (require-function 'make-child)
  (let ((change (argument-change :make-child t)))
    (when change
      (give-up change nil)))
  (at-each-place (lambda (problem place)
                   (dolist (move (moves-from problem (place-state place)))
                     (check-child (place-node place) move)))))

(defun guess (name estimate place)
  "The distance from PLACE to the goal by ESTIMATE, which calls H or F as NAME says."
  (- (funcall estimate place) (if (eq name 'f) (place-depth place) 0)))

(defun check-varies (name estimate places)
  "Fail if ESTIMATE, which calls NAME, guesses the same distance to the goal at all of PLACES."
  (let ((one (guess name estimate (first places))))
    (when (every (lambda (place) (about-equal (guess name estimate place) one)) places)
      (with-case ("A* would then search as uniform-cost search does.")
        (if (eq name 'f)
            (fail "f ignores h: it is the path cost plus ~s however far the goal is." one)
            (fail "h is the same everywhere: it gives ~s however far the goal is." one))))))

(defun check-estimate (name &optional strictly)
  "Fail unless NAME, which is H or F, gives numbers that tell places apart.  If STRICTLY, it must
also not guess a distance below 0 at the goal, as an F that ignores the path cost would."
  (require-function name)
  (flet ((check (problem places goal)
           (with-case ("h and f take a node, which is (state path path-cost), and the goal.")
             (estimator name problem places (place-state goal)
                        :check (lambda (estimate)
                                 (when (and (minusp (guess name estimate goal)) strictly)
                                   (fail "~a is too low at the goal." name))
                                 (check-varies name estimate (remove goal places)))))))
    ;; The corner is so small that a good estimate may be the same all along it.
    (in-small-maze "hall.lay" #'check)))

(define-test ("problem functions")
  (check-maze-functions)
  (check-make-child)
  (check-estimate 'h)
  (check-estimate 'f))

(defun overestimates-p (estimate cost)
  "True if ESTIMATE exceeds COST by more than rounding."
  (> estimate (* cost 100001/100000)))

(defun check-admissible (problem places goal)
  "Fail if H overestimates at one of PLACES."
  ;; An H that takes a state has already lost the mark for its arguments.
  (let ((h (estimator 'h problem places (place-state goal)
                      :views (list #'place-node #'place-state))))
    (dolist (place places)
      (let ((distance (place-distance place))
            (estimate (funcall h place)))
        (when (and distance (overestimates-p estimate distance))
          (fail "h is inadmissible: it overestimates at the state ~s, where it gives ~s ~
                 and the goal is ~d move~:p away."
                (place-state place) estimate distance))))))

(defun mazes-to-explore ()
  "The mazes that are small enough for each of their states to be asked about."
  (remove-if (lambda (maze) (> (maze-area maze) 1000)) (mazes-to-try)))

(defun check-h-is-admissible ()
  "Fail if H overestimates.  Other tests judge SUCCESSORS and GOAL-TEST, so it is spared a maze that
they get wrong."
  (require-function 'h)
  (let* ((*states-are-copied* (argument-change))
         (judged nil)
         (enters-walls (with-maze (problem (maze-called "corner.lay")) (enters-walls-p problem))))
    (dolist (maze (mazes-to-explore))
      (when (maze-optimum maze)
        (with-maze (problem maze)
          (let* ((places (explore problem maze))
                 (goal (likely-goal problem places maze)))
            (when goal
              (setf judged t)
              (measure places goal)
              ;; Through walls, only the start's distance is known to be true.
              (check-admissible problem (if enters-walls (list (first places)) places) goal))))))
    (unless judged
      (fail "h cannot be judged, since successors does not lead to the goal of any maze."))))

(define-test ("h is admissible")
  (check-h-is-admissible))

;;; The searches run only to show what they leave behind: other tests judge their results.
(define-test ("no global variables" :fresh t)
  (when (notany (lambda (name) (%subject-function name 1)) '(bfs ucs gbfs a*))
    (fail "No search is defined, so there is nothing to check."))
  (loop for name in '(bfs ucs gbfs a* bfs-stats ucs-stats gbfs-stats a*-stats)
        until (failure-final (failure-of (with-maze (problem (maze-called "ring-east.lay"))
                                           (ask "CALL-FOR-EFFECT" name problem)))))
  (let ((findings (%subject-globals)))
    (when findings
      (give-up (phrase "~{~a~^~%~}" findings) t))))
