;;;; road-map.lisp: driving between the towns of an imaginary island.
;;;;
;;;; A state is a town, and so is an action: the town to drive to.  Roads differ in
;;;; length, so BFS, which takes the fewest roads, and UCS, which drives the fewest
;;;; kilometres, disagree.
;;;;
;;;;   rlisp road-map.lisp               two routes
;;;;   rlisp road-map.lisp search.lisp   the report

(defun roads ()
  "Every two-way road, as (town town kilometres)."
  '((harbour mill 24) (harbour summit 75) (harbour marsh 38) (mill orchard 27)
    (mill quarry 36) (orchard abbey 26) (orchard summit 44) (marsh ferry 41)
    (quarry summit 31) (abbey lighthouse 35) (summit lighthouse 68) (ferry abbey 33)))

(defun location (town)
  "Where TOWN is, as kilometres (east north) of the harbour."
  (ecase town
    (harbour '(0 0)) (mill '(20 10)) (marsh '(25 -25)) (quarry '(25 40)) (orchard '(45 5))
    (summit '(50 40)) (ferry '(62 -30)) (abbey '(70 0)) (lighthouse '(100 12)) (islet '(90 -45))))

(defun make-trip (from to)
  "The problem of driving between two towns."
  (let ((problem (gensym "TRIP")))
    (setf (get problem 'start-state) from
          (get problem 'goal-state) to)
    problem))

(defun successors (problem town)
  "A (town town kilometres) list for each road out of TOWN."
  (declare (ignore problem))
  (loop for (one other kilometres) in (roads)
        when (eq town one) collect (list other other kilometres)
        when (eq town other) collect (list one one kilometres)))

(defun make-child (node successor)
  "The node that SUCCESSOR leads to from NODE."
  (destructuring-bind (town action kilometres) successor
    (list town (cons action (second node)) (+ (third node) kilometres))))

(defun goal-test (problem town)
  "True if the trip ends in TOWN."
  (eq town (get problem 'goal-state)))

(defun h (node goal)
  "The distance to GOAL as the crow flies, rounded down."
  (isqrt (loop for here in (location (first node))
               for there in (location goal)
               sum (expt (- here there) 2))))

(defun f (node goal)
  "The kilometres driven, plus the least that can remain."
  (+ (third node) (h node goal)))

(defun sample-problems ()
  "Three trips.  No road leads to the islet."
  (loop for (from to) in '((harbour lighthouse) (quarry ferry) (harbour islet))
        collect (list (format nil "~(~a to ~a~)" from to) (make-trip from to))))

#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (let ((trip (make-trip 'harbour 'lighthouse)))
    (format t "Fewest roads:      ~{~(~{~a~^, ~}~) (~d km)~}~%" (bfs trip))
    (format t "Fewest kilometres: ~{~(~{~a~^, ~}~) (~d km)~}~%" (ucs trip))))
