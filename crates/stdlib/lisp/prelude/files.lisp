;;;; Files, pathnames and loading: the parts that are seldom needed.

(defun %file-element-bytes (type)
  "The bytes that an element of TYPE takes in a file, negated if it is signed; NIL for text."
  (cond ((or (eq type :default) (subtypep type 'character)) nil)
        ((eq type 'unsigned-byte) 1)
        ((eq type 'signed-byte) -1)
        (t (dolist (bytes '(1 2 4 8 16 32) (error "A file cannot have elements of type ~s." type))
             (cond ((subtypep type `(unsigned-byte ,(* 8 bytes))) (return bytes))
                   ((subtypep type `(signed-byte ,(* 8 bytes))) (return (- bytes))))))))

(defun parse-namestring (thing &optional host defaults &key (start 0) end junk-allowed)
  "The pathname that THING stands for, and the index at which parsing stopped."
  (declare (ignore host defaults junk-allowed))
  (if (stringp thing)
      (values (pathname (subseq thing start end)) (or end (length thing)))
      (values (pathname thing) start)))

(defun translate-logical-pathname (pathname &key)
  "The pathname that PATHNAME stands for: rlisp has no logical pathnames to translate."
  (pathname pathname))

(defun translate-pathname (source from-wildcard to-wildcard &key)
  "TO-WILDCARD, with its :wild and missing parts taken from SOURCE, which fits FROM-WILDCARD."
  (unless (pathname-match-p source from-wildcard)
    (error "~s does not fit the pattern ~s." source from-wildcard))
  (flet ((part (reader)
           (let ((wanted (funcall reader to-wildcard)))
             (if (member wanted '(nil :wild)) (funcall reader source) wanted)))
         (wildcard-position (pattern)
           (position-if #'keywordp (pathname-directory pattern) :start 1)))
    (make-pathname
     :name (part #'pathname-name)
     :type (part #'pathname-type)
     :directory (if (wild-pathname-p to-wildcard :directory)
                    (append (subseq (pathname-directory to-wildcard)
                                    0 (wildcard-position to-wildcard))
                            (and (wild-pathname-p from-wildcard :directory)
                                 (subseq (pathname-directory source)
                                         (wildcard-position from-wildcard))))
                    (part #'pathname-directory)))))

;;; Loading

(defun %load-stream (stream verbose print
                     &optional (pathname (and (typep stream 'file-stream) (pathname stream))))
  "Evaluate each form of STREAM. With PRINT, show the values of each."
  (let* ((*package* *package*)
         (*readtable* *readtable*)
         (*load-pathname* pathname)
         (*load-truename* (and pathname (truename pathname))))
    (when verbose
      (format t "~&; loading ~a~%" (or *load-pathname* stream)))
    (do ((form (read stream nil stream) (read stream nil stream)))
        ((eq form stream) t)
      (let ((results (multiple-value-list (%eval-top-level form))))
        (when print
          (format t "~&; ~{~s~^, ~}~%" results))))))

(defun %load-printing (pathname verbose external-format)
  "Load the file PATHNAME, and show the values of each form."
  (with-input-from-string (stream (%source-text pathname external-format))
    (%load-stream stream verbose t pathname)))

(defmacro with-compilation-unit ((&rest options) &body body)
  "Run BODY. rlisp has no warnings that it would put off until the end."
  (declare (ignore options))
  `(progn ,@body))

;;; Names from other implementations

(defun ext:default-directory ()
  "The folder in which files are looked for."
  *default-pathname-defaults*)

(defun ext:probe-directory (pathspec)
  "Whether PATHSPEC names a folder that exists."
  (let ((found (probe-file pathspec)))
    (and found (null (pathname-name found)))))

(defun ext:native-namestring (pathname)
  "PATHNAME as a string."
  (namestring pathname))
