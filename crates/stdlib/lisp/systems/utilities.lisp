;;;; UIOP's functions for strings, lists, packages and the process.

(in-package #:uiop)

;;; Strings

(defparameter +cr+ (string #\Return))
(defparameter +lf+ (string #\Linefeed))
(defparameter +crlf+ (concatenate 'string +cr+ +lf+))

(defun emptyp (object)
  "Whether OBJECT is NIL or a vector with no elements."
  (and (typep object '(or null vector)) (zerop (length object))))

(defun first-char (string)
  "The first character of STRING, or NIL if it has none."
  (and (stringp string) (not (emptyp string)) (char string 0)))

(defun last-char (string)
  "The last character of STRING, or NIL if it has none."
  (and (first-char string) (char string (1- (length string)))))

(defun split-string (string &key max (separator '(#\Space #\Tab)))
  "The pieces of STRING between the characters of SEPARATOR. If there would be more than MAX,
the first holds what is left over."
  (unless (emptyp string)
    (loop with pieces = '()
          for count from 1
          for end = (length string) then cut
          for cut = (and (or (null max) (< count max))
                         (position-if (lambda (character) (find character separator))
                                      string :end end :from-end t))
          do (push (subseq string (if cut (1+ cut) 0) end) pieces)
          unless cut return pieces)))

(defun reduce/strcat (strings &key key (start 0) end)
  "STRINGS joined into one. Each may also be a character, or NIL for nothing."
  (with-output-to-string (out)
    (map nil (lambda (item) (princ (or (if key (funcall key item) item) "") out))
         (subseq strings start end))))

(defun strcat (&rest strings)
  "STRINGS joined into one. Each may also be a character, or NIL for nothing."
  (reduce/strcat strings))

(defun string-prefix-p (prefix string)
  "Whether STRING begins with PREFIX."
  (string= prefix string :end2 (min (length (string prefix)) (length (string string)))))

(defun string-suffix-p (string suffix)
  "Whether STRING ends with SUFFIX."
  (string= string suffix :start1 (max 0 (- (length (string string)) (length (string suffix))))))

(defun string-enclosed-p (prefix string suffix)
  "Whether STRING begins with PREFIX and ends with SUFFIX."
  (and (string-prefix-p prefix string) (string-suffix-p string suffix)))

(defun stripln (string)
  "STRING without its final line end, and that line end or NIL."
  (let ((ending (find string (list +crlf+ +lf+ +cr+) :test #'string-suffix-p)))
    (values (subseq string 0 (- (length string) (length ending))) ending)))

(defun parse-version (version &optional on-error)
  "The numbers in a VERSION such as \"1.2.3\". For anything else NIL, after a call of ON-ERROR."
  (let ((parts (and (stringp version) (split-string version :separator "."))))
    (cond ((and parts (notany #'emptyp parts) (every #'digit-char-p (remove #\. version)))
           (mapcar #'parse-integer parts))
          (on-error (call-function on-error "~s is not a version." version) nil))))

(defun unparse-version (numbers)
  "The version string that has these NUMBERS."
  (format nil "~{~d~^.~}" numbers))

(defun version< (older newer)
  "Whether the version OLDER comes before NEWER."
  (let* ((older (parse-version older))
         (newer (parse-version newer))
         (place (mismatch older newer)))
    (and place (< (or (nth place older) -1) (or (nth place newer) -1)))))

(defun version<= (older newer)
  "Whether the version OLDER is NEWER or comes before it."
  (not (version< newer older)))

;;; Lists and control

(defun ensure-list (object)
  "OBJECT if it is a list, and otherwise a list of it."
  (if (listp object) object (list object)))

(defun length=n-p (list n)
  "Whether LIST is a list of exactly N elements."
  (if (zerop n) (null list) (and (consp list) (length=n-p (rest list) (1- n)))))

(define-modify-macro appendf (&rest lists) append "Add LISTS to the end of the list in a place.")

(defun remove-plist-keys (keys plist)
  "A copy of PLIST without KEYS and their values."
  (loop for (key value) on plist by #'cddr
        unless (member key keys) append (list key value)))

(defun remove-plist-key (key plist)
  "A copy of PLIST without KEY and its value."
  (remove-plist-keys (list key) plist))

(defun ensure-function (designator &key (package :cl))
  "The function that DESIGNATOR names, or that it begins a call of. A constant gives a function
that returns it, and a string is read in PACKAGE."
  (etypecase designator
    (function designator)
    ((or boolean keyword character number pathname) (constantly designator))
    (hash-table (lambda (key) (gethash key designator)))
    (symbol (fdefinition designator))
    ((cons (eql lambda)) (coerce designator 'function))
    (cons (lambda (&rest more)
            (apply (ensure-function (first designator)) (append (rest designator) more))))
    (string (let ((*package* (find-package package)))
              (eval `(function ,(read-from-string designator)))))))

(defun call-function (designator &rest arguments)
  "Call what ENSURE-FUNCTION makes of DESIGNATOR."
  (apply (ensure-function designator) arguments))

(defun ensure-gethash (key table default)
  "The value of KEY in TABLE, and whether it was there. If not, calling DEFAULT supplies it."
  (multiple-value-bind (value found) (gethash key table)
    (values (if found value (setf (gethash key table) (call-function default))) found)))

(defun list-to-hash-set (list)
  "An EQUAL hash table in which each element of LIST has the value T."
  (let ((table (make-hash-table :test 'equal)))
    (dolist (element list table)
      (setf (gethash element table) t))))

(defmacro if-let (bindings then &optional else)
  "Make one or several BINDINGS, and evaluate THEN if all their values are true, or else ELSE."
  (let ((bindings (if (and bindings (symbolp (first bindings))) (list bindings) bindings)))
    `(let ,bindings
       (if (and ,@(mapcar #'first bindings)) ,then ,else))))

(defmacro nest (&rest forms)
  "Put each of FORMS at the end of the one before it."
  (if (rest forms) `(,@(first forms) (nest ,@(rest forms))) (first forms)))

(defmacro while-collecting ((&rest collectors) &body body)
  "Run BODY with a local function for each of COLLECTORS, and return a list of what each was given."
  (let ((lists (loop repeat (length collectors) collect (gensym))))
    `(let ,lists
       (flet ,(loop for name in collectors
                    for list in lists
                    collect `(,name (item) (push item ,list) (values)))
         ,@body)
       (values ,@(loop for list in lists collect `(reverse ,list))))))

;;; Packages

(defun find-package* (designator &optional (error t))
  "The package that DESIGNATOR names. If there is none, signal an ERROR or return NIL."
  (if error (rlisp.system::%package designator) (find-package designator)))

(defun find-symbol* (name package &optional (error t))
  "Like FIND-SYMBOL, but NAME may be a symbol. If there is none, signal an ERROR or return NIL."
  (multiple-value-bind (symbol status)
      (if-let (package (find-package* package error)) (find-symbol (string name) package))
    (when (and error (not status))
      (error "There is no symbol ~a in the package ~a." name package))
    (values symbol status)))

(defun intern* (name package &optional (error t))
  "Like INTERN, but NAME may be a symbol."
  (intern (string name) (find-package* package error)))

(defun symbol-call (package name &rest arguments)
  "Call the function NAME of a PACKAGE that need not exist when this call is read."
  (apply (find-symbol* name package) arguments))

(defun clause-arguments (keys clauses)
  "The arguments of all the CLAUSES that begin with one of KEYS."
  (loop for (key . arguments) in clauses when (member key keys) append arguments))

(defun exported-names (package)
  "The names of the symbols that PACKAGE exports."
  (loop for symbol being the external-symbols of (find-package* package)
        collect (symbol-name symbol)))

(defun standard-clauses (clauses)
  "The options of DEFPACKAGE that mean what the CLAUSES of DEFINE-PACKAGE do."
  (let* ((mixed (clause-arguments '(:mix :mix-reexport) clauses))
         (used (append (clause-arguments '(:use :use-reexport) clauses) mixed))
         (taken (append (clause-arguments '(:shadow) clauses)
                        (loop for (key nil . names) in clauses
                              when (member key '(:import-from :shadowing-import-from))
                                append names))))
    `((:use ,@(if (or used (assoc :use clauses)) used '(#:common-lisp)))
      ,@(loop for package in mixed
              for names = (set-difference (exported-names package) taken :test #'string=)
              do (appendf taken names)
              collect `(:shadowing-import-from ,package ,@names))
      (:export ,@(mapcan #'exported-names
                         (clause-arguments '(:reexport :use-reexport :mix-reexport) clauses)))
      ,@(remove '(:use :mix :reexport :use-reexport :mix-reexport :recycle :unintern) clauses
                :test (lambda (keys clause) (member (first clause) keys))))))

(defmacro define-package (name &rest clauses)
  "DEFPACKAGE with more clauses. :MIX uses packages, and the first wins a clash of names.
:REEXPORT exports what other packages do, and :USE-REEXPORT and :MIX-REEXPORT do both."
  `(eval-when (:compile-toplevel :load-toplevel :execute)
     (eval (list* 'defpackage ',name (standard-clauses ',clauses)))))

;;; The process

(defun featurep (expression &optional (features *features*))
  "Whether the feature EXPRESSION, of keywords with :AND, :OR and :NOT, holds."
  (flet ((holds (part) (featurep part features)))
    (if (atom expression)
        (and (member expression features) t)
        (ecase (first expression)
          (:and (every #'holds (rest expression)))
          (:or (some #'holds (rest expression)))
          (:not (not (holds (second expression))))))))

(defun os-unix-p ()
  "Whether this is Linux, macOS or their like."
  (featurep :unix))

(defun os-windows-p ()
  "Whether this is Windows."
  (string= (software-type) "windows"))

(defun os-macosx-p ()
  "Whether this is macOS."
  (string= (software-type) "macos"))

(defun implementation-type ()
  "The keyword for this Lisp."
  :rlisp)

(defun getenv (name)
  "The value of the environment variable NAME, or NIL."
  (ext:getenv name))

(defun getenvp (name)
  "The value of the environment variable NAME, or NIL if it is missing or empty."
  (let ((value (getenv name)))
    (and (not (emptyp value)) value)))

(defun command-line-arguments ()
  "The program's own arguments, as a list of strings."
  (rlisp:command-line-arguments))

(defvar *command-line-arguments* (command-line-arguments))

(defun raw-command-line-arguments ()
  "The command's name, and then the program's arguments."
  ext:*posix-argv*)

(defun argv0 ()
  "NIL: the program is not an executable of its own."
  nil)

(defvar *stdin* *standard-input*)
(defvar *stdout* *standard-output*)
(defvar *stderr* *error-output*)

(defun finish-outputs (&rest streams)
  "Send on what has been written to STREAMS and to the standard ones."
  (mapc #'finish-output (list* *standard-output* *error-output* (remove-if-not #'streamp streams)))
  (values))

(defun format! (stream control &rest arguments)
  "FORMAT, and send the text on at once."
  (apply #'format stream control arguments)
  (finish-outputs stream))

(defun safe-format! (stream control &rest arguments)
  "FORMAT!, with any error ignored."
  (ignore-errors (apply #'format! stream control arguments)))

(defun println (object &optional (stream *standard-output*))
  "PRINC OBJECT, and end the line."
  (format! stream "~a~%" object))

(defun writeln (object &rest keys &key (stream *standard-output*) &allow-other-keys)
  "WRITE OBJECT, and end the line."
  (apply #'write object keys)
  (format! stream "~%"))

(defun quit (&optional (code 0) (finish-output t))
  "End the program with the exit status CODE."
  (when finish-output (finish-outputs))
  (ext:exit :code code))

(defun die (code control &rest arguments)
  "Print a message on the error stream, and end the program with the exit status CODE."
  (format! *stderr* "~&~?~&" control arguments)
  (quit code))

(defun run-program (command &key &allow-other-keys)
  "Signal an error. The name is here so that a file which only mentions it can be read."
  (error "rlisp cannot start other programs, such as ~s." command))

(setf (fdefinition 'launch-program) #'run-program)
