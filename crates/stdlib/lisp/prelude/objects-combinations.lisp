;;;; Method combinations other than the standard one.
;;;;
;;;; The METHOD-COMBINATION of a name is (OPERATOR SKIPS-ONE) for the short form. For the long
;;;; form it is a function from a record, methods and options to the form of an effective method.

(defvar *combined-record* nil
  "The record of the generic function whose effective method is being compiled.")

(defun other-combination (record methods)
  "The effective method for METHODS, under the combination that RECORD names."
  (destructuring-bind (name &rest options) (slot-value record 'combination)
    (let ((definition (%info name 'method-combination)))
      (form-function
       record
       (cond ((functionp definition) (funcall definition record methods options))
             (definition (apply #'operator-form name methods (append definition options)))
             ((member name '(+ and append list max min nconc or progn))
              (apply #'operator-form name methods name (not (eq name 'list)) options))
             (t (error "There is no method combination named ~S." name)))))))

(defun in-order (methods order)
  "METHODS, which begin with the most specific, in ORDER."
  (ecase order
    (:most-specific-first methods)
    (:most-specific-last (reverse methods))))

(defun operator-form (name methods operator skips-one &optional (order :most-specific-first))
  "The :AROUND methods, around OPERATOR applied to the results of the methods qualified by NAME."
  (check-qualifiers methods (list name) '((:around)))
  (let* ((around (methods-qualified '(:around) methods))
         (calls (mapcar (lambda (method) `(call-method ,method))
                        (in-order (methods-qualified (list name) methods) order)))
         (form (if (and skips-one (null (rest calls))) (first calls) (cons operator calls))))
    (if around
        `(call-method ,(first around) (,@(rest around) (make-method ,form)))
        form)))

(defun form-function (record form)
  "FORM, which may use CALL-METHOD, as a function like the generic function of RECORD."
  (let ((*combined-record* record))
    (combined-function record (constantly form))))

(defmacro call-method (method &optional next-methods)
  "In an effective method, call METHOD with NEXT-METHODS. Each may be (MAKE-METHOD FORM)."
  (unless *combined-record*
    (malformed "CALL-METHOD belongs in the form of an effective method."))
  (let ((function (reduce (lambda (method next)
                            (if (consp method)
                                (form-function *combined-record* (second method))
                                (method-function method next)))
                          (cons method next-methods)
                          :from-end t :initial-value nil)))
    (funcall (nth-value 1 (call-shape *combined-record*)) `',function)))

(defun method-combination-error (control &rest arguments)
  "Signal that the applicable methods cannot be combined."
  (apply #'error control arguments))

(defmacro define-method-combination (name &rest description)
  "Define a way to combine methods: by an :OPERATOR that is applied to all their results, or by a
lambda list, a list of groups of methods, and a body that returns the form of an effective method."
  (multiple-value-bind (definition documentation)
      (if (and description (listp (first description)))
          (apply #'long-combination description)
          (destructuring-bind (&key (operator name) identity-with-one-argument documentation)
              description
            (values `'(,operator ,identity-with-one-argument) documentation)))
    `(progn (setf (%info ',name 'method-combination) ,definition
                  (documentation ',name 'method-combination) ,documentation)
            ',name)))

(defun long-combination (lambda-list groups &rest body)
  "A form for the function that the long form of DEFINE-METHOD-COMBINATION defines, and its
documentation."
  (flet ((option (keyword)
           (and (consp (first body)) (eq (first (first body)) keyword) (rest (pop body)))))
    (let* ((arguments (option :arguments))
           (function-name (option :generic-function)))
      (multiple-value-bind (forms declarations documentation) (parse-body body :documentation t)
        (values
         `(lambda (record applicable options)
            (destructuring-bind ,lambda-list options
              (let* ((groups (group-methods applicable ',(mapcar #'group-patterns groups)))
                     ,@(mapcar #'group-binding groups)
                     ,@(and function-name `((,(first function-name) (slot-value record 'closure))))
                     ,@(mapcar (lambda (variable) `(,variable ',variable))
                               (lambda-list-variables arguments)))
                ,@declarations
                (with-arguments-bound record ',arguments (progn ,@forms)))))
         documentation)))))

(defun group-options (group)
  "The options at the end of the specifier of a GROUP of methods."
  (member-if #'keywordp (rest group)))

(defun group-patterns (group)
  "The patterns, or the name of a predicate, that the qualifiers of a method in GROUP match."
  (ldiff (rest group) (group-options group)))

(defun group-binding (group)
  "A binding of the variable of GROUP to the next list in GROUPS."
  (destructuring-bind (&key (order :most-specific-first) required description) (group-options group)
    (declare (ignore description))
    `(,(first group)
      (in-order (or (pop groups)
                    ,(and required `(error "No applicable method is in the group ~S."
                                           ',(first group))))
                ,order))))

(defun qualifiers-match-p (qualifiers pattern)
  "Whether a list of QUALIFIERS matches PATTERN, in which * stands for anything."
  (cond ((eq pattern '*) t)
        ((and (consp pattern) (consp qualifiers))
         (and (or (eq (first pattern) '*) (equal (first pattern) (first qualifiers)))
              (qualifiers-match-p (rest qualifiers) (rest pattern))))
        ((listp pattern) (and (null pattern) (null qualifiers)))
        (t (funcall pattern qualifiers))))

(defun group-methods (methods groups)
  "For each list of patterns in GROUPS, those METHODS that match it and no earlier one."
  (prog1 (mapcar (lambda (patterns)
                   (let ((matching (remove-if-not
                                    (lambda (method)
                                      (member (method-qualifiers method) patterns
                                              :test #'qualifiers-match-p))
                                    methods)))
                     (setq methods (remove-if (lambda (method) (member method matching)) methods))
                     matching))
                 groups)
    (when methods
      (invalid-method-error (first methods) "its qualifiers fit no group of its combination."))))

(defun lambda-list-variables (lambda-list)
  "The variables that LAMBDA-LIST binds."
  (mapcan (lambda (parameter)
            (cond ((member parameter lambda-list-keywords) '())
                  ((atom parameter) (list parameter))
                  (t (let ((name (first parameter)))
                       (cons (if (consp name) (second name) name) (copy-list (cddr parameter)))))))
          lambda-list))

(defun with-arguments-bound (record lambda-list form)
  "FORM, with the LAMBDA-LIST of an :ARGUMENTS option bound to the generic function's arguments."
  (let* ((generic (slot-value record 'lambda-list))
         (whole (and (eq (first lambda-list) '&whole) (subseq lambda-list 0 2)))
         (own (nthcdr (length whole) lambda-list))
         (others (member-if (lambda (item) (member item '(&rest &key &aux))) own)))
    (flet ((padded (parameters model)
             (append parameters
                     (mapcar (lambda (parameter) (copy-symbol (parameter-name parameter)))
                             (nthcdr (length parameters) model)))))
      (if lambda-list
          `(destructuring-bind
               (,@whole ,@(padded (required-parameters own) (required-parameters generic))
                &optional ,@(padded (parameters-after '&optional own)
                                    (parameters-after '&optional generic))
                          ,@(and (not (member '&rest others)) `(&rest ,(gensym)))
                          ,@(tolerant-lambda-list others))
               ,(funcall (nth-value 1 (call-shape record)) `#'list)
             ,form)
          form))))
