;;;; The assignment's four averages, for the report and for `rlisp solve`.

(in-package #:rlisp/search)

(defun average-row (name runs optimal solvable)
  "The list (NAME entered expanded maintained OPTIMAL SOLVABLE), with the averages to a tenth.
Each of RUNS is a property list of counts, such as BFS-STATS returns."
  (append (list name)
          (loop for key in '(:entered :expanded :maintained)
                for total = (loop for stats in runs sum (getf stats key))
                collect (/ (round (* 10 total) (length runs)) 10d0))
          (list optimal solvable)))

(defun write-average-rows (rows count noun &optional (margin ""))
  "Print ROWS, which AVERAGE-ROW made for COUNT things called NOUN.  MARGIN begins each line."
  (let ((width (loop for (name) in rows maximize (max 6 (length name)))))
    (format t "~aAverages over ~d ~a~p, ~d with a solution:~%"
            margin count noun count (sixth (first rows)))
    (format t "~a~va ~10@a ~10@a ~10@a  ~a~%"
            margin width "search" "entered" "expanded" "maintained" "optimum")
    (dolist (row rows)
      (format t "~a~?~%" margin "~va ~10,1f ~10,1f ~10,1f  ~d of ~d" (cons width row)))))
