(defun backwards (list)
  "The items of LIST, last first."
  (let ((result '()))
    (dolist (item list result)
      (push item result))))
