;;; Seeded fuzzing: whatever is tried must return or signal. For a longer run than the tests make:
;;;   rlisp --sandbox tests/fuzz/common.lisp tests/fuzz/builtins.lisp -- SEED ROUNDS [trace]

(defparameter *seed* (parse-integer (first *args*)))
(defparameter *rounds* (read-from-string (second *args*)))
(defvar *tries* 0)

(defun pick (limit)
  (setf *seed* (mod (+ (* *seed* 1103515245) 12345) 2147483648))
  (mod (ash *seed* -8) limit))

(defun one-of (choices)
  (elt choices (pick (length choices))))

(defun rounds ()
  "How many times to try the next thing. With ROUNDS such as 1/8, most things are left out."
  (floor (+ *rounds* (/ (pick 1000) 1000))))

(defun try (function &rest arguments)
  "Calls FUNCTION where it can disturb nothing. With a third argument, says so first."
  (incf *tries*)
  (when (third *args*)
    (let ((*print-length* 12) (*print-level* 6))
      (ignore-errors (format t "~S ~S~%" function arguments))
      (finish-output)))
  (let* ((*standard-output* (make-broadcast-stream))
         (*error-output* *standard-output*)
         (*trace-output* *standard-output*)
         (*standard-input* (make-string-input-stream "y 1 (a"))
         (*terminal-io* (make-two-way-stream *standard-input* *standard-output*))
         (*readtable* (copy-readtable))
         (*package* *package*))
    (with-simple-restart (abort "Give up this try.")
      (handler-case (apply function arguments)
        (serious-condition (condition)
          (handler-case (princ-to-string condition) (serious-condition () nil)))))))

(defun finish ()
  (format t "survived ~D~%" *tries*))
