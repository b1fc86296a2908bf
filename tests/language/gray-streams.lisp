;;; Streams of a program's own classes.

(defclass shouter (sb-gray:fundamental-character-output-stream)
  ((said :initform '() :accessor said)
   (events :initform '() :accessor events)))

(defmethod sb-gray:stream-write-char ((stream shouter) character)
  (push (if (eql character #\Newline) #\/ (char-upcase character)) (said stream))
  character)

(defmethod sb-gray:stream-line-column ((stream shouter))
  (or (position #\/ (said stream)) (length (said stream))))

(defmethod sb-gray:stream-finish-output ((stream shouter)) (push :finish (events stream)))
(defmethod sb-gray:stream-force-output ((stream shouter)) (push :force (events stream)))
(defmethod close :after ((stream shouter) &key abort) (push (list :close abort) (events stream)))

(defmacro shouted (&body body)
  `(let ((out (make-instance 'shouter)))
     ,@body
     (coerce (reverse (said out)) 'string)))

(check (shouted (write-char #\a out) (write-string "abcd" out :start 1 :end 3) (terpri out)) "ABC/")
(check (shouted (format out "~a~6t~s~&~&~{~d~^,~}" "ab" "c" '(1 2))) "AB    \"C\"/1,2")
(check (shouted (fresh-line out) (print '(a "b") out) (fresh-line out)) "/(A \"B\") /")
(check (shouted (let ((*standard-output* out)) (write-line "x") (princ 1.5))) "X/1.5")
(check (shouted (write-sequence "abc" out :start 1) (write-sequence '(#\d) out)) "BCD")
(check (shouted (format (make-broadcast-stream out out) "a")) "AA")
(check (shouted (write '(aaa bbb) :stream out :pretty t :right-margin 6)) "(AAA/ BBB)")
(check (let ((out (make-instance 'shouter)))
         (list (streamp out) (typep out 'stream) (input-stream-p out) (output-stream-p out)
               (stream-element-type out) (open-stream-p out)))
       (t t nil t character t))
(check (let ((out (make-instance 'shouter)))
         (with-open-stream (same out) (finish-output same) (force-output same))
         (list (open-stream-p out) (reverse (events out))))
       (nil (:finish :force (:close nil))))
(check-error (read-char (make-instance 'shouter)) error)
(check (progn (defclass shouter (sb-gray:fundamental-character-output-stream)
                ((extra) (said :initform '() :accessor said)))
              (shouted (princ 'again out)))
       "AGAIN")

(defclass queue-input (sb-gray:fundamental-character-input-stream)
  ((left :initarg :left :accessor left)))

(defmethod sb-gray:stream-read-char ((stream queue-input))
  (or (pop (left stream)) :eof))

(defmethod sb-gray:stream-unread-char ((stream queue-input) character)
  (push character (left stream))
  nil)

(defun input (control)
  (make-instance 'queue-input :left (coerce (format nil control) 'list)))

(check (let ((in (input "(a #(1) \"s\") 12"))) (list (read in) (read in) (read in nil :end)))
       ((a #(1) "s") 12 :end))
(check (let ((in (input "ab~%c")))
         (loop repeat 3 collect (multiple-value-list (read-line in nil :end))))
       (("ab" nil) ("c" t) (:end t)))
(check (let ((in (input "  x")))
         (list (peek-char t in) (listen in) (read-char-no-hang in) (listen in)
               (read-char-no-hang in nil :end)))
       (#\x t #\x nil :end))
(check (let ((text (make-string 4 :initial-element #\.)))
         (list (read-sequence text (input "ab") :start 1) text))
       (3 ".ab."))
(check (read-line (make-concatenated-stream (input "a") (input "b"))) "ab" t)
(check-error (read-char (input "")) end-of-file)
(check-error (read (input "(a")) end-of-file)

(defclass byte-pipe (sb-gray:fundamental-binary-input-stream
                     sb-gray:fundamental-binary-output-stream)
  ((bytes :initform '() :accessor bytes)))

(defmethod stream-element-type ((stream byte-pipe)) '(unsigned-byte 8))
(defmethod sb-gray:stream-read-byte ((stream byte-pipe)) (or (pop (bytes stream)) :eof))

(defmethod sb-gray:stream-write-byte ((stream byte-pipe) byte)
  (setf (bytes stream) (append (bytes stream) (list byte)))
  byte)

(check (let ((pipe (make-instance 'byte-pipe)) (buffer (vector 0 0 0)))
         (write-byte 7 pipe)
         (write-sequence #(8 9) pipe)
         (list (read-byte pipe) (read-sequence buffer pipe) buffer (read-byte pipe nil :end)))
       (7 2 #(8 9 0) :end))

#+rlisp
(progn
  (defclass bare-stream (stream) ())
  (check-error (close (make-instance 'bare-stream)) error)
  (check-error (read-char (make-instance 'queue-input :left '(5))) type-error))
