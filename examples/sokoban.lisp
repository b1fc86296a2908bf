;;;; sokoban.lisp: pushing boxes onto their targets.
;;;;
;;;; A level is a list of strings with a wall all round: # is a wall, @ the player,
;;;; $ a box, . a target, * a box on a target and + the player on one.  A cell is
;;;; (x y).  A state is (player . boxes), with the boxes in reading order so that
;;;; the same position is always the same list.  The GOAL-STATE lists the targets.
;;;;
;;;;   rlisp sokoban.lisp               the levels, solved
;;;;   rlisp sokoban.lisp search.lisp   the report

(defun cells-marked (level marks)
  "The cells of LEVEL that show one of the characters in MARKS, in reading order."
  (loop for row in level
        for y from 0
        append (loop for x below (length row)
                     when (find (char row x) marks) collect (list x y))))

(defun make-sokoban-problem (level)
  "The problem of solving LEVEL in the fewest moves."
  (let ((problem (gensym "SOKOBAN")))
    (setf (get problem 'level) (coerce level 'vector)
          (get problem 'start-state) (cons (first (cells-marked level "@+"))
                                           (cells-marked level "$*"))
          (get problem 'goal-state) (cells-marked level ".*+"))
    problem))

(defun cell< (a b)
  "True if cell A comes before cell B in reading order."
  (if (= (second a) (second b)) (< (first a) (first b)) (< (second a) (second b))))

(defun neighbour (cell direction)
  "The cell beside CELL in DIRECTION."
  (mapcar #'+ cell (ecase direction (up '(0 -1)) (down '(0 1)) (left '(-1 0)) (right '(1 0)))))

(defun wall-p (problem cell)
  "True if CELL is a wall."
  (char= #\# (char (aref (get problem 'level) (second cell)) (first cell))))

(defun dead-corner-p (problem cell)
  "True if CELL is not a target, and a box in it could never be pushed again."
  (flet ((walled (direction) (wall-p problem (neighbour cell direction))))
    (and (some #'walled '(up down))
         (some #'walled '(left right))
         (not (member cell (get problem 'goal-state) :test #'equal)))))

(defun state-after (problem state direction)
  "The state after the player moves in DIRECTION, or NIL if that is impossible or hopeless."
  (let* ((boxes (rest state))
         (ahead (neighbour (first state) direction))
         (beyond (neighbour ahead direction)))
    (flet ((box-p (cell) (member cell boxes :test #'equal)))
      (cond ((wall-p problem ahead) nil)
            ((not (box-p ahead)) (cons ahead boxes))
            ((or (wall-p problem beyond) (box-p beyond) (dead-corner-p problem beyond)) nil)
            (t (cons ahead (sort (substitute beyond ahead (copy-list boxes) :test #'equal)
                                 #'cell<)))))))

(defun successors (problem state)
  "The moves and pushes that are worth trying."
  (loop for direction in '(up down left right)
        for next = (state-after problem state direction)
        when next collect (list next direction 1)))

(defun make-child (node successor)
  "The node one move after NODE."
  (destructuring-bind (state direction cost) successor
    (list state (cons direction (second node)) (+ (third node) cost))))

(defun goal-test (problem state)
  "True if the boxes are on the targets."
  (equal (rest state) (get problem 'goal-state)))

(defun h (node targets)
  "The pushes needed if each box could go straight to its nearest target."
  (loop for (x y) in (rest (first node))
        sum (loop for (target-x target-y) in targets
                  minimize (+ (abs (- x target-x)) (abs (- y target-y))))))

(defun f (node targets)
  "The moves made, plus the fewest that can remain."
  (+ (third node) (h node targets)))

(defun sample-problems ()
  "Two small levels."
  (list (list "one box" (make-sokoban-problem '("#######"
                                                "#.  # #"
                                                "#  $  #"
                                                "#   #@#"
                                                "#######")))
        (list "two boxes" (make-sokoban-problem '("########"
                                                  "#   #  #"
                                                  "# $   .#"
                                                  "#@#$ # #"
                                                  "#     .#"
                                                  "########")))))

#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (loop for (name problem) in (sample-problems)
        do (format t "~a: ~{~(~{~a~^ ~}~) (~d moves)~}~%" name (a* problem))))
