;;;; String streams, composite streams, and the functions that read and print.

(defmacro output (&body body)
  `(with-output-to-string (*standard-output*) ,@body))

(defun lines (text)
  (substitute #\| #\Newline text))

;;; Printing

(check (lines (output (print "a") (princ "b") (prin1 #\c) (terpri))) "|\"a\" b#\\c|")
(check (lines (output (fresh-line) (princ 1) (fresh-line) (fresh-line) (write-line "x"))) "1|x|")
(check (output (princ (list (fresh-line) (write-char #\a)))) "a(NIL a)")
(check (output (write-string "abcdef" nil :start 1 :end 3)) "bc")
(check (output (write '(a "b" 10) :escape nil :case :downcase :base 2)) "(a b 1010)")
(check (output (write '(1 (2 (3)) 4 5) :length 3 :level 2)) "(1 (2 #) 4 ...)")
(check (output (write-sequence '(#\a #\b #\c) *standard-output* :start 1)) "bc")
(check-error (print 1 2) type-error)
(check-error (write-string "abc" nil :start 2 :end 1) error)
(check-error (write-char #\a (make-string-input-stream "")) error)

(check (let ((text (make-array 1 :element-type 'character :fill-pointer 1 :adjustable t
                                 :initial-element #\>)))
         (with-output-to-string (out text)
           (princ "grown" out)
           (fresh-line out))
         (lines text))
       ">grown|")
(check (let ((out (make-string-output-stream)))
         (princ 1 out)
         (list (get-output-stream-string out) (get-output-stream-string out)))
       ("1" ""))

;;; Reading

(check (with-input-from-string (in (format nil "one~%two"))
         (append (multiple-value-list (read-line in))
                 (multiple-value-list (read-line in))
                 (multiple-value-list (read-line in nil :end))))
       ("one" nil "two" t :end t))
(check (with-input-from-string (in "  ab;c")
         (list (peek-char nil in) (peek-char t in) (read-char in) (peek-char #\; in)
               (progn (unread-char (read-char in) in) (read-line in)) (listen in)))
       (#\Space #\a #\a #\; ";c" nil))
(check (let (reached)
         (list (with-input-from-string (in "12 34 56" :start 3 :index reached) (read in)) reached))
       (34 6))
(check (with-input-from-string (in "abc")
         (let ((buffer (make-string 5 :initial-element #\.)))
           (list (read-sequence buffer in :start 1) buffer)))
       (4 ".abc."))
(check (with-input-from-string (in "añb")
         (read-char in)
         (read-char in)
         (list (file-position in) (progn (file-position in 1) (read-char in))))
       (2 #\ñ))
(check-error (read-char (make-string-input-stream "")) end-of-file)
(check-error (read-line (make-string-input-stream "")) end-of-file)
#+rlisp
(check-error (read-char (with-input-from-string (in "x") (close in) in)) stream-error)

(defun answering (text question)
  (let* ((out (make-string-output-stream))
         (*query-io* (make-two-way-stream (make-string-input-stream (format nil text)) out)))
    (list (funcall question "Go on~a" "?") (lines (get-output-stream-string out)))))

(check (first (answering "y~%" #'y-or-n-p)) t)
(check (first (answering "what~%n~%" #'y-or-n-p)) nil)
(check (first (answering "y~%yes~%" #'yes-or-no-p)) t)
(check (second (answering "n~%" #'y-or-n-p)) "Go on? (y or n) ")
(check-error (answering "" #'y-or-n-p) end-of-file)

;;; Composite streams

(check (let ((a (make-string-output-stream)) (b (make-string-output-stream)))
         (princ "both" (make-broadcast-stream a (make-broadcast-stream) b))
         (mapcar #'get-output-stream-string (list a b)))
       ("both" "both"))
(check (read (apply #'make-concatenated-stream
                    (mapcar #'make-string-input-stream '("(a" "" "b c" ")"))))
       (ab c))
(check (output (let ((echo (make-echo-stream (make-string-input-stream "abc") *standard-output*)))
                 (unread-char (read-char echo) echo)
                 (read-char echo)
                 (peek-char nil echo)))
       "a")
(check (let ((synonym (make-synonym-stream '*standard-output*)))
         (output (princ "followed" synonym)))
       "followed")
(check (let ((both (make-two-way-stream (make-string-input-stream "") (make-broadcast-stream))))
         (list (input-stream-p both) (output-stream-p both) (typep both 'two-way-stream)
               (output-stream-p (two-way-stream-input-stream both))
               (open-stream-p both) (close both) (open-stream-p both)))
       (t t t nil t t nil))
(check-error (make-broadcast-stream 1) type-error)

#+rlisp
(defvar *itself* (make-synonym-stream '*itself*))
#+rlisp
(check-error (write-char #\a *itself*) storage-condition)

(check (let ((*readtable* (copy-readtable)))
         (set-syntax-from-char #\, #\Space)
         (peek-char t (make-string-input-stream " ,x")))
       #\x)
