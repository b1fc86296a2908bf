;;;; Gray streams: classes of stream that a program defines, and the generic functions through
;;;; which READ-CHAR, FORMAT and the rest use them. The names are those of SBCL's SB-GRAY.

(defpackage #:sb-gray
  (:use #:common-lisp)
  (:export
   #:fundamental-stream #:fundamental-input-stream #:fundamental-output-stream
   #:fundamental-character-stream #:fundamental-binary-stream
   #:fundamental-character-input-stream #:fundamental-character-output-stream
   #:fundamental-binary-input-stream #:fundamental-binary-output-stream
   #:stream-read-char #:stream-unread-char #:stream-read-char-no-hang #:stream-peek-char
   #:stream-listen #:stream-read-line #:stream-clear-input #:stream-write-char #:stream-line-column
   #:stream-start-line-p #:stream-write-string #:stream-terpri #:stream-fresh-line
   #:stream-finish-output #:stream-force-output #:stream-clear-output #:stream-advance-to-column
   #:stream-read-byte #:stream-write-byte #:stream-read-sequence #:stream-write-sequence
   #:stream-file-position))

;; CLISP's name for the package, unless the program has taken it.
(unless (find-package '#:gray)
  (rename-package '#:sb-gray '#:sb-gray '(#:gray)))

(in-package #:sb-gray)

(defclass fundamental-stream (standard-object stream) ((is-open :initform t)))
(defclass fundamental-input-stream (fundamental-stream) ())
(defclass fundamental-output-stream (fundamental-stream) ())
(defclass fundamental-character-stream (fundamental-stream) ())
(defclass fundamental-binary-stream (fundamental-stream) ())
(defclass fundamental-binary-input-stream (fundamental-input-stream fundamental-binary-stream) ())
(defclass fundamental-binary-output-stream (fundamental-output-stream fundamental-binary-stream) ())

(defclass fundamental-character-input-stream (fundamental-input-stream fundamental-character-stream)
  ())

(defclass fundamental-character-output-stream
    (fundamental-output-stream fundamental-character-stream)
  ())

;;; The standard functions that a class may add methods to

(defmethod close ((stream fundamental-stream) &key abort)
  (declare (ignore abort))
  (setf (slot-value stream 'is-open) nil)
  t)

(defmethod open-stream-p ((stream fundamental-stream))
  (slot-value stream 'is-open))

(defmethod input-stream-p ((stream fundamental-stream))
  (typep stream 'fundamental-input-stream))

(defmethod output-stream-p ((stream fundamental-stream))
  (typep stream 'fundamental-output-stream))

(defmethod stream-element-type ((stream fundamental-stream))
  (if (typep stream 'fundamental-binary-stream) '(unsigned-byte 8) 'character))

;;; Input

(defgeneric stream-read-char (stream)
  (:documentation "The next character of STREAM, or :EOF."))

(defgeneric stream-unread-char (stream character)
  (:documentation "Put back CHARACTER, the last one that was read."))

(defgeneric stream-read-byte (stream)
  (:documentation "The next integer of STREAM, or :EOF."))

(defgeneric stream-read-char-no-hang (stream)
  (:documentation "Like STREAM-READ-CHAR, but NIL if it would have to wait.")
  (:method ((stream fundamental-stream)) (stream-read-char stream)))

(defun put-back (stream character)
  "Return CHARACTER, after unreading it unless it is NIL or :EOF."
  (when (characterp character)
    (stream-unread-char stream character))
  character)

(defgeneric stream-peek-char (stream)
  (:documentation "The next character of STREAM, which is left there, or :EOF.")
  (:method ((stream fundamental-stream)) (put-back stream (stream-read-char stream))))

(defgeneric stream-listen (stream)
  (:documentation "Whether STREAM has input that can be read without waiting.")
  (:method ((stream fundamental-stream))
    (characterp (put-back stream (stream-read-char-no-hang stream)))))

(defgeneric stream-read-line (stream)
  (:documentation "The next line of STREAM, and whether the input ended in place of a newline.")
  (:method ((stream fundamental-stream))
    (loop for character = (stream-read-char stream)
          until (member character '(:eof #\Newline))
          collect character into line
          finally (return (values (coerce line 'string) (eq character :eof))))))

(defgeneric stream-clear-input (stream)
  (:documentation "Discard the input that STREAM has buffered.")
  (:method ((stream fundamental-stream)) nil))

;;; Output

(defgeneric stream-write-char (stream character)
  (:documentation "Write CHARACTER to STREAM."))

(defgeneric stream-write-byte (stream integer)
  (:documentation "Write INTEGER to STREAM."))

(defgeneric stream-line-column (stream)
  (:documentation "How many characters are on the current line, or NIL if that is not known.")
  (:method ((stream fundamental-stream)) nil))

(defgeneric stream-start-line-p (stream)
  (:documentation "Whether STREAM is known to be at the start of a line.")
  (:method ((stream fundamental-stream)) (eql (stream-line-column stream) 0)))

(defgeneric stream-write-string (stream string &optional start end)
  (:documentation "Write the characters of STRING from START to END.")
  (:method ((stream fundamental-stream) string &optional (start 0) end)
    (loop for index from start below (or end (length string))
          do (stream-write-char stream (char string index)))
    string))

(defgeneric stream-terpri (stream)
  (:documentation "Write a newline.")
  (:method ((stream fundamental-stream))
    (stream-write-char stream #\Newline)
    nil))

(defgeneric stream-fresh-line (stream)
  (:documentation "Write a newline unless STREAM is at the start of a line, and say if it did.")
  (:method ((stream fundamental-stream))
    (unless (stream-start-line-p stream)
      (stream-terpri stream)
      t)))

(defgeneric stream-advance-to-column (stream column)
  (:documentation "Write spaces up to COLUMN. Return NIL if the current column is not known.")
  (:method ((stream fundamental-stream) column)
    (let ((current (stream-line-column stream)))
      (when current
        (loop repeat (- column current) do (stream-write-char stream #\Space))
        t))))

(defgeneric stream-finish-output (stream)
  (:documentation "Send on what STREAM has buffered, and wait until it has arrived.")
  (:method ((stream fundamental-stream)) nil))

(defgeneric stream-force-output (stream)
  (:documentation "Start to send on what STREAM has buffered.")
  (:method ((stream fundamental-stream)) nil))

(defgeneric stream-clear-output (stream)
  (:documentation "Discard the output that STREAM has buffered.")
  (:method ((stream fundamental-stream)) nil))

;;; Sequences and positions

(defun read-elements (stream sequence start end)
  "Fill SEQUENCE from START to END, an element at a time. Return the first index not filled."
  (let* ((is-text (or (stringp sequence) (subtypep (stream-element-type stream) 'character)))
         (elements (loop repeat (- end start)
                         for element = (if is-text (read-char stream nil) (read-byte stream nil))
                         while element
                         collect element)))
    (replace sequence elements :start1 start)
    (+ start (length elements))))

(defun write-elements (stream sequence start end)
  "Write SEQUENCE from START to END, as a string or an element at a time."
  (if (stringp sequence)
      (stream-write-string stream sequence start end)
      (map nil (lambda (element)
                 (if (characterp element) (write-char element stream) (write-byte element stream)))
           (subseq sequence start end)))
  sequence)

(defgeneric stream-read-sequence (stream sequence &optional start end)
  (:documentation "Do what READ-SEQUENCE does.")
  (:method ((stream fundamental-stream) sequence &optional (start 0) end)
    (read-elements stream sequence start (or end (length sequence)))))

(defgeneric stream-write-sequence (stream sequence &optional start end)
  (:documentation "Do what WRITE-SEQUENCE does.")
  (:method ((stream fundamental-stream) sequence &optional (start 0) end)
    (write-elements stream sequence start (or end (length sequence)))))

(defgeneric stream-file-position (stream &optional position)
  (:documentation "Do what FILE-POSITION does.")
  (:method ((stream fundamental-stream) &optional position)
    (declare (ignore position))
    nil))

;;; What the built-in functions ask, through %ASK-GRAY-STREAM

(defun element-or-nil (element type)
  "ELEMENT, which a method has read and must be of TYPE, or NIL for :EOF."
  (cond ((eq element :eof) nil)
        ((typep element type) element)
        (t (error 'type-error :datum element :expected-type `(or ,type (eql :eof))))))

(defun call-current (name &rest arguments)
  "Call the generic function that has taken the standard NAME, and not the built-in function."
  (apply (symbol-function name) arguments))

(macrolet ((answer (&rest clauses)
             `(setf ,@(loop for (operation parameters form) in clauses
                            collect `(rlisp.system::%info ,operation 'rlisp.system::gray-function)
                            collect `(lambda (stream ,@parameters) ,form)))))
  (answer (:read-char () (element-or-nil (stream-read-char stream) 'character))
          (:peek-char () (element-or-nil (stream-peek-char stream) 'character))
          (:read-byte () (element-or-nil (stream-read-byte stream) 'integer))
          (:read-char-no-hang () (stream-read-char-no-hang stream))
          (:unread-char (character) (stream-unread-char stream character))
          (:read-line () (multiple-value-bind (line is-last) (stream-read-line stream)
                           (cons (if (stringp line) line "") (or is-last (not (stringp line))))))
          (:listen () (stream-listen stream))
          (:clear-input () (stream-clear-input stream))
          (:write-char (character) (stream-write-char stream character))
          (:write-byte (integer) (stream-write-byte stream integer))
          (:write-string (text &optional start end)
                         (or (string= text "")
                             (stream-write-string stream text (or start 0) (or end (length text)))))
          (:column () (or (stream-line-column stream) (if (stream-start-line-p stream) 0 1)))
          (:terpri () (stream-terpri stream))
          (:fresh-line () (stream-fresh-line stream))
          (:finish-output () (stream-finish-output stream))
          (:force-output () (stream-force-output stream))
          (:clear-output () (stream-clear-output stream))
          (:read-sequence (sequence start end) (stream-read-sequence stream sequence start end))
          (:write-sequence (sequence start end) (stream-write-sequence stream sequence start end))
          (:file-position (position) (stream-file-position stream position))
          (:close (abort) (call-current 'close stream :abort abort))
          (:open-stream-p () (call-current 'open-stream-p stream))
          (:input-stream-p () (call-current 'input-stream-p stream))
          (:output-stream-p () (call-current 'output-stream-p stream))
          (:stream-element-type () (call-current 'stream-element-type stream))))

(setf (rlisp.system::%info :gray-stream 'rlisp.system::base-class) 'fundamental-stream)
