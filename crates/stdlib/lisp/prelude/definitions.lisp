;;; Defining functions, macros and variables; documentation; expansion and compilation.

(defmacro defun (name lambda-list &body body)
  "Defines the global function NAME."
  (if (or (symbolp name) (and (consp name) (eq (first name) 'setf)))
      `(%defun ',name (named-lambda ,name ,lambda-list ,@body))
      (malformed "~S cannot be the name of a function: write (defun name (parameter...) ~
                  form...)." name)))

(defmacro defmacro (name lambda-list &body body)
  "Defines the macro NAME."
  `(progn (funcall #'(setf macro-function) (macro-lambda ,name ,lambda-list ,@body) ',name)
          ',name))

(defmacro define-compiler-macro (name lambda-list &body body)
  "Lets the compiler rewrite calls of the function NAME."
  `(progn (funcall #'(setf compiler-macro-function) (macro-lambda ,name ,lambda-list ,@body) ',name)
          ',name))

(defmacro define-symbol-macro (symbol expansion)
  "Makes SYMBOL stand for the form EXPANSION."
  (when (or (%special-p symbol) (constantp symbol))
    (malformed "~S is a global variable, so it cannot be a symbol macro." symbol))
  `(progn (setf (%info ',symbol 'symbol-macro) '(,expansion)) ',symbol))

(defun declare-variable (name documentation)
  "Makes NAME special, and keeps its DOCUMENTATION."
  (%proclaim-special name)
  (if documentation (funcall #'(setf %info) documentation name 'variable))
  name)

(defmacro defvar (name &optional (value nil has-value) documentation)
  "Makes NAME a special variable, and gives it VALUE unless it already has one."
  (if has-value
      `(progn (if (%needs-value-p (declare-variable ',name ',documentation)) (set ',name ,value))
              ',name)
      `(declare-variable ',name nil)))

(defmacro defparameter (name value &optional documentation)
  "Makes NAME a special variable, and gives it VALUE."
  `(progn (set (declare-variable ',name ',documentation) ,value) ',name))

(defmacro defconstant (name value &optional documentation)
  "Makes NAME a constant with VALUE. Defining it again replaces the value."
  `(define-constant ',name ,value ',documentation))

(defun define-constant (name value documentation)
  "The work of DEFCONSTANT."
  (set (declare-variable name documentation) value)
  (%proclaim-constant name))

(defun proclaim (declaration)
  "Makes DECLARATION hold everywhere. SPECIAL has an effect, and NOTINLINE on compiler macros."
  (length (the list declaration))
  (case (first declaration)
    (special (mapc #'%proclaim-special (rest declaration)))
    ((inline notinline)
     (dolist (name (rest declaration))
       (when (symbolp name)
         (setf (%info name 'notinline) (eq (first declaration) 'notinline))))))
  nil)

(defmacro declaim (&rest declarations)
  "Makes each of DECLARATIONS hold everywhere."
  `(mapc #'proclaim ',declarations))

(defun macroexpand (form &optional environment)
  "Expands FORM until it is not a macro call. The second value says whether it was one."
  (multiple-value-bind (expansion expanded) (macroexpand-1 form environment)
    (values (if expanded (macroexpand expansion environment) form) expanded)))

(defvar *macroexpand-hook* 'funcall "Kept for programs that bind it; rlisp does not call it.")

(defun %macro-stand-in (name)
  "What SYMBOL-FUNCTION gives for the macro or special operator NAME."
  (lambda (&rest arguments)
    (declare (ignore arguments))
    (error 'undefined-function :name name)))

(defun function-lambda-expression (function)
  "NIL, since no source is kept; true; and the name of FUNCTION."
  (values nil t (%function-name function)))

(defvar *documentation* (make-hash-table :test 'equal)
  "The documentation that has been set, by (object . kind).")

(defun documentation (object kind)
  "The docstring of OBJECT. For a name, KIND is FUNCTION, VARIABLE, TYPE, STRUCTURE or SETF."
  (multiple-value-bind (text found) (gethash (documentation-key object kind) *documentation*)
    (cond (found text)
          ((functionp object) (%function-documentation object))
          ((packagep object) (%package-documentation object))
          ((typep object 'class) (%class-get object :documentation))
          ((eq kind 'function)
           (and (fboundp object) (documentation (named-definition object) t)))
          ((eq kind 'compiler-macro)
           (let ((expander (compiler-macro-function object)))
             (and expander (documentation expander t))))
          ((not (symbolp object)) nil)
          ((eq kind 'variable) (%autoload object :variable) (%info object 'variable))
          ((member kind '(type structure))
           (let ((class (find-class object nil)))
             (and class (documentation class t)))))))

(defun (setf documentation) (text object kind)
  "Sets the docstring of OBJECT."
  (if (and (symbolp object) (eq kind 'variable))
      (setf (%info object 'variable) text)
      (setf (gethash (documentation-key object kind) *documentation*) text)))

(defun named-definition (name)
  "The expander of the macro NAME, or the function NAME."
  (or (and (symbolp name) (macro-function name)) (fdefinition name)))

(defun documentation-key (object kind)
  "Where the documentation of OBJECT is kept. A function's goes with it, not with its name."
  (cond ((not (or (symbolp object) (consp object))) (list object))
        ((and (eq kind 'function) (fboundp object)) (list (named-definition object)))
        (t (cons object kind))))

(defun %define-foreign (name foreign)
  "Makes NAME call a function of the program that embeds rlisp."
  (%defun name (lambda (&rest arguments) (%call-foreign foreign arguments))))
