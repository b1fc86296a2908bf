;;; Sequence functions with predicates and bounds on strings, and comparing short words (an index).
(defun words (text)
  (loop with end = 0
        for start = (position-if #'alpha-char-p text :start end)
        while start
        do (setf end (or (position-if-not #'alpha-char-p text :start start) (length text)))
        collect (subseq text start end)))
(defun vowel-p (character) (find character "aeiou"))
(let ((text (format nil "~{~R, ~}" (loop for i below 300 collect (* i 37))))
      (common '("one" "two" "hundred" "thousand" "forty"))
      (total 0))
  (dotimes (round 300)
    (dolist (word (words text))
      (incf total (count-if #'vowel-p word))
      (when (member word common :test #'string-equal) (incf total))
      (when (and (string< word "seven") (every #'lower-case-p word)) (incf total))))
  (print total))
