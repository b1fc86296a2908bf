;;; A parser that notes its position in a long string stream, and backs up (one token ahead).
(let ((text (format nil "~{(item ~D #.(+ 1 2)) ~}" (loop for i below 100000 collect i))))
  (with-input-from-string (in text)
    (print (loop for mark = (file-position in)
                 while (read in nil)
                 do (file-position in mark)
                 sum (third (read in))))))
