;;;; UIOP's functions for pathnames and files.

(in-package #:uiop)

;;; Pathnames

(defparameter *nil-pathname* (make-pathname))
(defparameter *unspecific-pathname-type* :unspecific)
(defparameter *wild* :wild)
(defparameter *wild-file* (make-pathname :name :wild :type :wild))
(defparameter *wild-file-for-directory* *wild-file*)
(defparameter *wild-directory* (make-pathname :directory '(:relative :wild)))
(defparameter *wild-inferiors* (make-pathname :directory '(:relative :wild-inferiors)))
(defparameter *wild-path* (merge-pathnames *wild-file* *wild-inferiors*))

(defun absolute-pathname-p (pathspec)
  "PATHSPEC as a pathname if it starts at the root, and otherwise NIL."
  (and pathspec (eq (first (pathname-directory pathspec)) :absolute) (pathname pathspec)))

(defun relative-pathname-p (pathspec)
  "PATHSPEC as a pathname unless it starts at the root."
  (and pathspec (not (absolute-pathname-p pathspec)) (pathname pathspec)))

(defun directory-pathname-p (pathspec)
  "Whether PATHSPEC has the form of a folder's name."
  (and pathspec (emptyp (file-namestring pathspec))))

(defun file-pathname-p (pathspec)
  "PATHSPEC as a pathname if it has the form of a file's name, and otherwise NIL."
  (and pathspec (not (directory-pathname-p pathspec)) (pathname pathspec)))

(defun pathname-equal (one other)
  "Whether two pathnames, or strings, or NILs, spell the same name."
  (equal (native-namestring one) (native-namestring other)))

(defun ensure-directory-pathname (pathspec)
  "PATHSPEC as the name of a folder, whether or not it ends in a slash."
  (pathname (if (file-pathname-p pathspec) (strcat (namestring pathspec) "/") pathspec)))

(defun pathname-directory-pathname (pathspec)
  "The folder that PATHSPEC names, or that its file is in."
  (and pathspec (make-pathname :name nil :type nil :version nil :defaults pathspec)))

(defun pathname-parent-directory-pathname (pathspec)
  "The folder above that of PATHSPEC."
  (when pathspec
    (destructuring-bind (&optional (start :relative) &rest folders) (pathname-directory pathspec)
      (make-pathname :directory (if (or (stringp (first (last folders))) (eq start :absolute))
                                    `(,start ,@(butlast folders))
                                    `(,start ,@folders :back))
                     :defaults (pathname-directory-pathname pathspec)))))

(defun merge-pathnames* (pathspec &optional (defaults *default-pathname-defaults*))
  "MERGE-PATHNAMES, where either argument may be NIL."
  (if (and pathspec defaults) (merge-pathnames pathspec defaults) (or pathspec defaults)))

(defun parse-unix-namestring (name &key type ensure-directory &allow-other-keys)
  "The pathname for NAME, which has slashes between its parts. TYPE is an extension to add, or
:DIRECTORY. A symbol stands for its name in lower case, and a pathname for itself."
  (if (typep name '(or null pathname))
      name
      (let* ((text (if (symbolp name) (string-downcase name) name))
             (path (format nil "~{~a~^/~}"
                           (remove "." (split-string text :separator "/") :test #'string=))))
        (cond ((or ensure-directory (eq type :directory)) (ensure-directory-pathname path))
              ((stringp type) (pathname (strcat path "." type)))
              (t (pathname path))))))

(defun subpathname (pathspec subpath &key type)
  "The pathname of SUBPATH in the folder of PATHSPEC. TYPE is as for PARSE-UNIX-NAMESTRING."
  (merge-pathnames* (parse-unix-namestring subpath :type type)
                    (pathname-directory-pathname pathspec)))

(defun native-namestring (pathspec)
  "PATHSPEC as a string, or NIL for NIL."
  (and pathspec (namestring pathspec)))

(setf (fdefinition 'unix-namestring) #'native-namestring)

(defun parse-native-namestring (string &key ensure-directory &allow-other-keys)
  "STRING as a pathname, or NIL for NIL."
  (and string (if ensure-directory (ensure-directory-pathname string) (pathname string))))

(defun ensure-absolute-pathname (pathspec &optional (defaults (getcwd)))
  "PATHSPEC, taken to be in the folder of DEFAULTS unless it starts at the root."
  (and pathspec (subpathname (if (stringp defaults) defaults (call-function defaults))
                             (pathname pathspec))))

(defun getcwd ()
  "The folder in which files are looked for."
  (truename (pathname-directory-pathname *default-pathname-defaults*)))

(defun chdir (folder)
  "Look for files in FOLDER from now on."
  (setf *default-pathname-defaults* (truename (ensure-directory-pathname folder))))

(defmacro with-current-directory ((&optional folder) &body body)
  "Run BODY with files looked for in FOLDER."
  `(let ((*default-pathname-defaults* *default-pathname-defaults*))
     (chdir (or ,folder (getcwd)))
     ,@body))

(defvar *temporary-directory*
  (ensure-directory-pathname (or (getenvp "TMPDIR") (getenvp "TEMP") "/tmp/")))

(defun temporary-directory ()
  "The folder for temporary files."
  (or *temporary-directory* #p"/tmp/"))

;;; What exists

(defun truename* (pathspec)
  "The truename of PATHSPEC, or NIL if it is missing or may not be read."
  (and pathspec (handler-case (probe-file pathspec) (file-error () nil))))

(defun probe-file* (pathspec &key truename)
  "The full name of PATHSPEC if it exists. With TRUENAME, links are followed."
  (if-let (found (truename* pathspec))
          (if truename found (merge-pathnames pathspec))))

(defun file-exists-p (pathspec)
  "The truename of PATHSPEC if it is a file."
  (file-pathname-p (truename* pathspec)))

(defun directory-exists-p (pathspec)
  "The truename of PATHSPEC if it is a folder."
  (let ((found (truename* pathspec)))
    (and (directory-pathname-p found) found)))

(defun directory-files (folder &optional (pattern *wild-file*))
  "The files in FOLDER whose names fit PATTERN."
  (remove-if #'directory-pathname-p
             (directory (merge-pathnames pattern (ensure-directory-pathname folder)))))

(defun subdirectories (folder)
  "The folders in FOLDER."
  (directory (merge-pathnames "*/" (ensure-directory-pathname folder))))

(defun collect-sub*directories (folder collectp recursep collector)
  "Call COLLECTOR on FOLDER if COLLECTP accepts it, and do the same in each of its folders that
RECURSEP accepts."
  (when (call-function collectp folder)
    (call-function collector folder)
    (dolist (inner (subdirectories folder))
      (when (call-function recursep inner)
        (collect-sub*directories inner collectp recursep collector)))))

(defun ensure-pathname (pathspec &key defaults type want-pathname want-file want-directory
                                      want-relative want-absolute want-non-wild want-existing
                                      ensure-directory ensure-absolute ensure-directories-exist
                                      truename (on-error 'error) &allow-other-keys)
  "PATHSPEC as a pathname, changed as the ENSURE- options say. If it is not as a WANT- option says,
call ON-ERROR as ERROR would be called, or return NIL if that is NIL."
  (let ((path (parse-unix-namestring pathspec :type type)))
    (flet ((want (is-wanted test what)
             (when (and is-wanted (not (funcall test path)))
               (return-from ensure-pathname
                 (call-function on-error "The pathname ~s should be ~a." pathspec what)))))
      (want want-pathname #'identity "given")
      (when path
        (want want-relative #'relative-pathname-p "relative")
        (want want-absolute #'absolute-pathname-p "absolute")
        (want want-file #'file-pathname-p "that of a file")
        (want want-directory #'directory-pathname-p "that of a folder")
        (want want-non-wild (complement #'wild-pathname-p) "without wildcards")
        (when ensure-directory (setf path (ensure-directory-pathname path)))
        (when ensure-absolute (setf path (ensure-absolute-pathname path (or defaults (getcwd)))))
        (when ensure-directories-exist (ensure-directories-exist path))
        (want (or want-existing truename) #'truename* "that of something that exists")
        (if truename (truename path) path)))))

;;; Reading

(defmacro with-input-file ((stream pathspec &rest options) &body body)
  "Run BODY with STREAM reading the file PATHSPEC."
  `(with-open-file (,stream ,pathspec ,@options) ,@body))

(defmacro with-safe-io-syntax ((&key (package :cl)) &body body)
  "Run BODY with the standard syntax, in PACKAGE, and with #. refused."
  `(with-standard-io-syntax
     (let ((*package* (find-package ,package)) (*read-eval* nil) (*print-readably* nil))
       ,@body)))

(defun copy-stream-to-stream (in out &key (element-type 'character) &allow-other-keys)
  "Write the rest of the stream IN to OUT."
  (loop with buffer = (make-array 4096 :element-type element-type)
        for end = (read-sequence buffer in)
        while (plusp end)
        do (write-sequence buffer out :end end)))

(defun slurp-stream-string (stream &key stripped)
  "The rest of STREAM as a string, if STRIPPED without its last line end."
  (let ((text (with-output-to-string (out) (copy-stream-to-stream stream out))))
    (if stripped (stripln text) text)))

(defun slurp (reader stream count)
  "A list of what READER gets from STREAM, up to its end or to COUNT items."
  (loop for index from 0
        for item = (if (eql index count) stream (funcall reader stream nil stream))
        until (eq item stream)
        collect item))

(defun slurp-stream-lines (stream &key count)
  "The remaining lines of STREAM, or the next COUNT."
  (slurp #'read-line stream count))

(defun slurp-stream-forms (stream &key count)
  "The remaining forms of STREAM, or the next COUNT."
  (slurp #'read stream count))

(defun slurp-file (function pathspec options &rest arguments)
  "Call FUNCTION with a stream on PATHSPEC, opened with OPTIONS, and with ARGUMENTS."
  (with-open-stream (in (apply #'open pathspec (remove-plist-keys '(:count :at :package) options)))
    (and in (apply function in arguments))))

(defun read-file-string (pathspec &rest options)
  "The text of a file. OPTIONS are for OPEN."
  (slurp-file #'slurp-stream-string pathspec options))

(defun read-file-lines (pathspec &rest options &key count &allow-other-keys)
  "The lines of a file, or the first COUNT."
  (slurp-file #'slurp-stream-lines pathspec options :count count))

(defun read-file-forms (pathspec &rest options &key count &allow-other-keys)
  "The forms in a file, or the first COUNT."
  (slurp-file #'slurp-stream-forms pathspec options :count count))

(defun item-at (reader pathspec at options)
  "The item of a file that READER finds AT an index, or at a list of indices and keys into it."
  (let ((path (ensure-list at)))
    (reduce (lambda (item step)
              (etypecase step
                (integer (elt item step))
                (keyword (getf item step))
                ((or symbol function) (funcall step item))))
            path
            :initial-value (apply reader pathspec
                                  :count (and (integerp (first path)) (1+ (first path))) options))))

(defun read-file-line (pathspec &rest options &key (at 0) &allow-other-keys)
  "The line of a file AT an index."
  (item-at #'read-file-lines pathspec at options))

(defun read-file-form (pathspec &rest options &key (at 0) &allow-other-keys)
  "The form of a file AT an index, or the part of one at a list of indices."
  (item-at #'read-file-forms pathspec at options))

(defun safe-read-file-form (pathspec &rest options &key (package :cl) &allow-other-keys)
  "READ-FILE-FORM inside WITH-SAFE-IO-SYNTAX."
  (with-safe-io-syntax (:package package)
    (apply #'read-file-form pathspec options)))

(defun safe-read-from-string (string &key (package :cl) (eof-error-p t) eof-value (start 0) end)
  "READ-FROM-STRING inside WITH-SAFE-IO-SYNTAX."
  (with-safe-io-syntax (:package package)
    (read-from-string string eof-error-p eof-value :start start :end end)))

;;; Writing

(defmacro with-output-file ((stream pathspec &rest options) &body body)
  "Run BODY with STREAM writing the file PATHSPEC."
  `(with-open-file (,stream ,pathspec :direction :output ,@options :if-does-not-exist :create)
     ,@body))

(defun ensure-all-directories-exist (pathspecs)
  "Make the folders that PATHSPECS lead through."
  (dolist (pathspec (remove nil pathspecs))
    (ensure-directories-exist pathspec)))

(defun delete-file-if-exists (pathspec)
  "Delete the file PATHSPEC, if there is one."
  (and pathspec (probe-file pathspec) (delete-file pathspec)))

(defun rename-file-overwriting-target (source target)
  "Give the file SOURCE the name TARGET, even if a file has it."
  (rename-file source (merge-pathnames target)))

(defun concatenate-files (inputs output)
  "Write the bytes of the files INPUTS to the file OUTPUT."
  (let ((byte '(unsigned-byte 8)))
    (with-output-file (out output :element-type byte :if-exists :supersede)
      (dolist (input inputs)
        (with-input-file (in input :element-type byte)
          (copy-stream-to-stream in out :element-type byte))))))

(defun copy-file (input output)
  "Make the file OUTPUT a copy of INPUT."
  (concatenate-files (list input) output))

(defun open-temporary-file (&key directory (prefix "tmp") suffix (type "tmp") (direction :io)
                                 (element-type 'character) (external-format :default))
  "A stream on a file that did not exist before."
  (loop with state = (make-random-state t)
        for name = (format nil "~a~36r~@[~a~]" prefix (random (expt 36 8) state) suffix)
        thereis (open (subpathname (ensure-directory-pathname
                                    (or directory (temporary-directory)))
                                   name :type type)
                      :direction direction :element-type element-type
                      :external-format external-format :if-exists nil
                      :if-does-not-exist :create)))

(defmacro with-temporary-file ((&rest options &key stream (pathname (gensym)) keep
                                &allow-other-keys)
                               &body body)
  "Run BODY with STREAM open on a new file called PATHNAME, and delete that unless KEEP is true.
The stream is closed where BODY has :CLOSE-STREAM."
  (let* ((variable (or stream (gensym)))
         (after (if stream (member :close-stream body) body)))
    `(let* ((,variable (open-temporary-file
                        ,@(remove-plist-keys '(:stream :pathname :keep) options)))
            (,pathname (pathname ,variable)))
       (unwind-protect (progn ,@(ldiff body after) ,@(and after `((close ,variable))) ,@after)
         (close ,variable)
         (unless ,keep (delete-file-if-exists ,pathname))))))
