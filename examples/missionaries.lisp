;;;; missionaries.lisp: ferrying missionaries and cannibals across a river.
;;;;
;;;; On neither bank, nor in the boat, may cannibals outnumber any missionaries.  A state is
;;;; (missionaries cannibals boat): who is still on the near bank, and whether the
;;;; boat is NEAR or FAR.  An action is (missionaries cannibals): who is in the boat.
;;;;
;;;;   rlisp missionaries.lisp               the classic puzzle, solved
;;;;   rlisp missionaries.lisp search.lisp   the report

(defun make-crossing (pairs seats)
  "The problem of moving PAIRS missionaries and as many cannibals in a boat with SEATS."
  (let ((problem (gensym "CROSSING")))
    (setf (get problem 'start-state) (list pairs pairs 'near)
          (get problem 'goal-state) (list 0 0 'far)
          (get problem 'pairs) pairs
          (get problem 'seats) seats)
    problem))

(defun safe-p (missionaries cannibals)
  "True if such a group can exist, and nobody in it is eaten."
  (and (>= missionaries 0)
       (>= cannibals 0)
       (or (zerop missionaries) (>= missionaries cannibals))))

(defun crews (seats)
  "Every safe (missionaries cannibals) that can row a boat with SEATS."
  (loop for missionaries from 0 to seats
        append (loop for cannibals from 0 to (- seats missionaries)
                     when (and (plusp (+ missionaries cannibals)) (safe-p missionaries cannibals))
                       collect (list missionaries cannibals))))

(defun successors (problem state)
  "The crossings that leave both banks safe."
  (destructuring-bind (missionaries cannibals boat) state
    (loop with pairs = (get problem 'pairs)
          with change = (if (eq boat 'near) #'- #'+)
          for crew in (crews (get problem 'seats))
          for (m c) = (mapcar change (list missionaries cannibals) crew)
          when (and (safe-p m c) (safe-p (- pairs m) (- pairs c)))
            collect (list (list m c (if (eq boat 'near) 'far 'near)) crew 1))))

(defun make-child (node successor)
  "The node one crossing after NODE."
  (list (first successor) (cons (second successor) (second node)) (1+ (third node))))

(defun goal-test (problem state)
  "True if everyone has crossed."
  (equal state (get problem 'goal-state)))

(defun h (node goal)
  "The crossings still needed if the boat could hold everyone."
  (cond ((equal (first node) goal) 0)
        ((eq (third (first node)) 'near) 1)
        (t 2)))

(defun f (node goal)
  "The crossings made, plus the fewest that can remain."
  (+ (third node) (h node goal)))

(defun sample-problems ()
  "The classic puzzle, one that is impossible, and a larger one."
  (loop for (pairs seats) in '((3 2) (4 2) (5 3))
        collect (list (format nil "~d pairs, ~d seats" pairs seats) (make-crossing pairs seats))))

#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (destructuring-bind (crews crossings) (bfs (make-crossing 3 2))
    (loop for (missionaries cannibals) in crews
          for outward = t then (not outward)
          do (format t "~:[back~;over~]: ~d missionar~:@p, ~d cannibal~:p~%"
                     outward missionaries cannibals))
    (format t "~d crossings~%" crossings)))
