;;;; A student's searches that forget where they have been, and a problem that is no maze.

(defun forgetful (problem)
  "Breadth-first search with no record of the states reached."
  (let ((frontier (list (list (get problem 'start-state) '() 0))))
    (loop for node = (pop frontier)
          while node
          when (goal-test problem (first node))
            return (list (reverse (second node)) (third node))
          do (dolist (successor (successors problem (first node)))
               (setf frontier (append frontier (list (make-child node successor))))))))

(defun roads (start goal roads)
  "A problem whose ROADS are (from to cost).  It replaces SUCCESSORS, GOAL-TEST and H."
  (let ((problem (make-symbol "ROADS")))
    (setf (get problem 'start-state) start
          (get problem 'goal-state) goal
          (fdefinition 'goal-test) (lambda (problem state)
                                     (equal state (get problem 'goal-state)))
          (fdefinition 'h) (lambda (node goal) (if (equal (first node) goal) 0 1/2))
          (fdefinition 'successors) (lambda (problem state)
                                      (declare (ignore problem))
                                      (loop for (from to cost) in roads
                                            when (equal from state) collect (list to to cost))))
    problem))
