;;;; The part of the dog maze that reads files.

(defun rlisp:read-dog-maze (filename)
  "The dog maze in the file FILENAME: a row a line, such as [1110 1010], or a Java array literal."
  (%parse-dog-maze (with-open-file (file filename)
                     (with-output-to-string (text)
                       (do ((line (read-line file nil) (read-line file nil)))
                           ((null line))
                         (write-line (substitute #\Newline #\Return line) text))))
                   (namestring filename)))
