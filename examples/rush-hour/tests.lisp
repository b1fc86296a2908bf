;;;; A heuristic contest for the sliding-car puzzle, and a model for an assignment of your own.
;;;;
;;;;   rlisp test examples/rush-hour                      tests the solution
;;;;   rlisp handout examples/rush-hour rush-hour.zip     writes the students' copy
;;;;   rlisp grade class.zip --tests examples/rush-hour   marks a class

(rlisp:defassignment "rush hour"
  :files ("heuristic.lisp")
  :support ("engine.lisp" "boards/")
  :forbid (loop setq)
  :forbid-points 2)

(load "engine.lisp")

(defparameter *here* *load-truename*)

(defun board-in (name)
  "The board in the file NAME, which is beside these tests."
  (read-board (merge-pathnames name *here*)))

(defun spread (starts)
  "A table of the moves from the nearest of STARTS to each board that they lead to."
  (let ((distances (make-hash-table :test #'equal)))
    (loop for distance from 0
          for ring = starts then (mapcan #'next-boards ring)
          while (setf ring (loop for board in ring
                                 unless (gethash board distances)
                                   do (setf (gethash board distances) distance)
                                   and collect board)))
    distances))

(defun check-admissible (start)
  "Check that ESTIMATE is never too high on a board that START leads to.  Each move can be undone,
so the true distances spread out from the solved boards."
  (let ((solved (loop for board being the hash-keys of (spread (list start))
                      when (solved-p board) collect board)))
    (loop for board being the hash-keys of (spread solved) using (hash-value moves)
          always (rlisp:is (<= 0 (estimate (copy-seq board)) moves)
                           "This board needs ~d move~:p, and estimate must not be higher:~{~%  ~a~}"
                           moves
                           (loop for start below 36 by 6 collect (subseq board start (+ start 6)))))))

(rlisp:deftest blockers (:points 2)
  (rlisp:is (equal '(#\H) (blockers (board-in "boards/easy.txt")))
            "Only H stands between X and the exit in boards/easy.txt.")
  (rlisp:is (equal '(#\K #\E #\H) (blockers (board-in "boards/medium.txt")))
            "K, E and H stand between X and the exit in boards/medium.txt."))

;;; If BLOCKERS is wrong, the other tests use this one.  It is not handed out.
(rlisp:defstand-in blockers (board) (:test blockers)
  (loop for column from (1+ (second (second (cells-of board #\X)))) below 6
        when (vehicle-at board 2 column) collect it))

(rlisp:deftest admissible (:points 2)
  (check-admissible (board-in "boards/medium.txt"))
  (check-admissible (board-in "boards/hard.txt")))

(rlisp:deftest admissible-elsewhere (:points 1 :hidden t)
  (check-admissible (board-in "secret/one.txt"))
  (check-admissible (board-in "secret/two.txt")))

;;; The contest gives nothing for doing as well as no heuristic, and all for reaching the target.
(rlisp:deftest contest (:points 5 :requires (admissible admissible-elsewhere))
  (flet ((expanded (heuristic)
           (loop for name in '("boards/easy.txt" "boards/medium.txt" "boards/hard.txt")
                 sum (nth-value 1 (solve (board-in name) heuristic)))))
    (let ((nodes (expanded #'estimate))
          (blind (expanded (constantly 0)))
          (target 550))
      (rlisp:measure "nodes" nodes :best :lowest)
      (rlisp:credit (/ (- blind nodes) (- blind target))
                    (format nil "A* expanded ~d boards.  With no heuristic it expands ~d, and the ~
                                 target is ~d."
                            nodes blind target)))))
