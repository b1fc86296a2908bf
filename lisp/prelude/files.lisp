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

(defun %load-stream (stream verbose print)
  "Evaluate each form of STREAM. With PRINT, show the values of each."
  (let* ((*package* *package*)
         (*readtable* *readtable*)
         (*load-pathname* (and (typep stream 'file-stream) (pathname stream)))
         (*load-truename* (and *load-pathname* (truename stream))))
    (when verbose
      (format t "~&; loading ~a~%" (or *load-pathname* stream)))
    (do ((form (read stream nil stream) (read stream nil stream)))
        ((eq form stream) t)
      (let ((results (multiple-value-list (%eval-top-level form))))
        (when print
          (format t "~&; ~{~s~^, ~}~%" results))))))

(defun %load-printing (pathname verbose)
  "Load the file PATHNAME, and show the values of each form."
  (with-open-file (stream pathname)
    (%load-stream stream verbose t)))

(defun compile-file-pathname (input-file &key output-file &allow-other-keys)
  "The name of INPUT-FILE's compiled file. Given that name, LOAD loads the source beside it."
  (let ((usual (make-pathname :type "fasl" :defaults (merge-pathnames input-file))))
    (if output-file (merge-pathnames output-file usual) usual)))

(defun compile-file (input-file &key output-file verbose print external-format)
  "Return a pathname for LOAD. rlisp compiles each form as it loads it, so this is the source's own.
Only if an OUTPUT-FILE is named is anything written: a copy of the source."
  (declare (ignore verbose print external-format))
  (let* ((source (%find-source input-file))
         (target (and output-file (compile-file-pathname source :output-file output-file))))
    (when target
      (with-open-file (in source)
        (with-open-file (out target :direction :output :if-exists :supersede)
          (do ((line (read-line in nil) (read-line in nil)))
              ((null line))
            (write-line line out)))))
    (values (truename (or target source)) nil nil)))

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
