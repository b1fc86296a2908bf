;;;; Tools for looking at a program: TRACE, DESCRIBE, APROPOS and their kin.

(defvar *traced* '() "A list (name function tracer) for each function that is being traced.")
(defvar *trace-depth* 0 "How many traced calls are under way; NIL while one is being reported.")

(defun report-call (depth control &rest arguments)
  "Write one line of a trace."
  (let ((*trace-depth* nil))
    (format *trace-output* "~&~va~d: ~?~%" (* 2 (1+ (mod depth 32))) "" depth control arguments)))

(defun make-tracer (name function)
  "A function that calls FUNCTION, and reports its arguments and values under NAME."
  (lambda (&rest arguments)
    (let ((depth *trace-depth*))
      (cond ((null depth) (apply function arguments))
            (t (report-call depth "~s" (cons name arguments))
               (let ((results (let ((*trace-depth* (1+ depth)))
                                (multiple-value-list (apply function arguments)))))
                 (report-call depth "~s returned~{ ~s~}" name results)
                 (values-list results)))))))

(defun start-tracing (name)
  "Wrap the function NAME in a tracer. DEFUN does this again for a symbol that is marked TRACED."
  (let ((tracer (make-tracer name (fdefinition name))))
    (setq *traced* (cons (list name (fdefinition name) tracer)
                         (remove name *traced* :key #'first :test #'equal)))
    (when (symbolp name)
      (setf (%info name 'traced) t))
    (setf (fdefinition name) tracer)))

(defun stop-tracing (name function tracer)
  "Give NAME its FUNCTION back, unless something other than DEFUN has replaced its TRACER."
  (setq *traced* (remove name *traced* :key #'first))
  (when (symbolp name)
    (setf (%info name 'traced) nil))
  (when (and (fboundp name) (eq (fdefinition name) tracer))
    (setf (fdefinition name) function)))

(defun traced-among (names)
  "The entries of *TRACED* for NAMES, or all of them if there are no names."
  (remove-if-not (lambda (entry) (or (null names) (member (first entry) names :test #'equal)))
                 (reverse *traced*)))

(defun untrace-functions (names)
  "Stop tracing the functions NAMES, or all of them if there are none."
  (dolist (entry (traced-among names) t)
    (apply #'stop-tracing entry)))

(defun trace-functions (names)
  "Start to trace the functions NAMES, and return the names of those that are traced now."
  (dolist (name names (mapcar #'first (traced-among names)))
    (untrace-functions (list name))
    (if (or (not (fboundp name))
            (and (symbolp name) (or (macro-function name) (special-operator-p name))))
        (warn "~s is not a function, so it cannot be traced." name)
        (start-tracing name))))

(defmacro trace (&rest names)
  "Report each call of the functions NAMES, and its values, on *TRACE-OUTPUT*.
With no names, list the functions that are being traced."
  `(trace-functions ',names))

(defmacro untrace (&rest names)
  "Stop tracing the functions NAMES, or all of them."
  `(untrace-functions ',names))

(defmacro step (form)
  "Evaluate FORM. rlisp has no stepper: use TRACE to watch a program run."
  `(let () ,form))

;;; Searching for names

(defun apropos-list (text &optional package)
  "The symbols whose names contain TEXT, in order. Without a PACKAGE, all but rlisp's own."
  (let ((found '()))
    (dolist (source (if package (list package) (remove-if #'private-package-p (list-all-packages))))
      (do-symbols (symbol source)
        (when (search (string text) (symbol-name symbol) :test #'char-equal)
          (push symbol found))))
    (sort (remove-duplicates found) #'string<)))

(defun private-package-p (package)
  "Whether PACKAGE holds the workings of rlisp."
  (eq package (find-package '#:rlisp.system)))

(defun operator-kind (symbol)
  "What SYMBOL means at the start of a form, as a string; NIL if nothing."
  (cond ((special-operator-p symbol) "special operator")
        ((macro-function symbol) "macro")
        ((fboundp symbol) "function")))

(defun variable-kind (symbol)
  "What SYMBOL means as a variable, as a string; NIL if it has no value."
  (cond ((not (boundp symbol)) nil)
        ((constantp symbol) "constant")
        (t "variable")))

(defun apropos (text &optional package)
  "Print the symbols whose names contain TEXT, and what each of them names."
  (dolist (symbol (apropos-list text package))
    (format t "~&~s~@[ (~a)~]~@[ (~a)~]~%" symbol (operator-kind symbol) (variable-kind symbol)))
  (values))

;;; Describing objects

(defun describe-documentation (object kind stream)
  "Print the documentation of OBJECT as a KIND, if it has any."
  (let ((text (documentation object kind)))
    (when text
      (with-input-from-string (lines text)
        (do ((line (read-line lines nil) (read-line lines nil)))
            ((null line))
          (format stream "  ~a~%" line))))))

(defun call-pattern (symbol)
  "How SYMBOL is called, as its name and lambda list; NIL for a special operator."
  (and (not (special-operator-p symbol))
       (cons symbol (%function-lambda-list (or (macro-function symbol) (symbol-function symbol))))))

(defun describe-symbol (symbol stream)
  "Print each thing that SYMBOL names."
  (format stream "~s is a symbol~@[ in ~a~].~%"
          symbol (and (symbol-package symbol) (package-name (symbol-package symbol))))
  (when (operator-kind symbol)
    (format stream "It names a ~a~@[: ~(~a~)~]~%" (operator-kind symbol) (call-pattern symbol))
    (describe-documentation symbol 'function stream))
  (when (variable-kind symbol)
    (format stream "It names a ~a, whose value is ~s.~%"
            (variable-kind symbol) (symbol-value symbol))
    (describe-documentation symbol 'variable stream))
  (when (find-class symbol nil)
    (format stream "It names a class.~%")
    (describe-documentation symbol 'type stream))
  (when (symbol-plist symbol)
    (format stream "Its properties are:~%~{  ~s = ~s~%~}" (symbol-plist symbol))))

(defun describe-slots (object stream)
  "Print the slots of a structure, standard object or condition."
  (dolist (name (all-slot-names (class-of object)))
    (if (slot-boundp object name)
        (format stream "  ~s = ~s~%" name (slot-value object name))
        (format stream "  ~s is unbound~%" name))))

(defun describe-by-type (object stream)
  "Print what there is to know about OBJECT."
  (typecase object
    (symbol (describe-symbol object stream))
    (function (format stream "~s is a function.~%" object)
     (describe-documentation object t stream))
    (hash-table (format stream "~s is a hash table that compares with ~s, and has ~d entr~:@p.~%"
                        object (hash-table-test object) (hash-table-count object)))
    (t (format stream "~s is of type ~s.~%" object (type-of object))
       (describe-slots object stream))))

(defgeneric describe-object (object stream)
  (:documentation "Print a description of OBJECT on STREAM. DESCRIBE calls this.")
  (:method (object stream)
    (let ((*print-circle* t) (*print-length* 50) (*print-level* 6))
      (describe-by-type object stream))))

(defun describe (object &optional stream)
  "Print what there is to know about OBJECT: for a symbol, what it names and its documentation."
  (let ((stream (%output-stream stream)))
    (fresh-line stream)
    (describe-object object stream)
    (fresh-line stream))
  (values))

(defun inspect (object)
  "Describe OBJECT. rlisp has no interactive inspector."
  (describe object))

;;; Transcripts

(defvar *dribble* nil "While DRIBBLE records, a list of its file and the streams that it replaced.")

(defun dribble (&optional pathname)
  "Copy standard input and output, and the REPL's forms and values, to the file PATHNAME, until
DRIBBLE is called with no argument."
  (when *dribble*
    (destructuring-bind (file input output) (shiftf *dribble* nil)
      (setq *standard-input* input *standard-output* output)
      (close file)))
  (when pathname
    (let ((file (open pathname :direction :output :if-exists :append :if-does-not-exist :create)))
      (setq *dribble* (list file *standard-input* *standard-output*)
            *standard-input* (make-echo-stream *standard-input* file)
            *standard-output* (make-broadcast-stream file *standard-output*))))
  (values))
