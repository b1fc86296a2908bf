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

(defun compile-file-pathname (input-file &key output-file &allow-other-keys)
  "The name of INPUT-FILE's compiled file. If there is none, LOAD loads the source beside it."
  (let ((usual (make-pathname :type "fasl" :defaults (merge-pathnames input-file))))
    (if output-file (merge-pathnames output-file usual) usual)))

(defun compile-file (input-file &key output-file verbose print external-format &allow-other-keys)
  "Evaluate what INPUT-FILE has for the compiler, such as its macros, and write a file for LOAD.
rlisp compiles each form as it loads it, so that file holds the source."
  (declare (ignore verbose print external-format))
  (let* ((source (truename (%find-source input-file)))
         (target (compile-file-pathname source :output-file output-file))
         (is-broken (run-for-compiler source)))
    (block writing
      ;; Where nothing can be written, the usual name still leads LOAD to the source.
      (handler-bind ((file-error (lambda (condition)
                                   (declare (ignore condition))
                                   (unless output-file (return-from writing)))))
        (write-compiled-file source target)))
    (values (or (probe-file target) target) is-broken is-broken)))

(defun run-for-compiler (source)
  "Evaluate what SOURCE has for the compiler. True if the file ends in the middle of a form."
  (handler-case (%run-for-compiler source)
    ;; The form may need the ones before it to have run. If it is wrong, LOAD says so.
    (error () nil)))

(defun write-compiled-file (source target)
  "Write the compiled file TARGET for the file SOURCE."
  (with-open-file (out target :direction :output :if-exists :supersede)
    (format out "~a~a~%~a" (%compiled-file-heading) (namestring source) (%source-text source))))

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
