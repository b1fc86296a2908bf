;;;; Generic functions and their methods. objects-dispatch.lisp chooses and combines methods.
;;;;
;;;; A generic function is an ordinary closure, which *GENERIC-FUNCTIONS* maps to its record.

(defclass generic-record ()
  (name lambda-list
   cache            ; see the builtin %CACHED-METHOD
   methods          ; the newest first
   index            ; a table from a SPECIALIZERS-HASH to the methods that have it
   combination      ; (NAME . OPTIONS)
   argument-order   ; the indices of the required arguments, from the most significant
   fallback         ; the standard function that it has replaced, or NIL
   closure)
  (:documentation "What is known about a generic function."))

(defclass method () ()
  (:documentation "One case of a generic function."))

(defclass standard-method (method)
  (name qualifiers lambda-list
   specializers     ; each a class or (EQL OBJECT)
   maker            ; from the next method's function, or NIL, and the method, to its own function
   owner            ; its generic function, or NIL
   is-initial       ; it came from a :METHOD option of DEFGENERIC
   accessed-slot)   ; for a reader or writer, a list of the slot's name
  (:documentation "A method that DEFMETHOD made."))

;;; Lambda lists

(defun required-parameters (lambda-list)
  "The part of LAMBDA-LIST before its first marker."
  (ldiff lambda-list (member-if (lambda (item) (member item lambda-list-keywords)) lambda-list)))

(defun parameters-after (marker lambda-list)
  "The parameters of LAMBDA-LIST that follow MARKER, up to the next marker."
  (required-parameters (rest (member marker lambda-list))))

(defun parameter-name (parameter)
  "PARAMETER without its specializer or default."
  (if (consp parameter) (first parameter) parameter))

