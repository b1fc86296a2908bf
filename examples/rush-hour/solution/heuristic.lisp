(load "engine.lisp")

(defun vehicles-in (board cells)
  "The letters of the vehicles in CELLS, each once."
  (remove-duplicates (remove nil (mapcar (lambda (cell) (apply #'vehicle-at board cell)) cells))))

(defun range (from to)
  "The integers from FROM up to TO, and not TO itself."
  (and (< from to) (cons from (range (1+ from) to))))

(defun blockers (board)
  "The letters of the vehicles between X and the exit, from left to right."
  (let ((front (second (second (cells-of board #\X)))))
    (vehicles-in board (mapcar (lambda (column) (list +exit-row+ column))
                               (range (1+ front) +size+)))))

(defun ways-out (board blocker)
  "For each side of the exit row on which BLOCKER fits, the vehicles that are in its way there."
  (let* ((cells (cells-of board blocker))
         (column (second (first cells)))
         (length (length cells)))
    (flet ((in-the-way (from to)
             (remove blocker (vehicles-in board (mapcar (lambda (row) (list row column))
                                                        (range from to))))))
      (cons (in-the-way (1+ +exit-row+) (+ 1 +exit-row+ length))
            (and (<= length +exit-row+) (list (in-the-way (- +exit-row+ length) +exit-row+)))))))

(defun fewest-to-move (board blockers moved)
  "The fewest vehicles that must move to let all BLOCKERS out, counting those that have MOVED."
  (if (null blockers)
      (length moved)
      (reduce #'min (ways-out board (first blockers))
              :key (lambda (way) (fewest-to-move board (rest blockers) (union way moved))))))

(defun estimate (board)
  "X must move, and so must each blocker, and the vehicles that are in the blockers' way."
  (if (solved-p board)
      0
      (let ((blockers (blockers board)))
        (+ 1 (length blockers) (fewest-to-move board blockers '())))))
