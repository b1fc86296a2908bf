;;; The set functions, MERGE and REMOVE-DUPLICATES with keys and tests of the program's own (a beam).
(defun near-p (a b) (< (+ (abs (- (car a) (car b))) (abs (- (cdr a) (cdr b)))) 1))
(defun cost (node) (+ (second node) (caar node) (cdar node)))
(defun children (node)
  (destructuring-bind ((x . y) g) node
    (mapcar (lambda (dx dy) (list (cons (mod (+ x dx) 23) (mod (+ y dy) 19)) (1+ g)))
            '(1 -1 0 0) '(0 0 1 -1))))
(defun beam (start)
  (let ((open (list (list start 0))) (closed '()))
    (loop while open
          do (let* ((node (pop open))
                    (new (set-difference (children node) closed :key #'first :test #'near-p)))
               (push node closed)
               (setf new (remove-if (lambda (child) (find (first child) open :key #'first :test #'equal))
                                    (remove-duplicates new :key #'first :test #'near-p))
                     open (merge 'list open (sort new #'< :key #'cost) #'< :key #'cost))))
    (reduce #'+ closed :key #'second)))
(print (loop for i below 120 sum (beam (cons (mod i 23) (mod i 19)))))
