;;;; functions.lisp: the files, the required functions, the heuristic and the global variables.

(in-package #:rlisp/grade)

(defparameter *required-functions*
  '((load-maze-problem filename)
    (successors problem state) (make-child node successor) (goal-test problem state)
    (h node goal) (f node goal)
    (bfs problem) (ucs problem) (gbfs problem) (a* problem))
  "A call of each function that the assignment asks for.")

(define-test ("files load")
  (let ((faults (remove-if #'second *load-faults*)))
    ;; The way of loading with the fewest faults counts as having got furthest.
    (decf *cases-begun* (length faults))
    (when faults
      (fail "~{~a~^~%~}" (mapcar #'first faults)))
    (when (notany (lambda (call) (%subject-function (first call) 0)) *required-functions*)
      (fail "The files define none of the required functions."))))

(define-test ("required functions")
  (let ((faults (loop for (name . parameters) in *required-functions*
                      for (lambda-list fits) = (%subject-function name (length parameters))
                      unless fits
                        collect (phrase "~a ~:[is not defined~;~:*takes ~a~]; it should take ~a."
                                        name lambda-list parameters))))
    (when faults
      (fail "~{~a~^~%~}" faults))))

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

(defun measure (problem maze)
  "The places of PROBLEM, with their distances, and its goal state.  Fail unless the
submission's moves and goal agree with MAZE about the distance from the start."
  (let* ((places (explore problem maze))
         (goal (find-if (lambda (place) (ask 'goal-test problem (place-state place))) places)))
    (unless (eql (and goal (place-depth goal)) (maze-optimum maze))
      (fail "By successors and goal-test, the goal is ~:[unreachable~;~:*~d move~:p away~], ~
             but it is ~d move~:p away."
            (and goal (place-depth goal)) (maze-optimum maze)))
    (loop for distance from 0
          for ring = (list goal) then (loop for place in ring append (place-predecessors place))
          while (setf ring (loop for place in ring
                                 unless (place-distance place)
                                   do (setf (place-distance place) distance)
                                   and collect place)))
    (values places (place-state goal))))

(defun place-node (place)
  "A node for PLACE."
  (list (place-state place) '() (place-depth place)))

(defun estimator (name problem places goal &key (views (list #'place-node)))
  "A function from a place to the value of NAME, which is H or F.  The assignment does not
say what their GOAL is, so it may be a state, a node or the problem.  VIEWS are the
functions that may make the first argument."
  (let ((estimate nil))
    (try-each (lambda (choice)
                (setf estimate
                      (lambda (place)
                        (let* ((arguments (list (funcall (car choice) place) (cdr choice)))
                               (value (apply #'ask name arguments)))
                          (if (realp value)
                              value
                              (fail "~s returned ~s, not a number." (cons name arguments) value)))))
                (funcall estimate (first places)))
              (loop for view in views
                    nconc (loop for target in (list goal (list goal '() 0) problem)
                                collect (cons view target))))
    estimate))

(defun check-moves (problem place)
  "Fail unless SUCCESSORS and MAKE-CHILD give the right shapes at PLACE."
  (let* ((state (place-state place))
         (moves (ask 'successors problem state)))
    (unless (and (proper-list-p moves) (every #'triple-p moves))
      (fail "successors of ~s returned ~s, which is not ((state action cost) ...)." state moves))
    (dolist (move moves)
      (let* ((node (place-node place))
             (child (ask 'make-child node move)))
        (unless (and (triple-p child)
                     (equalp (first child) (first move))
                     (second child)
                     (about-equal (third child) (+ (third node) (third move))))
          (fail "~s returned ~s, which is not the child's (state path path-cost)."
                (list 'make-child node move) child))))))

(define-test ("problem functions")
  (mapc #'require-function '(successors make-child goal-test h f))
  (dolist (maze (mapcar #'maze-called '("corner.lay" "hall.lay")))
    (with-maze (problem maze)
      (check-moves problem (make-place :state (start-of problem) :depth 0))
      (multiple-value-bind (places goal) (measure problem maze)
        (dolist (place places)
          (check-moves problem place))
        (with-case ("h and f take a node, which is (state path path-cost), and the goal.")
          (dolist (name '(h f))
            (mapc (estimator name problem places goal) places)))))))

(define-test ("h is admissible")
  (require-function 'h)
  (dolist (maze *mazes*)
    (when (and (maze-optimum maze) (<= (maze-area maze) 1000))
      (with-maze (problem maze)
        (multiple-value-bind (places goal) (measure problem maze)
          ;; An H that takes a state has already lost the mark for its arguments.
          (let ((h (estimator 'h problem places goal :views (list #'place-node #'place-state))))
            (dolist (place places)
              (let ((distance (place-distance place))
                    (estimate (funcall h place)))
                (when (and distance (> estimate (* distance 100001/100000)))
                  (fail "h is inadmissible: it overestimates at the state ~s, where it gives ~s ~
                         and the goal is ~d move~:p away."
                        (place-state place) estimate distance))))))))))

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
