;;; One list is live at a time. If each frame kept a dead one, the heap would be exhausted.
(defvar *junk*)
(defun f (n) (if (= n 0) 0 (progn (setq *junk* (make-list 20000)) (1+ (f (1- n))))))
(print (f 10000))
