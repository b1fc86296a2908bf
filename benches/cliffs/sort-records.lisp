;;; Sorting vectors and short lists by keys and by predicates that break ties (a league table).
(defstruct team name points goals)
(defun better-p (a b)
  (or (> (team-points a) (team-points b))
      (and (= (team-points a) (team-points b)) (> (team-goals a) (team-goals b)))))
(let ((teams (coerce (loop for i below 200
                           collect (make-team :name (format nil "team ~36R" (mod (* i 7919) 40009))
                                              :points 0 :goals 0))
                     'vector))
      (total 0))
  (dotimes (round 1500)
    (loop for team across teams for i from 0
          do (incf (team-points team) (mod (* (+ i round) (+ i 7)) 4))
             (incf (team-goals team) (mod (+ (* i i) round) 5)))
    (incf total (team-goals (aref (sort (copy-seq teams) #'better-p) 0)))
    (incf total (team-points (aref (stable-sort (copy-seq teams) #'string< :key #'team-name) 9)))
    (loop for i below 196 by 2
          do (let ((group (list (aref teams i) (aref teams (+ i 1)) (aref teams (+ i 2))
                                (aref teams (+ i 3)))))
               (incf total (team-goals (first (sort group #'> :key #'team-points)))))))
  (print total))