(defun parameter-keywords (lambda-list)
  "The keywords that LAMBDA-LIST names."
  (mapcar (lambda (parameter)
            (let ((name (parameter-name parameter)))
              (if (consp name) (first name) (intern (symbol-name name) :keyword))))
          (parameters-after '&key lambda-list)))

(defun takes-any-number-p (lambda-list)
  "Whether LAMBDA-LIST has &REST or &KEY."
  (and (or (member '&rest lambda-list) (member '&key lambda-list)) t))

(defun fixed-arity-p (lambda-list)
  "Whether LAMBDA-LIST takes required arguments only."
  (not (or (takes-any-number-p lambda-list) (parameters-after '&optional lambda-list))))

(defun incongruence (generic method)
  "NIL if the lambda list METHOD fits the lambda list GENERIC; otherwise, what differs."
  (cond ((/= (length (required-parameters generic)) (length (required-parameters method)))
         "their numbers of required parameters differ")
        ((/= (length (parameters-after '&optional generic))
             (length (parameters-after '&optional method)))
         "their numbers of optional parameters differ")
        ((not (eq (takes-any-number-p generic) (takes-any-number-p method)))
         "only one of them has &KEY or &REST")
        ((and (member '&key method)
              (not (member '&allow-other-keys method))
              (set-difference (parameter-keywords generic) (parameter-keywords method)))
         "the method lacks some of the keywords")))

(defun check-congruent (name generic method)
  "Signal an error unless a method with the lambda list METHOD can belong to the function NAME."
  (let ((difference (incongruence generic method)))
    (when difference
      (signal-program-error
       "The generic function ~S has the parameters ~:A, which a method with ~:A does not fit: ~A. ~
        To start afresh with other parameters, evaluate (fmakunbound '~S)."
       name generic method difference name))))

(defun implied-lambda-list (method-list)
  "The lambda list of a generic function whose first method has the lambda list METHOD-LIST."
  (let ((optional (mapcar #'parameter-name (parameters-after '&optional method-list))))
    (append (required-parameters method-list)
            (and optional (cons '&optional optional))
            (cond ((member '&key method-list) '(&key))
                  ((member '&rest method-list)
                   (cons '&rest (parameters-after '&rest method-list)))))))

;;; Generic functions

(defun generic-record (function)
  "The record of a generic FUNCTION."
  (or (and *generic-functions* (gethash function *generic-functions*))
      (error 'type-error :datum function :expected-type 'generic-function)))

(defun standard-name-p (name)
  "Whether the function name NAME is one of Common Lisp's or rlisp's own."
  (let ((package (symbol-package (if (consp name) (second name) name))))
    (and package (member (package-name package) '("COMMON-LISP" "EXT" "SB-MOP") :test #'string=))))

(defun untraced-definition (name)
  "The function NAME, without the wrapper that TRACE may have put around it."
  (let ((traced (rest (assoc name *traced* :test #'equal))))
    (if (eq (second traced) (fdefinition name)) (first traced) (fdefinition name))))

(defun existing-record (name)
  "The record of the generic function NAME; NIL if NAME is free to become one."
  (unless *generic-functions*
    (setq *generic-functions* (make-hash-table :test 'eq)))
  (cond ((not (fboundp name)) nil)
        ((and (symbolp name)
              (or (special-operator-p name)
                  (and (macro-function name) (not (standard-name-p name)))))
         (signal-program-error "~S is a macro or special operator: it cannot have methods." name))
        ((and (symbolp name) (macro-function name)) nil)
        ((gethash (untraced-definition name) *generic-functions*))
        ((standard-name-p name) nil)
        (t (signal-program-error
            "~S is an ordinary function, so it cannot have methods. To replace it with a generic ~
             function, first evaluate (fmakunbound '~S)."
            name name))))

(defun new-record (name lambda-list)
  "Make NAME a generic function with no methods, and return its record."
  (let ((record (%make-instance 'generic-record name '() (list t) '() (make-hash-table)
                                '(standard) '()
                                (and (fboundp name) (or (consp name) (not (macro-function name)))
                                     (fdefinition name))
                                nil)))
    (set-lambda-list record lambda-list)
    record))

(defun set-lambda-list (record lambda-list)
  "Give a generic function its LAMBDA-LIST, and a new closure if it must take other arguments."
  (with-slots (name methods closure) record
    (dolist (method methods)
      (check-congruent name lambda-list (slot-value method 'lambda-list)))
    (let ((old (shiftf (slot-value record 'lambda-list) lambda-list)))
      (when (or (null closure) (incongruence (implied-lambda-list old) lambda-list))
        (setf closure (discriminator record)
              (gethash closure *generic-functions*) record
              (fdefinition name) closure)))))

(defun ensure-generic-function (name &key (lambda-list nil has-lambda-list)
                                          argument-precedence-order method-combination
                                          documentation declare environment generic-function-class
                                          method-class)
  "The generic function NAME, made or changed to have the given options."
  (declare (ignore declare environment generic-function-class method-class))
  (when (and (fboundp name) (not has-lambda-list) (not (existing-record name)))
    (signal-program-error "~S is an ordinary function, not a generic one." name))
  (let ((record (or (existing-record name) (new-record name lambda-list))))
    (when has-lambda-list
      (set-lambda-list record lambda-list))
    (when method-combination
      (setf (slot-value record 'combination) method-combination))
    (setf (slot-value record 'argument-order)
          (mapcar (lambda (parameter) (position parameter lambda-list)) argument-precedence-order))
    (when documentation
      (setf (documentation name 'function) documentation))
    (forget-effective-methods record)
    (slot-value record 'closure)))

(defmacro defgeneric (name lambda-list &rest options)
  "Define a generic function. The options are :DOCUMENTATION, :METHOD (as in DEFMETHOD, without
the name), :METHOD-COMBINATION and :ARGUMENT-PRECEDENCE-ORDER."
  (check-generic-syntax lambda-list options)
  `(define-generic ',name
     (list :lambda-list ',lambda-list
           :documentation ,(second (assoc :documentation options))
           :method-combination ',(or (rest (assoc :method-combination options)) '(standard))
           :argument-precedence-order ',(rest (assoc :argument-precedence-order options)))
     (list ,@(mapcan (lambda (option)
                       (and (eq (first option) :method) (list (method-form name (rest option)))))
                     options))))

(defun check-generic-syntax (lambda-list options)
  "Complain if the parts of a DEFGENERIC are not well formed."
  (unless (and (listp lambda-list) (every #'symbolp (required-parameters lambda-list)))
    (malformed "The parameters of DEFGENERIC are plain names. Classes go in DEFMETHOD."))
  (when (some (lambda (parameter) (and (consp parameter) (rest parameter))) lambda-list)
    (malformed "The parameters of DEFGENERIC have no defaults. Those go in DEFMETHOD."))
  (dolist (option options)
    (unless (and (consp option)
                 (member (first option) '(:documentation :method :method-combination declare
                                          :argument-precedence-order :generic-function-class
                                          :method-class)))
      (malformed "~S is not an option of DEFGENERIC, which has no body. Write a string as ~
                  (:documentation \"...\"), and code in DEFMETHOD."
                 option)))
  (check-unrepeated (remove :method (remove 'declare (mapcar #'car options))) "option")
  (let ((order (rest (assoc :argument-precedence-order options)))
        (required (required-parameters lambda-list)))
    (when (and order (not (and (= (length order) (length required)) (subsetp required order))))
      (malformed ":ARGUMENT-PRECEDENCE-ORDER must list each required parameter once."))))

(defun define-generic (name options initial-methods)
  "What DEFGENERIC does. INITIAL-METHODS replace those of its last definition."
  (let* ((record (existing-record name))
         (is-ours (and record (standard-name-p name))))
    (when (and record (not is-ours))
      (dolist (method (copy-list (slot-value record 'methods)))
        (when (slot-value method 'is-initial)
          (remove-method (slot-value record 'closure) method))))
    (let ((function (apply #'ensure-generic-function name options)))
      (dolist (method initial-methods function)
        (setf (slot-value method 'is-initial) (not is-ours))
        (add-method function method)))))

;;; Methods

(defmacro defmethod (name &rest description)
  "Define a method: (defmethod NAME QUALIFIER... LAMBDA-LIST FORM...). A required parameter may
be (VARIABLE CLASS) or (VARIABLE (EQL FORM))."
  `(define-method ,(method-form name description)))

(defun method-form (name description)
  "A form that makes a method of NAME. DESCRIPTION is what follows the name in DEFMETHOD."
  (let* ((tail (or (member-if #'listp description)
                   (malformed "The method has no lambda list.")))
         (required (required-parameters (first tail)))
         (specialized (mapcan (lambda (parameter) (and (consp parameter) (list (first parameter))))
                              required))
         (lambda-list (append (mapcar #'parameter-name required)
                              (nthcdr (length required) (first tail)))))
    `(new-method ',name ',(ldiff description tail) ',lambda-list
                 (list ,@(mapcar #'specializer-form required))
                 (lambda (next-function this-method)
                   (declare (ignorable next-function this-method))
                   ,(method-lambda name (tolerant-lambda-list lambda-list)
                                   `((declare (ignorable ,@specialized)) ,@(rest tail)))))))

(defun specializer-form (parameter)
  "A form for the specializer of a required PARAMETER of a method."
  (let ((specializer (if (and (consp parameter) (rest parameter)) (second parameter) t)))
    (cond ((and (consp parameter) (cddr parameter))
           (malformed "A method's parameter is VARIABLE or (VARIABLE CLASS), not ~S." parameter))
          ((or (symbolp specializer) (%class-kind specializer)) `',specializer)
          ((and (consp specializer) (eq (first specializer) 'eql) (= (length specializer) 2))
           `(list 'eql ,(second specializer)))
          (t (malformed "A method specializes on the name of a class, with no quote, or ~
                         on (EQL FORM). ~S is neither."
                        specializer)))))

(defun tolerant-lambda-list (lambda-list)
  "LAMBDA-LIST, accepting the keywords that other methods take too."
  (if (and (member '&key lambda-list) (not (member '&allow-other-keys lambda-list)))
      (let ((aux (member '&aux lambda-list)))
        `(,@(ldiff lambda-list aux) &allow-other-keys ,@aux))
      lambda-list))

(defun next-method-use (code)
  "How CODE uses CALL-NEXT-METHOD and NEXT-METHOD-P: NIL if not at all, :CALLS if it only calls
them, and :ANY if it takes one as a value, has a program's macro that might, or is huge."
  (let ((use nil) (pending (list code)) (budget 100000))
    (flet ((local-name-p (item)
             (or (eq item 'call-next-method) (eq item 'next-method-p))))
      (do () ((null pending) use)
        (let ((item (pop pending)))
          (cond ((local-name-p item) (setq use :calls))
                ((atom item))
                ((or (< (decf budget) 0)
                     (and (eq (car item) 'function) (consp (cdr item)) (local-name-p (cadr item)))
                     (and (symbolp (car item)) (not (standard-name-p (car item)))
                          (macro-function (car item))))
                 (return :any))
                (t (setq pending (list* (car item) (cdr item) pending)))))))))

(defun method-lambda (name lambda-list body)
  "The function of a method, as a form in which NEXT-FUNCTION and THIS-METHOD are bound."
  (let ((use (next-method-use (cons lambda-list body))))
    (if (null use)
        `(named-lambda ,name ,lambda-list ,@body)
        ;; CALL-NEXT-METHOD passes on the arguments as they came, whatever the body assigns.
        (let* ((arguments (mapcar #'copy-symbol (required-parameters lambda-list)))
               (is-fixed (fixed-arity-p lambda-list))
               (passed (if is-fixed arguments `(,@arguments more)))
               (caller (if is-fixed 'funcall 'apply))
               (next `(or next-function (missing-next-function this-method))))
          (multiple-value-bind (forms declarations) (parse-body body :documentation t)
            `(named-lambda ,name ,(if is-fixed arguments `(,@arguments &rest more))
               (,@(if (eq use :calls)
                      `(macrolet ((next-method-p () '(and next-function t))
                                  (call-next-method (&rest others)
                                    (if others
                                        (list* 'funcall ',next others)
                                        '(,caller ,next ,@passed)))))
                      `(flet ((next-method-p () (and next-function t))
                              (call-next-method (&rest others)
                                (if others (apply ,next others) (,caller ,next ,@passed))))))
                (,caller (lambda ,lambda-list ,@declarations ,@forms) ,@passed))))))))

(defun new-method (name qualifiers lambda-list specializers maker)
  "A method that belongs to no generic function yet. A specializer may be the name of a class."
  (%make-instance 'standard-method name qualifiers lambda-list
                  (mapcar #'find-specializer specializers) maker nil nil nil))

(defun find-specializer (specializer)
  "The class that SPECIALIZER names, if it is a symbol; otherwise itself."
  (cond ((%instance-of-p specializer 'sb-mop:eql-specializer)
         (list 'eql (slot-value specializer 'object)))
        ((not (symbolp specializer)) specializer)
        ((find-class specializer nil))
        (t (error "There is no class named ~S for a method to specialize on. Define it first, with ~
                   DEFCLASS or DEFSTRUCT."
                  specializer))))

(defun define-method (method)
  "Add METHOD to the generic function with its name, which is made if need be."
  (with-slots (name lambda-list) method
    (let ((record (or (existing-record name) (new-record name (implied-lambda-list lambda-list)))))
      (add-method (slot-value record 'closure) method)
      method)))

(defun same-specializer-p (a b)
  "Whether the specializers A and B accept the same arguments."
  (if (and (consp a) (consp b)) (eql (second a) (second b)) (eq a b)))

(defun specializers-hash (specializers)
  "A fixnum that is the same for lists of SPECIALIZERS that accept the same arguments."
  (let ((hash 0))
    (dolist (specializer specializers hash)
      (setq hash (%mix-hash hash (if (consp specializer) (second specializer) specializer))))))

(defun index-method (record method)
  "Enters METHOD in the index of RECORD."
  (let ((hash (specializers-hash (slot-value method 'specializers))))
    (push method (gethash hash (slot-value record 'index)))))

(defun matching-method (record qualifiers specializers)
  "The method of RECORD with these QUALIFIERS and SPECIALIZERS, or NIL."
  (find-if (lambda (method)
             (and (equal qualifiers (slot-value method 'qualifiers))
                  (every #'same-specializer-p specializers (slot-value method 'specializers))))
           (gethash (specializers-hash specializers) (slot-value record 'index))))

(defun add-method (generic-function method)
  "Add METHOD to GENERIC-FUNCTION, in place of any with the same qualifiers and specializers."
  (let ((record (generic-record generic-function)))
    (with-slots (name lambda-list methods) record
      (with-slots (qualifiers specializers owner is-initial) method
        (when (and owner (not (eq owner generic-function)))
          (error "~S belongs to another generic function." method))
        (check-congruent name lambda-list (slot-value method 'lambda-list))
        (remove-method generic-function (matching-method record qualifiers specializers))
        (setf owner generic-function)
        (push method methods)
        (index-method record method)
        (when (and (eq name 'print-object) (not is-initial))
          (let ((specializer (first specializers)))
            (%class-put (if (consp specializer) (class-of (second specializer)) specializer)
                        :has-printer t)))))
    (forget-effective-methods record)
    generic-function))

(defun remove-method (generic-function method)
  "Take METHOD from GENERIC-FUNCTION, if it is there."
  (let ((record (generic-record generic-function)))
    (with-slots (methods index) record
      (when (and method (member method methods))
        (let ((hash (specializers-hash (slot-value method 'specializers))))
          (setf methods (delete method methods :count 1)
                (gethash hash index) (remove method (gethash hash index))
                (slot-value method 'owner) nil))
        (forget-effective-methods record)))
    generic-function))

(defun find-method (generic-function qualifiers specializers &optional (errorp t))
  "The method of GENERIC-FUNCTION with these QUALIFIERS and SPECIALIZERS."
  (let ((record (generic-record generic-function)))
    (with-slots (name lambda-list) record
      (unless (= (length specializers) (length (required-parameters lambda-list)))
        (error "~S has the parameters ~:A, so ~S cannot be its specializers."
               name lambda-list specializers))
      (or (matching-method record qualifiers (mapcar #'find-specializer specializers))
          (and errorp (error "~S has no method ~{~S ~}on ~S." name qualifiers specializers))))))

(defun method-qualifiers (method)
  "The qualifiers of METHOD, such as (:AFTER)."
  (slot-value method 'qualifiers))

(defun function-keywords (method)
  "The keywords that METHOD names, and whether it allows others."
  (with-slots (lambda-list) method
    (values (parameter-keywords lambda-list) (and (member '&allow-other-keys lambda-list) t))))

(defun method-summary (method)
  "The name, qualifiers and specializers of METHOD, as a string."
  (with-slots (name qualifiers specializers) method
    (format nil "~S ~{~S ~}~:S" name qualifiers
            (mapcar (lambda (specializer)
                      (if (consp specializer) specializer (class-name specializer)))
                    specializers))))
