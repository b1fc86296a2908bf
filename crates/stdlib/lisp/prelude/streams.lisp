;;;; Streams: the macros that open and close them, and the functions that programs seldom loop on.

(defmacro with-open-stream ((var stream) &body body)
  "Run BODY with VAR bound to STREAM, and close the stream afterwards.
If BODY does not finish normally, the stream is closed with :abort."
  (with-gensyms (opened aborted)
    (multiple-value-bind (forms declarations) (parse-body body)
      `(let* ((,opened ,stream) (,var ,opened) (,aborted t))
         (declare (ignorable ,var))
         ,@declarations
         (unwind-protect (multiple-value-prog1 (progn ,@forms) (setq ,aborted nil))
           (when ,opened (close ,opened :abort ,aborted)))))))

(defmacro with-open-file ((stream filespec &rest options) &body body)
  "Run BODY with STREAM open on the file FILESPEC, and close it afterwards.
OPTIONS are those of OPEN, such as :direction :output :if-exists :supersede."
  `(with-open-stream (,stream (open ,filespec ,@options)) ,@body))

(defmacro with-input-from-string ((var string &key index (start 0) end) &body body)
  "Run BODY with VAR reading from STRING. The place INDEX gets the position that was reached."
  (if index
      (with-gensyms (text from)
        (multiple-value-bind (forms declarations) (parse-body body)
          `(let ((,text ,string) (,from ,start))
             (with-open-stream (,var (make-string-input-stream ,text ,from ,end))
               ,@declarations
               (multiple-value-prog1 (progn ,@forms)
                 (setf ,index (+ ,from (file-position ,var))))))))
      `(with-open-stream (,var (make-string-input-stream ,string ,start ,end)) ,@body)))

(defmacro with-output-to-string ((var &optional string &key element-type) &body body)
  "Run BODY with VAR bound to an output stream, and return what was written to it.
Given a STRING with a fill pointer, add the output to that and return what BODY does."
  (with-gensyms (stream)
    (if string
        `(let ((,var (prog1 (%make-string-extension-stream ,string) ,element-type)))
           (declare (ignorable ,var))
           ,@body)
        `(let ((,stream (make-string-output-stream :element-type ,element-type)))
           (let ((,var ,stream))
             (declare (ignorable ,var))
             ,@body)
           (get-output-stream-string ,stream)))))

;;; Whole sequences

(defun read-sequence (sequence stream &key (start 0) end)
  "Fill SEQUENCE from STREAM. Return the index of the first element that was not filled."
  (when (%gray-stream-p stream)
    (return-from read-sequence (%ask-gray-stream :read-sequence stream sequence start end)))
  (let ((end (%checked-end (length sequence) start end))
        (is-text (eq (stream-element-type stream) 'character)))
    (cond ((and is-text (stringp sequence)) (%read-string sequence stream start end))
          ((%read-packed sequence stream start end))
          (t (do ((index start (1+ index))
                  (cell (and (listp sequence) (nthcdr start sequence)) (cdr cell)))
                 ((= index end) end)
               (let ((element (if is-text (read-char stream nil) (read-byte stream nil))))
                 (cond ((null element) (return index))
                       (cell (setf (car cell) element))
                       (t (setf (aref sequence index) element)))))))))

(defun write-sequence (sequence stream &key (start 0) end)
  "Write the characters or integers of SEQUENCE to STREAM."
  (if (%gray-stream-p stream)
      (%ask-gray-stream :write-sequence stream sequence start end)
      (let ((end (%checked-end (length sequence) start end)))
        (cond ((stringp sequence) (write-string sequence stream :start start :end end))
              ((%write-packed sequence stream start end))
              (t (do ((index start (1+ index))
                      (cell (and (listp sequence) (nthcdr start sequence)) (cdr cell)))
                     ((= index end))
                   (let ((element (if cell (car cell) (aref sequence index))))
                     (if (characterp element)
                         (write-char element stream)
                         (write-byte element stream))))))))
  sequence)

;;; Questions

(defun ask-until-answered (yes no control arguments)
  "Ask on *QUERY-IO* until the answer is in the list YES or the list NO, and say which."
  (do () (nil)
    (fresh-line *query-io*)
    (when control
      (format *query-io* "~? " control arguments))
    (format *query-io* "(~a or ~a) " (first yes) (first no))
    ;; An earlier READ may have left the end of its line.
    (peek-char t *query-io*)
    (let ((answer (string-trim '(#\Space #\Tab) (read-line *query-io*))))
      (cond ((member answer yes :test #'string-equal) (return t))
            ((member answer no :test #'string-equal) (return nil))
            (t (format *query-io* "~&Please type ~s for yes or ~s for no.~%"
                       (first yes) (first no)))))))

(defun y-or-n-p (&optional control &rest arguments)
  "Ask a question, made by FORMAT, that is answered with y or n. True for y."
  (ask-until-answered '("y" "yes") '("n" "no") control arguments))

(defun yes-or-no-p (&optional control &rest arguments)
  "Ask a question, made by FORMAT, that is answered with yes or no in full. True for yes."
  (ask-until-answered '("yes") '("no") control arguments))

;;; The parts of composite streams

(defun broadcast-stream-streams (stream)
  "The streams that a broadcast stream writes to."
  (%stream-parts stream 'broadcast-stream))

(defun concatenated-stream-streams (stream)
  "The streams that a concatenated stream has yet to finish."
  (%stream-parts stream 'concatenated-stream))

(defun two-way-stream-input-stream (stream)
  "The stream that a two-way stream reads from."
  (first (%stream-parts stream 'two-way-stream)))

(defun two-way-stream-output-stream (stream)
  "The stream that a two-way stream writes to."
  (second (%stream-parts stream 'two-way-stream)))

(defun echo-stream-input-stream (stream)
  "The stream that an echo stream reads from."
  (first (%stream-parts stream 'echo-stream)))

(defun echo-stream-output-stream (stream)
  "The stream that an echo stream writes to."
  (second (%stream-parts stream 'echo-stream)))

(defun synonym-stream-symbol (stream)
  "The variable whose value a synonym stream stands for."
  (first (%stream-parts stream 'synonym-stream)))
