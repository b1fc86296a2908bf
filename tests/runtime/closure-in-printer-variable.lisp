;;; The printer must keep the old value of *PRINT-ESCAPE* alive while PRINT-OBJECT runs.
(setq *print-pretty* nil)
(defstruct n)
(defmethod print-object ((o n) s) (sb-ext:gc) (dotimes (i 4)) (write-string "N" s))
(defun fresh ()
  (setq *print-escape*
        (eval '(lambda () (sb-ext:gc)
                 (let ((l nil)) (dotimes (i 60) (push (make-array i :initial-element -1) l)) (length l)))))
  nil)
(defun scrub (n) (if (> n 0) (+ 1 (scrub (- n 1)) (length (list 1 2 3 4 5 6))) 0))
(defun main () (fresh) (scrub 100) (values-list '(1 2)) (format t "~a" (make-n)) (princ (funcall *print-escape*)))
(main) (main) (main)
