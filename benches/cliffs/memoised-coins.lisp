;;; Special bindings, CATCH and a memo table with fixnum keys (ways to add up coins).
(defvar *coins*)
(defvar *memo*)
(defvar *depth* 0)
(defun ways (amount)
  (let ((key (+ (* 64 amount) *depth*)))
    (or (gethash key *memo*)
        (setf (gethash key *memo*)
              (catch 'settled
                (when (zerop amount) (throw 'settled 1))
                (when (or (minusp amount) (null *coins*)) (throw 'settled 0))
                (mod (+ (ways (- amount (first *coins*)))
                        (let ((*coins* (rest *coins*)) (*depth* (1+ *depth*)))
                          (ways amount)))
                     1000003))))))
(print (loop for amount from 1000 below 1400
             sum (let ((*coins* '(50 37 25 10 7 5 2 1)) (*memo* (make-hash-table)))
                   (ways amount))))
