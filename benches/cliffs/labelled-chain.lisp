;;; Reading back a doubly linked list, whose #n= labels all lie inside one another.
(let* ((size 3000)
       (text (with-output-to-string (out)
               (format out "#1=(nil ")
               (loop for i from 2 to size do (format out "#~D=(#~D# " i (1- i)))
               (dotimes (i size) (write-char #\) out)))))
  (print (loop for link = (read-from-string text) then (second link)
               while (second link)
               count (eq (first (second link)) link))))
