;;;; The parts of FORMAT that deal in streams and functions.

(defmacro formatter (control)
  "A function of a stream and arguments that does what FORMAT does with the string CONTROL.
It returns the arguments that it did not use."
  (%check-format control)
  `(lambda (stream &rest arguments)
     (%format stream ,control arguments)))

(defun %call-with-stream (function column arguments)
  "Calls FUNCTION with a stream that is at COLUMN, and ARGUMENTS.
Returns a cons of what it wrote and its value."
  (let ((stream (make-string-output-stream)))
    (write-string (make-string column :initial-element #\Space) stream)
    (let ((value (apply function stream arguments)))
      (cons (subseq (get-output-stream-string stream) column) value))))

(defun %format-logical-block (stream list body prefix per-line-p suffix)
  "Prints a logical block in which the control string BODY takes its arguments from LIST."
  (call-on-list stream list
                (lambda (stream) (%format-block-body stream body list))
                prefix (and per-line-p prefix) suffix))

(defun %format-write (stream object pretty-p whole-p)
  "What ~W does. PRETTY-P and WHOLE-P are its two modifiers."
  (write object :stream stream
                :pretty (or pretty-p *print-pretty*)
                :level (unless whole-p *print-level*)
                :length (unless whole-p *print-length*)))

(defun %format-prettily (stream object escape)
  "Prints OBJECT with the line breaks that *PRINT-PRETTY* asks for."
  (write object :stream stream :escape escape :readably (and escape *print-readably*)))
