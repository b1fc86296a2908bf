;;;; Calling a generic function: choosing its methods, combining them, and remembering the result.

(defun call-shape (record)
  "The lambda list of a function that takes the arguments of the generic function of RECORD, and a
function from a form for another such function to a form that passes them on to it."
  (let* ((lambda-list (slot-value record 'lambda-list))
         ;; A parameter that is special must not be bound while a method runs.
         (required (mapcar (lambda (name)
                             (if (%special-p name)
                                 (intern (joined-name "PASSED-" name) :rlisp.system)
                                 name))
                           (required-parameters lambda-list))))
    (if (fixed-arity-p lambda-list)
        (values required (lambda (function) `(funcall ,function ,@required)))
        (values `(,@required &rest more) (lambda (function) `(apply ,function ,@required more))))))

(defun discriminator (record)
  "The closure that is the generic function of RECORD."
  (multiple-value-bind (parameters call) (call-shape record)
    (let ((cache (slot-value record 'cache))
          (required (required-parameters parameters)))
      (%eval-internally
       `(named-lambda ,(slot-value record 'name) ,parameters
          ,@(and (equal parameters required) `((%dispatch ',cache)))
          (let ((leaf (or (%cached-method ',cache ,@required)
                          (cache-method ',record (list ,@required)))))
            ,@(and (member '&rest parameters)
                   `((when (and more (car leaf) (not (%has-only-keys more (caar leaf))))
                       (apply (cdar leaf) more))))
            ,(funcall call `(cdr leaf))))))))

(defun forget-effective-methods (record)
  "Empty the cache of a generic function, after a change to it or to a class."
  (rplacd (slot-value record 'cache) nil)
  (when (and *constructors* (standard-name-p (slot-value record 'name)))
    (forget-constructors)))

(defun cache-method (record arguments)
  "Work out the leaf of the cache for the required ARGUMENTS, and put it there. Its cdr is the
effective method. Its car may be a KEYWORD-CHECKER, or the index of the slot that
the method does nothing but read or write."
  (let* ((methods (applicable-methods record arguments))
         (leaf (cons (or (keyword-checker record methods) (accessed-index methods arguments))
                     (effective-method record methods)))
         (branch (slot-value record 'cache))
         (index 0))
    (dolist (argument arguments)
      (unless (cdr branch)
        (setf (cdr branch) (new-level record index)))
      (setq branch (branch-for argument (cdr branch))
            index (+ index 1)))
    (setf (cdr branch) leaf)))

(defun accessed-index (methods arguments)
  "Where the last of ARGUMENTS stores its slot, if METHODS come down to one reader or writer."
  (let ((instance (first (last arguments))))
    (and methods
         (slot-value (first methods) 'accessed-slot)
         (notany #'method-qualifiers methods)
         (not (%obsolete-layout instance))
         (position (first (slot-value (first methods) 'accessed-slot))
                   (%class-slot-names (class-of instance))))))

(defun new-level (record index)
  "A level of a cache, for the argument at INDEX, with a branch for every EQL specializer."
  (let ((specializers (mapcar (lambda (method) (nth index (slot-value method 'specializers)))
                              (slot-value record 'methods))))
    (if (remove (find-class t) specializers)
        (list (mapcar #'list (remove-duplicates (mapcar #'second (remove-if #'atom specializers)))))
        (list t))))

(defun branch-for (argument level)
  "The branch of LEVEL that ARGUMENT takes, which is added if it is not there."
  (cond ((eq (car level) t) level)
        ((assoc argument (car level)))
        ((assoc (%class-key argument) (cdr level)))
        (t (let ((branch (list (%class-key argument))))
             (nconc level (list branch))
             branch))))

(defun specificity (specializer argument)
  "How near SPECIALIZER is to ARGUMENT, with less for nearer; NIL if it does not apply."
  (if (consp specializer)
      (and (eql (second specializer) argument) -1)
      (position specializer (%class-precedence (class-of argument)))))

(defun candidate-methods (record arguments)
  "Methods of RECORD, among which are all that apply to ARGUMENTS."
  (let ((methods (slot-value record 'methods)))
    (if (nthcdr 50 methods) (indexed-methods record arguments) methods)))

(defun indexed-methods (record arguments)
  "CANDIDATE-METHODS, found by looking up each list of specializers that would accept ARGUMENTS;
unless there are more such lists than methods."
  (with-slots (methods index) record
    (let ((hashes '(0)))
      (dolist (argument (subseq arguments 0 (length (slot-value (first methods) 'specializers))))
        (let ((choices (cons argument (%class-precedence (class-of argument)))))
          (setq hashes (mapcan (lambda (hash) (mapcar (lambda (it) (%mix-hash hash it)) choices))
                               hashes))
          (when (> (length hashes) (hash-table-count index))
            (return-from indexed-methods methods))))
      (mapcan (lambda (hash) (copy-list (gethash hash index))) (remove-duplicates hashes)))))

(defun applicable-methods (record arguments)
  "The methods of RECORD that apply to ARGUMENTS, from the most specific."
  (let ((order (slot-value record 'argument-order))
        (ranked '()))
    (dolist (method (reverse (candidate-methods record arguments)))
      (let ((ranks (mapcar #'specificity (slot-value method 'specializers) arguments)))
        (unless (member nil ranks)
          (push (cons method (if order (mapcar (lambda (index) (nth index ranks)) order) ranks))
                ranked))))
    (mapcar #'car (stable-sort ranked #'ranks-precede-p :key #'cdr))))

(defun ranks-precede-p (a b)
  "Whether the list of numbers A comes before B, by the first place where they differ."
  (and a (or (< (first a) (first b))
             (and (= (first a) (first b)) (ranks-precede-p (rest a) (rest b))))))

(defun compute-applicable-methods (generic-function arguments)
  "The methods of GENERIC-FUNCTION that apply to ARGUMENTS, from the most specific."
  (applicable-methods (generic-record generic-function) arguments))

(defun effective-method (record methods)
  "The function that does the work of a generic function when METHODS apply."
  (with-slots (combination fallback closure) record
    (cond ((null methods)
           (or fallback
               (lambda (&rest arguments) (apply #'no-applicable-method closure arguments))))
          ((eq (first combination) 'standard) (standard-combination record methods))
          (t (other-combination record methods)))))

(defun combined-function (record make-body)
  "A function that takes the arguments of the generic function of RECORD. MAKE-BODY makes its body,
given a function from any such function to a form that calls it."
  (multiple-value-bind (parameters call) (call-shape record)
    (%eval-internally
     `(lambda ,parameters ,(funcall make-body (lambda (function) (funcall call `',function)))))))

(defun method-function (method &optional next)
  "The function of METHOD, with the function NEXT, if any, as its next method."
  (funcall (slot-value method 'maker) next method))

(defun method-chain (methods last)
  "The function of the first of METHODS, each with the following one next, and then LAST."
  (if methods (method-function (first methods) (method-chain (rest methods) last)) last))

(defun methods-qualified (qualifiers methods)
  "Those of METHODS that have just these QUALIFIERS."
  (remove qualifiers methods :key #'method-qualifiers :test-not #'equal))

(defun check-qualifiers (methods primary others)
  "Signal an error unless one of METHODS has the qualifiers PRIMARY, and the rest those or OTHERS."
  (dolist (method methods)
    (unless (member (method-qualifiers method) (cons primary others) :test #'equal)
      (invalid-method-error method "its qualifier must be ~:[missing~;~:*~{~S~}~]~{ or ~{~S~}~}."
                            primary others)))
  (unless (methods-qualified primary methods)
    (error "No primary method applies to these arguments, only~{ ~A~^,~}."
           (mapcar #'method-summary methods))))

(defun invalid-method-error (method control &rest arguments)
  "Signal that METHOD does not fit the method combination of its generic function."
  (error "The method ~A cannot be used: ~?" (method-summary method) control arguments))

(defun standard-combination (record methods)
  "The :AROUND methods, around the :BEFORE methods, the primary ones and the :AFTER methods."
  (check-qualifiers methods '() '((:before) (:after) (:around)))
  (let ((before (mapcar #'method-function (methods-qualified '(:before) methods)))
        (primary (method-chain (methods-qualified '() methods) nil))
        (after (mapcar #'method-function (reverse (methods-qualified '(:after) methods)))))
    (method-chain (methods-qualified '(:around) methods)
                  (if (or before after)
                      (combined-function
                       record (lambda (call)
                                `(progn ,@(mapcar call before)
                                        ,(if after
                                             `(multiple-value-prog1 ,(funcall call primary)
                                                ,@(mapcar call after))
                                             (funcall call primary)))))
                      primary))))

(defun keyword-checker (record methods)
  "A cons of keywords that are sure to be right after the required arguments, and a function of
those arguments, which refuses a keyword that neither the generic function nor one of METHODS
takes. NIL if there is nothing to refuse."
  (let ((lambda-lists (mapcar (lambda (owner) (slot-value owner 'lambda-list))
                              (cons record methods))))
    (flet ((any-has (marker)
             (some (lambda (lambda-list) (member marker lambda-list)) lambda-lists)))
      (and methods (any-has '&key) (not (any-has '&allow-other-keys))
           (let ((optional (parameters-after '&optional (first lambda-lists)))
                 (keywords (remove-duplicates (mapcan #'parameter-keywords lambda-lists))))
             (cons (and (null optional) keywords)
                   (%eval-internally
                    `(named-lambda ,(slot-value record 'name)
                         (&optional ,@(mapcar (lambda (parameter)
                                                (copy-symbol (parameter-name parameter)))
                                              optional)
                          &key ,@(mapcar (lambda (keyword) `((,keyword ,(copy-symbol keyword))))
                                         keywords))))))))))

(defgeneric no-applicable-method (generic-function &rest arguments)
  (:documentation "Called when GENERIC-FUNCTION has no method for ARGUMENTS.")
  (:method (generic-function &rest arguments)
    (with-slots (name lambda-list methods) (generic-record generic-function)
      (let ((required (subseq arguments 0 (length (required-parameters lambda-list)))))
        (error "No method of ~S applies to ~{~S (of class ~S)~^ and ~}.~%~
                ~:[It has no methods.~;~:*Its methods are:~{~%  ~A~}~]"
               name
               (mapcan (lambda (argument) (list argument (class-name (class-of argument))))
                       required)
               (mapcar #'method-summary (reverse methods)))))))

(defun missing-next-function (method)
  "What CALL-NEXT-METHOD calls in a METHOD that has no next one."
  (lambda (&rest arguments) (apply #'no-next-method (slot-value method 'owner) method arguments)))

(defgeneric no-next-method (generic-function method &rest arguments)
  (:documentation "Called when METHOD uses CALL-NEXT-METHOD, but has no next method.")
  (:method (generic-function method &rest arguments)
    (declare (ignore generic-function arguments))
    (error "The method ~A used CALL-NEXT-METHOD, but has no next method. ~
            ~:[NEXT-METHOD-P tells whether there is one.~;Only primary and :AROUND methods do.~]"
           (method-summary method)
           (intersection (method-qualifiers method) '(:before :after)))))
