;;; A shortcut for a predicate must not take a copy of what the predicate captured.
(let ((box (list 1)))
  (print (find-if (lambda (x) (eql x (car box))) '(5 6 7)
                  :key (lambda (x) (setf (car box) 6) x))))
