;;; Sets and maps as lists: resolution-style unions, and reachability over an association list.
(defun neighbours (node graph) (cdr (assoc node graph)))
(defun reachable (start graph)
  (do ((seen (list start) (union seen fringe))
       (fringe (list start)
               (set-difference (remove-duplicates
                                (mapcan (lambda (node) (copy-list (neighbours node graph))) fringe))
                               (union seen fringe))))
      ((null fringe) seen)))
(defun power-set (set)
  (if (null set)
      '(())
      (let ((others (power-set (rest set))))
        (append others (mapcar (lambda (subset) (cons (first set) subset)) others)))))
(let* ((size 400)
       (graph (loop for n below size collect (list n (mod (* n 7) size) (mod (+ n 13) size))))
       (subsets (power-set '(a b c d e f g h i j))))
  (format t "~a ~a~%"
          (loop for start below size sum (length (reachable start graph)))
          (loop for one in subsets
                sum (count-if (lambda (other)
                                (or (subsetp one other) (null (intersection one other))))
                              subsets))))
