;;;; The native priority queue.

#+rlisp
(progn
  (defun served (&rest entries)
    "The items of the (item priority [tie]) ENTRIES, in the order that a queue gives them back."
    (let ((pq (rlisp:make-pq)))
      (dolist (entry entries) (apply #'rlisp:pq-push pq entry))
      (loop until (rlisp:pq-empty-p pq) collect (rlisp:pq-pop pq))))

  (check (served '(c 2) '(a 1 5) '(d 2) '(b 2 -1)) (a b c d))
  (check (served '(a 1.0) '(b 1) '(c 1d0) '(d -0.0) '(e 0)) (d e a b c))
  ;; The single 0.1 is above the double, and both are above a tenth.
  (check (served '(single 0.1) '(double 0.1d0) '(ratio 1/10)) (ratio double single))
  (check (served (list 'b (1+ (expt 10 400))) (list 'a (expt 10 400)) '(first 1d308)) (first a b))
  (check (served '(b 9007199254740993) '(a 9007199254740992)) (a b))

  (check (let ((pq (rlisp:make-pq)))
           (rlisp:pq-push pq (list "fresh") (/ 1 (parse-integer "3")))
           (dotimes (i 20) (make-list 10))
           (list (multiple-value-list (rlisp:pq-peek pq)) (rlisp:pq-size pq)
                 (multiple-value-list (rlisp:pq-pop pq)) (rlisp:pq-size pq)
                 (rlisp:pq-pop pq) (rlisp:pq-peek pq)))
         ((("fresh") 1/3) 1 (("fresh") 1/3) 0 nil nil))
  (check (typep (rlisp:make-pq) 'rlisp:priority-queue) t)

  (check-error (served '(a nil)) type-error)
  (check-error (served '(a 1 "2")) type-error)
  (check-error (served '(a #c(1 2))) type-error)
  (check-error (rlisp:pq-pop '(1 2)) type-error))
