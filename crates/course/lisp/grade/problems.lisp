;;;; problems.lisp: the searches on problems that are not mazes.
;;;;
;;;; Each problem is a graph with list states and a consistent heuristic.  The
;;;; subject gets it through the five functions in stand-in.lisp.

(in-package #:rlisp/grade)

(defstruct (graph (:type list))
  "EDGES has a (from action to cost) list for each move.  LESSON says what a search that
misses the cheapest path has got wrong.  ESTIMATES, if any, has a (state h) list for each state."
  title start goal edges lesson estimates)

(defun roads (title start goal roads &optional lesson)
  "A graph of one-way ROADS, each a (from to cost) list of two towns and a length."
  (make-graph :title title :start (list start) :goal (list goal) :lesson lesson
              :edges (loop for (from to cost) in roads
                           collect (list (list from) (intern (format nil "TO-~:@(~a~)" to) :keyword)
                                         (list to) cost))))

(defun water-jugs ()
  "Measuring 4 litres with jugs that hold 5 and 3."
  (flet ((moves (a b)
           (let ((right (min a (- 3 b))) (left (min b (- 5 a))))
             `((fill-big (5 ,b)) (fill-small (,a 3)) (empty-big (0 ,b)) (empty-small (,a 0))
               (big-to-small (,(- a right) ,(+ b right)))
               (small-to-big (,(+ a left) ,(- b left)))))))
    (make-graph :title "the water jugs: a state is the litres in jugs that hold 5 and 3"
                :start '(0 0) :goal '(4 0)
                :edges (loop for a to 5
                             nconc (loop for b to 3
                                         nconc (loop for (action to) in (moves a b)
                                                     unless (equal to (list a b))
                                                       collect (list (list a b) action to 1)))))))

(defun random-network (size seed)
  "A weighted graph of SIZE states that is the same for the same SEED.  Its states differ
only in their third item, so a search that takes them for (x y) confuses them."
  (flet ((pick (limit)
           (setf seed (mod (* seed 48271) 2147483647))
           (mod (ash seed -8) limit))
         (state (number)
           (list 'relay 'number number)))
    (make-graph :title (phrase "a weighted network of ~d relays" size)
                :start (state 0) :goal (state (1- size))
                :edges (loop for from below (1- size)
                             for targets = (list (pick (1+ from)) (+ from 2 (pick 3)) (1+ from))
                             nconc (loop for to in targets
                                         for action in '(back jump next)
                                         for dearest in '(7 20 7)
                                         when (and (< to size) (/= to from))
                                           collect (list (state from) action (state to)
                                                         (1+ (pick dearest))))))))

(defparameter *graphs*
  (list* (roads "a road through four towns" 'a 'd '((a b 2) (b c 3) (c d 4)))
         (roads "a weighted road map" 'a 'd '((a c 9) (a b 1) (b c 1) (c d 20) (b a 1))
                "The frontier must be ordered by cost, and a cheaper path to a state that is ~
                 already on it must not be thrown away.")
         (roads "a weighted road map" 'a 'c '((a c 9) (a b 1) (b c 1))
                "The goal test belongs where a node leaves the frontier, not where it is ~
                 generated: a cheaper path to the goal may still turn up.")
         (roads "a road map with a dead end" 'a 'e '((a b 1) (a c 2) (c a 2) (c d 2) (d e 2)))
         (water-jugs)
         (loop for size in '(6 8 12 20 40) collect (random-network size (* size 7919))))
  "The problems, simplest first.")

(defun graph-text (graph)
  "GRAPH's title and, unless there are many, its moves."
  (let ((edges (graph-edges graph)))
    (phrase "The problem is ~a, from ~s to ~s~:[.~;:~:*~:{~%  ~s ~s ~s costs ~d~}~]~
             ~@[~%The values of h are~:{~%  ~s ~d~}~]"
            (graph-title graph) (graph-start graph) (graph-goal graph)
            (and (<= (length edges) 24) edges)
            (graph-estimates graph))))

(defun distances (graph weight)
  "A table of the least total WEIGHT, a function of an edge, from each state to the goal."
  (let ((table (make-hash-table :test #'equal))
        (edges (reverse (graph-edges graph))))
    (setf (gethash (graph-goal graph) table) 0)
    (flet ((shortens-p (edge)
             (let* ((known (gethash (first edge) table))
                    (beyond (gethash (third edge) table))
                    (total (and beyond (+ beyond (funcall weight edge)))))
               (when (and total (or (null known) (< total known)))
                 (setf (gethash (first edge) table) total)))))
      (loop while (plusp (count-if #'shortens-p edges))))
    table))

(defun make-graph-table (graph)
  "A (state estimate successor...) list for each state of GRAPH.  Half the true distance is
a consistent estimate, and leaves A* some work to do."
  (let ((distances (distances graph #'fourth))
        (edges (graph-edges graph)))
    (loop for state in (remove-duplicates (list* (graph-start graph) (mapcar #'third edges))
                                          :test #'equal)
          collect (list* state (or (second (assoc state (graph-estimates graph) :test #'equal))
                                   (floor (gethash state distances 100) 2))
                         (loop for (from action to cost) in edges
                               when (equal from state) collect (list to action cost))))))

(defvar *graph-tables* (make-hash-table :test #'eq)
  "The table of each graph that has been posed.")

(defun graph-table (graph)
  "What MAKE-GRAPH-TABLE makes of GRAPH."
  (or (gethash graph *graph-tables*)
      (setf (gethash graph *graph-tables*) (make-graph-table graph))))

;;; Handing a graph to the submission

(defparameter *problem-functions* '(successors goal-test h f g make-child)
  "The functions that are replaced to pose another problem.")

(defun ask-then-restore (search problem replaced &optional watched)
  "What SEARCH returns for PROBLEM, or else the calls that it makes of some WATCHED functions.
Afterwards the subject gets back its REPLACED functions."
  (unwind-protect (if watched (ask "CALLS-MADE" problem search watched) (ask search problem))
    (%call-subject "REPLACE-FUNCTIONS" (list replaced) t)))

(defun own-problem ()
  "NIL if the submission's problems are the course's usual kind: a symbol with the properties
START-STATE and GOAL-STATE.  Otherwise one of its own, as (problem start goal)."
  (with-maze (problem (maze-called "step.lay"))
    (unless (and (ask "PROPERTY" problem 'start-state) (ask "PROPERTY" problem 'goal-state))
      (let ((start (start-of problem)))
        (list problem start (first (first (moves-from problem start))))))))

(defun ask-on-graph (search graph own path-order &optional watched)
  "What ASK-THEN-RESTORE gives for GRAPH.  A search that knows only its OWN kind of problem is
given that, with its start and goal standing for GRAPH's."
  (let ((start (graph-start graph))
        (goal (graph-goal graph)))
    (destructuring-bind (&optional problem (own-start start) (own-goal goal)) own
      (let* ((aliases (list (cons start own-start) (cons goal own-goal)))
             (problem (if own problem (ask "MAKE-PROBLEM" 'start-state start 'goal-state goal)))
             (replaced (ask "INSTALL-GRAPH" *problem-functions*
                            (sublis aliases (graph-table graph) :test #'equal)
                            (cdr (assoc goal aliases :test #'equal))
                            path-order)))
        (ask-then-restore search problem replaced watched)))))

(defun follow-edges (graph actions)
  "The edges that ACTIONS take from the start of GRAPH, as far as they are legal."
  (loop with state = (graph-start graph)
        for action in actions
        for edge = (find-if (lambda (edge)
                              (and (equal (first edge) state)
                                   (symbolp action)
                                   (string= (second edge) action)))
                            (graph-edges graph))
        while edge
        do (setf state (third edge))
        collect edge))

(defun graph-obstacle (graph actions)
  "What stops ACTIONS from solving GRAPH, or NIL."
  (let* ((edges (follow-edges graph actions))
         (end (if edges (third (first (last edges))) (graph-start graph))))
    (unless (and (= (length edges) (length actions)) (equal end (graph-goal graph)))
      (obstacle-text actions (length edges)))))

(defun check-optimum (search actions sum fewest least lesson)
  "Fail if SEARCH should have found the FEWEST actions or the LEAST cost, and ACTIONS, which
cost SUM, are worse.  LESSON is NIL, or a format control that says what that shows."
  (case search
    (bfs (when (> (length actions) fewest)
           (fail "bfs is not breadth-first: it returned ~s, but ~d action~:p would do.~%~a"
                 actions fewest "It must take the oldest node first, whatever the costs.")))
    ((ucs a*) (unless (about-equal sum least)
                (fail "~a is not optimal: its path ~s costs ~s, but the optimum is ~d.~@[~%~?~]"
                      search actions sum least lesson '())))))

(defun solve-graph (search graph own path-order solves-mazes)
  "The actions by which SEARCH solves GRAPH.  Fail unless they are what it should find."
  (let ((result (with-case ((phrase "~:[~;It does solve mazes, so it may be maze-only: a search ~
                                     must know its problem only through the five problem ~
                                     functions.~%~]~a"
                                    solves-mazes (graph-text graph)))
                  (let ((result (ask-on-graph search graph own path-order)))
                    (unless (readings result)
                      (read-solution search result nil))
                    result))))
    (with-case ((graph-text graph))
      (multiple-value-bind (actions cost)
          (read-solution search result (lambda (actions) (graph-obstacle graph actions)))
        (flet ((least (weight)
                 (gethash (graph-start graph) (distances graph weight))))
          (let ((sum (reduce #'+ (follow-edges graph actions) :key #'fourth)))
            (check-sum search actions cost sum)
            (unless (eq search 'gbfs)
              (let ((optimum (least (if (eq search 'bfs) (constantly 1) #'fourth))))
                (check-optimum search actions sum optimum optimum (graph-lesson graph))))
            actions))))))

;;; A start that is the goal

(defun staying (result usual)
  "The reading of RESULT as no actions, or NIL.  It may have only the slips of USUAL, which is
the search's reading where it has three moves to make."
  (let ((extra-cost (- (or (reading-cost usual) 3) 3)))
    (find-if (lambda (reading)
               (and (null (reading-actions reading))
                    (member (reading-fault reading) (list nil (reading-fault usual)))
                    (member (or (reading-cost reading) 0) (list 0 extra-cost) :test #'=)))
             (if result (readings result) (list (reading '() nil :missing))))))

(defun result-in-corner (search doctored)
  "A list of what SEARCH returns for a maze, or NIL.  If DOCTORED, its GOAL-STATE is its start."
  (unless-it-fails (with-maze (problem (maze-called "corner.lay"))
                     (when doctored
                       (ask "COPY-PROPERTY" problem 'start-state 'goal-state))
                     (list (ask search problem)))))

(defun check-staying (search result usual)
  "Fail unless RESULT, which SEARCH returned, has no actions."
  (let ((reading (staying result usual)))
    (unless reading
      (fail "~a returned ~s, but the start is the goal, so the result should be (nil 0)."
            search result))
    (note-shape search result reading)
    (check-sum search '() (reading-cost reading) 0)))

;;; No maze file can say this, so the search is tried on a doctored maze and on a graph.
(define-search-test "start is the goal" (search)
  (require-function search)
  (noting-slips
   (let ((usual (corner-reading search))
         (in-maze (result-in-corner search t))
         (graph (roads "a journey that is already over" 'a 'a '((a b 1) (b a 1)))))
     (with-case ((graph-text graph))
       (check-staying search
                      (if (and in-maze (staying (first in-maze) usual))
                          (first in-maze)
                          (ask-on-graph search graph (unless-it-fails (own-problem)) :own))
                      usual))
     (when (and (not usual) (staying (first (result-in-corner search nil)) nil))
       (with-case ((maze-text (maze-called "corner.lay")))
         (fail "~a returns no actions even where the start is not the goal." search))))))
