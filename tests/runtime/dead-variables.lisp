;;; Each frame has had 160 KB in a variable or an argument, which it will not use again.
(defun through-variable (n)
  (let ((junk (make-list 10000)))
    (if (or (= n 0) (null junk)) 0 (1+ (through-variable (1- n))))))
(defun through-argument (n junk)
  (if (or (= n 0) (null junk)) 0 (1+ (through-argument (1- n) (make-list 10000)))))
(print (list (through-variable 2000) (through-argument 2000 t)))
