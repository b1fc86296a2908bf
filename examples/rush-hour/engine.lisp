;;;; engine.lisp: the sliding-car puzzle, and an A* search that takes a heuristic.
;;;;
;;;; A board is six rows of six cells.  A letter is a vehicle, which slides along its own length.
;;;; A move is one slide of any distance.  The car X must reach the exit at the right of its row.

(defconstant +size+ 6)
(defconstant +exit-row+ 2)

(defun read-board (filename)
  "The board in the file FILENAME, which has a line for each row and a dot for an empty cell."
  (with-open-file (in filename)
    (format nil "~{~a~}" (loop repeat +size+ collect (read-line in)))))

(defun vehicle-at (board row column)
  "The letter of the vehicle at ROW and COLUMN, or NIL if the cell is empty."
  (let ((letter (char board (+ (* row +size+) column))))
    (and (char/= letter #\.) letter)))

(defun cells-of (board vehicle)
  "A (row column) list for each cell of VEHICLE, from the top or the left."
  (loop for letter across board
        for index from 0
        when (char= letter vehicle) collect (multiple-value-list (floor index +size+))))

(defun solved-p (board)
  "True if X is at the exit."
  (eql (vehicle-at board +exit-row+ (1- +size+)) #\X))

(defun room-for-p (board vehicle cells)
  "True if all of CELLS are on BOARD, and no other than VEHICLE is in one."
  (loop for (row column) in cells
        always (and (< -1 row +size+)
                    (< -1 column +size+)
                    (member (vehicle-at board row column) (list nil vehicle)))))

(defun with-vehicle-at (board vehicle cells)
  "A copy of BOARD in which VEHICLE has moved to CELLS."
  (let ((new (substitute #\. vehicle board)))
    (loop for (row column) in cells
          do (setf (char new (+ (* row +size+) column)) vehicle))
    new))

(defun slides (board vehicle)
  "The boards that one move of VEHICLE leads to."
  (let* ((start (cells-of board vehicle))
         (forward (mapcar #'- (second start) (first start))))
    (flet ((shifted (cells step)
             (loop for cell in cells collect (mapcar #'+ cell step))))
      (loop for step in (list forward (mapcar #'- forward))
            nconc (loop for cells = (shifted start step) then (shifted cells step)
                        while (room-for-p board vehicle cells)
                        collect (with-vehicle-at board vehicle cells))))))

(defun next-boards (board)
  "The boards that one move leads to."
  (loop for vehicle across (remove-duplicates (remove #\. board))
        nconc (slides board vehicle)))

(defun solve (start heuristic)
  "The number of moves by which A* solves START, and the number of boards that it expands.
HEURISTIC is a function of a board."
  (let ((frontier (rlisp:make-pq))
        (best (make-hash-table :test #'equal))
        (expanded 0))
    (flet ((reach (board moves)
             (when (< moves (gethash board best most-positive-fixnum))
               (setf (gethash board best) moves)
               (rlisp:pq-push frontier (list board moves)
                              (+ moves (funcall heuristic (copy-seq board))) (- moves)))))
      (reach start 0)
      (loop for (board moves) = (rlisp:pq-pop frontier)
            while board
            when (solved-p board) return (values moves expanded)
            when (= moves (gethash board best))
              do (incf expanded)
                 (dolist (next (next-boards board))
                   (reach next (1+ moves)))))))
