;;;; water-jugs.lisp: measuring an amount of water with unmarked jugs.
;;;;
;;;; A state is a vector of the litres in each jug.  An action is (FILL jug), (EMPTY
;;;; jug) or (POUR jug jug), with the jugs counted from 0.  Many states are goals, so
;;;; the problem has no GOAL-STATE.
;;;;
;;;;   rlisp water-jugs.lisp               4 litres from jugs of 3 and 5
;;;;   rlisp water-jugs.lisp search.lisp   the report

(defun make-jugs-problem (capacities litres)
  "The problem of getting LITRES into any one of some empty jugs with these CAPACITIES."
  (let ((problem (gensym "JUGS")))
    (setf (get problem 'start-state) (make-array (length capacities) :initial-element 0)
          (get problem 'capacities) capacities
          (get problem 'litres) litres)
    problem))

(defun add-water (jugs jug litres)
  "A copy of JUGS with LITRES more in JUG."
  (let ((copy (copy-seq jugs)))
    (incf (aref copy jug) litres)
    copy))

(defun successors (problem jugs)
  "Every way to fill, empty or pour that moves some water."
  (loop for capacity in (get problem 'capacities)
        for jug from 0
        for held = (aref jugs jug)
        for space = (- capacity held)
        when (plusp space)
          collect (list (add-water jugs jug space) (list 'fill jug) 1)
        when (plusp held)
          collect (list (add-water jugs jug (- held)) (list 'empty jug) 1)
        append (loop for source below (length jugs)
                     for litres = (min space (aref jugs source))
                     when (and (/= source jug) (plusp litres))
                       collect (list (add-water (add-water jugs source (- litres)) jug litres)
                                     (list 'pour source jug)
                                     1))))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (destructuring-bind (jugs action cost) successor
    (list jugs (cons action (second node)) (+ cost (third node)))))

(defun goal-test (problem jugs)
  "True if one of the JUGS holds the amount wanted."
  (and (find (get problem 'litres) jugs) t))

(defun h (node goal)
  "Zero: the amounts say little about how many steps remain."
  (declare (ignore node goal))
  0)

(defun f (node goal)
  "The steps taken, plus the estimate."
  (+ (third node) (h node goal)))

(defun sample-problems ()
  "Three puzzles.  Even jugs can't measure an odd amount."
  (loop for (capacities litres) in '(((3 5) 4) ((6 10 15) 13) ((4 6) 3))
        collect (list (format nil "~d from ~{~d~^, ~}" litres capacities)
                      (make-jugs-problem capacities litres))))

#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (format t "~{~{~(~a~)~%~}~d steps~%~}" (bfs (make-jugs-problem '(3 5) 4))))
