;;;; The parts of FORMAT that deal in streams and functions.

(defmacro formatter (control)
  "A function of a stream and arguments that does what FORMAT does with the string CONTROL.
It returns the arguments that it did not use."
  (%check-format control)
  `(lambda (stream &rest arguments)
     (%format stream ,control arguments)))

(defun %format-through-stream (destination control arguments)
  "FORMAT, where DESTINATION is a string with a fill pointer or CONTROL is a function."
  (if (stringp destination)
      (with-output-to-string (stream destination)
        (apply #'format stream control arguments))
      (apply control (if (eq destination t) *standard-output* destination) arguments))
  nil)

(defun %call-with-stream (function column arguments)
  "Calls FUNCTION with a stream that is at COLUMN, and ARGUMENTS.
Returns a cons of what it wrote and its value."
  (let ((stream (make-string-output-stream)))
    (write-string (make-string column :initial-element #\Space) stream)
    (let ((value (apply function stream arguments)))
      (cons (subseq (get-output-stream-string stream) column) value))))
