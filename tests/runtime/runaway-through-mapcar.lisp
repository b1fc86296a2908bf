;;; A recursion that goes through a function of the library is stopped like any other.
(defun r (x) (mapcar #'r (list x)))
(print (handler-case (r 0) (storage-condition () :caught)))
