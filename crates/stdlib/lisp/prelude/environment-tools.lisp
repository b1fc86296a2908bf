;;;; Tools for looking at a program: DESCRIBE, APROPOS and their kin.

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
