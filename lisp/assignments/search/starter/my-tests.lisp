;;;; A few tests to start from, in the order in which to make them pass.  Add your own.
;;;;
;;;;   rlisp test my-tests.lisp

(rlisp:defassignment "search" :files ("maze.lisp" "search.lisp"))

(defparameter *first-maze* (namestring (merge-pathnames "first.lay" *load-truename*))
  "The maze beside this file.  Its shortest path has 20 moves.")

(rlisp:deftest loading ()
  (let ((problem (load-maze-problem *first-maze*)))
    (rlisp:is (equal '(1 1) (get problem 'start-state)))
    (rlisp:is (equal '(13 5) (get problem 'goal-state)))))

(rlisp:deftest moves ()
  (let ((moves (successors (load-maze-problem *first-maze*) (list 1 1))))
    (rlisp:is (= 2 (length moves)))
    (rlisp:is (member '(2 1) (mapcar #'first moves) :test #'equal))
    (rlisp:is (member '(1 2) (mapcar #'first moves) :test #'equal))))

(rlisp:deftest goal ()
  (let ((problem (load-maze-problem *first-maze*)))
    (rlisp:is (goal-test problem (list 13 5)))
    (rlisp:is (not (goal-test problem (list 1 1))))))

(rlisp:deftest children ()
  (rlisp:is (equal '((2 1) (east) 1) (make-child (list '(1 1) '() 0) '((2 1) east 1)))))

(rlisp:deftest estimates ()
  (let ((node (list '(13 3) '() 18)))
    (rlisp:is (< 0 (h node '(13 5)) 2.001))
    (rlisp:is (= (+ 18 (h node '(13 5))) (f node '(13 5))))))

(rlisp:deftest shortest-paths ()
  (let ((problem (load-maze-problem *first-maze*)))
    (rlisp:is (= 20 (length (first (bfs problem)))))
    (rlisp:is (equalp 20 (second (ucs problem))))
    (rlisp:is (equalp 20 (second (a* problem))))))

(rlisp:deftest greedy-path ()
  (rlisp:is (<= 20 (length (first (gbfs (load-maze-problem *first-maze*)))))))
