;;;; Try your work with `rlisp test tests.lisp`.

(defun backwards (list)
  "The items of LIST, last first.  Do not use REVERSE or NREVERSE."
  (declare (ignore list))
  (error "BACKWARDS is not written yet."))
